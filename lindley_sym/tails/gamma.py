"""The gamma tails at exact arguments: which method, and why its remainder is bounded.

The methods are the limits of those in `beta.py`. With w = x^a·e^−x/Γ(a):

- **Rising series.** P = (w/a)·Σ t_k, with ratios x/(a + 1 + k). They are positive and fall, so the
  remainder has the geometric bound of `series.py`. For small x above a, Q is 1 − P, with the bits
  that cancel added beforehand.
- **Falling series.** Q = (w/x)·Σ t_k, with ratios (a − 1 − k)/x. It ends if a is whole, and
  otherwise reaches about e^−x. After N terms the remainder is t_N times
  F = ∫₀^∞ (1 + u/x)^(α−1)·e^−u du, with α = a − N. If α ≤ 1 then F ≤ 1. Otherwise the bracket is
  at most e^(u/x), so F ≤ 1/(1 − (α − 1)/x).
- **Taylor's series of the density** (`taylor.py`), where a is large and x is close to it.
"""

from flint import arb, ctx

from lindley_sym.tails.planning import (
    bits_below_one,
    bits_cancelled,
    falling_depth,
    taylor_is_faster,
)
from lindley_sym.tails.series import hypergeometric_sum
from lindley_sym.tails.taylor import outward_mass


def gamma_tail(x: int, a: int, unit: int, upper: bool, bits: int) -> arb:
    """A tail of Gamma(a/unit) at x/unit, for positive integers. It sets `ctx.prec`."""
    if a > unit * bits and taylor_is_faster(abs(x - a), max(x, a), a, unit, bits):
        return _by_taylor(x, a, unit, upper, bits)
    if x > a and (x > unit * falling_depth(bits) or a % unit == 0):
        above = _weight(x, a, unit, bits) * unit / x
        above *= hypergeometric_sum(a - unit, -unit, x, 0, bits)
        return above if upper else 1 - above
    if upper:
        bits += bits_cancelled((x - a) / unit, a, unit) if x > a else bits_below_one(a, unit) + 2
    below = _weight(x, a, unit, bits) * unit / a
    below *= hypergeometric_sum(x, 0, a + unit, unit, bits)
    return 1 - below if upper else below


def _by_taylor(x: int, a: int, unit: int, upper: bool, bits: int) -> arb:
    beyond_mode = x - a + unit
    outward = 1 if beyond_mode > 0 else -1
    ctx.prec = bits
    h, j, mass = outward_mass((unit * x, unit * outward, 0), (-abs(beyond_mode), -1), bits)
    centre = (x << j) + outward * h
    near = _weight(centre, a << j, unit << j, bits) * mass / centre
    return near if upper == (outward > 0) else 1 - near


def _weight(x: int, a: int, unit: int, bits: int) -> arb:
    """w, at a precision that allows for the size of its logarithm."""
    ctx.prec = bits + ((x + a * (x + a + unit).bit_length()) // unit).bit_length()
    divisor = arb(unit)
    point, shape = x / divisor, a / divisor
    return (shape * point.log() - point).exp() / shape.gamma()
