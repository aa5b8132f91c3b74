"""The bookkeeping of direct evidence: by id, by source and by age.

Whatever changes a statement's evidence is listed in `changed`, for the memory to act on.
"""

import math
from collections import OrderedDict
from typing import Final

from sortedcontainers import SortedList

from streamnars.errors import InputError
from streamnars.memory.ageing import Ageing
from streamnars.memory.evidence import Amounts, Bucket, Evidence, Receipt
from streamnars.memory.sources import Sources

# Reports keep their own times until a statement has this many buckets, or the ledger is half
# full. From then on they share this many slots of the window.
_SLOTS: Final = 64


class Ledger:
    def __init__(self, ageing: Ageing, most_ids: int, most_buckets: int) -> None:
        self.ageing = ageing
        self._most_ids = most_ids
        self._most_buckets = most_buckets
        self.changed: list[Evidence] = []
        self.ids: OrderedDict[str, Receipt] = OrderedDict()
        self.receipts = 0
        self.sources = Sources(most_buckets)
        self.buckets = 0
        self.opened = 0
        self.blurred = 0
        self._expiries: SortedList[tuple[float, int, Bucket]] = SortedList()
        self.next_expiry = math.inf

    def has_counted(self, evidence_id: str, statement: str) -> bool:
        receipt = self._receipt(evidence_id, statement)
        return receipt is not None and not receipt.is_retracted()

    def _receipt(self, evidence_id: str, statement: str) -> Receipt | None:
        first = self.ids.get(evidence_id)
        if first is None or first.statement == statement:
            return first
        return None if first.others is None else first.others.get(statement)

    def deposit(
        self, evidence: Evidence, amounts: Amounts, source: str | None, time: float
    ) -> Bucket | None:
        bucket: Bucket | None = None
        ages = self.ageing.applies and not amounts.definitions
        if ages:
            crowded = 2 * self.buckets > self._most_buckets or (
                evidence.buckets is not None and len(evidence.buckets) >= _SLOTS
            )
            slot = self.ageing.slot(time, _SLOTS if crowded else 0)
            era = self.ageing.era(time) if self.ageing.decays else 0.0
            bucket = self.bucket(evidence, source, slot, era, 0)
        elif source is not None:
            bucket = self.bucket(evidence, source, math.inf, 0.0, 0)
        self._count(evidence, bucket, amounts, time, 1)
        return bucket

    def bucket(
        self, evidence: Evidence, source: str | None, slot: float, era: float, serial: int
    ) -> Bucket:
        """Find or open a bucket. One with an infinite slot never expires."""
        if evidence.buckets is None:
            evidence.buckets = {}
        key = (source, slot, era)
        bucket = evidence.buckets.get(key)
        if bucket is None:
            if not serial:
                serial = self.opened = self.opened + 1
            bucket = evidence.buckets[key] = Bucket(evidence, source, slot, era, serial)
            self.buckets += 1
            if slot != math.inf:
                expiry = self.ageing.expiry(slot)
                self._expiries.add((expiry, serial, bucket))
                self.next_expiry = min(self.next_expiry, expiry)
        if source is not None:
            self.sources.heard(source)[bucket] = None
        return bucket

    def file(self, evidence_id: str, receipt: Receipt) -> None:
        """Remember what an id brought, in place of what it brought before a retraction."""
        earlier = self._receipt(evidence_id, receipt.statement)
        if earlier is None:
            self.receipts += 1
        else:
            self._detach(evidence_id, earlier)
        evidence = receipt.evidence
        if evidence is not None:
            if evidence.receipts is None:
                evidence.receipts = {}
            evidence.receipts[evidence_id] = receipt
        first = self.ids.get(evidence_id)
        if first is None or first is earlier:
            receipt.others = None if first is None else first.others
            first = self.ids[evidence_id] = receipt
        else:
            if first.others is None:
                first.others = {}
                self._tie(first.holder(), evidence_id)
            first.others[receipt.statement] = receipt
        if first.others is not None:
            self._tie(evidence, evidence_id)
            self.ids.move_to_end(evidence_id)

    def _tie(self, evidence: Evidence | None, evidence_id: str) -> None:
        if evidence is not None:
            evidence.tie(evidence_id)
            self.changed.append(evidence)

    def check_id(self, evidence_id: str) -> None:
        if evidence_id not in self.ids:
            raise InputError(
                f"evidence {evidence_id!r} was never told, or is too old to take out: "
                f"the last {self._most_ids} ids are remembered (evidence.ids)"
            )

    def retract_id(self, evidence_id: str) -> None:
        for receipt in self.ids[evidence_id].family():
            evidence = receipt.holder()
            if evidence is not None:
                bucket = receipt.bucket
                if bucket is not None and bucket.dissolved:
                    bucket = None
                self._count(evidence, bucket, receipt.amounts, receipt.time, -1)
                if bucket is not None and bucket.total.is_empty():
                    self._withdraw(bucket)
                if evidence.ties is not None:
                    evidence.ties.discard(evidence_id)
            self._detach(evidence_id, receipt)
            receipt.retracted = True

    def retract_source(self, source: str) -> None:
        for bucket in list(self.sources.buckets.get(source, ())):
            bucket.retracted = True
            self._withdraw(bucket)

    def expire(self) -> None:
        while self.next_expiry <= self.ageing.clock.now:
            self._withdraw(self._expiries[0][2])

    def is_overfull(self) -> bool:
        return self.receipts > self._most_ids or self.buckets > self._most_buckets

    def trim(self) -> None:
        """Get back within the limits: lose ids, then old evidence, then sources."""
        while self.receipts > self._most_ids:
            self._drop_id(next(iter(self.ids)))
        while self.buckets > self._most_buckets:
            if self._expiries:
                self._withdraw(self._expiries[0][2])
            else:
                self._dissolve(next(iter(self.sources.buckets)))

    def redate(self, time: float) -> None:
        """Treat all that ages as told at `time`."""
        if not self.ageing.applies:
            return
        held = [(bucket, bucket.evidence) for _, _, bucket in self._expiries]
        # All are withdrawn before any is deposited, since a new slot may be an old one's.
        for old, _ in held:
            self._withdraw(old)
        moved: dict[Bucket, Bucket | None] = {}
        for old, evidence in held:
            assert evidence is not None
            moved[old] = self.deposit(evidence, old.total, old.source, time)
        for first in self.ids.values():
            for receipt in first.family():
                if receipt.bucket is not None and receipt.bucket in moved:
                    receipt.bucket = moved[receipt.bucket]
                    receipt.time = time

    def close(self, evidence: Evidence) -> None:
        """Let go of a statement that leaves memory."""
        if evidence.buckets is not None:
            for bucket in list(evidence.buckets.values()):
                self._close(bucket)
        if evidence.receipts is not None:
            for evidence_id, receipt in list(evidence.receipts.items()):
                self._detach(evidence_id, receipt)
        if evidence.blurred:
            self.blurred -= 1
            if not self.blurred:
                self.sources.unmark_all()

    def blur(self, evidence: Evidence) -> None:
        if not evidence.blurred:
            evidence.blurred = True
            self.blurred += 1

    def _count(
        self, evidence: Evidence, bucket: Bucket | None, amounts: Amounts, time: float, sign: int
    ) -> None:
        evidence.total.add(amounts, sign)
        self.changed.append(evidence)
        if bucket is not None:
            bucket.total.add(amounts, sign)
            if self.ageing.decays and bucket.slot != math.inf:
                weight = amounts.scaled(self.ageing.growth(bucket.era, time))
                if bucket.weight is None:
                    bucket.weight = Amounts(0, 0, 0)
                bucket.weight.add(weight, sign)
                evidence.weigh(bucket.era, weight, sign)

    def _withdraw(self, bucket: Bucket) -> None:
        evidence = bucket.evidence
        assert evidence is not None
        evidence.total.add(bucket.total, -1)
        if bucket.weight is not None:
            evidence.weigh(bucket.era, bucket.weight, -1)
        self.changed.append(evidence)
        self._close(bucket)

    def _dissolve(self, source: str) -> None:
        self.sources.mark(source)
        for bucket in list(self.sources.buckets[source]):
            assert bucket.evidence is not None
            self.blur(bucket.evidence)
            bucket.dissolved = True
            self._close(bucket)

    def _close(self, bucket: Bucket) -> None:
        evidence = bucket.evidence
        assert evidence is not None
        assert evidence.buckets is not None
        del evidence.buckets[bucket.source, bucket.slot, bucket.era]
        bucket.evidence = None
        self.buckets -= 1
        if bucket.source is not None:
            self.sources.discard(bucket.source, bucket)
        if bucket.slot != math.inf:
            self._expiries.remove((self.ageing.expiry(bucket.slot), bucket.serial, bucket))
            self.next_expiry = self._expiries[0][0] if self._expiries else math.inf

    def _drop_id(self, evidence_id: str) -> None:
        for receipt in self.ids.pop(evidence_id).family():
            self._detach(evidence_id, receipt)
            self.receipts -= 1

    def _detach(self, evidence_id: str, receipt: Receipt) -> None:
        evidence = receipt.evidence
        if evidence is not None and evidence.receipts is not None:
            del evidence.receipts[evidence_id]
        receipt.retracted = receipt.is_retracted()
        receipt.evidence = None
        receipt.bucket = None
