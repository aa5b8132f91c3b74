"""The command line.

A command is a module with `configure(parser)` and `run(args, config)`, which returns the exit
status. Only the module of the command in use is imported.
"""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from typing import NamedTuple

from streamnars._version import VERSION
from streamnars.collector import tune_collector
from streamnars.errors import StreamnarsError


class _Command(NamedTuple):
    module: str
    summary: str
    logs: bool = True  # setting up the log takes a tenth of a second


_COMMANDS = {
    "replay": _Command("replay", "run logs of reports and questions", logs=False),
    "serve": _Command("serve", "run the reasoner as a daemon"),
    "shell": _Command("shell", "talk to a reasoner, a line at a time"),
    "cluster": _Command("cluster", "run shards on Ray behind one gateway"),
    "compare": _Command("compare", "weigh a log's evidence by each theory of evidence", logs=False),
    "export": _Command("state", "write out the evidence in stored state"),
    "import": _Command("state", "add evidence to stored state"),
}

# Status 1 is a command's own: it ran to the end, but refused some of its input.
_FAILED, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _abandon_output()
        return _BROKEN_PIPE
    except StreamnarsError as error:
        return _fail(str(error))
    except OSError as error:
        _abandon_output()
        cause = error.strerror or str(error)
        return _fail(f"{error.filename}: {cause}" if error.filename else cause)
    finally:
        gc.freeze()  # or leaving would take all of memory apart first
    return status


def _run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="streamnars", description="A streaming reasoner built on Non-Axiomatic Logic."
    )
    parser.add_argument("--version", action="store_true", help="show the version and the build")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, command in _COMMANDS.items():
        options = commands.add_parser(name, help=command.summary, description=command.summary)
        if argv and argv[0] == name:
            module = import_module(f"streamnars.cli.{command.module}")
            module.configure(options)
            _add_settings(options)
    args = parser.parse_args(argv)
    if args.version:
        print(f"streamnars {VERSION} ({_build()})")
        return 0
    if args.command is None:
        parser.print_help(sys.stderr)
        return _FAILED

    from streamnars.settings import Config
    from streamnars.settings.load import load_changes

    # Kept apart as well, for the commands that lay them over stored settings.
    args.changes = load_changes(args.config, dict(args.set))
    config = args.changes(Config())
    if _COMMANDS[args.command].logs:
        from streamnars.cli.logs import configure_logs

        configure_logs()
    tune_collector()
    status: int = module.run(args, config)
    return status


def _add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    group.add_argument("--config", metavar="FILE.toml", help="read settings from this file")
    group.add_argument(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="KEY=VALUE",
        help="override one setting, such as logic.k=2; may be repeated",
    )


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return key.strip(), value.strip()


def _build() -> str:
    core = find_spec("streamnars.control.reasoner")
    return "compiled" if core and isinstance(core.loader, ExtensionFileLoader) else "interpreted"


def _abandon_output() -> None:
    """Keep the interpreter from failing once more when it flushes standard output at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> int:
    from streamnars.protocol.text import harmless

    print(f"streamnars: {harmless(message)}", file=sys.stderr)
    return _FAILED
