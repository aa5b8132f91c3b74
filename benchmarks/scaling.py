"""How the core's costs grow: `python benchmarks/scaling.py [thinking] [growth] [hub]`.

All times are CPU time. The exit status is 1 if a goal is missed or an answer is wrong.
"""

import gc
import random
import sys
import time

from streamnars import Reasoner, load_config

DERIVATIONS_PER_S = 180_000
MOST_GROWTH = 1.5
HUB = 100_000
# Of a step on the hub that has no reason to visit every instance.
LONGEST_STEP_S = 0.02

chance = random.Random()


def reasoner(concepts=100_000, **settings):
    return Reasoner(load_config(None, {"memory.concepts": concepts, **settings}))


def timed(work, *arguments, **fields):
    start = time.process_time()
    result = work(*arguments, **fields)
    return time.process_time() - start, result


def tell_all(nars, statements):
    for statement in statements:
        nars.tell(statement)


def reports(count, things):
    """Kinds and traits of things, some much reported, in a tree of 200 kinds."""
    statements = [f"<kind{k} --> kind{(k - 1) // 4}>" for k in range(1, 200)]
    while len(statements) < count:
        thing = int(things * chance.random() ** 2)
        kind = 50 + thing % 150
        trait = f"trait{(kind + chance.randrange(3)) % 60}"
        statements.append(f"<thing{thing} --> {chance.choice([f'kind{kind}', trait])}>")
    return statements


def thinking():
    nars = reasoner()
    tell_all(nars, reports(200_000, 100_000))
    before = nars.statistics()
    spent_s, _ = timed(nars.think, 500_000)
    rate = (nars.statistics().derivations - before.derivations) / spent_s
    print(f"{rate:,.0f} derivations/s with {before.concepts:,} of {before.capacity:,} concepts")
    return rate >= DERIVATIONS_PER_S and before.concepts == before.capacity


def input_cost(inputs=50_000, concepts=10_000, watches=0):
    """Microseconds and derivations for each input, on a memory that is already full."""
    nars = reasoner(concepts)
    for n in range(watches):
        tell_all(nars, [f"<quiet{n} --> calm{n}>"])
        nars.watch(f"<quiet{n} --> still{n}>")
    tell_all(nars, reports(2 * concepts, 4 * concepts))
    statements, before = reports(inputs, 4 * concepts), nars.statistics().derivations
    gc.collect()
    spent_s, _ = timed(tell_all, nars, statements)
    return spent_s / inputs * 1e6, (nars.statistics().derivations - before) / inputs


def growth():
    holds = True
    for name, size in ("inputs", 50_000), ("concepts", 10_000), ("watches", 1_000):
        runs = [[input_cost(**{name: n}) for n in (size, 10 * size)] for _ in range(3)]
        small, large = (min(costs) for costs in zip(*runs, strict=True))
        print(
            f"{name} {size:,} -> {10 * size:,}: {small[0]:.1f} -> {large[0]:.1f} us an input, "
            f"{large[0] / small[0]:.2f}x; {small[1]:.1f} -> {large[1]:.1f} derivations an input"
        )
        holds &= large[0] <= MOST_GROWTH * small[0]
    return holds


def hub():
    """The longest step of each kind on a term with 100,000 instances."""
    nars = reasoner(4 * HUB)
    for n in range(HUB):
        nars.tell(f"<x{n} --> hub>", evidence=f"e{n}")
        nars.tell(f"<x{n} --> trait>", source=f"s{n // 100}")
    nars.tell("<hub --> thing>")
    gc.collect()
    gc.freeze()

    def flap(n):
        nars.tell("<trait --> passing>", evidence=f"flap{n}")
        nars.retract(evidence=f"flap{n}")

    def watched(n):
        nars.tell(f"<z{n} --> hub>")
        nars.tell(f"<z{n} --> trait>")
        return nars.updates()

    def longest(name, step, times, bounded=True):
        runs = [timed(step, n) for n in range(times)]
        worst_s, last = max(spent_s for spent_s, _ in runs), runs[-1][1]
        typical_s = sorted(spent_s for spent_s, _ in runs)[times // 2]
        cut = "" if getattr(last, "complete", True) else ", cut short by its budget"
        print(f"{name}: median {typical_s * 1e3:.3f} ms, longest {worst_s * 1e3:.1f} ms{cut}")
        return worst_s <= LONGEST_STEP_S or not bounded

    holds = [
        longest("input", lambda n: nars.tell(f"<y{n} --> hub>"), 2000),
        longest("cycle", lambda n: nars.think(), 2000),
        longest("retracting an id", lambda n: nars.retract(evidence=f"e{HUB - 1 - n}"), 20_000),
        longest("cycle after that", lambda n: nars.think(), 2000),
        longest("retracting a source of 100", lambda n: nars.retract(source=f"s{n}"), 100),
        longest("giving it a first link, and taking that away", flap, 20),
        longest("question through it", lambda n: nars.ask(f"<x{n} --> thing>"), 100),
        longest("induction, counted", lambda n: nars.ask("<hub --> trait>"), 1, False),
        longest("induction, kept", lambda n: nars.ask("<hub --> trait>"), 100),
        longest("prediction", lambda n: nars.ask(f"<y{n} --> trait>"), 100),
        longest("explanation", lambda n: nars.ask("<hub --> trait>", explain=True), 3, False),
        longest("its instances", lambda n: nars.ask("<?x --> hub>"), 3, False),
        longest("kinds of an instance", lambda n: nars.ask(f"<x{n} --> ?y>"), 3, False),
    ]
    nars.watch("<hub --> trait>")
    holds.append(longest("watched instance", watched, 200))
    gc.unfreeze()
    return all(holds)


def main():
    parts = {part.__name__: part for part in (thinking, growth, hub)}
    missed = [name for name in sys.argv[1:] or parts if not parts[name]()]
    sys.exit(f"missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
