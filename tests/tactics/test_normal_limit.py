import pytest
import sympy as sp
from scipy import special

from lindley_sym.kernel import Rejected
from lindley_sym.symbolic.functions import (
    beta_sf,
    gamma_cdf,
    gamma_sf,
    normal_cdf,
    student_cdf,
    variables,
)
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.limits.normal_limit import normal_limit

n, z = variables("n z")
LARGE = (n, sp.oo, "integers")


@pytest.mark.parametrize(
    ("tail", "in_scipy"),
    [
        (gamma_cdf(3 * n + z * sp.sqrt(n), 3 * n + 2), lambda x, a: special.gammainc(a, x)),
        (gamma_sf(n**2, n**2 + z * n), lambda x, a: special.gammaincc(a, x)),
        (
            beta_sf(sp.Rational(1, 5), n + z * sp.sqrt(n), 4 * n),
            lambda x, a, b: special.betaincc(a, b, x),
        ),
    ],
)
def test_the_limit_is_close_to_the_tail_at_a_large_n(tail, in_scipy):
    limit = normal_limit(Argument(""), tail, LARGE).claim.right
    assert limit.func is normal_cdf
    far = in_scipy(*(float(arg.subs({n: 10**6, z: 1.3})) for arg in tail.args))
    assert special.ndtr(float(limit.args[0].subs(z, 1.3))) == pytest.approx(far, abs=1e-3)


@pytest.mark.parametrize(
    "tail",
    [
        gamma_cdf(2 * n, n),
        gamma_cdf(3 + 1 / n, 3),
        gamma_cdf(sp.exp(n), sp.exp(n)),
        student_cdf(z, 3 + 1 / n),
    ],
)
def test_a_far_point_or_a_bounded_shape_is_refused(tail):
    with pytest.raises(Rejected):
        normal_limit(Argument(""), tail, LARGE)
