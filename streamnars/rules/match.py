"""Matching a pattern to a term, and building a term from a pattern."""

from typing import Final

from streamnars.rules.pattern import CONSTANT, EXACT, FOCUS, SLOT, Pattern
from streamnars.rules.unify import Bindings, pair_off, unify
from streamnars.terms.table import TermTable
from streamnars.terms.term import (
    PLACEHOLDER,
    PRODUCT,
    QUERY,
    SEQUENCE,
    Term,
    is_symmetric,
    joining,
)

_HOLE: Final = "@"  # no name is spelled so
# Taking each member in turn out of a larger compound would cost the square of its size.
MOST_MEMBERS: Final = 32


def match(terms: TermTable, pattern: Pattern, term: Term, bindings: Bindings) -> list[Bindings]:
    """Every way in which `term` has the shape of `pattern`."""
    if pattern.kind == SLOT:
        if not bindings.slots & pattern.slots:
            return (
                [] if term.text == PLACEHOLDER else [Bindings(bindings, pattern.slot, None, term)]
            )
        known = bindings.at(pattern.slot)
        assert known is not None
        return unify(known, term, bindings)
    if pattern.kind == CONSTANT:
        return [bindings] if term.text == pattern.name else []
    if pattern.connector == SEQUENCE:
        return _cut(terms, pattern, term, bindings) if term.connector == SEQUENCE else []
    if pattern.kind == EXACT:
        if term.connector != pattern.connector or len(term.parts) != len(pattern.parts):
            return []
        if len(term.parts) == 1:
            return match(terms, pattern.parts[0], term.parts[0], bindings)
        ways = _both(terms, pattern, term.parts[0], term.parts[1], bindings)
        if is_symmetric(term.connector):
            ways += _both(terms, pattern, term.parts[1], term.parts[0], bindings)
        return ways
    if pattern.kind == FOCUS:
        return _focus(terms, pattern, term, bindings) if term.connector == pattern.connector else []
    return _split(terms, pattern, term, bindings) if joining(term) == pattern.connector else []


def _both(
    terms: TermTable, pattern: Pattern, first: Term, second: Term, bindings: Bindings
) -> list[Bindings]:
    ways = match(terms, pattern.parts[0], first, bindings)
    if len(ways) == 1:
        return match(terms, pattern.parts[1], second, ways[0])
    return [further for way in ways for further in match(terms, pattern.parts[1], second, way)]


def _cut(terms: TermTable, pattern: Pattern, term: Term, bindings: Bindings) -> list[Bindings]:
    """A sequence, as its first step and the rest."""
    rest = terms.compound(SEQUENCE, list(term.parts[1:]))
    return [] if rest is None else _both(terms, pattern, term.parts[0], rest, bindings)


def members(terms: TermTable, term: Term, connector: int) -> list[Term]:
    """The terms that `connector` would join to make `term`."""
    if term.connector == connector:
        return list(term.parts)
    if joining(term) != connector:
        return [term]
    singles = [terms.compound(term.connector, [part]) for part in term.parts]
    return [single for single in singles if single is not None]


def _split(terms: TermTable, pattern: Pattern, term: Term, bindings: Bindings) -> list[Bindings]:
    connector = pattern.connector
    parts = members(terms, term, connector)
    ways: list[Bindings] = []
    for side in (0, 1):
        known = bindings.at(pattern.parts[side].slot) if pattern.parts[side].kind == SLOT else None
        if known is not None and (known.connector != QUERY or len(parts) <= MOST_MEMBERS):
            for way, others in pair_off(
                members(terms, bindings.follow(known), connector), parts, bindings
            ):
                rest = terms.compound(connector, others) if others else None
                if rest is not None:
                    ways += match(terms, pattern.parts[1 - side], rest, way)
            return ways
    for position in range(min(len(parts), MOST_MEMBERS)):
        rest = terms.compound(connector, parts[:position] + parts[position + 1 :])
        if rest is not None:
            ways += _both(terms, pattern, parts[position], rest, bindings)
    return ways


def _focus(terms: TermTable, pattern: Pattern, term: Term, bindings: Bindings) -> list[Bindings]:
    leading = len(pattern.parts) - 2
    starts = match(terms, pattern.parts[0], term.parts[0], bindings) if leading else [bindings]
    ways: list[Bindings] = []
    for start in starts:
        for position in range(leading, min(len(term.parts), MOST_MEMBERS)):
            for way in match(terms, pattern.parts[leading], term.parts[position], start):
                around = list(term.parts[leading:])
                around[position - leading] = terms.atom(_HOLE)
                frame = terms.compound(PRODUCT, around)
                if frame is not None:
                    ways += match(terms, pattern.parts[-1], frame, way)
    return ways


def build(terms: TermTable, pattern: Pattern, bindings: Bindings) -> Term | None:
    """The term of this shape. A slot with no term yet becomes a query variable."""
    if pattern.kind == SLOT:
        term = bindings.at(pattern.slot)
        return (
            terms.variable(QUERY, "@" + pattern.name)
            if term is None
            else bindings.resolve(terms, term)
        )
    if pattern.kind == CONSTANT:
        return terms.intern(pattern.connector, (), pattern.name)
    parts: list[Term] = []
    for inner in pattern.parts:
        part = build(terms, inner, bindings)
        if part is None:
            return None
        parts.append(part)
    if pattern.kind == FOCUS:
        frame, focus = parts.pop(), parts.pop()
        parts += [focus if part.text == _HOLE else part for part in frame.parts]
    return terms.compound(pattern.connector, parts)
