"""Induction, abduction and their kin over all instances held: a count over two postings.

A large tally is kept, and at its next use replays the changes that its postings logged. An input
therefore costs the same however many tallies it touches.
"""

from collections import OrderedDict
from collections.abc import Iterator
from typing import Final

from streamnars.memory.evidence import UNIT, Evidence, fixed
from streamnars.memory.index import Posting, step
from streamnars.memory.proof import Proof
from streamnars.memory.readers import ITSELF
from streamnars.rules.derivation import Derivation
from streamnars.rules.rule import Rule
from streamnars.search.base import Absence, Base, Tallied
from streamnars.search.inquiry import COUNTED_PER_CYCLE, Inquiry
from streamnars.terms.table import TermTable
from streamnars.terms.term import INHERITANCE, Term
from streamnars.truth.functions import induction

_LEAST_KEPT: Final = 16
_INSTANCES_PER_CONCEPT: Final = 2


def side(rule: Rule, position: int, middle: bool) -> int:
    """The path of a premise's middle term, or of its other term."""
    place = rule.middles[position]
    return step(ITSELF, rule.premises[position].connector, place if middle else 1 - place)


def counts_absence(rule: Rule) -> bool:
    """Whether it asks of each instance of S if it is P, which a closed world always answers."""
    return (
        rule.function is induction
        and rule.premises[0].connector == INHERITANCE
        and rule.first_middle == 0
    )


def weigh(rule: Rule, first: Evidence | None, second: Evidence) -> tuple[float, float]:
    """The positive and the whole amount that one instance brings.

    An absent premise is denied as confidently as the other is held, so hits and misses weigh alike.
    """
    second.refresh()
    frequency, confidence = 0.0, second.confidence
    if first is not None:
        first.refresh()
        frequency, confidence = first.frequency, first.confidence
    f, w = rule.function.formula(frequency, confidence, second.frequency, second.confidence)
    return f * w, w


class Instance:
    def __init__(self, first: Evidence | None, second: Evidence, positive: int, total: int) -> None:
        self.first = first
        self.second = second
        self.positive = positive
        self.total = total

    def roots(self) -> list[Evidence]:
        return [self.second] if self.first is None else [self.first, self.second]


class Tally:
    def __init__(
        self, rule: Rule, first: Posting | None, second: Posting, closed: bool, now: float
    ) -> None:
        self.rule = rule
        self.first = first
        self.second = second
        self.closed = closed
        self.counted_at = now
        self.instances: dict[Term, Instance] = {}
        self.tied: dict[Term, Instance] = {}
        self.positive = 0
        self.total = 0
        self.absent = 0  # the part of the total that only a closed world counts
        self.absentees = 0
        self._first_logged = 0 if first is None else first.logged
        self._second_logged = second.logged
        for middle in driving(first, second, closed).entries:
            self._count(middle)

    def follow(self) -> None:
        for posting in (self.first, self.second):
            if posting is not None and posting.log is None:
                posting.log = []

    def catch_up(self) -> bool:
        """Apply what changed since the last use; false if the logs no longer reach back."""
        changed: list[Term] = []
        for posting, seen in ((self.first, self._first_logged), (self.second, self._second_logged)):
            if posting is not None and posting.logged != seen:
                assert posting.log is not None
                if posting.logged - seen > len(posting.log):
                    return False
                changed += posting.log[seen - posting.logged :]
        for middle in changed:
            self._count(middle)
        self._first_logged = 0 if self.first is None else self.first.logged
        self._second_logged = self.second.logged
        return True

    def _count(self, middle: Term) -> None:
        old = self.instances.pop(middle, None)
        if old is not None:
            self.tied.pop(middle, None)
            self._add(old, -1)
        second = self.second.entries.get(middle)
        first = None if self.first is None else self.first.entries.get(middle)
        if second is None or (first is None and not self.closed):
            return
        positive, total = weigh(self.rule, first, second)
        instance = Instance(first, second, fixed(positive), fixed(total))
        if instance.total:
            self.instances[middle] = instance
            self._add(instance, 1)
            if second.ties or (first is not None and first.ties):
                self.tied[middle] = instance

    def _add(self, instance: Instance, sign: int) -> None:
        self.positive += sign * instance.positive
        self.total += sign * instance.total
        if instance.first is None:
            self.absent += sign * instance.total
            self.absentees += sign

    def middle_of(self, evidence: Evidence) -> Term | None:
        """The instance that this evidence is a premise of."""
        if evidence.statement.connector >= INHERITANCE:
            for middle in evidence.statement.parts:
                instance = self.instances.get(middle)
                if instance is not None and (
                    instance.first is evidence or instance.second is evidence
                ):
                    return middle
        return None


def driving(first: Posting | None, second: Posting, closed: bool) -> Posting:
    """The posting whose members are all the instances that could count."""
    return second if closed or first is None or len(second.entries) <= len(first.entries) else first


class Selection(Tallied):
    """The instances of a tally that may be pooled: none tied to another, none in `excluded`."""

    def __init__(
        self,
        terms: TermTable,
        statement: Term,
        target: Term,
        tally: Tally,
        closed: bool,
        excluded: set[Term],
        k: float,
    ) -> None:
        self._terms = terms
        self._target = target
        self._k = k
        self.tally = tally
        self.closed = closed
        self.excluded = excluded
        self._left_out = {target, *excluded}  # no term is evidence against its being itself
        tied = Base()
        for middle, instance in sorted(tally.tied.items(), key=_heaviest_first):
            if self._counts(middle) and not tied.admit_untied(instance.roots()):
                self._left_out.add(middle)
        positive = tally.positive
        total = tally.total if closed else tally.total - tally.absent
        count = len(tally.instances) - (0 if closed else tally.absentees)
        for middle in self._left_out:
            left = tally.instances.get(middle)
            if left is not None and (closed or left.first is not None):
                positive -= left.positive
                total -= left.total
                count -= 1
        super().__init__(statement, tally.rule, positive / UNIT, (total - positive) / UNIT, k)
        self.count = count
        self.ties = tied.ties

    def _counts(self, middle: Term) -> bool:
        instance = self.tally.instances.get(middle)
        return (
            instance is not None
            and middle not in self._left_out
            and (self.closed or instance.first is not None)
        )

    def without(self, base: Base) -> "Selection":
        tally = self.tally
        shared: set[Term] = set()
        for root in base.roots:
            middle = tally.middle_of(root)
            if middle is not None:
                shared.add(middle)
        entangled = any(self.meets(other) for other in base.tallies)
        for middle, instance in (tally.instances if entangled else tally.tied).items():
            if any(base.holds(root) for root in instance.roots()):
                shared.add(middle)
        if shared <= self.excluded:
            return self
        return Selection(
            self._terms,
            self.statement,
            self._target,
            tally,
            self.closed,
            self.excluded | shared,
            self._k,
        )

    def balance_within(self, other: "Selection") -> int:
        """Its positive less its negative evidence, from the instances that `other` counts too."""
        balance = 0
        mine, theirs = self.tally.instances, other.tally.instances
        for middle in mine if len(mine) <= len(theirs) else theirs:
            if self._counts(middle) and other._counts(middle):
                balance += 2 * mine[middle].positive - mine[middle].total
        return balance

    def covers(self, evidence: Evidence) -> bool:
        middle = self.tally.middle_of(evidence)
        return middle is not None and self._counts(middle)

    def roots(self) -> Iterator[Evidence]:
        for middle, instance in self.tally.instances.items():
            if self._counts(middle):
                yield from instance.roots()

    def meets(self, other: Tallied) -> bool:
        if (
            isinstance(other, Selection)
            and other._target is self._target
            and other.rule is self.rule
        ):
            # One instance's lack of the target is shared too, though it is no root.
            small, large = (self, other) if self.count <= other.count else (other, self)
            return any(small._counts(m) and large._counts(m) for m in small.tally.instances)
        return super().meets(other)

    def premises(self) -> Iterator[Proof]:
        for middle, instance in sorted(self.tally.instances.items(), key=_heaviest_first):
            if self._counts(middle):
                first: Proof | None = instance.first
                if first is None:
                    lacked = self._terms.statement(middle, INHERITANCE, self._target) or middle
                    first = Absence(lacked, instance.second.confidence, instance.second.amount)
                yield Derivation(self.statement, self.rule, first, instance.second, self._k)


def _heaviest_first(item: tuple[Term, Instance]) -> tuple[int, str]:
    return -item[1].total, item[0].text


class Tallies:
    """The tallies kept. Past a limit on their instances, the least recently used go."""

    def __init__(self, concepts: int, closed_world: bool) -> None:
        self.closed_world = closed_world
        self._most = max(_INSTANCES_PER_CONCEPT * concepts, 10_000)
        self._kept: OrderedDict[tuple[int, str, str], tuple[Tally, int]] = OrderedDict()
        self._size = 0

    def of(self, inquiry: Inquiry, rule: Rule, first_term: Term, second_term: Term) -> Tally | None:
        """The tally of `rule` whose premises hold these terms beside the middle term."""
        closed = self.closed_world and counts_absence(rule)
        first_path, second_path = side(rule, 0, False), side(rule, 1, False)
        first = inquiry.index.posting(first_term, first_path)
        second = inquiry.index.posting(second_term, second_path)
        if second is None:
            inquiry.read(second_term.text, second_path)
            return None
        if first is None and not closed:
            inquiry.read(first_term.text, first_path)
            return None
        driver = driving(first, second, closed)
        size = len(driver.entries)
        # A small tally depends on its own members alone, not on all of a popular term's.
        if driver is first or size >= _LEAST_KEPT:
            inquiry.read(first_term.text, first_path)
        if driver is second or size >= _LEAST_KEPT:
            inquiry.read(second_term.text, second_path)
        if not inquiry.charge(1 + size // COUNTED_PER_CYCLE):
            return None
        now = inquiry.memory.ageing.clock.now if inquiry.memory.ageing.decays else 0.0
        if size < _LEAST_KEPT:
            for middle in driver.entries:
                inquiry.read(middle.text, side(rule, 1 if driver is first else 0, True))
            return Tally(rule, first, second, closed, now)
        key = (rule.number, first_term.text, second_term.text)
        tally, booked = self._kept.pop(key, (None, 0))
        if (
            tally is None
            or tally.first is not first
            or tally.second is not second
            or tally.counted_at != now
            or not tally.catch_up()
        ):
            inquiry.effort += size // 8
            tally = Tally(rule, first, second, closed, now)
            tally.follow()
        inquiry.effort += len(tally.tied) // 4
        self._keep(key, tally, booked)
        return tally

    def _keep(self, key: tuple[int, str, str], tally: Tally, booked: int) -> None:
        size = _LEAST_KEPT + len(tally.instances)
        self._kept[key] = (tally, size)
        self._size += size - booked
        while self._size > self._most:
            self._size -= self._kept.popitem(last=False)[1][1]
