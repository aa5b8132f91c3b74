"""Wason's cards: which of E, K, 4 and 7 test "a vowel has an even number behind it"?"""

from streamnars import Reasoner
from streamnars.formalisms import Cases, Evidence, Popper

# For each card, what turning it may show: whether it has a vowel, and an even number.
CARDS = {
    "E": [(True, True), (True, False)],
    "K": [(False, True), (False, False)],
    "4": [(True, True), (False, True)],
    "7": [(True, False), (False, False)],
}


def for_popper(vowel, even):
    card = Cases(both=vowel and even, subject_only=vowel and not even)
    return None if Popper().take(Evidence(cases=card)).degree().point else "falsify"


def for_nars(vowel, even):
    nars = Reasoner()
    nars.tell("<card --> vowel>", frequency=float(vowel))
    nars.tell("<card --> even>", frequency=float(even))
    answers = nars.ask("<vowel --> even>")
    if answers and answers[0].confidence:
        return "count for" if answers[0].positive else "count against"
    return None


print("card  for Popper it may  for NARS it may")
for card, sides in CARDS.items():
    popper, nars = (
        " or ".join(filter(None, (effect(*side) for side in sides))) or "-"
        for effect in (for_popper, for_nars)
    )
    print(f"{card:4}  {popper:17}  {nars}")
