"""Questions that involve time: about now, the past or the future, and about temporal links."""

from typing import Final

from streamnars.memory.proof import Proof
from streamnars.memory.readers import ANY_TERM
from streamnars.rules.unify import NOTHING
from streamnars.search.inquiry import Inquiry
from streamnars.temporal.chronicle import OPEN, WAITING, Event
from streamnars.temporal.conditions import AGEING, EVENTS, FADING, TRIALS
from streamnars.temporal.form import sequence
from streamnars.temporal.links import Links
from streamnars.temporal.occurrences import Occurrence, Occurrences
from streamnars.temporal.patterns import instance, link_of, opened, steps
from streamnars.temporal.present import Present, Solver, Supposition, recent
from streamnars.temporal.rates import Rate, Reading, rate_of
from streamnars.temporal.recount import Recount
from streamnars.temporal.shortlist import Shortlist
from streamnars.temporal.timeline import Timeline, place_of
from streamnars.temporal.trials import conditions_at, parts_of
from streamnars.terms.term import HAS_QUERY, PREDICTIVE, SEQUENCE, Term
from streamnars.truth.functions import TruthFunction

NOW: Final = "now"
PAST: Final = "past"
FUTURE: Final = "future"

_SPARE: Final = 5
_EXPECTING: Final = 32  # of a context's latest events, whose effects may be awaited


def is_temporal(statement: Term) -> bool:
    return statement.connector >= PREDICTIVE


def _by_excess(reading: Reading) -> tuple[float, float, str]:
    found = reading.answer
    excess = found.confidence * (found.frequency - (found.base_rate or 0.0))
    return -round(excess, 12), found.delay or 0.0, found.statement


def _by_recency(reading: Reading) -> tuple[bool, float]:
    return reading.frequency < 0.5, -(reading.answer.occurred or 0.0)


class Oracle:
    """Serves one question."""

    def __init__(
        self, timeline: Timeline, inquiry: Inquiry, solve: Solver, deduction: TruthFunction
    ) -> None:
        self._timeline = timeline
        self._inquiry = inquiry
        self._solve = solve
        self._deduction = deduction
        self._terms = inquiry.terms
        self._k = timeline.memory.k
        self.present = Present(timeline, inquiry, solve)
        self.occurrences = Occurrences(timeline, inquiry, self.present)

    def links(
        self, question: Term, context: str | None, limit: int, explained: bool
    ) -> list[Reading]:
        inquiry = self._inquiry
        recount = Recount(self._timeline, inquiry, self.occurrences)
        links = Links(self._timeline, inquiry, recount)
        derived: dict[Term, Proof] = {
            proof.statement: proof for proof in self._solve(inquiry, question, limit + _SPARE)
        }
        statements = [question]
        if question.variables & HAS_QUERY:
            learned = Shortlist(self._timeline, inquiry).of(question, limit + _SPARE)
            statements = list(dict.fromkeys([*learned, *derived]))
        judged = [links.judge(each, derived.get(each), explained) for each in statements]
        inquiry.complete = inquiry.complete and not recount.is_partial
        readings = sorted([each for each in judged if each is not None], key=_by_excess)
        if readings or not inquiry.told(PREDICTIVE):
            return readings[:limit]
        return self.ever(question, context, limit, explained)

    def at(
        self, question: Term, tense: str, context: str | None, limit: int, explained: bool
    ) -> list[Reading]:
        now = self._timeline.calendar.now()
        events = self._events(context)
        if tense == PAST:
            supposed = self.present.faded([event for event in events if not event.future], None)
        else:
            supposed = self.present.faded(events, now)
            self._expect(context, supposed, tense == FUTURE)
        self._sequences(question, context, None if tense == PAST else now, supposed)
        most = limit if tense == NOW else limit + len(supposed)
        outlooks = self.present.ask(supposed, question, most, explained)
        if tense == PAST:
            return sorted([o.reading for o in outlooks if not o.expected], key=_by_recency)[:limit]
        if any(outlook.from_events for outlook in outlooks):
            self._inquiry.read(ANY_TERM, FADING)
        return [o.reading for o in outlooks if tense == NOW or o.expected][:limit]

    def ever(
        self, question: Term, context: str | None, limit: int, explained: bool
    ) -> list[Reading]:
        """What the events say of a timeless question."""
        events = self._events(context)
        if not events:
            return []
        supposed = self.present.eternalized(events)
        self._sequences(question, context, None, supposed)
        outlooks = self.present.ask(supposed, question, limit, explained)
        return [outlook.reading for outlook in outlooks if outlook.from_events]

    def _events(self, context: str | None) -> list[Event]:
        """Latest first."""
        self._inquiry.read(place_of(context), EVENTS)
        self._inquiry.read(ANY_TERM, AGEING)
        chronicle = self._timeline.chronicle
        events = recent(chronicle.context(context, True).last)
        undated = recent(chronicle.context(context, False).last)
        return sorted(events + undated, key=lambda event: -event.time) if undated else events

    def _sequences(
        self,
        question: Term,
        context: str | None,
        time: float | None,
        supposed: dict[Term, Supposition],
    ) -> None:
        """Add the sequences that occurred, of those that the question or a told link names."""
        last = self._timeline.chronicle.context(context, True).last
        if last is None:
            return
        named = [question, *[link.parts[0] for link in self._inquiry.told(PREDICTIVE)]]
        for wanted in named:
            if wanted.connector == SEQUENCE and self._inquiry.spend(1):
                pattern = opened(self._terms, wanted)
                at = last.time if time is None else time
                start = Occurrence(NOTHING, 1.0, 1.0)
                for found in self.occurrences.ending(steps(pattern), last, at, start, False):
                    statement = found.bindings.resolve(self._terms, pattern)
                    if statement is not None and statement not in supposed:
                        rate = rate_of(found.frequency, found.confidence, self._k, "sequence")
                        supposed[statement] = Supposition(statement, rate, found.events[0].time)
                        supposed[statement].events = found.events

    def _expect(self, context: str | None, supposed: dict[Term, Supposition], only: bool) -> None:
        """Add the effects that open trials await, each by its most telling link.

        Links to one effect count the same events, so they are never pooled.
        """
        timeline = self._timeline
        best: dict[str, tuple[float, list[Event], str, str, Rate]] = {}
        come: set[str] = set()
        for event in recent(timeline.chronicle.context(context, True).last)[:_EXPECTING]:
            if event.state != OPEN and event.state != WAITING:
                break
            for run, key, names in conditions_at(event, timeline.horizon_s):
                self._inquiry.read(key, TRIALS)
                condition = timeline.conditions.by_key.get(key)
                if condition is not None and self._inquiry.spend(1 + len(condition.counts) // 4):
                    for effect_key in condition.effects():
                        rate = timeline.rates.following(condition, effect_key)
                        # The longer and the narrower must earn their place with more evidence.
                        telling = rate.excess() * rate.confidence**4
                        effect = instance(self._terms, effect_key, names) if telling > 0.0 else ""
                        if effect and effect not in come and telling > best.get(effect, (0.0,))[0]:
                            best[effect] = (telling, run, key, effect_key, rate)
            come.add(event.form.text)
        for effect, (_, run, key, effect_key, link) in best.items():
            statement = self.present.term(effect)
            expected = self._deduced(run, link_of(self._terms, key, effect_key).text, link)
            seen = supposed.get(statement)
            if only or seen is None or seen.rate.confidence < expected.confidence:
                supposed[statement] = Supposition(statement, expected, None)

    def _deduced(self, run: list[Event], text: str, link: Rate) -> Rate:
        frequency = min([event.frequency for event in run])
        condition = rate_of(frequency, min([event.confidence for event in run]), self._k, "events")
        f, c, _ = self._deduction.measure(
            link.frequency, link.confidence, condition.frequency, condition.confidence, self._k
        )
        rate = rate_of(f, c, self._k, "detachment")
        rate.function = self._deduction.name
        rate.premises = (link.why(text), condition.why(sequence(parts_of(run, []))))
        if link.delay_s is not None:
            waited_s = self._timeline.calendar.now() - run[-1].time
            rate.delay_s = max(round(link.delay_s - waited_s, 6), 0.0)
        return rate
