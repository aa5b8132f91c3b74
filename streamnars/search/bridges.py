"""Induction and abduction where both premises must first be derived.

A tally reads told premises. A compound is seldom told as it is asked: that something is a filled
rectangle is two reports, and that it quacks may be part of a longer one.
"""

import itertools
from typing import Final

from streamnars.memory.index import PREDICATE, SUBJECT
from streamnars.memory.proof import Proof
from streamnars.rules.inference import Inference
from streamnars.rules.match import members
from streamnars.rules.rulebook import Rulebook
from streamnars.rules.unify import NOTHING, unify
from streamnars.search.backward import Search
from streamnars.search.goals import as_goal
from streamnars.search.inquiry import Inquiry
from streamnars.search.pooling import choose, revise
from streamnars.terms.term import (
    EXT_INTERSECTION,
    HAS_BOUND,
    INHERITANCE,
    PRODUCT,
    Term,
    joining,
)
from streamnars.truth.measures import expectation_of

_MIDDLES: Final = 64


def _rank(proof: Proof) -> tuple[float, str]:
    return -expectation_of(proof.frequency, proof.confidence), proof.statement.text


class Bridges:
    def __init__(self, inquiry: Inquiry, rules: Rulebook, inference: Inference) -> None:
        self._inquiry = inquiry
        self._terms = inquiry.terms
        self._rules = rules
        self._inference = inference
        self._found: dict[Term, list[Proof]] = {}

    def answer(self, question: Term, limit: int) -> list[Proof]:
        if question.connector != INHERITANCE or question.variables & HAS_BOUND:
            return []
        subject, predicate = question.parts
        if subject.variables or predicate.is_variable():
            return []
        if not subject.is_simple():
            for middle in self._instances(subject):
                self._join("<M --> P>, <M --> S> |- <S --> P>", question, middle, True)
        for middle in self._properties(subject):
            self._join("<P --> M>, <S --> M> |- <S --> P>", question, middle, False)
        k = self._inquiry.memory.k
        return sorted([revise(choose(p, []), k) for p in self._found.values()], key=_rank)[:limit]

    def _instances(self, term: Term) -> list[Term]:
        """Terms that may be in its extension, the latest told first."""
        posting = self._inquiry.posting(term, PREDICATE)
        found = (
            [] if posting is None else list(itertools.islice(reversed(posting.entries), _MIDDLES))
        )
        if term.connector == PRODUCT:
            places = [[*self._instances(part), part] for part in term.parts]
            for parts in itertools.islice(itertools.product(*places), _MIDDLES):
                product = self._terms.compound(PRODUCT, list(parts))
                found += [] if product is None or product is term else [product]
        elif joining(term) == EXT_INTERSECTION:
            for part in members(self._terms, term, EXT_INTERSECTION):
                found += self._instances(part)
        return list(dict.fromkeys(found))[:_MIDDLES]

    def _properties(self, term: Term) -> list[Term]:
        """The parts of the intersections that it is told to be."""
        found: list[Term] = []
        for whole in itertools.islice(self._inquiry.composed(term, SUBJECT), _MIDDLES):
            if joining(whole) == EXT_INTERSECTION:
                found += members(self._terms, whole, EXT_INTERSECTION)
        posting = self._inquiry.posting(term, SUBJECT)
        if posting is not None and self._inquiry.connectors >> EXT_INTERSECTION & 1:
            found += itertools.islice(reversed(posting.entries), _MIDDLES)
        return list(dict.fromkeys(found))[:_MIDDLES]

    def _join(self, notation: str, question: Term, middle: Term, is_instance: bool) -> None:
        rule = self._rules.by_notation[notation]
        subject, predicate = question.parts
        for second in self._prove(middle, subject, is_instance):
            for first in self._prove(middle, predicate, is_instance):
                conclusions = self._inference.conclusions(
                    rule, first.statement, second.statement, NOTHING
                )
                for statement in conclusions:
                    proof = self._inference.derive(rule, statement, first, second)
                    if proof is not None and unify(question, statement, NOTHING):
                        self._inquiry.derivations += 1
                        self._inquiry.report(statement, rule, proof)
                        self._found.setdefault(statement, []).append(proof)

    def _prove(self, middle: Term, other: Term, is_instance: bool) -> list[Proof]:
        """The most confident strong proof of each statement that fits."""
        subject, predicate = (middle, other) if is_instance else (other, middle)
        goal = as_goal(self._terms, self._terms.statement(subject, INHERITANCE, predicate))
        if goal is None or not self._inquiry.spend(1):
            return []
        search = Search(self._inquiry, self._rules, self._inference, goal, None)
        search.run()
        return [choose(proofs, [])[0] for proofs in search.found.values() if proofs]
