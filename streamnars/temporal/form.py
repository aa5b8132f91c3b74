"""What an event says, kept as text so that a long history holds no terms."""

from typing import Final

from streamnars.terms.term import ATOM, EXT_SET, INHERITANCE, PRODUCT, Term

SELF: Final = "SELF"


def operation_of(statement: Term) -> str:
    """The name of the operation that it carries out; empty if it is none."""
    name = statement.parts[1] if statement.connector == INHERITANCE else statement
    return name.text if name.connector == ATOM and name.text.startswith("^") else ""


def anchor_of(statement: Term) -> str:
    """A part that two statements must share in order to unify; empty if any might."""
    part = statement.parts[1] if statement.connector == INHERITANCE else statement
    return "" if part.variables else part.text


class Form:
    """A statement, and its `shape`: the same with a variable for each of the `names` it is about.

    Those are the atoms of its subject, inside products and sets of one.
    """

    def __init__(self, statement: Term) -> None:
        self.text = statement.text
        self.anchor = anchor_of(statement)
        self.operation = operation_of(statement)
        # Fixed text and names by turns.
        self._pieces = [statement.text]
        if statement.connector == INHERITANCE and not statement.variables:
            self._pieces = ["<"]
            self._take_apart(statement.parts[0])
            self._pieces[-1] += f" --> {statement.parts[1].text}>"
        self.names: list[str] = list(dict.fromkeys(self._pieces[1::2]))
        self.shape: str = self._spell(self.names) if self.names else self.text

    def _take_apart(self, term: Term) -> None:
        pieces = self._pieces
        if term.connector == ATOM and term.text != SELF:
            pieces += [term.text, ""]
        elif term.connector == PRODUCT or (term.connector == EXT_SET and len(term.parts) == 1):
            pieces[-1] += "(*" if term.connector == PRODUCT else "{"
            for part in term.parts:
                pieces[-1] += "," if term.connector == PRODUCT else ""
                self._take_apart(part)
            pieces[-1] += ")" if term.connector == PRODUCT else "}"
        else:
            pieces[-1] += term.text

    def under(self, names: list[str]) -> str | None:
        """Its text with $1 for the first of `names`, and so on; None if it is about others only."""
        if not names or not self.names:
            return self.text
        if self.names == names:
            return self.shape
        return self._spell(names) if any(name in names for name in self.names) else None

    def _spell(self, names: list[str]) -> str:
        pieces = self._pieces.copy()
        for place in range(1, len(pieces), 2):
            if pieces[place] in names:
                pieces[place] = f"${names.index(pieces[place]) + 1}"
        return "".join(pieces)


def sequence(texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else f"(&/,{','.join(texts)})"
