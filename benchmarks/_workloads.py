"""A workload for each feature: the same lines for every interface, and the answers they must get.

Each takes a size, which sets both the memory in use and the length of the stream.
"""

from collections import Counter

from _streams import alerts, has_learned, line

from streamnars.records import Answers, Execute, Statistics

WATCHES = 1_000


class Workload:
    """Only `lines` are timed. `standing` ones hold only on the connection that sent them."""

    def __init__(self, concepts, before=(), standing=False):
        self.settings = {"memory.concepts": max(concepts, 100)}
        self.before = list(before)
        self.standing = standing
        self.lines = []
        self.after = []
        self._checks = {}

    def expect(self, check, op, statement=None, **fields):
        """Add a request whose last reply or update must pass `check`."""
        id = len(self._checks)
        self._checks[id] = check
        self.lines.append(line(op, statement, id=id, **fields))

    def marks(self, outputs):
        """For each thing that had to be right, whether it was."""
        last = {each.id: each for each in outputs if isinstance(each, Answers | Statistics)}
        return [id in last and bool(check(last[id])) for id, check in self._checks.items()]


def _amounts(positive, negative=0):
    def check(answers):
        found = (answers[0].positive, answers[0].negative) if answers else (0, 0)
        return abs(found[0] - positive) + abs(found[1] - negative) < 1e-3

    return check


def _taxonomy(kinds=200):
    return [f"<kind{kind} --> kind{(kind - 1) // 4}>." for kind in range(1, kinds)]


def _sighting(thing):
    return f"<thing{thing} --> kind{50 + thing % 150}>"


def evidence(size, chance):
    """Unit reports for and against, and one question in a hundred on their exact totals."""
    work, counts = Workload(4 * size, _taxonomy()), Counter()
    for number in range(size):
        thing, frequency = chance.randrange(size // 4), chance.choice((0, 1, 1, 1))
        counts[thing, frequency] += 1
        work.lines.append(f"{_sighting(thing)}. %{frequency};0.5%")
        if number % 100 == 99:
            work.expect(_amounts(counts[thing, 1], counts[thing, 0]), "ask", _sighting(thing))
    return work


def questions(size, chance):
    """Questions ten links deep in a shuffled tree."""
    told = [f"<n{node} --> n{node // 2}>." for node in range(2, size)]
    chance.shuffle(told)
    work, depth = Workload(4 * size, told), min(10, size.bit_length() - 2)

    def check(answers):
        return answers and answers[0].frequency == 1 and answers[0].confidence > 0.9**depth - 1e-9

    for _ in range(size // 20):
        node = chance.randrange(size // 2, size)
        work.expect(check, "ask", f"<n{node} --> n{node >> depth}>")
    return work


def induction(size, chance):
    """A new instance, and then the generalization over all instances, by turns."""
    totals = [0.0, 0.0]

    def instance(number):
        black = chance.random() < 0.9
        totals[not black] += 0.81
        return [f"<x{number} --> crow>.", f"<x{number} --> black>. %{black:d}%"]

    held = size // 2
    work = Workload(4 * size, (each for number in range(held) for each in instance(number)))
    work.before.append(line("ask", "<crow --> black>"))
    for number in range(held, held + size // 10):
        work.lines += instance(number)
        work.expect(_amounts(*totals), "ask", "<crow --> black>")
    return work


def joins(size, chance):
    """Open questions through a rule with two conditions."""
    rule = "<(&&,<(*,$x,$y) --> parent>,<(*,$y,$z) --> parent>) ==> <(*,$x,$z) --> grand>>."
    work = Workload(
        4 * size, [rule, *(f"<(*,p{n // 2},p{n}) --> parent>." for n in range(2, size))]
    )

    def finds(person):
        wanted = {f"<(*,p{person},p{4 * person + n}) --> grand>" for n in range(4)}
        return lambda answers: {answer.statement for answer in answers} == wanted

    for _ in range(size // 50):
        person = chance.randrange(1, size // 4)
        work.expect(finds(person), "ask", f"<(*,p{person},?who) --> grand>")
    return work


def relations(size, chance):
    """A new fact, and then what a rule learned between two relations makes of it, by turns."""
    pairs = chance.sample(range(size // 2), size // 2)
    told = [f"<(*,a{n},b{n}) --> parent>." for n in pairs]
    told += [f"<(*,b{n},a{n}) --> child>." for n in pairs]
    work = Workload(4 * size, [*told, line("ask", "<(*,b0,?who) --> child>")])

    def finds(wanted):
        return lambda answers: answers and answers[0].statement == wanted

    for n in range(size, size + size // 50):
        work.lines.append(f"<(*,a{n},b{n}) --> parent>.")
        work.expect(finds(f"<(*,b{n},a{n}) --> child>"), "ask", f"<(*,b{n},?who) --> child>")
    return work


def watches(size, chance):
    """1,000 watches, set up and then kept. One report in ten changes one."""
    count = min(WATCHES, size // 10)
    work, counts = Workload(4 * size, _taxonomy(), standing=True), Counter()

    def is_current(thing):
        return lambda answers: _amounts(counts[thing, 1], counts[thing, 0])(answers)

    for thing in range(count):
        work.expect(is_current(thing), "watch", f"<sensor{thing} --> state{thing}>")
    for number in range(size):
        if number % 10:
            work.lines.append(f"{_sighting(chance.randrange(size // 4))}.")
        else:
            thing, frequency = chance.randrange(count), chance.choice((0, 1, 1, 1))
            counts[thing, frequency] += 1
            work.lines.append(f"<sensor{thing} --> state{thing}>. %{frequency};0.5%")
    return work


def retraction(size, chance):
    """Half of all reports taken out by their ids, and questions on what is left."""
    things = size // 2
    told = (
        line("tell", _sighting(number % things), confidence=0.5, evidence=f"e{number}")
        for number in range(2 * things)
    )
    work, gone = Workload(4 * size, [*_taxonomy(), *told]), Counter()
    for step, number in enumerate(chance.sample(range(2 * things), things)):
        work.lines.append(line("retract", evidence=f"e{number}"))
        thing = number % things
        gone[thing] += 1
        if step % 50 == 0 and gone[thing] == 1:
            work.expect(_amounts(1), "ask", _sighting(thing))
    return work


def eviction(size, chance):
    """Ever new statements into a full memory, so that each pushes another out."""
    numbers = chance.sample(range(100 * size), 2 * size)
    told = [f"<thing{number} --> kind{number % 150}>" for number in numbers]
    work = Workload(size, (f"{each}." for each in told[:size]))
    for step, statement in enumerate(told[size:]):
        work.lines.append(f"{statement}.")
        if step % 100 == 0:
            work.expect(_amounts(9), "ask", statement)
    work.expect(lambda stats: stats.concepts <= size <= stats.forgotten, "stats")
    return work


def links(size, chance):
    """The open question of what follows what, after alerts from 500 hosts."""
    told, share = alerts(size // 2, chance)
    work = Workload(4 * size, told)
    work.expect(lambda found: has_learned(found, share), "ask", "<?a =/> ?b>")
    return work


def events(size, chance):
    """Learning from those alerts. The question only checks the result."""
    work = links(size, chance)
    work.before, work.lines, work.after = [], work.before, work.lines
    return work


class _Decisions(Workload):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.cures = {}

    def marks(self, outputs):
        done = {}
        for each in outputs:
            if isinstance(each, Execute):
                done.setdefault(each.context, []).append(each.operation)
        return [done.get(context) == [cure] for context, cure in self.cures.items()]


def decisions(size, chance):
    """A fault, a goal and then its attainment, each time in a new context. The cures are told."""
    cures = {"hot": "^cool", "cold": "^heat", "dry": "^water", "dark": "^light"}
    told = (
        f"<(&/,<room --> [{fault}]>,{cure}) =/> <room --> [fine]>>."
        for fault, cure in cures.items()
    )
    work = _Decisions(4 * size, told, standing=True)
    work.lines += [line("operation", name=cure, timeout=0) for cure in cures.values()]
    for number in range(size // 40):
        fault, place = chance.choice(list(cures)), {"context": f"c{number}", "event": True}
        work.cures[place["context"]] = cures[fault]
        work.lines += [
            line("tell", f"<room --> [{fault}]>", **place),
            line("want", "<room --> [fine]>", **place),
            line("tell", "<room --> [fine]>", **place),
        ]
    return work


def stored(size, chance):
    """Reports to store, and questions on their totals for after a restart."""
    work, counts = Workload(4 * size, _taxonomy()), Counter()
    for _ in range(size):
        thing = chance.randrange(size)
        counts[thing] += 1
        work.before.append(f"{_sighting(thing)}. %1;0.5%")
    for thing in chance.sample(sorted(counts), min(100, len(counts))):
        work.expect(_amounts(counts[thing]), "ask", _sighting(thing))
    return work


STREAMS = (
    *(evidence, questions, induction, joins, relations, watches),
    *(retraction, eviction, events, links, decisions),
)
