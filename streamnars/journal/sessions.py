"""Which lines of each client have been stepped, so that one sent again counts once."""

from attrs import define

WINDOW = 4_096  # lines that a client may have unanswered
SESSIONS = 10_000  # remembered; those that wrote longest ago go first

_WHOLE_WINDOW = (1 << WINDOW) - 1


@define
class Session:
    """Lines up to `last` were taken, but for line `last - n` where bit n of `refused` is set."""

    last: int = -(2**63)  # before any line, though a client may count from 0 or below
    refused: int = 0

    def took(self, number: int) -> bool:
        return number <= self.last and not (self.refused >> (self.last - number)) & 1

    def note(self, number: int, taken: bool) -> None:
        if number > self.last:
            if self.refused:
                self.refused = (self.refused << min(number - self.last, WINDOW)) & _WHOLE_WINDOW
            self.last = number
        if not taken:
            self.refused |= 1 << (self.last - number)
        elif self.refused:
            self.refused &= ~(1 << (self.last - number))


class Sessions:
    def __init__(self) -> None:
        self._all: dict[str, Session] = {}
        self._changed: dict[str, Session] = {}

    def open(self, name: str) -> Session:
        """The session under `name`, to be read and changed at once."""
        session = self._changed.get(name)
        if session is None:
            session = self._changed[name] = self._all.get(name) or Session()
        return session

    def take_changes(self) -> dict[str, list[int]]:
        changes = _plain(self._changed)
        self._changed.clear()
        self.update(changes)
        return changes

    def update(self, changes: dict[str, list[int]]) -> None:
        for name, (last, refused) in changes.items():
            self._all.pop(name, None)
            self._all[name] = Session(last, refused)
        while len(self._all) > SESSIONS:
            del self._all[next(iter(self._all))]

    def snapshot(self) -> dict[str, list[int]]:
        return _plain(self._all | self._changed)


def _plain(sessions: dict[str, Session]) -> dict[str, list[int]]:
    return {name: [session.last, session.refused] for name, session in sessions.items()}
