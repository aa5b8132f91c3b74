"""The conditions that have had trials, each with its links, under a budget.

A condition is forgotten whole. Keeping its trials while losing some of their hits would bend a
frequency.
"""

import math
from typing import Final

from streamnars.memory.bag import Bag, Item
from streamnars.memory.readers import ANY_TERM, Readers
from streamnars.temporal.counts import Calendar, Count

# Keys beside the effects, which no statement is spelled as: the condition's own trials, and how
# many events of any kind it followed, which gives its base rate.
OWN: Final = ""
COVERED: Final = " "
# Paths under which a watch reads a condition, a context, and the passing of time.
TRIALS: Final = -101
EVENTS: Final = -102
FADING: Final = -103
AGEING: Final = -104

RECENT: Final = 16
# How many times likelier the recent outcomes make each new one than all outcomes do, as a
# logarithm. In a steady world it passes x with a chance of about exp(-x).
DRIFTING: Final = 3.0
CHANGED: Final = 9.0
_LEAST_CEILING: Final = 1_000


class Condition(Item):
    """Up to three events in a row. It counts the trials of events from number `born` on."""

    def __init__(self, parts: list[str], key: str, general: bool, acts: bool, born: int) -> None:
        super().__init__()
        self.parts = parts
        self.key = key
        self.general = general
        self.acts = acts  # whether it ends in an operation
        self.born = born
        # Before this event it may have occurred and been forgotten.
        self.origin = 0
        self.alive = True
        self.counts: dict[str, Count] = {}
        self.size = 0
        # Of a general one: the names in its latest trial, and whether they ever differed.
        self.example: list[str] = []
        self.varied = False
        self.recent: list[str] = []  # what came next
        self.drift = 0.0

    def effects(self) -> list[str]:
        return [key for key in self.counts if key != OWN and key != COVERED]

    def observe(self, outcome: str, hits: float, trials: float) -> None:
        """Page's cumulative sum test, of the recent outcomes against all of them."""
        recent = self.recent
        if len(recent) == RECENT:
            usual = (hits + 0.5) / (trials + 1.0)
            lately = (recent.count(outcome) + 2.0 * usual) / (RECENT + 2.0)
            self.drift = min(max(self.drift + math.log(lately / usual), 0.0), CHANGED)
            del recent[0]
        recent.append(outcome)


class Conditions:
    def __init__(self, calendar: Calendar, readers: Readers, budget: int) -> None:
        self.calendar = calendar
        self._readers = readers
        self.budget = budget
        self.by_key: dict[str, Condition] = {}
        # The single events and the acts that each effect has followed, for working backward.
        self.causes: dict[str, dict[Condition, None]] = {}
        self.bag = Bag()
        self.size = 0
        self.learned = 0  # events, which numbers them
        self.forgot_at = 0
        self.anything = Condition([], ANY_TERM, False, False, 0)

    def admit(self, condition: Condition) -> None:
        self.by_key[condition.key] = condition

    def counting(self, key: str, number: int) -> Condition | None:
        """The condition, if it was held when that event was learned."""
        condition = self.by_key.get(key)
        return condition if condition is not None and condition.born <= number else None

    def count(self, condition: Condition, key: str, slot: float) -> Count:
        """Find or open the count of a slot, and let go of the slots that have expired."""
        count = condition.counts.get(key)
        if count is None or count.slot != slot:
            count = self.open(condition, key, slot)
            self._cut_expired(condition, count)
        return count

    def open(self, condition: Condition, key: str, slot: float) -> Count:
        count = condition.counts.get(key)
        later: Count | None = None
        while count is not None and count.slot > slot:
            later, count = count, count.earlier
        if count is not None and count.slot == slot:
            return count
        if count is None and later is None and self._is_cause(condition, key):
            self.causes.setdefault(key, {})[condition] = None
        opened = Count(slot, count)
        if later is None:
            condition.counts[key] = opened
        else:
            later.earlier = opened
        self._grow(condition, 1)
        return opened

    def tidy(self, condition: Condition, key: str) -> None:
        """Drop a link with nothing left."""
        count = condition.counts.get(key)
        length = 0
        while count is not None:
            if count.weight or count.next:
                return
            count, length = count.earlier, length + 1
        if length:
            del condition.counts[key]
            self._grow(condition, -length)
            self._unlist(condition, key)

    def touch(self, condition: Condition) -> None:
        self._readers.touch(condition.key, TRIALS)

    def forget(self, condition: Condition) -> None:
        if condition.alive:
            condition.alive = False
            del self.by_key[condition.key]
            self.bag.remove(condition)
            self.size -= condition.size
            for key in condition.counts:
                self._unlist(condition, key)
            condition.counts = {}
            self.forgot_at = self.learned
            self.touch(condition)
            self._readers.touch(ANY_TERM, TRIALS)

    def is_overfull(self) -> bool:
        return self.size > self.budget

    def make_room(self) -> None:
        while self.size > self.budget:
            victim = self.bag.lowest()
            assert isinstance(victim, Condition)
            self.forget(victim)

    def is_bloated(self, condition: Condition) -> bool:
        """Whether ever new effects have made it so large that it would crowd out the others."""
        return condition.size > max(self.budget // 4, _LEAST_CEILING)

    def _grow(self, condition: Condition, change: int) -> None:
        if condition is not self.anything:
            condition.size += change
            self.size += change

    def _cut_expired(self, condition: Condition, count: Count) -> None:
        while count.earlier is not None:
            if self.calendar.is_expired(count.earlier.slot):
                count.earlier = count.earlier.earlier
                self._grow(condition, -1)
            else:
                count = count.earlier

    def _is_cause(self, condition: Condition, key: str) -> bool:
        return key != OWN and key != COVERED and (condition.acts or len(condition.parts) == 1)

    def _unlist(self, condition: Condition, key: str) -> None:
        if self._is_cause(condition, key):
            causes = self.causes[key]
            del causes[condition]
            if not causes:
                del self.causes[key]
