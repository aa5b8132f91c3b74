"""Input in, routed output out. Replay, embedding and the daemon all step the core through here."""

from collections.abc import Iterable

from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError
from streamnars.protocol.lines import decode
from streamnars.records import Error, Output, Record

# A line, a record, or the reason why a line could not even be read.
Item = str | Record | InputError


def refusal(error: InputError, record: Record | None, line: int | None, file: str | None) -> Error:
    """The output that reports a refused item."""
    id = error.id if record is None else record.id
    return Error(error.message, file, line, error.column, id)


class Feed:
    """Steps items through a reasoner and collects (client, output) pairs in the order to send.

    A refused item yields an `Error`, counts in `errors`, and the stream goes on.
    """

    def __init__(self, reasoner: Reasoner) -> None:
        self.reasoner = reasoner
        self.outputs: list[tuple[int, Output]] = []
        self.errors = 0

    def put(
        self, item: Item, line: int | None = None, file: str | None = None, client: int = 0
    ) -> Record | None:
        """Step one item. Return its record if the reasoner took it."""
        record: Record | None = None
        reasoner = self.reasoner
        try:
            if isinstance(item, str):
                record = decode(item)
                if record is None:
                    return None
            elif isinstance(item, InputError):
                raise item
            else:
                record = item
            reply = reasoner.step(record, client)
        except InputError as error:
            self.errors += 1
            self.outputs.append((client, refusal(error, record, line, file)))
            return None
        if reasoner.notices:
            self.outputs.extend(reasoner.drain())
        if reply is not None:
            self.outputs.append((client, reply))
        return record

    def put_all(
        self, items: Iterable[Item], line: int = 1, file: str | None = None, client: int = 0
    ) -> None:
        """Step consecutive items, of which the first is at `line`."""
        for item in items:
            self.put(item, line, file, client)
            line += 1

    def flush(self) -> None:
        """Bring deferred watches up to date. Call it when input pauses or ends."""
        self.reasoner.flush()
        self.outputs.extend(self.reasoner.drain())

    def take(self) -> list[tuple[int, Output]]:
        """The outputs since the last call."""
        outputs, self.outputs = self.outputs, []
        return outputs
