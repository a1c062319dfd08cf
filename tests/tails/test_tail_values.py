"""The tails against closed forms, exact sums, mpmath's own functions and quadrature."""

import csv
import json
from fractions import Fraction
from math import comb
from pathlib import Path

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lindley_sym import tails

SHARED = Path(__file__).parents[3] / "shared"
mp = mpmath.mp.clone()
mp.dps = 130


def real(value):
    value = Fraction(value)
    return mp.mpf(value.numerator) / value.denominator


def check(tail, arguments, expected, digits=30):
    """The oracle lies within the proved bound, and the bound fixes the digits."""
    found = tails.enclose(tail, *arguments, digits=digits)
    slack = abs(expected) * mp.mpf(10) ** -(digits + 15)
    assert abs(expected - found.value) <= slack + found.error
    assert found.error <= expected * mp.mpf(10) ** -(digits + 1)


def decimals(low, high):
    return st.builds(
        lambda figures, power: Fraction(figures, 1000) * Fraction(10) ** power,
        st.integers(1000, 9999),
        st.integers(low, high - 1),
    )


@settings(max_examples=60)
@given(decimals(-8, 0), st.booleans(), decimals(-12, 2), decimals(-12, 2))
def test_beta_agrees_with_mpmath(x, mirrored, a, b):
    x = 1 - x if mirrored else x
    check(tails.beta_cdf, (x, a, b), mp.betainc(real(a), real(b), 0, real(x), regularized=True))
    check(tails.beta_sf, (x, a, b), mp.betainc(real(b), real(a), 0, real(1 - x), regularized=True))


@settings(max_examples=60)
@given(decimals(-3, 3), decimals(-12, 3))
def test_gamma_agrees_with_mpmath(x, a):
    check(tails.gamma_cdf, (x, a), mp.gammainc(real(a), 0, real(x), regularized=True))
    check(tails.gamma_sf, (x, a), mp.gammainc(real(a), real(x), regularized=True))


@pytest.mark.parametrize("z", ["0", "1e-30", "-0.3", "1.96", "-8.5", "143", "999", "1001", "1e9"])
def test_normal_agrees_with_mpmath(z):
    check(tails.normal_sf, (z,), mp.ncdf(-real(z)))
    check(tails.normal_cdf, (z,), mp.ncdf(real(z)))


@pytest.mark.parametrize("t", ["1e-20", "0.5", "-2.25", "40", "-1e20"])
def test_student_closed_forms(t):
    value = real(t)
    check(tails.student_sf, (t, 1), 0.5 - mp.atan(value) / mp.pi)
    check(tails.student_cdf, (t, 2), 0.5 + value / (2 * mp.sqrt(2 + value**2)))


def test_student_approaches_the_normal_at_the_known_rate():
    correction = mp.npdf(3) * (3**3 + 3) / 4
    check(tails.student_sf, (3, 10**30), mp.ncdf(-3) + correction / 10**30, digits=40)
    check(tails.student_sf, (3, float("inf")), mp.ncdf(-3))


@pytest.mark.parametrize(("y", "n", "x"), [(9, 12, "1/2"), (700, 2000, "1/3"), (3, 500, "7/10")])
def test_binomial_tails_are_exact_sums(y, n, x):
    x = Fraction(x)
    p, q = x.numerator, x.denominator
    below = Fraction(sum(comb(n, k) * p**k * (q - p) ** (n - k) for k in range(y)), q**n)
    check(tails.beta_cdf, (x, y, n - y + 1), real(1 - below), digits=100)
    check(tails.beta_sf, (x, y, n - y + 1), real(below), digits=100)


def outward_integral(log_density, x, step):
    """The mass beyond x of a density that falls by e or so in each `step`."""
    top = log_density(x)
    with mp.workdps(50):
        cuts = [0, 2, 5, 10, 20, 40, 80, 130, 220]

        def scaled(u):
            with mp.workdps(90):
                return mp.exp(log_density(x + u * step) - top)

        area = mp.quad(scaled, cuts, method="gauss-legendre")
    return area * abs(step) * mp.exp(top)


@pytest.mark.parametrize("distance", [0, 3, 200])
@pytest.mark.parametrize(
    ("a", "b"), [("100000.3", "2e5"), ("1e20", "3e19"), ("250000.5", "1e20"), ("1e20", "70000.1")]
)
def test_large_beta_shapes_agree_with_quadrature(a, b, distance):
    p, q = real(a), real(b)
    deviation = mp.sqrt(p * q / (p + q) ** 3)
    x = Fraction(mp.nstr(p / (p + q) - distance * deviation, 28))
    constant = mp.loggamma(p + q) - mp.loggamma(p) - mp.loggamma(q)
    expected = outward_integral(
        lambda t: constant + (p - 1) * mp.log(t) + (q - 1) * mp.log1p(-t),
        real(x),
        -deviation / max(distance, 1),
    )
    check(tails.beta_cdf, (x, a, b), expected)
    check(tails.beta_sf, (x, a, b), 1 - expected)


@pytest.mark.parametrize("distance", [0, 1, -4, 50, -(10**3)])
@pytest.mark.parametrize("a", ["10000000.25", "1e20"])
def test_large_gamma_shapes_agree_with_quadrature(a, distance):
    shape = real(a)
    x = int(shape + distance * mp.sqrt(shape))
    constant = mp.loggamma(shape)
    expected = outward_integral(
        lambda t: (shape - 1) * mp.log(t) - t - constant,
        mp.mpf(x),
        mp.sqrt(shape) / (distance or 1),
    )
    check(tails.gamma_sf if distance >= 0 else tails.gamma_cdf, (x, a), expected)


@pytest.mark.parametrize("x", ["1e-25", "3e-20", "2e-18", "0.3", "0.999999999999"])
@pytest.mark.parametrize("shape", ["1e-12", "0.5", "1e20"])
def test_a_shape_of_one_gives_a_power(x, shape):
    logarithm = real(shape) * mp.log1p(-real(x))
    check(tails.beta_sf, (x, 1, shape), mp.exp(logarithm))
    check(tails.beta_cdf, (x, 1, shape), -mp.expm1(logarithm))


@pytest.mark.parametrize("y", ["0.01", "3", "60", "95", "400"])
@pytest.mark.parametrize("b", ["1e-12", "0.7", "25.5"])
def test_one_huge_shape_gives_a_gamma_tail(y, b):
    a = 10**60
    expected = mp.gammainc(real(b), real(y), regularized=True)
    check(tails.beta_cdf, (1 - Fraction(y) / a, a, b), expected)


def test_tails_far_below_any_float():
    check(tails.beta_cdf, ("1e-500000", 2, 3), 6 * mp.mpf(10) ** -1_000_000)
    check(tails.beta_sf, ("0." + "9" * 5000, 2, 3), 4 * mp.mpf(10) ** -15_000)
    check(tails.gamma_sf, (10**19, 2), mp.exp(-(10**19)) * (1 + 10**19))
    check(tails.gamma_cdf, ("1e-1000000", 2), mp.mpf(10) ** -2_000_000 / 2)
    check(tails.student_sf, ("1e100000", 1), mp.mpf(10) ** -100_000 / mp.pi)
    check(tails.beta_sf, ("1e-100000", "1e-12", 1), -mp.expm1(-mp.log(10) / 10**7))
    assert tails.gamma_cdf("1e1000000", 3) == tails.normal_cdf("1e1000000") == 1


def test_ten_thousand_digits():
    with mp.workdps(10_030):
        check(tails.beta_cdf, ("1/4", "1/2", "1/2"), mp.mpf(1) / 3, digits=10_000)
        check(tails.student_cdf, ("sqrt(3)", 1), mp.mpf(5) / 6, digits=10_000)
        check(tails.gamma_sf, ("7/3", 2), mp.exp(-real("7/3")) * 10 / 3, digits=10_000)


@pytest.mark.parametrize("a", ["10000.3", "1e7", "1e20"])
def test_a_symmetric_beta_is_halved_at_a_half(a):
    assert tails.beta_cdf("1/2", a, a, digits=1000) == 0.5


@pytest.mark.parametrize("digits", [30, 100])
def test_irrational_arguments(digits):
    root = mp.sqrt(2)
    check(tails.beta_sf, ("sqrt(2)/2", "pi", 1), 1 - (root / 2) ** mp.pi, digits)
    check(tails.beta_cdf, ("1/pi", 2.5, 7), mp.betainc(2.5, 7, 0, 1 / mp.pi, True), digits)
    check(tails.gamma_sf, ("pi", 2.5), mp.gammainc(2.5, mp.pi, regularized=True), digits)
    check(tails.gamma_cdf, (2, "sqrt(2)"), mp.gammainc(root, 0, 2, regularized=True), digits)
    check(tails.normal_sf, ("10*sqrt(2)",), mp.erfc(10) / 2, digits)
    check(tails.student_sf, ("sqrt(2)", 2), (2 - root) / 4, digits)


@pytest.mark.skipif(not (SHARED / "tables").exists(), reason="the public tables are absent")
class TestPublicTables:
    @pytest.mark.parametrize(("family", "columns"), [("beta", "xab"), ("gamma", "xa")])
    def test_boost_tables(self, family, columns):
        rows = list(csv.DictReader((SHARED / f"tables/i{family}.csv").read_text().splitlines()))
        assert len(rows) >= 450
        for row in rows:
            digits = int(row["digits"])
            for side, suffix in (("lower", "cdf"), ("upper", "sf")):
                tail = getattr(tails, f"{family}_{suffix}")
                value = tail(*(row[column] for column in columns), digits=digits + 5)
                assert abs(mp.mpf(row[side]) / value - 1) < mp.mpf(10) ** -digits * 1.001, row

    def test_cases_from_bug_reports(self):
        families = ("beta", "gamma", "normal", "student")
        cases = [
            c for c in json.loads((SHARED / "cases.json").read_text()) if c["kind"] in families
        ]
        assert len(cases) >= 15
        for case in cases:
            tail = getattr(tails, f"{case['kind']}_{'cdf' if case['tail'] == 'lower' else 'sf'}")
            printed = tails.format_digits(tail(**case["args"], digits=30), 30)
            assert Fraction(printed) == Fraction(case["value"]), case["id"]
