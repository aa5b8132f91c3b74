"""From a question to its reply."""

from streamnars.memory.memory import Memory
from streamnars.records.outputs import Answer
from streamnars.rules.inference import Inference
from streamnars.rules.rulebook import Rulebook
from streamnars.search.explain import answer
from streamnars.search.goals import Goal
from streamnars.search.inquiry import Inquiry
from streamnars.search.judge import Judge, Verdict
from streamnars.search.relations import Bodies
from streamnars.search.retrieval import fitting
from streamnars.search.tally import Tallies
from streamnars.terms.term import Term
from streamnars.truth.value import Truth


class Question:
    """With no statement, it asks for the learned rules."""

    def __init__(self, statement: Term | None, limit: int, explain: bool, cycles: int) -> None:
        self.statement = statement
        self.text = "<?condition ==> ?consequent>" if statement is None else statement.text
        self.limit = limit
        self.explain = explain
        self.cycles = cycles


class Finding:
    """It points into memory, so it is good only until the next input."""

    def __init__(self, question: Question, inquiry: Inquiry, verdicts: list[Verdict]) -> None:
        self.question = question
        self.inquiry = inquiry
        self.proofs = [verdict.proof for verdict in verdicts]

    def answers(self) -> tuple[Answer, ...]:
        k = self.inquiry.memory.k
        return tuple([answer(proof, self.question.explain, k) for proof in self.proofs])


class Questions:
    def __init__(
        self, memory: Memory, rules: Rulebook, inference: Inference, closed_world: bool
    ) -> None:
        self._memory = memory
        self._rules = rules
        self._inference = inference
        self._tallies = Tallies(memory.capacity, closed_world)
        self._bodies = Bodies(memory.capacity)

    def consider(self, question: Question, watched: bool, reports: bool) -> Finding:
        inquiry = Inquiry(self._memory, question.cycles, watched, reports)
        judge = Judge(inquiry, self._rules, self._inference, self._tallies, self._bodies)
        if question.statement is None:
            return Finding(question, inquiry, judge.learned_rules(question.limit))
        return Finding(question, inquiry, judge.answer(question.statement, question.limit))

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
