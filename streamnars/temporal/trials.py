"""The arithmetic of trials: which ones an event begins, and what settles them.

Every change has a `sign`, so that what an event added can be taken out exactly.
"""

from typing import Final

from streamnars.memory.evidence import UNIT, fixed
from streamnars.temporal.chronicle import Event, Trial
from streamnars.temporal.conditions import COVERED, OWN, Condition, Conditions
from streamnars.temporal.form import sequence

LONGEST: Final = 3
# An operation is tried under each of these many observations since the operation before it.
OBSERVATIONS: Final = 8
# Sequences are many, so their trials are given up sooner. A question recounts them.
SEQUENCE_BREADTH: Final = 16
_UNIT: Final = int(UNIT)
_NO_NAMES: Final[list[str]] = []


def runs(event: Event, horizon_s: float) -> list[list[Event]]:
    """The sequences of events that end at this one and are conditions, shortest first."""
    found = [[event]]
    acts = bool(event.form.operation)
    later, earlier = event, event.before
    while (
        len(found) < LONGEST
        and earlier is not None
        and later.time - earlier.time <= horizon_s
        and (acts or not earlier.form.operation)
    ):
        found.append([earlier, *found[-1]])
        later, earlier = earlier, earlier.before
    if acts:
        found += [[seen, event] for seen in observations(event.before, event.time - horizon_s)[1:]]
    return found


def observations(last: Event | None, since: float) -> list[Event]:
    """The different events since the last operation, latest first."""
    found: dict[str, Event] = {}
    for _ in range(OBSERVATIONS):
        if last is None or last.form.operation or last.time < since:
            break
        found.setdefault(last.form.text, last)
        last = last.before
    return list(found.values())


def names_in(run: list[Event]) -> list[str]:
    names = run[0].form.names
    for event in run:
        if event.form.names != names:
            names = names + [name for name in event.form.names if name not in names]
    return names


def parts_of(run: list[Event], names: list[str]) -> list[str]:
    return [event.form.under(names) or event.form.text for event in run]


def is_about_context(run: list[Event], names: list[str]) -> bool:
    """Whether it only names its own context, so that the general condition says it all."""
    return len(names) == 1 and names[0].strip('"') == run[0].context.name


def conditions_at(event: Event, horizon_s: float) -> list[tuple[list[Event], str, list[str]]]:
    """The conditions to expect effects by, each with its key and the names in it."""
    found: list[tuple[list[Event], str, list[str]]] = []
    for run in runs(event, horizon_s):
        names = names_in(run)
        if names:
            found.append((run, sequence(parts_of(run, names)), names))
        if not is_about_context(run, names):
            found.append((run, sequence(parts_of(run, [])), []))
    return found


def is_brief(condition: Condition) -> bool:
    return len(condition.parts) > 1 and not condition.acts


class Trials:
    def __init__(self, conditions: Conditions, horizon_s: float, breadth: int) -> None:
        self._conditions = conditions
        self._calendar = conditions.calendar
        self._horizon_s = horizon_s
        self.breadth = breadth

    def of(self, event: Event, fresh: bool) -> list[Trial]:
        """The trials that it begins. Only a `fresh` event adds conditions, or favours them."""
        trials: list[Trial] = []
        ageing = self._calendar.ageing
        growth = ageing.growth(self._calendar.slot(event.time), event.time)
        for run in runs(event, self._horizon_s):
            strength = 1.0
            for member in run:
                strength = min(strength, member.frequency * member.confidence)
            weight = fixed(strength * growth)
            names = names_in(run)
            if names:
                self._begin(trials, run, names, weight, fresh)
            if len(run) == 1 or event.form.operation or not is_about_context(run, names):
                self._begin(trials, run, _NO_NAMES, weight, fresh)
        return trials

    def _begin(
        self, trials: list[Trial], run: list[Event], names: list[str], weight: int, fresh: bool
    ) -> None:
        conditions, event = self._conditions, run[-1]
        parts = parts_of(run, names)
        key = sequence(parts)
        condition = conditions.counting(key, event.number)
        if fresh:
            if condition is not None and conditions.is_bloated(condition):
                conditions.forget(condition)
                condition = None
            if condition is None:
                acts = bool(event.form.operation)
                condition = Condition(parts, key, bool(names), acts, event.number)
                condition.origin = conditions.forgot_at
                condition.example = names
                conditions.admit(condition)
                conditions.bag.put(condition, 0.25 if is_brief(condition) else 1.0)
            else:
                conditions.bag.activate(condition, 0.25 if is_brief(condition) else 1.0)
            if names and names != condition.example:
                condition.example, condition.varied = names, True
        if condition is not None:
            trials.append(Trial(condition, names, weight))

    def weigh(self, event: Event, trials: list[Trial], sign: int, pending: int) -> None:
        """Count the trials themselves."""
        slot = self._calendar.slot(event.time)
        for trial in trials:
            if trial.condition.alive:
                count = self._conditions.count(trial.condition, OWN, slot)
                count.weight += sign * trial.weight
                count.pending += pending * trial.weight
                self._conditions.touch(trial.condition)

    def hit(
        self, cause: Event, trials: list[Trial], effect: Event, sign: int, pending: int
    ) -> None:
        conditions = self._conditions
        slot = self._calendar.slot(cause.time)
        delay_s = effect.time - cause.time
        for trial in trials:
            condition = trial.condition
            key = effect.form.under(trial.names)
            if key is not None and condition.alive:
                share = _share(trial, effect)
                count = conditions.count(condition, key, slot)
                count.weight += sign * share
                count.pending += pending * share
                count.delay_s += delay_s * (sign * share)
                conditions.touch(condition)
                if sign < 0:
                    conditions.tidy(condition, key)

    def come_next(self, cause: Event, trials: list[Trial], effect: Event, sign: int) -> None:
        conditions = self._conditions
        slot = self._calendar.slot(cause.time)
        for trial in trials:
            condition = trial.condition
            if condition.alive:
                conditions.count(condition, OWN, slot).next += sign * trial.weight
                key = effect.form.under(trial.names)
                if key is not None:
                    share = sign * _share(trial, effect)
                    count = conditions.count(condition, key, slot)
                    count.next += share
                    count.next_delay_s += (effect.time - cause.time) * share
                    if sign < 0:
                        conditions.tidy(condition, key)

    def occur(self, event: Event, sign: int) -> None:
        """Count it among all events, which are the trials of every base rate."""
        self._add(self._conditions.anything, OWN, event, sign)

    def cover(self, effect: Event, causes: int) -> None:
        """Count the events that it was the first of its kind to follow."""
        form = effect.form
        for key in [form.text, form.shape] if form.names else [form.text]:
            condition = self._conditions.counting(key, effect.number)
            if condition is not None:
                self._add(condition, COVERED, effect, causes)

    def _add(self, condition: Condition, key: str, event: Event, units: int) -> None:
        slot = self._calendar.slot(event.time)
        ageing = self._calendar.ageing
        unit = fixed(ageing.growth(slot, event.time)) if ageing.decays else _UNIT
        self._conditions.count(condition, key, slot).weight += units * unit

    def standing(self, trials: list[Trial], followers: int) -> list[Trial]:
        """Those that are not given up once so many kinds of event have followed."""
        if followers > self.breadth:
            return []
        if followers > SEQUENCE_BREADTH:
            return [trial for trial in trials if not is_brief(trial.condition)]
        return trials

    def settle(
        self, event: Event, trials: list[Trial], followers: list[Event], sign: int, pending: int
    ) -> None:
        """Count the trials with all their hits."""
        self.weigh(event, trials, sign, pending)
        for effect in followers:
            self.hit(event, trials, effect, sign, pending)

    def enter(self, event: Event, followers: list[Event], sign: int, is_open: bool) -> None:
        """Count all that `event` adds to the tallies within its horizon, unless it is crowded."""
        if len(followers) <= self.breadth:
            trials = self.standing(event.trials, len(followers))
            self.settle(event, trials, followers, sign, sign if is_open else 0)
            self.occur(event, sign)
            for effect in followers:
                self.cover(effect, sign)


def _share(trial: Trial, effect: Event) -> int:
    return trial.weight if effect.frequency == 1.0 else int(trial.weight * effect.frequency)
