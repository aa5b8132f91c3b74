"""The records that change what is held. Each is checked in full before anything changes."""

import math

from streamnars.control import events, intake
from streamnars.control.pace import Pace
from streamnars.errors import InputError
from streamnars.records.inputs import (
    Operation,
    Record,
    Result,
    Retract,
    Tell,
    Want,
)
from streamnars.settings.sections import Config
from streamnars.temporal.agent import Agent
from streamnars.temporal.oracle import is_temporal
from streamnars.temporal.timeline import Timeline
from streamnars.terms.parser import delay_in
from streamnars.terms.term import IMPLICATION, NEGATION, PREDICTIVE, Term
from streamnars.truth.measures import discounted


class Reports:
    def __init__(self, config: Config, timeline: Timeline, agent: Agent, pace: Pace) -> None:
        self._trust = dict(config.evidence.trust)
        self._memory = timeline.memory
        self._terms = timeline.memory.terms
        self._clock = timeline.memory.ageing.clock
        self._timeline = timeline
        self._agent = agent
        self._pace = pace

    def tell(self, tell: Tell, time: float | None, client: int) -> None:
        memory = self._memory
        evidence_id, source = tell.evidence, tell.source
        intake.check_name("evidence", evidence_id)
        intake.check_name("source", source)
        statement = intake.judgement(self._terms, tell.statement)
        frequency, amount = intake.truth_of(tell, memory.k)
        if statement.connector == NEGATION:
            statement, frequency = statement.parts[0], 1.0 - frequency
        if source is not None and self._trust.get(source, 1.0) < 1.0:
            amount = discounted(amount, self._trust[source], memory.k)
        intake.check_name("context", tell.context)
        intake.check_tense(tell.tense)
        # A link says itself when its effect comes, so a tense adds nothing to it.
        if (tell.event or tell.tense is not None) and not is_temporal(statement):
            self._occur(tell, statement, frequency, amount, time, client)
        else:
            self._report(tell, statement, frequency, amount, time, client)
        self._pace.work()

    def _occur(
        self,
        tell: Tell,
        statement: Term,
        frequency: float,
        amount: float,
        time: float | None,
        client: int,
    ) -> None:
        events.check_event(statement)
        events.check_on_time(self._timeline, tell, statement, time)
        self._pace.count_input(time)
        for event in events.occur(self._timeline, tell, statement, frequency, amount, client):
            self._agent.notice(event, client)
        self._pace.settle_events()

    def _report(
        self,
        tell: Tell,
        statement: Term,
        frequency: float,
        amount: float,
        time: float | None,
        client: int,
    ) -> None:
        memory = self._memory
        evidence_id, source = tell.evidence, tell.source
        counted = evidence_id is not None and memory.ledger.has_counted(evidence_id, statement.text)
        if amount == math.inf and not counted:
            self._check_definition(statement, frequency)
        amounts = intake.in_fixed_point(frequency, amount)

        self._pace.count_input(time)
        if not counted and not amounts.is_empty():
            now = self._clock.now
            date = now if time is None or time > now else time
            memory.report(statement, amounts, frequency, evidence_id, source, date)
            if statement.connector == PREDICTIVE:
                self._timeline.told.note(statement, delay_in(self._terms, tell.statement))
            if memory.is_overfull():
                # A statement may be told and another lost in one step; each is its own change.
                self._pace.review("evidence")
                memory.make_room(statement)
                self._pace.review("forgotten")
            if statement.connector >= IMPLICATION and self._agent.goals.count:
                self._agent.reconsider(tell.context, client)
                self._pace.settle_events()

    def _check_definition(self, statement: Term, frequency: float) -> None:
        held = self._memory.index.evidence(statement)
        if held is not None and held.is_definition() and abs(held.frequency - frequency) > 1e-12:
            raise InputError(
                f"{statement.text} is already defined with frequency {held.frequency:g}; "
                "a definition is never revised"
            )

    def retract(self, retract: Retract, time: float | None) -> None:
        ledger = self._memory.ledger
        evidence_id, source = retract.evidence, retract.source
        intake.check_name("evidence", evidence_id)
        intake.check_name("source", source)
        if (evidence_id is None) == (source is None):
            raise InputError("retract takes either evidence or source")
        occurred = self._timeline.told_by(evidence_id, source)
        if evidence_id is not None:
            if not occurred and not self._timeline.was_retracted(evidence_id, None):
                ledger.check_id(evidence_id)
            self._pace.count_input(time)
            if evidence_id in ledger.ids:
                ledger.retract_id(evidence_id)
        elif source is not None:
            heard = bool(occurred) or self._timeline.was_retracted(None, source)
            ledger.sources.check(source, heard)
            self._pace.count_input(time)
            ledger.retract_source(source)
        self._timeline.retract(occurred, evidence_id, source)
        self._memory.settle(False)
        self._pace.review("retracted")
        if occurred:
            # The events on either side now meet, which can make new links.
            self._pace.settle_events()

    def act(self, record: Record, time: float | None, client: int) -> None:
        agent = self._agent
        if isinstance(record, Want):
            desire = events.desire_of(self._terms, record, self._memory.k)
            agent.goals.check_room(record.context, desire)
            self._pace.count_input(time)
            agent.want(record.context, desire, record.event, client)
        elif isinstance(record, Operation):
            offer = events.offer_of(self._terms, record, client)
            if not record.withdraw:
                agent.operations.check_room(offer.name)
            self._pace.move_clock(time)
            agent.offer(offer, record.withdraw)
        elif isinstance(record, Result):
            agent.operations.check_pending(record.execution)
            self._pace.move_clock(time)
            agent.finish(record.execution, record.error is not None, client)
        else:
            raise InputError(f"{type(record).__name__} is not a record")
        self._pace.settle_events()

    def reset(self, time: float | None) -> None:
        self._pace.move_clock(time)
        self._memory.clear()
        self._agent.clear()
        self._timeline.clear()
        self._pace.review("retracted")
