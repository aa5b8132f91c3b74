"""The errors that streamnars raises on purpose."""

import difflib
from collections.abc import Iterable


class StreamnarsError(Exception):
    """The base of every error whose message is written for the user."""


class InputError(StreamnarsError, ValueError):
    """A record was refused, and nothing of it was stored. `column` counts from 1."""

    def __init__(self, message: str, column: int | None = None, id: str | int | None = None):
        super().__init__(message)
        self.message = message
        self.column = column
        self.id = id

    def __str__(self) -> str:
        return self.message if self.column is None else f"column {self.column}: {self.message}"


class SettingsError(StreamnarsError, ValueError):
    """A setting is unknown, or its value is out of range."""


class StateError(StreamnarsError):
    """Stored state cannot be opened or written."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about a wrong name: the nearest right one."""
    nearest = difflib.get_close_matches(word[:80], list(known), n=1, cutoff=0.0)
    return f"did you mean {nearest[0]!r}?"


def span(seconds: float) -> str:
    """A length of time, in the unit that a person would use."""
    for unit, size in (("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{seconds:.3g} s"
