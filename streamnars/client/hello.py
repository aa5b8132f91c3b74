"""The optional first line of a connection, which gives a token or names a session."""

from typing import Annotated, Literal

import msgspec

from streamnars.errors import InputError
from streamnars.limits import NAME_LENGTH
from streamnars.records import RequestId


class Hello(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, frozen=True):
    """In a session the lines that follow are numbered, starting from `next`."""

    op: Literal["hello"]
    token: str | None = None
    session: Annotated[str, msgspec.Meta(min_length=1, max_length=NAME_LENGTH)] | None = None
    next: Annotated[int, msgspec.Meta(ge=-(2**53), le=2**53)] = 1
    id: RequestId | None = None

    def encode(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


class _Any(msgspec.Struct):
    op: object = None


def read_hello(line: object) -> Hello | None:
    """The hello on a line, or None if the line is anything else."""
    try:
        if not isinstance(line, str) or msgspec.json.decode(line, type=_Any).op != "hello":
            return None
    except (msgspec.DecodeError, RecursionError):
        return None
    try:
        return msgspec.json.decode(line, type=Hello)
    except msgspec.DecodeError as error:
        raise InputError(f"bad hello: {error}") from None
