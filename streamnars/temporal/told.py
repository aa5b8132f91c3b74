"""Predictive links that were told. Memory holds their evidence, and this their delays."""

from streamnars.memory.evidence import Evidence
from streamnars.memory.memory import Memory
from streamnars.records.outputs import Why
from streamnars.search.explain import answer
from streamnars.temporal.patterns import keys_of
from streamnars.temporal.rates import Rate
from streamnars.terms.term import PREDICTIVE, Term


class ToldLinks:
    def __init__(self, memory: Memory, horizon_s: float) -> None:
        self._memory = memory
        self._horizon_s = horizon_s
        self.delays: dict[Evidence, float | None] = {}
        self._by_condition: dict[str, dict[str, Evidence]] = {}

    def note(self, link: Term, delay_s: float | None) -> None:
        evidence = self._memory.index.evidence(link)
        if evidence is None:
            return
        if len(self.delays) > 2 * len(self._memory.index.told[PREDICTIVE]) + 64:
            held = [(each, delay) for each, delay in self.delays.items() if each.alive]
            self.delays, self._by_condition = {}, {}
            for each, delay in held:
                self._enter(each, delay)
        self._enter(evidence, self.delays.get(evidence) if delay_s is None else delay_s)

    def _enter(self, evidence: Evidence, delay_s: float | None) -> None:
        self.delays[evidence] = delay_s
        condition, effect = keys_of(self._memory.terms, evidence.statement)
        self._by_condition.setdefault(condition, {})[effect] = evidence

    def effects(self, condition: str) -> list[str]:
        told = self._by_condition.get(condition)
        return [] if told is None else sorted([key for key in told if told[key].alive])

    def joined(self, condition: str, effect: str, trials: Rate) -> Rate:
        """The trials, revised with what was told of the same link."""
        told = self._by_condition.get(condition)
        evidence = None if told is None else told.get(effect)
        return (
            trials if evidence is None or not evidence.refresh() else self.revised(evidence, trials)
        )

    def revised(self, evidence: Evidence, trials: Rate) -> Rate:
        delay_s = self.delays.get(evidence)
        # Trials that end before the effect is due say nothing of it, and a definition is final.
        if trials.amount == 0.0 or (delay_s or 0.0) > self._horizon_s or evidence.is_definition():
            return self.rate(evidence)
        positive, negative = evidence.amounts()
        k = self._memory.k
        rate = Rate(trials.positive + positive, trials.negative + negative, k, "revision")
        rate.premises = (self._why(evidence), trials.why(evidence.statement.text))
        rate.delay_s = delay_s if trials.delay_s is None else trials.delay_s
        rate.base = trials.base
        return rate

    def rate(self, evidence: Evidence) -> Rate:
        evidence.refresh()
        # A definition has no amounts, so it stands in as the largest report there may be.
        amount = min(evidence.amount, 1e15)
        f = evidence.frequency
        rate = Rate(f * amount, (1.0 - f) * amount, self._memory.k, "revision")
        rate.premises = (self._why(evidence),)
        rate.delay_s = self.delays.get(evidence)
        return rate

    def _why(self, evidence: Evidence) -> Why:
        why = answer(evidence, True, self._memory.k).why
        assert why is not None
        return why
