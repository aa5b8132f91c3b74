"""The working cycle: take a task and a partner for it, apply the rules, budget the conclusions."""

from collections.abc import Iterator
from typing import Final

from streamnars.memory.evidence import Evidence
from streamnars.memory.index import Posting
from streamnars.memory.memory import Memory, Task
from streamnars.memory.proof import Proof
from streamnars.records.outputs import Derived
from streamnars.rules.derivation import Derivation, share_premise
from streamnars.rules.inference import Inference, in_figure
from streamnars.rules.rule import Rule
from streamnars.rules.rulebook import Rulebook
from streamnars.rules.unify import NOTHING
from streamnars.search.inquiry import derived
from streamnars.terms.term import INHERITANCE, Term

# A task meets this many of the latest statements under each of its terms, in each place.
_PARTNERS: Final = 8
_TERMS_OF_A_TASK: Final = 16
# In halvings of priority, for each partner met.
_FATIGUE: Final = 0.25
# Below this backlog of tasks there is attention to spare for weak and composed conclusions.
_LEISURE: Final = 200
# At leisure a told task meets its partners a second time, for the rules that compose.
_SECOND_ROUND: Final = 1 << 20
_SECOND_ROUND_FATIGUE: Final = 2.0
_LEAST_PRIORITY: Final = 0.02
_LEAST_PRIORITY_WHEN_BUSY: Final = 0.2
_MODULUS: Final = 2_147_483_647


class Cycle:
    def __init__(self, memory: Memory, rules: Rulebook, inference: Inference, seed: int) -> None:
        self._memory = memory
        self._rules = rules
        self._inference = inference
        # Lehmer's generator: its state is one small number, the same on every platform.
        self.chance = seed % (_MODULUS - 1) + 1
        self.derivations = 0
        self.reported: list[Derived] | None = None
        self._at_leisure = False

    def run(self, spare: bool) -> None:
        """One cycle. It is `spare` if no input came with it."""
        memory = self._memory
        self.chance = self.chance * 48_271 % _MODULUS
        task = memory.tasks.select(self.chance)
        if not isinstance(task, Task):
            return
        belief = task.belief
        if not belief.refresh():
            memory.drop(memory.concepts[belief.statement])
            return
        unhurried = memory.tasks.size < _LEISURE
        self._at_leisure = spare and unhurried
        composing = task.turn >= _SECOND_ROUND
        if composing and not self._at_leisure:
            self._put_back(task, unhurried)
            return
        is_new = task.turn % _SECOND_ROUND == 0
        partner = self._next_partner(task)
        if partner is None and unhurried and not composing and not belief.steps:
            task.turn = _SECOND_ROUND
            task.score -= _SECOND_ROUND_FATIGUE
            self._put_back(task, True)
        else:
            self._put_back(task, partner is not None)
        if is_new:
            for rule in self._rules.from_one(belief.statement):
                if rule.composes == composing:
                    self._apply(rule, belief, None)
        if partner is not None and partner.refresh() and not share_premise(belief, partner):
            self._meet(belief, partner, True, composing)
            self._meet(partner, belief, False, composing)

    def _put_back(self, task: Task, has_more: bool) -> None:
        if has_more:
            task.score -= _FATIGUE
            self._memory.tasks.place(task)
        else:
            self._memory.finish(task)

    def _next_partner(self, task: Task) -> Evidence | None:
        """The latest statement in each place comes first, then the one before it, and so on."""
        statement = task.belief.statement
        places = self._places(statement)
        deepest = 0
        for posting in places:
            deepest = max(deepest, len(posting.entries))
        turns = min(deepest, _PARTNERS) * len(places)
        while task.turn % _SECOND_ROUND < turns:
            turn = task.turn % _SECOND_ROUND
            rank, place = turn // len(places), turn % len(places)
            task.turn += 1
            entries = places[place].entries
            if rank < len(entries):
                latest: Iterator[Evidence] = reversed(entries.values())
                partner = next(latest)
                for _ in range(rank):
                    partner = next(latest)
                if partner.statement is not statement:
                    return partner
        return None

    def _places(self, statement: Term) -> list[Posting]:
        postings = self._memory.index.postings
        places: list[Posting] = []
        # The predicate goes first, because that is where a deduction continues.
        pending = list(statement.parts) if statement.connector >= INHERITANCE else [statement]
        seen = 0
        while pending and seen < _TERMS_OF_A_TASK:
            term = pending.pop()
            seen += 1
            posting = postings.get(term)
            while posting is not None:
                places.append(posting)
                posting = posting.sibling
            if term.parts:
                pending += term.parts
        if self._memory.index.connectors >> (INHERITANCE + 1):
            posting = postings.get(statement) if statement.connector >= INHERITANCE else None
            while posting is not None:
                places.append(posting)
                posting = posting.sibling
        return places

    def _meet(self, first: Proof, second: Proof, task_first: bool, composing: bool) -> None:
        for rule in self._rules.from_two(first.statement, second.statement, composing):
            if task_first or not rule.commutes:
                self._apply(rule, first, second)

    def _apply(self, rule: Rule, first: Proof, second: Proof | None) -> None:
        if (
            rule.is_plain
            and second is not None
            and not first.statement.variables | second.statement.variables
        ):
            if not in_figure(rule, first.statement, second.statement):
                return
            # Most conclusions are not kept, so their truth is worked out before their statement.
            _, confidence, _ = rule.function.measure(
                first.frequency,
                first.confidence,
                second.frequency,
                second.confidence,
                self._memory.k,
            )
            if confidence > 0.0:
                self.derivations += 1
                steps = first.steps + second.steps + 1
                if self.reported is not None or self._is_worth(
                    _priority(rule, confidence, steps, 3)
                ):
                    self._conclude(rule, first, second)
        else:
            drawn = self._conclude(rule, first, second)
            self.derivations += drawn

    def _conclude(self, rule: Rule, first: Proof, second: Proof | None) -> int:
        drawn = 0
        other = None if second is None else second.statement
        for statement in self._inference.conclusions(rule, first.statement, other, NOTHING):
            proof = self._inference.derive(rule, statement, first, second)
            if proof is not None:
                drawn += 1
                if self.reported is not None:
                    self.reported.append(derived(statement, rule, proof))
                self._budget(proof)
        return drawn

    def _is_worth(self, priority: float) -> bool:
        least = _LEAST_PRIORITY if self._at_leisure else _LEAST_PRIORITY_WHEN_BUSY
        return priority >= least and self._memory.has_room(priority)

    def _budget(self, proof: Derivation) -> None:
        """Keep a conclusion if it is worth its place, and better than the one held."""
        memory = self._memory
        priority = _priority(proof.rule, proof.confidence, proof.steps, proof.statement.complexity)
        if not self._is_worth(priority):
            return
        held = memory.concepts.get(proof.statement)
        if held is not None:
            belief = held.belief
            if isinstance(belief, Evidence) or (
                belief.refresh() and belief.confidence + 1e-9 >= proof.confidence
            ):
                return
            memory.drop(held)
        concept = memory.admit(proof)
        memory.derived.put(concept, priority)
        if not proof.weak and not proof.rule.composes:
            memory.attend(concept, priority)
        memory.make_room(None)


def _priority(rule: Rule, confidence: float, steps: int, complexity: int) -> float:
    """It falls with each step and with size, so that thinking comes to an end."""
    worth = 0.25 * confidence if rule.weak or rule.composes else confidence
    return worth / (1 << steps // 2) / (2 + steps // 4) / (1.0 + max(complexity - 3, 0) / 16)
