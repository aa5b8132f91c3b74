import json
import socket
import stat

import pytest

from streamnars.daemon.http.messages import BODY_BYTES
from tests.daemon.harness import as_bytes, ask, report, until

pytestmark = pytest.mark.once


def events(response):
    for line in response.iter_lines():
        if line.startswith("data: "):
            yield json.loads(line.removeprefix("data: "))


def test_pipelined_replies_come_in_order_around_bad_lines(shared):
    line = shared.connect()
    line.socket.sendall(b"<\xff -->\n" + b"x" * 200_000 + b"\n")
    lines = [report("<a --> ordered>", id=n) if n % 3 else "<a -->." for n in range(3, 600)]
    line.send(*lines, ask("<a --> ordered>", id="last"))
    line.socket.shutdown(socket.SHUT_WR)
    *replies, last = line.rest()
    assert [reply.get("id") or reply["line"] for reply in replies] == list(range(1, 600))
    assert last["answers"][0]["positive"] == 398


def test_each_client_has_its_own_watches(shared):
    one, other = shared.connect(), shared.connect()
    watch = {"op": "watch", "id": "w", "statement": "<b --> watched>"}
    one.call(watch)
    other.call(watch, {"op": "unwatch", "id": "w"})
    assert other.call(report("<b --> watched>", id=1)) == [{"type": "ack", "id": 1}]
    update = one.read()
    assert (update["id"], update["reason"]) == ("w", "evidence")
    one.close()
    until(lambda: shared.metric("watches") == 0)


def test_the_unix_socket_is_private(shared, monkeypatch):
    monkeypatch.chdir(shared.directory)
    assert stat.S_IMODE((shared.directory / "nars.sock").stat().st_mode) == 0o600
    line = shared.adopt(socket.socket(socket.AF_UNIX))
    line.socket.connect("nars.sock")
    line.send("<c --> unix>. %1;0.5%")
    assert line.total("<c --> unix>") == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("*reset", "serve.allow_reset"),
        ("***", "serve.allow_reset"),
        ({"op": "tick", "time": 9e9, "live": True}, "wall clock"),
        ("1000001", "serve.cycles"),
        (ask(cycles=1_000_001), "serve.cycles"),
        ('<"' + '\\"' * 30_000 + '" --> b>.', "longer than"),
    ],
    ids=range(6),
)
def test_refused_by_a_daemon(shared, line, cause):
    (reply,) = shared.connect().call(line)
    assert cause in reply["message"]


def test_watches_are_limited_for_each_connection(shared):
    line = shared.connect()
    replies = line.call(*(f"<d --> limit{n}>?" for n in (1, 2, 3, 3, 4)))
    assert [reply["type"] for reply in replies] == ["answer"] * 4 + ["error"]
    line.call({"op": "unwatch", "statement": "<d-->limit1>", "id": 1})
    assert line.call("<d --> limit4>?")[0]["type"] == "answer"
    line.close()


def test_a_client_cannot_move_the_clock(shared):
    *_, stats = shared.connect().call(report("<e --> late>", time=9e9, id=1), {"op": "stats"})
    assert stats["time"] < 9e9


def test_udp_takes_evidence_and_counts_what_it_drops(shared):
    with socket.socket(type=socket.SOCK_DGRAM) as port:
        port.sendto(b"\0\1\n<f --> udp>.\n", shared.at["udp"])
        port.sendto(as_bytes([report("<f --> udp>"), "bad", "<f --> udp>?"]), shared.at["udp"])
        port.sendto(b"<f --> udp>. %1;0.5%", shared.at["udp"])
        until(lambda: shared.metric("udp_errors_total") == 2)
        line = shared.connect()
        until(lambda: line.total("<f --> udp>") == 2)
        assert shared.metric('udp_dropped_total{reason="binary"}') == 1

        for _ in range(3_000):
            port.sendto(b"<f --> flood>. %1;0.5%" + b" " * 4_000, shared.at["udp"])
        sent = 3_000

        def accounted_for():
            nonlocal sent
            # The system reports its drops with the next datagram that gets through.
            port.sendto(b"<f --> flood>. %1;0.5%", shared.at["udp"])
            sent += 1
            lost = sum(
                shared.metric(f'udp_dropped_total{{reason="{r}"}}') for r in ("system", "overload")
            )
            return line.total("<f --> flood>") + lost == sent

        until(accounted_for)


def test_http_posts_lines_or_json_and_asks(shared):
    http = shared.http()
    posted = http.post("/records", content=as_bytes([report("<g --> http>", id=1), "", "<g -->."]))
    assert posted.status_code == 400
    ack, error = map(json.loads, posted.text.splitlines())
    assert (ack["id"], error["line"]) == (1, 3)
    as_json = {"content-type": "application/json"}
    for body in (report("<g --> http>"), [report("<g --> http>"), "<g --> http>. %1;0.5%"]):
        assert http.post("/records", content=json.dumps(body, indent=2), headers=as_json).is_success
    got = http.get("/ask", params={"statement": "<g --> ?x>", "limit": 1, "explain": "true"}).json()
    assert (got["answers"][0]["positive"], got["answers"][0]["why"]["rule"]) == (4, "evidence")
    assert (
        http.post("/ask", json={"statement": "<g --> http>"}).json()["answers"][0]["positive"] == 4
    )
    assert http.get("/healthz").json() == {"status": "ok"}
    assert http.get("/stats").json()["inputs"] >= 4


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/ask", "", 400),
        ("GET", "/ask?statement=<a", "", 400),
        ("GET", "/ask?statement=<a-->b>&limit=many", "", 400),
        ("GET", "/ask?statement=<a-->b>&op=tell", "", 400),
        ("GET", "/ask?statement=<a-->b>&limit=1&limit=2", "", 400),
        ("POST", "/ask", "[" * 100_000, 400),
        ("POST", "/ask", '{"statement": "<a --> \\ud800>", "id": "\\ud800"}', 400),
        ("POST", "/ask", '{"\\ud800": 1}', 400),
        ("GET", "/watch", "", 400),
        ("GET", "/watch?statement=<a-->b>&statement=<a", "", 400),
        ("GET", "/records", "", 405),
        ("GET", "/nothing", "", 404),
        ("POST", "/records", " " * (BODY_BYTES + 1), 413),
    ],
    ids=range(13),
)
def test_bad_requests_get_an_error_record(shared, method, path, body, status):
    response = shared.http().request(method, path, content=body)
    assert (response.status_code, response.json()["type"]) == (status, "error")


def test_watching_by_server_sent_events(shared):
    params = {"statement": ["<h --> one>", "<h --> two>"]}
    with shared.http().stream("GET", "/watch", params=params) as response:
        stream = events(response)
        assert [next(stream)["answers"] for _ in range(2)] == [[], []]
        shared.connect().send("<h --> two>.")
        assert next(stream)["answers"][0]["statement"] == "<h --> two>"
    until(lambda: shared.metric("watches") == 0)


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "127.0.0.1.rebound.example"},
        {"origin": "http://page.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_a_web_page_can_neither_write_nor_read(shared, headers):
    http = shared.http()
    assert http.post("/records", content="<i --> page>.", headers=headers).status_code == 403
    assert http.get("/ask?statement=<i-->page>", headers=headers).status_code == 403
    own = {"origin": str(http.base_url).rstrip("/"), "sec-fetch-site": "same-origin"}
    assert http.get("/ask?statement=<i-->page>", headers=own).json()["answers"] == []


@pytest.mark.parametrize(
    "start",
    [b"POST / HTTP/1.1\r\n", b"POST /" + b"a" * 100_000 + b" HTTP/1.1\r\n", b"\x16\x03\x01\n"],
    ids=["http", "long path", "tls"],
)
def test_a_browser_at_the_line_port_is_dropped(shared, start):
    line = shared.connect()
    line.socket.sendall(start + b"\r\n<j --> smuggled>.\n")
    (reply,) = line.rest()
    assert "not HTTP" in reply["message"]
    assert shared.connect().total("<j --> smuggled>") == 0


def test_a_session_may_count_from_zero(shared):
    for _ in range(2):
        hello = {"op": "hello", "session": "from zero", "next": 0, "id": "h"}
        shared.connect().call(hello, report("<k --> first>", id=0))
    assert shared.connect().total("<k --> first>") == 1
