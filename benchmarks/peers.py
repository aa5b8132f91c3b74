"""Input rate, questions answered and peak memory beside other reasoners, by whole-process CPU.

A peer is a command that reads Narsese on standard input, runs a cycle for each line, prints
"Answer: STATEMENT. ..." for each answer, and exits at the end of its input.
"""

import argparse
import random
import re
import shlex
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import _process
from _daemon import COMMAND
from _streams import alerts, event, has_learned, line

STATS = line("stats", id="stats")
LINKS = line("ask", "<?a =/> ?b>", id="links")


def sightings(count, chance):
    """Kinds and traits of 20,000 things, a few much reported, and a deep question every 1,000."""
    lines = [f"<kind{kind} --> kind{(kind - 1) // 4}>." for kind in range(1, 200)]
    for number in range(len(lines), count):
        thing = int(20_000 * chance.random() ** 2)
        kind = 50 + thing % 150
        asked = number % 1_000 == 0
        trait = f"trait{(kind + chance.randrange(3)) % 60}"
        lines.append(
            f"<thing{thing} --> {f'kind{kind}' if asked or chance.random() < 0.5 else trait}>."
        )
        if asked:
            lines.append(line("ask", f"<thing{thing} --> kind0>"))
    return lines


def floor_s(lines):
    """What it costs only to take the lines apart and count them."""
    statement, seen = re.compile(r"<(\S+) --> (\S+)>"), Counter()
    start = time.process_time()
    for text in lines:
        if found := statement.match(text):
            seen[found.groups()] += 1
    return time.process_time() - start


def play(command, lines):
    """The cost of a command that is given these lines, and what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        given, printed = Path(folder, "given"), Path(folder, "printed")
        with given.open("w", encoding="utf-8") as file:
            file.writelines(f"{text}\n" for text in lines)
        return _process.run(command, given, printed), printed.read_bytes().splitlines()


def replay(lines):
    # Imported late: the process that starts a command loads this file, and must stay small.
    from streamnars.protocol.outputs import decode_output

    cost, printed = play([*COMMAND, "replay", "-", "--format", "jsonl"], lines)
    return cost, [decode_output(each) for each in printed]


def as_narsese(lines):
    """The reports and questions among the lines, without times and contexts, which peers lack."""
    from streamnars.protocol.lines import decode
    from streamnars.records import Ask, Tell
    from streamnars.terms import canonical

    for record in map(decode, lines):
        if isinstance(record, Tell):
            given = (record.frequency, record.confidence)
            frequency, confidence = (
                d if g is None else g for g, d in zip(given, (1, 0.9), strict=True)
            )
            truth = "" if given == (None, None) else f" %{frequency};{confidence}%"
            yield f"{canonical(record.statement)}.{' :|:' * record.event}{truth}"
        elif isinstance(record, Ask):
            yield f"{canonical(record.statement)}?"


def _row(name, lines, cost, remark):
    rate = len(lines) / cost.cpu_s
    print(
        f"{name:11}{len(lines):9,} lines{rate:10,.0f}/s{cost.peak_mb:7,.0f} MB  {remark}",
        flush=True,
    )
    return rate


def _answered(lines, answered):
    asked = {text[:-1] for text in lines if text.endswith("?")}
    return f"{len(asked & answered)}/{len(asked)} questions answered" if asked else "no questions"


def beside(peers, lines, rate):
    for name, count, command in peers:
        given = list(as_narsese(lines[: int(count)]))
        cost, printed = play(shlex.split(command), ["*volume=0", *given])
        found = (re.match(rb"Answer: (.*?)\.(?: |$)", each) for each in printed)
        answered = _answered(given, {each[1].decode() for each in found if each})
        _row(
            name, given, cost, f"{answered}; ours is {rate * cost.cpu_s / len(given):,.1f}x as fast"
        )


def reports(args, chance):
    if args.log:
        lines = Path(args.log).read_text("utf-8").splitlines()
    else:
        lines = sightings(args.lines or 100_000, chance)
    cost, outputs = min((replay([*lines, STATS]) for _ in range(3)), key=lambda run: run[0])
    answered = {each.question for each in outputs if each.type == "answer" and each.answers}
    derived = next(each for each in reversed(outputs) if each.type == "stats").derivations
    remark = (
        f"{_answered(list(as_narsese(lines)), answered)}, {derived / len(lines):.1f} derivations "
        f"a line, {cost.cpu_s / min(floor_s(lines) for _ in range(5)):.0f}x the floor"
    )
    beside(args.peer, lines, _row("streamnars", lines, cost, remark))
    return True


def events(args, chance):
    lines, share = alerts(args.lines or 100_000, chance)
    cost, outputs = replay([*lines, LINKS])
    links = next(each for each in outputs if each.type == "answer")
    best = f"{links[0].statement} f={links[0].frequency:.4f}" if links else "none"
    rate = _row("streamnars", lines, cost, f"best link {best}; true share {share:.4f}")
    beside(args.peer, lines, rate)
    return has_learned(links, share)


def contexts(args, chance):
    """Each host comes once: its disk fills, it may crash, and it is never heard of again."""
    most, right, peaks = args.lines or 1_000_000, True, []
    for count in (most // 4, most):
        happened = [(number, f"h{number}", "diskfull") for number in range(count)]
        happened += [
            (at + 9.5, host, "crash") for at, host, _ in happened if chance.random() < 0.75
        ]
        lines = [event(*each) for each in sorted(happened)]
        cost, outputs = replay([*lines, event(count + 100, "last", "quiet"), LINKS, STATS])
        share, (links, stats) = len(lines) / count - 1, outputs[-2:]
        right &= has_learned(links, share)
        peaks.append(cost.peak_mb)
        _row("streamnars", lines, cost, f"{count:,} contexts, of which {stats.contexts:,} are held")
    print(f"four times the contexts take {peaks[1] / peaks[0]:.2f}x the memory")
    return right


def main():
    streams = {stream.__name__: stream for stream in (reports, events, contexts)}
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("stream", choices=streams, nargs="?", default="reports")
    add("--log", metavar="FILE", help="the reports: Narsese or JSON lines (default: made up)")
    add("--lines", type=int, metavar="N", help="how many lines, or contexts, to make up")
    add(
        "--peer",
        nargs=3,
        action="append",
        default=[],
        metavar=("NAME", "LINES", "COMMAND"),
        help="also run this on the first LINES of the stream; may be repeated",
    )
    add("--seed", type=int, default=random.randrange(1_000_000), help="default: a fresh one")
    args = parser.parse_args()
    print(f"seed {args.seed}")
    right = streams[args.stream](args, random.Random(args.seed))
    sys.exit(0 if right else "the planted link was not learned")


if __name__ == "__main__":
    main()
