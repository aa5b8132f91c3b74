import math
import random
from fractions import Fraction
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats

from streamnars.errors import InputError
from streamnars.formalisms import (
    Beta,
    CannotMerge,
    Carnap,
    Cases,
    Conditionalization,
    ConfidenceInterval,
    Default,
    DefaultRule,
    DempsterShafer,
    Distribution,
    Evidence,
    Good,
    HalpernPucella,
    Hempel,
    IdealExperience,
    Jeffrey,
    Mass,
    Nars,
    Nicod,
    Popper,
    ThreeValued,
    TotalConflict,
    Walley,
    all_formalisms,
    conclude,
    conditional,
)
from streamnars.truth import Truth, revision

AMOUNTS = st.one_of(st.just(0.0), st.floats(0.001, 1000))
BODIES = st.builds(Evidence, AMOUNTS, AMOUNTS)
HORIZONS = st.floats(0.1, 10)
FOR, AGAINST = Evidence(positive=1), Evidence(negative=1)
RED_PENCIL = Evidence(cases=Cases(neither=1))


def numbers(theory):
    degree = theory.degree()
    return degree.lower, degree.point, degree.upper


def point(theory, *bodies):
    return reduce(lambda state, body: state.take(body), bodies, theory).degree().point


def nars(k):
    return Nars(Truth(k=k))


@pytest.mark.parametrize(("share", "limit"), [(0.1, 0), (0.49, 0), (0.5, 0.5), (0.51, 1), (0.7, 1)])
def test_dempster_shafer_tends_to_a_verdict_while_nars_and_walley_tend_to_the_share(share, limit):
    million = Evidence(round(share * 1e6), round((1 - share) * 1e6))
    assert numbers(DempsterShafer().take(million)) == approx((limit,) * 3)
    assert numbers(Nars().take(million)) == approx((share,) * 3, abs=1e-5)
    assert numbers(Walley().take(million)) == approx((share,) * 3, abs=1e-5)


def test_they_tend_there_one_observation_at_a_time_too():
    rng = random.Random(1)
    stream = [FOR if rng.random() < 0.6 else AGAINST for _ in range(5000)]
    assert point(DempsterShafer(), *stream) == approx(1)
    assert point(Nars(), *stream) == approx(0.6, abs=0.02)
    assert point(Walley(), *stream) == approx(point(Nars(), *stream))


@given(BODIES, BODIES, HORIZONS)
def test_walleys_interval_and_rule_are_nars_interval_and_revision(first, second, k):
    truths = [Truth(positive=e.positive, negative=e.negative, k=k) for e in (first, second)]
    for body, truth in zip((first, second), truths, strict=True):
        expected = (truth.lower, truth.expectation, truth.upper)
        assert numbers(Walley(s0=k).take(body)) == approx(expected)
    one, other = (Walley.between(truth.lower, truth.upper, k) for truth in truths)
    combined, revised = one.merge(other), revision(*truths)
    assert (combined.lower, combined.upper) == approx((revised.lower, revised.upper))
    assert (combined.lower + combined.upper) / 2 == approx(revised.expectation)


def test_walley_differs_from_nars_when_s0_is_not_k():
    assert numbers(Walley(s0=2).take(Evidence(2, 0))) == approx((0.5, 0.75, 1))
    assert numbers(Nars().take(Evidence(2, 0))) == approx((2 / 3, 5 / 6, 1))


def test_precise_probabilities_are_not_revised():
    half = Walley.between(0.5, 0.5)
    assert numbers(half.take(Evidence(9, 0)).merge(half)) == approx((0.5,) * 3)
    with pytest.raises(CannotMerge, match="conflict"):
        half.merge(Walley.between(1, 1))


def test_a_red_pencil_confirms_for_hempel_alone():
    for theory in all_formalisms(1):
        changed = theory.take(RED_PENCIL).degree() != theory.take(Evidence()).degree()
        assert changed == (theory.name == "hempel")
    assert point(Hempel(), RED_PENCIL) == 1


@pytest.mark.parametrize(
    ("theory", "verdicts"),
    [
        (Nicod(), [None, 1, 0]),
        (Hempel(), [None, 1, 0]),
        (ThreeValued(), [None, 1, 0]),
        (Popper(), [1, 1, 0]),
        (DefaultRule(), [1, 1, 1]),
    ],
)
def test_binary_verdicts_on_nothing_many_ravens_and_one_white_one(theory, verdicts):
    many = Evidence(1000, 0)
    assert [point(theory), point(theory, many), point(theory, many, AGAINST, many)] == verdicts


def test_a_conditional_and_its_contrapositive_differ_on_a_pencil():
    raven = black = False
    assert conditional(raven, black) is None
    assert conditional(not black, not raven) is True


def test_defaults_yield_to_facts_and_exceptions():
    flies = Default("bird", "flies", ("grounded",))
    rules = [flies, Default("flies", "nests high"), Default("penguin", "grounded")]
    assert conclude(["bird"], rules) == {"bird", "flies", "nests high"}
    assert conclude(["bird", "not flies"], rules) == {"bird", "not flies"}
    assert conclude(["bird", "penguin"], rules) == {"bird", "penguin", "grounded"}
    assert "flies" not in conclude(["bird", "emu"], [Default("emu", "not flies"), flies])


@pytest.mark.parametrize("theory", all_formalisms(2), ids=lambda theory: theory.name)
def test_merging_is_taking_both_where_a_theory_can(theory):
    first, second = theory.take(Evidence(9, 1)), theory.take(Evidence(1, 7.5))
    if theory.name in ("bayes", "jeffrey"):
        with pytest.raises(CannotMerge, match="does not say what it rests on"):
            first.merge(second)
    else:
        assert numbers(first.merge(second)) == approx(numbers(theory.take(Evidence(10, 8.5))))


@pytest.mark.parametrize(
    ("one", "other"),
    [(Nicod(), Hempel()), (Walley(1), Walley(2)), (Beta(1), Beta(2)), (nars(1), nars(2))],
)
def test_unlike_states_do_not_merge(one, other):
    with pytest.raises(CannotMerge):
        one.merge(other)


@pytest.mark.parametrize("positive", [0, 1e-9, 1, 1e6, 1e15])
@pytest.mark.parametrize("negative", [0, 1e-9, 1, 1e6, 1e15, 1e21])
def test_every_degree_is_ordered_at_any_size(positive, negative):
    for theory in all_formalisms(1):
        lower, middle, upper = numbers(theory.take(Evidence(positive, negative)))
        middle = lower if middle is None else middle
        assert 0 <= lower <= middle + 1e-12 <= upper + 2e-12 <= 1 + 2e-12, theory.name


@pytest.mark.parametrize(
    "build",
    [
        lambda: Evidence(-1),
        lambda: Evidence(math.nan),
        lambda: Walley(s0=0),
        lambda: Walley.between(0.7, 0.2),
        lambda: DempsterShafer(support=1),
        lambda: Mass.of("ab", [("a", 0.7), ("b", 0.7)]),
        lambda: Mass.of("ab", [("c", 0.5)]),
        lambda: Mass.of("ab", [("", 0.5)]),
        lambda: Distribution.of({"a": -1, "b": 2}),
        lambda: Distribution.of({"a": 1, "b": 0}).conditionalize("b"),
        lambda: Distribution.of({"a": 1}).conditionalize("c"),
        lambda: Distribution.of({"a": 1, "b": 1}).jeffrey([("a", 1)]),
        lambda: Distribution.of({"a": 1, "b": 1}).jeffrey([("a", 0.5), ("b", 0.6)]),
    ],
)
def test_nonsense_is_refused(build):
    with pytest.raises(InputError):
        build()


def test_conditionalization_and_jeffreys_rule():
    prior = Distribution.of({"a": 1, "b": 1, "c": 2})
    assert [prior.conditionalize("bc").probability(x) for x in "abc"] == approx([0, 1 / 3, 2 / 3])
    moved = prior.jeffrey([("a", 0.7), ("bc", 0.3)])
    assert [moved.probability(x) for x in "abc"] == approx([0.7, 0.1, 0.2])
    assert prior.jeffrey([("a", 0), ("bc", 1)]).probability("c") == approx(2 / 3)


def test_bayes_follows_laplace_and_recovers_from_a_long_run():
    assert point(Conditionalization(), Evidence(7, 1)) == approx(0.8, abs=1e-3)
    assert point(Conditionalization(), Evidence(3e6, 0), Evidence(0, 1e6)) == approx(0.75, abs=0.01)


def test_jeffrey_ignores_the_amount_and_the_past():
    expected = approx(0.9 * 0.75 + 0.1 * 0.25)
    assert point(Jeffrey(), Evidence(9, 1)) == expected
    assert point(Jeffrey(), Evidence(0, 500), Evidence(9000, 1000)) == expected


def test_the_two_weights_of_evidence():
    body = Evidence(3, 1)
    assert Good().take(body).weight == approx(math.log(9))
    assert Good().take(body).decibans == approx(9.542, abs=1e-3)
    assert point(Good(), body) == approx(0.9)
    assert point(HalpernPucella(), body) == approx(0.9)


def test_dempsters_rule_on_a_larger_frame():
    first = Mass.of("abc", [("a", 0.5), ("bc", 0.25)])
    joint = first.combine(Mass.of("abc", [("b", 0.5), ("ab", 0.5)]))
    assert [joint.mass(s) for s in ("a", "b", "ab", "abc")] == approx([1 / 3, 1 / 2, 1 / 6, 0])
    assert (joint.belief("a"), joint.plausibility("a")) == approx((1 / 3, 1 / 2))
    assert joint.plausibility("a") == approx(1 - joint.belief("bc"))
    assert first.combine(Mass.of("abc")) == first


def test_a_frame_may_be_large():
    low, even = Mass.of(range(500), [(range(10), 0.5)]), Mass.of(range(500), [([2, 400], 1)])
    assert low.combine(even).belief([2]) == 0.5


def test_total_conflict_is_an_error():
    with pytest.raises(TotalConflict, match="total conflict"):
        Mass.of("abcd", [("a", 0.7), ("b", 0.2), ("c", 0.1)]).combine(Mass.of("abcd", [("d", 1)]))


@given(st.integers(0, 12), st.integers(0, 12), st.floats(0.05, 0.95))
def test_the_weight_form_is_dempsters_rule_repeated(positive, negative, support):
    simple = [Mass.of("hn", [(side, support)]) for side in "h" * positive + "n" * negative]
    joint = reduce(Mass.combine, simple, Mass.of("hn"))
    degree = DempsterShafer(support).take(Evidence(positive, negative)).degree()
    assert (degree.lower, degree.upper) == approx((joint.belief("h"), joint.plausibility("h")))


def test_the_weight_form_keeps_a_small_lead_at_a_million():
    exact = Fraction(2**500_001 - 1, 2**500_001 + 2**499_999 - 1)
    assert DempsterShafer().take(Evidence(500_001, 499_999)).degree().lower == approx(float(exact))


@pytest.mark.parametrize(("positive", "negative"), [(0, 5), (5, 0), (12, 2), (700_000, 300_000)])
def test_statistics_agree_with_scipy(positive, negative):
    body = Evidence(positive, negative)
    posterior = stats.beta(positive + 1, negative + 1)
    lower, upper = posterior.interval(0.95)
    assert numbers(Beta().take(body)) == approx((lower, posterior.mean(), upper))
    test = stats.binomtest(positive, positive + negative)
    lower, upper = test.proportion_ci(0.9)
    assert numbers(ConfidenceInterval(0.9).take(body)) == approx((lower, test.statistic, upper))


@given(BODIES, HORIZONS)
def test_carnap_and_the_beta_mean_are_the_expectation(body, k):
    assert point(Carnap(lambda_=k), body) == approx(point(nars(k), body))
    assert point(Beta(prior=k / 2), body) == approx(point(nars(k), body))


def ideal(links, subject="s", predicate="p", **options):
    return IdealExperience(subject, predicate, **options).take(Evidence(links=frozenset(links)))


def test_ideal_evidence_counts_instances_and_properties():
    instances = [("a", "s"), ("a", "p"), ("b", "a"), ("c", "s"), ("d", "p")]
    properties = [("p", "m"), ("s", "m"), ("p", "n"), ("s", "o")]
    assert ideal(instances).truth == Truth(positive=2, negative=1)
    assert ideal(properties).truth == Truth(positive=1, negative=1)
    assert ideal(instances).merge(ideal(properties + instances)).truth.amount == 5


@given(st.sets(st.tuples(st.sampled_from("spabc"), st.sampled_from("spabc"))))
def test_an_inheritance_holds_just_when_nothing_counts_against_it(links):
    experience = ideal(links, reflexive=True)
    assert ("p" in experience.intension("s")) == (experience.truth.negative == 0)
    total = len(experience.extension("s")) + len(experience.intension("p"))
    assert experience.truth.amount == total
