"""A streaming reasoner built on Non-Axiomatic Logic."""

from importlib import import_module
from typing import TYPE_CHECKING

from streamnars._version import VERSION as __version__

if TYPE_CHECKING:
    from streamnars.client import connect
    from streamnars.control.reasoner import Reasoner
    from streamnars.errors import InputError, SettingsError, StateError, StreamnarsError
    from streamnars.journal import load, save
    from streamnars.records import Answer, Answers, Decision, Execute, Surprise, Why
    from streamnars.runtime import open_reasoner
    from streamnars.settings import Config, load_config
    from streamnars.truth import Truth

__all__ = [
    "Answer",
    "Answers",
    "Config",
    "Decision",
    "Execute",
    "InputError",
    "Reasoner",
    "SettingsError",
    "StateError",
    "StreamnarsError",
    "Surprise",
    "Truth",
    "Why",
    "__version__",
    "connect",
    "load",
    "load_config",
    "open_reasoner",
    "save",
]

# Imported on first use, so that the core and the command line start without Trio.
_HOMES = {
    "client": ("connect",),
    "control.reasoner": ("Reasoner",),
    "errors": ("InputError", "SettingsError", "StateError", "StreamnarsError"),
    "journal": ("load", "save"),
    "records": ("Answer", "Answers", "Decision", "Execute", "Surprise", "Why"),
    "runtime": ("open_reasoner",),
    "settings": ("Config", "load_config"),
    "truth": ("Truth",),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"streamnars.{home}"), name)
    raise AttributeError(f"module 'streamnars' has no attribute {name!r}")
