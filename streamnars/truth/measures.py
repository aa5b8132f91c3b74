"""The mappings between amounts of evidence, frequency and confidence, and the interval."""

import math
from typing import Final

from streamnars import limits
from streamnars.errors import InputError

# c = 1 marks a definition, so no finite amount may round up to it.
_BELOW_ONE: Final = 1.0 - 2.0**-53

DEFAULT_FREQUENCY: Final = 1.0
DEFAULT_CONFIDENCE: Final = 0.9


def confidence_of(amount: float, k: float) -> float:
    return min(amount / (amount + k), _BELOW_ONE)


def amount_of(confidence: float, k: float) -> float:
    return math.inf if confidence == 1.0 else k * confidence / (1.0 - confidence)


def expectation_of(frequency: float, confidence: float) -> float:
    return confidence * (frequency - 0.5) + 0.5


def discounted(amount: float, trust: float, k: float) -> float:
    """Shafer's discounting: the amount whose confidence is `trust` times that of `amount`."""
    return amount_of(trust * (1.0 if amount == math.inf else confidence_of(amount, k)), k)


# The three forms. Each is checked, and gives a frequency and a total amount, infinite for a
# definition.


def from_amounts(positive: float, negative: float) -> tuple[float, float]:
    _check("positive", positive, limits.AMOUNT)
    _check("negative", negative, limits.AMOUNT)
    amount = positive + negative
    return (positive / amount if amount > 0.0 else 0.5), amount


def from_confidence(frequency: float, confidence: float, k: float) -> tuple[float, float]:
    _check("frequency", frequency, 1.0)
    _check("confidence", confidence, 1.0)
    return frequency, amount_of(confidence, k)


def from_interval(lower: float, upper: float, k: float) -> tuple[float, float]:
    _check("lower", lower, 1.0)
    _check("upper", upper, 1.0)
    if lower > upper:
        raise InputError(f"lower ({lower}) must not be above upper ({upper})")
    confidence = 1.0 - (upper - lower)
    frequency = min(lower / confidence, 1.0) if confidence > 0.0 else 0.5
    return frequency, amount_of(confidence, k)


def _check(name: str, value: float, most: float) -> None:
    if not 0.0 <= value <= most:
        raise InputError(f"{name} must be from 0 to {most:g}, not {value}")
