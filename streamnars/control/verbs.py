"""A method for each kind of record, for scripts and notebooks."""

from typing import Any

from streamnars.records.inputs import (
    Ask,
    Operation,
    Predict,
    Record,
    Result,
    Retract,
    Rules,
    Tell,
    Think,
    Tick,
    Unwatch,
    Want,
    Watch,
)
from streamnars.records.outputs import Answers, Output


class Verbs:
    """Each builds its record from its keyword arguments, and steps it."""

    def __init__(self) -> None:
        # The outputs that are no direct reply, each with the client that it is for.
        self.notices: list[tuple[int, Output]] = []

    def step(self, record: Record, client: int = 0) -> Output | None:
        raise NotImplementedError

    def flush(self) -> None:
        raise NotImplementedError

    def drain(self) -> list[tuple[int, Output]]:
        """Take the pending notices."""
        notices = self.notices.copy()
        self.notices.clear()
        return notices

    def tell(self, statement: str, **fields: Any) -> None:
        self.step(Tell(statement, **fields))

    def ask(self, statement: str, **fields: Any) -> Answers:
        return self._answers(Ask(statement, **fields))

    def watch(self, statement: str, **fields: Any) -> Answers:
        """The first answer. Later ones come from `updates`."""
        return self._answers(Watch(statement, **fields))

    def unwatch(self, statement: str | None = None, **fields: Any) -> None:
        self.step(Unwatch(statement, **fields))

    def updates(self) -> list[Output]:
        """What has come since the last call: watch updates, surprises and executions."""
        self.flush()
        return [output for _, output in self.drain()]

    def retract(self, **fields: Any) -> None:
        self.step(Retract(**fields))

    def rules(self, **fields: Any) -> Answers:
        return self._answers(Rules(**fields))

    def predict(self, context: str | None = None, **fields: Any) -> Answers:
        return self._answers(Predict(context, **fields))

    def want(self, statement: str, **fields: Any) -> None:
        self.step(Want(statement, **fields))

    def operation(self, name: str, **fields: Any) -> None:
        self.step(Operation(name, **fields))

    def result(self, execution: int, error: str | None = None) -> None:
        self.step(Result(execution, error))

    def think(self, cycles: int = 1) -> None:
        self.step(Think(cycles))

    def tick(self, time: float) -> None:
        self.step(Tick(time))

    def _answers(self, record: Record) -> Answers:
        reply = self.step(record)
        assert isinstance(reply, Answers)
        return reply
