"""Narsese terms: interned, parsed and printed."""

from streamnars.terms.parser import canonical
from streamnars.terms.spelling import quote

__all__ = ["canonical", "quote"]
