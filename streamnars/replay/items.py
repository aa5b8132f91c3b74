"""What a log is read as: numbered lines, records and refusals."""

from collections.abc import Sequence

from streamnars import limits
from streamnars.errors import InputError
from streamnars.protocol.lines import decode
from streamnars.records import Record
from streamnars.runtime.feed import Item

Batch = Sequence[tuple[int, Item]]


def decoded(line: Item) -> Record | InputError | None:
    """What a line holds: a record, the reason to refuse it, or nothing."""
    try:
        return decode(line) if isinstance(line, str) else line
    except InputError as error:
        return error


def time_of(item: Item | None) -> float | None:
    """The item's time, unless it has none or one that the reasoner will refuse."""
    if isinstance(item, Record) and item.time is not None and abs(item.time) <= limits.TIME_S:
        return item.time
    return None
