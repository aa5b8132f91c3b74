"""`streamnars compare`"""

import argparse
import sys
from importlib.util import find_spec

from streamnars.cli.options import add_logs, check_target, mention_disorder, reading
from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError, StreamnarsError
from streamnars.formalisms.comparison import Comparer
from streamnars.formalisms.held import Statement
from streamnars.formalisms.table import render_table
from streamnars.protocol.text import wants_colour
from streamnars.records import Error
from streamnars.replay import Player, Printer, note, open_logs
from streamnars.settings import Config


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    parser.add_argument(
        "--statement", required=True, metavar="S", help='such as "<raven --> black>"'
    )
    parser.add_argument(
        "--plot", metavar="FILE", help="draw each theory as evidence comes: .png, .svg or .pdf"
    )


def run(args: argparse.Namespace, config: Config) -> int:
    try:
        statement = Statement(args.statement.rstrip(" .?"))
    except InputError as error:
        raise StreamnarsError(f"--statement: {error}") from None
    if args.plot:
        if find_spec("matplotlib") is None:
            raise StreamnarsError("--plot needs matplotlib: pip install 'streamnars[plot]'")
        from streamnars.formalisms import plot

        plot.check_format(args.plot)
        check_target(args.plot, args.files)
    reasoner = Reasoner(config)
    comparer = Comparer(reasoner, statement)
    with (
        open_logs(args.files, reading(args)) as logs,
        Printer(args.format, logs, progress=not args.no_progress) as printer,
    ):
        observe = comparer.observe if args.plot else None
        player = Player(reasoner, printer, observe=observe, shown=Error)
        player.play(logs)
    if args.plot:
        plot.save_plot(comparer.history(), args.plot)
    evidence = comparer.evidence()
    rows = [*comparer.compare(evidence), comparer.inferred()]
    if args.format == "jsonl":
        for row in rows:
            printer.write(row)
    else:
        sys.stdout.write(render_table(evidence, rows, wants_colour(sys.stdout)))
    if not evidence.total and evidence.definition is None:
        note("no report or instance is held on this statement")
    if forgotten := reasoner.statistics().forgotten:
        note(
            f"{forgotten} statements were forgotten to age or to memory.concepts, and do not count"
        )
    mention_disorder(args, reasoner.statistics().late)
    return 1 if player.errors else 0
