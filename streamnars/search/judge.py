"""What the evidence held says of a statement, and the best answers to an open question."""

import heapq
from typing import Final

from streamnars.memory.proof import Proof
from streamnars.rules.derivation import Derivation, leaves
from streamnars.rules.inference import Inference
from streamnars.rules.rule import Rule
from streamnars.rules.rulebook import Rulebook
from streamnars.rules.unify import Bindings
from streamnars.search import prospects, traits
from streamnars.search.backward import Search
from streamnars.search.base import Base
from streamnars.search.bodies import Bodies
from streamnars.search.facts import is_fact
from streamnars.search.goals import as_goal, ways_to_conclude
from streamnars.search.inquiry import Inquiry
from streamnars.search.instances import Instances
from streamnars.search.nominees import Nominees, outer
from streamnars.search.pooling import choose, revise
from streamnars.search.prediction import Predictor
from streamnars.search.relations import Learner
from streamnars.search.tally import Selection, Tallies, side
from streamnars.terms.term import HAS_QUERY, INHERITANCE, NEGATION, SIMILARITY, Term
from streamnars.truth.measures import expectation_of

# Beyond the answers wanted, these many more are judged in full, in case pooling lifts them.
_SPARE_NOMINEES: Final = 5
# Each way of finding nominees offers its best, since some will fall when they are judged.
_NOMINEES_PER_ANSWER: Final = 16
# An open question follows a weak rule's derived premises from at most these many told ones.
_FEW_DRIVERS: Final = 32


class Verdict:
    def __init__(self, proof: Proof, runners_up: list[float]) -> None:
        self.proof = proof
        self.expectation = expectation_of(proof.frequency, proof.confidence)
        self.runners_up = runners_up


def _rank(verdict: Verdict) -> tuple[float, float, list[float], str]:
    ties = [-support for support in [*verdict.runners_up, 0.0]]
    return (
        -round(verdict.expectation, 15),
        -verdict.proof.amount,
        ties,
        verdict.proof.statement.text,
    )


class Judge:
    """Serves one question."""

    def __init__(
        self,
        inquiry: Inquiry,
        rules: Rulebook,
        inference: Inference,
        tallies: Tallies,
        bodies: Bodies,
    ) -> None:
        self._inquiry = inquiry
        self._rules = rules
        self._inference = inference
        self._tallies = tallies
        self._predictor = Predictor(Learner(inquiry, rules, bodies, tallies.closed_world))
        self._k = inquiry.memory.k

    def answer(self, question: Term, limit: int) -> list[Verdict]:
        if question.variables & HAS_QUERY:
            goal = as_goal(self._inquiry.terms, question)
            return [] if goal is None else self._open(goal, limit)
        verdict = self._closed(question)
        return [] if verdict is None or not limit else [verdict]

    def learned_rules(self, limit: int) -> list[Verdict]:
        nominees = self._nominees(limit)
        reserve = self._reserve()
        nominees.rules_of_traits()
        nominees.rules_of_relations(self._predictor.learner, limit + _SPARE_NOMINEES)
        self._inquiry.cycles += reserve
        return self._best(nominees, {}, limit)

    def _nominees(self, limit: int) -> Nominees:
        most = _NOMINEES_PER_ANSWER * (limit + _SPARE_NOMINEES)
        return Nominees(self._inquiry, self._rules, self._tallies.closed_world, most)

    def _reserve(self) -> int:
        """Set part of the budget aside, to judge the nominees with."""
        reserve = self._inquiry.cycles // 4
        self._inquiry.cycles -= reserve
        return reserve

    def _search(self, question: Term, avoided: Base | None) -> Search:
        search = Search(self._inquiry, self._rules, self._inference, question, avoided)
        search.run()
        return search

    def _weak_rules(self, question: Term) -> list[Rule]:
        return [
            rule
            for rule in self._rules.concluding(question)
            if rule.weak and self._inquiry.allows(rule)
        ]

    def _closed(self, statement: Term) -> Verdict | None:
        inquiry = self._inquiry
        if statement.connector == NEGATION:
            return self._negated(statement)
        search = self._search(statement, None)
        proofs = search.found.setdefault(statement, [])
        runners_up: list[float] = []
        tallies: list[Selection] = []
        if not any(proof.is_definition() for proof in proofs):
            self._weakly(search)
            tallies = self._tallied(statement, proofs)
            if is_fact(statement):
                proofs += self._predictor.prove(statement, runners_up)
            elif statement.connector == INHERITANCE:
                proofs += traits.by_traits(inquiry, self._rules, self._tallies, search, statement)
            else:
                proofs += self._predictor.tally(statement)
                if statement.variables and not tallies and not any(p.weak for p in proofs):
                    closed_world = self._tallies.closed_world
                    instances = Instances(inquiry, self._rules, self._inference, closed_world)
                    proofs += instances.proofs(statement)
        if not inquiry.complete or not (proofs or tallies):
            shortcut = inquiry.shortcut(statement)
            proofs += [] if shortcut is None else [shortcut]
        chosen = choose(proofs, tallies)
        while chosen and search.passed_over and inquiry.complete and not chosen[0].is_definition():
            # What was put aside for a better proof may be independent of those chosen.
            base = Base()
            for proof in chosen:
                base.add(proof)
            search = self._search(statement, base)
            self._weakly(search)
            further = choose(search.found.get(statement, []), [])
            if not further:
                break
            chosen += further
        return Verdict(revise(chosen, self._k), runners_up) if chosen else None

    def _negated(self, statement: Term) -> Verdict | None:
        verdict = self._closed(statement.parts[0])
        if verdict is None:
            return None
        rule = self._rules.by_notation["P |- (--,P)"]
        return Verdict(Derivation(statement, rule, verdict.proof, None, self._k), [])

    def _ends(self, rule: Rule, question: Term) -> list[tuple[Term, Term]]:
        """For a rule with a tally: the terms that the question gives its two premises."""
        ends: list[tuple[Term, Term]] = []
        if rule.has_figure:
            for way in ways_to_conclude(self._inquiry.terms, rule, question)[:1]:
                first, second = way.at(outer(rule, 0)), way.at(outer(rule, 1))
                if (
                    first is not None
                    and second is not None
                    and not first.variables | second.variables
                    and first is not second
                ):
                    ends.append((first, second))
        return ends

    def _weakly(self, search: Search) -> None:
        """Add the proofs whose last step is weak, but for those that a tally counts."""
        question = search.top.term
        rules = self._weak_rules(question)
        tallied = any(self._ends(rule, question) for rule in rules)
        for rule in rules:
            if tallied and rule.abstracted >= 0:
                continue
            ends = self._ends(rule, question)
            for first, second in ends:
                self._derived_instances(search, rule, 0, first, second)
                self._derived_instances(search, rule, 1, second, first)
            if not ends:
                search.apply(rule, search.top, True)
        search.run()

    def _derived_instances(
        self, search: Search, rule: Rule, position: int, known: Term, other: Term
    ) -> None:
        """The instances whose premise at `position` is told, and whose other premise is not."""
        inquiry = self._inquiry
        other_path = side(rule, 1 - position, False)
        if prospects.is_flat(inquiry, other, other_path) or (
            prospects.is_sealed(inquiry, other) and inquiry.posting(other, other_path) is None
        ):
            return
        drivers = inquiry.posting(known, side(rule, position, False))
        if drivers is None or not inquiry.scan(len(drivers.entries)):
            return
        counted = inquiry.posting(other, other_path)
        if counted is None and len(drivers.entries) > _FEW_DRIVERS:
            search.seek(rule, 1 - position)  # none is told, so few are likely to be derived
            return
        onward = side(rule, 1 - position, True)
        for middle, evidence in drivers.entries.items():
            if middle is other or (counted is not None and middle in counted.entries):
                continue
            links = inquiry.posting(middle, onward)
            if prospects.is_sealed(inquiry, middle) and (
                links is None or (len(links.entries) == 1 and known in links.entries)
            ):
                continue
            if not search.start_from(rule, position, evidence):
                return

    def _tallied(self, statement: Term, proofs: list[Proof]) -> list[Selection]:
        selections: list[Selection] = []
        for rule in self._weak_rules(statement):
            for first, second in self._ends(rule, statement):
                tally = self._tallies.of(self._inquiry, rule, first, second)
                if tally is not None and tally.instances:
                    # An instance that is derived to be P is not absent.
                    derived = {
                        p.first.statement.parts[0]
                        for p in proofs
                        if tally.closed
                        and isinstance(p, Derivation)
                        and p.rule is rule
                        and p.first.steps
                    }
                    selection = Selection(
                        self._inquiry.terms, statement, first, tally, tally.closed, derived, self._k
                    )
                    if selection.amount > 0.0:
                        selections.append(selection)
        return selections

    def _open(self, question: Term, limit: int) -> list[Verdict]:
        inquiry = self._inquiry
        reserve = self._reserve()
        nominees = self._nominees(limit)
        search = Search(inquiry, self._rules, self._inference, question, None)
        search.wanted = nominees.most
        search.run()
        for rule in self._weak_rules(question):
            ways = ways_to_conclude(inquiry.terms, rule, question)
            if rule.has_figure:
                for way in ways[:1]:
                    nominees.by_tally(rule, way)
            if not rule.has_figure or all(self._has_few_drivers(rule, way) for way in ways):
                search.apply(rule, search.top, False)
        search.run()
        if is_fact(question):
            nominees.by_relations(self._predictor, question)
        elif question.connector == INHERITANCE:
            subject, predicate = question.parts
            if not subject.variables:
                nominees.by_traits_of(traits.kinds_of(inquiry, search, subject))
            elif not predicate.variables:
                nominees.by_traits_for(predicate)
        found: dict[Term, Proof] = {}
        for statement, proofs in search.found.items():
            if proofs[0].steps and self._is_contrived(question, statement, proofs):
                continue
            proof = found[statement] = (
                proofs[0] if len(proofs) == 1 else revise(choose(proofs, []), self._k)
            )
            nominees.add(statement, proof.frequency, proof.confidence)
        for statement in [
            s for s in nominees.expectations if s not in found and not search.top.fits(s)
        ]:
            del nominees.expectations[statement]
        inquiry.cycles += reserve
        return self._best(nominees, found, limit)

    def _is_contrived(self, question: Term, statement: Term, proofs: list[Proof]) -> bool:
        """Whether a side of it is a term that no input, told rule or question calls for."""
        if not INHERITANCE <= question.connector <= SIMILARITY:
            return False
        for term in statement.parts:
            if (
                term.parts
                and not any(part.connector == term.connector for part in question.parts)
                and not prospects.occurs(self._inquiry, term)
            ):
                return not any(leaf.statement.variables for p in proofs for leaf in leaves(p))
        return False

    def _has_few_drivers(self, rule: Rule, bindings: Bindings) -> bool:
        count = 0
        for position in (0, 1):
            known = bindings.at(outer(rule, position))
            if known is not None and not known.variables:
                posting = self._inquiry.posting(known, side(rule, position, False))
                count += 0 if posting is None else len(posting.entries)
        return (
            count <= _FEW_DRIVERS
            and len(self._inquiry.told(rule.premises[0].connector)) <= _FEW_DRIVERS**2
        )

    def _best(self, nominees: Nominees, found: dict[Term, Proof], limit: int) -> list[Verdict]:
        """Judge nominees from the top down, until the rest look worse than the answers in hand."""
        pending = [
            (-expectation, statement.text, statement)
            for statement, expectation in nominees.expectations.items()
        ]
        heapq.heapify(pending)
        verdicts: list[Verdict] = []
        bar: list[float] = []  # the expectations of the best `limit` verdicts, as a heap
        spare = _SPARE_NOMINEES
        while pending and limit:
            promise, _, statement = heapq.heappop(pending)
            if len(bar) == limit and -promise <= bar[0] + 1e-12:
                spare -= 1
                if spare < 0:
                    break
            verdict: Verdict | None = None
            if self._inquiry.spend(1):
                verdict = self._closed(statement)
            elif len(bar) == limit:
                break
            known = found.get(statement)
            if known is not None and (
                verdict is None
                or (not self._inquiry.complete and verdict.proof.amount < known.amount)
            ):
                verdict = Verdict(known, [])
            if verdict is not None:
                verdicts.append(verdict)
                heapq.heappush(bar, verdict.expectation)
                if len(bar) > limit:
                    heapq.heappop(bar)
        return sorted(verdicts, key=_rank)[:limit]
