"""Outputs to the standard streams, around a progress bar."""

import io
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn, Self

from streamnars.protocol.outputs import encode_output
from streamnars.protocol.text import render, wants_colour
from streamnars.records import Error, Output
from streamnars.replay.log import Log

if TYPE_CHECKING:
    from tqdm import tqdm


class Printer:
    """As text, errors go to standard error. As JSON lines, they are records like any other."""

    def __init__(self, format: str, logs: Sequence[Log] = (), *, progress: bool = False) -> None:
        self._json = format == "jsonl"
        self._logs = logs
        self._terminal = sys.stdout.isatty()
        self._colour = wants_colour(sys.stdout)
        self._bar: tqdm[NoReturn] | None = None
        self._drawn = True
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # as the logs are, whatever the locale
        if progress and sys.stderr.isatty() and not any(log.interactive for log in logs):
            self._bar = _open_bar([log.size for log in logs])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def write(self, output: Output) -> None:
        complaint = not self._json and isinstance(output, Error)
        if self._bar is not None and self._drawn and (self._terminal or complaint):
            self._bar.clear()
            self._drawn = False
        if complaint:
            sys.stdout.flush()  # the two streams often share one file
            sys.stderr.write(render(output, wants_colour(sys.stderr)))
        elif self._json:
            sys.stdout.buffer.write(encode_output(output))
        else:
            sys.stdout.write(render(output, self._colour))
        if self._terminal:
            sys.stdout.flush()

    def flush(self) -> None:
        """Send what was written, and show how far the logs have been read."""
        sys.stdout.flush()
        if self._bar is not None:
            read = sum(log.position for log in self._logs)
            if self._bar.update(read - self._bar.n):
                self._drawn = True


def _open_bar(sizes: list[int | None]) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    total = None if None in sizes else sum(filter(None, sizes))
    # With miniters at 0, tqdm draws only when it is updated, and never from its own thread.
    return tqdm(total=total, unit="B", unit_scale=True, leave=False, dynamic_ncols=True, miniters=0)
