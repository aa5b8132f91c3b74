"""Choosing one operation: by plan, by practice, or to find out what it does."""

import math
import zlib
from typing import Final

from streamnars.temporal.conditions import OWN
from streamnars.temporal.form import sequence
from streamnars.temporal.goals import Desire
from streamnars.temporal.operations import Offer
from streamnars.temporal.patterns import link_of
from streamnars.temporal.planner import Choice
from streamnars.temporal.practice import PATIENCE, Move, Practice, Situation
from streamnars.temporal.timeline import Timeline
from streamnars.temporal.trials import observations

_MODULUS: Final = 2_147_483_647
# With no way to a goal known, there is little to lose, so an operation is tried this much sooner.
_BOLDER_WHEN_LOST: Final = 5.0
# An operation that seems to work gets these many trials before others are tried in its place.
_PROBATION: Final = 8.0
_SPELL: Final = 12  # decisions
_PERSISTENCE: Final = 0.5
_CURIOSITY: Final = 0.75  # the share of tries, while lost, that head for what is seldom seen
_FAMILIAR: Final = 2.0
_PROMISING: Final = 0.55


class Chance:
    """Lehmer's generator: its state is one small number, the same on every platform."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self.state = (seed * 7_919 + 104_729) * 48_271 % (_MODULUS - 1) + 1

    def uniform(self) -> float:
        self.state = self.state * 48_271 % _MODULUS
        return self.state / _MODULUS

    def hunch(self, about: str, decisions: int) -> float:
        """A roughly normal number that holds for a spell, so that a hunch gets a fair trial.

        It uses no function whose last digit may differ between machines.
        """
        draw = Chance(zlib.crc32(f"{self._seed} {decisions // _SPELL} {about}".encode()))
        return 2.0 * (draw.uniform() + draw.uniform() + draw.uniform() - 1.5)


class Chooser:
    """Serves one decision, from what has been tried in the situation that holds."""

    def __init__(
        self,
        timeline: Timeline,
        chance: Chance,
        offers: list[Offer],
        desires: list[Desire],
        context: str | None,
    ) -> None:
        self._timeline = timeline
        self._chance = chance
        self._desires = desires
        self._goal = max(desires, key=Desire.worth)
        self._offers = {act: offer for offer in offers for act in offer.acts}
        rewards = {desire.text: desire.worth() for desire in desires}
        last = timeline.chronicle.context(context, True).last
        seen = observations(last, timeline.calendar.now() - timeline.horizon_s)
        # That a goal was just met says less about what to do than whatever else was seen.
        self._seen = {event.form.text: event for event in seen}
        texts = [text for text in self._seen if text not in rewards] or list(self._seen)
        conditions = [[text] for text in texts]
        if len(seen) > 1 and seen[0].before is seen[1] and len(texts) == len(seen):
            conditions.append([texts[1], texts[0]])
        practice = Practice(timeline, rewards, list(self._offers))
        present = practice.assess(conditions or [[]], any(offer.explore for offer in offers))
        self._situation = max(present, key=_stake)
        self._moves = [move for move in self._situation.moves if move.statement]
        self._safe = [move for move in self._moves if not self._is_harmful(move)]
        self.is_fresh = bool(seen)
        self._rewards = rewards
        self._fruitless = ""  # the last operation, if the same was seen before it and after
        done = seen[-1].before if seen else None
        if done is not None and done.before is not None and done.before.form.text in self._seen:
            self._fruitless = done.form.text

    def _odds(self, move: Move, desire: Desire) -> float:
        return self._timeline.rates.following(move.condition, desire.text).expectation()

    def _is_harmful(self, move: Move) -> bool:
        """Whether it is likely to bring more of what is to be avoided than of what is wanted."""
        gain = harm = 0.0
        for desire in self._desires:
            if desire.worth() < 0.0 and self._odds(move, desire) > 0.5:
                harm -= desire.worth() * self._odds(move, desire)
        for desire in self._desires if harm else []:
            gain += max(desire.worth(), 0.0) * self._odds(move, desire)
        return harm > gain

    def is_familiar(self, act: str) -> bool:
        """Whether its own trials here say more than a chain of learned links can."""
        return any(move.statement == act and move.trials > _FAMILIAR for move in self._moves)

    def knows_a_way(self) -> bool:
        wants = self._goal.worth() > 0.0
        if wants:
            return any(move.worth() > 0.0 for move in self._safe)
        return bool(self._safe) and any(move.worth() < 0.0 for move in self._moves)

    def practised(self, decisions: int) -> Choice:
        """The best move. Exploration is a bonus, drawn from the doubt about each one's worth."""
        best = max(self._safe, key=_worth)
        if best.trials < _PROBATION and self._odds(best, self._goal) > _PROMISING:
            return self._choice(best, "goal")
        untried = self._try(self._untried(), 1.0)
        if untried is not None:
            return untried
        drawn, highest = best, -math.inf
        for move in self._safe:
            boldness = min(_BOLDER_WHEN_LOST * self._offers[move.statement].explore, 1.0)
            worth = move.worth() + boldness * move.doubt() * self._chance.hunch(
                move.condition.key, decisions
            )
            if worth > highest and (boldness or move is best):
                drawn, highest = move, worth
        return self._choice(drawn, "goal" if drawn is best else "exploration")

    def explored(self) -> Choice | None:
        """With no way known: something new, or else anything that is not known to do harm."""
        untried = self._untried()
        acts = untried or [move.statement for move in self._safe]
        if not untried and self._chance.uniform() < _CURIOSITY:
            acts = self._most_curious()
        # One step often changes nothing that is seen, where several the same way would.
        if self._fruitless in acts and self._chance.uniform() < _PERSISTENCE:
            acts = [self._fruitless]
        return self._try(acts, _BOLDER_WHEN_LOST)

    def _most_curious(self) -> list[str]:
        """The operations that lead to what is seldom seen, where a goal may yet be hiding."""
        moves = [move for move in self._safe if self._offers[move.statement].explore]
        novelties = [self._novelty(move) for move in moves]
        bar = 0.999 * max(novelties, default=0.0)
        return [m.statement for m, novelty in zip(moves, novelties, strict=True) if novelty >= bar]

    def _novelty(self, move: Move) -> float:
        total = 0.0
        for hits, (effect, _) in zip(move.hits, move.effects, strict=True):
            seen = self._timeline.conditions.by_key.get(effect)
            times = 0.0 if seen is None else self._timeline.calendar.weight(seen.counts.get(OWN))
            total += hits / (1.0 + times)
        return total / move.trials

    def _untried(self) -> list[str]:
        tried = {move.statement for move in self._moves}
        return [act for act in self._offers if act not in tried and self._offers[act].explore]

    def _try(self, acts: list[str], boldness: float) -> Choice | None:
        acts = [act for act in acts if self._offers[act].explore]
        if not acts:
            return None
        act = acts[int(self._chance.uniform() * len(acts))]
        if self._chance.uniform() >= boldness * self._offers[act].explore:
            return None
        for move in self._moves:
            if move.statement == act:
                return self._choice(move, "exploration")
        return self._bare(act, "exploration", 0.5)

    def _bare(self, act: str, reason: str, expectation: float) -> Choice:
        choice = Choice(act, self._offers[act].name, self._goal.text, expectation)
        choice.reason = reason
        parts = self._situation.parts
        choice.condition = sequence(parts) if parts else None
        if parts:
            seen = choice.since = self._seen[parts[-1]]
            choice.frequency, choice.confidence = seen.frequency, seen.confidence
        return choice

    def _choice(self, move: Move, reason: str) -> Choice:
        """It names the link to the outcome that gives the move most of its worth."""
        share = min(max(move.worth() * (1.0 - PATIENCE), -1.0), 1.0)
        choice = self._bare(move.statement, reason, 0.5 + share / 2.0)
        if move.effects:
            gains = [
                hits * (worth + self._rewards.get(effect, 0.0))
                for hits, (effect, worth) in zip(move.hits, move.effects, strict=True)
            ]
            effect = move.effects[gains.index(max(gains))][0]
            choice.link = link_of(self._timeline.memory.terms, move.condition.key, effect).text
            choice.rate = self._timeline.rates.coming_next(move.condition, effect)
        return choice


def _worth(move: Move) -> float:
    return move.worth()


def _stake(situation: Situation) -> float:
    """How much the choice surely matters, as this condition tells it."""
    moves = [move for move in situation.moves if move.statement]
    if not moves:
        return -math.inf
    best = max(moves, key=_worth)
    others = [move.worth() + move.doubt() for move in moves if move is not best]
    return best.worth() - best.doubt() - min(others, default=0.0)
