"""The table that interns terms, reduces each to its normal form, and frees the unused."""

from streamnars import limits
from streamnars.terms.spelling import spell
from streamnars.terms.term import (
    ATOM,
    CONJUNCTION,
    EXT_DIFFERENCE,
    EXT_INTERSECTION,
    EXT_SET,
    IMPLICATION,
    INHERITANCE,
    INT_DIFFERENCE,
    INT_INTERSECTION,
    INT_SET,
    NEGATION,
    SEQUENCE,
    SYMBOLS,
    Term,
    is_symmetric,
    is_unordered,
)


def _text(term: Term) -> str:
    return term.text


class TermTable:
    """A term lasts until the next `sweep`, unless it is held or is part of one that lasts."""

    def __init__(self) -> None:
        self.by_text: dict[str, Term] = {}
        self._loose: list[Term] = []
        self._made = 0
        self.freed = 0

    def atom(self, text: str) -> Term:
        """The atom with this canonical spelling."""
        return self.intern(ATOM, (), text)

    def variable(self, kind: int, name: str) -> Term:
        return self.intern(kind, (), SYMBOLS[kind] + name)

    def intern(self, connector: int, parts: tuple[Term, ...], text: str) -> Term:
        term = self.by_text.get(text)
        if term is None:
            self._made += 1
            term = Term(connector, parts, text, self._made)
            self.by_text[text] = term
            self._loose.append(term)
        return term

    def statement(self, subject: Term, copula: int, predicate: Term) -> Term | None:
        if is_symmetric(copula):
            if predicate.text < subject.text:
                subject, predicate = predicate, subject
        elif copula == IMPLICATION and predicate.connector == IMPLICATION:
            conditions = self.compound(CONJUNCTION, [subject, predicate.parts[0]])
            if conditions is None:
                return None
            subject, predicate = conditions, predicate.parts[1]
        return self._bounded(copula, (subject, predicate))

    def compound(self, connector: int, parts: list[Term]) -> Term | None:
        """The normal form, or None where that is empty or past a limit of size."""
        if connector >= INHERITANCE:
            return self.statement(parts[0], connector, parts[1])
        if connector == NEGATION and parts[0].connector == NEGATION:
            return parts[0].parts[0]
        if EXT_INTERSECTION <= connector <= INT_DIFFERENCE:
            kind = parts[0].connector
            if EXT_SET <= kind <= INT_SET and all(part.connector == kind for part in parts):
                members = _set_algebra(connector, kind, parts)
                if members is not None:
                    return self.compound(kind, members) if members else None
        if connector == SEQUENCE or is_unordered(connector):
            is_set = connector <= INT_SET
            if not is_set:
                parts = _flattened(connector, parts)
            if connector != SEQUENCE:
                parts = sorted(set(parts), key=_text)
            if len(parts) == 1 and not is_set:
                return parts[0]
        return self._bounded(connector, tuple(parts))

    def _bounded(self, connector: int, parts: tuple[Term, ...]) -> Term | None:
        term = self.intern(connector, parts, spell(connector, parts))
        if term.depth > limits.NESTING or len(term.text) > limits.LINE_BYTES:
            return None
        return term

    def adopt(self, term: Term) -> Term:
        """This table's copy of a term from another table."""
        return self.intern(
            term.connector, tuple([self.adopt(part) for part in term.parts]), term.text
        )

    def hold(self, term: Term) -> None:
        term.holds += 1

    def release(self, term: Term) -> None:
        term.holds -= 1
        if term.holds == 0:
            self._loose.append(term)

    def sweep(self) -> None:
        loose = self._loose
        while loose:
            term = loose.pop()
            if term.holds == 0:
                term.holds = -1  # it may be listed twice
                del self.by_text[term.text]
                self.freed += 1
                for part in term.parts:
                    self.release(part)


def _flattened(connector: int, parts: list[Term]) -> list[Term]:
    flat: list[Term] = []
    for part in parts:
        if part.connector == connector:
            flat.extend(part.parts)
        else:
            flat.append(part)
    return flat


def _set_algebra(connector: int, kind: int, sets: list[Term]) -> list[Term] | None:
    """The members of the one set that `connector` makes of sets, if it makes one."""
    members = set(sets[0].parts)
    for other in sets[1:]:
        if connector == (EXT_INTERSECTION if kind == EXT_SET else INT_INTERSECTION):
            members.intersection_update(other.parts)
        elif connector <= INT_INTERSECTION:
            members.update(other.parts)
        elif connector == (EXT_DIFFERENCE if kind == EXT_SET else INT_DIFFERENCE):
            members.difference_update(other.parts)
        else:
            return None
    return list(members)
