"""State on disk: a snapshot, and a journal of the records stepped since."""

from streamnars.journal.store import load, save

__all__ = ["load", "save"]
