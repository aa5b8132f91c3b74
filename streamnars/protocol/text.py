"""Outputs as text for a person to read."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import IO, Any

import attrs

from streamnars.errors import span
from streamnars.records import Ack, Answer, Answers, Decision, Derived, Error, Output, Surprise, Why

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"

# Numbers line up after statements as wide as this; a wider one pushes only its own.
_ALIGNED = 60
_PREMISES_SHOWN = 8
_TENSES: dict[str | None, str] = {"now": " :|:", "past": " :\\:", "future": " :/:"}
# Times from 1973 to 5138 are shown as dates. Smaller ones are ticks, or seconds from a start.
_DATES_S = (1e8, 1e11)
# Control characters, line separators, surrogates and the marks that reorder a line.
_HARMFUL = {
    code: ascii(chr(code))[1:-1]
    for first, last in (
        (0x00, 0x1F),
        (0x7F, 0x9F),
        (0x2028, 0x202E),
        (0x2066, 0x2069),
        (0xD800, 0xDFFF),
    )
    for code in range(first, last + 1)
}


def harmless(text: str) -> str:
    """`text` with everything that a terminal would act on spelled out as an escape."""
    return text if text.isprintable() else text.translate(_HARMFUL)


def wants_colour(stream: IO[Any]) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour and text else text


def amount(value: float) -> str:
    """An amount of evidence, to two decimals, without hiding a small one."""
    return f"{value:.2g}" if 0 < value < 0.1 else f"{value:.2f}".rstrip("0").rstrip(".")


def share(value: float, places: int = 2) -> str:
    """A number from 0 to 1, with more places where fewer would round it to 0 or 1."""
    while 0 < value < 1 and places < 6 and round(value, places) in (0, 1):
        places += 1
    edge = 10.0**-places
    return f"{min(value, 1 - edge) if value < 1 else value:.{places}f}"


def moment(time_s: float) -> str:
    if _DATES_S[0] <= time_s < _DATES_S[1]:
        return datetime.fromtimestamp(time_s, UTC).strftime("%Y-%m-%d %H:%M:%SZ")
    return f"t={time_s:.3f}".rstrip("0").rstrip(".")


def width(text: str) -> int:
    """The columns that `text` takes on a terminal."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.category(char) in ("Mn", "Cf") for char in text)


def render(output: Output, colour: bool = False) -> str:
    """Whole lines, each with its ending. An acknowledgement has none."""
    match output:
        case Answers():
            return _answers(output, colour)
        case Error():
            return _error(output, colour)
        case Derived():
            return _derived(output, colour)
        case Surprise():
            return _surprise(output, colour)
        case Decision():
            return _decision(output, colour)
        case Ack():
            return ""
    return _fields(output, colour)


# A row is a label, a frequency, a confidence and a remark.
_Row = tuple[str, float, float, str]


def _answers(reply: Answers, colour: bool) -> str:
    notes = [] if reply.id is None else [f"[{harmless(str(reply.id))}]"]
    notes.append(f"{reply.reason}{_place(reply.context, reply.time)}")
    question = "what comes next" if reply.question == "?next" else harmless(reply.question)
    heading = paint(f"{question}?{_TENSES.get(reply.tense, '')}", BOLD, colour)
    lines = [f"{heading}  {paint(' '.join(notes), DIM, colour)}"]
    lines += _table([row for answer in reply for row in _rows(answer)], colour)
    if not reply.answers:
        lines.append(paint("  nothing known", DIM, colour))
    if not reply.complete:
        lines.append(paint("  the work budget ran out; more cycles may find more", YELLOW, colour))
    return "\n".join(lines) + "\n"


def _place(context: str | None, time: float) -> str:
    return ("" if context is None else f" in {harmless(context)}") + f" at {moment(time)}"


def _surprise(surprise: Surprise, colour: bool) -> str:
    verb = "did not follow" if surprise.kind == "missing" else "seldom comes next after"
    what = harmless(f"{surprise.statement} {verb} {surprise.condition}")
    heading = paint("surprise", YELLOW, colour) + _place(surprise.context, surprise.time)
    return _block(f"{heading}: {what}", surprise.link, colour)


def _decision(decision: Decision, colour: bool) -> str:
    purpose = "for" if decision.reason == "goal" else "to explore, for"
    given = "" if decision.condition is None else f", given {decision.condition}"
    what = harmless(f"{decision.statement} {purpose} {decision.goal}{given}")
    heading = paint(f"{decision.type} {decision.execution}", CYAN, colour)
    return _block(
        f"{heading}{_place(decision.context, decision.time)}: {what}", decision.link, colour
    )


def _block(heading: str, link: Answer | None, colour: bool) -> str:
    rows = [] if link is None else list(_rows(link))
    return "\n".join([heading, *_table(rows, colour)]) + "\n"


def _rows(answer: Answer) -> Iterator[_Row]:
    why = answer.why
    if answer.positive is None or answer.negative is None:
        remark = "by definition"
    else:
        remark = f"{amount(answer.positive)} for, {amount(answer.negative)} against"
    if answer.delay is not None:
        remark += f"; after {span(answer.delay)}"
    if answer.base_rate is not None:
        remark += f"; base rate {share(answer.base_rate)}"
    if answer.occurred is not None:
        remark += f"; as of {moment(answer.occurred)}"
    if why is not None:
        remark += f"; {_grounds(why)}"
    yield harmless(answer.statement), answer.frequency, answer.confidence, remark
    if why is not None:
        yield from _branches(why, "")


def _branches(step: Why, indent: str) -> Iterator[_Row]:
    shown = step.premises[:_PREMISES_SHOWN]
    for place, premise in enumerate(shown, 1):
        fork, stem = ("└─ ", "   ") if place == len(shown) else ("├─ ", "│  ")
        label = indent + fork + harmless(premise.statement)
        yield label, premise.frequency, premise.confidence, _grounds(premise)
        yield from _branches(premise, indent + stem)


def _grounds(step: Why) -> str:
    words = "told" if step.rule == "evidence" else step.rule
    if step.sources:
        words += f" by {', '.join(step.sources)}"
    if step.evidence:
        words += f" as {', '.join(step.evidence)}"
    # The last premise may stand for many that the record itself left out.
    unseen = [p.omitted if p.rule == "instances" else 1 for p in step.premises[_PREMISES_SHOWN:]]
    if step.omitted or unseen:
        words += f" ({step.omitted + sum(unseen)} not shown)"
    return harmless(words)


def _table(rows: Sequence[_Row], colour: bool) -> Iterator[str]:
    widths = [width(row[0]) for row in rows]
    column = max((each for each in widths if each <= _ALIGNED), default=0)
    for (label, frequency, confidence, remark), used in zip(rows, widths, strict=True):
        truth = _truth(frequency, confidence, colour)
        yield f"  {label}{' ' * (column - used)}  {truth}  {paint(remark, DIM, colour)}"


def _truth(frequency: float, confidence: float, colour: bool) -> str:
    tone = GREEN if frequency > 0.6 else RED if frequency < 0.4 else YELLOW
    return f"f={paint(share(frequency), tone, colour)} c={paint(share(confidence), CYAN, colour)}"


def _derived(derived: Derived, colour: bool) -> str:
    parts = [paint("derived", DIM, colour), harmless(derived.statement + derived.punctuation)]
    if derived.frequency is not None and derived.confidence is not None:
        parts.append(_truth(derived.frequency, derived.confidence, colour))
    return "  ".join([*parts, paint(derived.rule, DIM, colour)]) + "\n"


def _error(error: Error, colour: bool) -> str:
    place = "".join(f"{p}:" for p in (error.file, error.line, error.column) if p is not None)
    where = paint(harmless(place), BOLD, colour) + " " if place else ""
    request = "" if error.id is None else f" [{error.id}]"
    return f"{where}{paint('error:', RED, colour)} {harmless(error.message + request)}\n"


def _fields(output: Any, colour: bool) -> str:
    """Any other output, such as the counters: its fields by name, five to a line."""
    fields = {k: v for k, v in attrs.asdict(output).items() if v is not None}
    notes = [f"[{fields.pop('id')}]"] if "id" in fields else []
    notes += [f"at {moment(fields.pop('time'))}"] if "time" in fields else []
    cells = [harmless(f"{name} {value}") for name, value in fields.items()]
    size = max(map(len, cells), default=0) + 2
    lines = [f"{paint(output.type, BOLD, colour)}  {paint(harmless(' '.join(notes)), DIM, colour)}"]
    for start in range(0, len(cells), 5):
        lines.append("  " + "".join(cell.ljust(size) for cell in cells[start : start + 5]))
    return "".join(line.rstrip() + "\n" for line in lines)
