"""The budget, the bag, and the bookkeeping of evidence by id, source and age."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnars import InputError, limits
from streamnars.memory.bag import Bag, Item
from tests.core.support import amounts, each, feed, near, reasoner, report, truth

AB = "<a --> b>"


def told(nars):
    return {statement for statement, _ in nars.held("<?s --> ?p>")}


def bag_of(*priorities):
    bag, items = Bag(), [Item() for _ in priorities]
    for item, priority in zip(items, priorities, strict=True):
        bag.put(item, priority)
    return bag, items


# The bag


def test_a_bag_orders_by_priority_and_then_by_age():
    bag, (middle, low, high, later) = bag_of(1, 0.1, 8, 1)
    assert bag.items() == [low, middle, later, high]
    assert (bag.lowest(), bag.select(1), bag.highest(2)) == (low, high, [high, later])
    bag.activate(low, 20)
    bag.remove(middle)
    assert (bag.items(), bag.size) == ([later, high, low], 3)


def test_a_bag_decays_every_priority_at_once():
    bag, (old,) = bag_of(4)
    bag.decay(3)
    bag.put(new := Item(), 1)
    assert (bag.priority(old), bag.lowest()) == (near(0.5), old)
    bag.decay(500)
    assert bag.items() == [old, new]


def test_every_level_of_a_bag_has_its_chance():
    bag, items = bag_of(8, 1, 0.1)
    chosen = [bag.select(chance) for chance in range(1, 641)]
    assert [chosen.count(item) for item in items] == [560, 70, 10]


@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.sampled_from([0, 0.001, 0.5, 1, 300]), st.floats(0, 5))
    )
)
def test_a_bag_loses_no_item(steps):
    bag, items, inside = Bag(), [Item() for _ in range(10)], set()
    for number, priority, halvings in steps:
        bag.decay(halvings)
        if priority:
            bag.put(items[number], priority)
            inside.add(items[number])
        else:
            bag.remove(items[number])
            inside.discard(items[number])
        assert (set(bag.items()), bag.size) == (inside, len(inside))
        assert bag.highest(10) == bag.items()[::-1]
        assert bag.lowest() is (bag.items()[0] if inside else None)


# The budget


def test_the_least_useful_input_goes_first():
    nars = reasoner(settings={"memory.concepts": 20})
    feed(nars, "<defined --> k0>. %1;1%", "<asked --> k1>.", "<repeated --> k2>.", "<idle --> k3>.")
    for n in range(40):
        nars.tell(f"<x{n} --> y{n}>")
        if n % 5 == 0:
            nars.ask("<asked --> k1>")
            nars.tell("<repeated --> k2>")
    assert {"<defined --> k0>", "<asked --> k1>", "<repeated --> k2>", "<x39 --> y39>"} <= told(
        nars
    )
    assert "<idle --> k3>" not in told(nars)
    assert (nars.statistics().concepts, nars.statistics().forgotten) == (20, 24)


def test_derived_clutter_goes_before_any_input():
    nars = reasoner(settings={"memory.concepts": 30})
    for n in range(30):
        feed(nars, f"<n{n} --> n{n + 1}>.", "50")
    assert (len(told(nars)), nars.statistics().forgotten) == (30, 0)


def test_favourites_do_not_shut_a_newcomer_out():
    nars = reasoner(
        ["<a --> b>.", "<c --> d>."] * 50, "<e --> f>.", settings={"memory.concepts": 2}
    )
    assert "<e --> f>" in told(nars)


def test_ever_new_names_leave_everything_bounded():
    limited = {"memory.concepts": 50, "evidence.ids": 80, "evidence.buckets": 60}
    nars = reasoner(settings=limited)
    for n in range(1500):
        nars.tell(f"<(*,x{n},y{n // 3}) --> r{n // 7}>", evidence=f"e{n}", source=f"s{n}")
        nars.tell(AB, source=f"t{n}")
        if n % 50 == 0:
            nars.ask(f"<(*,x{n},?y) --> r{n // 7}>")
    stats = nars.statistics()
    assert (stats.concepts, stats.ids) == (50, 80)
    assert stats.sources <= stats.buckets <= 60
    assert stats.terms <= 5 * 50
    feed(nars, "*reset")
    stats = nars.statistics()
    assert (stats.concepts, stats.terms, stats.ids, stats.sources, stats.tasks) == (0, 0, 0, 0, 0)


def test_thinking_comes_to_an_end_and_composes_little():
    nars = reasoner(each(10, "<x@ --> a>.", "<x@ --> b>.", "<x@ --> [c]>."), "1000000")
    assert not nars.busy
    assert 30 < nars.statistics().concepts < 3000


# Ids and sources


def test_amounts_add_exactly_and_leave_no_ghost():
    nars = reasoner(report(AB, 1e15, evidence="huge"), [report(AB, 0.1, 0.2)] * 10)
    nars.retract(evidence="huge")
    assert amounts(nars, AB) == (1, 2)


def test_an_id_counts_once_until_it_is_retracted():
    nars = reasoner(report(AB, evidence="e"), report(AB, 5, 5, evidence="e"))
    assert amounts(nars, AB) == (1, 0)
    nars.retract(evidence="e")
    nars.retract(evidence="e")
    assert amounts(nars, AB) is None
    feed(nars, report(AB, 0, 2, evidence="e"))
    assert amounts(nars, AB) == (0, 2)


def test_an_id_is_retracted_from_every_statement():
    nars = reasoner([report(f"<x{n} --> k>", evidence="e") for n in range(3)], report(AB))
    nars.retract(evidence="e")
    assert told(nars) == {AB}


def test_an_id_and_its_source_are_not_taken_out_twice():
    for order in 1, -1:
        nars = reasoner(
            report(AB, 2, evidence="e", source="s"), report(AB, 3, source="s"), report(AB)
        )
        feed(nars, [{"op": "retract", "evidence": "e"}, {"op": "retract", "source": "s"}][::order])
        assert amounts(nars, AB) == (1, 0)


def test_an_id_past_the_horizon_is_refused_and_the_total_stays_right():
    nars = reasoner([report(AB, evidence=f"e{n}") for n in range(6)], settings={"evidence.ids": 5})
    with pytest.raises(InputError, match=r"too old.*last 5 ids"):
        nars.retract(evidence="e0")
    nars.retract(evidence="e1")
    assert amounts(nars, AB) == (5, 0)


def test_a_source_past_the_horizon_is_refused_even_when_heard_again():
    lines = [report(AB, source=f"s{n}") for n in range(6)]
    nars = reasoner(lines, settings={"evidence.buckets": 5})
    for _ in range(2):
        with pytest.raises(InputError, match="too old"):
            nars.retract(source="s0")
        feed(nars, report(AB, source="s0"))
    nars.retract(source="s5")
    assert amounts(nars, AB) == (7, 0)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"evidence": "unknown"}, "never told"),
        ({"source": "unknown"}, "no evidence from source"),
        ({}, "either"),
        ({"evidence": "e", "source": "s"}, "either"),
    ],
)
def test_a_wrong_retraction_changes_nothing(fields, message):
    nars = reasoner(report(AB, evidence="e", source="s"))
    before = nars.snapshot()
    with pytest.raises(InputError, match=message):
        nars.retract(**fields)
    assert nars.snapshot() == before


def test_retracting_what_was_evicted_spares_later_reports():
    nars = reasoner(report(AB, 5, evidence="e", source="s"), settings={"memory.concepts": 2})
    feed(nars, each(9, "<x@ --> y@>."), report(AB))
    nars.retract(evidence="e")
    nars.retract(source="s")
    assert amounts(nars, AB) == (1, 0)


def test_a_definition_stands_until_it_is_retracted():
    nars = reasoner(report(AB, 0, 3))
    nars.tell(AB, confidence=1, evidence="decree")
    with pytest.raises(InputError, match="already defined"):
        nars.tell(f"(--,{AB})", confidence=1)
    assert truth(nars, AB) == (1, 1)
    nars.retract(evidence="decree")
    assert amounts(nars, AB) == (0, 3)


def test_a_source_may_be_trusted_in_part():
    nars = reasoner(settings={"evidence.trust.rumour": 0.5})
    nars.tell(AB, source="rumour")
    assert truth(nars, AB) == near((1, 0.45))


@pytest.mark.parametrize(
    ("field", "most", "beyond"),
    [
        ("positive", limits.AMOUNT, limits.AMOUNT * 1.01),
        ("time", limits.TIME_S, limits.TIME_S * 1.01),
        ("time", -limits.TIME_S, math.nan),
        ("evidence", "e" * limits.NAME_LENGTH, "e" * (limits.NAME_LENGTH + 1)),
        ("source", "s" * limits.NAME_LENGTH, "s" * (limits.NAME_LENGTH + 1)),
        ("id", "i" * limits.NAME_LENGTH, "i" * (limits.NAME_LENGTH + 1)),
    ],
    ids=lambda value: str(value)[:8],
)
@pytest.mark.parametrize("ageing", [{}, {"evidence.half_life": 10, "evidence.window": 100}])
def test_the_limits_of_a_report(field, most, beyond, ageing):
    nars = reasoner(settings=ageing)
    with pytest.raises(InputError, match=field):
        nars.tell(AB, **{field: beyond})
    assert nars.statistics().inputs == 0
    nars.tell(AB, **{field: most})
    assert nars.statistics().inputs == 1
    assert amounts(nars, AB)[0] > 0


# Age

WINDOW = {"evidence.window": 100}
HALF_LIFE = {"evidence.half_life": 10}


def test_each_report_leaves_the_window_at_its_own_time():
    nars = reasoner([report(AB, time=time) for time in (0, 0.5, 60)], settings=WINDOW)
    for time, left in (99.9, (3, 0)), (100, (2, 0)), (100.5, (1, 0)), (160, None):
        nars.tick(time)
        assert amounts(nars, AB) == left
    assert nars.statistics().forgotten == 1


def test_a_busy_statement_slides_to_within_a_64th_of_the_window():
    nars = reasoner(settings=WINDOW)
    for n in range(3000):
        nars.tell(AB, positive=1, time=n / 10)
    assert 1000 - 1000 / 64 <= amounts(nars, AB)[0] <= 1000
    assert nars.statistics().buckets <= 128


def test_a_late_report_ages_from_its_own_time_and_the_clock_stays():
    nars = reasoner(
        report(AB, time=500), report(AB, time=450), report(AB, time=10), settings=WINDOW
    )
    assert (amounts(nars, AB), nars.now) == ((2, 0), 500)
    nars.tick(550)
    assert amounts(nars, AB) == (1, 0)


def test_without_times_the_window_counts_inputs_and_cycles():
    nars = reasoner(report(AB), "98", "<c --> d>.", settings=WINDOW)
    assert AB in told(nars)
    nars.think(1)
    assert AB not in told(nars)


def test_the_first_time_is_given_to_everything_earlier():
    nars = reasoner(report(AB, evidence="e"), report(AB), report(AB, time=1e9), settings=WINDOW)
    nars.tick(1e9 + 99)
    nars.retract(evidence="e")
    assert amounts(nars, AB) == (2, 0)


@pytest.mark.parametrize("ageing", [WINDOW, HALF_LIFE])
def test_a_definition_does_not_age(ageing):
    nars = reasoner(f"{AB}. %1;1%", {"op": "tick", "time": 0}, settings=ageing)
    nars.tick(1e6)
    assert truth(nars, AB) == (1, 1)


@given(
    st.lists(st.tuples(st.floats(0, 200), st.booleans()), min_size=1, max_size=20), st.floats(0, 50)
)
def test_a_half_life_weighs_each_report_by_its_age(reports, later):
    nars = reasoner(report(AB, 1, 1, time=200), settings=HALF_LIFE)
    for n, (time, _) in enumerate(reports):
        nars.tell(AB, positive=1000, time=time, evidence=f"e{n}")
    nars.tick(200 + later)
    for n, (_, kept) in enumerate(reports):
        if not kept:
            nars.retract(evidence=f"e{n}")
    weight = sum(1000 * 2 ** ((time - 200) / 10) for time, kept in reports if kept)
    assert amounts(nars, AB) == near(((weight + 1) / 2 ** (later / 10), 2 ** (-later / 10)), 1e-6)


def test_a_tally_decays_with_its_instances_until_nothing_is_left():
    nars = reasoner(each(20, "<x@ --> s>.", "<x@ --> p>."), settings=HALF_LIFE)
    nars.tick(0)
    assert amounts(nars, "<s --> p>")[0] == near(20 * 0.81)
    nars.tick(10)
    assert amounts(nars, "<s --> p>")[0] == near(20 * (4.5 / 5.5) ** 2)
    nars.tick(1000)
    assert (amounts(nars, "<s --> p>"), nars.statistics().told) == (None, 0)
