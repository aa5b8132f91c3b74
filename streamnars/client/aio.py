"""streamnars for asyncio programs. The reasoner or the connection has a thread of its own."""

import asyncio
import inspect
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import partial
from typing import Any, Self, TypeVar

import trio

from streamnars.client import remote
from streamnars.records import Answers, Output
from streamnars.runtime import embedded
from streamnars.runtime.engine import Receiver
from streamnars.runtime.interface import Ingested, Nars, Updates
from streamnars.runtime.items import BATCH_ITEMS
from streamnars.runtime.scope import background

T = TypeVar("T")


class AsyncioNars:
    """The interface of `streamnars.open_reasoner`, to be awaited under asyncio."""

    def __init__(self, nars: Nars, nursery: trio.Nursery) -> None:
        self._nars = nars
        self._nursery = nursery
        self._token = trio.lowlevel.current_trio_token()

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Any]]:
        verb = getattr(self._nars, name)
        if name.startswith("_") or not inspect.iscoroutinefunction(verb):
            raise AttributeError(f"{name} is not available under asyncio")

        async def call(*args: Any, **fields: Any) -> Any:
            return await self._run(partial(verb, *args, **fields))

        return call

    @asynccontextmanager
    async def watch(self, statement: str, **fields: Any) -> AsyncIterator["_Updates"]:
        watch = self._nars.watch(statement, **fields)
        updates = await self._run(watch.__aenter__)
        try:
            yield _Updates(self, updates)
        finally:
            with suppress(trio.ClosedResourceError):
                await self._run(lambda: watch.__aexit__(None, None, None))

    async def ingest(
        self,
        source: AsyncIterable[Any] | Iterable[Any],
        *,
        name: str | None = None,
        on_output: Receiver | None = None,
    ) -> Ingested:
        """An asynchronous `source` is read, and `on_output` is called, in the caller's loop."""
        loop = asyncio.get_running_loop()

        def relay(output: Output) -> None:
            if on_output is not None:
                loop.call_soon_threadsafe(on_output, output)

        ingest = partial(self._nars.ingest, name=name, on_output=on_output and relay)
        if not isinstance(source, AsyncIterable):
            return await self._run(partial(ingest, source))
        send, receive = trio.open_memory_channel[Any](BATCH_ITEMS)
        ingesting = asyncio.ensure_future(self._run(partial(ingest, receive)))
        try:
            async for item in source:
                await self._run(partial(send.send, item))
        finally:
            # What was taken from the source is stepped, however the source ended.
            with suppress(trio.ClosedResourceError):
                await self._run(send.aclose)
            ingested = await ingesting
        return ingested

    async def _run(self, work: Callable[[], Awaitable[T]]) -> T:
        """Await `work` in Trio's thread. Cancelling the caller cancels it there."""
        result: Future[T] = Future()
        result.set_running_or_notify_cancel()
        scope = trio.CancelScope()
        closed = trio.ClosedResourceError("the reasoner is closed")

        async def task() -> None:
            try:
                with scope:
                    result.set_result(await work())
            except Exception as error:
                result.set_exception(error)
            finally:
                if not result.done():
                    result.set_exception(closed)

        def start() -> None:
            try:
                self._nursery.start_soon(task)
            except RuntimeError:
                result.set_exception(closed)

        try:
            self._token.run_sync_soon(start)
        except trio.RunFinishedError:
            raise closed from None
        try:
            return await asyncio.wrap_future(result)
        except asyncio.CancelledError:
            self._soon(scope.cancel)
            raise

    def _soon(self, action: Callable[[], object]) -> None:
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(action)


class _Updates:
    """A cancelled wait loses no update, because taking one is a step of its own."""

    def __init__(self, bridge: AsyncioNars, updates: Updates) -> None:
        self._bridge = bridge
        self._updates = updates
        self._seen: Answers | None = None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Answers:
        while (latest := self._updates.latest) is None or latest is self._seen:
            try:
                await self._bridge._run(self._updates.__anext__)
            except trio.ClosedResourceError:
                raise StopAsyncIteration from None
        self._seen = latest
        return latest


@asynccontextmanager
async def _bridged(context: AbstractAsyncContextManager[Nars]) -> AsyncIterator[AsyncioNars]:
    opened: Future[AsyncioNars] = Future()
    opened.set_running_or_notify_cancel()
    leave = trio.Event()

    async def host() -> None:
        async with context as nars, background() as nursery:
            opened.set_result(AsyncioNars(nars, nursery))
            await leave.wait()

    def stop(future: Future[AsyncioNars]) -> None:
        future.result()._soon(leave.set)

    pool = ThreadPoolExecutor(1, "streamnars")
    hosting = asyncio.wrap_future(pool.submit(trio.run, host))
    pool.shutdown(wait=False)
    try:
        either: list[asyncio.Future[Any]] = [hosting, asyncio.wrap_future(opened)]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if opened.done():
            yield opened.result()
    finally:
        opened.add_done_callback(stop)
        await hosting


def open_reasoner(*args: Any, **options: Any) -> AbstractAsyncContextManager[AsyncioNars]:
    """As `streamnars.open_reasoner`."""
    return _bridged(embedded.open_reasoner(*args, **options))


def connect(*args: Any, **options: Any) -> AbstractAsyncContextManager[AsyncioNars]:
    """As `streamnars.connect`."""
    return _bridged(remote.connect(*args, **options))
