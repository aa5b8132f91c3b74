"""Which columns of a table say what."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, tzinfo

from streamnars.errors import InputError
from streamnars.records import Tell
from streamnars.replay.tables.template import Sentence, Text
from streamnars.replay.tables.times import Times, check_format

# A row's cells, by the names that the options give them. One that is missing is empty.
Cells = Mapping[str, str]


class Layout:
    """`time`, `context`, `source` and `evidence` are each a column's name, or a template.

    With `skip_empty`, a statement that needs an empty cell is passed over, and is no error.
    """

    def __init__(
        self,
        templates: Sequence[str],
        *,
        time: str | None = None,
        context: str | None = None,
        source: str | None = None,
        evidence: str | None = None,
        facts: bool = False,
        skip_empty: bool = False,
        time_format: str | None = None,
        time_zone: tzinfo = UTC,
    ) -> None:
        check_format(time_format)
        self._sentences = [Sentence(template) for template in templates]
        self._time, self._context, self._source, self._evidence = fields = [
            None if option is None else Text.of_option(option)
            for option in (time, context, source, evidence)
        ]
        self._event = not facts
        self._skip_empty = skip_empty
        self._time_format = time_format
        self._time_zone = time_zone
        self.atoms = _unique(name for each in self._sentences for name in each.columns)
        self.columns = _unique([*self.atoms, *(name for f in fields if f for name in f.columns)])

    def times(self) -> Times:
        """A reader for the times of one table."""
        return Times(self._time_format, self._time_zone)

    def reports(self, cells: Cells, times: Times) -> list[Tell]:
        """What one row tells. If anything is wrong with it, it tells nothing."""
        sentences = self._sentences if all(cells.values()) else self._complete(cells)
        if not sentences:
            return []
        time = times.seconds(self._time.fill(cells)) if self._time else None
        context = self._context.fill(cells) if self._context else None
        source = self._source.fill(cells) or None if self._source else None
        evidence = self._evidence.fill(cells) if self._evidence else None
        return [
            Tell(
                sentence.fill(cells),
                sentence.report.frequency,
                sentence.report.confidence,
                evidence=evidence,
                source=source,
                event=self._event,
                context=context,
                time=time,
            )
            for sentence in sentences
        ]

    def _complete(self, cells: Cells) -> list[Sentence]:
        """The sentences that a row with empty cells can fill. It may lack a source."""
        sentences = [
            sentence
            for sentence in self._sentences
            if not self._skip_empty or all(cells[name] for name in sentence.columns)
        ]
        for sentence in sentences:
            _require(sentence, cells, "--template needs it; --skip-empty passes over such rows")
            _require(self._time, cells, "--time needs it")
            _require(self._context, cells, "--context needs it")
            _require(self._evidence, cells, "--evidence needs it")
        return sentences


def _require(text: Text | Sentence | None, cells: Cells, reason: str) -> None:
    for name in text.columns if text else ():
        if not cells[name]:
            raise InputError(f"there is no value for {name!r}, and {reason}")


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def matching(name: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that are `name`, or failing that, differ only in case and spacing."""
    names = list(names)
    plain = _plain(name)
    return [n for n in names if n == name] or [n for n in names if _plain(n) == plain]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def listed(names: Iterable[str]) -> str:
    """Names for a message."""
    shown = [name[:40] for name in names if name]
    return ", ".join(shown[:30]) + (", ..." if len(shown) > 30 else "")
