"""The evidence that a reasoner's memory holds on one statement. Reading it changes nothing."""

from collections.abc import Iterator

from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError
from streamnars.formalisms.base import Cases, Evidence
from streamnars.formalisms.nars import reachable
from streamnars.memory.evidence import Evidence as Told
from streamnars.memory.index import PREDICATE, SUBJECT, step
from streamnars.terms.parser import parse
from streamnars.terms.table import TermTable
from streamnars.terms.term import ATOM, EXT_DIFFERENCE, HAS_QUERY, INHERITANCE, NEGATION
from streamnars.truth import Truth, induction

# Where P stands in <x --> (-,T,P)>, which says that x is no P.
_EXCLUDED = step(PREDICATE, EXT_DIFFERENCE, 1)


class Statement:
    """The statement to weigh. Only an inheritance has `sides`, and so instances."""

    def __init__(self, text: str) -> None:
        terms = TermTable()
        term = parse(terms, text)
        if term.variables & HAS_QUERY:
            raise InputError("this is an open question; name one statement")
        if term.connector == NEGATION:
            raise InputError(f"a negation is evidence against {term.parts[0].text}; name that")
        self.text = term.text
        self.atoms = [t.text.strip('"') for t in terms.by_text.values() if t.connector == ATOM]
        self.sides: tuple[str, str] | None = None
        if term.connector == INHERITANCE:
            self.sides = term.parts[0].text, term.parts[1].text


class Held:
    def __init__(self, reasoner: Reasoner, statement: Statement) -> None:
        self._reasoner = reasoner
        self._memory = reasoner.memory
        self._statement = statement
        self._closed_world = reasoner.config.logic.closed_world

    def evidence(self) -> Evidence:
        """The reports on the statement itself, and what its instances add."""
        held = self._reasoner.held(self._statement.text)
        reports = held[0][1] if held else Truth()
        cases = Cases(reports.positive, reports.negative)
        definition = reports if reports.definition else None
        positive, negative = (0.0, 0.0) if definition else (reports.positive, reports.negative)
        if self._statement.sides is None:
            return Evidence(positive, negative, cases, definition=definition)
        subject, predicate = self._statement.sides
        for frequency, amount in self._inductions(subject, predicate):
            positive += frequency * amount
            negative += (1 - frequency) * amount
        cases += self._cases(subject, predicate)
        return Evidence(positive, negative, cases, self._links(subject, predicate), definition)

    def _inductions(self, subject: str, predicate: str) -> Iterator[tuple[float, float]]:
        """What each instance weighs, by the reasoner's own function: at most one unit."""
        has_predicate = self._neighbours(predicate, PREDICATE)
        for thing, is_subject in self._neighbours(subject, PREDICATE).items():
            if thing in (subject, predicate):
                continue
            if told := has_predicate.get(thing):
                frequency, confidence = told.frequency, told.confidence
            elif self._closed_world:
                frequency, confidence = 0.0, is_subject.confidence
            else:
                continue
            yield induction.formula(
                frequency, confidence, is_subject.frequency, is_subject.confidence
            )

    def _cases(self, subject: str, predicate: str) -> Cases:
        has_predicate = self._verdicts(predicate)
        unknown = False if self._closed_world else None
        pairs = [
            (is_subject, has_predicate.get(thing, unknown))
            for thing, is_subject in self._verdicts(subject).items()
            if thing not in (subject, predicate)
        ]
        return Cases(*map(pairs.count, [(True, True), (True, False), (False, False)]))

    def _verdicts(self, term: str) -> dict[str, bool]:
        """Whether each thing is a `term`, by the side that most of its evidence is on."""
        verdicts = {
            told.statement.parts[0].text: False
            for told in self._neighbours(term, _EXCLUDED).values()
            if told.frequency > 0.5
        }
        for thing, told in self._neighbours(term, PREDICATE).items():
            if told.frequency != 0.5:
                verdicts[thing] = told.frequency > 0.5
        return verdicts

    def _links(self, subject: str, predicate: str) -> frozenset[tuple[str, str]]:
        """What is affirmed above and below the two terms, but for the statement itself."""
        links: set[tuple[str, str]] = set()

        def follow(term: str, side: int) -> list[str]:
            neighbours = self._neighbours(term, side)
            if not neighbours:
                return []
            others = [other for other, told in neighbours.items() if told.frequency > 0.5]
            links.update((term, t) if side == SUBJECT else (t, term) for t in others)
            return others

        reachable([subject, predicate], lambda term: follow(term, SUBJECT))
        reachable([subject, predicate], lambda term: follow(term, PREDICATE))
        return frozenset(links - {(subject, predicate)})

    def _neighbours(self, text: str, path: int) -> dict[str, Told]:
        """The told statements that hold a term at `path`, under their other side."""
        term = self._memory.terms.by_text.get(text)
        posting = None if term is None else self._memory.index.posting(term, path)
        if posting is None:
            return {}
        return {other.text: told for other, told in posting.entries.items() if told.refresh()}
