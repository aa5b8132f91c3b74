"""Revision and choice: the most evidence that some disjoint proofs of one statement add up to."""

import math
from collections.abc import Iterator

from streamnars.memory.proof import Proof
from streamnars.search.base import Base, Sum
from streamnars.search.tally import Selection


class Pool(Sum):
    def __init__(self, members: list[Proof], k: float) -> None:
        positive = negative = 0.0
        for member in members:
            more, against = member.amounts()
            positive += more
            negative += against
        super().__init__(members[0].statement, positive, negative, k)
        self.members = members
        self.count = len(members)

    def premises(self) -> Iterator[Proof]:
        return iter(self.members)


def strongest_first(proof: Proof) -> tuple[float, float, int, int]:
    # Rounded, so that equal amounts reached by different arithmetic tie.
    return (
        -round(proof.confidence, 13),
        -round(proof.frequency, 13),
        proof.steps,
        proof.fingerprint(),
    )


def _smallest_first(proof: Proof) -> int:
    return proof.steps


def choose(proofs: list[Proof], tallies: list[Selection]) -> list[Proof]:
    """Disjoint proofs. A tally gives up only the instances that another proof uses.

    The strongest are taken first. One large proof can shut out many small ones, so where any were
    shut out the smallest are tried first too, and the greater total wins.
    """
    if len(proofs) + len(tallies) <= 1:
        return [*proofs, *tallies]
    ordered = sorted(proofs, key=strongest_first)
    if ordered and ordered[0].is_definition():
        return [min([proof for proof in ordered if proof.is_definition()], key=_smallest_first)]
    chosen = _disjoint([*ordered, *tallies])
    if chosen != [*ordered, *tallies]:
        other = _disjoint([*tallies, *sorted(ordered, key=_smallest_first)])
        if _total(other) > _total(chosen) * (1.0 + 1e-9):
            return other
    return chosen


def _disjoint(proofs: list[Proof]) -> list[Proof]:
    base = Base()
    chosen: list[Proof] = []
    for proof in proofs:
        if chosen and isinstance(proof, Selection):
            proof = proof.without(base)
        elif chosen and base.overlaps(proof):
            continue
        if proof.amount > 0.0:
            chosen.append(proof)
            base.add(proof)
    return chosen


def _total(proofs: list[Proof]) -> float:
    return math.fsum([proof.amount for proof in proofs])


def revise(chosen: list[Proof], k: float) -> Proof:
    return chosen[0] if len(chosen) == 1 else Pool(chosen, k)
