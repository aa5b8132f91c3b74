"""A link's tally, read as a truth value."""

import math

from streamnars.memory.proof import Proof
from streamnars.records.outputs import Answer, Why
from streamnars.temporal.conditions import COVERED, OWN, Condition, Conditions
from streamnars.terms.term import Term
from streamnars.truth.measures import amount_of, confidence_of, expectation_of


class Rate:
    """Amounts of evidence for a statement, with the `rule` and `premises` that explain them."""

    def __init__(self, positive: float, negative: float, k: float, rule: str) -> None:
        self.positive = max(positive, 0.0)
        # A difference of floats can leave a trace where there were no misses.
        self.negative = negative if negative > 1e-10 * self.positive else 0.0
        self.amount = self.positive + self.negative
        self.frequency = self.positive / self.amount if self.amount > 0.0 else 0.5
        self.confidence = confidence_of(self.amount, k)
        self.rule = rule
        self.function: str | None = None
        self.premises: tuple[Why, ...] = ()
        self.delay_s: float | None = None
        self.base: float | None = None
        self.occurred: float | None = None

    def expectation(self) -> float:
        return expectation_of(self.frequency, self.confidence)

    def excess(self) -> float:
        """How far its expectation is above the base rate, taking that rate as the prior."""
        return self.confidence * (self.frequency - (self.base or 0.0))

    def why(self, text: str) -> Why:
        f, c = self.frequency, self.confidence
        return Why(
            text, self.rule, f, c, self.positive, self.negative, self.premises, self.function
        )

    def answer(self, text: str, explained: bool) -> Answer:
        f, c = self.frequency, self.confidence
        return Answer(
            text,
            f,
            c,
            self.expectation(),
            self.positive,
            self.negative,
            f * c,
            1.0 - (1.0 - f) * c,
            self.why(text) if explained else None,
            self.delay_s,
            self.base,
            self.occurred,
        )


def rate_of(frequency: float, confidence: float, k: float, rule: str) -> Rate:
    amount = amount_of(min(confidence, 1.0 - 1e-12), k)
    return Rate(frequency * amount, (1.0 - frequency) * amount, k, rule)


class Reading(Proof):
    """An answer that is worked out already, since what it rests on does not stay in memory."""

    def __init__(self, statement: Term, answer: Answer) -> None:
        super().__init__(statement)
        self.answer = answer
        self.frequency = answer.frequency
        self.confidence = answer.confidence
        self.amount = math.inf
        if answer.positive is not None and answer.negative is not None:
            self.amount = answer.positive + answer.negative


def mean_delay(sum_s: float, weight: float) -> float | None:
    return round(max(sum_s / weight, 0.0), 6) if weight > 0.0 else None


class Rates:
    def __init__(self, conditions: Conditions, k: float, sceptical: bool) -> None:
        self._conditions = conditions
        self._calendar = conditions.calendar
        self.k = k
        self._sceptical = sceptical

    def following(self, condition: Condition, effect: str) -> Rate:
        """With the effect's base rate."""
        rate = self.within_horizon(condition, effect)
        rate.base = self.base(effect)
        return rate

    def within_horizon(self, condition: Condition, effect: str) -> Rate:
        """A trial counts once its effect has come, or its deadline has passed without it."""
        own = self._calendar.total(condition.counts.get(OWN))
        hits = self._calendar.total(condition.counts.get(effect))
        misses = own.settled - hits.settled
        if self._sceptical and condition.acts:
            misses = own.weight - hits.weight
        rate = Rate(hits.weight, misses, self.k, "trials")
        rate.delay_s = mean_delay(hits.delay_s, hits.weight)
        return rate

    def settled(self, condition: Condition, effect: str) -> Rate:
        """By the trials whose deadline has passed, and no others."""
        trials = self._calendar.total(condition.counts.get(OWN)).settled
        hits = self._calendar.total(condition.counts.get(effect))
        rate = Rate(hits.settled, trials - hits.settled, self.k, "trials")
        rate.delay_s = mean_delay(hits.delay_s, hits.weight)
        rate.base = self.base(effect)
        return rate

    def coming_next(self, condition: Condition, effect: str) -> Rate:
        hits = self._calendar.total(condition.counts.get(effect))
        trials = self._calendar.total(condition.counts.get(OWN)).next
        rate = Rate(hits.next, trials - hits.next, self.k, "next trials")
        rate.delay_s = mean_delay(hits.next_delay_s, hits.next)
        return rate

    def base(self, effect: str) -> float:
        """The share of all events that the effect followed within the horizon."""
        conditions = self._conditions
        # The tally of a single event numbers its variables from 1, whatever a link calls them.
        single = conditions.by_key.get(effect) or conditions.by_key.get(
            effect.replace("$2", "$1").replace("$3", "$1")
        )
        if single is None:
            return 0.0
        events = min(
            self._calendar.total(conditions.anything.counts.get(OWN)).weight,
            float(conditions.learned - single.origin),
        )
        covered = self._calendar.total(single.counts.get(COVERED)).weight
        return min(max(covered / events, 0.0), 1.0) if events > 0.0 else 0.0
