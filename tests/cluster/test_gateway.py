import json
import random
import subprocess

import pytest
import trio
import trio.testing

from streamnars.records import Ack, Answers, Decision, Error, Execute, Surprise
from tests.cluster.local import MemoryLog, open_cluster
from tests.cluster.stories import EAST, QUESTIONS, WEST, alone, exact, sightings, totals
from tests.daemon.harness import BIRD, ask, patched, report


def positives(outputs):
    return [(o.reason, sum(a.positive for a in o)) for o in outputs if isinstance(o, Answers)]


async def test_replies_come_in_order_with_errors_in_their_places():
    lines = [
        report(id=1, source=EAST),
        report("<a -->", id=2, source=WEST),
        "",
        ask("<robin --> ?x>", id=4),
        report(id=5, source=7),
        '{"op": "tell", "source": "x"',
        {"op": "retract", "evidence": "never", "id": 7},
        {"op": "tick", "time": 1, "id": 8},
        "*reset",
        ask(limit=-1, id=10),
        {"op": "unwatch", "id": 11},
        {"op": "think", "id": 12},
        {"op": "stats", "id": 13},
        report(id=14, source=WEST, colour="red"),
    ]
    async with open_cluster() as cluster:
        replies = await cluster.connect().call(
            *(line if isinstance(line, str) else json.dumps(line) for line in lines)
        )
    assert [reply.id or reply.line for reply in replies] == [1, 2, *range(4, 15)]
    refused = [reply.line for reply in replies if isinstance(reply, Error)]
    assert refused == [2, 6, 7, 8, 9, 10, 11, 14]
    assert (replies[2][0].positive, replies[-2].inputs) == (1, 2)


@pytest.mark.parametrize("question", [BIRD, "<robin --> ?x>"])
async def test_watches_and_retraction_span_shards(question):
    async with open_cluster() as cluster:
        watcher, writer = cluster.connect(), cluster.connect()
        heard = await watcher.call(ask(question, op="watch", id="w"))
        for line in (
            report(context=EAST, source="guide"),
            report(context=WEST, source="guide", evidence="e"),
            report(source="book", context="*"),
            {"op": "retract", "evidence": "e"},
            {"op": "retract", "source": "guide"},
            {"op": "retract", "source": "book"},
        ):
            assert await writer.call(line) == []
            await trio.testing.wait_all_tasks_blocked()
        heard += await watcher.call()
        assert positives(heard) == [
            ("asked", 0),
            *(("evidence", total) for total in (1, 2, 3)),
            *(("retracted", total) for total in (2, 1, 0)),
        ]
        watcher.guest.close()
        await trio.testing.wait_all_tasks_blocked()
        assert [lane.statistics.watches for lane in cluster.gateway.lanes] == [0, 0]


async def test_each_question_is_answered_as_things_stood_at_its_line():
    lines = [report(context=EAST), f"{BIRD}?", f"{BIRD}?", ask("<robin --> ?x>")]
    async with open_cluster() as cluster:
        heard = await cluster.connect().call(*lines, report(context=WEST))
    assert positives(heard) == [("asked", 1)] * 3 + [("evidence", 2)]


async def test_a_reply_that_lacks_a_shard_says_so(autojump_clock):
    async with open_cluster() as cluster:
        client, writer = cluster.connect(), cluster.connect()
        await client.call(report(context=EAST), report(context=WEST), ask(op="watch"))
        cluster.actors[1].awake = trio.Event()
        pending = writer.guest.enqueue([json.dumps(report(context=WEST, id=1))])
        await trio.sleep(11)
        heard = await client.call(ask(), ask(context=WEST), ask(context=EAST), "<robin --> ?x>?")
        assert [(len(each), each.complete) for each in heard] == [
            (1, False),
            (1, False),
            (0, False),
            (1, True),
            (1, False),
        ]
        assert cluster.gateway.refusal
        assert not pending.done.is_set()

        cluster.actors[1].awake.set()
        await trio.sleep(1)
        assert writer.heard == [Ack(1)]
        latest = {each.question: (each[0].positive, each.complete) for each in client.heard}
        assert latest == {BIRD: (3, True), "<robin --> ?x>": (3, True)}


@pytest.mark.parametrize("seed", range(3))
async def test_crashes_of_shards_and_gateways_count_every_line_once(seed, autojump_clock):
    chance, log = random.Random(seed), MemoryLog()
    lines = [json.dumps(line) for line in sightings(chance, 60)]
    lines += [json.dumps(report(evidence=f"e{n % 9}", source=f"s{n}")) for n in range(20)]
    chance.shuffle(lines)
    one, answered = alone(lines), 0
    while answered < len(lines):
        async with open_cluster(3, {"serve.journal_bytes": 2_000}, log) as cluster:
            for actor in cluster.actors:
                actor.fate = lambda: chance.choice([None] * 40 + ["dies", "is cut off"])
            client = cluster.connect()
            client.guest.session = "one"
            for _ in range(6):
                batch = client.guest.enqueue(lines[answered : answered + 8], answered)
                await batch.done.wait()
                answered += 8
            # The gateway ends somewhere in these lines, which the next one is sent again.
            client.guest.enqueue(lines[answered : answered + 8], answered)
            for _ in range(chance.randrange(12)):
                await trio.lowlevel.checkpoint()
    assert len(log.streams) < 30
    async with open_cluster(3, {"logic.k": 1.0, "seed": 1}, log) as cluster:
        for question in (*QUESTIONS, BIRD):
            assert exact(one.ask(question)) == totals(*await cluster.connect().call(ask(question)))


async def test_operations_are_carried_out_once_by_the_client_that_offers_them():
    plan = "<(&/,dark,^switch) =/> light>."

    def darkness(context):
        return {"op": "tell", "statement": "dark", "event": True, "context": context}

    log = MemoryLog()
    async with open_cluster(log=log) as cluster:
        lamp, sensor, audit = (cluster.connect() for _ in range(3))
        await audit.call({"op": "subscribe"})
        await lamp.call({"op": "operation", "name": "switch"}, plan)
        wants = [{"op": "want", "statement": "light", "context": key} for key in (EAST, WEST)]
        assert await sensor.call(*wants, darkness(EAST), darkness(WEST)) == []
        cluster.actors[0].shard.__init__()
        orders = await lamp.call()
        assert [type(order) for order in orders] == [Execute] * 2
        assert {order.context for order in orders} == {EAST, WEST}
        decisions = [each.execution for each in audit.heard if type(each) is Decision]
        assert sorted(decisions) == sorted(order.execution for order in orders)
        results = [{"op": "result", "execution": order.execution, "id": 1} for order in orders]
        assert await lamp.call(*results) == [Ack(1)] * 2
    async with open_cluster(log=log) as cluster:
        client = cluster.connect()
        (stats,) = await client.call(darkness(EAST), darkness(WEST), {"op": "stats"})
        assert (stats.executions, stats.failed) == (2, 0)


async def test_a_deadline_brings_a_surprise_with_no_further_input():
    async with open_cluster(settings={"temporal.horizon": 0.05}) as cluster:
        client = cluster.connect()
        ping = {"op": "tell", "statement": "ping", "event": True, "context": WEST}
        await client.call({"op": "subscribe"}, report("<ping =/> pong>", positive=99), ping)
        with trio.fail_after(10):
            while not client.heard:  # noqa: ASYNC110
                await trio.sleep(0.01)
        (surprise,) = client.heard
        assert (type(surprise), surprise.statement, surprise.context) == (Surprise, "pong", WEST)


@pytest.mark.once
@pytest.mark.parametrize("words", [["cluster"], ["serve", "--stream", "reports"]])
def test_the_base_install_says_what_it_lacks(words, tmp_path):
    program = patched("import sys; sys.modules.update(ray=None, coredis=None)")
    done = subprocess.run([*program, *words], capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, "install the extra `cluster`" in done.stderr) == (2, True)
