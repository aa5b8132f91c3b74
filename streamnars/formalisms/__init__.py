"""Theories of evidence behind one interface: `take` evidence, `merge`, and report a `degree`.

>>> Walley().take(Evidence(positive=3, negative=0)).degree().lower
0.75

The reasoner uses none of this.
"""

from streamnars.formalisms.base import CannotMerge, Cases, Degree, Evidence, Formalism
from streamnars.formalisms.bayes import (
    Conditionalization,
    Distribution,
    Good,
    HalpernPucella,
    Jeffrey,
)
from streamnars.formalisms.binary import (
    Default,
    DefaultRule,
    Hempel,
    Nicod,
    Popper,
    ThreeValued,
    conclude,
    conditional,
)
from streamnars.formalisms.catalog import all_formalisms
from streamnars.formalisms.dempster_shafer import DempsterShafer, Mass, TotalConflict
from streamnars.formalisms.nars import IdealExperience, Nars
from streamnars.formalisms.statistical import Beta, Carnap, ConfidenceInterval
from streamnars.formalisms.walley import Walley

__all__ = [
    "Beta",
    "CannotMerge",
    "Carnap",
    "Cases",
    "Conditionalization",
    "ConfidenceInterval",
    "Default",
    "DefaultRule",
    "Degree",
    "DempsterShafer",
    "Distribution",
    "Evidence",
    "Formalism",
    "Good",
    "HalpernPucella",
    "Hempel",
    "IdealExperience",
    "Jeffrey",
    "Mass",
    "Nars",
    "Nicod",
    "Popper",
    "ThreeValued",
    "TotalConflict",
    "Walley",
    "all_formalisms",
    "conclude",
    "conditional",
]
