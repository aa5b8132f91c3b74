"""Links from traits to kinds, and rules between relations, learned from the instances held."""

import random

import pytest

from streamnars import Reasoner, load_config
from streamnars.terms import canonical
from tests.core.support import (
    CLOSED,
    MODERN,
    amounts,
    audit,
    best,
    each,
    feed,
    near,
    reasoner,
    statements,
    truth,
    walk,
)

TABLES = MODERN | CLOSED
GRANDPARENT = "<(&&,<(*,$1,$2) --> parent>,<(*,$2,$3) --> parent>) ==> <(*,$1,$3) --> grandparent>>"
NEWCOMERS = ["<(*,ann,bob) --> parent>.", "<(*,bob,cy) --> parent>."]


def families(count):
    return each(
        count, "<(*,a@,b@) --> parent>.", "<(*,b@,c@) --> parent>.", "<(*,a@,c@) --> grandparent>."
    )


def rules_used(answer):
    return {step.rule for step in walk(answer.why)}


def test_a_trait_predicts_a_kind():
    nars = reasoner(each(10, "<x@ --> spotted>.", "<x@ --> toxic>."), "<new --> spotted>.")
    assert truth(nars, "<new --> toxic>") == near((1, 0.9 * 8.1 / 9.1))
    assert "<new --> toxic>" in statements(nars.ask("<new --> ?x>"))
    assert "<new --> toxic>" in statements(nars.ask("<?x --> toxic>", limit=20))


def test_traits_of_the_same_instances_are_not_pooled():
    nars = reasoner(each(10, "<x@ --> a>.", "<x@ --> b>.", "<x@ --> toxic>."))
    feed(nars, "<new --> a>.", "<new --> b>.")
    assert truth(nars, "<new --> toxic>") == near((1, 0.9 * 8.1 / 9.1))


def test_a_closed_world_does_not_count_the_subject_against_itself():
    nars = reasoner(
        each(10, "<x@ --> a>."), each(7, "<x@ --> p>."), "<new --> a>.", settings=CLOSED
    )
    assert best(nars, "<new --> p>").frequency == near(0.7)
    assert best(nars, "<a --> p>").frequency == near(7 / 11)


@pytest.mark.parametrize("count", [3, 40])
def test_a_closed_world_knows_what_is_derived(count):
    nars = reasoner(each(count, "<x@ --> s>.", "<x@ --> m>."), "<m --> p>.", settings=CLOSED)
    assert best(nars, "<s --> p>").frequency == 1
    feed(nars, "<<$x --> m> ==> <$x --> q>>.")
    assert best(nars, "<s --> q>").frequency == 1


def test_a_closed_world_does_not_count_a_term_as_lacking_itself():
    nars = reasoner("<robin --> bird>.", settings=CLOSED)
    assert best(nars, "<bird --> robin>").frequency == 1


@pytest.mark.parametrize("settings", [{}, TABLES])
def test_the_narrower_reference_class_wins(settings):
    nars = reasoner(
        each(60, "<b@ --> bird>.", "<b@ --> flyer>."),
        each(3, "<p@ --> bird>.", "<p@ --> penguin>.", "<p@ --> flyer>. %0%"),
        ["<robin --> bird>.", "<tux --> bird>.", "<tux --> penguin>."],
        settings=settings,
    )
    assert best(nars, "<robin --> flyer>").expectation > 0.8
    tux = best(nars, "<tux --> flyer>")
    assert tux is None if settings else tux.frequency == 0


def test_a_kept_tally_follows_each_change():
    nars = reasoner()
    for n in range(100):
        nars.tell(f"<x{n} --> s>")
        nars.tell(f"<x{n} --> p>", evidence=f"e{n}", source=f"s{n % 2}")
        assert nars.ask("<s --> p>")[0].positive == near(0.81 * (n + 1))
    nars.retract(evidence="e0")
    assert amounts(nars, "<s --> p>") == near((0.81 * 99, 0))
    nars.retract(source="s1")
    nars.tell("<x2 --> p>", frequency=0)
    half = 0.5 * 0.9 * 18 / 19
    assert amounts(nars, "<s --> p>") == near((0.81 * 48 + half, half))


def test_a_rule_of_two_hops_is_learned_and_applied():
    nars = reasoner(families(10), NEWCOMERS)
    assert amounts(nars, GRANDPARENT) == near((7.29, 0))
    assert truth(nars, "<(*,ann,cy) --> grandparent>") == near((1, 0.81 * 7.29 / 8.29))
    for question in "<(*,ann,?x) --> grandparent>", "<(*,?x,cy) --> grandparent>":
        assert statements(nars.ask(question)) == ["<(*,ann,cy) --> grandparent>"]
    assert len(nars.ask("<(*,?x,?y) --> grandparent>", limit=50)) == 11


def test_a_rule_of_one_hop_backward():
    nars = reasoner(each(5, "<(*,a@,b@) --> parent>.", "<(*,b@,a@) --> child>."), NEWCOMERS)
    assert truth(nars, "<(*,bob,ann) --> child>") == near((1, 0.9 * 4.05 / 5.05))
    assert best(nars, "<(*,ann,bob) --> child>") is None


def test_a_fact_is_no_evidence_for_the_rule_that_predicts_it():
    nars = reasoner(families(1))
    assert truth(nars, "<(*,a0,c0) --> grandparent>") == near((1, 0.9))


def test_instances_that_share_a_fact_weigh_as_one_when_applied():
    nars = reasoner(each(9, "<(*,b,c@) --> parent>.", "<(*,a,c@) --> grandparent>."), NEWCOMERS)
    feed(nars, "<(*,a,b) --> parent>.")
    answer = best(nars, "<(*,ann,cy) --> grandparent>")
    assert "shared facts" in rules_used(answer)
    # One path through b and one through bob can be disjoint.
    assert answer.confidence == near(0.81 * 1.458 / 2.458)


def test_instances_that_share_an_id_count_once():
    nars = reasoner()
    for line in families(5):
        nars.tell(line[:-1], evidence="one rumour")
    assert amounts(nars, GRANDPARENT) == near((0.729, 0))


def test_a_closed_world_applies_a_rule_at_its_lower_frequency():
    nars = reasoner(families(10), NEWCOMERS, settings=TABLES)
    assert amounts(nars, GRANDPARENT) == near((7.29, 0.729))
    answer = best(nars, "<(*,ann,cy) --> grandparent>")
    assert "prudence" in rules_used(answer)
    assert answer.frequency == near(7.29 / 8.29)


def test_the_next_best_rule_breaks_a_tie():
    nars = reasoner(
        each(9, "<(*,a@,b@) --> r>.", "<(*,a@,b@) --> goal>."),
        each(2, "<(*,c@,d@) --> s>.", "<(*,c@,d@) --> goal>."),
        ["<(*,x,one) --> r>.", "<(*,x,two) --> r>.", "<(*,x,two) --> s>."],
    )
    first, second = nars.ask("<(*,x,?y) --> goal>")
    assert (first.statement, first.expectation) == ("<(*,x,two) --> goal>", second.expectation)


def test_the_learned_rules_are_listed_with_their_evidence():
    nars = reasoner(families(10), each(20, "<x@ --> crow>.", "<x@ --> black>."))
    listed = nars.rules(limit=20, explain=True)
    assert listed[0].positive == near(16.2)
    assert {"<<$1 --> crow> ==> <$1 --> black>>", canonical(GRANDPARENT)} <= set(statements(listed))
    for answer in listed:
        audit(answer)
    feed(nars, "*reset")
    assert not nars.rules()


@pytest.mark.parametrize(
    "settings", [TABLES, {}, {"memory.concepts": 40}, {"evidence.half_life": 50} | TABLES]
)
def test_tallies_kept_up_to_date_equal_tallies_counted_anew(settings):
    chance = random.Random(1)
    nars = Reasoner(load_config(None, settings))
    for n in range(120):
        a, b = chance.sample("tuvwxyz", 2)
        statement = f"<(*,{a},{b}) --> {chance.choice('pqr')}>"
        nars.tell(statement, frequency=chance.choice([1, 1, 0.5]), evidence=f"e{n // 1.1}")
        if n % 4 == 3:
            nars.retract(evidence=f"e{chance.randrange(n) // 1.1}")
        question = f"<(*,{a},?x) --> p>"
        answers = nars.ask(question, limit=2)
        if n % 8 == 7:
            fresh = Reasoner(nars.config)
            fresh.restore(nars.snapshot())
            assert (answers, nars.rules(limit=3)) == (
                fresh.ask(question, limit=2),
                fresh.rules(limit=3),
            )
