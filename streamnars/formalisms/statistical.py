"""Estimates of an unknown chance from counts."""

from typing import ClassVar, Self

from attrs import evolve, field, frozen

from streamnars.formalisms.base import (
    ONE_NUMBER,
    TWO_NUMBER,
    Degree,
    Evidence,
    Formalism,
    above_zero,
    open_share,
)


def _beta_quantile(alpha: float, beta: float, probability: float) -> float:
    from scipy.special import betaincinv  # slow to import, and needed here alone

    return float(betaincinv(alpha, beta, probability))


@frozen
class _Counts(Formalism):
    positive: float = field(default=0.0, kw_only=True)
    negative: float = field(default=0.0, kw_only=True)

    def take(self, evidence: Evidence) -> Self:
        return evolve(
            self,
            positive=self.positive + evidence.positive,
            negative=self.negative + evidence.negative,
        )

    def _merge(self, other: Self) -> Self:
        return self.take(Evidence(other.positive, other.negative))

    def _parameters(self) -> object:
        return evolve(self, positive=0.0, negative=0.0)


@frozen
class Beta(_Counts):
    """Second-order probability: a beta distribution over the chance, from Beta(prior, prior)."""

    name: ClassVar[str] = "beta"
    family: ClassVar[str] = TWO_NUMBER
    prior: float = field(default=1.0, validator=above_zero)
    level: float = field(default=0.95, validator=open_share)

    def degree(self) -> Degree:
        alpha, beta = self.positive + self.prior, self.negative + self.prior
        tail = (1 - self.level) / 2
        lower, upper = (_beta_quantile(alpha, beta, p) for p in (tail, 1 - tail))
        note = f"{100 * self.level:g}% credible interval"
        return Degree(lower, upper, alpha / (alpha + beta), note)


@frozen
class Carnap(_Counts):
    """The continuum of inductive methods: `lambda_` weighs the even share of `kinds` kinds."""

    name: ClassVar[str] = "carnap"
    family: ClassVar[str] = ONE_NUMBER
    lambda_: float = field(default=1.0, validator=above_zero)
    kinds: int = field(default=2, validator=above_zero)

    def degree(self) -> Degree:
        total = self.positive + self.negative
        point = (self.positive + self.lambda_ / self.kinds) / (total + self.lambda_)
        return Degree.at(point, f"lambda = {self.lambda_:g}")


@frozen
class ConfidenceInterval(_Counts):
    """The Clopper-Pearson interval around the observed frequency."""

    name: ClassVar[str] = "confidence-interval"
    family: ClassVar[str] = TWO_NUMBER
    level: float = field(default=0.95, validator=open_share)

    def degree(self) -> Degree:
        positive, negative, tail = self.positive, self.negative, (1 - self.level) / 2
        if not positive + negative:
            return Degree.at(None, "no sample")
        lower = _beta_quantile(positive, negative + 1, tail) if positive else 0.0
        upper = _beta_quantile(positive + 1, negative, 1 - tail) if negative else 1.0
        note = f"{100 * self.level:g}%, Clopper-Pearson"
        return Degree(lower, upper, positive / (positive + negative), note)
