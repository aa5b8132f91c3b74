"""Which buckets each source fills, so that it can be retracted exactly or not at all."""

import zlib
from collections import OrderedDict

from streamnars.errors import InputError
from streamnars.memory.evidence import Bucket


class Sources:
    """Sources in the order in which they were last heard.

    A source that is dropped while its evidence is still held is marked in a table of bits. Names
    may share a bit, which can refuse a retraction but never makes one wrong.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.buckets: OrderedDict[str, dict[Bucket, None]] = OrderedDict()
        self.inexact: set[str] = set()
        self.marks = bytearray()
        # Sources with nothing left, so that retracting one again is no error.
        self.emptied: OrderedDict[str, None] = OrderedDict()

    def heard(self, name: str) -> dict[Bucket, None]:
        buckets = self.buckets.get(name)
        if buckets is not None:
            self.buckets.move_to_end(name)
            return buckets
        self.emptied.pop(name, None)
        if self._is_marked(name):
            self.inexact.add(name)
        return self.buckets.setdefault(name, {})

    def discard(self, name: str, bucket: Bucket) -> None:
        buckets = self.buckets[name]
        del buckets[bucket]
        if not buckets:
            del self.buckets[name]
            self.inexact.discard(name)
            self.emptied[name] = None
            while len(self.emptied) > self._limit // 4 + 1:
                self.emptied.popitem(last=False)

    def mark(self, name: str) -> None:
        if not self.marks:
            self.marks = bytearray(min(4 * self._limit, 1 << 26))
        place, bit = self._bit(name)
        self.marks[place] |= bit
        self.inexact.add(name)

    def unmark_all(self) -> None:
        self.marks = bytearray()
        self.inexact.clear()

    def check(self, name: str, known: bool = False) -> None:
        """Raise unless all that `name` told can be taken out. If `known`, that may be nothing."""
        if name in self.inexact or (name not in self.buckets and self._is_marked(name)):
            raise InputError(
                f"source {name!r} is too old to take out exactly, so nothing was retracted; "
                "raise evidence.buckets to keep more sources apart"
            )
        if not known and name not in self.buckets and name not in self.emptied:
            raise InputError(f"no evidence from source {name!r} is held")

    def _is_marked(self, name: str) -> bool:
        if not self.marks:
            return False
        place, bit = self._bit(name)
        return bool(self.marks[place] & bit)

    def _bit(self, name: str) -> tuple[int, int]:
        code = zlib.crc32(name.encode()) % (8 * len(self.marks))
        return code // 8, 1 << code % 8
