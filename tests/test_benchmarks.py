"""The benchmarks still run, at a tiny size, and get right answers. Nothing here is timed."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.once,
    pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks read Linux's CPU clocks"),
]

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
# Our own shell speaks a peer's protocol.
PEER = shlex.join([sys.executable, "-m", "streamnars", "shell", "--dialect", "ona"])


def run(script, options, *more):
    command = [sys.executable, BENCHMARKS / script, *options.split(), *more]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def features(options):
    """The right answers and those due, by feature, interface and size."""
    rows = map(str.split, run("features.py", f"--seed 1 --repeats 1 {options}").splitlines()[2:])
    return {tuple(row[:3]): row[5].split("/") for row in rows if row[0] != "start"}


def test_every_feature_gets_its_answers():
    marks = features("--interfaces core async --sizes 4000")
    assert len(marks) == 12 * 2
    assert all(right == due != "0" for right, due in marks.values())


def test_every_command_carries_a_stream_and_a_restart():
    marks = features(
        "--interfaces replay tcp http --sizes 200 --features watches snapshot recovery"
    )
    assert len(marks) == 3 + 3 + 2
    assert all(right == due != "0" for right, due in marks.values())


def test_a_peer_gets_the_start_of_the_same_stream():
    ours, peer = run("peers.py", "--lines 2500 --peer shell 1500", PEER).splitlines()[1:]
    assert "2/2 questions answered" in ours
    assert "1,500 lines" in peer
    assert "1/1 questions answered" in peer


def test_a_peer_gets_a_log_as_narsese(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text('{"op":"tell","statement":"<a-->b>","frequency":0.2}\n<a --> b>?\n<c --> d>?\n')
    printed = run("peers.py", "--peer shell 3", PEER, "--log", log)
    assert printed.count("1/2 questions answered") == 2


@pytest.mark.parametrize(("stream", "shown"), [("events", "[crash]"), ("contexts", "the memory")])
def test_the_planted_link_is_found(stream, shown):
    assert shown in run("peers.py", f"{stream} --lines 4000 --seed 1")


def test_the_calls_are_compared_with_the_core():
    assert run("embedded.py", "--inputs 300").count("x the core") == 3
