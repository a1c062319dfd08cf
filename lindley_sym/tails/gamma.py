"""The gamma tails at exact arguments: which method, and why its remainder is bounded.

The methods are the limits of those in `beta.py`. With w = x^a·e^−x/Γ(a):

- **Rising series.** P = (w/a)·Σ t_k, with ratios x/(a + 1 + k). They are positive and fall, so the
  remainder has the geometric bound of `series.py`. For small x above a, Q is 1 − P, with the bits
  that cancel added beforehand.
- **Falling series.** Q = (w/x)·Σ t_k, with ratios (a − 1 − k)/x. It ends if a is whole, and
  otherwise gets below e^−x. After N terms the remainder is t_N times
  F = ∫₀^∞ (1 + u/x)^(α−1)·e^−u du, with α = a − N. If α ≤ 1 then F ≤ 1. Otherwise the bracket is
  at most e^(u/x), so F ≤ 1/(1 − (α − 1)/x).
- **A corrected normal tail** (`near_normal.py`), where a is large and x is close to it.
- **Taylor's series of the density** (`taylor.py`), for the same where many digits are wanted.
"""

from flint import arb, ctx, fmpq

from lindley_sym.tails.near_normal import LEAST_VARIANCE, near_tail
from lindley_sym.tails.planning import (
    bits_cancelled,
    bits_for_complement,
    falling_reach,
    nearby_fraction,
    taylor_is_faster,
)
from lindley_sym.tails.series import hypergeometric_sum
from lindley_sym.tails.taylor import Linear, Quadratic, outward_mass, step_mass


def gamma_tail(x: int, a: int, unit: int, upper: bool, bits: int) -> arb:
    """A tail of Gamma(a/unit) at x/unit, for positive integers. It sets `ctx.prec`."""
    above, gap, larger = x > a, abs(x - a), max(x, a)
    wanted = bits
    if above != upper:
        bits = bits_for_complement(bits, gap, larger, a, unit)
    if (corrected := _by_normal(x, a, unit, bits)) is not None:
        near = corrected
    elif a > unit * bits and taylor_is_faster(gap, larger, a, unit, bits):
        # The density must fall outward, and the mode is not quite the mean.
        above = x > a - unit
        near = _by_taylor(x, a, unit, 1 if above else -1, bits)
    elif not above:
        near = _rising(x, a, unit, bits)
    elif falling_reach(x, a, unit, bits) >= 100 or a % unit == 0:
        near = _weight(x, a, unit, bits) * unit / x
        near *= hypergeometric_sum(a - unit, -unit, x, 0, bits)
    elif upper:
        return 1 - _rising(x, a, unit, bits + bits_cancelled(gap / unit, a, unit))
    else:
        return _rising(x, a, unit, wanted)
    ctx.prec = wanted
    return near if above == upper else 1 - near


def gamma_tail_near(point: arb, a: int, unit: int, upper: bool, bits: int) -> arb:
    """The same at a positive ball, or NaN if it is too wide."""
    x, finer = nearby_fraction(point, a // unit + int(point.mid().fmpq().floor()))
    x, a, unit = x * unit, a * finer, unit * finer
    step = step_mass(*_equation(x, a, unit, 1), point * unit - x, bits)
    if not step.is_finite():
        return step
    passed = _weight(x, a, unit, bits) * step / x
    return gamma_tail(x, a, unit, upper, bits) + (-passed if upper else passed)


def _rising(x: int, a: int, unit: int, bits: int) -> arb:
    return _weight(x, a, unit, bits) * unit / a * hypergeometric_sum(x, 0, a + unit, unit, bits)


def _by_normal(x: int, a: int, unit: int, bits: int) -> arb | None:
    if a < LEAST_VARIANCE * unit or 8 * abs(x - a) > a:
        return None
    ctx.prec = bits + (a // unit).bit_length()
    shift = arb(x - a) / a
    return near_tail(
        (shift - shift.log1p()) * a / unit, 1 if x > a else -1, (1, 1), (a, unit), bits
    )


def _by_taylor(x: int, a: int, unit: int, outward: int, bits: int) -> arb:
    ctx.prec = bits
    h, j, mass = outward_mass(*_equation(x, a, unit, outward), bits)
    centre = (x << j) + outward * h
    return _weight(centre, a << j, unit << j, bits) * mass / centre


def _equation(x: int, a: int, unit: int, outward: int) -> tuple[Quadratic, Linear]:
    """V and G of `taylor.py`, for the density at (x + outward·τ)/unit."""
    return (unit * x, unit * outward, 0), (outward * (a - unit - x), -1)


def _weight(x: int, a: int, unit: int, bits: int) -> arb:
    """w, at a precision that allows for the size of its logarithm."""
    ctx.prec = bits + ((x + a * (x + a + unit).bit_length()) // unit).bit_length()
    point, shape = arb(x) / unit, arb(a) / unit
    if 2 * a % unit == 0:  # Arb takes whole and half powers by squaring, with no logarithm.
        return point**shape * (-point).exp() / arb.gamma_fmpq(fmpq(a, unit))
    return (point.log() * shape - point).exp() / shape.gamma()
