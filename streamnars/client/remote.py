"""`connect`: the embedded interface, to a daemon."""

import os
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from streamnars.client.address import LINE_PORT, TOKEN_VARIABLE, Address, locate
from streamnars.client.link import RemoteLink
from streamnars.client.wire import Target
from streamnars.runtime.engine import Receiver
from streamnars.runtime.interface import Link, Nars
from streamnars.runtime.scope import background


class Remote(Nars):
    def __init__(self, target: Target) -> None:
        super().__init__()
        self._target = target

    @asynccontextmanager
    async def open_link(self, receive: Receiver) -> AsyncIterator[Link]:
        link = RemoteLink(self._target, receive)
        async with background() as nursery:
            await nursery.start(link.run, name="streamnars connection")
            yield link


@asynccontextmanager
async def connect(
    address: Address = f"127.0.0.1:{LINE_PORT}",
    *,
    token: str | None = None,
    tls: ssl.SSLContext | None = None,
    patience: float = 60.0,
) -> AsyncIterator[Remote]:
    """Use the daemon at `address` for the length of the block.

    A broken connection is made again, and what was unanswered is sent again and counts once.
    After `patience` seconds without a daemon, the block ends with a ConnectionError.
    `token` defaults to STREAMNARS_TOKEN. `tls` turns TLS on, with the certificates it trusts.
    """
    place, secure = locate(address)
    if secure and tls is None:
        tls = ssl.create_default_context()
    nars = Remote(Target(place, tls, token or os.environ.get(TOKEN_VARIABLE) or None, patience))
    async with nars.running():
        yield nars
