"""Options that the commands that read logs share."""

import argparse
import os
from collections.abc import Iterable
from datetime import UTC, tzinfo

import webencodings

from streamnars.errors import StreamnarsError
from streamnars.replay import Reading, note

_OF_TABLES = ("time", "context", "source", "evidence", "facts", "skip_empty", "time_format")


def add_logs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help='Narsese, JSON lines or a table, plain or gzip; "-" is standard input',
    )
    parser.add_argument(
        "--format", choices=("text", "jsonl"), default="text", help="of the output (default: text)"
    )
    parser.add_argument("--sort", action="store_true", help="put each log in time order first")
    parser.add_argument(
        "--encoding",
        type=_encoding,
        default="utf-8",
        metavar="NAME",
        help="of logs without a byte order mark, such as cp1252 (default: utf-8)",
    )
    parser.add_argument(
        "--no-progress", action="store_true", help="show no progress bar on a terminal"
    )
    add = parser.add_argument_group(
        "tables",
        "CSV, TSV and other programs' JSON lines. A COLUMN is a name, a path into JSON such as "
        "host.name, or a template such as '${date} ${time}'.",
    ).add_argument
    add(
        "--template",
        action="append",
        metavar="STATEMENT",
        help="what a row says, such as '<${host} --> [${status}]>'; may be repeated",
    )
    add("--time", metavar="COLUMN", help="when it happened")
    add("--context", metavar="COLUMN", help="the host, case or user whose events belong together")
    add("--source", metavar="COLUMN", help="who reported it")
    add("--evidence", metavar="COLUMN", help="the row's id: told again, it counts once")
    add("--facts", action="store_true", help="rows are timeless facts, and not events")
    add("--skip-empty", action="store_true", help="pass over a statement whose cell is empty")
    add(
        "--time-format",
        metavar="FORMAT",
        help="dmy, mdy or ymd for dates; s, ms, us, ns or excel for numbers; or a strptime pattern",
    )
    add("--time-zone", type=_zone, metavar="ZONE", help="of times that name none (default: UTC)")


def reading(args: argparse.Namespace) -> Reading:
    """How the options of `add_logs` say that logs are to be read."""
    given = {name: getattr(args, name) for name in _OF_TABLES}
    if not args.template:
        for name, value in (*given.items(), ("time_zone", args.time_zone)):
            if value:
                raise StreamnarsError(
                    f"--{name.replace('_', '-')} is for tables, and needs --template, "
                    "such as '<${host} --> [${status}]>'"
                )
        return Reading(None, args.encoding, args.sort)
    if args.time is None and (args.sort or args.time_format or args.time_zone):
        raise StreamnarsError("name the column of the times with --time")
    if args.facts and args.context:
        raise StreamnarsError("--context is for events, and --facts makes rows timeless")
    from streamnars.replay.tables.layout import Layout

    layout = Layout(args.template, time_zone=args.time_zone or UTC, **given)
    return Reading(layout, args.encoding, args.sort)


def mention_disorder(args: argparse.Namespace, late: int) -> None:
    """Say so if what was learned about time is not what the logs hold."""
    if late:
        note(
            f"{late} events came out of time order and were left out, so what was "
            "learned is incomplete; add --sort, or for a stream --set temporal.lateness=SECONDS"
        )
    if args.template and not args.facts and args.time is None:
        note("with no --time, each row was taken as one second after the row before")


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


def _encoding(name: str) -> str:
    if webencodings.lookup(name) is None:
        raise argparse.ArgumentTypeError(f"{name!r} is not known; try cp1252, latin1 or utf-16le")
    return name


def _zone(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise argparse.ArgumentTypeError(f"{name!r} is no zone, such as Europe/Paris") from None
