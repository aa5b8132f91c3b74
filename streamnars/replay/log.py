"""One log, from a file or a pipe, plain or gzip, as batches of numbered items."""

import gzip
import os
import select
import stat
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase, BufferedReader
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

import webencodings
from attrs import frozen

from streamnars.errors import InputError, StreamnarsError
from streamnars.protocol.splitter import Line, Splitter
from streamnars.records import OPS, Ask, Record, Tell
from streamnars.replay.items import Batch, decoded, time_of
from streamnars.runtime.feed import Item
from streamnars.terms.spelling import NAME

if TYPE_CHECKING:
    from streamnars.replay.tables.layout import Layout
    from streamnars.replay.tables.table import Table

_CHUNK_BYTES = 32_768
_HEAD_LINES = 100_000  # of comments, held while it is not known what follows them
# No text starts with the first byte of gzip, and a pipe may show no more than one.
_GZIP = b"\x1f"


@frozen
class Reading:
    """How to read logs. `layout` is for those that are tables. `encoding` yields to a BOM."""

    layout: "Layout | None" = None
    encoding: str = "utf-8"
    sort: bool = False


class Log:
    """`size` is None for a pipe or a terminal. `position` counts the bytes read."""

    def __init__(self, name: str, file: BufferedReader, reading: Reading) -> None:
        self.name = name
        self._file = file
        self._reading = reading
        status = os.fstat(file.fileno())
        regular = stat.S_ISREG(status.st_mode)
        self._start = file.tell() if regular else 0
        self.size = status.st_size - self._start if regular else None
        self.position = 0
        self.interactive = file.isatty()
        self._table: Table | None = None
        if regular:
            # What is wrong with a file as a whole is reported before any work is done.
            lines = self._recognised()
            if self._table is not None:
                self._table.survey(lines)
            self._rewind()
        self._unread = self._read()
        if reading.sort and not self.interactive:
            from streamnars.replay.sorting import in_time_order

            self._unread = in_time_order(self._unread)

    def batches(self) -> Iterator[Batch]:
        """The items of each read. Damage to the file ends them, with one last error."""
        return self._unread

    def is_timed(self) -> bool:
        """Whether a record has a time. A pipe cannot be read twice, so its first one decides."""
        if self.interactive:
            return False
        if self.size is None:
            head = _head(self._unread)
            self._unread = chain([head], self._unread)
            return time_of(next(filter(None, (decoded(x) for _, x in head)), None)) is not None
        items = (item for _, item in chain.from_iterable(self._read()))
        if self._table is not None:
            timed = time_of(next((x for x in items if isinstance(x, Record)), None)) is not None
        else:
            timed = any(
                isinstance(line, str) and '"time"' in line and time_of(decoded(line)) is not None
                for line in items
            )
        self._rewind()
        return timed

    def is_silent(self, for_s: float) -> bool:
        """Whether this is a pipe or a terminal on which nothing comes for so long."""
        return self.size is None and not select.select([self._file], [], [], for_s)[0]

    def _rewind(self) -> None:
        self._file.seek(self._start)
        self.position = 0

    def _read(self) -> Iterator[Batch]:
        lines = self._recognised() if self.size is None and not self.interactive else self._lines()
        yield from lines if self._table is None else self._table.read(lines)

    def _recognised(self) -> Iterator[list[Line]]:
        """The lines, of which enough are read at once to learn whether they are a table."""
        lines = self._lines()
        head = _head(lines)
        layout = self._reading.layout
        said = [line for _, line in head if decoded(line) is not None]
        if layout is None:
            if said and not any(map(_is_record, said)):
                from streamnars.replay.tables.table import refuse_table

                refuse_table(self.name, head)
        elif said and not _is_record(said[0]):
            from streamnars.replay.tables.table import Table

            self._table = Table(self.name, layout, head)
        return chain([head], lines)

    def _lines(self) -> Iterator[list[Line]]:
        splitter = Splitter()
        # Bytes that are no text are passed on, so that they cost only their own line.
        decoder = webencodings.IncrementalDecoder(self._reading.encoding, "surrogateescape")

        def split(chunk: bytes) -> list[Line]:
            lines = splitter.feed(decoder.decode(chunk, not chunk).encode(errors="surrogateescape"))
            for _, line in lines:
                if isinstance(line, InputError) and "UTF-8" in line.message:
                    line.message += ", or name its encoding, as in --encoding cp1252"
            return lines

        try:
            head = self._file.peek(1)
            source: BufferedIOBase = self._file
            if head.startswith(_GZIP):
                source = gzip.GzipFile(fileobj=self._file)
            while head and (chunk := source.read1(_CHUNK_BYTES)):
                if self.size is None:
                    self.position += len(chunk)
                else:
                    self.position = self._file.tell() - self._start
                yield split(chunk)
            rest = split(b"") + splitter.close()
        except EOFError:
            cause = "the gzip data is cut short"
        except (gzip.BadGzipFile, zlib.error) as error:
            cause = f"the gzip data is damaged ({error})"
        except UnicodeError:
            cause = "the text is damaged or cut short"
        except OSError as error:
            cause = f"cannot be read ({error.strerror})"
        else:
            yield rest
            return
        # Half a line may still parse, as something that was never said, so it is dropped.
        yield [(splitter.count + 1, InputError(f"{cause}; the log ends here"))]


_Item = TypeVar("_Item", bound=Item)


def _head(batches: Iterator[Sequence[tuple[int, _Item]]]) -> list[tuple[int, _Item]]:
    """Whole batches, up to the first in which something is said."""
    head: list[tuple[int, _Item]] = []
    for batch in batches:
        head += batch
        if len(head) > _HEAD_LINES or any(decoded(item) is not None for _, item in batch):
            break
    return head


def _is_record(line: Item) -> bool:
    """Whether a line is meant as a record, be it right or wrong."""
    if not isinstance(line, str):
        return False
    text = line.lstrip()
    if text.startswith("{") and isinstance(decoded(line), InputError):
        # Other programs have a field "op" too, but not with these values.
        return any(f'"op":"{op}"' in text.replace(" ", "") for op in OPS)
    if text.startswith(("<", "(", "*", "{")):
        return True
    record = decoded(line)
    if isinstance(record, Tell | Ask):
        # A title or a row may end with a full stop.
        return NAME.fullmatch(record.statement.strip()) is not None
    return isinstance(record, Record)


@contextmanager
def open_logs(paths: Sequence[str], reading: Reading | None = None) -> Iterator[list[Log]]:
    """Open all of them at once, so that a wrong name is reported before any work is done."""
    if paths.count("-") > 1:
        raise StreamnarsError('standard input ("-") can be named only once')
    with ExitStack() as files:
        logs = []
        for path in paths:
            name = "<stdin>" if path == "-" else os.fsencode(path).decode(errors="replace")
            try:
                source = sys.stdin.fileno() if path == "-" else path
                file = files.enter_context(open(source, "rb", closefd=path != "-"))
                logs.append(Log(name, file, reading or Reading()))
            except OSError as error:
                raise StreamnarsError(f"{name}: {error.strerror}") from None
        yield logs
