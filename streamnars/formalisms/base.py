"""What every theory of evidence takes, and what it reports."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from attrs import Attribute, Factory, field, frozen

from streamnars.errors import InputError, StreamnarsError
from streamnars.truth import Truth


class CannotMerge(StreamnarsError):
    """The theory has no rule for pooling these two states of belief."""


def _amount(_: object, attribute: "Attribute[Any]", value: float) -> None:
    if not 0 <= value < math.inf:
        raise InputError(f"{attribute.name} must be finite and not negative, not {value}")


def open_share(_: object, attribute: "Attribute[Any]", value: float) -> None:
    """A validator of parameters that make no sense at 0 or 1."""
    if not 0 < value < 1:
        raise InputError(f"{attribute.name} must be between 0 and 1, not {value}")


def above_zero(_: object, attribute: "Attribute[Any]", value: float) -> None:
    if not 0 < value < math.inf:
        raise InputError(f"{attribute.name} must be above 0, not {value}")


@frozen
class Cases:
    """Things sorted by "S is P": black ravens, other ravens, and what is not raven nor black."""

    both: float = field(default=0.0, validator=_amount)
    subject_only: float = field(default=0.0, validator=_amount)
    neither: float = field(default=0.0, validator=_amount)

    def __add__(self, other: "Cases") -> "Cases":
        return Cases(
            self.both + other.both,
            self.subject_only + other.subject_only,
            self.neither + other.neither,
        )


@frozen
class Evidence:
    """A body of evidence on one statement. Each theory reads the part that it can express.

    `positive` and `negative` are amounts, in observations. `cases` is the same evidence as a
    binary logic sees it. `links` are inheritance statements, as (subject, predicate), that are
    taken as true. A `definition` is a convention and no observation; only NARS has a use for it.
    """

    positive: float = field(default=0.0, validator=_amount)
    negative: float = field(default=0.0, validator=_amount)
    cases: Cases = Factory(lambda self: Cases(self.positive, self.negative), takes_self=True)
    links: frozenset[tuple[str, str]] = frozenset()
    definition: Truth | None = None

    @property
    def total(self) -> float:
        return self.positive + self.negative


@frozen
class Degree:
    """A degree of belief. With one number, all three agree; with no verdict, `point` is None."""

    lower: float
    upper: float
    point: float | None
    note: str = ""

    @classmethod
    def at(cls, point: float | None, note: str = "") -> "Degree":
        return cls(0.0, 1.0, None, note) if point is None else cls(point, point, point, note)


class Formalism(ABC):
    """A state of belief in one statement, by one theory. It never changes; its methods copy."""

    __slots__ = ()
    name: ClassVar[str]
    family: ClassVar[str]

    @abstractmethod
    def take(self, evidence: Evidence) -> Self:
        """The state after this evidence too."""

    def merge(self, other: Self) -> Self:
        """The state after the evidence of both, which must be distinct."""
        if type(other) is not type(self) or other._parameters() != self._parameters():
            raise CannotMerge(f"{self.name} merges only with itself, under the same parameters")
        return self._merge(other)

    @abstractmethod
    def degree(self) -> Degree: ...

    def _merge(self, other: Self) -> Self:
        raise CannotMerge(f"{self.name} cannot merge: a probability does not say what it rests on")

    def _parameters(self) -> object:
        return None


BINARY, ONE_NUMBER, TWO_NUMBER = "binary", "one-number", "two-number"
