"""Substitution, and the numbering that gives a statement with variables one spelling."""

import itertools
import math
from typing import Final

from streamnars.terms.table import TermTable
from streamnars.terms.term import (
    DEPENDENT,
    HAS_BOUND,
    HAS_QUERY,
    IMPLICATION,
    INDEPENDENT,
    QUERY,
    Term,
    is_implication,
    is_unordered,
)

# Numberings tried when variables cannot be told apart by where they occur.
_MOST_NUMBERINGS: Final = 120


def substitute(terms: TermTable, term: Term, changes: dict[Term, Term]) -> Term | None:
    """`term` with each key of `changes` replaced, all at once."""
    changed = changes.get(term)
    if changed is not None:
        return changed
    parts: list[Term] = []
    same = True
    for part in term.parts:
        new = substitute(terms, part, changes)
        if new is None:
            return None
        same = same and new is part
        parts.append(new)
    return term if same else terms.compound(term.connector, parts)


def variables_in(term: Term, kinds: int) -> list[Term]:
    """The variables of those kinds, in the order in which they first appear."""
    found: dict[Term, None] = {}
    _collect(term, kinds, found)
    return list(found)


def _collect(term: Term, kinds: int, found: dict[Term, None]) -> None:
    if term.variables & kinds:
        if term.is_variable():
            found[term] = None
        for part in term.parts:
            _collect(part, kinds, found)


def as_query(terms: TermTable, term: Term, kinds: int = HAS_QUERY) -> Term | None:
    """`term` with its variables of those kinds turned into ?1, ?2 and so on."""
    if not term.variables & kinds:
        return term
    changes: dict[Term, Term] = {}
    for variable in variables_in(term, kinds):
        changes[variable] = terms.variable(QUERY, str(len(changes) + 1))
    return substitute(terms, term, changes)


def normalize(terms: TermTable, term: Term) -> Term | None:
    """The one spelling of all statements that differ from `term` only in names of variables.

    A variable that occurs only in the condition of an implication is dependent, since "for all
    x, if A(x) then B" says "if A(x) for some x, then B".
    """
    if not term.variables & HAS_BOUND:
        return term
    variables = variables_in(term, HAS_BOUND)
    kinds = {variable: variable.connector for variable in variables}
    if is_implication(term.connector) and not term.variables & HAS_QUERY:
        concluded = set(variables_in(term.parts[1], HAS_BOUND))
        for variable in _free_in(term.parts[0]):
            kinds[variable] = INDEPENDENT if variable in concluded else DEPENDENT
    if len(variables) == 1:
        return _numbered(terms, term, variables, kinds)
    groups = _lookalikes(term, variables, kinds)
    if math.prod([math.factorial(min(len(group), 6)) for group in groups]) > _MOST_NUMBERINGS:
        return _numbered(terms, term, [v for group in groups for v in group], kinds)
    least: Term | None = None
    for choice in itertools.product(*[itertools.permutations(group) for group in groups]):
        spelled = _numbered(terms, term, [v for group in choice for v in group], kinds)
        if spelled is not None and (least is None or spelled.text < least.text):
            least = spelled
    # Any function of the canonical spelling is canonical too, and this one reads better.
    return None if least is None else _numbered(terms, least, variables_in(least, HAS_BOUND), {})


def _free_in(condition: Term) -> list[Term]:
    """Its variables, but for those that belong to a rule nested in it."""
    if condition.connector >= IMPLICATION or not condition.variables:
        return []
    if condition.is_variable():
        return [] if condition.connector == QUERY else [condition]
    return [variable for part in condition.parts for variable in _free_in(part)]


def _numbered(
    terms: TermTable, term: Term, order: list[Term], kinds: dict[Term, int]
) -> Term | None:
    changes: dict[Term, Term] = {}
    for variable in order:
        kind = kinds.get(variable, variable.connector)
        changes[variable] = terms.variable(kind, str(len(changes) + 1))
    return substitute(terms, term, changes)


def _lookalikes(term: Term, variables: list[Term], kinds: dict[Term, int]) -> list[list[Term]]:
    """The variables, grouped and ordered by where they occur and never by their names."""
    places: dict[Term, list[str]] = {variable: [] for variable in variables}
    _survey(term, "", kinds, places)
    groups: dict[str, list[Term]] = {}
    for variable in sorted(variables, key=lambda v: (len(v.text), v.text)):
        groups.setdefault("\n".join(sorted(places[variable])), []).append(variable)
    return [groups[key] for key in sorted(groups)]


def _survey(term: Term, path: str, kinds: dict[Term, int], places: dict[Term, list[str]]) -> None:
    if term in places:
        places[term].append(f"{path}{kinds[term]}")
    elif term.variables:
        unordered = is_unordered(term.connector)
        # A few constant neighbours tell most places apart, at a cost that stays linear.
        constants = [part.text[:40] for part in term.parts if not part.variables][:3]
        for position, part in enumerate(term.parts):
            step = f"{path}{term.connector}{constants}{0 if unordered else position}/"
            _survey(part, step, kinds, places)
