"""The gateway: it commits input to the log, hands it to the shards, and passes on what they say."""

import itertools
import time
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import trio

from streamnars.cluster.guest import Guest
from streamnars.cluster.lane import Lane
from streamnars.cluster.log import Log
from streamnars.cluster.messages import Outcome
from streamnars.cluster.pollster import Pollster
from streamnars.cluster.routing import Router
from streamnars.cluster.shard import GATEWAY
from streamnars.cluster.slip import Slip
from streamnars.daemon.context import Figure
from streamnars.records import Decision, Execute, Operation, Statistics, Watch
from streamnars.runtime.engine import Receiver
from streamnars.runtime.scope import background
from streamnars.settings import Config


class Gateway:
    """Its tasks run in `nursery`."""

    def __init__(
        self,
        config: Config,
        router: Router,
        log: Log,
        lanes: Sequence[Lane],
        nursery: trio.Nursery,
    ) -> None:
        self.config = config
        self.router = router
        self.lanes = lanes
        self.pollster = Pollster(lanes, config.logic.k, nursery)
        self.guests: dict[int, Guest] = {}
        self.offers: dict[str, Guest] = {}  # by the operation's name
        self.subscribers: set[Guest] = set()
        self.errors = 0
        self._log = log
        self._nursery = nursery
        # The log names the clients of earlier gateways too.
        self._numbers = itertools.count(time.time_ns() // 1_000)
        self._commits = 0
        self._stirred = trio.lowlevel.ParkingLot()
        for lane in lanes:
            lane.stirred = self._stirred

    async def start(self) -> None:
        """Recover every shard, and then keep them fed."""
        offered: dict[str, None] = {}
        started = trio.Semaphore(0)

        async def start(lane: Lane) -> None:
            own, shared, operations = await lane.start(self)
            self.router.remember(lane.number, own, shared)
            offered.update(dict.fromkeys(operations))
            started.release()

        async with background() as starting:
            for lane in self.lanes:
                starting.start_soon(start, lane)
            for _ in self.lanes:
                await started.acquire()
        self.withdraw(list(offered))
        self._nursery.start_soon(self._commit_forever)
        for lane in self.lanes:
            self._nursery.start_soon(lane.run)

    async def stop(self) -> None:
        """Leave a snapshot of every shard."""
        for lane in self.lanes:
            lane.stop()
        for lane in self.lanes:
            await lane.stopped.wait()

    def withdraw(self, operations: Sequence[str]) -> None:
        slip = Slip(self.lanes)
        for place, name in enumerate(operations):
            self.offers.pop(name, None)
            slip.send(place, Operation(name, withdraw=True), self.router.all)
        slip.submit()

    # As a service

    @property
    def refusal(self) -> str | None:
        absent = [lane.number for lane in self.lanes if lane.absent]
        return self._log.valkey.trouble or (f"shards {absent} do not answer" if absent else None)

    def connect(self, receive: Receiver) -> Guest:
        guest = Guest(self, next(self._numbers), receive)
        self.guests[guest.number] = guest
        self._nursery.start_soon(guest.run)
        return guest

    def schedule(self, guest: Guest) -> None:
        guest.stirred.unpark_all()

    retire = schedule

    def statistics(self) -> Statistics:
        """The sums over the shards, each as it last reported."""
        rows = [attrs.asdict(lane.statistics) for lane in self.lanes]
        sums: dict[str, Any] = {name: sum(row[name] or 0 for row in rows) for name in rows[0]}
        own: dict[str, Any] = {
            "time": time.time(),
            "watches": len(self.pollster.watches),
            "id": None,
        }
        return Statistics(**sums | own)

    def figures(self) -> Iterator[Figure]:
        lanes = self.lanes
        yield Figure("errors", "Lines refused.", self.errors, True)
        yield Figure("commits", "Group commits.", self._commits, True)
        yield Figure("snapshots", "Snapshots written.", sum(n.snapshots for n in lanes), True)
        yield Figure("journal_bytes", "Logged since snapshots.", sum(n.log_bytes for n in lanes))
        yield Figure("shards", "Shards in all.", len(lanes))
        yield Figure("shards_absent", "Shards not answering.", sum(n.absent for n in lanes))
        yield Figure("shard_recoveries", "Shards reloaded.", sum(n.recoveries for n in lanes), True)

    # As the lanes' hearer

    def hear(self, lane: Lane, outcome: Outcome) -> None:
        self.pollster.hear(lane.number, outcome.updates)
        for client, notice in outcome.notices:
            if isinstance(notice, Decision):
                number = notice.execution * len(self.lanes) + lane.number
                notice = attrs.evolve(notice, execution=number)
            if isinstance(notice, Execute):
                hearers = {self.offers.get(notice.operation)}
            elif client == GATEWAY:
                hearers = {*self.subscribers}
            else:
                hearers = {self.guests.get(client)} - self.subscribers
            for guest in filter(None, hearers):
                guest.receive(notice)

    def presence_changed(self) -> None:
        self.pollster.review_all()

    def watches_on(self, shard: int) -> list[tuple[Watch, bool]]:
        return self.pollster.watches_on(shard)

    async def _commit_forever(self) -> None:
        """One commit holds all shards' input, so a shared report reaches all of them or none."""
        while True:
            while not any(lane.hungry for lane in self.lanes):
                await self._stirred.park()
            entries = {lane.number: lane.cut() for lane in self.lanes if lane.outgoing}
            await self._log.append(entries)
            self._commits += 1
            for number, (_, entry) in entries.items():
                self.lanes[number].release(entry)
