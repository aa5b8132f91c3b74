import json
import random
import resource
import sys
import time
from contextlib import suppress

import pytest

from streamnars import Reasoner, load, load_config
from streamnars.journal.database import read_entries
from streamnars.protocol.lines import decode
from tests.daemon.harness import BIRD, ask, command, report, until

pytestmark = pytest.mark.once

HTTP = ("--http", "127.0.0.1:0")


def patched(code):
    """The command line, run after `code`."""
    return [
        sys.executable,
        "-c",
        f"{code}\nimport sys, streamnars.cli\nsys.exit(streamnars.cli.main())",
    ]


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


def random_line(chance, number):
    statement = f"<t{chance.randrange(25)} --> u{chance.randrange(8)}>"
    return chance.choice(
        [
            report(statement, source=f"s{number % 5}", evidence=f"e{number}"),
            report(statement),
            report(f"<u{chance.randrange(8)} --> v{chance.randrange(40)}>"),
            ask(f"<t{chance.randrange(25)} --> ?x>", cycles=200),
            {"op": "retract", "evidence": f"e{number - chance.randrange(20)}"},
            {"op": "think", "cycles": chance.randrange(120)},
        ]
    ) | {"id": number}


def test_killed_at_random_points_it_recovers_to_the_state_of_an_unbroken_run(serve, tmp_path):
    chance = random.Random(20)
    settings = {"memory.concepts": 150, "evidence.half_life": 5, "serve.journal_bytes": 6_000}
    options = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    unbroken = Reasoner(load_config(overrides=settings))
    stepped, acknowledged, number = set(), set(), 0
    for point in chance.sample(POINTS, len(POINTS)):
        count = chance.randint(5, 40) if "append" in point else chance.randint(1, 3)
        daemon = serve(*options, program=patched(KILLER.format(point=point, count=count)))
        line = daemon.connect()
        with suppress(OSError, ValueError):
            while True:
                numbers = range(number, number := number + chance.randint(1, 30))
                replies = line.call(*(random_line(chance, each) for each in numbers))
                acknowledged |= {reply["id"] for reply in replies if reply["type"] != "error"}
        assert daemon.process.wait() == -9, daemon.log

        entries = sorted(tmp_path.glob("entry-*"))
        recovered = load(tmp_path / "state").snapshot()
        for entry in entries:
            # The kill may have come before the last commit, or after it.
            if entry == entries[-1] and unbroken.snapshot() == recovered:
                break
            for record in map(decode, entry.read_text().splitlines()):
                unbroken.step(record)
                stepped.add(record.id)
        assert recovered == unbroken.snapshot(), point
        assert acknowledged <= stepped
        for entry in entries:
            entry.unlink()
    assert len(acknowledged) > 500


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


def test_the_journal_accounts_for_times_and_idle_thought(serve, tmp_path):
    daemon = serve("--set", "evidence.half_life=1", program=patched(WITNESS))
    chance, line, watcher = random.Random(3), daemon.connect(), daemon.connect()
    watcher.call(ask("<?x --> u1>", op="watch", cycles=200))
    for number in range(0, 400, 10):
        line.call(
            *(random_line(chance, number + n) for n in range(10)),
            "bad",
            {"op": "rules", "cycles": 300},
        )
        time.sleep(0.005)
    line.call(report(id="last"))
    assert load(tmp_path / "recovered").snapshot() == load(tmp_path / "memory").snapshot()


def test_state_is_kept_by_default_and_survives_changed_settings(serve, tmp_path):
    daemon = serve(state=())
    daemon.connect().call({"op": "tell", "statement": BIRD, "confidence": 0.5, "id": 1})
    second = command(tmp_path, "serve", "--tcp", "127.0.0.1:0")
    assert (second.returncode, "in use" in second.stderr) == (2, True)
    daemon.kill()
    daemon = serve("--set", "logic.k=9", state=())
    daemon.connect().call({"op": "tell", "statement": BIRD, "confidence": 0.5, "id": 1})
    daemon.kill()
    (snapshot,) = tmp_path.rglob("snapshot.json.gz")
    assert load(snapshot.parent).ask(BIRD)[0].positive == pytest.approx(1 + 9)

    snapshot.write_bytes(snapshot.read_bytes()[:-5])
    before = {path: path.read_bytes() for path in snapshot.parent.iterdir()}
    refused = command(tmp_path, "serve", "--tcp", "127.0.0.1:0")
    assert (refused.returncode, "is damaged" in refused.stderr) == (2, True)
    assert {path: path.read_bytes() for path in snapshot.parent.iterdir()} == before


def test_the_journal_is_trimmed_and_sigterm_drains(serve, tmp_path):
    daemon = serve("--set", "serve.journal_bytes=100000", "--unix", "nars.sock")
    line = daemon.connect()
    for _ in range(30):
        line.call(*[report(id="x" * 1_000)] * 100)
    assert sum(len(entry.records) for entry in read_entries(tmp_path / "state")) < 1_500_000
    line.send(*[report(id=1)] * 500)
    line.read()
    daemon.process.terminate()
    acknowledged = 3_001 + len(line.rest())
    line.close()
    daemon.stop()
    assert load(tmp_path / "state").ask(BIRD)[0].positive == acknowledged
    assert [path.name for path in (tmp_path / "state").iterdir()] == ["snapshot.json.gz"]
    assert not (tmp_path / "nars.sock").exists()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs prlimit")
def test_a_full_disk_refuses_input_until_there_is_room(serve, tmp_path):
    daemon = serve(*HTTP)
    line, watcher = daemon.connect(), daemon.connect()
    watcher.call(f"{BIRD}?")
    _, unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    line.call(*[report(id=1)] * 10)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1, unlimited))
    replies = line.call(*[report(id=n) for n in range(300)], ask(id="still"))
    assert [reply["id"] for reply in replies] == [*range(300), "still"]
    assert all(reply["message"].startswith("not stored") for reply in replies[:-1])
    assert replies[-1]["answers"][0]["positive"] == 10
    assert load(tmp_path / "state").ask(BIRD)[0].positive == 10
    http = daemon.http()
    assert http.post("/records", json=report()).status_code == 503
    assert http.get("/healthz").status_code == 503

    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    until(lambda: http.get("/healthz").status_code == 200)
    assert line.call(report(id=1)) == [{"type": "ack", "id": 1}]
    heard = []
    while 11 not in heard:
        heard.append(watcher.read()["answers"][0]["positive"])
    assert heard == sorted(heard)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1, unlimited))
    assert line.call(report(id=1))[0]["type"] == "error"
    daemon.stop()
    assert load(tmp_path / "state").ask(BIRD)[0].positive == 11


def test_a_record_that_breaks_the_core_is_refused_and_undone(serve, tmp_path):
    breaking = (
        "from streamnars.runtime.engine import Engine\n"
        "def step(engine, client, item, *place, inner=Engine._step):\n"
        "    taken = inner(engine, client, item, *place)\n"
        "    assert not (taken and item.id == 'poison')\n"
        "    return taken\n"
        "Engine._step = step"
    )
    line = serve(program=patched(breaking)).connect()
    replies = line.call(report(id=1), report(id="poison"), report(id=2))
    assert [(r["type"], r["id"]) for r in replies] == [("ack", 1), ("error", "poison"), ("ack", 2)]
    assert line.total() == load(tmp_path / "state").ask(BIRD)[0].positive == 2


def test_a_recorded_log_replays_to_the_same_answers(serve, tmp_path):
    chance, heard = random.Random(5), []
    options = ("--set", "evidence.half_life=2")

    def talk(daemon, start):
        line, other = daemon.connect(), daemon.connect()
        for client in (line, other):
            client.call({"op": "watch", "statement": "<quiet --> one>", "id": "w"})
        other.close()
        replies = line.call(*(random_line(chance, start + n) for n in range(150)))
        return [reply for reply in replies if reply["type"] == "answer"]

    def replay(*args):
        done = command(tmp_path, "replay", "--format", "jsonl", *options, *args)
        assert done.returncode == 0, done.stdout + done.stderr
        outputs = map(json.loads, done.stdout.splitlines())
        return [output for output in outputs if output["type"] == "answer" and output["id"] != "w"]

    for start in (0, 150):
        daemon = serve("--record", "log.jsonl", *options)
        heard += talk(daemon, start)
        daemon.kill() if start else daemon.stop()
    daemon = serve("--record", "log.jsonl", *options)
    later = talk(daemon, 300)
    assert replay("log.1.jsonl") == heard
    assert replay("log.jsonl", "--load", "log.jsonl.start") == later
