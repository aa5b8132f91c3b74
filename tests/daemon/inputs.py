"""Seeded input of every kind."""

import time

from tests.daemon.harness import ask, report

# Small enough that the input overflows them all.
SETTINGS = {
    "memory.concepts": 120,
    "evidence.ids": 60,
    "temporal.events": 40,
    "temporal.links": 60,
    "temporal.horizon": 0.2,
    "serve.journal_bytes": 12_000,
}
AGEING = [{"evidence.half_life": 5}, {"evidence.window": 8, "temporal.lateness": 0.01}, {}]


def random_line(chance, number, now=None):
    """Some are refused, as a late event or a result for no execution is."""
    pick = chance.randrange
    statement = f"<t{pick(25)} --> u{pick(8)}>"
    context = f"c{pick(4)}"
    happening = f"<{context} --> [{chance.choice(['dark', 'lit', 'hot'])}]>"
    event = {"op": "tell", "statement": happening, "event": True, "context": context}
    common = [
        report(statement, source=f"s{number % 5}", evidence=f"e{number - pick(3)}"),
        report(statement, negative=pick(3), time=(now or time.time()) - pick(10)),
        report(f"<u{pick(8)} --> v{pick(60)}>"),
        report(f"<(*,t{pick(6)},t{pick(6)}) --> r{pick(2)}>"),
        event,
        event | {"source": f"s{number % 5}", "evidence": f"e{number}"},
        ask(f"<t{pick(25)} --> ?x>", cycles=200, explain=True),
        {"op": "retract", "evidence": f"e{number - pick(20)}"},
        {"op": "think", "cycles": pick(120)},
    ]
    rare = [
        report(f"<<$x --> u{pick(8)}> ==> <$x --> v{pick(4)}>>"),
        report(f"(--,{statement})"),
        {"op": "tell", "statement": f"<d{pick(3)} --> u1>", "confidence": 1, "frequency": pick(2)},
        report(f"<(&/,<{context} --> [dark]>,^switch) =/> <{context} --> [lit]>>", positive=9),
        event | {"time": chance.choice([0, 9e14])},
        event | {"event": False, "tense": chance.choice(["past", "future"])},
        ask("<?a =/> ?b>", cycles=500),
        ask(happening, event=True, context=context, cycles=200),
        ask(happening, desire=True, context=context, cycles=200),
        {"op": "predict", "context": context},
        {"op": "peek", "statement": f"<?x --> u{pick(8)}>", "cycles": 200},
        {"op": "rules", "cycles": 300},
        {"op": "retract", "source": f"s{pick(5)}"},
        {"op": "want", "statement": f"<{context} --> [lit]>", "context": context},
        {"op": "want", "statement": happening, "context": context, "event": True},
        {"op": "operation", "name": "^switch", "explore": 0.5, "timeout": 0.02},
        {"op": "operation", "name": "^fan", "explore": 0.5, "withdraw": not pick(3)},
        {"op": "result", "execution": pick(40), "error": chance.choice([None, "jammed"])},
        {"op": "watch", "statement": f"<t{pick(3)} --> ?x>", "cycles": 200},
        {"op": "unwatch", "statement": f"<t{pick(3)} --> ?x>"},
        {"op": "subscribe"},
        report("<t1 -->"),
    ]
    return chance.choice(common if pick(2) else rare) | {"id": number}
