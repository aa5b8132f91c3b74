"""A cluster's state in Valkey: its layout, and for each shard a snapshot and a stream.

Every write is one script, which Valkey applies whole. It first checks that this gateway is still
the one that opened the cluster last, and it does nothing if it has run before.
"""

import json
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from attrs import frozen
from coredis.exceptions import ResponseError

from streamnars.cluster.messages import FORMAT
from streamnars.daemon.valkey import Server, Valkey
from streamnars.errors import SettingsError, StateError
from streamnars.journal.snapshot import reasoning_settings
from streamnars.runtime.log import log
from streamnars.settings import Config

_PAGE = 64  # entries read at once

_OPEN = """
local layout = redis.call('HGET', KEYS[1], 'layout')
if layout and layout ~= ARGV[2] then return 'taken' end
redis.call('HSET', KEYS[1], 'gateway', ARGV[1], 'layout', ARGV[2], 'settings', ARGV[3])
return 'ok'
"""
_FENCE = """
local gateway = redis.call('HGET', KEYS[1], 'gateway')
if not gateway then return 'lost' elseif gateway ~= ARGV[1] then return 'taken' end
"""
_APPEND = f"""{_FENCE}
for i = 2, #KEYS do
  local last, wanted = tonumber(redis.call('HGET', KEYS[1], KEYS[i]) or 0), tonumber(ARGV[2*i-2])
  if last == wanted then return 'ok' elseif last ~= wanted - 1 then return 'lost' end
end
for i = 2, #KEYS do
  redis.call('XADD', KEYS[i], ARGV[2*i-2] .. '-0', 'entry', ARGV[2*i-1])
  redis.call('HSET', KEYS[1], KEYS[i], ARGV[2*i-2])
end
return 'ok'
"""
_SAVE = f"""{_FENCE}
redis.call('SET', KEYS[2], ARGV[2])
redis.call('XTRIM', KEYS[3], 'MINID', ARGV[3])
return 'ok'
"""
_DURABLE = {b"appendonly": b"yes", b"appendfsync": b"always"}


@frozen
class Layout:
    """What decides where a record goes."""

    shards: int
    key: str
    format: int = FORMAT


class Log:
    def __init__(self, valkey: Valkey, name: str) -> None:
        self.valkey = valkey
        self.title = f"the cluster {name!r} in {valkey.place}"
        self._prefix = f"streamnars:{{{name}}}"
        self._meta = f"{self._prefix}:meta"
        self._token = secrets.token_hex(12)

    async def survey(self) -> tuple[Layout | None, Config]:
        """The layout and the settings stored, if any are. Nothing is written."""
        await self.valkey.once(self._check_server)
        meta = await self.valkey.once(lambda server: server.hgetall(self._meta))
        if not meta:
            return None, Config()
        try:
            layout = msgspec.json.decode(meta[b"layout"], type=Layout)
            if layout.format > FORMAT:
                raise StateError(f"{self.title} has format {layout.format}; upgrade streamnars")
            return layout, msgspec.json.decode(meta[b"settings"], type=Config)
        except (KeyError, msgspec.DecodeError) as error:
            raise StateError(f"{self.title} is damaged: {error!r}") from None

    async def open(self, layout: Layout, config: Config) -> list[int]:
        """Take the cluster over from any other gateway. Return each shard's last entry."""
        settings = json.dumps(reasoning_settings(config))
        await self._write(_OPEN, [], [msgspec.json.encode(layout), settings])
        meta = await self.valkey.insist(lambda server: server.hgetall(self._meta))
        return [int(meta.get(self._stream(n).encode(), 0)) for n in range(layout.shards)]

    async def append(self, entries: Mapping[int, tuple[int, bytes]]) -> None:
        """Add an entry, with its sequence number, to the stream of each of these shards."""
        arguments = [field for entry in entries.values() for field in entry]
        await self._write(_APPEND, [self._stream(shard) for shard in entries], arguments)

    async def save(self, shard: int, sequence: int, state: bytes) -> None:
        """Keep a snapshot, and trim the entries that it covers."""
        keys = [self.snapshot_key(shard), self._stream(shard)]
        await self._write(_SAVE, keys, [state, sequence + 1])

    async def snapshot(self, shard: int) -> bytes | None:
        return await self.valkey.insist(lambda server: server.get(self.snapshot_key(shard)))

    async def entries(self, shard: int, after: int, through: int) -> list[bytes]:
        """The first few of the entries in this range, which must not be empty."""
        key, through = self._stream(shard), min(through, after + _PAGE)
        found = await self.valkey.insist(lambda server: server.xrange(key, after + 1, through))
        if len(found) != through - after:
            raise StateError(f"{self.title} is damaged: {key} lacks entries after {after}")
        entries: list[Any] = [entry.field_values[b"entry"] for entry in found]
        return entries

    def snapshot_key(self, shard: int) -> str:
        return f"{self._prefix}:snapshot:{shard}"

    def _stream(self, shard: int) -> str:
        return f"{self._prefix}:log:{shard}"

    async def _write(self, script: str, keys: list[str], arguments: Sequence[Any]) -> None:
        verdict = await self.valkey.insist(
            lambda server: server.eval(script, [self._meta, *keys], [self._token, *arguments])
        )
        if verdict == b"taken":
            raise StateError(f"another gateway has taken over {self.title}")
        if verdict != b"ok":
            raise StateError(f"{self.title} has lost entries that it had acknowledged")

    async def _check_server(self, server: Server) -> None:
        await server.ping()
        # A managed server may keep its settings to itself.
        with suppress(ResponseError):
            found = await server.config_get(["append*", "maxmemory*"])
            evicts = found[b"maxmemory"] != b"0" and found[b"maxmemory-policy"].startswith(b"all")
            if evicts or any(found[name] != value for name, value in _DURABLE.items()):
                raise SettingsError(
                    f"{self.valkey.place} could lose what it acknowledges; start it with "
                    "--appendonly yes --appendfsync always --maxmemory-policy noeviction"
                )
            return
        log("warning", "cannot check that Valkey has appendonly yes and appendfsync always")
