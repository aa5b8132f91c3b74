"""The asynchronous interface, the same for an embedded reasoner and for a daemon."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any, Self

import trio
from attrs import frozen

from streamnars.errors import InputError, StateError
from streamnars.records import Answers, Error, Output, Record, Statistics, Unwatch
from streamnars.runtime.engine import Receiver
from streamnars.runtime.feed import Item
from streamnars.runtime.items import BATCH_ITEMS, Reader, to_record
from streamnars.runtime.log import log

# How a daemon's error begins when its disk is at fault, and not the record.
NOT_STORED = "not stored: "


class Link(ABC):
    """One ordered stream to a reasoner. All its outputs go to the receiver it was opened with."""

    @abstractmethod
    async def call(self, record: Record) -> Output | None:
        """Send a record, and return its direct reply as well."""

    @abstractmethod
    def post(self, items: list[Item], line: int = 1, file: str | None = None) -> None:
        """Queue items without waiting. They are stepped even if the caller is cancelled."""

    @abstractmethod
    async def wait_for_room(self) -> None:
        """Wait until little enough is queued."""

    @abstractmethod
    async def finish(self) -> None:
        """Wait until everything posted has been answered."""


@frozen
class Ingested:
    """How many items a channel gave, and how many of them were refused."""

    items: int
    errors: int


class Updates:
    """A watch's answers: the first, then each change. A slow reader skips to the latest."""

    def __init__(self) -> None:
        self.latest: Answers | None = None
        self._unread = False
        self._ended = False
        self._changed = trio.lowlevel.ParkingLot()

    def put(self, update: Answers) -> None:
        # A watch set up again after a reconnection repeats its answer, which is no news.
        old = self.latest
        if old is not None and (old.answers, old.complete) == (update.answers, update.complete):
            return
        self.latest = update
        self._unread = True
        self._changed.unpark_all()

    def end(self) -> None:
        self._ended = True
        self._changed.unpark_all()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Answers:
        await trio.lowlevel.checkpoint()
        while not self._unread:
            if self._ended:
                raise StopAsyncIteration
            await self._changed.park()
        self._unread = False
        assert self.latest is not None
        return self.latest


class Nars(ABC):
    """A running reasoner. Any number of tasks may use it at once.

    The keyword arguments of each verb are the fields of its record. A refused record raises
    `InputError`.
    """

    _link: Link

    def __init__(self) -> None:
        self._watches: dict[object, Updates] = {}
        self._numbers = itertools.count(1)

    @abstractmethod
    def open_link(self, receive: Receiver) -> AbstractAsyncContextManager[Link]:
        """A stream of its own, with its own order, watches and share of time."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Open the link that the verbs share. When it closes, every watch ends."""
        try:
            async with self.open_link(self._route) as self._link:
                yield
        finally:
            for updates in self._watches.values():
                updates.end()

    async def tell(self, statement: str, **fields: Any) -> None:
        await self._call(to_record({"op": "tell", "statement": statement, **fields}))

    async def ask(self, statement: str, **fields: Any) -> Answers:
        reply: Answers = await self.send({"op": "ask", "statement": statement, **fields})
        return reply

    async def rules(self, **fields: Any) -> Answers:
        reply: Answers = await self.send({"op": "rules", **fields})
        return reply

    async def retract(self, *, evidence: str | None = None, source: str | None = None) -> None:
        await self.send({"op": "retract", "evidence": evidence, "source": source})

    async def think(self, cycles: int = 1) -> None:
        await self.send({"op": "think", "cycles": cycles})

    async def tick(self, time: object) -> None:
        """Move a clock that the records drive."""
        await self.send({"op": "tick", "time": time})

    async def statistics(self) -> Statistics:
        reply: Statistics = await self.send({"op": "stats"})
        return reply

    async def send(self, record: Record | Mapping[str, Any]) -> Any:
        """Send a record of any kind. Return its direct reply, or None if it has none."""
        return await self._call(record if isinstance(record, Record) else to_record(dict(record)))

    @asynccontextmanager
    async def watch(self, statement: str, **fields: Any) -> AsyncIterator[Updates]:
        """Keep a question standing for the length of the block."""
        id = f"watch-{next(self._numbers)}"
        record = to_record({"op": "watch", "statement": statement, **fields, "id": id})
        updates = self._watches[id] = Updates()
        try:
            await self._call(record)
            yield updates
        finally:
            del self._watches[id]
            updates.end()
            with suppress(trio.ClosedResourceError):
                self._link.post([Unwatch(id=id)])

    async def ingest(
        self,
        source: AsyncIterable[Any] | Iterable[Any],
        *,
        name: str | None = None,
        on_output: Receiver | None = None,
    ) -> Ingested:
        """Take lines, records, dicts or lists of them from `source`, until it ends.

        It is read no faster than the reasoner works. Replies, watch updates and errors go to
        `on_output`; without it, errors are logged. An error names `name` and the item's number.
        """
        count = errors = 0

        def receive(output: Output) -> None:
            nonlocal errors
            errors += isinstance(output, Error)
            if on_output is not None:
                on_output(output)
            elif isinstance(output, Error):
                place = {"source": name, "line": output.line, "column": output.column}
                log("warning", "input refused", cause=output.message, **place)

        async with self.open_link(receive) as link:
            reader = Reader(source)
            while (items := await reader.take()) is not None:
                for start in range(0, len(items), BATCH_ITEMS):
                    link.post(items[start : start + BATCH_ITEMS], count + start + 1, name)
                count += len(items)
                await link.wait_for_room()
            await link.finish()
        return Ingested(count, errors)

    async def _call(self, record: Record) -> Output | None:
        reply = await self._link.call(record)
        if isinstance(reply, Error):
            if reply.message.startswith(NOT_STORED):
                raise StateError(reply.message)
            raise InputError(reply.message, reply.column)
        return reply

    def _route(self, output: Output) -> None:
        if isinstance(output, Answers) and output.id in self._watches:
            self._watches[output.id].put(output)
