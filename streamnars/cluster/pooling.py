"""The answers of several shards as one, with nothing pooled twice."""

import math
from collections.abc import Iterable, Sequence

import attrs

from streamnars import limits
from streamnars.cluster.messages import Part, Reply
from streamnars.records import Answer, Why
from streamnars.temporal.rates import Rate

Claim = tuple[Answer, list[Part] | None]  # one shard's answer on a statement


def pool(replies: Iterable[Iterable[Reply]], k: float) -> list[Answer]:
    """Each statement's answer, best first, from each shard's replies."""
    claims: dict[str, list[Claim]] = {}
    for shard in replies:
        own = {a.statement: (a, r.parts.get(a.statement)) for r in shard for a in r.answers}
        for statement, claim in own.items():
            claims.setdefault(statement, []).append(claim)
    return sorted((_revise(each, k) for each in claims.values()), key=_rank)


def _amount(held: Answer | Part) -> float:
    if held.positive is None or held.negative is None:
        return math.inf
    return held.positive + held.negative


def _rank(answer: Answer) -> tuple[float, float, str]:
    # A link is ranked by its excess over the base rate, and 0.5 gives the order of expectation.
    base = 0.5 if answer.base_rate is None else answer.base_rate
    excess = answer.confidence * (answer.frequency - base)
    return -round(excess, 12), -_amount(answer), answer.statement


def _revise(claims: Sequence[Claim], k: float) -> Answer:
    """The sum of disjoint parts, unless one shard's whole answer has as much."""
    if any(_is_tried(answer.why) for answer, _ in claims):
        # As in one reasoner, a link with trials of its own is not revised with a derived one.
        claims = [(a, parts) for a, parts in claims if _is_tried(a.why) or _is_told(a.why)]
    answers = [answer for answer, _ in claims]
    best = max(answers, key=_amount)
    if len(claims) == 1 or _amount(best) == math.inf:
        return best
    chosen = _disjoint(claims)
    rate = _sum(chosen, k, "revision")
    if rate.amount <= _amount(best) * (1.0 + 1e-12):
        return best
    rate.delay_s = _mean((answer.delay, answer.positive or 0.0) for answer in answers)
    rate.base = _mean((answer.base_rate, _amount(answer)) for answer in answers)
    if best.why is not None:
        rate.premises = _premises(best.statement, chosen, k)
    times = [answer.occurred for answer in answers if answer.occurred is not None]
    pooled = rate.answer(best.statement, best.why is not None)
    return attrs.evolve(pooled, occurred=max(times, default=None))


def _is_tried(why: Why | None) -> bool:
    if why is None:
        return False
    return why.rule == "trials" or (why.rule == "revision" and any(map(_is_tried, why.premises)))


def _is_told(why: Why | None) -> bool:
    return why is not None and why.rule == "evidence"


def _disjoint(claims: Sequence[Claim]) -> list[Part]:
    """The strongest parts first, each unless a part from another shard has one of its marks."""
    offered = [
        (shard, part)
        for shard, (answer, parts) in enumerate(claims)
        for part in parts or [Part(answer.positive or 0.0, answer.negative or 0.0, why=answer.why)]
    ]
    offered.sort(key=lambda offer: (-round(_amount(offer[1]), 9), -offer[1].positive))
    takers: dict[str, int] = {}
    chosen = []
    for shard, part in offered:
        if part.marks is not None and all(takers.get(m, shard) == shard for m in part.marks):
            takers.update(dict.fromkeys(part.marks, shard))
            chosen.append(part)
    return chosen


def _sum(parts: Sequence[Part], k: float, rule: str) -> Rate:
    positive = math.fsum(part.positive for part in parts)
    return Rate(positive, math.fsum(part.negative for part in parts), k, rule)


def _mean(weighted: Iterable[tuple[float | None, float]]) -> float | None:
    known = [(value, weight) for value, weight in weighted if value is not None and weight > 0.0]
    if not known:
        return None
    return sum(value * weight for value, weight in known) / sum(weight for _, weight in known)


def _premises(statement: str, parts: Sequence[Part], k: float) -> tuple[Why, ...]:
    shown: list[Why] = []
    rest = []
    for part in parts:
        if part.why is None or len(shown) == limits.EXPLAINED_PREMISES:
            rest.append(part)
            continue
        # A shard's own part of a statement's reports keeps the names of them all.
        rate = _sum([part], k, part.why.rule)
        shown.append(
            attrs.evolve(
                part.why,
                frequency=rate.frequency,
                confidence=rate.confidence,
                positive=rate.positive,
                negative=rate.negative,
            )
        )
    if rest:
        shown.append(attrs.evolve(_sum(rest, k, "instances").why(statement), omitted=len(rest)))
    return tuple(shown)
