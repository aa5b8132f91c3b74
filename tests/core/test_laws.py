"""The six laws, on small random streams, against a reference that keeps every report."""

import itertools
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamnars import InputError, Reasoner, Truth, load_config
from streamnars.records import Retract, Tell, Think, Tick
from streamnars.truth import abduction, deduction, induction, modern_deduction
from tests.core.support import audit, leaves, near, numbers

ATOMS = "abcde"
atoms = st.sampled_from(ATOMS)
pairs = st.sampled_from(list(itertools.permutations(ATOMS, 2)))
links = pairs.map("<{0[0]} --> {0[1]}>".format)
FORMS = [
    "<{0} <-> {1}>",
    "<{0} --> (&,{1},{2})>",
    "<{0} --> (|,{1},{2})>",
    "<{0} --> (-,{1},{2})>",
    "<{{{0},{1}}} --> {2}>",
    "<{{{0}}} --> {1}>",
    "<(*,{0},{1}) --> {2}>",
    "<{0} --> (/,{1},_,{2})>",
    "(--,<{0} --> {1}>)",
    "(&&,<{0} --> {1}>,<{0} --> {2}>)",
    "(||,<{0} --> {1}>,<{0} --> {2}>)",
    "<<{0} --> {1}> ==> <{0} --> {2}>>",
    "<<$1 --> {0}> ==> <$1 --> {1}>>",
    "<<$1 --> {0}> <=> <$1 --> {1}>>",
    "<(&&,<$1 --> {0}>,<$1 --> {1}>) ==> <$1 --> {2}>>",
    "(&&,<#1 --> {0}>,<#1 --> {1}>)",
]
compounds = st.builds(
    lambda form, names: form.format(*names), st.sampled_from(FORMS), st.permutations(ATOMS)
)
nodes = st.sampled_from("wxyz")
relations = st.sampled_from("rs")
facts = st.builds("<(*,{},{}) --> {}>".format, nodes, nodes, relations)
open_links = st.builds(str.format, st.sampled_from(["<{} --> ?x>", "<?x --> {}>"]), atoms)
open_facts = st.builds("<(*,{},?x) --> {}>".format, nodes, relations)

# What a stream tells, and what is then asked.
WORLDS = {
    "links": (links, links | open_links),
    "compounds": (links | compounds, links | compounds | open_links),
    "relations": (facts, facts | open_facts),
}
worlds = pytest.mark.parametrize("world", WORLDS)
# For the properties that ask several questions of each stream.
fewer = settings(max_examples=settings().max_examples // 2)
ids = st.sampled_from(["e1", "e2", "e3", "e4"])
sources = st.sampled_from(["north", "south"])


def tells(statements, shared=True):
    return st.builds(
        lambda statement, amounts, evidence, source: Tell(
            statement, positive=amounts[0], negative=amounts[1], evidence=evidence, source=source
        ),
        statements,
        st.sampled_from([(1, 0), (9, 0), (9, 0), (4, 0), (3, 1), (0, 2)]),
        st.none() | ids if shared else st.none(),
        st.none() | sources,
    )


def streams(statements):
    others = st.one_of(
        st.builds(Retract, evidence=ids),
        st.builds(Retract, source=sources),
        st.builds(Think, st.integers(1, 20)),
    )
    steps = st.integers(0, 4).flatmap(lambda n: tells(statements) if n else others)
    return st.lists(steps, min_size=4, max_size=24)


configs = st.fixed_dictionaries(
    {
        "memory.concepts": st.sampled_from([6, 1000]),
        "evidence.window": st.sampled_from(["off", "off", 25]),
        "logic.calculus": st.sampled_from(["paper", "modern"]),
        "logic.closed_world": st.booleans(),
        "question.cycles": st.just(5_000),
    }
).map(lambda chosen: load_config(None, chosen))


def play(nars, records):
    for record in records:
        try:
            nars.step(record)
        except InputError:
            assert isinstance(record, Retract)  # of what was never told
    return nars


class Reference:
    """Every report, in a list. Only the choice of what to evict is taken from the reasoner."""

    def __init__(self, window):
        self.window = window or float("inf")
        self.reports = []
        self.counted = {}

    def follow(self, record, nars):
        if isinstance(record, Tell):
            key = (record.evidence, record.statement)
            if record.evidence is None or key not in self.counted:
                self.counted[key] = record
                self.reports.append((nars.now, record))
        elif isinstance(record, Retract):
            field = "evidence" if record.source is None else "source"
            gone = [r for _, r in self.reports if getattr(r, field) == getattr(record, field)]
            self.reports = [(t, r) for t, r in self.reports if r not in gone]
            self.counted = {
                key: r
                for key, r in self.counted.items()
                if r not in gone and key[0] != (record.evidence or "")
            }
        self.reports = [(t, r) for t, r in self.reports if t + self.window > nars.now]
        held = dict(nars.held("<?s --> ?p>"))
        evicted = set(self.truths()) - set(held)
        assert not evicted or len(held) == nars.config.memory.concepts
        self.reports = [(t, r) for t, r in self.reports if r.statement not in evicted]

    def truths(self):
        found = {}
        for _, tell in self.reports:
            old = found.get(tell.statement, Truth())
            found[tell.statement] = Truth(
                positive=old.positive + tell.positive, negative=old.negative + tell.negative
            )
        return found


@given(configs, streams(links))
def test_evidence_adds_exactly_and_within_bounds(config, stream):
    nars, reference = Reasoner(config), Reference(config.evidence.window)
    for record in stream:
        reference.follow(record, play(nars, [record]))
        assert dict(nars.held("<?s --> ?p>")) == reference.truths()
        stats = nars.statistics()
        assert stats.tasks <= stats.concepts <= stats.capacity
    for name in ("e1", "e2", "e3", "e4"):
        play(nars, [Retract(evidence=name)])
    nars.step(Tick(0))
    nars.step(Tick(1e6))
    if config.evidence.window:
        assert (nars.statistics().told, nars.statistics().buckets) == (0, 0)


@worlds
@fewer
@given(data=st.data(), calculus=st.sampled_from(["paper", "modern"]))
def test_the_order_of_arrival_changes_no_answer(world, data, calculus):
    told, asked = WORLDS[world]
    config = load_config(None, {"logic.calculus": calculus, "question.cycles": 20_000})
    stream = data.draw(st.lists(tells(told, shared=False), min_size=3, max_size=10))
    first = play(Reasoner(config), stream)
    second = play(Reasoner(config), data.draw(st.permutations(stream)))
    for question in data.draw(st.lists(asked, min_size=3, max_size=3)):
        assert numbers(first.ask(question)) == numbers(second.ask(question))


@worlds
@fewer
@given(data=st.data(), config=configs)
def test_an_answer_follows_the_evidence_held_and_pools_nothing_twice(world, data, config):
    told, asked = WORLDS[world]
    nars = Reasoner(config)
    questions = data.draw(st.lists(asked, min_size=3, max_size=3))
    latest = {n: nars.watch(question, id=n) for n, question in enumerate(questions)}
    for record in data.draw(streams(told)):
        play(nars, [record])
        latest.update({update.id: update for update in nars.updates()})
    fresh = play(Reasoner(config), nars.export())
    for n, question in enumerate(questions):
        answers = nars.ask(question, explain=True)
        if answers.complete:
            assert numbers(latest[n]) == numbers(answers)
            assert numbers(fresh.ask(question)) == numbers(answers)
        for answer in answers:
            audit(answer)
            for leaf in leaves(answer.why):
                ((_, held),) = nars.held(leaf.statement)
                assert (leaf.positive, leaf.negative) == (held.positive, held.negative)


def chains(held, subject, predicate, function):
    """The truth of each path of links without a loop."""
    others = [atom for atom in ATOMS if atom not in (subject, predicate)]
    for length in range(len(others) + 1):
        for middles in itertools.permutations(others, length):
            steps = itertools.pairwise([subject, *middles, predicate])
            premises = [held.get(f"<{s} --> {p}>") for s, p in steps]
            if all(premises):
                value = premises.pop()
                while premises:
                    value = function(value, premises.pop())
                yield value


def instances(held, subject, predicate):
    """What each shared instance and property is worth."""
    for middle in ATOMS:
        for function, first, second in (
            (induction, f"<{middle} --> {predicate}>", f"<{middle} --> {subject}>"),
            (abduction, f"<{predicate} --> {middle}>", f"<{subject} --> {middle}>"),
        ):
            if first in held and second in held:
                yield function(held[first], held[second])


@given(
    st.lists(tells(links, shared=False), min_size=3, max_size=14),
    st.sampled_from([("paper", deduction), ("modern", modern_deduction)]),
)
def test_a_question_finds_the_best_chain_and_every_instance(stream, calculus):
    nars = play(Reasoner(load_config(None, {"logic.calculus": calculus[0]})), stream)
    held = dict(nars.held("<?s --> ?p>"))
    for subject, predicate in itertools.permutations(ATOMS, 2):
        statement = f"<{subject} --> {predicate}>"
        answers = nars.ask(statement)
        found = answers[0].positive + answers[0].negative if answers else 0
        chained = [value.amount for value in chains(held, subject, predicate, calculus[1])]
        counted = sum(value.amount for value in instances(held, subject, predicate))
        assert answers.complete
        assert found >= max([counted, *chained]) - 1e-6
        assert found <= sum(value.amount for value in held.values()) + 1e-6
        ranked = {answer.statement: answer for answer in nars.ask(f"<{subject} --> ?x>")}
        if max([counted, *chained]) > 0:
            assert ranked[statement].confidence == near(answers[0].confidence, 1e-9)


@worlds
@fewer
@given(data=st.data(), config=configs)
def test_a_restored_reasoner_goes_on_exactly_as_the_old_one(world, data, config):
    told, asked = WORLDS[world]
    questions = data.draw(st.lists(asked, min_size=2, max_size=2))
    old = play(Reasoner(config), data.draw(streams(told)))
    for question in questions:
        old.ask(question)  # fills its caches, which the other lacks
    new = Reasoner(config)
    new.restore(json.loads(json.dumps(old.snapshot())))
    later = data.draw(streams(told))
    cycles = data.draw(st.sampled_from([5, 40, 5_000]))
    for nars in old, new:
        play(nars, later)
    for question in questions:
        assert old.ask(question, explain=True, cycles=cycles) == new.ask(
            question, explain=True, cycles=cycles
        )
    assert old.snapshot() == new.snapshot()


_SEEDED_RUN = """
import random, sys
from streamnars import Reasoner, load_config
chance, forms = random.Random(5), [*sys.argv[1:], *["<{0} --> {1}>"] * 8]
nars = Reasoner(load_config(None, {"memory.concepts": 25, "question.cycles": 300}))
for n in range(150):
    nars.tell(chance.choice(forms).format(*chance.sample("abcdef", 3)), evidence=f"e{n % 40}")
    nars.think(3)
    print(nars.ask("<%s --> ?x>" % chance.choice("abcdef"), explain=True))
print(nars.snapshot())
"""


@pytest.mark.once
def test_hash_seeds_change_nothing():
    command = [sys.executable, "-P", "-c", _SEEDED_RUN, *FORMS]
    outputs = {
        subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1
