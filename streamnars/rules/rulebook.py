"""The table compiled to an index: which rules could apply to statements of which shapes."""

from typing import Final

from streamnars.rules.pattern import EXACT, Pattern
from streamnars.rules.rule import Rule
from streamnars.rules.table import TABLE
from streamnars.terms.term import INHERITANCE, QUERY, Term, is_symmetric

_SHAPES: Final = 32**3


def _shape(statement: Term) -> int:
    if statement.connector < INHERITANCE:
        return statement.connector * 1024
    parts = statement.parts
    return statement.connector * 1024 + parts[0].connector * 32 + parts[1].connector


def _fits(pattern: Pattern, statement: Term, open_sides: bool) -> bool:
    if not pattern.admits(statement.connector):
        return False
    if pattern.kind != EXACT or pattern.connector < INHERITANCE:
        return True
    orders = ((0, 1), (1, 0)) if is_symmetric(pattern.connector) else ((0, 1),)
    return any(
        all(
            part.admits(statement.parts[side].connector)
            or (open_sides and statement.parts[side].connector == QUERY)
            for part, side in zip(pattern.parts, order, strict=True)
        )
        for order in orders
    )


class Rulebook:
    """Each shape's rules are found at its first use. There are few shapes, so that is bounded."""

    def __init__(self, calculus: str) -> None:
        self.rules: list[Rule] = []
        level = ""
        for line in TABLE.splitlines():
            if line.startswith("#"):
                level = line[2:]
            elif line:
                self.rules.append(Rule(line, level, len(self.rules), calculus))
        self.by_notation = {rule.notation: rule for rule in self.rules}
        self._unary: dict[int, list[Rule]] = {}
        self._binary: dict[int, list[Rule]] = {}
        self._concluding: dict[int, list[Rule]] = {}

    def from_one(self, premise: Term) -> list[Rule]:
        shape = _shape(premise)
        rules = self._unary.get(shape)
        if rules is None:
            rules = self._unary[shape] = [
                rule
                for rule in self.rules
                if rule.forward and not rule.binary and _fits(rule.premises[0], premise, False)
            ]
        return rules

    def from_two(self, first: Term, second: Term, composing: bool) -> list[Rule]:
        shape = 2 * (_shape(first) * _SHAPES + _shape(second)) + int(composing)
        rules = self._binary.get(shape)
        if rules is None:
            rules = self._binary[shape] = [
                rule
                for rule in self.rules
                if rule.forward
                and rule.binary
                and rule.composes == composing
                and _fits(rule.premises[0], first, False)
                and _fits(rule.premises[1], second, False)
            ]
        return rules

    def concluding(self, goal: Term) -> list[Rule]:
        shape = _shape(goal)
        rules = self._concluding.get(shape)
        if rules is None:
            rules = self._concluding[shape] = [
                rule
                for rule in self.rules
                if not rule.tallied and _fits(rule.conclusion, goal, rule.mirrors)
            ]
        return rules
