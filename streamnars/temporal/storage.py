"""Events, tallies and goals as plain data, and back. docs/state.md gives the format."""

import base64
import math
import zlib
from typing import Any

from streamnars.temporal.agent import Agent
from streamnars.temporal.chronicle import (
    GONE,
    NO_EVENTS,
    OPEN,
    UNDATED,
    WAITING,
    Context,
    Event,
    Trial,
)
from streamnars.temporal.conditions import Condition
from streamnars.temporal.counts import Count
from streamnars.temporal.form import sequence
from streamnars.temporal.goals import Desire
from streamnars.temporal.operations import Execution, Offer
from streamnars.temporal.timeline import Timeline
from streamnars.terms.parser import parse


def _finite(value: float) -> float | None:
    return None if math.isinf(value) else value


def _contexts(timeline: Timeline) -> list[Context]:
    return [*timeline.chronicle.dated.values(), *timeline.chronicle.undated.values()]


def _history(context: Context) -> list[Event]:
    events: list[Event] = []
    event = context.last
    while event is not None:
        events.append(event)
        event = event.before
    return events[::-1]


def capture(timeline: Timeline, agent: Agent) -> dict[str, Any]:
    chronicle, conditions, learner = timeline.chronicle, timeline.conditions, timeline.learner
    places = {event: place for place, event in enumerate(chronicle.events)}
    ranks = {item: rank for rank, item in enumerate(conditions.bag.items())}
    operations = agent.operations
    return {
        "settings": [timeline.horizon_s, learner.trials.breadth],
        "offset": timeline.calendar.offset_s,
        "counters": [timeline.arrived, timeline.late, learner.unsettled, conditions.learned],
        "forgot_at": conditions.forgot_at,
        "age": conditions.bag.age,
        "anything": _capture_counts(conditions.anything),
        "conditions": [_capture_condition(c, ranks[c]) for c in conditions.by_key.values()],
        "contexts": [
            [
                c.name,
                c.dated,
                _finite(c.lost_at),
                [_capture_event(e, places[e]) for e in _history(c)],
            ]
            for c in _contexts(timeline)
        ],
        "waiting": [[due, n, places[e]] for due, n, e in timeline.waiting if e.state == WAITING],
        "deadlines": [[due, places[e]] for due, e in learner.deadlines if e.state == OPEN],
        "marks": base64.b64encode(zlib.compress(chronicle.marks, 1)).decode(),
        "marked_at": _finite(chronicle.marked_at),
        "retracted": [[key[0], key[1]] for key in timeline.retracted],
        "delays": [[e.statement.text, s] for e, s in timeline.told.delays.items() if e.alive],
        "goals": [
            [context, d.text, d.frequency, d.confidence, _finite(d.until)]
            for context, held in agent.goals.by_context.items()
            for d in held.values()
        ],
        "passing": [[key[0], key[1]] for key in agent.goals.passing],
        "offers": [
            [o.name, o.explore, o.timeout_s, o.acts, o.rest, o.resting]
            for o in operations.offers.values()
        ],
        "executions": [
            [x.number, x.name, x.deadline, x.event.context.name, places.get(x.event)]
            for x in operations.pending.values()
        ],
        "agent": [
            agent.chance.state,
            operations.executed,
            operations.failed,
            operations.ever_offered,
        ],
    }


def _capture_counts(condition: Condition) -> list[list[Any]]:
    rows: list[list[Any]] = []
    for key, first in condition.counts.items():
        count: Count | None = first
        while count is not None:
            row = [count.weight, count.pending, count.next]
            rows.append([key, count.slot, *row, count.delay_s, count.next_delay_s])
            count = count.earlier
    return rows


def _capture_condition(c: Condition, rank: int) -> list[Any]:
    marks = [c.general, c.acts, c.born, c.origin, c.score, rank, c.varied, c.drift]
    return [c.parts, *marks, c.example, c.recent.copy(), _capture_counts(c)]


def _capture_event(e: Event, place: int) -> list[Any]:
    trials = [[t.condition.key, t.names, t.weight] for t in e.trials if t.condition.alive]
    report = [e.form.text, e.time, e.stamped, e.frequency, e.confidence, e.evidence, e.source]
    return [place, *report, e.future, e.state, e.number, e.due, e.crowded, e.missed, trials]


def restore_timeline(state: dict[str, Any], timeline: Timeline) -> dict[int, Event]:
    """Fill a new one, whose horizon, breadth and ageing are the state's. Return its events."""
    chronicle, conditions, learner = timeline.chronicle, timeline.conditions, timeline.learner
    timeline.calendar.offset_s = state["offset"]
    timeline.arrived, timeline.late, learner.unsettled, conditions.learned = state["counters"]
    conditions.forgot_at = state["forgot_at"]
    conditions.bag.decay(state["age"])
    _restore_counts(timeline, conditions.anything, state["anything"])
    ranked = [(row[6], _restore_condition(timeline, row)) for row in state["conditions"]]
    for _, condition in sorted(ranked, key=lambda pair: int(pair[0])):
        conditions.bag.place(condition)
    events: dict[int, Event] = {}
    for name, dated, lost_at, rows in state["contexts"]:
        context = Context(name, dated)
        context.lost_at = -math.inf if lost_at is None else lost_at
        for row in rows:
            events[row[0]] = _restore_event(timeline, context, row)
        _resume(timeline, context)
    for place in sorted(events):
        chronicle.events.move_to_end(events[place])
    for due, arrival, place in state["waiting"]:
        timeline.wait(events[place], due, arrival)
    learner.deadlines.extend([(due, events[place]) for due, place in state["deadlines"]])
    chronicle.marks = bytearray(zlib.decompress(base64.b64decode(state["marks"])))
    chronicle.marked_at = -math.inf if state["marked_at"] is None else state["marked_at"]
    for name, source in state["retracted"]:
        timeline.retracted[name, source] = None
    return events


def restore_delays(state: dict[str, Any], timeline: Timeline) -> None:
    for text, delay_s in state["delays"]:
        timeline.told.note(parse(timeline.memory.terms, text), delay_s)


def _restore_counts(timeline: Timeline, condition: Condition, rows: list[list[Any]]) -> None:
    for row in rows:
        count = timeline.conditions.open(condition, row[0], row[1])
        count.weight, count.pending, count.next, count.delay_s, count.next_delay_s = row[2:]


def _restore_condition(timeline: Timeline, row: list[Any]) -> Condition:
    condition = Condition(row[0], sequence(row[0]), row[1], row[2], row[3])
    condition.origin, condition.score = row[4:6]
    condition.varied, condition.drift, condition.example, recent, counts = row[7:]
    condition.recent = list(recent)
    timeline.conditions.admit(condition)
    _restore_counts(timeline, condition, counts)
    return condition


def _restore_event(timeline: Timeline, context: Context, row: list[Any]) -> Event:
    form = timeline.form_of(row[1])
    event = Event(form, context, row[2], row[3], row[4], row[5])
    event.evidence, event.source, event.future, event.state, event.number, event.due = row[6:12]
    event.crowded, event.missed, trials = row[12:]
    if event.state == OPEN:
        by_key = timeline.conditions.by_key
        event.trials = [Trial(by_key[key], names, weight) for key, names, weight in trials]
    timeline.chronicle.add(event)
    return event


def _resume(timeline: Timeline, context: Context) -> None:
    """Work out again what is kept only to be quick."""
    learned = [e for e in _history(context) if e.state != WAITING and e.state != UNDATED]
    opens = [place for place in range(len(learned)) if learned[place].state == OPEN]
    context.learned = learned[-1] if learned else None
    timeline.learner.find_moment(context)
    if opens:
        run = learned[opens[0] :]
        context.oldest_open = run[0]
        for event, followers in zip(run, timeline.learner.followers(run, None), strict=True):
            if event.state == OPEN:
                event.followers = NO_EVENTS if event.crowded else followers


def restore_agent(
    state: dict[str, Any], agent: Agent, events: dict[int, Event], timeline: Timeline
) -> None:
    goals, operations = agent.goals, agent.operations
    for context, text, frequency, confidence, until in state["goals"]:
        goals.add(
            context, Desire(text, frequency, confidence, math.inf if until is None else until)
        )
    for context, text in state["passing"]:
        goals.passing.move_to_end((context, text))
    for name, explore, timeout_s, acts, rest, resting in state["offers"]:
        offer = operations.offers[name] = Offer(name, 0, explore, timeout_s, acts)
        offer.rest, offer.resting = rest, resting
    for number, name, deadline, context, place in state["executions"]:
        event = events.get(place)
        if event is None:
            event = Event(timeline.form_of(name), Context(context, True), 0.0, False, 1.0, 0.0)
            event.state = GONE
        operations.start(Execution(number, name, event, deadline))
    agent.chance.state, operations.executed, operations.failed, operations.ever_offered = state[
        "agent"
    ]


def transfer(old: Timeline, new: Timeline) -> None:
    """Move the tallies to a timeline with another horizon, breadth or ageing.

    The events stay behind, since what they added could no longer be worked out again, and their
    open trials are given up. No trial gains weight on the way.
    """
    while old.chronicle.events:
        old.lose(old.chronicle.oldest())
    source, target = old.conditions, new.conditions
    new.calendar.offset_s = old.calendar.offset_s
    new.arrived, new.late, new.learner.unsettled = old.arrived, old.late, old.learner.unsettled
    new.chronicle.marks, new.chronicle.marked_at = old.chronicle.marks, old.calendar.now()
    target.learned, target.forgot_at = source.learned, source.forgot_at
    target.bag.decay(source.bag.age)
    _move_counts(old, new, source.anything, target.anything)
    for item in source.bag.items():
        assert isinstance(item, Condition)
        condition = Condition(item.parts, item.key, item.general, item.acts, item.born)
        condition.origin, condition.score = item.origin, item.score
        condition.example, condition.varied = item.example, item.varied
        target.admit(condition)
        target.bag.place(condition)
        _move_counts(old, new, item, condition)


def _move_counts(old: Timeline, new: Timeline, source: Condition, target: Condition) -> None:
    before, after, now = old.calendar, new.calendar, old.calendar.now()
    for key, slot, weight, _, following, delay_s, next_delay_s in _capture_counts(source):
        moved = after.slot(slot if before.ageing.applies else now)
        if not before.is_expired(slot) and not after.is_expired(moved):
            factor = after.ageing.growth(moved, now) / before.ageing.growth(slot, now)
            count = new.conditions.open(target, key, moved)
            count.weight += int(weight * factor)
            count.next += int(following * factor)
            count.delay_s += delay_s * factor
            count.next_delay_s += next_delay_s * factor
