"""Sums of trials, by slot of time so that they age as other evidence does."""

import math
from typing import Final

from streamnars.memory.ageing import Ageing
from streamnars.memory.evidence import UNIT

SLOTS: Final = 64


class Count:
    """The trials of one slot, in fixed point. A chain of them runs from the latest slot back.

    For a condition, `weight` is its trials. For a link, it is those of them that the effect
    followed. `pending` is the part whose deadline has not passed, and `next` the part settled by
    the event that came next. The delays are sums, each trial's times its weight.
    """

    def __init__(self, slot: float, earlier: "Count | None") -> None:
        self.slot = slot
        self.earlier = earlier
        self.weight = 0
        self.pending = 0
        self.next = 0
        self.delay_s = 0.0
        self.next_delay_s = 0.0


class Total:
    """A chain of counts as it weighs now, in units of evidence."""

    def __init__(self) -> None:
        self.weight = 0.0
        self.settled = 0.0
        self.next = 0.0
        self.delay_s = 0.0
        self.next_delay_s = 0.0


class Calendar:
    """The time of events. It is the clock's plus `offset_s`, so that it never jumps."""

    def __init__(self, ageing: Ageing) -> None:
        self.ageing = ageing
        self.offset_s = 0.0

    def now(self) -> float:
        return self.ageing.clock.now + self.offset_s

    def slot(self, time: float) -> float:
        ageing = self.ageing
        if not ageing.applies:
            return 0.0
        slot = ageing.slot(time, SLOTS)
        return max(slot, ageing.era(time)) if ageing.decays else slot

    def next_expiry(self) -> float:
        """When the window next lets go of a slot."""
        window_s = self.ageing.window_s
        return math.inf if window_s == math.inf else self.slot(self.now()) + window_s / SLOTS

    def is_expired(self, slot: float) -> bool:
        return self.ageing.applies and self.ageing.expiry(slot) <= self.now()

    def weight(self, count: Count | None) -> float:
        """This and `next` are those of the total, but quicker."""
        if not self.ageing.applies:
            return 0.0 if count is None else count.weight / UNIT
        return self.total(count).weight

    def next(self, count: Count | None) -> float:
        if not self.ageing.applies:
            return 0.0 if count is None else count.next / UNIT
        return self.total(count).next

    def total(self, count: Count | None) -> Total:
        total = Total()
        while count is not None and not self.is_expired(count.slot):
            unit = UNIT * self.ageing.growth(count.slot, self.now())
            total.weight += count.weight / unit
            total.settled += (count.weight - count.pending) / unit
            total.next += count.next / unit
            total.delay_s += count.delay_s / unit
            total.next_delay_s += count.next_delay_s / unit
            count = count.earlier
        return total
