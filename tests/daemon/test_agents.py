"""Events, goals and operations, over sockets."""

import asyncio
import resource
import threading
from functools import partial

import pytest
import trio
import trio.testing

from streamnars import InputError, connect, load
from streamnars.client import aio
from tests.daemon.harness import BIRD, ask, command, report, until

pytestmark = pytest.mark.once

PLAN = "<(&/,dark,^switch) =/> light>."
OFFER = {"op": "operation", "name": "switch"}
SUBSCRIBE = {"op": "subscribe"}


def event(statement, context=None, **fields):
    return {"op": "tell", "statement": statement, "event": True, "context": context, **fields}


def darkness(context):
    """What leads to one decision."""
    return event("dark", context), {"op": "want", "statement": "light", "context": context}


def kinds(outputs):
    return [output["type"] for output in outputs]


def counts(line):
    (stats,) = line.call({"op": "stats"})
    return stats.get("executions", 0), stats.get("failed", 0)


def test_an_operation_belongs_to_its_client_and_goes_with_it(serve, tmp_path):
    daemon = serve()
    lamp, sensor, audit = (daemon.connect() for _ in range(3))
    assert lamp.talk(PLAN, OFFER) == audit.talk(SUBSCRIBE) == sensor.talk(*darkness("hall")) == []
    assert (kinds(lamp.talk()), kinds(audit.talk())) == (["execute"], ["decision"])
    lamp.close()
    until(lambda: load(tmp_path / "state").statistics().failed == 1)
    assert sensor.talk(*darkness("attic")) == audit.talk() == []
    assert counts(sensor) == (1, 1)


def test_recovery_carries_nothing_out_again_and_withdraws_the_offers(serve, tmp_path):
    daemon = serve()
    assert kinds(daemon.connect().talk(PLAN, OFFER, *darkness("hall"))) == ["execute"]
    daemon.kill()
    daemon = serve()
    line = daemon.connect()
    assert line.talk(SUBSCRIBE, *darkness("attic")) == []
    assert counts(line) == (1, 1)
    daemon.kill()
    assert load(tmp_path / "state").withdrawals(None) == []


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs prlimit")
def test_a_full_disk_carries_nothing_out_and_leaves_offers_and_subscriptions(serve):
    daemon = serve()
    lamp, audit = daemon.connect(), daemon.connect()
    lamp.talk(PLAN, OFFER)
    audit.talk(SUBSCRIBE)
    _, unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1, unlimited))
    assert kinds(lamp.talk(*darkness("hall"))) == ["error"] * 2
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    until(lambda: not audit.talk(report()))
    assert kinds(audit.talk(*darkness("attic"))) == ["decision"]
    assert [order["context"] for order in lamp.talk()] == ["attic"]


async def test_a_client_offers_and_subscribes_again_after_a_restart(serve):
    daemon = serve()
    address = "{}:{}".format(*daemon.at["tcp"])
    orders, done = [], trio.Event()

    async def switch(order):
        orders.append(order)
        done.set()

    async with connect(address) as nars, nars.subscribe() as notices:
        async with nars.operation("gone", switch):
            await nars.ingest([PLAN, "<(&/,dark,^gone) =/> light>. %1;0.99%"])
        async with nars.operation("^switch", switch):
            daemon.kill()
            daemon = await trio.to_thread.run_sync(partial(serve, tcp=address))
            await nars.statistics()
            await nars.ingest(darkness("hall"))
            await done.wait()
            assert (await anext(notices)).execution == orders[0].execution
            await trio.testing.wait_all_tasks_blocked()
        statistics = await nars.statistics()
    assert [order.operation for order in orders] == ["^switch"]
    assert (statistics.executions, statistics.failed) == (1, 0)


@pytest.mark.parametrize("connected", [False, True])
def test_operations_run_in_the_loop_of_an_asyncio_program(serve, connected):
    async def main():
        threads, cancelled = [], asyncio.Event()

        async def switch(order):
            threads.append(threading.get_ident())
            try:
                await asyncio.sleep(60 if order.context == "stuck" else 0)
            except asyncio.CancelledError:
                cancelled.set()
                raise

        opened = aio.connect(serve().at["tcp"]) if connected else aio.open_reasoner()
        async with opened as nars, nars.subscribe() as notices:
            with pytest.raises(InputError):
                async with nars.operation("no name", switch):
                    pass
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(notices), 0.01)
            async with nars.operation("switch", switch, timeout=0.5):
                await nars.ingest([PLAN, *darkness("hall"), *darkness("stuck")])
                assert [(await anext(notices)).context for _ in range(2)] == ["hall", "stuck"]
                await cancelled.wait()
            statistics = await nars.statistics()
        assert threads == [threading.get_ident()] * 2
        assert (statistics.executions, statistics.failed) == (2, 1)

    asyncio.run(main())


def test_a_deadline_surprises_an_idle_daemon(serve):
    daemon = serve("--set", "temporal.horizon=0.05")
    sensor, audit = daemon.connect(), daemon.connect()
    audit.talk(SUBSCRIBE)
    sensor.send(report("<ping =/> pong>", positive=99), event("ping"))
    for line in (sensor, audit):
        surprise = line.read()
        assert (surprise["kind"], surprise["statement"]) == ("missing", "pong")


@pytest.mark.parametrize("wild", [9e14, -9e14])
def test_one_wild_time_expires_nothing_now_or_after_recovery(serve, wild):
    daemon = serve("--set", "evidence.window=600")
    line = daemon.connect()
    line.talk(report(), OFFER, PLAN, event("ping", "ours"), *darkness("hall"))
    records = [report("<a --> b>"), event("ping", "theirs"), ask(), {"op": "think", "cycles": 200}]
    records += [{"op": "want", "statement": "x"}, {"op": "predict"}, SUBSCRIBE, {"op": "stats"}]
    daemon.connect().talk(*(record | {"time": wild} for record in records))
    assert (line.total(BIRD), counts(line)) == (1, (1, 0))
    daemon.kill()
    line = serve().connect()
    assert line.total(BIRD) == 1
    assert line.call(ask("ping", event=True, context="ours"))[0]["answers"][0]["confidence"] > 0.5


def test_the_shell_shows_orders_and_takes_their_results(tmp_path):
    lines = [
        PLAN,
        "offer ^switch",
        "dark. :|:",
        "light! :|:",
        "result 1 jammed",
        "result 1",
        "predict",
    ]
    done = command(tmp_path, "shell", input="\n".join(lines))
    assert done.stdout.count("execute") == 1
    assert "decision" not in done.stdout
    assert done.stderr.startswith("6: ")
    assert "awaits no result" in done.stderr
