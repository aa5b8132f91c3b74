"""Finding where a pattern occurred in a history."""

from typing import Final

from streamnars.rules.unify import Bindings, unify
from streamnars.search.goals import as_goal
from streamnars.search.inquiry import Inquiry
from streamnars.temporal.chronicle import Event
from streamnars.temporal.form import anchor_of, operation_of
from streamnars.temporal.present import REMEMBERED, Present, recent
from streamnars.temporal.timeline import Timeline
from streamnars.terms.term import HAS_QUERY, NEGATION, PARALLEL, QUERY, Term
from streamnars.truth.measures import confidence_of

_WAYS: Final = 8
_SETTING_UP: Final = 100  # cycles, to set the events beside memory
_LIKELY: Final = 0.52


class Occurrence:
    """How some steps came to pass. Its truth is the intersection of theirs."""

    def __init__(self, bindings: Bindings, frequency: float, confidence: float) -> None:
        self.bindings = bindings
        self.frequency = frequency
        self.confidence = confidence
        self.events: list[Event] = []  # latest first; a step that was inferred has none

    def with_step(self, bindings: Bindings, frequency: float, confidence: float) -> "Occurrence":
        longer = Occurrence(bindings, self.frequency * frequency, self.confidence * confidence)
        longer.events = self.events
        return longer


class Occurrences:
    def __init__(self, timeline: Timeline, inquiry: Inquiry, present: Present) -> None:
        self._timeline = timeline
        self._inquiry = inquiry
        self._present = present
        self._terms = inquiry.terms
        self._inferred: dict[tuple[Term, Event | None], list[tuple[Term, float, float]]] = {}

    def fits(self, step: Term, event: Event, bindings: Bindings) -> list[Bindings]:
        if not step.variables & HAS_QUERY:
            return [bindings] if step.text == event.form.text else []
        anchor = anchor_of(step)
        if anchor and anchor != event.form.anchor:
            return []
        if step.connector == QUERY and event.form.operation:
            return []
        if not self._inquiry.spend(1):
            return []
        return unify(step, self._present.term(event.form.text), bindings)

    def at(self, step: Term, event: Event, bindings: Bindings) -> list[Bindings]:
        """As `fits`; but a parallel conjunction occurs at the last event of a moment."""
        if step.connector != PARALLEL:
            return self.fits(step, event, bindings)
        if event.after is not None and event.after.is_with(event):
            return []
        moment = [e for e in recent(event) if e is event or e.is_with(event)]
        ways = [bindings]
        for part in step.parts:
            ways = [w for way in ways for e in moment for w in self.fits(part, e, way)][:_WAYS]
        return ways

    def ending(
        self, steps: list[Term], last: Event | None, time: float, start: Occurrence, infer: bool
    ) -> list[Occurrence]:
        """The steps in order, the last of them at or before the event `last`, as seen at `time`.

        With `infer`, a step that no event matches may follow from the events and timeless evidence.
        """
        if not steps:
            return [start]
        step, earlier = steps[-1], steps[:-1]
        found: list[Occurrence] = []
        seen: set[str] = set()
        event = last
        for _ in range(REMEMBERED):
            if event is None or time - event.time > self._timeline.horizon_s or len(found) >= _WAYS:
                break
            text = event.form.text
            # A later report, for or against, takes the place of an earlier one.
            if f"(--,{text})" not in seen and (earlier or text not in seen):
                for way in self.at(step, event, start.bindings):
                    k = self._timeline.memory.k
                    faded = confidence_of(self._present.amount(event, time), k)
                    longer = start.with_step(way, event.frequency, faded)
                    longer.events = [*start.events, event]
                    found += self.ending(earlier, event.before, event.time, longer, infer)
            if step.connector == NEGATION and text == step.parts[0].text:
                break
            seen.add(text)
            event = event.before
        self._inquiry.spend(1 + len(seen) // 16)
        if infer and not found and not operation_of(step):
            for statement, f, c in self._infer(
                start.bindings.resolve(self._terms, step), last, time
            ):
                for way in unify(step, statement, start.bindings):
                    found += self.ending(earlier, last, time, start.with_step(way, f, c), infer)
        return found[:_WAYS]

    def _infer(
        self, step: Term | None, last: Event | None, time: float
    ) -> list[tuple[Term, float, float]]:
        question = as_goal(self._terms, step)
        if question is None or not self._inquiry.spend(_SETTING_UP):
            return []
        found = self._inferred.get((question, last))
        if found is None:
            found = self._inferred[question, last] = []
            since = time - self._timeline.horizon_s
            supposed = self._present.faded([e for e in recent(last) if e.time >= since], time)
            for outlook in self._present.ask(supposed, question, _WAYS, False):
                reading = outlook.reading
                if reading.answer.expectation > _LIKELY and not outlook.expected:
                    found.append((reading.statement, reading.frequency, reading.confidence))
        return found
