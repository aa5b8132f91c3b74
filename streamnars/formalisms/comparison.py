"""Every theory that applies, on the evidence that one reasoner holds as a stream goes by."""

from typing import ClassVar

from attrs import evolve, frozen

from streamnars.control.reasoner import Reasoner
from streamnars.formalisms.base import TWO_NUMBER, Degree, Evidence
from streamnars.formalisms.catalog import all_formalisms
from streamnars.formalisms.held import Held, Statement
from streamnars.formalisms.nars import IdealExperience, Nars
from streamnars.records import Output, Record, Reset, Retract, Tell, Tick
from streamnars.truth import Truth

# A sample reads all the instances, so each comes this much later than the one before. All
# of them together then cost a fixed multiple of the last.
_SPACING = 1.04


@frozen
class Comparison(Output):
    """One theory's degree of belief in a statement."""

    type: ClassVar[str] = "comparison"
    formalism: str
    family: str
    statement: str
    lower: float
    upper: float
    point: float | None
    note: str


@frozen
class Sample:
    """The theories after so many of the records that bear on the statement."""

    records: int
    positive: float
    negative: float
    comparisons: tuple[Comparison, ...]


class Comparer:
    """Pass each record that the reasoner takes to `observe` to get a history."""

    def __init__(self, reasoner: Reasoner, statement: Statement) -> None:
        self.statement = statement
        self._reasoner = reasoner
        self._held = Held(reasoner, statement)
        self._formalisms = all_formalisms(reasoner.config.logic.k)
        self._samples: list[Sample] = []
        self._records = 0
        self._next_sample = 1

    def evidence(self) -> Evidence:
        return self._held.evidence()

    def observe(self, record: Record) -> None:
        if isinstance(record, Tell):
            if not any(atom in record.statement for atom in self.statement.atoms):
                return
        elif not isinstance(record, Retract | Reset | Tick):
            return
        self._records += 1
        if self._records >= self._next_sample:
            self._samples.append(self._sample())
            self._next_sample = int(self._records * _SPACING)

    def history(self) -> list[Sample]:
        """Samples from no evidence to the present state, further apart as they go."""
        start = Sample(0, 0.0, 0.0, self.compare(Evidence()))
        earlier = [s for s in (start, *self._samples) if s.records < self._records]
        return [*earlier, self._sample()]

    def compare(self, evidence: Evidence) -> tuple[Comparison, ...]:
        theories = list(self._formalisms)
        if self.statement.sides is not None and evidence.links:
            theories.append(IdealExperience(*self.statement.sides, self._reasoner.config.logic.k))
        return tuple(self._record(t.name, t.family, t.take(evidence).degree()) for t in theories)

    def inferred(self) -> Comparison:
        """The reasoner's own answer, from chains and shared properties too. It is a question."""
        k = self._reasoner.config.logic.k
        reply = self._reasoner.ask(self.statement.text)
        truth = Truth(k=k)
        if reply:
            truth = Truth.from_confidence(reply[0].frequency, reply[0].confidence, k)
        degree = Nars(truth).degree()
        note = degree.note + (", with inference" if reply.complete else ", out of work budget")
        return self._record("nars-inferred", TWO_NUMBER, evolve(degree, note=note))

    def _sample(self) -> Sample:
        evidence = self.evidence()
        return Sample(self._records, evidence.positive, evidence.negative, self.compare(evidence))

    def _record(self, name: str, family: str, degree: Degree) -> Comparison:
        return Comparison(
            name, family, self.statement.text, degree.lower, degree.upper, degree.point, degree.note
        )
