"""Backward search: for each kind of rule, where to look for the premises of a goal.

Below the question itself only strong rules are used.
"""

from typing import Final

from streamnars.memory.evidence import Evidence
from streamnars.memory.index import CONCLUDED, NESTED_SIMILARITY, PREDICATE, SUBJECT
from streamnars.memory.proof import Proof
from streamnars.rules.match import build, match
from streamnars.rules.rule import Rule
from streamnars.rules.unify import Bindings
from streamnars.search import prospects, retrieval
from streamnars.search.agenda import Agenda
from streamnars.search.arguments import BOTH_SIDES, FACT, LINK, Argument, arguments, replaced
from streamnars.search.goals import (
    Goal,
    Step,
    is_constant,
    is_open_rule,
    is_unknown,
    price,
    ways_to_conclude,
)
from streamnars.terms.term import (
    EQUIVALENCE,
    EXT_IMAGE,
    EXT_SET,
    IMPLICATION,
    INHERITANCE,
    INT_IMAGE,
    INT_SET,
    PRODUCT,
    QUERY,
    Term,
)

DEDUCTION: Final = "<M --> P>, <S --> M> |- <S --> P>"
_BOTH_WAYS: Final = "<S --> P>, <P --> S> |- <S <-> P>"
_RULES: Final = 1 << IMPLICATION | 1 << EQUIVALENCE
_SETS: Final = 1 << EXT_SET | 1 << INT_SET
_IMAGES: Final = 1 << EXT_IMAGE | 1 << INT_IMAGE


class Search(Agenda):
    def _work(self, goal: Goal) -> None:
        inquiry = self._inquiry
        if goal.is_open:
            for evidence in self._told(goal):
                if not inquiry.spend(1):
                    break
                if goal.fits(evidence.statement) and self._usable(evidence):
                    self._offer(goal, evidence)
        else:
            told = inquiry.evidence(goal.term)
            if told is not None and self._usable(told):
                self._offer(goal, told)
        if self.top.term.connector < IMPLICATION and is_open_rule(goal.term):
            return  # the rules that could be derived to fit it are past counting
        if inquiry.spend(price(goal.term)):
            for rule in self._rules.concluding(goal.term):
                if not rule.weak and inquiry.allows(rule) and self._serves(rule, goal):
                    self.apply(rule, goal, True)
            if goal.chained:
                self._vary(goal)
        elif not goal.is_open and self._avoided is None and goal is not self.top:
            shortcut = inquiry.shortcut(goal.term)
            if shortcut is not None and not shortcut.weak:
                self._offer(goal, shortcut)

    def _told(self, goal: Goal) -> list[Evidence]:
        """The candidates for an open goal. Of a vast extension, a question needs only the best."""
        entries = retrieval.fitting(self._inquiry, goal.term)
        if goal is self.top and len(entries) > self.wanted and goal.term.connector == INHERITANCE:
            subject, predicate = goal.term.parts
            if subject.is_variable() and self._has_plain_extension(predicate):
                return retrieval.likeliest(self._inquiry, entries, self.wanted)
        return list(entries.values())

    def _serves(self, rule: Rule, goal: Goal) -> bool:
        if rule.chains:
            return goal.chained
        # A link is better served by one of two links than by the similarity that they make.
        return (
            rule.notation != _BOTH_WAYS
            or self.top.term.connector != INHERITANCE
            or bool(self._inquiry.connectors >> NESTED_SIMILARITY & 1)
        )

    def apply(self, rule: Rule, goal: Goal, chained: bool) -> None:
        """Look for the premises from which `rule` would conclude the goal."""
        for bindings in ways_to_conclude(self._terms, rule, goal.term):
            if not all(is_constant(bindings.at(slot)) for slot in rule.asked_slots):
                continue
            if rule.mirrors and _is_unknown_link(rule, bindings):
                continue
            if rule.chains:
                self._chain(rule, goal, bindings)
            elif rule.needs & _SETS:
                self._unwrap(Step(rule, goal, bindings, 0, None, chained and goal.chained))
            elif rule.needs & _IMAGES:
                self._transform(Step(rule, goal, bindings, 0, None, chained and goal.chained))
            elif "particular" in rule.marks:
                self._instantiate(rule, goal, bindings)
            elif not rule.open_slots:
                position = 1 if rule.abstracted >= 0 else 0
                self._await(Step(rule, goal, bindings, position, None, chained and goal.chained))
            else:
                for position in rule.drivers:
                    self._drive(Step(rule, goal, bindings, position, None, chained))

    def _chain(self, rule: Rule, goal: Goal, bindings: Bindings) -> None:
        """A chain is one link and a shorter chain. Which is which keeps the work linear."""
        subject_slot, predicate_slot = [part.slot for part in rule.conclusion.parts]
        subject, predicate = bindings.at(subject_slot), bindings.at(predicate_slot)
        assert subject is not None
        assert predicate is not None
        start = 0 if rule.premises[0].slots >> subject_slot & 1 else 1
        if subject.is_variable() and self._has_plain_extension(predicate):
            self._descend(Step(rule, goal, bindings, 1 - start, None, False), predicate)
        elif is_unknown(subject) and not is_unknown(predicate):
            self._await(Step(rule, goal, bindings, 1 - start, None, False), True)
        elif is_unknown(predicate) and not is_unknown(subject):
            self._await(Step(rule, goal, bindings, start, None, False), True)
        else:
            link = build(self._terms, rule.premises[start], bindings)
            # Unaimed, it would try every rule on the subject, and through them on its neighbours.
            aims = self._inquiry.connectors & _RULES and not predicate.parts
            toward = predicate if aims and not predicate.variables else None
            self._subscribe(Step(rule, goal, bindings, start, None, True), link, False, toward)
        if rule.premises[1 - start].connector == INHERITANCE:
            # An open middle term never binds a compound that is only derived, so try those told.
            step = Step(rule, goal, bindings, 1 - start, None, True)
            for evidence in self._inquiry.composed_under(predicate).values():
                if self._usable(evidence) and not self._advance(step, evidence):
                    return

    def _has_plain_extension(self, term: Term) -> bool:
        inquiry = self._inquiry
        return (
            prospects.is_plain(inquiry)
            and term.is_simple()
            and not term.variables
            and not inquiry.composed(term, PREDICATE)
        )

    def _descend(self, step: Step, kind: Term) -> None:
        """Of a large extension, few members have members of their own."""
        inquiry = self._inquiry
        extension = inquiry.posting(kind, PREDICATE)
        if extension is None or not inquiry.scan(len(extension.entries)):
            return
        for member, evidence in extension.entries.items():
            leads = member.connector == PRODUCT or inquiry.posting(member, PREDICATE) is not None
            if leads and self._usable(evidence) and not self._advance(step, evidence):
                return
            if not leads and inquiry.reported is not None:
                barren = self._terms.statement(self._unknown(), INHERITANCE, member)
                inquiry.report(barren or member, step.rule, None)

    def _unwrap(self, step: Step) -> None:
        """Ask about the sets of two terms only if input has them, or wrapping would never end."""
        wanted = build(self._terms, step.rule.premises[0], step.bindings)
        if wanted is not None and all(
            side.parts[0].is_variable() or prospects.has_met(self._inquiry, side)
            for side in wanted.parts
        ):
            self._subscribe(step, wanted, step.chained)

    def _transform(self, step: Step) -> None:
        """Ask about an image only if input has an image of that relation."""
        premise = step.rule.premises[0]
        wanted = build(self._terms, premise, step.bindings)
        if wanted is not None:
            image = wanted.parts[1 if premise.parts[1].parts else 0]
            if image.parts[0].variables:
                self._subscribe(step, wanted, False)
            elif prospects.occurs_in(self._inquiry, image.parts[0], image.connector):
                self._subscribe(step, wanted, step.chained)

    def _instantiate(self, rule: Rule, goal: Goal, bindings: Bindings) -> None:
        """What a told rule says of any term, it says of those in the goal."""
        if goal.term.variables:
            return
        for evidence in retrieval.majors(self._inquiry, rule.premises[0], bindings).values():
            told = evidence.statement
            if (
                told.variables
                and self._inquiry.spend(1)
                and self._usable(evidence)
                and self._inference.match_premise(rule, 0, told, bindings)
            ):
                self._offer(goal, self._derive(rule, goal.term, evidence, None))

    def _vary(self, goal: Goal) -> None:
        """Look above each constant argument for facts, and below each open one for answers."""
        for place, argument in enumerate(arguments(goal)):
            rule = self._rules.by_notation[DEDUCTION]
            if argument.is_variable():
                goal.waiting.append(Argument(rule, goal, place, FACT, None))
            elif not argument.variables and self._inquiry.posting(argument, SUBJECT) is not None:
                above = self._terms.statement(argument, INHERITANCE, self._unknown())
                self._subscribe(Argument(rule, goal, place, LINK, None), above, True)

    def _carry(self, step: Argument, proof: Proof) -> None:
        terms, goal, place = self._terms, step.goal, step.place
        onward = Argument(step.rule, goal, place, 1 - step.position, proof)
        if step.known is None and step.position == LINK:
            kind = proof.statement.parts[1]
            if not prospects.is_mere_kind(self._inquiry, kind):
                self._subscribe(onward, replaced(terms, goal.term, place, kind), True)
        elif step.known is None:
            argument = proof.statement.parts[0].parts[place]
            if self._inquiry.posting(argument, PREDICATE) is not None:
                below = terms.statement(self._unknown(), INHERITANCE, argument)
                self._subscribe(onward, below, True)
        else:
            major, link = (proof, step.known) if step.position == FACT else (step.known, proof)
            fact = replaced(terms, major.statement, place, link.statement.parts[0])
            if fact is not None and goal.fits(fact):
                products = terms.statement(fact.parts[0], INHERITANCE, major.statement.parts[0])
                minor = self._derive(self._rules.by_notation[BOTH_SIDES], products, link, None)
                if minor is not None:
                    self._offer(goal, self._derive(step.rule, fact, major, minor))

    def _unknown(self) -> Term:
        return self._terms.variable(QUERY, "1")

    def _drive(self, step: Step) -> None:
        """Take the awaited premise from memory, or from the consequent of a told rule."""
        inquiry = self._inquiry
        premise = step.rule.premises[step.position]
        toward = step.goal.toward
        candidates = retrieval.majors(inquiry, premise, step.bindings)
        if toward is not None and not inquiry.scan(len(candidates)):
            return
        for evidence in candidates.values():
            if toward is not None and not prospects.may_lead(inquiry, evidence.statement, toward):
                continue
            if self._usable(evidence) and not self._advance(step, evidence):
                return
        if (
            inquiry.connectors >> IMPLICATION & 1
            and not premise.is_link()
            and premise.connector < IMPLICATION
            and (not premise.parts or inquiry.connectors >> (CONCLUDED + premise.connector) & 1)
        ):
            for evidence in retrieval.concluding(inquiry, premise, step.bindings).values():
                if not inquiry.spend(1):
                    return
                if toward is not None and not prospects.may_lead(
                    inquiry, evidence.statement, toward
                ):
                    continue
                told = self._inference.open(evidence.statement, step.position, False)
                for way in match(self._terms, premise, told.parts[1], step.bindings):
                    self._subscribe(step, way.resolve(self._terms, told.parts[1]), True)

    def seek(self, rule: Rule, position: int) -> None:
        """Find every proof of this premise for the question, and then the other premise."""
        for way in ways_to_conclude(self._terms, rule, self.top.term)[:1]:
            self._await(Step(rule, self.top, way, position, None, True))

    def start_from(self, rule: Rule, position: int, evidence: Evidence) -> bool:
        """Try this as one premise for the question; false once the budget is spent."""
        if not self._usable(evidence):
            return True
        ways = ways_to_conclude(self._terms, rule, self.top.term)
        return all(
            self._advance(Step(rule, self.top, way, position, None, True), evidence) for way in ways
        )


def _is_unknown_link(rule: Rule, bindings: Bindings) -> bool:
    """Whether the premise could be any link at all."""
    sides = [bindings.at(side.slot) for side in rule.premises[0].parts]
    return all(side is None or side.is_variable() for side in sides)
