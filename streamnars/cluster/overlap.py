"""Which of a shard's evidence other shards hold too, and which answers rest on it.

Memory keeps only the sum of a statement's reports. So each shared or borrowed report is told
again to a second reasoner, which ages and retracts it in step, and knows its part of that sum.
"""

import math
from collections.abc import Iterator
from contextlib import suppress

import attrs

from streamnars import limits
from streamnars.cluster.messages import Part
from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError
from streamnars.memory.evidence import ANY_TIE, Evidence
from streamnars.memory.proof import Proof
from streamnars.records import Answer, Record, Tell, Why
from streamnars.rules.derivation import Derivation
from streamnars.search import explain
from streamnars.search.base import Sum, roots_of
from streamnars.temporal.rates import Reading
from streamnars.terms.parser import parse
from streamnars.terms.table import TermTable
from streamnars.terms.term import NEGATION

Marks = frozenset[str] | None
_NONE: frozenset[str] = frozenset()


class Overlap:
    """`lost` says that a budget ran out, so that any evidence may be held elsewhere."""

    def __init__(self, shared: Reasoner, borrowed: Reasoner, lost: bool) -> None:
        self.shared = shared
        self.borrowed = borrowed
        self.lost = lost

    def __bool__(self) -> bool:
        return bool(self.lost or self.shared.memory.concepts or self.borrowed.memory.concepts)

    def hold(self, tell: Tell, shared: bool) -> None:
        side = self.shared if shared else self.borrowed
        forgotten = side.memory.forgotten
        if has_counted(side, tell):
            # The shard has forgotten the id, and has counted the report again.
            tell = attrs.evolve(tell, evidence=None)
        # A definition is refused if it conflicts with one that only the shard has forgotten.
        with suppress(InputError):
            side.step(tell)
        self.lost = self.lost or side.memory.forgotten > forgotten

    def follow(self, record: Record) -> None:
        """Take a tick, a retraction or a reset that the shard took."""
        for side in (self.shared, self.borrowed):
            with suppress(InputError):
                side.step(record)

    def parts(self, answer: Answer, proof: Proof | None) -> list[Part] | None:
        """The parts of an answer, or None if it rests on nothing that other shards hold.

        An answer from events keeps no proof, so its explanation has to serve.
        """
        if answer.positive is None or answer.negative is None:
            return None
        whole = Part(answer.positive, answer.negative, None, answer.why)
        if self.lost:
            return [whole]
        if proof is not None and not isinstance(proof, Reading):
            split = self._split(proof, answer.why is not None)
        elif answer.why is not None:
            split = self._split_explained(answer.why)
        else:
            return [whole]
        parts: list[Part] = []
        rest = Part(0.0, 0.0)
        for part in split:
            if part.marks == _NONE and part.why is None:
                rest = Part(rest.positive + part.positive, rest.negative + part.negative)
            else:
                parts.append(part)
        if all(part.marks == _NONE for part in parts):
            return None
        parts.append(rest)
        # The proof was sought anew, and a search that ran out of budget may end elsewhere.
        found = sum(part.positive + part.negative for part in parts)
        if not math.isclose(found, answer.positive + answer.negative, rel_tol=1e-6, abs_tol=1e-6):
            return [whole]
        return [part for part in parts if part.positive + part.negative > 0.0]

    def _split(self, proof: Proof, explained: bool) -> Iterator[Part]:
        premises = list(proof.premises()) if isinstance(proof, Sum) else []
        if isinstance(proof, Sum) and len(premises) == proof.count:
            for rank, premise in enumerate(premises):
                yield from self._split(premise, explained and rank < limits.EXPLAINED_PREMISES)
        elif (
            isinstance(proof, Derivation)
            and proof.second is None
            and proof.statement.connector == NEGATION
            and proof.statement.parts[0] is proof.first.statement
        ):
            for part in self._split(proof.first, False):
                yield Part(part.negative, part.positive, part.marks)
        else:
            why = self._why(proof) if explained else None
            if isinstance(proof, Evidence):
                yield from self._split_reports(proof.statement.text, *proof.amounts(), why)
            else:
                marks = [self._marks(root.statement.text) for root in roots_of(proof)]
                known = [each for each in marks if each is not None]
                united = _NONE.union(*known) if len(known) == len(marks) else None
                yield Part(*proof.amounts(), united, why)

    def _split_explained(self, why: Why) -> Iterator[Part]:
        positive, negative = why.positive or 0.0, why.negative or 0.0
        if why.rule == "revision" and why.premises:
            for premise in why.premises:
                yield from self._split_explained(premise)
        elif why.rule == "evidence":
            yield from self._split_reports(why.statement, positive, negative, why)
        else:
            yield Part(positive, negative, None if self._may_overlap(why) else _NONE, why)

    def _split_reports(
        self, text: str, positive: float, negative: float, why: Why | None
    ) -> Iterator[Part]:
        for side in (self.shared, self.borrowed):
            if (held := _held(side, text)) is not None:
                # The shard may have evicted what the other reasoner still holds.
                some, against = map(min, held.amounts(), (positive, negative))
                its = why and self._why(held)
                yield Part(some, against, _marks_of(held) if side is self.shared else None, its)
                positive, negative = positive - some, negative - against
        yield Part(positive, negative, _NONE, why)

    def _why(self, proof: Proof) -> Why | None:
        return explain.answer(proof, True, self.shared.memory.k).why

    def _marks(self, text: str) -> Marks:
        if _held(self.borrowed, text) is not None:
            return None
        held = _held(self.shared, text)
        return _NONE if held is None else _marks_of(held)

    def _may_overlap(self, why: Why) -> bool:
        if why.rule == "instances" or (why.omitted and why.rule != "evidence"):
            return True
        if why.rule == "evidence":
            return self._marks(why.statement) != _NONE
        return any(map(self._may_overlap, why.premises))


def has_counted(reasoner: Reasoner, tell: Tell) -> bool:
    ledger = reasoner.memory.ledger
    if tell.evidence is None or tell.evidence not in ledger.ids:
        return False
    statement = parse(TermTable(), tell.statement)
    told = statement.parts[0] if statement.connector == NEGATION else statement
    return ledger.has_counted(tell.evidence, told.text)


def _held(side: Reasoner, text: str) -> Evidence | None:
    term = side.memory.terms.by_text.get(text)
    return None if term is None else side.memory.index.evidence(term)


def _marks_of(shared: Evidence) -> Marks:
    """Its statement, and the ids that tie it to other statements. No statement starts with " "."""
    ties = shared.ties or ()
    if ANY_TIE in ties:
        return None
    return frozenset([shared.statement.text, *(f" {name}" for name in ties)])
