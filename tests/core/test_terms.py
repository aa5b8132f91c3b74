"""Narsese: both spellings, one normal form, errors that point at their column, and the limits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnars import InputError, limits
from streamnars.terms import canonical, quote
from streamnars.terms.parser import parse
from streamnars.terms.table import TermTable
from tests.core.support import reasoner


@pytest.mark.parametrize(
    ("wanted", "spellings"),
    [
        (
            "<a --> b>",
            ["<a-->b>", " < a  -->\tb > ", "(a --> b)", '<"a" --> b>', "(--,(--,<a --> b>))"],
        ),
        ("<(*,a,b,c) --> r>", ["<(a * b * c) --> r>", "<(* a b c) --> r>", "<(*, a, b, c)-->r>"]),
        ("<a <-> b>", ["<b <-> a>"]),
        ("<{a} --> [b]>", ["<a {-] b>", "<a {-- [b]>", "<{a} --] b>"]),
        ("<{a,b} --> [c,d]>", ["<{b,a,b} --> [d c]>", "<(|,{a},{b}) --> (&,[c],[d])>"]),
        ("<x --> (&,a,b,c)>", ["<x --> (c & (b & a))>", "<x --> (&,a,a,b,c)>"]),
        ("<x --> (-,a,b)>", ["<x --> (a - b)>"]),
        ("<a --> (/,r,_,b)>", ["<a --> (r /1 b)>"]),
        (r"<(\,r,a,_) --> b>", [r"<(r \2 a) --> b>"]),
        ("(&&,p,q,r)", ["(r && q && p)", "(&&,(&&,q,p),r)"]),
        ("(--,p)", ["(! p)", "(-- p)"]),
        ("<(&&,p,q) ==> r>", ["<q ==> <p ==> r>>"]),
        ("<<$1 --> a> ==> <$1 --> b>>", ["<<$who --> a> ==> <$who --> b>>"]),
        ("<<#1 --> a> ==> p>", ["<<$x --> a> ==> p>"]),
        (
            "<(&&,<(*,#1,$2) --> r>,<(*,$3,#1) --> r>) ==> <(*,$3,$2) --> r>>",
            ["<(<($b * $a) --> r> && <($c * $b) --> r>) ==> <($c * $a) --> r>>"],
        ),
        ("<web-01.example.org --> 猫>", ["<web-01.example.org-->猫>"]),
        ("<हिन्दी --> café>", []),
        (r'<"disk \"a\" is full." --> "_">', []),
    ],
)
def test_one_statement_has_one_spelling(wanted, spellings):
    assert {canonical(text) for text in [wanted, *spellings]} == {wanted}


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", 1, "expected a term"),
        ("<p -->", 7, "expected a term, found the end"),
        ("<p --> q", 9, "expected '>'"),
        ("<p ~~> q>", 4, "expected a copula"),
        ("<p --> q> r", 11, "expected the end"),
        ("disk is full", 6, "expected the end"),
        ("<(a * b & c) --> r>", 9, r"expected '\*'"),
        ("<{a,} --> b>", 5, "expected a term"),
        ("<{} --> b>", 3, "expected a term"),
        ('<"open --> b>', 2, "never closed"),
        ("<$ --> b>", 3, "variable's name"),
        ("<a --> (/,r,b)>", 8, "an image takes"),
        ("<a --> _>", 8, "place in an image"),
        ("<a --> (-,b,c,d)>", 8, "two terms"),
        ("(--,p,q)", 1, "one statement"),
        ("  {a,b}", 3, "where a statement is needed"),
        ("<猫 --> a\x00b>", 9, "expected '>'"),
    ],
)
def test_an_error_points_at_its_column(text, column, message):
    with pytest.raises(InputError, match=message) as caught:
        canonical(text)
    assert caught.value.column == column


@pytest.mark.parametrize(
    ("text", "message"), [("<a --> ?x>", "in a question"), ("<$x --> b>", "in an implication")]
)
def test_a_variable_out_of_place_is_refused_and_leaves_no_term(text, message):
    nars = reasoner()
    with pytest.raises(InputError, match=message):
        nars.tell(text)
    assert nars.statistics().terms == 0


def nested(depth):
    return "<" + "(*," * (depth - 1) + "a" + ")" * (depth - 1) + " --> b>"


def long(length):
    return f"<{'a' * (length - 8)} --> b>"


@pytest.mark.parametrize(("make", "most"), [(nested, limits.NESTING), (long, limits.LINE_BYTES)])
def test_a_limit_from_both_sides(make, most):
    nars = reasoner("<b --> c>.")
    nars.tell(make(most))
    nars.think(100)
    assert nars.ask(make(most))[0].statement == make(most)
    for size in most + 1, most * 100:
        with pytest.raises(InputError, match=f"{limits.NESTING} deep|{limits.LINE_BYTES} char"):
            nars.tell(make(size))


@given(st.text())
def test_any_text_can_name_one_atom(name):
    term = parse(TermTable(), f"<{quote(name)} --> b>")
    assert (term.parts[0].text, term.parts[0].parts) == (quote(name), ())
    assert quote(name) != quote(name + "x")


@pytest.mark.parametrize("form", ["<{} --> b>", '<"{}" --> b>', "<(*,{},c) --> b>", "(^{},c)"])
def test_both_ways_to_write_an_accent_name_one_atom(form):
    assert canonical(form.format("cafe\u0301")) == canonical(form.format("caf\xe9"))


def test_a_letter_that_composes_to_punctuation_is_kept():
    assert canonical("<a\u037e --> b>") == "<a\u037e --> b>"


def joined(form, parts, least=2, most=3):
    return st.lists(parts, min_size=least, max_size=most).map(lambda x: form.format(",".join(x)))


terms = st.recursive(
    st.sampled_from(["a", "b", "c-1.x", "猫", '"two words"', "$x", "$y", "#z", "?q"]),
    lambda parts: st.one_of(
        *[joined(form, parts) for form in ("{{{}}}", "[{}]", "(&,{})", "(|,{})", "(*,{})")],
        joined("(/,{},_)", parts, 1),
        joined("(~,{})", parts, 2, 2),
    ),
    max_leaves=5,
)
statements = st.recursive(
    st.builds("<{} {} {}>".format, terms, st.sampled_from(["-->", "<->", "{--"]), terms),
    lambda parts: st.one_of(
        *[joined(form, parts) for form in ("(&&,{})", "(||,{})")],
        joined("(--,{})", parts, 1, 1),
        st.builds("<{} {} {}>".format, parts, st.sampled_from(["==>", "<=>"]), parts),
    ),
    max_leaves=4,
)


@given(statements)
def test_print_then_parse_is_the_identity_whatever_the_names_of_variables(text):
    table = TermTable()
    try:
        term = parse(table, text)
    except InputError as error:
        assert "empty set" in error.message  # noqa: PT017
        return
    assert parse(table, term.text) is term
    assert canonical(text.replace("$x", "$zz")) == term.text
    table.sweep()
    assert not table.by_text
