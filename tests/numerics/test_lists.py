"""Formulas over lists of data, and products."""

import statistics
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import fmpq
from scipy import stats

from lindley_sym import InputError, Undecided, evaluate, lambdify
from lindley_sym.cli.main import main
from lindley_sym.numerics.evaluate import Conditions, Undefined, compiled
from lindley_sym.symbolic.claims import Claim
from lindley_sym.symbolic.notation import Each
from lindley_sym.syntax.names import variable

Y = ["5.1", 4.9, Fraction(31, 5), sp.Rational(29, 5), 6, "11/2"]
FLOATS = [5.1, 4.9, 6.2, 5.8, 6, 5.5]
SQUARES = "Sum((y[i] - Sum(y[j], (j, 1, n))/n)^2, (i, 1, n))"
CAUCHY = "Product(1/(1 + (y[i] - mu)^2), (i, 1, n))"


@pytest.mark.slow
def test_a_long_sum_of_squares_is_exact():
    y = [Fraction(k * k % 1009, 100) + 10**12 for k in range(100_000)]
    expected = statistics.pvariance(y) * len(y)
    assert compiled(SQUARES).enclose({"y": y}) == [fmpq(*expected.as_integer_ratio())]


@pytest.mark.parametrize(
    ("formula", "values", "expected"),
    [
        (SQUARES, {"y": Y}, np.var(FLOATS) * 6),
        ("Sum(y_i, (i, 1, n))", {"y": np.array(FLOATS), "n": 2}, 10),
        ("Sum(y[i]^2, (i, 1, n))", {"y": "[sqrt(2), min(3, 4)]"}, 11),
        ("Sum(y[i], (i, 1, n)) + Product(y[i], (i, 1, n))", {"y": []}, 1),
        ("Sum(Sum(y[i, j], (j, 1, m[i])), (i, 1, k))", {"y": [[1], [2, 4]], "m": [1, 2]}, 7),
        ("Product(1 - 1/k^2, (k, 2, 1000))", {}, 1001 / 2000),
        (f"Derivative({CAUCHY}, mu)", {"y": [0, 1], "mu": 0}, 0.5),
        (f"Integral({CAUCHY}, (mu, -oo, oo))", {"y": [0, 1]}, 2 * np.pi / 5),
        ("Integral(exp(-Sum(abs(y[i] - t), (i, 1, n))), (t, -oo, oo))", {"y": [0, 1]}, 2 / np.e),
        ("Limit(Sum(y[i]^p, (i, 1, n))^(1/p), p, oo)", {"y": [1, 3, 2]}, 3),
    ],
)
def test_value(formula, values, expected):
    assert float(evaluate(formula, values=values)) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    ("formula", "values", "words"),
    [
        ("y[3]", {"y": [1, 2]}, r"no y\[3\]"),
        ("y[0]", {"y": [1, 2]}, r"no y\[0\]"),
        ("y[1]", {"y": 1}, "must be a list"),
        ("y[1]", {"y": [[1]]}, "each element of y"),
        ("y[1]", {"y": [float("nan")]}, "NaN"),
        ("y[1]", {"y": [float("inf")]}, "finite"),
        ("y[1]", {}, "y has no value"),
        (sp.IndexedBase("y")[1] + sp.Symbol("y"), {"y": [1]}, "needs an index"),
        ("Sum(x[i]*y[i], (i, 1, n))", {"x": [1], "y": [1, 2]}, "x has 1 .* but y has 2"),
    ],
)
def test_bad_data_is_named_and_is_not_called_undefined(formula, values, words):
    with pytest.raises(InputError, match=words) as error:
        evaluate(formula, values=values)
    assert not isinstance(error.value, Undefined)


def test_a_product_is_defined_only_if_each_factor_is():
    with pytest.raises(Undefined):
        evaluate("Product((k - 1)/(k - 3), (k, 1, 5))")
    with pytest.raises(Undecided, match="infinitely many"):
        evaluate("Product(1 - 1/k^2, (k, 2, oo))")


def test_sympys_indexed_data_keeps_its_assumptions():
    y, i, n = sp.IndexedBase("y", positive=True), sp.Idx("i"), sp.Symbol("n", integer=True)
    mean = lambdify([y], sp.Product(y[i], (i, 1, n)) ** (1 / n), digits=30)
    assert mpmath.nstr(mean([1, 2, 32]), 30) == "4.0"
    with pytest.raises(InputError, match="outside the assumption"):
        mean([1, -2, -32])


def test_a_likelihood_is_swept_over_an_array():
    mu = np.linspace(4, 7, 5)
    expected = stats.cauchy.pdf(np.array(FLOATS)[:, None], mu).prod(axis=0) * np.pi**6
    np.testing.assert_allclose(lambdify("y mu", CAUCHY)(Y, mu), expected)
    np.testing.assert_allclose(lambdify("y mu", f"mu/{SQUARES}")(Y, mu), mu / np.var(FLOATS) / 6)
    certified = lambdify("y mu", CAUCHY, "mpmath")(Y, mu)
    np.testing.assert_allclose(certified.astype(float), expected)


def test_command(capsys):
    assert main(["eval", "Sum(y[i], (i, 1, n))/n", "--at", "y=[1,2,6]", "--digits", "2"]) == 0
    assert capsys.readouterr().out == "3.0\n"


def test_a_claim_between_two_lists_is_checked_element_by_element():
    conditions = Conditions([Claim(Each(variable("y")), "<=", Each(variable("m")))])
    conditions.require({"y": [1, 4], "m": [3, 5]})
    with pytest.raises(InputError, match="outside the assumption"):
        conditions.require({"y": [4, 1], "m": [3, 5]})
