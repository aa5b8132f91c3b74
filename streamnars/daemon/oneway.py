"""Input from senders who get no replies: datagrams, and entries in a stream."""

import trio

from streamnars.errors import InputError
from streamnars.records import Record
from streamnars.replay.items import decoded
from streamnars.runtime.feed import Item
from streamnars.runtime.log import log

_COMPLAINT_S = 10.0


def restricted(line: Item, kinds: tuple[type[Record], ...]) -> Item:
    """The line's record if it is of one of these kinds, or else an error."""
    record = decoded(line)
    if not isinstance(record, Record) or isinstance(record, kinds):
        return record or ""
    return InputError(f"only {', '.join(kind.op for kind in kinds)} can come here, not {record.op}")


class Complaints:
    """Refusals go to the log instead, one in a while."""

    def __init__(self, event: str) -> None:
        self._event = event
        self._next = 0.0

    def make(self, **values: object) -> None:
        if trio.current_time() >= self._next:
            self._next = trio.current_time() + _COMPLAINT_S
            log("warning", self._event, **values)
