"""A conversation with a reasoner, local or connected."""

import os
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio

from streamnars.client.shorthand import HELP, Vocabulary, expand
from streamnars.protocol.splitter import Splitter
from streamnars.records import Answers, Decision, Error, Output, Subscribe
from streamnars.runtime.feed import Item
from streamnars.runtime.interface import Link, Nars
from streamnars.runtime.items import BATCH_ITEMS, split


class Shell:
    """`show` prints an output. `errors` counts the lines refused.

    A shell that is `alone` with its reasoner also shows the surprises that only time brings.
    """

    def __init__(self, nars: Nars, show: Callable[[Output], None], alone: bool) -> None:
        self._alone = alone
        self.errors = 0
        self._nars = nars
        self._show = show
        self._vocabulary = Vocabulary()
        self._line = 1

    async def converse(self) -> None:
        """Read from the terminal, printing updates above the prompt as they come."""
        from prompt_toolkit.patch_stdout import patch_stdout

        from streamnars.client.prompt import Prompt

        prompt = Prompt(self._vocabulary)
        async with self._open() as link:
            print("Type help for the commands, and Ctrl-D to leave.")
            with patch_stdout(raw=True):
                while (text := await prompt.read()) is not None:
                    self._vocabulary.learn(text)
                    if not await self._send(link, split(text.encode(errors="surrogatepass"))):
                        return

    async def follow(self) -> None:
        """Read standard input that is no terminal."""
        splitter = Splitter()
        async with self._open() as link:
            while True:
                chunk = await trio.to_thread.run_sync(
                    os.read, sys.stdin.fileno(), 65_536, abandon_on_cancel=True
                )
                lines = splitter.feed(chunk) if chunk else splitter.close()
                if not await self._send(link, [item for _, item in lines]) or not chunk:
                    return

    @asynccontextmanager
    async def _open(self) -> AsyncIterator[Link]:
        async with self._nars.open_link(self._receive) as link:
            if self._alone:
                await link.call(Subscribe())
            yield link

    async def _send(self, link: Link, lines: list[Item]) -> bool:
        """Send lines and wait for their replies. Return whether to go on."""
        items: list[Item] = []
        word = ""
        for line in lines:
            word = line.strip() if isinstance(line, str) else ""
            if word in ("quit", "exit"):
                break
            if word == "help":
                await self._post(link, items)
                print(HELP, end="", flush=True)
                items = [""]
            else:
                items.append(expand(line) if isinstance(line, str) else line)
        await self._post(link, items)
        return word not in ("quit", "exit")

    async def _post(self, link: Link, items: list[Item]) -> None:
        for start in range(0, len(items), BATCH_ITEMS):
            link.post(items[start : start + BATCH_ITEMS], self._line + start)
        self._line += len(items)
        await link.finish()

    def _receive(self, output: Output) -> None:
        if self._alone and type(output) is Decision:
            return  # it has come as an order to execute
        self.errors += isinstance(output, Error)
        if isinstance(output, Answers):
            for answer in output:
                self._vocabulary.learn(answer.statement)
        self._show(output)
