"""Time each feature through each interface, at a usual size and at ten times that.

Costs are the CPU time of the process that reasons. The exit status is 1 if an answer is wrong.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import _workloads
from _daemon import COMMAND
from _interfaces import DURABLE, INTERFACES

MOST_OF_CORE = {"async": 1.3, "tcp": 2.0}
MOST_GROWTH = 1.5
MOST_START_S = 0.3


class Figure(NamedTuple):
    """The cost and the derivations are for each input."""

    cost_s: float
    derivations: float
    marks: list[bool]


def _counters(outputs):
    return next(output for output in reversed(outputs) if output.type == "stats")


def stream(work, interface, state):
    with closing(interface(work.settings, state)) as session:
        before = _counters(session.feed(work.before)[1])
        spent_s, outputs = session.feed(work.lines, work.standing)
        derived = _counters(outputs).derivations - before.derivations
        outputs += session.feed(work.after)[1]
    return Figure(spent_s / len(work.lines), derived / len(work.lines), work.marks(outputs))


def restart(work, interface, state, clean):
    """Stopping and starting again, beyond what an empty start costs, for each report stored."""
    with closing(interface(work.settings, state)) as first:
        derived = _counters(first.feed(work.before)[1]).derivations
        stop_s = first.stop() if clean else 0.0
    with closing(interface(work.settings, state)) as second:
        _, outputs = second.feed(work.lines)
    spent_s = stop_s + second.start_s - first.start_s
    return Figure(spent_s / len(work.before), derived / len(work.before), work.marks(outputs))


FEATURES = {
    **{make.__name__: (make, stream, INTERFACES) for make in _workloads.STREAMS},
    "snapshot": (_workloads.stored, partial(restart, clean=True), INTERFACES),
    "recovery": (_workloads.stored, partial(restart, clean=False), DURABLE),
}


def measure(feature, interfaces, size, seed, repeats):
    """The cheapest run through each interface. They take turns, so that all meet the same noise."""
    make, timed, possible = FEATURES[feature]
    work = make(size, random.Random(seed))
    runs = {name: [] for name in interfaces if name in possible}
    for _ in range(repeats):
        for name, figures in runs.items():
            with tempfile.TemporaryDirectory() as folder:
                figures.append(timed(work, INTERFACES[name], Path(folder, "state")))
    return {
        name: min(figures)._replace(marks=min((each.marks for each in figures), key=sum))
        for name, figures in runs.items()
    }


def _ratio(figure, base, most):
    if base is None or base is figure:
        return ""
    ratio = figure.cost_s / base.cost_s
    return f"{ratio:.2f}{'!' if most and ratio > most else ' '}"


def report(feature, args):
    """Print a row for each size and interface. Return whether every answer was right."""
    usual, right = None, True
    for size in args.sizes:
        repeats = args.repeats or (1 if usual else 3)
        figures = measure(feature, args.interfaces, size, args.seed, repeats)
        usual = usual or figures
        for name, figure in figures.items():
            print(
                f"{feature:11}{name:7}{size:9,}{1 / figure.cost_s:10,.0f}"
                f"{figure.derivations:13.1f}{f'{sum(figure.marks)}/{len(figure.marks)}':>13}"
                f"{_ratio(figure, figures.get('core'), MOST_OF_CORE.get(name)):>9}"
                f"{_ratio(figure, usual[name], MOST_GROWTH):>8}",
                flush=True,
            )
            right &= all(figure.marks)
    return right


def first_answer(repeats):
    """Wall seconds from starting `replay` to reading its first answer."""
    command, waits = [*COMMAND, "replay", "-"], []
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as replay:
            replay.stdin.write(b"<robin --> bird>.\n<bird --> animal>.\n<robin --> animal>?\n")
            replay.stdin.flush()
            right = any(b"c=0.81" in reply for reply in replay.stdout)
            waits.append(time.perf_counter() - start)
    wait_s = statistics.median(waits)
    print(f"start to first answer: {wait_s:.3f} s{'!' if wait_s > MOST_START_S else ''}")
    return right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add, features = parser.add_argument, [*FEATURES, "start"]
    add("--features", nargs="+", choices=features, default=features)
    add("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    add("--sizes", nargs="+", type=int, default=[10_000, 100_000], metavar="N")
    add("--repeats", type=int, metavar="N", help="default: 3 at the first size, and then 1")
    add("--seed", type=int, default=random.randrange(1_000_000), help="default: a fresh one")
    args = parser.parse_args()
    version = subprocess.check_output([*COMMAND, "--version"], text=True).strip()
    print(f"{version}, seed {args.seed}; ! marks a ratio or a time beyond its goal")
    print(
        f"{'size':>27}{'inputs/s':>10}{'derivations':>13}{'right':>13}{'of core':>9}{'growth':>8}"
    )
    wrong = [
        name
        for name in args.features
        if not (first_answer(args.repeats or 9) if name == "start" else report(name, args))
    ]
    sys.exit(f"wrong answers in: {', '.join(wrong)}" if wrong else 0)


if __name__ == "__main__":
    main()
