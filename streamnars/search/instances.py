"""A statement with variables, weighed by its instances, where no tally has its shape."""

from typing import Final

from streamnars.memory.proof import Proof
from streamnars.rules.inference import Inference
from streamnars.rules.rulebook import Rulebook
from streamnars.rules.unify import NOTHING, unify
from streamnars.search.backward import Search
from streamnars.search.base import Absence
from streamnars.search.goals import as_goal
from streamnars.search.inquiry import Inquiry
from streamnars.search.pooling import strongest_first
from streamnars.terms.term import (
    CONJUNCTION,
    EQUIVALENCE,
    HAS_BOUND,
    HAS_DEPENDENT,
    IMPLICATION,
    QUERY,
    Term,
)
from streamnars.terms.variables import substitute, variables_in

_RULES: Final = {
    IMPLICATION: "P, S |- <S ==> P>",
    EQUIVALENCE: "P, S |- <S <=> P>",
    CONJUNCTION: "(&&,P,Q) |- (&&,P,Q)",
}


class Instances:
    def __init__(
        self, inquiry: Inquiry, rules: Rulebook, inference: Inference, closed_world: bool
    ) -> None:
        self._inquiry = inquiry
        self._rules = rules
        self._inference = inference
        self._closed_world = closed_world

    def proofs(self, statement: Term) -> list[Proof]:
        """One for each instance that has strong proofs."""
        connector, terms = statement.connector, self._inquiry.terms
        exists = connector == CONJUNCTION
        if connector not in _RULES or (exists and statement.variables != HAS_DEPENDENT):
            return []
        rule = self._rules.by_notation[_RULES[connector]]
        condition = statement if exists else statement.parts[0]
        opened = {v: terms.variable(QUERY, v.text) for v in variables_in(condition, HAS_BOUND)}
        pattern = substitute(terms, condition, opened)
        consequent = pattern if exists else substitute(terms, statement.parts[1], opened)
        if not opened or pattern is None or consequent is None:
            return []
        proofs: list[Proof | None] = []
        for instance, found in self._search(pattern).items():
            minor = min(found, key=strongest_first)
            if exists:
                proofs.append(self._inference.derive(rule, statement, minor, None))
                continue
            for way in unify(pattern, instance, NOTHING)[:1]:
                for major in self._majors(way.resolve(terms, consequent), statement, minor):
                    proofs.append(self._inference.derive(rule, statement, major, minor))
        return [proof for proof in proofs if proof is not None]

    def _majors(self, consequent: Term | None, statement: Term, minor: Proof) -> list[Proof]:
        if consequent is None:
            return []
        majors = [proof for found in self._search(consequent).values() for proof in found]
        denied = self._closed_world and statement.connector == IMPLICATION
        if denied and not majors and self._inquiry.complete:
            return [Absence(consequent, minor.confidence, minor.amount)]
        return majors

    def _search(self, wanted: Term) -> dict[Term, list[Proof]]:
        goal = as_goal(self._inquiry.terms, wanted)
        if goal is None or not self._inquiry.spend(1):
            return {}
        search = Search(self._inquiry, self._rules, self._inference, goal, None)
        search.run()
        return search.found
