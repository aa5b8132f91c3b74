"""What is wanted in each context, and what is to be avoided."""

import math
from collections import OrderedDict

from streamnars import limits
from streamnars.errors import InputError
from streamnars.truth.measures import amount_of, confidence_of


class Desire:
    """One that stands has no `until`. A frequency under 0.5 is an outcome to avoid."""

    def __init__(self, text: str, frequency: float, confidence: float, until: float) -> None:
        self.text = text
        self.frequency = frequency
        self.confidence = confidence
        self.until = until

    def worth(self) -> float:
        """From -1 to 1."""
        return self.confidence * (2.0 * self.frequency - 1.0)


class Goals:
    def __init__(self, k: float) -> None:
        self._k = k
        self.by_context: dict[str | None, dict[str, Desire]] = {}
        # Those for now, in the order in which they end.
        self.passing: OrderedDict[tuple[str | None, str], Desire] = OrderedDict()
        self.count = 0

    def check_room(self, context: str | None, desire: Desire) -> None:
        held = self.by_context.get(context, {})
        if desire.text not in held and desire.confidence > 0.0:
            if len(held) >= limits.GOALS_IN_CONTEXT:
                raise InputError(
                    f"{limits.GOALS_IN_CONTEXT} goals are held in this context already"
                )
            if self.count - len(self.passing) >= limits.GOALS:
                raise InputError(f"{limits.GOALS} goals stand already")

    def add(self, context: str | None, desire: Desire) -> Desire:
        """Standing desires for one thing are revised. Any other takes the place of the one held."""
        held = self.by_context.get(context, {}).get(desire.text)
        if held is not None and held.until == math.inf and desire.confidence > 0.0:
            if desire.until != math.inf:
                # It is pursued now, and the standing one is still there afterwards.
                return desire
            desire = self._revised(held, desire)
        self.drop(context, desire.text)
        if desire.confidence > 0.0:
            self.by_context.setdefault(context, {})[desire.text] = desire
            self.count += 1
            if desire.until != math.inf:
                self.passing[context, desire.text] = desire
        if len(self.passing) > limits.GOALS:
            oldest = next(iter(self.passing))
            self.drop(oldest[0], oldest[1])
        return desire

    def _revised(self, held: Desire, new: Desire) -> Desire:
        old, more = amount_of(held.confidence, self._k), amount_of(new.confidence, self._k)
        if old + more == math.inf:
            return new if more == math.inf else held
        frequency = (held.frequency * old + new.frequency * more) / (old + more)
        return Desire(held.text, frequency, confidence_of(old + more, self._k), math.inf)

    def drop(self, context: str | None, text: str) -> None:
        held = self.by_context.get(context)
        if held is not None and held.pop(text, None) is not None:
            self.count -= 1
            self.passing.pop((context, text), None)
            if not held:
                del self.by_context[context]

    def spend(self, context: str | None, text: str) -> None:
        """End a wish for now, which is met or acted on. One that stands or avoids goes on."""
        desire = self.passing.get((context, text))
        if desire is not None and desire.frequency > 0.5:
            self.drop(context, text)

    def expire(self, now: float) -> None:
        while self.passing:
            context, text = next(iter(self.passing))
            if self.passing[context, text].until >= now:
                return
            self.drop(context, text)

    def clear(self) -> None:
        self.by_context.clear()
        self.passing.clear()
        self.count = 0
