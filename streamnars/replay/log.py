"""One log, from a file or a pipe, plain or gzip, as batches of numbered lines."""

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

from streamnars import limits
from streamnars.errors import InputError, StreamnarsError
from streamnars.protocol.lines import decode
from streamnars.protocol.splitter import Line, Splitter
from streamnars.records import Record

_CHUNK_BYTES = 32_768
# No text starts with the first byte of gzip, and a pipe may show no more than one.
_GZIP = b"\x1f"


def decoded(line: str | InputError) -> Record | InputError | None:
    """What a line holds: a record, the reason to refuse it, or nothing."""
    try:
        return decode(line) if isinstance(line, str) else line
    except InputError as error:
        return error


def time_of(item: Record | InputError | None) -> float | None:
    """The item's time, unless it has none or one that the reasoner will refuse."""
    if isinstance(item, Record) and item.time is not None and abs(item.time) <= limits.TIME_S:
        return item.time
    return None


class Log:
    """`size` is None for a pipe or a terminal. `position` counts the bytes read."""

    def __init__(self, name: str, file: BufferedReader) -> None:
        self.name = name
        self._file = file
        status = os.fstat(file.fileno())
        regular = stat.S_ISREG(status.st_mode)
        self._start = file.tell() if regular else 0
        self.size = status.st_size - self._start if regular else None
        self.position = 0
        self.interactive = file.isatty()
        self._unread = self._read()

    def batches(self) -> Iterator[list[Line]]:
        """The lines of each read. Damage to the file ends them, with one last error."""
        return self._unread

    def is_timed(self) -> bool:
        """Whether a record has a time. A pipe cannot be read twice, so its first one decides."""
        if self.interactive:
            return False
        if self.size is None:
            return time_of(self._first_record()) is not None
        timed = any(
            isinstance(line, str) and '"time"' in line and time_of(decoded(line)) is not None
            for _, line in chain.from_iterable(self._read())
        )
        self._file.seek(self._start)
        self.position = 0
        return timed

    def is_silent(self, for_s: float) -> bool:
        """Whether this is a pipe or a terminal on which nothing comes for so long."""
        return self.size is None and not select.select([self._file], [], [], for_s)[0]

    def _first_record(self) -> Record | InputError | None:
        seen: list[Line] = []
        first = None
        for batch in self._unread:
            seen += batch
            first = next(filter(None, (decoded(line) for _, line in batch)), None)
            if first is not None:
                break
        self._unread = chain([seen], self._unread)
        return first

    def _read(self) -> Iterator[list[Line]]:
        splitter = Splitter()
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
                yield splitter.feed(chunk)
        except EOFError:
            cause = "the gzip data is cut short"
        except (gzip.BadGzipFile, zlib.error) as error:
            cause = f"the gzip data is damaged ({error})"
        except OSError as error:
            cause = f"cannot be read ({error.strerror})"
        else:
            yield splitter.close()
            return
        # Half a line may still parse, as something that was never said, so it is dropped.
        yield [(splitter.count + 1, InputError(f"{cause}; the log ends here"))]


@contextmanager
def open_logs(paths: Sequence[str]) -> Iterator[list[Log]]:
    """Open all of them at once, so that a wrong name is reported before any work is done."""
    if paths.count("-") > 1:
        raise StreamnarsError('standard input ("-") can be named only once')
    with ExitStack() as files:
        logs = []
        for path in paths:
            name = "<stdin>" if path == "-" else os.fsencode(path).decode(errors="replace")
            try:
                source = sys.stdin.fileno() if path == "-" else path
                logs.append(Log(name, files.enter_context(open(source, "rb", closefd=path != "-"))))
            except OSError as error:
                raise StreamnarsError(f"{name}: {error.strerror}") from None
        yield logs
