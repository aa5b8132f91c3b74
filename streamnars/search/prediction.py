"""Facts that the rules learned between relations predict, and those rules as answers."""

from typing import Final

from streamnars.memory.evidence import UNIT
from streamnars.memory.index import PREDICATE
from streamnars.memory.proof import Proof
from streamnars.rules.derivation import Derivation
from streamnars.rules.rule import Rule
from streamnars.search.base import Given
from streamnars.search.facts import BACKWARD, FORWARD, Kind, Path, is_fact
from streamnars.search.relations import LearnedRule, Learner, Support, spell_rule
from streamnars.terms.term import CONJUNCTION, IMPLICATION, Term
from streamnars.truth.functions import limitation, modern_deduction, prudence
from streamnars.truth.measures import confidence_of

# Like revision, these weigh one statement's evidence anew, and so are not in the rule table.
_PRUDENCE: Final = Rule("prudence: P |- P  prudence", "", -1, "")
_SHARED_FACTS: Final = Rule("shared facts: P, Q |- P  limitation", "", -2, "")
# The modern deduction's expectation is least at this frequency. Below it, a worse rule would
# give a better answer.
_LEAST_FREQUENCY: Final = 0.25
_RUNNERS_UP: Final = 5


class Prediction:
    """What one rule says of the pair at the ends of a path."""

    def __init__(self, support: Support, path: Path, frequency: float, confidence: float) -> None:
        self.support = support
        self.path = path
        self.frequency = frequency
        self.confidence = confidence


def _most_confident(prediction: Prediction) -> tuple[float, float, Kind]:
    return -prediction.confidence, -prediction.frequency, prediction.support.body.kind


def _disjoint_amount(support: Support) -> float:
    """Instances that share a fact are not independent: so much is, at most."""
    return support.total / UNIT * min(support.body.disjoint / support.instances, 1.0)


class Predictor:
    """Serves one question."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self._k = learner.inquiry.memory.k
        self._detachment = learner.rules.by_notation["<S ==> P>, S |- P"]
        self._made: dict[tuple[Term, Term, Term], list[Prediction]] = {}

    def predictions(self, start: Term, head: Term, end: Term) -> list[Prediction]:
        """The most confident first."""
        made = self._made.get((start, head, end))
        if made is None:
            learner = self.learner
            paths = learner.between(start, end)
            learner.pay(list(paths))
            found: list[Prediction] = []
            for kind, path in paths.items():
                support = learner.support(kind, head)
                prediction = None if support is None else self._predict(support, path, head)
                if prediction is not None:
                    found.append(prediction)
            made = sorted(found, key=_most_confident)[: 1 + _RUNNERS_UP]
            self._made[start, head, end] = made
        return made

    def _predict(self, support: Support, path: Path, head: Term) -> Prediction | None:
        """The truth that `_proof` would give, without its terms."""
        learner = self.learner
        in_body = path.first.relation is head or (
            path.second is not None and path.second.relation is head
        )
        if in_body and learner.told(path, head) is not None:
            return None  # the statement itself may be among the rule's evidence
        support = learner.without(support, path, head)
        if support.total <= 0:
            return None
        f, c = support.positive / support.total, confidence_of(support.total / UNIT, self._k)
        if learner.closed:
            f, c = prudence.formula(f, c, f, c)
        f, c = limitation.formula(f, c, 1.0, confidence_of(_disjoint_amount(support), self._k))
        function = self._detachment.function
        f, c = function.formula(f, c, path.frequency, path.confidence)
        if c <= 0.0 or (function is modern_deduction and f < _LEAST_FREQUENCY):
            return None
        return Prediction(support, path, f, c)

    def prove(self, statement: Term, runners_up: list[float]) -> list[Proof]:
        """The most confident rule's proof of a fact. All overlap, so the rest only break ties."""
        learner = self.learner
        pair, head = statement.parts
        start, end = pair.parts
        if learner.inquiry.posting(head, PREDICATE) is None or not (
            learner.takes_part(start) and learner.takes_part(end)
        ):
            return []
        predictions = self.predictions(start, head, end)
        runners_up += [each.frequency * each.confidence for each in predictions[1:]]
        proof = self._proof(statement, predictions[0]) if predictions else None
        return [] if proof is None else [proof]

    def _proof(self, statement: Term, prediction: Prediction) -> Proof | None:
        learner, k = self.learner, self._k
        head, support, path = statement.parts[1], prediction.support, prediction.path
        rule = spell_rule(learner.inquiry.terms, support.body.kind, head)
        minor = learner.premise(path)
        if rule is None or minor is None:
            return None
        major: Proof = LearnedRule(learner, rule, head, support, (path.first.start, path.end()))
        if learner.closed:
            major = Derivation(rule, _PRUDENCE, major, None, k)
        if support.body.disjoint < support.instances:
            amount = _disjoint_amount(support)
            most = Given(rule, "disjoint instances", 1.0, confidence_of(amount, k), amount)
            major = Derivation(rule, _SHARED_FACTS, major, most, k)
        return Derivation(statement, self._detachment, major, minor, k)

    def tally(self, rule: Term) -> list[Proof]:
        """The evidence for a rule between relations, if it has a shape that is learned."""
        if rule.connector != IMPLICATION or not rule.variables or not is_fact(rule.parts[1]):
            return []
        body, head = rule.parts[0], rule.parts[1].parts[1]
        literals = body.parts if body.connector == CONJUNCTION else (body,)
        if len(literals) > 2 or not all(is_fact(literal) for literal in literals):
            return []
        labels = [
            way + literal.parts[1].text for literal in literals for way in (FORWARD, BACKWARD)
        ]
        for first in labels:
            for second in labels if len(literals) == 2 else [""]:
                if spell_rule(self.learner.inquiry.terms, (first, second), head) is rule:
                    support = self.learner.support((first, second), head)
                    if support is not None and support.total > 0:
                        return [LearnedRule(self.learner, rule, head, support, None)]
        return []
