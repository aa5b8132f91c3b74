"""The engine of a daemon: nothing goes out before what it rests on is committed.

Records are stepped first, and only those taken are journaled, so the journal holds nothing that
a later release could read differently for having learned more. Their outputs are held in a group
while the group before it is written. If a commit fails, or the core does, memory is read back
from disk and the uncommitted input is stepped again, to meet the refusal.
"""

import math
import time
from collections.abc import Iterator, Sequence

import attrs
import trio

from streamnars.client.offers import name_of
from streamnars.control.reasoner import Reasoner
from streamnars.daemon import gate
from streamnars.daemon.context import Figure
from streamnars.daemon.keeper import RETRY_S, Keeper
from streamnars.daemon.peer import INTERNAL, Peer, Renewal
from streamnars.daemon.recorder import Recorded, Recorder
from streamnars.errors import InputError, StateError
from streamnars.journal.sessions import Sessions
from streamnars.protocol.lines import encode
from streamnars.records import (
    Ack,
    Answers,
    Operation,
    Output,
    Record,
    RequestId,
    Statistics,
    Subscribe,
    Think,
    Unwatch,
    Watch,
)
from streamnars.runtime.engine import SHORT_SLICE_S, SLICE_S, Batch, Engine
from streamnars.runtime.log import log
from streamnars.runtime.standing import Standing, after

AHEAD_S = 0.25  # of work not yet committed, which bounds the outputs held
LULL_S = 0.01  # a client that was just served is likely to be back sooner, so thinking waits


@attrs.define
class _Group:
    lines: list[bytes] = attrs.Factory(list)
    outputs: list[tuple[int, Output]] = attrs.Factory(list)
    recorded: list[Recorded] = attrs.Factory(list)
    undo: list[tuple[Peer, Batch, int, Standing]] = attrs.Factory(list)
    offers: list[tuple[Peer, Operation]] = attrs.Factory(list)
    work_s: float = 0.0
    awaited: bool = False  # it has a line that came alone, whose sender is likely to be waiting


class _Fault(Exception):
    """The core raised something that it should not have, on the record with this id."""

    def __init__(self, id: RequestId | None) -> None:
        self.id = id


class DurableEngine(Engine[Peer]):
    """Without a keeper it is an ephemeral daemon's engine."""

    flush_rest = 4.0
    longest_sleep_s = 60.0  # the system's clock can be set

    def __init__(
        self,
        reasoner: Reasoner,
        sessions: Sessions,
        keeper: Keeper | None = None,
        recorder: Recorder | None = None,
    ) -> None:
        super().__init__(reasoner, time.time, Peer)
        self.keeper = keeper
        self.sessions = sessions
        self.halted = False  # memory cannot be trusted until it is read back
        self._config = reasoner.config
        self._recorder = recorder
        self._group = _Group()
        self._cycles = 0  # thought since the group's last line
        self._committing: _Group | None = None
        self._served_at = -math.inf
        self._waiting: list[Peer] = []
        self._work = trio.Event()
        self._offers: dict[str, tuple[Peer, Operation]] = {}  # as last committed
        self._reclaim_offers()

    @property
    def refusal(self) -> str | None:
        """Why input is being refused, if it is."""
        return None if self.keeper is None else self.keeper.refusal

    def statistics(self) -> Statistics:
        return self.reasoner.statistics()

    def figures(self) -> Iterator[Figure]:
        yield Figure("errors", "Lines refused.", self.feed.errors, True)
        if (keeper := self.keeper) is not None:
            yield Figure("commits", "Group commits.", keeper.commits, True)
            yield Figure("snapshots", "Snapshots written.", keeper.snapshots, True)
            size = keeper.store.journal_bytes
            yield Figure("journal_bytes", "Journaled since the snapshot.", size)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._commit_forever)
            await super().run()

    def finish_recording(self) -> None:
        """Record what was stepped after the last commit, once it is in the final snapshot."""
        if self._recorder is not None:
            self._recorder.write(self._cut().recorded)
            self._recorder.seal(self.reasoner)

    # Stepping

    async def _wait_for_turn(self) -> None:
        await super()._wait_for_turn()
        while self.halted or self._group.work_s > AHEAD_S:
            await self._wake.park()

    def _until_thinking_s(self) -> float:
        # Thinking would take the interpreter from the thread that replies are waiting for.
        if self._committing is not None or self.refusal is not None:
            return math.inf
        return self._served_at + LULL_S - time.perf_counter()

    def _slice_s(self) -> float:
        awaited = self._group.awaited or (self._committing is not None and self._committing.awaited)
        return SHORT_SLICE_S if awaited else SLICE_S

    def _flush(self) -> None:
        if not self.halted:
            super()._flush()

    def _advance(self, client: Peer, batch: Batch, deadline: float) -> None:
        if self.halted:
            return
        if client.patient and self.refusal is not None and batch.items:
            client.pause(True)
            self._waiting.append(client)
            return
        self._served_at = time.perf_counter()
        self._group.awaited |= len(batch.items) == 1
        self._group.undo.append((client, batch, batch.position, client.standing))
        try:
            super()._advance(client, batch, deadline)
        except _Fault as fault:
            log("error", "a record broke the reasoner, and is refused", exc_info=True)
            batch.items[batch.position] = InputError(INTERNAL, id=fault.id)
            if self.keeper is not None:
                self.halted = True
                self._work.set()

    def _think_part(self, think: Think) -> bool:
        allowed = self.refusal is None and think.cycles <= gate.most_cycles(self._config)
        return allowed and super()._think_part(think)

    def _step(
        self, client: Peer, item: Record | InputError, line: int | None, file: str | None
    ) -> Record | None:
        if isinstance(item, InputError):
            return super()._step(client, item, line, file)
        if type(item) is Renewal:
            self._renew(client, item)
            return None
        if client.session is None or line is None or isinstance(item, gate.REPEATABLE):
            return self._take(client, item, line)
        session, number = self.sessions.open(client.session), line + client.offset
        if session.took(number):
            if item.id is not None:
                self.feed.outputs.append((client.number, Ack(item.id)))
            return None
        taken = self._take(client, item, line)
        session.note(number, taken is not None)
        return taken

    def _take(self, client: Peer, record: Record, line: int | None) -> Record | None:
        try:
            text = gate.admit(record, client.standing, self._config, self.refusal)
        except InputError as error:
            error.id = record.id
            return super()._step(client, error, line, None)
        try:
            if super()._step(client, record, line, None) is None:
                return None
        except Exception as error:
            raise _Fault(record.id) from error
        if not isinstance(record, gate.PASSIVE):
            self._write(text)
            if type(record) is Operation:
                self._group.offers.append((client, record))
        elif isinstance(record, Watch | Unwatch):
            self._stand(client, after(client.standing, record))
        elif isinstance(record, Subscribe):
            client.subscribed = True
        elif self._recorder is not None:
            self._record(text)
        return record

    def _renew(self, client: Peer, renewal: Renewal) -> None:
        watch = client.standing.get(renewal.key)
        if watch is None:
            return
        if self.feed.put(watch, client=client.number) is None:
            self._stand(client, {k: w for k, w in client.standing.items() if w is not watch})
            return
        _, reply = self.feed.outputs.pop()
        assert isinstance(reply, Answers)
        self.feed.outputs.append((client.number, attrs.evolve(reply, reason="evidence")))

    def _step_own(self, record: Record) -> None:
        super()._step_own(record)
        if isinstance(record, Think):
            self._cycles += record.cycles
        else:
            self._write(encode(record))

    def _disconnect(self, client: Peer) -> None:
        super()._disconnect(client)
        self._stand(client, {})

    def _withdraw(self, client: Peer, withdrawal: Operation) -> None:
        super()._withdraw(client, withdrawal)
        self._group.offers.append((client, withdrawal))
        self._work.set()
        self._wake.unpark_all()

    def _reclaim_offers(self) -> None:
        """Stored state does not say whose an operation is. Those that nobody has are withdrawn."""
        for withdrawal in self.reasoner.withdrawals(None):
            client, offer = self._offers.get(withdrawal.name, (None, withdrawal))
            if client is None or client.number not in self.clients:
                self._step_own(withdrawal)
            else:
                self.reasoner.step(offer, client.number)
                self._write(encode(offer))
            self._work.set()

    def _stand(self, client: Peer, standing: Standing) -> None:
        if self._recorder is not None and (standing or client.standing):
            self._record((client.standing, standing))
        client.stand(standing)

    def _write(self, line: bytes) -> None:
        if self._cycles:
            self._write_cycles()
        self._group.lines.append(line)
        if self._recorder is not None:
            self._group.recorded.append(line)

    def _record(self, entry: Recorded) -> None:
        self._write_cycles()
        self._group.recorded.append(entry)

    def _write_cycles(self) -> None:
        cycles, self._cycles = self._cycles, 0
        if cycles:
            self._write(encode(Think(cycles)))

    def _release(self, work_s: float) -> None:
        group = self._group
        group.outputs += self.feed.take()
        group.work_s += work_s
        # Idle thought that nobody has heard of need not hurry to the disk.
        if group.outputs or group.work_s > AHEAD_S:
            self._work.set()

    # Committing

    def _cut(self) -> _Group:
        self._write_cycles()
        group, self._group = self._group, _Group()
        self._work = trio.Event()
        self._wake.unpark_all()
        return group

    async def _commit_forever(self) -> None:
        while True:
            troubled = self.refusal is not None or self._waiting
            with trio.move_on_after(RETRY_S if troubled else math.inf):
                await self._work.wait()
            while self._waiting:
                self._waiting.pop().pause(False)
            if self.keeper is None:
                with trio.CancelScope(shield=True):
                    await self._send(self._cut())
                continue
            async with self.keeper.turn():
                with trio.CancelScope(shield=True):
                    await self._commit(self.keeper)

    async def _commit(self, keeper: Keeper) -> None:
        group = self._cut()
        if not self.halted:
            self._committing = group
            try:
                await keeper.commit(group.lines, group.work_s, self.reasoner, self.sessions)
            except StateError:
                pass
            else:
                await self._send(group)
                return
            finally:
                self._committing = None
                self._wake.unpark_all()
        self.halted = True
        state = await keeper.reload()
        self.feed.reasoner, self.sessions = state.reasoner, state.sessions
        self._rewind([*group.undo, *self._cut().undo])
        self.halted = False

    async def _send(self, group: _Group) -> None:
        for client, offer in group.offers:
            if offer.withdraw:
                self._offers.pop(name_of(offer), None)
            else:
                self._offers[name_of(offer)] = (client, offer)
        if self._recorder is not None and group.recorded:
            await trio.to_thread.run_sync(self._recorder.write, group.recorded)
        if group.undo:
            self._served_at = time.perf_counter()
        self._deliver(group.outputs)

    def _rewind(self, undo: Sequence[tuple[Peer, Batch, int, Standing]]) -> None:
        """Put input back to where the last commit left it, and set up anew what clients had."""
        for client, batch, position, standing in reversed(undo):
            batch.position, client.standing = position, standing
            if batch in client.queue:
                client.queue.remove(batch)
            client.queue.appendleft(batch)
        self._ticked = -math.inf
        self._reclaim_offers()
        for client in self.clients.values():
            client.renew_watches()
