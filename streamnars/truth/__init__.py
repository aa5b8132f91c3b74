"""Truth values and the truth functions. Nothing here needs a reasoner."""

from streamnars.truth import functions
from streamnars.truth.functions import (
    abduction,
    analogy,
    comparison,
    contraposition,
    conversion,
    deduction,
    difference,
    exemplification,
    induction,
    intersection,
    modern_deduction,
    negation,
    resemblance,
    union,
)
from streamnars.truth.value import Truth, choice, revision

__all__ = [
    "Truth",
    "abduction",
    "analogy",
    "choice",
    "comparison",
    "contraposition",
    "conversion",
    "deduction",
    "difference",
    "exemplification",
    "functions",
    "induction",
    "intersection",
    "modern_deduction",
    "negation",
    "resemblance",
    "revision",
    "union",
]
