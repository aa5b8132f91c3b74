"""A comparison as a picture: a panel for each theory, a row for each family. Needs matplotlib."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator

from streamnars.errors import StreamnarsError
from streamnars.formalisms.base import BINARY, ONE_NUMBER, TWO_NUMBER
from streamnars.formalisms.comparison import Comparison, Sample
from streamnars.protocol.text import harmless

# Told apart with any kind of colour blindness.
_COLOURS = {BINARY: "#D55E00", ONE_NUMBER: "#009E73", TWO_NUMBER: "#0072B2"}
_GREY = "#555555"
_COLUMNS = 6
_TITLE_LENGTH = 100
_LINEAR_RECORDS = 200


def check_format(path: str) -> None:
    known = FigureCanvasBase.get_supported_filetypes()
    if Path(path).suffix[1:].lower() not in known.keys() - {"pgf"}:  # that one runs LaTeX
        raise StreamnarsError(f"{path}: end the name with a format, such as .png, .svg or .pdf")


def save_plot(history: Sequence[Sample], path: str) -> None:
    with warnings.catch_warnings():
        # A statement may be in any script; a letter that the font lacks is drawn as a box.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        draw(history).savefig(path, dpi=110)


def draw(history: Sequence[Sample]) -> Figure:
    figure = Figure(figsize=(15, 8), layout="constrained")
    grid = figure.subplots(len(_COLOURS), _COLUMNS, sharex=True, gridspec_kw={"hspace": 0.08})
    logarithmic = _scale_records(grid[0][0], history)
    # A theory that applies only part of the time still gets its panel.
    theories = {c.formalism: c for sample in history for c in sample.comparisons}
    for row, family in zip(grid, _COLOURS, strict=True):
        members = [theory for theory in theories.values() if theory.family == family]
        for axes, theory in zip(row, members, strict=False):
            _draw_theory(axes, theory, history)
            axes.tick_params(labelleft=axes is row[0])
        for axes in row[len(members) :]:
            axes.set_axis_off()
        row[0].set_ylabel(family, color=_COLOURS[family], fontsize=13, fontweight="bold")
    _draw_key(grid[0][-1])
    _draw_amounts(grid[1][-1], history)
    title = harmless(history[-1].comparisons[0].statement)[:_TITLE_LENGTH]
    figure.suptitle(f"Degree of belief in {title}", fontsize=16, parse_math=False)
    label = "records that bear on the statement" + (" (log scale)" if logarithmic else "")
    figure.supxlabel(label, color=_GREY)
    return figure


def _scale_records(axes: Axes, history: Sequence[Sample]) -> bool:
    """Set the shared axis, and return whether it is logarithmic.

    While evidence only piles up, all that happens happens early. Once some is lost, it need not.
    """
    records = history[-1].records
    totals = [sample.positive + sample.negative for sample in history]
    logarithmic = records > _LINEAR_RECORDS and totals == sorted(totals)
    if logarithmic:
        axes.set_xscale("log")
        axes.set_xlim(1, records)
        axes.minorticks_off()
    else:
        axes.set_xlim(0, max(records, 1))
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return logarithmic


def _draw_theory(axes: Axes, theory: Comparison, history: Sequence[Sample]) -> None:
    colour, name = _COLOURS[theory.family], theory.formalism
    records = [sample.records for sample in history]
    states = [next((c for c in s.comparisons if c.formalism == name), None) for s in history]
    points = [math.nan if c is None or c.point is None else c.point for c in states]
    if theory.family == TWO_NUMBER:
        lower = [0.0 if c is None else c.lower for c in states]
        upper = [1.0 if c is None else c.upper for c in states]
        axes.fill_between(records, lower, upper, color=colour, alpha=0.22, linewidth=0)
    shares = [
        s.positive / (s.positive + s.negative) if s.positive or s.negative else math.nan
        for s in history
    ]
    steps = "steps-post" if theory.family == BINARY else "default"
    axes.plot(records, points, color=colour, linewidth=2, drawstyle=steps)
    axes.plot(records, shares, color=_GREY, linewidth=0.9, linestyle=(0, (3, 2)))
    axes.plot(records[-1:], points[-1:], "o", color=colour, markersize=5, clip_on=False)
    final = "no verdict" if math.isnan(points[-1]) else f"{points[-1]:.2f}"
    axes.set_title(final, loc="right", color=colour, fontsize=10, fontweight="bold")
    axes.set_ylim(-0.04, 1.04)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0", "", "0.5", "", "1"])
    _frame(axes, name)


def _draw_amounts(axes: Axes, history: Sequence[Sample]) -> None:
    records = [sample.records for sample in history]
    axes.set_axis_on()
    axes.plot(records, [s.positive for s in history], color="black", label="for")
    axes.plot(records, [s.negative for s in history], color="#AAAAAA", label="against")
    axes.legend(loc="upper left", frameon=False, fontsize=9)
    axes.set_ylim(bottom=0)
    axes.yaxis.tick_right()
    _frame(axes, "evidence held")


def _draw_key(axes: Axes) -> None:
    colour = _COLOURS[TWO_NUMBER]
    handles = [
        Line2D([], [], color=colour, linewidth=2, label="point"),
        Patch(color=colour, alpha=0.22, linewidth=0, label="lower to upper"),
        Line2D([], [], color=_GREY, linewidth=0.9, linestyle=(0, (3, 2)), label="observed share"),
    ]
    axes.legend(handles=handles, loc="center", frameon=False)


def _frame(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", fontsize=11)
    axes.grid(axis="y", color="#E8E8E8")
    axes.set_axisbelow(True)
    axes.tick_params(colors=_GREY, labelsize=9, length=2, labelbottom=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color("#BBBBBB")
