"""Feeding a reasoner, and checking an explanation without the reasoner's help."""

import json
from collections import Counter

import pytest

from streamnars import Reasoner, Truth, load_config
from streamnars.protocol.lines import decode
from streamnars.truth.functions import FUNCTIONS

MODERN = {"logic.calculus": "modern"}
CLOSED = {"logic.closed_world": True}


def near(value, within=1e-4):
    return pytest.approx(value, abs=within)


def reasoner(*lines, settings=None, derivations=False):
    nars = Reasoner(load_config(None, settings), derivations=derivations)
    feed(nars, *lines)
    return nars


def feed(nars, *lines):
    """Each line is Narsese, a record as a dict, or a list of lines."""
    for line in lines:
        if isinstance(line, list):
            feed(nars, *line)
        else:
            nars.step(decode(line if isinstance(line, str) else json.dumps(line)))


def report(statement, positive=1, negative=0, **fields):
    amounts = {"positive": positive, "negative": negative}
    return {"op": "tell", "statement": statement, **amounts, **fields}


def each(count, *forms):
    """The forms for each number below `count`, which takes the place of @."""
    return [form.replace("@", str(n)) for n in range(count) for form in forms]


def best(nars, statement, **fields):
    """The top answer, whose explanation has been checked; None if there is none."""
    answers = nars.ask(statement, explain=True, **fields)
    for answer in answers:
        audit(answer, nars.config.logic.k)
    return answers[0] if answers else None


def truth(nars, statement):
    answer = best(nars, statement)
    return None if answer is None else (answer.frequency, answer.confidence)


def amounts(nars, statement):
    answer = best(nars, statement)
    return None if answer is None else (answer.positive, answer.negative)


def statements(answers):
    return [answer.statement for answer in answers]


def numbers(answers):
    """What two replies must share to be the same, whatever the order of their arithmetic."""
    return {a.statement: (round(a.frequency, 7), round(a.confidence, 7)) for a in answers}


def walk(why):
    yield why
    for premise in why.premises:
        yield from walk(premise)


def leaves(why):
    return [step for step in walk(why) if step.rule == "evidence"]


def audit(answer, k=1.0):
    """Recompute the explanation, and check that it is no circle and pools nothing twice."""
    assert (answer.why.statement, answer.why.frequency, answer.why.confidence) == (
        answer.statement,
        near(answer.frequency, 1e-7),
        near(answer.confidence, 1e-7),
    )
    for step in walk(answer.why):
        if step.rule == "revision":
            _audit_revision(step)
        elif step.premises and step.confidence:
            premises = [Truth.from_confidence(p.frequency, p.confidence, k) for p in step.premises]
            again = FUNCTIONS[step.function](*premises)
            assert (step.frequency, step.confidence) == near(
                (again.frequency, again.confidence), 1e-6
            ), step
            below = [s.statement for premise in step.premises for s in walk(premise)]
            assert step.statement not in below or step.rule in _RESTATING, step


# These steps qualify the evidence of a statement, and so repeat it.
_RESTATING = ("shared facts", "prudence")


def _audit_revision(step):
    assert step.positive == near(sum(premise.positive for premise in step.premises), 1e-6)
    assert step.negative == near(sum(premise.negative for premise in step.premises), 1e-6)
    if "(*,$" in step.statement:
        return  # the instances of a rule between relations may share facts of its body
    roots = Counter(
        root
        for premise in step.premises
        for root in {name for leaf in leaves(premise) for name in (leaf.statement, *leaf.evidence)}
    )
    assert max(roots.values(), default=1) == 1, step
