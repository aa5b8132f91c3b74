"""The option that names a Valkey server, and the extra that talks to it."""

import argparse
import os
from importlib.util import find_spec

from streamnars.errors import StreamnarsError

_VARIABLE = "STREAMNARS_VALKEY"
_DEFAULT = "redis://127.0.0.1:6379"


def add_valkey_option(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--valkey",
        metavar="URL",
        help=f"a Valkey or Redis server; put one with a password in {_VARIABLE} "
        f"(default: {_DEFAULT})",
    )


def valkey_url(args: argparse.Namespace) -> str:
    return str(args.valkey or os.environ.get(_VARIABLE, _DEFAULT))


def require(*modules: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise StreamnarsError(f"this needs {' and '.join(missing)}: install the extra `cluster`")
