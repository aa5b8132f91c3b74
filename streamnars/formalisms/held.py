"""The evidence that a reasoner's memory holds on one statement. Reading it changes nothing."""

from streamnars import limits
from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError
from streamnars.formalisms.base import Cases, Evidence
from streamnars.formalisms.nars import reachable
from streamnars.memory.evidence import Evidence as Told
from streamnars.memory.index import PREDICATE, SUBJECT, step
from streamnars.rules.rulebook import Rulebook
from streamnars.search.base import Base
from streamnars.search.inquiry import Inquiry
from streamnars.search.tally import Selection, Tallies
from streamnars.search.traits import INDUCTION
from streamnars.terms.parser import parse
from streamnars.terms.table import TermTable
from streamnars.terms.term import ATOM, EXT_DIFFERENCE, HAS_QUERY, INHERITANCE, NEGATION
from streamnars.truth import Truth

# Where P stands in <x --> (-,T,P)>, which says that x is no P.
_EXCLUDED = step(PREDICATE, EXT_DIFFERENCE, 1)
# Whether a thing is S and whether it is P, for each field of `Cases`.
_CASES = [(True, True), (True, False), (False, False)]


class Statement:
    """The statement to weigh. Only an inheritance has `sides`, and so instances."""

    def __init__(self, text: str) -> None:
        terms = TermTable()
        term = parse(terms, text)
        if term.variables & HAS_QUERY:
            raise InputError("this is an open question; name one statement")
        if term.connector == NEGATION:
            raise InputError(f"a negation is evidence against {term.parts[0].text}; name that")
        self.term = term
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
        self._tallies = Tallies(self._memory.capacity, self._closed_world)
        self._rule = Rulebook(reasoner.config.logic.calculus).by_notation[INDUCTION]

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
        more, against = self._induction()
        positive, negative = positive + more, negative + against
        cases += self._cases(subject, predicate)
        return Evidence(positive, negative, cases, self._links(subject, predicate), definition)

    def _induction(self) -> tuple[float, float]:
        """The amounts of the reasoner's own tally of the instances."""
        memory, statement = self._memory, self._statement.term
        # A term that the reasoner lacks has no instances, and a stranger's copy finds none.
        subject, predicate = (memory.terms.by_text.get(t.text, t) for t in statement.parts)
        inquiry = Inquiry(memory, limits.CYCLES, False, False)
        tally = self._tallies.of(inquiry, self._rule, predicate, subject)
        if tally is None:
            return 0.0, 0.0
        return Selection(
            memory.terms, statement, predicate, tally, tally.closed, set(), memory.k
        ).amounts()

    def _cases(self, subject: str, predicate: str) -> Cases:
        """Of things that share an evidence id, one is a case."""
        has_predicate = self._verdicts(predicate)
        unknown: tuple[bool | None, list[Told]] = (False if self._closed_world else None, [])
        tied, pairs = Base(), []
        for thing, (is_subject, roots) in sorted(self._verdicts(subject).items()):
            is_predicate, more = has_predicate.get(thing, unknown)
            pair = (is_subject, is_predicate)
            counts = pair in _CASES and thing not in (subject, predicate)
            if counts and tied.admit_untied([*roots, *more]):
                pairs.append(pair)
        return Cases(*map(pairs.count, _CASES))

    def _verdicts(self, term: str) -> dict[str, tuple[bool, list[Told]]]:
        """Whether each thing is a `term`, by the side that most of its evidence is on."""
        verdicts = {
            told.statement.parts[0].text: (False, [told])
            for told in self._neighbours(term, _EXCLUDED).values()
            if told.frequency > 0.5
        }
        for thing, told in self._neighbours(term, PREDICATE).items():
            if told.frequency != 0.5:
                verdicts[thing] = (told.frequency > 0.5, [told])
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
