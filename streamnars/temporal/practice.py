"""What each operation is worth here, by what has come next after it.

A plan follows one chain of likely links. Skill is often a matter of small odds, where every way
fails more often than not, so this sums over all outcomes: an event is worth the goals that it
meets, and most of what the best operation after it is worth.
"""

import math
from typing import Final

from streamnars.temporal.conditions import OWN, Condition
from streamnars.temporal.form import sequence
from streamnars.temporal.timeline import Timeline

PATIENCE: Final = 0.8  # the share of its worth that an event keeps for each step that it is away
_SWEEPS: Final = 16
_SITUATIONS: Final = 64


class Situation:
    """An event just seen. Its `worth` counts the goals that it meets itself."""

    def __init__(self, parts: list[str], reward: float) -> None:
        self.parts = parts
        self.reward = reward
        self.worth = reward
        self.moves: list[Move] = []


class Move:
    """An operation in a situation, or with no `statement`, what comes of doing nothing."""

    def __init__(self, statement: str, condition: Condition, trials: float) -> None:
        self.statement = statement
        self.condition = condition
        self.trials = trials
        self.outcomes: list[Situation] = []
        self.hits: list[float] = []
        self.worth = 0.0
        self.doubt = 0.0  # the standard error of its worth

    def gathered(self) -> float:
        total = 0.0
        for place in range(len(self.hits)):
            total += self.hits[place] * self.outcomes[place].worth
        return total


class Practice:
    def __init__(self, timeline: Timeline, rewards: dict[str, float], acts: list[str]) -> None:
        self._timeline = timeline
        self._rewards = rewards
        self._acts = acts
        self._situations: dict[str, Situation] = {}
        self._order: list[Situation] = []

    def assess(self, conditions: list[list[str]]) -> list[Situation]:
        """The situations that hold now, with the worth of each move that has been tried in them."""
        present = [self._situation(parts) for parts in conditions]
        explored = 0
        while explored < min(len(self._order), _SITUATIONS):
            self._explore(self._order[explored])
            explored += 1
        for _ in range(_SWEEPS):
            for place in range(explored - 1, -1, -1):
                self._weigh(self._order[place])
        for situation in present:
            self._doubt(situation)
        return present

    def _situation(self, parts: list[str]) -> Situation:
        key = sequence(parts) if parts else ""
        situation = self._situations.get(key)
        if situation is None:
            situation = self._situations[key] = Situation(parts, self._rewards.get(key, 0.0))
            self._order.append(situation)
        return situation

    def _explore(self, situation: Situation) -> None:
        for act in self._acts:
            self._add_move(situation, act, sequence([*situation.parts, act]))
        if situation.parts and not situation.moves:
            self._add_move(situation, "", sequence(situation.parts))

    def _add_move(self, situation: Situation, statement: str, key: str) -> None:
        calendar = self._timeline.calendar
        condition = self._timeline.conditions.by_key.get(key)
        trials = 0.0 if condition is None else calendar.next(condition.counts.get(OWN))
        if condition is not None and trials > 0.0:
            move = Move(statement, condition, trials)
            for effect in condition.effects():
                hits = calendar.next(condition.counts[effect])
                if hits > 0.0:
                    move.outcomes.append(self._situation([effect]))
                    move.hits.append(hits)
            situation.moves.append(move)

    def _weigh(self, situation: Situation) -> None:
        """Each move borrows one trial from the others, so that a lucky one is not taken whole."""
        gathered = trials = 0.0
        for move in situation.moves:
            move.worth = move.gathered()
            gathered += move.worth
            trials += move.trials
        best = -math.inf
        for move in situation.moves:
            move.worth = (move.worth + gathered / trials) / (move.trials + 1.0)
            best = max(best, move.worth)
        if situation.moves:
            situation.worth = situation.reward + PATIENCE * best

    def _doubt(self, situation: Situation) -> None:
        spreads = [_spread(move) for move in situation.moves]
        trials = sum([move.trials for move in situation.moves])
        for move, spread in zip(situation.moves, spreads, strict=True):
            variance = (spread + sum(spreads) / trials) / (move.trials + 1.0)
            move.doubt = math.sqrt(variance / (move.trials + 1.0))


def _spread(move: Move) -> float:
    total = 0.0
    for place in range(len(move.hits)):
        total += move.hits[place] * (move.outcomes[place].worth - move.worth) ** 2
    return total
