"""Every kind of input, with eviction, kills and recovery, against a run that never stops."""

import json
import os
import random
import time
from contextlib import suppress

import pytest

from streamnars import Reasoner, load, load_config
from streamnars.protocol.lines import decode
from streamnars.protocol.outputs import encode_output
from streamnars.records import Answers, Execute
from tests.daemon.harness import patched, report
from tests.daemon.inputs import AGEING, SETTINGS, random_line

pytestmark = pytest.mark.once

# STREAMNARS_SEEDS=50 runs more of them.
SEEDS = range(int(os.environ.get("STREAMNARS_SEEDS", 1)))
PASSIVE = ("peek", "watch", "unwatch", "rules", "subscribe")

# Kills the daemon at the nth time that it reaches one step, and first writes out every record
# that it hands to the journal: the input of the unbroken run to compare with.
KILLER = """
import os, signal, time
from streamnars.journal import snapshot
from streamnars.journal.store import Store

daemon, left = os.getpid(), {count}

def kill_at(point):
    global left
    left -= point == {point!r}
    if left == 0 or point == {point!r} == "writing" and os.getpid() != daemon:
        os.kill(daemon, signal.SIGKILL)
        time.sleep(0.05)

def around(name):
    inner = getattr(Store, name)
    def outer(store, *args):
        if name == "append":
            with open(f"entry-{{store.sequence + 1:09}}", "wb") as entry:
                entry.write(args[0])
        if store.sequence:
            kill_at("before " + name)
        inner(store, *args)
        if store.sequence:
            kill_at("after " + name)
    setattr(Store, name, outer)

for name in ("append", "publish", "trim"):
    around(name)

def write(descriptor, *args, inner=snapshot.write):
    if os.getpid() != daemon and {point!r} == "writing":
        os.write(descriptor, b"half")
        kill_at("writing")
    inner(descriptor, *args)
snapshot.write = write
"""
POINTS = [
    "before append",
    "after append",
    "writing",
    "before publish",
    "after publish",
    "after trim",
]


def options_for(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def state_of(reasoner):
    """A late event is refused, and so is not journaled, though it is counted."""
    reasoner.timeline.late = 0
    return reasoner.snapshot()


class Unbroken:
    """A reasoner that takes all that was committed, and keeps what it would have said."""

    def __init__(self, settings):
        self.reasoner = Reasoner(load_config(overrides=settings))
        self.replies, self.orders = {}, []

    def step(self, entry):
        for record in map(decode, entry.read_text().splitlines()):
            reply = self.reasoner.step(record)
            if reply is not None:
                self.replies[record.id] = json.loads(encode_output(reply))
            orders = [notice for _, notice in self.reasoner.drain() if type(notice) is Execute]
            self.orders += [json.loads(encode_output(order)) for order in orders]
            for answer in reply if isinstance(reply, Answers) else ():
                check_explanation(answer.why)
        held = self.reasoner.statistics()
        assert held.concepts <= SETTINGS["memory.concepts"]
        assert held.ids <= SETTINGS["evidence.ids"]
        assert held.events <= SETTINGS["temporal.events"]


def check_explanation(why):
    """A revision adds up its premises, and no report stands under two of them."""
    if why is not None and why.rule == "revision":
        assert why.positive == pytest.approx(sum(p.positive for p in why.premises), abs=1e-6)
        roots = [root for premise in why.premises for root in roots_of(premise)]
        assert len(roots) == len(set(roots))


def roots_of(why):
    return {why.statement} if why.rule == "evidence" else set().union(*map(roots_of, why.premises))


@pytest.mark.parametrize("seed", SEEDS)
def test_killed_at_random_points_it_recovers_to_the_state_of_an_unbroken_run(serve, tmp_path, seed):
    chance, settings = random.Random(seed), SETTINGS | AGEING[seed % len(AGEING)]
    unbroken, heard, ops = Unbroken(settings), [], []
    for point in chance.sample(POINTS, len(POINTS)):
        count = chance.randint(10, 40) if "append" in point else chance.randint(1, 3)
        program = patched(KILLER.format(point=point, count=count))
        daemon = serve(*options_for(settings), program=program)
        with suppress(OSError, ValueError):
            clients = [daemon.connect(), daemon.connect()]
            while True:
                lines = [random_line(chance, len(ops) + n) for n in range(chance.randint(1, 30))]
                ops += [line["op"] for line in lines]
                heard += chance.choice(clients).talk(*lines)
                if chance.random() < 0.1:
                    clients.pop(0).close()
                    clients.append(daemon.connect())
        assert daemon.process.wait() == -9, daemon.log
        assert "Traceback" not in daemon.log

        entries = sorted(tmp_path.glob("entry-*"))
        recovered = state_of(load(tmp_path / "state"))
        for entry in entries:
            # The kill may have come before the last commit, or after it.
            if entry != entries[-1] or state_of(unbroken.reasoner) != recovered:
                unbroken.step(entry)
            entry.unlink()
        assert recovered == state_of(unbroken.reasoner), point

    replies = [each for each in heard if each["type"] == "ack" or each.get("reason") == "asked"]
    journaled = [reply for reply in replies if ops[reply["id"]] not in PASSIVE]
    assert journaled == [unbroken.replies.get(reply["id"]) for reply in journaled]
    orders = [each for each in heard if each["type"] == "execute"]
    assert len({order["execution"] for order in orders}) == len(orders) > 0
    assert [order for order in orders if order not in unbroken.orders] == []
    assert unbroken.reasoner.statistics().forgotten > 0


# Saves memory itself at each commit, to show that the journal leaves nothing out.
WITNESS = """
from streamnars import load, save
from streamnars.daemon.keeper import Keeper

async def commit(keeper, lines, work_s, reasoner, sessions, inner=Keeper.commit):
    if any(b'"last"' in line for line in lines):
        save(reasoner, "memory")
        await inner(keeper, lines, work_s, reasoner, sessions)
        save(load("state"), "recovered")
    else:
        await inner(keeper, lines, work_s, reasoner, sessions)

Keeper.commit = commit
"""


@pytest.mark.parametrize("seed", SEEDS)
def test_the_journal_accounts_for_times_and_idle_thought(serve, tmp_path, seed):
    settings = SETTINGS | AGEING[seed % len(AGEING)] | {"serve.journal_bytes": 10**9}
    daemon = serve(*options_for(settings), program=patched(WITNESS))
    chance, line = random.Random(seed), daemon.connect()
    for number in range(0, 400, 10):
        line.talk(*(random_line(chance, number + n) for n in range(10)))
        time.sleep(0.005)
    line.talk(report(id="last"))
    assert state_of(load(tmp_path / "recovered")) == state_of(load(tmp_path / "memory"))
