"""A whole cluster in this process, with dicts for Valkey and plain calls for Ray."""

import pickle
from contextlib import asynccontextmanager
from types import SimpleNamespace

import trio

from streamnars import load_config
from streamnars.cluster.gateway import Gateway
from streamnars.cluster.lane import Lane
from streamnars.cluster.routing import Router
from streamnars.cluster.shard import Astray, Shard
from streamnars.runtime.items import gather
from streamnars.runtime.scope import background


class MemoryLog:
    title = "the log"
    valkey = SimpleNamespace(trouble=None)

    def __init__(self):
        self.streams, self.snapshots, self.last = {}, {}, {}

    async def append(self, entries):
        for shard, (sequence, entry) in entries.items():
            self.streams[shard, sequence] = entry
            self.last[shard] = sequence
        await trio.lowlevel.checkpoint()

    async def save(self, shard, sequence, state):
        self.snapshots[shard] = state
        self.streams = {
            (n, s): e for (n, s), e in self.streams.items() if n != shard or s > sequence
        }

    async def snapshot(self, shard):
        return self.snapshots.get(shard)

    async def entries(self, shard, after, through):
        return [self.streams[shard, after + 1]]

    def snapshot_key(self, shard):
        return f"snapshot {shard}"


class LocalActor:
    """It dies, or only loses its reply, when `fate` says so. It hangs while `awake` is not set."""

    def __init__(self):
        self.shard = Shard()
        self.fate = lambda: None
        self.awake = trio.Event()
        self.awake.set()

    async def call(self, method, *arguments):
        await self.awake.wait()
        result = getattr(self.shard, method)(*arguments)
        if fate := self.fate():
            self.shard = Shard() if fate == "dies" else self.shard
            raise Astray
        return pickle.loads(pickle.dumps(result))


class Client:
    def __init__(self, gateway):
        self.heard = []
        self.guest = gateway.connect(self.heard.append)

    async def call(self, *lines):
        """All that has come since the last call, once these lines are answered."""
        items = []
        gather(items, lines)
        await self.guest.enqueue(items, flush=True).done.wait()
        heard, self.heard[:] = list(self.heard), []
        return heard


@asynccontextmanager
async def open_cluster(shards=2, settings=None, log=None, key="context"):
    config, log = load_config(overrides=settings), log or MemoryLog()
    actors = [LocalActor() for _ in range(shards)]
    lanes = [Lane(n, actor, log, log.last.get(n, 0), config, 10) for n, actor in enumerate(actors)]
    async with background() as nursery:
        gateway = Gateway(config, Router(shards, key, 10_000), log, lanes, nursery)
        await gateway.start()
        yield SimpleNamespace(
            gateway=gateway, actors=actors, log=log, connect=lambda: Client(gateway)
        )
