"""What the gateway and a shard say to each other. An `Entry` is also what the log stores."""

from typing import Final, NamedTuple

from attrs import Factory, define, frozen
from msgspec import Struct

from streamnars.records import Answers, Error, Output, Statistics, Why

FORMAT: Final = 1  # of the log and the snapshots

# The roles that a line may have, beyond what it says.
SHARED: Final = 1  # a report that every shard holds
BORROWED: Final = 2  # a report whose evidence id went to another shard first
POOLED: Final = 3  # a question whose answers are to be pooled with those of other shards


class Segment(Struct, array_like=True):
    """Lines from one client. In a session, a line's number is its place plus `offset`."""

    client: int
    session: str | None
    offset: int
    places: list[int]
    lines: list[str]
    roles: dict[int, int]  # by place


class Entry(Struct, array_like=True):
    """One group commit's input for one shard."""

    sequence: int
    time: float
    segments: list[Segment]


@frozen
class Part:
    """Some of an answer's evidence, disjoint from its other parts.

    `marks` name what it rests on that other shards hold too. None says that this is not known.
    """

    positive: float
    negative: float
    marks: frozenset[str] | None = frozenset()
    why: Why | None = None


@frozen
class Reply:
    """A shard's answers. Those with no entry in `parts` rest on nothing that others hold."""

    answers: Answers
    parts: dict[str, list[Part]] = Factory(dict)


@frozen
class Refusal:
    """`unknown` says that a retraction named nothing that this shard holds."""

    error: Error
    unknown: bool = False


Results = dict[int, Reply | Refusal]  # by place; a line that is not here was taken


@define
class Outcome:
    """`results` has an item for each segment. `updates` are the watches' latest answers."""

    results: list[Results]
    updates: list[Reply]
    notices: list[tuple[int, Output]]
    statistics: Statistics
    due: float  # when the shard next wants an entry, even an empty one
    work_s: float


class Names(NamedTuple):
    """What a new gateway has to learn from a shard."""

    own_ids: list[str]  # of the evidence that came to it first
    shared_ids: list[str]
    operations: list[str]
