"""What a daemon refuses although the reasoner would take it."""

from streamnars.errors import InputError
from streamnars.limits import LINE_BYTES
from streamnars.protocol.lines import encode
from streamnars.records import (
    Ask,
    Operation,
    Peek,
    Predict,
    Record,
    Reset,
    Rules,
    Stats,
    Subscribe,
    Think,
    Unwatch,
    Watch,
)
from streamnars.runtime.interface import NOT_STORED
from streamnars.runtime.standing import Standing, after
from streamnars.settings import Config

# These leave memory as it is, and are not journaled.
PASSIVE = (Peek, Watch, Unwatch, Stats, Rules, Subscribe)
# These may be stepped twice, and without a journal, at no harm to the evidence.
READING = (Ask, Predict, *PASSIVE)
# These are stepped again when a session sends them again. An offer ends with its connection.
REPEATABLE = (Operation, *READING)


def most_cycles(config: Config) -> int:
    return max(config.serve.cycles, config.question.cycles)


def admit(record: Record, standing: Standing, config: Config, refusal: str | None) -> bytes:
    """The record's line for the journal, or InputError."""
    if refusal is not None and not isinstance(record, READING):
        raise InputError(NOT_STORED + refusal)
    check(record, standing, config)
    line = encode(record)
    if len(line) > LINE_BYTES + 1:
        raise InputError(f"as JSON, the record is longer than {LINE_BYTES} bytes")
    return line


def check(record: Record, standing: Standing, config: Config) -> None:
    if isinstance(record, (Ask, Think, Rules)):
        if (record.cycles or 0) > most_cycles(config):
            raise InputError(f"cycles must be at most {most_cycles(config)} (serve.cycles)")
        most = config.serve.watches
        if isinstance(record, Watch) and len(after(standing, record)) > most:
            raise InputError(f"a connection may have {most} watches (serve.watches)")
    elif isinstance(record, Reset) and not config.serve.allow_reset:
        raise InputError("reset is refused; serve.allow_reset turns it on")
