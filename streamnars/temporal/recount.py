"""The trials of any temporal statement, counted afresh over the events held."""

from typing import Final

from streamnars.memory.readers import ANY_TERM
from streamnars.rules.unify import NOTHING, Bindings
from streamnars.search.inquiry import COUNTED_PER_CYCLE, Inquiry
from streamnars.temporal.chronicle import CLOSED, UNDATED, WAITING, Event
from streamnars.temporal.conditions import TRIALS
from streamnars.temporal.occurrences import Occurrence, Occurrences
from streamnars.temporal.patterns import opened, steps
from streamnars.temporal.rates import Rate, mean_delay
from streamnars.temporal.timeline import Timeline
from streamnars.terms.term import (
    CONCURRENT,
    CONCURRENT_EQUIVALENCE,
    PREDICTIVE,
    PREDICTIVE_EQUIVALENCE,
    RETROSPECTIVE,
    Term,
)

# Working out what held before an event takes a search, so it is done for only these many.
_INFERRED: Final = 16


class Recount:
    def __init__(self, timeline: Timeline, inquiry: Inquiry, occurrences: Occurrences) -> None:
        self._timeline = timeline
        self._inquiry = inquiry
        self._occurrences = occurrences
        self._k = timeline.memory.k
        self.is_partial = False  # whether the budget left some events out

    def rate(self, statement: Term) -> Rate:
        self._inquiry.read(ANY_TERM, TRIALS)
        subject, predicate = opened(self._inquiry.terms, statement).parts
        copula = statement.connector
        if copula != PREDICTIVE_EQUIVALENCE and copula != CONCURRENT_EQUIVALENCE:
            return self._count(subject, copula, predicate)
        # Either side without the other counts against an equivalence.
        forth, back = PREDICTIVE, RETROSPECTIVE
        if copula == CONCURRENT_EQUIVALENCE:
            forth = back = CONCURRENT
        one, other = self._count(subject, forth, predicate), self._count(predicate, back, subject)
        both = min(one.positive, other.positive)
        rate = Rate(both, one.negative + other.negative, self._k, "trials")
        rate.delay_s = one.delay_s
        return rate

    def _count(self, condition: Term, copula: int, effect: Term) -> Rate:
        timeline = self._timeline
        calendar, ageing = timeline.calendar, timeline.memory.ageing
        positive = negative = delay_s = 0.0
        for event, occurrence in self._trials(steps(condition)):
            weight = occurrence.frequency * occurrence.confidence
            weight /= ageing.growth(event.time, calendar.now())
            hit = self._effect(event, copula, steps(effect), occurrence.bindings)
            if hit is not None:
                positive += weight * hit.frequency
                negative += weight * (1.0 - hit.frequency)
                delay_s += weight * hit.frequency * abs(hit.time - event.time)
            elif self._inquiry.complete and self._is_settled(event, copula):
                negative += weight
        rate = Rate(positive, negative, self._k, "trials")
        rate.delay_s = None if copula == CONCURRENT else mean_delay(delay_s, positive)
        return rate

    def _trials(self, pattern: list[Term]) -> list[tuple[Event, Occurrence]]:
        """Latest first, so that a spent budget leaves out the oldest."""
        calendar = self._timeline.calendar
        ends: list[tuple[Event, Bindings]] = []
        found: list[tuple[Event, Occurrence]] = []
        # Half the budget is kept to settle the trials with.
        reserve = self._inquiry.cycles // 2
        for scanned, event in enumerate(reversed(self._timeline.chronicle.events), 1):
            if scanned % COUNTED_PER_CYCLE == 0:
                self._inquiry.spend(1)
                if self._inquiry.cycles < reserve:
                    self.is_partial = True
                    break
            if event.state != WAITING and event.state != UNDATED:
                for way in self._occurrences.at(pattern[-1], event, NOTHING)[:1]:
                    if not calendar.is_expired(calendar.slot(event.time)):
                        ends.append((event, way))
                        found += self._whole(pattern, event, way, False)
        if not found and len(ends) <= _INFERRED:
            for event, way in ends:
                found += self._whole(pattern, event, way, True)
        return found

    def _whole(
        self, pattern: list[Term], event: Event, way: Bindings, infer: bool
    ) -> list[tuple[Event, Occurrence]]:
        start = Occurrence(way, 1.0, 1.0)
        for whole in self._occurrences.ending(pattern[:-1], event.before, event.time, start, infer):
            # A trial weighs what its weakest event does, however long before the rest that came.
            strength = min([e.frequency * e.confidence for e in [event, *whole.events]])
            if len(whole.events) < len(pattern) - 1:
                strength = min(strength, whole.frequency * whole.confidence)
            return [(event, Occurrence(whole.bindings, 1.0, strength))]
        return []

    def _effect(
        self, cause: Event, copula: int, pattern: list[Term], bindings: Bindings
    ) -> Event | None:
        """The nearest occurrence of the effect."""
        for forward in (True, False):
            if copula == (RETROSPECTIVE if forward else PREDICTIVE):
                continue
            event = cause.after if forward else cause.before
            walked = 0
            while event is not None and abs(event.time - cause.time) <= self._timeline.horizon_s:
                if event.state == WAITING or (copula == CONCURRENT and not event.is_with(cause)):
                    break
                if walked % 8 == 0 and not self._inquiry.spend(1):
                    return None
                if copula == CONCURRENT or not event.is_with(cause):
                    for way in self._occurrences.at(pattern[-1], event, bindings):
                        if self._whole(pattern, event, way, False):
                            return event
                event, walked = event.after if forward else event.before, walked + 1
        return None

    def _is_settled(self, event: Event, copula: int) -> bool:
        """Whether an effect that was not found can no longer come, nor have been lost."""
        timeline = self._timeline
        if copula == PREDICTIVE:
            return event.state == CLOSED
        if copula == CONCURRENT:
            return event.time < timeline.calendar.now() and event.time > event.context.lost_at
        return event.time - event.context.lost_at > timeline.horizon_s
