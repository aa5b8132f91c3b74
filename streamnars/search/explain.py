"""A proof as a record: the tree of rules and premises, down to the evidence and its sources."""

import heapq
from itertools import islice
from typing import Final

from streamnars import limits
from streamnars.memory.evidence import Evidence
from streamnars.memory.proof import Proof
from streamnars.records.outputs import Answer, Why
from streamnars.rules.derivation import Derivation
from streamnars.search.base import Given, Sum
from streamnars.truth.measures import expectation_of

_STEPS_EXPLAINED: Final = 20_000


def _amounts(proof: Proof) -> tuple[float | None, float | None]:
    if proof.is_definition():
        return None, None
    positive, negative = proof.amounts()
    return positive, negative


def answer(proof: Proof, explained: bool, k: float) -> Answer:
    f, c = proof.frequency, proof.confidence
    positive, negative = _amounts(proof)
    why = _Explainer(k).why(proof, 0) if explained else None
    upper = 1.0 - (1.0 - f) * c
    return Answer(
        proof.statement.text, f, c, expectation_of(f, c), positive, negative, f * c, upper, why
    )


class _Explainer:
    def __init__(self, k: float) -> None:
        self._k = k
        self._steps = 0

    def why(self, proof: Proof, depth: int) -> Why:
        self._steps += 1
        cut = depth >= limits.EXPLAINED_DEPTH or self._steps > _STEPS_EXPLAINED
        if isinstance(proof, Evidence):
            return _leaf(proof)
        if isinstance(proof, Derivation):
            premises = [] if cut else [self.why(premise, depth + 1) for premise in proof.premises()]
            omitted = len(proof.premises()) - len(premises)
            return _step(proof, proof.rule.name, premises, proof.rule.function.name, omitted)
        if isinstance(proof, Given):
            return _step(proof, proof.origin, [], None, 0)
        assert isinstance(proof, Sum)
        shown = list(islice(proof.premises(), 0 if cut else limits.EXPLAINED_PREMISES))
        if len(shown) == 1 == proof.count:
            return self.why(shown[0], depth)
        premises = [self.why(premise, depth + 1) for premise in shown]
        if len(shown) < proof.count:
            positive, negative = proof.amounts()
            for premise in shown:
                positive -= premise.amounts()[0]
                negative -= premise.amounts()[1]
            rest = Sum(proof.statement, max(positive, 0.0), max(negative, 0.0), self._k)
            premises.append(_step(rest, "instances", [], None, proof.count - len(shown)))
        return _step(proof, "revision", premises, None, 0)


def _step(proof: Proof, rule: str, premises: list[Why], function: str | None, omitted: int) -> Why:
    positive, negative = _amounts(proof)
    text = proof.statement.text
    return Why(
        text,
        rule,
        proof.frequency,
        proof.confidence,
        positive,
        negative,
        tuple(premises),
        function,
        omitted=omitted,
    )


def _leaf(evidence: Evidence) -> Why:
    sources = {key[0] for key in evidence.buckets or () if key[0] is not None}
    ids = [
        name for name, receipt in (evidence.receipts or {}).items() if receipt.holder() is not None
    ]
    most = limits.EXPLAINED_NAMES
    positive, negative = _amounts(evidence)
    return Why(
        evidence.statement.text,
        "evidence",
        evidence.frequency,
        evidence.confidence,
        positive,
        negative,
        sources=tuple(heapq.nsmallest(most, sources)),
        evidence=tuple(heapq.nsmallest(most, ids)),
        omitted=max(len(sources) - most, 0) + max(len(ids) - most, 0),
    )
