"""One shard: the synchronous core, stepped by the entries of its log. It does no I/O.

Its operations and its one subscription belong to the client `GATEWAY`, which knows whose they
really are. The watches of each poll belong to a client of their own.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter

import attrs
import msgspec

from streamnars._version import VERSION
from streamnars.cluster.messages import (
    POOLED,
    SHARED,
    Entry,
    Names,
    Outcome,
    Refusal,
    Reply,
    Results,
    Segment,
)
from streamnars.cluster.overlap import Overlap, has_counted
from streamnars.control.reasoner import Reasoner
from streamnars.daemon import gate
from streamnars.daemon.peer import INTERNAL
from streamnars.errors import InputError, StateError
from streamnars.journal import snapshot
from streamnars.journal.sessions import Sessions
from streamnars.protocol.lines import decode
from streamnars.records import (
    Answers,
    Ask,
    Operation,
    Output,
    Record,
    Reset,
    Retract,
    Rules,
    Subscribe,
    Tell,
    Tick,
    Unwatch,
    Watch,
)
from streamnars.runtime.feed import refusal
from streamnars.runtime.log import log
from streamnars.settings import Config

GATEWAY = -1
_CHEAP_S = 0.002  # a report on the watches that costs less is made after every call
_REST = 4.0  # after a dearer one, how many times its cost to leave to input

_read_entry = msgspec.json.Decoder(Entry).decode
_read_state = msgspec.msgpack.Decoder(tuple[list[bytes], bool]).decode


class Astray(Exception):
    """The shard is not where the call expects, as after a restart, and must be loaded again."""


class Shard:
    """Call `load`, then `replay` for the rest of the log, then `resume`, and from then `step`."""

    def __init__(self) -> None:
        self._sequence: int | None = None

    def load(self, state: bytes | None, config: Config, release: str, name: str) -> int:
        """Start from a snapshot, or empty under `config`. Return the last entry covered."""
        if release != VERSION:
            raise StateError(f"the gateway runs streamnars {release}, and a Ray node {VERSION}")
        self._sequence = None
        self._sessions = Sessions()
        self._watches: dict[int, tuple[Watch, bool]] = {}  # each client's first
        self._changed: dict[tuple[int, str], Answers] = {}
        self._updates: list[Reply] = []
        self._notices: list[tuple[int, Output]] = []
        self._rest_until = 0.0
        if state is None:
            self._adopt([Reasoner(config) for _ in range(3)], False)
            self._sequence = 0
            return 0
        try:
            texts, lost = _read_state(state)
        except msgspec.DecodeError as error:
            raise StateError(f"{name} is damaged: {error}") from None
        stored = [snapshot.decode(text, Path(name)) for text in texts]
        self._adopt([snapshot.revive(each.reasoner, each.settings) for each in stored], lost)
        self._sessions.update(stored[0].sessions)
        self._sequence = stored[0].sequence
        return self._sequence

    def replay(self, entries: Sequence[bytes]) -> None:
        """Step entries whose outputs were sent before, or have nobody left to go to."""
        for entry in entries:
            self._step_entry(entry, live=False)
            self._notices.clear()

    def resume(self, sequence: int, config: Config, watches: list[tuple[Watch, bool]]) -> None:
        """Take on `config`, and set up the watches, each with whether it is pooled."""
        self._expect(sequence)
        if config != self._reasoner.config:
            lost, held = self._overlap.lost, self._all()
            self._adopt([snapshot.revive(each.snapshot(), config) for each in held], lost)
            pairs = zip(held[1:], self._all()[1:], strict=True)
            self._overlap.lost |= any(b.memory.forgotten > a.memory.forgotten for a, b in pairs)
        self._reasoner.step(Subscribe(), GATEWAY)
        for watch, pooled in watches:
            with suppress(InputError):
                self._watch(watch, pooled)

    def step(self, sequence: int, entries: Sequence[bytes], flush: bool) -> Outcome:
        """Step the entries that follow `sequence`. `flush` reports on watches at any cost."""
        self._expect(sequence)
        start = perf_counter()
        results = [each for entry in entries for each in self._step_entry(entry, live=True)]
        work_s = perf_counter() - start
        due = math.inf if self._reasoner.due is None else self._reasoner.due
        if flush or perf_counter() >= self._rest_until:
            self._report()
        else:
            due = 0.0
        updates, self._updates = self._updates, []
        notices, self._notices = self._notices, []
        return Outcome(results, updates, notices, self._reasoner.statistics(), due, work_s)

    def snapshot(self, sequence: int) -> bytes:
        self._expect(sequence)
        sessions = (self._sessions, Sessions(), Sessions())
        pairs = zip(self._all(), sessions, strict=True)
        texts = [snapshot.encode(reasoner, its, sequence) for reasoner, its in pairs]
        return msgspec.msgpack.encode([texts, self._overlap.lost])

    def names(self, sequence: int) -> Names:
        self._expect(sequence)
        held, shared, borrowed = (
            {name: None for name, receipt in ids.items() if not receipt.is_retracted()}
            for ids in (each.memory.ledger.ids for each in self._all())
        )
        own = [name for name in held if name not in shared and name not in borrowed]
        return Names(own, list(shared), [each.name for each in self._reasoner.withdrawals(None)])

    def _all(self) -> list[Reasoner]:
        return [self._reasoner, self._overlap.shared, self._overlap.borrowed]

    def _adopt(self, reasoners: list[Reasoner], lost: bool) -> None:
        self._reasoner, shared, borrowed = reasoners
        self._overlap = Overlap(shared, borrowed, lost)

    def _expect(self, sequence: int) -> None:
        if self._sequence != sequence:
            raise Astray

    # Stepping

    def _step_entry(self, text: bytes, live: bool) -> list[Results]:
        entry = _read_entry(text)
        self._expect(entry.sequence - 1)
        self._sequence = entry.sequence
        tick = Tick(entry.time, live=True)
        self._reasoner.step(tick)
        self._overlap.follow(tick)
        results = [self._step_segment(segment, live) for segment in entry.segments]
        self._hear()
        self._sessions.take_changes()
        return results

    def _step_segment(self, segment: Segment, live: bool) -> Results:
        results: Results = {}
        roles, client = segment.roles, segment.client
        session = None if segment.session is None else self._sessions.open(segment.session)
        for place, line in zip(segment.places, segment.lines, strict=True):
            record, number = None, None
            try:
                record = decode(line)
                if session is not None and not isinstance(record, gate.REPEATABLE):
                    number = segment.offset + place
                    if session.took(number):
                        continue
                if type(record) is Tell and place not in roles:
                    self._reasoner.step(record, client)
                elif record is not None and (live or not isinstance(record, gate.PASSIVE)):
                    reply = self._take(record, roles.get(place), client)
                    if reply is not None:
                        results[place] = reply
            except InputError as error:
                results[place] = Refusal(refusal(error, record, None, None), self._lacks(record))
            except Exception:
                # It would fail again at every recovery, so stopping here would stop for ever.
                log("error", "a record broke the reasoner, and is refused", exc_info=True)
                results[place] = Refusal(refusal(InputError(INTERNAL), record, None, None))
            if session is not None and number is not None:
                session.note(number, not isinstance(results.get(place), Refusal))
        return results

    def _take(self, record: Record, role: int | None, client: int) -> Reply | None:
        reasoner = self._reasoner
        if isinstance(record, Watch):
            self._watch(record, role == POOLED)
            return None
        if isinstance(record, Unwatch):
            self._unwatch(record)
            return None
        counted = isinstance(record, Tell) and has_counted(reasoner, record)
        reply = reasoner.step(record, GATEWAY if isinstance(record, Operation) else client)
        if isinstance(record, Tell) and not counted:
            self._overlap.hold(record, role == SHARED)
        elif isinstance(record, Retract | Reset):
            self._overlap.follow(record)
            self._overlap.lost &= not isinstance(record, Reset)
        elif isinstance(reply, Answers):
            return self._reply(record, reply, role == POOLED)
        return None

    def _lacks(self, record: Record | None) -> bool:
        if not isinstance(record, Retract):
            return False
        ledger = self._reasoner.memory.ledger
        if record.source is None:
            # It may hold a shared report whose id it has forgotten, though other shards have not.
            return all(record.evidence not in each.memory.ledger.ids for each in self._all())
        try:
            ledger.sources.check(record.source)
        except InputError as error:
            return error.message.startswith("no evidence")
        return False

    # Answering

    def _watch(self, watch: Watch, pooled: bool) -> None:
        client = _owner(watch)
        answers = self._reasoner.step(watch, client)
        assert isinstance(answers, Answers)
        self._hear()
        self._watches.setdefault(client, (watch, pooled))
        self._changed.pop((client, answers.question), None)
        self._updates.append(self._reply(watch, answers, pooled))

    def _unwatch(self, unwatch: Unwatch) -> None:
        client = _owner(unwatch)
        if unwatch.statement is None:
            self._reasoner.disconnect(client)
            self._watches.pop(client, None)
        else:
            self._reasoner.step(unwatch, client)

    def _hear(self) -> None:
        for client, output in self._reasoner.drain():
            if isinstance(output, Answers):
                self._changed[client, output.question] = output
            else:
                self._notices.append((client, output))

    def _report(self) -> None:
        start = perf_counter()
        self._reasoner.flush()
        self._hear()
        for (client, statement), answers in self._changed.items():
            if client in self._watches:
                watch, pooled = self._watches[client]
                question = attrs.evolve(watch, statement=statement)
                self._updates.append(self._reply(question, answers, pooled))
        self._changed.clear()
        cost_s = perf_counter() - start
        self._rest_until = perf_counter() + _REST * cost_s if cost_s > _CHEAP_S else 0.0

    def _reply(self, question: Record, answers: Answers, pooled: bool) -> Reply:
        if not (pooled and answers.answers and self._overlap):
            return Reply(answers)
        assert isinstance(question, Ask | Rules)
        proofs = {proof.statement.text: proof for proof in self._reasoner.proofs(question)}
        parts = {a.statement: self._overlap.parts(a, proofs.get(a.statement)) for a in answers}
        return Reply(answers, {statement: some for statement, some in parts.items() if some})


def _owner(record: Watch | Unwatch) -> int:
    assert isinstance(record.id, int)
    return GATEWAY - record.id
