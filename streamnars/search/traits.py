"""Links learned from instances, put to use: a tally as the major premise of a deduction."""

from typing import Final

from streamnars.memory.index import PREDICATE
from streamnars.memory.proof import Proof
from streamnars.rules.derivation import Derivation, mentions
from streamnars.rules.rulebook import Rulebook
from streamnars.search.backward import DEDUCTION, Search
from streamnars.search.base import Base
from streamnars.search.inquiry import COUNTED_PER_CYCLE, Inquiry
from streamnars.search.pooling import strongest_first
from streamnars.search.tally import Selection, Tallies
from streamnars.terms.term import INHERITANCE, QUERY, Term
from streamnars.truth.measures import expectation_of

INDUCTION: Final = "<M --> P>, <M --> S> |- <S --> P>"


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
    classes: dict[Proof, Selection] = {}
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
        if minor.frequency > 0.5 and major.amount > 0.0:
            classes[proof] = major
        if proof.confidence > 0.0:
            proofs.append(proof)
    return _unvetoed(inquiry, proofs, classes) if len(classes) > 1 else proofs


def _unvetoed(
    inquiry: Inquiry, proofs: list[Proof], classes: dict[Proof, Selection]
) -> list[Proof]:
    """The narrower reference class wins: birds fly, but not the birds that are penguins.

    The most confident class is set against the most telling one on the other side. If the
    instances of both side with that one, it gives way to the next.
    """
    ranked = sorted(classes.values(), key=_by_expectation)
    proofs.sort(key=strongest_first)
    for position, proof in enumerate(proofs):
        major = classes.get(proof)
        if major is None:
            return proofs[position:]
        sign = 1 if major.frequency > 0.5 else -1
        rival = ranked[0 if sign > 0 else -1]
        disputed = 0.0 < major.frequency < 1.0 and sign * (rival.frequency - 0.5) < 0.0
        if not (
            disputed
            and inquiry.spend(min(major.count, rival.count) // COUNTED_PER_CYCLE)
            and sign * major.balance_within(rival) < 0
        ):
            return proofs[position:]
    return []


def _by_expectation(link: Selection) -> tuple[float, str]:
    return expectation_of(link.frequency, link.confidence), link.statement.text
