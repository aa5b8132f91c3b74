"""A Valkey or Redis server, used again and again until it answers."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar
from urllib.parse import urlsplit

import coredis
import trio
from coredis.exceptions import RedisError
from coredis.retry import NoRetryPolicy

from streamnars.errors import SettingsError, StateError
from streamnars.runtime.log import log
from streamnars.runtime.scope import background

PATIENCE_S = 60.0  # for one command, which may carry a snapshot
_RETRY_S = 0.25

T = TypeVar("T")
Server = coredis.Redis[bytes]


class Valkey:
    """`trouble` says why the server cannot be used now, if it cannot."""

    def __init__(self, server: Server, place: str) -> None:
        self.place = place
        self.trouble: str | None = None
        self._server = server

    async def once(self, action: Callable[[Server], Awaitable[T]]) -> T:
        try:
            with trio.fail_after(PATIENCE_S):
                return await action(self._server)
        except (RedisError, OSError, trio.TooSlowError) as error:
            raise Unusable(f"{self.place}: {str(error) or 'no answer'}") from None

    async def insist(self, action: Callable[[Server], Awaitable[T]]) -> T:
        """An attempt that fails may have had its effect, so `action` must bear repeating."""
        while True:
            try:
                result = await self.once(action)
            except Unusable as error:
                if self.trouble is None:
                    log("error", "waiting for Valkey", cause=str(error))
                self.trouble = str(error)
                await trio.sleep(_RETRY_S)
            else:
                if self.trouble is not None:
                    log("info", "Valkey answers again")
                self.trouble = None
                return result


class Unusable(StateError):
    """The server cannot be reached, or refused a command."""


@asynccontextmanager
async def open_valkey(url: str) -> AsyncIterator[Valkey]:
    try:
        parts = urlsplit(url)
        # Messages name the server by this, which leaves out any password.
        place = f"Valkey at {parts.netloc.rpartition('@')[2] or parts.path}"
        if parts.scheme not in ("redis", "rediss", "unix"):
            raise ValueError
        # Its own retries would hide that a reply was lost.
        server = coredis.Redis.from_url(url, retry_policy=NoRetryPolicy(), connect_timeout=10)
    except ValueError:
        raise SettingsError(
            "Valkey's address is redis://HOST:PORT, rediss://HOST:PORT for TLS, or unix://PATH"
        ) from None

    async def keep_open(task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        async with server:
            task_status.started()
            await trio.sleep_forever()

    async with background() as nursery:
        await nursery.start(keep_open)
        yield Valkey(server, place)
