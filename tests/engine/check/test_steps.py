"""Steps from statistics textbooks and students' slips, each with a model-labelled verdict."""

from pathlib import Path

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from written_steps import parts_of

from lindley_sym.engine.check.derivation import read_derivation
from lindley_sym.engine.check.links import decide
from lindley_sym.engine.check.refutation.counterexamples import Counterexample
from lindley_sym.engine.check.refutation.long_sums import roughly
from lindley_sym.errors import InputError
from lindley_sym.numerics.program import time_limit

pytestmark = pytest.mark.slow

LINES = [
    line
    for line in Path(__file__).with_name("steps.txt").read_text().splitlines()
    if line and not line.startswith("#")
]


def verdict(steps, assume, conditions=()):
    """The search alone, in this process."""
    with time_limit(60):
        _, (_, finding) = decide(read_derivation(steps, assume, conditions), patient=True)
    if isinstance(finding, tuple):
        return "proved"
    return "refuted" if isinstance(finding, Counterexample) else finding


@pytest.mark.parametrize("line", LINES)
def test_step(line):
    expected, _, step = line.partition("|")
    assert verdict(*parts_of(step)) == expected.strip()


def test_half_of_the_steps_are_false():
    false = sum(line.startswith("refuted") for line in LINES)
    assert len(LINES) >= 100
    assert 2 * false >= len(LINES)


x, a = sp.symbols("x a", positive=True)
n, k = sp.symbols("n k", positive=True, integer=True)
small = st.integers(-4, 4)
polynomials = st.lists(small, min_size=1, max_size=4).filter(any)
# Each of these changes a formula's value, or leaves it undefined at one point.
slips = st.sampled_from(
    [
        "({}) + 1e-60",
        "({}) - exp(-1000*a)",
        "({})*(1234*a - 567)/(1234*a - 567)",
        "({}) + abs(a - 10^40) + a - 10^40",
    ]
)
ASSUME = {"x": "positive", "a": "positive", "n": "positive integer"}


def polynomial(coefficients, variable):
    return sum(c * variable**power for power, c in enumerate(coefficients))


def both_ways(left, right, slip):
    assert verdict([str(left), str(right)], ASSUME) == "proved"
    assert verdict([str(left), slip.format(right)], ASSUME) == "refuted"


@settings(max_examples=8, deadline=None)
@given(polynomials, polynomials, slips)
def test_products_of_polynomials(first, second, slip):
    left = f"({polynomial(first, x)})*({polynomial(second, x + a)})/(1 + a)"
    both_ways(left, sp.expand(polynomial(first, x) * polynomial(second, x + a) / (1 + a)), slip)


@settings(max_examples=6, deadline=None)
@given(polynomials, st.integers(1, 3), slips)
def test_gamma_moments(coefficients, rate, slip):
    left = f"Integral(({polynomial(coefficients, x)})*x^(a - 1)*exp(-{rate}*x), (x, 0, oo))"
    terms = (f"({c})*gamma(a + {j})/{rate}^(a + {j})" for j, c in enumerate(coefficients))
    both_ways(left, " + ".join(terms), slip)


@settings(max_examples=6, deadline=None)
@given(polynomials, st.integers(1, 3), slips)
def test_sums_of_differences(coefficients, base, slip):
    running = polynomial(coefficients, k) * sp.Integer(base) ** k
    left = f"Sum({sp.expand(running.subs(k, k + 1) - running)}, (k, 1, n))"
    both_ways(left, running.subs(k, n + 1) - running.subs(k, 1), slip)


@settings(max_examples=6, deadline=None)
@given(polynomials, st.sampled_from([sp.exp, sp.atan, sp.erf]), slips)
def test_derivatives(coefficients, function, slip):
    formula = function(a * x) * polynomial(coefficients, x)
    both_ways(f"Derivative({formula}, x)", formula.diff(x), slip)


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        (["Derivative(x^(3/2), x)", "3*sqrt(x)/2"], "nonnegative"),
        (["Derivative(beta_cdf(x, 2, 2), x)", "6*x*(1 - x)"], "[0, 1]"),
    ],
)
def test_a_derivative_is_not_refuted_where_the_domain_ends(steps, kind):
    assert verdict(steps, {"x": kind}) != "refuted"


@pytest.mark.parametrize(
    ("equation", "root"), [("sqrt(x) + x = 6", 4), ("3/x = 2/(1 - x)", sp.Rational(3, 5))]
)
def test_a_wrong_solution_is_refuted_at_the_right_one(equation, root):
    *_, (_, found) = decide(read_derivation([equation, "x = 2"], {"x": "positive"}), patient=True)
    assert found.point == {"x": root}


def test_a_series_is_tried_at_a_million_where_it_can_still_be_summed():
    # It is about π/(2√a), so the bound fails from a = 25,000 on.
    steps = read_derivation(["Sum(1/(k^2 + a), (k, 1, oo))", ">= 0.01"], {"a": "positive"})
    *_, (_, found) = decide(steps, patient=True)
    assert found.point == {"a": 10**6}


def test_a_limit_through_even_numbers_is_refused():
    even = sp.Symbol("n", even=True, positive=True)
    with pytest.raises(InputError, match="even or odd"):
        verdict(["Limit((-1)^n, n, oo)", "1"], {even: "positive integer"})


def test_bounds_on_a_long_sum_hold_its_value():
    formula = read_derivation(["Sum(1/k, (k, 1, 10^30))"]).lines[0].formula
    ball = roughly(formula, {})
    # 30 log 10 plus Euler's constant.
    assert ball.contains(69.6547684547229)
    assert ball.rad() < 10
