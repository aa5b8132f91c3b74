"""`streamnars shell` in its own dialect."""

import argparse
import ssl
import sys
from contextlib import AbstractAsyncContextManager

import trio

from streamnars.cli.token import find_token
from streamnars.client import connect
from streamnars.client.shell import Shell
from streamnars.errors import SettingsError
from streamnars.journal.snapshot import reasoning_settings
from streamnars.protocol.text import render, wants_colour
from streamnars.records import Output
from streamnars.replay import Printer
from streamnars.runtime.embedded import open_reasoner
from streamnars.runtime.interface import Nars
from streamnars.settings import Config


def talk(args: argparse.Namespace, config: Config) -> int:
    return trio.run(_talk, _open(args, config), args.connect is None)


def _open(args: argparse.Namespace, config: Config) -> AbstractAsyncContextManager[Nars]:
    if args.connect is None:
        return open_reasoner(config)
    if reasoning_settings(config) != reasoning_settings(Config()) and args.set:
        raise SettingsError("a daemon has its own settings; --set cannot change them")
    try:
        tls = ssl.create_default_context(cafile=args.tls_ca) if args.tls_ca else None
    except OSError as error:
        raise SettingsError(f"cannot use {args.tls_ca} for TLS: {error.strerror}") from None
    return connect(args.connect, token=find_token(args, config), tls=tls)


async def _talk(reasoner: AbstractAsyncContextManager[Nars], alone: bool) -> int:
    printer, colour = Printer("text"), wants_colour(sys.stdout)

    def above_prompt(output: Output) -> None:
        sys.stdout.write(render(output, colour))

    def at_once(output: Output) -> None:
        printer.write(output)
        printer.flush()

    async with reasoner as nars:
        if sys.stdin.isatty() and sys.stdout.isatty():
            await Shell(nars, above_prompt, alone).converse()
            return 0
        shell = Shell(nars, at_once, alone)
        await shell.follow()
        return 1 if shell.errors else 0
