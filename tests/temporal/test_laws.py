"""The tallies against a count by brute force, and the other laws as they bear on events."""

import itertools
import json

from hypothesis import given
from hypothesis import strategies as st

from tests.temporal.scenes import amounts, reasoner

HORIZON, END = 5, 1000
KINDS = ["a", "b", "c"]
HOSTS = ["h1", "h2"]

streams = st.lists(
    st.tuples(
        st.sampled_from([0, 0, 1, 2, 5, 6]),
        st.sampled_from(HOSTS),
        st.sampled_from(KINDS),
        st.sampled_from(["s1", "s2", "s3"]),
    ),
    min_size=1,
    max_size=25,
).map(lambda rows: [(sum(r[0] for r in rows[: n + 1]), *row[1:]) for n, row in enumerate(rows)])


def tell(nars, events):
    for time, host, kind, source in events:
        nars.tell(f"<{host} --> {kind}>", event=True, time=time, context=host, source=source)
    return nars


def by_hand(events, cause, effect, now):
    hits = misses = 0
    for time, host, kind, _ in events:
        if kind == cause:
            hit = any(e[1:3] == (host, effect) and 0 < e[0] - time <= HORIZON for e in events)
            hits, misses = hits + hit, misses + (not hit and now > time + HORIZON)
    return round(0.9 * hits, 6), round(0.9 * misses, 6)


def check(nars, events):
    for cause, effect in itertools.product(KINDS, KINDS):
        link = f"<<$1 --> {cause}> =/> <$1 --> {effect}>>"
        assert amounts(nars, link) == by_hand(events, cause, effect, nars.now), link


def tallies(nars):
    """Every count of a single event, base rates and what came next included."""
    return {
        (row[0][0], count[0]): count[2:5]
        for row in nars.snapshot()["temporal"]["conditions"]
        for count in row[-1]
        if len(row[0]) == 1 and any(count[2:5])
    }


@given(streams)
def test_each_occurrence_is_one_trial(events):
    nars = tell(reasoner(temporal__horizon=HORIZON), events)
    check(nars, events)
    nars.tick(END)
    check(nars, events)


@given(streams, st.integers(0, 25), st.sampled_from([1, 2, 100]))
def test_a_retracted_source_leaves_no_trace(events, cut, breadth):
    settings = {"temporal__horizon": HORIZON, "temporal__breadth": breadth}
    nars = tell(reasoner(**settings), events[:cut])
    kept = [event for event in events[:cut] if event[3] != "s1"]
    if len(kept) < len(events[:cut]):
        nars.retract(source="s1")
    clean = tell(reasoner(**settings), kept + events[cut:])
    tell(nars, events[cut:])
    for each in (nars, clean):
        each.tick(END)
    assert tallies(nars) == tallies(clean)


@given(streams, st.randoms(use_true_random=False))
def test_order_of_arrival_within_the_lateness_changes_nothing(events, chance):
    shuffled = sorted(events, key=lambda event: event[0] + chance.uniform(0, 7))
    nars = tell(reasoner(temporal__horizon=HORIZON, temporal__lateness=7), shuffled)
    nars.tick(END)
    check(nars, events)


@given(streams, st.integers(1, 6), st.integers(3, 30))
def test_under_any_bounds_what_is_held_is_a_count_of_whole_trials(events, held, links):
    nars = reasoner(temporal__horizon=HORIZON, temporal__events=held, temporal__links=links)
    for event in events:
        counters = tell(nars, [event]).statistics()
        assert counters.events <= held
        assert counters.links <= links
    nars.tick(END)
    for cause, effect in itertools.product(KINDS, KINDS):
        hits, misses = amounts(nars, f"<<$1 --> {cause}> =/> <$1 --> {effect}>>")
        most_hits, most_misses = by_hand(events, cause, effect, END)
        assert 0 <= hits <= most_hits
        assert 0 <= misses <= most_misses


@given(
    streams,
    st.integers(0, 25),
    st.sampled_from(
        [
            {},
            {"temporal__lateness": 3},
            {"temporal__events": 5, "temporal__links": 25, "temporal__breadth": 2},
            {"evidence__window": 9},
            {"evidence__half_life": 2},
        ]
    ),
)
def test_a_restored_reasoner_goes_on_as_the_unbroken_one(events, cut, settings):
    unbroken = tell(reasoner(temporal__horizon=HORIZON, **settings), events[:cut])
    restored = reasoner(temporal__horizon=HORIZON, **settings)
    restored.restore(json.loads(json.dumps(unbroken.snapshot())))
    unbroken.drain()
    for each in (unbroken, restored):
        tell(each, events[cut:]).tick(events[-1][0] + 3)
    assert restored.snapshot() == unbroken.snapshot()
    assert restored.ask("<?a =/> ?b>") == unbroken.ask("<?a =/> ?b>")


@given(streams, st.sampled_from([{"temporal__horizon": 50}, {"evidence__half_life": 1e9}]))
def test_under_other_settings_the_tallies_are_kept_and_gain_nothing(events, changes):
    nars = tell(reasoner(temporal__horizon=HORIZON), events)
    nars.tick(END)
    restored = reasoner(**{"temporal__horizon": HORIZON, **changes})
    restored.restore(nars.snapshot())
    check(restored, events)


@given(streams)
def test_questions_about_time_leave_the_state_as_it_was(events):
    nars = reasoner(temporal__horizon=HORIZON)
    nars.tell("<h1 --> a>", frequency=0.2)
    nars.tell("<a --> z>")
    before = tell(nars, events).snapshot()
    nars.watch("<?x --> z>", event=True, context="h1")
    nars.ask("<h2 --> ?x>", context="h2")
    nars.ask("<h1 --> ?x>", tense="future", context="h1")
    nars.predict("h1", explain=True)
    assert {**nars.snapshot(), "counters": None} == {**before, "counters": None}
