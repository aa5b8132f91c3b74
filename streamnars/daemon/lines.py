"""The line protocol on one TCP or Unix connection."""

import math
import re
from contextlib import suppress

import trio

from streamnars.client.hello import read_hello
from streamnars.client.wire import GREETING_S
from streamnars.daemon.context import Context
from streamnars.daemon.outbox import Outbox
from streamnars.daemon.peer import Caller
from streamnars.errors import InputError
from streamnars.protocol.outputs import encode_output
from streamnars.protocol.splitter import Line, Splitter
from streamnars.records import Ack, Error
from streamnars.runtime.log import log
from streamnars.runtime.scope import background

CHUNK_BYTES = 65_536
_LINGER_S = 0.5

# A web page can make a browser send HTTP, TLS or TURN here, with lines of its choosing inside.
# The first bytes decide, because the first line may be too long to be kept.
_FOREIGN = re.compile(rb"[A-Z-]+ (?:[/*]|https?:)|[\x00\x01\x16]")
_UNDECIDED = re.compile(rb"[A-Z-]{0,64}(?: [a-z]{0,5})?")


async def serve_lines(context: Context, stream: trio.abc.Stream, trusted: bool) -> None:
    """Serve a connection until it ends. A `trusted` one needs no token."""
    outbox = Outbox(context.counters)
    client = outbox.client = context.engine.connect(outbox.put)
    client.acknowledge = outbox.acknowledge
    try:
        async with background() as nursery:
            reader = _Reader(context, stream, client, outbox, trusted)
            nursery.start_soon(reader.run)
            while lines := await outbox.take():
                await _send(context, stream, b"".join(lines))
        await linger(stream)
    except trio.TooSlowError:
        context.counters.stalled += 1
        log("warning", "disconnected a client that stopped reading")
    finally:
        client.close()


async def turn_away(stream: trio.abc.Stream, message: str) -> None:
    await stream.send_all(encode_output(Error(message)))
    await linger(stream)


async def linger(stream: trio.abc.Stream) -> None:
    """Closing with input unread would reset the connection, and lose the last replies."""
    with trio.move_on_after(_LINGER_S):
        if isinstance(stream, trio.abc.HalfCloseableStream):
            await stream.send_eof()
        async for _ in stream:
            pass


async def _send(context: Context, stream: trio.abc.Stream, text: bytes) -> None:
    view = memoryview(text)
    for start in range(0, len(view), CHUNK_BYTES):
        with trio.fail_after(context.settings.stall_timeout):
            await stream.send_all(view[start : start + CHUNK_BYTES])


class _Reader:
    def __init__(
        self,
        context: Context,
        stream: trio.abc.Stream,
        client: Caller,
        outbox: Outbox,
        trusted: bool,
    ) -> None:
        self._context = context
        self._stream = stream
        self._client = client
        self._outbox = outbox
        self._open = trusted or context.settings.token is None
        self._splitter = Splitter()

    async def run(self) -> None:
        """Read until the client or the daemon stops, then see the last replies into the outbox."""
        client = self._client
        try:
            with self._context.until_stopping(), suppress(trio.BrokenResourceError):
                await self._read()
        except InputError as error:
            self._context.counters.turned_away += 1
            self._outbox.put(Error(error.message, line=1))
        if client.unfinished:
            await client.enqueue([]).done.wait()
        if client.standing:
            await client.enqueue([], flush=True).done.wait()
        self._outbox.end()

    async def _read(self) -> None:
        lines: list[Line] | None = None
        with trio.move_on_after(math.inf if self._open else GREETING_S):
            lines = await self._first_lines()
        if lines is None:
            raise InputError("no hello came in time")
        if not lines:
            return
        self._queue(lines[1:] if self._greet(lines[0][1]) else lines)
        while chunk := await self._stream.receive_some(CHUNK_BYTES):
            self._queue(self._splitter.feed(bytes(chunk)))
            await self._client.wait_for_room()
        # A session's last line has no ending only if it was cut off, and then it comes again.
        if self._client.session is None:
            self._queue(self._splitter.close())

    async def _first_lines(self) -> list[Line]:
        start = b""
        while _UNDECIDED.fullmatch(start) and (chunk := await self._stream.receive_some()):
            start += chunk
        if _FOREIGN.match(start):
            raise InputError("this port speaks the line protocol, not HTTP or TLS")
        lines = self._splitter.feed(start)
        while not lines and (chunk := await self._stream.receive_some(CHUNK_BYTES)):
            lines = self._splitter.feed(bytes(chunk))
        return lines or self._splitter.close()

    def _greet(self, line: object) -> bool:
        hello = read_hello(line)
        if not self._open and not self._context.accepts(hello.token if hello else None):
            raise InputError('wrong or missing token; begin with {"op": "hello", "token": "..."}')
        if hello is None:
            return False
        self._client.session, self._client.offset = hello.session, hello.next - 2
        if hello.id is not None:
            self._outbox.put(Ack(hello.id))
        return True

    def _queue(self, lines: list[Line]) -> None:
        if lines:
            self._client.enqueue([item for _, item in lines], lines[0][0])
