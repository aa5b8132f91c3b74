"""One line of the table, compiled, with what its shape implies for search."""

import re
from typing import Final

from streamnars.rules.pattern import EXACT, SLOT, Pattern, read_patterns
from streamnars.terms.term import (
    ATOM,
    DEPENDENT,
    INDEPENDENT,
    INHERITANCE,
    SIMILARITY,
    is_symmetric,
)
from streamnars.truth.functions import FUNCTIONS, TruthFunction

_COLUMNS: Final = re.compile(r" {2,}")
_SYMMETRIC_FUNCTIONS: Final = ("comparison", "resemblance", "intersection", "union")


class Rule:
    def __init__(self, line: str, level: str, number: int, calculus: str) -> None:
        name, _, rest = line.partition(":")
        notation, function, *marks = _COLUMNS.split(rest.strip())
        self.name = name
        self.notation: str = notation
        self.level = level
        self.number = number
        self.marks: list[str] = marks
        if function == "deduction" and calculus == "modern":
            function = "modern_deduction"
        self.function: TruthFunction = FUNCTIONS[function]
        self.weak = self.function.weak

        premises, _, conclusion = notation.partition(" |- ")
        self.premises: list[Pattern] = read_patterns(premises)
        self.conclusion: Pattern = read_patterns(conclusion)[0]
        self.binary = len(self.premises) == 2
        first, last = self.premises[0], self.premises[-1]

        self.tallied = "tallied" in marks
        self.forward = not self.tallied and "asked" not in marks
        self.composes = "composes" in marks
        self.binds_dependent = "binds#" in marks
        self.abstracted = -1
        self.abstraction: int = ATOM
        for mark in marks:
            if ":" in mark:
                self.abstracted = ord(mark[0]) - ord("A")
                self.abstraction = INDEPENDENT if mark.endswith("$") else DEPENDENT

        # Swapping the premises gives the same conclusion.
        self.commutes = function in _SYMMETRIC_FUNCTIONS and first.outline() == last.outline()
        # The slots that a goal leaves open, and the connectors that only memory can supply.
        self.open_slots = (first.slots | last.slots) & ~self.conclusion.slots
        # The slots that only a goal can fill.
        self.asked_slots = [
            slot
            for slot in range(26)
            if (self.conclusion.slots & ~(first.slots | last.slots)) >> slot & 1
        ]
        self.needs = (first.connectors | last.connectors) & ~self.conclusion.connectors
        # Both sides of the conclusion are built alike, so that one side calls for the other.
        sides = self.conclusion.parts
        self.mirrors = (
            self.conclusion.connector == INHERITANCE
            and sides[0].kind != SLOT
            and sides[0].connector == sides[1].connector
        )

        # A syllogism has two links with a middle term, which its conclusion leaves out.
        self.syllogism = self.binary and first.is_link() and last.is_link() and self.open_slots != 0
        self.chains = (
            self.syllogism
            and not self.weak
            and first.connector <= SIMILARITY
            and self.conclusion.is_link()
        )
        # Its figure is the side of each premise on which the middle term stands.
        self.has_figure = (
            self.syllogism
            and not is_symmetric(first.connector)
            and not is_symmetric(last.connector)
        )
        self.middles = [self._middle(premise) for premise in self.premises]
        self.first_middle = self.middles[0]
        self.second_middle = self.middles[-1]
        # The premises that a goal picks out of memory, and that then fix the other premise.
        self.drivers = [
            position
            for position, premise in enumerate(self.premises)
            if premise.slots & self.conclusion.slots and not self.open_slots & ~premise.slots
        ][: 2 if self.syllogism else 1]
        self.is_plain = self.has_figure and self.conclusion.is_link()
        self.subject_in_first = self.is_plain and bool(first.slots & sides[0].slots)

    def _middle(self, premise: Pattern) -> int:
        return 1 if premise.kind == EXACT and premise.parts[-1].slots & self.open_slots else 0

    def __repr__(self) -> str:
        return f"{self.name}: {self.notation}"
