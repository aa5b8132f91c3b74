"""The disk's side of the daemon: commits, snapshots, and what happens when they fail.

After a failed commit the daemon refuses input. Questions still run, unjournaled, and they do
change what the reasoner attends to. So the way back is a whole snapshot, which is also the proof
that there is room again.
"""

import math
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

import trio

from streamnars.control.reasoner import Reasoner
from streamnars.daemon.fork import Writer
from streamnars.errors import StateError
from streamnars.journal import snapshot
from streamnars.journal.sessions import Sessions
from streamnars.journal.store import State, Store
from streamnars.runtime.log import log
from streamnars.settings import Config

RECOVERY_S = 30.0  # of journaled work; a small entry can stand for a long search
RETRY_S = 1.0
OVERRUN = 4  # times `serve.journal_bytes`, at which input waits for the snapshot
_TRIM_STEPS = 16  # so that commits get in between


class Keeper:
    def __init__(self, store: Store, config: Config, nursery: trio.Nursery) -> None:
        self.store = store
        self.refusal: str | None = None
        self.commits = 0
        self.snapshots = 0
        self._config = config
        self._nursery = nursery
        self._disk = trio.Lock()
        self._work_s = 0.0
        self._unjournaled: list[bytes] = []  # since the fork of the snapshot that ends a refusal
        self._attempt: trio.CancelScope | None = None
        self._attempt_over = trio.Event()
        self._failure: StateError | None = None
        self._retry_at = -math.inf
        self._trimmed = 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """The right to call `commit` and `reload`."""
        if self._attempt is not None and self._overrun and self.refusal is None:
            await self._attempt_over.wait()
        async with self._disk:
            yield

    async def commit(
        self, lines: list[bytes], work_s: float, reasoner: Reasoner, sessions: Sessions
    ) -> None:
        """Make `lines` durable. They must be all that `reasoner` has stepped since the last call.

        After a StateError, memory is ahead of the disk: call `reload`.
        """
        store = self.store
        if self.refusal is not None:
            if self._attempt is not None:
                self._unjournaled += lines
            elif writer := self._fork(reasoner, sessions):
                self._unjournaled = []
                self._follow(writer, resumes=True)
            return
        if not lines:
            return
        self._work_s += work_s
        full = store.journal_bytes >= self._config.serve.journal_bytes
        writer = self._fork(reasoner, sessions) if full or self._work_s > RECOVERY_S else None
        records, self._unjournaled = b"".join(self._unjournaled + lines), []
        try:
            if self._failure is not None and self._overrun:
                raise self._failure
            await trio.to_thread.run_sync(store.append, records, sessions.take_changes())
        except StateError as error:
            self.refusal = str(error)
            self._retry_at = trio.current_time() + RETRY_S
            log("error", "refusing input until the state can be written", cause=self.refusal)
            if writer is not None:
                await writer.aclose()
                store.discard()
            raise
        self.commits += 1
        # Only now: a snapshot must not hold input whose commit failed.
        if writer is not None:
            self._follow(writer, resumes=False)

    async def reload(self) -> State:
        """The state as last committed."""
        if self._attempt is not None:
            self._attempt.cancel()
            await self._attempt_over.wait()
        self._unjournaled = []
        return await trio.to_thread.run_sync(self.store.recover, self._config, self.store.sequence)

    @property
    def _overrun(self) -> bool:
        return self.store.journal_bytes > OVERRUN * self._config.serve.journal_bytes

    def _fork(self, reasoner: Reasoner, sessions: Sessions) -> Writer | None:
        if self._attempt is not None or trio.current_time() < self._retry_at:
            return None
        sequence = self.store.sequence + 1
        try:
            draft = self.store.draft()
            return Writer(draft, lambda file: snapshot.write(file, reasoner, sessions, sequence))
        except StateError as error:
            self._failed(error, 0)
            return None

    def _follow(self, writer: Writer, resumes: bool) -> None:
        self._attempt = trio.CancelScope()
        self._attempt_over = trio.Event()
        self._work_s = 0.0
        covered = (self.store.sequence, self.store.journal_bytes)
        self._nursery.start_soon(self._finish, self._attempt, writer, resumes, *covered)

    async def _finish(
        self, scope: trio.CancelScope, writer: Writer, resumes: bool, sequence: int, size: int
    ) -> None:
        start = trio.current_time()
        try:
            with scope:
                async with aclosing(writer):
                    await writer.wait()
                async with self._disk:
                    with trio.CancelScope(shield=True):
                        await self._publish(resumes, size)
                if not resumes:
                    await self._trim(sequence)
        except StateError as error:
            self._failed(error, trio.current_time() - start)
        finally:
            self.store.discard()
            self._attempt = None
            self._attempt_over.set()

    async def _publish(self, resumes: bool, size: int) -> None:
        await trio.to_thread.run_sync(self.store.publish)
        if resumes:
            await trio.to_thread.run_sync(self.store.restart_journal)
            self.refusal = None
            log("info", "taking input again")
        else:
            self.store.journal_bytes -= size
        self.snapshots += 1
        self._failure = None

    async def _trim(self, through: int) -> None:
        step = max((through - self._trimmed) // _TRIM_STEPS, _TRIM_STEPS)
        while self._trimmed < through:
            self._trimmed = min(self._trimmed + step, through)
            async with self._disk:
                await trio.to_thread.run_sync(self.store.trim, self._trimmed)

    def _failed(self, error: StateError, cost_s: float) -> None:
        if self._failure is None:
            log("error", "snapshot failed; it will be tried again", cause=str(error))
        self._failure = error
        self._retry_at = trio.current_time() + max(RETRY_S, 5 * cost_s)
        self.store.discard()
