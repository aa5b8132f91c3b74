"""A comparison as a table for a person to read."""

from collections.abc import Sequence
from itertools import groupby

from streamnars.formalisms.base import TWO_NUMBER, Evidence
from streamnars.formalisms.comparison import Comparison
from streamnars.protocol.text import BOLD, CYAN, DIM, amount, harmless, paint

_CELLS = 21


def render_table(evidence: Evidence, rows: Sequence[Comparison], colour: bool = False) -> str:
    summary = f"{amount(evidence.positive)} for, {amount(evidence.negative)} against"
    if evidence.definition is not None:
        summary += ", and a definition, which is no observation"
    lines = [f"{paint(harmless(rows[0].statement), BOLD, colour)}  {summary}"]
    size = max(len(row.formalism) for row in rows)
    for family, members in groupby(rows, key=lambda row: row.family):
        heading = f"{family:{size + 2}}  lower  point  upper  0{'1':>{_CELLS - 1}}"
        lines += ["", paint(heading, DIM, colour)]
        for row in members:
            ends = (row.lower, row.upper) if family == TWO_NUMBER else (None, None)
            numbers = "  ".join(map(_number, (ends[0], row.point, ends[1])))
            scale = paint(_scale(row), CYAN, colour)
            lines.append(f"  {row.formalism:{size}}  {numbers}  {scale}  {row.note}")
    return "\n".join(lines) + "\n"


def _number(value: float | None) -> str:
    return " " * 5 if value is None else f"{value:.3f}"


def _scale(row: Comparison) -> str:
    cells = ["·"] * _CELLS
    if row.point is not None:
        lower, point, upper = (round(x * (_CELLS - 1)) for x in (row.lower, row.point, row.upper))
        cells[lower : upper + 1] = "━" * (upper + 1 - lower)
        cells[point] = "●"
    return "".join(cells)
