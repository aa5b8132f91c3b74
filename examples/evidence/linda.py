"""The conjunction fallacy: is Linda a bank teller, or a bank teller and a feminist?"""

from streamnars import Reasoner
from streamnars.formalisms import Distribution

# Whatever the weights, an event is at least as probable as a part of it.
people = Distribution.of({"feminist teller": 4, "other teller": 1, "no teller": 95})
print(f"P(teller)          = {people.probability(['feminist teller', 'other teller']):.2f}")
print(f"P(feminist teller) = {people.probability(['feminist teller']):.2f}")

nars = Reasoner()
for trait in ("bright", "outspoken", "activist"):
    nars.tell(f"<linda --> {trait}>")
    nars.tell(f"<feminist-teller --> {trait}>")
nars.tell("<linda --> fond-of-routine>", frequency=0)
nars.tell("<feminist-teller --> fond-of-routine>")
nars.tell("<teller --> fond-of-routine>")
nars.tell("<teller --> bright>")

for kind in ("teller", "feminist-teller"):
    answer = nars.ask(f"<linda --> {kind}>")[0]
    print(f"{answer.statement:28} f={answer.frequency:.2f} c={answer.confidence:.2f}")
