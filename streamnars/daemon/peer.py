"""A client of the daemon."""

from collections.abc import Callable, Iterable
from typing import Any

from attrs import define

from streamnars.records import Ack, Answer, Answers, Error, Output, Record, RequestId, Subscribe
from streamnars.runtime.engine import Batch, Client, Receiver, is_notice
from streamnars.runtime.feed import Item
from streamnars.runtime.log import log
from streamnars.runtime.standing import Key, Standing

INTERNAL = "internal error; the daemon's log has the details"


@define
class Renewal(Record):
    """Set one of the client's watches up again, and report its answer if that has changed."""

    key: Key
    id: RequestId | None = None
    time: float | None = None


class Caller(Client):
    """A client as a listener sees it. In a session, its line n has the number `n + offset`."""

    def __init__(self, engine: Any, number: int, receive: Receiver) -> None:
        super().__init__(engine, number, self._pass_on)
        self.standing: Standing = {}
        self.session: str | None = None
        self.offset = 0
        self.patient = False  # its input waits while none can be stored, and is not refused
        # A listener may put a quicker way here.
        self.acknowledge: Callable[[Iterable[RequestId]], None] = self._acknowledge
        self._send = receive
        self._heard: dict[Key, tuple[tuple[Answer, ...], bool]] = {}

    def stand(self, standing: Standing) -> None:
        self.standing = standing
        for key in self._heard.keys() - standing.keys():
            del self._heard[key]

    def suspend(self) -> None:
        """Its output has gone unread for some time."""

    def _acknowledge(self, ids: Iterable[RequestId]) -> None:
        for id in ids:
            self.receive(Ack(id))

    def _pass_on(self, output: Output) -> None:
        if isinstance(output, Answers) and (key := (output.id, output.question)) in self.standing:
            news = (output.answers, output.complete)
            if is_notice(output) and self._heard.get(key) == news:
                return
            self._heard[key] = news
        try:
            self._send(output)
        except Exception:
            log("error", "an output could not be sent", exc_info=True)
            self._send(Error(INTERNAL))


class Peer(Caller):
    """A caller whose watches stand in this process's reasoner."""

    subscribed = False
    _suspended = False

    def suspend(self) -> None:
        """Until the pause ends, spend no time on watches whose updates are not being read."""
        self.pause(True)
        self._suspended = True
        self._engine.reasoner.disconnect(self.number)

    def pause(self, paused: bool) -> None:
        super().pause(paused)
        if self._suspended and not paused:
            self._suspended = False
            self.renew_watches()

    def renew_watches(self) -> None:
        """Ahead of any input, and in this client's own share of time."""
        if self.subscribed and not self.closed:
            self._engine.reasoner.step(Subscribe(), self.number)
        if self.standing and not self.closed:
            renewals: list[Item] = [Renewal(key) for key in self.standing]
            self.queue.appendleft(Batch(renewals, 1, None, flush=False))
            self.unfinished += 1
        self._engine.schedule(self)
