import json
import random

import pytest

from streamnars import Decision, Execute, InputError
from streamnars.records import Operation, Subscribe, Tick, Want
from tests.temporal.scenes import amounts, notices, play, reasoner, statements


def done(nars):
    return [execute.statement for execute in notices(nars, Execute)]


def agent(*names, explore=0.0, timeout=0.0, **settings):
    nars = reasoner(**settings)
    for name in names:
        nars.operation(name, explore=explore, timeout=timeout)
    return nars


def test_a_decision_names_its_link_and_its_condition():
    nars = play(agent("^pick"), "<(&/,<$1 --> near>,(^pick,{SELF},$1)) =/> <$1 --> held>>.")
    [execute] = notices(play(nars, "<cup --> near>. :|:\n<cup --> held>! :|:"), Execute)
    assert (execute.operation, execute.arguments) == ("^pick", ("cup",))
    assert (execute.condition, execute.goal) == ("<cup --> near>", "<cup --> held>")
    assert execute.link.statement.endswith("^pick>) =/> <$1 --> held>>")


def test_a_standing_goal_is_pursued_through_subgoals_step_by_step():
    nars = play(agent("^go", "^open"), "<(&/,hall,^go) =/> door>.\n<(&/,door,^open) =/> out>.")
    assert done(play(nars, "out!")) == []
    assert statements(nars.ask("door", desire=True)) == ["door"]
    assert done(play(nars, "hall. :|:")) == ["^go"]
    assert done(play(nars, "chatter. :|:")) == []
    assert done(play(nars, "door. :|:")) == ["^open"]
    assert done(play(nars, "out! %1;0%\n100\nhall. :|:")) == []


def test_a_goal_for_now_waits_out_the_horizon_and_leads_to_one_decision():
    nars = play(agent("^go"), "<(&/,hall,^go) =/> out>.")
    assert done(play(nars, "out! :|:\n10\nhall. :|:\nhall. :|:")) == ["^go"]
    assert done(play(nars, "100\nout! :|:\n100\nhall. :|:")) == []


def test_an_unwanted_outcome_is_avoided():
    links = "<(&/,a,^left) =/> G>.\n<(&/,a,^left) =/> pain>.\n<(&/,a,^right) =/> G>. %0.7%\n"
    assert done(play(agent("^left", "^right"), links + "a. :|:\nG! :|:")) == ["^left"]
    assert done(play(agent("^left", "^right"), links + "(--,pain)!\na. :|:\nG! :|:")) == ["^right"]


def test_a_demonstration_carries_over_to_other_names():
    nars = agent("^press")
    for name in ("s1", "s2"):
        play(nars, f"<{name} --> at>. :|:\n(^press,{{SELF}},{name}). :|:\n<{name} --> on>. :|:\n99")
    assert done(play(nars, "<s3 --> at>. :|:\n<s3 --> on>! :|:")) == ["<(*,{SELF},s3) --> ^press>"]


def test_the_narrower_condition_decides_where_the_last_event_alone_would_mislead():
    nars = agent("^left", "^right")
    for story in ("a b ^left G", "c b ^right G", "c b ^left"):
        play(nars, "".join(f"{event}. :|:\n" for event in story.split()) + "100")
    assert done(play(nars, "a. :|:\nb. :|:\nG! :|:\n100")) == ["^left"]
    assert done(play(nars, "c. :|:\nb. :|:\nG! :|:")) == ["^right"]


def test_a_specific_failure_vetoes_a_general_link():
    nars = play(agent("^go"), "<(&/,<$1 --> at>,^go) =/> <$1 --> out>>.")
    play(nars, "<a --> at>. :|:\n^go. :|:\n100")
    assert done(play(nars, "<a --> at>. :|:\n<a --> out>! :|:\n100")) == []
    assert done(play(nars, "<b --> at>. :|:\n<b --> out>! :|:")) == ["^go"]


def test_nothing_is_tried_unless_it_opts_in():
    wishes = "a. :|:\nG! :|:\n" * 20
    assert done(play(agent("^left", "^right"), wishes)) == []
    nars = agent("^launch")
    nars.operation("^wave", explore=0.2, timeout=0, arguments="{hi,bye}")
    assert {e.arguments for e in notices(play(nars, wishes), Execute)} == {("hi",), ("bye",)}


def test_under_a_wall_clock_only_an_offered_operation_is_executed():
    script = "<(&/,a,^go) =/> G>.\na. :|:\nG! :|:"
    assert done(play(reasoner(), script)) == ["^go"]
    nars = reasoner()
    nars.step(Tick(1e9, live=True))
    assert done(play(nars, script)) == []


def walk(nars, forward, steps):
    """Arrivals at the end of a corridor of four cells."""
    cell = arrivals = 0
    for _ in range(steps):
        for name in done(play(nars, f"cell{cell}. :|:\nhome! :|:")):
            cell = max(0, cell + (1 if name == forward else -1))
        if cell == 4:
            play(nars, "home. :|:\n100")
            cell, arrivals = 0, arrivals + 1
    return arrivals


@pytest.mark.parametrize("seed", range(3))
def test_it_learns_a_corridor_and_unlearns_when_the_motors_are_swapped(seed):
    nars = agent("^left", "^right", explore=0.2, seed=seed)
    assert walk(nars, "^left", 400) >= 85
    walk(nars, "^right", 300)
    assert walk(nars, "^right", 200) >= 45


@pytest.mark.parametrize("seed", range(3))
def test_one_lucky_trial_does_not_hold_an_explorer_in_place(seed):
    """Food comes once in the hall, and after each 30 steps spent in the yard."""
    nars = agent("^stay", "^cross", explore=0.2, seed=seed)
    in_yard, yard_steps, lucky = False, 0, False
    for _ in range(500):
        play(nars, f"{'yard' if in_yard else 'hall'}. :|:\nfood! :|:")
        stays = done(nars) != ["^cross"]
        yard_steps += in_yard
        if (in_yard and yard_steps % 30 == 0) or (stays and not in_yard and not lucky):
            lucky |= not in_yard
            play(nars, "food. :|:")
        in_yard ^= not stays
        nars.think(5)
    assert yard_steps > 300


def test_exploration_is_seeded_and_leaves_frequencies_honest():
    def run(seed):
        nars = agent("^a", "^b", explore=0.2, seed=seed)
        world, pulls, wins = random.Random(1), [], 0
        for _ in range(400):
            [name] = done(play(nars, "ready. :|:\nwin! :|:"))
            pulls.append(name)
            won = world.random() < (0.3 if name == "^a" else 0.05)
            wins += won and name == "^a"
            play(nars, f"{'win' if won else 'lose'}. :|:\n100")
        assert amounts(nars, "<(&/,ready,^a) =/> win>") == pytest.approx(
            (0.9 * wins, 0.9 * (pulls.count("^a") - wins))
        )
        return pulls

    assert run(1) == run(1) != run(2)
    assert run(1)[200:].count("^a") > 170


def started():
    nars = agent("^go", timeout=5)
    [execute] = notices(play(nars, "<(&/,a,^go) =/> G>.\na. :|:\nG! :|:"), Execute)
    return nars, execute.execution


def test_an_execution_that_ends_well_is_a_trial():
    nars, number = started()
    nars.result(number)
    assert amounts(play(nars, "100"), "<(&/,a,^go) =/> G>") == (9, 0.9)


@pytest.mark.parametrize(
    "end",
    [
        lambda nars, number: nars.result(number, "jammed"),
        lambda nars, number: nars.think(6),
        lambda nars, number: nars.operation("^go", withdraw=True),
    ],
)
def test_one_that_fails_times_out_or_is_withdrawn_is_no_trial(end):
    nars, number = started()
    end(nars, number)
    assert amounts(play(nars, "100"), "<(&/,a,^go) =/> G>") == (9, 0)
    assert nars.statistics().failed == 1
    with pytest.raises(InputError, match="awaits no result"):
        nars.result(number)


def test_a_context_runs_one_operation_at_a_time():
    nars, number = started()
    assert done(play(nars, "a. :|:\nG! :|:")) == []
    nars.result(number)
    assert done(nars) == ["^go"]


def test_an_operation_that_always_fails_does_not_starve_the_others():
    nars, worked = agent("^broken", "^fine", explore=0.2, timeout=5), 0
    for _ in range(60):
        for execute in notices(play(nars, "a. :|:\nG! :|:"), Execute):
            nars.result(execute.execution, "no" if execute.operation == "^broken" else None)
            worked += execute.operation == "^fine"
    assert worked >= 50


def test_the_offering_client_executes_and_subscribers_hear():
    nars = reasoner()
    nars.step(Operation("go"), 1)
    nars.step(Subscribe(), 2)
    nars.step(Want("^go"), 3)
    assert [(client, type(output)) for client, output in nars.drain()] == [
        (1, Execute),
        (2, Decision),
    ]
    assert (nars.withdrawals(1), nars.withdrawals(2)) == ([Operation("^go", withdraw=True)], [])


def test_a_restored_agent_decides_as_the_unbroken_one():
    unbroken, restored = (agent("^left", "^right", explore=0.2) for _ in range(2))
    walk(unbroken, "^left", 30)
    restored.restore(json.loads(json.dumps(unbroken.snapshot())))
    assert walk(restored, "^right", 60) == walk(unbroken, "^right", 60)
    assert restored.snapshot() == unbroken.snapshot()


def test_goals_are_bounded():
    nars = reasoner()
    for n in range(64):
        nars.want(f"g{n}")
    with pytest.raises(InputError, match="64 goals"):
        nars.want("another")
    nars.want("g0", confidence=0)
    nars.want("another")
    assert nars.statistics().goals == 64


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": "two words"}, "expected"),
        ({"name": "go", "explore": 2}, "explore"),
        ({"name": "go", "timeout": -1}, "timeout"),
        ({"name": "go", "arguments": "a"}, "set of up to"),
    ],
)
def test_a_bad_offer_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        reasoner().operation(**fields)
