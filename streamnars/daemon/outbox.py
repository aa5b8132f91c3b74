"""What waits to be sent to one client."""

import itertools
from collections.abc import Iterable

import msgspec
import trio

from streamnars.daemon.context import Counters
from streamnars.daemon.peer import Caller
from streamnars.protocol.outputs import encode_output
from streamnars.records import Ack, Answers, Decision, Execute, Output, RequestId, Surprise
from streamnars.runtime.engine import is_notice

OUTBOX_BYTES = 1_000_000
SUSPEND_S = 0.1
OVERFLOW_BYTES = 16_000_000  # of orders to execute, which nothing else holds back


class _Ack(msgspec.Struct, tag=Ack.type, gc=False):
    id: RequestId


_encode_lines = msgspec.json.Encoder().encode_lines


class Outbox:
    """Encoded outputs, in order.

    Once it is full, the client's input is held back, so that no more replies come, and an update
    takes the place of the last one queued for the same watch since then. If it stays full,
    the client's watches are suspended. Surprises and decisions are dropped meanwhile.
    """

    client: Caller

    def __init__(self, counters: Counters | None = None) -> None:
        self._counters = counters or Counters()
        self._lines: dict[object, bytes] = {}
        self._size = 0
        self._unbidden = 0  # the part of the size that counts toward overflow
        self._numbers = itertools.count()
        self._filled = trio.lowlevel.ParkingLot()
        self._ended = False
        self._full_since = 0.0

    def put(self, output: Output) -> None:
        if self._size >= OUTBOX_BYTES and type(output) in (Surprise, Decision):
            self._counters.notices_dropped += 1
            return
        unbidden = type(output) is Execute
        if unbidden and self._unbidden > OVERFLOW_BYTES:
            return
        key: object = next(self._numbers)
        if self._size >= OUTBOX_BYTES and isinstance(output, Answers) and is_notice(output):
            key = (output.id, output.question)
        line = encode_output(output)
        if unbidden:
            self._unbidden += len(line)
        self._add(key, line)

    def acknowledge(self, ids: Iterable[RequestId]) -> None:
        """The same as putting an `Ack` for each, at a tenth of the cost."""
        if text := _encode_lines(map(_Ack, ids)):
            self._add(next(self._numbers), text)

    def _add(self, key: object, text: bytes) -> None:
        if self._size >= OUTBOX_BYTES:
            if not self.client.paused:
                self._full_since = trio.current_time()
                self.client.pause(True)
            elif trio.current_time() - self._full_since > SUSPEND_S:
                self.client.suspend()
            self._size -= len(self._lines.pop(key, b""))
        self._lines[key] = text
        self._size += len(text)
        if self._filled:
            self._filled.unpark_all()

    def end(self) -> None:
        self._ended = True
        self._filled.unpark_all()

    async def take(self) -> list[bytes]:
        """All that waits. It is empty only at the end. After an overflow it raises."""
        if self._unbidden > OVERFLOW_BYTES:
            raise trio.TooSlowError
        while not self._lines and not self._ended:
            await self._filled.park()
        lines = list(self._lines.values())
        self._lines, self._size, self._unbidden = {}, 0, 0
        self.client.pause(False)
        return lines
