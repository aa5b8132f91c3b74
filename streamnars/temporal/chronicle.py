"""The events held: a history for each context, and one bound on them all."""

import math
import zlib
from collections import OrderedDict
from typing import Final

from streamnars.temporal.conditions import Condition
from streamnars.temporal.form import Form

WAITING: Final = 0  # for later arrivals to take their places before it
OPEN: Final = 1
CLOSED: Final = 2
UNDATED: Final = 3  # in the past or the future, so it takes part in no trial
GONE: Final = 4

_MARK_BYTES: Final = 1 << 17


class Trial:
    """One occurrence of a condition. `names` are what the variables of a general one stand for."""

    def __init__(self, condition: Condition, names: list[str], weight: int) -> None:
        self.condition = condition
        self.names = names
        self.weight = weight


class Event:
    """`stamped` says that it came with its own time, so that an equal time means "at once"."""

    def __init__(
        self,
        form: Form,
        context: "Context",
        time: float,
        stamped: bool,
        frequency: float,
        confidence: float,
    ) -> None:
        self.form = form
        self.context = context
        self.time = time
        self.stamped = stamped
        self.frequency = frequency
        self.confidence = confidence
        self.evidence: str | None = None
        self.source: str | None = None
        self.future = False
        self.state: int = WAITING
        self.number = 0  # in the order of learning
        self.due = 0.0  # when it is to be learned, and after that when its trials end
        self.before: Event | None = None
        self.after: Event | None = None
        # While it is open: its trials, and the first of each kind of event that has followed it.
        self.trials: list[Trial] = NO_TRIALS
        self.followers: list[Event] = NO_EVENTS
        self.crowded = False  # too many kinds followed, so its trials were given up
        self.missed: list[str] | None = None  # effects whose absence is reported already

    def is_with(self, other: "Event") -> bool:
        return self.stamped and other.stamped and self.time == other.time


# Shared by the many events that have none. They are replaced, never added to.
NO_TRIALS: Final[list[Trial]] = []
NO_EVENTS: Final[list[Event]] = []


class Context:
    def __init__(self, name: str | None, dated: bool) -> None:
        self.name = name
        self.dated = dated
        self.client = 0  # that told of it last, and hears of its surprises
        self.last: Event | None = None
        self.learned: Event | None = None  # the last that is not waiting
        self.oldest_open: Event | None = None
        self.lost_at = -math.inf  # the time of the last event that the bound pushed out
        # The kinds of event in the last learned moment, and the event before that moment.
        self.moment: set[str] | None = None
        self.prior: Event | None = None


class Chronicle:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.events: OrderedDict[Event, None] = OrderedDict()
        self.dated: dict[str | None, Context] = {}
        self.undated: dict[str | None, Context] = {}
        self.by_id: dict[str, dict[str, Event]] = {}
        self.by_source: dict[str, dict[Event, None]] = {}
        # A bit for each source with events that are no longer held. Names may share a bit, which
        # can refuse a retraction but never makes one wrong.
        self.marks = bytearray()
        self.marked_at = -math.inf

    def context(self, name: str | None, dated: bool) -> Context:
        """Its history, which is held from its first event on."""
        return (self.dated if dated else self.undated).get(name) or Context(name, dated)

    def add(self, event: Event) -> None:
        context = event.context
        before = context.last
        if before is None:
            (self.dated if context.dated else self.undated)[context.name] = context
        while before is not None and before.time > event.time:
            event.after, before = before, before.before
        event.before = before
        if before is not None:
            before.after = event
        if event.after is None:
            context.last = event
        else:
            event.after.before = event
        self.events[event] = None
        if event.evidence is not None:
            self.by_id.setdefault(event.evidence, {})[event.form.text] = event
        if event.source is not None:
            self.by_source.setdefault(event.source, {})[event] = None

    def remove(self, event: Event) -> None:
        context, before, after = event.context, event.before, event.after
        if before is not None:
            before.after = after
        if after is not None:
            after.before = before
        else:
            context.last = before
        if context.learned is event:
            context.learned = before
        if context.prior is event:
            context.prior = before
        if context.oldest_open is event:
            context.oldest_open = after if after is not None and after.state == OPEN else None
        if context.last is None:
            del (self.dated if context.dated else self.undated)[context.name]
        event.before = event.after = None
        event.trials, event.followers, event.state = NO_TRIALS, NO_EVENTS, GONE
        del self.events[event]
        if event.evidence is not None:
            told = self.by_id[event.evidence]
            del told[event.form.text]
            if not told:
                del self.by_id[event.evidence]
        if event.source is not None:
            heard = self.by_source[event.source]
            del heard[event]
            if not heard:
                del self.by_source[event.source]

    def oldest(self) -> Event:
        """The next to go. A history is shortened from its start, whichever event came first."""
        event = next(iter(self.events))
        while event.before is not None:
            event = event.before
        return event

    def lose(self, event: Event) -> None:
        """Let go of an event, though what was learned from it stays."""
        event.context.lost_at = event.time
        if event.source is not None and event.context.dated:
            if not self.marks:
                self.marks = bytearray(_MARK_BYTES)
            code = _code(event.source)
            self.marks[code // 8] |= 1 << code % 8
            self.marked_at = max(self.marked_at, event.time)
        self.remove(event)

    def has_lost(self, source: str) -> bool:
        code = _code(source)
        return bool(self.marks) and bool(self.marks[code // 8] & 1 << code % 8)


def _code(source: str) -> int:
    return zlib.crc32(source.encode()) % (8 * _MARK_BYTES)
