"""Concepts under a fixed budget.

Told concepts and derived ones sit in separate bags. Derived ones always go first, so thinking has
no effect on which evidence is held.
"""

from typing import Final

from streamnars.memory.ageing import Ageing
from streamnars.memory.bag import Bag, Item
from streamnars.memory.clock import Clock
from streamnars.memory.evidence import Amounts, Evidence, Receipt
from streamnars.memory.index import Index
from streamnars.memory.ledger import Ledger
from streamnars.memory.proof import Proof
from streamnars.memory.readers import ITSELF, Readers
from streamnars.settings.sections import Config
from streamnars.terms.table import TermTable
from streamnars.terms.term import Term

_DEFINITION_BOOST: Final = 32.0
_TASK_HALF_LIFE_INPUTS: Final = 1_000.0
_BOOKS_PER_CONCEPT: Final = 4
_LEAST_BOOKS: Final = 10_000


class Concept(Item):
    """A statement held. Its priority, which is its usefulness, decides how long it survives."""

    def __init__(self, belief: Proof) -> None:
        super().__init__()
        self.belief = belief
        self.task: Task | None = None


class Task(Item):
    """A belief that has partners yet to meet. `turn` is how far it has got through them."""

    def __init__(self, belief: Proof) -> None:
        super().__init__()
        self.belief = belief
        self.turn = 0


class Memory:
    def __init__(self, config: Config, terms: TermTable, clock: Clock) -> None:
        self.terms = terms
        self.k = float(config.logic.k)
        self.capacity = config.memory.concepts
        self.ageing = Ageing(clock, config.evidence.window, config.evidence.half_life)
        books = max(_LEAST_BOOKS, _BOOKS_PER_CONCEPT * self.capacity)
        self.ledger = Ledger(
            self.ageing, config.evidence.ids or books, config.evidence.buckets or books
        )
        self.readers = Readers()
        self.index = Index(self.readers)
        self.concepts: dict[Term, Concept] = {}
        self.told = Bag()
        self.derived = Bag()
        self.tasks = Bag()
        self.forgotten = 0

    def pass_turn(self) -> None:
        """Usefulness halves in the number of inputs that would fill memory."""
        self.told.decay(1.0 / self.capacity)
        self.derived.decay(1.0 / self.capacity)
        self.tasks.decay(1.0 / _TASK_HALF_LIFE_INPUTS)

    def report(
        self,
        statement: Term,
        amounts: Amounts,
        frequency: float,
        evidence_id: str | None,
        source: str | None,
        time: float,
    ) -> None:
        """Add a report, and make its statement a task. `make_room` must follow."""
        concept = self.concepts.get(statement)
        boost = _DEFINITION_BOOST if amounts.definitions else 1.0
        if concept is not None and isinstance(concept.belief, Evidence):
            self.told.activate(concept, boost)
        else:
            if concept is not None:
                self.drop(concept)
            concept = self.admit(Evidence(statement, self.ageing, self.k))
            self.told.put(concept, boost)
        evidence = concept.belief
        assert isinstance(evidence, Evidence)
        if amounts.definitions:
            evidence.defined_frequency = frequency
        bucket = self.ledger.deposit(evidence, amounts, source, time)
        if evidence_id is not None:
            receipt = Receipt(statement.text, amounts, time)
            receipt.evidence = evidence
            receipt.bucket = bucket
            self.ledger.file(evidence_id, receipt)
        self.attend(concept, 1.0)
        self.ledger.expire()  # a late report may be past the window already
        self.settle(False)

    def admit(self, belief: Proof) -> Concept:
        """A new concept, not yet in a bag."""
        concept = self.concepts[belief.statement] = Concept(belief)
        self.terms.hold(belief.statement)
        if isinstance(belief, Evidence):
            self.index.add(belief)
        else:
            self.readers.touch(belief.statement.text, ITSELF)
        return concept

    def attend(self, concept: Concept, priority: float) -> Task:
        task = concept.task
        if task is None:
            task = concept.task = Task(concept.belief)
        task.turn = 0
        self.tasks.put(task, priority)
        return task

    def finish(self, task: Task) -> None:
        self.tasks.remove(task)
        self.concepts[task.belief.statement].task = None

    def has_room(self, priority: float) -> bool:
        """Whether a conclusion of this priority would be kept."""
        if len(self.concepts) < self.capacity:
            return True
        least = self.derived.lowest()
        # By a clear margin, or conclusions of like worth would displace each other for ever.
        return least is not None and 1.5 * self.derived.priority(least) < priority

    def is_overfull(self) -> bool:
        return len(self.concepts) > self.capacity or self.ledger.is_overfull()

    def make_room(self, spared: Term | None) -> None:
        """Evict down to the budget. A newcomer is spared, or favourites would shut it out."""
        newcomer = None if spared is None else self.concepts.get(spared)
        while len(self.concepts) > self.capacity:
            victim = self.derived.lowest()
            if victim is None:
                victim = self.told.lowest()
                if victim is newcomer and victim is not None:
                    self.told.remove(victim)
                    runner_up = self.told.lowest()
                    self.told.place(victim)
                    victim = runner_up
                self.forgotten += 1
            assert isinstance(victim, Concept)
            self.drop(victim)
        if self.ledger.is_overfull():
            self.ledger.trim()
            self.settle(True)

    def settle(self, forgetting: bool) -> None:
        """Act on the ledger's changes: measure again, wake readers, and drop what is empty."""
        changed = self.ledger.changed
        while changed:
            evidence = changed.pop()
            if not evidence.alive:
                continue
            if evidence.total.is_empty():
                self.drop(self.concepts[evidence.statement])
                self.forgotten += forgetting
            else:
                evidence.measure()
                self.index.touch(evidence)

    def drop(self, concept: Concept) -> None:
        belief = concept.belief
        belief.alive = False
        if concept.task is not None:
            self.tasks.remove(concept.task)
        if isinstance(belief, Evidence):
            self.told.remove(concept)
            self.index.remove(belief)
            self.ledger.close(belief)
        else:
            self.derived.remove(concept)
            self.readers.touch(belief.statement.text, ITSELF)
        del self.concepts[belief.statement]
        self.terms.release(belief.statement)

    def clear(self) -> None:
        for concept in list(self.concepts.values()):
            self.drop(concept)
        self.ledger.ids.clear()
        self.ledger.receipts = 0
        self.ledger.sources.emptied.clear()
