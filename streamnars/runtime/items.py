"""What a Python program hands over, as items for the feed."""

from collections.abc import AsyncIterable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from numbers import Integral, Real
from time import perf_counter
from typing import Any

import trio

from streamnars.errors import InputError
from streamnars.limits import LINE_BYTES
from streamnars.protocol.lines import from_fields
from streamnars.protocol.splitter import Splitter
from streamnars.records import Record
from streamnars.runtime.engine import SLICE_S
from streamnars.runtime.feed import Item

BATCH_ITEMS = 1_000
_SURELY_SHORT = LINE_BYTES // 4  # characters, at four bytes each


def to_record(fields: dict[Any, Any]) -> Record:
    """The record with these fields. Numbers may be of any type, and `time` a datetime."""
    try:
        return from_fields(fields)
    except (InputError, TypeError):
        return from_fields({str(name): _plain(name, value) for name, value in fields.items()})


def _plain(name: object, value: object) -> object:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    raise InputError(f"{name} cannot be of type {type(value).__name__}")


def gather(items: list[Item], given: object) -> None:
    """Append a line, a record, a mapping, or a list or tuple of those."""
    for each in given if isinstance(given, list | tuple) else (given,):
        if isinstance(each, str):
            line = each.rstrip("\r\n")
            if len(line) <= _SURELY_SHORT and line.isprintable():
                items.append(line)
            else:
                items += split(each.encode(errors="surrogatepass"))
        elif isinstance(each, Record):
            items.append(each)
        elif isinstance(each, Mapping):
            try:
                items.append(to_record(dict(each)))
            except InputError as error:
                items.append(error)
        elif isinstance(each, bytes | bytearray):
            items += split(bytes(each)) or [""]
        else:
            kind = type(each).__name__
            items.append(InputError(f"expected a line, a record or a dict, not {kind}"))


def split(text: bytes) -> list[Item]:
    """The lines of a whole text."""
    splitter = Splitter()
    return [line for _, line in splitter.feed(text) + splitter.close()]


class Reader:
    """Takes from a channel or an iterable all that it has ready, as one batch."""

    def __init__(self, source: AsyncIterable[Any] | Iterable[Any]) -> None:
        if isinstance(source, str | bytes | Mapping):
            source = [source]
        self._source = source
        self._stream = aiter(source) if isinstance(source, AsyncIterable) else None
        self._iterator = iter(() if isinstance(source, AsyncIterable) else source)

    async def take(self) -> list[Item] | None:
        """The next items, or None at the end."""
        items: list[Item] = []
        if self._stream is None:
            await trio.lowlevel.checkpoint()
            deadline = perf_counter() + SLICE_S
            for given in self._iterator:
                gather(items, given)
                if len(items) >= BATCH_ITEMS or perf_counter() > deadline:
                    return items
            return items or None
        try:
            gather(items, await anext(self._stream))
        except StopAsyncIteration:
            return None
        if isinstance(self._source, trio.MemoryReceiveChannel):
            with suppress(trio.WouldBlock, trio.EndOfChannel):
                while len(items) < BATCH_ITEMS:
                    gather(items, self._source.receive_nowait())
        return items
