"""The synchronous core: records in, records out. It does no I/O and reads no clock."""

import math
from collections.abc import Iterator
from typing import Any

from streamnars import limits
from streamnars.control import intake, snapshot
from streamnars.control.cycle import Cycle
from streamnars.control.questions import Finding, Question, Questions
from streamnars.control.watches import Watches
from streamnars.errors import InputError
from streamnars.memory import holdings
from streamnars.memory.clock import LIVE, LOGICAL, TIMED, Clock
from streamnars.memory.evidence import Evidence
from streamnars.memory.memory import Memory
from streamnars.records.inputs import (
    Ask,
    Record,
    RequestId,
    Reset,
    Retract,
    Rules,
    Stats,
    Tell,
    Think,
    Tick,
    Unwatch,
    Watch,
)
from streamnars.records.outputs import Ack, Answers, Output, Statistics
from streamnars.rules.derivation import leaves
from streamnars.rules.inference import Inference
from streamnars.rules.rulebook import Rulebook
from streamnars.search.pooling import Pool
from streamnars.settings.sections import Config
from streamnars.terms.table import TermTable
from streamnars.terms.term import NEGATION, Term
from streamnars.truth.measures import discounted
from streamnars.truth.value import Truth


class Reasoner:
    """`step` takes any record. The verbs beside it build the record and step it.

    >>> nars = Reasoner()
    >>> nars.tell("<robin --> bird>")
    >>> nars.tell("<bird --> animal>")
    >>> round(nars.ask("<robin --> animal>")[0].confidence, 2)
    0.81
    """

    def __init__(self, config: Config | None = None, *, derivations: bool = False) -> None:
        self.config = Config() if config is None else config
        # Watch updates and derivations, each with the client that it is for.
        self.notices: list[tuple[int, Output]] = []
        self.inputs = 0
        self.cycles = 0
        self._trust = dict(self.config.evidence.trust)
        self._terms = TermTable()
        self._clock = Clock()
        self.memory = Memory(self.config, self._terms, self._clock)
        rules = Rulebook(self.config.logic.calculus)
        inference = Inference(self._terms, self.memory.k)
        self._rules = rules
        self._cycle = Cycle(self.memory, rules, inference, self.config.seed)
        self._cycle.reported = [] if derivations else None
        self._questions = Questions(self.memory, rules, inference, self.config.logic.closed_world)
        watch = self.config.watch
        self._watches = Watches(
            self.memory, self._questions, self.notices, watch.threshold, watch.limit
        )

    def step(self, record: Record, client: int = 0) -> Output | None:
        """Take one record, and return its direct reply, if it has one.

        A record that is refused raises `InputError` and changes nothing.
        """
        id, time = record.id, record.time
        try:
            if isinstance(id, str) and id:
                intake.check_name("id", id)
            if time is not None:
                time = intake.check_time(time)
            if isinstance(record, Tell):
                self._tell(record, time)
            else:
                reply = self._serve(record, time, client)
                if reply is not None:
                    return reply
            return None if id is None else Ack(id)
        finally:
            self._terms.sweep()
            if self._cycle.reported:
                self.notices += [(client, derived) for derived in self._cycle.reported]
                self._cycle.reported.clear()

    def _serve(self, record: Record, time: float | None, client: int) -> Output | None:
        if isinstance(record, Ask):
            return self._ask(record, time, client)
        if isinstance(record, Rules):
            question = self._question(None, record.limit, record.explain, record.cycles)
            self._move_clock(time)
            return self._reply(self._questions.consider(question, False, False), record.id)
        if isinstance(record, Stats):
            self._move_clock(time)
            return self.statistics(record.id)
        if isinstance(record, Tick):
            self._tick(record, time)
        elif isinstance(record, Think):
            cycles = intake.check_range("cycles", record.cycles, limits.CYCLES)
            self._move_clock(time)
            self._think(cycles)
        elif isinstance(record, Retract):
            self._retract(record, time)
        elif isinstance(record, Unwatch):
            statement = (
                None if record.statement is None else intake.question(self._terms, record.statement)
            )
            self._watches.end(client, self._watches.find(client, record.id, statement))
            self._move_clock(time)
        elif isinstance(record, Reset):
            self._move_clock(time)
            self.memory.clear()
            self._review("retracted")
        else:
            raise InputError(f"{type(record).__name__} is not a record")
        return None

    def _tell(self, tell: Tell, time: float | None) -> None:
        memory = self.memory
        evidence_id, source = tell.evidence, tell.source
        intake.check_name("evidence", evidence_id)
        intake.check_name("source", source)
        statement = intake.judgement(self._terms, tell.statement)
        frequency, amount = intake.truth_of(tell, memory.k)
        if statement.connector == NEGATION:
            statement, frequency = statement.parts[0], 1.0 - frequency
        if source is not None and self._trust.get(source, 1.0) < 1.0:
            amount = discounted(amount, self._trust[source], memory.k)
        counted = evidence_id is not None and memory.ledger.has_counted(evidence_id, statement.text)
        if amount == math.inf and not counted:
            self._check_definition(statement, frequency)
        amounts = intake.in_fixed_point(frequency, amount)

        self._count_input(time)
        if not counted and not amounts.is_empty():
            now = self._clock.now
            date = now if time is None or time > now else time
            memory.report(statement, amounts, frequency, evidence_id, source, date)
            if memory.is_overfull():
                # A statement may be told and another lost in one step; each is its own change.
                self._review("evidence")
                memory.make_room(statement)
                self._review("forgotten")
        self.cycles += 1
        self._cycle.run(False)
        self._review("evidence")

    def _check_definition(self, statement: Term, frequency: float) -> None:
        held = self.memory.index.evidence(statement)
        if held is not None and held.is_definition() and abs(held.frequency - frequency) > 1e-12:
            raise InputError(
                f"{statement.text} is already defined with frequency {held.frequency:g}; "
                "a definition is never revised"
            )

    def _retract(self, retract: Retract, time: float | None) -> None:
        ledger = self.memory.ledger
        evidence_id, source = retract.evidence, retract.source
        intake.check_name("evidence", evidence_id)
        intake.check_name("source", source)
        if evidence_id is not None and source is None:
            ledger.check_id(evidence_id)
            self._count_input(time)
            ledger.retract_id(evidence_id)
        elif source is not None and evidence_id is None:
            ledger.sources.check(source)
            self._count_input(time)
            ledger.retract_source(source)
        else:
            raise InputError("retract takes either evidence or source")
        self.memory.settle(False)
        self._review("retracted")

    def _question(
        self, statement: Term | None, limit: int, explain: bool, cycles: int | None
    ) -> Question:
        budget = self.config.question.cycles if cycles is None else cycles
        return Question(
            statement,
            intake.check_range("limit", limit, limits.ANSWERS),
            explain,
            intake.check_range("cycles", budget, limits.CYCLES),
        )

    def _ask(self, ask: Ask, time: float | None, client: int) -> Answers:
        statement = intake.question(self._terms, ask.statement)
        question = self._question(statement, ask.limit, ask.explain, ask.cycles)
        watched = isinstance(ask, Watch)
        if watched:
            self._watches.check_room(client, ask.id, question.text)
        self._move_clock(time)
        self._watches.flush(question.text, self.inputs, self.cycles)
        reported = self._cycle.reported
        finding = self._questions.consider(question, watched, reported is not None)
        if reported is not None:
            reported.extend(finding.inquiry.reported or ())
        reply = self._reply(finding, ask.id)
        if watched:
            self._watches.add(client, ask.id, finding, reply.answers)
        else:
            self._cycle.derivations += finding.inquiry.derivations
            self._reward(finding)
        return reply

    def _reply(self, finding: Finding, id: RequestId | None) -> Answers:
        return Answers(
            finding.question.text,
            self._clock.now,
            self.cycles,
            "asked",
            finding.inquiry.complete,
            finding.answers(),
            id,
        )

    def _reward(self, finding: Finding) -> None:
        """Evidence that answers a question is useful, and is kept longer."""
        for proof in finding.proofs:
            for member in proof.members if isinstance(proof, Pool) else [proof]:
                for leaf in leaves(member):
                    if isinstance(leaf, Evidence):
                        self.memory.told.activate(self.memory.concepts[leaf.statement], 1.0)

    def _think(self, cycles: int) -> None:
        logical = self._clock.mode == LOGICAL
        while cycles:
            # With nothing to think about, the rest of the cycles only pass time.
            passing = 1 if self.memory.tasks.size else cycles
            cycles -= passing
            self.cycles += passing
            if logical:
                self._advance(self._clock.now + passing)
            if self.memory.tasks.size:
                self._cycle.run(True)
                self._review("evidence")
                self._terms.sweep()

    def _count_input(self, time: float | None) -> None:
        self.inputs += 1
        self.memory.pass_turn()
        if time is not None:
            self._move_clock(time)
        elif self._clock.mode == LOGICAL:
            self._advance(self._clock.now + 1.0)

    def _tick(self, tick: Tick, time: float | None) -> None:
        if time is None and tick.live is not False:
            raise InputError("tick needs a time")
        if tick.live is not None and self._clock.mode == LIVE:
            self._clock.mode = TIMED
        self._move_clock(time)
        if tick.live:
            self._clock.mode = LIVE

    def _move_clock(self, time: float | None) -> None:
        clock = self._clock
        if time is None or clock.mode == LIVE:
            return
        if clock.mode == LOGICAL:
            clock.mode = TIMED
            clock.now = time
            self.memory.ledger.redate(time)
            self.memory.settle(False)
            self._review("evidence")
        self._advance(max(time, clock.now))

    def _advance(self, now: float) -> None:
        self._clock.now = now
        memory = self.memory
        if memory.ageing.applies:
            memory.ledger.expire()
            memory.settle(True)
            if memory.ageing.decays:
                self._watches.decay()
            self._review("forgotten")

    def _review(self, reason: str) -> None:
        self._watches.review(reason, self.inputs, self.cycles)

    def drain(self) -> list[tuple[int, Output]]:
        """Take the pending notices."""
        notices = self.notices.copy()
        self.notices.clear()
        return notices

    def flush(self) -> None:
        """Bring costly watches up to date. Call it when input pauses or ends."""
        self._watches.flush(None, self.inputs, self.cycles)
        self._terms.sweep()

    def disconnect(self, client: int) -> None:
        """End that client's watches."""
        self._watches.disconnect(client)
        self._terms.sweep()

    @property
    def busy(self) -> bool:
        """Whether there is anything left to think about."""
        return self.memory.tasks.size > 0

    @property
    def now(self) -> float:
        return self._clock.now

    @property
    def due(self) -> float | None:
        """The next time at which a tick could change a watched answer."""
        due = min(self.memory.ledger.next_expiry, self._watches.next_decay())
        return due if self._watches.count and due < math.inf else None

    def statistics(self, id: RequestId | None = None) -> Statistics:
        memory, ledger = self.memory, self.memory.ledger
        return Statistics(
            time=self._clock.now,
            inputs=self.inputs,
            cycles=self.cycles,
            derivations=self._cycle.derivations,
            concepts=len(memory.concepts),
            told=memory.told.size,
            capacity=memory.capacity,
            forgotten=memory.forgotten,
            tasks=memory.tasks.size,
            terms=len(self._terms.by_text),
            ids=ledger.receipts,
            sources=len(ledger.sources.buckets),
            buckets=ledger.buckets,
            watches=self._watches.count,
            id=id,
        )

    def held(self, pattern: str) -> list[tuple[str, Truth]]:
        """The direct evidence on each told statement that fits `pattern`, with no inference."""
        try:
            return self._questions.held(intake.question(self._terms, pattern))
        finally:
            self._terms.sweep()

    def snapshot(self) -> dict[str, Any]:
        """The whole state but the watches, as plain data."""
        counters = [self.inputs, self.cycles, self._cycle.derivations, self._cycle.chance]
        return snapshot.capture(self.memory, counters)

    def restore(self, state: dict[str, Any]) -> None:
        """Take on a snapshot's state. The reasoner must be new; its settings may be any."""
        counters = snapshot.restore(state, self.config, self.memory, self._rules)
        self.inputs, self.cycles, self._cycle.derivations, self._cycle.chance = counters
        self._terms.sweep()

    def export(self) -> Iterator[Record]:
        """The direct evidence held, as records that give an empty reasoner the same answers."""
        return iter(holdings.export(self.memory))

    def tell(self, statement: str, **fields: Any) -> None:
        self.step(Tell(statement, **fields))

    def ask(self, statement: str, **fields: Any) -> Answers:
        return self._answers(Ask(statement, **fields))

    def watch(self, statement: str, **fields: Any) -> Answers:
        """The first answer. Later ones come from `updates`."""
        return self._answers(Watch(statement, **fields))

    def unwatch(self, statement: str | None = None, **fields: Any) -> None:
        self.step(Unwatch(statement, **fields))

    def updates(self) -> list[Output]:
        """What the watches have reported since the last call."""
        self.flush()
        return [output for _, output in self.drain()]

    def retract(self, **fields: Any) -> None:
        self.step(Retract(**fields))

    def rules(self, **fields: Any) -> Answers:
        return self._answers(Rules(**fields))

    def think(self, cycles: int = 1) -> None:
        self.step(Think(cycles))

    def tick(self, time: float) -> None:
        self.step(Tick(time))

    def _answers(self, record: Record) -> Answers:
        reply = self.step(record)
        assert isinstance(reply, Answers)
        return reply
