import pytest

from streamnars import Answers, Surprise
from tests.temporal.scenes import episodes, happen, notices, play, reasoner, statements


def now(nars, statement, **fields):
    return nars.ask(statement, event=True, **fields)


def test_a_question_about_now_pools_recent_reports_and_fades():
    nars = reasoner(temporal__fade=10)
    happen(nars, ("hot", 0), ("(--,hot)", 10), context="h1", source="probe")
    [found] = now(nars, "hot", context="h1", explain=True)
    assert (found.positive, found.negative, found.occurred) == pytest.approx((4.5, 9, 10))
    assert (found.why.rule, found.why.sources) == ("events", ("probe",))
    assert not now(nars, "hot", context="h2")
    assert now(nars, "hot", context="h1", time=30)[0].negative == pytest.approx(2.25)
    assert not now(nars, "hot", context="h1", time=1000)


def test_the_whole_logic_applies_to_what_holds_now():
    nars = play(reasoner(), "<(&&,<$1 --> hot>,<$1 --> server>) ==> <$1 --> failing>>.")
    play(nars, "<h1 --> server>.\n<h2 --> server>.\n<h1 --> hot>. :|:")
    assert statements(now(nars, "<?x --> failing>"))[0] == "<h1 --> failing>"


def test_a_fresh_event_overrules_what_is_timeless_only_about_now():
    nars = play(reasoner(), "open. %0;0.99%\nopen. :|:")
    assert (now(nars, "open")[0].frequency, nars.ask("open")[0].frequency) == (1, 0)
    nars.think(500)
    assert now(nars, "open")[0].frequency == 0


def test_is_this_host_failing_now():
    nars = reasoner()
    time = episodes(nars, 15, ("<h1 --> full>", 0), ("<h1 --> crash>", 20), context="h1")
    time = episodes(nars, 5, ("<h1 --> full>", 0), context="h1", start=time)
    happen(nars, ("<h2 --> full>", time), context="h2")
    [found] = now(nars, "<h2 --> crash>", context="h2", explain=True, time=time + 5)
    assert (found.frequency, found.delay) == pytest.approx((0.75, 15))
    assert found.why.premises[0].statement == "<<$1 --> full> =/> <$1 --> crash>>"
    assert not now(nars, "<h2 --> crash>", context="h2", time=time + 61)


def test_a_told_sequence_needs_its_order():
    rule = "<(&/,a,b) =/> c>.\n"
    assert now(play(reasoner(), rule + "a. :|:\nb. :|:"), "c")[0].expectation > 0.8
    assert not now(play(reasoner(), rule + "b. :|:\na. :|:"), "c")


def test_the_past_is_the_latest_report_however_old():
    nars = play(reasoner(), "<s --> on>. :|:\n<s --> off>. :|:\n<s --> gone>. :/:\n100000")
    assert statements(nars.ask("<s --> ?x>", tense="past")) == ["<s --> off>", "<s --> on>"]


def test_the_future_is_what_is_expected_and_not_what_was_seen():
    nars = play(reasoner(), "<a =/> b>.\na. :|:\nc. :/:")
    assert [bool(nars.ask(s, tense="future")) for s in "abc"] == [False, True, True]
    assert play(nars, "100").ask("<a =/> c>")[0].positive == 0


def test_with_nothing_timeless_known_an_event_is_one_unit_of_evidence_at_most():
    [found] = play(reasoner(), "<a --> b>. :|:\n5000").ask("<a --> b>")
    assert (found.positive, found.occurred) == pytest.approx((0.9, 1))


def test_a_watch_on_now_hears_of_an_event_and_of_its_fading():
    nars = reasoner()
    nars.tick(0)
    nars.watch("hot", event=True)
    happen(nars, ("hot", 0))
    while nars.due is not None:
        nars.tick(nars.due + 1e-6)
    first, *fading, last = notices(nars, Answers)
    assert (first.reason, first[0].confidence, last.answers) == ("evidence", 0.9, ())
    assert {update.reason for update in fading} == {"forgotten"}
    assert 30 < len(fading) < 90


def test_predict_ranks_by_the_longest_condition_that_has_trials():
    nars = reasoner()
    time = episodes(nars, 6, ("x", 0), ("a", 1), ("b", 3))
    time = episodes(nars, 2, ("y", 0), ("a", 1), ("c", 6), start=time)
    happen(nars, ("y", time), ("a", time), context="new")
    first, second = nars.predict("new", explain=True)
    assert (first.statement, first.delay, second.statement) == ("c", 5, "b")
    assert first.positive == pytest.approx(sum(each.positive for each in first.why.premises))
    assert first.negative == pytest.approx(sum(each.negative for each in first.why.premises))
    assert not nars.predict("unknown")


def test_predict_follows_a_change_though_old_trials_outnumber_the_new():
    nars = reasoner()
    time = episodes(nars, 100, ("a", 0), ("b", 1))
    happen(nars, ("a", episodes(nars, 12, ("a", 0), ("c", 1), start=time)))
    assert statements(nars.predict(limit=1)) == ["c"]
    assert nars.ask("<a =/> b>")[0].frequency == pytest.approx(100 / 112)


def test_a_confident_expectation_that_fails_is_one_surprise():
    nars = reasoner()
    story = [("<h1 --> a>", 0), ("<h1 --> b>", 1), ("<h1 --> c>", 2)]
    time = episodes(nars, 20, *story, context="h1")
    assert not notices(nars, Surprise)
    episodes(nars, 1, ("<h2 --> a>", 0), ("<h2 --> b>", 1), context="h2", start=time)
    [surprise] = notices(nars, Surprise)
    assert (surprise.kind, surprise.statement) == ("missing", "<h2 --> c>")
    assert (surprise.context, surprise.condition, surprise.time) == ("h2", "<h2 --> a>", time + 60)
    assert surprise.link.statement == "<<$1 --> a> =/> <$1 --> c>>"


def test_a_told_link_can_be_disappointed_but_an_unsure_one_cannot():
    nars = play(reasoner(), "<a =/> b>.\n<a =/> c>. %0.6%\na. :|:\n100")
    assert [surprise.statement for surprise in notices(nars, Surprise)] == ["b"]


def test_a_very_unlikely_event_is_a_surprise_but_one_of_many_rare_ones_is_not():
    steady, varied = reasoner(), reasoner()
    for n in range(80):
        happen(steady, ("a", 100 * n), ("b", 100 * n + 1))
        happen(varied, ("a", 100 * n), (f"b{n}", 100 * n + 1))
    for nars in (steady, varied):
        happen(nars, ("a", 9000), ("z", 9001))
    [surprise] = notices(steady, Surprise)
    assert (surprise.kind, surprise.statement, surprise.link.frequency) == ("unlikely", "z", 0)
    assert not notices(varied, Surprise)
