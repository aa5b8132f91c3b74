"""The control loop, and the synchronous reasoner around it."""
