"""The learned links that might answer an open question, most telling first."""

import heapq
import math
from typing import Final

from streamnars.memory.readers import ANY_TERM
from streamnars.rules.unify import NOTHING, unify
from streamnars.search.inquiry import Inquiry
from streamnars.temporal.conditions import OWN, TRIALS, Condition
from streamnars.temporal.form import Form, anchor_of, sequence
from streamnars.temporal.patterns import closed, generalized, keys_of, link_of, opened, steps
from streamnars.temporal.rates import Rate
from streamnars.temporal.timeline import Timeline
from streamnars.temporal.trials import is_brief
from streamnars.terms.parser import parse
from streamnars.terms.term import (
    CONCURRENT,
    CONCURRENT_EQUIVALENCE,
    HAS_BOUND,
    HAS_QUERY,
    PREDICTIVE,
    QUERY,
    RETROSPECTIVE,
    Term,
)
from streamnars.terms.variables import normalize

_LINKS_PER_CYCLE: Final = 8
_LEAST_TO_STAND_OUT: Final = 2.5


def _divergence(rate: Rate, usual: float) -> float:
    """The log of how much likelier its trials are under its own frequency than under another."""
    usual = min(max(usual, 0.01), 0.99)
    f, total = rate.frequency, 0.0
    if f > 0.0:
        total += rate.positive * math.log(f / usual)
    if f < 1.0:
        total += rate.negative * math.log((1.0 - f) / (1.0 - usual))
    return total


def _is_of_one_thing(condition: Condition) -> bool:
    """Whether it is general in form only, so that its specific twin says the same."""
    return condition.general and not condition.varied and not is_brief(condition)


class Shortlist:
    def __init__(self, timeline: Timeline, inquiry: Inquiry) -> None:
        self._timeline = timeline
        self._inquiry = inquiry
        self._terms = inquiry.terms
        self._by_key = timeline.conditions.by_key
        # Among so many conditions, some differ from the rest by chance alone.
        self._bar = math.log(len(self._by_key) + 1.0) + 2.0
        self._bases: dict[str, float] = {}
        self._frequencies: dict[Condition, dict[str, float]] = {}

    def of(self, question: Term, count: int) -> list[Term]:
        copula = question.connector
        if copula == CONCURRENT or copula == CONCURRENT_EQUIVALENCE:
            return self._concurrent(question, count)
        cause, effect = question.parts[::-1] if copula == RETROSPECTIVE else question.parts
        ranked = self._ranked(self._conditions(cause), effect, cause.connector == QUERY)
        found: dict[Term, None] = {}
        while ranked and len(found) < count and self._inquiry.spend(4):
            _, key, effect_key = heapq.heappop(ranked)
            link = link_of(self._terms, key, effect_key)
            sides = list(link.parts[::-1] if copula == RETROSPECTIVE else link.parts)
            if not cause.variables & HAS_QUERY and len(steps(cause)) > len(steps(link.parts[0])):
                # Only its last step has a tally. The whole sequence is recounted when it is judged.
                whole = self._terms.statement(cause, PREDICTIVE, link.parts[1])
                if whole is not None and copula == PREDICTIVE and not link.variables:
                    sides = list(whole.parts)
            self._offer(question, self._terms.compound(copula, sides), found)
        return list(found)

    def _offer(self, question: Term, link: Term | None, found: dict[Term, None]) -> None:
        """Add the link if it fits the question, or else the instance of it that does."""
        terms = self._terms
        link = None if link is None else normalize(terms, link)
        if link is None:
            return
        if unify(question, link, NOTHING):
            found[link] = None
        elif link.variables and not question.variables & HAS_BOUND:
            pattern = opened(terms, link)
            for way in unify(question, pattern, NOTHING):
                found[closed(terms, way.resolve(terms, pattern) or pattern)] = None

    def _conditions(self, cause: Term) -> list[Condition]:
        if cause.variables & HAS_QUERY:
            self._inquiry.read(ANY_TERM, TRIALS)
            # The general ones first, so that a short budget still reaches them.
            held = self._by_key.values()
            return [c for c in held if c.general] + [c for c in held if not c.general]
        keys: list[str] = []
        for part in (cause, steps(cause)[-1]):
            pair = self._terms.statement(part, PREDICTIVE, part)
            keys += [] if pair is None else [keys_of(self._terms, pair)[0]]
            keys.append(sequence(generalized([Form(step) for step in steps(part)])[0]))
        for key in keys:
            self._inquiry.read(key, TRIALS)
        return [self._by_key[key] for key in dict.fromkeys(keys) if key in self._by_key]

    def _ranked(
        self, conditions: list[Condition], wanted: Term, any_cause: bool
    ) -> list[tuple[float, str, str]]:
        """Where any cause will do, those are left out that say no more than another."""
        ranked: list[tuple[float, str, str]] = []
        anchor = anchor_of(wanted)
        ending = f" --> {anchor}>"
        reserve = self._inquiry.cycles // 2
        for condition in conditions:
            if self._inquiry.cycles < reserve:
                self._inquiry.complete = False
                break
            brief = any_cause and is_brief(condition)
            trials = self._timeline.calendar.weight(condition.counts.get(OWN))
            if brief and trials < _LEAST_TO_STAND_OUT:
                continue
            twin, names = self._twin(condition) if any_cause else (None, [])
            if twin is not None and trials < _LEAST_TO_STAND_OUT:
                continue
            if any_cause and not wanted.variables & HAS_BOUND and _is_of_one_thing(condition):
                continue
            self._inquiry.spend(1 + len(condition.counts) // _LINKS_PER_CYCLE)
            for effect in condition.effects():
                if not anchor or effect == anchor or effect.endswith(ending):
                    rate = self._rate(condition, effect)
                    if (
                        rate.positive > 0.0
                        and (not brief or self._improves(condition, effect, rate))
                        and (twin is None or self._differs(twin, names, effect, rate))
                    ):
                        ranked.append((-rate.excess(), condition.key, effect))
        heapq.heapify(ranked)
        return ranked

    def _rate(self, condition: Condition, effect: str) -> Rate:
        rate = self._timeline.rates.within_horizon(condition, effect)
        rate.base = self._bases.get(effect)
        if rate.base is None:
            rate.base = self._bases[effect] = self._timeline.rates.base(effect)
        return rate

    def _usual(self, condition: Condition, effect: str) -> float:
        """The frequency of a link that many narrower ones are held against."""
        known = self._frequencies.get(condition)
        if known is None:
            known = self._frequencies[condition] = {}
        if effect not in known:
            known[effect] = self._timeline.rates.within_horizon(condition, effect).frequency
        return known[effect]

    def _twin(self, condition: Condition) -> tuple[Condition | None, list[str]]:
        """The general condition of a specific one, if it has had trials with other names."""
        if condition.general or " --> " not in condition.key:
            return None, []
        parts, names = generalized([self._timeline.form_of(part) for part in condition.parts])
        twin = self._by_key.get(sequence(parts))
        return (twin if twin is not None and twin.varied else None), names

    def _differs(self, twin: Condition, names: list[str], effect: str, rate: Rate) -> bool:
        general = self._timeline.form_of(effect).under(names)
        return general is None or _divergence(rate, self._usual(twin, general)) > self._bar

    def _improves(self, condition: Condition, effect: str, rate: Rate) -> bool:
        """Whether a sequence says more than each shorter condition in it."""
        parts = condition.parts
        if _divergence(rate, rate.base or 0.0) <= self._bar:
            return False
        for key in [*parts, sequence(parts[1:]), sequence(parts[:-1])]:
            shorter = self._by_key.get(key)
            if shorter is not None:
                usual = self._usual(shorter, effect)
                if rate.frequency <= usual or _divergence(rate, usual) <= self._bar:
                    return False
        return True

    def _concurrent(self, question: Term, count: int) -> list[Term]:
        """The pairs that most often came at once."""
        self._inquiry.read(ANY_TERM, TRIALS)
        anchors = [anchor_of(side) for side in question.parts]
        pairs: dict[tuple[str, str], int] = {}
        reserve = self._inquiry.cycles // 2
        for event in reversed(self._timeline.chronicle.events):
            other = event.before
            while other is not None and other.is_with(event) and self._inquiry.cycles >= reserve:
                self._inquiry.spend(1)
                for one, two in ((event.form, other.form), (other.form, event.form)):
                    if anchors[0] in ("", one.anchor) and anchors[1] in ("", two.anchor):
                        for pair in {(one.shape, two.under(one.names)), (one.text, two.text)}:
                            if pair[1] is not None and pair[0] != pair[1]:
                                pairs[pair[0], pair[1]] = pairs.get((pair[0], pair[1]), 0) + 1
                other = other.before
        found: dict[Term, None] = {}
        for _, first, second in sorted([(-n, pair[0], pair[1]) for pair, n in pairs.items()]):
            if len(found) >= count or not self._inquiry.spend(4):
                break
            sides = parse(self._terms, f"<{first} =|> {second}>").parts
            self._offer(question, self._terms.compound(question.connector, list(sides)), found)
        return list(found)
