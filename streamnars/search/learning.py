"""Putting what was learned from instances to use: a tally as the major premise of a deduction."""

from streamnars.memory.evidence import Evidence
from streamnars.memory.index import PREDICATE
from streamnars.memory.proof import Proof
from streamnars.rules.derivation import Derivation, mentions
from streamnars.rules.rulebook import Rulebook
from streamnars.search.backward import Search
from streamnars.search.base import Base
from streamnars.search.facts import Hop, Path, is_fact
from streamnars.search.inquiry import COUNTED_PER_CYCLE, Inquiry
from streamnars.search.relations import Learner, spell_rule
from streamnars.search.tally import Selection, Tallies
from streamnars.terms.term import CONJUNCTION, IMPLICATION, INHERITANCE, QUERY, Term
from streamnars.truth.measures import confidence_of, expectation_of

DEDUCTION = "<M --> P>, <S --> M> |- <S --> P>"
INDUCTION = "<M --> P>, <M --> S> |- <S --> P>"
DETACHMENT = "<S ==> P>, S |- P"


def kinds_of(inquiry: Inquiry, search: Search, subject: Term) -> list[Proof]:
    """The strong proofs of every link from `subject`."""
    term = inquiry.terms.statement(subject, INHERITANCE, inquiry.terms.variable(QUERY, "1"))
    if term is None:
        return []
    goal = search.goal(term, True)
    search.run()
    return goal.proofs


def by_traits(
    inquiry: Inquiry, rules: Rulebook, tallies: Tallies, search: Search, statement: Term
) -> list[Proof]:
    """S is an M, and the other instances of M are P."""
    subject, predicate = statement.parts
    if inquiry.posting(predicate, PREDICATE) is None:
        return []
    k = inquiry.memory.k
    proofs: list[Proof] = []
    for minor in kinds_of(inquiry, search, subject):
        middle = minor.statement.parts[1]
        tally = tallies.of(inquiry, rules.by_notation[INDUCTION], predicate, middle)
        if tally is None or not tally.instances:
            continue
        link = inquiry.terms.statement(middle, INHERITANCE, predicate)
        if link is None or middle is predicate or mentions(minor, link):
            continue
        # Where M is known to be P, so is each of its instances, told or not.
        closed = tally.closed and not any(proof.frequency > 0.5 for proof in search.proofs_of(link))
        major = Selection(inquiry.terms, link, predicate, tally, closed, {subject}, k)
        if minor.steps:
            base = Base()
            base.add(minor)
            major = major.without(base)
        proof = Derivation(statement, rules.by_notation[DEDUCTION], major, minor, k)
        if proof.confidence > 0.0:
            proofs.append(proof)
    return proofs


def foresee(learner: Learner, path: Path, head: Term, told: Evidence | None) -> tuple[float, float]:
    """The frequency and confidence that the rule of this path gives its own pair."""
    if told is not None and any(
        hop is not None and hop.relation is head for hop in (path.first, path.second)
    ):
        return 0.5, 0.0  # the statement itself may be among the rule's evidence
    positive, total = learner.amounts(path, head, True, told)
    if total <= 0.0:
        return 0.5, 0.0
    function = learner.rules.by_notation[DETACHMENT].function
    confidence = confidence_of(total, learner.inquiry.memory.k)
    return function.formula(positive / total, confidence, path.frequency, path.confidence)


def by_relations(learner: Learner, statement: Term, runners_up: list[float]) -> list[Proof]:
    """The most confident learned rule for a fact. All overlap, so the rest only break ties."""
    pair, head = statement.parts
    inquiry = learner.inquiry
    if inquiry.posting(head, PREDICATE) is None:
        return []
    told = inquiry.evidence(statement)
    paths = learner.graph.between(pair.parts[0], pair.parts[1])
    if not inquiry.spend(1 + len(paths) // COUNTED_PER_CYCLE):
        return []
    ranked: list[tuple[float, float, tuple[str, str]]] = []
    for label, path in paths.items():
        frequency, confidence = foresee(learner, path, head, told)
        if confidence > 0.0:
            ranked.append((confidence, frequency, label))
    if not ranked:
        return []
    ranked.sort(reverse=True)
    runners_up += [
        expectation_of(frequency, confidence) for confidence, frequency, _ in ranked[1:6]
    ]
    best = paths[ranked[0][2]]
    major, minor = learner.rule(best, head, True, told), learner.premise(best)
    if major is None or minor is None:
        return []
    return [
        Derivation(statement, learner.rules.by_notation[DETACHMENT], major, minor, inquiry.memory.k)
    ]


def of_relations(learner: Learner, rule: Term) -> list[Proof]:
    """The tally for a rule between relations, if it has one of the shapes that are learned."""
    if rule.connector != IMPLICATION or not is_fact(rule.parts[1]):
        return []
    body, head = rule.parts[0], rule.parts[1].parts[1]
    literals = body.parts if body.connector == CONJUNCTION else (body,)
    if len(literals) > 2 or not all(is_fact(literal) for literal in literals):
        return []
    hops: list[Hop] = []
    for literal in literals:
        posting = learner.inquiry.posting(literal.parts[1], PREDICATE)
        sample = (
            None
            if posting is None
            else next((e for e in posting.entries.values() if is_fact(e.statement)), None)
        )
        if sample is None:
            return []
        hops += [Hop(sample, False), Hop(sample, True)]
    seconds: list[Hop | None] = [None] if len(literals) == 1 else list(hops)
    for first in hops:
        for second in seconds:
            like = Path(first, second)
            if spell_rule(learner.inquiry.terms, like, head) is rule:
                learned = learner.rule(like, head, False, None)
                return [] if learned is None else [learned]
    return []
