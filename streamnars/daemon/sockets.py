"""The listeners that a daemon was asked for: checked, and then bound."""

import errno
import os
import socket
import ssl
import stat
from contextlib import ExitStack, suppress
from pathlib import Path

from attrs import frozen

from streamnars.client.address import (
    HTTP_PORT,
    LINE_PORT,
    TOKEN_VARIABLE,
    Endpoint,
    is_loopback,
)
from streamnars.errors import SettingsError, StreamnarsError
from streamnars.settings.serve import ServeSettings

TOKEN_LENGTH = 16  # beyond loopback, where it can be guessed at
_BACKLOG = 1_024


@frozen
class Listener:
    """`kind` is tcp, unix, udp or http."""

    kind: str
    place: Endpoint | Path


DEFAULT = (
    Listener("tcp", Endpoint("127.0.0.1", LINE_PORT)),
    Listener("http", Endpoint("127.0.0.1", HTTP_PORT)),
)


def check(listener: Listener, settings: ServeSettings) -> None:
    """Refuse a listener that would be open to the network without protection."""
    place = listener.place
    if isinstance(place, Path) or is_loopback(place.host):
        return
    start = f"--{listener.kind} {place} is not loopback"
    if settings.token is None:
        raise SettingsError(f"{start}, so it needs a token: --token-file, or {TOKEN_VARIABLE}")
    if len(settings.token) < TOKEN_LENGTH:
        raise SettingsError(f"{start}, so the token needs {TOKEN_LENGTH} characters or more")
    if settings.plaintext:
        return
    trust = "on a network that you trust, --set serve.plaintext=true"
    if listener.kind == "udp":
        raise SettingsError(f"{start}, and UDP has no TLS to hide the token; {trust}")
    if settings.tls_certificate is None:
        raise SettingsError(f"{start}, so it needs TLS: give --tls-cert and --tls-key, or, {trust}")


def tls_context(settings: ServeSettings) -> ssl.SSLContext | None:
    certificate, key = settings.tls_certificate, settings.tls_key
    if certificate is None:
        if key is not None:
            raise SettingsError("a TLS key needs a certificate: --tls-cert")
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.set_alpn_protocols(["http/1.1"])
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        files = certificate if key is None else f"{certificate} and {key}"
        wrong = "not a PEM certificate with its unencrypted key"
        cause = wrong if isinstance(error, ssl.SSLError) else error.strerror
        raise SettingsError(f"cannot use {files} for TLS: {cause}") from None
    return context


def bind(listener: Listener, cleanup: ExitStack) -> socket.socket:
    place = listener.place
    try:
        if isinstance(place, Path):
            return _bind_unix(place, cleanup)
        kind = socket.SOCK_DGRAM if listener.kind == "udp" else socket.SOCK_STREAM
        # The name passed the check as loopback, so the resolver gets no say in it.
        host = "127.0.0.1" if place.host.lower() == "localhost" else place.host
        family, _, _, _, address = socket.getaddrinfo(host, place.port, type=kind)[0]
        port = cleanup.enter_context(socket.socket(family, kind))
        if kind == socket.SOCK_STREAM:
            port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        port.bind(address)
        if kind == socket.SOCK_STREAM:
            port.listen(_BACKLOG)
        return port
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StreamnarsError(f"cannot listen on --{listener.kind} {place}: {cause}") from None


def _bind_unix(path: Path, cleanup: ExitStack) -> socket.socket:
    with suppress(FileNotFoundError), socket.socket(socket.AF_UNIX) as probe:
        if not stat.S_ISSOCK(path.lstat().st_mode):
            raise OSError(errno.EEXIST, "a file that is no socket is in the way")
        probe.setblocking(False)
        # Nobody listens on what a killed daemon left behind.
        if probe.connect_ex(str(path)) == errno.ECONNREFUSED:
            path.unlink()
    port = cleanup.enter_context(socket.socket(socket.AF_UNIX))
    port.bind(str(path))
    cleanup.callback(path.unlink, missing_ok=True)
    os.chmod(path, 0o600)
    port.listen(_BACKLOG)
    return port


def bound_place(listener: Listener, port: socket.socket) -> Endpoint | Path:
    """The place with the port that the system chose, if it was 0."""
    return listener.place if isinstance(listener.place, Path) else Endpoint(*port.getsockname()[:2])
