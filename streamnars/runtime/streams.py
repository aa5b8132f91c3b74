"""What a program reads with `async for`. A slow reader loses old items, and stalls nothing."""

from collections import deque
from typing import Generic, Self, TypeVar

import trio

from streamnars.records import Answers, Decision, Surprise

NOTICES_KEPT = 10_000

T = TypeVar("T")


class Stream(Generic[T]):
    def __init__(self, kept: int) -> None:
        self.dropped = 0
        self._unread: deque[T] = deque(maxlen=kept)
        self._ended = False
        self._changed = trio.lowlevel.ParkingLot()

    def put(self, item: T) -> None:
        self.dropped += len(self._unread) == self._unread.maxlen
        self._unread.append(item)
        self._changed.unpark_all()

    def end(self) -> None:
        self._ended = True
        self._changed.unpark_all()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        await trio.lowlevel.checkpoint()
        while not self._unread:
            if self._ended:
                raise StopAsyncIteration
            await self._changed.park()
        return self._unread.popleft()


class Updates(Stream[Answers]):
    """A watch's answers: the first, then each change. A slow reader skips to the latest."""

    def __init__(self) -> None:
        super().__init__(1)
        self.latest: Answers | None = None

    def put(self, item: Answers) -> None:
        # A watch set up again after a reconnection repeats its answer, which is no news.
        old = self.latest
        if old is None or (old.answers, old.complete) != (item.answers, item.complete):
            self.latest = item
            super().put(item)


class Notices(Stream[Surprise | Decision]):
    def __init__(self) -> None:
        super().__init__(NOTICES_KEPT)
