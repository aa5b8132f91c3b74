"""The journal: numbered entries in SQLite, each one the records of a group commit.

SQLite takes damage in its write-ahead log for a torn write, and drops all that follows in
silence. So the number of the last commit is also kept in a small file of its own, the head.
It is written after the commit and never synced: it can fall behind, but it cannot run ahead.
"""

import json
import os
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path

from attrs import frozen

from streamnars.journal import files

NAME = "journal.sqlite"
HEAD = "journal.head"

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA user_version = {files.FORMAT};
CREATE TABLE entries (
    sequence INTEGER PRIMARY KEY, records BLOB NOT NULL, sessions BLOB NOT NULL,
    checksum INTEGER NOT NULL
);
"""
_TUNING = """
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA secure_delete = OFF;
PRAGMA journal_size_limit = 8000000;
"""
_SIDE_FILES = ("-wal", "-shm", "-journal")


@frozen
class Entry:
    sequence: int
    records: bytes
    sessions: dict[str, list[int]]


def _checksum(sequence: int, records: bytes, sessions: bytes) -> int:
    return zlib.crc32(records, zlib.crc32(b"%d%b" % (sequence, sessions)))


def read_head(directory: Path) -> int:
    path = directory / HEAD
    try:
        # A power cut can leave the file empty, or full of zeros.
        return int(path.read_bytes().strip(b"\0") or 0)
    except FileNotFoundError:
        return 0
    except ValueError:
        raise files.damaged(path, "it does not hold a number") from None


def read_entries(directory: Path) -> list[Entry]:
    """Every entry, checked. No file is written to, and a daemon may be running."""
    path = directory / NAME
    if not path.exists():
        return []
    if not Path(f"{path}-wal").exists():
        access = "immutable=1"
    else:
        access = "mode=ro&readonly_shm=1" if Path(f"{path}-shm").exists() else "mode=ro"
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{access}", uri=True)) as database:
            files.check_format(path, database.execute("PRAGMA user_version").fetchone()[0])
            if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise files.damaged(path, " ".join(verdict.split()))
            rows = database.execute("SELECT * FROM entries ORDER BY sequence").fetchall()
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise files.damaged(path, error) from None
    for sequence, records, sessions, checksum in rows:
        intact = isinstance(records, bytes) and isinstance(sessions, bytes)
        if not intact or checksum != _checksum(sequence, records, sessions):
            raise files.damaged(path, f"entry {sequence} fails its checksum")
    return [Entry(row[0], row[1], json.loads(row[2])) for row in rows]


def remove(directory: Path) -> None:
    """Delete the journal. The database goes first: without its log it would look damaged."""
    for name in (NAME, NAME + files.DRAFT):
        for suffix in ("", *_SIDE_FILES):
            (directory / f"{name}{suffix}").unlink(missing_ok=True)
    (directory / HEAD).unlink(missing_ok=True)


class Journal:
    """The writer. Any thread may use it, one at a time."""

    def __init__(self, directory: Path) -> None:
        path = directory / NAME
        if not path.exists():
            remove(directory)
            os.close(files.create(files.draft_of(path)))
            with closing(sqlite3.connect(files.draft_of(path))) as database:
                database.executescript(_SCHEMA)
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            files.publish(path)
        self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        try:
            self._database.executescript(_TUNING)
            self._head = os.open(directory / HEAD, os.O_WRONLY | os.O_CREAT, 0o600)
        except BaseException:
            self._database.close()
            raise

    def append(self, entry: Entry) -> int:
        """Commit an entry. Return the bytes that it takes."""
        sessions = json.dumps(entry.sessions).encode()
        checksum = _checksum(entry.sequence, entry.records, sessions)
        row = (entry.sequence, entry.records, sessions, checksum)
        self._database.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", row)
        with suppress(OSError):
            os.pwrite(self._head, b"%020d\n" % entry.sequence, 0)
        return len(entry.records) + len(sessions)

    def trim(self, through: int) -> None:
        self._database.execute("DELETE FROM entries WHERE sequence <= ?", (through,))

    def close(self) -> None:
        self._database.close()
        os.close(self._head)
