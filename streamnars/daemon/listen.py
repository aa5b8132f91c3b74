"""Accepting connections, within the limit, each on its own."""

import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from streamnars.client.wire import keep_alive
from streamnars.daemon.context import Context
from streamnars.runtime.log import log

Serve = Callable[[trio.abc.Stream], Awaitable[None]]
TurnAway = Callable[[trio.abc.Stream, str], Awaitable[None]]

_TOLD_AT_ONCE = 32  # connections over the limit that are told why; more are just closed
_TELLING_S = 1.0


class Door:
    """All of a daemon's stream connections."""

    def __init__(self, context: Context, nursery: trio.Nursery) -> None:
        self._context = context
        self._nursery = nursery
        self._open: set[trio.SocketStream] = set()

    async def listen(
        self, port: socket.socket, tls: ssl.SSLContext | None, serve: Serve, turn_away: TurnAway
    ) -> None:
        async def handle(plain: trio.SocketStream) -> None:
            await self._handle(plain, tls, serve, turn_away)

        listener = trio.SocketListener(trio.socket.from_stdlib_socket(port))
        with self._context.until_stopping():
            await trio.serve_listeners(handle, [listener], handler_nursery=self._nursery)

    def slam(self) -> None:
        """Cut every connection. Cancelling is not enough: Hypercorn shields its sending."""
        for stream in self._open:
            stream.socket.close()

    async def _handle(
        self, plain: trio.SocketStream, tls: ssl.SSLContext | None, serve: Serve, refuse: TurnAway
    ) -> None:
        settings, counters = self._context.settings, self._context.counters
        stream: trio.abc.Stream = plain
        if tls is not None:
            stream = trio.SSLStream(plain, tls, server_side=True, https_compatible=True)
        self._open.add(plain)
        try:
            if counters.connections >= settings.connections:
                counters.turned_away += 1
                if len(self._open) <= settings.connections + _TOLD_AT_ONCE:
                    with trio.move_on_after(_TELLING_S):
                        await refuse(stream, "too many connections (serve.connections)")
                return
            counters.connections += 1
            try:
                _limit_silence(plain, settings.stall_timeout)
                await serve(stream)
            finally:
                counters.connections -= 1
        except* (trio.BrokenResourceError, trio.ClosedResourceError):
            pass
        except* Exception:
            log("error", "a connection failed", exc_info=True)
        finally:
            self._open.remove(plain)


def _limit_silence(stream: trio.SocketStream, timeout_s: float) -> None:
    keep_alive(stream)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        with suppress(OSError):
            stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(timeout_s * 1_000))
