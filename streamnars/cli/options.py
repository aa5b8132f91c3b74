"""Options that the commands that read logs share."""

import argparse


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
