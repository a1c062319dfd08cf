"""The beta tails at exact arguments: which method, and why its remainder is bounded.

Write y = 1 − x, n = a + b and w = x^a·y^b/B(a, b). The arguments are first mirrored so that x is
below the mean, which makes I = I_x(a, b) the near tail. It is one of:

- **Rising series.** I = (w/a)·Σ t_k, with ratios (n + k)·x/(a + 1 + k). They are positive and move
  steadily towards x, so the remainder has the geometric bound of `series.py`.
- **Falling series.** I = w/(a·y)·Σ t_k, with ratios (b − 1 − k)·x/((a + 1 + k)·y). It is shorter,
  ends if b is whole, and otherwise reaches about e^(−n·y). After N terms the remainder is t_N times
  F = α·∫₀¹ s^(α−1)·(1 + (1 − s)·x/y)^(β−1) ds, with α = a + N and β = b − N. If β ≤ 1 then F ≤ 1.
  Otherwise the bracket is at most s^(−x/y), so F ≤ 1/(1 − (β − 1)·x/(α·y)).
- **One minus the far tail's rising series**, where x is close to 1 and n·y is small. The bits that
  cancel are added beforehand.
- **Taylor's series of the density** (`taylor.py`), where both shapes are large and x is central.

Only the speed depends on the choice and on the estimates of lost bits: every result is a ball.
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


def beta_tail(x: int, y: int, a: int, b: int, unit: int, upper: bool, bits: int) -> arb:
    """A tail of Beta(a/unit, b/unit) at x/(x + y), for positive integers. It sets `ctx.prec`."""
    gap = a * y - b * x
    if gap < 0:
        x, y, a, b, gap, upper = y, x, b, a, -gap, not upper
    n, whole = a + b, x + y
    if b > unit * bits and taylor_is_faster(gap, a * y, a * b, n * unit, bits):
        return _by_taylor(x, y, a, b, unit, upper, bits)

    near_bits = bits + 2 + bits_below_one(a, unit) if upper else bits
    # n·y as a share of what the falling series needs, in hundredths.
    share = 100 * n * y // (unit * whole * falling_depth(near_bits))
    if share >= 100 or b % unit == 0:
        near = _weight(x, y, a, b, unit, near_bits) * (unit * whole) / (a * y)
        near *= hypergeometric_sum((b - unit) * x, -unit * x, (a + unit) * y, unit * y, near_bits)
    elif 1000 * x <= (510 + 3 * share) * whole:
        near = _rising(x, y, a, b, unit, near_bits)
    elif upper:
        return _rising(y, x, b, a, unit, bits)
    else:
        excess = gap / (unit * whole) * (1 + gap / (a * whole))
        return 1 - _rising(y, x, b, a, unit, bits + bits_cancelled(excess, b, unit))
    return 1 - near if upper else near


def _rising(x: int, y: int, a: int, b: int, unit: int, bits: int) -> arb:
    whole = x + y
    near = _weight(x, y, a, b, unit, bits) * unit / a
    near *= hypergeometric_sum((a + b) * x, unit * x, (a + unit) * whole, unit * whole, bits)
    return near


def _by_taylor(x: int, y: int, a: int, b: int, unit: int, upper: bool, bits: int) -> arb:
    # The density must fall outward, and the mode is not quite the mean.
    if (a - unit) * y < (b - unit) * x:
        x, y, a, b, upper = y, x, b, a, not upper
    ctx.prec = bits
    v = (unit * x * y, unit * (x - y), -unit)
    g = ((b - unit) * x - (a - unit) * y, 2 * unit - a - b)
    h, j, mass = outward_mass(v, g, bits)
    x, y = (x << j) - h, (y << j) + h
    near = _weight(x, y, a, b, unit, bits) * mass * (x + y) / (x * y)
    return 1 - near if upper else near


def _weight(x: int, y: int, a: int, b: int, unit: int, bits: int) -> arb:
    """w, at a precision that allows for the size of its logarithm."""
    n, whole = a + b, x + y
    ctx.prec = bits + (n * (whole * n).bit_length() // unit).bit_length()
    divisor, total = arb(unit), arb(whole)
    first, second = a / divisor, b / divisor
    powers = (first * (x / total).log() + second * (y / total).log()).exp()
    return powers * (n / divisor).gamma() / (first.gamma() * second.gamma())
