"""Input for a cluster, and what one reasoner makes of it."""

import json

import pytest

from streamnars import Reasoner, load_config
from streamnars.protocol.lines import decode
from tests.daemon.harness import report

EAST, WEST = "east", "west"  # keys of different shards, where there are two
QUESTIONS = ["<raven --> [black]>", "<[black] --> raven>", "<pump --> [worn]>", "<pump --> ?x>"]


def sightings(chance, count):
    """Each bird is seen at one site, or is known to all. All sites report on the pump."""
    for number in range(count):
        site = chance.choice([{"source": f"site{chance.randrange(6)}"}] * 4 + [{}])
        black = chance.random() < 0.8
        yield report(f"<{{b{number}}} --> raven>", **site)
        yield report(f"<{{b{number}}} --> [black]>", positive=+black, negative=1 - black, **site)
        worn = chance.random() < 0.3
        trait = chance.choice(["worn", "loud", "hot"])
        yield report(f"<pump --> [{trait}]>", positive=+worn, negative=1 - worn, **site)


def alone(lines, settings=None):
    reasoner = Reasoner(load_config(overrides=settings))
    for line in lines:
        reasoner.step(decode(line if isinstance(line, str) else json.dumps(line)))
    return reasoner


def totals(answers):
    rows = [a if isinstance(a, dict) else {n: getattr(a, n) for n in _NAMES} for a in answers]
    return [
        (row["statement"], *(pytest.approx(row[name], abs=1e-6) for name in _NAMES[1:]))
        for row in rows
    ]


def exact(answers):
    return [(answer.statement, answer.positive, answer.negative) for answer in answers]


_NAMES = ("statement", "positive", "negative")
