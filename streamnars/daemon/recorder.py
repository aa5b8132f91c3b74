"""A log of all that the daemon took, from which `replay` gives the same answers."""

import hashlib
import itertools
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from streamnars.control.reasoner import Reasoner
from streamnars.journal import files, save
from streamnars.journal.snapshot import reasoning_settings
from streamnars.protocol.lines import encode
from streamnars.records import Unwatch
from streamnars.runtime.log import log
from streamnars.runtime.standing import Key, Standing

# A line, or one client's watches before and after a change.
Recorded = bytes | tuple[Standing, Standing]


def _seal(reasoner: Reasoner) -> bytes:
    """The comment that ends a log, by which the next run knows that it may carry on."""
    counters = reasoner.statistics()
    settings = reasoning_settings(reasoner.config)
    state = [settings, counters.time, counters.inputs, counters.cycles, counters.derivations]
    return b"// stopped at %b\n" % hashlib.sha256(json.dumps(state).encode()).hexdigest().encode()


def _start_of(log: Path) -> Path:
    return log.with_name(f"{log.name}.start")


class Recorder:
    """Appends to the log at `path` if that ends where `reasoner` stands, or else starts a new one.

    The old log is then renamed. What a new log starts from, if anything, is saved beside it.
    """

    def __init__(self, path: Path, reasoner: Reasoner) -> None:
        self._path = path
        self._watchers: Counter[Key] = Counter()
        self._file: BinaryIO | None
        if path.exists() and not path.is_file():
            raise OSError(0, "a log must be a regular file", str(path))
        if _ends_with(path, _seal(reasoner)):
            self._file = path.open("ab")
            return
        _set_aside(path)
        self._file = open(files.create(path), "ab")  # noqa: SIM115
        counters = reasoner.statistics()
        if counters.inputs or counters.cycles or counters.concepts:
            save(reasoner, _start_of(path))
            self.write([b"// To replay this log, --load the directory of its name plus .start\n"])

    def write(self, entries: Iterable[Recorded]) -> None:
        """A log that cannot be written ends there. The journal keeps the input safe."""
        if self._file is None:
            return
        try:
            self._file.writelines(self._lines(entries))
            self._file.flush()
        except OSError as error:
            log("error", "recording stopped", file=str(self._path), cause=error.strerror)
            self.close()

    def seal(self, reasoner: Reasoner) -> None:
        self.write([_seal(reasoner)])

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with suppress(OSError):
                file.close()

    def _lines(self, entries: Iterable[Recorded]) -> Iterator[bytes]:
        for entry in entries:
            if isinstance(entry, bytes):
                yield entry
                continue
            # A replay is one client, so a watch stands there while anyone has it.
            before, now = entry
            for key, watch in now.items():
                if before.get(key) is not watch:
                    self._watchers[key] += key not in before
                    yield encode(watch)
            for key in before:
                if key not in now:
                    self._watchers[key] -= 1
                    if self._watchers[key] <= 0:
                        del self._watchers[key]
                        id, statement = key
                        # Without an id, an unwatch would end the others on the statement too.
                        if id is not None or all(other != statement for _, other in self._watchers):
                            yield encode(Unwatch(statement, id=id))


def _ends_with(path: Path, ending: bytes) -> bool:
    if not path.exists() or path.stat().st_size < len(ending):
        return False
    with path.open("rb") as file:
        file.seek(-len(ending), os.SEEK_END)
        return file.read() == ending


def _set_aside(path: Path) -> None:
    if not _start_of(path).exists() and not (path.exists() and path.stat().st_size):
        return
    for number in itertools.count(1):
        old = path.with_name(f"{path.stem}.{number}{path.suffix}")
        if not old.exists() and not _start_of(old).exists():
            break
    for source, target in ((path, old), (_start_of(path), _start_of(old))):
        with suppress(FileNotFoundError):
            source.rename(target)
    log("warning", "the old log does not end at this state, and was renamed", to=str(old))
