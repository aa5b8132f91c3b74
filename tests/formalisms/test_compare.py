import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from streamnars import Reasoner, load_config
from streamnars.formalisms import Cases, Evidence, Mass
from streamnars.formalisms.comparison import Comparer
from streamnars.formalisms.held import Statement
from streamnars.formalisms.plot import draw
from streamnars.protocol.lines import decode
from tests.replay.running import as_log, records, run

RAVENS = "<raven --> black>"
BLACK_RAVEN = ["<r --> raven>.", "<r --> black>."]
PENCIL = ["<pencil --> raven>. %0%", "<pencil --> black>. %0%"]
PENCIL_BY_DIFFERENCE = ["<pencil --> (-,thing,raven)>.", "<pencil --> (-,thing,black)>."]


def report(positive=1, negative=0, **fields):
    return {"op": "tell", "statement": RAVENS, "positive": positive, "negative": negative, **fields}


def compared(lines, settings=None, statement=RAVENS):
    reasoner = Reasoner(load_config(None, settings))
    comparer = Comparer(reasoner, Statement(statement))
    for line in as_log(lines).decode().splitlines():
        reasoner.step(record := decode(line))
        comparer.observe(record)
    return comparer


def table(lines, settings=None):
    comparer = compared(lines, settings)
    rows = [*comparer.compare(comparer.evidence()), comparer.inferred()]
    return {row.formalism: row for row in rows}


def amounts(lines, settings=None):
    evidence = compared(lines, settings).evidence()
    return evidence.positive, evidence.negative


def compare(folder, lines, *options, statement=RAVENS):
    return run(folder, "compare", "-", "--statement", statement, *options, stdin=as_log(lines))


def test_jsonl_gives_one_record_for_each_of_at_least_ten_formalisms(tmp_path):
    log = [report(9, 1, id=1), "<raven --> ?x>?", report(3, 1)]
    done = compare(tmp_path, log, "--format", "jsonl", statement="(raven-->black)?")
    rows = {row["formalism"]: row for row in records(done)}
    assert (done.returncode, done.stderr) == (0, "")
    assert len(rows) == len(records(done)) >= 10
    assert {(row["type"], row["statement"]) for row in rows.values()} == {("comparison", RAVENS)}
    for name in ("nars", "walley", "nars-inferred"):
        interval = [rows[name][key] for key in ("lower", "point", "upper")]
        assert interval == approx([12 / 15, 12.5 / 15, 13 / 15])
    assert rows["dempster-shafer"]["lower"] == approx(4095 / 4099)
    assert rows["beta"]["lower"] < rows["beta"]["point"] == approx(13 / 16)


@pytest.mark.parametrize("pencil", [PENCIL, PENCIL_BY_DIFFERENCE])
@pytest.mark.parametrize("before", [[], BLACK_RAVEN])
def test_a_red_pencil_confirms_for_hempel_and_changes_nothing_in_nars(before, pencil):
    without, including = table(before), table(before + pencil)
    assert including["hempel"].point == 1
    assert including["hempel"].note == f"confirmed by {1 + bool(before)}"
    assert [name for name in including if including[name] != without[name]] == ["hempel"]


def test_instances_weigh_what_they_weigh_in_the_reasoner():
    white = ["<w --> raven>. %0.8;0.7%", "<w --> black>. %0.1;0.6%"]
    log = [*BLACK_RAVEN, *white, "<unseen --> raven>.", report(2, 0)]
    for closed in (False, True):
        rows = table(log, {"logic.closed_world": closed, "logic.k": 2})
        assert rows["nars"].lower == approx(rows["nars-inferred"].lower)
        assert rows["nars"].upper == approx(rows["nars-inferred"].upper)
        assert rows["walley"].lower == approx(rows["nars"].lower)
        assert rows["default-rule"].note == f"given; exceptions: {1 + closed}"


def test_the_ideal_definition_follows_chains_and_leaves_the_statement_out():
    log = [*BLACK_RAVEN, "<chick --> r>.", "<black --> dark>.", "<u --> raven>.", report()]
    assert table(log)["nars-ideal"].note == "w+=2 w-=2"
    assert "nars-ideal" not in table([report()])


def test_it_follows_ids_retraction_trust_and_age():
    assert amounts([report(evidence="e")] * 3) == (1, 0)
    retract = {"op": "retract", "source": "bad"}
    assert amounts([report(), report(0, 5, source="bad"), retract]) == (1, 0)
    assert amounts([report(source="s")], {"evidence.trust.s": 0.5}) == approx((1 / 3, 0))
    aged = [report(8, 0, time=0), report(0, 4, time=100), {"op": "tick", "time": 200}]
    assert amounts(aged, {"evidence.window": 150}) == (0, 4)
    assert amounts(aged, {"evidence.half_life": 100}) == approx((2, 2))
    assert amounts([report(), "*reset"]) == (0, 0)


def test_any_closed_statement_can_be_compared_and_its_negation_counts():
    log = ["<rain ==> wet>. %1;0.75%", "(--,<rain ==> wet>). %1;0.5%"]
    assert compared(log, statement="(rain ==> wet)").evidence() == Evidence(3, 1, Cases(3, 1))


def test_a_definition_is_no_observation():
    rows = table([RAVENS + ". %1;1%", report(0, 5)])
    assert (rows["nars"].lower, rows["nicod"].point, rows["walley"].lower) == (1, 1, 0)


@given(st.floats(0, 1), st.floats(0.01, 1), st.floats(0.01, 1), st.sampled_from([1, 2.5]))
def test_trust_is_shafers_discounting(frequency, confidence, trust, k):
    reasoner = Reasoner(load_config(None, {"evidence.trust.s": trust, "logic.k": k}))
    reasoner.tell(RAVENS, frequency=frequency, confidence=confidence, source="s")
    answer = reasoner.ask(RAVENS)[0]
    sides = [("t", frequency * confidence), ("f", (1 - frequency) * confidence)]
    mass = Mass.of("tf", sides).discount(trust)
    expected = (mass.belief("t"), mass.plausibility("t"))
    assert (answer.lower, answer.upper) == approx(expected, abs=1e-6)


def test_a_long_history_is_thinned_and_shows_a_retraction():
    log = [report(source="s"), "<other --> thing>."] * 333 + [{"op": "retract", "source": "s"}]
    history = compared(log).history()
    assert 50 <= len(history) <= 120
    assert [s.positive for s in history[:-1]] == [s.records for s in history[:-1]]
    assert (history[0].records, history[-1].records, history[-1].positive) == (0, 334, 0)
    assert draw(history).axes[0].get_xscale() == "linear"
    assert draw(history[:-1]).axes[0].get_xscale() == "log"


def test_the_plot_has_a_panel_with_each_theorys_course():
    history = compared([*BLACK_RAVEN, report(0, 1), report(3, 0)]).history()
    panels = {axes.get_title("left"): axes for axes in draw(history).axes}
    for row in history[-1].comparisons:
        records, points = panels[row.formalism].lines[0].get_data()
        assert (list(records), points[-1]) == ([0, 1, 2, 3, 4], row.point)
        assert bool(panels[row.formalism].collections) == (row.family == "two-number")


def test_a_plot_is_written_beside_the_table_whatever_the_names(tmp_path):
    statement = r'<猫 --> "$\frac$">'
    done = compare(tmp_path, [statement + ".", "<bad"], "--plot", "p.png", statement=statement)
    assert done.returncode == 1
    assert done.stderr.startswith("<stdin>:2:5: error")
    assert done.stderr.count("\n") == 1
    assert "9 for, 0 against" in done.stdout
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        ("<raven -->", [], "--statement: column 11"),
        ("<raven --> ?x>", [], "open question"),
        ("(--,a)", [], "evidence against a"),
        (RAVENS, ["--plot", "picture"], "such as .png"),
        (RAVENS, ["--plot", "nowhere/p.png"], "nowhere is not a directory"),
        ("<ravn --> black>", [], "no report or instance is held"),
    ],
)
def test_mistakes_are_named(tmp_path, statement, options, message):
    assert message in compare(tmp_path, [report()], *options, statement=statement).stderr


def test_without_matplotlib_only_the_plot_is_refused(tmp_path):
    script = (
        "import sys; sys.modules['matplotlib'] = None; from streamnars.cli import main;"
        "command = ['compare', '-', '--statement', 'a'];"
        "print(main(command), main([*command, '--plot', 'p.png']))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, input="a.", capture_output=True, text=True
    )
    assert done.stdout.endswith("0 2\n")
    assert "streamnars[plot]" in done.stderr


@pytest.mark.parametrize(("ids", "counted"), [("aaa", 1), ("aab", 2), ("abc", 3)])
def test_instances_that_share_an_evidence_id_count_once(ids, counted):
    lines = [
        {"op": "tell", "statement": f"<r{n} --> {kind}>", "evidence": evidence}
        for n, evidence in enumerate(ids)
        for kind in ("raven", "black")
    ]
    evidence = compared(lines).evidence()
    assert (evidence.positive, evidence.cases) == (approx(0.81 * counted), Cases(counted))
