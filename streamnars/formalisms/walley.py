"""Walley's imprecise probabilities, from a prior of near ignorance."""

from typing import ClassVar, Self

from attrs import evolve, field, frozen

from streamnars.errors import InputError
from streamnars.formalisms.base import (
    TWO_NUMBER,
    CannotMerge,
    Degree,
    Evidence,
    Formalism,
    above_zero,
)


@frozen
class Walley(Formalism):
    """Lower and upper betting rates. The larger `s0`, the more slowly they close in.

    The width is stored, since a narrow one would lose its digits as a difference.
    """

    name: ClassVar[str] = "walley"
    family: ClassVar[str] = TWO_NUMBER
    s0: float = field(default=1.0, validator=above_zero)
    lower: float = 0.0
    imprecision: float = 1.0

    @classmethod
    def between(cls, lower: float, upper: float, s0: float = 1.0) -> Self:
        if not 0 <= lower <= upper <= 1:
            raise InputError(f"[{lower}, {upper}] is no interval of probabilities")
        return cls(s0, lower, upper - lower)

    @property
    def upper(self) -> float:
        return min(self.lower + self.imprecision, 1.0)

    def take(self, evidence: Evidence) -> Self:
        scale = evidence.total + self.s0
        return self._merge(
            evolve(self, lower=evidence.positive / scale, imprecision=self.s0 / scale)
        )

    def _parameters(self) -> object:
        return self.s0

    def _merge(self, other: Self) -> Self:
        """The combination rule, which needs the two intervals alone."""
        i1, i2 = self.imprecision, other.imprecision
        if i1 == i2 == 0:
            if self.lower != other.lower:
                raise CannotMerge("two precise probabilities conflict")
            return self
        scale = i1 + i2 - i1 * i2
        lower = (self.lower * i2 + other.lower * i1) / scale
        return evolve(self, lower=lower, imprecision=i1 * i2 / scale)

    def degree(self) -> Degree:
        return Degree(self.lower, self.upper, (self.lower + self.upper) / 2, "betting rates")
