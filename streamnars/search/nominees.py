"""The statements that weak inference offers to an open question, each with a rough expectation.

A nominee is only a lead. Those that rank high are judged in full, as closed questions.
"""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import Final

from streamnars.memory.evidence import UNIT
from streamnars.memory.index import PREDICATE
from streamnars.memory.proof import Proof
from streamnars.rules.match import build, match
from streamnars.rules.rule import Rule
from streamnars.rules.rulebook import Rulebook
from streamnars.rules.unify import Bindings
from streamnars.search.backward import DEDUCTION
from streamnars.search.facts import FORWARD, Kind, is_fact, reverse
from streamnars.search.inquiry import COUNTED_PER_CYCLE, Inquiry
from streamnars.search.prediction import Predictor
from streamnars.search.relations import Learner, fact, spell_rule, spelling
from streamnars.search.retrieval import fitting, likeliest
from streamnars.search.tally import counts_absence, side, weigh
from streamnars.search.traits import INDUCTION
from streamnars.terms.term import INHERITANCE, QUERY, Term
from streamnars.truth.measures import confidence_of, expectation_of

RULE_INDUCTION: Final = "<M --> P>, <M --> S> |- <<$1 --> S> ==> <$1 --> P>>"
# That a term shares a kind with so many others says little: only the likeliest are nominated.
_VAST: Final = 10_000


class Estimate:
    def __init__(self) -> None:
        self.positive = 0.0
        self.total = 0.0
        self.instances = 0


class Nominees:
    def __init__(self, inquiry: Inquiry, rules: Rulebook, closed_world: bool, most: int) -> None:
        self.most = most  # from any one tally or extension
        self._inquiry = inquiry
        self._rules = rules
        self._closed_world = closed_world
        self._k = inquiry.memory.k
        self.expectations: dict[Term, float] = {}

    def add(self, statement: Term | None, frequency: float, confidence: float) -> None:
        if statement is not None and confidence > 0.0:
            expectation = expectation_of(frequency, confidence)
            self.expectations[statement] = max(expectation, self.expectations.get(statement, 0.0))

    def _partners(self, rule: Rule, position: int, known: Term) -> dict[Term, tuple[float, float]]:
        """The rule's tally of `known` with every other term, in one pass."""
        inquiry = self._inquiry
        posting = inquiry.posting(known, side(rule, position, False))
        onward = side(rule, 1 - position, True)
        sums: dict[Term, Estimate] = {}
        if posting is None or not inquiry.spend(len(posting.entries) // COUNTED_PER_CYCLE):
            return {}
        for middle, evidence in posting.entries.items():
            others = inquiry.posting(middle, onward)
            if others is None:
                continue
            partners = others.entries
            if len(partners) > _VAST:
                place = 1 - rule.middles[1 - position]
                best = likeliest(inquiry, partners, self.most)
                partners = {each.statement.parts[place]: each for each in best}
            if not inquiry.spend(len(partners) // 4):
                break
            for other, partner in partners.items():
                if other is not known:
                    positive, total = (
                        weigh(rule, partner, evidence)
                        if position
                        else weigh(rule, evidence, partner)
                    )
                    estimate = sums.get(other)
                    if estimate is None:
                        estimate = sums[other] = Estimate()
                    estimate.positive += positive
                    estimate.total += total
                    estimate.instances += 1
        truths: dict[Term, tuple[float, float]] = {}
        for other, estimate in sums.items():
            total = estimate.total
            if self._closed_world and counts_absence(rule):
                extension = inquiry.posting(known if position else other, PREDICATE)
                total *= (1 if extension is None else len(extension.entries)) / estimate.instances
            if total > 0.0:
                truths[other] = (estimate.positive / total, confidence_of(total, self._k))
        return truths

    def by_tally(self, rule: Rule, bindings: Bindings) -> None:
        terms = self._inquiry.terms
        for position in (0, 1):
            known = bindings.at(outer(rule, position))
            wanted = rule.premises[1 - position].parts[1 - rule.middles[1 - position]]
            sought = build(terms, rule.premises[1 - position], bindings)
            if known is None or known.variables or sought is None:
                continue
            if fitting(self._inquiry, sought):
                partners = self._partners(rule, position, known)
                room = self.most
                for other in self._ranked(partners):
                    frequency, confidence = partners[other]
                    for way in match(terms, wanted, other, bindings):
                        room -= 1
                        self.add(build(terms, rule.conclusion, way), frequency, confidence)
                    if room <= 0:
                        break

    def _ranked(self, truths: dict[Term, tuple[float, float]]) -> Iterator[Term]:
        """The terms from the highest expectation down, for a cycle each."""
        heap = [(-expectation_of(f, c), term.text, term) for term, (f, c) in truths.items()]
        heapq.heapify(heap)
        while heap and self._inquiry.spend(1):
            yield heapq.heappop(heap)[2]

    def by_traits_of(self, minors: list[Proof]) -> None:
        """For `<S --> ?x>`, given the links from S."""
        for minor in minors:
            subject, middle = minor.statement.parts
            links = self._partners(self._rules.by_notation[INDUCTION], 1, middle)
            for predicate in islice(self._ranked(links), self.most):
                self._deduce(subject, predicate, links[predicate], minor)

    def by_traits_for(self, predicate: Term) -> None:
        """For `<?x --> P>`."""
        links = self._partners(self._rules.by_notation[INDUCTION], 0, predicate)
        for middle in islice(self._ranked(links), self.most):
            extension = self._inquiry.posting(middle, PREDICATE)
            assert extension is not None
            minors = likeliest(self._inquiry, extension.entries, self.most)
            if self._inquiry.spend(len(minors) // 4):
                for minor in minors:
                    self._deduce(minor.statement.parts[0], predicate, links[middle], minor)

    def _deduce(
        self, subject: Term, predicate: Term, major: tuple[float, float], minor: Proof
    ) -> None:
        if subject is not predicate:
            function = self._rules.by_notation[DEDUCTION].function
            frequency, confidence = function.formula(
                major[0], major[1], minor.frequency, minor.confidence
            )
            self.add(
                self._inquiry.terms.statement(subject, INHERITANCE, predicate),
                frequency,
                confidence,
            )

    def by_relations(self, predictor: Predictor, question: Term) -> None:
        """For a fact with one of its arguments open, or both."""
        pair, head = question.parts
        if self._inquiry.posting(head, PREDICATE) is None:
            return
        constants = [place for place in (0, 1) if not pair.parts[place].variables]
        for node in [pair.parts[constants[0]]] if constants else self._nodes(predictor.learner):
            self._around(predictor, node, head, constants == [1])

    def _around(self, predictor: Predictor, node: Term, head: Term, backward: bool) -> None:
        learner, inquiry = predictor.learner, self._inquiry
        ends = set(learner.node(node).toward)
        for middle in sorted(ends, key=spelling):
            onward = learner.node(middle).toward
            if inquiry.spend(1 + len(onward) // COUNTED_PER_CYCLE):
                ends.update(onward)
        for other in sorted(ends, key=spelling):
            if not inquiry.spend(1):
                return
            start, end = (other, node) if backward else (node, other)
            for best in predictor.predictions(start, head, end)[:1]:
                self.add(fact(inquiry.terms, start, head, end), best.frequency, best.confidence)

    def _nodes(self, learner: Learner) -> list[Term]:
        if not self._inquiry.spend(len(self._inquiry.told(INHERITANCE)) // COUNTED_PER_CYCLE):
            return []
        return sorted(learner.graph().nodes, key=spelling)

    def rules_of_traits(self) -> None:
        inquiry = self._inquiry
        rule = self._rules.by_notation[RULE_INDUCTION]
        told = inquiry.told(INHERITANCE)
        if inquiry.spend(len(told) // COUNTED_PER_CYCLE):
            wanted = inquiry.terms.variable(QUERY, "1")
            for trait in dict.fromkeys(
                [s.parts[1] for s in told if not is_fact(s) and not s.variables]
            ):
                bindings = Bindings(None, outer(rule, 1), None, trait)
                if inquiry.spend(1):
                    self.by_tally(rule, Bindings(bindings, outer(rule, 0), None, wanted))

    def rules_of_relations(self, learner: Learner, most: int) -> None:
        terms = self._inquiry.terms
        kinds: dict[Kind, None] = {}
        for node in self._nodes(learner):
            labels = learner.node(node).fans
            if not self._inquiry.spend(1 + len(labels) ** 2 // COUNTED_PER_CYCLE):
                break
            for label in labels:
                kinds[label, ""] = None
                for second in labels:
                    kinds[reverse(label), second] = None
        learner.pay(list(kinds))
        ranked: list[tuple[float, float, float, Kind, str]] = []
        for kind in sorted(kinds):
            body = learner.body(kind)
            for name in [] if body is None else sorted(body.heads):
                support = learner.support(kind, terms.atom(name))
                if support is not None and support.total > 0 and kind != (FORWARD + name, ""):
                    frequency = support.positive / support.total
                    confidence = confidence_of(support.total / UNIT, self._k)
                    expectation = expectation_of(frequency, confidence)
                    ranked.append((expectation, frequency, confidence, kind, name))
        for _, frequency, confidence, kind, name in heapq.nlargest(most, ranked):
            self.add(spell_rule(terms, kind, terms.atom(name)), frequency, confidence)


def outer(rule: Rule, position: int) -> int:
    """The slot of a premise's term that is not the middle term."""
    return rule.premises[position].parts[1 - rule.middles[position]].slot
