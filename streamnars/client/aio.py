"""streamnars for asyncio programs. The reasoner or the connection has a thread of its own."""

import asyncio
import inspect
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress
from functools import partial
from typing import Any, Self, TypeVar

import trio

from streamnars.client import remote
from streamnars.records import Answers, Decision, Execute, Output, Surprise
from streamnars.runtime import embedded
from streamnars.runtime.engine import Receiver
from streamnars.runtime.executions import Function
from streamnars.runtime.interface import Ingested, Nars, Updates
from streamnars.runtime.items import BATCH_ITEMS
from streamnars.runtime.scope import background
from streamnars.runtime.streams import Notices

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
        async with self._entered(self._nars.watch(statement, **fields)) as updates:
            yield _Updates(self, updates)

    @asynccontextmanager
    async def subscribe(self) -> AsyncIterator["_Notices"]:
        async with self._entered(self._nars.subscribe()) as notices:
            with closing(_Notices(self, notices)) as bridged:
                yield bridged

    def operation(
        self, name: str, function: Function, **fields: Any
    ) -> AbstractAsyncContextManager[None]:
        """`function` runs in the caller's loop, and is cancelled there when it times out."""
        loop = asyncio.get_running_loop()

        async def start(execute: Execute) -> object:
            return await function(execute)

        async def relay(execute: Execute) -> None:
            ended = trio.Event()
            running = asyncio.run_coroutine_threadsafe(start(execute), loop)
            running.add_done_callback(lambda _: self._soon(ended.set))
            try:
                await ended.wait()
            finally:
                running.cancel()
            running.result()

        return self._entered(self._nars.operation(name, relay, **fields))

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

    @asynccontextmanager
    async def _entered(self, context: AbstractAsyncContextManager[T]) -> AsyncIterator[T]:
        """One task in Trio's thread enters and leaves `context`, which may hold a nursery."""
        entered: Future[T] = Future()
        entered.set_running_or_notify_cancel()
        leave = trio.Event()

        async def hold() -> None:
            async with context as value:
                entered.set_result(value)
                await leave.wait()

        holding = asyncio.ensure_future(self._run(hold))
        try:
            await _until_entered(entered, holding)
            yield entered.result()
        finally:
            self._soon(leave.set)
            if entered.done():
                with suppress(trio.ClosedResourceError):
                    await holding
            else:
                holding.cancel()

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


class _Notices:
    """A cancelled wait loses no notice, because the next one takes over its request."""

    def __init__(self, bridge: AsyncioNars, notices: Notices) -> None:
        self._bridge = bridge
        self._notices = notices
        self._request: asyncio.Future[Surprise | Decision | None] | None = None

    @property
    def dropped(self) -> int:
        return self._notices.dropped

    def close(self) -> None:
        if self._request is not None:
            self._request.cancel()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Surprise | Decision:
        self._request = self._request or asyncio.ensure_future(self._next())
        notice = await asyncio.shield(self._request)
        self._request = None
        if notice is None:
            raise StopAsyncIteration
        return notice

    async def _next(self) -> Surprise | Decision | None:
        with suppress(trio.ClosedResourceError):
            return await self._bridge._run(lambda: anext(self._notices, None))
        return None


async def _until_entered(entered: Future[Any], holding: asyncio.Future[None]) -> None:
    """Raise what kept a context from being entered, if anything did."""
    await asyncio.wait([holding, asyncio.wrap_future(entered)], return_when=asyncio.FIRST_COMPLETED)
    if not entered.done():
        await holding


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
        await _until_entered(opened, hosting)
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
