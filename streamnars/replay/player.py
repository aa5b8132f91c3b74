"""The order and the pace in which the records of several logs reach the reasoner."""

import heapq
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter

from streamnars.control.reasoner import Reasoner
from streamnars.records import Output, Record
from streamnars.replay.items import decoded, time_of
from streamnars.replay.log import Log
from streamnars.replay.printer import Printer
from streamnars.runtime.feed import Feed, Item

# A gap in the input this long is a pause, in which costly watches catch up. It is long enough
# that the hiccups of a pipe do not change the output.
_PAUSE_S = 0.1

# The latest time in its log so far, the item, its line and its file.
_Entry = tuple[float, Item, int | None, str]


class Player:
    """Plays logs in the order given, but all timed logs together, in the place of the first.

    With a `speed`, it waits for the time of each record. `hear` gets each output, and after
    those `observe` gets the record, if it was taken.
    """

    def __init__(
        self,
        reasoner: Reasoner,
        printer: Printer,
        *,
        speed: float | None = None,
        observe: Callable[[Record], None] | None = None,
        hear: Callable[[Output], None] | None = None,
        shown: type[Output] = Output,
    ) -> None:
        self._feed = Feed(reasoner)
        self._printer = printer
        self._speed = speed
        self._observe = observe
        self._hear = hear
        self._shown = shown
        self._latest_s = -math.inf
        self._due_s = 0.0

    @property
    def errors(self) -> int:
        return self._feed.errors

    @property
    def paced(self) -> bool:
        """Whether `speed` has had a time to follow."""
        return self._latest_s > -math.inf

    def play(self, logs: Sequence[Log]) -> None:
        waiting = list(logs)
        while waiting:
            group = [waiting.pop(0)]
            if waiting and group[0].is_timed():
                group += [log for log in waiting if log.is_timed()]
                waiting = [log for log in waiting if log not in group]
            if len(group) == 1 and self._speed is None:
                self._put(self._plain(group[0]))
            else:
                self._put(heapq.merge(*map(self._dated, group), key=itemgetter(0)))
        self._catch_up()

    def ask(self, question: Record, place: str) -> None:
        """Play one more record, which comes from `place` and from no log."""
        self._put([(-math.inf, question, None, place)])

    def _put(self, entries: Iterable[_Entry]) -> None:
        feed, speed, observe = self._feed, self._speed, self._observe
        for time_s, item, line, file in entries:
            if speed is not None and time_s > self._latest_s:
                self._wait(time_s, speed)
            record = feed.put(item, line, file)
            if feed.outputs:
                self._print()
            if observe is not None and record is not None:
                observe(record)

    def _plain(self, log: Log) -> Iterator[_Entry]:
        name = log.name
        if log.is_silent(_PAUSE_S):
            self._catch_up()
        for batch in log.batches():
            for number, line in batch:
                yield 0.0, line, number, name
            # The next read may block, and whoever writes to the pipe may be waiting for a reply.
            self._printer.flush()
            if log.is_silent(_PAUSE_S):
                self._catch_up()

    def _dated(self, log: Log) -> Iterator[_Entry]:
        """A record without a time keeps its place after the one before it."""
        latest_s = -math.inf
        for _, line, number, name in self._plain(log):
            item = decoded(line)
            if item is not None:
                time_s = time_of(item)
                if time_s is not None and time_s > latest_s:
                    latest_s = time_s
                yield latest_s, item, number, name

    def _wait(self, time_s: float, speed: float) -> None:
        if self.paced:
            gap_s = (time_s - self._latest_s) / speed
            self._due_s += gap_s
            if gap_s >= _PAUSE_S:
                self._catch_up()
            while (left_s := self._due_s - time.monotonic()) > 0:
                self._printer.flush()
                time.sleep(min(left_s, 1.0))
        else:
            self._due_s = time.monotonic()
        self._latest_s = time_s

    def _catch_up(self) -> None:
        self._feed.flush()
        self._print()
        self._printer.flush()

    def _print(self) -> None:
        for _, output in self._feed.take():
            if isinstance(output, self._shown):
                self._printer.write(output)
            if self._hear is not None:
                self._hear(output)
