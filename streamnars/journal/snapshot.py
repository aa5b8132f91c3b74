"""The snapshot file: one JSON object in gzip, whose checksum shows any damage."""

import gzip
import json
import os
import zlib
from pathlib import Path
from typing import Any

import attrs
import msgspec

from streamnars._version import VERSION
from streamnars.control.reasoner import Reasoner
from streamnars.errors import SettingsError
from streamnars.journal.files import FORMAT, check_format, damaged
from streamnars.journal.sessions import Sessions
from streamnars.settings import Config

NAME = "snapshot.json.gz"


@attrs.frozen
class Snapshot:
    """The state after journal entry `sequence`. Later entries were stepped under `settings`."""

    release: str
    sequence: int
    settings: Config
    sessions: dict[str, list[int]]
    reasoner: dict[str, Any]


def reasoning_settings(config: Config) -> dict[str, Any]:
    """All that bears on the state. The daemon's own section does not, and holds its token."""
    settings = attrs.asdict(config)
    del settings["serve"]
    return settings


def encode(reasoner: Reasoner, sessions: Sessions, sequence: int) -> bytes:
    content = {
        "format": FORMAT,
        "release": VERSION,
        "sequence": sequence,
        "settings": reasoning_settings(reasoner.config),
        "sessions": sessions.snapshot(),
        "reasoner": reasoner.snapshot(),
    }
    return gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 1, mtime=0)


def write(descriptor: int, reasoner: Reasoner, sessions: Sessions, sequence: int) -> None:
    """Write, sync and close an open file."""
    with open(descriptor, "wb") as file:
        file.write(encode(reasoner, sessions, sequence))
        file.flush()
        os.fsync(descriptor)


def read(path: Path) -> Snapshot | None:
    try:
        return decode(path.read_bytes(), path)
    except FileNotFoundError:
        return None


def decode(packed: bytes, path: Path) -> Snapshot:
    """`path` is for messages."""
    try:
        content = json.loads(gzip.decompress(packed))
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError) as error:
        raise damaged(path, error) from None
    check_format(path, content.get("format") if isinstance(content, dict) else None)
    try:
        return msgspec.convert(content, Snapshot)
    except (msgspec.ValidationError, SettingsError) as error:
        raise damaged(path, error) from None


def revive(state: dict[str, Any], config: Config, *, derivations: bool = False) -> Reasoner:
    reasoner = Reasoner(config, derivations=derivations)
    reasoner.restore(state)
    return reasoner
