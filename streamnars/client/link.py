"""One connection to a daemon, made again whenever it breaks.

Lines are numbered within a session, and the daemon commits the numbers with the input, so a line
that is sent again counts once. Each batch ends with a `stats` record whose reply says that the
batch is through. Until then the batch is kept, and its outputs are held back.
"""

import secrets
from collections import deque
from contextlib import aclosing, suppress

import attrs
import trio

from streamnars.client.hello import Hello
from streamnars.client.offers import name_of
from streamnars.client.wire import GREETING_S, DaemonError, Denied, Target, Wire
from streamnars.errors import InputError
from streamnars.journal.sessions import WINDOW
from streamnars.protocol.lines import decode, encode
from streamnars.records import (
    Ack,
    Decision,
    Error,
    Operation,
    Output,
    Record,
    Statistics,
    Stats,
    Subscribe,
    Surprise,
    Unwatch,
    Watch,
)
from streamnars.runtime.engine import Receiver, is_notice
from streamnars.runtime.feed import Item, refusal
from streamnars.runtime.interface import Link
from streamnars.runtime.items import BATCH_ITEMS
from streamnars.runtime.log import log
from streamnars.runtime.scope import background
from streamnars.runtime.standing import Standing, after

_PAUSE_S = (0.05, 1.0)  # between attempts to connect: the first, and the longest
# Sent for an item that cannot be, so that its error comes back in its place among the replies.
_STAND_IN = b"{\n"


@attrs.define
class _Batch:
    text: bytes
    first: int  # its first line's number in the session
    size: int  # in lines, the closing one included
    line: int  # its first line's number for the caller
    file: str | None
    refused: dict[int, Error]  # before sending, by line
    lasting: dict[int, Record]  # what a new connection must know of, by line
    done: trio.Event = attrs.Factory(trio.Event)
    reply: Output | None = None


class RemoteLink(Link):
    def __init__(self, target: Target, receive: Receiver) -> None:
        self._target = target
        self._receive = receive
        self._session = secrets.token_hex(12)
        self._next = 1
        self._unsent: deque[_Batch] = deque()
        self._unanswered: deque[_Batch] = deque()
        self._standing: Standing = {}
        self._offers: dict[str | None, Operation | Subscribe] = {}  # a subscription has no name
        self._changed = trio.lowlevel.ParkingLot()
        self._closed = False
        self._restoring = 0  # watches and offers whose new replies are still to come
        self._offset = 0  # from a line's number on this connection to its number in the session

    async def call(self, record: Record) -> Output | None:
        await trio.lowlevel.checkpoint_if_cancelled()
        batch = self._queue([record], 1, None)
        await self._wait(batch)
        return batch.reply

    def post(self, items: list[Item], line: int = 1, file: str | None = None) -> None:
        self._queue(items, line, file)

    async def wait_for_room(self) -> None:
        while self._unsent and not self._closed:
            await self._changed.park()

    async def finish(self) -> None:
        await self._wait(self._queue([], 1, None))

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Keep connected until cancelled. The first attempt gets no second chance."""
        started = False
        give_up_at = None
        pause_s = _PAUSE_S[0]
        try:
            while True:
                try:
                    async with aclosing(await self._target.dial()) as wire:
                        await self._greet(wire)
                        if not started:
                            task_status.started()
                        started, give_up_at, pause_s = True, None, _PAUSE_S[0]
                        await self._converse(wire)
                except DaemonError as error:
                    now = trio.current_time()
                    if give_up_at is None:
                        give_up_at = now + self._target.patience_s
                    if not started or now >= give_up_at or isinstance(error, Denied):
                        raise DaemonError(f"{self._target.place}: {error}") from None
                    log("debug", "reconnecting to the daemon", cause=str(error))
                await trio.sleep(pause_s)
                pause_s = min(2 * pause_s, _PAUSE_S[1])
        finally:
            self._closed = True
            self._changed.unpark_all()
            for batch in (*self._unanswered, *self._unsent):
                batch.done.set()

    def _queue(self, items: list[Item], line: int, file: str | None) -> _Batch:
        if self._closed:
            raise trio.ClosedResourceError("the connection is closed")
        assert len(items) <= BATCH_ITEMS
        batch = self._pack(items, self._next, line, file)
        self._next += batch.size
        self._unsent.append(batch)
        self._changed.unpark_all()
        return batch

    def _pack(self, items: list[Item], first: int, line: int, file: str | None) -> _Batch:
        lines = []
        refused = {}
        lasting: dict[int, Record] = {}
        for number, item in enumerate(items, line):
            text, record = b"\n", None
            try:
                if isinstance(item, InputError):
                    raise item
                record = decode(item) if isinstance(item, str) else item
                if record is not None:
                    text = encode(record)
            except InputError as error:
                refused[number], text = refusal(error, record, number, file), _STAND_IN
            if isinstance(record, Watch | Unwatch | Operation | Subscribe):
                lasting[number] = record
            lines.append(text)
        lines.append(encode(Stats(self._session)))
        return _Batch(b"".join(lines), first, len(lines), line, file, refused, lasting)

    async def _wait(self, batch: _Batch) -> None:
        await batch.done.wait()
        if batch.text:
            # If the link gave up, its error is on the way, and is the one to report.
            await trio.lowlevel.checkpoint()
            raise trio.ClosedResourceError("the connection is closed")

    async def _greet(self, wire: Wire) -> None:
        """Say hello, and line up what stands and then all that was not answered."""
        self._unsent.extendleft(reversed(self._unanswered))
        self._unanswered.clear()
        first = self._unsent[0].first if self._unsent else self._next
        self._restoring = len(self._standing) + len(self._offers)
        hello = Hello("hello", self._target.token, self._session, first - self._restoring, "hello")
        self._offset = hello.next - 2
        with trio.move_on_after(GREETING_S):
            await wire.send(hello.encode())
            reply = await wire.receive()
            if isinstance(reply, Error):
                raise (Denied if "token" in reply.message else DaemonError)(reply.message)
            if isinstance(reply, Ack):
                return
        raise DaemonError("the daemon does not answer")

    async def _converse(self, wire: Wire) -> None:
        async with background() as nursery:
            nursery.start_soon(self._send_forever, wire)
            held: list[Output] = []
            while True:
                output = await wire.receive()
                if isinstance(output, Surprise | Decision):
                    # It will not come again, and so must not be lost with an unfinished batch.
                    self._receive(output)
                elif self._restoring and not is_notice(output):
                    self._restoring -= 1
                    if not isinstance(output, Ack):
                        self._receive(output)
                elif isinstance(output, Statistics) and output.id == self._session:
                    self._settle(self._unanswered.popleft(), held)
                    held = []
                elif self._unanswered and not self._restoring:
                    held.append(output)
                else:
                    self._receive(output)

    async def _send_forever(self, wire: Wire) -> None:
        # A broken connection is for the receiving side to find, after the last replies.
        with suppress(DaemonError):
            await wire.send(
                b"".join(map(encode, (*self._offers.values(), *self._standing.values())))
            )
            while True:
                texts = []
                while self._unsent and self._fits(self._unsent[0]):
                    self._unanswered.append(self._unsent.popleft())
                    texts.append(self._unanswered[-1].text)
                if texts:
                    self._changed.unpark_all()
                    await wire.send(b"".join(texts))
                else:
                    await self._changed.park()

    def _fits(self, batch: _Batch) -> bool:
        oldest = self._unanswered[0] if self._unanswered else batch
        return batch.first + batch.size - oldest.first <= WINDOW

    def _settle(self, batch: _Batch, held: list[Output]) -> None:
        outputs = []
        for output in held:
            if isinstance(output, Error) and output.line is not None:
                line = output.line + self._offset - batch.first + batch.line
                output = batch.refused.get(line) or attrs.evolve(output, file=batch.file, line=line)
                batch.lasting.pop(line, None)
            outputs.append(output)
            if not is_notice(output):
                batch.reply = output
        for record in batch.lasting.values():
            self._keep(record)
        batch.text = b""
        batch.done.set()
        self._changed.unpark_all()
        for output in outputs:
            self._receive(output)

    def _keep(self, record: Record) -> None:
        """All that is kept has a reply, by which its restoring is counted."""
        if isinstance(record, Watch | Unwatch):
            self._standing = after(self._standing, record)
        elif not isinstance(record, Operation):
            self._offers[None] = Subscribe(self._session)
        elif record.withdraw:
            self._offers.pop(name_of(record), None)
        else:
            self._offers[name_of(record)] = attrs.evolve(record, id=self._session)
