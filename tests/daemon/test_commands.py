import os
import pty
import re
import select
import stat
import subprocess

import pytest

from streamnars import Reasoner, load, load_config, save
from streamnars.client.shorthand import Vocabulary
from tests.daemon.harness import BIRD, COMMAND, PATIENCE_S, command, environment

pytestmark = pytest.mark.once


def test_export_and_import_never_inflate(tmp_path):
    reasoner = Reasoner(load_config(overrides={"memory.concepts": 500_000}))
    reasoner.tell(BIRD, positive=3, negative=1, source="guide")
    reasoner.tell("<bird --> animal>", evidence="e1")
    reasoner.think(100)
    save(reasoner, tmp_path / "one")
    exported = command(tmp_path, "export", "--state", "one").stdout
    assert "<robin --> animal>" not in exported
    expected = reasoner.ask("<robin --> ?x>").answers
    for state in ("two", "two", "one"):
        done = command(tmp_path, "import", "-", "--state", state, input=exported)
        assert done.returncode == 0, done.stderr
        assert load(tmp_path / state).ask("<robin --> ?x>").answers == expected
    assert "1 skipped" in done.stderr
    assert load(tmp_path / "one").config.memory.concepts == 500_000


def test_import_takes_only_evidence_and_leaves_the_clock_out_of_the_future(tmp_path):
    late = '{"op": "tell", "statement": "<a --> b>", "time": 9e9}'
    done = command(tmp_path, "import", "-", "--state", "s", input=f"{BIRD}.\n*reset\n<a\n{late}\n")
    assert (done.returncode, re.findall(r"<stdin>:(\d)", done.stderr)) == (1, ["2", "3"])
    reasoner = load(tmp_path / "s")
    assert reasoner.now < 9e9
    assert len(reasoner.ask(BIRD)) == 1


@pytest.mark.parametrize("connected", [False, True])
def test_the_shell_reads_a_pipe(shared, tmp_path, connected):
    lines = [
        "<p --> q>.",
        "<q --> r>.",
        "why <p --> r>",
        "ask <p --> >",
        "stat",
        "help",
        "quit",
        "x",
    ]
    args = ["--connect", "{}:{}".format(*shared.at["tcp"])] if connected else []
    done = command(tmp_path, "shell", *args, input="\n".join(lines))
    assert done.returncode == 1
    assert "c=0.81" in done.stdout
    assert "deduction" in done.stdout
    assert "retract source NAME" in done.stdout
    assert re.findall(r"^[\d:]+", done.stderr, re.MULTILINE) == ["4:12:", "5:"]


def test_the_shell_completes_and_remembers_on_a_terminal(tmp_path):
    def session(*exchanges):
        ours, theirs = pty.openpty()
        env = environment(tmp_path, TERM="xterm", PROMPT_TOOLKIT_NO_CPR="1", NO_COLOR="1")
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        with subprocess.Popen([*COMMAND, "shell"], env=env, **streams) as shell:
            try:
                for keys, expected in (("", "nars>"), *exchanges):
                    os.write(ours, keys.encode())
                    screen = b""
                    while not re.search(expected.encode(), screen, re.DOTALL):
                        assert select.select([ours], [], [], PATIENCE_S)[0], screen
                        screen += os.read(ours, 4_096)
                os.write(ours, b"quit\r")
                assert shell.wait(PATIENCE_S) == 0
            finally:
                shell.kill()
                os.close(ours)
                os.close(theirs)

    prompt = r"\?2004h"  # the editor turns bracketed paste on as it starts
    session(
        ("<nightingale --> bird>.\r", prompt),
        ("ask <nigh\t", "tingale"),
        (" --> ?x>\r", "c=0.90"),
    )
    (history,) = tmp_path.rglob("history")
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
    session(("\x12ask\r", "nightingale"), ("\r", "nothing known"))


def test_completion_depends_on_the_place():
    vocabulary = Vocabulary()
    vocabulary.learn("<red-robin --> retriever>.")
    for before, words in (
        ("re", ["retract", "result"]),
        ("<re", ["retriever", "red-robin"]),
        ("retract s", ["source"]),
        ('{"op": "wa', ["watch", "want"]),
    ):
        assert [word for word, _ in vocabulary.complete(before)] == words


def test_settings_given_are_laid_over_those_stored(serve, tmp_path):
    stored = {"memory.concepts": 500_000, "evidence.trust.rumour": 0.5, "evidence.window": 1e9}
    save(Reasoner(load_config(overrides=stored)), tmp_path / "state")
    (tmp_path / "k.toml").write_text("[logic]\nk = 2\n[evidence.trust]\nblog = 0.25\n")
    done = command(tmp_path, "import", "-", "--state", "state", "--config", "k.toml")
    assert done.returncode == 0, done.stderr
    serve("--set", "evidence.window=off").stop()
    daemon = serve()
    daemon.stop()
    assert "memory.concepts=500000" in daemon.log
    added = {"logic.k": 2, "evidence.trust.blog": 0.25, "evidence.window": "off"}
    assert load(tmp_path / "state").config == load_config(overrides=stored | added)
    assert load(tmp_path / "state", {"seed": 1}).config.memory.concepts == 500_000
