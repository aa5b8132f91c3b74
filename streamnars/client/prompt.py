"""A line editor with history and completion."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs
import trio
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from streamnars.client.shorthand import Vocabulary


class _Words(Completer):
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        for word, typed in self._vocabulary.complete(document.text_before_cursor):
            yield Completion(word, -typed)


def _history() -> History:
    """In a file that only this user can read, or in memory if there can be no such file."""
    path: Path = platformdirs.user_state_path("streamnars", appauthor=False) / "history"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)


class Prompt:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._session: PromptSession[str] = PromptSession(
            "nars> ", history=_history(), completer=_Words(vocabulary), complete_while_typing=False
        )

    async def read(self) -> str | None:
        """What was entered, or None at the end of input."""
        try:
            return await trio.to_thread.run_sync(self._read, abandon_on_cancel=True)
        except BaseException:
            # The editor must give the terminal back before the process ends.
            application = self._session.app
            if application.is_running and application.loop is not None:
                application.loop.call_soon_threadsafe(lambda: application.exit(exception=EOFError))
                with trio.move_on_after(1, shield=True):
                    while application.is_running:  # noqa: ASYNC110
                        await trio.sleep(0.01)
            raise

    def _read(self) -> str | None:
        # prompt_toolkit runs on asyncio, so it needs a thread, where it cannot handle signals.
        with suppress(EOFError):
            while True:
                with suppress(KeyboardInterrupt):
                    return self._session.prompt(handle_sigint=False)
        return None
