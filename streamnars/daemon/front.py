"""The life of the listeners, from binding to the last reply after a stop signal."""

import os
import resource
import signal
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial

import trio

from streamnars.daemon import lines, sockets
from streamnars.daemon.context import Context, Service
from streamnars.daemon.listen import Door
from streamnars.daemon.sockets import Listener
from streamnars.daemon.udp import serve_udp
from streamnars.runtime.log import log
from streamnars.runtime.scope import background
from streamnars.settings.serve import ServeSettings

DRAIN_S = 3.0
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)

# A source of input other than a listener. It returns once the context is stopping.
Inlet = Callable[[Context], Awaitable[None]]


class Front:
    """Making one checks the listeners, and touches nothing."""

    _signals: AsyncIterator[int]

    def __init__(self, listeners: Sequence[Listener], settings: ServeSettings) -> None:
        for listener in listeners:
            sockets.check(listener, settings)
        self.settings = settings
        self.held = ExitStack()  # closed when `run` ends
        self._listeners = listeners
        self._tls = sockets.tls_context(settings)
        self._ports: list[tuple[Listener, socket.socket]] = []

    def run(self, main: Callable[[], Awaitable[None]]) -> None:
        """Run `main`, which calls `bind` and then `serve`, holding stop signals for the latter."""
        # The threads that wait on disks and shards need the interpreter for moments, and replies
        # wait on them.
        sys.setswitchinterval(0.0002)
        _allow_files(self.settings.connections + 256)

        async def guarded() -> None:
            # This is what the receiver puts back, so that a second signal cannot spoil the exit.
            for number in _STOP_SIGNALS:
                signal.signal(number, signal.SIG_IGN)
            with trio.open_signal_receiver(*_STOP_SIGNALS) as self._signals, self.held:
                await main()

        trio.run(guarded)
        try:
            sys.stderr.flush()
        except OSError:
            # A log on a full disk would fail once more at exit, and change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())

    def bind(self) -> None:
        self._ports = [(each, sockets.bind(each, self.held)) for each in self._listeners]

    async def stop_signal(self) -> None:
        await anext(self._signals)

    async def serve(self, service: Service, inlets: Sequence[Inlet] = (), **facts: object) -> None:
        """Serve until a stop signal, and then drain. `facts` go in the log's "ready" line."""
        context = Context(service, self.settings)
        async with background() as timer, trio.open_nursery() as clients:
            door = Door(context, clients)
            http = None
            for listener, port in self._ports:
                tls = self._tls if listener.kind in ("tcp", "http") else None
                if listener.kind == "udp":
                    clients.start_soon(serve_udp, context, port)
                elif listener.kind == "http":
                    from streamnars.daemon.http.connection import Http

                    http = http or Http(context)
                    clients.start_soon(door.listen, port, tls, http.serve, http.turn_away)
                else:
                    serve = partial(lines.serve_lines, context, trusted=listener.kind == "unix")
                    clients.start_soon(door.listen, port, tls, serve, lines.turn_away)
                place = str(sockets.bound_place(listener, port))
                where = {listener.kind: place}
                if listener.kind == "http":
                    where["page"] = f"{'https' if tls else 'http'}://{place}/"
                log("info", "listening", **where, tls=tls is not None)
            for inlet in inlets:
                clients.start_soon(inlet, context)
            log("info", "ready", **facts, concepts=service.statistics().concepts)
            try:
                await self.stop_signal()
            except BaseException:
                door.slam()
                raise
            log("info", "stopping")
            context.stop()
            if http is not None:
                await http.stop()
            timer.start_soon(_cut_off, door, clients)


async def _cut_off(door: Door, clients: trio.Nursery) -> None:
    try:
        await trio.sleep(DRAIN_S)
    finally:
        door.slam()
        clients.cancel_scope.cancel()


def _allow_files(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(count, hard) if hard >= 0 else count, hard)
            )
