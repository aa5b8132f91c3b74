"""The asynchronous interface, the same for an embedded reasoner and for a daemon."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any

import trio
from attrs import frozen

from streamnars.errors import InputError, StateError
from streamnars.records import (
    Answers,
    Decision,
    Error,
    Execute,
    Operation,
    Output,
    Record,
    Statistics,
    Subscribe,
    Surprise,
    Unwatch,
)
from streamnars.runtime.engine import Receiver
from streamnars.runtime.executions import Function, carry_out
from streamnars.runtime.feed import Item
from streamnars.runtime.items import BATCH_ITEMS, Reader, to_record
from streamnars.runtime.log import log
from streamnars.runtime.scope import background
from streamnars.runtime.streams import Notices
from streamnars.runtime.streams import Updates as Updates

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


class Nars(ABC):
    """A running reasoner. Any number of tasks may use it at once.

    The keyword arguments of each verb are the fields of its record. A refused record raises
    `InputError`.
    """

    _link: Link

    def __init__(self) -> None:
        self._watches: dict[object, Updates] = {}
        self._numbers = itertools.count(1)
        self._operations: dict[str, Callable[[Execute], None]] = {}
        self._subscriptions: list[Notices] = []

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
            for notices in self._subscriptions:
                notices.end()

    async def tell(self, statement: str, **fields: Any) -> None:
        await self._call(to_record({"op": "tell", "statement": statement, **fields}))

    async def ask(self, statement: str, **fields: Any) -> Answers:
        reply: Answers = await self.send({"op": "ask", "statement": statement, **fields})
        return reply

    async def rules(self, **fields: Any) -> Answers:
        reply: Answers = await self.send({"op": "rules", **fields})
        return reply

    async def predict(self, context: str | None = None, **fields: Any) -> Answers:
        reply: Answers = await self.send({"op": "predict", "context": context, **fields})
        return reply

    async def want(self, statement: str, **fields: Any) -> None:
        await self.send({"op": "want", "statement": statement, **fields})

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

    @asynccontextmanager
    async def operation(self, name: str, function: Function, **fields: Any) -> AsyncIterator[None]:
        """Offer an operation for the length of the block. Each execution is a task of its own.

        `function` gets the `Execute` record. If it raises or times out, the execution has failed.
        """
        offer = to_record({"op": "operation", "name": name, **fields})
        assert isinstance(offer, Operation)
        name = "^" + offer.name.strip().removeprefix("^")
        if name in self._operations:
            raise InputError(f"{name} is on offer already")

        async def execute(record: Execute) -> None:
            result = await carry_out(function, record, offer.timeout)
            if offer.timeout:
                with suppress(trio.ClosedResourceError):
                    self._link.post([result])

        async with background() as nursery:
            self._operations[name] = lambda record: nursery.start_soon(execute, record)
            try:
                await self._call(offer)
                yield
            finally:
                del self._operations[name]
                with suppress(trio.ClosedResourceError):
                    self._link.post([Operation(name, withdraw=True)])

    @asynccontextmanager
    async def subscribe(self) -> AsyncIterator[Notices]:
        """Every surprise and decision, for the length of the block."""
        notices = Notices()
        self._subscriptions.append(notices)
        try:
            await self._call(Subscribe())
            yield notices
        finally:
            self._subscriptions.remove(notices)
            notices.end()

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
        elif isinstance(output, Execute):
            if output.operation in self._operations:
                self._operations[output.operation](output)
        elif isinstance(output, Surprise | Decision):
            for notices in self._subscriptions:
                notices.put(output)
