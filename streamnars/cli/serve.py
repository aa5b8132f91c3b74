"""`streamnars serve`."""

import argparse
from pathlib import Path

import attrs

from streamnars.cli.token import add_token_option, find_token
from streamnars.client.address import HTTP_PORT, LINE_PORT, Endpoint
from streamnars.daemon import server
from streamnars.daemon.sockets import DEFAULT, Listener
from streamnars.journal.store import default_directory
from streamnars.settings import Config


def configure(parser: argparse.ArgumentParser) -> None:
    listeners = parser.add_argument_group(
        "listeners",
        f"Each may repeat. With none: --tcp 127.0.0.1:{LINE_PORT} --http 127.0.0.1:{HTTP_PORT}",
    )
    for kind, metavar, about in (
        ("tcp", "HOST:PORT", "the line protocol"),
        ("unix", "PATH", "the line protocol, for this user alone"),
        ("udp", "HOST:PORT", "evidence that needs no reply"),
        ("http", "HOST:PORT", "the HTTP API"),
    ):
        listeners.add_argument(
            f"--{kind}", action="append", default=[], metavar=metavar, help=about
        )
    state = parser.add_mutually_exclusive_group()
    state.add_argument(
        "--state",
        type=Path,
        metavar="DIR",
        help="keep state here, not in the user's data directory",
    )
    state.add_argument("--ephemeral", action="store_true", help="keep no state")
    parser.add_argument("--record", type=Path, metavar="FILE", help="write a log for replay")
    security = parser.add_argument_group("security")
    add_token_option(security)
    security.add_argument("--tls-cert", metavar="FILE", help="a PEM certificate chain")
    security.add_argument("--tls-key", metavar="FILE", help="its PEM private key")


def run(args: argparse.Namespace, config: Config) -> int:
    listeners = [
        Listener(kind, Path(text) if kind == "unix" else Endpoint.parse(text))
        for kind in ("tcp", "unix", "udp", "http")
        for text in getattr(args, kind)
    ]
    settings = attrs.evolve(
        config.serve,
        token=find_token(args, config),
        tls_certificate=args.tls_cert or config.serve.tls_certificate,
        tls_key=args.tls_key or config.serve.tls_key,
    )
    state = None if args.ephemeral else args.state or default_directory()
    server.run(attrs.evolve(config, serve=settings), listeners or DEFAULT, state, args.record)
    return 0
