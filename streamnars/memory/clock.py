"""The reasoner's time. It is an input: nothing here reads a real clock."""

from typing import Final

LOGICAL: Final = "logical"  # a tick for each input and each requested cycle
TIMED: Final = "timed"  # the times on records move it
LIVE: Final = "live"  # only live ticks move it


class Clock:
    def __init__(self) -> None:
        self.now = 0.0
        self.mode: str = LOGICAL
