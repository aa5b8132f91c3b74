"""The checks on a record's values. All are made before anything is stored."""

import math

from streamnars import limits
from streamnars.errors import InputError
from streamnars.memory.evidence import Amounts, fixed
from streamnars.records.inputs import Tell
from streamnars.rules.inference import has_free_independent
from streamnars.temporal.oracle import FUTURE, PAST
from streamnars.terms.parser import parse
from streamnars.terms.table import TermTable
from streamnars.terms.term import HAS_QUERY, Term
from streamnars.truth import measures


def check_name(field: str, name: str | None) -> None:
    if name is None:
        return
    if not 0 < len(name) <= limits.NAME_LENGTH:
        raise InputError(f"{field} must have from 1 to {limits.NAME_LENGTH} characters")
    if not name.isascii() and name.encode(errors="replace").decode() != name:
        raise InputError(f"{field} is not valid Unicode")


def check_range(field: str, value: int, most: int) -> int:
    if not 0 <= value <= most:
        raise InputError(f"{field} must be from 0 to {most}")
    return value


def check_time(time: float) -> float:
    if not -limits.TIME_S <= time <= limits.TIME_S:
        raise InputError(f"time must be within {limits.TIME_S:g} seconds of 1970, not {time}")
    return time + 0.0


def check_tense(tense: str | None) -> None:
    if tense is not None and tense != PAST and tense != FUTURE:
        raise InputError(f'tense must be "{PAST}" or "{FUTURE}", not {tense[:40]!r}')


def judgement(terms: TermTable, text: str) -> Term:
    statement = parse(terms, text)
    if statement.variables:
        if statement.variables & HAS_QUERY:
            raise InputError("a ?variable belongs in a question", text.find("?") + 1)
        if statement.is_variable() or has_free_independent(statement):
            raise InputError(
                "a $variable belongs in an implication or an equivalence",
                max(text.find("$"), 0) + 1,
            )
    return statement


def question(terms: TermTable, text: str) -> Term:
    statement = parse(terms, text)
    if statement.is_variable():
        raise InputError("a question needs more than a variable, as in <?x --> ?y>", 1)
    return statement


def truth_of(tell: Tell, k: float) -> tuple[float, float]:
    """The frequency and the amount of a report, from whichever form it takes."""
    frequency, confidence = tell.frequency, tell.confidence
    positive, negative = tell.positive, tell.negative
    lower, upper = tell.lower, tell.upper
    ratios = frequency is not None or confidence is not None
    amounts = positive is not None or negative is not None
    interval = lower is not None or upper is not None
    if (ratios and amounts) or (interval and (ratios or amounts)):
        raise InputError(
            "give truth in one form: frequency and confidence, positive and negative, "
            "or lower and upper"
        )
    if amounts:
        return measures.from_amounts(positive or 0.0, negative or 0.0)
    if interval:
        if lower is None or upper is None:
            raise InputError("an interval needs both lower and upper")
        return measures.from_interval(lower, upper, k)
    return measures.from_confidence(
        measures.DEFAULT_FREQUENCY if frequency is None else frequency,
        measures.DEFAULT_CONFIDENCE if confidence is None else confidence,
        k,
    )


def in_fixed_point(frequency: float, amount: float) -> Amounts:
    if amount == math.inf:
        return Amounts(0, 0, 1)
    total = fixed(amount)
    positive = min(fixed(frequency * amount), total)
    return Amounts(positive, total - positive, 0)
