"""One line of input to a record, and back.

Only syntax, field names and types are checked here. The reasoner checks values, and it parses
the statement, which is passed on with its indentation so that columns match the line.
"""

import json
import math
import re
from datetime import UTC, datetime
from typing import Any, Final, get_args

import attrs
import msgspec

from streamnars import limits
from streamnars.errors import InputError, suggest
from streamnars.records import OPS, Ask, Record, Reset, Stats, Tell, Think, Want, Watch


def decode(line: str) -> Record | None:
    """The record on a line of JSON or Narsese, or None if the line asks for nothing.

    Raises InputError, with the column and the record's id where they are known.
    """
    if line.endswith(">.") and line.startswith("<") and "//" not in line and "'" not in line:
        return Tell(line[:-1])
    text = line.lstrip()
    if text.startswith("{"):
        return _from_json(line)
    if not text or text.startswith("//") or text.startswith("'"):
        return None
    if text.startswith("*"):
        return _command(text)
    if text.startswith("[") and text[1:].lstrip()[:1] in ("", "{"):
        raise InputError("this is a JSON array; write each record on a line of its own")
    if text[0].isdigit():
        cycles = _CYCLES.fullmatch(text)
        if cycles:
            return _think(cycles[1])
    return _sentence(line)


def encode(record: Record) -> bytes:
    """A JSON line, with its ending, that decodes to `record`. Defaults are left out."""
    fields: dict[str, object] = {"op": record.op}
    for name, field in _SHAPES[record.op].fields.items():
        value = getattr(record, name)
        if value is not field.default:
            if isinstance(value, float):
                # JSON would turn it into null, which reads as the default.
                if not math.isfinite(value):
                    raise InputError(f"{name} must be a finite number", None, record.id)
                value = float(value)
            fields[name] = value
    try:
        encoded: bytes = _encode_json(fields)
    except (TypeError, UnicodeEncodeError) as error:
        raise InputError(f"cannot be written as JSON: {error}", None, record.id) from None
    return encoded + b"\n"


# Narsese: [$budget$] statement mark [tense] [truth] [comment]. Every repeat is possessive, so
# that matching takes linear time.

_NUMBER: Final = r"[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?+[0-9]++)?+"
_COMMENT: Final = r"\s*+(?:(?://|').*+)?+"
_MARKS: Final = ".?!@"
_TENSES: Final[dict[str, str | None]] = {":|:": None, ":\\:": "past", ":/:": "future"}
_CYCLES: Final = re.compile(rf"([0-9]++){_COMMENT}")
_COMMAND: Final = re.compile(rf"\*(reset|stats|volume\s*+=\s*+[0-9]++){_COMMENT}")
_BUDGET: Final = re.compile(rf"\s*+\${_NUMBER}(?:;{_NUMBER}){{0,2}}\$")
# Atoms and variables hold marks too: one ends the statement only before what may follow it.
_STATEMENT: Final = re.compile(
    r"""(?:[^".?!@/]++|"(?:[^"\\]|\\.)*+"|/(?!/)|[.?!@](?!\s*+(?:$|[%:']|//|\{(?!-))))*+"""
)
# The commonest line with a truth value, which this one match reads in half the time.
_PLAIN: Final = re.compile(rf"""(<[^"'./?!@]++)\. %({_NUMBER});({_NUMBER})%""")
_TAIL: Final = re.compile(
    rf"""\s*+(?P<tense>:[^\s:]++:)?+\s*+
    (?P<truth>%\s*+({_NUMBER})\s*+(?:;\s*+({_NUMBER})\s*+%?+|%)
             |\{{\s*+({_NUMBER})(?:\s++({_NUMBER}))?+\s*+\}})?+
    {_COMMENT}""",
    re.VERBOSE,
)


def _think(digits: str) -> Think:
    if len(digits) > 20:
        raise InputError(f"cycles must be at most {limits.CYCLES}")
    return Think(int(digits))


def _command(text: str) -> Record | None:
    if text.startswith("**"):
        return Reset()
    command = _COMMAND.fullmatch(text)
    if command is None:
        word = text.split()[0][:40]
        raise InputError(f"unknown command {word!r}; there are *reset, *stats and *volume=N")
    # The volume is how much other systems print, which here is an option of the command.
    return Reset() if command[1] == "reset" else Stats() if command[1] == "stats" else None


def _sentence(line: str) -> Record:
    plain = _PLAIN.fullmatch(line)
    if plain is not None:
        statement, frequency, confidence = plain.groups()
        return Tell(statement, float(frequency), float(confidence))
    if line.endswith(">. :|:") and line.startswith("<") and "//" not in line and "'" not in line:
        return Tell(line[:-5], event=True)
    if "$" in line:
        budget = _BUDGET.match(line)
        if budget:
            line = " " * budget.end() + line[budget.end() :]
    body = _STATEMENT.match(line)
    assert body is not None
    end = body.end()
    if end == len(line) or line[end] not in _MARKS:
        end = _misplaced_mark(line[:end].rstrip() if line.startswith("//", end) else line)
    statement, mark = line[:end], line[end]
    tail = _TAIL.match(line, end + 1)
    assert tail is not None
    tense, truth, frequency, confidence, braced_frequency, braced_confidence = tail.groups()
    stop = tail.end()
    if stop < len(line):
        if truth is None and line[stop] in "%{":
            raise InputError("a truth value is written %0.9;0.8%, %0.9% or {0.9 0.8}", stop + 1)
        raise InputError("unexpected text after the sentence; a comment starts with //", stop + 1)
    if tense is not None and tense not in _TENSES:
        cause = f"{tense[:20]} is no tense; :|: is now, :\\: the past and :/: the future"
        raise InputError(cause, tail.start("tense") + 1)
    event, when = tense is not None, _TENSES.get(tense or "")
    f, c = _optional(frequency or braced_frequency), _optional(confidence or braced_confidence)
    if mark == ".":
        return Tell(statement, f, c, event=event, tense=when)
    if mark == "!":
        return Want(statement, f, c, event)
    if truth is not None:
        raise InputError("a question has no truth value", tail.start("truth") + 1)
    if mark == "@":
        return Ask(statement, desire=True)
    return Watch(statement, event=event, tense=when)


def _optional(number: str | None) -> float | None:
    return None if number is None else float(number)


def _misplaced_mark(text: str) -> int:
    """Where a mark stands that has stray text after it. Any other fault is raised."""
    from streamnars.terms import canonical

    try:
        canonical(text)
    except InputError as error:
        at = (error.column or 0) - 1
        if 0 < at < len(text) and text[at] in _MARKS:
            canonical(text[:at])
            return at
        raise
    raise InputError(
        "a sentence ends with . to tell, ? to ask or ! to want", len(text.rstrip()) + 1
    )


# JSON

_decode_json: Final = msgspec.json.Decoder().decode
_encode_json: Final = msgspec.json.Encoder().encode
_NUMERAL: Final = re.compile(_NUMBER)
_NAMES: Final = ("evidence", "source", "context")  # often a database's integer keys
_TRUTH: Final = ("frequency", "confidence", "positive", "negative", "lower", "upper")
_TYPE_NAMES: Final[dict[type, str]] = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
}


class _Field:
    def __init__(self, place: int, field: Any) -> None:
        self.place = place
        self.name: str = field.name
        self.default: object = field.default
        self.types: list[type] = [
            each for each in get_args(field.type) or [field.type] if each is not type(None)
        ]


class _Shape:
    """The fields of one kind of record."""

    def __init__(self, kind: Any) -> None:
        fields = attrs.fields(kind)
        self.kind = kind
        self.fields: dict[str, _Field] = {f.name: _Field(n, f) for n, f in enumerate(fields)}
        self.defaults: list[object] = [f.default for f in fields]
        self.required = [self.fields[f.name] for f in fields if f.default is attrs.NOTHING]


_SHAPES: Final = {op: _Shape(kind) for op, kind in OPS.items()}


def from_fields(fields: dict[str, Any]) -> Record:
    """The record for a decoded JSON object. A null counts as left out, but not in a truth."""
    try:
        op = fields.get("op")
        shape = _SHAPES.get(op) if isinstance(op, str) else None
        if shape is None:
            if isinstance(op, str):
                raise InputError(f"unknown op {op[:80]!r}; {suggest(op.lower(), OPS)}")
            raise InputError(f'a record needs an "op": one of {", ".join(OPS)}')
        # By position: keywords that come from a decoder are matched one comparison at a time.
        given = shape.defaults.copy()
        for name, value in fields.items():
            field = shape.fields.get(name)
            if field is None:
                if name != "op":
                    nearest = suggest(name.lower(), shape.fields)
                    raise InputError(f"unknown field {name[:80]!r} in {op}; {nearest}")
            elif type(value) is field.types[0]:
                given[field.place] = value
            elif value is not None:
                given[field.place] = _convert(name, value, field.types)
            elif name in _TRUTH:
                # Many programs write NaN or a missing reading so, and the default is a firm yes.
                raise InputError(f"{name} is null; give a number, or leave the field out")
        for needed in shape.required:
            if given[needed.place] is needed.default:
                raise InputError(f'{op} needs a "{needed.name}"')
    except InputError as error:
        error.id = _id_of(fields)
        raise
    record: Record = shape.kind(*given)
    return record


def _from_json(line: str) -> Record:
    try:
        fields: dict[str, Any] = _decode_json(line)
    except (ValueError, RecursionError, msgspec.DecodeError):
        strange = _inspect(line)
        raise InputError(
            "not valid JSON: half of a surrogate pair", None, _id_of(strange)
        ) from None
    # A repeated key leaves no trace but its quotes, so a line with none to spare has no such key.
    strings = len(fields)
    for value in fields.values():
        if type(value) is str:
            strings += 1
    if line.count('"') != 2 * strings:
        _inspect(line)
    return from_fields(fields)


def _inspect(line: str) -> dict[str, Any]:
    """Read a suspect line again with the slower parser, which can say what is wrong with it."""
    try:
        pairs = json.loads(line, object_pairs_hook=list)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(f"not valid JSON: {cause[0].lower()}{cause[1:]}", error.colno) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply; a record's fields are flat") from None
    except ValueError:
        raise InputError("a number has too many digits") from None
    fields = dict(pairs)
    seen: set[str] = set()
    for name, value in pairs:
        if name in seen:
            known = None if name == "id" else _id_of(fields)
            raise InputError(f"the field {name[:80]!r} is given twice", None, known)
        seen.add(name)
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"{name[:80]!r} must be a finite number", None, _id_of(fields))
    return fields


def _id_of(fields: dict[str, Any]) -> str | int | None:
    """The id to put on a refusal, if it is fit to be sent back."""
    found = fields.get("id")
    if isinstance(found, str):
        return found.encode(errors="replace").decode()
    return found if type(found) is int else None


def _convert(name: str, value: Any, types: list[type]) -> object:
    kind = type(value)
    if kind in types:
        return value
    if kind is int and float in types:
        try:
            return float(value)
        except OverflowError:
            raise InputError(f"{name} is too large") from None
    if kind is int and name in _NAMES:
        return str(value)
    if kind is float and types == [int] and value.is_integer():
        return int(value)
    if name == "time":
        return _seconds(value)
    wanted = " or ".join([_TYPE_NAMES[each] for each in types])
    raise InputError(f"{name} must be {wanted}, not {_shown(value)}")


def _seconds(value: object) -> float:
    """An ISO 8601 time. One without a zone is UTC, so that a log reads the same anywhere."""
    # Digits alone could be seconds as well as a date.
    if isinstance(value, str) and not _NUMERAL.fullmatch(value):
        try:
            moment = datetime.fromisoformat(value.strip().upper())
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except ValueError:
            pass
    raise InputError(
        "time must be seconds without quotes, or ISO 8601 such as "
        f'"2026-03-01T10:00:00Z", not {_shown(value)}'
    )


def _shown(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return json.dumps(value, ensure_ascii=False)[:80]
