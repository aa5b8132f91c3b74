"""What all listeners of one daemon share."""

import hmac
from collections.abc import Iterator
from contextlib import contextmanager

import trio
from attrs import Factory, define, field

from streamnars.daemon.durable import DurableEngine
from streamnars.settings.serve import ServeSettings


@define
class Counters:
    connections: int = 0
    turned_away: int = 0
    stalled: int = 0
    datagrams: int = 0
    dropped: dict[str, int] = Factory(
        lambda: dict.fromkeys(("overload", "system", "token", "binary"), 0)
    )
    udp_errors: int = 0


@define
class Context:
    engine: DurableEngine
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
