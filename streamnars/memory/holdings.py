"""The direct evidence held, taken apart into reports again: to export it, or to age it anew."""

import math
from typing import Final

from streamnars import limits
from streamnars.memory.evidence import UNIT, Amounts, Bucket, Evidence, Receipt, fixed
from streamnars.memory.memory import Memory
from streamnars.records.inputs import Record, Tell, Tick

# Exported on all statements that share an id which is no longer remembered, to keep them tied.
FORGOTTEN_ID: Final = "(a forgotten shared id)"


class Holding:
    """Reports that can no longer be told apart. The amounts are what they weigh now."""

    def __init__(
        self,
        evidence: Evidence,
        source: str | None,
        date: float,
        positive: float,
        negative: float,
        definitions: int,
    ) -> None:
        self.evidence = evidence
        self.source = source
        self.id: str | None = None
        self.date = date
        self.positive = positive
        self.negative = negative
        self.definitions = definitions


def holdings(memory: Memory, evidence: Evidence) -> list[Holding]:
    ageing = memory.ageing
    now = ageing.clock.now
    found: list[Holding] = []
    # What each bucket, and the statement itself, holds beyond the reports that have an id.
    rests: dict[Bucket | None, Amounts] = {None: evidence.total.scaled(1.0)}
    for each in (evidence.buckets or {}).values():
        rests[each] = (each.weight or each.total).scaled(1.0)
        rests[None].add(each.total, -1)

    def hold(bucket: Bucket | None, amounts: Amounts, date: float, weighed_at: float) -> Holding:
        if bucket is None or bucket.slot == math.inf:
            date = weighed_at = now
        unit = UNIT * ageing.growth(weighed_at, now)
        positive, negative = max(amounts.positive, 0) / unit, max(amounts.negative, 0) / unit
        found.append(
            Holding(
                evidence,
                None if bucket is None else bucket.source,
                date,
                positive,
                negative,
                amounts.definitions,
            )
        )
        return found[-1]

    for name, receipt in sorted((evidence.receipts or {}).items()):
        if receipt.holder() is not None:
            bucket = receipt.bucket if receipt.bucket in rests else None
            hold(bucket, receipt.amounts, receipt.time, receipt.time).id = name
            weighed = bucket is not None and bucket.weight is not None
            growth = (
                ageing.growth(bucket.era, receipt.time) if bucket is not None and weighed else 1.0
            )
            rests[bucket].add(receipt.amounts.scaled(growth), -1)
    for bucket, rest in rests.items():
        if not rest.is_empty():
            date = now if bucket is None or ageing.window_s == math.inf else bucket.slot
            hold(bucket, rest, date, now if bucket is None else bucket.era)
    return found


def export(memory: Memory) -> list[Record]:
    ageing = memory.ageing
    now = ageing.clock.now
    tells: list[Tell] = []
    for concept in memory.concepts.values():
        evidence = concept.belief
        if not isinstance(evidence, Evidence):
            continue
        untied = any(tie not in (evidence.receipts or {}) for tie in evidence.ties or ())
        for holding in holdings(memory, evidence):
            if untied and holding.id is None:
                holding.id, untied = FORGOTTEN_ID, False
            tells += _tells(
                holding, ageing.growth(holding.date, now), holding.date if ageing.applies else None
            )
    if not ageing.applies:
        return list(tells)
    return [*sorted(tells, key=_time), Tick(now)]


def _time(tell: Tell) -> float:
    return tell.time or 0.0


def _tells(holding: Holding, growth: float, time: float | None) -> list[Tell]:
    text = holding.evidence.statement.text
    tells: list[Tell] = []
    if holding.definitions:
        tells.append(
            Tell(text, holding.evidence.defined_frequency, 1.0, source=holding.source, time=time)
        )
    positive, negative = holding.positive * growth, holding.negative * growth
    shares = math.ceil(max(positive, negative) / limits.AMOUNT)
    for _ in range(shares):
        tells.append(
            Tell(
                text,
                positive=positive / shares,
                negative=negative / shares,
                source=holding.source,
                time=time,
            )
        )
    if tells:
        tells[0].evidence = holding.id
    return tells


def transfer(old: Memory, new: Memory) -> None:
    """Move the evidence to a memory that ages it differently. None gains weight on the way."""
    now = old.ageing.clock.now
    for concept in old.concepts.values():
        evidence = concept.belief
        if not isinstance(evidence, Evidence):
            continue
        statement = new.terms.adopt(evidence.statement)
        for holding in holdings(old, evidence):
            if new.ageing.expiry(holding.date) > now:
                growth = new.ageing.growth(holding.date, now)
                amounts = Amounts(
                    fixed(holding.positive * growth),
                    fixed(holding.negative * growth),
                    holding.definitions,
                )
                if not amounts.is_empty():
                    new.report(
                        statement,
                        amounts,
                        evidence.defined_frequency,
                        holding.id,
                        holding.source,
                        holding.date,
                    )
        moved = new.concepts.get(statement)
        if moved is not None and isinstance(moved.belief, Evidence):
            moved.score = concept.score
            new.told.place(moved)
            moved.belief.ties = evidence.ties
            if evidence.blurred:
                new.ledger.blur(moved.belief)
    for name, first in old.ledger.ids.items():
        for receipt in first.family():
            if not new.ledger.has_counted(name, receipt.statement):
                spent = Receipt(receipt.statement, receipt.amounts, receipt.time)
                spent.retracted = receipt.is_retracted()
                new.ledger.file(name, spent)
        new.ledger.ids.move_to_end(name)
    new.settle(False)
    new.ledger.sources.marks = old.ledger.sources.marks
    new.ledger.sources.inexact = old.ledger.sources.inexact & set(new.ledger.sources.buckets)
    new.forgotten += old.forgotten
