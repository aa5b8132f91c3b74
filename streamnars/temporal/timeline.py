"""Where events come in: their place in time, their bounds, and taking them out again."""

import math
from collections import OrderedDict
from typing import Final

from sortedcontainers import SortedList

from streamnars.errors import InputError, span
from streamnars.memory.clock import LIVE
from streamnars.memory.memory import Memory
from streamnars.memory.readers import ANY_TERM
from streamnars.settings.sections import Config
from streamnars.temporal.chronicle import GONE, UNDATED, WAITING, Chronicle, Context, Event
from streamnars.temporal.conditions import AGEING, EVENTS, FADING, TRIALS, Conditions
from streamnars.temporal.counts import Calendar
from streamnars.temporal.form import Form
from streamnars.temporal.learner import Learner
from streamnars.temporal.rates import Rates
from streamnars.temporal.surprise import Surprises
from streamnars.temporal.told import ToldLinks
from streamnars.temporal.trials import LONGEST
from streamnars.terms.parser import parse
from streamnars.terms.term import NEGATION, Term

_LEAST_HELD: Final = 10_000
_LINKS_PER_CONCEPT: Final = 2
_RETRACTIONS_KEPT: Final = 10_000
_FORMS_KEPT: Final = 20_000


def place_of(context: str | None) -> str:
    """The name under which watches read a context. It is no term's."""
    return f" {context or ''}"


class Timeline:
    def __init__(self, config: Config, memory: Memory) -> None:
        settings = config.temporal
        self.memory = memory
        self.horizon_s = float(settings.horizon)
        self.lateness_s = float(settings.lateness)
        self.fade_s = float(settings.fade or settings.horizon / 4)
        self.calendar = Calendar(memory.ageing)
        self.chronicle = Chronicle(settings.events or max(memory.capacity, _LEAST_HELD))
        links = settings.links or max(_LINKS_PER_CONCEPT * memory.capacity, _LEAST_HELD)
        self.conditions = Conditions(self.calendar, memory.readers, links)
        self.rates = Rates(self.conditions, memory.k, config.goal.sceptical)
        self.told = ToldLinks(memory, self.horizon_s)
        self.surprises = Surprises(settings, memory.terms, self.calendar, self.rates, self.told)
        self.learner = Learner(
            self.chronicle, self.conditions, self.surprises, self.horizon_s, settings.breadth
        )
        self.waiting: SortedList[tuple[float, int, Event]] = SortedList()
        self.next_ready = math.inf
        self.arrived = 0
        self.late = 0
        # The latest ids and sources taken out, so that retracting one again is no error.
        self.retracted: OrderedDict[tuple[str | None, str | None], None] = OrderedDict()
        self._forms: dict[str, Form] = {}
        # In this long, fading moves a confidence by less than a watch's threshold.
        self._fade_step_s = 4.0 * self.fade_s * config.watch.threshold
        self._faded_at = -math.inf
        self._aged_slot = 0.0

    def form(self, statement: Term) -> Form:
        form = self._forms.get(statement.text)
        if form is None:
            if len(self._forms) >= _FORMS_KEPT:
                self._forms.clear()
            form = self._forms[statement.text] = Form(statement)
        return form

    def form_of(self, text: str) -> Form:
        return self._forms.get(text) or self.form(parse(self.memory.terms, text))

    def has_counted(self, evidence_id: str | None, statement: Term) -> bool:
        """Whether that id has told of the statement, for it or against."""
        told = None if evidence_id is None else self.chronicle.by_id.get(evidence_id)
        if told is None:
            return False
        text = (statement.parts[0] if statement.connector == NEGATION else statement).text
        return text in told or f"(--,{text})" in told

    def check_on_time(self, name: str | None, time: float) -> None:
        """Refuse an event whose place is taken. `time` is the clock's, and not after now.

        A wall clock is always ahead of an event's own time, so there only its context decides.
        """
        clock = self.memory.ageing.clock
        context = self.chronicle.dated.get(name)
        behind_s = 0.0 if clock.mode == LIVE else clock.now - time
        too_late = behind_s > self.lateness_s
        if context is not None and context.learned is not None:
            passed_s = context.learned.time - (time + self.calendar.offset_s)
            too_late = too_late or passed_s > 0.0
            behind_s = max(behind_s, passed_s)
        if too_late:
            self.late += 1
            raise InputError(
                f"this event is {span(behind_s)} late, so it was not learned from; put the "
                f"events in time order, or raise temporal.lateness from {self.lateness_s:g}"
            )

    def add(self, event: Event) -> None:
        """Hold an event. `advance` and `make_room` must follow."""
        chronicle = self.chronicle
        if not event.context.dated:
            event.state = UNDATED
        chronicle.add(event)
        self.arrived += 1
        if event.state == WAITING:
            live = self.memory.ageing.clock.mode == LIVE
            event.due = (self.calendar.now() if live else event.time) + self.lateness_s
            if self.lateness_s:
                self.wait(event, event.due, self.arrived)
            else:
                self._learn_up_to(event)
        self._touch(event.context)

    def wait(self, event: Event, due: float, arrival: int) -> None:
        self.waiting.add((due, arrival, event))
        self.next_ready = min(self.next_ready, due)

    def _learn_up_to(self, event: Event) -> None:
        first = event
        while first.before is not None and first.before.state == WAITING:
            first = first.before
        while event.state == WAITING:
            first.due = event.due
            self.learner.learn(first)
            first = first.after or event

    def advance(self) -> None:
        """Learn from the events that have waited long enough, and end the trials that are due."""
        now, learner = self.calendar.now(), self.learner
        held = len(learner.deadlines)
        # An event exactly as late as is allowed must still find its place free.
        while self.next_ready < now:
            due, _, event = self.waiting.pop(0)
            self.next_ready = self.waiting[0][0] if self.waiting else math.inf
            learner.close_due(due)
            self._learn_up_to(event)
            held = -1
        learner.close_due(now)
        if len(learner.deadlines) != held:
            self.memory.readers.touch(ANY_TERM, TRIALS)

    def make_room(self) -> None:
        chronicle = self.chronicle
        while len(chronicle.events) > chronicle.limit:
            self.lose(chronicle.oldest())
        self.conditions.make_room()
        # Events that were pushed out while they waited must not pile up here.
        if self.next_ready != math.inf and len(self.waiting) > 2 * chronicle.limit:
            self.waiting = SortedList([each for each in self.waiting if each[2].state == WAITING])

    def is_overfull(self) -> bool:
        return len(self.chronicle.events) > self.chronicle.limit or self.conditions.is_overfull()

    def lose(self, event: Event) -> None:
        if event.state == WAITING:
            self._learn_up_to(event)
        self.learner.give_up(event)
        self.chronicle.lose(event)
        self._touch(event.context)

    def age(self) -> None:
        """Wake the watches that the mere passing of time may have moved."""
        readers, now = self.memory.readers, self.calendar.now()
        if now >= self._faded_at + self._fade_step_s:
            self._faded_at = now
            readers.touch(ANY_TERM, FADING)
        slot = self.calendar.slot(now)
        if slot != self._aged_slot:
            self._aged_slot = slot
            readers.touch(ANY_TERM, AGEING)

    def due(self) -> float:
        """The next time on the clock at which something here changes by itself."""
        due = self.learner.deadlines[0][0] if self.learner.deadlines else math.inf
        due = min(due, self.next_ready)
        read = self.memory.readers.by_term.get(ANY_TERM, {})
        if FADING in read:
            due = min(due, max(self._faded_at + self._fade_step_s, self.calendar.now()))
        if AGEING in read:
            due = min(due, self.calendar.next_expiry())
        return due - self.calendar.offset_s

    def told_by(self, evidence_id: str | None, source: str | None) -> list[Event]:
        """The events to retract. It raises if not all that they taught can be taken out."""
        chronicle = self.chronicle
        if evidence_id is not None:
            events = list(chronicle.by_id.get(evidence_id, {}).values())
        else:
            events = list(chronicle.by_source.get(source or "", {}))
        lost = source is not None and chronicle.has_lost(source)
        if (lost and not self._has_expired(chronicle.marked_at)) or not all(
            self._is_whole(event) for event in events
        ):
            raise InputError(
                f"the events of {evidence_id or source!r} are too old to take out exactly, so "
                f"nothing was retracted: the last {chronicle.limit} are held (temporal.events)"
            )
        return events

    def _has_expired(self, time: float) -> bool:
        return self.calendar.is_expired(self.calendar.slot(time))

    def _is_whole(self, event: Event) -> bool:
        """Whether all the events are held whose trials it had a part in."""
        context = event.context
        if context.lost_at == -math.inf or not context.dated:
            return True
        before = event.before
        near = event.time - context.lost_at <= LONGEST * self.horizon_s
        return before is not None and not near

    def was_retracted(self, evidence_id: str | None, source: str | None) -> bool:
        return (evidence_id, source) in self.retracted

    def retract(self, events: list[Event], evidence_id: str | None, source: str | None) -> None:
        if events:
            self.erase(events)
            self.retracted[evidence_id, source] = None
            if len(self.retracted) > _RETRACTIONS_KEPT:
                self.retracted.popitem(last=False)

    def erase(self, events: list[Event]) -> None:
        learned: dict[Context, list[Event]] = {}
        # The order decides which emptied links are dropped, and must survive a snapshot.
        for event in sorted(events, key=lambda event: event.number):
            self._touch(event.context)
            if event.state == WAITING or event.state == UNDATED:
                self.chronicle.remove(event)
            elif event.state != GONE:
                learned.setdefault(event.context, []).append(event)
        for context, some in learned.items():
            self.learner.erase(context, some)

    def clear(self) -> None:
        for event in list(self.chronicle.events):
            self._touch(event.context)
            self.chronicle.remove(event)
        for condition in list(self.conditions.by_key.values()):
            self.conditions.forget(condition)
        self.conditions.anything.counts.clear()
        self.chronicle.marks = bytearray()
        self.waiting.clear()
        self.next_ready = math.inf
        self.learner.deadlines.clear()

    def _touch(self, context: Context) -> None:
        readers = self.memory.readers
        if readers.by_term:
            readers.touch(place_of(context.name), EVENTS)
            readers.touch(ANY_TERM, TRIALS)
