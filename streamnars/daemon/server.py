"""A daemon's life: recover, listen, drain, save."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import attrs

from streamnars.control.reasoner import Reasoner
from streamnars.daemon.durable import DurableEngine
from streamnars.daemon.front import Front, Inlet
from streamnars.daemon.keeper import Keeper
from streamnars.daemon.recorder import Recorder
from streamnars.errors import StateError
from streamnars.journal.sessions import Sessions
from streamnars.journal.store import State, Store
from streamnars.runtime.log import log
from streamnars.runtime.scope import background
from streamnars.settings import Config
from streamnars.settings.load import Changes, differences

_AHEAD_S = 60.0


async def live(
    front: Front,
    changes: Changes,
    directory: Path | None,
    record: Path | None,
    inlets: Sequence[Inlet],
) -> None:
    """Be the daemon until SIGTERM or SIGINT. Without a `directory` it is ephemeral."""

    def settle(stored: Config) -> Config:
        return attrs.evolve(lay_over(stored, changes), serve=front.settings)

    store = None if directory is None else front.held.enter_context(Store(directory))
    if store is None:
        state = State(Reasoner(settle(Config())), Sessions(), current=True)
    else:
        state = store.recover(settle)
    if state.reasoner.now > time.time() + _AHEAD_S:
        log(
            "warning",
            "stored time is in the future; nothing ages until then",
            at=state.reasoner.now,
        )
    front.bind()
    if store is not None and not state.current:
        store.replace(state.reasoner, state.sessions)
    recorder = None
    if record is not None:
        recorder = front.held.enter_context(closing(Recorder(record, state.reasoner)))

    async with background() as core:
        keeper = None if store is None else Keeper(store, state.reasoner.config, core)
        engine = DurableEngine(state.reasoner, state.sessions, keeper, recorder)
        del state  # the engine may have to replace its reasoner, and memory is dear
        core.start_soon(engine.run)
        await front.serve(engine, inlets, state="none" if store is None else str(directory))
    _save(engine, store)


def lay_over(stored: Config, changes: Changes) -> Config:
    """The settings to run under. Those that the command line does not show are logged."""
    config = changes(stored)
    if kept := differences(config, changes(Config())):
        log("info", "keeping stored settings", **kept)
    return config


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
