"""Rules between relations, learned by tally: a body of one or two hops implies a head.

An instance is a pair of terms that the body joins, and counts once however many paths join it.
Instances may share facts of the body, but each has its own fact of the head, which is what the
frequency counts. A tally is kept until a fact of one of its relations changes.
"""

from collections import OrderedDict
from collections.abc import Iterator
from typing import Final

from streamnars.memory.evidence import UNIT, Evidence, fixed
from streamnars.memory.index import PREDICATE
from streamnars.memory.proof import Proof
from streamnars.rules.derivation import Derivation
from streamnars.rules.rulebook import Rulebook
from streamnars.search.base import Absence, Tallied
from streamnars.search.facts import Graph, Hop, Path, is_fact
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
from streamnars.truth.functions import induction
from streamnars.truth.measures import amount_of

_LEAST_KEPT: Final = 100_000


class Count:
    """Of the instances whose head is told: their amounts, and what they would weigh as absent."""

    def __init__(self) -> None:
        self.positive = 0
        self.total = 0
        self.absent = 0
        self.instances = 0

    def add(self, path: Path, head: Evidence, sign: int) -> None:
        head.refresh()
        f, w = induction.formula(head.frequency, head.confidence, path.frequency, path.confidence)
        self.positive += sign * fixed(f * w)
        self.total += sign * fixed(w)
        self.absent += sign * _absent(path)
        self.instances += sign


def _absent(path: Path) -> int:
    return fixed(
        induction.formula(0.0, path.typical_confidence(), path.frequency, path.confidence)[1]
    )


class Body:
    """The tallies of one body, against every head at once."""

    def __init__(self, size: int, changes: int, now: float) -> None:
        self.size = size
        self.changes = changes
        self.now = now
        self.heads: dict[str, Count] = {}
        self.absent = 0
        self.pairs = 0

    def count(self, graph: Graph, like: Path) -> None:
        for start in graph.along(like.first):
            for end, path in graph.reach(like, start).items():
                self.absent += _absent(path)
                self.pairs += 1
                for relation, head in graph.heads(start, end).items():
                    count = self.heads.get(relation.text)
                    if count is None:
                        count = self.heads[relation.text] = Count()
                    count.add(path, head, 1)


class Bodies:
    """The tallies kept. Past a limit on their size, the oldest go."""

    def __init__(self, concepts: int) -> None:
        self._most = max(concepts, _LEAST_KEPT)
        self.kept: OrderedDict[tuple[str, str], Body] = OrderedDict()
        self._size = 0

    def keep(self, label: tuple[str, str], body: Body) -> None:
        old = self.kept.pop(label, None)
        self._size += 1 + len(body.heads) - (0 if old is None else 1 + len(old.heads))
        self.kept[label] = body
        while self._size > self._most:
            self._size -= 1 + len(self.kept.popitem(last=False)[1].heads)


class Learner:
    """One question's use of the learned rules."""

    def __init__(self, inquiry: Inquiry, rules: Rulebook, bodies: Bodies, closed: bool) -> None:
        self.inquiry = inquiry
        self.graph = Graph(inquiry)
        self.closed = closed
        self.rules = rules
        self._bodies = bodies
        self._paid: dict[tuple[str, str], Body | None] = {}
        self._changed: dict[Term, int] = {}

    def _last_change(self, relation: Term) -> int:
        changed = self._changed.get(relation)
        if changed is None:
            posting = self.inquiry.posting(relation, PREDICATE)
            changed = self._changed[relation] = (
                self.inquiry.index.changes if posting is None else posting.changed
            )
        return changed

    def body(self, like: Path, head: Term | None) -> Body | None:
        """The tallies of this kind of path, up to date for `head`, or for every head."""
        label = like.label()
        inquiry = self.inquiry
        changed = inquiry.index.changes if head is None else self._last_change(head)
        body = self._paid.get(label)
        if (body is not None and body.changes >= changed) or (body is None and label in self._paid):
            return body
        for hop in (like.first, like.second):
            if hop is not None:
                changed = max(changed, self._last_change(hop.relation))
        now = inquiry.memory.ageing.clock.now if inquiry.memory.ageing.decays else 0.0
        body = self._bodies.kept.get(label)
        if body is not None and (body.changes < changed or body.now != now):
            body = None
        size = self.graph.size(like) if body is None else body.size
        if label not in self._paid and not inquiry.charge(1 + size // COUNTED_PER_CYCLE):
            body = None
        elif body is None:
            inquiry.effort += size // 8
            body = Body(size, inquiry.index.changes, now)
            body.count(self.graph, like)
            self._bodies.keep(label, body)
        self._paid[label] = body
        return body

    def amounts(
        self, like: Path, head: Term, applied: bool, told: Evidence | None
    ) -> tuple[float, float]:
        """The rule's positive and whole evidence, less that of `like` if it is `applied` there."""
        body = self.body(like, head)
        if body is None:
            return 0.0, 0.0
        count = body.heads.get(head.text)
        if count is None:
            return 0.0, 0.0
        positive, total, absent = count.positive, count.total, body.absent - count.absent
        if told is not None:
            own = Count()
            own.add(like, told, 1)
            positive -= own.positive
            total -= own.total
        elif applied:
            absent -= _absent(like)
        return positive / UNIT, (total + absent if self.closed else total) / UNIT

    def rule(
        self, like: Path, head: Term, applied: bool, told: Evidence | None
    ) -> "LearnedRule | None":
        statement = spell_rule(self.inquiry.terms, like, head)
        positive, total = self.amounts(like, head, applied, told)
        if statement is None or total <= 0.0:
            return None
        return LearnedRule(self, statement, like, head, applied, positive, total - positive)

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


def fact(terms: TermTable, start: Term, relation: Term, end: Term) -> Term | None:
    pair = terms.compound(PRODUCT, [start, end])
    return None if pair is None else terms.statement(pair, INHERITANCE, relation)


def _literal(terms: TermTable, start: Term, hop: Hop, end: Term) -> Term | None:
    return (
        fact(terms, end, hop.relation, start)
        if hop.backward
        else fact(terms, start, hop.relation, end)
    )


def spell_rule(terms: TermTable, like: Path, head: Term) -> Term | None:
    x, y, z = [terms.variable(INDEPENDENT, name) for name in "xyz"]
    if like.second is None:
        body = _literal(terms, x, like.first, z)
    else:
        first, second = _literal(terms, x, like.first, y), _literal(terms, y, like.second, z)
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
    """Its roots are taken to be all facts of its relations, which only errs toward overlap."""

    def __init__(
        self,
        learner: Learner,
        statement: Term,
        like: Path,
        head: Term,
        applied: bool,
        positive: float,
        negative: float,
    ) -> None:
        rule = learner.rules.by_notation["P, S |- <S ==> P>"]
        super().__init__(statement, rule, positive, negative, learner.inquiry.memory.k)
        self._learner = learner
        self._like = like
        self._head = head
        self._body = [hop.relation for hop in (like.first, like.second) if hop is not None]
        self._own = (like.first.start, (like.second or like.first).end) if applied else None
        body = learner.body(like, head)
        assert body is not None
        self.count = body.pairs if learner.closed else body.heads[head.text].instances
        if self._own is not None and (learner.closed or head in learner.graph.heads(*self._own)):
            self.count -= 1

    def covers(self, evidence: Evidence) -> bool:
        if not is_fact(evidence.statement):
            return False
        pair, relation = evidence.statement.parts
        return relation in self._body or (relation is self._head and pair.parts != self._own)

    def meets(self, other: Tallied) -> bool:
        return isinstance(other, LearnedRule) or any(self.covers(root) for root in other.roots())

    def _instances(self) -> Iterator[tuple[Term, Path, Evidence | None]]:
        graph = self._learner.graph
        for start in graph.along(self._like.first):
            for end, path in graph.reach(self._like, start).items():
                head = graph.heads(start, end).get(self._head)
                if (start, end) != self._own and (head is not None or self._learner.closed):
                    yield end, path, head

    def roots(self) -> Iterator[Evidence]:
        for _, path, head in self._instances():
            yield path.first.evidence
            if path.second is not None:
                yield path.second.evidence
            if head is not None:
                yield head

    def premises(self) -> Iterator[Proof]:
        inquiry = self._learner.inquiry
        k = inquiry.memory.k
        for end, path, told in self._instances():
            head: Proof | None = told
            if head is None:
                confidence = path.typical_confidence()
                lacked = fact(inquiry.terms, path.first.start, self._head, end) or end
                head = Absence(lacked, confidence, amount_of(confidence, k))
            body = self._learner.premise(path)
            if body is not None:
                yield Derivation(self.statement, self.rule, head, body, k)
