"""The rows of a CSV or TSV file. Its header is the first line with all the columns named."""

import csv
from collections.abc import Iterator, Sequence
from typing import Final

from streamnars import limits
from streamnars.errors import InputError, suggest
from streamnars.protocol.splitter import Line
from streamnars.replay.tables.layout import Cells, listed, matching

Row = tuple[int, Cells | InputError]

DELIMITERS: Final = ",\t;|"
TITLE_LINES: Final = 100


class Unreadable(InputError):
    """The fault is in the table as a whole, and not in one row."""


def cells_of(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def widest(line: str) -> list[str]:
    """The cells of a line, by the delimiter that gives the most."""
    return max((cells_of(line, delimiter) for delimiter in DELIMITERS), key=len)


class Delimited:
    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = columns
        self._titles: list[Line] = []
        self._header: list[str] = []
        self._delimiter = ","
        self._places: list[tuple[str, int]] = []
        self._open: list[Line] = []  # a row whose quoted cell goes on in the next batch

    def rows(self, lines: list[Line], last: bool) -> Iterator[Row]:
        if not self._header:
            lines = self._after_header(lines, last)
        lines, self._open = self._open + lines, []
        at = 0
        while at < len(lines):
            number, line = lines[at]
            try:
                if isinstance(line, InputError):
                    raise line
                if '"' not in line:
                    cells, used = line.split(self._delimiter), 1
                elif quoted := self._quoted(lines, at, last):
                    cells, used = quoted
                else:
                    self._open = lines[at:]
                    return
                named = self._named(cells)
                if named is not None:
                    yield number, named
                at += used
            except InputError as error:
                yield number, error
                at += 1

    def _quoted(self, lines: list[Line], start: int, last: bool) -> tuple[list[str], int] | None:
        """The cells of the row at `start` and its number of lines, or None if more must come."""
        exhausted = False

        def texts() -> Iterator[str]:
            nonlocal exhausted
            room = limits.LINE_BYTES
            for at in range(start, len(lines)):
                text = lines[at][1]
                if isinstance(text, InputError) or room < 0:
                    return
                room -= len(text) + 1
                yield text.rstrip(" ") + "\n"
            exhausted = True

        reader = csv.reader(texts(), delimiter=self._delimiter, skipinitialspace=True, strict=True)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            if exhausted and not last:
                return None
            raise InputError(
                'a cell starts with a quote, but does not end with one; inside it, write ""'
            ) from None

    def _named(self, cells: list[str]) -> Cells | None:
        """None for an empty row, and for the header again, as in files joined by `cat`."""
        size, width = len(cells), len(self._header)
        if size != width:
            if not "".join(cells).strip():
                return None
            if "".join(cells[width:]).strip() or any(at >= size for _, at in self._places):
                advice = f"; quote a cell that holds {self._delimiter!r}" if size > width else ""
                raise InputError(f"the header has {width} cells, and this row {size}{advice}")
        named = {name: cells[at].strip() for name, at in self._places}
        name, at = self._places[0]
        if not named[name] or named[name] == self._header[at]:
            stripped = [cell.strip() for cell in cells]
            if not any(stripped) or stripped[:width] == self._header:
                return None
        return named

    def _after_header(self, lines: list[Line], last: bool) -> list[Line]:
        for at, (number, line) in enumerate(lines):
            if isinstance(line, str) and self._take_header(line):
                return lines[at + 1 :]
            self._titles.append((number, line))
            if len(self._titles) >= TITLE_LINES:
                raise self._no_header()
        if last:
            raise self._no_header()
        return []

    def _take_header(self, line: str) -> bool:
        splits = [(cells_of(line, delimiter), delimiter) for delimiter in DELIMITERS]
        for header, delimiter in sorted(splits, key=lambda split: -len(split[0])):
            found = [matching(name, header) for name in self._columns]
            if all(found):
                for name, same in zip(self._columns, found, strict=True):
                    if len(same) > 1:
                        raise Unreadable(f"{len(same)} columns are named {name!r}; rename one")
                while not header[-1]:
                    header.pop()
                self._header, self._delimiter = header, delimiter
                self._places = [
                    (name, header.index(same[0]))
                    for name, same in zip(self._columns, found, strict=True)
                ]
                return True
        return False

    def _no_header(self) -> Unreadable:
        def nearness(header: list[str]) -> tuple[int, int]:
            return sum(bool(matching(name, header)) for name in self._columns), len(header)

        headers = [widest(line) for _, line in self._titles if isinstance(line, str)]
        header = max(headers, key=nearness, default=[])
        unread = next((line for _, line in self._titles if isinstance(line, InputError)), None)
        if unread is not None:
            return Unreadable(f"no header was found: {unread.message}")
        name = next(name for name in self._columns if not matching(name, header))
        return Unreadable(
            f"there is no column {name!r}; {suggest(name, header or [''])} "
            f"The header seems to be: {listed(header)}"
        )
