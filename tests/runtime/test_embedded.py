import logging
import subprocess
import sys
from datetime import UTC, datetime
from fractions import Fraction

import pytest
import structlog.testing
import trio
import trio.testing

from streamnars import InputError, Reasoner, load_config, open_reasoner
from streamnars.records import Answers, Error, Tell
from streamnars.runtime.engine import QUEUED_BATCHES
from streamnars.runtime.items import BATCH_ITEMS

BIRD = "<robin --> bird>"


def report(statement=BIRD, **fields):
    return {"op": "tell", "statement": statement, "positive": 1, "negative": 0, **fields}


async def test_tell_ask_and_watch():
    async with open_reasoner() as nars:
        await nars.tell(BIRD, source="guide")
        async with nars.watch("<robin --> animal>") as updates:
            assert len(await anext(updates)) == 0
            await nars.tell("<bird --> animal>")
            update = await anext(updates)
            assert (update.reason, update[0].confidence) == ("evidence", pytest.approx(0.81))
            answers = await nars.ask("<robin --> ?x>")
            assert [answer.statement for answer in answers] == [BIRD, "<robin --> animal>"]
            await nars.retract(source="guide")
            assert (await anext(updates)).reason == "retracted"
        assert (await nars.statistics()).watches == 0
        assert [update async for update in updates] == []


async def test_a_refused_record_raises_a_plain_error_through_the_block():
    with pytest.raises(InputError, match="column"):
        async with open_reasoner() as nars:
            await nars.tell("<robin --> ")


@pytest.mark.parametrize(
    "fields",
    [{"frequency": "high"}, {"frequency": float("nan")}, {"source": object()}, {"sorce": "x"}],
)
async def test_bad_fields_store_nothing(fields):
    async with open_reasoner() as nars:
        with pytest.raises(InputError):
            await nars.tell(BIRD, **fields)
        assert (await nars.statistics()).concepts == 0


async def test_any_real_number_and_a_datetime_will_do():
    async with open_reasoner(clock="records") as nars:
        moment = datetime(2026, 3, 1, tzinfo=UTC)
        await nars.tell(BIRD, positive=Fraction(3, 2), negative=0, time=moment)
        answers = await nars.ask(BIRD)
        assert (answers.time, answers[0].positive) == (moment.timestamp(), 1.5)


async def test_many_channels_of_every_kind_add_up():
    kinds = [
        f"{BIRD}. %1;0.5%\r\n",
        f"\ufeff{BIRD}. %1;0.5%".encode(),
        report(),
        Tell(BIRD, positive=1.0, negative=0.0),
        [report(), f"{BIRD}. %1;0.5%"],
    ]

    async def produce(send, item):
        async with send:
            for _ in range(300):
                await send.send(item)

    async with open_reasoner() as nars:
        async with trio.open_nursery() as nursery:
            for item in kinds:
                send, receive = trio.open_memory_channel(7)
                nursery.start_soon(produce, send, item)
                nursery.start_soon(nars.ingest, receive)
        assert (await nars.ask(BIRD))[0].positive == 1800


async def test_bad_input_is_reported_and_the_stream_goes_on():
    items = [report(), "<a --> .", b"\xff", {"op": "tel", "id": 7}, 3.5, "x" * 70_000, report()]
    outputs = []
    async with open_reasoner() as nars:
        done = await nars.ingest(
            [*items, {"op": "ask", "statement": BIRD}], name="feed", on_output=outputs.append
        )
    assert (done.items, done.errors) == (8, 5)
    *errors, answers = outputs
    assert [(type(e), e.file, e.line) for e in errors] == [(Error, "feed", n) for n in range(2, 7)]
    assert errors[2].id == 7
    assert answers[0].positive == 2


async def test_errors_are_logged_and_nothing_is_printed(caplog, capsys):
    handlers = list(logging.getLogger().handlers)
    structlog.reset_defaults()
    async with open_reasoner() as nars:
        await nars.ingest(["nonsense"], name="feed")
        assert "source='feed' line=1" in caplog.text
        assert not structlog.is_configured()
        with structlog.testing.capture_logs() as events:
            await nars.ingest(["nonsense"])
    structlog.reset_defaults()
    assert [event["event"] for event in events] == ["input refused"]
    assert capsys.readouterr().out == ""
    assert logging.getLogger().handlers == handlers


async def test_an_endless_source_is_held_back_and_can_be_cancelled():
    produced = 0

    async def endless():
        nonlocal produced
        while True:
            produced += 100
            yield [report()] * 100

    source = endless()

    async with open_reasoner() as nars:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(nars.ingest, source)
            while (inputs := (await nars.statistics()).inputs) < 5_000:
                assert produced - inputs <= (QUEUED_BATCHES + 1) * BATCH_ITEMS
            nursery.cancel_scope.cancel()
        await source.aclose()
        await trio.testing.wait_all_tasks_blocked()
        assert (await nars.ask(BIRD))[0].positive == produced


async def test_a_slow_watcher_gets_the_latest_answer():
    async with open_reasoner() as nars, nars.watch(BIRD) as updates:
        await nars.ingest([report()] * 2_000)
        assert (await anext(updates))[0].positive == 2_000


async def test_the_virtual_clock_drives_a_window(autojump_clock):
    config = load_config(overrides={"evidence.window": 3_600})
    async with open_reasoner(config) as nars:
        await nars.tell(BIRD)
        async with nars.watch(BIRD) as updates:
            told = await anext(updates)
            gone = await anext(updates)
    assert (gone.reason, len(gone)) == ("forgotten", 0)
    assert 3_000 < gone.time - told.time < 4_000
    assert trio.current_time() == pytest.approx(gone.time - told.time, abs=0.01)


async def test_the_virtual_clock_drives_a_half_life(autojump_clock):
    async with open_reasoner(load_config(overrides={"evidence.half_life": 600})) as nars:
        await nars.tell(BIRD, positive=8, negative=0)
        await trio.sleep(1_200)
        assert (await nars.ask(BIRD))[0].positive == pytest.approx(2, rel=0.01)


async def test_it_thinks_while_idle_and_then_sleeps():
    async with open_reasoner() as nars:
        await nars.ingest([f"<t{n} --> t{n + 1}>." for n in range(5)])
        await trio.testing.wait_all_tasks_blocked()
        assert not nars.reasoner.busy


async def test_a_long_think_leaves_other_streams_running_and_stops_when_cancelled():
    async with open_reasoner() as nars:
        await nars.ingest([f"<t{n} --> t{n + 1}>." for n in range(50)])
        async with trio.open_nursery() as nursery:
            nursery.start_soon(nars.think, 1_000_000_000)
            assert (await nars.ingest([report()] * 100)).items == 100
            nursery.cancel_scope.cancel()
        assert (await nars.ask(BIRD))[0].positive == 100


async def test_with_the_records_clock_it_equals_the_synchronous_core():
    core = Reasoner()
    async with open_reasoner(clock="records") as nars:
        for n in range(30):
            await nars.tell(f"<t{n % 7} --> t{n % 5 + 7}>")
            core.tell(f"<t{n % 7} --> t{n % 5 + 7}>")
            await trio.testing.wait_all_tasks_blocked()
        await nars.think(777)
        core.think(777)
        await nars.tick(50)
        core.tick(50)
        assert nars.reasoner.snapshot() == core.snapshot()


async def test_tick_is_refused_under_the_wall_clock():
    async with open_reasoner() as nars:
        with pytest.raises(InputError, match="wall clock"):
            await nars.tick(5)


async def test_a_watch_on_a_channel_ends_with_it():
    outputs = []
    async with open_reasoner() as nars:
        await nars.ingest([f"{BIRD}?", report()], on_output=outputs.append)
        assert (await nars.statistics()).watches == 0
    assert [(type(output), len(output)) for output in outputs] == [(Answers, 0), (Answers, 1)]


async def test_use_after_the_block_fails_at_once():
    async with open_reasoner() as nars:
        pass
    for verb in (nars.tell, nars.ask, nars.ingest):
        with pytest.raises(trio.ClosedResourceError):
            await verb(BIRD)


def test_the_feed_and_the_journal_import_without_trio():
    check = (
        "import sys, streamnars.runtime.feed, streamnars.journal;"
        "assert not {'trio', 'structlog'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
