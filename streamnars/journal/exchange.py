"""Evidence from elsewhere, added to a reasoner so that nothing counts twice."""

from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError
from streamnars.records import Record, Tell
from streamnars.terms import canonical


class Overlap:
    """Tells which reports might repeat what a reasoner held at the start.

    Only ids show two reports to be distinct. So a report on a statement already held is safe
    only if it has an id, and so has all that is held: the reasoner then counts each id once.
    """

    def __init__(self, reasoner: Reasoner) -> None:
        self._all_named: dict[str, bool] = {}
        for tell in reasoner.export():
            named = self._all_named.get(tell.statement, True) and tell.evidence is not None
            self._all_named[tell.statement] = named

    def might_repeat(self, record: Record) -> bool:
        if not isinstance(record, Tell):
            raise InputError(f"only evidence can be imported, not {record.op}", id=record.id)
        if not self._all_named:
            return False
        all_named = self._all_named.get(canonical(record.statement))
        return all_named is not None and not (all_named and record.evidence is not None)
