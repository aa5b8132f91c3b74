"""Law 2 across shards."""

import json
import random

import pytest

from streamnars.cluster.routing import Router
from tests.cluster.local import open_cluster
from tests.cluster.stories import EAST, QUESTIONS, WEST, alone, exact, sightings, totals
from tests.daemon.harness import BIRD, ask, report


async def answers(lines, statement, shards=2, settings=None, **fields):
    async with open_cluster(shards, settings) as cluster:
        (reply,) = await cluster.connect().call(*map(as_line, lines), ask(statement, **fields))
    assert reply.complete
    return reply


def as_line(line):
    return line if isinstance(line, str) else json.dumps(line)


def test_keys_keep_their_shards():
    router = Router(2, "context", 10)
    assert [router.shard_of(key) for key in (EAST, WEST, None)] == [0, 1, 0]


@pytest.mark.parametrize(("seed", "shards"), [(1, 2), (2, 3), (3, 5)])
async def test_partitioned_reports_and_inductions_give_one_reasoners_totals(seed, shards):
    lines = list(sightings(random.Random(seed), 60))
    one = alone(lines)
    async with open_cluster(shards) as cluster:
        client = cluster.connect()
        assert await client.call(*map(as_line, lines)) == []
        for question in (*QUESTIONS, "(--,<pump --> [worn]>)"):
            (reply,) = await client.call(ask(question))
            assert exact(one.ask(question)) == totals(reply)
        (reply,) = await client.call({"op": "rules", "limit": 2})
        assert exact(one.rules(limit=2)) == totals(reply) != []


@pytest.mark.parametrize("seed", range(12))
async def test_reports_however_keyed_named_and_retracted_count_as_in_one_reasoner(seed):
    chance = random.Random(seed)
    statements = [f"<a{n} --> b{n}>" for n in range(3)]
    lines, named = [], []
    for number in range(40):
        fields = chance.choice([{}, {"context": "*"}, *({"context": f"c{n}"} for n in range(4))])
        if chance.random() < 0.6:
            named.append(chance.randrange(15))
            line = report(statements[named[-1] % 3], evidence=f"e{named[-1]}", **fields)
        else:
            line = report(chance.choice(statements), negative=number % 3, **fields)
        lines.append(line)
    lines += [{"op": "retract", "evidence": f"e{number}"} for number in named[:3]]
    one = alone(lines)
    for statement in statements:
        assert exact(one.ask(statement)) == totals(await answers(lines, statement, 3))


@pytest.mark.parametrize(
    "premises",
    [
        ["<bird --> animal>."],
        [report("<bird --> animal>", evidence="x", context=key) for key in (EAST, WEST)],
    ],
    ids=["shared", "one id under two keys"],
)
async def test_proofs_from_one_premise_are_chosen_between_and_not_added(premises):
    lines = [*premises, report(context=EAST), report(context=WEST, positive=5)]
    best = alone([premises[0], lines[-1]]).ask("<robin --> animal>")
    assert exact(best) == totals(await answers(lines, "<robin --> animal>"))


async def test_disjoint_proofs_are_added_and_explained():
    lines = [
        report(statement, context=key)
        for key, middle in ((EAST, "bird"), (WEST, "flier"))
        for statement in (f"<robin --> {middle}>", f"<{middle} --> animal>")
    ]
    lines.append(report("<robin --> animal>", source="book", context="*"))
    reply = await answers(lines, "<robin --> animal>", explain=True)
    assert exact(alone(lines).ask("<robin --> animal>")) == totals(reply)
    why = reply[0].why
    assert sorted(premise.rule for premise in why.premises) == ["deduction"] * 2 + ["evidence"]
    assert sum(premise.positive for premise in why.premises) == pytest.approx(why.positive)


async def test_proofs_do_not_span_shards_and_a_key_asks_one_shard():
    lines = [report(context=EAST), report("<bird --> animal>", context=WEST)]
    assert not await answers(lines, "<robin --> animal>")
    assert await answers(lines, BIRD, context=EAST)
    assert not await answers(lines, BIRD, context=WEST)


async def test_evidence_against_counts_though_its_shard_would_not_list_it():
    lines = [report(f"<pump --> fine{n}>", context=WEST) for n in range(30)]
    lines += [report("<pump --> worn>", context=EAST, positive=50)]
    lines += [report("<pump --> worn>", context=WEST, positive=0, negative=2)]
    reply = await answers(lines, "<pump --> ?x>", limit=1)
    assert exact(reply) == [("<pump --> worn>", 50, 2)]


async def test_shared_evidence_beyond_the_budget_is_never_counted_twice():
    lines = [report(), *(report(f"<a{n} --> b{n}>") for n in range(30)), report(positive=3)]
    reply = await answers(lines, BIRD, settings={"memory.concepts": 10})
    assert reply[0].positive in (3, 4)


async def test_an_id_that_is_retracted_may_come_again_under_another_key():
    lines = [report(context=EAST), report(context=EAST, evidence="e")]
    lines += [{"op": "retract", "evidence": "e"}, report(context=WEST, evidence="e", positive=2)]
    assert (await answers(lines, BIRD))[0].positive == 3


async def test_a_shared_id_that_shards_have_forgotten_counts_as_in_one_reasoner():
    settings, shared = {"evidence.ids": 5}, report(evidence="shared")
    others = [report("<a --> b>", evidence=f"e{n}", context=(EAST, WEST)[n % 2]) for n in range(20)]
    lines = [shared, *others, shared]
    assert exact(alone(lines, settings).ask(BIRD)) == totals(
        await answers(lines, BIRD, 2, settings)
    )
    async with open_cluster(settings=settings) as cluster:
        retract = {"op": "retract", "evidence": "shared"}
        (refused,) = await cluster.connect().call(shared, *others[::2], retract)
    assert "too old" in refused.message


async def test_shared_evidence_ages_in_step():
    lines = [report(time=1), report(), report(context=EAST), report(context=WEST)]
    reply = await answers(lines, BIRD, settings={"evidence.window": 100})
    assert reply[0].positive == 3


async def test_a_definition_prevails():
    lines = [
        report(context=EAST),
        {"op": "tell", "statement": BIRD, "confidence": 1, "source": WEST},
    ]
    assert (await answers(lines, BIRD))[0].confidence == 1


async def test_trials_are_added_misses_included_and_a_shared_link_once():
    def event(name, context, time):
        fields = {"event": True, "context": context, "time": time, "confidence": 0.99}
        return {"op": "tell", "statement": name, **fields}

    lines = [report("<rain =/> wet>", positive=2)]
    for day in range(1, 6):
        lines += [event("rain", key, 1_000 * day) for key in (EAST, WEST)]
        lines += [event("wet", EAST, 1_000 * day + 5)]
    one = alone([{"op": "tick", "time": 1e9, "live": True}, *lines])
    async with open_cluster() as cluster:
        client = cluster.connect()
        await client.call(*map(as_line, lines))
        for question in ("<rain =/> wet>", "<rain =/> ?x>"):
            *_, reply = await client.call(ask(question))
            assert exact(one.ask(question)) == totals(reply)
            assert (reply[0].delay, reply[0].why) == (5, None)
            assert reply[0].negative > 3
        (refused,) = await client.call(event("rain", "*", 9_000))
        assert "cannot be shared" in refused.message
