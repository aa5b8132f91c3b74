"""The shapes of premises and conclusions."""

import re
from typing import Final

from streamnars.terms.term import (
    ATOM,
    DEPENDENT,
    EXT_INTERSECTION,
    EXT_SET,
    INDEPENDENT,
    INHERITANCE,
    INT_INTERSECTION,
    INT_SET,
    SYMBOLS,
    is_unordered,
)

SLOT: Final = 0  # any term
CONSTANT: Final = 1  # the placeholder, or a variable that the rule introduces
EXACT: Final = 2  # a connector and all its parts
SPLIT: Final = 3  # an unordered compound: some members, and the rest
FOCUS: Final = 4  # a product or image: its leading parts, one place, and the frame around that

_TOKEN: Final = re.compile(r"-->|<->|==>|<=>|=[/|\\]>|<[/|]>|\.\.[A-Z]|[$#]1|--|&[&/|]|\|\||\S")
_KINDS: Final = {symbol: kind for kind, symbol in SYMBOLS.items()}


class Pattern:
    def __init__(self, kind: int, connector: int, parts: list["Pattern"], name: str) -> None:
        self.kind = kind
        self.connector = connector
        self.parts = parts
        self.name = name
        self.slot = ord(name[-1]) - ord("A") if kind == SLOT else -1
        slots = 1 << self.slot if kind == SLOT else 0
        connectors = 1 << connector if parts else 0
        for part in parts:
            slots |= part.slots
            connectors |= part.connectors
        # A bit for each slot, and for each connector, that occurs in it.
        self.slots: int = slots
        self.connectors: int = connectors

    def is_link(self) -> bool:
        """Whether it is a copula between two slots."""
        return (
            self.connector >= INHERITANCE
            and self.parts[0].kind == SLOT
            and self.parts[1].kind == SLOT
        )

    def admits(self, connector: int) -> bool:
        """Whether a term with this connector could match."""
        if self.kind == SLOT or self.connector == connector:
            return True
        return self.kind == SPLIT and (
            (self.connector == INT_INTERSECTION and connector == EXT_SET)
            or (self.connector == EXT_INTERSECTION and connector == INT_SET)
        )

    def outline(self) -> str:
        """Its shape, with no names of slots."""
        return f"{self.connector}({''.join([part.outline() for part in self.parts])})"


def read_patterns(text: str) -> list[Pattern]:
    """The patterns in a list parted by commas."""
    tokens: list[str] = _TOKEN.findall(text.replace(",", " "))[::-1]
    patterns = []
    while tokens:
        patterns.append(_read(tokens))
    return patterns


def _read(tokens: list[str]) -> Pattern:
    token = tokens.pop()
    if token == "<":
        subject, copula, predicate = _read(tokens), tokens.pop(), _read(tokens)
        tokens.pop()
        return Pattern(EXACT, _KINDS[copula], [subject, predicate], "")
    if token in "({[":
        connector = _KINDS[tokens.pop()] if token == "(" else EXT_SET if token == "{" else INT_SET
        parts = []
        while tokens[-1] not in ")}]":
            parts.append(_read(tokens))
        tokens.pop()
        if parts[-1].name.startswith(".."):
            return Pattern(FOCUS, connector, parts, "")
        return Pattern(
            SPLIT if is_unordered(connector) and len(parts) == 2 else EXACT, connector, parts, ""
        )
    if token[-1].isupper():
        return Pattern(SLOT, ATOM, [], token)
    return Pattern(CONSTANT, {"$": INDEPENDENT, "#": DEPENDENT}.get(token[0], ATOM), [], token)
