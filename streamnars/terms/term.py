"""A term, and the connectors that build one from others."""

from typing import Final

from mypy_extensions import mypyc_attr

ATOM: Final = 0
INDEPENDENT: Final = 1
DEPENDENT: Final = 2
QUERY: Final = 3
EXT_SET: Final = 4
INT_SET: Final = 5
EXT_INTERSECTION: Final = 6
INT_INTERSECTION: Final = 7
EXT_DIFFERENCE: Final = 8
INT_DIFFERENCE: Final = 9
PRODUCT: Final = 10
EXT_IMAGE: Final = 11
INT_IMAGE: Final = 12
# From here on a connector makes a statement.
NEGATION: Final = 13
CONJUNCTION: Final = 14
DISJUNCTION: Final = 15
SEQUENCE: Final = 16
PARALLEL: Final = 17
# From here on it is a copula.
INHERITANCE: Final = 18
SIMILARITY: Final = 19
IMPLICATION: Final = 20
EQUIVALENCE: Final = 21
PREDICTIVE: Final = 22
CONCURRENT: Final = 23
RETROSPECTIVE: Final = 24
PREDICTIVE_EQUIVALENCE: Final = 25
CONCURRENT_EQUIVALENCE: Final = 26
CONNECTORS: Final = 27

SYMBOLS: Final = {
    INDEPENDENT: "$",
    DEPENDENT: "#",
    QUERY: "?",
    EXT_INTERSECTION: "&",
    INT_INTERSECTION: "|",
    EXT_DIFFERENCE: "-",
    INT_DIFFERENCE: "~",
    PRODUCT: "*",
    EXT_IMAGE: "/",
    INT_IMAGE: "\\",
    NEGATION: "--",
    CONJUNCTION: "&&",
    DISJUNCTION: "||",
    SEQUENCE: "&/",
    PARALLEL: "&|",
    INHERITANCE: "-->",
    SIMILARITY: "<->",
    IMPLICATION: "==>",
    EQUIVALENCE: "<=>",
    PREDICTIVE: "=/>",
    CONCURRENT: "=|>",
    RETROSPECTIVE: "=\\>",
    PREDICTIVE_EQUIVALENCE: "</>",
    CONCURRENT_EQUIVALENCE: "<|>",
}

# Bits of `Term.variables`.
HAS_INDEPENDENT: Final = 2
HAS_DEPENDENT: Final = 4
HAS_QUERY: Final = 8
HAS_BOUND: Final = 6

PLACEHOLDER: Final = "_"


def is_symmetric(connector: int) -> bool:
    """Whether it is a copula whose two sides may be swapped."""
    return (
        connector == SIMILARITY or connector == EQUIVALENCE or connector == CONCURRENT_EQUIVALENCE
    )


def is_implication(connector: int) -> bool:
    """Whether it is a copula whose subject is a condition, in time or not."""
    return connector == IMPLICATION or PREDICTIVE <= connector <= RETROSPECTIVE


def is_unordered(connector: int) -> bool:
    """Whether the order of its parts does not matter."""
    return (
        EXT_SET <= connector <= INT_INTERSECTION
        or connector == CONJUNCTION
        or connector == DISJUNCTION
        or connector == PARALLEL
        or is_symmetric(connector)
    )


def is_higher_order(connector: int) -> bool:
    """Whether its parts are statements."""
    return connector >= IMPLICATION or NEGATION <= connector < INHERITANCE


@mypyc_attr(acyclic=True)
class Term:
    """One table holds each spelling once, so terms of a table are equal only when identical."""

    def __init__(self, connector: int, parts: tuple["Term", ...], text: str, serial: int) -> None:
        self.connector = connector
        self.parts = parts
        self.text = text
        # For signatures that show quickly that two proofs share nothing. No result depends on it.
        self.bit = 1 << (serial % 60)
        self.holds = 0
        variables = 1 << connector if INDEPENDENT <= connector <= QUERY else 0
        complexity = 1
        depth = 0
        for part in parts:
            part.holds += 1
            variables |= part.variables
            complexity += part.complexity
            depth = max(depth, part.depth + 1)
        self.variables: int = variables
        self.complexity: int = complexity
        self.depth: int = depth

    def __repr__(self) -> str:
        return self.text

    def is_variable(self) -> bool:
        return INDEPENDENT <= self.connector <= QUERY

    def is_simple(self) -> bool:
        """Whether it names one thing: an atom, or a set of one."""
        return self.connector == ATOM or (
            EXT_SET <= self.connector <= INT_SET and len(self.parts) == 1
        )

    def contains(self, other: "Term") -> bool:
        if self is other:
            return True
        if self.complexity > other.complexity:
            for part in self.parts:
                if part.contains(other):
                    return True
        return False


def joining(term: Term) -> int:
    """Its connector; but a set of several is also the union or intersection of sets of one."""
    if len(term.parts) > 1:
        if term.connector == EXT_SET:
            return INT_INTERSECTION
        if term.connector == INT_SET:
            return EXT_INTERSECTION
    return term.connector
