"""Ways to reach a reasoner from elsewhere: a daemon's socket, asyncio, or a prompt."""

from streamnars.client.remote import connect

__all__ = ["connect"]
