"""Operations on offer, for whoever has to offer them again."""

from streamnars.records import Operation
from streamnars.terms import canonical


def name_of(operation: Operation) -> str:
    """As the reasoner spells it, in an `execute` and in a withdrawal."""
    return canonical("^" + operation.name.strip().removeprefix("^"))
