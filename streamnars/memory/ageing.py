"""The window and the half-life.

Under a half-life a report is weighed as at the start of its era, a span of a few half-lives.
Weights of one era then add as integers, and the era decays as a whole.
"""

import math
from typing import Final

from streamnars.memory.clock import Clock

_HALF_LIVES_PER_ERA: Final = 4
# By then a report weighs under a trillionth of what it did.
_HALF_LIVES_KEPT: Final = 44


class Ageing:
    def __init__(self, clock: Clock, window_s: float | None, half_life_s: float | None) -> None:
        self.clock = clock
        self.window_s = window_s or math.inf
        self.half_life_s = half_life_s or math.inf
        self.decays = half_life_s is not None
        self.applies = self.decays or window_s is not None

    def era(self, time: float) -> float:
        span = self.half_life_s * _HALF_LIVES_PER_ERA
        return time - time % span

    def growth(self, start: float, end: float) -> float:
        """How many times more a report weighed at `start` than it does at `end`."""
        return math.pow(2.0, (end - start) / self.half_life_s) if self.decays else 1.0

    def slot(self, time: float, slots: int) -> float:
        """The date that a report shares with its neighbours; `slots` of 0 keeps its own."""
        if self.window_s == math.inf:
            return self.era(time)
        if slots:
            time -= time % (self.window_s / slots)
        return time

    def expiry(self, slot: float) -> float:
        return slot + min(self.window_s, self.half_life_s * _HALF_LIVES_KEPT)
