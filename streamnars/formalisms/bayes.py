"""One number: a probability on a finite space, and the two weights of evidence built on it."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import ClassVar, Generic, Self, TypeVar

from attrs import Factory, evolve, field, frozen

from streamnars.errors import InputError
from streamnars.formalisms.base import ONE_NUMBER, Degree, Evidence, Formalism, open_share

T = TypeVar("T", bound=Hashable)


@frozen
class Distribution(Generic[T]):
    """Probabilities of finitely many outcomes. An event is a collection of outcomes.

    They are kept as logarithms, so that a long run of evidence makes no outcome impossible.

    >>> Distribution.of({"a": 1, "b": 1, "c": 1}).conditionalize({"b", "c"}).probability({"b"})
    0.5
    """

    logs: Mapping[T, float]

    @classmethod
    def of(cls, weights: Mapping[T, float]) -> Self:
        """In proportion to `weights`."""
        if not all(0 <= weight < math.inf for weight in weights.values()):
            raise InputError("a weight must be finite and not negative")
        return cls._scaled({outcome: _log(weight) for outcome, weight in weights.items()})

    @classmethod
    def _scaled(cls, logs: Mapping[T, float]) -> Self:
        most = max(logs.values(), default=-math.inf)
        if most == -math.inf:
            raise InputError("this has probability 0, so nothing can be conditional on it")
        scale = math.log(math.fsum(math.exp(log - most) for log in logs.values()))
        return cls({outcome: log - most - scale for outcome, log in logs.items()})

    def probability(self, event: Collection[T]) -> float:
        return min(math.fsum(math.exp(self.logs[each]) for each in self._within(event)), 1.0)

    def conditionalize(self, event: Collection[T]) -> Self:
        """Learn that `event` happened."""
        inside = self._within(event)
        return self.weigh(lambda outcome: 0.0 if outcome in inside else -math.inf)

    def weigh(self, log_likelihood: Callable[[T], float]) -> Self:
        """Bayes' theorem: conditionalize on an observation with this likelihood."""
        return self._scaled({each: log + log_likelihood(each) for each, log in self.logs.items()})

    def jeffrey(self, partition: Iterable[tuple[Collection[T], float]]) -> Self:
        """Jeffrey's rule: give each event its new probability, and keep the odds within it."""
        cells = [(self._within(event), probability) for event, probability in partition]
        members = [outcome for event, _ in cells for outcome in event]
        if not len(members) == len(set(members)) == len(self.logs):
            raise InputError("the events must hold each outcome exactly once")
        if any(p < 0 for _, p in cells) or not math.isclose(sum(p for _, p in cells), 1):
            raise InputError("the new probabilities must be from 0 to 1, and add up to 1")
        logs = dict.fromkeys(self.logs, -math.inf)
        for event, probability in cells:
            if probability:
                given = self.conditionalize(event).logs
                logs.update({each: given[each] + math.log(probability) for each in event})
        return self._scaled(logs)

    def _within(self, event: Collection[T]) -> set[T]:
        for outcome in event:
            if outcome not in self.logs:
                raise InputError(f"{outcome!r} is outside the space, so it has no probability")
        return set(event)


def _log(value: float) -> float:
    return math.log(value) if value else -math.inf


def _log_likelihood(evidence: Evidence, chance: float) -> float:
    return evidence.positive * math.log(chance) + evidence.negative * math.log1p(-chance)


def _even_chances() -> Distribution[float]:
    return Distribution.of({(step + 0.5) / 100: 1 for step in range(100)})


@frozen
class Conditionalization(Formalism):
    """The probability that the next case is positive, given hypotheses about its chance.

    The default prior is even over 0.005, 0.015, ..., 0.995.
    """

    name: ClassVar[str] = "bayes"
    family: ClassVar[str] = ONE_NUMBER
    chances: Distribution[float] = Factory(_even_chances)

    def __attrs_post_init__(self) -> None:
        if not all(0 < chance < 1 for chance in self.chances.logs):
            raise InputError("each chance must be between 0 and 1")

    def take(self, evidence: Evidence) -> Self:
        return evolve(self, chances=self.chances.weigh(lambda c: _log_likelihood(evidence, c)))

    def degree(self) -> Degree:
        point = math.fsum(chance * math.exp(log) for chance, log in self.chances.logs.items())
        return Degree.at(point, "the chance of the next case")


@frozen
class _TwoHypotheses(Formalism):
    """The statement holds or it does not, and a case agrees with chance `reliability`."""

    family: ClassVar[str] = ONE_NUMBER
    reliability: float = field(default=0.75, validator=open_share)

    def _parameters(self) -> object:
        return self.reliability

    def _chance(self, holds: bool) -> float:
        """Of a positive case."""
        return self.reliability if holds else 1 - self.reliability


@frozen
class Jeffrey(_TwoHypotheses):
    """The evidence sets the probability of a positive case to its own frequency.

    This is updating: its amount plays no part, and it replaces what was taken before.
    """

    name: ClassVar[str] = "jeffrey"
    # Over pairs: whether the statement holds, and whether the case is positive.
    space: Distribution[tuple[bool, bool]] = Factory(lambda self: self._prior(), takes_self=True)

    def _prior(self) -> Distribution[tuple[bool, bool]]:
        both = (True, False)
        return Distribution.of({(h, seen): self._chance(h == seen) for h in both for seen in both})

    def take(self, evidence: Evidence) -> Self:
        if not evidence.total:
            return self
        partition = [
            ([(True, seen), (False, seen)], amount / evidence.total)
            for seen, amount in ((True, evidence.positive), (False, evidence.negative))
        ]
        # The odds within each cell are the prior's, which still has them after a share of 0.
        return evolve(self, space=self._prior().jeffrey(partition))

    def degree(self) -> Degree:
        point = self.space.probability([(True, True), (True, False)])
        return Degree.at(point, "blind to the amount")


@frozen
class Good(_TwoHypotheses):
    """Good's weight of evidence: the logarithm of the Bayes factor. Weights add."""

    name: ClassVar[str] = "good"
    weight: float = 0.0

    @property
    def decibans(self) -> float:
        return 10 * self.weight / math.log(10)

    def take(self, evidence: Evidence) -> Self:
        holds, fails = (_log_likelihood(evidence, self._chance(h)) for h in (True, False))
        return evolve(self, weight=self.weight + (holds - fails))

    def _merge(self, other: Self) -> Self:
        return evolve(self, weight=self.weight + other.weight)

    def degree(self) -> Degree:
        """The probability to which this weight moves even odds."""
        return Degree.at((1 + math.tanh(self.weight / 2)) / 2, f"{self.decibans:+.1f} decibans")


@frozen
class HalpernPucella(_TwoHypotheses):
    """Each hypothesis's likelihood as a share of their sum. It needs no prior."""

    name: ClassVar[str] = "halpern-pucella"
    weights: Distribution[bool] = Factory(lambda: Distribution.of({True: 1, False: 1}))

    def take(self, evidence: Evidence) -> Self:
        weights = self.weights.weigh(lambda holds: _log_likelihood(evidence, self._chance(holds)))
        return evolve(self, weights=weights)

    def _merge(self, other: Self) -> Self:
        return evolve(self, weights=self.weights.weigh(other.weights.logs.__getitem__))

    def degree(self) -> Degree:
        return Degree.at(self.weights.probability([True]), "normalised likelihood")
