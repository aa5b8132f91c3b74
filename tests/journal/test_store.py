import gzip
import json
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnars import Reasoner, StateError, load, load_config, save
from streamnars.journal.sessions import SESSIONS, Session, Sessions
from streamnars.journal.store import Store

BIRD = "<robin --> bird>"
REPORT = b'{"op":"tell","statement":"<robin --> bird>","positive":1.0,"negative":0.0}\n'


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def crashed(tmp_path, entries, config=None):
    """State as a kill leaves it: copied while its writer has it open."""
    with Store(tmp_path / "live") as store:
        state = store.recover(config)
        store.replace(state.reasoner, state.sessions)
        for records in entries:
            store.append(records, {})
        return shutil.copytree(store.directory, tmp_path / "state")


def test_save_and_load_are_exact_and_private(tmp_path):
    reasoner = Reasoner(load_config(overrides={"logic.k": 2, "serve.token": "the-secret"}))
    for n in range(40):
        reasoner.tell(f'<t{n % 9} --> "ü\u2028{n % 4}">', source=f"s{n % 3}", evidence=f"e{n}")
    path = tmp_path / "new" / "state"
    save(Reasoner(), path)
    save(reasoner, path)
    loaded = load(path)
    assert loaded.config.logic.k == 2
    assert loaded.snapshot() == reasoner.snapshot()
    (file,) = path.iterdir()
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(file.stat().st_mode)) == (0o700, 0o600)
    assert b"the-secret" not in gzip.decompress(file.read_bytes())


def test_a_snapshot_opens_under_a_smaller_budget(tmp_path):
    reasoner = Reasoner()
    for n in range(200):
        reasoner.tell(f"<a{n} --> b{n}>")
    save(reasoner, tmp_path)
    smaller = load(tmp_path, load_config(overrides={"memory.concepts": 50}))
    assert 0 < smaller.statistics().concepts <= 50


def test_the_journal_is_stepped_under_the_settings_it_was_written_with(tmp_path):
    state = crashed(tmp_path, [b'{"op":"tell","statement":"<robin --> bird>","confidence":0.5}\n'])
    # Confidence 0.5 was one unit of evidence when it was told; under k = 9 it would be nine.
    (answer,) = load(state, load_config(overrides={"logic.k": 9})).ask(BIRD)
    assert (answer.positive, answer.confidence) == (1, pytest.approx(0.1))


def test_stored_records_keep_their_meaning(tmp_path):
    """Defaults are left out of the journal, so changing one needs a new format."""
    entries = [
        b'{"op":"tick","time":1000.0,"live":true}\n{"op":"tell","statement":"<robin --> bird>"}\n',
        b'{"op":"tell","statement":"<robin --> bird>","frequency":0.0,"source":"s"}\n',
        b'{"op":"tell","statement":"<robin --> bird>","evidence":"e","time":5000.0}\n',
        b'{"op":"retract","evidence":"e"}\n{"op":"think","cycles":3}\n',
        b'{"op":"ask","statement":"<a --> b>"}\n',
    ]
    answers = load(crashed(tmp_path, entries)).ask(BIRD)
    assert answers.time == 1000
    assert (answers[0].positive, answers[0].negative) == pytest.approx((9, 9))


def test_reading_changes_no_file(tmp_path):
    state = crashed(tmp_path, [REPORT] * 5)
    before = contents(state)
    assert load(state).ask(BIRD)[0].positive == 5
    assert contents(state) == before
    assert {stat.S_IMODE(path.stat().st_mode) for path in state.iterdir()} == {0o600}


def test_a_torn_write_loses_only_the_commit_that_it_cut(tmp_path):
    state = crashed(tmp_path, [REPORT] * 5)
    log = state / "journal.sqlite-wal"
    log.write_bytes(log.read_bytes()[:-1_000])
    (state / "journal.head").write_text("5")  # the snapshot is 1, and the cut commit was 6
    (state / "snapshot.json.gz.draft").write_bytes(b"half a snapshot")
    with Store(state) as store:
        assert store.recover(None).reasoner.ask(BIRD)[0].positive == 4
        store.append(REPORT * 2, {})
    assert load(state).ask(BIRD)[0].positive == 6


def flip(name):
    def damage(state):
        content = bytearray((state / name).read_bytes())
        content[len(content) // 2] ^= 0xFF
        (state / name).write_bytes(content)

    return damage


def execute(statement):
    def damage(state):
        with closing(sqlite3.connect(state / "journal.sqlite", isolation_level=None)) as database:
            database.execute(statement)

    return damage


def empty(state):
    execute("SELECT * FROM entries")(state)
    (state / "journal.sqlite").write_bytes(b"")


DAMAGE = {
    "snapshot altered": flip("snapshot.json.gz"),
    "snapshot emptied": lambda state: (state / "snapshot.json.gz").write_bytes(b""),
    "snapshot gone": lambda state: (state / "snapshot.json.gz").unlink(),
    "snapshot foreign": lambda state: (state / "snapshot.json.gz").write_bytes(
        gzip.compress(b"[]")
    ),
    "log altered": flip("journal.sqlite-wal"),
    "log gone": lambda state: (state / "journal.sqlite-wal").unlink(),
    "database gone": lambda state: (state / "journal.sqlite").unlink(),
    "database emptied": empty,
    "entry gone": execute("DELETE FROM entries WHERE sequence = 3"),
    "entry altered": execute("UPDATE entries SET records = x'0a' WHERE sequence = 3"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_reported_and_left_untouched(tmp_path, kind):
    state = crashed(tmp_path, [REPORT] * 5)
    DAMAGE[kind](state)
    before = contents(state)
    for action in (lambda: load(state), lambda: save(Reasoner(), state)):
        with pytest.raises(StateError, match="is damaged"):
            action()
    assert contents(state) == before


def test_a_later_format_is_refused_and_an_unknown_setting_is_not(tmp_path):
    save(Reasoner(), tmp_path)
    file = tmp_path / "snapshot.json.gz"
    content = json.loads(gzip.decompress(file.read_bytes()))
    content["settings"] = {"retired": {"setting": 1}, "logic": {"k": 3}}
    file.write_bytes(gzip.compress(json.dumps(content).encode()))
    assert load(tmp_path).config == load_config(overrides={"logic.k": 3})
    file.write_bytes(gzip.compress(json.dumps(content | {"format": 99}).encode()))
    with pytest.raises(StateError, match="format 99"):
        load(tmp_path)


def test_one_writer_at_a_time(tmp_path):
    with Store(tmp_path), pytest.raises(StateError, match="in use"):
        save(Reasoner(), tmp_path)


def test_a_wrong_path_is_named(tmp_path):
    with pytest.raises(StateError, match="nowhere holds no saved state"):
        load(tmp_path / "nowhere")
    (tmp_path / "file").write_text("mine")
    for action in (load, lambda path: save(Reasoner(), path)):
        with pytest.raises(StateError, match="directory"):
            action(tmp_path / "file")
    assert (tmp_path / "file").read_text() == "mine"


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=40))
def test_a_session_takes_each_line_once_and_retries_the_refused(lines):
    session = Session()
    for number, (first, _) in enumerate(lines, 1):
        assert not session.took(number)
        session.note(number, first)
    for number, (first, second) in enumerate(lines, 1):
        assert session.took(number) == first
        session.note(number, first or second)
    assert [session.took(n) for n in range(1, len(lines) + 1)] == [a or b for a, b in lines]


def test_the_sessions_that_wrote_longest_ago_are_forgotten():
    sessions = Sessions()
    for name in ["old", "busy", *map(str, range(SESSIONS - 2)), "busy", "a", "b"]:
        sessions.open(name).note(1, True)
        sessions.take_changes()
    held = sessions.snapshot()
    assert (len(held), "busy" in held, "old" in held) == (SESSIONS, True, False)


def test_state_of_format_1_opens_whole():
    """The directory is never to be written again: users have state like it."""
    nars = load(Path(__file__).with_name("format-1"))

    def amounts(statement):
        (answer,) = nars.ask(statement)
        return pytest.approx((answer.positive, answer.negative))

    assert (nars.config.logic.k, nars.now) == (2, 9_000)
    nars.tell(BIRD, positive=2, evidence="e1")
    assert amounts(BIRD) == (5, 1)
    nars.retract(source="guide")
    assert amounts(BIRD) == (2, 0)
    assert nars.ask("<bird --> animal>")[0].confidence == 1
    assert (amounts("<rain =/> wet>"), nars.ask("<rain =/> wet>")[0].delay) == ((3, 1), 5)
    nars.retract(source="gauge")
    assert amounts("<rain =/> wet>") == (0, 4)
    nars.tell("dark", event=True, context="hall")
    assert [order.operation for order in nars.updates()] == ["^switch"]
    nars.tick(1_002_000)
    assert not nars.ask(BIRD)
