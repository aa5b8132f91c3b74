"""Logs played through a reasoner. It never thinks unasked, so a replay repeats exactly."""

from streamnars.replay.log import Log, Reading, open_logs
from streamnars.replay.player import Player
from streamnars.replay.printer import Printer, note

__all__ = ["Log", "Player", "Printer", "Reading", "note", "open_logs"]
