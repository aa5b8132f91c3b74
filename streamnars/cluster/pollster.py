"""Seeing polls through: their further questions, and for watches their updates."""

import itertools
import time
from collections.abc import Iterable, Sequence

import attrs
import trio

from streamnars.cluster.lane import Lane
from streamnars.cluster.messages import POOLED, Reply
from streamnars.cluster.poll import Poll, Question
from streamnars.cluster.slip import Slip
from streamnars.records import Answers, Unwatch, Watch
from streamnars.runtime.engine import Receiver


@attrs.define
class _Standing:
    """A watch. Its poll always has the latest that each shard has said."""

    poll: Poll
    receive: Receiver
    busy: bool = True  # with the first reply, or with further questions


class Pollster:
    def __init__(self, lanes: Sequence[Lane], k: float, nursery: trio.Nursery) -> None:
        self.watches: dict[object, _Standing] = {}  # by their polls' numbers
        self._lanes = lanes
        self._k = k
        self._nursery = nursery
        self._numbers = itertools.count(1)

    def open(
        self, record: Question, shards: range, slip: Slip, place: int, receive: Receiver
    ) -> Poll:
        """Put a question on a slip. A watch's updates go to `receive`, once it is `started`."""
        poll = Poll(record, shards, next(self._numbers))
        slip.send(place, poll.question, shards, POOLED if poll.pooled else None)
        if isinstance(record, Watch):
            self.watches[poll.number] = _Standing(poll, receive)
        return poll

    async def conclude(self, poll: Poll) -> Answers:
        """The answers, after any further questions that the replies call for."""
        while (slip := self._follow_up(poll)) is not None:
            await slip.wait()
            for results in slip.results().values():
                for shard, result in results.items():
                    if isinstance(result, Reply):
                        poll.hear(shard, result)
            # Under steady input a watch's nominees might never rest.
            if isinstance(poll.record, Watch):
                break
        return self._answers(poll)

    def started(self, poll: Poll) -> None:
        """The first reply has been sent."""
        if (standing := self.watches.get(poll.number)) is not None:
            standing.busy = False
            self._review(standing)

    def end(self, poll: Poll) -> None:
        if self.watches.pop(poll.number, None) is not None:
            slip = Slip(self._lanes)
            slip.send(0, Unwatch(id=poll.number), poll.shards)
            slip.submit()

    def hear(self, shard: int, updates: Iterable[Reply]) -> None:
        changed = {}
        for update in updates:
            if (standing := self.watches.get(update.answers.id)) is not None:
                standing.poll.hear(shard, update)
                changed[standing.poll.number] = standing
        for standing in changed.values():
            self._review(standing)

    def review_all(self) -> None:
        for standing in list(self.watches.values()):
            self._review(standing)

    def watches_on(self, shard: int) -> list[tuple[Watch, bool]]:
        polls = [each.poll for each in self.watches.values() if shard in each.poll.shards]
        return [(watch, poll.pooled) for poll in polls for watch in poll.watches(shard)]

    def _review(self, standing: _Standing) -> None:
        if standing.busy:
            return
        slip = self._follow_up(standing.poll)
        if slip is None:
            self._publish(standing)
        else:
            standing.busy = True
            self._nursery.start_soon(self._publish_after, standing, slip)

    async def _publish_after(self, standing: _Standing, slip: Slip) -> None:
        await slip.wait()
        if standing.poll.number in self.watches:
            self._publish(standing)
            self.started(standing.poll)

    def _publish(self, standing: _Standing) -> None:
        """The client passes on only what has changed."""
        poll = standing.poll
        standing.receive(attrs.evolve(self._answers(poll), reason=poll.reason))

    def _answers(self, poll: Poll) -> Answers:
        present = [shard for shard in poll.shards if not self._lanes[shard].absent]
        return poll.answers(present, self._k, time.time())

    def _follow_up(self, poll: Poll) -> Slip | None:
        """Send the further questions that are due, if any are."""
        standing = isinstance(poll.record, Watch)
        if not poll.is_open or (standing and poll.number not in self.watches):
            return None
        slip, places, asked = Slip(self._lanes), itertools.count(), False
        for shard in poll.shards:
            new, old = poll.follow_up(shard)
            for statement in old if standing else ():
                slip.send(next(places), Unwatch(statement, id=poll.number), [shard])
            for statement in new:
                slip.send(next(places), poll.about(statement), [shard], POOLED)
                asked = True
        slip.submit()
        return slip if asked else None
