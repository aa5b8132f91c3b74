"""Narsese text to terms, in the prefix and the infix spelling."""

import re
from typing import Final

from streamnars import limits
from streamnars.errors import InputError
from streamnars.terms.spelling import NAME, QUOTED, composed, quote, unquote
from streamnars.terms.table import TermTable
from streamnars.terms.term import (
    ATOM,
    DEPENDENT,
    EXT_DIFFERENCE,
    EXT_IMAGE,
    EXT_INTERSECTION,
    EXT_SET,
    INDEPENDENT,
    INHERITANCE,
    INT_DIFFERENCE,
    INT_IMAGE,
    INT_SET,
    NEGATION,
    PLACEHOLDER,
    PRODUCT,
    QUERY,
    SEQUENCE,
    SYMBOLS,
    Term,
    is_higher_order,
)
from streamnars.terms.variables import normalize

_VARIABLES: Final = {SYMBOLS[kind]: kind for kind in (INDEPENDENT, DEPENDENT, QUERY)}
_COPULAS: Final = {symbol: kind for kind, symbol in SYMBOLS.items() if kind >= INHERITANCE}
_CONNECTORS: Final = {
    **{symbol: kind for kind, symbol in SYMBOLS.items() if EXT_INTERSECTION <= kind < INHERITANCE},
    "!": NEGATION,
}
# Instance, property and instance-property: inheritance with a set on one side or both.
_SET_COPULAS: Final = ("{--", "--]", "{-]")
_INTERVAL: Final = re.compile(r"\+[0-9]{1,15}(?:\.[0-9]{1,9})?")


def parse(terms: TermTable, text: str) -> Term:
    """The statement that `text` spells, in normal form."""
    known = terms.by_text.get(text)
    if known is not None and known.connector == INHERITANCE and not known.variables:
        return known
    if len(text) > limits.LINE_BYTES:
        raise InputError(f"the statement is longer than {limits.LINE_BYTES} characters")
    # Most input is this one form, spelled canonically.
    middle = text.find(" --> ")
    if middle > 1 and text.startswith("<") and text.endswith(">"):
        subject = _atom(terms, text[1:middle])
        predicate = _atom(terms, text[middle + 5 : -1])
        if subject is not None and predicate is not None:
            return terms.intern(INHERITANCE, (subject, predicate), text)
    return Parser(terms, text).statement()


def delay_in(terms: TermTable, text: str) -> float | None:
    """The seconds that a link gives its effect to follow, as in <(&/,a,+5) =/> b>."""
    parser = Parser(terms, text)
    parser.statement()
    return parser.interval


def canonical(text: str) -> str:
    """The canonical spelling of a statement.

    >>> canonical("<(ann * bob) --> parent>")
    '<(*,ann,bob) --> parent>'
    """
    return parse(TermTable(), text).text


def _atom(terms: TermTable, text: str) -> Term | None:
    if text == PLACEHOLDER:
        return None
    known = terms.by_text.get(text)
    if known is not None:
        return known if known.connector == ATOM else None
    is_name = text.isalnum() or NAME.fullmatch(text)
    return terms.atom(text) if is_name and composed(text) == text else None


class Parser:
    """A recursive descent over one text. An error's column is where the fault starts."""

    def __init__(self, terms: TermTable, text: str) -> None:
        self._terms = terms
        self._text = text
        self._at = 0
        # An interval is no part of a term. This is the last that ended a sequence.
        self.interval: float | None = None

    def statement(self) -> Term:
        self._peek()
        start = self._at
        term = self._term(0)
        if self._peek():
            raise self._expected("the end of the statement")
        self._check_statement(term, start)
        return self._made(normalize(self._terms, term), start)

    def _term(self, depth: int) -> Term:
        term = self._member(depth)
        if term.text == PLACEHOLDER:
            raise InputError('_ marks a place in an image; as a name, write "_"', self._at)
        return term

    def _member(self, depth: int) -> Term:
        first = self._peek()
        start = self._at
        if first and first in "<({[":
            if depth >= limits.NESTING:
                raise InputError(f"terms nest more than {limits.NESTING} deep", start + 1)
            self._at += 1
            if first == "<":
                return self._relate(self._term(depth + 1), ">", depth + 1, start)
            if first == "(":
                return self._parenthesized(depth + 1, start)
            members = self._members("}" if first == "{" else "]", depth + 1)
            return self._compound(EXT_SET if first == "{" else INT_SET, members, start)
        if first == '"':
            quoted = QUOTED.match(self._text, start)
            if quoted is None:
                raise InputError("this quote is never closed", start + 1)
            self._at = quoted.end()
            return self._terms.atom(quote(unquote(quoted[1])))
        if first in _VARIABLES:
            self._at += 1
            return self._terms.variable(_VARIABLES[first], self._name(NAME, "a variable's name"))
        if first == "^":
            self._at += 1
            return self._terms.atom("^" + self._name(NAME, "an operation's name"))
        return self._terms.atom(self._name(_INTERVAL if first == "+" else NAME, "a term"))

    def _name(self, form: re.Pattern[str], what: str) -> str:
        found = form.match(self._text, self._at)
        if found is None:
            raise self._expected(what)
        self._at = found.end()
        name = composed(found[0])
        # A few rare letters compose to punctuation.
        return name if form.fullmatch(name) else str(found[0])

    def _copula_ahead(self) -> str:
        self._peek()
        symbol = self._text[self._at : self._at + 3]
        return symbol if symbol in _COPULAS or symbol in _SET_COPULAS else ""

    def _relate(self, subject: Term, closer: str, depth: int, start: int) -> Term:
        symbol = self._copula_ahead()
        if not symbol:
            raise self._expected("a copula such as -->")
        self._at += 3
        predicate = self._term(depth)
        self._close(closer)
        if symbol.startswith("{"):
            subject = self._compound(EXT_SET, [subject], start)
        if symbol.endswith("]"):
            predicate = self._compound(INT_SET, [predicate], start)
        return self._compound(_COPULAS.get(symbol, INHERITANCE), [subject, predicate], start)

    def _connector(self) -> int:
        """Take the connector that comes next; ATOM if none does."""
        self._peek()
        for length in (2, 1):
            symbol = self._text[self._at : self._at + length]
            if symbol in _CONNECTORS:
                self._at += len(symbol)
                return _CONNECTORS[symbol]
        return ATOM

    def _parenthesized(self, depth: int, start: int) -> Term:
        connector = self._connector()
        if connector != ATOM:
            self._take(",")
            return self._compound(connector, self._members(")", depth), start)
        first = self._term(depth)
        if self._copula_ahead():
            return self._relate(first, ")", depth, start)
        if first.text.startswith("^") and self._take(","):
            arguments = self._compound(PRODUCT, self._members(")", depth), start)
            return self._compound(INHERITANCE, [arguments, first], start)
        if self._take(")"):
            return first
        return self._infix(first, depth, start)

    def _infix(self, first: Term, depth: int, start: int) -> Term:
        connector = self._connector()
        if connector == ATOM:
            raise self._expected("a connector such as *, or ')'")
        if connector == EXT_IMAGE or connector == INT_IMAGE:
            place = 1 if self._take("1") else 2 if self._take("2") else 0
            if not place:
                raise self._expected("1 or 2, the place in the image")
            parts = [first, self._term(depth)]
            parts.insert(place, self._terms.atom(PLACEHOLDER))
            self._close(")")
            return self._compound(connector, parts, start)
        parts = [first, self._term(depth)]
        while not self._take(")"):
            before = self._at
            if self._connector() != connector:
                self._at = before
                raise self._expected(f"'{SYMBOLS[connector]}' or ')'")
            parts.append(self._term(depth))
        return self._compound(connector, parts, start)

    def _members(self, closer: str, depth: int) -> list[Term]:
        members = [self._member(depth)]
        while not self._take(closer):
            parted = self._text[self._at - 1].isspace() and self._at < len(self._text)
            if not self._take(",") and not parted:
                raise self._expected(f"',' or '{closer}'")
            members.append(self._member(depth))
        return members

    def _compound(self, connector: int, parts: list[Term], start: int) -> Term:
        if connector == SEQUENCE:
            parts = self._without_intervals(parts, start)
        places = sum([part.text == PLACEHOLDER for part in parts])
        fault = ""
        if connector == EXT_IMAGE or connector == INT_IMAGE:
            if places != 1 or parts[0].text == PLACEHOLDER:
                fault = "an image takes a relation, and then one _ among its other terms"
        elif places:
            fault = '_ marks a place in an image; as a name, write "_"'
        elif connector == NEGATION and len(parts) != 1:
            fault = "a negation takes one statement"
        elif EXT_DIFFERENCE <= connector <= INT_DIFFERENCE and len(parts) != 2:
            fault = "a difference takes two terms"
        if fault:
            raise InputError(fault, start + 1)
        if is_higher_order(connector):
            for part in parts:
                self._check_statement(part, start)
        return self._made(self._terms.compound(connector, parts), start)

    def _without_intervals(self, parts: list[Term], start: int) -> list[Term]:
        events: list[Term] = []
        wait: float | None = None
        for part in parts:
            if part.text.startswith("+"):
                wait = (wait or 0.0) + float(part.text)
            else:
                events.append(part)
                wait = None
        if not events:
            raise InputError("a sequence needs an event beside its intervals", start + 1)
        self.interval = wait
        return events

    def _check_statement(self, term: Term, start: int) -> None:
        if EXT_SET <= term.connector < NEGATION:
            raise InputError(f"{term.text[:60]} is a term, where a statement is needed", start + 1)

    def _made(self, term: Term | None, start: int) -> Term:
        if term is None:
            raise InputError(
                f"this term is an empty set, or spelled out it nests more than {limits.NESTING} "
                f"deep or passes {limits.LINE_BYTES} characters",
                start + 1,
            )
        return term

    def _peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        text = self._text
        while self._at < len(text):
            character = text[self._at]
            if not character.isspace():
                return character
            self._at += 1
        return ""

    def _take(self, character: str) -> bool:
        if self._peek() != character:
            return False
        self._at += 1
        return True

    def _close(self, closer: str) -> None:
        if not self._take(closer):
            raise self._expected(f"'{closer}'")

    def _expected(self, what: str) -> InputError:
        found = (
            repr(self._text[self._at : self._at + 12]) if self._at < len(self._text) else "the end"
        )
        return InputError(f"expected {what}, found {found}", self._at + 1)
