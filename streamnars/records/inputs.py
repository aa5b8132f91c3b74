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
    """A report on a statement, with its truth in at most one of the three forms."""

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
    id: RequestId | None = None
    time: float | None = None


@define
class Ask(Record):
    """A question, answered once."""

    op: ClassVar[str] = "ask"
    statement: str
    limit: int = 10
    explain: bool = False
    cycles: int | None = None
    id: RequestId | None = None
    time: float | None = None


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
    kind.op: kind for kind in (Tell, Ask, Watch, Unwatch, Retract, Rules, Think, Tick, Stats, Reset)
}
