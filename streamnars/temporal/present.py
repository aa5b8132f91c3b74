"""What holds now in a context.

Its recent events are set beside the timeless evidence for the length of one question, so that the
whole logic applies to them and nothing derived from them is left to go stale.
"""

import math
from collections.abc import Callable
from typing import Final

import attrs

from streamnars.memory.evidence import Amounts, Evidence, fixed
from streamnars.memory.proof import Proof
from streamnars.records.outputs import Why
from streamnars.rules.derivation import leaves
from streamnars.search.base import roots_of
from streamnars.search.explain import answer
from streamnars.search.inquiry import Inquiry
from streamnars.temporal.chronicle import Event
from streamnars.temporal.rates import Rate, Reading
from streamnars.temporal.timeline import Timeline
from streamnars.terms.parser import parse
from streamnars.terms.term import NEGATION, PREDICTIVE, Term
from streamnars.truth.measures import amount_of

# Answers a question from what the index holds, within what is left of an inquiry's budget.
Solver = Callable[[Inquiry, Term, int], list[Proof]]

REMEMBERED: Final = 256  # of a context's events, for one question
_HALF_LIVES: Final = 20.0


class Supposition:
    """Evidence on a statement for one question. `occurred` is None if it is only expected."""

    def __init__(self, statement: Term, rate: Rate, occurred: float | None) -> None:
        self.statement = statement
        self.rate = rate
        self.occurred = occurred
        self.events: list[Event] = []


def recent(last: Event | None) -> list[Event]:
    events: list[Event] = []
    while last is not None and len(events) < REMEMBERED:
        events.append(last)
        last = last.before
    return events


class Present:
    def __init__(self, timeline: Timeline, inquiry: Inquiry, solve: Solver) -> None:
        self._timeline = timeline
        self._inquiry = inquiry
        self._solve = solve
        self._memory = timeline.memory
        self._terms: dict[str, Term] = {}

    def term(self, text: str) -> Term:
        term = self._terms.get(text)
        if term is None:
            term = self._terms[text] = parse(self._memory.terms, text)
        return term

    def amount(self, event: Event, time: float) -> float:
        """What an event weighs as evidence about another time."""
        timeline = self._timeline
        half_lives = max(time - event.time, 0.0) / timeline.fade_s
        if half_lives > _HALF_LIVES or time - event.time >= self._memory.ageing.window_s:
            return 0.0
        return amount_of(event.confidence, self._memory.k) * math.pow(0.5, half_lives)

    def faded(self, events: list[Event], time: float | None) -> dict[Term, Supposition]:
        """The reports on each statement, pooled as at `time`, or else as at the last of them."""
        supposed = self._grouped(events)
        for supposition in supposed.values():
            at = supposition.events[0].time if time is None else time
            self._pool(supposition, [self.amount(e, at) for e in supposition.events], "events")
        return {term: each for term, each in supposed.items() if each.rate.amount > 0.0}

    def eternalized(self, events: list[Event]) -> dict[Term, Supposition]:
        """Each event is at most one unit of evidence on what holds at any time."""
        supposed = self._grouped(events)
        ageing, now = self._memory.ageing, self._timeline.calendar.now()
        for supposition in supposed.values():
            amounts = [e.confidence / ageing.growth(e.time, now) for e in supposition.events]
            self._pool(supposition, amounts, "eternalization")
        return supposed

    def _grouped(self, events: list[Event]) -> dict[Term, Supposition]:
        supposed: dict[Term, Supposition] = {}
        ageing, now = self._memory.ageing, self._timeline.calendar.now()
        for event in events:
            if ageing.expiry(event.time) <= now:
                continue
            statement = self.term(event.form.text)
            if statement.connector == NEGATION:
                statement = statement.parts[0]
            supposition = supposed.get(statement)
            if supposition is None:
                nothing = Rate(0.0, 0.0, self._memory.k, "")
                occurred = None if event.future else event.time
                supposition = supposed[statement] = Supposition(statement, nothing, occurred)
            supposition.events.append(event)
        return supposed

    def _pool(self, supposition: Supposition, amounts: list[float], rule: str) -> None:
        positive = negative = 0.0
        for event, amount in zip(supposition.events, amounts, strict=True):
            affirms = event.form.text == supposition.statement.text
            f = event.frequency if affirms else 1.0 - event.frequency
            positive += f * amount
            negative += (1.0 - f) * amount
        supposition.rate = Rate(positive, negative, self._memory.k, rule)

    def ask(
        self, supposed: dict[Term, Supposition], question: Term, limit: int, explained: bool
    ) -> list["Outlook"]:
        memory = self._memory
        index, readers = memory.index, memory.readers
        # No watch is woken, since all is put back as it was.
        watched, readers.by_term = readers.by_term, {}
        added: list[Evidence] = []
        covered: list[tuple[Evidence, Amounts, dict[float, Amounts] | None]] = []
        supposed = dict(supposed)
        try:
            for statement, supposition in list(supposed.items()):
                rate = supposition.rate
                amounts = Amounts(fixed(rate.positive), fixed(rate.negative), 0)
                held = index.evidence(statement)
                if amounts.is_empty() or (held is not None and not self._prevails(held, rate)):
                    del supposed[statement]
                elif held is None:
                    added.append(self._add(supposition, amounts))
                else:
                    covered.append((held, held.total, held.eras))
                    self._set(held, amounts, None)
            proofs = self._solve(self._inquiry, question, limit)
            return [self._outlook(proof, supposed, explained) for proof in proofs]
        finally:
            for evidence in added:
                evidence.alive = False
                index.remove(evidence)
            for evidence, total, eras in covered:
                self._set(evidence, total, eras)
            readers.by_term = watched

    def _prevails(self, timeless: Evidence, rate: Rate) -> bool:
        """A fresh report says more about now than any amount about all times."""
        fresh = rate.rule == "events" and rate.amount >= 0.5 * min(timeless.amount, self._memory.k)
        return fresh and not timeless.is_definition()

    def _add(self, supposition: Supposition, amounts: Amounts) -> Evidence:
        evidence = Evidence(supposition.statement, self._memory.ageing, self._memory.k)
        evidence.total = amounts
        evidence.measure()
        for event in supposition.events:
            name = event.evidence
            if name is not None and len(self._timeline.chronicle.by_id[name]) > 1:
                evidence.tie(name)
        if supposition.rate.rule != "events" and supposition.rate.rule != "eternalization":
            # Sequences and expectations are made of the same events as the other suppositions.
            evidence.tie(" derived")
        self._memory.index.add(evidence)
        return evidence

    def _set(self, held: Evidence, total: Amounts, eras: dict[float, Amounts] | None) -> None:
        held.total, held.eras = total, eras
        held.measure()
        self._memory.index.touch(held)

    def _outlook(
        self, proof: Proof, supposed: dict[Term, Supposition], explained: bool
    ) -> "Outlook":
        occurred: float | None = None
        expected = from_events = False
        roots = [root.statement for root in roots_of(proof)]
        for statement in roots or [leaf.statement for leaf in leaves(proof)]:
            supposition = supposed.get(statement)
            expected = expected or statement.connector == PREDICTIVE
            if supposition is not None:
                from_events = True
                if supposition.occurred is None:
                    expected = True
                elif occurred is None or supposition.occurred > occurred:
                    occurred = supposition.occurred
        found = answer(proof, explained, self._memory.k)
        own = supposed.get(proof.statement)
        by_text = {each.statement.text: each for each in supposed.values()} if explained else {}
        found = attrs.evolve(
            found,
            why=None if found.why is None else _relabelled(found.why, by_text),
            occurred=None if occurred is None else occurred - self._timeline.calendar.offset_s,
            delay=None if own is None else own.rate.delay_s,
        )
        return Outlook(Reading(proof.statement, found), from_events, expected)


class Outlook:
    """An answer, whether any event bears on it, and whether it is of something yet to come."""

    def __init__(self, reading: Reading, from_events: bool, expected: bool) -> None:
        self.reading = reading
        self.from_events = from_events
        self.expected = expected


def why_of(supposition: Supposition) -> Why:
    events = supposition.events
    return attrs.evolve(
        supposition.rate.why(supposition.statement.text),
        sources=tuple(sorted({e.source for e in events if e.source is not None}))[:20],
        evidence=tuple(sorted({e.evidence for e in events if e.evidence is not None}))[:20],
    )


def _relabelled(why: Why, supposed: dict[str, Supposition]) -> Why:
    if why.rule == "evidence" and why.statement in supposed:
        return why_of(supposed[why.statement])
    premises = tuple([_relabelled(premise, supposed) for premise in why.premises])
    return attrs.evolve(why, premises=premises)
