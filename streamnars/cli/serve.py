"""`streamnars serve`."""

import argparse
from functools import partial
from pathlib import Path

from streamnars.cli.listeners import add_listeners, front_of
from streamnars.daemon import server
from streamnars.journal.store import default_directory
from streamnars.settings import Config
from streamnars.settings.load import load_changes


def configure(parser: argparse.ArgumentParser) -> None:
    add_listeners(parser)
    state = parser.add_mutually_exclusive_group()
    state.add_argument(
        "--state",
        type=Path,
        metavar="DIR",
        help="keep state here, not in the user's data directory",
    )
    state.add_argument("--ephemeral", action="store_true", help="keep no state")
    parser.add_argument("--record", type=Path, metavar="FILE", help="write a log for replay")


def run(args: argparse.Namespace, config: Config) -> int:
    front = front_of(args, config)
    state = None if args.ephemeral else args.state or default_directory()
    changes = load_changes(args.config, dict(args.set))
    front.run(partial(server.live, front, changes, state, args.record, ()))
    return 0
