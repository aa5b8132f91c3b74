"""What the index shows without a search: where no proof can be, so that none is sought there."""

from typing import Final

from streamnars.memory.index import (
    ONWARD,
    PREDICATE,
    SUBJECT,
    innermost,
    is_predicate,
    is_tuple,
    step,
)
from streamnars.memory.readers import PATHS_HELD
from streamnars.search.inquiry import Inquiry
from streamnars.terms.term import (
    ATOM,
    DEPENDENT,
    EXT_SET,
    IMPLICATION,
    INDEPENDENT,
    INHERITANCE,
    INT_SET,
    PRODUCT,
    Term,
    is_higher_order,
)

# With only these connectors in memory, a new link comes only from a chain of links.
_PLAIN: Final = 1 << INHERITANCE | 1 << PRODUCT | 1 << EXT_SET | 1 << INT_SET
_VARIABLES: Final = 1 << INDEPENDENT | 1 << DEPENDENT


def is_plain(inquiry: Inquiry) -> bool:
    return not inquiry.connectors & ~_PLAIN


def is_sealed(inquiry: Inquiry, term: Term) -> bool:
    """Whether every link that `term` could have must start with one of its told links."""
    if term.connector == PRODUCT:
        return is_plain(inquiry) and all(
            part.is_simple()
            and inquiry.posting(part, SUBJECT) is None
            and inquiry.posting(part, PREDICATE) is None
            for part in term.parts
        )
    if not term.is_simple():
        return False
    if is_plain(inquiry):
        return True
    if inquiry.connectors & _VARIABLES or term.parts:
        return False
    inquiry.read(term.text, PATHS_HELD)
    posting = inquiry.index.postings.get(term)
    while posting is not None:
        if (
            posting.path not in (SUBJECT, PREDICATE)
            and posting.path // 16 != step(SUBJECT, PRODUCT, 0) // 16
        ):
            return False
        posting = posting.sibling
    return True


def is_flat(inquiry: Inquiry, term: Term, path: int) -> bool:
    """Whether the extension or intension at `path` has no members but the told ones."""
    if not is_plain(inquiry):
        return False
    if path == PREDICATE:
        inquiry.read(term.text, path + ONWARD)
        extension = inquiry.index.posting(term, path)
        return extension is None or not extension.onward
    intension = inquiry.posting(term, path)
    return intension is None or (
        inquiry.scan(len(intension.entries))
        and all(inquiry.posting(kind, path) is None for kind in intension.entries)
    )


def occurs(inquiry: Inquiry, term: Term) -> bool:
    """Whether it is a part of a told statement."""
    inquiry.read(term.text, PATHS_HELD)
    return term in inquiry.index.postings


def has_met(inquiry: Inquiry, term: Term) -> bool:
    """Whether it occurs, or is a set of one whose member occurs in a larger set."""
    if occurs(inquiry, term):
        return True
    is_single = bool(term.parts) and term.is_simple()
    return is_single and occurs_in(inquiry, term.parts[0], term.connector)


def occurs_in(inquiry: Inquiry, term: Term, connector: int) -> bool:
    """Whether it is a part of a told compound with that connector."""
    inquiry.read(term.text, PATHS_HELD)
    posting = inquiry.index.postings.get(term)
    while posting is not None and innermost(posting.path) != connector:
        posting = posting.sibling
    return posting is not None


def novelty(inquiry: Inquiry, term: Term) -> int:
    """How deeply it nests products and images that occur in no told statement."""
    deepest = 0
    for part in term.parts:
        if part.parts and (part.variables or not occurs(inquiry, part)):
            deepest = max(deepest, novelty(inquiry, part))
    return deepest + is_tuple(term.connector)


def may_lead(inquiry: Inquiry, rule: Term, predicate: Term) -> bool:
    """Whether a link that this rule concludes could go on, by a chain, to `predicate`."""
    if rule.connector == IMPLICATION:
        return may_lead(inquiry, rule.parts[1], predicate)
    if is_higher_order(rule.connector):
        return any(may_lead(inquiry, part, predicate) for part in rule.parts)
    if rule.connector != INHERITANCE or rule.parts[1].connector != ATOM:
        return True
    above = _above(inquiry, rule.parts[1])
    return above is None or predicate in above


def is_mere_kind(inquiry: Inquiry, term: Term) -> bool:
    """Whether it and all above it occur only in plain links, and so in no relation."""
    return _above(inquiry, term) is not None


def _above(inquiry: Inquiry, term: Term) -> set[Term] | None:
    """The terms that told links lead to; None if one of them may lead on in another way."""
    if term in inquiry.ancestors:
        return inquiry.ancestors[term]
    inquiry.ancestors[term] = None
    found: set[Term] = set()
    pending = [term]
    while pending:
        kind = pending.pop()
        if kind.parts or not inquiry.spend(1):
            return None
        inquiry.read(kind.text, PATHS_HELD)
        posting = inquiry.index.postings.get(kind)
        while posting is not None:
            if posting.path == SUBJECT:
                inquiry.read(kind.text, SUBJECT)
                pending += [above for above in posting.entries if above not in found]
                found.update(posting.entries)
            elif not is_predicate(posting.path):
                return None
            posting = posting.sibling
    inquiry.ancestors[term] = found
    return found
