"""A reasoner inside the caller's own Trio program."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Literal

import trio

from streamnars.control.reasoner import Reasoner
from streamnars.errors import SettingsError
from streamnars.records import Output, Record, Think
from streamnars.runtime.engine import SLICE_S, Batch, Client, Engine, Receiver
from streamnars.runtime.feed import Item
from streamnars.runtime.interface import Link, Nars
from streamnars.runtime.scope import background
from streamnars.settings import Config


class LocalLink(Link):
    def __init__(self, engine: Engine[Client], receive: Receiver) -> None:
        self._engine = engine
        self._client = engine.connect(receive)
        self._yield_at = 0.0

    async def call(self, record: Record) -> Output | None:
        # Callers that never wait for anything else must still let other tasks run.
        if time.perf_counter() >= self._yield_at:
            await trio.lowlevel.checkpoint()
            self._yield_at = time.perf_counter() + SLICE_S
        else:
            await trio.lowlevel.checkpoint_if_cancelled()
        client = self._client
        if client.unfinished or client.closed or isinstance(record, Think):
            return await self._wait(client.enqueue([record]))
        return self._engine.step_now(client, record)

    def post(self, items: list[Item], line: int = 1, file: str | None = None) -> None:
        self._client.enqueue(items, line, file)

    async def wait_for_room(self) -> None:
        await self._client.wait_for_room()

    async def finish(self) -> None:
        await self._wait(self._client.enqueue([], flush=True))

    def close(self) -> None:
        self._client.close()

    async def _wait(self, batch: Batch) -> Output | None:
        try:
            await batch.done.wait()
        except trio.Cancelled:
            # A cancelled think stops, or it would hold up every later call.
            if batch.position < len(batch.items) and isinstance(batch.items[0], Think):
                batch.items.clear()
            raise
        if self._client.closed and self._client.unfinished:
            # If the engine failed, its error is on the way, and is the one to report.
            await trio.lowlevel.checkpoint()
            raise trio.ClosedResourceError("the reasoner is closed")
        return batch.reply


class Embedded(Nars):
    def __init__(self, engine: Engine[Client]) -> None:
        super().__init__()
        self._engine = engine

    @property
    def reasoner(self) -> Reasoner:
        """The core, to `save` or `export`. Step it only through this interface."""
        return self._engine.reasoner

    @asynccontextmanager
    async def open_link(self, receive: Receiver) -> AsyncIterator[Link]:
        if self._engine.stopped:
            raise trio.ClosedResourceError("the reasoner is closed")
        link = LocalLink(self._engine, receive)
        try:
            yield link
        finally:
            link.close()


def _wall_clock() -> Callable[[], float]:
    """Seconds since the epoch at the pace of Trio's clock, which a test may make virtual."""
    elapsed = trio.lowlevel.current_clock().current_time
    offset = time.time() - elapsed()
    return lambda: elapsed() + offset


@asynccontextmanager
async def open_reasoner(
    config: Config | Reasoner | None = None, *, clock: Literal["wall", "records"] = "wall"
) -> AsyncIterator[Embedded]:
    """Run a reasoner for the length of the block: a new one, or one from `streamnars.load`.

    With `clock="records"` time moves as it does in a replay, by the records alone.
    """
    if clock not in ("wall", "records"):
        raise SettingsError(f"clock must be 'wall' or 'records', not {clock!r}")
    reasoner = config if isinstance(config, Reasoner) else Reasoner(config)
    engine = Engine(reasoner, _wall_clock() if clock == "wall" else None, Client)
    nars = Embedded(engine)
    async with background() as nursery, nars.running():
        nursery.start_soon(engine.run, name="streamnars reasoner")
        yield nars
