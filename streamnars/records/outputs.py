"""Output records. On the wire each has its `type`, and a field at its default is left out."""

from collections.abc import Iterator
from typing import ClassVar

from attrs import frozen

from streamnars.records.inputs import RequestId


class Output:
    """The base of all outputs."""

    __slots__ = ()
    type: ClassVar[str]


@frozen
class Why:
    """One step of a proof: `rule` gives this truth from `premises`, by the truth `function`.

    A leaf has the rule "evidence", and names its `sources` and `evidence` ids. The rule
    "revision" adds up the amounts of its premises. `omitted` counts the premises or names that a
    size limit left out; an "instances" leaf then carries the total of the omitted premises.
    """

    statement: str
    rule: str
    frequency: float
    confidence: float
    positive: float | None
    negative: float | None
    premises: tuple["Why", ...] = ()
    function: str | None = None
    sources: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    omitted: int = 0


@frozen
class Answer:
    """A statement and its truth. The amounts of a definition are None.

    A temporal link or a prediction has its mean `delay` in seconds. A learned link has the
    `base_rate` at which its effect follows any event. An answer from events has the time at which
    the latest of them `occurred`.
    """

    statement: str
    frequency: float
    confidence: float
    expectation: float
    positive: float | None
    negative: float | None
    lower: float
    upper: float
    why: Why | None = None
    delay: float | None = None
    base_rate: float | None = None
    occurred: float | None = None


@frozen
class Answers(Output):
    """The reply to a question, or a watch's update. It is also the sequence of its answers."""

    type: ClassVar[str] = "answer"
    question: str
    time: float
    cycle: int
    reason: str
    complete: bool
    answers: tuple[Answer, ...]
    id: RequestId | None = None
    context: str | None = None
    tense: str | None = None

    def __len__(self) -> int:
        return len(self.answers)

    def __iter__(self) -> Iterator[Answer]:
        return iter(self.answers)

    def __getitem__(self, rank: int) -> Answer:
        return self.answers[rank]


@frozen
class Ack(Output):
    type: ClassVar[str] = "ack"
    id: RequestId


@frozen
class Error(Output):
    """A refused line. `line` and `column` count from 1."""

    type: ClassVar[str] = "error"
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    id: RequestId | None = None


@frozen
class Derived(Output):
    """A conclusion, a subgoal with its desire, or a backward question, which has no truth."""

    type: ClassVar[str] = "derived"
    statement: str
    punctuation: str
    frequency: float | None
    confidence: float | None
    rule: str


@frozen
class Surprise(Output):
    """`statement` is "missing" though `link` made it likely, or came though it was "unlikely".

    `condition` is what had happened, and `link` is as it stood before this trial.
    """

    type: ClassVar[str] = "surprise"
    kind: str
    statement: str
    condition: str
    link: Answer
    time: float
    context: str | None = None


@frozen
class Decision(Output):
    """The choice of an operation, as subscribers hear of it.

    `statement` is the operation with its arguments. `reason` is "goal" or "exploration". `link`
    leads from `condition` and the operation toward `goal`; a first try has none. `held` is how
    surely the condition holds.
    """

    type: ClassVar[str] = "decision"
    execution: int
    operation: str
    arguments: tuple[str, ...]
    statement: str
    reason: str
    goal: str
    expectation: float
    time: float
    condition: str | None = None
    link: Answer | None = None
    context: str | None = None
    held: Answer | None = None


@frozen
class Execute(Decision):
    """A decision, sent to the client that offered the operation. It answers with a `result`."""

    type: ClassVar[str] = "execute"


@frozen
class Statistics(Output):
    """`concepts` are the statements held, of which `told` have direct evidence.

    `forgotten` counts told statements lost to the budget or to age. `events`, `contexts`, `links`
    and `goals` are those held. `late` counts the events refused as too late, and `unsettled` those
    whose trials were given up for lack of room. `failed` counts the executions that failed.
    """

    type: ClassVar[str] = "stats"
    time: float
    inputs: int
    cycles: int
    derivations: int
    concepts: int
    told: int
    capacity: int
    forgotten: int
    tasks: int
    terms: int
    ids: int
    sources: int
    buckets: int
    watches: int
    events: int = 0
    contexts: int = 0
    links: int = 0
    late: int = 0
    unsettled: int = 0
    goals: int = 0
    executions: int = 0
    failed: int = 0
    id: RequestId | None = None
