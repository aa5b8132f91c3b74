"""Unification. Only query variables are bound: a premise is opened first (see `inference`)."""

from typing import Final

from streamnars.terms.table import TermTable
from streamnars.terms.term import HAS_QUERY, QUERY, Term, is_unordered
from streamnars.terms.variables import substitute

# Ways to pair the members of unordered compounds grow as a factorial; these many are followed.
_MOST_PAIRINGS: Final = 120


class Bindings:
    """An immutable chain. Each link gives a term to a pattern's slot or to a variable."""

    def __init__(
        self, earlier: "Bindings | None", slot: int, variable: Term | None, term: Term | None
    ) -> None:
        self.earlier = earlier
        self.slot = slot
        self.variable = variable
        self.term = term
        self.slots: int = (0 if earlier is None else earlier.slots) | (
            1 << slot if slot >= 0 else 0
        )
        self.binds_variables: bool = variable is not None or (
            earlier is not None and earlier.binds_variables
        )

    def at(self, slot: int) -> Term | None:
        link: Bindings | None = self
        while link is not None and link.slot != slot:
            link = link.earlier
        return None if link is None else link.term

    def follow(self, term: Term) -> Term:
        """What a variable stands for; any other term is itself."""
        link: Bindings | None = self
        while link is not None and term.connector == QUERY:
            if link.variable is term and link.term is not None:
                term = link.term
                link = self
            else:
                link = link.earlier
        return term

    def resolve(self, terms: TermTable, term: Term) -> Term | None:
        """`term` with every bound variable replaced."""
        if not self.binds_variables or not term.variables & HAS_QUERY:
            return term
        changes: dict[Term, Term] = {}
        link: Bindings | None = self
        while link is not None:
            if link.variable is not None and link.term is not None:
                changes[link.variable] = link.term
            link = link.earlier
        while True:
            resolved = substitute(terms, term, changes)
            if resolved is None or resolved is term or not resolved.variables & HAS_QUERY:
                return resolved
            term = resolved


NOTHING: Final = Bindings(None, -1, None, None)


def unify(left: Term, right: Term, bindings: Bindings) -> list[Bindings]:
    """Every way to make the two terms the same."""
    left = bindings.follow(left)
    right = bindings.follow(right)
    if left is right:
        return [bindings]
    if right.connector == QUERY and left.connector != QUERY:
        left, right = right, left
    if left.connector == QUERY:
        return [] if _occurs(left, right, bindings) else [Bindings(bindings, -1, left, right)]
    if (
        not (left.variables | right.variables) & HAS_QUERY
        or left.connector != right.connector
        or len(left.parts) != len(right.parts)
        or not left.parts
    ):
        return []
    if is_unordered(left.connector):
        return [way for way, _ in pair_off(list(left.parts), list(right.parts), bindings)]
    ways = [bindings]
    for position in range(len(left.parts)):
        ways = [
            further
            for way in ways
            for further in unify(left.parts[position], right.parts[position], way)
        ]
    return ways


def pair_off(
    some: list[Term], members: list[Term], bindings: Bindings
) -> list[tuple[Bindings, list[Term]]]:
    """Every way to unify each of `some` with a member of its own, and the members left over."""
    common = set(some).intersection(members)
    ways = [(bindings, [member for member in members if member not in common])]
    for wanted in some:
        if wanted not in common:
            further: list[tuple[Bindings, list[Term]]] = []
            for way, rest in ways:
                for position in range(len(rest)):
                    for paired in unify(wanted, rest[position], way):
                        further.append((paired, rest[:position] + rest[position + 1 :]))
                if len(further) >= _MOST_PAIRINGS:
                    break
            ways = further
    return ways


def _occurs(variable: Term, term: Term, bindings: Bindings) -> bool:
    if not term.variables & HAS_QUERY:
        return False
    term = bindings.follow(term)
    return term is variable or any(_occurs(variable, part, bindings) for part in term.parts)
