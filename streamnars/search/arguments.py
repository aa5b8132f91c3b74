"""A relation holds of the kinds under its arguments: if animals eat food, so do cats.

A closed goal gets there by a chain of links between products. An open product cannot be the side
of such a link yet, so these steps find the fact first, and make the link afterward.
"""

from typing import Final

from streamnars.memory.proof import Proof
from streamnars.rules.rule import Rule
from streamnars.rules.unify import NOTHING
from streamnars.search.goals import Goal, Step
from streamnars.terms.table import TermTable
from streamnars.terms.term import HAS_BOUND, INHERITANCE, PRODUCT, Term

BOTH_SIDES: Final = "<S --> P> |- <(*,S,..Z) --> (*,P,..Z)>"
# What an `Argument` waits for.
FACT: Final = 0
LINK: Final = 1


class Argument(Step):
    """A deduction from a fact, and from a link to the fact's argument at `place`."""

    def __init__(
        self, rule: Rule, goal: Goal, place: int, position: int, known: Proof | None
    ) -> None:
        super().__init__(rule, goal, NOTHING, position, known, True)
        self.place = place


def arguments(goal: Goal) -> tuple[Term, ...]:
    """Those of an open goal that puts a product in a relation that it names."""
    term = goal.term
    if term.connector != INHERITANCE or term.variables & HAS_BOUND:
        return ()
    product, relation = term.parts
    if product.connector == PRODUCT and product.variables and not relation.variables:
        return product.parts
    return ()


def replaced(terms: TermTable, fact: Term, place: int, argument: Term) -> Term | None:
    parts = list(fact.parts[0].parts)
    parts[place] = argument
    product = terms.compound(PRODUCT, parts)
    return None if product is None else terms.statement(product, INHERITANCE, fact.parts[1])
