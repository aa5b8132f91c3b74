"""The records that ask: each gets its reply, and a watch is set up or ended."""

from streamnars import limits
from streamnars.control import intake
from streamnars.control.cycle import Cycle
from streamnars.control.pace import Pace
from streamnars.control.questions import Finding, Question, Questions, question_of
from streamnars.control.watches import Watches
from streamnars.errors import InputError
from streamnars.memory.evidence import Evidence
from streamnars.records.inputs import (
    Ask,
    Peek,
    Predict,
    RequestId,
    Rules,
    Unwatch,
    Watch,
)
from streamnars.records.outputs import Answers
from streamnars.rules.derivation import leaves
from streamnars.search.inquiry import Inquiry
from streamnars.search.pooling import Pool
from streamnars.settings.sections import Config
from streamnars.temporal.agent import Agent
from streamnars.temporal.predict import predict
from streamnars.temporal.timeline import Timeline


class Replies:
    def __init__(
        self,
        config: Config,
        timeline: Timeline,
        agent: Agent,
        pace: Pace,
        questions: Questions,
        watches: Watches,
        cycle: Cycle,
    ) -> None:
        self._default_cycles = config.question.cycles
        self._memory = timeline.memory
        self._terms = timeline.memory.terms
        self._clock = timeline.memory.ageing.clock
        self._timeline = timeline
        self._agent = agent
        self._pace = pace
        self._questions = questions
        self._watches = watches
        self._cycle = cycle

    def ask(self, ask: Ask, time: float | None, client: int) -> Answers:
        question = self.asked(ask)
        if ask.desire:
            return self._quest(ask, question, time)
        watched = isinstance(ask, Watch)
        if watched:
            self._watches.check_room(client, ask.id, question.text)
        self._pace.move_clock(time)
        self._watches.flush(question.text, self._pace.inputs, self._pace.cycles)
        reported = self._cycle.reported
        finding = self._questions.consider(question, watched, reported is not None)
        if reported is not None:
            reported.extend(finding.inquiry.reported or ())
        reply = self._reply(finding, ask.id)
        if watched:
            self._watches.add(client, finding, reply, self._pace.inputs)
        elif not isinstance(ask, Peek):
            self._cycle.derivations += finding.inquiry.derivations
            self._reward(finding)
        return reply

    def _quest(self, ask: Ask, question: Question, time: float | None) -> Answers:
        if isinstance(ask, Watch):
            raise InputError("a desire can be asked for, but not watched")
        self._pace.move_clock(time)
        inquiry = Inquiry(self._memory, question.cycles, False, False)
        assert question.statement is not None
        desired = self._agent.desired(inquiry, question.statement, question.context)
        return self._reply(Finding(question, inquiry, list(desired[: question.limit])), ask.id)

    def rules(self, rules: Rules, time: float | None) -> Answers:
        question = self.asked(rules)
        self._pace.move_clock(time)
        return self._reply(self._questions.consider(question, False, False), rules.id)

    def predict(self, wanted: Predict, time: float | None) -> Answers:
        intake.check_name("context", wanted.context)
        limit = intake.check_range("limit", wanted.limit, limits.ANSWERS)
        self._pace.move_clock(time)
        found = tuple(predict(self._timeline, wanted.context, limit, wanted.explain))
        now, cycle = self._clock.now, self._pace.cycles
        return Answers("?next", now, cycle, "asked", True, found, wanted.id, wanted.context)

    def unwatch(self, unwatch: Unwatch, time: float | None, client: int) -> None:
        text = unwatch.statement
        statement = None if text is None else intake.question(self._terms, text)
        self._watches.end(client, self._watches.find(client, unwatch.id, statement))
        self._pace.move_clock(time)

    def asked(self, ask: Ask | Rules) -> Question:
        return question_of(self._terms, ask, self._default_cycles)

    def _reply(self, finding: Finding, id: RequestId | None) -> Answers:
        return Answers(
            finding.question.text,
            self._clock.now,
            self._pace.cycles,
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
                        self._memory.told.activate(self._memory.concepts[leaf.statement], 1.0)
