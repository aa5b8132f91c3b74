"""A run of one client's lines: sent to their shards, and then answered in order."""

from bisect import bisect_left
from typing import TYPE_CHECKING, Literal

import attrs
import msgspec
import trio

from streamnars.client.offers import name_of
from streamnars.cluster.messages import BORROWED, Refusal, Reply
from streamnars.cluster.poll import Poll
from streamnars.cluster.routing import EVERYWHERE
from streamnars.cluster.slip import Slip
from streamnars.daemon import gate
from streamnars.errors import InputError
from streamnars.protocol.lines import decode
from streamnars.records import (
    Ack,
    Ask,
    Error,
    Operation,
    Output,
    Predict,
    Record,
    RequestId,
    Reset,
    Result,
    Retract,
    Rules,
    Stats,
    Subscribe,
    Tell,
    Tick,
    Unwatch,
    Want,
    Watch,
)
from streamnars.runtime.engine import Batch
from streamnars.runtime.feed import Item, refusal
from streamnars.runtime.standing import after

if TYPE_CHECKING:
    from streamnars.cluster.guest import Guest

_QUESTIONS = 64  # in one dispatch, which bounds the answers held for a client that is not reading


class _Head(msgspec.Struct, gc=False):
    """All that the gateway reads of a report. Its shard checks the rest."""

    op: Literal["tell"]
    context: str | None = None
    source: str | None = None
    evidence: str | None = None
    event: bool = False
    tense: str | None = None
    id: RequestId | None = None


_read_head = msgspec.json.Decoder(_Head).decode


class Dispatch:
    """Making one takes lines from the batch, and sends them.

    `unsettled` says that the shards may be asked more before a question here is answered, so the
    client's later lines must wait for `delivered`.
    """

    def __init__(self, guest: "Guest", batch: Batch) -> None:
        self.unsettled = False
        self.delivered = trio.Event()
        self._guest = guest
        self._gateway = guest.gateway
        self._batch = batch
        self._ids: dict[int, RequestId] = {}
        self._held: dict[int, Error | Poll | Stats | Operation] = {}
        self._slip = Slip(
            guest.gateway.lanes, guest.number, guest.session, batch.line + guest.offset
        )
        while batch.position < len(batch.items) and len(self._held) < _QUESTIONS:
            if not self.unsettled:
                batch.position = self._send_reports(batch.items, batch.position)
            if batch.position == len(batch.items) or not self._send_other(batch.position):
                break
            batch.position += 1
        self.ends_batch = batch.position == len(batch.items)
        self._slip.submit(flush=self.ends_batch and batch.flush)

    def _send_reports(self, items: list[Item], start: int) -> int:
        """Send the reports that go to one shard, as they are. Return where others begin.

        This loop is nearly all of the gateway's work for each input.
        """
        router, ids = self._gateway.router, self._ids
        field, shard_of, home = router.key, router.shard_of, router.home
        segments = [share.segment for share in self._slip.shares]
        known: dict[str, int] = {}
        for place in range(start, len(items)):
            line = items[place]
            if type(line) is not str:
                return place
            try:
                head = _read_head(line)
            except (ValueError, RecursionError, msgspec.DecodeError):
                return place
            context = head.context
            if head.event:
                key = context
            else:
                key = (context or head.source) if field == "context" else getattr(head, field)
            if key is None or context == EVERYWHERE or head.tense is not None:
                return place
            shard = known.get(key)
            if shard is None:
                shard = known[key] = shard_of(key)
            segment = segments[shard]
            segment.places.append(place)
            segment.lines.append(line)
            if head.evidence is not None and not head.event and home(head.evidence, shard) != shard:
                segment.roles[place] = BORROWED
            if head.id is not None:
                ids[place] = head.id
        return len(items)

    def _send_other(self, place: int) -> bool:
        """False if the line has to wait for the questions before it."""
        item, record = self._batch.items[place], None
        try:
            if isinstance(item, InputError):
                raise item
            record = decode(item) if isinstance(item, str) else item
            if record is None:
                return True
            if self.unsettled and not self._only_asks(record):
                return False
            gate.check(record, self._guest.standing, self._gateway.config)
            self._route(place, record)
            if record.id is not None:
                self._ids[place] = record.id
        except InputError as error:
            self._held[place] = refusal(error, record, None, None)
        return True

    def _only_asks(self, record: Record) -> bool:
        if isinstance(record, Watch):
            # One that is given again takes the place of the first.
            return len(after(self._guest.standing, record)) > len(self._guest.standing)
        return isinstance(record, Ask | Rules | Predict | Stats)

    def _route(self, place: int, record: Record) -> None:
        guest, router, slip = self._guest, self._gateway.router, self._slip
        if isinstance(record, Tell):
            for shard, role in router.report(record).items():
                slip.send(place, record, [shard], role)
        elif isinstance(record, Ask | Rules | Predict):
            poll = self._held[place] = guest.ask(record, router.question(record), slip, place)
            self.unsettled |= poll.is_open or isinstance(record, Watch)
        elif isinstance(record, Unwatch):
            guest.unwatch(record)
        elif isinstance(record, Stats):
            self._held[place] = record
        elif isinstance(record, Subscribe):
            self._gateway.subscribers.add(guest)
        elif isinstance(record, Tick):
            raise InputError("tick is refused: time follows the wall clock here")
        elif isinstance(record, Result):
            execution, shard = divmod(record.execution, router.shards)
            slip.send(place, attrs.evolve(record, execution=execution), [shard])
        elif isinstance(record, Want) and (record.event or record.context is not None):
            slip.send(place, record, router.only(record.context))
        else:
            if isinstance(record, Operation) and guest.offer(record):
                self._held[place] = record
            elif isinstance(record, Retract | Reset):
                router.forget(record)
            slip.send(place, record, router.all)

    async def deliver(self) -> None:
        await self._slip.wait()
        results, held, ids = self._slip.results(), self._held, self._ids
        places, start = list(ids), 0
        for place in (*sorted({*results, *held}), len(self._batch.items)):
            end = bisect_left(places, place)
            if not self._guest.closed:
                self._guest.acknowledge(map(ids.__getitem__, places[start:end]))
            start = end + (place in ids)
            if place in results or place in held:
                await self._answer(place, results.get(place, {}))
        self.delivered.set()

    async def _answer(self, place: int, results: dict[int, Reply | Refusal]) -> None:
        gateway, held, id = self._gateway, self._held.get(place), self._ids.get(place)
        error = held if isinstance(held, Error) else self._error(results, id)
        output: Output | None = None if id is None else Ack(id)
        if error is not None:
            gateway.errors += 1
            output = attrs.evolve(error, line=self._batch.line + place, file=self._batch.file)
            if isinstance(held, Poll):
                self._guest.drop(held)
            elif isinstance(held, Operation):
                gateway.offers.pop(name_of(held), None)
        elif isinstance(held, Stats):
            output = attrs.evolve(gateway.statistics(), id=id)
        elif isinstance(held, Poll):
            for shard, reply in results.items():
                assert isinstance(reply, Reply)
                held.hear(shard, reply)
            output = await gateway.pollster.conclude(held)
        if output is not None:
            self._guest.receive(output)
        if isinstance(held, Poll):
            gateway.pollster.started(held)

    def _error(self, results: dict[int, Reply | Refusal], id: RequestId | None) -> Error | None:
        """A retraction is in order if any shard holds what it names."""
        refusals = {shard: each for shard, each in results.items() if isinstance(each, Refusal)}
        shards = self._gateway.router.shards
        if len(refusals) < shards:
            refusals = {shard: each for shard, each in refusals.items() if not each.unknown}
        if not refusals:
            return None
        first = min(refusals.values(), key=lambda each: each.unknown)
        return attrs.evolve(first.error, id=id)
