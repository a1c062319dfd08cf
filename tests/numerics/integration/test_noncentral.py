import json
from pathlib import Path

import mpmath
import pytest
import sympy as sp
from scipy import integrate, stats

from lindley_sym.models.student import TTest
from lindley_sym.numerics.convert import parse
from lindley_sym.numerics.evaluate import evaluate
from lindley_sym.numerics.integration.noncentral import t_likelihood_ratio
from lindley_sym.symbolic.terms import literally, over

m = mpmath.mp.clone()
m.dps = 40
CASES = Path(__file__).parents[3] / "shared" / "cases.json"
SCALE, TENTH = sp.sqrt(2) / 2, sp.Rational(1, 10)


@pytest.mark.skipif(not CASES.exists(), reason="the reference cases are absent")
def test_published_cases():
    cases = [case for case in json.loads(CASES.read_text()) if case["kind"] == "jzs"]
    assert cases
    for case in cases:
        args = case["args"]
        t, n = parse(args["t"]), parse(args["n1"])
        test = TTest(t, n - 1, n)
        if args["n2"]:
            other = parse(args["n2"])
            test = TTest(t, n + other - 2, n * other / (n + other))
        value = evaluate(test.bayes_factor_10(parse(args["r"]), args["alternative"]), 30)
        assert m.nstr(m.mpf(value), 30) == m.nstr(m.mpf(case["value"]), 30)


@pytest.mark.parametrize(("low", "high"), [(-TENTH, TENTH), (TENTH, sp.oo), (-sp.oo, 0)])
def test_against_scipys_noncentral_t(low, high):
    def integrand(effect):
        return stats.nct.pdf(2, 19, effect * 20**0.5) * stats.cauchy.pdf(effect, scale=0.5**0.5)

    expected = integrate.quad(integrand, max(low, -3), min(high, 3))[0] / stats.t.pdf(2, 19)
    assert float(evaluate(TTest(2, 19, 20).marginal(SCALE, low, high))) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("t", "df", "size"),
    [
        *[("0", "4", "5"), ("3", "1", "2"), ("-sqrt(7)", "37/3", "7/2"), ("6", "399", "400")],
        *[("9", "4999", "5000"), ("48", "1998", "500"), ("-2", "10^18", "10^18"), ("90", "3", "4")],
    ],
)
@pytest.mark.slow
def test_the_series_agrees_with_quadrature(t, df, size):
    test = TTest(*map(parse, (t, df, size)))
    for low, high in ((-sp.oo, sp.oo), (-sp.oo, 0), (0, sp.oo)):
        summed = test.marginal(SCALE, low, high)
        # Written with another variable, the same integral has no shortcut.
        body, (x, *ends) = summed.args
        y = sp.Symbol("y", real=True)
        integrated = over(sp.Integral, literally(body, {x: y}), y, *ends)
        assert abs(m.mpf(evaluate(summed, 20)) / evaluate(integrated, 20) - 1) < 1e-20


def test_a_tiny_side_of_a_huge_factor_keeps_its_digits():
    test, t, df = TTest(1000, 198, 50), m.mpf(1000), 198

    def integrand(u):
        """The side away from t, as an average of Mills' ratio over a t variable."""
        k = 25 * (1 + t**2 * (df + 1) / ((df + t**2) * u**2))
        density = (1 + u**2 / (df + 1)) ** -100 / m.sqrt(df + 1) / m.beta(m.mpf(df + 1) / 2, 0.5)
        return 4 * density * m.exp(k / 2) * m.ncdf(-m.sqrt(k))

    expected = m.quad(integrand, [0, 1, 4, 16, 64], method="gauss-legendre", maxdegree=5)
    assert abs(evaluate(test.bayes_factor_10(SCALE, "less"), 20) / expected - 1) < 1e-15
    assert evaluate(test.bayes_factor_10(SCALE, "greater")) > m.mpf("1e363")


@pytest.mark.parametrize("effect", [-30, -1, 30])
def test_the_likelihood_ratio_far_from_zero(effect):
    z = 10 * effect * m.sqrt(m.mpf(81) / 180)
    with m.workdps(60):
        expected = m.exp(z**2 / 4 - 50 * effect**2) * m.pcfd(-100, -z) / m.pcfd(-100, 0)
    assert (
        abs(m.mpf(evaluate(TTest(9, 99, 100).likelihood_ratio(effect), 30)) / expected - 1) < 1e-30
    )


@pytest.mark.parametrize("shift", [-3, 0.5, 40])
@pytest.mark.parametrize("df", ["7.25", "sqrt(50)"])
def test_the_degrees_of_freedom_need_not_be_whole(shift, df):
    nu, t = float(evaluate(df)), 2 if shift < 10 else 35
    ratio = evaluate(t_likelihood_ratio(sp.S(shift), t, parse(df)))
    assert float(ratio) == pytest.approx(stats.nct.pdf(t, nu, shift) / stats.t.pdf(t, nu), rel=1e-6)


@pytest.mark.parametrize(("shift", "df"), [(-30, "1.25"), (-40, "7.25")])
def test_a_fractional_power_keeps_its_digits_far_from_zero(shift, df):
    z = shift * 50 / m.sqrt(m.mpf(df) + 2500)
    order = -m.mpf(df) - 1
    expected = m.exp(z**2 / 4 - shift**2 / 2) * m.pcfd(order, -z) / m.pcfd(order, 0)
    assert abs(m.mpf(evaluate(t_likelihood_ratio(shift, 50, parse(df)), 30)) / expected - 1) < 1e-30
