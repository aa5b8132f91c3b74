import gzip
import json

import pytest

from streamnars import Reasoner
from streamnars.replay import Player, Printer, open_logs, player
from tests.replay.running import as_log, records, run


def mark(name, time=None):
    return {"op": "stats", "id": name, "time": time}


@pytest.fixture
def play(tmp_path, capsys):
    """Play logs given as lists of lines. Return each output's id, or its place."""

    def play(*logs, speed=None):
        paths = [tmp_path / f"log{n}" for n in range(len(logs))]
        for path, lines in zip(paths, logs, strict=True):
            path.write_bytes(gzip.compress(as_log(lines)))
        with open_logs(list(map(str, paths))) as opened:
            Player(Reasoner(), Printer("jsonl"), speed=speed).play(opened)
        outputs = map(json.loads, capsys.readouterr().out.splitlines())
        return [o.get("id") or f"{o['file'][-4:]}:{o['line']}" for o in outputs]

    return play


def test_timed_logs_are_merged_and_ties_go_by_the_order_given(play):
    first = [mark("a1", 1), mark("a3", 3), mark("after-a3"), mark("a9", "1970-01-01T00:00:09Z")]
    second = [mark("b2", 2), mark("b3", 3), "<bad", mark("b4", 4), mark("late", 0)]
    assert play(first, second) == ["a1", "b2", "a3", "after-a3", "b3", "log1:3", "b4", "late", "a9"]


def test_untimed_logs_keep_their_places_around_the_timed_ones(play):
    rules, questions = [mark("rules"), '// "time"'], [mark("questions")]
    logs = rules, [mark("a", 2)], [mark("between")], [mark("b", 1)], questions
    assert play(*logs) == ["rules", "b", "a", "between", "questions"]


def test_a_log_is_timed_however_late_its_first_time_comes(play):
    head = [mark("head"), *["// filler"] * 20_000]
    assert play([mark("a", 2)], [*head, mark("b", 1)]) == ["head", "b", "a"]


def test_a_refused_time_does_not_hold_its_log_back(play):
    assert play([mark("absurd", 1e30), mark("a", 1)], [mark("b", 2)]) == ["absurd", "a", "b"]


def test_a_pipe_is_merged_too(tmp_path):
    (tmp_path / "log").write_bytes(as_log([mark("a1", 1), mark("a3", 3)]))
    piped = as_log(["// a title", mark("b2", 2), mark("b4", 4)])
    done = run(tmp_path, "replay", "log", "-", "--format", "jsonl", stdin=piped)
    assert [record["id"] for record in records(done)] == ["a1", "b2", "a3", "b4"]


class Clock:
    now_s = 0.0

    def monotonic(self):
        return self.now_s

    def sleep(self, seconds):
        self.now_s += seconds


def test_speed_waits_from_the_first_time_to_the_latest(play, monkeypatch):
    monkeypatch.setattr(player, "time", clock := Clock())
    log = [mark("a"), mark("b", 1000), mark("c", 1060), mark("d", 1030), mark("e", 1300)]
    assert play(log, speed=60) == list("abcde")
    assert clock.now_s == pytest.approx(5)


def test_speed_says_when_it_had_nothing_to_follow(tmp_path):
    assert "--speed did nothing" in run(tmp_path, "replay", "-", "--speed", "2", stdin=b"a.").stderr
