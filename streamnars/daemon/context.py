"""What all listeners of one daemon share."""

import hmac
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol

import trio
from attrs import Factory, define, field

from streamnars.daemon.peer import Caller
from streamnars.records import Statistics
from streamnars.runtime.engine import Receiver
from streamnars.settings.serve import ServeSettings


class Figure(NamedTuple):
    name: str
    about: str
    value: float
    cumulative: bool = False


class Service(Protocol):
    """What the listeners serve: a daemon's engine, or a cluster's gateway."""

    @property
    def refusal(self) -> str | None:
        """Why input cannot be taken now, if it cannot."""

    def connect(self, receive: Receiver) -> Caller: ...

    def statistics(self) -> Statistics: ...

    def figures(self) -> Iterator[Figure]:
        """What is worth monitoring beyond the statistics."""


@define
class Counters:
    connections: int = 0
    turned_away: int = 0
    stalled: int = 0
    notices_dropped: int = 0
    datagrams: int = 0
    dropped: dict[str, int] = Factory(
        lambda: dict.fromkeys(("overload", "system", "token", "binary"), 0)
    )
    udp_errors: int = 0


@define
class Context:
    engine: Service
    settings: ServeSettings
    counters: Counters = Factory(Counters)
    stopping: bool = False
    _reading: set[trio.CancelScope] = field(factory=set, init=False)

    def accepts(self, token: str | None) -> bool:
        wanted = self.settings.token
        return wanted is None or hmac.compare_digest((token or "").encode(), wanted.encode())

    @contextmanager
    def until_stopping(self) -> Iterator[None]:
        """A block that takes input, and is cancelled when the daemon begins to stop."""
        with trio.CancelScope() as scope:
            if self.stopping:
                scope.cancel()
            self._reading.add(scope)
            try:
                yield
            finally:
                self._reading.remove(scope)

    def stop(self) -> None:
        self.stopping = True
        for scope in self._reading:
            scope.cancel()
