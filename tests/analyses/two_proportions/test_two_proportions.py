"""Two proportions against SciPy's tests, exact sums and plain quadrature."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from lindley_sym import InputError, compare

TABLES = [(0, 10, 100, 10_000), (5, 5, 1, 5), (0, 10, 10, 10), (7, 10, 2, 10), (0, 4, 0, 9)]


def run(y1, n1, y2, n2, **settings):
    return compare("two-proportions", successes=(y1, y2), trials=(n1, n2), **settings)


def close(value, rel=1e-9):
    return pytest.approx(float(value), rel=rel, abs=0)


def below(first, second, d=0.0):
    """P(first − second ≤ d)."""
    kinks = [abs(d), 1 - abs(d)] if d else None
    return integrate.quad(
        lambda p: second.pdf(p) * first.cdf(p + d), 0, 1, points=kinks, epsabs=0, epsrel=1e-8
    )[0]


@pytest.mark.parametrize("table", [*TABLES, (81, 744, 298, 3055)])
def test_fishers_test_is_scipys(table):
    y1, n1, y2, n2 = table
    cells = [[y1, n1 - y1], [y2, n2 - y2]]
    tails = {side: stats.fisher_exact(cells, side).pvalue for side in ("greater", "less")}
    for side, tail in tails.items():
        assert run(*table, alternative=side).p_value == close(tail)
    assert run(*table).p_value == close(min(1, 2 * min(tails.values())))
    assert run(*table, two_sided="likelihood").p_value == close(stats.fisher_exact(cells).pvalue)


def test_fishers_test_to_sixty_digits():
    ways = sum(math.comb(300, k) * math.comb(400, 250 - k) for k in range(130, 251))
    found = run(130, 300, 120, 400, alternative="greater", digits=60).to_json(only=["p_value"])
    assert abs(Fraction(found["p_value"]) * math.comb(700, 250) / ways - 1) < Fraction(1, 10**59)


@pytest.mark.parametrize("size", [10**7, 10**12])
def test_huge_counts_agree_with_the_normal_limit(size):
    lead = round(math.sqrt(2 * size))
    result = run(size // 2 + lead, size, size // 2, size)
    z = lead / math.sqrt(size / 2)
    assert result.p_value == close(2 * stats.norm.sf(z), 10 / math.sqrt(size))
    assert result.posterior_probability == close(2 * stats.norm.sf(z), 1e-5)


@pytest.mark.parametrize(("a", "b"), [(1, 1), (0.5, 0.5), (2.5, 4)])
@pytest.mark.parametrize("table", TABLES[1:4])
def test_the_posterior_and_the_bayes_factor_are_exact(table, a, b):
    y1, n1, y2, n2 = table
    shapes = (y1 + a, n1 - y1 + b), (y2 + a, n2 - y2 + b)
    null = below(*(stats.beta(*each) for each in shapes))
    separate = sum(special.betaln(*each) for each in shapes) - special.betaln(a, b)
    factor = math.exp(separate - special.betaln(y1 + y2 + a, n1 + n2 - y1 - y2 + b))
    greater = run(*table, prior=f"beta({a}, {b})", alternative="greater")
    assert greater.posterior_probability == close(null, 1e-6)
    assert run(*table, prior=f"beta({a}, {b})").point_null.bayes_factor_10 == close(factor)
    if null < 0.5:
        assert greater.point_null.bayes_factor_10 == close(2 * factor * (1 - null), 1e-6)


@pytest.mark.parametrize("y1", range(29, 38))
def test_a_p_value_and_a_posterior_that_share_a_sum(y1):
    result = run(y1, 70, 20, 65, alternative="greater")
    assert result.p_value == close(stats.hypergeom.sf(y1 - 1, 135, 70, y1 + 20))
    posterior = below(stats.beta(y1 + 1, 71 - y1), stats.beta(21, 46))
    assert result.posterior_probability == close(posterior, 1e-6)


def test_the_score_test_is_pearsons():
    pearson = stats.chi2_contingency([[45, 55], [30, 70]], correction=False).pvalue
    assert run(45, 100, 30, 100, method="score").p_value == close(pearson)


@pytest.mark.parametrize("null", [0.3, -0.25])
@pytest.mark.parametrize("table", [(40, 50, 6, 60), (0, 10, 3, 12), (5, 5, 1, 5), (0, 4, 0, 9)])
def test_another_null_gets_the_score_test_and_the_exact_posterior(table, null):
    y1, n1, y2, n2 = table
    room = max(0, -null), min(1, 1 - null)

    def likelihood(p):
        return stats.binom.pmf(y1, n1, np.clip(p + null, 0, 1)) * stats.binom.pmf(y2, n2, p)

    best = optimize.minimize_scalar(lambda p: -likelihood(p), bounds=room, options={"xatol": 1e-10})
    first, second = best.x + null, best.x
    variance = first * (1 - first) / n1 + second * (1 - second) / n2
    result = run(*table, null=null)
    assert result["statistic"] == close((y1 / n1 - y2 / n2 - null) / math.sqrt(variance), 1e-6)
    mass = below(stats.beta(y1 + 1, n1 - y1 + 1), stats.beta(y2 + 1, n2 - y2 + 1), null)
    assert result.posterior_probability == close(2 * min(mass, 1 - mass), 1e-6)
    average = integrate.quad(likelihood, *room, epsabs=0)[0] / (1 - abs(null))
    assert result.point_null.bayes_factor_01 == close(average * (n1 + 1) * (n2 + 1), 1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("table", [(7, 10, 2, 10), (0, 10, 3, 300)])
def test_a_prior_on_the_difference_uses_both_likelihoods(table):
    y1, n1, y2, n2 = table
    nodes, weights = np.polynomial.legendre.leggauss(200)
    nodes, weights = (nodes + 1) / 2, weights / 2

    def likelihood(theta):
        p = max(0, -theta) + (1 - abs(theta)) * nodes
        return weights @ (stats.binom.pmf(y1, n1, p + theta) * stats.binom.pmf(y2, n2, p))

    prior = stats.truncnorm(-1 / 0.3, 1 / 0.3, 0, 0.3)
    less, more = (
        weights @ [likelihood(side * x) * prior.pdf(side * x) for x in nodes] for side in (-1, 1)
    )
    result = run(*table, prior="normal(0, 0.3)", alternative="greater")
    assert result.posterior_probability == close(less / (less + more))
    assert result.point_null.bayes_factor_10 == close(2 * more / likelihood(0))


def test_two_beta_priors_are_for_the_two_proportions():
    result = run(7, 10, 2, 10, prior="beta(2, 1), beta(1, 3)", alternative="greater")
    assert result.posterior_probability == close(below(stats.beta(9, 4), stats.beta(3, 11)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"prior": "beta(0, 1)"}, "improper.*first proportion is near 0"),
        ({"method": "score"}, "a success and a failure"),
        ({"prior": "beta(1, 1), flat"}, "two beta priors"),
        ({"point_prior": "beta(1, 1), beta(2, 2)"}, "one prior for both"),
        ({"null": 1}, "between -1 and 1"),
    ],
)
def test_bad_input_names_its_cause(settings, message):
    with pytest.raises(InputError, match=message):
        run(0, 4, 0, 9, **settings)
