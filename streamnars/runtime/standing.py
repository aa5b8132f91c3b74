"""One client's standing watches, for whoever has to set them up again."""

from collections.abc import Mapping

from streamnars.records import RequestId, Unwatch, Watch
from streamnars.terms import canonical

Key = tuple[RequestId | None, str]  # a watch's id and its statement's canonical spelling
Standing = Mapping[Key, Watch]


def after(standing: Standing, record: Watch | Unwatch) -> Standing:
    """The watches that stand once the reasoner has taken `record`."""
    if isinstance(record, Watch):
        return {**standing, (record.id, canonical(record.statement)): record}
    if record.statement is None:
        return {key: watch for key, watch in standing.items() if key[0] != record.id}
    statement = canonical(record.statement)
    # Beside a statement, the id names one watch only if there is such a watch.
    if record.id is not None and (record.id, statement) in standing:
        return {key: watch for key, watch in standing.items() if key != (record.id, statement)}
    return {key: watch for key, watch in standing.items() if key[1] != statement}
