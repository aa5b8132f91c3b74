"""Input from a Valkey stream, through a consumer group.

An entry is acknowledged after the journal has it, so after a crash it may come again. Its id
therefore numbers its lines in a session, which the journal commits with them.
"""

from contextlib import suppress
from typing import Any

from attrs import frozen
from coredis.exceptions import StreamDuplicateConsumerGroupError

from streamnars.daemon.context import Context
from streamnars.daemon.oneway import Complaints, restricted
from streamnars.daemon.valkey import Server, Valkey
from streamnars.errors import InputError
from streamnars.records import Error, Output, Retract, Tell, Want
from streamnars.runtime.feed import Item
from streamnars.runtime.items import split

FIELD = b"record"
_ENTRIES = 1_000  # read at once
_BLOCK_MS = 5_000
_LINE_BITS = 32  # more lines than a Valkey value has bytes


@frozen
class Membership:
    stream: str
    group: str
    consumer: str


def _number(identifier: bytes) -> int:
    milliseconds, sequence = map(int, identifier.split(b"-"))
    return (milliseconds << 64 | sequence) << _LINE_BITS


def _identifier(line: int) -> str:
    return "{}-{}".format(*divmod(line >> _LINE_BITS, 1 << 64))


def _as_it_is(reply: Any) -> Any:
    return reply


def _items(pairs: list[bytes]) -> list[Item]:
    fields = dict(zip(pairs[::2], pairs[1::2], strict=True))
    if FIELD not in fields:
        return [InputError('the entry was deleted, or has no field "record"')]
    return [restricted(line, (Tell, Retract, Want)) for line in split(fields[FIELD])]


class Consumer:
    def __init__(self, valkey: Valkey, membership: Membership) -> None:
        self._valkey = valkey
        self._membership = membership
        self._behind = True  # entries may have been handed over that were never acknowledged
        self._complaints = Complaints("a line in the stream was refused")

    async def join(self) -> None:
        await self._valkey.once(self._join)

    async def run(self, context: Context) -> None:
        stream, group = self._membership.stream, self._membership.group
        client = context.engine.connect(self._hear)
        client.session = repr((stream, group, self._membership.consumer))
        client.patient = True
        while True:
            entries = None
            with context.until_stopping():
                entries = await self._valkey.insist(self._read)
            if entries is None:
                return
            if entries:
                for identifier, fields in entries:
                    batch = client.enqueue(_items(fields or []), _number(identifier))
                await batch.done.wait()
                await self._acknowledge([identifier for identifier, _ in entries])

    async def _join(self, server: Server) -> None:
        """A new group starts at the first entry."""
        stream, group = self._membership.stream, self._membership.group
        with suppress(StreamDuplicateConsumerGroupError):
            await server.xgroup_create(stream, group, "0", mkstream=True)

    async def _read(self, server: Server) -> Any:
        """Entries in order of id: those left unacknowledged come before any new one."""
        member, behind = self._membership, self._behind
        self._behind = True
        if behind:
            await self._join(server)
        words: list[Any] = ["GROUP", member.group, member.consumer, "COUNT", _ENTRIES]
        words += ["BLOCK", _BLOCK_MS, "STREAMS", member.stream, "0" if behind else ">"]
        # The library's own reading of the reply fails on a pending entry that has been trimmed.
        found = await server.create_request(b"XREADGROUP", *words, callback=_as_it_is)
        entries = next(iter(found.values())) if found else ()
        self._behind = behind and bool(entries)
        return entries

    async def _acknowledge(self, identifiers: list[bytes]) -> None:
        stream, group = self._membership.stream, self._membership.group
        await self._valkey.insist(lambda server: server.xack(stream, group, identifiers))

    def _hear(self, output: Output) -> None:
        if isinstance(output, Error):
            self._complaints.make(entry=_identifier(output.line or 0), cause=output.message)
