"""The reasoner at work: `feed` steps input through it, and `open_reasoner` runs it on Trio."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from streamnars.runtime.embedded import open_reasoner

__all__ = ["open_reasoner"]


def __getattr__(name: str) -> object:
    # Replay uses `feed` alone, and must not pay for importing Trio.
    if name == "open_reasoner":
        from streamnars.runtime.embedded import open_reasoner

        return open_reasoner
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
