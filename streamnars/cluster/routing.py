"""Which shard a record goes to."""

import zlib
from collections.abc import Iterable
from typing import Final

from streamnars.cluster.messages import BORROWED, SHARED
from streamnars.errors import InputError
from streamnars.records import Ask, Predict, Reset, Retract, Rules, Tell

KEYS: Final = ("context", "source", "evidence")
EVERYWHERE: Final = "*"  # as a report's context
_ALL: Final = -1


class Router:
    """`key` is the field that places a report. `horizon` is how many evidence ids to remember."""

    def __init__(self, shards: int, key: str, horizon: int) -> None:
        self.shards = shards
        self.key = key
        self.all = range(shards)
        # The shard that each id went to first. Two generations cost less than an exact order.
        self._homes: dict[str, int] = {}
        self._older: dict[str, int] = {}
        self._horizon = horizon

    def shard_of(self, key: str | None) -> int:
        """The same in every process and release: stored shards depend on it."""
        # A checksum's low bits follow the key's too closely, so it is mixed first.
        return (zlib.crc32((key or "").encode()) * 0x9E3779B1 & 0xFFFFFFFF) * self.shards >> 32

    def remember(self, shard: int, own: Iterable[str], shared: Iterable[str]) -> None:
        self._older.update(dict.fromkeys(own, shard))
        self._older.update((name, _ALL) for name in shared if name not in self._older)

    def home(self, evidence: str, shard: int) -> int:
        """The shard that an id went to first, which is `shard` if the id is new."""
        home = self._homes.setdefault(evidence, self._older.get(evidence, shard))
        if len(self._homes) >= self._horizon:
            self._older, self._homes = self._homes, {}
        return home

    def forget(self, record: Retract | Reset) -> None:
        """An id that was taken out may be told again anywhere."""
        for homes in (self._homes, self._older):
            if isinstance(record, Reset):
                homes.clear()
            elif record.evidence is not None and record.source is None:
                homes.pop(record.evidence, None)

    def report(self, tell: Tell) -> dict[int, int | None]:
        """Its shards, each with the role that it has there."""
        if tell.event or tell.tense is not None:
            if tell.context == EVERYWHERE:
                raise InputError("an event cannot be shared: each shard would count its trials")
            return {self.shard_of(tell.context): None}
        key = (tell.context or tell.source) if self.key == "context" else getattr(tell, self.key)
        shard = _ALL if key is None or tell.context == EVERYWHERE else self.shard_of(key)
        home = shard if tell.evidence is None else self.home(tell.evidence, shard)
        if shard != _ALL:
            return {shard: None if home == shard else BORROWED}
        if home == _ALL:
            return dict.fromkeys(self.all, SHARED)
        return {each: None if each == home else BORROWED for each in self.all}

    def question(self, ask: Ask | Rules | Predict) -> range:
        """One shard, or all."""
        if not isinstance(ask, Ask):
            return self.all if isinstance(ask, Rules) else self.only(ask.context)
        of_events = ask.event or ask.desire or ask.tense is not None
        keyed = ask.context not in (None, EVERYWHERE) and self.key != "evidence"
        return self.only(ask.context) if of_events or keyed else self.all

    def only(self, key: str | None) -> range:
        return range(self.shard_of(key), self.shard_of(key) + 1)
