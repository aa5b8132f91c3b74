"""One question's view of memory: what it may still spend, and what it has read."""

from typing import Final

from streamnars.memory.evidence import Evidence
from streamnars.memory.index import (
    GENERAL,
    ONWARD,
    PREDICATE,
    Posting,
)
from streamnars.memory.memory import Memory
from streamnars.memory.proof import Proof
from streamnars.memory.readers import ANY_TERM, CONNECTORS_HELD, ITSELF
from streamnars.records.outputs import Derived
from streamnars.rules.derivation import Derivation
from streamnars.rules.rule import Rule
from streamnars.search.goals import Goal
from streamnars.terms.term import (
    EXT_IMAGE,
    INT_IMAGE,
    PRODUCT,
    Term,
)

# Instances that a tally counts for the price of one cycle.
COUNTED_PER_CYCLE: Final = 32


class Inquiry:
    """The budget is charged as though no tally were kept, so that keeping one changes no answer."""

    def __init__(self, memory: Memory, cycles: int, watched: bool, reports: bool) -> None:
        self.memory = memory
        self.index = memory.index
        self.terms = memory.terms
        self.cycles = cycles
        self.complete = True
        self.effort = 0  # what was really done, in cycles
        self.derivations = 0
        self.places: set[tuple[str, int]] | None = set() if watched else None
        self.reported: dict[Derived, None] | None = {} if reports else None
        self.connectors = memory.index.connectors
        if self.connectors & (1 << EXT_IMAGE | 1 << INT_IMAGE):
            self.connectors |= 1 << PRODUCT  # an image is one in disguise
        self.read(ANY_TERM, CONNECTORS_HELD)
        self.ancestors: dict[Term, set[Term] | None] = {}
        self._goals: list[Goal] = []

    def goal(self, term: Term, chained: bool, toward: Term | None) -> Goal:
        goal = Goal(term, chained, toward)
        self._goals.append(goal)
        return goal

    def end_searches(self) -> None:
        """Goals and their steps form rings, which would wait for the garbage collector."""
        for goal in self._goals:
            goal.waiting.clear()
        self._goals.clear()

    def spend(self, cycles: int) -> bool:
        """Whether that much work may be done."""
        if not self.charge(cycles):
            return False
        self.effort += cycles
        return True

    def scan(self, entries: int) -> bool:
        """Whether a posting of this length may be looked through."""
        self.effort += entries // 2
        return self.charge(entries // COUNTED_PER_CYCLE)

    def charge(self, cycles: int) -> bool:
        if cycles > self.cycles:
            self.complete = False
            return False
        self.cycles -= cycles
        return True

    def read(self, text: str, path: int) -> None:
        if self.places is not None:
            self.places.add((text, path))

    def evidence(self, statement: Term) -> Evidence | None:
        self.read(statement.text, ITSELF)
        evidence = self.index.evidence(statement)
        if evidence is not None:
            evidence.refresh()
        return evidence

    def shortcut(self, statement: Term) -> Proof | None:
        """The proof that forward inference left, if its evidence is still held."""
        self.read(statement.text, ITSELF)
        concept = self.memory.concepts.get(statement)
        if concept is None or not isinstance(concept.belief, Derivation):
            return None
        pending: list[Proof] = [concept.belief]
        while pending:
            proof = pending.pop()
            self.read(proof.statement.text, ITSELF)
            if isinstance(proof, Derivation):
                pending += proof.premises()
        held = concept.belief.refresh() and concept.belief.confidence > 0.0
        return concept.belief if held else None

    def posting(self, term: Term, path: int) -> Posting | None:
        self.read(term.text, path)
        return self.index.posting(term, path)

    def told(self, connector: int) -> dict[Term, Evidence]:
        self.read(ANY_TERM, connector)
        return self.index.told[connector]

    def general(self, key: str, path: int) -> dict[Term, Evidence]:
        self.read(key, path + GENERAL)
        return self.index.general.get((key, path)) or {}

    def composed(self, term: Term, path: int) -> dict[Term, Evidence]:
        """The compounds in an extension or intension."""
        self.read(term.text, path + ONWARD)
        posting = self.index.posting(term, path)
        return {} if posting is None or posting.composed is None else posting.composed

    def composed_under(self, predicate: Term) -> dict[Term, Evidence]:
        """The links from a compound to `predicate`, which may be any."""
        if not predicate.variables:
            return self.composed(predicate, PREDICATE)
        self.read(ANY_TERM, ONWARD)
        return self.index.composed

    def allows(self, rule: Rule) -> bool:
        return not rule.needs & ~self.connectors

    def report(self, statement: Term, rule: Rule, proof: Proof | None) -> None:
        if self.reported is not None:
            self.reported[derived(statement, rule, proof)] = None


def derived(statement: Term, rule: Rule, proof: Proof | None) -> Derived:
    """The record of a conclusion or, with no proof, of a backward question."""
    if proof is None:
        return Derived(statement.text, "?", None, None, rule.name)
    return Derived(statement.text, ".", proof.frequency, proof.confidence, rule.name)
