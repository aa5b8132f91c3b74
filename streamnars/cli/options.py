"""Options and checks that the commands that read logs share."""

import argparse
import os
from collections.abc import Iterable

from streamnars.errors import StreamnarsError


def add_logs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help='Narsese or JSON lines, plain or gzip; "-" is standard input',
    )
    parser.add_argument(
        "--format", choices=("text", "jsonl"), default="text", help="of the output (default: text)"
    )
    parser.add_argument(
        "--no-progress", action="store_true", help="show no progress bar on a terminal"
    )


def check_target(path: str, logs: Iterable[str]) -> None:
    """Refuse now, and not after a long run, a file that must not or cannot be written."""
    folder = os.path.dirname(path) or "."
    if os.path.isdir(path):
        raise StreamnarsError(f"{path}: is a directory; name a file")
    if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        raise StreamnarsError(f"{path}: {folder} is not a directory that can be written")
    if os.path.exists(path) and any(
        os.path.exists(log) and os.path.samefile(path, log) for log in logs
    ):
        raise StreamnarsError(f"{path}: is one of the logs, and would be overwritten")
