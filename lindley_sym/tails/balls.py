"""The eight tails as balls, good to about the current working precision.

An argument is an int, an fmpq or a ball. Rationals go straight to `beta.py` and `gamma.py`, and are
much the fastest. A tail is monotone in its point and in each shape, so for balls it lies between its
values at two corners, which are rational. A point too extreme to write as a fraction needs only the
first term of a series, and that is taken in ball arithmetic.

A point outside the support gives an exact 0 or 1. A shape that is not positive is an `InputError`;
one that cannot yet be told from zero gives NaN, which asks `refine` for more precision.
"""

from math import lcm

from flint import arb, ctx, fmpq, fmpz

from lindley_sym.errors import InputError
from lindley_sym.limits import MAX_SHAPE_EXPONENT
from lindley_sym.tails.beta import beta_tail
from lindley_sym.tails.gamma import gamma_tail
from lindley_sym.tails.precision import working_precision

Real = int | fmpz | fmpq | arb

# The estimates that choose a method assume this much.
_FEWEST_BITS = 40
_LARGEST_SHAPE = fmpz(10) ** MAX_SHAPE_EXPONENT
# A fraction this short is within the limit on shapes, and cheap to compute with exactly.
_SHORT_BITS = _LARGEST_SHAPE.bit_length() - 1


def beta_cdf(x: Real, a: Real, b: Real) -> arb:
    return _beta(x, a, b, False)


def beta_sf(x: Real, a: Real, b: Real) -> arb:
    return _beta(x, a, b, True)


def gamma_cdf(x: Real, a: Real) -> arb:
    return _gamma(x, a, False)


def gamma_sf(x: Real, a: Real) -> arb:
    return _gamma(x, a, True)


def normal_cdf(z: Real) -> arb:
    return _normal(z, False)


def normal_sf(z: Real) -> arb:
    return _normal(z, True)


def student_cdf(t: Real, df: Real) -> arb:
    return _student(t, df, False)


def student_sf(t: Real, df: Real) -> arb:
    return _student(t, df, True)


def _beta(x: Real, a: Real, b: Real, upper: bool) -> arb:
    with working_precision(max(ctx.prec, _FEWEST_BITS)) as bits:
        if _is_short(x) and _is_short(a) and _is_short(b):
            return _rational_beta(x, a, b, upper, bits)
        a, b = _shape(a, "a"), _shape(b, "b")
        if x <= 0 or x >= 1:
            return arb(upper == (x <= 0))
        x, y = arb(x), arb(1 - x)
        if x > 0 and y > 0:
            return _beta_at_odds(x / y, a, b, upper, bits)
        if y > 0:
            return _from_edge(_beta(x.upper(), a, b, upper), upper)
        if x > 0:
            return _from_edge(_beta(y.upper(), b, a, not upper), not upper)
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
    if odds > 1:
        odds, a, b, upper = 1 / odds, b, a, not upper
    if not (odds > 0 and odds.is_finite() and arb(a + b).is_finite()):
        return arb.nan()
    first, second = arb(a), arb(b)
    # Twice the largest ratio of the rising series, which bounds its remainder.
    rest = 2 * odds * (1 + second)
    if _is_negligible(rest, bits):
        logarithm = first * odds.log() - (first + second) * odds.log1p()
        logarithm += (first + second).lgamma() - (first + 1).lgamma() - second.lgamma()
        return _first_term(logarithm, rest, complement=upper)
    (odds_low, odds_high), (a_low, a_high), (b_low, b_high) = map(_ends, (odds, a, b))
    low = _rational_beta(odds_low / (1 + odds_low), a_high, b_low, upper, bits)
    return low.union(_rational_beta(odds_high / (1 + odds_high), a_low, b_high, upper, bits))


def _gamma(x: Real, a: Real, upper: bool) -> arb:
    with working_precision(max(ctx.prec, _FEWEST_BITS)) as bits:
        if _is_short(x) and _is_short(a):
            return _rational_gamma(x, a, upper, bits)
        a = _shape(a, "a")
        x, shape = arb(x), arb(a)
        if x <= 0 or x == arb.pos_inf():
            return arb(upper == (x <= 0))
        if not (x + shape).is_finite():
            return arb.nan()
        if not x > 0:
            return _from_edge(_gamma(x.upper(), a, upper), upper)
        if _is_negligible(2 * x, bits):
            return _first_term(shape * x.log() - x - (shape + 1).lgamma(), 2 * x, complement=upper)
        if _is_negligible(rest := 2 * (shape + 1) / x, bits):
            return _first_term((shape - 1) * x.log() - x - shape.lgamma(), rest, not upper)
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


def _normal(z: Real, upper: bool) -> arb:
    """Arb's own erfc is fast and tight everywhere."""
    with working_precision(max(ctx.prec, _FEWEST_BITS)) as bits:
        if _is_short(z):
            # The logarithm of the tail is about z²/2.
            ctx.prec = bits + 2 * (z.numerator // z.denominator).bit_length()
        z = arb(z) if upper else -arb(z)
        if z.is_exact() and not z.is_finite() and not z.is_nan():
            return arb(z < 0)
        return (z / arb(2).sqrt()).erfc() / 2


def _student(t: Real, df: Real, upper: bool) -> arb:
    """The tail beyond |t| is half of I_x(df/2, ½), at odds of df to t²."""
    with working_precision(max(ctx.prec, _FEWEST_BITS)) as bits:
        if isinstance(df, arb) and df == arb.pos_inf():
            return _normal(t, upper)
        df, half = _shape(df, "df"), fmpq(1, 2)
        t = t if upper else -t
        if not (t > 0 or t < 0):
            # The density is below ½.
            return 0.5 + arb(0, arb(t) / 2)
        if _is_short(t) and _is_short(df):
            both = _rational_beta(fmpq(df) / (df + t * t), df * half, half, False, bits)
        elif abs(arb(t)) == arb.pos_inf():
            both = arb(0)
        else:
            both = _beta_at_odds(df / arb(t) / arb(t), df * half, half, False, bits)
        return both / 2 if t > 0 else 1 - both / 2


def _is_short(value: Real) -> bool:
    if type(value) is fmpq:
        return value.height_bits() < _SHORT_BITS
    return not isinstance(value, arb) and value.bit_length() < _SHORT_BITS


def _over_one_denominator(first: fmpq, second: fmpq) -> tuple[int, int, int]:
    one, other = int(first.denominator), int(second.denominator)
    unit = lcm(one, other)
    return int(first.numerator) * (unit // one), int(second.numerator) * (unit // other), unit


def _not_positive(name: str) -> InputError:
    return InputError(f"{name} must be positive")


def _shape(value: Real, name: str) -> Real:
    """A short fraction, a ball of allowed shapes, or NaN."""
    if value <= 0:
        raise _not_positive(name)
    if _is_short(value):
        return value
    ball = arb(value)
    if ball > _LARGEST_SHAPE or 0 < ball * _LARGEST_SHAPE < 1:
        limit = MAX_SHAPE_EXPONENT
        raise InputError(f"{name} must be between 1e-{limit} and 1e{limit}")
    return ball if ball > 0 else arb.nan()


def _ends(value: Real) -> tuple[fmpq, fmpq]:
    if isinstance(value, arb):
        return value.lower().fmpq(), value.upper().fmpq()
    return value, value


def _is_negligible(rest: arb, bits: int) -> bool:
    # A tail of a tiny shape may be one minus the first term, hence the margin.
    return rest < arb((1, -bits - _SHORT_BITS))


def _first_term(logarithm: arb, rest: arb, complement: bool) -> arb:
    """The tail exp(logarithm)·(1 ± rest), or its complement."""
    tail = logarithm.exp() * (1 + arb(0, rest))
    return 1 - tail if complement else tail


def _from_edge(inner: arb, upper: bool) -> arb:
    """All the values that a tail takes between the lower edge of its support and a point within."""
    return inner.union(arb(upper))
