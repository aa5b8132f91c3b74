import random
from contextlib import suppress
from functools import partial

import pytest
import trio

from streamnars import InputError, connect, open_reasoner
from tests.daemon.harness import BIRD, ask, report

pytestmark = pytest.mark.once


async def test_connected_and_embedded_behave_alike(shared):
    async def story(nars):
        outputs = []
        await nars.tell("<wren --> small>", source="book")
        async with nars.watch("<wren --> light>") as updates:
            seen = [await anext(updates)]
            lines = [
                "<small --> light>.",
                "",
                "<a --> >.",
                ask("<wren --> light>"),
                "<x --> y>. %2%",
            ]
            done = await nars.ingest(lines, name="feed", on_output=outputs.append)
            seen.append(await anext(updates))
            await nars.think(120)
            await nars.retract(source="book")
            seen.append(await anext(updates))
        with pytest.raises(InputError) as refused:
            await nars.ask("<wren --> ")
        told = [getattr(output, "answers", output) for output in outputs]
        watches = (await nars.statistics()).watches
        return done, told, [(u.reason, u.answers) for u in seen], str(refused.value), watches

    async with open_reasoner() as embedded, connect(shared.at["tcp"]) as connected:
        assert await story(connected) == await story(embedded)


async def test_replies_lost_on_the_way_count_nothing_twice(shared, nursery):
    chance, cuts = random.Random(1), 0

    async def pump(source, target, scope, budget):
        with suppress(trio.BrokenResourceError):
            async for chunk in source:
                await target.send_all(chunk[:budget])
                if (budget := budget - len(chunk)) <= 0:
                    break
        scope.cancel()

    async def flaky(near):
        nonlocal cuts
        cuts += 1
        assert cuts < 200, "the client makes no progress"
        async with (
            await trio.open_tcp_stream(*shared.at["tcp"]) as far,
            trio.open_nursery() as both,
        ):
            both.start_soon(pump, near, far, both.cancel_scope, chance.randint(50_000, 400_000))
            both.start_soon(pump, far, near, both.cancel_scope, chance.randint(500, 6_000))

    (listener,) = await nursery.start(partial(trio.serve_tcp, flaky, 0, host="127.0.0.1"))
    async with connect(listener.socket.getsockname()) as nars:
        errors = []
        good, bad = report("<sent --> once>"), report("<sent --> once>", frequency=1)
        items = [good if n % 900 else bad for n in range(4_500)]
        await nars.ingest(items, on_output=errors.append)
        assert [error.line for error in errors] == [1, 901, 1801, 2701, 3601]
        for _ in range(40):
            await nars.tell("<sent --> once>", positive=1, negative=0)
            with pytest.raises(InputError):
                await nars.retract(evidence="never told")
        assert (await nars.ask("<sent --> once>"))[0].positive == 4_495 + 40
    assert cuts > 5


async def test_a_restart_loses_no_input_and_no_watch(serve):
    daemon = serve("--set", "serve.journal_bytes=50000")
    address = "{}:{}".format(*daemon.at["tcp"])

    async def write(nars):
        for _ in range(150):
            await nars.tell(BIRD, positive=1, negative=0)

    async with connect(address) as nars, nars.watch(BIRD) as updates:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(nars.ingest, [report()] * 6_000)
            for _ in range(4):
                nursery.start_soon(write, nars)
            while sum(answer.positive for answer in await anext(updates)) < 1_500:
                pass
            daemon.kill()
            daemon = await trio.to_thread.run_sync(partial(serve, tcp=address))
        assert (await nars.ask(BIRD))[0].positive == 6_600
        assert (await anext(updates))[0].positive == 6_600

    with pytest.raises(ConnectionError, match=address):  # noqa: PT012
        async with connect(address, patience=0.1) as nars:
            daemon.kill()
            await nars.tell(BIRD)
