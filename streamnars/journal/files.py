"""Private files that appear whole or not at all, and the errors of reading them."""

import os
from pathlib import Path

from streamnars._version import VERSION
from streamnars.errors import StateError

FORMAT = 1  # of the snapshot's wrapper and of the journal
DRAFT = ".draft"


def create(path: Path) -> int:
    """A descriptor of a new, empty file that only its owner can read.

    An old file is unlinked, not reused: a killed daemon's child may still be writing to it.
    """
    path.unlink(missing_ok=True)
    flags = os.O_RDWR | os.O_CREAT | os.O_EXCL
    return os.open(path, flags, 0o600)


def draft_of(path: Path) -> Path:
    return path.with_name(path.name + DRAFT)


def publish(path: Path) -> None:
    """Put the finished and synced draft of `path` in its place."""
    draft_of(path).replace(path)
    sync_directory(path.parent)


def sync_directory(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def damaged(path: Path, cause: object) -> StateError:
    return StateError(f"{path} is damaged: {cause}. Nothing was changed")


def check_format(path: Path, found: object) -> None:
    if type(found) is not int or found < 1:
        raise damaged(path, "it is not state that streamnars wrote")
    if found > FORMAT:
        raise StateError(f"{path} has format {found}, which is too new for streamnars {VERSION}")
