"""A socket to a daemon: bytes out, and output records in."""

import os
import socket
import ssl
from collections import deque
from contextlib import suppress

import trio
from attrs import field, frozen

from streamnars.client.address import Endpoint
from streamnars.errors import StreamnarsError
from streamnars.protocol.outputs import decode_output
from streamnars.records import Output

GREETING_S = 10.0

# A peer that vanished without a word is noticed within a minute, where the system allows.
_KEEPALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 3}


class DaemonError(StreamnarsError, ConnectionError):
    """The daemon cannot be reached, or will not have this client."""


class Denied(DaemonError):
    """Trying again would not help."""


def keep_alive(stream: trio.SocketStream) -> None:
    with suppress(OSError):
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _KEEPALIVE.items():
            if hasattr(socket, name):
                stream.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


class Wire:
    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream
        self._lines: deque[bytes] = deque()
        self._partial = bytearray()

    async def send(self, text: bytes) -> None:
        try:
            await self._stream.send_all(text)
        except trio.BrokenResourceError as error:
            raise _broken(error) from None

    async def receive(self) -> Output:
        while not self._lines:
            try:
                chunk = await self._stream.receive_some()
            except trio.BrokenResourceError as error:
                raise _broken(error) from None
            if not chunk:
                raise DaemonError("the daemon closed the connection")
            self._partial += chunk
            if b"\n" in chunk:
                *whole, rest = bytes(self._partial).split(b"\n")
                self._lines += whole
                self._partial = bytearray(rest)
        return decode_output(self._lines.popleft())

    async def aclose(self) -> None:
        await trio.aclose_forcefully(self._stream)


def _broken(error: trio.BrokenResourceError) -> DaemonError:
    cause = error.__cause__
    kind = Denied if isinstance(cause, ssl.SSLCertVerificationError) else DaemonError
    return kind(f"the connection broke: {cause or error}")


@frozen
class Target:
    """A daemon, and how to reach it."""

    place: Endpoint | str
    tls: ssl.SSLContext | None
    token: str | None = field(repr=False)
    patience_s: float

    async def dial(self) -> Wire:
        place = self.place
        try:
            with trio.fail_after(GREETING_S):
                if isinstance(place, str):
                    return Wire(await trio.open_unix_socket(place))
                stream = await trio.open_tcp_stream(place.host, place.port)
        except trio.TooSlowError:
            raise DaemonError("cannot connect: timed out") from None
        except OSError as error:
            causes = getattr(error.__cause__, "exceptions", [error.__cause__ or error])
            number = getattr(causes[0], "errno", None) or 0
            cause = os.strerror(number) if number > 0 else causes[0]
            raise DaemonError(f"cannot connect: {cause}") from None
        keep_alive(stream)
        if self.tls is None:
            return Wire(stream)
        return Wire(
            trio.SSLStream(stream, self.tls, server_hostname=place.host, https_compatible=True)
        )
