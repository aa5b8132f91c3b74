"""Requests as records, and errors as responses."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from streamnars.daemon.context import Context
from streamnars.daemon.lines import CHUNK_BYTES
from streamnars.errors import InputError
from streamnars.protocol.lines import decode
from streamnars.protocol.outputs import encode_output
from streamnars.protocol.splitter import Splitter
from streamnars.records import Error, Record, Subscribe, Watch
from streamnars.runtime.feed import Item
from streamnars.runtime.items import BATCH_ITEMS, split

BODY_BYTES = 8_000_000
HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
JSON = "application/json"
_FLAGS = ("explain", "event", "desire")
_TYPED = ("limit", "cycles", *_FLAGS)  # parameters that are not text


def failure(status: int, error: Error | str, headers: Any = None) -> Response:
    body = encode_output(Error(error) if isinstance(error, str) else error)
    # If the request's body has not all come, the connection ends, and the client must know that.
    return Response(body, status, {**HEADERS, "Connection": "close", **(headers or {})}, JSON)


async def read_body(context: Context, request: Request) -> bytes:
    body = bytearray()
    with context.until_stopping():
        with trio.move_on_after(context.settings.stall_timeout):
            async for chunk in request.stream():
                body += chunk
                if len(body) > BODY_BYTES:
                    raise HTTPException(413, f"a body may have {BODY_BYTES} bytes")
            return bytes(body)
        raise HTTPException(408, "the body did not arrive in time")
    raise HTTPException(503, "the daemon is stopping")


def batches(body: bytes, media_type: str) -> Iterator[list[Item]]:
    """A body's lines, or, if it is one JSON object or array, its records."""
    whole = document(body) if media_type.lower().startswith(JSON) else None
    if isinstance(whole, dict):
        yield [_line(whole)]
    elif isinstance(whole, list):
        for start in range(0, len(whole), BATCH_ITEMS):
            yield [_line(element) for element in whole[start : start + BATCH_ITEMS]]
    else:
        splitter = Splitter()
        for start in range(0, len(body), CHUNK_BYTES):
            yield [item for _, item in splitter.feed(body[start : start + CHUNK_BYTES])]
        yield [item for _, item in splitter.close()]


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise InputError(f"the field {name[:80]!r} is given twice")
        fields[name] = value
    return fields


def document(body: bytes) -> object:
    """The one JSON value that `body` holds, however it is laid out, or else None."""
    try:
        return json.loads(body, object_pairs_hook=_unique)
    except InputError:
        raise
    except (ValueError, RecursionError):
        return None


def _line(element: object) -> Item:
    """A record, or a line in quotes, as a line. It then meets the checks that all lines do."""
    if isinstance(element, str | dict):
        text = element if isinstance(element, str) else json.dumps(element, ensure_ascii=False)
        lines = split(text.encode(errors="surrogatepass"))
        if len(lines) == 1:
            return lines[0]
    return InputError("an element must be a record, or one line in quotes")


def parameters(request: Request, repeatable: str = "") -> dict[str, Any]:
    fields = _unique([pair for pair in request.query_params.multi_items() if pair[0] != repeatable])
    for name in fields.keys() & _TYPED:
        with suppress(ValueError, RecursionError):
            fields[name] = json.loads(fields[name].lower())
    return fields | {name: bool(fields[name]) for name in _FLAGS if fields.get(name) in (0, 1)}


def record_on(line: Item) -> Record | None:
    if isinstance(line, InputError):
        raise line
    return decode(line) if isinstance(line, str) else line


def only_watches(lines: list[Item]) -> list[Item]:
    records: list[Item] = list(filter(None, map(record_on, lines)))
    if not records or not all(isinstance(record, Watch | Subscribe) for record in records):
        raise InputError("give watch or subscribe records, one a line; post others to /records")
    return records


def question(op: str, fields: dict[str, Any]) -> Item:
    if fields.get("op", op) != op:
        raise InputError(f"op must be {op} here; post other records to /records")
    return _line({**fields, "op": op})
