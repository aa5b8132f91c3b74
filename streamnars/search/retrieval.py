"""Finding the told statements that might fit a goal or a premise. Callers still match each one."""

from streamnars.memory.evidence import Evidence
from streamnars.memory.index import DEEPEST, EVERY, PREDICATE, SUBJECT, UNANCHORED, innermost, step
from streamnars.memory.readers import ITSELF
from streamnars.rules.match import members
from streamnars.rules.pattern import EXACT, SLOT, SPLIT, Pattern
from streamnars.rules.unify import Bindings
from streamnars.search.inquiry import Inquiry
from streamnars.terms.term import (
    EXT_SET,
    IMPLICATION,
    INHERITANCE,
    INT_SET,
    PLACEHOLDER,
    QUERY,
    Term,
    is_higher_order,
)
from streamnars.truth.measures import expectation_of

Entries = dict[Term, Evidence]


def fitting(inquiry: Inquiry, goal: Term) -> Entries:
    """For a goal with query variables."""
    found = _holding(inquiry, goal, ITSELF)
    return inquiry.told(goal.connector) if found is None else found


def likeliest(inquiry: Inquiry, entries: Entries, count: int) -> list[Evidence]:
    """Those with the highest expectation. Ties go by spelling, as they do among answers."""
    if not inquiry.scan(len(entries)):
        return []
    kept: list[tuple[float, str, Evidence]] = []
    least, last = 1.0, ""
    for evidence in entries.values():
        evidence.refresh()
        rank = -expectation_of(evidence.frequency, evidence.confidence)
        if rank < least or (rank == least and evidence.statement.text < last):
            kept.append((rank, evidence.statement.text, evidence))
            if len(kept) > 2 * count:
                kept = sorted(kept)[:count]
                least, last, _ = kept[-1]
    return [evidence for _, _, evidence in sorted(kept)[:count]]


def majors(inquiry: Inquiry, premise: Pattern, bindings: Bindings) -> Entries:
    """For a premise, some of whose slots are bound."""
    if premise.parts and not inquiry.index.told[premise.connector]:
        return inquiry.told(premise.connector)
    places: list[tuple[Term, int, bool]] = []
    _locate(inquiry, premise, bindings, ITSELF, True, places)
    least: Entries | None = None
    for term, path, asserted in places:
        if (path == SUBJECT or path == PREDICATE) and not premise.is_link() and not term.variables:
            least = _lesser(least, inquiry.composed(term, path))
        else:
            least = _lesser(least, _at(inquiry, term, path, asserted))
    return inquiry.told(premise.connector) if least is None else least


def concluding(inquiry: Inquiry, premise: Pattern, bindings: Bindings) -> Entries:
    """The rules whose consequent might be that premise."""
    places: list[tuple[Term, int, bool]] = []
    _locate(inquiry, premise, bindings, step(ITSELF, IMPLICATION, 1), True, places)
    found: Entries | None = None
    if places:
        # A shallower place may hold a variable in the rule.
        term, path, asserted = max(places, key=lambda place: place[1])
        if asserted or innermost(path) != INHERITANCE:
            found = _at(inquiry, term, path, asserted)
    return inquiry.told(IMPLICATION) if found is None else found


def _locate(
    inquiry: Inquiry,
    pattern: Pattern,
    bindings: Bindings,
    path: int,
    asserted: bool,
    places: list[tuple[Term, int, bool]],
) -> None:
    if pattern.kind == SLOT:
        term = bindings.at(pattern.slot)
        if term is not None:
            places.append((term, path, asserted))
    elif pattern.kind == EXACT or pattern.kind == SPLIT:
        asserted = asserted and is_higher_order(pattern.connector)
        for position, part in enumerate(pattern.parts):
            below = step(path, pattern.connector, position)
            known = bindings.at(part.slot) if part.kind == SLOT else None
            if known is not None and pattern.kind == SPLIT:
                places.append(
                    (members(inquiry.terms, known, pattern.connector)[0], below, asserted)
                )
            else:
                _locate(inquiry, part, bindings, below, asserted, places)


def _at(inquiry: Inquiry, term: Term, path: int, asserted: bool) -> Entries | None:
    """The statements with something like `term` at `path`; None where it rules nothing out."""
    if not asserted:
        found = _holding(inquiry, term, path)
        if found is not None and EXT_SET <= term.connector <= INT_SET and path > PREDICATE:
            # As a member of a union, a set of one may have merged into a larger set.
            merged = _holding(inquiry, term.parts[0], step(path // 512, term.connector, 0))
            found = None if merged is None else {**found, **merged}
        return found
    while is_higher_order(term.connector) and path < DEEPEST:
        path = step(path, term.connector, 0)
        term = term.parts[0]
    found = _holding(inquiry, term, path)
    if found is None:
        return None
    if term.connector == INHERITANCE and not term.parts[1].variables:
        keys = [term.parts[1].text, UNANCHORED]
    else:
        keys = [EVERY]
    for key in keys:
        general = inquiry.general(key, path)
        if general:
            found = {**{evidence.statement: evidence for evidence in found.values()}, **general}
    return found


def _holding(inquiry: Inquiry, term: Term, path: int) -> Entries | None:
    """The shortest posting of any constant part of `term`."""
    if path >= DEEPEST or term.connector == QUERY or term.text == PLACEHOLDER:
        return None
    if not term.variables:
        posting = inquiry.posting(term, path)
        return {} if posting is None else posting.entries
    least: Entries | None = None
    for position in range(len(term.parts)):
        below = step(path, term.connector, position)
        least = _lesser(least, _holding(inquiry, term.parts[position], below))
    return least


def _lesser(least: Entries | None, other: Entries | None) -> Entries | None:
    return other if least is None or (other is not None and len(other) < len(least)) else least
