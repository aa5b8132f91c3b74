"""Where a daemon listens."""

import ipaddress
import os
from os import PathLike

from attrs import frozen

from streamnars.errors import SettingsError

LINE_PORT = 6277  # N-A-R-S on a telephone
HTTP_PORT = 6278
TOKEN_VARIABLE = "STREAMNARS_TOKEN"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@frozen
class Endpoint:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Endpoint":
        """HOST:PORT or [IPv6]:PORT. Without a host it is loopback."""
        host, _, port = text.rpartition(":")
        bare_ipv6 = ":" in host and not host.startswith("[")
        if bare_ipv6 or not (port.isdecimal() and len(port) <= 5 and int(port) < 65_536):
            raise SettingsError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:{LINE_PORT}")
        return cls(host.strip("[]") or "127.0.0.1", int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


Address = str | PathLike[str] | tuple[str, int]


def locate(address: Address) -> tuple[Endpoint | str, bool]:
    """An endpoint or a socket's path, and whether to use TLS.

    With no scheme, TLS is used beyond loopback, so that a token never travels in the clear unasked.
    """
    if isinstance(address, tuple):
        return Endpoint(*address[:2]), not is_loopback(address[0])
    if not isinstance(address, str):
        return os.fspath(address), False
    scheme, found, rest = address.partition("://")
    if found and scheme in ("tcp", "tls"):
        return Endpoint.parse(rest), scheme == "tls"
    if address.startswith("unix:"):
        return address.removeprefix("unix:").removeprefix("//"), False
    if found:
        raise SettingsError(
            f"{address!r}: use the line port, as HOST:PORT, tcp://, tls:// or unix:"
        )
    if "/" in address or address.endswith(".sock"):
        return address, False
    endpoint = Endpoint.parse(address)
    return endpoint, not is_loopback(endpoint.host)
