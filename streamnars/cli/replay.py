"""`streamnars replay`"""

import argparse
import math
import sys

from streamnars.cli.options import add_logs
from streamnars.control.reasoner import Reasoner
from streamnars.records import Tick
from streamnars.replay import Player, Printer, open_logs
from streamnars.settings import Config


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    parser.add_argument("--derivations", action="store_true", help="print every conclusion")
    parser.add_argument(
        "--speed",
        type=_speed,
        metavar="FACTOR",
        help="follow the records' times: 1 is real time, 60 a minute a second (default: no waits)",
    )
    parser.add_argument("--load", metavar="DIR", help="start from the state in this directory")
    parser.add_argument("--save", metavar="DIR", help="at the end, replace the state there")


def run(args: argparse.Namespace, config: Config) -> int:
    if args.load or args.save:
        from streamnars.journal.store import Store, load, save
    with open_logs(args.files) as logs:
        if args.load:
            # Unless told otherwise, keep the settings that the state has: its budget above all.
            settings = config if args.config or args.set else None
            reasoner = load(args.load, settings, derivations=args.derivations)
            reasoner.step(Tick(live=False))
        else:
            reasoner = Reasoner(config, derivations=args.derivations)
        if args.save:
            # Learn now, and not after a long run, that it is in use or cannot be written.
            with Store(args.save) as store:
                store.survey()
        with Printer(args.format, logs, progress=not args.no_progress) as printer:
            player = Player(reasoner, printer, speed=args.speed)
            player.play(logs)
    if args.speed and not player.paced:
        print("streamnars: no record had a time, so --speed did nothing", file=sys.stderr)
    if args.save:
        save(reasoner, args.save)
    return 1 if player.errors else 0


def _speed(text: str) -> float:
    try:
        speed = float(text.removesuffix("x"))
    except ValueError:
        speed = math.nan
    if not 0 < speed < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return speed
