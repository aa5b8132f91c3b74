"""Short ways to set up events."""

from streamnars import Reasoner, load_config
from streamnars.protocol.lines import decode


def reasoner(**settings):
    """A key such as temporal__horizon stands for temporal.horizon."""
    return Reasoner(load_config(None, {k.replace("__", "."): v for k, v in settings.items()}))


def happen(nars, *events, **fields):
    """Each event is a statement and its time."""
    for statement, time in events:
        nars.tell(statement, event=True, time=time, **fields)


def episodes(nars, count, *events, start=0, **fields):
    """The same events again and again, far apart. Return the time when all trials are over."""
    for number in range(count):
        happen(nars, *[(s, start + 1000 * number + t) for s, t in events], **fields)
    nars.tick(start + 1000 * count)
    return nars.now


def play(nars, text):
    for line in text.strip().splitlines():
        nars.step(decode(line))
    return nars


def amounts(nars, statement, **fields):
    """The evidence for and against, to six places."""
    found = nars.ask(statement, **fields)
    return (round(found[0].positive, 6), round(found[0].negative, 6)) if found else (0, 0)


def statements(answers):
    return [answer.statement for answer in answers]


def notices(nars, kind):
    return [output for output in nars.updates() if isinstance(output, kind)]
