import json
import shutil
import subprocess

import pytest

from streamnars import Reasoner
from streamnars.control import survey
from streamnars.page.graphviz import dot
from streamnars.page.history import POINTS, History
from streamnars.page.pruning import pruned
from streamnars.records import Answers
from streamnars.terms import quote


def told(*statements):
    nars = Reasoner()
    for statement in statements:
        nars.tell(statement)
    return nars


def test_the_most_active_concepts_come_first_and_a_look_changes_nothing():
    nars = told("<a --> b>", *["<(*,a,c) --> r>"] * 3, "x", "x")
    before = nars.snapshot()
    assert [each["terms"] for each in survey.active(nars.memory, 2)] == [["a", "c"], ["x"]]
    survey.neighbours(nars.memory, "a")
    assert survey.neighbours(nars.memory, "unheard")["after"] == []
    assert nars.snapshot() == before


def test_neighbours_have_a_direction_and_a_bound():
    many = [f"<thing{n} --> a>" for n in range(300)]
    nars = told("<a --> b>", "<(*,a,c) --> r>", *many, "<thing250 --> a>", "<(*,a,a) --> same>")
    graph = survey.neighbours(nars.memory, "a")
    after = {(each["relation"], each["term"]) for each in graph["after"]}
    assert after == {("-->", "b"), ("r", "c"), ("same", "a")}
    assert graph["before"][0]["term"] == "thing250"
    assert (len(graph["before"]), graph["omitted"]) == (7, 293)


def test_a_long_history_keeps_its_ends_and_its_losses():
    history = History()
    for time in range(10_000):
        history.add(Answers("a", time, 0, "retracted" if time == 777 else "evidence", True, ()))
    times = [point["time"] for point in history.points]
    assert POINTS / 2 <= len(times) <= POINTS + 1
    assert (times[0], times[-1], times) == (0, 9_999, sorted(times))
    (loss,) = [point["time"] for point in history.points if point["reason"] == "retracted"]
    assert 777 <= loss < 777 + 32


def test_a_pruned_proof_counts_what_it_leaves_out():
    nars = told(*[f"<r{n} --> {kind}>" for n in range(300) for kind in ("raven", "black")])
    whole = nars.ask("<raven --> black>", explain=True)[0].why
    for steps in (1, 5, 500):
        cut = pruned(whole, steps, 6)
        assert len(cut.premises) + cut.omitted == 300
    assert [len(premise.premises) for premise in cut.premises] == [2] * 6


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not on PATH")
def test_graphviz_draws_the_proof_and_any_name_as_text():
    name = quote('"]; x -> y \\N &lt;<b>')
    nars = told(f"<{name} --> b>")
    nars.tell("<b --> c>", source="guide")
    proof = nars.ask(f"<{name} --> c>", explain=True)[0].why
    drawn = subprocess.run(["dot", "-Tjson"], input=dot([proof]).encode(), capture_output=True)
    graph = json.loads(drawn.stdout)
    root, *leaves = [[x["text"] for x in n["_ldraw_"] if "text" in x] for n in graph["objects"]]
    assert root == [f"<{name} --> c>", "f=1.00 c=0.81, 4.26 for, 0 against", "deduction"]
    assert ["<b --> c>", "f=1.00 c=0.90, 9 for, 0 against", "told", "sources: guide"] in leaves
    assert [(edge["tail"], edge["head"]) for edge in graph["edges"]] == [(1, 0), (2, 0)]
