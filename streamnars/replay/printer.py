"""Outputs to the standard streams, around a progress bar."""

import io
import re
import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn, Self

from streamnars.protocol.outputs import encode_output
from streamnars.protocol.text import harmless, render, wants_colour
from streamnars.records import Error, Output
from streamnars.replay.log import Log

if TYPE_CHECKING:
    from tqdm import tqdm


# Of errors that differ only in their numbers, units and quoted values, text shows so many.
_ALIKE = 20
_KINDS = 1_000
_PARTICULARS = re.compile(r"'[^']*'|\d[\d.e+]* ?\w*")


class Printer:
    """As text, errors go to standard error. As JSON lines, they are records like any other."""

    def __init__(self, format: str, logs: Sequence[Log] = (), *, progress: bool = False) -> None:
        self._json = format == "jsonl"
        self._logs = logs
        self._files = {log.name for log in logs if log.size is not None}
        self._terminal = sys.stdout.isatty()
        self._colour = wants_colour(sys.stdout)
        self._bar: tqdm[NoReturn] | None = None
        self._drawn = True
        self._kinds: Counter[str] = Counter()
        self._unshown = 0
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
        if self._unshown:
            note(f"{self._unshown} more errors like those; --format jsonl shows them all")

    def write(self, output: Output) -> None:
        complaint = not self._json and isinstance(output, Error)
        if complaint and self._is_one_too_many(output):
            self._unshown += 1
            return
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

    def _is_one_too_many(self, output: Output) -> bool:
        # Whoever feeds a pipe may be waiting for the error.
        if not isinstance(output, Error) or output.file not in self._files:
            return False
        kind = _PARTICULARS.sub("", output.message)
        if kind in self._kinds or len(self._kinds) < _KINDS:
            self._kinds[kind] += 1
        return self._kinds[kind] > _ALIKE

    def flush(self) -> None:
        """Send what was written, and show how far the logs have been read."""
        sys.stdout.flush()
        if self._bar is not None:
            read = sum(log.position for log in self._logs)
            if self._bar.update(read - self._bar.n):
                self._drawn = True


def note(message: str) -> None:
    """Say something about the run as a whole, after what it has printed."""
    sys.stdout.flush()
    print(f"streamnars: {harmless(message)}", file=sys.stderr)


def _open_bar(sizes: list[int | None]) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    total = None if None in sizes else sum(filter(None, sizes))
    # With miniters at 0, tqdm draws only when it is updated, and never from its own thread.
    return tqdm(total=total, unit="B", unit_scale=True, leave=False, dynamic_ncols=True, miniters=0)
