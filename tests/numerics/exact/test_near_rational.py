"""Cancellation against a rational, far beyond what more precision could undo."""

import mpmath
import pytest

from lindley_sym.errors import Undecided
from lindley_sym.numerics.evaluate import Undefined, evaluate

m = mpmath.mp.clone()
m.dps = 60
TAIL, TINY = m.ncdf(-1000), m.exp(-(10**6))

VALUES = {
    "1 - normal_cdf(1000)": TAIL,
    "1 - (2*normal_cdf(1000) - 1)": 2 * TAIL,
    "normal_cdf(1001) - normal_cdf(1000)": TAIL - m.ncdf(-1001),
    "log(normal_sf(-1000))": -TAIL,
    "1/normal_cdf(1000) - 1": TAIL,
    "1 - normal_cdf(1000)^20": 20 * TAIL,
    "1/(1 - normal_cdf(1000))": 1 / TAIL,
    "1 - erf(3000)": m.erfc(3000),
    "1 + erf(-3000)": m.erfc(3000),
    "1 - gamma_cdf(1e6, 1)": TINY,
    "1 - beta_sf(1/3, 10^6, 1)": m.mpf(3) ** -(10**6),
    "log(1 + 1e-100000)": m.mpf("1e-100000"),
    "1 - exp(-exp(-1e6))": TINY,
    "log(exp(3000) + e + 1) - 3000": (m.e + 1) * m.exp(-3000),
    "sqrt(1 + exp(-1e6)) - 1": TINY / 2,
    "sqrt(4 + exp(-1e6)) - 2": TINY / 4,
    "(exp(-1e6) - 3)^3 + 27": 27 * TINY,
    "(2 + exp(-1e6)) * (5 - normal_sf(1000)) - 10": 5 * TINY - 2 * TAIL,
}


@pytest.mark.parametrize(("formula", "expected"), VALUES.items(), ids=list(VALUES))
@pytest.mark.slow
def test_the_offset_keeps_its_digits(formula, expected):
    assert abs(m.mpf(evaluate(formula, 40)) / expected - 1) < 1e-40


def test_a_formula_gains_no_value_where_it_has_none():
    with pytest.raises(Undefined):
        evaluate("log(normal_cdf(1000) - 1)")
    with pytest.raises(Undecided):
        evaluate("1 - normal_cdf(1000) + 0*log(atan(1/2) + atan(1/3) - pi/4)")
