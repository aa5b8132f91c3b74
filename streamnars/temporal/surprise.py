"""Expectations that fail, and events that were very unlikely."""

from typing import Final

from streamnars.records.outputs import Surprise
from streamnars.settings.sections import TemporalSettings
from streamnars.temporal.chronicle import OPEN, Event, Trial
from streamnars.temporal.conditions import COVERED, OWN, Condition
from streamnars.temporal.counts import Calendar
from streamnars.temporal.form import sequence
from streamnars.temporal.patterns import instance, link_of
from streamnars.temporal.rates import Rate, Rates
from streamnars.temporal.told import ToldLinks
from streamnars.terms.table import TermTable

# An effect that nearly always follows was among the first that ever did.
_SCANNED: Final = 256
# An effect that follows almost anything is not one that the condition led anyone to expect.
_LEAST_EXCESS: Final = 0.1


class Surprises:
    def __init__(
        self,
        settings: TemporalSettings,
        terms: TermTable,
        calendar: Calendar,
        rates: Rates,
        told: ToldLinks,
    ) -> None:
        self._confident = float(settings.confident)
        self._unlikely = float(settings.unlikely)
        self._horizon_s = float(settings.horizon)
        self._terms = terms
        self._calendar = calendar
        self._rates = rates
        self._told = told
        # Each with the client that last told of its context.
        self.found: list[tuple[int, Surprise]] = []

    def check_deadline(self, event: Event, trials: list[Trial]) -> None:
        """Report each effect that some condition made likely, and that did not come."""
        if self._confident >= 1.0:
            return
        best: dict[str, tuple[Trial, str, Rate]] = {}
        for trial in trials:
            for key in self._likely(trial.condition):
                if not any(effect.form.under(trial.names) == key for effect in event.followers):
                    rate = self._rate(trial.condition, key)
                    if self._is_confident(rate):
                        effect = instance(self._terms, key, trial.names)
                        if effect not in best or rate.amount > best[effect][2].amount:
                            best[effect] = (trial, key, rate)
        for effect, (trial, key, rate) in best.items():
            if effect not in (event.missed or ()):
                self._report("missing", effect, trial, key, rate, event, self._horizon_s)
                self._excuse(event, effect)

    def _likely(self, condition: Condition) -> list[str]:
        """The effects worth reading in full."""
        keys = self._told.effects(condition.key)
        own = self._calendar.total(condition.counts.get(OWN))
        if own.settled >= self._rates.k * (2.0 * self._confident - 1.0) / (
            2.0 - 2.0 * self._confident
        ):
            least = own.settled * self._confident
            room = _SCANNED
            for key, count in condition.counts.items():
                room -= 1
                if room < 0:
                    break
                if self._calendar.weight(count) >= least and key != OWN and key != COVERED:
                    keys.append(key)
        return keys

    def _rate(self, condition: Condition, effect: str) -> Rate:
        return self._told.joined(condition.key, effect, self._rates.settled(condition, effect))

    def _is_confident(self, rate: Rate) -> bool:
        return (
            rate.expectation() >= self._confident
            and rate.excess() >= _LEAST_EXCESS
            and (rate.delay_s or 0.0) <= self._horizon_s
        )

    def _excuse(self, event: Event, effect: str) -> None:
        """The events that came meanwhile may expect the same effect. Once is enough to say it."""
        later = event.after
        for _ in range(_SCANNED):
            if later is None or later.state != OPEN or later.form.text == event.form.text:
                return
            later.missed = [*(later.missed or ()), effect]
            later = later.after

    def check_arrival(self, cause: Event, trials: list[Trial], effect: Event) -> None:
        """Report an event if it, and all that are as rare after `cause`, are unlikely together."""
        if effect.time - cause.time > self._horizon_s:
            return
        # The first is the widest: the general condition of the one event, if it has one.
        for trial in trials[:2]:
            condition = trial.condition
            key = effect.form.under(trial.names)
            if key is not None and len(condition.parts) == 1:
                if self._is_unlikely(condition, key) and not self._is_awaited(cause, effect):
                    rate = self._rates.coming_next(condition, key)
                    waited_s = effect.time - cause.time
                    self._report("unlikely", effect.form.text, trial, key, rate, cause, waited_s)
                return

    def _is_awaited(self, last: Event, effect: Event) -> bool:
        """Whether an earlier event made it likely, and something else merely came in between."""
        event = last.before
        for _ in range(_SCANNED):
            if event is None or event.state != OPEN or event.form.text == effect.form.text:
                break
            for trial in event.trials:
                key = effect.form.under(trial.names)
                if key is not None and self._rate(trial.condition, key).excess() >= _LEAST_EXCESS:
                    return True
            event = event.before
        return False

    def _is_unlikely(self, condition: Condition, key: str) -> bool:
        calendar, k = self._calendar, self._rates.k
        room = self._unlikely * (calendar.next(condition.counts.get(OWN)) + k) - k / 2.0
        hits = calendar.next(condition.counts.get(key))
        if hits > room or len(condition.counts) > _SCANNED:
            return False
        # What came once stands for what has yet to come, as Good and Turing reckon.
        rare = max(hits, 1.0)
        for other, count in condition.counts.items():
            weight = calendar.next(count)
            if weight <= rare and other != OWN:
                room -= weight
        return room >= 0.0

    def _report(
        self, kind: str, text: str, trial: Trial, key: str, rate: Rate, cause: Event, after_s: float
    ) -> None:
        terms, condition = self._terms, trial.condition
        surprise = Surprise(
            kind,
            text,
            sequence([instance(terms, part, trial.names) for part in condition.parts]),
            rate.answer(link_of(terms, condition.key, key).text, False),
            cause.time + after_s - self._calendar.offset_s,
            cause.context.name,
        )
        self.found.append((cause.context.client, surprise))
