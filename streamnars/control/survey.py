"""Memory as an onlooker sees it. Nothing here changes what is held or attended to.

The cost of a look does not grow with the size of memory.
"""

from itertools import islice
from typing import Final, TypedDict

from streamnars.memory.evidence import Evidence
from streamnars.memory.memory import Concept, Memory
from streamnars.records.outputs import Answer
from streamnars.search.explain import answer
from streamnars.terms.term import INHERITANCE, PRODUCT, SYMBOLS, Term

_LOOKED_AT: Final = 200  # of the statements that hold a term in one position, the newest
_DRAWN: Final = 7  # on each side of a term


class Active(TypedDict):
    """A told statement, with its direct evidence. `terms` are those that it relates."""

    answer: Answer
    priority: float
    terms: list[str]


class Neighbour(TypedDict):
    """A term, and the told statement that joins it to another by `relation`."""

    term: str
    relation: str
    answer: Answer


class Neighbours(TypedDict):
    """Arrows run from `before` to `term`, and on to `after`. `omitted` more are not listed."""

    term: str
    before: list[Neighbour]
    after: list[Neighbour]
    omitted: int


def active(memory: Memory, count: int) -> list[Active]:
    """The told statements that were of most use lately, and so will be the last to go."""
    found: list[Active] = []
    for concept in memory.told.highest(count):
        assert isinstance(concept, Concept)
        concept.belief.refresh()
        found.append(
            {
                "answer": answer(concept.belief, False, memory.k),
                "priority": memory.told.priority(concept),
                "terms": [term.text for term in _ends(concept.belief.statement)],
            }
        )
    found.sort(key=_priority, reverse=True)
    return found


def neighbours(memory: Memory, text: str, explained: bool = False) -> Neighbours:
    """The terms that told statements join to the one spelled `text`, most confident first."""
    term = memory.terms.by_text.get(text)
    posting = None if term is None else memory.index.postings.get(term)
    held: dict[Evidence, None] = {}
    total = 0
    while posting is not None:
        total += len(posting.entries)
        for evidence in islice(reversed(posting.entries.values()), _LOOKED_AT):
            evidence.refresh()
            total -= evidence in held
            held[evidence] = None
        posting = posting.sibling
    before: list[Neighbour] = []
    after: list[Neighbour] = []
    for evidence in sorted(held, key=_confidence, reverse=True):
        assert term is not None
        ends = _ends(evidence.statement)
        leads = ends[0].contains(term)
        side = after if leads else before
        if len(side) < _DRAWN:
            side.append(
                {
                    "term": ends[-1 if leads else 0].text,
                    "relation": _relation(evidence.statement),
                    "answer": answer(evidence, explained, memory.k),
                }
            )
    omitted = total - len(before) - len(after)
    return {"term": text, "before": before, "after": after, "omitted": omitted}


def _is_pair(statement: Term) -> bool:
    if statement.connector != INHERITANCE:
        return False
    return statement.parts[0].connector == PRODUCT and len(statement.parts[0].parts) == 2


def _ends(statement: Term) -> tuple[Term, ...]:
    """`<(*,a,b) --> r>` joins a to b."""
    return statement.parts[0].parts if _is_pair(statement) else statement.parts or (statement,)


def _relation(statement: Term) -> str:
    return statement.parts[1].text if _is_pair(statement) else SYMBOLS.get(statement.connector, "")


def _priority(entry: Active) -> float:
    return entry["priority"]


def _confidence(evidence: Evidence) -> float:
    return evidence.confidence
