"""A log put in time order, in a temporary file, so that it may be larger than memory."""

import math
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain

from streamnars.errors import StreamnarsError
from streamnars.replay.items import Batch, decoded, time_of

_BATCH_ITEMS = 1_000


def in_time_order(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Equal times keep their order. An item without a time follows all the lines above it."""

    def dated() -> Iterator[tuple[float, bytes]]:
        latest_s = -math.inf
        for number, line in chain.from_iterable(batches):
            item = decoded(line)
            if item is not None:
                time_s = time_of(item)
                if time_s is None:
                    time_s = latest_s
                latest_s = max(latest_s, time_s)
                yield time_s, pickle.dumps((number, item))

    try:
        # A database without a name is private, spills to disk, and goes when it is closed.
        with closing(sqlite3.connect("")) as spool:
            spool.execute("CREATE TABLE items (time REAL, item BLOB)")
            spool.executemany("INSERT INTO items VALUES (?, ?)", dated())
            ordered = spool.execute("SELECT item FROM items ORDER BY time, rowid")
            while rows := ordered.fetchmany(_BATCH_ITEMS):
                yield [pickle.loads(item) for (item,) in rows]
    except sqlite3.OperationalError as error:
        raise StreamnarsError(f"--sort: {error}; TMPDIR names where it sorts") from None
