"""Theories that accept a general statement or reject it."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Self

from attrs import Factory, evolve, frozen

from streamnars.formalisms.base import BINARY, Cases, Degree, Evidence, Formalism
from streamnars.protocol.text import amount


@frozen
class _Binary(Formalism):
    family: ClassVar[str] = BINARY
    cases: Cases = Factory(Cases)

    def take(self, evidence: Evidence) -> Self:
        return evolve(self, cases=self.cases + evidence.cases)

    def _merge(self, other: Self) -> Self:
        return evolve(self, cases=self.cases + other.cases)


@frozen
class Nicod(_Binary):
    """Black ravens confirm, other ravens disconfirm, and whatever is no raven is irrelevant."""

    name: ClassVar[str] = "nicod"

    @property
    def confirming(self) -> float:
        return self.cases.both

    def degree(self) -> Degree:
        if self.cases.subject_only:
            against = amount(self.cases.subject_only)
            return Degree.at(0.0, f"disconfirmed by {against}, despite {amount(self.confirming)}")
        if self.confirming:
            return Degree.at(1.0, f"confirmed by {amount(self.confirming)}")
        return Degree.at(None, "nothing relevant")


@frozen
class Hempel(Nicod):
    """The equivalence condition: what confirms "whatever is not black is no raven" counts too."""

    name: ClassVar[str] = "hempel"

    @property
    def confirming(self) -> float:
        return self.cases.both + self.cases.neither


@frozen
class Popper(_Binary):
    """A theory stands until it is falsified. No case confirms it."""

    name: ClassVar[str] = "popper"

    def degree(self) -> Degree:
        if self.cases.subject_only:
            return Degree.at(0.0, "falsified")
        return Degree.at(1.0, "not yet falsified")


def conditional(condition: bool, consequent: bool) -> bool | None:
    """De Finetti's "consequent given condition", which is void where the condition fails."""
    return consequent if condition else None


@frozen
class ThreeValued(_Binary):
    """The conditional over all cases: false if any is false, and void if all are void."""

    name: ClassVar[str] = "three-valued"

    def degree(self) -> Degree:
        counts = {
            conditional(True, True): self.cases.both,
            conditional(True, False): self.cases.subject_only,
            conditional(False, False): self.cases.neither,
        }
        if counts[False]:
            return Degree.at(0.0, "false")
        return Degree.at(1.0, "true") if counts[True] else Degree.at(None, "void")


@frozen
class DefaultRule(_Binary):
    """The statement as a default: it is given, and each case against it is just an exception."""

    name: ClassVar[str] = "default-rule"

    def degree(self) -> Degree:
        return Degree.at(1.0, f"given; exceptions: {amount(self.cases.subject_only)}")


@frozen
class Default:
    """What is `condition` is normally `conclusion`, unless it is one of the `exceptions`.

    A property is a name, or "not " and a name.
    """

    condition: str
    conclusion: str
    exceptions: tuple[str, ...] = ()

    def blocked(self, beliefs: set[str]) -> bool:
        name = self.conclusion.removeprefix("not ")
        opposite = f"not {name}" if name == self.conclusion else name
        return opposite in beliefs or not beliefs.isdisjoint(self.exceptions)


def conclude(facts: Iterable[str], defaults: Sequence[Default]) -> set[str]:
    """All that is believed of one thing. Of two defaults in conflict, the earlier wins.

    >>> sorted(conclude(["bird"], [Default("bird", "flies", ("penguin",))]))
    ['bird', 'flies']
    """
    known = set(facts)
    usable = list(defaults)
    while True:
        beliefs = set(known)
        applied: list[Default] = []
        while rule := next((d for d in usable if _applies(d, beliefs)), None):
            beliefs.add(rule.conclusion)
            applied.append(rule)
        # An exception may itself be a conclusion, drawn after the default that it blocks.
        undone = next((d for d in applied if d.blocked(beliefs)), None)
        if undone is None:
            return beliefs
        usable.remove(undone)


def _applies(rule: Default, beliefs: set[str]) -> bool:
    return (
        rule.condition in beliefs and rule.conclusion not in beliefs and not rule.blocked(beliefs)
    )
