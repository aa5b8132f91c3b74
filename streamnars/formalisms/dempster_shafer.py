"""The Dempster-Shafer theory: masses on any finite frame, and weights on a frame of two."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import ClassVar, Generic, Self, TypeVar

from attrs import evolve, field, frozen

from streamnars.errors import InputError
from streamnars.formalisms.base import (
    TWO_NUMBER,
    CannotMerge,
    Degree,
    Evidence,
    Formalism,
    open_share,
)

T = TypeVar("T", bound=Hashable)


class TotalConflict(CannotMerge):
    """Two bodies of evidence leave no hypothesis possible."""


@frozen
class Mass(Generic[T]):
    """A basic probability assignment. Only the sets that have mass are stored.

    >>> witness = Mass.of("abc", [("ab", 0.75)])
    >>> witness.belief("ab"), witness.plausibility("c")
    (0.75, 0.25)
    """

    frame: frozenset[T]
    masses: Mapping[frozenset[T], float]

    @classmethod
    def of(cls, frame: Iterable[T], masses: Iterable[tuple[Collection[T], float]] = ()) -> Self:
        """From pairs of a set and its mass. What they leave of 1 goes to the whole frame."""
        whole = frozenset(frame)
        if not whole:
            raise InputError("a frame needs at least one hypothesis")
        found: dict[frozenset[T], float] = defaultdict(float)
        for members, mass in masses:
            if not 0 <= mass <= 1:
                raise InputError(f"a mass must be from 0 to 1, not {mass}")
            if mass and not members:
                raise InputError("the empty set has no mass")
            found[_subset(whole, members)] += mass
        rest = 1 - math.fsum(found.values())
        if rest < -1e-9:
            raise InputError(f"the masses add up to {1 - rest:g}, which is more than 1")
        # A rest of rounding error alone would hide a total conflict.
        found[whole] += rest if rest > 1e-15 else 0
        return cls(whole, {members: mass for members, mass in found.items() if mass})

    def mass(self, hypotheses: Collection[T]) -> float:
        return self.masses.get(_subset(self.frame, hypotheses), 0.0)

    def belief(self, hypotheses: Collection[T]) -> float:
        target = _subset(self.frame, hypotheses)
        return math.fsum(mass for members, mass in self.masses.items() if members <= target)

    def plausibility(self, hypotheses: Collection[T]) -> float:
        target = _subset(self.frame, hypotheses)
        return math.fsum(mass for members, mass in self.masses.items() if members & target)

    def combine(self, other: Self) -> Self:
        """Dempster's rule."""
        if other.frame != self.frame:
            raise CannotMerge("Dempster's rule combines masses on one frame only")
        joint: dict[frozenset[T], float] = defaultdict(float)
        for first, first_mass in self.masses.items():
            for second, second_mass in other.masses.items():
                if common := first & second:
                    joint[common] += first_mass * second_mass
        agreement = math.fsum(joint.values())
        if not agreement:
            raise TotalConflict("total conflict: each rules out all that the other allows")
        return evolve(self, masses={s: mass / agreement for s, mass in joint.items() if mass})

    def discount(self, reliability: float) -> Self:
        """Shafer's discounting: each set keeps this share of its mass, and the frame the rest."""
        if not 0 <= reliability <= 1:
            raise InputError(f"reliability must be from 0 to 1, not {reliability}")
        return self.of(self.frame, [(s, mass * reliability) for s, mass in self.masses.items()])


def _subset(frame: frozenset[T], hypotheses: Collection[T]) -> frozenset[T]:
    for hypothesis in hypotheses:
        if hypothesis not in frame:
            raise InputError(f"{hypothesis!r} is not in the frame")
    return frozenset(hypotheses)


@frozen
class DempsterShafer(Formalism):
    """Dempster's rule over any number of observations, in the form of weights, which add.

    One observation gives its side the mass `support`.
    """

    name: ClassVar[str] = "dempster-shafer"
    family: ClassVar[str] = TWO_NUMBER
    support: float = field(default=0.5, validator=open_share)
    weight_for: float = 0.0
    weight_against: float = 0.0

    def take(self, evidence: Evidence) -> Self:
        unit = -math.log1p(-self.support)
        return self._add(unit * evidence.positive, unit * evidence.negative)

    def _merge(self, other: Self) -> Self:
        return self._add(other.weight_for, other.weight_against)

    def _add(self, positive: float, negative: float) -> Self:
        return evolve(
            self,
            weight_for=self.weight_for + positive,
            weight_against=self.weight_against + negative,
        )

    def degree(self) -> Degree:
        # Bel = (e^w+ - 1) / (e^w+ + e^w- - 1), divided through by the larger power to stay finite.
        most = max(self.weight_for, self.weight_against)
        positive, negative, one = (
            math.exp(weight - most) for weight in (self.weight_for, self.weight_against, 0.0)
        )
        total = max(positive, negative) + (min(positive, negative) - one)
        belief, plausibility = (positive - one) / total, positive / total
        return Degree(belief, plausibility, (belief + plausibility) / 2, "belief to plausibility")
