"""A daemon's life: recover, listen, drain, save."""

import os
import resource
import signal
import ssl
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import trio

from streamnars.control.reasoner import Reasoner
from streamnars.daemon import lines, sockets
from streamnars.daemon.context import Context
from streamnars.daemon.durable import DurableEngine
from streamnars.daemon.keeper import Keeper
from streamnars.daemon.listen import Door
from streamnars.daemon.recorder import Recorder
from streamnars.daemon.sockets import Listener
from streamnars.daemon.udp import serve_udp
from streamnars.errors import StateError
from streamnars.journal.sessions import Sessions
from streamnars.journal.store import State, Store
from streamnars.runtime.log import log
from streamnars.runtime.scope import background
from streamnars.settings import Config

DRAIN_S = 3.0
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def run(
    config: Config, listeners: Sequence[Listener], state: Path | None, record: Path | None
) -> None:
    """Be the daemon until SIGTERM or SIGINT. Without `state` it is ephemeral."""
    for listener in listeners:
        sockets.check(listener, config.serve)
    tls = sockets.tls_context(config.serve)
    # The commit thread needs the interpreter for moments, and replies wait on it.
    sys.setswitchinterval(0.0002)
    _allow_files(config.serve.connections + 256)

    async def main() -> None:
        # This is what the receiver puts back, so that a second signal cannot spoil the exit.
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        with (
            trio.open_signal_receiver(*_STOP_SIGNALS) as signals,
            ExitStack() as held,
        ):
            store = None if state is None else held.enter_context(Store(state))
            await _live(config, listeners, tls, store, record, signals, held)

    trio.run(main)
    try:
        sys.stderr.flush()
    except OSError:
        # A log on a full disk would fail once more at exit, and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


async def _live(
    config: Config,
    listeners: Sequence[Listener],
    tls: ssl.SSLContext | None,
    store: Store | None,
    record: Path | None,
    signals: AsyncIterator[int],
    held: ExitStack,
) -> None:
    state = State(Reasoner(config), Sessions(), True) if store is None else store.recover(config)
    ports = [(listener, sockets.bind(listener, held)) for listener in listeners]
    if store is not None and not state.current:
        store.replace(state.reasoner, state.sessions)
    recorder = None
    if record is not None:
        recorder = held.enter_context(closing(Recorder(record, state.reasoner)))

    async with background() as core:
        keeper = None if store is None else Keeper(store, config, core)
        engine = DurableEngine(state.reasoner, state.sessions, keeper, recorder)
        del state  # the engine may have to replace its reasoner, and memory is dear
        context = Context(engine, config.serve)
        core.start_soon(engine.run)
        async with trio.open_nursery() as clients:
            door = Door(context, clients)
            http = None
            for listener, port in ports:
                secure = tls if listener.kind in ("tcp", "http") else None
                if listener.kind == "udp":
                    clients.start_soon(serve_udp, context, port)
                elif listener.kind == "http":
                    from streamnars.daemon.http.connection import Http

                    http = http or Http(context)
                    clients.start_soon(door.listen, port, secure, http.serve, http.turn_away)
                else:
                    serve = partial(lines.serve_lines, context, trusted=listener.kind == "unix")
                    clients.start_soon(door.listen, port, secure, serve, lines.turn_away)
                place = str(sockets.bound_place(listener, port))
                log("info", "listening", **{listener.kind: place}, tls=secure is not None)
            where = "none" if store is None else str(store.directory)
            log("info", "ready", state=where, concepts=engine.reasoner.statistics().concepts)
            try:
                await anext(signals)
            except BaseException:
                door.slam()
                raise
            log("info", "stopping")
            context.stop()
            if http is not None:
                await http.stop()
            core.start_soon(_cut_off, door, clients)
    _save(engine, store)


async def _cut_off(door: Door, clients: trio.Nursery) -> None:
    try:
        await trio.sleep(DRAIN_S)
    finally:
        door.slam()
        clients.cancel_scope.cancel()


def _save(engine: DurableEngine, store: Store | None) -> None:
    """All that was acknowledged is in the journal already, so a failure here loses nothing."""
    if engine.halted:
        return
    try:
        if store is not None:
            store.replace(engine.reasoner, engine.sessions)
    except StateError as error:
        log("warning", "no final snapshot; the journal is kept", cause=str(error))
    else:
        engine.finish_recording()


def _allow_files(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(count, hard) if hard >= 0 else count, hard)
            )
