import socket
import ssl

import pytest
import trustme

import streamnars
from streamnars.client.address import Endpoint, locate
from streamnars.daemon.sockets import Listener, check
from streamnars.settings.serve import ServeSettings
from tests.daemon.harness import BIRD, as_bytes, command, report, until

pytestmark = pytest.mark.once

TOKEN = "a-token-for-this-test"


@pytest.mark.parametrize("kind", ["tcp", "udp", "http"])
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "name.example"])
def test_beyond_loopback_needs_a_token_and_tls(kind, host):
    listener = Listener(kind, Endpoint(host, 1))
    for settings, cause in (
        (ServeSettings(plaintext=True, tls_certificate="c"), "needs a token"),
        (ServeSettings(token="short", plaintext=True), "16 characters"),
        (ServeSettings(token=TOKEN), "TLS"),
    ):
        with pytest.raises(streamnars.SettingsError, match=cause):
            check(listener, settings)
    check(listener, ServeSettings(token=TOKEN, plaintext=True))
    if kind == "udp":
        with pytest.raises(streamnars.SettingsError, match="UDP has no TLS"):
            check(listener, ServeSettings(token=TOKEN, tls_certificate="c"))


def test_an_empty_token_is_refused_before_anything_is_made(tmp_path):
    done = command(tmp_path, "serve", "--tcp", "127.0.0.1:0", STREAMNARS_TOKEN="")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "STREAMNARS_TOKEN" in done.stderr


def test_a_client_uses_tls_beyond_loopback_unless_told():
    addresses = ["host.example:1", "tcp://host.example:1", "[::1]:1", "tls://localhost:1", "./s"]
    assert [locate(address)[1] for address in addresses] == [True, False, False, True, False]


@pytest.mark.parametrize(
    ("path", "host", "status"), [("/records", "other.example", b"403"), ("/none", "[::1]", b"404")]
)
def test_a_refusal_ahead_of_the_body_says_that_the_connection_ends(serve, path, host, status):
    daemon = serve("--http", "127.0.0.1:0")
    with socket.create_connection(daemon.at["http"]) as link, link.makefile("rb") as reply:
        link.sendall(f"POST {path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: 9\r\n\r\n".encode())
        head = reply.read().lower().split(b"\r\n")
    assert head[0].split()[1] == status
    assert b"connection: close" in head


async def test_a_token_and_tls_guard_every_network_listener(serve, tmp_path):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "pem")
    trusting = ssl.create_default_context()
    authority.configure_trust(trusting)
    (tmp_path / "token").write_text(f"\ufeff{TOKEN}\r\n")
    listeners = ("--http", "127.0.0.1:0", "--udp", "127.0.0.1:0")
    daemon = serve(*listeners, "--token-file", "token", "--tls-cert", "pem")

    for first in (report(id=1), {"op": "hello"}, {"op": "hello", "token": "wrong"}):
        plain = socket.create_connection(daemon.at["tcp"])
        line = daemon.adopt(trusting.wrap_socket(plain, server_hostname="127.0.0.1"))
        assert "token" in line.call(first)[0]["message"]
        line.send(report())
    with pytest.raises(ConnectionError, match="token"):
        async with streamnars.connect(daemon.at["tcp"], tls=trusting, token="wrong"):
            pass
    with pytest.raises(ConnectionError, match="certificate"):
        async with streamnars.connect("tls://{}:{}".format(*daemon.at["tcp"]), token=TOKEN):
            pass
    async with streamnars.connect(daemon.at["tcp"], tls=trusting, token=TOKEN) as nars:
        await nars.tell(BIRD, positive=1, negative=0)

    with socket.socket(type=socket.SOCK_DGRAM) as port:
        port.sendto(as_bytes([report()]), daemon.at["udp"])
        port.sendto(as_bytes([{"op": "hello", "token": TOKEN}, report()]), daemon.at["udp"])

    http = daemon.http("https", trusting)
    assert http.get("/healthz").status_code == 200
    for path in ("/metrics", "/stats", f"/watch?statement={BIRD}"):
        assert http.get(path).status_code == 401
    assert (
        http.post("/records", json=report(), headers={"authorization": "Bearer x"}).status_code
        == 401
    )
    http.headers["authorization"] = f"Bearer {TOKEN}"
    until(lambda: http.get("/stats").json()["inputs"] == 2)
    assert 'udp_dropped_total{reason="token"} 1.0' in http.get("/metrics").text
    daemon.stop()
    assert TOKEN not in daemon.log
    assert streamnars.load(tmp_path / "state").ask(BIRD)[0].positive == 2
