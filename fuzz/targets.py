"""What must hold of any input at all. Each target takes bytes, and raises if it finds a fault."""

import contextlib
from pathlib import Path

from streamnars import InputError, Reasoner, load_config
from streamnars.protocol.lines import decode, encode
from streamnars.records import Ask, Rules, Think
from streamnars.terms import canonical

_SMALL = load_config(None, {"memory.concepts": 8, "question.cycles": 300})
_MOST_CYCLES = 300


def _check_error(error, text):
    assert error.message
    assert error.column is None or 1 <= error.column <= len(text) + 1


def narsese(data):
    """A text is refused with a place and a cause, or has a spelling that parses to itself."""
    text = data.decode(errors="surrogateescape")
    try:
        spelled = canonical(text)
    except InputError as error:
        _check_error(error, text)
    else:
        assert canonical(spelled) == spelled


def _decoded(data):
    for line in data.decode(errors="replace").split("\n"):
        try:
            record = decode(line)
        except InputError as error:
            _check_error(error, line)
        else:
            if record is not None:
                yield record


def records(data):
    """Each line is refused with a cause, or is a record that a journal gives back unchanged."""
    for record in _decoded(data):
        with contextlib.suppress(InputError):
            assert decode(encode(record).decode()) == record


def streams(data):
    """A reasoner takes each record or refuses it, and ends in a state that can be restored."""
    nars = Reasoner(_SMALL)
    for record in _decoded(data):
        if isinstance(record, Ask | Rules | Think):
            record.cycles = record.cycles and min(record.cycles, _MOST_CYCLES)
        with contextlib.suppress(InputError):
            nars.step(record)
    Reasoner(_SMALL).restore(nars.snapshot())


# Each target's file of seeds, and what parts one seed from the next.
SEEDS = {
    "narsese": ("narsese.txt", b"\n"),
    "records": ("records.txt", b"\n"),
    "streams": ("records.txt", b"\n\n"),
}


def seeds(name):
    file, separator = SEEDS[name]
    return Path(__file__).with_name(file).read_bytes().strip().split(separator)
