"""Tweety: a default is given and never changes, while a belief rests on evidence."""

from streamnars import Reasoner
from streamnars.formalisms import Default, conclude

defaults = [Default("penguin", "not flyer"), Default("bird", "flyer", exceptions=("penguin",))]
nars = Reasoner()
nars.tell("<bird --> flyer>", positive=9, negative=1)
nars.tell("<penguin --> flyer>", positive=0, negative=50)


def show(news, facts, statement):
    verdict = "flies" if "flyer" in conclude(facts, defaults) else "does not fly"
    answer = nars.ask(statement)[0]
    truth = f"f={answer.frequency:.2f} c={answer.confidence:.2f}"
    print(f"{news:20} default: {verdict:13} NARS: {statement:18} {truth}")


nars.tell("<tweety --> bird>", confidence=0.99)
show("Tweety is a bird", ["bird"], "<tweety --> flyer>")

nars.tell("<tweety --> penguin>", confidence=0.99)
show("and a penguin", ["bird", "penguin"], "<tweety --> flyer>")

nars.tell("<bird --> flyer>", positive=0, negative=90)
show("90 birds do not fly", ["bird"], "<bird --> flyer>")
