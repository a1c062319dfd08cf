"""Densities and tails against SciPy's, and posteriors however their kernels are written."""

import pytest
import sympy as sp
from scipy import stats

from lindley_sym import Undecided, evaluate
from lindley_sym.models import distributions as d
from lindley_sym.models.point_null import (
    bayes_factor_01,
    marginal_likelihood,
    point_null_probability,
)
from lindley_sym.models.posterior import posterior, recognise
from lindley_sym.symbolic.functions import variables

R = sp.Rational
theta, n, y, a, b, s, m = variables("theta n y a b s m")

FAMILIES = [
    (d.Binomial(12, R(3, 10)), stats.binom(12, 0.3), 5),
    (d.NegativeBinomial(3, R(1, 4)), stats.nbinom(3, 0.75), 2),
    (d.Poisson(R(7, 2)), stats.poisson(3.5), 6),
    (d.Normal(1, 3), stats.norm(1, 3), R(5, 2)),
    (d.Student(R(7, 2), 1, 2), stats.t(3.5, 1, 2), -R(3, 2)),
    (d.Cauchy(1, 2), stats.cauchy(1, 2), 7),
    (d.Beta(R(5, 2), 4), stats.beta(2.5, 4), R(3, 10)),
    (d.Gamma(R(5, 2), 4), stats.gamma(2.5, scale=0.25), R(3, 10)),
    (d.InverseGamma(R(5, 2), 4), stats.invgamma(2.5, scale=4), R(13, 10)),
    (d.Uniform(-1, 4), stats.uniform(-1, 5), R(3, 10)),
    (d.Truncated(d.Normal(0, 1), -1, 2), stats.truncnorm(-1, 2), R(3, 10)),
]


@pytest.mark.parametrize(("ours", "theirs", "x"), FAMILIES, ids=[str(row[0]) for row in FAMILIES])
def test_density_and_tails(ours, theirs, x):
    x, point = sp.S(x), float(x)
    counts = isinstance(ours, d.Count)
    expected = {
        ours.density: theirs.pmf(point) if counts else theirs.pdf(point),
        ours.cdf: theirs.cdf(point),
        ours.sf: theirs.sf(point),
        ours.at_least: theirs.sf(point - counts),
    }
    for method, value in expected.items():
        assert float(evaluate(method(x))) == pytest.approx(value, rel=1e-12)
    for from_above in (False, True):
        step = 1 if counts else R(1, 5)
        mass = theirs.cdf(float(x + step)) - theirs.cdf(point)
        assert float(evaluate(ours.between(x, x + step, from_above))) == pytest.approx(mass)


def test_a_point_mass_is_inside_both_of_its_tails_and_no_data_move_it():
    point = d.PointMass(2)
    assert (point.cdf(2), point.at_least(2), point.sf(2), point.cdf(1)) == (1, 1, 0, 0)
    assert posterior(d.Normal(theta, s).density(y), point, theta) == point


@pytest.mark.parametrize(
    ("likelihood", "prior", "expected"),
    [
        (d.Binomial(n, theta), d.Beta(a, b), d.Beta(y + a, n - y + b)),
        (d.Binomial(n, theta), d.Flat(), d.Beta(y + 1, n - y + 1)),
        (d.Binomial(n, theta), d.Uniform(a, b), d.Truncated(d.Beta(y + 1, n - y + 1), a, b)),
        (d.NegativeBinomial(n, theta), d.Beta(a, b), d.Beta(y + a, n + b)),
        (d.Poisson(n * theta), d.Gamma(a, b), d.Gamma(a + y, b + n)),
        (d.Poisson(n * theta), d.InverseGamma(a, 0), d.Gamma(y - a, n)),
        (d.Gamma(n, 1 / theta), d.InverseGamma(a, b), d.InverseGamma(a + n, b + y)),
        (d.Gamma(n, theta), d.Gamma(a, b), d.Gamma(a + n, b + y)),
        (d.Normal(theta, s), d.Flat(), d.Normal(y, s)),
        (
            d.Normal(theta, s),
            d.Normal(m, b),
            d.Normal((m * s**2 + y * b**2) / (s**2 + b**2), b * s / sp.sqrt(s**2 + b**2)),
        ),
        (d.Student(n, theta, s), d.Flat(), d.Student(n, y, s)),
    ],
    ids=str,
)
def test_posteriors_are_the_textbook_ones(likelihood, prior, expected):
    assert posterior(likelihood.density(y), prior, theta) == expected


@pytest.mark.parametrize(
    ("kernel", "support", "expected"),
    [
        ((theta / (1 - theta)) ** y * (1 - theta) ** n, (0, 1), d.Beta(y + 1, n - y + 1)),
        (sp.exp(y * sp.log(theta) - n * theta), (0, sp.oo), d.Gamma(y + 1, n)),
        (theta * 2**-theta, (0, sp.oo), d.Gamma(2, sp.log(2))),
        (sp.exp(3 * theta) / sp.sqrt(sp.exp(theta**2)), d.REAL_LINE, d.Normal(3, 1)),
        (7 / (theta**2 - 2 * theta + 5), d.REAL_LINE, d.Cauchy(1, 2)),
        (sp.exp(-theta), (0, 1), d.Truncated(d.Gamma(1, 1), 0, 1)),
        (a, (2, 3), d.Uniform(2, 3)),
        (a, d.REAL_LINE, None),
        (sp.exp(theta**2), d.REAL_LINE, None),
        (sp.exp(-(theta**4)), d.REAL_LINE, None),
        (theta**y * sp.exp(-theta), d.REAL_LINE, None),
        (sp.exp(-sp.exp(theta)), d.REAL_LINE, None),
    ],
    ids=str,
)
def test_recognition_does_not_depend_on_how_a_kernel_is_written(kernel, support, expected):
    assert recognise(kernel, theta, support) == expected


def test_a_posterior_with_no_name_is_not_given_one():
    with pytest.raises(Undecided, match="no named family"):
        posterior(d.Normal(theta, s).density(y), d.Cauchy(0, 1), theta)


def test_point_null_expressions():
    coin, values = d.Binomial(n, theta).density(y), {n: 10, y: 3, a: 2, b: 5}
    spread = stats.betabinom.pmf(3, 10, 2, 5)
    at_null = stats.binom.pmf(3, 10, 0.4)
    for formula, expected in {
        marginal_likelihood(coin, d.Beta(a, b), theta): spread,
        bayes_factor_01(coin, d.Beta(a, b), theta, R(2, 5)): at_null / spread,
        point_null_probability(coin, d.Beta(a, b), theta, R(2, 5), R(1, 4)): at_null
        / (at_null + 3 * spread),
    }.items():
        assert float(evaluate(formula, values=values)) == pytest.approx(expected, rel=1e-12)
