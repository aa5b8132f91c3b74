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

PATIENCE: Final = 0.9  # the share of its worth that an event keeps for each step that it is away
# What is seen may not tell situations apart, and then what comes next misleads. Whether a goal
# followed within the horizon does not, so it counts as well, with this weight and less doubt.
_HINDSIGHT: Final = 0.65
_HINDSIGHT_DOUBT: Final = 0.8
_ALIKE: Final = 0.67  # the ratio of two situations' rates of goals at which it counts in full
# Trials that all agree show no doubt, but after a few there must be some.
_LEAST_DOUBT: Final = 0.5
# Scales of the trials that a move borrows. Those in hindsight overlap, so they say less.
_BORROWED: Final = 4.0
_HINDSIGHT_BORROWED: Final = 3.0
# One lucky trial must not hold an explorer in place while other situations are barely tried. So
# each situation is treated as though this many more of its trials had met the goal.
_HOPE: Final = 0.3
_SWEEPS: Final = 16
_SITUATIONS: Final = 64


class Situation:
    """An event just seen. `worth` is that of the best move in it, a step away."""

    def __init__(self, parts: list[str]) -> None:
        self.parts = parts
        self.worth = 0.0
        self.moves: list[Move] = []


class Move:
    """An operation in a situation, or with no `statement`, what comes of doing nothing."""

    def __init__(self, statement: str, condition: Condition, trials: float) -> None:
        self.statement = statement
        self.condition = condition
        self.trials = trials
        self.outcomes: list[Situation] = []
        self.effects: list[tuple[str, float]] = []
        self.hits: list[float] = []
        self.reward = 0.0  # from the goals that it meets itself
        self.onward = 0.0  # from the situations that it leads to
        self.variance = 0.0  # of its worth

    def settle(self) -> None:
        """Keep of each outcome only what it is and what it is worth."""
        self.effects = [(each.parts[0], each.worth) for each in self.outcomes]
        self.outcomes = []

    def worth(self) -> float:
        return self.reward + self.onward

    def doubt(self) -> float:
        return math.sqrt(self.variance)

    def gathered(self) -> float:
        total = 0.0
        for place in range(len(self.hits)):
            total += self.hits[place] * self.outcomes[place].worth
        return total

    def spread(self) -> float:
        total = 0.0
        for place in range(len(self.hits)):
            gap = self.outcomes[place].worth - self.onward
            total += self.hits[place] * gap * gap
        return total


class Practice:
    def __init__(self, timeline: Timeline, rewards: dict[str, float], acts: list[str]) -> None:
        self._timeline = timeline
        self._calendar = timeline.calendar
        self._rewards = rewards
        self._acts = acts
        self._situations: dict[str, Situation] = {}
        self._order: list[Situation] = []

    def assess(self, conditions: list[list[str]], explores: bool) -> list[Situation]:
        """The situations that hold now, with the worth of each move that has been tried in them."""
        present = [self._situation(parts) for parts in conditions]
        explored = 0
        while explored < min(len(self._order), _SITUATIONS):
            self._explore(self._order[explored])
            explored += 1
        blindness = self._blindness()
        if explores:
            self._hope()
        for _ in range(_SWEEPS):
            for place in range(explored - 1, -1, -1):
                _weigh(self._order[place])
        for situation in present:
            _doubt(situation)
            self._look_back(situation.moves, _HINDSIGHT * blindness)
        # Situations lead to each other in rings, which would wait for the garbage collector.
        for situation in self._order:
            for move in situation.moves:
                move.settle()
        return present

    def _blindness(self) -> float:
        """Near 1 where goals come as often whatever is seen, and 0 where what is seen tells."""
        seen = [s for s in self._order if len(s.parts) == 1 and s.parts[0] not in self._rewards]
        gains = [math.fsum([abs(move.reward) * move.trials for move in s.moves]) for s in seen]
        trials = [math.fsum([move.trials for move in s.moves]) for s in seen]
        if not any(gains):
            return 1.0
        # Each borrows the trials that one goal takes, so that a rare sight is not taken for barren.
        borrowed = math.fsum(trials) / math.fsum(gains)
        rates = [(gains[place] + 1.0) / (trials[place] + borrowed) for place in range(len(seen))]
        likeness = min(min(rates) / max(rates) / _ALIKE, 1.0)
        return likeness * likeness

    def _hope(self) -> None:
        """Only once a goal has been met, so that hope is never taken for a known way."""
        if any(move.reward > 0.0 for situation in self._order for move in situation.moves):
            reward = max(self._rewards.values())
            for situation in self._order:
                trials = 1.0
                for move in situation.moves:
                    trials += move.trials
                for move in situation.moves:
                    if move.statement:
                        move.reward += _HOPE * reward / trials

    def _situation(self, parts: list[str]) -> Situation:
        key = sequence(parts) if parts else ""
        situation = self._situations.get(key)
        if situation is None:
            situation = self._situations[key] = Situation(parts)
            self._order.append(situation)
        return situation

    def _explore(self, situation: Situation) -> None:
        moves = situation.moves
        for act in self._acts:
            self._add_move(situation, act, sequence([*situation.parts, act]))
        if situation.parts and not moves:
            self._add_move(situation, "", sequence(situation.parts))
        for goal, reward in self._rewards.items():
            hits = [self._calendar.next(move.condition.counts.get(goal)) for move in moves]
            _reward(moves, hits, [move.trials for move in moves], reward, False)

    def _add_move(self, situation: Situation, statement: str, key: str) -> None:
        condition = self._timeline.conditions.by_key.get(key)
        trials = 0.0 if condition is None else self._calendar.next(condition.counts.get(OWN))
        if condition is not None and trials > 0.0:
            move = Move(statement, condition, trials)
            for effect in condition.effects():
                hits = self._calendar.next(condition.counts[effect])
                if hits > 0.0:
                    move.outcomes.append(self._situation([effect]))
                    move.hits.append(hits)
            situation.moves.append(move)

    def _look_back(self, moves: list[Move], weight: float) -> None:
        for goal, reward in self._rewards.items():
            rates = [self._timeline.rates.following(move.condition, goal) for move in moves]
            hits, trials = [rate.positive for rate in rates], [rate.amount for rate in rates]
            # A goal that follows whatever is done says nothing of what to do.
            scarcity = 1.0 - math.fsum(hits) / (math.fsum(trials) + 1.0)
            _reward(moves, hits, trials, weight * scarcity * scarcity * reward, True)


def _reward(
    moves: list[Move], hits: list[float], trials: list[float], reward: float, in_hindsight: bool
) -> None:
    """Add what a goal is worth, at the rate at which each move met it.

    The rarer the goal, the more of a difference between moves is luck, and so the more trials
    each borrows from them all.
    """
    highest = all_hits = all_trials = 0.0
    for place in range(len(moves)):
        highest = max(highest, hits[place] / (trials[place] + 1.0))
        all_hits += hits[place]
        all_trials += trials[place]
    if highest > 0.0:
        odds = (1.0 - highest) / highest
        borrowed = _HINDSIGHT_BORROWED * odds if in_hindsight else _BORROWED * odds * odds
        for place in range(len(moves)):
            amount = trials[place] + borrowed
            rate = min((hits[place] + borrowed * all_hits / (all_trials + 1.0)) / amount, 1.0)
            moves[place].reward += reward * rate
            stake = reward * _HINDSIGHT_DOUBT if in_hindsight else reward
            moves[place].variance += stake * stake * rate * (1.0 - rate) / (amount + 1.0)


def _weigh(situation: Situation) -> None:
    """Each move borrows one trial from them all, so that a lucky one is not taken whole."""
    gathered = trials = 0.0
    for move in situation.moves:
        move.onward = move.gathered()
        gathered += move.onward
        trials += move.trials
    best = -math.inf
    for move in situation.moves:
        move.onward = (move.onward + gathered / trials) / (move.trials + 1.0)
        best = max(best, move.worth())
    if situation.moves:
        situation.worth = PATIENCE * best


def _doubt(situation: Situation) -> None:
    spread = gathered = trials = 0.0
    for move in situation.moves:
        spread += move.spread()
        gathered += move.gathered()
        trials += move.trials
    for move in situation.moves:
        amount = move.trials + 1.0
        least = _LEAST_DOUBT * gathered / trials
        move.variance += (move.spread() + spread / trials + least * least) / (amount * amount)
