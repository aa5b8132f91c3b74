"""The records that bear on time: events, goals, operations and their results."""

import math
from typing import Final

from streamnars import limits
from streamnars.control import intake
from streamnars.errors import InputError
from streamnars.memory.clock import LOGICAL
from streamnars.records.inputs import Operation, Tell, Want
from streamnars.temporal.chronicle import Event
from streamnars.temporal.form import operation_of
from streamnars.temporal.goals import Desire
from streamnars.temporal.operations import Offer
from streamnars.temporal.oracle import FUTURE
from streamnars.temporal.timeline import Timeline
from streamnars.terms.parser import parse
from streamnars.terms.table import TermTable
from streamnars.terms.term import ATOM, EXT_SET, NEGATION, PARALLEL, SEQUENCE, Term
from streamnars.truth import measures

# An event is not revised for good, so it cannot be a definition. It may come very close.
_SUREST: Final = 1.0 - 1e-9


def check_event(statement: Term) -> None:
    """A link of four such events must still be a statement within the limits."""
    if statement.depth > limits.EVENT_NESTING or len(statement.text) > limits.EVENT_LENGTH:
        raise InputError(
            f"an event may nest {limits.EVENT_NESTING} deep, "
            f"and have {limits.EVENT_LENGTH} characters"
        )


def check_on_time(timeline: Timeline, tell: Tell, statement: Term, time: float | None) -> None:
    """One that is told again counts once, however late it comes."""
    clock = timeline.memory.ageing.clock
    if time is None or time >= clock.now or tell.tense is not None or clock.mode == LOGICAL:
        return
    if not timeline.has_counted(tell.evidence, statement):
        timeline.check_on_time(tell.context, time)


def occur(
    timeline: Timeline, tell: Tell, statement: Term, frequency: float, amount: float, client: int
) -> list[Event]:
    """Add the events that a report tells of. The clock has been moved already."""
    memory = timeline.memory
    now = memory.ageing.clock.now
    # A time ahead of a wall clock is taken as now, or it would make all that follows it late.
    stamped = tell.time is not None and tell.time <= now
    time = (tell.time if stamped and tell.time is not None else now) + timeline.calendar.offset_s
    confidence = _SUREST if amount == math.inf else measures.confidence_of(amount, memory.k)
    members = [statement]
    if frequency < 0.5:
        members = [memory.terms.compound(NEGATION, members) or statement]
        frequency = 1.0 - frequency
    elif statement.connector in (SEQUENCE, PARALLEL) and not statement.variables:
        members, stamped = list(statement.parts), statement.connector == PARALLEL
    events: list[Event] = []
    for member in members:
        if confidence > 0.0 and not timeline.has_counted(tell.evidence, member):
            context = timeline.chronicle.context(tell.context, tell.tense is None)
            context.client = client
            event = Event(timeline.form(member), context, time, stamped, frequency, confidence)
            event.evidence, event.source = tell.evidence, tell.source
            event.future = tell.tense == FUTURE
            timeline.add(event)
            events.append(event)
    return events


def desire_of(terms: TermTable, want: Want, k: float) -> Desire:
    """It stands until its `until` is set."""
    intake.check_name("context", want.context)
    statement = parse(terms, want.statement)
    if statement.is_variable():
        raise InputError("a goal needs more than a variable", 1)
    check_event(statement)
    frequency = measures.DEFAULT_FREQUENCY if want.frequency is None else want.frequency
    confidence = measures.DEFAULT_CONFIDENCE if want.confidence is None else want.confidence
    frequency, _ = measures.from_confidence(frequency, confidence, k)
    if statement.connector == NEGATION:
        statement, frequency = statement.parts[0], 1.0 - frequency
    return Desire(statement.text, frequency, confidence + 0.0, math.inf)


def offer_of(terms: TermTable, operation: Operation, client: int) -> Offer:
    intake.check_name("name", operation.name)
    name = parse(terms, "^" + operation.name.strip().removeprefix("^"))
    if name.connector != ATOM or not operation_of(name):
        raise InputError('an operation is named as in "^left"')
    if not 0 <= operation.explore <= 1:
        raise InputError("explore must be from 0 to 1")
    if not 0 <= operation.timeout <= limits.TIME_S:
        raise InputError(f"timeout must be from 0 to {limits.TIME_S:g} seconds")
    acts = [name.text]
    if operation.arguments is not None:
        try:
            listed = parse(terms, f"<{operation.arguments} --> arguments>").parts[0]
        except InputError as error:
            raise InputError(f"arguments: {error.message}") from None
        if listed.connector != EXT_SET or listed.variables or len(listed.parts) > limits.ARGUMENTS:
            raise InputError(
                f'arguments is a set of up to {limits.ARGUMENTS} terms, as in "{{a,b}}"'
            )
        acts = [f"<(*,{{SELF}},{part.text}) --> {name.text}>" for part in listed.parts]
        for act in acts:
            check_event(parse(terms, act))
    return Offer(name.text, client, operation.explore + 0.0, operation.timeout + 0.0, acts)
