"""Our functions and notation, used through SymPy's own calls."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import stats

from lindley_sym import evaluate
from lindley_sym.symbolic import functions as f
from lindley_sym.symbolic.notation import Element, Limit, Named

m = mpmath.mp.clone()
m.dps = 70
x, y = sp.symbols("x y")
a, b = sp.symbols("a b", positive=True)
HALF = sp.S.Half


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (f.normal_sf(40), m.ncdf(-40)),
        (1 - f.normal_cdf(10 * sp.sqrt(2)), m.erfc(10) / 2),
        (f.beta_sf(HALF, 3, 100), m.mpf(5254) / 2**102),
        (f.gamma_cdf(sp.pi, 1) ** 2, m.expm1(-m.pi) ** 2),
        (f.chi2_sf(f.chi2_upper_quantile(sp.Rational(1, 20), 3), 3), m.mpf(1) / 20),
        (f.hyp2f1(1, 1, 2, -1), m.log(2)),
        (2 * Named(f.student_cdf(1, 1), "p", "p"), 1.5),
        (Limit(f.normal_cdf(1 + 1 / x), (x, sp.oo, "both")), m.ncdf(1)),
    ],
)
def test_evalf_and_float(expr, expected):
    assert abs(m.mpf(expr.evalf(50)._mpf_) / expected - 1) < 1e-49
    assert float(expr) == pytest.approx(float(expected), rel=1e-14, abs=0)


def test_what_has_no_value_stays_as_written():
    for expr in (f.normal_cdf(x), f.gamma_cdf(1, -1), f.normal_cdf(sp.I), f.normal_cdf(sp.nan)):
        assert expr.evalf() == expr
    assert pickle.loads(pickle.dumps(f.f_quantile(x, 1, 2))) == f.f_quantile(x, 1, 2)


def test_sympys_lambdify():
    expr = Named(f.beta_cdf(x, 2, 3), "p", "p") * f.student_upper_quantile(x, 4)
    points = np.array([0.1, 0.3])
    expected = stats.beta.cdf(points, 2, 3) * stats.t.isf(points, 4)
    for modules in (None, "numpy", "scipy"):
        np.testing.assert_allclose(sp.lambdify(x, expr, modules)(points), expected)
    assert sp.lambdify(x, expr, "math")(0.1) == pytest.approx(expected[0])
    with mpmath.workdps(50):
        assert abs(sp.lambdify(x, f.normal_sf(x), "mpmath")(60) / m.ncdf(-60) - 1) < 1e-49
    assert abs(sp.lambdify(x, f.normal_sf(x), "mpmath")(60.0) / m.ncdf(-60) - 1) < 1e-14
    assert sp.lambdify([y], sp.Sum(Element(y, x), (x, 1, 3)))([1, 2, 4]) == 7


def test_latex():
    assert sp.latex(f.beta_cdf(x, a, b) ** 2) == r"{I_{x}\left(a, b\right)}^{2}"
    assert sp.latex(f.chi2_sf(x, 3)) == r"\operatorname{chi2\_sf}\left(x, 3\right)"
    named = Named(x, r"\Pr(Y \ge #1)", "", Element(y, 1))
    assert sp.latex(Limit(named, (a, 0, "above"))) == (
        r"\lim_{a \to 0^+}\left(\Pr(Y \ge {y}_{1})\right)"
    )


@pytest.mark.parametrize(
    ("expr", "peer"),
    [
        (f.gamma_sf(a, 2 * a + 1), lambda t: stats.gamma.sf(t, 2 * t + 1)),
        (f.f_cdf(a, 3, 7), lambda t: stats.f.cdf(t, 3, 7)),
        (f.binomial_sf(2, 9, a), lambda t: stats.binom.sf(2, 9, t)),
        (f.chi2_upper_quantile(a, 3), lambda t: stats.chi2.isf(t, 3)),
    ],
)
def test_diff(expr, peer):
    slope = (peer(0.3 + 1e-6) - peer(0.3 - 1e-6)) / 2e-6
    assert float(evaluate(expr.diff(a), values={a: 0.3})) == pytest.approx(slope, rel=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("expr", "point", "expected"),
    [
        (f.normal_cdf(x), sp.oo, 1),
        (f.normal_cdf(x), -sp.oo, 0),
        (f.normal_sf(a * x + b), -sp.oo, 1),
        (x * sp.exp(x**2 / 2) * f.normal_sf(x), sp.oo, 1 / sp.sqrt(2 * sp.pi)),
        (f.student_sf(x, a), sp.oo, 0),
        (x * f.student_cdf(x, 1), -sp.oo, -1 / sp.pi),
        (f.gamma_cdf(x, a), sp.oo, 1),
        (x * (sp.exp(x) * f.gamma_sf(x, 3) / x**2 - HALF), sp.oo, 1),
        (f.gamma_cdf(x, 2) / x**2, 0, HALF),
        (f.beta_cdf(x / (1 + x), 2, 3), sp.oo, 1),
        (f.beta_cdf(HALF, 9 + x, 4 + x), 0, f.beta_cdf(HALF, 9, 4)),
        ((f.normal_cdf(x) - f.normal_cdf(-x)) / x, 0, sp.sqrt(2 / sp.pi)),
        (f.chi2_sf(x, 3) + f.f_cdf(x, 2, 5), sp.oo, 1),
        (f.poisson_cdf(3, x), sp.oo, 0),
        (f.student_sf(a, x), sp.oo, f.normal_sf(a)),
        (f.normal_quantile(HALF + x) / f.normal_quantile(HALF + 2 * x), 0, HALF),
        (Named(1 / x + f.normal_cdf(x), "p", "p"), sp.oo, 1),
    ],
)
def test_limit(expr, point, expected):
    assert sp.simplify(sp.limit(expr, x, point) - expected) == 0
    assert sp.simplify(Limit(expr, (x, point, "above")).doit() - expected) == 0


def test_a_limit_that_sympy_cannot_find_stays_as_it_is():
    for limit in (
        Limit(f.gamma_quantile(x, 1) / x, (x, 0, "above")),
        Limit(x * f.hyp2f1(1, 1, 2, -x), (x, sp.oo, "both")),
        Limit(f.gamma_cdf(x, x), (x, sp.oo, "both")),
        Limit(a / (a + b), (a, 0, "above"), (b, 0, "above")),
        Limit((-1) ** x, (x, sp.oo, "integers")),
    ):
        assert limit.doit() == limit


def test_a_limits_variable_is_bound():
    limit = Limit(f.beta_cdf(x, a + 9, b + 4), (a, 0, "above"), (b, 0, "above"))
    assert limit.subs({a: 1, x: HALF}).doit() == f.beta_cdf(HALF, 9, 4)
