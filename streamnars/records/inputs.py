"""Input records. The reasoner checks their values; `time` is in seconds since the epoch.

They are not frozen, because that would double the cost of building one.
"""

from typing import ClassVar

from attrs import define

RequestId = str | int


class Record:
    """The base of all inputs. Each subclass ends with the fields `id` and `time`."""

    __slots__ = ()
    op: ClassVar[str]
    id: RequestId | None
    time: float | None


@define
class Tell(Record):
    """A report on a statement, with its truth in at most one of the three forms.

    An `event` happens at its time, in its `context`. A `tense` of "past" or "future" makes it one
    whose time is not known, which bears on questions but is no trial of any link.
    """

    op: ClassVar[str] = "tell"
    statement: str
    frequency: float | None = None
    confidence: float | None = None
    positive: float | None = None
    negative: float | None = None
    lower: float | None = None
    upper: float | None = None
    evidence: str | None = None
    source: str | None = None
    event: bool = False
    context: str | None = None
    tense: str | None = None
    id: RequestId | None = None
    time: float | None = None


@define
class Ask(Record):
    """A question, answered once.

    With `event` it is about now in `context`, and with a `tense` about the past or the future
    there. With `desire` it asks how much the statement is wanted.
    """

    op: ClassVar[str] = "ask"
    statement: str
    limit: int = 10
    explain: bool = False
    cycles: int | None = None
    event: bool = False
    context: str | None = None
    tense: str | None = None
    desire: bool = False
    id: RequestId | None = None
    time: float | None = None


@define
class Peek(Ask):
    """A question that leaves no trace: the evidence that answers it is kept no longer for it."""

    op: ClassVar[str] = "peek"


@define
class Watch(Ask):
    """A question that stands, and is answered again at each change."""

    op: ClassVar[str] = "watch"


@define
class Unwatch(Record):
    """End the watch with this `id`, or the watches on `statement`.

    It takes the other fields of a watch too, so that only `op` has to change.
    """

    op: ClassVar[str] = "unwatch"
    statement: str | None = None
    limit: int = 10
    explain: bool = False
    cycles: int | None = None
    event: bool = False
    context: str | None = None
    tense: str | None = None
    desire: bool = False
    id: RequestId | None = None
    time: float | None = None


@define
class Retract(Record):
    """Take out one piece of evidence, or all that a source has told."""

    op: ClassVar[str] = "retract"
    evidence: str | None = None
    source: str | None = None
    id: RequestId | None = None
    time: float | None = None


@define
class Rules(Record):
    """List the rules that the instances held support, best first."""

    op: ClassVar[str] = "rules"
    limit: int = 10
    explain: bool = False
    cycles: int | None = None
    id: RequestId | None = None
    time: float | None = None


@define
class Predict(Record):
    """List the events expected next in a context, likeliest first."""

    op: ClassVar[str] = "predict"
    context: str | None = None
    limit: int = 10
    explain: bool = False
    id: RequestId | None = None
    time: float | None = None


@define
class Want(Record):
    """A goal, or with a frequency under 0.5 an outcome to avoid. A confidence of 0 ends it.

    It stands, unless it is an `event`: then it is wanted now, and leads to one decision.
    """

    op: ClassVar[str] = "want"
    statement: str
    frequency: float | None = None
    confidence: float | None = None
    event: bool = False
    context: str | None = None
    id: RequestId | None = None
    time: float | None = None


@define
class Operation(Record):
    """Offer to carry out the operation `name`, such as "^left", or `withdraw` the offer.

    `explore` is how boldly it is tried when evidence is short, and `arguments` is the set of terms,
    such as "{red,green}", to try it with. Its result is due in `timeout` seconds; 0 waits for none.
    """

    op: ClassVar[str] = "operation"
    name: str
    explore: float = 0.0
    arguments: str | None = None
    timeout: float = 30.0
    withdraw: bool = False
    id: RequestId | None = None
    time: float | None = None


@define
class Result(Record):
    """An execution has ended. With an `error` it was not carried out, and is no trial."""

    op: ClassVar[str] = "result"
    execution: int
    error: str | None = None
    id: RequestId | None = None
    time: float | None = None


@define
class Subscribe(Record):
    """Hear every surprise and decision, whoever's input led to it, until disconnected."""

    op: ClassVar[str] = "subscribe"
    id: RequestId | None = None
    time: float | None = None


@define
class Think(Record):
    """Run cycles. Two in a row do what one with their sum does."""

    op: ClassVar[str] = "think"
    cycles: int = 1
    id: RequestId | None = None
    time: float | None = None


@define
class Tick(Record):
    """Move the clock to `time`.

    After a tick with `live` true, only such ticks move the clock, and the time on any other
    record just dates its evidence. That is how a daemon's log carries its wall clock.
    `live` false hands the clock back to the records.
    """

    op: ClassVar[str] = "tick"
    time: float | None = None
    live: bool | None = None
    id: RequestId | None = None


@define
class Stats(Record):
    """Report the counters."""

    op: ClassVar[str] = "stats"
    id: RequestId | None = None
    time: float | None = None


@define
class Reset(Record):
    """Forget all evidence. Watches stand, and hear of it."""

    op: ClassVar[str] = "reset"
    id: RequestId | None = None
    time: float | None = None


OPS: dict[str, type[Record]] = {
    kind.op: kind
    for kind in (
        *(Tell, Ask, Peek, Watch, Unwatch, Retract, Rules),
        *(Predict, Want, Operation, Result, Subscribe),
        *(Think, Tick, Stats, Reset),
    )
}
