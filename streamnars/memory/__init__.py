"""What the reasoner holds: concepts, their evidence, and the index that finds them."""
