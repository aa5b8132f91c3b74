"""`streamnars serve`."""

import argparse
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

from streamnars.cli.listeners import add_listeners, front_of
from streamnars.cli.valkey import add_valkey_option, require, valkey_url
from streamnars.daemon import server
from streamnars.daemon.front import Inlet
from streamnars.errors import SettingsError
from streamnars.journal.store import default_directory
from streamnars.settings import Config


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
    stream = parser.add_argument_group("reading a Valkey stream (needs the extra `cluster`)")
    stream.add_argument("--stream", metavar="KEY", help="take input from this stream too")
    add_valkey_option(stream)
    stream.add_argument("--group", default="streamnars", help="the consumer group to read in")
    stream.add_argument("--consumer", default="daemon", help="this daemon's name in that group")


def run(args: argparse.Namespace, config: Config) -> int:
    front = front_of(args, config)
    state = None if args.ephemeral else args.state or default_directory()
    live = partial(server.live, front, args.changes, state, args.record)
    if args.stream is None:
        if args.valkey is not None:
            raise SettingsError("--valkey needs --stream, to say what to read there")
        front.run(partial(live, ()))
    else:
        front.run(partial(_consume, args, live))
    return 0


async def _consume(
    args: argparse.Namespace, live: Callable[[Sequence[Inlet]], Awaitable[None]]
) -> None:
    if args.ephemeral:
        raise SettingsError("--stream needs state: it acknowledges an entry once that is stored")
    require("coredis")
    from streamnars.daemon.consumer import Consumer, Membership
    from streamnars.daemon.valkey import open_valkey

    async with open_valkey(valkey_url(args)) as valkey:
        consumer = Consumer(valkey, Membership(args.stream, args.group, args.consumer))
        await consumer.join()
        await live([consumer.run])
