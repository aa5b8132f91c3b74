"""When to decide, and carrying a decision out."""

from streamnars.memory.clock import LIVE
from streamnars.records.outputs import Answer, Derived, Execute
from streamnars.rules.unify import NOTHING, unify
from streamnars.search.inquiry import Inquiry
from streamnars.settings.sections import Config
from streamnars.temporal.chooser import Chance, Chooser
from streamnars.temporal.chronicle import Event
from streamnars.temporal.goals import Desire, Goals
from streamnars.temporal.occurrences import Occurrences
from streamnars.temporal.operations import Execution, Offer, Operations
from streamnars.temporal.planner import Choice, Planner
from streamnars.temporal.present import Present, Solver, recent
from streamnars.temporal.rates import Reading, rate_of
from streamnars.temporal.timeline import Timeline
from streamnars.terms.parser import parse
from streamnars.terms.term import IMPLICATION, INHERITANCE, NEGATION, PRODUCT, Term
from streamnars.truth.measures import DEFAULT_CONFIDENCE


class Agent:
    def __init__(
        self,
        config: Config,
        timeline: Timeline,
        solve: Solver,
    ) -> None:
        self._timeline = timeline
        self._memory = timeline.memory
        self._solve = solve
        self.threshold = float(config.goal.threshold)
        self._cycles = config.question.cycles
        self.goals = Goals(self._memory.k)
        self.operations = Operations()
        self.chance = Chance(config.seed)
        # Each with the client that is to carry it out.
        self.decided: list[tuple[int, Execute]] = []
        self.derived: list[Derived] | None = None

    def _planner(self, inquiry: Inquiry, context: str | None) -> Planner:
        present = Present(self._timeline, inquiry, self._solve)
        occurrences = Occurrences(self._timeline, inquiry, present)
        return Planner(self._timeline, inquiry, occurrences, context)

    def desired(self, inquiry: Inquiry, question: Term, context: str | None) -> list[Reading]:
        """The goals and subgoals that fit a question, with their desire as truth."""
        terms, k = self._memory.terms, self._memory.k
        planner = self._planner(inquiry, context)
        found: dict[Derived, None] = {}
        planner.derived = found
        for desire in self.goals.by_context.get(context, {}).values():
            found[_as_derived(desire)] = None
            planner.choices(parse(terms, desire.text), desire.frequency, desire.confidence, True)
        readings: dict[Term, Reading] = {}
        for goal in sorted(found, key=lambda each: -(each.confidence or 0.0)):
            statement = parse(terms, goal.statement)
            if statement not in readings and unify(question, statement, NOTHING):
                rate = rate_of(goal.frequency or 0.0, goal.confidence or 0.0, k, goal.rule)
                readings[statement] = Reading(statement, rate.answer(statement.text, False))
        return sorted(readings.values(), key=lambda reading: -reading.answer.expectation)

    def offer(self, offer: Offer, withdrawn: bool) -> None:
        """Nobody is left to say how the executions of a withdrawn operation end, so they fail."""
        operations = self.operations
        if withdrawn:
            operations.offers.pop(offer.name, None)
            for execution in list(operations.pending.values()):
                if execution.name == offer.name:
                    self.finish(execution.number, True, 0)
        else:
            operations.offers[offer.name] = offer
            operations.ever_offered = True

    def want(self, context: str | None, desire: Desire, for_now: bool, client: int) -> None:
        if for_now:
            desire.until = self._timeline.calendar.now() + self._timeline.horizon_s
        desire = self.goals.add(context, desire)
        if desire.confidence > 0.0:
            if self.derived is not None:
                self.derived.append(_as_derived(desire))
            self._decide(context, desire, client)

    def notice(self, event: Event, client: int) -> None:
        """An event may meet a goal, or open a way to one."""
        context, text = event.context.name, event.form.text
        held = self.goals.by_context.get(context)
        if held is not None and not event.form.operation:
            if text in held:
                self.goals.spend(context, text)
            else:
                self.reconsider(context, client)

    def reconsider(self, context: str | None, client: int) -> None:
        if context in self.goals.by_context:
            self._decide(context, None, client)

    def finish(self, number: int, failed: bool, client: int) -> None:
        execution = self.operations.pending.get(number)
        if execution is None:
            return
        self.operations.end(execution, failed)
        if failed:
            self._timeline.erase([execution.event])
        else:
            self.reconsider(execution.event.context.name, client)

    def advance(self) -> None:
        now = self._timeline.calendar.now()
        self.goals.expire(now)
        while (overdue := self.operations.overdue(now)) is not None:
            self.finish(overdue.number, True, 0)

    def due(self) -> float:
        return self.operations.next_deadline() - self._timeline.calendar.offset_s

    def clear(self) -> None:
        """Offers stand, as watches do."""
        self.goals.clear()
        for execution in list(self.operations.pending.values()):
            self.operations.end(execution, False)

    def _decide(self, context: str | None, asked: Desire | None, client: int) -> None:
        """`asked` is a desire that has just come, for which an operation may be done again."""
        operations = self.operations
        if not operations.may_start(context):
            return
        held = dict(self.goals.by_context.get(context, {}))
        if asked is not None:
            held[asked.text] = asked
        desires = list(held.values())
        offers = [offer for offer in operations.offers.values() if not offer.resting]
        chooser = Chooser(self._timeline, self.chance, offers, desires, context)
        may_try = asked.frequency > 0.5 if asked is not None else chooser.is_fresh
        practised = (may_try or chooser.is_fresh) and chooser.knows_a_way()
        choice: Choice | None = None
        if not practised or self._memory.index.connectors >> IMPLICATION:
            choice = self._plan(context, desires, asked is not None, chooser)
        elif self.derived is not None:
            self._plan(context, desires, asked is not None, chooser)  # only to report its subgoals
        if practised and (choice is None or not choice.is_told):
            choice = chooser.practised(operations.executed)
        elif choice is None and may_try and any(desire.frequency > 0.5 for desire in desires):
            choice = chooser.explored()
        if len(offers) < len(operations.offers):
            for offer in operations.offers.values():
                offer.resting = max(offer.resting - 1, 0)
        if choice is not None:
            self._execute(choice, context, client)

    def _plan(
        self, context: str | None, desires: list[Desire], again: bool, chooser: Chooser
    ) -> Choice | None:
        planner = self._planner(Inquiry(self._memory, self._cycles, False, False), context)
        planner.derived = None if self.derived is None else {}
        terms = self._memory.terms
        choices: list[Choice] = []
        harms: dict[str, float] = {}
        for desire in desires:
            goal: Term | None = parse(terms, desire.text)
            frequency = desire.frequency
            if goal is not None and frequency < 0.5:
                frequency = 1.0 - frequency
                reported, planner.derived = planner.derived, None
                for way in planner.choices(goal, frequency, desire.confidence, False):
                    harms[way.statement] = max(harms.get(way.statement, 0.0), way.expectation - 0.5)
                planner.derived = reported
                goal = terms.compound(NEGATION, [goal])
            if goal is not None:
                for way in planner.choices(goal, frequency, desire.confidence, True):
                    way.goal = desire.text
                    choices.append(way)
        if self.derived is not None:
            self.derived.extend(planner.derived or ())
        best: Choice | None = None
        for choice in choices:
            choice.expectation -= harms.get(choice.statement, 0.0)
            if (
                choice.expectation > self.threshold
                and self._offer(choice.operation) is not None
                and (choice.is_told or not chooser.is_familiar(choice.statement))
                and (again or not self._is_done(choice, context))
                and (best is None or self._rank(choice) > self._rank(best))
            ):
                best = choice
        return best

    def _rank(self, choice: Choice) -> float:
        """Of two that are about as good, the quicker comes first."""
        delay_s = 0.0 if choice.rate is None else choice.rate.delay_s or 0.0
        return (choice.expectation - 0.5) / (1.0 + min(delay_s / self._timeline.horizon_s, 1.0))

    def _is_done(self, choice: Choice, context: str | None) -> bool:
        """Whether it has been executed since its condition came about, within the horizon."""
        timeline = self._timeline
        for event in recent(timeline.chronicle.context(context, True).last):
            if event is choice.since or timeline.calendar.now() - event.time > timeline.horizon_s:
                break
            if event.form.text == choice.statement:
                return True
        return False

    def _offer(self, name: str) -> Offer | None:
        """A replay that offers nothing shows what would be done, as though all were on offer."""
        operations = self.operations
        if not operations.ever_offered and self._memory.ageing.clock.mode != LIVE:
            return Offer(name, -1, 0.0, 0.0, [])
        offer = operations.offers.get(name)
        return None if offer is None or offer.resting else offer

    def _execute(self, choice: Choice, context: str | None, client: int) -> None:
        timeline, operations = self._timeline, self.operations
        offer = self._offer(choice.operation) or operations.offers[choice.operation]
        statement = parse(self._memory.terms, choice.statement)
        now = timeline.calendar.now()
        history = timeline.chronicle.context(context, True)
        event = Event(timeline.form(statement), history, now, False, 1.0, DEFAULT_CONFIDENCE)
        timeline.add(event)
        operations.executed += 1
        if offer.timeout_s:
            operations.start(
                Execution(operations.executed, offer.name, event, now + offer.timeout_s)
            )
        self.goals.spend(context, choice.goal)
        execute = Execute(
            operations.executed,
            choice.operation,
            _arguments(statement),
            choice.statement,
            choice.reason,
            choice.goal,
            choice.expectation,
            now - timeline.calendar.offset_s,
            choice.condition,
            None if choice.rate is None else choice.rate.answer(choice.link, False),
            context,
            self._held(choice),
        )
        self.decided.append((client if offer.client < 0 else offer.client, execute))

    def _held(self, choice: Choice) -> Answer | None:
        if choice.condition is None:
            return None
        rate = rate_of(choice.frequency, choice.confidence, self._memory.k, "events")
        if choice.since is not None:
            rate.occurred = choice.since.time - self._timeline.calendar.offset_s
        return rate.answer(choice.condition, False)


def _as_derived(desire: Desire) -> Derived:
    return Derived(desire.text, "!", desire.frequency, desire.confidence, "goal")


def _arguments(statement: Term) -> tuple[str, ...]:
    """Without the {SELF} that by convention stands first."""
    if statement.connector != INHERITANCE:
        return ()
    subject = statement.parts[0]
    texts = [part.text for part in (subject.parts if subject.connector == PRODUCT else [subject])]
    return tuple(texts[1:] if texts[0] == "{SELF}" else texts)
