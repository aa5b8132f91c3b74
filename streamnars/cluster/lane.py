"""The gateway's side of one shard: what waits for it, its recovery and its snapshots."""

import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Protocol

import msgspec
import trio
from attrs import Factory, define, evolve

from streamnars._version import VERSION
from streamnars.cluster.log import Log
from streamnars.cluster.messages import Entry, Names, Outcome, Results, Segment
from streamnars.cluster.shard import Astray
from streamnars.daemon.keeper import RECOVERY_S
from streamnars.errors import StateError
from streamnars.records import Statistics, Watch
from streamnars.runtime.log import log
from streamnars.runtime.scope import background
from streamnars.settings import Config
from streamnars.settings.serve import ServeSettings

_PULSE_S = 2.0  # between calls to an idle shard, by which its death is noticed
_TICK_S = 0.02  # the least time between entries that only move the clock
_RETRY_S = 0.2
_BACKLOG = 10_000  # shares kept for an absent shard, beyond which their senders wait


class Callee(Protocol):
    async def call(self, method: str, *arguments: object) -> Any: ...


class Hearer(Protocol):
    def hear(self, lane: "Lane", outcome: Outcome) -> None: ...

    def presence_changed(self) -> None: ...

    def watches_on(self, shard: int) -> list[tuple[Watch, bool]]: ...


@define
class Share:
    """A segment on its way.

    Unless it is `needed`, nobody waits for it while its shard is absent, and it may be `done`
    without `results`. It is then dropped, unless it is `lasting`.
    """

    segment: Segment
    needed: bool = False
    lasting: bool = False
    flush: bool = False  # the watches must be up to date after it
    results: Results | None = None
    done: trio.Event = Factory(trio.Event)


class Lane:
    """`absent` says that the shard has not answered for `timeout_s`."""

    statistics: Statistics

    def __init__(
        self, number: int, shard: Callee, log: Log, logged: int, config: Config, timeout_s: float
    ) -> None:
        self.number = number
        self.absent = False
        self.outgoing: list[Share] = []  # not yet in the log
        self.stirred = trio.lowlevel.ParkingLot()  # the gateway puts its own here
        self.log_bytes = 0  # since the snapshot
        self.recoveries = 0
        self.snapshots = 0
        self.stopped = trio.Event()
        self._shard = shard
        self._log = log
        self._config = config
        self._timeout_s = timeout_s
        self._logged = logged
        self._stepped = logged
        self._open: list[Share] = []  # all that are not answered, in order
        self._queue: list[bytes] = []  # logged, and not yet sent
        self._filled = trio.lowlevel.ParkingLot()
        self._stopping = False
        self._due = math.inf
        self._work_s = 0.0

    @property
    def hungry(self) -> bool:
        """Whether to commit its input now. While some still waits, more can join that commit."""
        return bool(self.outgoing) and not self._queue

    def submit(self, share: Share) -> None:
        if self.absent and not share.needed and (len(self._open) < _BACKLOG or not share.lasting):
            share.done.set()
            if not share.lasting:
                return
        self.outgoing.append(share)
        self._open.append(share)
        self.stirred.unpark_all()

    def cut(self) -> tuple[int, bytes]:
        """The next entry. Hand it to `release` once it is in the log."""
        shares, self.outgoing = self.outgoing, []
        self._logged += 1
        entry = Entry(self._logged, time.time(), [share.segment for share in shares])
        return self._logged, msgspec.json.encode(entry)

    def release(self, entry: bytes) -> None:
        self._queue.append(entry)
        self.log_bytes += len(entry)
        self._filled.unpark_all()

    async def start(self, hearer: Hearer) -> Names:
        """Recover the shard."""
        self._hearer = hearer
        self.statistics = (await self._call("step", [], True, loaded=False)).statistics
        # The entries to come are stepped under these settings, so the snapshot must name them.
        await self._save()
        names: Names = await self._call("names")
        return names

    async def run(self) -> None:
        while self._open or not self._stopping:
            await self._wait_for_input()
            entries, self._queue = self._queue, []
            self.stirred.unpark_all()
            flush = any(share.flush for share in self._open)
            async with self._timed():
                outcome: Outcome = await self._call("step", entries, flush)
                self._stepped += len(entries)
            self.statistics, self._due = outcome.statistics, outcome.due
            self._work_s += outcome.work_s
            self._hearer.hear(self, outcome)
            for share, results in zip(self._open, outcome.results, strict=False):
                share.results = results
                share.done.set()
            del self._open[: len(outcome.results)]
            if self.log_bytes >= self._config.serve.journal_bytes or self._work_s > RECOVERY_S:
                async with self._timed():
                    await self._save()
        await self._save()
        self.stopped.set()

    def stop(self) -> None:
        self._stopping = True
        self._filled.unpark_all()

    async def _save(self) -> None:
        """Store a snapshot, and trim the log behind it."""
        state = await self._call("snapshot")
        await self._log.save(self.number, self._stepped, state)
        self.log_bytes, self._work_s = sum(map(len, self._queue)), 0.0
        self.snapshots += 1

    async def _wait_for_input(self) -> None:
        if self._queue:
            return
        with trio.move_on_after(min(max(self._due - time.time(), _TICK_S), _PULSE_S)):
            await self._filled.park()
        if not self._open and time.time() >= self._due:
            self.submit(Share(Segment(0, None, 0, [], [], {})))
            with trio.move_on_after(_PULSE_S):
                await self._filled.park()

    @asynccontextmanager
    async def _timed(self) -> AsyncIterator[None]:
        async with background() as nursery:
            nursery.start_soon(self._give_up_waiting)
            yield
        if self.absent:
            log("info", "a shard is back", shard=self.number)
            self.absent = False
            self._hearer.presence_changed()

    async def _give_up_waiting(self) -> None:
        await trio.sleep(self._timeout_s)
        log("warning", "a shard does not answer; questions go on without it", shard=self.number)
        self.absent = True
        for share in self._open:
            if not share.needed:
                share.done.set()
        self._hearer.presence_changed()

    async def _call(self, method: str, *arguments: object, loaded: bool = True) -> Any:
        """Call the shard as it stands after the last entry that it answered.

        What it did after that is thrown away with the rest of it, so a call has its effect once.
        """
        while True:
            try:
                if not loaded:
                    await self._load()
                return await self._shard.call(method, self._stepped, *arguments)
            except Astray:
                if loaded:
                    log("warning", "recovering a shard", shard=self.number)
                    self.recoveries += 1
                else:
                    await trio.sleep(_RETRY_S)
                loaded = False

    async def _load(self) -> None:
        shard, name = self._shard, self._log.snapshot_key(self.number)
        # The token has no business on other machines.
        config = evolve(self._config, serve=ServeSettings())
        state = await self._log.snapshot(self.number)
        sequence = await shard.call("load", state, config, VERSION, name)
        if sequence > self._stepped:
            raise StateError(f"{self._log.title} is damaged: {name} does not match its log")
        while sequence < self._stepped:
            entries = await self._log.entries(self.number, sequence, self._stepped)
            await shard.call("replay", entries)
            sequence += len(entries)
        await shard.call("resume", sequence, config, self._hearer.watches_on(self.number))
