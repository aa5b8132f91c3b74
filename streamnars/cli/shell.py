"""`streamnars shell`. Each dialect imports only what it needs, so as to start quickly."""

import argparse

from streamnars.cli.token import add_token_option
from streamnars.errors import SettingsError
from streamnars.settings import Config


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--connect", metavar="ADDRESS", help="use a daemon: HOST:PORT, or a Unix socket's path"
    )
    add_token_option(parser)
    parser.add_argument("--tls-ca", metavar="FILE", help="use TLS, trusting this PEM certificate")
    parser.add_argument(
        "--dialect",
        choices=("narsese", "ona"),
        default="narsese",
        help="ona speaks the shell protocol of OpenNARS for Applications",
    )


def run(args: argparse.Namespace, config: Config) -> int:
    if args.dialect == "narsese":
        from streamnars.cli.talk import talk

        return talk(args, config)
    if args.connect is not None:
        raise SettingsError("--dialect ona has a reasoner of its own, and cannot --connect")
    from streamnars.cli.ona import converse

    return converse(args.changes)
