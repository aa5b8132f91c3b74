"""The synchronous core: records in, records out. It does no I/O and reads no clock."""

import math
from collections.abc import Iterator
from typing import Any

import attrs

from streamnars import limits
from streamnars.control import intake, snapshot
from streamnars.control.cycle import Cycle
from streamnars.control.pace import Pace
from streamnars.control.questions import Questions
from streamnars.control.replies import Replies
from streamnars.control.reports import Reports
from streamnars.control.verbs import Verbs
from streamnars.control.watches import Watches
from streamnars.memory import holdings
from streamnars.memory.clock import Clock
from streamnars.memory.memory import Memory
from streamnars.memory.proof import Proof
from streamnars.records.inputs import (
    Ask,
    Operation,
    Predict,
    Record,
    RequestId,
    Reset,
    Retract,
    Rules,
    Stats,
    Subscribe,
    Tell,
    Think,
    Tick,
    Unwatch,
)
from streamnars.records.outputs import Ack, Decision, Output, Statistics
from streamnars.rules.inference import Inference
from streamnars.rules.rulebook import Rulebook
from streamnars.settings.sections import Config
from streamnars.temporal import storage
from streamnars.temporal.agent import Agent
from streamnars.temporal.export import learned_links
from streamnars.temporal.timeline import Timeline
from streamnars.terms.table import TermTable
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
        self._pace = Pace(self.timeline, self._agent, self._cycle, self._watches)
        self._reports = Reports(self.config, self.timeline, self._agent, self._pace)
        self._replies = Replies(
            self.config,
            self.timeline,
            self._agent,
            self._pace,
            self._questions,
            self._watches,
            self._cycle,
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
                self._reports.tell(record, time, client)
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
        pace = self._pace
        if isinstance(record, Ask):
            return self._replies.ask(record, time, client)
        if isinstance(record, Rules):
            return self._replies.rules(record, time)
        if isinstance(record, Predict):
            return self._replies.predict(record, time)
        if isinstance(record, Stats):
            pace.move_clock(time)
            return self.statistics(record.id)
        if isinstance(record, Tick):
            pace.tick(record, time)
        elif isinstance(record, Think):
            cycles = intake.check_range("cycles", record.cycles, limits.CYCLES)
            pace.move_clock(time)
            pace.think(cycles)
        elif isinstance(record, Unwatch):
            self._replies.unwatch(record, time, client)
        elif isinstance(record, Subscribe):
            pace.move_clock(time)
            self._subscribers[client] = None
        elif isinstance(record, Retract):
            self._reports.retract(record, time)
        elif isinstance(record, Reset):
            self._reports.reset(time)
        else:
            self._reports.act(record, time, client)
        return None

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
    def inputs(self) -> int:
        return self._pace.inputs

    @property
    def cycles(self) -> int:
        return self._pace.cycles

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
        return self._questions.consider(self._replies.asked(ask), False, False).proofs

    def snapshot(self) -> dict[str, Any]:
        """The whole state but the watches, as plain data."""
        counters = [self.inputs, self.cycles, self._cycle.derivations, self._cycle.chance]
        state = snapshot.capture(self.memory, counters)
        return {**state, "temporal": storage.capture(self.timeline, self._agent)}

    def restore(self, state: dict[str, Any]) -> None:
        """Take on a snapshot's state. The reasoner must be new; its settings may be any."""
        counters = snapshot.restore(state, self.config, self._rules, self.timeline, self._agent)
        pace = self._pace
        pace.inputs, pace.cycles, self._cycle.derivations, self._cycle.chance = counters
        self._terms.sweep()

    def export(self) -> Iterator[Record]:
        """The direct evidence held, as records that give an empty reasoner the same answers."""
        return iter([*holdings.export(self.memory), *learned_links(self.timeline)])
