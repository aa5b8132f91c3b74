"""Binary relations as a graph: terms are nodes, and each told `<(*,a,b) --> r>` is an edge.

The graph is a copy, so that a tally can take out what a fact weighed before it changed. The order
of its dictionaries depends on its history, and no result may depend on that order.
"""

import math
from typing import Final

from streamnars.memory.evidence import Evidence
from streamnars.terms.term import ATOM, INHERITANCE, PRODUCT, Term

# The labels of a path's two hops. The second is empty for a path of one.
Kind = tuple[str, str]
FORWARD: Final = ">"
BACKWARD: Final = "<"


def is_fact(statement: Term) -> bool:
    """Whether it puts a pair in a named relation. The pair may have variables."""
    return (
        statement.connector == INHERITANCE
        and statement.parts[0].connector == PRODUCT
        and len(statement.parts[0].parts) == 2
        and statement.parts[1].connector == ATOM
    )


def is_edge(statement: Term) -> bool:
    return (
        is_fact(statement)
        and not statement.variables
        and statement.parts[0].parts[0] is not statement.parts[0].parts[1]
    )


def reverse(label: str) -> str:
    return (BACKWARD if label.startswith(FORWARD) else FORWARD) + label[1:]


class Hop:
    """A fact, walked from one argument to the other: from the second, if `backward`."""

    def __init__(self, evidence: Evidence, backward: bool) -> None:
        pair, relation = evidence.statement.parts
        self.evidence = evidence
        self.backward = backward
        self.relation = relation
        self.start = pair.parts[1 if backward else 0]
        self.end = pair.parts[0 if backward else 1]
        self.label = (BACKWARD if backward else FORWARD) + relation.text
        self.back_label = (FORWARD if backward else BACKWARD) + relation.text
        self.frequency = evidence.frequency
        self.confidence = evidence.confidence
        self.tied = bool(evidence.ties)
        self._decays = evidence.eras is not None

    def refresh(self) -> None:
        if self._decays:
            self.evidence.refresh()
            self.frequency = self.evidence.frequency
            self.confidence = self.evidence.confidence


class Path:
    """The best of the paths of one kind between two nodes: one instance of a rule's body."""

    def __init__(self, first: Hop, second: Hop | None) -> None:
        first.refresh()
        self.first = first
        self.second = second
        self.frequency = first.frequency
        self.confidence = first.confidence
        if second is not None:
            second.refresh()
            self.frequency *= second.frequency
            self.confidence *= second.confidence

    def consider(self, first: Hop, second: Hop) -> None:
        """Become the path of these hops, if that is better."""
        first.refresh()
        second.refresh()
        frequency = first.frequency * second.frequency
        confidence = first.confidence * second.confidence
        gain = frequency * confidence - self.frequency * self.confidence
        if gain == 0.0:
            gain = confidence - self.confidence
        if gain > 0.0 or (gain == 0.0 and first.end.text < self.first.end.text):
            self.first, self.second = first, second
            self.frequency, self.confidence = frequency, confidence

    def end(self) -> Term:
        return self.first.end if self.second is None else self.second.end

    def typical_confidence(self) -> float:
        """That of one of its facts."""
        return self.confidence if self.second is None else math.sqrt(self.confidence)

    def roots(self) -> list[Evidence]:
        first = self.first.evidence
        return [first] if self.second is None else [first, self.second.evidence]

    def is_tied(self) -> bool:
        return self.first.tied or (self.second is not None and self.second.tied)


Fan = dict[Term, Hop]  # hops with one start and one label, by where they end


class Node:
    def __init__(self) -> None:
        self.fans: dict[str, Fan] = {}
        self.toward: dict[Term, list[Hop]] = {}
        self.degree = 0


_NOWHERE: Final = Node()


class Graph:
    def __init__(self) -> None:
        self.nodes: dict[Term, Node] = {}
        self.starts: dict[str, dict[Term, Fan]] = {}
        self.edges = 0

    def node(self, term: Term) -> Node:
        return self.nodes.get(term, _NOWHERE)

    def fan(self, start: Term, label: str) -> Fan:
        return self.node(start).fans.get(label) or {}

    def update(self, hop: Hop) -> None:
        """Bring a fact up to date, both ways: it may be new, changed or gone."""
        for way in hop, Hop(hop.evidence, not hop.backward):
            old = self.fan(way.start, way.label).get(way.end)
            if old is not None:
                self._remove(old)
            if hop.evidence.alive:
                self._add(way)

    def _add(self, hop: Hop) -> None:
        node = self.nodes.get(hop.start)
        if node is None:
            node = self.nodes[hop.start] = Node()
        if hop.label not in node.fans:
            node.fans[hop.label] = self.starts.setdefault(hop.label, {})[hop.start] = {}
        node.fans[hop.label][hop.end] = hop
        node.toward.setdefault(hop.end, []).append(hop)
        node.degree += 1
        self.edges += hop.backward

    def _remove(self, hop: Hop) -> None:
        node = self.nodes[hop.start]
        del node.fans[hop.label][hop.end]
        if not node.fans[hop.label]:
            del node.fans[hop.label]
            del self.starts[hop.label][hop.start]
            if not self.starts[hop.label]:
                del self.starts[hop.label]
        node.toward[hop.end].remove(hop)
        if not node.toward[hop.end]:
            del node.toward[hop.end]
        node.degree -= 1
        if not node.degree:
            del self.nodes[hop.start]
        self.edges -= hop.backward

    def between(self, start: Term, end: Term) -> dict[Kind, Path]:
        """The best path of each kind from `start` to `end`."""
        paths: dict[Kind, Path] = {}
        outward, inward = self.node(start).toward, self.node(end).toward
        for hop in outward.get(end) or []:
            paths[hop.label, ""] = Path(hop, None)
        for middle in outward if len(outward) <= len(inward) else inward:
            if middle in outward and middle in inward:
                for second in self.nodes[middle].toward[end]:
                    for first in outward[middle]:
                        path = paths.get((first.label, second.label))
                        if path is None:
                            paths[first.label, second.label] = Path(first, second)
                        else:
                            path.consider(first, second)
        return paths

    def path(self, kind: Kind, start: Term, end: Term) -> Path | None:
        """The best path of this kind from `start` to `end`."""
        outward = self.fan(start, kind[0])
        if not kind[1]:
            return Path(outward[end], None) if end in outward else None
        inward = self.fan(end, reverse(kind[1]))
        path: Path | None = None
        for middle in outward if len(outward) <= len(inward) else inward:
            if middle in outward and middle in inward:
                second = self.fan(middle, kind[1])[end]
                if path is None:
                    path = Path(outward[middle], second)
                else:
                    path.consider(outward[middle], second)
        return path

    def reach(self, kind: Kind, start: Term) -> dict[Term, Path]:
        """The best path of this kind from `start` to each other node."""
        paths: dict[Term, Path] = {}
        onward = self.starts.get(kind[1]) or {}
        for middle, first in self.fan(start, kind[0]).items():
            if not kind[1]:
                paths[middle] = Path(first, None)
            elif middle in onward:
                for end, second in onward[middle].items():
                    path = paths.get(end)
                    if path is not None:
                        path.consider(first, second)
                    elif end is not start:
                        paths[end] = Path(first, second)
        return paths
