"""Proofs in Graphviz's DOT language. Arrows run from premises to what follows from them."""

import itertools
import textwrap
from collections.abc import Iterable, Iterator
from typing import Final

from streamnars.page.pruning import pruned
from streamnars.protocol.text import amount, harmless, share
from streamnars.records import Why

_STEPS: Final = 500
_PREMISES: Final = 6
_COLUMNS: Final = 60
_LINES: Final = 12  # of one statement or one list of names; Graphviz refuses very long labels


def dot(proofs: Iterable[Why]) -> str:
    numbers = itertools.count()
    lines = [
        "rankdir=BT",
        'node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11, margin=0.15]',
    ]
    for proof in proofs:
        lines += _step(pruned(proof, _STEPS, _PREMISES), next(numbers), numbers)
    return "digraph proof {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _step(step: Why, number: int, numbers: Iterator[int]) -> Iterator[str]:
    told = step.rule == "evidence"
    if step.positive is None or step.negative is None:
        weight = "by definition"
    else:
        weight = f"{amount(step.positive)} for, {amount(step.negative)} against"
    label = _label(
        step.statement,
        f"f={share(step.frequency)} c={share(step.confidence)}, {weight}",
        "told" if told else step.rule,
        "sources: " + ", ".join(step.sources) if step.sources else "",
        "evidence: " + ", ".join(step.evidence) if step.evidence else "",
        f"{step.omitted} not shown" if step.omitted else "",
    )
    yield f'n{number} [label="{label}", fillcolor="{"#e3f4ea" if told else "#e6edfc"}"]'
    for premise in step.premises:
        below = next(numbers)
        yield from _step(premise, below, numbers)
        yield f"n{below} -> n{number}"


def _label(*parts: str) -> str:
    """Graphviz reads backslashes and character entities even inside quotes."""
    return "\\n".join(
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        for part in parts
        for line in textwrap.wrap(
            harmless(part), _COLUMNS, max_lines=_LINES, break_on_hyphens=False
        )
    )
