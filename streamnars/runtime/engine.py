"""The task that owns the core.

It works in slices of about 2 ms. A slice goes to the waiting client that has had the least time
so far, so each gets an equal share whatever its records cost. With no input it brings deferred
watches up to date, thinks while that is worth doing, and sleeps until an answer is due to change.
"""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import Any, Generic, TypeVar

import trio

from streamnars import limits
from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError
from streamnars.protocol.lines import decode
from streamnars.records import (
    Answers,
    Decision,
    Derived,
    Operation,
    Output,
    Record,
    Surprise,
    Think,
    Tick,
)
from streamnars.runtime.feed import Feed, Item

SLICE_S = 0.002
# A request takes many rounds of the scheduler to come in and go out, and waits for a slice in each.
SHORT_SLICE_S = 0.0004
TICK_S = 0.001  # the grain of the wall clock
FLUSH_S = 0.1  # how far deferred watches lag while input never pauses
THINK_CYCLES = 50  # between two looks at the time
QUEUED_BATCHES = 2  # for each client: one in work, and one ready
# Trio runs tasks in shuffled rounds, so a busy writer can be absent for two in a row.
_QUIET_ROUNDS = 3

Receiver = Callable[[Output], None]


def is_notice(output: Output) -> bool:
    """Whether an output came by itself, and not as the direct reply to a record."""
    if isinstance(output, Answers):
        return output.reason != "asked"
    return isinstance(output, Derived | Surprise | Decision)


class Batch(Output):
    """Consecutive items from one client. It follows their outputs, to mark their end."""

    __slots__ = ("done", "file", "flush", "items", "line", "position", "reply")

    def __init__(self, items: list[Item], line: int, file: str | None, flush: bool) -> None:
        self.items = items
        self.line = line
        self.file = file
        self.flush = flush
        self.position = 0
        self.done = trio.Event()
        self.reply: Output | None = None  # the last direct one


class Client:
    """One ordered stream of input. `receive` gets its outputs, and must not block."""

    def __init__(self, engine: "Engine[Any]", number: int, receive: Receiver) -> None:
        self.number = number
        self.receive = receive
        self.queue: deque[Batch] = deque()
        self.room = trio.lowlevel.ParkingLot()
        self.unfinished = 0
        self.spent_s = 0.0
        self.scheduled = False
        self.paused = False
        self.closed = False
        self.reply: Output | None = None
        self._engine = engine

    def enqueue(
        self, items: list[Item], line: int = 1, file: str | None = None, *, flush: bool = False
    ) -> Batch:
        """Queue items, of which the first is at `line`. `flush` then updates deferred watches."""
        if self.closed:
            raise trio.ClosedResourceError("the reasoner is closed")
        batch = Batch(items, line, file, flush)
        self.queue.append(batch)
        self.unfinished += 1
        self._engine.schedule(self)
        return batch

    async def wait_for_room(self) -> None:
        while len(self.queue) >= QUEUED_BATCHES:
            await self.room.park()

    def pause(self, paused: bool) -> None:
        """Hold this client's input back, or let it go on."""
        self.paused = paused
        self._engine.schedule(self)

    def abandon(self) -> None:
        """Drop the input that has not been stepped yet."""
        for batch in self.queue:
            del batch.items[batch.position :]
        self.pause(False)

    def close(self) -> None:
        """End this client's watches, once its queued input is through."""
        self.closed = True
        self.receive = lambda output: None
        self.pause(False)
        self._engine.retire(self)


C = TypeVar("C", bound=Client)


class Engine(Generic[C]):
    """Shares one reasoner among clients. `clock` is the wall clock; None lets records set time."""

    # After a flush of deferred watches, how many times its cost to leave to other work.
    flush_rest = 0.0
    longest_sleep_s = math.inf

    def __init__(
        self, reasoner: Reasoner, clock: Callable[[], float] | None, kind: type[C]
    ) -> None:
        self.feed = Feed(reasoner)
        self.clients: dict[int, C] = {}
        self.stopped = False
        self._kind = kind
        self._clock = clock
        self._ticked = -math.inf
        self._numbers = itertools.count(1)
        self._ready: list[tuple[float, int, C]] = []
        self._least_spent_s = 0.0
        self._wake = trio.lowlevel.ParkingLot()
        self._quiet_rounds = 0
        self._stale = False
        self._flushed_at = -math.inf
        self._flush_cost_s = 0.0
        if clock is None:
            self._step_own(Tick(live=False))

    @property
    def reasoner(self) -> Reasoner:
        return self.feed.reasoner

    def connect(self, receive: Receiver) -> C:
        client = self._kind(self, next(self._numbers), receive)
        self.clients[client.number] = client
        return client

    def schedule(self, client: C) -> None:
        if client.queue and not client.scheduled and not client.paused:
            client.scheduled = True
            # Time not used while away is not saved up.
            client.spent_s = max(client.spent_s, self._least_spent_s)
            heapq.heappush(self._ready, (client.spent_s, client.number, client))
            self._wake.unpark_all()

    def retire(self, client: C) -> None:
        if client.closed and not client.unfinished and self.clients.pop(client.number, None):
            self._disconnect(client)

    def step_now(self, client: C, record: Record) -> Output | None:
        """Step one record between slices, and return its reply.

        Waking the engine's task and being woken by it would cost several times the step itself.
        """
        self._tick()
        self._step(client, record, None, None)
        if self.feed.outputs:
            self._deliver(self.feed.take())
        self._stale = True
        self._quiet_rounds = 0
        if self._wake:
            self._wake.unpark_all()
        reply, client.reply = client.reply, None
        return reply

    async def run(self) -> None:
        try:
            while True:
                await self._wait_for_turn()
                pause_s = self._slice()
                if pause_s > 0:
                    with trio.move_on_after(min(pause_s, self.longest_sleep_s)):
                        await self._wake.park()
        finally:
            self._stop()

    async def _wait_for_turn(self) -> None:
        await trio.lowlevel.checkpoint()

    def _stop(self) -> None:
        """Release every task that still waits for this engine."""
        self.stopped = True
        for client in self.clients.values():
            client.closed = True
            while client.queue:
                client.queue.popleft().done.set()
            client.room.unpark_all()
            self._disconnect(client)
        self.clients.clear()

    def _slice(self) -> float:
        """Work for one slice. Return how long there is nothing to do."""
        start = perf_counter()
        pause_s = 0.0
        if self._ready:
            self._tick()
            # Under decay a tick can cost more than a slice. Input then gets as long again.
            now = perf_counter()
            self._serve(now + max(self._slice_s(), now - start))
            self._stale = True
            self._quiet_rounds = 0
        elif self._quiet_rounds < _QUIET_ROUNDS:
            self._quiet_rounds += 1
        else:
            pause_s = self._idle(start + SHORT_SLICE_S)
        if self._stale and start - self._flushed_at > max(FLUSH_S, 4 * self._flush_cost_s):
            self._flush()
        self._release(perf_counter() - start)
        return 0.0 if self._ready else pause_s

    def _slice_s(self) -> float:
        return SLICE_S

    def _serve(self, deadline: float) -> None:
        now = perf_counter()
        while self._ready and now < deadline:
            _, _, client = heapq.heappop(self._ready)
            client.scheduled = False
            if client.paused:
                continue
            self._least_spent_s = client.spent_s
            batch = client.queue[0]
            self._advance(client, batch, deadline)
            if batch.position == len(batch.items):
                if batch.flush:
                    self._flush()
                self.feed.outputs.append((client.number, client.queue.popleft()))
                client.room.unpark_all()
            start, now = now, perf_counter()
            client.spent_s += now - start
            self.schedule(client)

    def _advance(self, client: C, batch: Batch, deadline: float) -> None:
        """Step a batch's items until the deadline, and at least one."""
        items, step = batch.items, self._step
        while batch.position < len(items):
            position = batch.position
            item: Item | None = items[position]
            if isinstance(item, str):
                try:
                    item = decode(item)
                except InputError as error:
                    item = error
            if isinstance(item, Think) and self._think_part(item):
                items[position] = Think(item.cycles - THINK_CYCLES, item.id)
            else:
                if item is not None:
                    step(client, item, batch.line + position, batch.file)
                batch.position = position + 1
            if perf_counter() > deadline:
                return

    def _think_part(self, think: Think) -> bool:
        """Run the start of a long think. A think that is to be refused is left whole."""
        if not THINK_CYCLES < think.cycles <= limits.CYCLES:
            return False
        try:
            self._step_own(Think(THINK_CYCLES, time=think.time))
        except InputError:
            return False
        return True

    def _step(
        self, client: C, item: Record | InputError, line: int | None, file: str | None
    ) -> Record | None:
        if isinstance(item, Tick) and self._clock is not None:
            item = InputError("tick is refused: time follows the wall clock here", id=item.id)
        return self.feed.put(item, line, file, client.number)

    def _step_own(self, record: Record) -> None:
        """Step a tick or some cycles, which no client is answered for."""
        reasoner = self.feed.reasoner
        reasoner.step(record)
        if reasoner.notices:
            self.feed.outputs += reasoner.drain()

    def _tick(self, due: float = math.inf) -> None:
        if self._clock is not None:
            now = self._clock()
            if now - self._ticked >= TICK_S or now >= due:
                self._ticked = now
                self._step_own(Tick(now, live=True))

    def _idle(self, deadline: float) -> float:
        reasoner = self.reasoner
        due = self._due()
        if self._clock is not None and self._clock() >= due:
            self._tick(due)
            self._stale = True
        rest_s = math.inf
        if self._stale:
            rest_s = self._flushed_at + self.flush_rest * self._flush_cost_s - perf_counter()
            if rest_s <= 0:
                self._flush()
                rest_s = math.inf
        if reasoner.busy:
            wait_s = self._until_thinking_s()
            if wait_s <= 0:
                self._step_own(Think(THINK_CYCLES))
                while reasoner.busy and perf_counter() < deadline:
                    self._step_own(Think(THINK_CYCLES))
                self._stale = True
                return 0.0
            rest_s = min(rest_s, wait_s)
        if self._clock is None:
            return rest_s
        return min(rest_s, max(self._due() - self._clock(), TICK_S))

    def _due(self) -> float:
        due = self.reasoner.due
        return math.inf if due is None else due

    def _until_thinking_s(self) -> float:
        # Where records drive the clock, a run must not depend on how much spare time it had.
        return math.inf if self._clock is None else 0.0

    def _flush(self) -> None:
        start = perf_counter()
        self.feed.flush()
        self._stale = False
        self._flushed_at = perf_counter()
        self._flush_cost_s = self._flushed_at - start

    def _release(self, work_s: float) -> None:
        """Send out what the slice produced."""
        self._deliver(self.feed.take())

    def _deliver(self, outputs: list[tuple[int, Output]]) -> None:
        for number, output in outputs:
            client = self.clients.get(number)
            if client is None:
                continue
            if isinstance(output, Batch):
                output.reply, client.reply = client.reply, None
                output.done.set()
                client.unfinished -= 1
                self.retire(client)
            else:
                if not is_notice(output):
                    client.reply = output
                client.receive(output)

    def _disconnect(self, client: C) -> None:
        for withdrawal in self.reasoner.withdrawals(client.number):
            self._withdraw(client, withdrawal)
        self.reasoner.disconnect(client.number)

    def _withdraw(self, client: C, withdrawal: Operation) -> None:
        """A client that goes takes its operations with it."""
        self._step_own(withdrawal)
