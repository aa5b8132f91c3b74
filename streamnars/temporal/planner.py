"""Backward from a goal, through told and learned links, to the operations that can start now."""

import heapq
from typing import Final

from streamnars.memory.evidence import Evidence
from streamnars.records.outputs import Derived
from streamnars.rules.unify import NOTHING, Bindings, unify
from streamnars.search.goals import as_goal
from streamnars.search.inquiry import COUNTED_PER_CYCLE, Inquiry
from streamnars.temporal.chronicle import Event
from streamnars.temporal.conditions import Condition
from streamnars.temporal.form import anchor_of, operation_of, sequence
from streamnars.temporal.occurrences import Occurrence, Occurrences
from streamnars.temporal.patterns import closed, keys_of, link_of, opened, steps
from streamnars.temporal.rates import Rate
from streamnars.temporal.timeline import Timeline
from streamnars.terms.term import (
    CONCURRENT,
    CONCURRENT_EQUIVALENCE,
    CONJUNCTION,
    EQUIVALENCE,
    HAS_BOUND,
    IMPLICATION,
    PARALLEL,
    PREDICTIVE,
    PREDICTIVE_EQUIVALENCE,
    SEQUENCE,
    Term,
    is_symmetric,
)
from streamnars.terms.variables import variables_in
from streamnars.truth.functions import intersection
from streamnars.truth.measures import expectation_of

_COPULAS: Final = (
    PREDICTIVE,
    CONCURRENT,
    PREDICTIVE_EQUIVALENCE,
    CONCURRENT_EQUIVALENCE,
    IMPLICATION,
    EQUIVALENCE,
)
_SUBGOALS: Final = 128
# Sequences with no operation are not indexed by effect, so they serve while there are few.
_FEW_LINKS: Final = 2_000


class Choice:
    """An operation to execute. `link` is the text of the link behind it, and `rate` its truth."""

    def __init__(self, statement: str, operation: str, goal: str, expectation: float) -> None:
        self.statement = statement
        self.operation = operation
        self.goal = goal
        self.expectation = expectation
        self.reason = "goal"
        self.condition: str | None = None
        self.frequency = self.confidence = 0.0  # of the condition
        self.link = ""
        self.rate: Rate | None = None
        self.is_told = False
        self.since: Event | None = None  # the latest event of its condition


class Means:
    """A link toward some goal. `example` has terms for the variables that nothing else binds."""

    def __init__(self, text: str, condition: list[Term], effect: Term, rate: Rate) -> None:
        self.text = text
        self.condition = condition
        self.effect = effect
        self.rate = rate
        self.is_told = False
        self.example: list[tuple[Term, Term]] = []


class Subgoal:
    def __init__(self, term: Term, frequency: float, confidence: float, is_told: bool) -> None:
        self.term = term
        self.frequency = frequency
        self.confidence = confidence
        self.is_told = is_told  # whether a told link leads on from it

    def through(self, term: Term, frequency: float, confidence: float) -> "Subgoal":
        f, c = intersection.formula(self.frequency, self.confidence, frequency, confidence)
        return Subgoal(term, f, c, self.is_told)

    def expectation(self) -> float:
        return expectation_of(self.frequency, self.confidence)


class Planner:
    """Serves one decision. The most desired subgoal is always worked next."""

    def __init__(
        self, timeline: Timeline, inquiry: Inquiry, occurrences: Occurrences, context: str | None
    ) -> None:
        self._timeline = timeline
        self._inquiry = inquiry
        self._occurrences = occurrences
        self._terms = inquiry.terms
        self._last = timeline.chronicle.context(context, True).last
        self._now = timeline.calendar.now()
        self._pending: list[tuple[float, int, Subgoal]] = []
        self._raised = 0
        self._all_causes: dict[str, dict[Condition, None]] = {}
        self._goal = ""
        self._choices: list[Choice] = []
        self.derived: dict[Derived, None] | None = None

    def choices(self, goal: Term, frequency: float, confidence: float, deep: bool) -> list[Choice]:
        """Unless `deep`, only the operations that lead straight to the goal."""
        self._goal, self._choices, self._pending = goal.text, [], []
        self._raise(Subgoal(opened(self._terms, goal), frequency, confidence, False), "")
        worked: set[Term] = set()
        while self._pending and len(worked) < (_SUBGOALS if deep else 1) and self._inquiry.spend(1):
            subgoal = heapq.heappop(self._pending)[2]
            if subgoal.term not in worked:
                worked.add(subgoal.term)
                self._work(subgoal)
        return self._choices

    def _raise(self, subgoal: Subgoal, rule: str) -> None:
        term = as_goal(self._terms, subgoal.term)
        if term is not None and subgoal.frequency > 0.5:
            subgoal.term = term
            self._report(subgoal, rule)
            self._raised += 1
            heapq.heappush(self._pending, (-subgoal.expectation(), self._raised, subgoal))

    def _report(self, subgoal: Subgoal, rule: str) -> None:
        if self.derived is not None and rule and not subgoal.term.is_variable():
            text = closed(self._terms, subgoal.term).text
            self.derived[Derived(text, "!", subgoal.frequency, subgoal.confidence, rule)] = None

    def _work(self, subgoal: Subgoal) -> None:
        term = subgoal.term
        if term.connector == SEQUENCE or operation_of(term):
            self._pursue(steps(term), NOTHING, subgoal, None)
        elif term.connector == CONJUNCTION or term.connector == PARALLEL:
            self._each_part(subgoal)
        for means in self._told(term) + self._learned(term):
            for way in unify(means.effect, term, NOTHING):
                desired = subgoal.through(term, means.rate.frequency, means.rate.confidence)
                desired.is_told = subgoal.is_told or means.is_told
                if desired.frequency > 0.5:
                    self._pursue(means.condition, way, desired, means)

    def _each_part(self, subgoal: Subgoal) -> None:
        """A part that holds already binds the variables of the others."""
        parts = subgoal.term.parts
        for part in parts:
            ways = [NOTHING]
            for other in parts:
                if other is not part:
                    further = [o.bindings for way in ways for o in self._holds([other], way)]
                    ways = further or ways
            for way in ways:
                wanted = way.resolve(self._terms, part)
                if wanted is not None and not self._holds([wanted], NOTHING):
                    self._raise(subgoal.through(wanted, 1.0, 0.9), "decomposition")
            self._report(subgoal.through(part, 1.0, 0.9), "decomposition")

    def _holds(self, prefix: list[Term], bindings: Bindings) -> list[Occurrence]:
        start = Occurrence(bindings, 1.0, 1.0)
        return self._occurrences.ending(prefix, self._last, self._now, start, True)

    def _is_seen(self, step: Term) -> bool:
        """Whether it was the last thing to happen, so that there is only waiting left to do."""
        return self._last is not None and self._last.form.text == step.text

    def _pursue(
        self, plan: list[Term], bindings: Bindings, desired: Subgoal, means: Means | None
    ) -> None:
        """Go on from the longest start of the plan that has come to pass."""
        self._report_steps(plan, bindings, desired)
        for done in range(len(plan) - 1, -1, -1):
            occurrences = self._holds(plan[:done], bindings)
            for occurrence in occurrences:
                way = occurrence.bindings
                for variable, name in [] if means is None else means.example:
                    way = (unify(variable, name, way) or [way])[0]
                step = way.resolve(self._terms, plan[done])
                if step is not None:
                    wanted = desired.through(step, occurrence.frequency, occurrence.confidence)
                    self._report_steps(plan[done:], way, wanted)
                    if operation_of(step):
                        self._offer(plan[:done], way, occurrence, wanted, means)
                    elif done + 1 < len(plan) or not self._is_seen(step):
                        self._raise(wanted, "")
            if occurrences:
                return

    def _report_steps(self, plan: list[Term], bindings: Bindings, desired: Subgoal) -> None:
        whole = None if self.derived is None else self._terms.compound(SEQUENCE, plan)
        for term in [] if whole is None else [whole, *plan]:
            step = bindings.resolve(self._terms, term)
            if step is not None and step.text != self._goal:
                self._report(desired.through(step, 1.0, 1.0), "subgoal")

    def _offer(
        self,
        before: list[Term],
        way: Bindings,
        occurrence: Occurrence,
        wanted: Subgoal,
        means: Means | None,
    ) -> None:
        step = wanted.term
        if step.variables:
            return
        choice = Choice(step.text, operation_of(step), self._goal, wanted.expectation())
        held = [(way.resolve(self._terms, each) or each).text for each in before]
        choice.condition = sequence(held) if held else None
        choice.since = occurrence.events[0] if occurrence.events else None
        choice.frequency, choice.confidence = occurrence.frequency, occurrence.confidence
        choice.is_told = wanted.is_told or means is None
        if means is not None:
            choice.link, choice.rate = means.text, means.rate
            if self._is_vetoed(sequence([*held, step.text]), way, means):
                return
        self._choices.append(choice)

    def _is_vetoed(self, key: str, way: Bindings, means: Means) -> bool:
        """A general link gives way where the very same has been tried, and has failed."""
        specific = self._timeline.conditions.by_key.get(key)
        effect = way.resolve(self._terms, means.effect)
        if specific is None or effect is None or effect.variables or f"<{key} " in means.text:
            return False
        return self._timeline.rates.following(specific, effect.text).expectation() < 0.5

    def _told(self, goal: Term) -> list[Means]:
        found: list[Means] = []
        for copula in _COPULAS:
            told = self._inquiry.told(copula)
            if told and self._inquiry.spend(1 + len(told) // COUNTED_PER_CYCLE):
                for evidence in told.values():
                    found += self._ways_of(evidence, goal)
        return found

    def _ways_of(self, evidence: Evidence, goal: Term) -> list[Means]:
        statement = evidence.statement
        # A rule may conclude a link. Its own condition is then the first step.
        nested = statement.connector == IMPLICATION and statement.parts[1].connector == PREDICTIVE
        found: list[Means] = []
        for side in (1, 0) if is_symmetric(statement.connector) else (1,):
            if _may_unify((statement.parts[1] if nested else statement).parts[side], goal):
                rule = opened(self._terms, statement)
                link = rule.parts[1] if nested else rule
                condition = ([rule.parts[0]] if nested else []) + steps(link.parts[1 - side])
                found.append(
                    Means(statement.text, condition, link.parts[side], self._rate(evidence))
                )
                found[-1].is_told = True
        return found

    def _rate(self, evidence: Evidence) -> Rate:
        timeline = self._timeline
        if evidence.statement.connector == PREDICTIVE:
            key, effect = keys_of(self._terms, evidence.statement)
            tried = timeline.conditions.by_key.get(key)
            if tried is not None:
                return timeline.told.revised(evidence, timeline.rates.following(tried, effect))
        return timeline.told.rate(evidence)

    def _learned(self, goal: Term) -> list[Means]:
        index = self._causes()
        anchor = anchor_of(goal)
        ending = f" --> {anchor}>"
        found: list[Means] = []
        if not self._inquiry.spend(1 + len(index) // COUNTED_PER_CYCLE):
            return found
        for effect in sorted([each for each in index if each == anchor or each.endswith(ending)]):
            causes = index[effect]
            under_conditions = any(each.acts and len(each.parts) > 1 for each in causes)
            for condition in sorted(causes, key=_key):
                # Alone, an operation that was tried only where it works seems to work anywhere.
                alone = condition.acts and len(condition.parts) == 1
                if not (alone and under_conditions) and self._inquiry.spend(1):
                    rate = self._timeline.rates.following(condition, effect)
                    if rate.frequency > 0.5 and effect not in self._timeline.told.effects(
                        condition.key
                    ):
                        found.append(self._means(condition, effect, rate))
        return found

    def _causes(self) -> dict[str, dict[Condition, None]]:
        conditions = self._timeline.conditions
        if conditions.size > _FEW_LINKS:
            return conditions.causes
        if not self._all_causes:
            for condition in conditions.by_key.values():
                for effect in condition.effects():
                    self._all_causes.setdefault(effect, {})[condition] = None
        return self._all_causes

    def _means(self, condition: Condition, effect: str, rate: Rate) -> Means:
        link = link_of(self._terms, condition.key, effect)
        self._inquiry.spend(4)
        pattern = opened(self._terms, link)
        means = Means(link.text, steps(pattern.parts[0]), pattern.parts[1], rate)
        if condition.general:
            # Opening numbers the variables as they appear, which is the order of the names too.
            for place in range(min(len(variables_in(link, HAS_BOUND)), len(condition.example))):
                variable = self._terms.by_text[f"?@{place + 1}"]
                means.example.append((variable, self._terms.atom(condition.example[place])))
        return means


def _key(condition: Condition) -> str:
    return condition.key


def _may_unify(effect: Term, goal: Term) -> bool:
    one, other = anchor_of(effect), anchor_of(goal)
    return not one or not other or one == other
