"""The direct evidence on one statement.

Amounts are integers, in billionths of a unit. They add up the same in any order, and taking a
report out leaves nothing of it behind.
"""

import math
import zlib
from typing import Final

from mypy_extensions import mypyc_attr

from streamnars.memory.ageing import Ageing
from streamnars.memory.proof import Proof
from streamnars.terms.term import Term
from streamnars.truth.measures import confidence_of

UNIT: Final = 1_000_000_000.0
# Stands for every shared id, once a statement has more of them than are listed.
ANY_TIE: Final = ""
_TIES_LISTED: Final = 64


def fixed(amount: float) -> int:
    return int(amount * UNIT + 0.5)


@mypyc_attr(acyclic=True)
class Amounts:
    def __init__(self, positive: int, negative: int, definitions: int) -> None:
        self.positive = positive
        self.negative = negative
        self.definitions = definitions

    def add(self, other: "Amounts", sign: int) -> None:
        self.positive += sign * other.positive
        self.negative += sign * other.negative
        self.definitions += sign * other.definitions

    def scaled(self, factor: float) -> "Amounts":
        if factor == 1.0:
            return Amounts(self.positive, self.negative, self.definitions)
        return Amounts(
            int(self.positive * factor + 0.5), int(self.negative * factor + 0.5), self.definitions
        )

    def is_empty(self) -> bool:
        return self.positive <= 0 and self.negative <= 0 and self.definitions <= 0


class Bucket:
    """The reports on one statement from one source in one slot of time.

    `weight` is what they weighed at the start of `era`; it is used only under a half-life.
    """

    def __init__(
        self, evidence: "Evidence", source: str | None, slot: float, era: float, serial: int
    ) -> None:
        self.evidence: Evidence | None = evidence
        self.source = source
        self.slot = slot
        self.era = era
        self.serial = serial
        self.total = Amounts(0, 0, 0)
        self.weight: Amounts | None = None
        # Its amounts are still held, but no longer apart from the statement's total.
        self.dissolved = False
        self.retracted = False


class Receipt:
    """What one evidence id brought to one statement. It outlives that, so as to count once."""

    def __init__(self, statement: str, amounts: Amounts, time: float) -> None:
        self.statement = statement
        self.amounts = amounts
        self.time = time
        self.evidence: Evidence | None = None
        self.bucket: Bucket | None = None
        self.retracted = False
        # On the first receipt of an id: its receipts for other statements.
        self.others: dict[str, Receipt] | None = None

    def holder(self) -> "Evidence | None":
        """The evidence that still holds these amounts, if any does."""
        bucket = self.bucket
        expired = bucket is not None and bucket.evidence is None and not bucket.dissolved
        return None if expired else self.evidence

    def is_retracted(self) -> bool:
        return self.retracted or (self.bucket is not None and self.bucket.retracted)

    def family(self) -> list["Receipt"]:
        return [self] if self.others is None else [self, *self.others.values()]


class Evidence(Proof):
    """All that was told of a statement. It is one root, however many reports it holds."""

    def __init__(self, statement: Term, ageing: Ageing, k: float) -> None:
        super().__init__(statement)
        self._ageing = ageing
        self._k = k
        self._measured_at = math.nan
        self.total = Amounts(0, 0, 0)
        self.defined_frequency = 1.0
        self.eras: dict[float, Amounts] | None = None
        self.buckets: dict[tuple[str | None, float, float], Bucket] | None = None
        self.receipts: dict[str, Receipt] | None = None
        # Ids that other statements carry too.
        self.ties: set[str] | None = None
        self.blurred = False

    def measure(self) -> None:
        self._measured_at = self._ageing.clock.now
        if self.total.definitions:
            self.frequency = self.defined_frequency
            self.confidence = 1.0
            self.amount = math.inf
            return
        positive, negative = self.amounts()
        self.amount = positive + negative
        self.frequency = positive / self.amount if self.amount > 0.0 else 0.5
        self.confidence = confidence_of(self.amount, self._k)

    def refresh(self) -> bool:
        if self.eras is not None and self._measured_at != self._ageing.clock.now:
            self.measure()
        return self.alive

    def amounts(self) -> tuple[float, float]:
        if self.eras is None:
            return self.total.positive / UNIT, self.total.negative / UNIT
        positive = negative = 0.0
        for era in sorted(self.eras):
            unit = UNIT * self._ageing.growth(era, self._ageing.clock.now)
            positive += max(self.eras[era].positive, 0) / unit
            negative += max(self.eras[era].negative, 0) / unit
        return positive, negative

    def weigh(self, era: float, weight: Amounts, sign: int) -> None:
        if self.eras is None:
            self.eras = {}
        total = self.eras.setdefault(era, Amounts(0, 0, 0))
        total.add(weight, sign)
        if not total.positive and not total.negative:
            del self.eras[era]

    def tie(self, evidence_id: str) -> None:
        if self.ties is None:
            self.ties = set()
        self.ties.add(
            evidence_id if len(self.ties) < _TIES_LISTED or evidence_id in self.ties else ANY_TIE
        )

    def fingerprint(self) -> int:
        return zlib.crc32(self.statement.text.encode())
