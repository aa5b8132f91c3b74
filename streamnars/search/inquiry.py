"""One question's view of memory: what it may still spend, and what it has read."""

from typing import Final

from streamnars.memory.evidence import Evidence
from streamnars.memory.index import (
    GENERAL,
    ONWARD,
    PREDICATE,
    SUBJECT,
    Posting,
    innermost,
    is_predicate,
    is_tuple,
    step,
)
from streamnars.memory.memory import Memory
from streamnars.memory.proof import Proof
from streamnars.memory.readers import ANY_TERM, CONNECTORS_HELD, ITSELF, PATHS_HELD
from streamnars.records.outputs import Derived
from streamnars.rules.derivation import Derivation
from streamnars.rules.rule import Rule
from streamnars.terms.term import (
    ATOM,
    DEPENDENT,
    EXT_IMAGE,
    EXT_SET,
    IMPLICATION,
    INDEPENDENT,
    INHERITANCE,
    INT_IMAGE,
    INT_SET,
    PRODUCT,
    Term,
    is_higher_order,
)

# Instances that a tally counts for the price of one cycle.
COUNTED_PER_CYCLE: Final = 32
# With only these connectors in memory, a new link comes only from a chain of links.
_PLAIN: Final = 1 << INHERITANCE | 1 << PRODUCT | 1 << EXT_SET | 1 << INT_SET
_VARIABLES: Final = 1 << INDEPENDENT | 1 << DEPENDENT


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
        self._ancestors: dict[Term, set[Term] | None] = {}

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

    def is_sealed(self, term: Term) -> bool:
        """Whether every link that `term` could have must start with one of its told links."""
        if term.connector == PRODUCT:
            return self.is_plain() and all(
                part.is_simple()
                and self.posting(part, SUBJECT) is None
                and self.posting(part, PREDICATE) is None
                for part in term.parts
            )
        if not term.is_simple():
            return False
        if self.is_plain():
            return True
        if self.connectors & _VARIABLES or term.parts:
            return False
        self.read(term.text, PATHS_HELD)
        posting = self.index.postings.get(term)
        while posting is not None:
            if (
                posting.path not in (SUBJECT, PREDICATE)
                and posting.path // 16 != step(SUBJECT, PRODUCT, 0) // 16
            ):
                return False
            posting = posting.sibling
        return True

    def occurs(self, term: Term) -> bool:
        """Whether it is a part of a told statement."""
        self.read(term.text, PATHS_HELD)
        return term in self.index.postings

    def has_met(self, term: Term) -> bool:
        """Whether it occurs, or is a set of one whose member occurs in a larger set."""
        if self.occurs(term):
            return True
        is_single = bool(term.parts) and term.is_simple()
        return is_single and self.occurs_in(term.parts[0], term.connector)

    def occurs_in(self, term: Term, connector: int) -> bool:
        """Whether it is a part of a told compound with that connector."""
        self.read(term.text, PATHS_HELD)
        posting = self.index.postings.get(term)
        while posting is not None and innermost(posting.path) != connector:
            posting = posting.sibling
        return posting is not None

    def novelty(self, term: Term) -> int:
        """How deeply it nests products and images that occur in no told statement."""
        deepest = 0
        for part in term.parts:
            if part.parts and (part.variables or not self.occurs(part)):
                deepest = max(deepest, self.novelty(part))
        return deepest + is_tuple(term.connector)

    def may_lead(self, rule: Term, predicate: Term) -> bool:
        """Whether a link that this rule concludes could go on, by a chain, to `predicate`."""
        if rule.connector == IMPLICATION:
            return self.may_lead(rule.parts[1], predicate)
        if is_higher_order(rule.connector):
            return any(self.may_lead(part, predicate) for part in rule.parts)
        if rule.connector != INHERITANCE or rule.parts[1].connector != ATOM:
            return True
        above = self._above(rule.parts[1])
        return above is None or predicate in above

    def is_mere_kind(self, term: Term) -> bool:
        """Whether it and all above it occur only in plain links, and so in no relation."""
        return self._above(term) is not None

    def _above(self, term: Term) -> set[Term] | None:
        """The terms that told links lead to; None if one of them may lead on in another way."""
        if term in self._ancestors:
            return self._ancestors[term]
        self._ancestors[term] = None
        found: set[Term] = set()
        pending = [term]
        while pending:
            kind = pending.pop()
            if kind.parts or not self.spend(1):
                return None
            self.read(kind.text, PATHS_HELD)
            posting = self.index.postings.get(kind)
            while posting is not None:
                if posting.path == SUBJECT:
                    self.read(kind.text, SUBJECT)
                    pending += [above for above in posting.entries if above not in found]
                    found.update(posting.entries)
                elif not is_predicate(posting.path):
                    return None
                posting = posting.sibling
        self._ancestors[term] = found
        return found

    def is_flat(self, term: Term, path: int) -> bool:
        """Whether the extension or intension at `path` has no members but the told ones."""
        if not self.is_plain():
            return False
        if path == PREDICATE:
            self.read(term.text, path + ONWARD)
            extension = self.index.posting(term, path)
            return extension is None or not extension.onward
        intension = self.posting(term, path)
        return intension is None or (
            self.scan(len(intension.entries))
            and all(self.posting(kind, path) is None for kind in intension.entries)
        )

    def is_plain(self) -> bool:
        return not self.connectors & ~_PLAIN

    def report(self, statement: Term, rule: Rule, proof: Proof | None) -> None:
        if self.reported is not None:
            self.reported[derived(statement, rule, proof)] = None


def derived(statement: Term, rule: Rule, proof: Proof | None) -> Derived:
    """The record of a conclusion or, with no proof, of a backward question."""
    if proof is None:
        return Derived(statement.text, "?", None, None, rule.name)
    return Derived(statement.text, ".", proof.frequency, proof.confidence, rule.name)
