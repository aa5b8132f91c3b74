"""A state directory.

The entries that follow a snapshot were stepped by the release, and under the settings, that the
snapshot names. Recovery steps them again under those settings, and only then converts. So a
writer whose release or settings differ must write a snapshot before its first entry.
"""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Self

from attrs import frozen

from streamnars._version import VERSION
from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError, StateError
from streamnars.journal import database, files, snapshot
from streamnars.journal.database import Entry, Journal
from streamnars.journal.sessions import Sessions
from streamnars.journal.snapshot import Snapshot, reasoning_settings
from streamnars.protocol.lines import decode
from streamnars.settings import Config
from streamnars.settings.load import Changes, load_changes

# Whole settings, or changes to those that are stored.
Settings = Config | Changes | Mapping[str, object] | None

# A killed daemon holds its lock until the system has cleared it away.
_LOCK_WAIT_S = 0.5


@frozen
class State:
    """`current` says that the snapshot on disk names this release and the reasoner's settings."""

    reasoner: Reasoner
    sessions: Sessions
    current: bool


def default_directory() -> Path:
    import platformdirs

    return platformdirs.user_data_path("streamnars", appauthor=False)


def load(
    path: str | PathLike[str], config: Settings = None, *, derivations: bool = False
) -> Reasoner:
    """The reasoner kept in the directory `path`, under the settings that it had.

    Overrides such as {"logic.k": 2} change those named, and a `Config` replaces them all.
    Nothing is written, and a daemon may be running on the directory.
    """
    directory = Path(path)
    stored, entries = _read(directory)
    if stored is None:
        raise StateError(f"{directory} holds no saved state")
    return _rebuild(directory, stored, entries, config, derivations).reasoner


def save(reasoner: Reasoner, path: str | PathLike[str]) -> None:
    """Make `reasoner` the state kept in the directory `path`, in place of any that is there."""
    with Store(path) as store:
        store.survey()
        store.replace(reasoner, Sessions())


class Store:
    """The right to write to a state directory, which one process has at a time."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.directory = Path(path)
        self.sequence = 0  # of the last entry, or of the snapshot if that is later
        self.journal_bytes = 0  # since the snapshot
        self._journal: Journal | None = None
        self._snapshot = self.directory / snapshot.NAME
        with _explained(self.directory):
            if not self.directory.exists():
                self.directory.mkdir(0o700, parents=True, exist_ok=True)
                files.sync_directory(self.directory.parent)
            self._lock = _lock(self.directory)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close_journal()
        os.close(self._lock)

    def survey(self, through: int | None = None) -> tuple[Snapshot | None, list[Entry]]:
        """Read and check what is on disk. It must come before any writing."""
        self._close_journal()
        stored, entries = _read(self.directory)
        entries = [entry for entry in entries if through is None or entry.sequence <= through]
        self.sequence = stored.sequence + len(entries) if stored else 0
        self.journal_bytes = sum(len(entry.records) for entry in entries)
        return stored, entries

    def recover(self, config: Settings, through: int | None = None) -> State:
        """The state on disk, up to entry `through`, or an empty one."""
        stored, entries = self.survey(through)
        if stored is None:
            return State(Reasoner(_settle(config, Config())), Sessions(), current=False)
        return _rebuild(self.directory, stored, entries, config, derivations=False)

    def append(self, records: bytes, sessions: dict[str, list[int]]) -> None:
        with _explained(self.directory):
            if self._journal is None:
                self._journal = Journal(self.directory)
            self.journal_bytes += self._journal.append(Entry(self.sequence + 1, records, sessions))
        self.sequence += 1

    def trim(self, through: int) -> None:
        """Drop entries that the snapshot covers."""
        if self._journal is not None:
            with _explained(self.directory):
                self._journal.trim(through)

    def draft(self) -> int:
        """An open file for the next snapshot. Follow with `publish` or `discard`."""
        with _explained(self.directory):
            return files.create(files.draft_of(self._snapshot))

    def publish(self) -> None:
        with _explained(self.directory):
            files.publish(self._snapshot)

    def discard(self) -> None:
        with suppress(OSError):
            files.draft_of(self._snapshot).unlink()

    def restart_journal(self) -> None:
        """Follow a published snapshot that is numbered after the last entry."""
        self.sequence += 1
        self.journal_bytes = 0
        self._close_journal()
        with _explained(self.directory):
            database.remove(self.directory)

    def replace(self, reasoner: Reasoner, sessions: Sessions) -> None:
        """Leave one snapshot of `reasoner`, and no journal."""
        try:
            with _explained(self.directory):
                snapshot.write(self.draft(), reasoner, sessions, self.sequence + 1)
            self.publish()
        finally:
            self.discard()
        self.restart_journal()

    def _close_journal(self) -> None:
        if self._journal is not None:
            self._journal.close()
            self._journal = None


@contextmanager
def _explained(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StateError(f"{error.filename or directory}: {error.strerror}") from None
    except sqlite3.Error as error:
        raise StateError(f"{directory / database.NAME}: {error}") from None


def _lock(directory: Path) -> int:
    descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    deadline = time.monotonic() + _LOCK_WAIT_S
    try:
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return descriptor
            time.sleep(0.02)
        raise StateError(f"{directory} is in use by another streamnars process")
    except BaseException:
        os.close(descriptor)
        raise


def _read(directory: Path) -> tuple[Snapshot | None, list[Entry]]:
    """The snapshot and the entries after it.

    A running daemon only ever moves these three forward, so in this order they agree.
    """
    with _explained(directory):
        if directory.is_file():
            raise StateError(f"{directory} is a file; state is kept in a directory")
        head = database.read_head(directory)
        entries = database.read_entries(directory)
        stored = snapshot.read(directory / snapshot.NAME)
    if stored is None:
        if head or entries:
            raise files.damaged(directory, f"it has a journal, but {snapshot.NAME} is missing")
        return None, []
    entries = [entry for entry in entries if entry.sequence > stored.sequence]
    last = stored.sequence
    for entry in entries:
        if entry.sequence != last + 1:
            raise files.damaged(directory / database.NAME, f"entry {last + 1} is missing")
        last += 1
    if last < head:
        cause = f"it ends at entry {last}, but {database.HEAD} says that {head} was committed"
        raise files.damaged(directory / database.NAME, cause)
    return stored, entries


def _settle(config: Settings, stored: Config) -> Config:
    if config is None or isinstance(config, Mapping):
        config = load_changes(overrides=config)
    return config if isinstance(config, Config) else config(stored)


def _rebuild(
    directory: Path,
    stored: Snapshot,
    entries: list[Entry],
    config: Settings,
    derivations: bool,
) -> State:
    config = _settle(config, stored.settings)
    same = reasoning_settings(config) == reasoning_settings(stored.settings)
    direct = not entries or (same and not derivations)
    sessions = Sessions()
    try:
        first = config if direct else stored.settings
        reasoner = snapshot.revive(stored.reasoner, first, derivations=direct and derivations)
    except StateError as error:
        raise StateError(f"{directory / snapshot.NAME}: {error}") from None
    sessions.update(stored.sessions)
    for entry in entries:
        try:
            for line in entry.records.decode().split("\n"):
                if (record := decode(line)) is not None:
                    reasoner.step(record)
        except InputError as error:
            raise StateError(
                f"{directory / database.NAME}: entry {entry.sequence} is refused ({error}). "
                f"Start streamnars {stored.release}, which wrote it, and stop it with SIGTERM"
            ) from None
        sessions.update(entry.sessions)
    if not direct:
        reasoner = snapshot.revive(reasoner.snapshot(), config, derivations=derivations)
    return State(reasoner, sessions, current=same and stored.release == VERSION)
