"""The table of a search's goals, and the order in which their proofs move on.

Each goal is worked once, and hands its proofs to the steps that wait on it, the most confident
first, so recursion ends and the best proof is found at any depth. Going backward only proposes
premises. Every conclusion is then drawn by applying the rule forward.
"""

import heapq
import sys
from collections import deque
from typing import Final

from streamnars.memory.evidence import Evidence
from streamnars.memory.index import NESTED_PRODUCT, PREDICATE, SUBJECT
from streamnars.memory.proof import Proof
from streamnars.rules.inference import Inference, is_circular
from streamnars.rules.match import build
from streamnars.rules.rule import Rule
from streamnars.rules.rulebook import Rulebook
from streamnars.search import prospects
from streamnars.search.arguments import BOTH_SIDES, Argument
from streamnars.search.base import Base
from streamnars.search.goals import (
    Goal,
    Step,
    as_goal,
    could_serve,
    price,
)
from streamnars.search.inquiry import Inquiry
from streamnars.terms.term import (
    INHERITANCE,
    PRODUCT,
    Term,
)

_STEPS_PER_CYCLE: Final = 256


class Agenda:
    """One pass over the proofs of `question` that share no root with `avoided`."""

    def __init__(
        self,
        inquiry: Inquiry,
        rules: Rulebook,
        inference: Inference,
        question: Term,
        avoided: Base | None,
    ) -> None:
        self._inquiry = inquiry
        self._terms = inquiry.terms
        self._rules = rules
        self._inference = inference
        self._avoided = avoided
        self._chained: dict[Term, Goal] = {}
        self._unchained: dict[Term, Goal] = {}
        self._aimed: dict[Term, dict[Term, Goal]] = {}
        self._unworked: deque[Goal] = deque()
        self._offers: list[tuple[float, float, int, int, int, Goal, Proof]] = []
        self._offered = 0
        # Once the budget is spent, proofs in hand may still climb to the question for this long.
        self._grace = inquiry.cycles // 4
        self.found: dict[Term, list[Proof]] = {}
        # Whether a lesser proof of a subgoal was put aside, which another pass might use.
        self.passed_over = False
        self.wanted = sys.maxsize  # answers to an open question
        # A rule can wrap a goal in one product after another. Input bounds how far that goes.
        self._most_novelty = max(
            prospects.novelty(inquiry, question) if question.depth > 2 else 1, 1
        )
        self._most_novelty += 2 * (inquiry.connectors >> NESTED_PRODUCT & 1)
        self.top = inquiry.goal(question, True, None)
        self._chained[question] = self.top
        self._unworked.append(self.top)

    def goal(self, term: Term, chained: bool, toward: Term | None = None) -> Goal:
        goals = self._chained if chained else self._unchained
        if toward is not None:
            goals = self._aimed.setdefault(toward, {})
        goal = goals.get(term)
        if goal is None:
            goal = goals[term] = self._inquiry.goal(term, chained, toward)
            self._unworked.append(goal)
        return goal

    def proofs_of(self, term: Term) -> list[Proof]:
        goal = self._chained.get(term)
        return [] if goal is None else goal.proofs

    def run(self) -> None:
        while self._unworked or self._offers:
            if self._unworked:
                self._work(self._unworked.popleft())
                continue
            offer = heapq.heappop(self._offers)
            goal, proof = offer[5], offer[6]
            if not goal.accepts(proof):
                self.passed_over = True
                continue
            for position in range(len(goal.waiting)):
                self._advance(goal.waiting[position], proof)

    def _work(self, goal: Goal) -> None:
        """Offer what is told of a new goal, and set steps to wait for the premises of the rest."""
        raise NotImplementedError

    def _carry(self, step: Argument, proof: Proof) -> None:
        raise NotImplementedError

    def _usable(self, evidence: Evidence) -> bool:
        evidence.refresh()
        return self._avoided is None or not self._avoided.holds(evidence)

    def _await(self, step: Step, chained: bool | None = None) -> None:
        term = build(self._terms, step.rule.premises[step.position], step.bindings)
        self._subscribe(step, term, step.chained if chained is None else chained)

    def _subscribe(
        self, step: Step, wanted: Term | None, chained: bool, toward: Term | None = None
    ) -> None:
        term = as_goal(self._terms, wanted)
        if term is None or is_circular(term) or (term is self.top.term and not self.top.is_open):
            return
        if term.depth > 2 and prospects.novelty(self._inquiry, term) > self._most_novelty:
            return
        self._inquiry.report(term, step.rule, None)
        if term.connector == INHERITANCE and (
            self._is_barren(term.parts[0], SUBJECT, True)
            or self._is_barren(term.parts[1], PREDICATE, term.parts[0].is_variable())
        ):
            return
        goal = self.goal(term, chained, toward)
        goal.waiting.append(step)
        for position in range(len(goal.proofs)):
            self._advance(step, goal.proofs[position])

    def _is_barren(self, term: Term, path: int, worth_checking: bool) -> bool:
        inquiry = self._inquiry
        return (
            worth_checking
            and not term.variables
            and prospects.is_sealed(inquiry, term)
            and inquiry.posting(term, path) is None
        )

    def _advance(self, step: Step, proof: Proof) -> bool:
        """Give a step the premise that it waits for; false once the budget is spent."""
        # Checking that a long proof is no circle takes a walk through it.
        cycles = price(proof.statement) + proof.steps // _STEPS_PER_CYCLE
        if not self._inquiry.spend(cycles):
            self._grace -= cycles
            if self._grace < 0 or step.known is None:
                return False
        rule = step.rule
        if isinstance(step, Argument):
            self._carry(step, proof)
            return True
        aimed = step.goal.toward is not None and rule.notation == BOTH_SIDES
        if aimed and prospects.is_mere_kind(self._inquiry, proof.statement.parts[1]):
            return True
        if step.known is not None or not rule.binary:
            if step.position == 0:
                self._conclude(step, proof, step.known)
            elif step.known is not None:
                self._conclude(step, step.known, proof)
            return True
        if not could_serve(rule, step.position, proof):
            return True
        for way in self._inference.match_premise(
            rule, step.position, proof.statement, step.bindings
        ):
            self._await(Step(rule, step.goal, way, 1 - step.position, proof, step.chained))
        return True

    def _conclude(self, step: Step, first: Proof, second: Proof | None) -> None:
        other = None if second is None else second.statement
        for statement in self._inference.conclusions(
            step.rule, first.statement, other, step.bindings
        ):
            if step.goal.fits(statement):
                invented = step.rule.mirrors and self._invents(step.goal, statement)
                if invented and step.goal is not self.top:
                    continue
                proof = self._derive(step.rule, statement, first, second)
                if not invented:
                    self._offer(step.goal, proof)
                elif proof is not None:
                    self.found.setdefault(statement, []).append(proof)

    def _derive(
        self, rule: Rule, statement: Term | None, first: Proof, second: Proof | None
    ) -> Proof | None:
        if statement is None:
            return None
        proof = self._inference.derive(rule, statement, first, second)
        if proof is not None:
            self._inquiry.derivations += 1
            self._inquiry.report(statement, rule, proof)
        return proof

    def _invents(self, goal: Goal, statement: Term) -> bool:
        """Whether it answers an open side with a term of its own making, which has no end.

        A product no larger than the other side may pass: its members are replaced one at a time.
        """
        for side in (0, 1):
            new = statement.parts[side]
            if goal.term.parts[side].is_variable():
                larger = new.complexity > statement.parts[1 - side].complexity
                return (larger or new.connector != PRODUCT) and not prospects.has_met(
                    self._inquiry, new
                )
        return False

    def _offer(self, goal: Goal, proof: Proof | None) -> None:
        if proof is None:
            return
        if goal is self.top:
            self.found.setdefault(proof.statement, []).append(proof)
            if not goal.is_open or proof.weak:
                return
        elif proof.statement is self.top.term:
            return
        self._offered += 1
        offer = (
            -proof.confidence,
            -proof.frequency,
            proof.steps,
            proof.fingerprint(),
            self._offered,
            goal,
            proof,
        )
        heapq.heappush(self._offers, offer)
