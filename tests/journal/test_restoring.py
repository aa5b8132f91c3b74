"""A reasoner restored again and again goes on exactly as one that never stops."""

import json
import random
from contextlib import suppress

import pytest

from streamnars import InputError, Reasoner, load_config
from streamnars.journal import snapshot
from streamnars.protocol.lines import from_fields
from streamnars.records import Tick
from tests.daemon.inputs import AGEING, SETTINGS, random_line


@pytest.mark.parametrize("seed", [1, 2, 6])
def test_with_every_kind_of_input(seed):
    chance, now = random.Random(seed), 1.8e9
    config = load_config(overrides=SETTINGS | AGEING[seed % len(AGEING)])
    unbroken, restored = Reasoner(config), Reasoner(config)
    for number in range(600):
        records = []
        if number == 0 or chance.random() < 0.2:
            now += chance.choice([0.001, 0.003, 0.01, 0.01, 0.05, 0.5])
            records.append(Tick(now, live=True))
        records.append(from_fields(random_line(chance, number, now)))
        for reasoner in (unbroken, restored):
            for record in records:
                with suppress(InputError):
                    reasoner.step(record)
            reasoner.drain()
        if chance.random() < 0.04:
            state = restored.snapshot()
            assert state == unbroken.snapshot()
            restored = snapshot.revive(json.loads(json.dumps(state)), config)
