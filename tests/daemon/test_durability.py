import json
import random
import resource

import pytest

from streamnars import load
from streamnars.journal.database import read_entries
from tests.daemon.harness import BIRD, ask, command, patched, report, until
from tests.daemon.inputs import random_line

pytestmark = pytest.mark.once

HTTP = ("--http", "127.0.0.1:0")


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

    def is_compared(output):
        asked = output.get("reason") == "asked" and output["id"] != "w"
        return asked or output["type"] == "execute"

    def talk(daemon, start):
        line, other = daemon.connect(), daemon.connect()
        for client in (line, other):
            client.call({"op": "watch", "statement": "<quiet --> one>", "id": "w"})
        other.close()
        replies = line.talk(*(random_line(chance, start + n) for n in range(150)))
        return list(filter(is_compared, replies))

    def replay(*args):
        done = command(tmp_path, "replay", "--format", "jsonl", *options, *args)
        assert done.returncode == 0, done.stdout + done.stderr
        outputs = map(json.loads, done.stdout.splitlines())
        return list(filter(is_compared, outputs))

    for start in (0, 150):
        daemon = serve("--record", "log.jsonl", *options)
        heard += talk(daemon, start)
        daemon.kill() if start else daemon.stop()
    daemon = serve("--record", "log.jsonl", *options)
    later = talk(daemon, 300)
    assert replay("log.1.jsonl") == heard
    assert replay("log.jsonl", "--load", "log.jsonl.start") == later
