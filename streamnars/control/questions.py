"""From a question to its reply."""

from streamnars import limits
from streamnars.control import intake
from streamnars.memory.proof import Proof
from streamnars.records.inputs import Ask, Rules
from streamnars.records.outputs import Answer
from streamnars.rules.inference import Inference
from streamnars.rules.rulebook import Rulebook
from streamnars.search.bodies import Bodies
from streamnars.search.bridges import Bridges
from streamnars.search.explain import answer
from streamnars.search.goals import Goal
from streamnars.search.inquiry import Inquiry
from streamnars.search.judge import Judge
from streamnars.search.retrieval import fitting
from streamnars.search.tally import Tallies
from streamnars.temporal.oracle import NOW, Oracle, is_temporal
from streamnars.temporal.rates import Reading
from streamnars.temporal.timeline import Timeline
from streamnars.terms.table import TermTable
from streamnars.terms.term import Term
from streamnars.truth.value import Truth


class Question:
    """With no statement, it asks for the learned rules. With no `tense`, it is timeless."""

    def __init__(self, statement: Term | None, limit: int, explain: bool, cycles: int) -> None:
        self.statement = statement
        self.text = "<?condition ==> ?consequent>" if statement is None else statement.text
        self.limit = limit
        self.explain = explain
        self.cycles = cycles
        self.tense: str | None = None
        self.context: str | None = None

    def key(self) -> str:
        """What two watches must agree on, to be looked at as one."""
        return repr((self.text, self.limit, self.explain, self.cycles, self.tense, self.context))


def question_of(terms: TermTable, ask: Ask | Rules, default_cycles: int) -> Question:
    cycles = default_cycles if ask.cycles is None else ask.cycles
    question = Question(
        intake.question(terms, ask.statement) if isinstance(ask, Ask) else None,
        intake.check_range("limit", ask.limit, limits.ANSWERS),
        ask.explain,
        intake.check_range("cycles", cycles, limits.CYCLES),
    )
    if isinstance(ask, Ask):
        intake.check_name("context", ask.context)
        intake.check_tense(ask.tense)
        question.tense = ask.tense or (NOW if ask.event else None)
        question.context = ask.context
    return question


class Finding:
    """It points into memory, so it is good only until the next input."""

    def __init__(self, question: Question, inquiry: Inquiry, proofs: list[Proof]) -> None:
        self.question = question
        self.inquiry = inquiry
        self.proofs = proofs

    def answers(self) -> tuple[Answer, ...]:
        k, explain = self.inquiry.memory.k, self.question.explain
        return tuple(
            [p.answer if isinstance(p, Reading) else answer(p, explain, k) for p in self.proofs]
        )

    def is_temporal(self) -> bool:
        return any(isinstance(proof, Reading) for proof in self.proofs)


class Questions:
    def __init__(
        self, timeline: Timeline, rules: Rulebook, inference: Inference, closed_world: bool
    ) -> None:
        memory = timeline.memory
        self._memory = memory
        self._timeline = timeline
        self._rules = rules
        self._inference = inference
        self._tallies = Tallies(memory.capacity, closed_world)
        self._bodies = Bodies(memory)

    def consider(self, question: Question, watched: bool, reports: bool) -> Finding:
        inquiry = Inquiry(self._memory, question.cycles, watched, reports)
        proofs = self._proofs(question, inquiry)
        inquiry.end_searches()
        return Finding(question, inquiry, proofs)

    def _proofs(self, question: Question, inquiry: Inquiry) -> list[Proof]:
        statement, limit, explain = question.statement, question.limit, question.explain
        if statement is None:
            return [verdict.proof for verdict in self._judge(inquiry).learned_rules(limit)]
        context, tense = question.context, question.tense
        if is_temporal(statement):
            return list(self._oracle(inquiry).links(statement, context, limit, explain))
        if tense is not None:
            return list(self._oracle(inquiry).at(statement, tense, context, limit, explain))
        proofs = self._timeless(inquiry, statement, limit)
        if proofs or (inquiry.places is None and not self._timeline.chronicle.events):
            return proofs
        return list(self._oracle(inquiry).ever(statement, context, limit, explain))

    def _timeless(self, inquiry: Inquiry, statement: Term, limit: int) -> list[Proof]:
        proofs = [verdict.proof for verdict in self._judge(inquiry).answer(statement, limit)]
        return proofs or Bridges(inquiry, self._rules, self._inference).answer(statement, limit)

    def _judge(self, inquiry: Inquiry) -> Judge:
        return Judge(inquiry, self._rules, self._inference, self._tallies, self._bodies)

    def _oracle(self, inquiry: Inquiry) -> Oracle:
        deduction = self._rules.by_notation["<S =/> P>, S |- P"].function
        return Oracle(self._timeline, inquiry, self.solve, deduction)

    def solve(self, outer: Inquiry, statement: Term, limit: int) -> list[Proof]:
        """Search what the index holds at this moment, with half of what `outer` has left."""
        budget = outer.cycles // 2
        inquiry = Inquiry(self._memory, budget, outer.places is not None, False)
        inquiry.reported = outer.reported
        proofs = self._timeless(inquiry, statement, limit)
        inquiry.end_searches()
        outer.cycles -= budget - inquiry.cycles
        outer.effort += inquiry.effort
        outer.derivations += inquiry.derivations
        outer.complete = outer.complete and inquiry.complete
        if outer.places is not None:
            outer.places |= inquiry.places or set()
        return proofs

    def held(self, pattern: Term) -> list[tuple[str, Truth]]:
        inquiry = Inquiry(self._memory, 0, False, False)
        goal = Goal(pattern, False)
        found: list[tuple[str, Truth]] = []
        for evidence in (
            fitting(inquiry, pattern).values() if goal.is_open else [inquiry.evidence(pattern)]
        ):
            if evidence is not None and goal.fits(evidence.statement):
                positive, negative = evidence.amounts()
                truth = Truth(positive=positive, negative=negative, k=self._memory.k)
                if evidence.is_definition():
                    truth = Truth.from_confidence(evidence.frequency, 1.0, self._memory.k)
                found.append((evidence.statement.text, truth))
        return found
