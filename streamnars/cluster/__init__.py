"""Shards on Ray, behind a gateway that speaks the daemon's protocol, with their log in Valkey."""
