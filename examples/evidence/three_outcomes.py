"""Three outcomes with equal support, and then the support for the first one doubles."""

from itertools import combinations

from streamnars import Reasoner
from streamnars.formalisms import Distribution

OUTCOMES = ("r1", "r2", "r3")

prior = Distribution.of(dict.fromkeys(OUTCOMES, 1))
events = [event for size in (1, 2, 3) for event in combinations(OUTCOMES, size)]
print("all that conditionalization can reach:")
for event in events:
    posterior = prior.conditionalize(event)
    shares = " ".join(f"{posterior.probability([outcome]):.2f}" for outcome in OUTCOMES)
    print(f"  {shares}  given {' or '.join(event)}")


def observe(nars, seen, times):
    for outcome in OUTCOMES:
        hits = times if outcome == seen else 0
        nars.tell(f"<result --> {outcome}>", positive=hits, negative=times - hits)


print("revision by 10 more cases of r1:")
for before in (10, 1000):
    nars = Reasoner()
    for outcome in OUTCOMES:
        observe(nars, outcome, before)
    observe(nars, "r1", 10)
    shares = " ".join(f"{nars.ask(f'<result --> {o}>')[0].frequency:.2f}" for o in OUTCOMES)
    print(f"  {shares}  after {before} of each")
