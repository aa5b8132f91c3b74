"""Text with `${column}` in it, filled from a row."""

import re
from collections.abc import Mapping
from typing import Final

from streamnars.errors import InputError, StreamnarsError
from streamnars.protocol.lines import decode
from streamnars.records import Tell
from streamnars.terms import canonical, quote
from streamnars.terms.spelling import NAME, QUOTED, composed, unquote

_HOLE: Final = re.compile(r"\$\{([^{}]+)\}")
_WORD: Final = re.compile(f"{QUOTED.pattern}|{NAME.pattern}", re.DOTALL)


class Text:
    """Fixed pieces with cells between them."""

    def __init__(self, template: str) -> None:
        first, *rest = _HOLE.split(template)
        self.columns: list[str] = rest[::2]
        self._first = first
        self._rest = list(zip(self.columns, rest[1::2], strict=True))

    @classmethod
    def of_option(cls, value: str) -> "Text":
        """An option names one column, or is a template."""
        return cls(value if _HOLE.search(value) else "${" + value + "}")

    def fill(self, cells: Mapping[str, str]) -> str:
        text = self._first
        for column, after in self._rest:
            text += cells[column] + after
        return composed(text)


class Sentence:
    """A statement, with or without a truth, in which no cell can be more than one atom.

    A name or a quoted text that holds a `${column}` is filled first and quoted whole.

    >>> Sentence("<host_${id} --> [${status}]>").fill({"id": "7", "status": "a] ==> [b"})
    '<host_7 --> ["a] ==> [b"]>'
    """

    def __init__(self, template: str) -> None:
        # With letters in the place of each hole, the parser's columns are the template's.
        sample = _HOLE.sub(lambda hole: "x" * len(hole[0]), template)
        self.report = _report(sample, template)
        self._atoms: list[tuple[str, Text]] = []
        done, end = 0, len(self.report.statement)
        for word in _WORD.finditer(sample, 0, end):
            spelled = template[word.start() : word.end()]
            if _HOLE.search(spelled):
                name = unquote(spelled[1:-1]) if spelled.startswith('"') else spelled
                self._atoms.append((template[done : word.start()], Text(name)))
                done = word.end()
        self._last = template[done:end]
        self.columns = [column for _, atom in self._atoms for column in atom.columns]

    def fill(self, cells: Mapping[str, str]) -> str:
        text = ""
        for before, atom in self._atoms:
            text += before + quote(atom.fill(cells))
        return text + self._last


def _report(sample: str, template: str) -> Tell:
    try:
        if sample == template:
            raise InputError("it names no ${column}; in a shell, put it in single quotes")
        has_mark = sample.rstrip().endswith((".", "%")) or ">." in sample
        report = decode(sample) if has_mark else Tell(sample)
        if not isinstance(report, Tell):
            raise InputError("it must be a statement")
        canonical(report.statement)
    except InputError as error:
        raise StreamnarsError(f"--template {template!r}: {error}") from None
    return report
