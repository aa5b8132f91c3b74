"""The tallies of rules between relations: a body of one or two hops implies a head.

An instance is a pair of terms that the body joins, and counts once however many paths join it.
A tally is kept. At the next question, each fact that has changed takes out the instances that it
touches and puts them back as they are now, so an input costs the same however many are kept.
"""

from collections import OrderedDict
from typing import Final

from streamnars.memory.evidence import Evidence, fixed
from streamnars.memory.memory import Memory
from streamnars.search.facts import Graph, Hop, Kind, Path, is_edge, reverse
from streamnars.terms.term import INHERITANCE, Term
from streamnars.truth.functions import induction

_LEAST_KEPT: Final = 100_000
# Past this share of the facts, counting anew is less work than following each change.
_CHANGES_FOLLOWED: Final = 16


class Count:
    """Of the instances whose head is told: their amounts, and what they would weigh as absent."""

    def __init__(self) -> None:
        self.positive = 0
        self.total = 0
        self.absent = 0
        self.instances = 0

    def add(self, path: Path, head: Hop, sign: int) -> None:
        head.refresh()
        f, w = induction.formula(head.frequency, head.confidence, path.frequency, path.confidence)
        self.positive += sign * fixed(f * w)
        self.total += sign * fixed(w)
        self.absent += sign * absent_weight(path)
        self.instances += sign


def absent_weight(path: Path) -> int:
    """A missing head is denied as confidently as the body's facts are held."""
    return fixed(
        induction.formula(0.0, path.typical_confidence(), path.frequency, path.confidence)[1]
    )


class Body:
    """The tallies of one kind of path, against every head at once. `count` fills them."""

    def __init__(self, graph: Graph, kind: Kind) -> None:
        self.kind = kind
        self._arriving = reverse(kind[0])
        self.paths = 0
        self.disjoint = 0  # how many of the paths, at most, share no fact
        self.counted = False
        self.heads: dict[str, Count] = {}
        self.absent = 0
        self.pairs = 0
        self.tied = 0  # the facts, in all instances, that share an id with another statement
        middles = graph.starts.get(self._arriving) or {}
        onward = graph.starts.get(kind[1]) or {}
        for middle in onward if kind[1] and len(onward) < len(middles) else middles:
            self.add_middle(graph, middle, 1)

    def add_middle(self, graph: Graph, middle: Term, sign: int) -> None:
        arriving = len(graph.fan(middle, self._arriving))
        if not self.kind[1]:
            self.paths += sign * arriving
            self.disjoint += sign * arriving
            return
        leaving = len(graph.fan(middle, self.kind[1]))
        returns = self.kind[1] == self._arriving
        self.paths += sign * arriving * leaving
        self.disjoint += sign * (arriving // 2 if returns else min(arriving, leaving))

    def count(self, graph: Graph) -> None:
        self.counted = True
        for start in graph.starts.get(self.kind[0]) or {}:
            for path in graph.reach(self.kind, start).values():
                self.add_pair(graph, path, 1)

    def add_pair(self, graph: Graph, path: Path, sign: int) -> None:
        self.absent += sign * absent_weight(path)
        self.pairs += sign
        self.tied += sign * path.is_tied()
        heads = graph.nodes[path.first.start].toward.get(path.end())
        if heads is not None:
            for head in heads:
                if not head.backward:
                    name = head.relation.text
                    count = self.heads.get(name)
                    if count is None:
                        count = self.heads[name] = Count()
                    count.add(path, head, sign)
                    self.tied += sign * head.tied
                    if not count.instances:
                        del self.heads[name]


class Bodies:
    """The graph, and the tallies kept on it. Past a limit on their size, the oldest go."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._most = max(memory.capacity, _LEAST_KEPT)
        self.graph = Graph()
        self._kept: OrderedDict[Kind, Body] = OrderedDict()
        self._size = 0
        self._counted_at = 0.0

    def body(self, kind: Kind) -> Body:
        body = self._kept.get(kind)
        if body is None:
            body = self._kept[kind] = Body(self.graph, kind)
            self._grow(1)
        return body

    def count(self, body: Body) -> None:
        body.count(self.graph)
        if self._kept.get(body.kind) is body:
            self._grow(len(body.heads))

    def _grow(self, size: int) -> None:
        self._size += size
        while self._size > self._most:
            self._size -= 1 + len(self._kept.popitem(last=False)[1].heads)

    def catch_up(self) -> int:
        """Follow what has changed in memory, and return the steps that it took."""
        index, ageing = self._memory.index, self._memory.ageing
        changed: list[Evidence]
        if index.changed_products is None:
            self.graph = Graph()
            changed = list(index.told[INHERITANCE].values())
        else:
            changed = list(index.changed_products)
        index.changed_products = {}
        # Decay moves the weight of every fact, so then a tally lasts only while nothing moves.
        decayed = ageing.decays and (bool(changed) or ageing.clock.now != self._counted_at)
        self._counted_at = ageing.clock.now
        many = len(changed) > _CHANGES_FOLLOWED + self.graph.edges // _CHANGES_FOLLOWED
        if decayed or many or not self.graph.edges:
            self._kept.clear()
            self._size = 0
        steps = len(changed)
        for evidence in changed:
            if is_edge(evidence.statement):
                steps += self._follow(Hop(evidence, False))
        self._grow(0)
        return steps

    def _follow(self, hop: Hop) -> int:
        graph = self.graph
        middles: set[tuple[Body, Term]] = set()
        pairs: set[tuple[Body, Term, Term]] = set()
        if self._kept:
            self._touched(hop, middles, pairs)
            self._touched(Hop(hop.evidence, True), middles, pairs)
            for kind in graph.between(hop.start, hop.end):
                body = self._kept.get(kind)
                if body is not None and body.counted:
                    pairs.add((body, hop.start, hop.end))
        for sign in -1, 1:
            for body, middle in middles:
                body.add_middle(graph, middle, sign)
            for body, start, end in pairs:
                path = graph.path(body.kind, start, end)
                if path is not None:
                    self._size -= len(body.heads)
                    body.add_pair(graph, path, sign)
                    self._size += len(body.heads)
            if sign < 0:
                graph.update(hop)
        return len(middles) + 4 * len(pairs)

    def _touched(
        self, hop: Hop, middles: set[tuple[Body, Term]], pairs: set[tuple[Body, Term, Term]]
    ) -> None:
        """Add the paths that start with this hop, and the same paths walked backward."""
        body = self._kept.get((hop.label, ""))
        if body is not None:
            middles.add((body, hop.end))
            if body.counted:
                pairs.add((body, hop.start, hop.end))
        for label in {*self.graph.node(hop.end).fans, hop.back_label}:
            for backward in False, True:
                kind = (reverse(label), hop.back_label) if backward else (hop.label, label)
                body = self._kept.get(kind)
                if body is not None:
                    middles.add((body, hop.end))
                    for far in self.graph.fan(hop.end, label) if body.counted else {}:
                        if far is not hop.start:
                            start, end = (far, hop.start) if backward else (hop.start, far)
                            pairs.add((body, start, end))
