import gzip
import json
import subprocess
from subprocess import PIPE

import pytest

from tests.replay.running import COMMAND, records, run

pytestmark = pytest.mark.once

TABLE = ["--template", "<${host} --> [${alert}]>", "--time", "time", "--context", "host"]
LINK = "<<$1 --> [full]> =/> <$1 --> [down]>>"


def by_host(hosts=40):
    """Each host's rows together, the last host's first. Three in four go down."""
    rows = ["time,host,alert"]
    for host in reversed(range(hosts)):
        rows.append(f"{host * 100},h{host},full")
        rows.append(f"{host * 100 + 10},h{host},{'down' if host % 4 else 'fine'}")
    return "\n".join(rows).encode()


def test_a_sorted_pipe_of_gzip_teaches_the_true_rate(tmp_path):
    options = [*TABLE, "--sort", "--format", "jsonl", "--ask", LINK]
    done = run(tmp_path, "replay", "-", *options, stdin=gzip.compress(by_host()))
    (answer,) = records(done)[-1]["answers"]
    assert (done.returncode, done.stderr) == (0, "")
    assert answer["frequency"] == pytest.approx(0.75, abs=0.01)
    assert answer["delay"] == pytest.approx(10)


def test_rows_out_of_order_are_counted_and_do_not_flood(tmp_path):
    (tmp_path / "a.csv").write_bytes(by_host())
    done = run(tmp_path, "replay", "a.csv", *TABLE)
    *errors, more, advice = done.stderr.splitlines()
    assert (done.returncode, len(errors)) == (1, 20)
    assert "58 more errors" in more
    assert "78 events came out of time order" in advice
    assert "--sort" in advice


def test_tables_are_merged_by_time_between_logs_of_records(tmp_path):
    (tmp_path / "a.csv").write_text("time,host,alert\n1,h1,full\n101,h2,full\n")
    (tmp_path / "b.jsonl").write_text('{"alert": "down", "host": "h1", "time": 5}\n')
    closing = f'{{"op": "tick", "time": 999}}\n{LINK}?\n'.encode()
    done = run(tmp_path, "replay", "a.csv", "b.jsonl", "-", *TABLE, "--format=jsonl", stdin=closing)
    assert (done.returncode, records(done)[-1]["answers"][0]["frequency"]) == (0, 0.5)


def test_a_piped_table_is_read_as_it_comes_and_asked_about_now(tmp_path):
    asking = ["--ask", "<?x --> [full]>? :|:", "--in", "h1", "--format=jsonl"]
    with subprocess.Popen([*COMMAND, "replay", "-", *TABLE, *asking], stdin=PIPE, stdout=PIPE) as p:
        for rows, line in ((b"time;host;alert\n1;h1;full\n2;;full\n", 3), (b"3;h2\n", 4)):
            p.stdin.write(rows)
            p.stdin.flush()
            assert json.loads(p.stdout.readline())["line"] == line
        reply = json.loads(p.communicate(b"4;h2;full\n")[0])
    assert [answer["statement"] for answer in reply["answers"]] == ["<h1 --> [full]>"]


def test_compare_reads_tables_too(tmp_path):
    options = ["--template", "<${kind} --> ${colour}>. %1;0.5%", "--facts", "--format", "jsonl"]
    table = b"kind\tcolour\n" + b"raven\tblack\n" * 3
    done = run(tmp_path, "compare", "-", *options, "--statement=<raven --> black>", stdin=table)
    assert {row["formalism"]: row["lower"] for row in records(done)}["nars"] == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "this is a table"),
        (["--time", "time"], "needs --template"),
        ([*TABLE[:2], "--sort"], "with --time"),
        ([*TABLE, "--facts"], "--context is for events"),
        ([*TABLE, "--time-format", "iso"], "give one of"),
        ([*TABLE, "--time-zone", "Paris"], "is no zone"),
        ([*TABLE, "--encoding", "ansi"], "is not known"),
        ([*TABLE, "--ask", "<a -> b>"], "column 4"),
        ([*TABLE, "--ask", "<h1 --> ?x>? :|:"], "add --in"),
        ([*TABLE, "--report", "a.csv"], "would be overwritten"),
        ([*TABLE, "--graphviz", "a.dot"], "add --ask"),
    ],
)
def test_wrong_options_stop_before_any_work(tmp_path, arguments, message):
    (tmp_path / "a.csv").write_bytes(by_host())
    done = run(tmp_path, "replay", "a.csv", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
