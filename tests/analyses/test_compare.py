"""`compare` against SciPy's tests and plain quadrature, published values, and exact arithmetic."""

import dataclasses
import json
import math
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import integrate, stats

from lindley_sym import InputError, compare
from lindley_sym.analyses.comparison.p_values import bayes_factor_bound
from lindley_sym.models.distributions import Beta
from lindley_sym.tails.precision import format_digits, working_precision

CASES = Path(__file__).parents[3] / "shared" / "cases.json"
ALTERNATIVES = ("two-sided", "greater", "less")
BIRTHS = {"successes": 28298, "trials": 56099}
COIN = {"successes": 9, "trials": 12}
RATE = {"total": 14, "size": 3, "null": 3}
GROUPS = {"means": (5.2, 3.9), "sds": (1.7, 2.6), "sizes": (9, 14)}


def close(value, rel=1e-9):
    return pytest.approx(float(value), rel=rel, abs=0)


def sided(upper, lower, alternative):
    both = min(1, 2 * upper, 2 * lower)
    return {"greater": upper, "less": lower, "two-sided": both}[alternative]


@pytest.mark.slow
def test_the_births_to_fifty_digits():
    result = compare("binomial", **BIRTHS, alternative="greater", digits=50).to_json()

    def upper_tail(n, y):
        total, ways = 0, 1
        for k in range(n, y - 1, -1):
            total, ways = total + ways, ways * k // (n - k + 1)
        return Fraction(total, 2**n)

    # Under a uniform prior, P(θ ≤ 1/2) is the chance of y + 1 or more heads in n + 1 tosses.
    for name, exact in (
        ("p_value", upper_tail(56099, 28298)),
        ("posterior_probability", upper_tail(56100, 28299)),
    ):
        assert abs(Fraction(result[name]) - exact) < Fraction(1, 10**51)


def test_the_coin_has_two_p_values_and_one_posterior():
    fixed = compare("binomial", **COIN, alternative="greater")
    stopped = compare("negative-binomial", successes=9, failures=3, alternative="greater")
    assert (float(fixed.p_value), float(stopped.p_value)) == (299 / 4096, 67 / 2048)
    assert fixed.posterior_probability == close(stopped.posterior_probability, 1e-15)
    assert fixed.point_null.bayes_factor_01 == close(stopped.point_null.bayes_factor_01, 1e-15)


def z_tails(z):
    return stats.norm.sf(z), stats.norm.cdf(z)


def t_tails(equal):
    arguments = 5.2 - 0.4, 1.7, 9, 3.9, 2.6, 14, equal
    return [stats.ttest_ind_from_stats(*arguments, alternative=a).pvalue for a in ALTERNATIVES[1:]]


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize(
    ("model", "inputs", "tails"),
    [
        ("binomial", COIN, (stats.binom.sf(8, 12, 0.4), stats.binom.cdf(9, 12, 0.4))),
        ("binomial", {"successes": 0, "trials": 7}, (1, 0.6**7)),
        ("binomial", {"successes": 7, "trials": 7}, (0.4**7, 1)),
        ("binomial", {"successes": 4, "trials": 10}, (0.6177193984, 0.6331032576)),
        ("binomial", {**COIN, "method": "score"}, z_tails(0.35 / (0.24 / 12) ** 0.5)),
        ("binomial", {**COIN, "method": "wald"}, z_tails(0.35 / (0.1875 / 12) ** 0.5)),
        (
            "negative-binomial",
            {"successes": 9, "failures": 3},
            (stats.nbinom.sf(8, 3, 0.6), stats.nbinom.cdf(9, 3, 0.6)),
        ),
        ("poisson", {"total": 3, "size": 20}, (stats.poisson.sf(2, 8), stats.poisson.cdf(3, 8))),
        ("poisson", {"total": 0, "size": 2.5}, (1, math.exp(-1))),
        ("poisson", {"total": 3, "size": 20, "method": "score"}, z_tails(-5 / 8**0.5)),
        ("exponential", {"total": 4, "size": 6}, (stats.gamma.sf(10, 6), stats.gamma.cdf(10, 6))),
        ("exponential", {"total": 4, "size": 6, "method": "score"}, z_tails(4 / 6**0.5)),
        ("normal", {"estimate": -1, "se": 0.7}, z_tails(-2)),
        ("two-means", GROUPS, t_tails(False)),
        ("two-means", {**GROUPS, "pooled": True}, t_tails(True)),
        ("two-means", {**GROUPS, "method": "z"}, z_tails(0.9 / (2.89 / 9 + 6.76 / 14) ** 0.5)),
        (
            "two-proportions",
            {"successes": (40, 6), "trials": (50, 60), "method": "wald"},
            z_tails(0.3 / (0.16 / 50 + 0.09 / 60) ** 0.5),
        ),
    ],
)
def test_p_values(model, inputs, tails, alternative):
    result = compare(model, **inputs, null=0.4, alternative=alternative)
    assert result.p_value == close(sided(*tails, alternative))


# Each model with its data, its likelihood, and the range of θ that matters.
LIKELIHOODS = {
    "binomial": (COIN, lambda x: x**9 * (1 - x) ** 3, (0, 1)),
    "poisson": ({"total": 9, "size": 12}, lambda x: x**9 * math.exp(-12 * x), (0, math.inf)),
    "exponential": ({"total": 3, "size": 5}, lambda x: math.exp(-3 / x) / x**5, (0, math.inf)),
    "normal": (
        {"estimate": 0.7, "se": 0.2},
        lambda x: math.exp(-((x - 0.7) ** 2) / 0.08),
        (-math.inf, math.inf),
    ),
    "two-means": (
        {"means": (1.7, 1), "sds": (0.2, 0.2), "sizes": (2, 2), "pooled": True},
        lambda x: (1 + (x - 0.7) ** 2 / 0.08) ** -1.5,
        (-math.inf, math.inf),
    ),
}
PRIORS = {
    "beta(2.5, 3)": (lambda x: x**1.5 * (1 - x) ** 2, (0, 1)),
    "normal(0.3, 0.5)": (lambda x: math.exp(-2 * (x - 0.3) ** 2), (-math.inf, math.inf)),
    "uniform(0.1, 3)": (lambda x: 1, (0.1, 3)),
    "gamma(2, 3)": (lambda x: x * math.exp(-3 * x), (0, math.inf)),
    "inverse-gamma(3, 1)": (lambda x: math.exp(-1 / x) / x**4, (0, math.inf)),
    "cauchy(0.1, 2)": (lambda x: 1 / (4 + (x - 0.1) ** 2), (-math.inf, math.inf)),
}


def by_quadrature(likelihood, kernel, edges, null):
    """The integrals of likelihood × prior, and of the prior, between each pair of edges."""

    def pieces(f):
        return [integrate.quad(f, a, b, epsabs=0, epsrel=1e-11)[0] for a, b in pairwise(edges)]

    return pieces(lambda x: likelihood(x) * kernel(x) / likelihood(null)), pieces(kernel)


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("model", LIKELIHOODS)
@pytest.mark.slow
def test_every_prior_with_every_model(model, prior):
    inputs, likelihood, space = LIKELIHOODS[model]
    kernel, support = PRIORS[prior]
    edges = max(space[0], support[0]), 0.4, min(space[1], support[1])
    (below, above), weights = by_quadrature(likelihood, kernel, edges, 0.4)
    alternative = ALTERNATIVES[(list(PRIORS).index(prior) + len(model)) % 3]
    factor = {
        "two-sided": (below + above) / sum(weights),
        "greater": above / weights[1],
        "less": below / weights[0],
    }[alternative]
    result = compare(
        model, **inputs, null=0.4, prior=prior, alternative=alternative, point_mass=0.2
    )
    shares = below / (below + above), above / (below + above)
    assert result.posterior_probability == close(sided(*shares, alternative))
    assert result.point_null.bayes_factor_10 == close(factor)
    assert result.point_null.bayes_factor_01 == close(1 / factor)
    assert result.point_null.log_bayes_factor_10 == close(math.log(factor), 1e-8)
    assert result.point_null.posterior_probability == close(1 / (1 + 4 * factor))


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("prior", ["beta(2.5, 3)", "normal(0.3, 0.5)"])
def test_an_interval_null(prior, alternative):
    joint, weights = by_quadrature(
        LIKELIHOODS["binomial"][1], PRIORS[prior][0], (0, 0.35, 0.5, 1), 0.4
    )
    outside = {"two-sided": (0, 2), "greater": (2,), "less": (0,)}[alternative]
    spread = sum(joint[k] for k in outside) / sum(weights[k] for k in outside)
    result = compare(
        "binomial", **COIN, null=0.4, prior=prior, alternative=alternative, interval=(0.35, 0.5)
    )
    assert result.point_null.bayes_factor_01 == close(joint[1] / weights[1] / spread)


def test_a_point_alternative_gives_the_likelihood_ratio():
    result = compare("binomial", **COIN, point_prior="point(3/4)")
    assert result.point_null.bayes_factor_10 == close(1.5**9 * 0.5**3)


def test_a_prior_far_from_the_data_loses_no_digits():
    result = compare("normal", estimate=-5000, se=1, null=2, prior="uniform(1, 3)", digits=20)
    with mpmath.workdps(40):
        tail = [mpmath.ncdf(-5000 - x) for x in (1, 2, 3)]
        expected = 2 * (tail[1] - tail[2]) / (tail[0] - tail[2])
        assert abs(result.posterior_probability / expected - 1) < 1e-20


def test_a_quintillion_trials():
    n = 10**18
    result = compare("binomial", successes=n // 2 + 10**9, trials=n)
    assert result.p_value == close(2 * stats.norm.sf(2), 1e-8)
    assert result.point_null.bayes_factor_01 == close(2e9 * stats.norm.pdf(2), 1e-8)
    assert format_digits(compare("binomial", successes=n, trials=n).p_value, 5) == mpmath.nstr(
        mpmath.mpf(2) ** (1 - n), 5
    )


def test_quadrature_finds_a_sharp_peak():
    n = 10**18
    result = compare("binomial", successes=n // 2 + 10**9, trials=n, prior="normal(0.4, 0.1)")
    prior_at_peak = stats.truncnorm.pdf(0.5, -4, 6, 0.4, 0.1)
    assert result.point_null.bayes_factor_01 == close(2e9 * stats.norm.pdf(2) / prior_at_peak, 1e-7)


def test_an_irrational_estimate_that_equals_the_null():
    result = compare("normal", estimate="pi", se=1, null="pi", prior="normal(null, 1)")
    assert result.point_null.bayes_factor_01 == close(2**0.5)


def test_a_bayes_factor_of_exactly_one():
    rational = compare("binomial", successes=1, trials=1)
    assert rational.point_null.log_bayes_factor_10 == 0
    assert not rational.notes
    through_pi = compare("binomial", successes=1, trials=1, prior="beta(1/2, 1/2)")
    assert through_pi.point_null.log_bayes_factor_10 == 0
    assert "within" in through_pi.notes[0]


def test_a_prior_that_is_cut_to_the_range_says_so():
    result = compare("binomial", **COIN, prior="normal(0, 1)", point_prior="gamma(1, 1)", digits=3)
    assert [note.partition(" is cut")[0] for note in result.notes] == [
        "The prior",
        "The point prior",
    ]


def test_a_prior_on_one_side_of_the_null():
    result = compare("binomial", **COIN, prior="uniform(0.1, 0.3)", alternative="greater")
    assert (result.posterior_probability, result.point_null) == (1, None)
    assert "no weight to the alternative" in result.notes[0]
    assert "whatever the data" in result.notes[1]


@pytest.mark.parametrize(
    ("model", "inputs"),
    [
        ("two-means", lambda u: {"means": (5 * u, 3 * u), "sds": (u, 2 * u), "sizes": (9, 14)}),
        ("exponential", lambda u: {"total": 40 * u, "size": 9}),
        ("poisson", lambda u: {"total": 14, "size": 3 / u}),
    ],
)
def test_a_change_of_unit_changes_no_probability(model, inputs):
    first, second = (
        compare(model, **inputs(unit), null=3 * unit) for unit in (Fraction(1), Fraction(1000, 7))
    )
    assert first.p_value == close(second.p_value, 1e-15)
    assert first.posterior_probability == close(second.posterior_probability, 1e-15)
    assert first.point_null.bayes_factor_01 == close(second.point_null.bayes_factor_01, 1e-15)


@pytest.mark.parametrize(
    ("model", "inputs", "prior", "point_prior"),
    [
        ("binomial", COIN, "beta(1, 1)", "beta(1, 1)"),
        ("binomial", {**COIN, "prior": "flat"}, "flat", "flat"),
        ("binomial", {**COIN, "prior": " Beta (0,0)"}, "beta(0, 0)", None),
        ("normal", {"estimate": 1, "se": 1}, "flat", None),
        ("poisson", {"total": 3, "size": 2, "null": 4}, "gamma(1/2, 0)", "gamma(1, 1/4)"),
        (
            "exponential",
            {"total": 3, "size": 2, "null": 4, "prior": "inverse_gamma(0, null)"},
            "inverse-gamma(0, 4)",
            "inverse-gamma(2, 4)",
        ),
        ("two-means", {**GROUPS, "sds": (2, 2), "null": 1, "method": "z"}, "flat", "normal(1, 2)"),
        ("two-means", GROUPS, "flat", "cauchy(0, sqrt(2)/2)"),
        ("two-means", {**GROUPS, "sds": (2, 2), "interval": (-1, 1)}, "flat", "cauchy(0, sqrt(2))"),
        ("two-proportions", {"successes": (8, 9), "trials": (20, 30)}, "beta(1, 1)", "beta(1, 1)"),
        (
            "two-proportions",
            {"successes": (8, 9), "trials": (20, 30), "method": "wald"},
            "flat",
            "uniform(-1, 1)",
        ),
    ],
)
def test_the_priors_used_are_named(model, inputs, prior, point_prior):
    result = compare(model, **inputs).to_json()
    assert result["prior"] == prior
    assert (result["point_null"] or {}).get("prior") == point_prior


@pytest.mark.parametrize(("p", "bound"), [(0.05, 0.40716223010650577), (0.37, 1), ("exp(-1)", 1)])
def test_the_bound_on_the_bayes_factor(p, bound):
    assert bayes_factor_bound(p) == close(bound, 1e-15)


@pytest.mark.parametrize("statistic", [-2.4, 0, 40])
def test_one_sided_t_factors_average_to_the_two_sided(statistic):
    both, greater, less = (
        compare("t", statistic=statistic, size=12, size2=9, alternative=a) for a in ALTERNATIVES
    )
    up, down = greater.point_null.bayes_factor_10, less.point_null.bayes_factor_10
    assert (up + down) / 2 == close(both.point_null.bayes_factor_10, 1e-14)
    assert greater.posterior_probability == close(down / (up + down), 1e-14)
    assert greater.p_value == close(stats.t.sf(statistic, 19))


def test_the_sign_of_t_decides_the_side():
    # Student's sleep data, on which the effect is negative.
    sleep = {"statistic": "-sqrt(56169/3404)", "size": 10}
    assert compare("t", **sleep, alternative="less").point_null.bayes_factor_10 == close(
        34.416935971
    )


def test_a_huge_t_does_not_overflow():
    result = compare("t", statistic=1000, size=100, size2=100)
    assert result.point_null.to_json()["bayes_factor_10"] == "1.24013249142898e+363"


def test_t_with_another_null_and_prior():
    def likelihood(effect):
        return stats.nct.pdf(2.1, 15, 4 * effect)

    (below, above), _ = by_quadrature(likelihood, lambda x: 1, (-1, 0.2, 2), 0.2)
    result = compare(
        "t", statistic=2.1, size=16, null=0.2, prior="uniform(-1, 2)", alternative="greater"
    )
    assert result.p_value == close(stats.nct.sf(2.1, 15, 0.8))
    assert result.posterior_probability == close(below / (below + above))
    assert result.point_null.bayes_factor_10 == close(above / 1.8)


@pytest.mark.skipif(not CASES.exists(), reason="the published cases are not beside the checkout")
@pytest.mark.slow
def test_published_bayes_factors():
    for case in json.loads(CASES.read_text()):
        given = case["args"]
        if case["kind"] == "binomial_point_null":
            value = compare(
                "binomial",
                successes=given["y"],
                trials=given["n"],
                null=given["theta0"],
                prior=f"beta({given['a']}, {given['b']})",
                digits=30,
            ).point_null.bayes_factor_01
        elif case["kind"] == "jzs":
            value = compare(
                "t",
                statistic=given["t"],
                size=given["n1"],
                size2=given["n2"],
                prior=f"cauchy(0, {given['r']})",
                alternative=given["alternative"],
                digits=30,
            ).point_null.bayes_factor_10
        elif case["kind"] == "sbb":
            value = bayes_factor_bound(given["p"], 30)
        else:
            continue
        assert format_digits(value, 30) == case["value"], case["id"]


FIRST, SECOND = [5.1, 4.9, 6.2, 5.8, 7.3], [4.2, 3.9, 5.5]
LONG = pd.DataFrame({"x": FIRST + SECOND, "arm": list("aaaaabbb")})


@pytest.mark.parametrize(
    ("model", "raw", "summary"),
    [
        ("binomial", {"data": ["yes", "no", "yes"]}, {"successes": 2, "trials": 3}),
        ("binomial", {"data": ["Yes", 1, True, "0", np.False_]}, {"successes": 3, "trials": 5}),
        ("negative-binomial", {"data": np.array([1, 0, 1, 0])}, {"successes": 2, "failures": 2}),
        ("poisson", {"data": pd.Series([3, 0, 4])}, {"total": 7, "size": 3}),
        ("exponential", {"data": [0.1, 0.2]}, {"total": "0.3", "size": 2}),
        ("normal", {"data": [1, 2, 4, 5], "sd": 3}, {"estimate": 3, "se": 1.5}),
        (
            "two-proportions",
            {"data": ([1, 0, 1], [0, 1])},
            {"successes": (2, 1), "trials": (3, 2)},
        ),
    ],
)
def test_raw_observations_give_what_their_summaries_give(model, raw, summary):
    assert compare(model, **raw, null=0.4).to_json() | {"notes": None} == compare(
        model, **summary, null=0.4
    ).to_json() | {"notes": None}


@pytest.mark.parametrize(
    ("model", "inputs", "test"),
    [
        ("two-means", {"data": (FIRST, SECOND)}, stats.ttest_ind(FIRST, SECOND, equal_var=False)),
        (
            "two-means",
            {"data": LONG, "column": "x", "group": "arm", "groups": ("b", "a"), "pooled": True},
            stats.ttest_ind(SECOND, FIRST),
        ),
        ("t", {"data": LONG, "column": "x", "group": "arm"}, stats.ttest_ind(FIRST, SECOND)),
        ("t", {"data": FIRST, "against": 6}, stats.ttest_1samp(FIRST, 6)),
        ("normal", {"data": FIRST, "null": 6}, stats.ttest_1samp(FIRST, 6)),
        ("t", {"data": (FIRST[:3], SECOND), "paired": True}, stats.ttest_rel(FIRST[:3], SECOND)),
    ],
)
def test_t_tests_on_raw_observations(model, inputs, test):
    result = compare(model, **inputs)
    assert (result["statistic"], result["df"], result.p_value) == tuple(
        map(close, (test.statistic, test.df, test.pvalue))
    )


@pytest.mark.parametrize(
    ("model", "inputs", "message"),
    [
        ("binomal", COIN, "did you mean 'binomial'"),
        ("binomial", {"sucesses": 9}, "did you mean 'successes'"),
        ("binomial", {}, "give successes and trials"),
        ("binomial", {"successes": 9}, "trials is missing"),
        ("binomial", {"successes": 13, "trials": 12}, "13 successes in 12 trials"),
        ("binomial", {"successes": 2.5, "trials": 12}, "whole number"),
        ("binomial", {"successes": True, "trials": 12}, "not bool"),
        ("binomial", {"successes": 1, "trials": "1e31"}, "limit"),
        ("binomial", {"successes": 1, "trials": "9^9^9^9"}, "limit"),
        ("binomial", {**COIN, "null": 1.5}, "between 0 and 1"),
        ("binomial", {**COIN, "null": float("nan")}, "not a number"),
        ("binomial", {**COIN, "null": "x/x"}, "the null"),
        ("binomial", {**COIN, "null": "sqrt(-1)"}, "the null"),
        ("binomial", {**COIN, "digits": 0}, "digits"),
        ("binomial", {**COIN, "point_mass": 1}, "point mass"),
        ("binomial", {**COIN, "alternative": "bigger"}, "unknown alternative"),
        ("binomial", {**COIN, "data": [1]}, "not both"),
        ("binomial", {**COIN, "prior": "beta(1)"}, r"beta\(a, b\)"),
        ("binomial", {**COIN, "prior": "beta(-1, 1)"}, "0 or more"),
        ("binomial", {**COIN, "prior": "beta(1, 1"}, "cannot read the prior"),
        ("binomial", {**COIN, "prior": "uniform(2, 3)"}, "no weight"),
        ("binomial", {**COIN, "prior": "point(0.3)"}, "only be the point prior"),
        ("binomial", {**COIN, "point_prior": "beta(0, 1)"}, "must be proper"),
        ("binomial", {**COIN, "point_prior": "point(2)"}, "no weight"),
        ("binomial", {**COIN, "interval": (0.6, 0.7)}, "must contain the null"),
        ("binomial", {**COIN, "interval": (0.6, 0.4)}, "low end must be below"),
        ("binomial", {**COIN, "interval": (0.4, 0.6), "point_prior": "point(0.7)"}, "spread over"),
        ("binomial", {"data": ["yes", "maybe"]}, "row 2.*'maybe' is not a number"),
        ("binomial", {**COIN, "column": "x"}, "no data are given"),
        ("normal", {"data": [3]}, "has one value"),
        ("normal", {"data": [3, 3]}, "do not vary"),
        ("normal", {"estimate": 1, "se": 1, "sd": 1}, "sd goes with raw data"),
        ("two-means", {"data": LONG[:4], "column": "x", "group": "arm"}, "two groups are needed"),
        ("t", {"statistic": 2, "size": 9, "against": 1}, "against goes with raw data"),
        ("binomial", {**COIN, "interval": (0, 1)}, "no weight to the alternative"),
        ("binomial", {"successes": 0, "trials": 5, "method": "wald"}, "Wald"),
        ("binomial", {"successes": 0, "trials": 5, "prior": "beta(0, 1)"}, "improper.*θ = 0"),
        ("binomial", {"successes": 5, "trials": 5, "prior": "beta(1, 0)"}, "improper.*θ = 1"),
        ("negative-binomial", {"successes": 5, "failures": 0}, "1 or more"),
        ("poisson", {"total": 3, "size": 2}, "null is missing"),
        ("poisson", {**RATE, "total": 0, "prior": "gamma(0, 0)"}, "improper"),
        ("exponential", {**RATE, "size": 1, "prior": "flat"}, "improper.*θ = oo"),
        ("normal", {"estimate": 1, "se": 0}, "se must be positive"),
        ("normal", {"estimate": "oo", "se": 1}, "finite"),
        ("normal", {"estimate": 1, "se": 1, "prior": "gamma(0, 1)"}, "improper"),
        ("normal", {"estimate": 1, "se": 1, "prior": "normal(0, 0)"}, "sd must be positive"),
        ("normal", {"estimate": 1, "se": 1, "interval": (-1, 1)}, "proper prior"),
        ("two-means", {**GROUPS, "prior": "gamma(30, 0)"}, "improper"),
        ("two-means", {**GROUPS, "sds": (0, 0)}, "both standard deviations"),
        ("two-means", {**GROUPS, "means": 3}, "two values"),
        ("two-means", {"data": LONG, "column": "x"}, "group column"),
        (
            "two-proportions",
            {"successes": (0, 5), "trials": (5, 5), "method": "wald"},
            "variance is 0",
        ),
        ("binomial", {"successes": 1, "trials": "1.000"}, "1 or 1000"),
        ("binomial", {"successes": "2,82", "trials": 300}, "successes"),
        ("binomial", {**COIN, "confidence": 95}, "such as 0.95"),
        ("binomial", {**COIN, "method": "score", "two_sided": "likelihood"}, "exact tests"),
        ("t", {"statistic": 2, "df": 0}, "df must be positive"),
        ("t", {"statistic": 2, "df": 9, "size": 9}, "8 degrees of freedom"),
        ("t", {"statistic": 2, "df": 9, "prior": "flat"}, "needs the size"),
        ("t", {"data": LONG, "column": "x", "group": "arm", "paired": True}, "side by side"),
        ("t", {"data": (FIRST, SECOND), "paired": True}, "3 and 5 rows"),
        ("t", {"statistic": 2, "size": 1}, "2 or more"),
        ("t", {"statistic": 2, "size": 9, "prior": "inverse-gamma(0, 0)"}, "improper"),
        ("t", {"data": [2, 2]}, "do not vary"),
        ("random-intercept", {"data": LONG}, "response is missing"),
    ],
)
def test_bad_input_names_its_cause(model, inputs, message):
    with pytest.raises(InputError, match=message):
        compare(model, **inputs)


@pytest.mark.parametrize("typed", ["28,298", "28 298", "28_298", "28\u202f298"])
def test_a_count_may_be_typed_in_thousands(typed):
    assert compare("binomial", successes=typed, trials="56,099").data.startswith(
        "28,298 successes in 56,099"
    )


def test_degrees_of_freedom_give_a_p_value_alone():
    result = compare("t", statistic=2.05, df=17.3)
    assert result.p_value == close(2 * stats.t.sf(2.05, 17.3))
    assert result.to_json()["posterior_probability"] is result.point_null is None
    assert "Posterior" not in result.render(worked=True)


def test_numbers_of_every_type_are_exact():
    results = {
        compare("binomial", successes=y, trials=12, null=null, prior=prior, digits=40).p_value
        for y, null, prior in [
            (9, 0.1, "beta(1,1)"),
            ("9", "1/10", Beta(1, 1)),
            (np.int64(9), Fraction(1, 10), None),
            (sp.Integer(9), sp.Rational(1, 10), Beta(1.0, 1)),
            (9.0, "sqrt(1e-2)", None),
        ]
    }
    assert len(results) == 1


def test_a_result_is_frozen_and_can_be_pickled():
    result = compare("two-means", **GROUPS, method="z", prior="normal(0, 3)")
    assert type(result.p_value) is mpmath.mpf
    assert pickle.loads(pickle.dumps(result)) == result
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.p_value = 0


@pytest.mark.slow
def test_threads_give_the_digits_of_one():
    def run(digits):
        return compare("binomial", **BIRTHS, prior="beta(1/3, 1/3)", digits=digits).to_json()

    wanted = [5, 200, 30, 90] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, wanted)) == [run(digits) for digits in wanted]


@pytest.mark.parametrize(("null", "significant"), [("1/20", True), ("1/20 + 10^-40", False)])
def test_a_p_value_of_five_per_cent_is_significant(null, significant):
    # After one success in one trial, the p-value is the null itself.
    result = compare("binomial", successes=1, trials=1, null=null, alternative="greater")
    assert result.is_significant() == significant


def test_a_thread_that_waits_for_the_arithmetic_does_not_block_its_holder():
    waiting, own = (compare("binomial", successes=y, trials=12) for y in (3, 12))
    other = threading.Thread(target=lambda: waiting.p_value, daemon=True)
    with working_precision(64):
        other.start()
        other.join(0.05)
        assert own.p_value == 2 / 2**12
    other.join()


def test_jeffreys_prior_is_spelt_out():
    with pytest.raises(InputError, match=r"beta\(1/2,1/2\) for binomial"):
        compare("binomial", successes=9, trials=12, prior="Jeffreys")
