"""Evidence from elsewhere, added to a reasoner so that nothing counts twice."""

from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError
from streamnars.memory.clock import LIVE
from streamnars.memory.holdings import FORGOTTEN_ID
from streamnars.records import Record, Tell, Tick
from streamnars.terms import canonical


def _is_named(tell: Tell) -> bool:
    return tell.evidence not in (None, FORGOTTEN_ID)


class Importer:
    """Steps the reports that cannot repeat what the reasoner held at the start.

    Only ids show two reports to be distinct. So a report on a statement already held is safe
    only if it has an id, and so has all that is held: the reasoner then counts each id once.
    """

    def __init__(self, reasoner: Reasoner, wall_s: float) -> None:
        self.taken = 0
        self.skipped = 0
        self._reasoner = reasoner
        self._wall_s = wall_s
        # In a daemon's state, a report with no time is dated now, and not when the daemon stopped.
        if reasoner.memory.ageing.clock.mode == LIVE:
            reasoner.step(Tick(wall_s, live=True))
        self._all_named: dict[str, bool] = {}
        for held in reasoner.export():
            if isinstance(held, Tell):
                named = self._all_named.get(held.statement, True) and _is_named(held)
                self._all_named[held.statement] = named

    def take(self, record: Record) -> None:
        if not isinstance(record, Tell | Tick):
            raise InputError(f"only evidence can be imported, not {record.op}")
        # A clock set in the future would stand still for a daemon until then.
        if record.time is not None and record.time > self._wall_s:
            record.time = self._wall_s
        if isinstance(record, Tick):
            self._reasoner.step(Tick(record.time))
        elif self._might_repeat(record):
            self.skipped += 1
        else:
            self._reasoner.step(record)
            self.taken += 1

    def _might_repeat(self, tell: Tell) -> bool:
        all_named = self._all_named.get(canonical(tell.statement)) if self._all_named else None
        return all_named is not None and not (all_named and _is_named(tell))
