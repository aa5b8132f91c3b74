"""The operations on offer, and the executions that await a result."""

import math
from typing import Final

from sortedcontainers import SortedList

from streamnars import limits
from streamnars.errors import InputError
from streamnars.temporal.chronicle import Event

_LONGEST_REST: Final = 64


class Offer:
    """`acts` are the statements by which it may be tried: itself, or itself with each argument."""

    def __init__(
        self, name: str, client: int, explore: float, timeout_s: float, acts: list[str]
    ) -> None:
        self.name = name
        self.client = client
        self.explore = explore
        self.timeout_s = timeout_s
        self.acts = acts
        # A failure is no trial, so one that always fails would stay worth trying for ever. It sits
        # out some decisions instead, twice as many each time.
        self.rest = 0
        self.resting = 0

    def fail(self) -> None:
        self.rest = self.resting = min(2 * self.rest or 1, _LONGEST_REST)


class Execution:
    def __init__(self, number: int, name: str, event: Event, deadline: float) -> None:
        self.number = number
        self.name = name
        self.event = event
        self.deadline = deadline


class Operations:
    def __init__(self) -> None:
        self.offers: dict[str, Offer] = {}
        self.ever_offered = False
        self.pending: dict[int, Execution] = {}
        self.busy: set[str | None] = set()  # the contexts of those
        self._deadlines: SortedList[tuple[float, int]] = SortedList()
        self.executed = 0
        self.failed = 0

    def check_room(self, name: str) -> None:
        if name not in self.offers and len(self.offers) >= limits.OPERATIONS:
            raise InputError(f"{limits.OPERATIONS} operations are on offer already")

    def may_start(self, context: str | None) -> bool:
        return context not in self.busy and len(self.pending) < limits.EXECUTIONS

    def start(self, execution: Execution) -> None:
        self.pending[execution.number] = execution
        self.busy.add(execution.event.context.name)
        self._deadlines.add((execution.deadline, execution.number))

    def check_pending(self, number: int) -> None:
        if number not in self.pending:
            raise InputError(f"execution {number} awaits no result; it may have timed out")

    def end(self, execution: Execution, failed: bool) -> None:
        del self.pending[execution.number]
        self.busy.discard(execution.event.context.name)
        self._deadlines.remove((execution.deadline, execution.number))
        self.failed += failed
        offer = self.offers.get(execution.name)
        if offer is not None:
            if failed:
                offer.fail()
            else:
                offer.rest = 0

    def next_deadline(self) -> float:
        return self._deadlines[0][0] if self.pending else math.inf

    def overdue(self, now: float) -> Execution | None:
        return self.pending[self._deadlines[0][1]] if self.next_deadline() < now else None
