"""The token, which is kept off the command line, where other users could read it."""

import argparse
import os
import re
from pathlib import Path

from streamnars.client.address import TOKEN_VARIABLE
from streamnars.errors import SettingsError
from streamnars.settings import Config


def add_token_option(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--token-file", type=Path, metavar="FILE", help=f"read the token here, not {TOKEN_VARIABLE}"
    )


def find_token(args: argparse.Namespace, config: Config) -> str | None:
    """The token from the file, or else the settings, or else the environment."""
    if args.token_file is not None:
        origin, token = args.token_file, args.token_file.read_text("utf-8-sig", "replace")
    elif config.serve.token is not None:
        origin, token = "serve.token", config.serve.token
    elif TOKEN_VARIABLE in os.environ:
        origin, token = TOKEN_VARIABLE, os.environ[TOKEN_VARIABLE]
    else:
        return None
    # An empty one is more likely a secret that failed to load than a wish for no token.
    if not re.fullmatch(r"[!-~]{1,1024}", token.strip()):
        raise SettingsError(f"{origin}: a token is 1 to 1024 ASCII characters, with no spaces")
    return str(token.strip())
