"""The theories that are compared, and their parameters."""

from streamnars.formalisms.base import Formalism
from streamnars.formalisms.bayes import Conditionalization, Good, HalpernPucella, Jeffrey
from streamnars.formalisms.binary import DefaultRule, Hempel, Nicod, Popper, ThreeValued
from streamnars.formalisms.dempster_shafer import DempsterShafer
from streamnars.formalisms.nars import Nars
from streamnars.formalisms.statistical import Beta, Carnap, ConfidenceInterval
from streamnars.formalisms.walley import Walley
from streamnars.truth import Truth


def all_formalisms(k: float = 1.0) -> list[Formalism]:
    """The theories that apply to any statement, before any evidence.

    Those with a parameter of caution take it from `k`. Dempster-Shafer's support makes it agree
    with NARS on a single observation, so all that differs later comes from its rule.
    """
    return [
        *(Nicod(), Hempel(), Popper(), DefaultRule(), ThreeValued()),
        *(Conditionalization(), Jeffrey(), Good(), HalpernPucella(), Carnap(lambda_=k)),
        *(DempsterShafer(support=1 / (1 + k)), Walley(s0=k), Beta(), ConfidenceInterval()),
        Nars(Truth(k=k)),
    ]
