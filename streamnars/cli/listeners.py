"""The options that `serve` and `cluster` share: where to listen, and whom to let in."""

import argparse
from pathlib import Path

import attrs

from streamnars.cli.token import add_token_option, find_token
from streamnars.client.address import HTTP_PORT, LINE_PORT, Endpoint
from streamnars.daemon.front import Front
from streamnars.daemon.sockets import DEFAULT, Listener
from streamnars.settings import Config

_KINDS = {
    "tcp": ("HOST:PORT", "the line protocol"),
    "unix": ("PATH", "the line protocol, for this user alone"),
    "udp": ("HOST:PORT", "evidence that needs no reply"),
    "http": ("HOST:PORT", "the HTTP API"),
}


def add_listeners(parser: argparse.ArgumentParser) -> None:
    listeners = parser.add_argument_group(
        "listeners",
        f"Each may repeat. With none: --tcp 127.0.0.1:{LINE_PORT} --http 127.0.0.1:{HTTP_PORT}",
    )
    for kind, (metavar, about) in _KINDS.items():
        listeners.add_argument(
            f"--{kind}", action="append", default=[], metavar=metavar, help=about
        )
    security = parser.add_argument_group("security")
    add_token_option(security)
    security.add_argument("--tls-cert", metavar="FILE", help="a PEM certificate chain")
    security.add_argument("--tls-key", metavar="FILE", help="its PEM private key")


def front_of(args: argparse.Namespace, config: Config) -> Front:
    listeners = [
        Listener(kind, Path(text) if kind == "unix" else Endpoint.parse(text))
        for kind in _KINDS
        for text in getattr(args, kind)
    ]
    settings = attrs.evolve(
        config.serve,
        token=find_token(args, config),
        tls_certificate=args.tls_cert or config.serve.tls_certificate,
        tls_key=args.tls_key or config.serve.tls_key,
    )
    return Front(listeners or DEFAULT, settings)
