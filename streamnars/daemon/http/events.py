"""Watches as server-sent events."""

from collections.abc import AsyncIterator

import trio
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from streamnars.daemon.context import Context
from streamnars.daemon.http.messages import HEADERS, failure
from streamnars.daemon.outbox import Outbox
from streamnars.records import Error, Output
from streamnars.runtime.feed import Item

_HEARTBEAT_S = 15.0


class Events(Response):
    """Server-sent events, each with one output record as its data."""

    def __init__(self, context: Context, watches: list[Item]) -> None:
        self._context = context
        self._watches = watches
        self._outbox = Outbox()
        self._error: Error | None = None
        self._starting = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        client = self._outbox.client = self._context.engine.connect(self._put)
        try:
            await client.enqueue(self._watches).done.wait()
            self._starting = False
            if self._error is not None:
                await failure(400, self._error)(scope, receive, send)
                return
            headers = {**HEADERS, "X-Accel-Buffering": "no"}
            stream = StreamingResponse(self._events(), 200, headers, "text/event-stream")
            await stream(scope, receive, send)
        finally:
            client.close()

    def _put(self, output: Output) -> None:
        if isinstance(output, Error) and self._error is None:
            self._error = output
        self._outbox.put(output)
        if self._starting:
            # Nothing is sent until all the watches stand, so a full outbox must not hold them back.
            self._outbox.client.pause(False)

    async def _events(self) -> AsyncIterator[bytes]:
        while not self._context.stopping:
            lines = []
            with self._context.until_stopping(), trio.move_on_after(_HEARTBEAT_S):
                lines = await self._outbox.take()
            yield b"".join(b"data: %b\n" % line for line in lines) or b":\n\n"
