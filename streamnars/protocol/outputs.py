"""Output records as JSON lines, both ways."""

from functools import cache
from typing import Any

import attrs
import msgspec

from streamnars import records
from streamnars.errors import StreamnarsError
from streamnars.records import Output

_encode_json = msgspec.json.Encoder().encode


def encode_output(output: Output) -> bytes:
    """A JSON line, with its ending. Fields at their default are left out."""
    return _encode_json(_fill({"type": output.type}, output)) + b"\n"


def decode_output(line: bytes) -> Output:
    """The record on a line that `encode_output` wrote. Fields it does not know are skipped."""
    try:
        return _decoders()[_decode_tag(line).type].decode(line)
    except (msgspec.DecodeError, ValueError, KeyError, RecursionError):
        raise StreamnarsError(f"not an output of streamnars: {line[:80]!r}") from None


def _fill(fields: dict[str, object], record: Any) -> dict[str, object]:
    for name, default in _defaults(record.__class__):
        value = getattr(record, name)
        if value != default:
            fields[name] = value if type(value) in _SCALARS else _plain(value)
    return fields


_SCALARS = frozenset({str, float, int, bool, type(None)})


def _plain(value: Any) -> object:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return _fill({}, value) if attrs.has(type(value)) else value


@cache
def _defaults(kind: type) -> list[tuple[str, object]]:
    """With the id first, where a reader looks for it."""
    fields = sorted(attrs.fields(kind), key=lambda field: field.name != "id")
    return [(field.name, field.default) for field in fields]


class _Tag(msgspec.Struct):
    type: str


_decode_tag = msgspec.json.Decoder(_Tag).decode


@cache
def _decoders() -> dict[str, msgspec.json.Decoder[Output]]:
    return {
        kind.type: msgspec.json.Decoder(kind)
        for kind in vars(records).values()
        if isinstance(kind, type) and issubclass(kind, Output) and kind is not Output
    }
