"""NARS: its measures of any amount of evidence, and its definition of that amount."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import ClassVar, Self

from attrs import Factory, evolve, field, frozen

from streamnars.formalisms.base import TWO_NUMBER, Degree, Evidence, Formalism, above_zero
from streamnars.protocol.text import share
from streamnars.truth import Truth, revision


@frozen
class Nars(Formalism):
    """The frequency interval, around the expectation."""

    name: ClassVar[str] = "nars"
    family: ClassVar[str] = TWO_NUMBER
    truth: Truth = Factory(Truth)

    def take(self, evidence: Evidence) -> Self:
        told = evidence.definition or Truth(positive=evidence.positive, negative=evidence.negative)
        return evolve(self, truth=revision(self.truth, evolve(told, k=self.truth.k)))

    def _parameters(self) -> object:
        return self.truth.k

    def _merge(self, other: Self) -> Self:
        return evolve(self, truth=revision(self.truth, other.truth))

    def degree(self) -> Degree:
        truth = self.truth
        note = f"f={share(truth.frequency)} c={share(truth.confidence)}"
        return Degree(truth.lower, truth.upper, truth.expectation, note)


def reachable(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    """The `starts`, and all that they lead to."""
    frontier = list(starts)
    found = set(frontier)
    while frontier:
        for term in neighbours(frontier.pop()):
            if term not in found:
                found.add(term)
                frontier.append(term)
    return found


@frozen
class IdealExperience(Formalism):
    """Evidence as the papers define it, from inheritance statements that are simply true.

    w+ = |E(S) & E(P)| + |I(P) & I(S)| and w- = |E(S) - E(P)| + |I(P) - I(S)|. Inheritance is
    reflexive, but S and P witness their own statement only if `reflexive` is set: one black
    crow is then one piece of evidence, as in the papers' example.
    """

    name: ClassVar[str] = "nars-ideal"
    family: ClassVar[str] = TWO_NUMBER
    subject: str
    predicate: str
    k: float = field(default=1.0, validator=above_zero)
    reflexive: bool = False
    links: frozenset[tuple[str, str]] = frozenset()

    def take(self, evidence: Evidence) -> Self:
        return evolve(self, links=self.links | evidence.links)

    def _parameters(self) -> object:
        return self.subject, self.predicate, self.k, self.reflexive

    def _merge(self, other: Self) -> Self:
        return evolve(self, links=self.links | other.links)

    def extension(self, term: str) -> set[str]:
        return reachable([term], self._below.__getitem__)

    def intension(self, term: str) -> set[str]:
        return reachable([term], self._above.__getitem__)

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        return _grouped((above, below) for below, above in self.links)

    @cached_property
    def _above(self) -> dict[str, list[str]]:
        return _grouped(self.links)

    @property
    def truth(self) -> Truth:
        ends = set() if self.reflexive else {self.subject, self.predicate}
        instances = self.extension(self.subject) - ends
        properties = self.intension(self.predicate) - ends
        positive = len(instances & self.extension(self.predicate))
        positive += len(properties & self.intension(self.subject))
        negative = len(instances) + len(properties) - positive
        return Truth(positive=positive, negative=negative, k=self.k)

    def degree(self) -> Degree:
        truth = self.truth
        return evolve(Nars(truth).degree(), note=f"w+={truth.positive} w-={truth.negative}")


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    following = defaultdict(list)
    for first, second in pairs:
        following[first].append(second)
    return following
