"""Binary relations as a graph: terms are nodes, and each told `<(*,a,b) --> r>` is an edge."""

import math
from typing import Final

from streamnars.memory.evidence import Evidence
from streamnars.memory.index import PREDICATE, SUBJECT, step
from streamnars.search.inquiry import COUNTED_PER_CYCLE, Inquiry
from streamnars.terms.term import ATOM, INHERITANCE, PRODUCT, Term

_ARGUMENTS: Final = (step(SUBJECT, PRODUCT, 0), step(SUBJECT, PRODUCT, 1))


def is_fact(statement: Term) -> bool:
    """Whether it puts a pair in a named relation. The pair may have variables."""
    return (
        statement.connector == INHERITANCE
        and statement.parts[0].connector == PRODUCT
        and len(statement.parts[0].parts) == 2
        and statement.parts[1].connector == ATOM
    )


class Hop:
    """A fact, walked from one argument to the other: from the second, if `backward`."""

    def __init__(self, evidence: Evidence, backward: bool) -> None:
        pair, relation = evidence.statement.parts
        self.evidence = evidence
        self.backward = backward
        self.relation = relation
        self.start = pair.parts[1 if backward else 0]
        self.end = pair.parts[0 if backward else 1]
        self.label = ("<" if backward else ">") + relation.text


class Path:
    """One hop or two, which together are one instance of a rule's body."""

    def __init__(self, first: Hop, second: Hop | None) -> None:
        self.first = first
        self.second = second
        self.frequency = first.evidence.frequency
        self.confidence = first.evidence.confidence
        if second is not None:
            self.frequency *= second.evidence.frequency
            self.confidence *= second.evidence.confidence

    def beats(self, other: "Path") -> bool:
        mine, theirs = self.frequency * self.confidence, other.frequency * other.confidence
        if mine != theirs or self.confidence != other.confidence:
            return (mine, self.confidence) > (theirs, other.confidence)
        return self.first.end.text < other.first.end.text

    def typical_confidence(self) -> float:
        """That of one of its facts."""
        return self.confidence if self.second is None else math.sqrt(self.confidence)

    def label(self) -> tuple[str, str]:
        return self.first.label, "" if self.second is None else self.second.label


def _is_edge(evidence: Evidence) -> bool:
    statement = evidence.statement
    return (
        is_fact(statement)
        and not statement.variables
        and statement.parts[0].parts[0] is not statement.parts[0].parts[1]
    )


class Graph:
    """What one question has read of the graph."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._around: dict[Term, dict[Term, list[Hop]]] = {}
        self._along: dict[str, dict[Term, list[Hop]]] = {}

    def around(self, node: Term) -> dict[Term, list[Hop]]:
        """The hops from `node`, by where they end."""
        hops = self._around.get(node)
        if hops is None:
            hops = self._around[node] = {}
            for place in (0, 1):
                posting = self._inquiry.posting(node, _ARGUMENTS[place])
                if posting is not None and self._inquiry.spend(
                    len(posting.entries) // COUNTED_PER_CYCLE
                ):
                    for evidence in posting.entries.values():
                        if _is_edge(evidence) and evidence.refresh():
                            hop = Hop(evidence, place == 1)
                            hops.setdefault(hop.end, []).append(hop)
        return hops

    def along(self, like: Hop) -> dict[Term, list[Hop]]:
        """The hops with the relation and direction of `like`, by where they start."""
        hops = self._along.get(like.label)
        if hops is None:
            hops = self._along[like.label] = {}
            posting = self._inquiry.index.posting(like.relation, PREDICATE)
            if posting is not None:
                self._inquiry.effort += len(posting.entries) // 8
                for evidence in posting.entries.values():
                    if _is_edge(evidence) and evidence.refresh():
                        hop = Hop(evidence, like.backward)
                        hops.setdefault(hop.start, []).append(hop)
        return hops

    def between(self, start: Term, end: Term) -> dict[tuple[str, str], Path]:
        """The best path of each kind from `start` to `end`."""
        paths: dict[tuple[str, str], Path] = {}
        outward, inward = self.around(start), self.around(end)
        for hop in outward.get(end, ()):
            paths[hop.label, ""] = Path(hop, None)
        for middle in outward if len(outward) <= len(inward) else inward:
            if middle in outward and middle in inward:
                for returning in inward[middle]:
                    second = Hop(returning.evidence, not returning.backward)
                    for first in outward[middle]:
                        path = Path(first, second)
                        rival = paths.get(path.label())
                        if rival is None or path.beats(rival):
                            paths[path.label()] = path
        return paths

    def size(self, like: Path) -> int:
        """How many paths of this kind there are, at most."""
        onward = None if like.second is None else self.along(like.second)
        size = 0
        for hops in self.along(like.first).values():
            for hop in hops:
                size += 1 if onward is None else 1 + len(onward.get(hop.end, ()))
        return size

    def reach(self, like: Path, start: Term) -> dict[Term, Path]:
        """The best path of this kind from `start` to each other node."""
        paths: dict[Term, Path] = {}
        onward = None if like.second is None else self.along(like.second)
        for first in self.along(like.first).get(start, ()):
            if onward is None:
                paths[first.end] = Path(first, None)
                continue
            for second in onward.get(first.end, ()):
                if second.end is not start:
                    path = Path(first, second)
                    rival = paths.get(second.end)
                    if rival is None or path.beats(rival):
                        paths[second.end] = path
        return paths

    def heads(self, start: Term, end: Term) -> dict[Term, Evidence]:
        """What is told of the pair, by relation."""
        pair = self._inquiry.terms.by_text.get(f"(*,{start.text},{end.text})")
        posting = None if pair is None else self._inquiry.index.posting(pair, SUBJECT)
        return {} if posting is None else posting.entries
