"""What a question finds: chains, pools, compounds, rules with variables, and open answers."""

import pytest

from streamnars import InputError, limits
from tests.core.support import (
    MODERN,
    amounts,
    best,
    each,
    feed,
    leaves,
    near,
    reasoner,
    report,
    statements,
    truth,
    walk,
)


def chain(length, truth=""):
    return [f"<n{n} --> n{n + 1}>. {truth}" for n in range(length)]


def bound(nars, question):
    return set(statements(nars.ask(question, limit=100)))


def named(statement, evidence):
    return {"op": "tell", "statement": statement, "evidence": evidence}


W81 = 0.81 / 0.19  # the amount of a deduction from two reports at 0.9

# Each case: what is told, the question, and its frequency and confidence.
CLOSED_QUESTIONS = {
    "a chain of 12": (chain(12), "<n0 --> n12>", (1, 0.9**12)),
    "three independent paths": (
        each(3, "<a --> m@>.", "<m@ --> z>."),
        "<a --> z>",
        (1, 3 * W81 / (3 * W81 + 1)),
    ),
    "a report and a path": (
        ["<a --> z>. %0;0.5%", "<a --> m>.", "<m --> z>."],
        "<a --> z>",
        (W81 / (W81 + 1), (W81 + 1) / (W81 + 2)),
    ),
    "paths that share their first link": (
        ["<a --> b>.", *each(3, "<b --> m@>.", "<m@ --> z>.")],
        "<a --> z>",
        (1, 0.729),
    ),
    "paths that share an id": (
        [named("<a --> b>", "e"), named("<a --> c>", "e"), "<b --> z>.", "<c --> z>."],
        "<a --> z>",
        (1, 0.81),
    ),
    "instances that share an id": (
        [named(f"<x{n} --> {kind}>", "e") for n in range(5) for kind in "sp"],
        "<s --> p>",
        (1, 0.81 / 1.81),
    ),
    "instances with an id each": (
        [named(f"<x{n} --> {kind}>", f"e{n}") for n in range(5) for kind in "sp"],
        "<s --> p>",
        (1, 4.05 / 5.05),
    ),
    "instances and properties": (
        each(2, "<x@ --> s>.", "<x@ --> p>.", "<s --> m@>.", "<p --> m@>."),
        "<s --> p>",
        (1, 3.24 / 4.24),
    ),
    "a derived instance": (["<x --> s>.", "<x --> m>.", "<m --> p>."], "<s --> p>", (1, 0.4216)),
    "a cat is no bird": (
        ["<cat --> bird>. %0%", "<bird --> animal>."],
        "<cat --> animal>",
        (0, 0.81),
    ),
    "two negative links": (["<a --> b>. %0%", "<b --> c>. %0%"], "<a --> c>", None),
    "a term and itself": (["<a --> b>.", "<b --> a>."], "<a --> a>", None),
    "a negation revises its statement": (
        ["<a --> b>.", "(--,<a --> b>)."],
        "<a --> b>",
        (0.5, 18 / 19),
    ),
    "the negation of a conclusion": (chain(2), "(--,<n0 --> n2>)", (0, 0.81)),
    "a chain of similarities": (
        ["<a <-> b>.", "<c <-> b>.", "<c <-> d>."],
        "<d <-> a>",
        (1, 0.729),
    ),
    "links and similarities": (["<a --> b>.", "<b <-> c>.", "<c --> d>."], "<a --> d>", (1, 0.729)),
    "a set of one beside a similarity": (
        ["<b <-> c>.", "<{e,c} --> b>."],
        "<{e} --> c>",
        (1, 0.729),
    ),
    "one member of fifty": (
        ["<{" + ",".join(each(50, "m@")) + "} --> k>."],
        "<{m9} --> k>",
        (1, 0.81),
    ),
    "three properties together": (each(3, "<a --> [p@]>."), "<a --> [p2,p0,p1]>", (1, 0.729)),
    "a kind of a member": (["<{x,y} --> k>.", "<k --> j>."], "<{y} --> j>", (1, 0.729)),
    "an intersection as a middle term": (
        ["<a --> red>.", "<a --> round>.", "<(&,red,round) --> apple>."],
        "<a --> apple>",
        (1, 0.729),
    ),
    "a subrelation": (["<(*,a,b) --> r>.", "<r --> s>."], "<(*,a,b) --> s>", (1, 0.81)),
    "a kind of an argument": (
        ["<(*,animal,food) --> eats>.", "<cat --> animal>."],
        "<(*,cat,food) --> eats>",
        (1, 0.729),
    ),
    "kinds of both arguments": (
        ["<(*,animal,food) --> eats>.", "<cat --> animal>.", "<fish --> food>."],
        "<(*,cat,fish) --> eats>",
        (1, 0.9**5),
    ),
    "one image from another": (["<a --> (/,r,_,b)>."], "<b --> (/,r,a,_)>", (1, 0.9)),
    "a chain of implications": (["p.", "<p ==> q>.", "<q ==> r>."], "r", (1, 0.729)),
    "a condition that is derived": (
        ["<<$x --> bird> ==> <$x --> flies>>.", "<tweety --> robin>.", "<robin --> bird>."],
        "<tweety --> flies>",
        (1, 0.729),
    ),
    "a conclusion that goes further": (
        ["<<$x --> bird> ==> <$x --> flyer>>.", "<tweety --> bird>.", "<flyer --> mover>."],
        "<tweety --> mover>",
        (1, 0.729),
    ),
    "a negated condition": (
        [
            "<(&&,<$x --> bird>,(--,<$x --> hurt>)) ==> <$x --> flies>>.",
            "<t --> bird>.",
            "<t --> hurt>. %0%",
        ],
        "<t --> flies>",
        (1, 0.729),
    ),
    "a negated consequent": (
        ["<<$x --> penguin> ==> (--,<$x --> flies>)>.", "<t --> penguin>."],
        "<t --> flies>",
        (0, 0.81),
    ),
    "a conjunction as consequent": (
        ["<<$x --> a> ==> (&&,<$x --> b>,<$x --> c>)>.", "<t --> a>."],
        "<t --> c>",
        (1, 0.729),
    ),
    "a disjunction as condition": (
        ["<(||,<$x --> a>,<$x --> b>) ==> <$x --> c>>.", "<t --> a>."],
        "<t --> c>",
        (1, 0.729),
    ),
    "a similarity as condition": (
        ["<<a <-> b> ==> <c --> d>>.", "<a --> b>.", "<b --> a>."],
        "<c --> d>",
        (1, 0.729),
    ),
    "three conditions": (
        [
            "<(&&,<$x --> a>,<(*,$x,$y) --> r>,<$y --> b>) ==> <$x --> c>>.",
            "<s --> a>.",
            "<(*,s,t) --> r>.",
            "<t --> b>.",
        ],
        "<s --> c>",
        (1, 0.9**4),
    ),
    "conditions that do not join": (
        ["<(&&,<(*,$x,$y) --> r>,<$y --> b>) ==> <$x --> c>>.", "<(*,s,t) --> r>.", "<u --> b>."],
        "<s --> c>",
        None,
    ),
    "a symmetric relation": (
        ["<<(*,$x,$y) --> r> ==> <(*,$y,$x) --> r>>.", "<(*,a,b) --> r>."],
        "<(*,b,a) --> r>",
        (1, 0.81),
    ),
    "a symmetric relation adds nothing to its premise": (
        ["<<(*,$x,$y) --> r> ==> <(*,$y,$x) --> r>>.", "<(*,a,b) --> r>.", "500"],
        "<(*,a,b) --> r>",
        (1, 0.9),
    ),
    "a transitive relation": (
        [
            "<(&&,<(*,$x,$y) --> r>,<(*,$y,$z) --> r>) ==> <(*,$x,$z) --> r>>. %1;1%",
            *[f"<(*,n{n},n{n + 1}) --> r>. %1;1%" for n in range(8)],
        ],
        "<(*,n0,n8) --> r>",
        (1, 1),
    ),
    "a rule that counts up": (
        ["<0 --> num>.", "<<$n --> num> ==> <(*,$n) --> num>>."],
        "<(*,(*,(*,(*,0)))) --> num>",
        (1, 0.9**5),
    ),
    "a rule that counts down": (
        ["<(*,(*,0)) --> num>.", "<<(*,$n) --> num> ==> <$n --> num>>."],
        "<0 --> num>",
        (1, 0.729),
    ),
    "one rule is not pooled with itself": (
        ["<<(*,$x,$y) --> r> ==> <$x --> busy>>.", *each(4, "<(*,a,b@) --> r>.")],
        "<a --> busy>",
        (1, 0.81),
    ),
    "two rules pool": (
        each(2, "<<$x --> k@> ==> <$x --> z>>.", "<a --> k@>."),
        "<a --> z>",
        (1, 2 * W81 / (2 * W81 + 1)),
    ),
    "a statement as a term": (
        ["<(*,bob,<a --> b>) --> says>.", "<<(*,bob,$s) --> says> ==> <$s --> claimed>>."],
        "<<a --> b> --> claimed>",
        (1, 0.81),
    ),
    "what is said is not believed": (["<(*,bob,<a --> b>) --> says>."], "<a --> b>", None),
    "a rule from instances": (
        each(5, "<x@ --> s>.", "<x@ --> p>."),
        "<<$y --> s> ==> <$y --> p>>",
        (1, 4.05 / 5.05),
    ),
    "a rule of two variables from its instances": (
        each(2, "<k@ --> key>.", "<d@ --> door>.", "<(*,k@,d@) --> opens>."),
        "<(&&,<$k --> key>,<$d --> door>) ==> <$k --> (/,opens,_,$d)>>",
        (1, 1.458 / 2.458),
    ),
    "a rule with a constant from its instance": (
        ["<(*,a,c) --> likes>. %0.8%", "<(*,b,c) --> likes>."],
        "<<(*,b,$x) --> likes> ==> <(*,a,$x) --> likes>>",
        (0.8, 0.81 / 1.81),
    ),
    "an equivalence from its instance": (
        ["<(*,a,b) --> likes>.", "<(*,b,a) --> likes>."],
        "<<(*,$x,$y) --> likes> <=> <(*,$y,$x) --> likes>>",
        (1, 0.81 / 1.81),
    ),
    "existence from an instance": (
        ["<(*,a,b) --> r>.", "<(*,b,a) --> s>."],
        "(&&,<(*,#x,#y) --> r>,<(*,#y,#x) --> s>)",
        (1, 0.81),
    ),
    "a rule is not confirmed by its own conclusions": (
        ["<<(*,$x,b) --> r> ==> <$x --> p>>.", *each(3, "<(*,a@,b) --> r>.")],
        "<<(*,$x,b) --> r> ==> <$x --> p>>",
        (1, 0.9),
    ),
    "a chain of rules": (
        [f"<<$x --> n{n}> ==> <$x --> n{n + 1}>>." for n in range(6)],
        "<<$x --> n0> ==> <$x --> n6>>",
        (1, 0.9**6),
    ),
}


@pytest.mark.parametrize("case", CLOSED_QUESTIONS)
@pytest.mark.parametrize("order", [1, -1])
def test_a_closed_question(case, order):
    lines, question, wanted = CLOSED_QUESTIONS[case]
    nars = reasoner(lines[::order])
    assert truth(nars, question) == (wanted and near(wanted))
    assert nars.ask(question, cycles=10_000).complete
    nars.think(300)
    assert truth(nars, question) == (wanted and near(wanted))


def test_the_modern_deduction_carries_no_negative_premise_through():
    nars = reasoner("<cat --> bird>. %0%", "<bird --> animal>.", settings=MODERN)
    assert best(nars, "<cat --> animal>") is None


def test_a_proof_is_found_at_any_depth():
    nars = reasoner(chain(1100, "%1;0.9999%"))
    assert nars.ask("<n0 --> n1100>")[0].confidence == near(0.9999**1100)
    why = nars.ask("<n0 --> n1100>", explain=True)[0].why
    assert any(step.omitted for step in walk(why))
    assert nars.snapshot()


def test_small_proofs_are_pooled_before_a_large_one_is_chosen():
    nars = reasoner(
        "<a --> b>. %1;0.9%", "<b --> z>. %1;0.89%", "<a --> c>. %1;0.89%", "<c --> z>. %1;0.9%"
    )
    feed(nars, "<b --> c>. %1;0.999%")
    assert amounts(nars, "<a --> z>")[0] == near(2 * 0.801 / 0.199)


@pytest.mark.parametrize(
    "lines",
    [
        ["<b <-> c>.", "<{e,c} --> b>."],
        ["<(*,c,a) --> d>.", "<b --> (-,a,d)>.", "<a --> b>."],
        ["<c --> d>.", "<a --> (/,e,_,c)>.", "<a <-> d>."],
        ["<(&&,<#1 --> a>,<#1 --> (/,e,$2,_)>) ==> <$2 --> c>>.", "<b --> a>."],
    ],
)
def test_a_search_does_not_make_up_ever_larger_terms(lines):
    nars = reasoner(lines)
    for question in "<e --> c>", "<c --> a>", "<b --> c>", "<a --> ?x>", "<?x <-> c>":
        assert nars.ask(question, cycles=10_000).complete, question


# Open questions


def test_answers_are_ranked_by_expectation_and_limited():
    nars = reasoner([f"<x{n} --> k>. %{n / 20};0.9%" for n in range(21)])
    assert statements(nars.ask("<?x --> k>")) == [f"<x{n} --> k>" for n in range(20, 10, -1)]
    assert [len(nars.ask("<?x --> k>", limit=limit)) for limit in (0, 1, 50)] == [0, 1, 21]


def test_an_open_answer_is_pooled_like_a_closed_one():
    nars = reasoner(each(20, "<a --> other@>."), each(3, "<a --> m@>.", "<m@ --> z>."))
    assert nars.ask("<a --> ?x>", limit=30)[0] == nars.ask("<a --> z>")[0]


def test_a_variable_binds_only_terms_of_the_input():
    nars = reasoner("<a --> (-,b,c)>.", "<b --> d>.", "<{x,y,z} --> k>.", "<(*,a,b) --> r>.", "99")
    assert bound(nars, "<a --> ?x>") == {f"<a --> {x}>" for x in ("(-,b,c)", "b", "c", "d")}
    assert bound(nars, "<?x --> k>") == {"<{x,y,z} --> k>"}


def test_a_question_may_call_for_a_composed_term():
    nars = reasoner("<b --> d>.", "<{x,y} --> k>.", "<(*,a,b) --> r>.")
    assert bound(nars, "<{?x} --> k>") == {"<{x} --> k>", "<{y} --> k>"}
    assert "<(*,b,c) --> (*,d,c)>" in bound(nars, "<(*,b,c) --> ?x>")
    assert "<(/,r,_,d) --> (/,r,_,b)>" in bound(nars, "<(/,r,_,d) --> ?x>")
    assert bound(nars, "<?x --> (/,r,_,b)>") >= {"<a --> (/,r,_,b)>"}


def test_an_open_product_uses_the_kinds_of_its_arguments():
    nars = reasoner(
        "<(*,animal,food) --> eats>.", "<tom --> cat>.", "<cat --> animal>.", "<fish --> food>."
    )
    fact = "<(*,{},{}) --> eats>".format
    assert bound(nars, fact("tom", "?y")) == {fact("tom", "food"), fact("tom", "fish")}
    assert bound(nars, fact("?x", "fish")) == {fact(x, "fish") for x in ("animal", "cat", "tom")}
    assert len(bound(nars, fact("?x", "?y"))) == 6
    feed(nars, "<<(*,$x,$y) --> eats> ==> <$x --> alive>>.")
    assert truth(nars, "<tom --> alive>") == near((1, 0.9**4))


def test_a_conjunction_joins_on_its_variables():
    nars = reasoner(each(30, "<x@ --> red>.", "<y@ --> round>."), "<x7 --> round>.")
    top = best(nars, "(&&,<?x --> red>,<?x --> round>)")
    assert (top.statement, top.confidence) == ("(&&,<x7 --> red>,<x7 --> round>)", near(0.81))


def test_other_places_that_a_variable_may_take():
    nars = reasoner("<(*,a,b) --> r>.", "<p ==> q>.", "<q ==> s>.", "<c <-> d>.", "<e --> f>. %0%")
    assert bound(nars, "<(*,a,b) --> ?r>") == {"<(*,a,b) --> r>"}
    assert statements(nars.ask("<p ==> ?x>"))[:2] == ["<p ==> q>", "<p ==> s>"]
    assert bound(nars, "<d <-> ?x>") == {"<c <-> d>"}
    assert best(nars, "(--,<e --> ?x>)").frequency == 1
    assert "<(*,a,b) --> r>" in bound(nars, "<?x --> ?y>")


# Budgets and explanations


def test_a_reply_says_when_the_budget_ended_the_search():
    nars = reasoner(chain(40, "%1;0.99%"))
    short = nars.ask("<n0 --> n40>", cycles=10)
    assert (short.complete, len(short)) == (False, 0)
    assert nars.ask("<n0 --> n40>").complete
    assert nars.ask("<n0 --> n1>", cycles=0)[0].confidence == near(0.99)


@pytest.mark.parametrize("form", ["<{{{}}} --> k>. %0.5%", "(&&,{}). %0.5%"])
def test_the_widest_compound_is_searched_within_the_budget(form):
    nars = reasoner(form.format(",".join(each(9000, "m@"))), "m1.", "20")
    answers = nars.ask("m7" if "&&" in form else "<{m7} --> k>")
    assert (answers.complete, answers[0].confidence) == (False, near(0.405))


def test_backward_questions_are_reported():
    nars = reasoner("<bird --> swimmer>.", "<?x --> swimmer>?", derivations=True)
    asked = {notice.statement for _, notice in nars.drain() if notice.punctuation == "?"}
    assert {"<?1 --> bird>", "<bird --> ?1>"} <= asked


def test_rules_join_by_index_and_leave_the_rest_of_memory_alone():
    nars = reasoner(
        "<(&&,<(*,$x,$y) --> parent>,<$y --> female>) ==> <$x --> has_daughter>>.",
        "<<(*,$x,$y) --> parent> ==> <(*,$x,$y) --> ancestor>>.",
        "<(&&,<(*,$x,$y) --> parent>,<(*,$y,$z) --> ancestor>) ==> <(*,$x,$z) --> ancestor>>.",
        "<<(*,$x,$y) --> parent> <=> <(*,$y,$x) --> child>>.",
        "<ancestor --> relative>.",
        [f"<(*,p{n // 2},p{n}) --> parent>." for n in range(2, 1000)],
        [f"<p{n} --> female>." for n in range(2, 1000, 2)],
    )
    for question, premises in [
        ("<p5 --> has_daughter>", 3),
        ("<(*,p10,p5) --> child>", 2),
        ("<(*,p5,p40) --> ancestor>", 6),
        ("<(*,p5,p40) --> relative>", 7),
    ]:
        answers = nars.ask(question, cycles=1500)
        assert (answers.complete, answers[0].confidence) == (True, near(0.9**premises))


def test_the_best_of_a_large_extension_is_found_cheaply():
    nars = reasoner([f"<x{n} --> k>. %1;{0.5 + n * 7 % 3000 / 1e4}%" for n in range(3000)])
    feed(nars, "<x0 --> k>. %1;0.99%", "<y --> x0>. %1;0.99%")
    answers = nars.ask("<?x --> k>", limit=3, cycles=3000)
    assert answers.complete
    assert statements(answers) == ["<x0 --> k>", "<y --> k>", "<x857 --> k>"]


def test_thinking_leaves_shortcuts_that_follow_their_premises():
    nars = reasoner(named("<n0 --> n1>", "e"), "<n1 --> n2>.", "100")
    assert nars.ask("<n0 --> n2>", cycles=0)[0].confidence == near(0.81)
    nars.tell("<n1 --> n2>")
    assert nars.ask("<n0 --> n2>", cycles=0)[0].confidence == near(0.9 * 18 / 19)
    nars.retract(evidence="e")
    assert not nars.ask("<n0 --> n2>", cycles=0)


def test_an_explanation_goes_down_to_sources_and_ids():
    nars = reasoner(
        report("<a --> b>", source="north", evidence="e1"),
        report("<a --> b>", source="south"),
        report("<b --> c>", 9, 1, evidence="e2"),
    )
    why = best(nars, "<a --> c>").why
    assert (why.rule, why.function) == ("deduction", "deduction")
    assert [(x.statement, x.positive, x.sources, x.evidence) for x in leaves(why)] == [
        ("<b --> c>", 9, (), ("e2",)),
        ("<a --> b>", 2, ("north", "south"), ("e1",)),
    ]
    assert nars.ask("<a --> c>")[0].why is None


def test_a_large_explanation_is_cut_and_still_adds_up():
    nars = reasoner(each(250, "<x@ --> s>.", "<x@ --> p>."))
    feed(nars, [report("<a --> b>", source=f"s{n}") for n in range(30)])
    why = best(nars, "<s --> p>").why
    assert (len(why.premises), why.premises[-1].omitted) == (limits.EXPLAINED_PREMISES + 1, 50)
    leaf = best(nars, "<a --> b>").why
    assert (len(leaf.sources), leaf.omitted) == (limits.EXPLAINED_NAMES, 10)


@pytest.mark.parametrize(("field", "most"), [("limit", limits.ANSWERS), ("cycles", limits.CYCLES)])
def test_the_limits_of_a_question(field, most):
    nars = reasoner("<a --> b>.")
    assert nars.ask("<a --> ?x>", **{field: most})
    for wrong in most + 1, -1:
        with pytest.raises(InputError, match=field):
            nars.ask("<a --> ?x>", **{field: wrong})
