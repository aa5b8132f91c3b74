"""The state at a glance, which the live page and a report both start from."""

from collections import deque
from typing import Final

import msgspec

from streamnars.control import survey
from streamnars.control.reasoner import Reasoner
from streamnars.protocol.outputs import encode_output
from streamnars.records import Decision, Output, Surprise

ACTIVE: Final = 6
RECENT: Final = 20


def as_json(output: Output) -> msgspec.Raw:
    """The record as it is on the wire, to be put inside a larger document."""
    return msgspec.Raw(encode_output(output).rstrip())


class Overview:
    """It must `hear` what a subscriber does."""

    def __init__(self) -> None:
        self._surprises: deque[Surprise] = deque(maxlen=RECENT)
        self._decisions: deque[Decision] = deque(maxlen=RECENT)

    def hear(self, output: Output) -> None:
        if isinstance(output, Surprise):
            self._surprises.appendleft(output)
        elif isinstance(output, Decision):
            self._decisions.appendleft(output)

    def cited(self) -> list[str]:
        """The links behind the recent surprises and decisions."""
        links = [each.link for each in self._surprises] + [each.link for each in self._decisions]
        return sorted({link.statement for link in links if link is not None})

    def of(self, reasoner: Reasoner) -> dict[str, object]:
        return {
            "stats": as_json(reasoner.statistics()),
            "active": survey.active(reasoner.memory, ACTIVE),
            "surprises": list(map(as_json, self._surprises)),
            "decisions": list(map(as_json, self._decisions)),
        }
