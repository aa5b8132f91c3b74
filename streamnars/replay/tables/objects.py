"""The rows of a file of JSON objects, one a line. `a.b` is the key b inside the key a."""

from collections.abc import Iterator, Sequence
from typing import Any, Final

import msgspec

from streamnars.errors import InputError
from streamnars.protocol.splitter import Line
from streamnars.replay.tables.delimited import Row
from streamnars.replay.tables.layout import matching

# A number keeps its spelling, as a cell of a CSV file does.
_decode: Final = msgspec.json.Decoder(dict[str, Any], float_hook=str).decode


def object_on(line: str) -> dict[str, Any]:
    try:
        return _decode(line)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"not a JSON object on one line ({error})") from None


def paths(fields: dict[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        if isinstance(value, dict):
            yield from (f"{key}.{path}" for path in paths(value))
        else:
            yield key


class Objects:
    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = columns

    def rows(self, lines: list[Line], last: bool) -> Iterator[Row]:
        for number, line in lines:
            try:
                if isinstance(line, InputError):
                    raise line
                if line.strip():
                    fields = object_on(line)
                    yield number, {name: _cell(fields, name) for name in self._columns}
            except InputError as error:
                yield number, error


def _cell(fields: dict[str, Any], name: str) -> str:
    value = fields[name] if name in fields else _find(fields, name)
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, dict | list):
        inside = next(iter(value), "key") if isinstance(value, dict) else 0
        raise InputError(f"{name!r} holds several values; name one, such as {name}.{inside}")
    return "" if value is None else str(value).lower()


def _find(within: object, path: str) -> object:
    """Keys may hold dots themselves, so each dot is tried as the place to go in."""
    if isinstance(within, list):
        within = {str(place): item for place, item in enumerate(within)}
    if not isinstance(within, dict):
        return None
    ends = [end for end, character in enumerate(path + ".") if character == "."]
    for loosely in (False, True):
        for end in ends:
            key = path[:end]
            keys = matching(key, within) if loosely else [key] if key in within else []
            if len(keys) == 1:
                value = within[keys[0]]
                found = value if end == len(path) else _find(value, path[end + 1 :])
                if found is not None:
                    return found
    return None
