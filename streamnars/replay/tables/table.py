"""One table's lines as reports, and how to tell a table from a log of records."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from typing import Final

from streamnars.errors import InputError, StreamnarsError
from streamnars.protocol.splitter import Line
from streamnars.protocol.text import harmless
from streamnars.records import Record
from streamnars.replay.tables.delimited import TITLE_LINES, Delimited, Unreadable, widest
from streamnars.replay.tables.layout import Cells, Layout, listed
from streamnars.replay.tables.objects import Objects, object_on, paths
from streamnars.replay.tables.times import Ambiguous, Unsettled

Reports = list[tuple[int, Record | InputError]]

# So many refused rows, before any is taken, mean that the options do not fit the file.
_HOPELESS: Final = 1_000
_WHOLE_WITH_POINT: Final = re.compile(r"-?\d+\.0")
_JSON_ARRAY: Final = re.compile(r"\[\s*(?:\{.*)?")


def _texts(head: Sequence[Line]) -> list[str]:
    return [line.strip() for _, line in head[:TITLE_LINES] if isinstance(line, str)]


def _keys(line: str) -> list[str]:
    with suppress(InputError, RecursionError):
        return list(paths(object_on(line)))
    return []


def refuse_table(name: str, head: Sequence[Line]) -> None:
    """Raise if these lines, of which none is a record, start a table."""
    texts = [text for text in _texts(head) if text and text[0] not in "<(*'/"]
    if any(text.startswith("{") for text in texts):
        columns = [] if any('"statement"' in text for text in texts) else _keys(texts[0])
    else:
        pairs = [(a, b) for a, b in pairwise(map(widest, texts)) if len(a) == len(b) > 1]
        columns = max((header for header, _ in pairs), key=len, default=[])
    columns = list(filter(None, columns))
    if len(texts) < 2 or len(columns) < 2:
        return
    time = next((c for c in columns if re.search("time|date|^ts$", c, re.IGNORECASE)), None)
    subject, predicate, *_ = [c for c in columns if c != time] * 2
    example = ["--template", f"<${{{subject}}} --> [${{{predicate}}}]>", "--context", subject]
    raise StreamnarsError(
        f"{name}: this is a table, with the columns {listed(columns)}. Say what a row means, "
        f"for example: {shlex.join(example + (['--time', time] if time else []))}"
    )


class Table:
    """`head` is its first lines. A fault that would spoil every row raises `StreamnarsError`."""

    def __init__(self, name: str, layout: Layout, head: Sequence[Line]) -> None:
        self._name = name
        self._layout = layout
        self._times = layout.times()
        texts = [text for text in _texts(head) if text and not text.startswith("```")]
        self._json = any(text.startswith("{") for text in texts[:2])
        self._keys = _keys(texts[0]) if texts else []
        self._noted = False
        if texts and _JSON_ARRAY.fullmatch(texts[0]):
            raise StreamnarsError(
                f"{name}: this is a JSON array; put each object on a line, as jq -c '.[]' does"
            )

    def survey(self, batches: Iterable[list[Line]]) -> None:
        """Read ahead until a row has been taken and the order of the dates is known."""
        refused: tuple[int, InputError] | None = None
        unclear: tuple[int, InputError] | None = None
        refusals, taken = 0, False
        for number, item in chain.from_iterable(self._reports(batches)):
            if isinstance(item, Unsettled):
                unclear, taken = unclear or (number, item), True
            elif isinstance(item, Ambiguous):
                raise self._fatal(number, item.message)
            elif isinstance(item, InputError):
                refused, refusals = refused or (number, item), refusals + 1
            else:
                taken = True
            if (taken and not self._times.undecided) or (not taken and refusals >= _HOPELESS):
                break
        if unclear and self._times.undecided:
            raise self._fatal(unclear[0], unclear[1].message)
        if refused and not taken:
            keys = f". The first row has: {listed(self._keys)}" if self._keys else ""
            raise self._fatal(refused[0], f"no row can be read: {refused[1].message}{keys}")

    def read(self, batches: Iterable[list[Line]]) -> Iterator[Reports]:
        for reports in self._reports(batches):
            for number, item in reports:
                if isinstance(item, Ambiguous):
                    raise self._fatal(number, item.message)
            yield reports

    def _reports(self, batches: Iterable[list[Line]]) -> Iterator[Reports]:
        layout, times = self._layout, self._times
        times.rewind()
        reader = Objects(layout.columns) if self._json else Delimited(layout.columns)
        for lines in chain(batches, [None]):
            reports: Reports = []
            try:
                for number, cells in reader.rows(lines or [], lines is None):
                    try:
                        if isinstance(cells, InputError):
                            raise cells
                        if not self._noted:
                            self._note_points(number, cells)
                        for report in layout.reports(cells, times):
                            reports.append((number, report))
                    except InputError as error:
                        reports.append((number, error))
            except Unreadable as error:
                raise StreamnarsError(f"{self._name}: {error.message}") from None
            yield reports

    def _note_points(self, number: int, cells: Cells) -> None:
        """Data frames save a column of whole numbers so, once one of its cells is empty."""
        self._noted = True
        for name in self._layout.atoms:
            if _WHOLE_WITH_POINT.fullmatch(cell := cells[name]):
                note = f"{name} is {cell}, which is not the same atom as {cell[:-2]}"
                print(harmless(f"{self._name}:{number}: note: {note}"), file=sys.stderr)

    def _fatal(self, number: int, message: str) -> StreamnarsError:
        return StreamnarsError(f"{self._name}:{number}: {message}")
