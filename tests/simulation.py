"""A seeded run of every kind of input, which a test may break off and restore.

As a program, it prints every output and the final state for the seeds that it is given.
"""

import json
import random
import sys

from streamnars import InputError, Reasoner, load_config
from streamnars.journal import snapshot
from streamnars.protocol.lines import from_fields
from streamnars.records import Tick
from tests.daemon.inputs import AGEING, SETTINGS, random_line


def reasoner(seed):
    return Reasoner(load_config(overrides=SETTINGS | AGEING[seed % len(AGEING)]))


def records(seed, count=600):
    chance, now = random.Random(seed), 1.8e9
    for number in range(count):
        if number == 0 or chance.random() < 0.2:
            now += chance.choice([0.001, 0.003, 0.01, 0.01, 0.05, 0.5])
            yield Tick(now, live=True)
        yield from_fields(random_line(chance, number, now))


def outputs(nars, record):
    """Its reply, or the message that refuses it, and then all that it led to."""
    try:
        reply = nars.step(record)
    except InputError as error:
        reply = error.message
    return [reply, *nars.updates()]


def restored(nars):
    return snapshot.revive(json.loads(json.dumps(nars.snapshot())), nars.config)


if __name__ == "__main__":
    for seed in map(int, sys.argv[1:]):
        nars = reasoner(seed)
        for number, record in enumerate(records(seed)):
            print(outputs(nars, record))
            if number % 250 == 249:
                nars = restored(nars)
        print(nars.snapshot())
