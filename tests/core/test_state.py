"""Snapshots and exports. The laws test that a restored reasoner goes on exactly."""

import pytest

from streamnars import StateError
from tests.core.support import amounts, each, feed, near, reasoner, report

AB = "<a --> b>"


def restored(nars, settings=None):
    new = reasoner(settings=settings)
    new.restore(nars.snapshot())
    return new


def exported(nars, settings=None):
    new = reasoner(settings=settings)
    for record in nars.export():
        new.step(record)
    return new


both = pytest.mark.parametrize("copy", [restored, exported])


@both
@pytest.mark.parametrize("settings", [{}, {"evidence.window": 100}, {"evidence.half_life": 7}])
def test_a_copy_keeps_ids_sources_and_ages(copy, settings):
    old = reasoner(
        report(AB, 1, 2, evidence="e", source="s", time=0),
        report(AB, 4, source="s", time=30),
        report(AB, 8, time=60),
        "<b --> c>. %0.9;1%",
        "100",
        settings=settings,
    )
    new = copy(old, settings)
    for record in (
        report(AB, evidence="e"),
        {"op": "retract", "evidence": "e"},
        {"op": "tick", "time": 110},
        {"op": "retract", "source": "s"},
    ):
        for nars in old, new:
            feed(nars, record)
        assert amounts(new, "<a --> c>") == near(amounts(old, "<a --> c>"), 1e-6)


@both
def test_statements_stay_tied_after_their_id_is_forgotten(copy):
    lines = [report(f"<a --> {middle}>", 9, evidence="shared") for middle in "bc"]
    lines += [
        "<b --> z>.",
        "<c --> z>.",
        *[report("<p --> q>", evidence=f"e{n}") for n in range(5)],
    ]
    nars = copy(reasoner(lines, settings={"evidence.ids": 3}))
    assert nars.ask("<a --> z>")[0].confidence == near(0.81)


def test_a_snapshot_is_restored_under_other_settings():
    old = reasoner([report(AB, time=time) for time in (0, 50)], each(10, "<x@ --> y@>."))
    assert restored(old, {"memory.concepts": 4}).statistics().concepts == 4
    assert restored(old, {"logic.k": 2}).ask(AB)[0].confidence == 0.5
    decaying = restored(old, {"evidence.half_life": 10})
    decaying.tick(60)
    assert amounts(decaying, AB) == near((1, 0))
    windowed = reasoner([report(AB, time=t) for t in (0, 50)], settings={"evidence.window": 100})
    assert amounts(restored(windowed, {"evidence.window": 20}), AB) == (1, 0)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"format": 99}, "upgrade"),
        ({"concepts": [["<a -->"]]}, "damaged"),
        ({"bags": []}, "damaged"),
    ],
)
def test_a_damaged_snapshot_is_refused(damage, message):
    with pytest.raises(StateError, match=message):
        reasoner().restore(reasoner(f"{AB}.").snapshot() | damage)


def test_only_a_new_reasoner_takes_a_snapshot():
    nars = reasoner(f"{AB}.")
    with pytest.raises(StateError, match="new reasoner"):
        nars.restore(nars.snapshot())
