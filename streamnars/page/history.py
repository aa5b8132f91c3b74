"""A question's answers through a run of any length, in bounded room."""

import math
from typing import Final, TypedDict

from streamnars.records import Answers

POINTS: Final = 400
_ANSWERS_KEPT: Final = 3
_LOSSES: Final = ("forgotten", "retracted")


class Value(TypedDict):
    statement: str
    frequency: float
    confidence: float


class Point(TypedDict):
    time: float
    reason: str
    answers: list[Value]


class History:
    """A point stands for `stride` replies, and has the last one's values.

    The stride doubles whenever the points are too many. A loss of evidence stays marked.
    """

    def __init__(self) -> None:
        self.points: list[Point] = []
        self._stride = 1
        self._in_last: float = math.inf

    def add(self, reply: Answers) -> None:
        values: list[Value] = [
            {
                "statement": each.statement,
                "frequency": each.frequency,
                "confidence": each.confidence,
            }
            for each in reply.answers[:_ANSWERS_KEPT]
        ]
        point: Point = {"time": reply.time, "reason": reply.reason, "answers": values}
        points = self.points
        if self._in_last < self._stride:
            points[-1] = _merged(points[-1], point)
            self._in_last += 1
            return
        if len(points) > POINTS:
            points[1:] = map(_merged, points[1::2], points[2::2])
            self._stride *= 2
        points.append(point)
        self._in_last = 1


def _merged(earlier: Point, later: Point) -> Point:
    if earlier["reason"] in _LOSSES and later["reason"] != "retracted":
        later["reason"] = earlier["reason"]
    return later
