"""Terms as ONA spells them: infix, in pairs, with sets parted by spaces."""

import re
from functools import lru_cache, reduce

from streamnars.terms.parser import parse
from streamnars.terms.spelling import QUOTED
from streamnars.terms.table import TermTable
from streamnars.terms.term import (
    DEPENDENT,
    EXT_IMAGE,
    EXT_SET,
    INDEPENDENT,
    INHERITANCE,
    INT_IMAGE,
    INT_SET,
    NEGATION,
    PLACEHOLDER,
    PRODUCT,
    SYMBOLS,
    Term,
)

# ONA's `(+ p)` and `(= p)`, "more p than" and "as p as", are names here.
# `<a |-> [p]>` is a plain inheritance.
_ONA_ONLY = re.compile(rf"{QUOTED.pattern}|\(\s*([+=]) +([^\s()\"]+)\s*\)|(\|->)")
_COMPARATIVE = re.compile(r'"([+=] [^\s()"]+)"')


def comparative(sign: str, quality: str) -> str:
    return f'"{sign} {quality}"'


def from_ona(line: str) -> tuple[str, bool]:
    """The line in the common spelling, and whether it gives a degree."""
    if "+" not in line and "= " not in line and "|->" not in line:
        return line, False
    graded = any(found[4] for found in _ONA_ONLY.finditer(line))
    return _ONA_ONLY.sub(_common, line), graded


def _common(found: re.Match[str]) -> str:
    return comparative(found[2], found[3]) if found[2] else "-->" if found[4] else found[0]


@lru_cache(maxsize=4_096)
def to_ona(statement: str) -> str:
    return _spell(parse(TermTable(), statement), {})


def arguments_of(operation: str) -> str:
    """What ONA prints after "executed with args"."""
    term = parse(TermTable(), operation)
    return _spell(term.parts[0], {}) if term.parts else ""


def _spell(term: Term, numbers: dict[Term, str]) -> str:
    connector = term.connector
    if connector in (INDEPENDENT, DEPENDENT):
        # Each kind of variable is numbered by itself.
        number = 1 + sum(other.connector == connector for other in numbers)
        return numbers.setdefault(term, f"{SYMBOLS[connector]}{number}")
    if not term.parts:
        more = _COMPARATIVE.fullmatch(term.text)
        return f"({more[1]})" if more else term.text
    parts = [_spell(part, numbers) for part in term.parts]
    if connector in (EXT_SET, INT_SET):
        return ("{%s}" if connector == EXT_SET else "[%s]") % " ".join(parts)
    symbol = SYMBOLS[connector]
    if connector >= INHERITANCE:
        return f"<{parts[0]} {symbol} {parts[1]}>"
    if connector in (EXT_IMAGE, INT_IMAGE) and len(parts) == 3:
        place = parts.index(PLACEHOLDER)
        return f"({parts[0]} {symbol}{place} {parts[3 - place]})"
    if len(parts) == 1 or connector in (EXT_IMAGE, INT_IMAGE):
        return f"({'!' if connector == NEGATION else symbol} {' '.join(parts)})"
    if connector == PRODUCT:
        return f"({' * '.join(parts)})"
    return reduce(lambda left, right: f"({left} {symbol} {right})", parts)
