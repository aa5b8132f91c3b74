"""The worked numbers and stated properties of "Confidence as Higher-Order Uncertainty"."""

import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from streamnars import InputError, Truth
from streamnars.truth import (
    abduction,
    choice,
    deduction,
    induction,
    modern_deduction,
    negation,
    revision,
)
from streamnars.truth.functions import FUNCTIONS
from tests.core.support import CLOSED, amounts, each, near, reasoner, report, statements, truth

T = Truth.from_confidence
frequencies = st.floats(0, 1)
confidences = st.floats(0.001, 0.999)
truths = st.builds(T, frequencies, confidences)
counts = st.floats(0.001, 1e6)
horizons = st.sampled_from([0.5, 1.0, 2.0, 10.0])


def ratios(value):
    return value.frequency, value.confidence


# Section 2: evidence and confidence


def test_95_black_crows_of_100():
    assert Truth(positive=95, negative=5).frequency == 0.95


def test_one_crow_and_ten_thousand_differ_in_confidence_alone():
    one, many = Truth(positive=1), Truth(positive=10_000)
    assert one.frequency == many.frequency == 1
    assert one.confidence < many.confidence


@pytest.mark.parametrize(("amount", "confidence"), [(0, 0), (1, 0.5), (9, 0.9), (999, 0.999)])
def test_confidence_of_an_amount(amount, confidence):
    assert Truth(positive=amount).confidence == near(confidence, 1e-12)
    assert T(1, confidence).amount == near(amount, 1e-9)


@given(counts, counts, horizons)
def test_confidence_rises_with_evidence(amount, more, k):
    assert Truth(positive=amount, k=k).confidence <= Truth(positive=amount + more, k=k).confidence


def test_confidence_approaches_1_and_only_a_definition_reaches_it():
    assert 1 - 1e-15 < Truth(positive=1e300).confidence < 1
    assert (T(1, 1).confidence, T(1, 1).amount) == (1, math.inf)


@given(frequencies, confidences, horizons)
def test_frequency_and_confidence_are_independent(frequency, confidence, k):
    assert ratios(T(frequency, confidence, k)) == near((frequency, confidence), 1e-9)


@given(counts, counts, horizons)
def test_the_interval_holds_the_frequency_of_the_near_future(positive, negative, k):
    now = Truth(positive=positive, negative=negative, k=k)
    assert now.lower == near(revision(now, Truth(negative=k, k=k)).frequency, 1e-9)
    assert now.upper == near(revision(now, Truth(positive=k, k=k)).frequency, 1e-9)
    assert now.upper - now.lower == near(now.ignorance, 1e-9)
    assert now.ignorance + now.confidence == near(1, 1e-9)


@given(frequencies, confidences, horizons)
def test_the_three_forms_map_one_to_one(frequency, confidence, k):
    value = T(frequency, confidence, k)
    again = Truth.from_interval(value.lower, value.upper, k)
    assert (again.positive, again.negative) == near((value.positive, value.negative), 1e-6)


def test_the_forms_may_be_mixed_in_input():
    interval = {"op": "tell", "statement": "<a --> b>", "lower": 0.6, "upper": 0.8}
    nars = reasoner(report("<a --> b>", 9, 1), interval, "<a --> b>. %0;0.5%")
    assert amounts(nars, "<a --> b>") == near((12, 3))


def test_evidence_is_counted_over_extensions_and_intensions():
    nars = reasoner(
        each(3, "<both@ --> s>. %1;1%", "<both@ --> p>. %1;1%"),
        each(2, "<only_s@ --> s>. %1;1%", "<only_s@ --> p>. %0;1%"),
        each(7, "<only_p@ --> s>. %0;1%", "<only_p@ --> p>. %1;1%"),
        each(4, "<s --> shared@>. %1;1%", "<p --> shared@>. %1;1%"),
        each(1, "<s --> of_p@>. %0;1%", "<p --> of_p@>. %1;1%"),
    )
    assert amounts(nars, "<s --> p>") == near((3 + 4, 2 + 1))


def test_in_a_closed_world_the_difference_of_extensions_is_negative_evidence():
    lines = each(10, "<x@ --> crow>. %1;1%") + each(7, "<x@ --> black>. %1;1%")
    assert amounts(reasoner(lines, settings=CLOSED), "<crow --> black>") == near((7, 3))
    assert amounts(reasoner(lines), "<crow --> black>") == near((7, 0))


# Section 3.1: revision


def test_ten_crows_and_four_crows():
    assert ratios(revision(T(9 / 10, 10 / 11), T(3 / 4, 4 / 5))) == near((6 / 7, 14 / 15), 1e-12)


@given(truths, truths)
def test_the_revision_function(first, second):
    (f1, c1), (f2, c2) = ratios(first), ratios(second)
    w1, w2 = c1 * (1 - c2), c2 * (1 - c1)
    wanted = (f1 * w1 + f2 * w2) / (w1 + w2), (w1 + w2) / (w1 + w2 + (1 - c1) * (1 - c2))
    assert ratios(revision(first, second)) == near(wanted, 1e-9)


@given(truths, truths)
def test_revision_is_a_more_confident_compromise_in_either_order(first, second):
    revised = revision(first, second)
    weaker, stronger = sorted([first, second], key=lambda value: value.amount)
    low, high = sorted([first.frequency, second.frequency])
    assert revised == revision(second, first)
    assert low - 1e-12 <= revised.frequency <= high + 1e-12
    assert (
        abs(revised.frequency - stronger.frequency)
        <= abs(revised.frequency - weaker.frequency) + 1e-12
    )
    assert revised.confidence >= stronger.confidence


@given(truths, frequencies)
def test_null_evidence_revises_nothing_and_nothing_revises_a_definition(value, frequency):
    assert revision(T(frequency, 0), value) == value
    assert revision(T(frequency, 1), value) == revision(value, T(frequency, 1)) == T(frequency, 1)


def test_two_definitions_may_agree_but_not_conflict():
    assert revision(T(1, 1), T(1, 1)) == T(1, 1)
    with pytest.raises(InputError, match="conflict"):
        revision(T(1, 1), T(0, 1))


# Section 3.2: choice


def test_of_overlapping_evidence_the_more_confident_is_chosen():
    assert choice(T(1, 0.5), T(0.2, 0.6)) == choice(T(0.2, 0.6), T(1, 0.5)) == T(0.2, 0.6)


@pytest.mark.parametrize(
    ("likelier", "other"),
    [((0.9, 0.5), (0.8, 0.5)), ((1, 10 / 11), (1, 1 / 2)), ((0, 1 / 2), (0, 10 / 11))],
)
def test_of_competing_statements_the_one_with_more_expectation_is_chosen(likelier, other):
    nars = reasoner()
    nars.tell("<s1 --> p>", frequency=other[0], confidence=other[1])
    nars.tell("<s2 --> p>", frequency=likelier[0], confidence=likelier[1])
    assert statements(nars.ask("<?x --> p>")) == ["<s2 --> p>", "<s1 --> p>"]


@given(counts, counts, horizons)
def test_expectation(positive, negative, k):
    value = Truth(positive=positive, negative=negative, k=k)
    prudent = Truth(positive=positive, negative=negative, k=2 * k)
    assert value.expectation == near((positive + k / 2) / (positive + negative + k), 1e-9)
    assert value.expectation == near((value.lower + value.upper) / 2, 1e-9)
    assert value.expectation + negation(value).expectation == near(1, 1e-9)
    assert abs(prudent.expectation - 0.5) <= abs(value.expectation - 0.5)


def test_expectation_with_no_evidence_and_with_all():
    assert (Truth().expectation, T(0.3, 1).expectation) == (0.5, near(0.3, 1e-12))


# Section 3.3: inference

YES, NO, UNKNOWN = T(1, 1), T(0, 1), T(1, 0)


def test_the_boolean_cases_of_deduction():
    assert deduction(YES, YES) == YES
    assert deduction(YES, NO) == deduction(NO, YES) == NO
    for pair in (NO, NO), (UNKNOWN, YES), (YES, UNKNOWN):
        assert deduction(*pair).confidence == 0


def test_the_boolean_cases_of_abduction_and_induction():
    assert abduction(YES, YES) == induction(YES, YES) == Truth(positive=1)
    assert abduction(YES, NO) == induction(NO, YES) == Truth(negative=1)
    for other in YES, NO:
        assert abduction(NO, other) == induction(other, NO) == Truth()
        for function in abduction, induction:
            assert function(UNKNOWN, other) == function(other, UNKNOWN) == Truth()


@given(truths, truths)
def test_the_three_syllogistic_functions(first, second):
    (f1, c1), (f2, c2) = ratios(first), ratios(second)
    assume(min(f1, f2) > 1e-6)
    either = f1 + f2 - f1 * f2
    assert ratios(deduction(first, second)) == near((f1 * f2 / either, c1 * c2 * either), 1e-9)
    assert ratios(abduction(first, second)) == near((f2, f1 * c1 * c2 / (f1 * c1 * c2 + 1)), 1e-9)
    assert ratios(induction(first, second)) == near((f1, f2 * c1 * c2 / (f2 * c1 * c2 + 1)), 1e-9)


@given(truths, truths)
def test_confidence_declines_in_every_syllogism(first, second):
    for function in deduction, modern_deduction, abduction, induction:
        assert function(first, second).confidence <= min(first.confidence, second.confidence) + 1e-9


@given(st.sampled_from(sorted(FUNCTIONS)), truths, truths)
def test_only_revision_raises_confidence_and_a_weak_step_stays_under_a_half(name, first, second):
    function = FUNCTIONS[name]
    confidence = function(first, second).confidence
    assert confidence <= max(first.confidence, second.confidence) + 1e-9
    assert confidence <= 0.5 or not function.weak


def test_definitions_deduce_a_definition():
    nars = reasoner("<square --> rhombus>. %1;1%", "<rhombus --> polygon>. %1;1%")
    assert truth(nars, "<square --> polygon>") == (1, 1)
    assert nars.ask("<square --> polygon>")[0].positive is None


def test_k_takes_the_place_of_1_in_weak_inference():
    assert induction(T(1, 0.9, k=2), T(1, 0.9, k=2)).confidence == near(0.81 / 2.81)
    nars = reasoner("<m --> p>.", "<m --> s>.", settings={"logic.k": 2})
    assert truth(nars, "<s --> p>") == near((1, 0.81 / 2.81))


@given(confidences, confidences)
def test_the_two_calculi_agree_on_positive_premises(c1, c2):
    assert ratios(deduction(T(1, c1), T(1, c2))) == ratios(modern_deduction(T(1, c1), T(1, c2)))


# Section 4: other approaches


@given(confidences, horizons)
def test_confidence_gives_its_own_stability(confidence, k):
    later = revision(T(1, confidence, k), Truth(positive=k, k=k))
    assert later.confidence == near(1 / (2 - confidence), 1e-9)


def test_the_interval_is_that_of_imprecise_probability():
    value = Truth(positive=3, negative=4, k=2)
    assert (value.lower, value.upper) == near((3 / 9, 5 / 9), 1e-12)


@pytest.mark.parametrize(
    "make",
    [
        lambda: T(1.1, 0.5),
        lambda: T(0.5, math.nan),
        lambda: Truth(positive=-1),
        lambda: Truth(positive=math.inf),
        lambda: Truth(k=0),
        lambda: Truth.from_interval(0.8, 0.6),
        lambda: revision(Truth(k=1), Truth(k=2)),
    ],
)
def test_values_out_of_range_are_refused(make):
    with pytest.raises(InputError):
        make()
