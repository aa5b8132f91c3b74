"""`streamnars serve`: the runtime behind sockets, with its state on disk."""
