"""A truth value, and the two ways to bring values of one statement together."""

import math

from attrs import frozen

from streamnars.errors import InputError
from streamnars.truth import measures


@frozen(kw_only=True)
class Truth:
    """Amounts of evidence. Frequency, confidence and the interval are views of them.

    A `definition` has no amounts to count: its two fields only give the proportion.

    >>> crows = Truth(positive=9, negative=1)
    >>> crows.frequency, round(crows.confidence, 3)
    (0.9, 0.909)
    """

    positive: float = 0.0
    negative: float = 0.0
    k: float = 1.0
    definition: bool = False

    def __attrs_post_init__(self) -> None:
        if not (0 <= self.positive < math.inf and 0 <= self.negative < math.inf):
            raise InputError("amounts of evidence must be finite and not negative")
        if not 0 < self.k < math.inf:
            raise InputError(f"k must be positive, not {self.k}")

    @classmethod
    def from_confidence(cls, frequency: float, confidence: float, k: float = 1.0) -> "Truth":
        return cls.from_total(*measures.from_confidence(frequency, confidence, k), k)

    @classmethod
    def from_interval(cls, lower: float, upper: float, k: float = 1.0) -> "Truth":
        return cls.from_total(*measures.from_interval(lower, upper, k), k)

    @classmethod
    def from_total(cls, frequency: float, amount: float, k: float = 1.0) -> "Truth":
        """From a frequency and the amount of all evidence, infinite for a definition."""
        if amount == math.inf:
            return cls(positive=frequency, negative=1 - frequency, k=k, definition=True)
        return cls(positive=frequency * amount, negative=(1 - frequency) * amount, k=k)

    @property
    def amount(self) -> float:
        return math.inf if self.definition else self.positive + self.negative

    @property
    def frequency(self) -> float:
        """With no evidence it is undefined, and given as 0.5."""
        total = self.positive + self.negative
        return self.positive / total if total else 0.5

    @property
    def confidence(self) -> float:
        return 1.0 if self.definition else measures.confidence_of(self.amount, self.k)

    @property
    def ignorance(self) -> float:
        return self.k / (self.amount + self.k)

    @property
    def expectation(self) -> float:
        return measures.expectation_of(self.frequency, self.confidence)

    @property
    def lower(self) -> float:
        return self.frequency * self.confidence

    @property
    def upper(self) -> float:
        return min(self.lower + self.ignorance, 1.0)


def shared_k(first: Truth, second: Truth) -> float:
    if first.k != second.k:
        raise InputError(f"truth values with different k ({first.k}, {second.k}) do not combine")
    return first.k


def revision(first: Truth, second: Truth) -> Truth:
    """Pool two disjoint bodies of evidence. A definition is not revised."""
    k = shared_k(first, second)
    if first.definition and second.definition and first.frequency != second.frequency:
        raise InputError("two definitions conflict")
    if first.definition or second.definition:
        return choice(first, second)
    return Truth(
        positive=first.positive + second.positive, negative=first.negative + second.negative, k=k
    )


def choice(first: Truth, second: Truth) -> Truth:
    """Of two values of one statement whose evidence may overlap, the more confident."""
    shared_k(first, second)
    return second if second.amount > first.amount else first
