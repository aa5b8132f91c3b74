"""Applying a rule to premises. Forward inference and backward search both conclude through this."""

from streamnars.memory.proof import Proof
from streamnars.rules.derivation import Derivation, mentions, share_premise
from streamnars.rules.match import build, match
from streamnars.rules.rule import Rule
from streamnars.rules.unify import NOTHING, Bindings
from streamnars.terms.table import TermTable
from streamnars.terms.term import (
    ATOM,
    DEPENDENT,
    HAS_BOUND,
    HAS_INDEPENDENT,
    HAS_QUERY,
    IMPLICATION,
    INDEPENDENT,
    INHERITANCE,
    INT_IMAGE,
    PRODUCT,
    QUERY,
    Term,
    is_higher_order,
    is_implication,
)
from streamnars.terms.variables import normalize, substitute, variables_in


def in_figure(rule: Rule, first: Term, second: Term) -> bool:
    """Whether two links without variables share the rule's middle term, and only that."""
    return (
        first.parts[rule.first_middle] is second.parts[rule.second_middle]
        and first.parts[1 - rule.first_middle] is not second.parts[1 - rule.second_middle]
    )


def is_circular(statement: Term) -> bool:
    """Whether it relates a term to itself or to a member of it, which no evidence bears on."""
    if statement.connector < INHERITANCE:
        return False
    subject, predicate = statement.parts
    return subject is predicate or _joins(subject, predicate) or _joins(predicate, subject)


def _joins(compound: Term, member: Term) -> bool:
    return (
        compound.complexity > member.complexity
        and not PRODUCT <= compound.connector <= INT_IMAGE
        and compound.connector < INHERITANCE
        and member in compound.parts
    )


def has_free_independent(term: Term) -> bool:
    """Whether an independent variable stands outside every implication and equivalence."""
    if term.connector >= IMPLICATION or not term.variables & HAS_INDEPENDENT:
        return False
    return term.connector == INDEPENDENT or any(has_free_independent(part) for part in term.parts)


class Inference:
    def __init__(self, terms: TermTable, k: float) -> None:
        self._terms = terms
        self._k = k
        self._opened: dict[tuple[Term, int, bool], Term] = {}
        self._opened_at = 0

    def derive(
        self, rule: Rule, statement: Term, first: Proof, second: Proof | None
    ) -> Derivation | None:
        """The proof, unless it is circular, uses a premise twice, or has no evidence."""
        if mentions(first, statement):
            return None
        if second is not None and (mentions(second, statement) or share_premise(first, second)):
            return None
        derivation = Derivation(statement, rule, first, second, self._k)
        return derivation if derivation.confidence > 0.0 else None

    def conclusions(
        self, rule: Rule, first: Term, second: Term | None, asked: Bindings
    ) -> list[Term]:
        """`asked` gives what a goal fixes: its constants, and the terms that no premise holds."""
        if rule.is_plain and second is not None and not first.variables | second.variables:
            if not in_figure(rule, first, second):
                return []
            subject = second.parts[1 - rule.second_middle]
            predicate = first.parts[1 - rule.first_middle]
            if rule.subject_in_first:
                subject, predicate = predicate, subject
            statement = self._terms.statement(subject, rule.conclusion.connector, predicate)
            return [] if statement is None or is_circular(statement) else [statement]
        given = NOTHING
        link: Bindings | None = asked
        while link is not None:
            slot, term = link.slot, link.term
            if slot >= 0 and term is not None and (not term.variables or slot in rule.asked_slots):
                given = Bindings(given, slot, None, term)
            link = link.earlier
        ways = self.match_premise(rule, 0, first, given)
        if second is not None:
            ways = [further for way in ways for further in self.match_premise(rule, 1, second, way)]
        found: list[Term] = []
        for way in ways:
            if way.binds_variables or not rule.binds_dependent:
                statement = self._conclude(rule, way, first)
                if statement is not None and statement not in found:
                    found.append(statement)
        return found

    def match_premise(
        self, rule: Rule, position: int, statement: Term, bindings: Bindings
    ) -> list[Bindings]:
        if statement.variables & HAS_BOUND:
            statement = self.open(statement, position, rule.binds_dependent and position == 0)
        return match(self._terms, rule.premises[position], statement, bindings)

    def open(self, statement: Term, position: int, dependent: bool) -> Term:
        """The premise with variables named apart from the other's, as queries where they may bind.

        An independent variable may bind, unless its rule is itself a condition. A dependent one
        may bind where it stands only in a condition, or where `dependent` allows it.
        """
        terms = self._terms
        if self._opened_at != terms.freed:
            self._opened.clear()
            self._opened_at = terms.freed
        key = (statement, position, dependent)
        opened = self._opened.get(key)
        if opened is None:
            changes: dict[Term, Term] = {}
            for variable in variables_in(statement, HAS_BOUND):
                conditional = is_implication(statement.connector) and not statement.parts[
                    1
                ].contains(variable)
                binds = (
                    (conditional or dependent)
                    if variable.connector == DEPENDENT
                    else not conditional
                )
                changes[variable] = terms.variable(
                    QUERY if binds else variable.connector, f"{variable.text}@{position}"
                )
            opened = self._opened[key] = substitute(terms, statement, changes) or statement
        return opened

    def _conclude(self, rule: Rule, bindings: Bindings, first: Term) -> Term | None:
        terms = self._terms
        statement = build(terms, rule.conclusion, bindings)
        if statement is None:
            return None
        changes: dict[Term, Term] = {}
        if rule.abstraction != ATOM:
            shared = bindings.at(rule.abstracted)
            if shared is None or not self._abstracts(rule, shared, first):
                return None
            changes[shared] = terms.variable(rule.abstraction, "@")
        for variable in variables_in(statement, HAS_QUERY):
            kind = DEPENDENT if variable.text.startswith("?#") else INDEPENDENT
            changes[variable] = terms.variable(kind, variable.text)
        if changes:
            statement = substitute(terms, statement, changes)
        if statement is not None and statement.variables:
            if not is_higher_order(statement.connector) or has_free_independent(statement):
                return None
            statement = normalize(terms, statement)
        return None if statement is None or is_circular(statement) else statement

    def _abstracts(self, rule: Rule, shared: Term, first: Term) -> bool:
        if shared.variables or shared is first or not first.contains(shared):
            return False
        # Two links with one subject are induction's plain case, which has a line and a tally.
        return (
            rule.abstraction == DEPENDENT
            or first.connector != INHERITANCE
            or first.parts[0] is not shared
        )
