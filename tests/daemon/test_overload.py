import socket
from contextlib import suppress

import pytest
import trio

from streamnars import Reasoner
from streamnars.daemon.context import Counters
from streamnars.daemon.outbox import OUTBOX_BYTES, Outbox
from streamnars.daemon.peer import Peer
from streamnars.records import Ack, Answers, Decision, Execute
from streamnars.runtime.engine import Engine
from tests.daemon.harness import BIRD, as_bytes, ask, report, until

pytestmark = pytest.mark.once

HTTP = ("--http", "127.0.0.1:0")
WIDE = [f"<{'long' * 200}{n} --> wide{n}>." for n in range(100)]


def deaf(daemon, kind="tcp"):
    link = socket.socket()
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_096)
    link.connect(daemon.at[kind])
    return daemon.adopt(link)


def test_clients_that_stop_reading_block_nobody_nor_the_shutdown(serve):
    daemon = serve(*HTTP)
    line = daemon.connect()
    line.send(*WIDE)
    line.total()
    question = ask("<?x --> ?y>", limit=100)
    stalled = deaf(daemon)
    stalled.send(*[question] * 500, report("<never --> reached>"))
    body = as_bytes([question] * 100)
    head = b"POST /records HTTP/1.1\r\nhost: localhost\r\ncontent-length: %d\r\n\r\n" % len(body)
    posting = deaf(daemon, "http")
    posting.socket.sendall(head + body)
    assert posting.socket.recv(12) == b"HTTP/1.1 200"
    assert len(line.call(*[report(id=1)] * 100)) == 100
    assert (line.total(), line.total("<never --> reached>")) == (100, 0)
    daemon.stop()


def test_an_unread_watch_is_suspended_and_then_catches_up(serve):
    daemon = serve(state=("--ephemeral",))
    line, slow = daemon.connect(), deaf(daemon)
    wide = f"<{'long' * 10_000} --> name>"
    slow.call(f"{BIRD}?", f"{wide}?")
    while line.call(report(wide, id=1), {"op": "stats"})[1]["watches"]:
        pass
    line.send(report(wide))
    total = line.total(wide)
    slow.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1_000_000)
    while slow.read()["answers"][0]["positive"] < total:
        pass
    line.send(report())
    assert slow.read()["question"] == BIRD


def test_limits_on_connections_and_on_stalling(serve):
    daemon = serve(*HTTP, "--set", "serve.connections=2", "--set", "serve.stall_timeout=0.3")
    line, stalled = daemon.connect(), deaf(daemon)
    line.send(*WIDE)
    assert line.total() == stalled.total() == 0
    assert "too many connections" in daemon.connect().rest()[0]["message"]
    assert daemon.http().get("/healthz").status_code == 503
    with suppress(OSError):
        stalled.send(*[ask("<?x --> ?y>", limit=100)] * 500)
    http = daemon.http()
    until(lambda: http.get("/healthz").status_code == 200)


async def test_a_full_outbox_pauses_its_client_and_keeps_the_latest_update():
    outbox = Outbox()
    client = outbox.client = Engine(Reasoner(), None, Peer).connect(outbox.put)
    for cycle in range(50_000):
        outbox.put(Answers(BIRD, 0.0, cycle, "evidence", True, (), "w"))
    outbox.put(Ack(1))
    assert client.paused
    lines = await outbox.take()
    assert sum(map(len, lines)) < OUTBOX_BYTES + 1_000
    assert b"49999" in lines[-2]
    assert not client.paused


def test_a_flood_leaves_others_their_share(serve):
    daemon = serve(state=("--ephemeral",))
    flood, line = daemon.connect(), daemon.connect()
    flood.socket.setblocking(False)
    chunk, sent = b"<robin --> bird>. %1;0.5%\n" * 1_000, 0
    with suppress(BlockingIOError):
        while True:  # until backpressure stops it
            sent += flood.socket.send(chunk[sent % len(chunk) :])
    assert len(line.call(*[report("<small --> share>", id=1)] * 10)) == 10
    assert line.total() < sent // 26
    assert [path.suffix for path in daemon.directory.iterdir()] == [".log"]


async def test_unread_surprises_are_dropped_and_unread_orders_end_the_connection():
    counters = Counters()
    outbox = Outbox(counters)
    client = outbox.client = Engine(Reasoner(), None, Peer).connect(outbox.put)
    fields = (1, "^go", (), "^go", "goal", "x" * 10_000, 0.9, 0.0)
    for _ in range(2_000):
        outbox.put(Decision(*fields))
    assert not client.paused
    assert (
        counters.notices_dropped + len(await outbox.take()) == 2_000 < 2 * counters.notices_dropped
    )
    for _ in range(2_000):
        outbox.put(Execute(*fields))
    with pytest.raises(trio.TooSlowError):
        await outbox.take()
