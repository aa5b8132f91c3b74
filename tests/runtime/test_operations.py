import pytest
import trio

import streamnars
from streamnars import Decision, InputError, Surprise

LINK = "<(&/,a,^go) =/> G>"


async def wish(nars):
    await nars.tell("a", event=True)
    await nars.want("G", event=True)


async def fails(execute):
    raise OSError("jammed")


async def hangs(execute):
    await trio.sleep_forever()


async def works(execute):
    await trio.sleep(1)


@pytest.mark.parametrize(("function", "failed"), [(works, 0), (fails, 1), (hangs, 1)])
async def test_only_an_operation_that_ends_well_is_a_trial(autojump_clock, function, failed):
    async with streamnars.open_reasoner() as nars, nars.operation("go", function, timeout=5):
        await nars.tell(LINK)
        await wish(nars)
        await trio.sleep(100)
        counters = await nars.statistics()
        assert (counters.executions, counters.failed) == (1, failed)
        assert (await nars.ask(LINK))[0].negative == pytest.approx(0 if failed else 0.9)


async def test_an_operation_ends_with_its_block(autojump_clock):
    async with streamnars.open_reasoner() as nars:
        await nars.tell(LINK)
        async with nars.operation("^go", hangs):
            with pytest.raises(InputError, match="on offer already"):
                async with nars.operation("go", works):
                    pass
            await wish(nars)
        await wish(nars)
        counters = await nars.statistics()
        assert (counters.executions, counters.failed) == (1, 1)


async def test_a_subscriber_hears_a_decision_and_then_its_disappointment(autojump_clock):
    async with (
        streamnars.open_reasoner() as nars,
        nars.operation("^go", works),
        nars.subscribe() as notices,
    ):
        await nars.tell(LINK)
        await wish(nars)
        decision, surprise = await anext(notices), await anext(notices)
    assert (type(decision), decision.link.statement) == (Decision, LINK)
    assert (type(surprise), surprise.statement) == (Surprise, "G")
    assert surprise.time - decision.time == pytest.approx(60)
