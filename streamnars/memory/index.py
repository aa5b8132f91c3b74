"""The index of told statements: for each term, the statements that hold it at each path.

A path is a number that encodes the connectors and positions from a statement down to a part.
Everything iterates in the order in which statements came, so that a snapshot rebuilds it exactly.
"""

from typing import Final

from streamnars.memory.evidence import Evidence
from streamnars.memory.readers import ANY_TERM, CONNECTORS_HELD, ITSELF, PATHS_HELD, Readers
from streamnars.terms.term import (
    ATOM,
    CONNECTORS,
    IMPLICATION,
    INHERITANCE,
    INT_IMAGE,
    PLACEHOLDER,
    PRODUCT,
    SIMILARITY,
    Term,
    is_higher_order,
    is_unordered,
    joining,
)

_STEP: Final = 512
DEEPEST: Final = 512**4  # parts further down are found through what contains them
SUBJECT: Final = 16 * INHERITANCE
PREDICATE: Final = 16 * INHERITANCE + 1
# Added to a path: the place that changes when a posting's members first lead further.
ONWARD: Final = 1 << 50
GENERAL: Final = 1 << 51  # added to a path: the place of the literals with variables there
# Keys of the statements whose literal has variables: with no constant predicate, and all of them.
UNANCHORED: Final = "?"
EVERY: Final = "??"
# Counted with the connectors: a similarity in a statement, and a product or image in another.
NESTED_SIMILARITY: Final = CONNECTORS
NESTED_PRODUCT: Final = CONNECTORS + 1
CONCLUDED: Final = CONNECTORS + 2  # added to the connector of an implication's consequent
_CONSEQUENT: Final = 16 * IMPLICATION + 1
_LEAST_LOG: Final = 64


def step(path: int, connector: int, position: int) -> int:
    return path * _STEP + 16 * connector + (0 if is_unordered(connector) else min(position, 15))


def innermost(path: int) -> int:
    """The connector of the compound whose part is at `path`."""
    return path % _STEP // 16


def is_predicate(path: int) -> bool:
    """Whether it ends at the predicate of an inheritance, however deep that is."""
    return path % _STEP == PREDICATE


def is_tuple(connector: int) -> bool:
    """Whether it makes a product or an image."""
    return PRODUCT <= connector <= INT_IMAGE


def anchor(literal: Term) -> str:
    """The key under which a literal with variables is found."""
    if literal.connector == INHERITANCE and not literal.parts[1].variables:
        return literal.parts[1].text
    return UNANCHORED


class Posting:
    """The statements that hold one term at one path.

    Where the term is one side of the statement, `entries` is keyed by the other side: it is then
    the term's extension or intension. Elsewhere it is keyed by the statement.
    """

    def __init__(self, path: int) -> None:
        self.path = path
        self.entries: dict[Term, Evidence] = {}
        self.sibling: Posting | None = None
        self.onward = 0  # of an extension: how many members have their own
        # Of an extension or intension: the members that are compounds.
        self.composed: dict[Term, Evidence] | None = None
        # The keys that changed lately, kept once a tally follows this posting.
        self.log: list[Term] | None = None
        self.logged = 0

    def note(self, key: Term) -> None:
        if self.log is not None:
            if len(self.log) > max(_LEAST_LOG, len(self.entries)):
                self.log.clear()
            self.log.append(key)
            self.logged += 1


_ADD: Final = 1
_TOUCH: Final = 0
_REMOVE: Final = -1


class Index:
    def __init__(self, readers: Readers) -> None:
        self._readers = readers
        self.told: list[dict[Term, Evidence]] = [{} for _ in range(CONNECTORS)]
        self.postings: dict[Term, Posting] = {}
        self.general: dict[tuple[str, int], dict[Term, Evidence]] = {}
        self.composed: dict[Term, Evidence] = {}  # the links whose subject is composed
        self._uses = [0] * (CONCLUDED + CONNECTORS)
        # A bit for each connector that occurs in a told statement.
        self.connectors = 0
        # The links from products that changed lately, kept once the learned rules follow them.
        self.changed_products: dict[Evidence, None] | None = None

    def evidence(self, statement: Term) -> Evidence | None:
        return self.told[statement.connector].get(statement)

    def posting(self, term: Term, path: int) -> Posting | None:
        posting = self.postings.get(term)
        while posting is not None and posting.path != path:
            posting = posting.sibling
        return posting

    def add(self, evidence: Evidence) -> None:
        self.told[evidence.statement.connector][evidence.statement] = evidence
        self._visit(evidence, _ADD)

    def touch(self, evidence: Evidence) -> None:
        self._visit(evidence, _TOUCH)

    def remove(self, evidence: Evidence) -> None:
        del self.told[evidence.statement.connector][evidence.statement]
        self._visit(evidence, _REMOVE)

    def _visit(self, evidence: Evidence, change: int) -> None:
        statement = evidence.statement
        if self.changed_products is not None and statement.connector == INHERITANCE:
            if statement.parts[0].connector == PRODUCT:
                self.changed_products[evidence] = None
            if len(self.changed_products) > _LEAST_LOG + len(self.told[INHERITANCE]):
                self.changed_products = None
        self._readers.touch(statement.text, ITSELF)
        self._readers.touch(ANY_TERM, statement.connector)
        if statement.connector == ATOM:
            self._post(statement, ITSELF, statement, evidence, change)
        elif statement.connector < INHERITANCE or statement.parts[0] is not statement.parts[1]:
            self._descend(statement, ITSELF, True, evidence, change)

    def _descend(
        self, term: Term, path: int, asserted: bool, evidence: Evidence, change: int
    ) -> None:
        """`asserted` says that `term` stands where a statement does."""
        connector = term.connector
        if change != _TOUCH:
            self._count(connector, change)
            if joining(term) != connector:
                self._count(joining(term), change)
            if path == _CONSEQUENT:
                self._count(CONCLUDED + connector, change)
            if connector == SIMILARITY and path != ITSELF:
                self._count(NESTED_SIMILARITY, change)
            if is_tuple(connector) and (path == DEEPEST or is_tuple(innermost(path))):
                self._count(NESTED_PRODUCT, change)
        if asserted and term.variables and not is_higher_order(connector):
            self._generalize(anchor(term), path, evidence, change)
            self._generalize(EVERY, path, evidence, change)
        statement = evidence.statement
        is_link = path == ITSELF and connector >= INHERITANCE
        for position in range(len(term.parts)):
            part = term.parts[position]
            below = DEEPEST if path >= DEEPEST // _STEP else step(path, connector, position)
            if below != DEEPEST and not part.variables and part.text != PLACEHOLDER:
                self._post(
                    part,
                    below,
                    term.parts[1 - position] if is_link else statement,
                    evidence,
                    change,
                )
            if part.connector != ATOM:
                self._descend(
                    part, below, asserted and is_higher_order(connector), evidence, change
                )

    def _count(self, connector: int, change: int) -> None:
        self._uses[connector] += change
        if self._uses[connector] == (1 if change == _ADD else 0):
            self.connectors ^= 1 << connector
            self._readers.touch(ANY_TERM, CONNECTORS_HELD)

    def _generalize(self, key: str, path: int, evidence: Evidence, change: int) -> None:
        self._readers.touch(key, path + GENERAL)
        if change == _ADD:
            self.general.setdefault((key, path), {})[evidence.statement] = evidence
        elif change == _REMOVE and (key, path) in self.general:
            entries = self.general[key, path]
            entries.pop(evidence.statement, None)
            if not entries:
                del self.general[key, path]

    def _post(self, term: Term, path: int, key: Term, evidence: Evidence, change: int) -> None:
        self._readers.touch(term.text, path)
        posting = self.posting(term, path)
        if posting is None:
            if change != _ADD:
                return
            posting = self._open(term, path)
        posting.note(key)
        if change == _ADD:
            posting.entries[key] = evidence
        elif change == _TOUCH or posting.entries.pop(key, None) is None:
            return
        if path == SUBJECT or path == PREDICATE:
            self._follow(term, posting, key, evidence, change)
        if not posting.entries:
            self._shut(term, posting)

    def _follow(
        self, term: Term, posting: Posting, member: Term, evidence: Evidence, change: int
    ) -> None:
        """Keep track of the members through which `term` may have further, derived ones."""
        if posting.path == PREDICATE and self.posting(member, PREDICATE) is not None:
            self._lead(term, posting, change)
        if not member.is_simple() and member.connector != PRODUCT:
            self._readers.touch(term.text, posting.path + ONWARD)
            if posting.composed is None:
                posting.composed = {}
            if change == _ADD:
                posting.composed[member] = evidence
            else:
                del posting.composed[member]
            if posting.path == PREDICATE:
                self._readers.touch(ANY_TERM, ONWARD)
                if change == _ADD:
                    self.composed[evidence.statement] = evidence
                else:
                    del self.composed[evidence.statement]

    def _lead(self, term: Term, posting: Posting, change: int) -> None:
        posting.onward += change
        if posting.onward <= 1:
            self._readers.touch(term.text, posting.path + ONWARD)

    def _open(self, term: Term, path: int) -> Posting:
        """A term's postings are chained in the order of their paths."""
        posting = Posting(path)
        earlier = self.postings.get(term)
        if earlier is None or earlier.path > path:
            posting.sibling = earlier
            self.postings[term] = posting
        else:
            while earlier.sibling is not None and earlier.sibling.path < path:
                earlier = earlier.sibling
            posting.sibling = earlier.sibling
            earlier.sibling = posting
        self._announce(term, path, _ADD)
        return posting

    def _shut(self, term: Term, posting: Posting) -> None:
        earlier = self.postings[term]
        if earlier is not posting:
            while earlier.sibling is not None and earlier.sibling is not posting:
                earlier = earlier.sibling
            earlier.sibling = posting.sibling
        elif posting.sibling is not None:
            self.postings[term] = posting.sibling
        else:
            del self.postings[term]
        posting.sibling = None
        self._announce(term, posting.path, _REMOVE)

    def _announce(self, term: Term, path: int, change: int) -> None:
        """Tell the extensions that hold `term` that it leads further, or no longer.

        Intensions are not told: every instance of a popular term has one that holds it.
        """
        self._readers.touch(term.text, PATHS_HELD)
        if path == PREDICATE:
            opposite = self.posting(term, SUBJECT)
            if opposite is not None:
                for owner in opposite.entries:
                    posting = self.posting(owner, path)
                    if posting is not None and term in posting.entries:
                        self._lead(owner, posting, change)
