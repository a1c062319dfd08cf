from fractions import Fraction
from math import comb

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import stats

from lindley_sym import InputError, Undecided, lambdify, prove
from lindley_sym.numerics.evaluate import Undefined

m = mpmath.mp.clone()
m.dps = 80
x, a = sp.symbols("x a")


def test_every_digit_is_right_through_cancellation():
    value = lambdify(x, (sp.exp(x) - 1 - x) / x**2, "mpmath", digits=60)(1e-40)
    assert type(value) is mpmath.mpf
    assert abs(m.mpf(value) - 0.5 - m.mpf("1e-40") / 6) < 1e-60


def test_the_incomplete_beta_function_stays_regularised():
    assert abs(lambdify(x, sp.betainc_regularized(2, 3, 0, x))(0.5) - 0.6875) < 1e-16


def test_digits_come_from_the_call_or_from_mpmath():
    root = lambdify("x", "sqrt(x)")
    assert abs(m.mpf(root(2, digits=70)) - m.sqrt(2)) < 1e-70
    with mpmath.workdps(70):
        assert abs(m.mpf(root(2)) - m.sqrt(2)) < 1e-70
    assert abs(m.mpf(root(np.array([2, 3]), digits=70)[1]) - m.sqrt(3)) < 1e-70


def test_sympys_calling_convention():
    f = lambdify([x, a], (x + a, x * a, 7))
    assert f(2, a=3) == (5, 6, 7)
    total, _, constant = f(np.arange(3)[:, None], [1, 2])
    assert total.tolist() == [[1, 2], [2, 3], [3, 4]]
    assert constant.shape == (3, 2)
    assert isinstance(lambdify(x, x**2, "numpy")(3), float)


@pytest.mark.parametrize(
    "call",
    [
        lambda: lambdify(x, x + a),
        lambda: lambdify([x, x], x),
        lambda: lambdify(x, x, "jax"),
        lambda: lambdify(x, x)(1, 2),
        lambda: lambdify(x, x)(None),
        lambda: lambdify(x, 1 / x)(0),
        lambda: lambdify([x, a], x + a)([1, 2], [1, 2, 3]),
    ],
)
def test_bad_calls(call):
    with pytest.raises(InputError):
        call()


@pytest.mark.parametrize(
    "formula",
    [
        "-x/(1 - 3*x) - x^2",
        "2*normal_sf(abs(x - 1)) + student_cdf(x, 3) + gamma_sf(x, 5/2)",
        "beta_sf(x/10^9, 2, 10^9) + beta_sf(x/10, 2, 3) + beta_cdf(x/10, 1/2, 3)",
        "gamma(1000*x + 1/2)/gamma(1000*x)",
        "gamma(10^15*x + 1/2)/gamma(10^15*x)",
        "sqrt(gamma(100*x + 200))/gamma(50*x + 100)/2^(50*x)",
        "gamma(-x)*(-x)^3",
        "x*gamma(-x)^2",
        "x*exp(-1000) + x/10^4 * 2^(-2000) + 1",
        "binomial(10^18*x, 2) + binomial(-3, floor(x))",
        "x^2000*exp(-1000*x)*1000^2000/gamma(2000)",
        "(x/10)^999*(1 - x/10)^1999/beta(1000, 2000)",
        "log(normal_sf(100*x)) + log(gamma(1000*x))",
        "log(1 + x/10^20)",
        "max(x, 2) + digamma(x) + Derivative(x^x, x)",
        "Sum(x^k/k!, (k, 0, floor(x)))",
        "Integral(exp(-t^2), (t, 0, x))",
    ],
)
def test_arrays_agree_with_the_certified_values(formula):
    f, points = lambdify("x", formula), np.array([1.25, 2.5, 3.75])
    np.testing.assert_allclose(f(points), [float(f(point)) for point in points], rtol=1e-10)


@pytest.mark.parametrize(("n", "theta"), [(12, 0.3), (56099, 0.5), (200, 0.0), (200, 1.0)])
def test_a_binomial_mass_does_not_overflow(n, theta):
    mass = lambdify("y n θ", "binomial(n, y) * θ^y * (1 - θ)^(n - y)")
    y = np.arange(n + 1)
    np.testing.assert_allclose(mass(y, n, theta), stats.binom.pmf(y, n, theta), 1e-9, 1e-290)


def test_outside_the_domain_an_array_holds_nan():
    for formula in ("log(x)", "log(x*exp(x))", "x^(1/3)", "beta(x, 2)", "beta_cdf(x, 1, 1)"):
        assert np.isnan(lambdify("x", formula)([-0.5, 0.5])).tolist() == [True, False]


GRID = [-np.inf, -2, -1, -0.5, 0, 0.5, 1, 2, np.inf]


@pytest.mark.parametrize(
    "formula",
    [
        *("gamma_cdf(x, a)", "gamma_sf(x, a)", "beta_cdf(1/2, x, a)", "beta_sf(x, a, 1)"),
        *("student_cdf(x, a)", "1/gamma(x) + 1", "1/gamma(0) + x", "x/gamma(0)/gamma(a)"),
        *("1/(1/x)", "a/(1/x)", "exp(-1/x^2)", "atan(a/x)", "exp(log(x))", "1/log(1 + x)"),
        *("x^a", "log(x)^0", "1^log(x)", "log(x)^a", "x^a*a^x", "exp(x)*x^(-5)*exp(a)"),
        *("binomial(x, a)", "1/binomial(x, a)", "1/beta(x, a)", "1/factorial(x)", "0*log(x)"),
        *("1/loggamma(x)", "polygamma(a, x)", "1/digamma(x)", "log(x*exp(a))", "min(1/x, a)"),
        *("gamma(200*x)/gamma(200*a)", "Sum(1/k, (k, x, a))", "Derivative(log(x), x)", "x + oo*a"),
        *("1/(1 + exp(1000*x))*exp(1000*x)", "log(gamma_sf(1000*x, 2))", "1/(1/exp(-1000*x) + a)"),
    ],
)
def test_an_array_holds_nan_exactly_where_the_formula_is_undefined(formula):
    f = lambdify("x a", formula)

    def certified(*point):
        try:
            return float(f(*point))
        except (Undefined, Undecided):
            return np.nan

    points = np.meshgrid(GRID, GRID) if "Sum" not in formula else np.meshgrid(*[GRID[1:-1]] * 2)
    with np.errstate(all="ignore"):
        expected = np.vectorize(certified)(*points)
    np.testing.assert_allclose(f(*points), expected, rtol=1e-10, atol=1e-300)


def test_a_limit_does_not_stand_in_for_a_missing_value():
    assert np.isnan(lambdify("a", "gamma_cdf(1, a)")([0])).all()
    assert np.isnan(lambdify("a", "beta_cdf(1/2, a, 1)")([0])).all()
    assert np.isnan(lambdify("a", "1/gamma(a) + 1")([0])).all()


@pytest.mark.slow
def test_a_proof_is_evaluated_within_its_assumptions():
    tail = lambdify("theta y n", prove("binomial-tail"), digits=40)
    exact = sum(
        comb(12, k) * Fraction(1, 3) ** k * Fraction(2, 3) ** (12 - k) for k in range(9, 13)
    )
    assert abs(m.mpf(tail("1/3", 9, 12)) * exact.denominator / exact.numerator - 1) < 1e-40
    for args in [(0.5, 13, 12), (0.5, 8.5, 12), (1.5, 9, 12), (0.5, [9, 13], 12)]:
        with pytest.raises(InputError, match="outside the assumption"):
            tail(*args, digits=15)


def test_a_closed_form_is_found_inside_the_proof():
    limit = lambdify("theta0 y n", prove("binomial-limit"))
    assert float(limit(0.5, 5 * 10**7, 10**8)) == pytest.approx(
        stats.binom.sf(5 * 10**7 - 1, 10**8, 0.5), rel=1e-10
    )
