"""Identities that hold for every shape, and agreement between the methods."""

from fractions import Fraction
from math import isqrt

import pytest
from flint import arb, fmpq
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lindley_sym import tails
from lindley_sym.tails import balls, beta, gamma, near_normal
from lindley_sym.tails.precision import working_precision
from lindley_sym.tails.series import hypergeometric_sum


def decimals(low, high):
    return st.builds(
        lambda figures, power: fmpq(figures, 100) * fmpq(10) ** power,
        st.integers(100, 999),
        st.integers(low, high - 1),
    )


SHAPES = decimals(-12, 20) | decimals(-1, 5) | st.integers(1, 5000).map(lambda k: fmpq(k, 2))
DISTANCES = st.integers(-400, 400).map(lambda k: fmpq(k, 100)) | st.integers(-300, 300)
BITS = st.sampled_from([40, 64, 120, 350, 700])


def root(value):
    return fmpq(isqrt(int((value * 4**100).floor())), 2**100)


@st.composite
def beta_arguments(draw):
    a, b = draw(SHAPES), draw(SHAPES)
    n = a + b
    central = a / n + draw(DISTANCES) * root(a * b / (n * n * (n + 1)))
    edge = draw(decimals(-30, 0) | decimals(-1, 3).map(lambda gap: gap / n))
    x = draw(st.sampled_from([central, edge, 1 - edge]))
    return (x if 0 < x < 1 else a / n), a, b


@st.composite
def gamma_arguments(draw):
    a = draw(SHAPES)
    x = draw(st.just(a + draw(DISTANCES) * root(a)) | decimals(-30, 22) | decimals(0, 3))
    return (x if x > 0 else a), a


def tight(tail, arguments, bits, loss=12):
    with working_precision(bits):
        ball = tail(*arguments)
    assert ball.rel_accuracy_bits() >= bits - loss
    return ball


@settings(max_examples=300)
@given(beta_arguments(), BITS)
@pytest.mark.slow
def test_beta_tails_sum_to_one_and_obey_their_recurrence(arguments, bits):
    x, a, b = arguments
    lower, upper = (tight(tail, arguments, bits) for tail in (balls.beta_cdf, balls.beta_sf))
    with working_precision(bits + 200):
        step = (
            a * arb(x).log()
            + b * arb(1 - x).log()
            + arb(a + b).lgamma()
            - arb(a + 1).lgamma()
            - arb(b).lgamma()
        ).exp()
        assert (lower + upper).contains(1)
        assert lower.overlaps(balls.beta_cdf(x, a + 1, b) + step)
        assert (upper + step).overlaps(balls.beta_sf(x, a + 1, b))


@settings(max_examples=300)
@given(gamma_arguments(), BITS)
def test_gamma_tails_sum_to_one_and_obey_their_recurrence(arguments, bits):
    x, a = arguments
    lower, upper = (tight(tail, arguments, bits) for tail in (balls.gamma_cdf, balls.gamma_sf))
    with working_precision(bits + 200):
        step = (a * arb(x).log() - x - arb(a + 1).lgamma()).exp()
        assert (lower + upper).contains(1)
        assert lower.overlaps(balls.gamma_cdf(x, a + 1) + step)
        assert (upper + step).overlaps(balls.gamma_sf(x, a + 1))


@given(beta_arguments(), st.integers(1, 80))
def test_two_precisions_agree_within_one_unit(arguments, digits):
    def printed(count):
        figures, _, power = tails.format_digits(tails.beta_sf(*arguments, count), count).partition(
            "e"
        )
        return Fraction(figures), int(power or 0)

    (short, short_power), (long, long_power) = printed(digits), printed(digits + 25)
    difference = short - long * Fraction(10) ** (long_power - short_power)
    assert abs(difference) < short * Fraction(1, 10**digits) * 10


@given(DISTANCES, SHAPES)
def test_student_is_symmetric_and_heavier_than_the_normal(t, df):
    upper = tight(balls.student_sf, (abs(t), df), 200)
    with working_precision(200):
        assert (upper + balls.student_cdf(abs(t), df)).contains(1)
        assert upper.overlaps(balls.student_cdf(-abs(t), df))
        assert t == 0 or upper > balls.normal_sf(abs(t))


@pytest.mark.parametrize("bits", [64, 120, 800])
@pytest.mark.parametrize("distance", [0, fmpq(1, 3), -2, 9])
def test_the_methods_agree_where_they_hand_over(monkeypatch, bits, distance):
    a = 16 * bits + fmpq(1, 3)
    calls = [
        (gamma, balls.gamma_sf, (a + distance * root(a), a)),
        (beta, balls.beta_cdf, (fmpq(1, 3) + distance / root(21 * a), 3 * a / 2, 3 * a)),
    ]
    for module, tail, arguments in calls:
        results = [tight(tail, arguments, bits, loss=24)]
        monkeypatch.setattr(module, "LEAST_VARIANCE", 10**99)
        for taylor, reach in ((True, 0), (False, 100), (False, 99), (False, -200)):
            monkeypatch.setattr(module, "taylor_is_faster", lambda *_, taylor=taylor: taylor)
            monkeypatch.setattr(module, "falling_reach", lambda *_, reach=reach: reach)
            results.append(tight(tail, arguments, bits, loss=24))
        assert all(one.overlaps(other) for one in results for other in results)


@pytest.mark.parametrize("bits", [64, 400, 1500])
@pytest.mark.parametrize(
    "arguments",
    [(fmpq(1, 2), fmpq(161, 3), fmpq(142, 3)), (fmpq(1, 500), fmpq(7, 10), fmpq(301, 3))],
)
def test_a_falling_series_is_finished_by_a_rising_one(bits, arguments):
    with working_precision(2 * bits + 200):
        x, a, b = map(arb, arguments)
        by_arb = x.beta_lower(a, b, regularized=True)
    assert by_arb.rel_accuracy_bits() > bits
    assert tight(balls.beta_cdf, arguments, bits, loss=12).overlaps(by_arb)


@pytest.mark.parametrize("shapes", [(fmpq(1, 2), fmpq(19, 2)), (fmpq(4000), fmpq(3, 7))])
@pytest.mark.parametrize("odds", [fmpq(1, 1000), fmpq(9, 10), fmpq(10**4)])
def test_a_narrow_ball_of_odds_holds_the_tails_at_its_ends(shapes, odds):
    with working_precision(300):
        drift = beta.log_drift(arb(odds, odds / 2**60), *map(arb, shapes))
        for tail in (balls.odds_cdf, balls.odds_sf):
            moved = tail(arb(odds + odds / 2**60), *shapes) / tail(arb(odds), *shapes)
            assert abs(moved.log()) < drift


@pytest.mark.parametrize("terms", [2, 4, 10])
@pytest.mark.parametrize("distance", [0, -1, 3, -6])
def test_a_corrected_normal_tail_has_an_honest_bound(monkeypatch, terms, distance):
    a = 5000 + fmpq(1, 3)
    calls = [
        (balls.gamma_sf, (a + distance * root(a), a)),
        (balls.beta_cdf, (fmpq(1, 4) + distance / root(21 * a), a, 3 * a)),
    ]
    exact = [tight(tail, arguments, 800, loss=24) for tail, arguments in calls]
    monkeypatch.setattr(near_normal, "_terms_needed", lambda *_: terms)
    for (tail, arguments), value in zip(calls, exact, strict=True):
        with working_precision(200):
            rough = tail(*arguments)
        assert rough.contains(value)
        assert rough.rel_accuracy_bits() < 190


def test_the_coefficients_of_the_correction_obey_the_area_theorem():
    # Temme's own first coefficients, for a gamma tail.
    first = [1, fmpq(-1, 3), fmpq(1, 12), fmpq(-2, 135), fmpq(1, 864), fmpq(1, 2835)]
    assert [near_normal._f(k)(1) for k in range(6)] == first
    for c in (fmpq(k, 8) for k in range(-8, 9)):
        radius = (4 * arb.pi() / (1 + abs(c))).sqrt()
        assert sum((k - 1) * (near_normal._f(k)(c) * radius**k) ** 2 for k in range(2, 80)) < 1


@pytest.mark.parametrize("x", [2, 10, 30])
def test_a_divergent_series_stops_with_an_honest_bound(x):
    # Σ (−1)^k·k!/x^k stands for x·e^x·E₁(x), and reaches only about e^−x.
    with working_precision(200):
        ball = hypergeometric_sum(-1, -1, x, 0, 200)
        assert ball.contains(x * arb(x).exp() * arb(x).expint(1))
        assert ball.rad() < 40 * arb(-x).exp()


@settings(max_examples=150)
@given(beta_arguments(), st.lists(st.sampled_from([0, 4, 30, 90]), min_size=3, max_size=3))
@example((fmpq(1, 3), fmpq(5, 2), fmpq(7)), [90, 0, 0])
def test_a_ball_holds_the_tails_of_all_its_points(arguments, widths):
    with working_precision(150):
        radii = [v / 2**w if w else 0 for v, w in zip(arguments, widths, strict=True)]
        fuzzy = [arb(v, r) if r else v for v, r in zip(arguments, radii, strict=True)]
        for tail, count in ((balls.beta_cdf, 3), (balls.gamma_sf, 2), (balls.student_sf, 2)):
            enclosure = tail(*fuzzy[:count])
            assert enclosure.is_finite()
            for signs in ((1, -1, 1), (-1, 1, -1), (1, 1, 1)):
                corner = [v + s * r for v, s, r in zip(arguments, signs, radii, strict=True)]
                assert enclosure.overlaps(tail(*corner[:count]))


def test_balls_that_straddle_an_edge():
    with working_precision(64):
        about_zero = arb(0, 2**-20)
        assert balls.beta_cdf(about_zero, 1, 1).contains(arb(0).union(2**-20))
        assert balls.beta_sf(1 + about_zero, 1, 1).contains(arb(0).union(2**-20))
        assert balls.gamma_sf(about_zero, 1).contains((-about_zero.upper()).exp())
        assert balls.student_sf(about_zero, 1).contains(0.5 - arb(2**-20).atan() / arb.pi())
        for unsure in (about_zero, arb.nan()):
            assert not balls.beta_cdf(0, unsure, 1).is_finite()
            assert not balls.gamma_cdf(0, unsure).is_finite()
            assert not balls.student_cdf(0, unsure).is_finite()
        for unknown in (arb.nan(), arb(0, arb.pos_inf())):
            assert not balls.beta_cdf(unknown, 1, 1).is_finite()
            assert not balls.gamma_cdf(unknown, 1).is_finite()
            assert not balls.student_cdf(unknown, 1).is_finite()
            assert balls.normal_cdf(unknown).contains(arb(0).union(1).mid())
