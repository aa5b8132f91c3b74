"""The reasoner's state as plain data, and back. docs/state.md gives the format.

Only statements' spellings and amounts are stored, never the index, so any later release can
rebuild it. Under the same settings the rebuilt reasoner goes on exactly as the old one would.
"""

import base64
import math
import zlib
from typing import Any, Final

import attrs

from streamnars.errors import InputError, StateError
from streamnars.memory import holdings
from streamnars.memory.bag import Bag
from streamnars.memory.clock import LIVE, LOGICAL, TIMED
from streamnars.memory.evidence import Amounts, Bucket, Evidence, Receipt
from streamnars.memory.memory import Concept, Memory, Task
from streamnars.memory.proof import Proof
from streamnars.rules.derivation import Derivation
from streamnars.rules.rulebook import Rulebook
from streamnars.settings.sections import Config
from streamnars.temporal import storage
from streamnars.temporal.agent import Agent
from streamnars.temporal.timeline import Timeline
from streamnars.terms.parser import parse
from streamnars.terms.table import TermTable
from streamnars.terms.term import Term

FORMAT: Final = 1


def _finite(value: float) -> float | None:
    return None if value == math.inf else value


def _row(amounts: Amounts) -> list[int]:
    return [amounts.positive, amounts.negative, amounts.definitions]


def _amounts(row: list[Any]) -> Amounts:
    return Amounts(int(row[0]), int(row[1]), int(row[2]))


def capture(memory: Memory, counters: list[int]) -> dict[str, Any]:
    ageing, ledger = memory.ageing, memory.ledger
    places: dict[Proof, int] = {}
    for concept in memory.concepts.values():
        places[concept.belief] = len(places)
    return {
        "format": FORMAT,
        "counters": [*counters, memory.forgotten, ledger.opened],
        "clock": [ageing.clock.mode, ageing.clock.now],
        "ageing": [_finite(ageing.window_s), _finite(ageing.half_life_s)],
        "concepts": [_capture_belief(belief, places) for belief in places],
        "bags": [_capture_bag(bag, places) for bag in (memory.told, memory.derived, memory.tasks)],
        "ids": [
            _capture_receipt(name, r) for name, first in ledger.ids.items() for r in first.family()
        ],
        "sources": {
            "order": list(ledger.sources.buckets),
            "inexact": sorted(ledger.sources.inexact),
            "emptied": list(ledger.sources.emptied),
            "marks": base64.b64encode(zlib.compress(ledger.sources.marks, 1)).decode(),
        },
    }


def _capture_belief(belief: Proof, places: dict[Proof, int]) -> list[Any]:
    text = belief.statement.text
    if isinstance(belief, Derivation):
        return [
            text,
            belief.rule.notation,
            [places.get(premise, -1) for premise in belief.premises()],
        ]
    assert isinstance(belief, Evidence)
    total = belief.total
    row: list[Any] = [text, total.positive, total.negative]
    if total.definitions or belief.buckets or belief.ties or belief.blurred:
        buckets = [
            [
                b.serial,
                b.source,
                _finite(b.slot),
                b.era,
                _row(b.total),
                None if b.weight is None else _row(b.weight),
            ]
            for b in (belief.buckets or {}).values()
        ]
        frequency = belief.defined_frequency if total.definitions else 1.0
        row += [total.definitions, frequency, buckets, sorted(belief.ties or ()), belief.blurred]
    return row


def _capture_bag(bag: Bag, places: dict[Proof, int]) -> dict[str, Any]:
    members: list[int] = []
    scores: list[float] = []
    turns: list[int] = []
    for item in bag.items():
        scores.append(item.score)
        if isinstance(item, Task):
            members.append(places[item.belief])
            turns.append(item.turn)
        elif isinstance(item, Concept):
            members.append(places[item.belief])
    return {"age": bag.age, "members": members, "scores": scores, "turns": turns}


def _capture_receipt(name: str, receipt: Receipt) -> list[Any]:
    held = receipt.holder() is not None
    bucket = receipt.bucket
    serial = bucket.serial if held and bucket is not None and not bucket.dissolved else 0
    amounts = receipt.amounts
    time = receipt.time if held else 0.0
    return [
        name,
        receipt.statement,
        amounts.positive,
        amounts.negative,
        amounts.definitions,
        time,
        receipt.is_retracted(),
        held,
        serial,
    ]


def restore(
    state: dict[str, Any], config: Config, rules: Rulebook, timeline: Timeline, agent: Agent
) -> list[int]:
    """Fill a new reasoner's parts, and return its counters."""
    memory = timeline.memory
    if memory.concepts or memory.ledger.ids or timeline.arrived:
        raise StateError("a snapshot can be restored only into a new reasoner")
    try:
        if state["format"] != FORMAT:
            raise StateError(
                f"the snapshot has format {state['format']}, and this release reads {FORMAT}; "
                "upgrade streamnars"
            )
        clock = memory.ageing.clock
        mode, clock.now = state["clock"]
        clock.mode = {name: name for name in (LOGICAL, TIMED, LIVE)}[mode]
        window, half_life = state["ageing"]
        memory.told, memory.derived, memory.tasks = [Bag(bag["age"]) for bag in state["bags"]]
        horizon, breadth = state["temporal"]["settings"]
        stored = attrs.evolve(
            config,
            evidence=attrs.evolve(config.evidence, window=window, half_life=half_life),
            temporal=attrs.evolve(config.temporal, horizon=horizon, breadth=breadth),
        )
        old = memory if stored.evidence == config.evidence else Memory(stored, TermTable(), clock)
        _fill(state, old, rules)
        if old is not memory:
            holdings.transfer(old, memory)
        memory.make_room(None)
        former = timeline if stored == config else Timeline(stored, old)
        events = storage.restore_timeline(state["temporal"], former)
        if former is not timeline:
            storage.transfer(former, timeline)
        storage.restore_delays(state["temporal"], timeline)
        storage.restore_agent(state["temporal"], agent, events, timeline)
        timeline.make_room()
        inputs, cycles, derivations, chance = [int(counter) for counter in state["counters"][:4]]
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
        AssertionError,
        zlib.error,
    ) as error:
        raise StateError(f"the snapshot is damaged: {error!r}") from error
    return [inputs, cycles, derivations, chance]


def _statement(memory: Memory, text: str) -> Term:
    statement = parse(memory.terms, text)
    if statement in memory.concepts:
        raise InputError(f"{text} is stored twice")
    return statement


def _fill(state: dict[str, Any], memory: Memory, rules: Rulebook) -> None:
    ledger = memory.ledger
    memory.forgotten, ledger.opened = state["counters"][4:]
    concepts: list[Concept] = []
    buckets: dict[int, Bucket] = {}
    for row in state["concepts"]:
        statement = _statement(memory, row[0])
        if isinstance(row[1], str):
            concepts.append(memory.admit(_derivation(statement, row, concepts, memory, rules)))
        else:
            concepts.append(memory.admit(_evidence(statement, row, memory, buckets)))
    for bag, stored in zip((memory.told, memory.derived), state["bags"], strict=False):
        for place, score in zip(stored["members"], stored["scores"], strict=True):
            concepts[place].score = score
            bag.place(concepts[place])
    if memory.told.size + memory.derived.size != len(concepts):
        raise ValueError("some concepts are in no bag")
    tasks = state["bags"][2]
    for place, score, turn in zip(tasks["members"], tasks["scores"], tasks["turns"], strict=True):
        task = memory.attend(concepts[place], 1.0)
        task.score, task.turn = score, turn
        memory.tasks.place(task)
    _fill_ids(state["ids"], memory, buckets)
    sources = state["sources"]
    for name in sources["order"]:
        ledger.sources.buckets.move_to_end(name)
    ledger.sources.inexact = set(sources["inexact"])
    ledger.sources.emptied.update(dict.fromkeys(sources["emptied"]))
    ledger.sources.marks = bytearray(zlib.decompress(base64.b64decode(sources["marks"])))


def _evidence(
    statement: Term, row: list[Any], memory: Memory, buckets: dict[int, Bucket]
) -> Evidence:
    evidence = Evidence(statement, memory.ageing, memory.k)
    evidence.total = Amounts(row[1], row[2], 0)
    if len(row) > 3:
        evidence.total.definitions, evidence.defined_frequency, stored, ties, blurred = row[3:]
        evidence.ties = set(ties) or None
        if blurred:
            memory.ledger.blur(evidence)
        for serial, source, slot, era, total, weight in stored:
            bucket = buckets[serial] = memory.ledger.bucket(
                evidence, source, math.inf if slot is None else slot, era, serial
            )
            bucket.total = _amounts(total)
            if weight is not None:
                bucket.weight = _amounts(weight)
                evidence.weigh(era, bucket.weight, 1)
    evidence.measure()
    return evidence


def _derivation(
    statement: Term, row: list[Any], earlier: list[Concept], memory: Memory, rules: Rulebook
) -> Proof:
    """One whose premise or rule is gone still takes its place, until it is found out."""
    gone = Proof(statement)
    gone.alive = False
    rule = rules.by_notation.get(row[1])
    premises = [
        earlier[place].belief if place >= 0 and rule is not None else gone for place in row[2]
    ]
    return Derivation(
        statement,
        rule or rules.rules[0],
        premises[0],
        premises[1] if len(premises) > 1 else None,
        memory.k,
    )


def _fill_ids(rows: list[Any], memory: Memory, buckets: dict[int, Bucket]) -> None:
    # Filing an id ties its statements anew; the stored ties are the ones that hold.
    ties = {e: set(e.ties or ()) for told in memory.index.told for e in told.values() if e.ties}
    for name, text, positive, negative, definitions, time, retracted, held, serial in rows:
        receipt = Receipt(text, Amounts(positive, negative, definitions), time)
        receipt.retracted = retracted
        if held:
            receipt.evidence = memory.index.evidence(memory.terms.by_text[text])
            receipt.bucket = buckets[serial] if serial else None
        memory.ledger.file(name, receipt)
    for evidence in memory.ledger.changed:
        evidence.ties = ties.get(evidence)
    memory.ledger.changed.clear()
