"""`streamnars export` and `streamnars import`."""

import argparse
import sys
import time
from itertools import chain
from pathlib import Path

from streamnars.errors import InputError
from streamnars.journal.exchange import Importer
from streamnars.journal.store import Store, default_directory, load
from streamnars.protocol.lines import encode
from streamnars.replay import Printer, open_logs
from streamnars.replay.items import decoded
from streamnars.runtime.feed import refusal
from streamnars.settings import Config
from streamnars.settings.load import Changes


def configure(parser: argparse.ArgumentParser) -> None:
    if parser.prog.endswith("import"):
        parser.add_argument(
            "file",
            metavar="FILE",
            help='Narsese or JSON lines, plain or gzip; "-" is standard input',
        )
    parser.add_argument(
        "--state", type=Path, metavar="DIR", help="the state, if not the daemon's default"
    )


def run(args: argparse.Namespace, config: Config) -> int:
    directory = args.state or default_directory()
    if args.command == "import":
        return _import(args.file, directory, args.changes)
    sys.stdout.buffer.writelines(map(encode, load(directory, args.changes).export()))
    return 0


def _import(file: str, directory: Path, changes: Changes) -> int:
    with open_logs([file]) as (log,), Store(directory) as store, Printer("text") as printer:
        state = store.recover(changes)
        reasoner = state.reasoner
        forgotten = reasoner.statistics().forgotten
        importer, status = Importer(reasoner, time.time()), 0
        for number, line in chain.from_iterable(log.batches()):
            record = None
            try:
                if isinstance(item := decoded(line), InputError):
                    raise item
                if (record := item) is not None:
                    importer.take(record)
            except InputError as error:
                printer.write(refusal(error, record, number, log.name))
                status = 1
        store.replace(reasoner, state.sessions)
    summary = f"{importer.taken} imported"
    if importer.skipped:
        summary += f"; {importer.skipped} skipped, which might repeat evidence already held"
    if forgotten := reasoner.statistics().forgotten - forgotten:
        summary += f"; {forgotten} statements forgotten, for age or to stay in memory.concepts"
    print(summary, file=sys.stderr)
    return status
