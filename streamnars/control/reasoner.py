"""The synchronous core: records in, records out. It does no I/O and reads no clock."""

import math
from collections.abc import Iterator
from typing import Any

import attrs

from streamnars import limits
from streamnars.control import events, intake, snapshot
from streamnars.control.cycle import Cycle
from streamnars.control.questions import Finding, Question, Questions, question_of
from streamnars.control.verbs import Verbs
from streamnars.control.watches import Watches
from streamnars.errors import InputError
from streamnars.memory import holdings
from streamnars.memory.clock import LIVE, LOGICAL, TIMED, Clock
from streamnars.memory.evidence import Evidence
from streamnars.memory.memory import Memory
from streamnars.memory.proof import Proof
from streamnars.records.inputs import (
    Ask,
    Operation,
    Predict,
    Record,
    RequestId,
    Reset,
    Result,
    Retract,
    Rules,
    Stats,
    Subscribe,
    Tell,
    Think,
    Tick,
    Unwatch,
    Want,
    Watch,
)
from streamnars.records.outputs import Ack, Answers, Decision, Output, Statistics
from streamnars.rules.derivation import leaves
from streamnars.rules.inference import Inference
from streamnars.rules.rulebook import Rulebook
from streamnars.search.inquiry import Inquiry
from streamnars.search.pooling import Pool
from streamnars.settings.sections import Config
from streamnars.temporal import storage
from streamnars.temporal.agent import Agent
from streamnars.temporal.export import learned_links
from streamnars.temporal.oracle import is_temporal
from streamnars.temporal.predict import predict
from streamnars.temporal.timeline import Timeline
from streamnars.terms.parser import delay_in
from streamnars.terms.table import TermTable
from streamnars.terms.term import IMPLICATION, NEGATION, PREDICTIVE, Term
from streamnars.truth.measures import discounted
from streamnars.truth.value import Truth


class Reasoner(Verbs):
    """`step` takes any record. The verbs beside it build the record and step it.

    >>> nars = Reasoner()
    >>> nars.tell("<robin --> bird>")
    >>> nars.tell("<bird --> animal>")
    >>> round(nars.ask("<robin --> animal>")[0].confidence, 2)
    0.81
    """

    def __init__(self, config: Config | None = None, *, derivations: bool = False) -> None:
        super().__init__()
        self.config = Config() if config is None else config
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
        self.timeline = Timeline(self.config, self.memory)
        self._questions = Questions(self.timeline, rules, inference, self.config.logic.closed_world)
        self._agent = Agent(self.config, self.timeline, self._questions.solve)
        self.report_derivations(derivations)
        self._subscribers: dict[int, None] = {}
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
                self._tell(record, time, client)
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
            if self.timeline.surprises.found or self._agent.decided:
                self._announce()

    def _announce(self) -> None:
        for client, surprise in self.timeline.surprises.found:
            self.notices += [(each, surprise) for each in {client: None, **self._subscribers}]
        for client, execute in self._agent.decided:
            self.notices.append((client, execute))
            if self._subscribers:
                decision = Decision(**attrs.asdict(execute, recurse=False))
                self.notices += [(each, decision) for each in self._subscribers]
        self.timeline.surprises.found.clear()
        self._agent.decided.clear()

    def _serve(self, record: Record, time: float | None, client: int) -> Output | None:
        if isinstance(record, Ask):
            return self._ask(record, time, client)
        if isinstance(record, Rules):
            question = self._asked(record)
            self._move_clock(time)
            return self._reply(self._questions.consider(question, False, False), record.id)
        if isinstance(record, Predict):
            intake.check_name("context", record.context)
            limit = intake.check_range("limit", record.limit, limits.ANSWERS)
            self._move_clock(time)
            answers = predict(self.timeline, record.context, limit, record.explain)
            return Answers(
                "?next",
                self.now,
                self.cycles,
                "asked",
                True,
                tuple(answers),
                record.id,
                record.context,
            )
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
            self._agent.clear()
            self.timeline.clear()
            self._review("retracted")
        elif isinstance(record, Subscribe):
            self._move_clock(time)
            self._subscribers[client] = None
        else:
            self._act(record, time, client)
        return None

    def _act(self, record: Record, time: float | None, client: int) -> None:
        agent = self._agent
        if isinstance(record, Want):
            desire = events.desire_of(self._terms, record, self.memory.k)
            agent.goals.check_room(record.context, desire)
            self._count_input(time)
            agent.want(record.context, desire, record.event, client)
        elif isinstance(record, Operation):
            offer = events.offer_of(self._terms, record, client)
            if not record.withdraw:
                agent.operations.check_room(offer.name)
            self._move_clock(time)
            agent.offer(offer, record.withdraw)
        elif isinstance(record, Result):
            agent.operations.check_pending(record.execution)
            self._move_clock(time)
            agent.finish(record.execution, record.error is not None, client)
        else:
            raise InputError(f"{type(record).__name__} is not a record")
        self._settle_events()

    def _tell(self, tell: Tell, time: float | None, client: int) -> None:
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
        if tell.event or tell.tense is not None or tell.context is not None:
            intake.check_name("context", tell.context)
            intake.check_tense(tell.tense)
            # A link says itself when its effect comes, so a tense adds nothing to it.
            if (tell.event or tell.tense is not None) and not is_temporal(statement):
                events.check_event(statement)
                events.check_on_time(self.timeline, tell, statement, time)
                self._count_input(time)
                for event in events.occur(
                    self.timeline, tell, statement, frequency, amount, client
                ):
                    self._agent.notice(event, client)
                self._settle_events()
                self._work()
                return
        counted = evidence_id is not None and memory.ledger.has_counted(evidence_id, statement.text)
        if amount == math.inf and not counted:
            self._check_definition(statement, frequency)
        amounts = intake.in_fixed_point(frequency, amount)

        self._count_input(time)
        if not counted and not amounts.is_empty():
            now = self._clock.now
            date = now if time is None or time > now else time
            memory.report(statement, amounts, frequency, evidence_id, source, date)
            if statement.connector == PREDICTIVE:
                self.timeline.told.note(statement, delay_in(self._terms, tell.statement))
            if memory.is_overfull():
                # A statement may be told and another lost in one step; each is its own change.
                self._review("evidence")
                memory.make_room(statement)
                self._review("forgotten")
            if statement.connector >= IMPLICATION and self._agent.goals.count:
                self._agent.reconsider(tell.context, client)
                self._settle_events()
        self._work()

    def _work(self) -> None:
        self.cycles += 1
        self._cycle.run(False)
        self._review("evidence")

    def _settle_events(self) -> None:
        self.timeline.advance()
        self._review("evidence")
        if self.timeline.is_overfull():
            self.timeline.make_room()
            self._review("forgotten")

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
        if (evidence_id is None) == (source is None):
            raise InputError("retract takes either evidence or source")
        occurred = self.timeline.told_by(evidence_id, source)
        if evidence_id is not None:
            if not occurred and not self.timeline.was_retracted(evidence_id, None):
                ledger.check_id(evidence_id)
            self._count_input(time)
            if evidence_id in ledger.ids:
                ledger.retract_id(evidence_id)
        elif source is not None:
            heard = bool(occurred) or self.timeline.was_retracted(None, source)
            if not heard or source in ledger.sources.inexact:
                ledger.sources.check(source)
            self._count_input(time)
            ledger.retract_source(source)
        self.timeline.retract(occurred, evidence_id, source)
        self.memory.settle(False)
        self._review("retracted")

    def _asked(self, ask: Ask | Rules) -> Question:
        return question_of(self._terms, ask, self.config.question.cycles)

    def _ask(self, ask: Ask, time: float | None, client: int) -> Answers:
        question = self._asked(ask)
        if ask.desire:
            return self._quest(ask, question, time)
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

    def _quest(self, ask: Ask, question: Question, time: float | None) -> Answers:
        if isinstance(ask, Watch):
            raise InputError("a desire can be asked for, but not watched")
        self._move_clock(time)
        inquiry = Inquiry(self.memory, question.cycles, False, False)
        assert question.statement is not None
        desired = self._agent.desired(inquiry, question.statement, question.context)
        return self._reply(Finding(question, inquiry, list(desired[: question.limit])), ask.id)

    def _reply(self, finding: Finding, id: RequestId | None) -> Answers:
        return Answers(
            finding.question.text,
            self._clock.now,
            self.cycles,
            "asked",
            finding.inquiry.complete,
            finding.answers(),
            id,
            finding.question.context,
            finding.question.tense,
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
            if self.timeline.arrived or self._agent.goals.count:
                self.timeline.calendar.offset_s = clock.now - time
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
        if self.timeline.arrived or self._agent.goals.count:
            self.timeline.age()
            self._review("forgotten")
            self._agent.advance()
            self._settle_events()

    def _review(self, reason: str) -> None:
        self._watches.review(reason, self.inputs, self.cycles)

    def report_derivations(self, wanted: bool) -> None:
        """Whether each conclusion and subgoal is a notice. It changes no answer."""
        self._agent.derived = self._cycle.reported = [] if wanted else None

    def set_threshold(self, expectation: float) -> None:
        """Take the place of `goal.threshold` for the rest of this run."""
        self._agent.threshold = expectation

    def flush(self) -> None:
        """Bring costly watches up to date. Call it when input pauses or ends."""
        self._watches.flush(None, self.inputs, self.cycles)
        self._terms.sweep()

    def disconnect(self, client: int) -> None:
        """End that client's watches and subscription. Its `withdrawals` are inputs of their own."""
        self._watches.disconnect(client)
        self._subscribers.pop(client, None)
        self._terms.sweep()

    def withdrawals(self, client: int | None) -> list[Operation]:
        """The records that withdraw the operations of that client, or of all."""
        offers = self._agent.operations.offers.values()
        return [Operation(o.name, withdraw=True) for o in offers if client in (None, o.client)]

    @property
    def busy(self) -> bool:
        """Whether there is anything left to think about."""
        return self.memory.tasks.size > 0

    @property
    def now(self) -> float:
        return self._clock.now

    @property
    def due(self) -> float | None:
        """The next time at which a tick could change a watched answer, or end a wait."""
        due = min(self.timeline.due(), self._agent.due())
        if self._watches.count:
            due = min(due, self.memory.ledger.next_expiry, self._watches.next_decay())
        return due if due < math.inf else None

    def statistics(self, id: RequestId | None = None) -> Statistics:
        memory, ledger, timeline = self.memory, self.memory.ledger, self.timeline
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
            events=len(timeline.chronicle.events),
            contexts=len(timeline.chronicle.dated),
            links=timeline.conditions.size,
            late=timeline.late,
            unsettled=timeline.learner.unsettled,
            goals=self._agent.goals.count,
            executions=self._agent.operations.executed,
            failed=self._agent.operations.failed,
            id=id,
        )

    def held(self, pattern: str) -> list[tuple[str, Truth]]:
        """The direct evidence on each told statement that fits `pattern`, with no inference."""
        try:
            return self._questions.held(intake.question(self._terms, pattern))
        finally:
            self._terms.sweep()

    def proofs(self, ask: Ask | Rules) -> list[Proof]:
        """What stands behind the answers to a question, in their order. It changes nothing.

        They point into memory, so they are good only until the next step.
        """
        return self._questions.consider(self._asked(ask), False, False).proofs

    def snapshot(self) -> dict[str, Any]:
        """The whole state but the watches, as plain data."""
        counters = [self.inputs, self.cycles, self._cycle.derivations, self._cycle.chance]
        state = snapshot.capture(self.memory, counters)
        return {**state, "temporal": storage.capture(self.timeline, self._agent)}

    def restore(self, state: dict[str, Any]) -> None:
        """Take on a snapshot's state. The reasoner must be new; its settings may be any."""
        counters = snapshot.restore(state, self.config, self._rules, self.timeline, self._agent)
        self.inputs, self.cycles, self._cycle.derivations, self._cycle.chance = counters
        self._terms.sweep()

    def export(self) -> Iterator[Record]:
        """The direct evidence held, as records that give an empty reasoner the same answers."""
        return iter([*holdings.export(self.memory), *learned_links(self.timeline)])
