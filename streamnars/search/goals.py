"""The parts of a backward search, and how a rule's conclusion is fitted to a goal."""

from typing import Final

from streamnars.memory.proof import Proof
from streamnars.rules.match import build, match
from streamnars.rules.pattern import SPLIT
from streamnars.rules.rule import Rule
from streamnars.rules.unify import NOTHING, Bindings, unify
from streamnars.terms.table import TermTable
from streamnars.terms.term import (
    CONJUNCTION,
    HAS_BOUND,
    HAS_QUERY,
    IMPLICATION,
    NEGATION,
    QUERY,
    Term,
    is_higher_order,
)
from streamnars.terms.variables import as_query, normalize, substitute, variables_in
from streamnars.truth.functions import RELIANCE, conjunct_removal

_PROOFS_KEPT: Final = 4
_PLAIN_COMPLEXITY: Final = 64


class Goal:
    """A statement to prove, perhaps with query variables. Unless `chained`, by a single link.

    The first link of a chain knows `toward` which predicate the chain must lead.
    """

    def __init__(self, term: Term, chained: bool, toward: Term | None = None) -> None:
        self.term = term
        self.toward = toward
        self.chained = chained
        self.is_open = bool(term.variables & HAS_QUERY)
        self.proofs: list[Proof] = []
        self.waiting: list[Step] = []
        self._best: dict[Term, tuple[float, int]] = {}

    def fits(self, statement: Term) -> bool:
        return statement is self.term or (
            self.is_open and bool(unify(self.term, statement, NOTHING))
        )

    def accepts(self, proof: Proof) -> bool:
        """Proofs come most confident first; a later one is of use only if it is more positive.

        Direct evidence always is, since a better proof may rest on a premise that is in use.
        """
        positive = proof.frequency * proof.confidence
        best, kept = self._best.get(proof.statement, (-1.0, 0))
        if proof.steps and (positive <= best + 1e-12 or kept >= _PROOFS_KEPT):
            return False
        self._best[proof.statement] = (max(positive, best), kept + 1)
        self.proofs.append(proof)
        return True


class Step:
    """A rule that waits for the premise at `position`. `known` is its other premise, if found."""

    def __init__(
        self,
        rule: Rule,
        goal: Goal,
        bindings: Bindings,
        position: int,
        known: Proof | None,
        chained: bool,
    ) -> None:
        self.rule = rule
        self.goal = goal
        self.bindings = bindings
        self.position = position
        self.known = known
        self.chained = chained


def as_goal(terms: TermTable, term: Term | None) -> Term | None:
    """The one spelling of a goal; None if no statement could answer it."""
    if term is None or not term.variables:
        return term
    if term.connector == QUERY or (
        term.variables & HAS_BOUND and not is_higher_order(term.connector)
    ):
        return None
    numbered = as_query(terms, term)
    return None if numbered is None else normalize(terms, numbered)


def ways_to_conclude(terms: TermTable, rule: Rule, goal: Term) -> list[Bindings]:
    conclusion = rule.conclusion
    if rule.abstracted >= 0:
        ways: list[Bindings] = []
        for variable in variables_in(goal, 1 << rule.abstraction):
            instance = substitute(terms, goal, {variable: terms.variable(QUERY, "@")})
            if instance is not None:
                found = match(terms, conclusion, instance, NOTHING)
                ways += [way for way in found if _is_instance(terms, rule, way)][:1]
        return ways
    if rule.mirrors:
        for side in (0, 1):
            if goal.parts[1 - side].connector == QUERY:
                return match(terms, conclusion.parts[side], goal.parts[side], NOTHING)
    if (
        conclusion.kind == SPLIT
        and rule.binary
        and goal.connector == CONJUNCTION
        and not rule.open_slots
    ):
        first = min(goal.parts, key=_join_order)
        return match(
            terms, conclusion, goal, Bindings(NOTHING, conclusion.parts[0].slot, None, first)
        )[:1]
    ways = match(terms, conclusion, goal, NOTHING)
    # Any one way to split a compound leads to the same premises in the end.
    return ways[:1] if rule.commutes and not rule.open_slots else ways


def price(statement: Term) -> int:
    """The cycles that a step on it costs. Taking a large compound apart is as large a job."""
    return 1 + max(statement.complexity - _PLAIN_COMPLEXITY, 0)


def could_serve(rule: Rule, position: int, premise: Proof) -> bool:
    """Whether any other premise, true or false, would give the conclusion some confidence."""
    f, c, function = premise.frequency, premise.confidence, rule.function
    if function is conjunct_removal and position == 0 and RELIANCE * f >= 1.0 - f:
        return False  # decomposing the same premise gives more, and the two cannot be pooled
    for other in 1.0, 0.0:
        if position == 0:
            confidence = function.measure(f, c, other, 0.5, 1.0)[1]
        else:
            confidence = function.measure(other, 0.5, f, c, 1.0)[1]
        if confidence > 0.0:
            return True
    return False


def is_constant(term: Term | None) -> bool:
    return term is not None and not term.variables & HAS_QUERY


def is_open_rule(goal: Term) -> bool:
    """Whether it is an implication or equivalence with a query variable inside a literal."""
    return goal.connector >= IMPLICATION and any(
        side.parts and side.variables & HAS_QUERY for side in goal.parts
    )


def is_unknown(term: Term) -> bool:
    """Whether it has nothing that the index could look up."""
    return term.connector == QUERY or (
        bool(term.parts) and all(is_unknown(part) for part in term.parts)
    )


def _is_instance(terms: TermTable, rule: Rule, way: Bindings) -> bool:
    """Whether the second premise is a link that could be told of the abstracted term."""
    shared, link = way.at(rule.abstracted), build(terms, rule.premises[1], way)
    return (
        shared is not None
        and shared.connector == QUERY
        and link is not None
        and not link.variables & HAS_BOUND
    )


def _join_order(condition: Term) -> tuple[int, bool, int, str]:
    """The condition with the fewest unknowns is looked up first, and binds them for the rest."""
    unknowns = len(variables_in(condition, HAS_QUERY))
    return unknowns, condition.connector == NEGATION, -condition.complexity, condition.text
