import gzip
import json
import os
import pty
import re
import signal
import subprocess
import sys
import termios
from contextlib import suppress
from subprocess import PIPE

import pytest

from tests.replay.running import COMMAND, as_log, records, run

pytestmark = pytest.mark.once

CHAIN = ["<a --> b>.", "<b --> c>. // a comment", {"op": "ask", "statement": "<a --> c>"}]


def replay(folder, *arguments, **options):
    return run(folder, "replay", "--format", "jsonl", *arguments, **options)


def test_every_way_of_saving_a_log_gives_one_result(tmp_path):
    log = as_log(CHAIN)
    (tmp_path / "plain.nal").write_bytes(log)
    (tmp_path / "windows.nal").write_bytes(b"\xef\xbb\xbf" + log.replace(b"\n", b"\r\n").rstrip())
    (tmp_path / "two.gz").write_bytes(gzip.compress(log[:15]) + gzip.compress(log[15:]))
    plain = replay(tmp_path, "plain.nal")
    assert (plain.returncode, plain.stderr) == (0, "")
    assert records(plain)[0]["answers"][0]["confidence"] == pytest.approx(0.81)
    assert replay(tmp_path, "windows.nal").stdout == plain.stdout
    assert replay(tmp_path, "two.gz").stdout == plain.stdout
    assert replay(tmp_path, "-", stdin=gzip.compress(log)).stdout == plain.stdout


def test_output_is_utf8_in_any_locale(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert run(tmp_path, "replay", "-", stdin="猫?".encode()).stdout.startswith("猫?")


def test_bad_lines_are_reported_and_the_rest_is_played(tmp_path):
    bad = [b"  <a ~~> b>.", b"<caf\xe9 --> b>.", b"x" * 70_000, b'{"op":"tel","id":4}']
    (tmp_path / "log").write_bytes(b"\n".join([*bad, as_log(CHAIN)]))
    done = replay(tmp_path, "log")
    *errors, answer = records(done)
    assert done.returncode == 1
    assert [(e["file"], e["line"], e.get("column"), e.get("id")) for e in errors] == [
        ("log", 1, 6, None),
        ("log", 2, 5, None),
        ("log", 3, None, None),
        ("log", 4, None, 4),
    ]
    assert answer["answers"]
    text = run(tmp_path, "replay", "log")
    assert text.stderr.startswith("log:1:6: error: expected a copula")
    assert "error" not in text.stdout
    assert "<a --> c>  f=1.00 c=0.81" in text.stdout
    assert "\x1b" not in text.stdout + text.stderr


@pytest.mark.parametrize(
    ("harm", "cause"),
    [(lambda data: data[:-12], "cut short"), (lambda data: data[:-8] + bytes(8), "damaged")],
)
def test_broken_gzip_keeps_its_whole_lines_and_the_next_log_is_played(tmp_path, harm, cause):
    packed = gzip.compress(b"<a --> b>.\n<a --> b>. %0;0.999%", compresslevel=0)
    (tmp_path / "log.gz").write_bytes(harm(packed))
    done = replay(tmp_path, "log.gz", "-", stdin=b"<a --> b>?")
    error, answer = records(done)
    assert (done.returncode, error["file"], error["line"]) == (1, "log.gz", 2)
    assert cause in error["message"]
    assert answer["answers"][0]["negative"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing\x1b"], r"missing\x1b: No such file"),
        (["."], ".: Is a directory"),
        (["-", "-"], "only once"),
        (["--set", "logic.kk=2"], "did you mean 'logic.k'?"),
        (["--set", "seed"], "is not KEY=VALUE"),
        (["--config", "none.toml"], "none.toml: No such file"),
        (["--speed", "0"], "not a number above 0"),
        (["--save", "log"], "log: Not a directory"),
        (["--load", "none"], "none holds no saved state"),
    ],
)
def test_a_wrong_command_stops_before_any_work(tmp_path, arguments, message):
    (tmp_path / "log").write_bytes(as_log(CHAIN))
    done = replay(tmp_path, "log", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_set_overrides_the_config_file(tmp_path):
    (tmp_path / "c.toml").write_text("[memory]\nconcepts = 50\n[logic]\nk = 9\n")
    options = ["--config", "c.toml", "--set", "logic.k=2"]
    answer, stats = records(replay(tmp_path, "-", *options, stdin=b"a. %1;0.5%\na?\n*stats"))
    assert (answer["answers"][0]["positive"], stats["capacity"]) == (2, 50)


def test_derivations_are_printed_on_request(tmp_path):
    done = replay(tmp_path, "-", "--derivations", stdin=as_log([*CHAIN[:2], "100"]))
    assert ("derived", "<a --> c>") in [(r["type"], r["statement"]) for r in records(done)]


def test_saved_memory_goes_on_where_it_stopped(tmp_path):
    whole = replay(tmp_path, "-", stdin=as_log(CHAIN))
    assert replay(tmp_path, "-", "--save", "state", stdin=as_log(CHAIN[:2])).returncode == 0
    assert replay(tmp_path, "-", "--load", "state", stdin=as_log(CHAIN[2:])).stdout == whole.stdout


def test_state_is_saved_again_in_place_and_keeps_its_settings(tmp_path):
    replay(tmp_path, "-", "--save", "state", "--set", "memory.concepts=500000", stdin=b"a.")
    assert replay(tmp_path, "-", "--load", "state", "--save", "state", stdin=b"b.").returncode == 0
    (stats,) = records(replay(tmp_path, "-", "--load", "state", stdin=b"*stats"))
    assert (stats["capacity"], stats["told"]) == (500_000, 2)


def test_standard_input_is_answered_line_by_line(tmp_path):
    command = [*COMMAND, "replay", "-", "--format", "jsonl"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:

        def reply_to(line):
            process.stdin.write(line + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        assert reply_to(b"<a --> b>?")["answers"] == []
        assert reply_to(b"<a --> b>.")["reason"] == "evidence"
        assert reply_to(b"<a -->")["line"] == 3
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


def test_a_reader_that_leaves_causes_no_complaint(tmp_path):
    (tmp_path / "log").write_bytes(b"*stats\n" * 5000)
    command = [*COMMAND, "replay", "log"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, b"")


def on_a_terminal(folder, *arguments, **environment):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    shown = b""
    with subprocess.Popen(
        [*COMMAND, *arguments], cwd=folder, env=env, stdout=terminal, stderr=terminal
    ):
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


def test_a_terminal_gets_colour_and_a_bar_that_makes_way(tmp_path):
    (tmp_path / "log").write_bytes(as_log(CHAIN))
    shown = on_a_terminal(tmp_path, "replay", "log")
    assert re.search(r"0%\|.*\r +\r\x1b\[1m<a --> c>\?", shown)
    plain = on_a_terminal(tmp_path, "replay", "log", "--no-progress", NO_COLOR="1")
    assert plain.replace("\r\n", "\n") == run(tmp_path, "replay", "log").stdout


def test_the_version_names_the_build(tmp_path):
    from streamnars.control import reasoner

    build = "interpreted" if reasoner.__file__.endswith(".py") else "compiled"
    assert re.fullmatch(rf"streamnars [\d.]+ \({build}\)\n", run(tmp_path, "--version").stdout)


def test_a_replay_imports_no_heavy_library(tmp_path):
    script = "import sys, streamnars.cli as c; c.main(['replay', '-']); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, input="a.", capture_output=True, text=True
    )
    loaded = set(done.stdout.split())
    assert "streamnars.replay" in loaded
    assert not loaded & {"trio", "structlog", "tqdm", "scipy", "matplotlib", "sqlite3"}
