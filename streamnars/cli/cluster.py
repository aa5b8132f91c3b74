"""`streamnars cluster`."""

import argparse
import math
from functools import partial

import trio

from streamnars.cli.listeners import add_listeners, front_of
from streamnars.cli.valkey import add_valkey_option, require, valkey_url
from streamnars.errors import SettingsError
from streamnars.settings import Config

_MOST_SHARDS = 256


def configure(parser: argparse.ArgumentParser) -> None:
    add_listeners(parser)
    group = parser.add_argument_group("cluster")
    add_valkey_option(group)
    add = group.add_argument
    add("--name", default="default", help="of the cluster, among others in the same Valkey")
    add("--shards", type=int, metavar="N", help="fixed once the cluster exists (default: 2)")
    add(
        "--key",
        choices=("context", "source", "evidence"),
        help="the field that places a report; fixed too (default: context, else source)",
    )
    add("--ray", metavar="HOST:PORT", help='join this Ray cluster, or "auto" (default: start one)')
    add(
        "--shard-timeout",
        type=float,
        default=10.0,
        metavar="SECONDS",
        help="until questions go on without a shard that does not answer (default: 10)",
    )


def run(args: argparse.Namespace, config: Config) -> int:
    if args.shards is not None and not 1 <= args.shards <= _MOST_SHARDS:
        raise SettingsError(f"--shards must be from 1 to {_MOST_SHARDS}")
    if not 0 < args.shard_timeout < math.inf:
        raise SettingsError("--shard-timeout must be a number above 0")
    require("ray", "coredis")
    from streamnars.cluster import server
    from streamnars.cluster.actors import running_ray

    front = front_of(args, config)
    plan = server.Plan(valkey_url(args), args.name, args.shards, args.key, args.shard_timeout)
    trio.run(server.check, plan)
    with running_ray(args.ray):
        front.run(partial(server.live, front, args.changes, plan))
    return 0
