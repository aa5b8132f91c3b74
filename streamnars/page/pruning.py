"""A proof cut down to what can be looked at."""

import attrs

from streamnars.records import Why


def pruned(step: Why, steps: int, premises: int) -> Why:
    """At most so many `steps` in all, and `premises` under each. `omitted` counts those cut."""
    kept: list[Why] = []
    steps -= 1
    for premise in step.premises[:premises]:
        if steps > 0:
            # Half of the room at most, unless it is the last, so that its siblings have some.
            share = steps if premise is step.premises[-1] else (steps + 1) // 2
            kept.append(pruned(premise, share, premises))
            steps -= _size(kept[-1])
    cut = step.premises[len(kept) :]
    omitted = step.omitted + sum(each.omitted if each.rule == "instances" else 1 for each in cut)
    return attrs.evolve(step, premises=tuple(kept), omitted=omitted)


def _size(step: Why) -> int:
    return 1 + sum(map(_size, step.premises))
