"""`streamnars shell --dialect ona`."""

import os
import sys
from collections.abc import Callable, Iterator

from streamnars.errors import InputError
from streamnars.protocol.ona import DEFAULTS, Session
from streamnars.protocol.splitter import Line, Splitter
from streamnars.protocol.text import harmless
from streamnars.settings import Config, load_config


def converse(changes: Callable[[Config], Config]) -> int:
    session = Session(changes(load_config(None, DEFAULTS)))
    refused = False
    for lines in _batches():
        said: list[str] = []
        for number, line in lines:
            try:
                if isinstance(line, InputError):
                    raise line
                said += session.feed(line)
            except InputError as error:
                refused = True
                # On standard output, where a client that waits for its reply will see it.
                said.append(harmless(f"Error: line {number}: {error}"))
            if session.ended:
                break
        sys.stdout.buffer.write("".join([f"{line}\n" for line in said]).encode())
        sys.stdout.buffer.flush()
        if session.ended:
            break
    return int(refused)


def _batches() -> Iterator[list[Line]]:
    """All that has arrived, so that a client's line and the 0 after it get one write."""
    splitter = Splitter()
    while chunk := os.read(sys.stdin.fileno(), 1 << 16):
        yield splitter.feed(chunk)
    yield splitter.close()
