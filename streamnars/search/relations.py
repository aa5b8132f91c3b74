"""One question's use of the rules learned between relations."""

from collections.abc import Iterator
from typing import Final

from streamnars.memory.evidence import UNIT, Evidence
from streamnars.memory.index import PREDICATE, SUBJECT, step
from streamnars.memory.proof import Proof
from streamnars.rules.derivation import Derivation
from streamnars.rules.rulebook import Rulebook
from streamnars.search.base import Absence, Base, Tallied
from streamnars.search.bodies import Bodies, Body, Count, absent_weight
from streamnars.search.facts import BACKWARD, FORWARD, Graph, Hop, Kind, Node, Path, is_fact
from streamnars.search.inquiry import COUNTED_PER_CYCLE, Inquiry
from streamnars.terms.table import TermTable
from streamnars.terms.term import (
    CONJUNCTION,
    IMPLICATION,
    INDEPENDENT,
    INHERITANCE,
    PRODUCT,
    Term,
)
from streamnars.terms.variables import normalize
from streamnars.truth.measures import amount_of

Pair = tuple[Term, Term]
_ARGUMENTS: Final = (step(SUBJECT, PRODUCT, 0), step(SUBJECT, PRODUCT, 1))


class Support:
    """The evidence for one rule, in fixed point."""

    def __init__(self, body: Body, positive: int, total: int, instances: int) -> None:
        self.body = body
        self.positive = positive
        self.total = total
        self.instances = instances
        # Listed only where shared ids leave some instances out.
        self.pairs: set[Pair] | None = None
        self.ties: set[str] = set()

    def add(self, path: Path, head: Hop | None, sign: int) -> None:
        self.instances += sign
        if head is None:
            self.total += sign * absent_weight(path)
        else:
            count = Count()
            count.add(path, head, sign)
            self.positive += count.positive
            self.total += count.total


class Learner:
    def __init__(self, inquiry: Inquiry, rules: Rulebook, bodies: Bodies, closed: bool) -> None:
        self.inquiry = inquiry
        self.closed = closed
        self.rules = rules
        self._bodies = bodies
        self._caught_up = False
        self._paid: dict[Kind, Body | None] = {}
        self._supports: dict[Term, dict[Kind, Support | None]] = {}

    def graph(self) -> Graph:
        if not self._caught_up:
            self._caught_up = True
            self.inquiry.effort += self._bodies.catch_up() // 8
        return self._bodies.graph

    def node(self, term: Term) -> Node:
        for path in _ARGUMENTS:
            self.inquiry.read(term.text, path)
        return self.graph().node(term)

    def takes_part(self, term: Term) -> bool:
        """Whether it is an argument in any fact, which is known without the graph."""
        return any([self.inquiry.posting(term, path) is not None for path in _ARGUMENTS])  # noqa: C419

    def between(self, start: Term, end: Term) -> dict[Kind, Path]:
        middles = min(self.node(start).degree, self.node(end).degree)
        if start is end or not self.inquiry.spend(1 + middles // COUNTED_PER_CYCLE):
            return {}
        paths = self.graph().between(start, end)
        return paths if self.inquiry.spend(len(paths) // COUNTED_PER_CYCLE) else {}

    def told(self, path: Path, head: Term) -> Hop | None:
        """The fact that the pair at the ends of this path is in that relation."""
        return self.graph().fan(path.first.start, FORWARD + head.text).get(path.end())

    def pay(self, kinds: list[Kind]) -> None:
        """Count these bodies. The small go first, so that a vast one starves no other."""
        inquiry = self.inquiry
        self.graph()
        for body in sorted([self._bodies.body(k) for k in kinds if k not in self._paid], key=_size):
            for label in body.kind:
                if label:
                    inquiry.read(label[1:], PREDICATE)
            paid = inquiry.charge(1 + body.paths // COUNTED_PER_CYCLE)
            if paid and not body.counted:
                inquiry.effort += body.paths // 8
                self._bodies.count(body)
            self._paid[body.kind] = body if paid else None

    def body(self, kind: Kind) -> Body | None:
        """None if the budget does not reach."""
        if kind not in self._paid:
            self.pay([kind])
        return self._paid[kind]

    def support(self, kind: Kind, head: Term) -> Support | None:
        """None unless the head is told of some instance."""
        supports = self._supports.get(head)
        if supports is None:
            self.inquiry.read(head.text, PREDICATE)
            supports = self._supports[head] = {}
        if kind not in supports:
            supports[kind] = self._support(kind, head)
        return supports[kind]

    def _support(self, kind: Kind, head: Term) -> Support | None:
        body = self.body(kind)
        count = None if body is None else body.heads.get(head.text)
        if body is None or count is None:
            return None
        if body.tied:
            return self._untied(body, head)
        if self.closed:
            total = count.total + body.absent - count.absent
            return Support(body, count.positive, total, body.pairs)
        return Support(body, count.positive, count.total, count.instances)

    def _untied(self, body: Body, head: Term) -> Support | None:
        """Of the instances that share an evidence id, one counts."""
        if not self.inquiry.spend(body.paths // COUNTED_PER_CYCLE):
            return None
        support, base = Support(body, 0, 0, 0), Base()
        pairs: set[Pair] = set()
        for path, told in self.instances(body.kind, head):
            roots = path.roots() if told is None else [*path.roots(), told.evidence]
            if base.admit_untied(roots):
                support.add(path, told, 1)
                pairs.add((path.first.start, path.end()))
        support.pairs, support.ties = pairs, base.ties
        return support

    def without(self, support: Support, path: Path, head: Term) -> Support:
        """What is left for the pair at the ends of this path, which is no evidence for itself."""
        told = self.told(path, head)
        if (told is None and not self.closed) or (
            support.pairs is not None and (path.first.start, path.end()) not in support.pairs
        ):
            return support
        rest = Support(support.body, support.positive, support.total, support.instances)
        rest.pairs, rest.ties = support.pairs, support.ties
        rest.add(path, told, -1)
        return rest

    def instances(self, kind: Kind, head: Term) -> Iterator[tuple[Path, Hop | None]]:
        """In the order of their terms."""
        graph = self.graph()
        for start in sorted(graph.starts.get(kind[0]) or {}, key=spelling):
            paths = graph.reach(kind, start)
            for end in sorted(paths, key=spelling):
                told = self.told(paths[end], head)
                if told is not None or self.closed:
                    yield paths[end], told

    def premise(self, path: Path) -> Proof | None:
        """The proof that the body holds along this path."""
        if path.second is None:
            return path.first.evidence
        first, second = path.first.evidence, path.second.evidence
        both = self.inquiry.terms.compound(CONJUNCTION, [first.statement, second.statement])
        rule = self.rules.by_notation["P, Q |- (&&,P,Q)"]
        return (
            None if both is None else Derivation(both, rule, first, second, self.inquiry.memory.k)
        )


def spelling(term: Term) -> str:
    return term.text


def _size(body: Body) -> tuple[int, Kind]:
    return body.paths, body.kind


def fact(terms: TermTable, start: Term, relation: Term, end: Term) -> Term | None:
    pair = terms.compound(PRODUCT, [start, end])
    return None if pair is None else terms.statement(pair, INHERITANCE, relation)


def _literal(terms: TermTable, start: Term, label: str, end: Term) -> Term | None:
    if label.startswith(BACKWARD):
        start, end = end, start
    return fact(terms, start, terms.atom(label[1:]), end)


def spell_rule(terms: TermTable, kind: Kind, head: Term) -> Term | None:
    x, y, z = [terms.variable(INDEPENDENT, name) for name in "xyz"]
    if not kind[1]:
        body = _literal(terms, x, kind[0], z)
    else:
        first, second = _literal(terms, x, kind[0], y), _literal(terms, y, kind[1], z)
        body = (
            None
            if first is None or second is None
            else terms.compound(CONJUNCTION, [first, second])
        )
    consequent = fact(terms, x, head, z)
    if body is None or consequent is None or body is consequent:
        return None
    rule = terms.statement(body, IMPLICATION, consequent)
    return None if rule is None else normalize(terms, rule)


class LearnedRule(Tallied):
    """The tally as a proof, less the instance of `own`, the pair that it is applied to.

    Its roots are taken to be all facts of its relations, which only errs toward overlap.
    """

    def __init__(
        self, learner: Learner, statement: Term, head: Term, support: Support, own: Pair | None
    ) -> None:
        super().__init__(
            statement,
            learner.rules.by_notation["P, S |- <S ==> P>"],
            support.positive / UNIT,
            (support.total - support.positive) / UNIT,
            learner.inquiry.memory.k,
        )
        self.count = support.instances
        self.ties = support.ties
        self._learner = learner
        self._kind = support.body.kind
        self._pairs = support.pairs
        self._head = head
        self._own = own

    def covers(self, evidence: Evidence) -> bool:
        if not is_fact(evidence.statement):
            return False
        pair, relation = evidence.statement.parts
        if relation.text == self._kind[0][1:] or relation.text == self._kind[1][1:]:
            return True
        return relation is self._head and pair.parts != self._own

    def meets(self, other: Tallied) -> bool:
        return isinstance(other, LearnedRule) or any(self.covers(root) for root in other.roots())

    def _instances(self) -> Iterator[tuple[Path, Hop | None]]:
        for path, told in self._learner.instances(self._kind, self._head):
            pair = (path.first.start, path.end())
            if pair != self._own and (self._pairs is None or pair in self._pairs):
                yield path, told

    def roots(self) -> Iterator[Evidence]:
        for path, told in self._instances():
            yield from path.roots()
            if told is not None:
                yield told.evidence

    def premises(self) -> Iterator[Proof]:
        inquiry = self._learner.inquiry
        k = inquiry.memory.k
        for path, told in self._instances():
            head: Proof
            if told is None:
                confidence = path.typical_confidence()
                lacked = fact(inquiry.terms, path.first.start, self._head, path.end())
                head = Absence(lacked or self._head, confidence, amount_of(confidence, k))
            else:
                told.refresh()
                head = told.evidence
            body = self._learner.premise(path)
            if body is not None:
                yield Derivation(self.statement, self.rule, head, body, k)
