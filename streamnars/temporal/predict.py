"""The events that may come next in a context.

The longest condition speaks first. Each shorter one lends its other trials, weighed down to less
than one, so it decides where the longer has little to go on.
"""

from collections import Counter

from streamnars.records.outputs import Answer
from streamnars.temporal.chronicle import Event
from streamnars.temporal.conditions import DRIFTING, OWN, RECENT, Condition
from streamnars.temporal.patterns import instance, link_of
from streamnars.temporal.present import recent
from streamnars.temporal.rates import Rate, mean_delay
from streamnars.temporal.timeline import Timeline
from streamnars.temporal.trials import conditions_at
from streamnars.truth.functions import RELIANCE


class _Level:
    """What came next after one condition, by the text that it would have here."""

    def __init__(self, timeline: Timeline, condition: Condition, names: list[str]) -> None:
        calendar = timeline.calendar
        self.condition = condition
        self.trials = calendar.total(condition.counts.get(OWN)).next
        self.hits: dict[str, float] = {}
        self.keys: dict[str, str] = {}
        self.delays: dict[str, float | None] = {}
        # Where the recent trials disagree with the rest, they alone are the evidence.
        self.is_recent = condition.drift > DRIFTING and self.trials > RECENT
        if self.is_recent:
            self.trials = float(RECENT)
        for key in condition.effects():
            total = calendar.total(condition.counts[key])
            hits = float(condition.recent.count(key)) if self.is_recent else total.next
            if hits > 0.0:
                text = instance(timeline.memory.terms, key, names)
                self.hits[text], self.keys[text] = hits, key
                self.delays[text] = mean_delay(total.next_delay_s, total.next)

    def exclude(self, narrower: "_Level") -> None:
        """Leave out the trials that a narrower condition counts, so that none is pooled twice."""
        for text, hits in narrower.hits.items():
            shared = min(hits, self.hits.get(text, 0.0))
            if shared:
                self.hits[text] -= shared
                self.trials -= shared


def _levels(timeline: Timeline, last: Event) -> list[_Level]:
    """Widest first."""
    found = conditions_at(last, timeline.horizon_s)
    levels: list[_Level] = []
    for _, key, names in sorted(found, key=lambda each: not each[2]):
        condition = timeline.conditions.by_key.get(key)
        if condition is not None:
            level = _Level(timeline, condition, names)
            if level.hits:
                levels.append(level)
    for place in range(len(levels) - 1):
        levels[place].exclude(levels[place + 1])
    return [level for level in levels if level.trials > 1e-9]


def predict(timeline: Timeline, context: str | None, limit: int, explained: bool) -> list[Answer]:
    history = timeline.chronicle.dated.get(context)
    if history is None or history.last is None:
        return []
    levels = _levels(timeline, history.last)
    if not levels:
        return _usual(timeline, history.last, limit, explained)
    amount = 0.0
    positives: dict[str, float] = {}
    shares: list[float] = []  # of its trials that each level lends
    for level in levels:
        share = RELIANCE / (amount + 1.0)
        shares = [earlier * share for earlier in shares] + [1.0]
        positives = {text: positive * share for text, positive in positives.items()}
        for text, hits in level.hits.items():
            positives[text] = positives.get(text, 0.0) + hits
        amount = amount * share + level.trials
    ranked = sorted([(-round(positive, 9), text) for text, positive in positives.items()])
    answers: list[Answer] = []
    for _, text in ranked[:limit]:
        rate = Rate(positives[text], amount - positives[text], timeline.memory.k, "revision")
        for level in levels:
            rate.delay_s = level.delays.get(text, rate.delay_s)
        if explained:
            _explain(timeline, rate, text, levels, shares)
        answers.append(rate.answer(text, explained))
    return answers


def _usual(timeline: Timeline, last: Event, limit: int, explained: bool) -> list[Answer]:
    """After an event that nothing has followed yet, a weak guess: what is usual in the context."""
    ageing, now = timeline.memory.ageing, timeline.calendar.now()
    earlier = [
        e for e in recent(last.before) if not e.form.operation and ageing.expiry(e.time) > now
    ]
    counts = Counter([event.form.text for event in earlier])
    share = RELIANCE / (len(earlier) + 1.0)
    rule = "recent events, weighed down"
    return [
        Rate(n * share, (len(earlier) - n) * share, timeline.memory.k, rule).answer(text, explained)
        for text, n in counts.most_common(limit)
    ]


def _explain(
    timeline: Timeline, rate: Rate, text: str, levels: list[_Level], shares: list[float]
) -> None:
    for level, share in zip(levels, shares, strict=True):
        hits = level.hits.get(text, 0.0)
        rule = "recent next trials" if level.is_recent else "next trials"
        rule = rule if level is levels[-1] else f"other {rule}, weighed down"
        lent = Rate(hits * share, (level.trials - hits) * share, timeline.memory.k, rule)
        link = link_of(timeline.memory.terms, level.condition.key, level.keys.get(text, text))
        rate.premises = (lent.why(link.text), *rate.premises)
