"""A proof by a rule, and the checks that keep one premise from serving twice."""

from typing import Final

from streamnars.memory.proof import Proof
from streamnars.rules.rule import Rule
from streamnars.terms.term import HAS_INDEPENDENT, Term

_MODULUS: Final = 1_000_000_007_000_037


class Derivation(Proof):
    """It points at proofs and direct evidence, never at pooled beliefs, so no ring can form."""

    def __init__(
        self, statement: Term, rule: Rule, first: Proof, second: Proof | None, k: float
    ) -> None:
        super().__init__(statement)
        self.rule = rule
        self.first = first
        self.second = second
        self._k = k
        self._fingerprint = -1
        self.signature |= first.signature
        self.steps = first.steps + 1
        self.weak = rule.weak or first.weak or (second is not None and second.weak)
        if second is not None:
            self.signature |= second.signature
            self.steps += second.steps
        self._measure()

    def _measure(self) -> None:
        first = self.first
        second = first if self.second is None else self.second
        self.frequency, self.confidence, self.amount = self.rule.function.measure(
            first.frequency, first.confidence, second.frequency, second.confidence, self._k
        )

    def refresh(self) -> bool:
        if not (
            self.alive and self.first.refresh() and (self.second is None or self.second.refresh())
        ):
            return False
        self._measure()
        return True

    def fingerprint(self) -> int:
        if self._fingerprint < 0:
            mixed = self.first.fingerprint() * 1021 + self.rule.number
            if self.second is not None:
                mixed += self.second.fingerprint() * 1531
            self._fingerprint = mixed % _MODULUS
        return self._fingerprint

    def premises(self) -> list[Proof]:
        return [self.first] if self.second is None else [self.first, self.second]


def leaves(proof: Proof) -> list[Proof]:
    found: list[Proof] = []
    pending = [proof]
    while pending:
        step = pending.pop()
        if isinstance(step, Derivation):
            if step.second is not None:
                pending.append(step.second)
            pending.append(step.first)
        else:
            found.append(step)
    return found


def mentions(proof: Proof, statement: Term) -> bool:
    bit = statement.bit
    if not proof.signature & bit:
        return False
    pending = [proof]
    while pending:
        step = pending.pop()
        if step.statement is statement:
            return True
        if step.signature & bit and isinstance(step, Derivation):
            pending.append(step.first)
            if step.second is not None:
                pending.append(step.second)
    return False


def share_premise(first: Proof, second: Proof) -> bool:
    """Whether both rest on one statement, other than a rule with variables that they use."""
    if first is second:
        return True
    if not first.signature & second.signature:
        return False
    if first.steps > second.steps:
        first, second = second, first
    for leaf in leaves(first):
        if not leaf.statement.variables & HAS_INDEPENDENT and mentions(second, leaf.statement):
            return True
    return False
