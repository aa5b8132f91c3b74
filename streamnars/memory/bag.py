"""The priority bag.

An item's score is the logarithm of its priority plus the bag's age when that was set. Ageing the
bag therefore decays every priority at once, and touches no item.
"""

import math
from typing import Final

_LEVELS: Final = 64
_LEVELS_PER_HALVING: Final = 4
_LN_2: Final = 0.6931471805599453
_HIGHEST_PRIORITY: Final = 250.0


class Item:
    """A member of at most one bag. Each level is a ring of items, oldest first."""

    def __init__(self) -> None:
        self.score = 0.0
        self.before: Item | None = None
        self.after: Item | None = None


def _ring() -> Item:
    head = Item()
    head.before = head.after = head
    return head


def _join(left: Item | None, right: Item | None) -> None:
    assert left is not None
    assert right is not None
    left.after = right
    right.before = left


class Bag:
    def __init__(self, age: float = 0.0) -> None:
        self.size = 0
        self.age = age
        self._rings = [_ring() for _ in range(_LEVELS)]
        self._base = int(age * _LEVELS_PER_HALVING)
        # No item is below `_low` or above `_high`.
        self._low = self._base
        self._high = self._base

    def decay(self, halvings: float) -> None:
        self.age += halvings
        while self._base < int(self.age * _LEVELS_PER_HALVING):
            lowest = self._rings[self._base % _LEVELS]
            self._base += 1
            if lowest.after is not lowest:
                above = self._rings[self._base % _LEVELS]
                _join(lowest.before, above.after)
                _join(above, lowest.after)
                _join(lowest, lowest)
            self._low = max(self._low, self._base)
            self._high = max(self._high, self._base)

    def priority(self, item: Item) -> float:
        return math.exp((item.score - self.age) * _LN_2)

    def put(self, item: Item, priority: float) -> None:
        """Add the item, or move it if it is here."""
        item.score = math.log(min(priority, _HIGHEST_PRIORITY)) / _LN_2 + self.age
        self.place(item)

    def activate(self, item: Item, boost: float) -> None:
        self.put(item, self.priority(item) + boost)

    def place(self, item: Item) -> None:
        """Put the item last on the level of its score."""
        self.remove(item)
        level = int(item.score * _LEVELS_PER_HALVING + _LEVELS / 2)
        level = min(max(level, self._base), self._base + _LEVELS - 1)
        head = self._rings[level % _LEVELS]
        _join(head.before, item)
        _join(item, head)
        self._low = min(self._low, level)
        self._high = max(self._high, level)
        self.size += 1

    def remove(self, item: Item) -> None:
        if item.after is not None:
            _join(item.before, item.after)
            item.before = item.after = None
            self.size -= 1

    def lowest(self) -> Item | None:
        while self.size:
            head = self._rings[self._low % _LEVELS]
            if head.after is not head:
                return head.after
            self._low += 1
        return None

    def select(self, chance: int) -> Item | None:
        """An item from the top level, or, one time in eight at each level, from further down."""
        chosen: Item | None = None
        level = self._high
        while self.size and level >= self._low:
            head = self._rings[level % _LEVELS]
            if head.after is not head:
                chosen = head.after
                if chance % 8:
                    break
                chance //= 8
            elif chosen is None:
                self._high = level - 1
            level -= 1
        return chosen

    def highest(self, count: int) -> list[Item]:
        """From the top down, and the newest first within a level."""
        found: list[Item] = []
        for level in range(self._high, self._low - 1, -1):
            head = self._rings[level % _LEVELS]
            item = head.before
            while item is not None and item is not head and len(found) < count:
                found.append(item)
                item = item.before
        return found

    def items(self) -> list[Item]:
        """From the lowest up. Placing them in this order rebuilds the bag."""
        found: list[Item] = []
        for level in range(self._base, self._base + _LEVELS):
            head = self._rings[level % _LEVELS]
            item = head.after
            while item is not None and item is not head:
                found.append(item)
                item = item.after
        return found
