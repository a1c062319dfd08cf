"""Quadrature trusts these bounds, so each is set against values from mpmath at random points."""

import random

import mpmath
import pytest
from flint import acb, arb, fmpq

from lindley_sym.analyses.two_proportions.beta_density import BetaDensity
from lindley_sym.analyses.two_proportions.beta_difference import beta_difference_cdf
from lindley_sym.analyses.two_proportions.difference_likelihood import difference_likelihood
from lindley_sym.analyses.two_proportions.table_tail import table_tail
from lindley_sym.tails.precision import to_mpf, working_precision

mp = mpmath.mp.clone()
mp.dps = 45


def box_and_corner(draw, centre, radius):
    box = acb(arb(centre, radius), arb(0, radius))
    return box, mp.mpc(centre + radius * draw.uniform(-1, 1), radius * draw.choice((-1, 0.3, 1)))


def test_the_bound_on_a_density_holds_on_complex_boxes():
    draw = random.Random(1)
    for _ in range(300):
        unit = draw.choice((1, 2))
        a, b = (draw.choice((1, 2, 3, 9, 801)) for _ in "ab")
        centre = draw.uniform(0.01, 0.99)
        radius = draw.random() ** 3 * (2 if unit == 1 else min(centre, 1 - centre))
        box, z = box_and_corner(draw, centre, radius)
        with working_precision(80):
            bound = to_mpf(BetaDensity(fmpq(a, unit), fmpq(b, unit)).bound(box))
        a, b = mp.mpf(a) / unit, mp.mpf(b) / unit
        assert abs(z ** (a - 1) * (1 - z) ** (b - 1) / mp.beta(a, b)) <= bound * (1 + 1e-12)


def test_the_bound_on_the_likelihood_of_a_difference_holds_on_complex_boxes():
    draw = random.Random(2)
    for _ in range(25):
        n1, n2 = draw.randint(1, 25), draw.randint(1, 25)
        y1, y2, side = draw.randint(0, n1), draw.randint(0, n2), draw.choice((-1, 1))
        box, theta = box_and_corner(draw, side * draw.random(), draw.random() ** 3)

        def both(u, n1=n1, n2=n2, y1=y1, y2=y2, side=side, theta=theta):
            second = (1 - side * theta) * u - (side < 0) * theta
            first = second + theta
            return first**y1 * (1 - first) ** (n1 - y1) * second**y2 * (1 - second) ** (n2 - y2)

        ways = mp.binomial(n1, y1) * mp.binomial(n2, y2)
        with working_precision(80):
            disc = difference_likelihood.enclose(box, *map(fmpq, (side, y1, n1, y2, n2)))
        assert abs(ways * mp.quad(both, [0, 1], method="gauss-legendre")) <= to_mpf(disc.real.rad())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("d", "halves"),
    [
        ("1/5", (1, 21, 5, 3)),
        ("0", (15, 7, 1, 9)),
        ("-9/10", (40, 2, 6, 60)),
        ("7/10", (4, 2, 2, 8)),
        ("-4/5", (1, 21, 3, 201)),
    ],
)
def test_the_distribution_of_a_difference_to_thirty_digits(d, halves):
    with working_precision(110):
        ball = beta_difference_cdf.enclose(fmpq(d), *(fmpq(each, 2) for each in halves))
    (a1, b1, a2, b2), d = (mp.mpf(each) / 2 for each in halves), mp.mpf(d)

    def joint(angle):
        """The substitution p = sin² takes away the density's poles."""
        p = mp.sin(angle) ** 2
        weight = 2 * mp.sin(angle) ** (2 * a2 - 1) * mp.cos(angle) ** (2 * b2 - 1) / mp.beta(a2, b2)
        return weight * mp.betainc(a1, b1, 0, min(max(p + d, 0), 1), regularized=True)

    kinks = sorted({0, max(0, -d), min(1, 1 - d), 1})
    expected = mp.quad(lambda x: joint(x) / to_mpf(ball), [mp.asin(mp.sqrt(p)) for p in kinks])
    assert ball.rel_accuracy_bits() > 100
    assert abs(expected - 1) < 1e-30


@pytest.mark.parametrize(
    ("table", "bits"),
    [
        ((3, 9, 4, 1), 75),
        ((520, 480, 1, 70), 200),
        ((200_050, 200_000, 199_900, 200_000), 75),
        ((60_900, 3_000_000, 2_000_000, 100_000_000), 75),
        ((10**12, 50_000, 10**12, 50_300), 64),
        ((10**6, 10**6, 10**6 + 3_000, 10**6), 150),
    ],
)
def test_the_tail_of_a_table_holds_the_plain_sum(table, bits):
    """The last four are long enough to be summed through a series."""
    with working_precision(bits):
        ball = table_tail(*table)
    a, b, c, d = table
    with mp.workdps(70):
        term = mp.binomial(a + b, a) * mp.binomial(c + d, c) / mp.binomial(a + b + c + d, a + c)
        total, k = 0, 0
        while term > total * mp.mpf(2) ** -(bits + 30):
            total, k = total + term, k + 1
            term *= mp.mpf((b - k + 1) * (c - k + 1)) / ((a + k) * (d + k))
        assert abs(total - to_mpf(ball)) <= to_mpf(ball.rad()) < total * mp.mpf(2) ** (6 - bits)
