"""Learning links from a context's events, in order: begin trials, credit them, and end them.

An effect is credited to each earlier trial within the horizon that it has not hit before, so the
work for one event is the number of kinds of event around it, not their number.
"""

from collections import OrderedDict, deque

from streamnars.temporal.chronicle import (
    CLOSED,
    NO_EVENTS,
    NO_TRIALS,
    OPEN,
    WAITING,
    Chronicle,
    Context,
    Event,
)
from streamnars.temporal.conditions import CHANGED, OWN, Conditions
from streamnars.temporal.surprise import Surprises
from streamnars.temporal.trials import OBSERVATIONS, SEQUENCE_BREADTH, Trials, is_brief


class Learner:
    def __init__(
        self,
        chronicle: Chronicle,
        conditions: Conditions,
        surprises: Surprises,
        horizon_s: float,
        breadth: int,
    ) -> None:
        self._chronicle = chronicle
        self._conditions = conditions
        self._calendar = conditions.calendar
        self._surprises = surprises
        self._horizon_s = horizon_s
        self.trials = Trials(conditions, horizon_s, breadth)
        # In the order of their deadlines. One that ended early stays until it is at the front.
        self.deadlines: deque[tuple[float, Event]] = deque()
        self.unsettled = 0

    def learn(self, event: Event) -> None:
        """Take the next event of a context. Its `due` is when it became ready."""
        conditions, context, before = self._conditions, event.context, event.before
        while context.oldest_open is not None and not self._reaches(context.oldest_open, event):
            self.close(context.oldest_open)
        conditions.learned += 1
        conditions.bag.decay(1.0 / conditions.budget)
        event.number = conditions.learned
        if before is not None and not event.form.operation:
            self._come_next(before, event)
        event.trials = self.trials.of(event, True)
        event.followers = []
        self.trials.weigh(event, event.trials, 1, 1)
        self.trials.occur(event, 1)
        context.learned = event
        if self._enter_moment(event) and not event.form.operation:
            self._credit(event)
        self._open(event, event.due + self._horizon_s)

    def _reaches(self, cause: Event, effect: Event) -> bool:
        return effect.time - cause.time <= self._horizon_s

    def _open(self, event: Event, deadline: float) -> None:
        event.state = OPEN
        event.due = deadline
        self.deadlines.append((deadline, event))
        context = event.context
        if context.oldest_open is None or context.oldest_open.number > event.number:
            context.oldest_open = event

    def _enter_moment(self, event: Event) -> bool:
        """Whether it is the first of its kind in its moment."""
        context, before = event.context, event.before
        if before is None or not before.is_with(event):
            context.prior, context.moment = before, None
            return True
        if context.moment is None:
            context.moment = {before.form.text}
        if event.form.text in context.moment:
            return False
        # Past the breadth, all that came before is crowded whatever else the moment holds.
        if len(context.moment) <= self.trials.breadth + 1:
            context.moment.add(event.form.text)
        return True

    def _come_next(self, cause: Event, effect: Event) -> None:
        trials = cause.trials if cause.state == OPEN else self.trials.of(cause, False)
        self._surprises.check_arrival(cause, trials, effect)
        for trial in trials:
            condition = trial.condition
            key = effect.form.under(trial.names) or OWN
            hits = 0.0 if key == OWN else self._calendar.next(condition.counts.get(key))
            condition.observe(key, hits, self._calendar.next(condition.counts.get(OWN)))
        self.trials.come_next(cause, trials, effect, 1)
        for trial in trials:
            if trial.condition.acts and trial.condition.alive and trial.condition.drift >= CHANGED:
                self._unlearn(trial.condition.parts[:-1])

    def _unlearn(self, situation: list[str]) -> None:
        """An operation no longer does here what it did, so the others are in doubt as well."""
        for condition in list(self._conditions.by_key.values()):
            if condition.acts and condition.parts[:-1] == situation:
                self._conditions.forget(condition)

    def _credit(self, effect: Event) -> None:
        cause = effect.context.prior
        repeat: Event | None = None
        causes = 0
        while cause is not None and self._reaches(cause, effect) and not cause.crowded:
            if repeat is not None and not cause.is_with(repeat):
                break
            if cause.form.text == effect.form.text:
                repeat = cause
            if cause.state == CLOSED:
                self._reopen(cause, effect)
            causes += self._follow(cause, effect)
            cause = cause.before
        if causes:
            self.trials.cover(effect, causes)

    def _follow(self, cause: Event, effect: Event) -> int:
        trials, followers = self.trials, cause.followers
        if len(followers) == trials.breadth:
            self.give_up(cause)
            return 0
        if len(followers) == SEQUENCE_BREADTH:
            brief = [trial for trial in cause.trials if is_brief(trial.condition)]
            trials.settle(cause, brief, followers, -1, -1)
        followers.append(effect)
        trials.hit(cause, trials.standing(cause.trials, len(followers)), effect, 1, 1)
        return 1

    def _reopen(self, cause: Event, effect: Event) -> None:
        """Its deadline passed on a wall clock, but the effect is dated within its horizon."""
        followers = self.followers([cause], effect)[0]
        cause.trials, cause.followers = self.trials.of(cause, False), followers
        self.trials.settle(
            cause, self.trials.standing(cause.trials, len(followers)), followers, 0, 1
        )
        self._open(cause, effect.due + self._horizon_s)

    def give_up(self, event: Event) -> None:
        """Take out open trials whose outcome cannot be known. They are neither hits nor misses."""
        if event.state == OPEN and not event.crowded:
            self.trials.enter(event, event.followers, -1, True)
            event.crowded, event.followers = True, NO_EVENTS
            self.unsettled += 1

    def close(self, event: Event) -> None:
        if not event.crowded:
            trials = self.trials.standing(event.trials, len(event.followers))
            self._surprises.check_deadline(event, trials)
            self.trials.settle(event, trials, event.followers, 0, -1)
        event.state, event.trials, event.followers, event.missed = (
            CLOSED,
            NO_TRIALS,
            NO_EVENTS,
            None,
        )
        after = event.after
        event.context.oldest_open = after if after is not None and after.state == OPEN else None

    def close_due(self, now: float) -> None:
        deadlines = self.deadlines
        while deadlines:
            deadline, event = deadlines[0]
            if event.state == OPEN and event.due == deadline:
                if deadline >= now:
                    return
                while event.state == OPEN:
                    self.close(event.context.oldest_open or event)
            deadlines.popleft()

    def followers(self, run: list[Event], end: Event | None) -> list[list[Event]]:
        """Work out again what followed each of some consecutive events, up to but not `end`."""
        last = run[-1]
        while (
            last.after is not None
            and last.after is not end
            and last.after.state != WAITING
            and self._reaches(run[-1], last.after)
        ):
            last = last.after
        found: list[list[Event]] = []
        firsts: OrderedDict[str, Event] = OrderedDict()  # latest first
        moment: list[Event] = []
        event: Event | None = last
        while event is not None and len(found) < len(run):
            if moment and not moment[-1].is_with(event):
                for effect in moment:
                    if not effect.form.operation:
                        firsts[effect.form.text] = effect
                        firsts.move_to_end(effect.form.text)
                moment = []
            moment.append(event)
            if event is run[len(run) - 1 - len(found)]:
                found.append([])
                for effect in reversed(firsts.values()):
                    if len(found[-1]) > self.trials.breadth or not self._reaches(event, effect):
                        break
                    found[-1].append(effect)
            event = event.before
        return found[::-1]

    def around(self, first: Event, last: Event) -> list[Event]:
        """The learned events whose trials those from `first` to `last` have a part in."""
        start = first.before or first
        while start.before is not None and self._reaches(start.before, first):
            start = start.before
        run: list[Event] = []
        beyond = -1
        event: Event | None = start
        while event is not None and event.state != WAITING and beyond <= OBSERVATIONS:
            run.append(event)
            if event is last or beyond >= 0:
                beyond += 1
            event = event.after
        return run

    def erase(self, context: Context, events: list[Event]) -> None:
        """Take out events of one context, in the order learned, as though they had never come."""
        run = self.around(events[0], events[-1])
        self._recount(run, -1)
        for event in events:
            self._chronicle.remove(event)
        self._recount([event for event in run if event in self._chronicle.events], 1)
        self.find_moment(context)

    def _recount(self, run: list[Event], sign: int) -> None:
        for event, followers in zip(run, self.followers(run, None) if run else [], strict=True):
            is_open = event.state == OPEN
            if sign > 0 or not is_open:
                event.trials = self.trials.of(event, False)
            self.trials.enter(event, followers, sign, is_open)
            after = event.after
            if after is not None and after.state != WAITING and not after.form.operation:
                self.trials.come_next(event, event.trials, after, sign)
            for trial in event.trials:
                trial.condition.recent, trial.condition.drift = [], 0.0
            event.crowded = len(followers) > self.trials.breadth
            if is_open:
                event.followers = NO_EVENTS if event.crowded else followers
            else:
                event.trials = NO_TRIALS

    def find_moment(self, context: Context) -> None:
        start = context.learned
        while start is not None and start.before is not None and start.before.is_with(start):
            start = start.before
        context.prior = context.moment = None
        while start is not None and start.state != WAITING:
            self._enter_moment(start)
            start = start.after
