"""The tails as balls, good to about the precision of the caller's `working_precision`.

An argument is an int, an fmpq or a ball. Fractions go straight to `beta.py` and `gamma.py`, and are
the fastest. For the rest:

- A narrow ball for the point is reached by a short step from a fraction near it.
- A point too extreme to write as a fraction needs only the first term of a series.
- Otherwise, a tail is monotone in its point and in each shape, so it lies between its values at two
  corners, which are fractions.

A point outside the support gives an exact 0 or 1. A shape that is not positive is an `InputError`;
one that cannot yet be told from zero gives NaN, which asks `refine` for more precision.
"""

from collections.abc import Callable
from functools import partial
from math import frexp, lcm
from typing import TypeAlias

from flint import arb, ctx, fmpq, fmpz

from lindley_sym.errors import InputError
from lindley_sym.input_limits import MAX_SHAPE_EXPONENT
from lindley_sym.tails.beta import beta_tail, beta_tail_near, log_drift
from lindley_sym.tails.gamma import gamma_tail, gamma_tail_near
from lindley_sym.tails.planning import FEWEST_BITS

Real: TypeAlias = int | fmpz | fmpq | arb

_HALF = fmpq(1, 2)
# Arb's erfc is fast and tight up to here. Far out it gives only a bound, at any precision.
_ERFC_REACH = 1000
_LARGEST_SHAPE = fmpz(10) ** MAX_SHAPE_EXPONENT
# A fraction this short is within the limit on shapes.
_SHAPE_BITS = _LARGEST_SHAPE.bit_length() - 1
# A longer point is faster as a ball, and is rounded with room for the tail's steepness.
_POINT_BITS = 256
_ROUNDING_BITS = 70
# Below this precision, a ball's midpoint is quicker than a step from a shorter fraction.
_FEW_BITS = 128


class ShapeOutOfRange(InputError):
    """A tail exists for this shape, but the shape is past the stated limit."""


def _beta(x: Real, a: Real, b: Real, upper: bool, bits: int) -> arb:
    if _is_short(x, _POINT_BITS) and _is_short(a) and _is_short(b):
        return _rational_beta(x, a, b, upper, bits)
    a, b = read_shape(a, "a"), read_shape(b, "b")
    if not (a > 0 and b > 0):
        return arb.nan()
    if x <= 0 or x >= 1:
        return arb(upper == (x <= 0))
    ctx.prec = bits + _ROUNDING_BITS
    x, y = arb(x), arb(1 - x)
    if x > 0 and y > 0:
        return _beta_at_odds(x / y, a, b, upper, bits)
    if y > 0:
        return _from_edge(_beta(x.upper(), a, b, upper, bits), upper)
    if x > 0:
        return _from_edge(_beta(y.upper(), b, a, not upper, bits), not upper)
    return arb.nan()


def _rational_beta(x: fmpq, a: fmpq, b: fmpq, upper: bool, bits: int) -> arb:
    first, second, unit = _over_one_denominator(a, b)
    if first <= 0 or second <= 0:
        raise _not_positive("a" if first <= 0 else "b")
    point, whole = int(x.numerator), int(x.denominator)
    if not 0 < point < whole:
        return arb(upper == (point <= 0))
    return beta_tail(point, whole - point, first, second, unit, upper, bits)


def _beta_at_odds(odds: arb, a: Real, b: Real, upper: bool, bits: int) -> arb:
    """The tail at x = odds/(1 + odds), a form that keeps its accuracy near both 0 and 1."""
    ctx.prec = bits + _ROUNDING_BITS
    if odds.mid() > 1:
        odds, a, b, upper = 1 / odds, b, a, not upper
    if not (odds > 0 and odds.is_finite()):
        return arb.nan()
    first, second = arb(a), arb(b)
    # Twice the largest ratio of the rising series, which bounds its remainder.
    rest = 2 * odds * (1 + second)
    if _is_negligible(rest, bits):
        logarithm = first * odds.log() - (first + second) * odds.log1p()
        logarithm += (first + second).lgamma() - (first + 1).lgamma() - second.lgamma()
        return _first_term(logarithm, rest, complement=upper)
    if _is_short(a) and _is_short(b):
        if bits < _FEW_BITS and (drift := log_drift(odds, first, second)) < arb((1, 8 - bits)):
            middle = odds.mid().fmpq()
            return _rational_beta(middle / (1 + middle), a, b, upper, bits) * arb(1, 1.01 * drift)
        tail = beta_tail_near(odds / (1 + odds), *_over_one_denominator(a, b), upper, bits)
        if tail.is_finite():
            return tail
    (odds_low, odds_high), (a_low, a_high), (b_low, b_high) = map(_ends, (odds, a, b))
    low = _rational_beta(odds_low / (1 + odds_low), a_high, b_low, upper, bits)
    return low.union(_rational_beta(odds_high / (1 + odds_high), a_low, b_high, upper, bits))


def _gamma(x: Real, a: Real, upper: bool, bits: int) -> arb:
    if _is_short(x, _POINT_BITS) and _is_short(a):
        return _rational_gamma(x, a, upper, bits)
    a = read_shape(a, "a")
    if not a > 0:
        return arb.nan()
    ctx.prec = bits + _ROUNDING_BITS
    x, shape = arb(x), arb(a)
    if x <= 0 or _is_infinite(x):
        return arb(upper == (x <= 0))
    if not x.is_finite():
        return arb.nan()
    if not x > 0:
        return _from_edge(_gamma(x.upper(), a, upper, bits), upper)
    if _is_negligible(2 * x, bits):
        return _first_term(shape * x.log() - x - (shape + 1).lgamma(), 2 * x, complement=upper)
    if _is_negligible(rest := 2 * (shape + 1) / x, bits):
        return _first_term((shape - 1) * x.log() - x - shape.lgamma(), rest, not upper)
    if _is_short(a):
        tail = gamma_tail_near(x, int(a.numerator), int(a.denominator), upper, bits)
        if tail.is_finite():
            return tail
    (x_low, x_high), (a_low, a_high) = _ends(x), _ends(a)
    low = _rational_gamma(x_low, a_high, upper, bits)
    return low.union(_rational_gamma(x_high, a_low, upper, bits))


def _rational_gamma(x: fmpq, a: fmpq, upper: bool, bits: int) -> arb:
    point, shape, unit = _over_one_denominator(x, a)
    if shape <= 0:
        raise _not_positive("a")
    if point <= 0:
        return arb(upper)
    return gamma_tail(point, shape, unit, upper, bits)


def _normal(z: Real, upper: bool, bits: int) -> arb:
    z = z if upper else -z
    size = abs(float(arb(z)))
    # The logarithm of the tail is about z²/2.
    ctx.prec = bits + 4 + 2 * max(frexp(size)[1], 0)
    if size > _ERFC_REACH and (z > 0 or z < 0):
        both = _gamma(abs(z) if _is_infinite(z) else z * z * _HALF, _HALF, True, bits + 4)
        return both / 2 if z > 0 else 1 - both / 2
    return (z / arb(2).sqrt()).erfc() / 2


def _student(t: Real, df: Real, upper: bool, bits: int) -> arb:
    """The tail beyond |t| is half of I_x(df/2, ½), at odds of df to t²."""
    if _is_infinite(df) and df > 0:
        return _normal(t, upper, bits)
    df = read_shape(df, "df")
    if not df > 0:
        return arb.nan()
    t = t if upper else -t
    if not (t > 0 or t < 0):
        # The density is below ½.
        return (1 + t * arb(0, 1)) / 2
    if _is_short(t, _POINT_BITS) and _is_short(df):
        both = _rational_beta(fmpq(df) / (df + t * t), df * _HALF, _HALF, False, bits)
    elif _is_infinite(t):
        both = arb(0)
    else:
        ctx.prec = bits + _ROUNDING_BITS
        both = _beta_at_odds(df / arb(t) / arb(t), df * _HALF, _HALF, False, bits)
    return both / 2 if t > 0 else 1 - both / 2


def _chi2(x: Real, df: Real, upper: bool, bits: int) -> arb:
    return _gamma(x * _HALF, read_shape(df, "df") * _HALF, upper, bits)


def _f(x: Real, df1: Real, df2: Real, upper: bool, bits: int) -> arb:
    m, n = read_shape(df1, "df1") * _HALF, read_shape(df2, "df2") * _HALF
    if not (m > 0 and n > 0):
        return arb.nan()
    if x <= 0 or _is_infinite(x):
        return arb(upper == (x <= 0))
    odds = m * x / n
    if _is_short(odds, _POINT_BITS):
        return _beta(odds / (1 + odds), m, n, upper, bits)
    return _beta_at_odds(arb(odds), m, n, upper, bits)


def _binomial(k: Real, n: Real, p: Real, upper: bool, bits: int) -> arb:
    if p < 0 or p > 1:
        raise InputError("p must be between 0 and 1")
    may_be_whole = n.contains_integer() if isinstance(n, arb) else fmpq(n).q == 1
    if n < 0 or _is_infinite(n) or not may_be_whole:
        raise InputError("n must be a whole number, 0 or more")
    if isinstance(n, arb):
        return arb("nan")
    if k < 0 or k >= n:
        return arb(upper == (k < 0))
    count = _floor(k)
    return arb.nan() if count is None else _beta(p, count + 1, n - count, not upper, bits)


def _poisson(k: Real, mean: Real, upper: bool, bits: int) -> arb:
    if mean < 0 or _is_infinite(mean):
        raise InputError("the mean must be finite, and 0 or more")
    if k < 0 or _is_infinite(k):
        return arb(upper == (k < 0))
    count = _floor(k)
    return arb.nan() if count is None else _gamma(mean, count + 1, not upper, bits)


def _both_tails(tail: Callable[..., arb]) -> tuple[Callable[..., arb], Callable[..., arb]]:
    """The functions above aim at `bits`, and change the precision freely. These restore it."""

    def on_side(upper: bool, *arguments: Real) -> arb:
        saved = ctx.prec
        try:
            return tail(*arguments, upper, saved if saved > FEWEST_BITS else FEWEST_BITS)
        finally:
            ctx.prec = saved

    return partial(on_side, False), partial(on_side, True)


normal_cdf, normal_sf = _both_tails(_normal)
student_cdf, student_sf = _both_tails(_student)
beta_cdf, beta_sf = _both_tails(_beta)
gamma_cdf, gamma_sf = _both_tails(_gamma)
chi2_cdf, chi2_sf = _both_tails(_chi2)
f_cdf, f_sf = _both_tails(_f)
binomial_cdf, binomial_sf = _both_tails(_binomial)
poisson_cdf, poisson_sf = _both_tails(_poisson)
# For shapes that `read_shape` has passed.
odds_cdf, odds_sf = _both_tails(_beta_at_odds)


def _floor(value: Real) -> fmpz | None:
    return value.floor().unique_fmpz() if isinstance(value, arb) else fmpq(value).floor()


def _is_short(value: Real, bits: int = _SHAPE_BITS) -> bool:
    if isinstance(value, fmpq):
        return value.height_bits() < bits
    return type(value) is not arb and fmpq(value).height_bits() < bits


def _is_infinite(value: Real) -> bool:
    return isinstance(value, arb) and abs(value) == arb.pos_inf()


def _over_one_denominator(first: fmpq, second: fmpq) -> tuple[int, int, int]:
    one, other = int(first.denominator), int(second.denominator)
    unit = lcm(one, other)
    return int(first.numerator) * (unit // one), int(second.numerator) * (unit // other), unit


def _not_positive(name: str) -> InputError:
    return InputError(f"{name} must be positive")


def read_shape(value: Real, name: str) -> Real:
    """A short fraction, a ball of allowed shapes, or NaN."""
    if value <= 0:
        raise _not_positive(name)
    if _is_short(value):
        return value
    ball = arb(value)
    if ball > _LARGEST_SHAPE or 0 < ball * _LARGEST_SHAPE < 1:
        limit = MAX_SHAPE_EXPONENT
        raise ShapeOutOfRange(f"{name} must be between 1e-{limit} and 1e{limit}")
    return ball if ball > 0 else arb.nan()


def _ends(value: Real) -> tuple[fmpq, fmpq]:
    if isinstance(value, arb):
        return value.lower().fmpq(), value.upper().fmpq()
    return value, value


def _is_negligible(rest: arb, bits: int) -> bool:
    # A tail of a tiny shape may be one minus the first term, hence the margin.
    return rest < arb((1, -bits - _SHAPE_BITS))


def _first_term(logarithm: arb, rest: arb, complement: bool) -> arb:
    """The tail exp(logarithm)·(1 ± rest), or its complement."""
    tail = logarithm.exp() * (1 + arb(0, rest))
    return 1 - tail if complement else tail


def _from_edge(inner: arb, upper: bool) -> arb:
    """All the values that a tail takes between the lower edge of its support and a point within."""
    return inner.union(arb(upper))
