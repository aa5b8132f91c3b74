"""Each temporal line of the table, with its own letters as the terms."""

import pytest

from streamnars.rules.rulebook import Rulebook
from tests.temporal.scenes import reasoner

RULES = [rule for rule in Rulebook("paper").rules if rule.level.startswith("Temporal")]
FIRST, SECOND = (0.9, 0.8), (0.7, 0.6)
# Worked by hand from the two premises above, with k = 1.
WANTED = {
    "deduction": (0.63 / 0.97, 0.97 * 0.48),
    "abduction": (0.7, 0.432 / 1.432),
    "induction": (0.9, 0.336 / 1.336),
    "exemplification": (1, 0.3024 / 1.3024),
    "conversion": (1, 0.72 / 1.72),
    "comparison": (0.63 / 0.97, 0.4656 / 1.4656),
    "analogy": (0.63, 0.336),
    "resemblance": (0.63, 0.4656),
    "intersection": (0.63, 0.48),
    "structural": (0.9, 0.648),
}


@pytest.mark.parametrize("rule", RULES, ids=repr)
def test_a_question_finds_the_conclusion(rule):
    premises, conclusion = rule.notation.split(" |- ")
    nars = reasoner()
    for premise, (f, c) in zip(premises.split(", "), (FIRST, SECOND), strict=False):
        nars.tell(premise, frequency=f, confidence=c)
    [found] = nars.ask(conclusion)
    assert (found.frequency, found.confidence) == pytest.approx(WANTED[rule.function.name])
