"""The truth functions, each once, under its name in the theory.

Each is a small class so that the compiled control loop calls it without boxing its floats.
Subscripts follow the papers: in a syllogism, premise 1 holds P and premise 2 holds S.
"""

from typing import Final

from streamnars.truth.measures import amount_of, confidence_of
from streamnars.truth.value import Truth, shared_k

# The confidence of a theorem of the logic when it serves as a premise.
RELIANCE: Final = 0.9


def either(a: float, b: float) -> float:
    """The extended Boolean OR, arranged to give exactly 1 when either operand is 1."""
    return a + b * (1.0 - a)


class TruthFunction:
    """Call it with one or two `Truth` values. Its `formula` gives frequency and confidence."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self.weak = False

    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        raise NotImplementedError

    def measure(
        self, f1: float, c1: float, f2: float, c2: float, k: float
    ) -> tuple[float, float, float]:
        """Frequency, confidence and the amount of evidence."""
        f, c = self.formula(f1, c1, f2, c2)
        return f, c, amount_of(c, k)

    def __call__(self, first: Truth, second: Truth | None = None) -> Truth:
        other = first if second is None else second
        k = shared_k(first, other)
        f, _, w = self.measure(
            first.frequency, first.confidence, other.frequency, other.confidence, k
        )
        return Truth.from_total(f, w, k)


class WeakFunction(TruthFunction):
    """Its `formula` gives frequency and an amount of evidence, which is at most one unit."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__(name, text)
        self.weak = True

    def measure(
        self, f1: float, c1: float, f2: float, c2: float, k: float
    ) -> tuple[float, float, float]:
        f, w = self.formula(f1, c1, f2, c2)
        return f, confidence_of(w, k), w


class _Deduction(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        some = either(f1, f2)
        return (min(f1 * f2 / some, 1.0) if some > 0.0 else 0.0), some * c1 * c2


deduction: Final = _Deduction("deduction", "f = f1 f2 / or(f1,f2); c = or(f1,f2) c1 c2")


class _ModernDeduction(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1 * f2, f1 * f2 * c1 * c2


modern_deduction: Final = _ModernDeduction("modern_deduction", "f = f1 f2; c = f1 f2 c1 c2")


class _Abduction(WeakFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f2, f1 * c1 * c2


abduction: Final = _Abduction("abduction", "f = f2; w = f1 c1 c2")


class _Induction(WeakFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1, f2 * c1 * c2


induction: Final = _Induction("induction", "f = f1; w = f2 c1 c2")


class _Exemplification(WeakFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return 1.0, f1 * f2 * c1 * c2


exemplification: Final = _Exemplification("exemplification", "f = 1; w = f1 f2 c1 c2")


class _Conversion(WeakFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return 1.0, f1 * c1


conversion: Final = _Conversion("conversion", "f = 1; w = f1 c1")


class _Comparison(WeakFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return deduction.formula(f1, c1, f2, c2)


comparison: Final = _Comparison("comparison", "f = f1 f2 / or(f1,f2); w = or(f1,f2) c1 c2")


class _Analogy(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1 * f2, f2 * c1 * c2


analogy: Final = _Analogy("analogy", "f = f1 f2; c = f2 c1 c2")


class _Resemblance(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1 * f2, either(f1, f2) * c1 * c2


resemblance: Final = _Resemblance("resemblance", "f = f1 f2; c = or(f1,f2) c1 c2")


class _Asymmetry(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1, f1 * c1


asymmetry: Final = _Asymmetry("asymmetry", "f = f1; c = f1 c1")


class _Symmetry(WeakFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1, c1


symmetry: Final = _Symmetry("symmetry", "f = f1; w = c1")


class _Intersection(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1 * f2, c1 * c2


intersection: Final = _Intersection("intersection", "f = f1 f2; c = c1 c2")


class _Union(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return either(f1, f2), c1 * c2


union: Final = _Union("union", "f = or(f1,f2); c = c1 c2")


class _Difference(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1 * (1.0 - f2), c1 * c2


difference: Final = _Difference("difference", "f = f1 (1-f2); c = c1 c2")


class _Negation(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return 1.0 - f1, c1


negation: Final = _Negation("negation", "f = 1-f1; c = c1")


class _Contraposition(WeakFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return 0.0, (1.0 - f1) * c1


contraposition: Final = _Contraposition("contraposition", "f = 0; w = (1-f1) c1")


class _Identity(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1, c1


identity: Final = _Identity("identity", "f = f1; c = c1")


class _Structural(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1, RELIANCE * f1 * c1


structural: Final = _Structural("structural", "f = f1; c = 0.9 f1 c1")


class _StructuralNegation(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        f, c = structural.formula(f1, c1, f2, c2)
        return 1.0 - f, c


structural_negation: Final = _StructuralNegation("structural_negation", "f = 1-f1; c = 0.9 f1 c1")


class _DisjunctRemoval(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        g = f1 * (1.0 - f2)
        return g, g * c1 * c2


disjunct_removal: Final = _DisjunctRemoval("disjunct_removal", "g = f1 (1-f2); f = g; c = g c1 c2")


class _ConjunctRemoval(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        g, c = disjunct_removal.formula(f2, c2, f1, c1)
        return 1.0 - g, c


conjunct_removal: Final = _ConjunctRemoval(
    "conjunct_removal", "g = (1-f1) f2; f = 1-g; c = g c1 c2"
)


class _SubtrahendRemoval(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return conjunct_removal.formula(f1, c1, 1.0 - f2, c2)


subtrahend_removal: Final = _SubtrahendRemoval(
    "subtrahend_removal", "g = (1-f1) (1-f2); f = 1-g; c = g c1 c2"
)


class _MinuendRemoval(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return disjunct_removal.formula(f2, c2, f1, c1)


minuend_removal: Final = _MinuendRemoval("minuend_removal", "g = (1-f1) f2; f = g; c = g c1 c2")


class _AnonymousAnalogy(WeakFunction):
    def measure(
        self, f1: float, c1: float, f2: float, c2: float, k: float
    ) -> tuple[float, float, float]:
        f, c = analogy.formula(f2, c2, f1, confidence_of(c1, k))
        return f, c, amount_of(c, k)


anonymous_analogy: Final = _AnonymousAnalogy(
    "anonymous_analogy", "f = f1 f2; c = f1 c2 c1 / (c1+k)"
)


class _Prudence(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1 * c1, c1


prudence: Final = _Prudence("prudence", "f = f1 c1, the lower frequency; c = c1")


class _Limitation(TruthFunction):
    def formula(self, f1: float, c1: float, f2: float, c2: float) -> tuple[float, float]:
        return f1, min(c1, c2)


limitation: Final = _Limitation("limitation", "f = f1; c = min(c1,c2)")


FUNCTIONS: Final[dict[str, TruthFunction]] = {
    function.name: function
    for function in (
        deduction,
        modern_deduction,
        abduction,
        induction,
        exemplification,
        conversion,
        comparison,
        analogy,
        resemblance,
        asymmetry,
        symmetry,
        intersection,
        union,
        difference,
        negation,
        contraposition,
        identity,
        structural,
        structural_negation,
        disjunct_removal,
        conjunct_removal,
        subtrahend_removal,
        minuend_removal,
        anonymous_analogy,
        prudence,
        limitation,
    )
}
