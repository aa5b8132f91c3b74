"""What the trials, and what was told, say of one temporal statement."""

import attrs

from streamnars.memory.evidence import Evidence
from streamnars.memory.proof import Proof
from streamnars.memory.readers import ANY_TERM
from streamnars.rules.derivation import leaves
from streamnars.rules.unify import NOTHING, unify
from streamnars.search.explain import answer
from streamnars.search.inquiry import Inquiry
from streamnars.temporal.conditions import AGEING, TRIALS
from streamnars.temporal.form import Form, operation_of, sequence
from streamnars.temporal.patterns import generalized, keys_of, link_of, opened, steps
from streamnars.temporal.rates import Rate, Reading
from streamnars.temporal.recount import Recount
from streamnars.temporal.timeline import Timeline
from streamnars.terms.term import (
    HAS_BOUND,
    INHERITANCE,
    PARALLEL,
    PREDICTIVE,
    SEQUENCE,
    Term,
)
from streamnars.terms.variables import variables_in


class Links:
    """Serves one question."""

    def __init__(self, timeline: Timeline, inquiry: Inquiry, recount: Recount) -> None:
        self._timeline = timeline
        self._inquiry = inquiry
        self._recount = recount
        self._terms = inquiry.terms
        self._k = timeline.memory.k

    def judge(self, statement: Term, derived: Proof | None, explained: bool) -> Reading | None:
        """`derived` is what the logic makes of the told statements.

        A link with trials of its own is never revised with a derived or a general one, which may
        count the same events.
        """
        self._inquiry.read(ANY_TERM, AGEING)
        rate = self._own(statement)
        told = self._inquiry.evidence(statement)
        if rate.amount > 0.0 and not (told is not None and told.is_definition()):
            if statement.connector == PREDICTIVE:
                condition, effect = keys_of(self._terms, statement)
                rate = self._timeline.told.joined(condition, effect, rate)
            elif told is not None:
                rate = self._timeline.told.revised(told, rate)
            return Reading(statement, rate.answer(statement.text, explained))
        general = self._general(statement)
        if general is not None and (derived is None or general.confidence > derived.confidence):
            return Reading(statement, general.answer(statement.text, explained))
        if derived is None:
            return None
        found = answer(derived, explained, self._k)
        return Reading(statement, attrs.evolve(found, delay=self._delay(derived)))

    def _own(self, statement: Term) -> Rate:
        timeline = self._timeline
        rate = Rate(0.0, 0.0, self._k, "trials")
        condition, effect = statement.parts
        key, effect_key = keys_of(self._terms, statement)
        if statement.connector == PREDICTIVE and _is_tallied(condition, effect):
            self._inquiry.read(key, TRIALS)
            tallied = timeline.conditions.by_key.get(key)
            if tallied is not None:
                rate = timeline.rates.following(tallied, effect_key)
                # The tally of a sequence has only its occurrences with nothing in between.
                if len(tallied.parts) == 1 and rate.amount > 0.0:
                    return rate
        counted = self._recount.rate(statement)
        if counted.amount <= rate.amount + 1e-6:
            return rate
        if statement.connector == PREDICTIVE:
            counted.base = timeline.rates.base(effect_key)
        return counted

    def _general(self, statement: Term) -> Rate | None:
        """The most confident link with variables of which this one is an instance."""
        timeline = self._timeline
        candidates: list[tuple[str, Rate]] = []
        condition, effect = statement.parts
        if statement.connector == PREDICTIVE and not statement.variables:
            parts, names = generalized([Form(step) for step in steps(condition)])
            key, effect_key = sequence(parts), Form(effect).under(names)
            self._inquiry.read(key, TRIALS)
            tallied = timeline.conditions.by_key.get(key)
            if names and effect_key is not None and tallied is not None and _is_event(effect):
                rate = timeline.rates.following(tallied, effect_key)
                text = link_of(self._terms, key, effect_key).text
                candidates.append((text, timeline.told.joined(key, effect_key, rate)))
        for link, evidence in self._inquiry.told(statement.connector).items():
            if link.variables and link is not statement:
                if not self._inquiry.spend(1):
                    break
                if unify(opened(self._terms, link), statement, NOTHING):
                    candidates.append((link.text, timeline.told.rate(evidence)))
        best: Rate | None = None
        for text, rate in candidates:
            if rate.amount > (0.0 if best is None else best.amount):
                best = Rate(rate.positive, rate.negative, self._k, "instance")
                best.function, best.premises = "identity", (rate.why(text),)
                best.delay_s, best.base = rate.delay_s, rate.base
        return best

    def _delay(self, proof: Proof) -> float | None:
        """Delays add up along a chain of told links."""
        total = 0.0
        for leaf in leaves(proof):
            if not isinstance(leaf, Evidence) or proof.weak:
                return None
            if leaf.statement.connector == PREDICTIVE:
                delay_s = self._timeline.told.delays.get(leaf)
                if delay_s is None:
                    return None
                total += delay_s
        return total or None


def _is_event(effect: Term) -> bool:
    return (
        effect.connector != SEQUENCE and effect.connector != PARALLEL and not operation_of(effect)
    )


def _is_tallied(condition: Term, effect: Term) -> bool:
    """Whether the condition's tally, if it has one, credits effects of this shape."""
    if not _is_event(effect):
        return False
    if not effect.variables:
        return not condition.variables or not Form(effect).names
    return (
        effect.connector == INHERITANCE
        and not effect.parts[1].variables
        and all(condition.contains(variable) for variable in variables_in(effect, HAS_BOUND))
    )
