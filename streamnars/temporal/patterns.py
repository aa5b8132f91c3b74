"""Between the terms of links and the texts by which tallies are kept."""

from streamnars.temporal.form import Form
from streamnars.terms.parser import parse
from streamnars.terms.table import TermTable
from streamnars.terms.term import (
    DEPENDENT,
    HAS_BOUND,
    HAS_QUERY,
    INDEPENDENT,
    QUERY,
    SEQUENCE,
    Term,
)
from streamnars.terms.variables import normalize, substitute, variables_in


def steps(term: Term) -> list[Term]:
    return list(term.parts) if term.connector == SEQUENCE else [term]


def link_of(terms: TermTable, condition: str, effect: str) -> Term:
    return parse(terms, f"<{condition} =/> {effect}>")


def keys_of(terms: TermTable, link: Term) -> tuple[str, str]:
    """Its two sides as tallies spell them, with variables numbered as they appear."""
    numbered = _renamed(terms, link, HAS_BOUND, INDEPENDENT, "")
    return numbered.parts[0].text, numbered.parts[1].text


def opened(terms: TermTable, term: Term) -> Term:
    """With its bound variables free to match, and named apart from those of any question."""
    return _renamed(terms, term, HAS_BOUND, QUERY, "@")


def closed(terms: TermTable, term: Term) -> Term:
    """With its query variables read as "something"."""
    renamed = _renamed(terms, term, HAS_QUERY, DEPENDENT, "@")
    return normalize(terms, renamed) or renamed


def _renamed(terms: TermTable, term: Term, kinds: int, kind: int, mark: str) -> Term:
    changes: dict[Term, Term] = {}
    for variable in variables_in(term, kinds):
        changes[variable] = terms.variable(kind, f"{mark}{len(changes) + 1}")
    return (substitute(terms, term, changes) if changes else None) or term


def instance(terms: TermTable, key: str, names: list[str]) -> str:
    """The text of a general event for these names."""
    if not names or "$" not in key:
        return key
    # Parsed beside its variables in order, so that they keep their numbers.
    numbers = ",".join([f"${number + 1}" for number in range(len(names))])
    framed = parse(terms, f"<<(*,{numbers}) --> names> ==> {key}>")
    variables = framed.parts[0].parts[0].parts
    changes = {variables[place]: terms.atom(names[place]) for place in range(len(names))}
    return (substitute(terms, framed.parts[1], changes) or framed).text


def generalized(forms: list[Form]) -> tuple[list[str], list[str]]:
    """The parts of a ground condition's general twin, and the names for its variables."""
    names = list(dict.fromkeys([name for form in forms for name in form.names]))
    return [form.under(names) or form.text for form in forms], names
