"""A client of the gateway."""

from typing import TYPE_CHECKING

import trio

from streamnars.client.offers import name_of
from streamnars.cluster.dispatch import Dispatch
from streamnars.cluster.poll import Poll, Question
from streamnars.cluster.slip import Slip
from streamnars.daemon.peer import Caller
from streamnars.errors import InputError
from streamnars.records import Operation, Output, Unwatch, Watch
from streamnars.runtime.engine import Receiver
from streamnars.runtime.standing import Key, Standing, after

if TYPE_CHECKING:
    from streamnars.cluster.gateway import Gateway

_AHEAD = 4  # batches, or dispatches, that a client may have unanswered


class Guest(Caller):
    """A batch stays in its queue until it is answered."""

    def __init__(self, gateway: "Gateway", number: int, receive: Receiver) -> None:
        super().__init__(gateway, number, receive)
        self.gateway = gateway
        self.stirred = trio.lowlevel.ParkingLot()
        self._polls: dict[Key, Poll] = {}
        self._sent = 0  # whole batches, of those in the queue

    async def wait_for_room(self) -> None:
        while len(self.queue) >= _AHEAD:
            await self.room.park()

    async def run(self) -> None:
        sender, receiver = trio.open_memory_channel[Dispatch](_AHEAD)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._deliver, receiver)
            with sender:
                await self._dispatch(sender)
        gateway = self.gateway
        self._stand({})
        gateway.subscribers.discard(self)
        gateway.withdraw([name for name, guest in gateway.offers.items() if guest is self])
        del gateway.guests[self.number]

    async def _dispatch(self, sender: trio.MemorySendChannel[Dispatch]) -> None:
        while not self.closed or self._sent < len(self.queue):
            if self.paused or self._sent == len(self.queue):
                await self.stirred.park()
                continue
            dispatch = Dispatch(self, self.queue[self._sent])
            self._sent += dispatch.ends_batch
            await sender.send(dispatch)
            if dispatch.unsettled:
                await dispatch.delivered.wait()

    async def _deliver(self, receiver: trio.MemoryReceiveChannel[Dispatch]) -> None:
        async for dispatch in receiver:
            await dispatch.deliver()
            if dispatch.ends_batch:
                self.queue.popleft().done.set()
                self._sent -= 1
                self.unfinished -= 1
                self.room.unpark_all()

    def ask(self, record: Question, shards: range, slip: Slip, place: int) -> Poll:
        pollster = self.gateway.pollster
        poll = pollster.open(record, shards, slip, place, self._update)
        if isinstance(record, Watch):
            standing = after(self.standing, record)
            self._stand({key: watch for key, watch in standing.items() if watch is not record})
            self._polls.update({key: poll for key, watch in standing.items() if watch is record})
            self.stand(standing)
        return poll

    def unwatch(self, record: Unwatch) -> None:
        standing = after(self.standing, record)
        if len(standing) == len(self.standing):
            raise InputError("there is no such watch to end")
        self._stand(standing)

    def drop(self, poll: Poll) -> None:
        """End a watch that a shard refused."""
        self._stand({key: w for key, w in self.standing.items() if w is not poll.record})

    def offer(self, record: Operation) -> bool:
        """Note who carries an operation out. Return whether nobody did before."""
        offers, name = self.gateway.offers, name_of(record)
        new = name not in offers
        if record.withdraw:
            offers.pop(name, None)
        else:
            offers[name] = self
        return new

    def _update(self, output: Output) -> None:
        self.receive(output)

    def _stand(self, standing: Standing) -> None:
        for key in self._polls.keys() - standing.keys():
            self.gateway.pollster.end(self._polls.pop(key))
        self.stand(standing)
