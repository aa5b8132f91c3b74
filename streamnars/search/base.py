"""The evidential base: the roots that some proofs rest on, and whether another shares any."""

from collections.abc import Iterator

from streamnars.memory.evidence import ANY_TIE, Evidence
from streamnars.memory.proof import Proof
from streamnars.rules.derivation import leaves
from streamnars.rules.rule import Rule
from streamnars.terms.term import Term
from streamnars.truth.measures import confidence_of


class Sum(Proof):
    """A proof whose amounts are those of its premises, added."""

    def __init__(self, statement: Term, positive: float, negative: float, k: float) -> None:
        super().__init__(statement)
        self._amounts = (positive, negative)
        self.amount = positive + negative
        self.frequency = positive / self.amount if self.amount > 0.0 else 0.5
        self.confidence = confidence_of(self.amount, k)
        self.count = 0

    def amounts(self) -> tuple[float, float]:
        return self._amounts

    def premises(self) -> Iterator[Proof]:
        raise NotImplementedError

    def fingerprint(self) -> int:
        return self.count


class Tallied(Sum):
    """One rule, applied to every instance. It answers for its roots without listing them."""

    def __init__(
        self, statement: Term, rule: Rule, positive: float, negative: float, k: float
    ) -> None:
        super().__init__(statement, positive, negative, k)
        self.rule = rule
        self.weak = True
        self.ties: set[str] = set()

    def covers(self, evidence: Evidence) -> bool:
        raise NotImplementedError

    def roots(self) -> Iterator[Evidence]:
        raise NotImplementedError

    def meets(self, other: "Tallied") -> bool:
        small, large = (self, other) if self.count <= other.count else (other, self)
        return any(large.covers(root) for root in small.roots())


class Given(Proof):
    """A premise that was neither told nor derived. `origin` names it in an explanation."""

    def __init__(
        self, statement: Term, origin: str, frequency: float, confidence: float, amount: float
    ) -> None:
        super().__init__(statement)
        self.origin = origin
        self.frequency = frequency
        self.confidence = confidence
        self.amount = amount

    def fingerprint(self) -> int:
        return 0


class Absence(Given):
    """In a closed world, the premise that an instance is not known to have a property."""

    def __init__(self, statement: Term, confidence: float, amount: float) -> None:
        super().__init__(statement, "closed world", 0.0, confidence, amount)


class Base:
    def __init__(self) -> None:
        self.roots: set[Evidence] = set()
        self.ties: set[str] = set()
        self.tallies: list[Tallied] = []

    def add(self, proof: Proof) -> None:
        for leaf in leaves(proof):
            if isinstance(leaf, Evidence):
                self.add_root(leaf)
            elif isinstance(leaf, Tallied):
                self.tallies.append(leaf)
                self.ties.update(leaf.ties)

    def add_root(self, evidence: Evidence) -> None:
        self.roots.add(evidence)
        if evidence.ties:
            self.ties.update(evidence.ties)

    def admit_untied(self, roots: list[Evidence]) -> bool:
        """Add the roots of an instance, unless one shares an id with a root that is here."""
        for root in roots:
            if self.is_tied_to(root.ties):
                return False
        for root in roots:
            self.add_root(root)
        return True

    def is_tied_to(self, ties: set[str] | None) -> bool:
        if not ties or not self.ties:
            return False
        return ANY_TIE in ties or ANY_TIE in self.ties or not self.ties.isdisjoint(ties)

    def holds(self, evidence: Evidence) -> bool:
        if evidence in self.roots or self.is_tied_to(evidence.ties):
            return True
        return any(tally.covers(evidence) for tally in self.tallies)

    def overlaps(self, proof: Proof) -> bool:
        for leaf in leaves(proof):
            if isinstance(leaf, Evidence):
                if self.holds(leaf):
                    return True
            elif isinstance(leaf, Tallied) and (
                self.is_tied_to(leaf.ties)
                or any(leaf.meets(tally) for tally in self.tallies)
                or any(leaf.covers(root) for root in self.roots)
            ):
                return True
        return False


def roots_of(proof: Proof) -> Iterator[Evidence]:
    """All the direct evidence under a proof, tallies and pools included."""
    for leaf in leaves(proof):
        if isinstance(leaf, Evidence):
            yield leaf
        elif isinstance(leaf, Tallied):
            yield from leaf.roots()
        elif isinstance(leaf, Sum):
            for premise in leaf.premises():
                yield from roots_of(premise)
