import random

import pytest

from streamnars import InputError
from streamnars.records import Tick
from tests.temporal.scenes import amounts, episodes, happen, play, reasoner, statements

FULL, CRASH = "<{} --> [diskfull]>", "<{} --> [crash]>"
GENERAL = "<<$1 --> [diskfull]> =/> <$1 --> [crash]>>"


@pytest.mark.parametrize("hits_first", [True, False])
def test_a_frequency_is_the_share_of_trials_in_any_order(hits_first):
    nars, now = reasoner(), 0
    for hit in (hits_first, not hits_first):
        events = [("a", 0), ("b", 2)] if hit else [("a", 0)]
        now = episodes(nars, 10 if hit else 90, *events, start=now)
    [link] = nars.ask("<a =/> b>")
    assert (link.frequency, link.positive, link.delay) == pytest.approx((0.1, 9, 2))


def test_a_trial_counts_once_it_is_settled():
    nars = reasoner()
    happen(nars, ("a", 0), ("c", 1))
    assert amounts(nars, "<a =/> b>") == (0, 0)
    assert amounts(nars, "<a =/> c>") == (0.9, 0)
    nars.tick(60)
    assert amounts(nars, "<a =/> b>") == (0, 0)
    nars.tick(60.5)
    assert amounts(nars, "<a =/> b>") == (0, 0.9)


def test_an_effect_at_the_very_horizon_follows():
    nars = reasoner()
    happen(nars, ("a", 0), ("b", 60), ("c", 60.01))
    assert (amounts(nars, "<a =/> b>"), amounts(nars, "<a =/> c>")) == ((0.9, 0), (0, 0.9))


def test_repeated_traffic_in_the_same_context_does_not_hide_an_effect():
    nars = reasoner(temporal__horizon=1000)
    happen(nars, ("a", 0), *[("login", t) for t in range(1, 900)], ("b", 900))
    assert nars.ask("<a =/> b>")[0].delay == 900


def test_too_many_kinds_of_event_give_a_trial_up_and_never_make_it_a_miss():
    nars = reasoner(temporal__breadth=5)
    episodes(nars, 3, ("a", 0), ("b", 1))
    happen(nars, ("a", 5000), *[(f"x{n}", 5001 + n) for n in range(6)], ("b", 5010))
    nars.tick(9000)
    assert amounts(nars, "<a =/> b>") == (2.7, 0)
    assert nars.statistics().unsettled == 2


def test_what_one_host_teaches_serves_another():
    nars = reasoner()
    episodes(nars, 4, (FULL.format("h1"), 0), (CRASH.format("h1"), 7), context="h1")
    [link] = nars.ask(f"<{FULL.format('h2')} =/> ?x>", explain=True)
    assert link.statement == f"<{FULL.format('h2')} =/> {CRASH.format('h2')}>"
    assert (link.positive, link.delay) == pytest.approx((3.6, 7))
    assert link.why.premises[0].statement == GENERAL
    happen(nars, (FULL.format("h2"), 9000), context="h2")
    assert statements(nars.predict("h2")) == [CRASH.format("h2")]


def test_a_crash_of_another_host_is_no_hit():
    nars = reasoner()
    episodes(nars, 2, (FULL.format("h1"), 0), (CRASH.format("h2"), 7))
    assert amounts(nars, GENERAL) == (0, 1.8)


def test_the_one_real_link_among_500_noisy_hosts():
    chance, events, hits, trials = random.Random(5), [], 0, 0
    for host in [f"h{n}" for n in range(500)]:
        for start in (0, 600, 1200):
            time, hit = start + chance.uniform(0, 300), chance.random() < 0.75
            hits, trials = hits + hit, trials + 1
            events.append((time, host, FULL.format(host)))
            if hit:
                events.append((time + chance.uniform(5, 50), host, CRASH.format(host)))
        for _ in range(14):
            noise = f"<{host} --> [noise{chance.randrange(6)}]>"
            events.append((chance.uniform(0, 1800), host, noise))
    nars = reasoner()
    for time, host, statement in sorted(events):
        happen(nars, (statement, time), context=host)
    nars.tick(5000)
    assert nars.ask(GENERAL)[0].frequency == pytest.approx(hits / trials)
    assert hits / trials == pytest.approx(0.75, abs=0.03)
    for question in ("<?a =/> ?b>", "<<$1 --> [diskfull]> =/> ?b>", "<?a =/> <$1 --> [crash]>>"):
        assert nars.ask(question)[0].statement == GENERAL


def test_a_merely_common_event_does_not_pass_for_an_effect():
    nars = reasoner(temporal__horizon=10)
    for second in range(0, 4000, 2):
        happen(nars, ("heartbeat", second))
        if second % 100 == 0:
            happen(nars, ("a", second + 0.5))
        if second % 200 == 4:
            happen(nars, ("b", second + 0.5))
    effect, common = nars.ask("<a =/> ?x>")
    assert (effect.statement, effect.frequency) == ("<a =/> b>", 0.5)
    assert (common.frequency, common.base_rate) == pytest.approx((1, 1), abs=0.01)


def test_a_sequence_is_listed_when_it_says_more_than_its_parts():
    nars = reasoner()
    now = episodes(nars, 30, ("a", 0), ("b", 1), ("c", 2))
    now = episodes(nars, 30, ("a", 0), start=now)
    episodes(nars, 30, ("b", 0), start=now)
    assert statements(nars.ask("<?x =/> c>"))[0] == "<(&/,a,b) =/> c>"
    assert "<(&/,a,b) =/> c>" not in statements(plain_chain().ask("<?x =/> c>"))


def plain_chain():
    nars = reasoner()
    episodes(nars, 30, ("a", 0), ("b", 1), ("c", 2))
    return nars


def test_a_sequence_may_have_other_events_in_between_but_keeps_its_order():
    nars = reasoner()
    now = episodes(nars, 3, ("a", 0), ("x", 1), ("b", 2), ("y", 3), ("c", 4), ("d", 9))
    episodes(nars, 2, ("b", 0), ("a", 1), ("c", 2), start=now)
    assert amounts(nars, "<(&/,a,b,c) =/> d>") == (2.7, 0)
    assert amounts(nars, "<(&/,b,+3,a,+5) =/> d>") == (0, 1.8)
    assert statements(nars.ask("<(&/,a,b,c) =/> ?x>")) == ["<(&/,a,b,c) =/> d>"]


def test_events_with_one_timestamp_are_concurrent_and_not_predictive():
    nars = reasoner()
    episodes(nars, 3, ("a", 0), ("b", 0), ("c", 5))
    assert amounts(nars, "<a =/> b>") == (0, 2.7)
    assert amounts(nars, "<b =|> a>") == amounts(nars, "<a <|> b>") == (2.7, 0)
    assert amounts(nars, "<(&|,a,b) =/> c>") == (2.7, 0)
    assert statements(nars.ask("<a =|> ?x>")) == ["<a =|> b>"]


def test_retrospective_implication_and_equivalence_count_the_effects():
    nars = reasoner()
    now = episodes(nars, 3, ("a", 0), ("b", 4))
    now = episodes(nars, 1, ("b", 0), start=now)
    episodes(nars, 2, ("a", 0), start=now)
    assert amounts(nars, r"<b =\> a>") == (2.7, 0.9)
    assert amounts(nars, "<a </> b>") == (2.7, 2.7)
    assert statements(nars.ask(r"<b =\> ?x>")) == [r"<b =\> a>"]


def test_trials_are_revised_with_a_told_link_but_never_with_a_derived_one():
    nars = reasoner()
    for link in ("<a =/> b>", "<b =/> c>"):
        nars.tell(link)
    assert nars.ask("<a =/> c>")[0].confidence == pytest.approx(0.81)
    episodes(nars, 2, ("a", 0))
    assert amounts(nars, "<a =/> b>") == (9, 1.8)
    assert amounts(nars, "<a =/> c>") == (0, 1.8)


def test_intervals_give_a_told_link_its_delay_and_are_no_part_of_it():
    nars = play(reasoner(), "<(&/,a,+5) =/> b>.\n<(&/,b,+2,+1) =/> c>.")
    [chain] = nars.ask("<(&/,a,+99) =/> c>")
    assert (chain.statement, chain.delay) == ("<a =/> c>", 8)


def test_a_told_delay_past_the_horizon_is_not_refuted_by_short_trials():
    nars = play(reasoner(), "<(&/,a,+500) =/> b>.")
    episodes(nars, 3, ("a", 0), ("b", 500))
    assert amounts(nars, "<a =/> b>") == (9, 0)


def test_a_late_event_is_refused_and_counted():
    nars = reasoner(temporal__lateness=5)
    happen(nars, ("b", 100), ("a", 95))
    with pytest.raises(InputError, match=r"6 s late.*temporal\.lateness"):
        happen(nars, ("c", 94))
    nars.tick(500)
    assert (nars.ask("<a =/> b>")[0].delay, nars.statistics().late) == (5, 1)


def live(nars, time):
    nars.step(Tick(time, live=True))


def test_under_a_wall_clock_events_may_be_old_and_a_wild_time_moves_nothing():
    nars = reasoner(evidence__window=1e6)
    live(nars, 5000)
    happen(nars, ("a", 10), context="h1")
    happen(nars, ("wild", 1e14), ("after", 5000), context="h2")
    live(nars, 5100)
    assert amounts(nars, "<a =/> b>") == (0, 0.9)
    happen(nars, ("b", 15), context="h1")
    assert (amounts(nars, "<a =/> b>"), nars.now) == ((0.9, 0), 5100)
    with pytest.raises(InputError, match="late"):
        happen(nars, ("c", 12), context="h1")


def test_the_first_time_does_not_stretch_or_squeeze_the_events_before_it():
    nars = play(reasoner(), "a. :|:\nb. :|:\n100\nc. :|:")
    happen(nars, ("d", 1.7e9))
    nars.tick(1.8e9)
    assert statements(nars.ask("<?x =/> ?y>")) == ["<c =/> d>", "<a =/> b>"]


def test_a_half_life_weighs_trials_down():
    nars = reasoner(evidence__half_life=1000)
    happen(nars, ("a", 0), ("b", 1), ("a", 1000))
    nars.tick(2000)
    assert amounts(nars, "<a =/> b>") == (0.225, 0.45)


def test_a_watch_hears_of_hits_misses_and_retraction():
    nars = reasoner()
    nars.tick(0)
    nars.watch("<a =/> b>")
    happen(nars, ("a", 0), ("b", 1), source="probe")
    happen(nars, ("a", 100))
    nars.tick(200)
    nars.retract(source="probe")
    heard = [(update.reason, update[0].frequency) for update in nars.updates()]
    assert heard == [("evidence", 1), ("evidence", 0.5), ("retracted", 0)]


def test_an_event_id_counts_once_and_may_be_retracted_twice():
    nars = reasoner()
    happen(nars, ("a", 0), evidence="e")
    happen(nars, ("b", 1))
    happen(nars, ("a", 0), evidence="e")
    assert amounts(nars, "<a =/> b>") == (0.9, 0)
    nars.retract(evidence="e")
    nars.retract(evidence="e")
    assert amounts(nars, "<a =/> b>") == (0, 0)


def test_a_source_whose_events_are_no_longer_held_cannot_be_retracted():
    nars = reasoner(temporal__events=4)
    episodes(nars, 5, ("a", 0), ("b", 1), source="probe")
    with pytest.raises(InputError, match="too old"):
        nars.retract(source="probe")
    assert amounts(nars, "<a =/> b>") == (4.5, 0)


def test_ever_new_contexts_stay_within_the_bounds_and_keep_the_general_link():
    nars = reasoner(temporal__events=50, temporal__links=200)
    for n in range(1500):
        host = f"h{n}"
        happen(nars, (FULL.format(host), 9 * n), (CRASH.format(host), 9 * n + 1), context=host)
    counters = nars.statistics()
    assert (counters.events, counters.contexts, counters.terms) == (50, 25, 0)
    assert counters.links <= 200
    assert amounts(nars, GENERAL) == (1350, 0)


def test_exported_links_keep_their_amounts_and_delay():
    nars, copy = reasoner(), reasoner()
    now = episodes(nars, 3, ("a", 0), ("b", 4))
    episodes(nars, 1, ("a", 0), start=now)
    for record in nars.export():
        copy.step(record)
    assert (amounts(copy, "<a =/> b>"), copy.ask("<a =/> b>")[0].delay) == ((2.7, 0.9), 4)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"statement": "x" * 9000}, "8192 characters"),
        ({"statement": "a", "context": ""}, "context"),
        ({"statement": "a", "tense": "soon"}, "tense"),
        ({"statement": "(&/,+1,+2)"}, "needs an event"),
    ],
)
def test_a_bad_event_is_refused_and_nothing_is_kept(fields, cause):
    nars = reasoner()
    before = nars.snapshot()
    with pytest.raises(InputError, match=cause):
        nars.tell(event=True, **fields)
    assert nars.snapshot() == before
