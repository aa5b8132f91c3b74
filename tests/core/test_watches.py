"""A watch reports each real change once, with its time and reason."""

import pytest

from streamnars import InputError
from streamnars.records import Peek
from tests.core.support import each, feed, reasoner, report, statements


def heard(nars):
    return [(u.reason, round(u[0].confidence, 3) if u else None) for u in nars.updates()]


def watching(question, *lines, settings=None):
    nars = reasoner(*lines, settings=settings)
    assert nars.watch(question, id="w").reason == "asked"
    return nars


def test_each_change_is_reported_once_and_nothing_else_is():
    nars = watching("<a --> c>")
    feed(nars, "<a --> b>.", "<x --> y>.", "100")
    assert heard(nars) == []
    feed(nars, report("<b --> c>", 9, evidence="e"), report("<b --> c>", 9, evidence="e"), "100")
    assert heard(nars) == [("evidence", 0.81)]
    feed(nars, "<a --> b>.", "<c --> d>.", {"op": "retract", "evidence": "e"})
    assert heard(nars) == [("evidence", 0.853), ("retracted", None)]


def test_a_small_change_of_evidence_is_still_a_change():
    nars = watching("<a --> b>", report("<a --> b>", 1e6))
    feed(nars, report("<a --> b>", time=7))
    (update,) = nars.updates()
    assert (update.id, update.time, update[0].positive) == ("w", 7, 1e6 + 1)


def test_eviction_is_reported_as_forgetting():
    nars = watching("<a --> c>", "<a --> b>.", "<b --> c>.", settings={"memory.concepts": 3})
    feed(nars, each(20, "<x@ --> y@>."))
    assert heard(nars) == [("forgotten", None)]


def test_expiry_is_reported_when_it_is_due():
    nars = watching("<a --> b>", report("<a --> b>", time=5), settings={"evidence.window": 10})
    assert nars.due == 15
    nars.tick(15)
    assert heard(nars) == [("forgotten", None)]


def test_decay_is_reported_in_steps_of_the_threshold():
    settings = {"evidence.half_life": 100, "watch.threshold": 0.05}
    nars = watching("<a --> b>", report("<a --> b>", time=0), settings=settings)
    for time in range(1, 101):
        nars.tick(time)
    reasons, confidences = zip(*heard(nars), strict=True)
    assert set(reasons) == {"forgotten"}
    assert confidences == (0.448, 0.398, 0.341)
    feed(nars, report("<a --> b>", 0.001))
    assert [reason for reason, _ in heard(nars)] == ["evidence"]


def test_an_open_watch_hears_of_its_best_answers_only():
    nars = reasoner("<a --> k>.")
    nars.watch("<?x --> k>", limit=1)
    feed(nars, "<b --> k>. %0.6%", "<c --> k>. %1;0.99%")
    assert [statements(update) for update in nars.updates()] == [["<c --> k>"]]


@pytest.mark.parametrize(
    ("question", "lines"),
    [
        ("<a --> c>", ["<a --> b>.", "<b <-> c>."]),
        ("<a --> c>", ["<a --> b>.", "<<$x --> b> ==> <$x --> c>>."]),
        ("<{a} --> c>", ["<b --> c>.", "<{a,z} --> b>."]),
        ("<(*,a,?y) --> r>", ["<(*,k,b) --> r>.", "<a --> k>."]),
        ("<(*,a,b) --> r>", ["<a --> k>.", "<k --> (/,r,_,b)>."]),
        ("<(*,a,b) --> r>", ["<(*,a,b) --> s>.", "<(*,c,d) --> s>.", "<(*,c,d) --> r>."]),
        ("<a --> p>", ["<a --> s>.", "<x --> s>.", "<x --> p>."]),
    ],
)
def test_a_watch_hears_of_its_last_premise_whichever_that_is(question, lines):
    for last in lines:
        nars = watching(question, [line for line in lines if line != last])
        feed(nars, last)
        assert nars.updates()[-1].answers == nars.ask(question).answers != ()


def test_watches_change_nothing_that_is_held():
    lines = each(30, "<x@ --> s>.", "<x@ --> p>.", "3")
    small = {"memory.concepts": 25}
    nars = watching("<?x --> p>", settings=small)
    feed(nars, lines)
    assert nars.snapshot() == reasoner(lines, settings=small).snapshot()


def test_a_costly_watch_skips_changes_but_ends_on_the_latest():
    nars = watching("<?x --> k>", each(3000, "<x@ --> k>. %1;0.5%"))
    feed(nars, [f"<y{n} --> k>. %1;{0.6 + n / 200}%" for n in range(50)])
    updates = nars.updates()
    assert len(updates) < 10
    assert updates[-1].answers == nars.ask("<?x --> k>").answers


def test_a_watch_ends_by_id_or_by_statement_and_outlasts_a_reset():
    nars = reasoner("<a --> b>.")
    for id in "one", "two", "three":
        nars.watch("<a --> b>", id=id)
    nars.unwatch(id="two")
    feed(nars, "*reset")
    assert [(update.id, len(update)) for update in nars.updates()] == [("one", 0), ("three", 0)]
    nars.unwatch("(a --> b)")
    feed(nars, "<a --> b>.")
    assert (nars.updates(), nars.statistics().watches) == ([], 0)
    with pytest.raises(InputError, match="no such watch"):
        nars.unwatch(id="one")


def test_the_limit_on_watches():
    nars = reasoner("<a --> b>?", "<a --> c>?", "<a --> c>?", settings={"watch.limit": 2})
    with pytest.raises(InputError, match=r"watch\.limit"):
        nars.watch("<a --> d>")


def test_a_peek_gets_the_answer_of_an_ask_and_leaves_no_trace():
    nars = reasoner("<a --> b>.", "<b --> c>.")
    before = nars.snapshot()
    peeked = nars.step(Peek("<a --> ?x>"))
    assert nars.snapshot() == before
    assert len(peeked) == 2
    assert peeked == nars.ask("<a --> ?x>")
    assert nars.snapshot() != before
