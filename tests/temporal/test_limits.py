"""Each limit on events and goals, from both sides."""

import pytest

from streamnars import InputError, limits
from streamnars.records import Execute
from tests.temporal.scenes import episodes, notices, reasoner, statements


def nested(depth):
    return f"<{'(*,a,' * (depth - 1)}b{')' * (depth - 1)} --> c>"


@pytest.mark.parametrize(
    ("most", "beyond"),
    [
        (nested(limits.EVENT_NESTING), nested(limits.EVENT_NESTING + 1)),
        ("a" * limits.EVENT_LENGTH, "a" * (limits.EVENT_LENGTH + 1)),
    ],
    ids=["nesting", "length"],
)
def test_the_largest_event_is_learned_from(most, beyond):
    nars = reasoner()
    now = episodes(nars, 3, (most, 0), (most, 1), (most, 2), ("end", 3))
    assert f"<{most} =/> end>" in statements(nars.ask("<?a =/> end>", limit=100))
    with pytest.raises(InputError, match="an event may nest"):
        nars.tell(beyond, event=True, time=now)
    assert nars.statistics().events == 12


@pytest.mark.parametrize(
    ("most", "place"),
    [(limits.GOALS_IN_CONTEXT, lambda n: "one"), (limits.GOALS, str)],
    ids=["in a context", "in all"],
)
def test_goals(most, place):
    nars = reasoner()
    for n in range(most):
        nars.want(f"g{n}", context=place(n))
    with pytest.raises(InputError, match=f"{most} goals"):
        nars.want("another", context=place(most))
    nars.want("g0", context=place(0), confidence=0)
    nars.want("another", context=place(most))
    assert nars.statistics().goals == most


def test_operations():
    nars = reasoner()
    for n in range(limits.OPERATIONS):
        nars.operation(f"^op{n}", explore=1)
    with pytest.raises(InputError, match="on offer already"):
        nars.operation("^another")
    nars.want("g", event=True)
    assert len(notices(nars, Execute)) == 1


def test_arguments():
    def listed(count):
        return "{" + ",".join(f"a{n}" for n in range(count)) + "}"

    nars = reasoner()
    with pytest.raises(InputError, match="a set of up to"):
        nars.operation("^go", explore=1, arguments=listed(limits.ARGUMENTS + 1))
    nars.operation("^go", explore=1, arguments=listed(limits.ARGUMENTS))
    nars.want("g", event=True)
    assert [len(each.arguments) for each in notices(nars, Execute)] == [1]


def test_executions_that_await_a_result():
    nars = reasoner()
    nars.tick(0)
    nars.operation("^go")
    for n in range(limits.EXECUTIONS + 1):
        nars.want("^go", context=str(n), event=True)
    assert nars.statistics().executions == limits.EXECUTIONS
    nars.result(1)
    nars.want("^go", context="another", event=True)
    assert nars.statistics().executions == limits.EXECUTIONS + 1
