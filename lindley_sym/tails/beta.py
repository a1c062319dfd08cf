"""The beta tails at exact arguments: which method, and why its remainder is bounded.

Write y = 1 − x, n = a + b and w = x^a·y^b/B(a, b). The arguments are first mirrored so that x is
below the mean, which makes I = I_x(a, b) the near tail. It is one of:

- **Rising series.** I = (w/a)·Σ t_k, with ratios (n + k)·x/(a + 1 + k). They are positive and move
  steadily towards x, so the remainder has the geometric bound of `series.py`.
- **Falling series.** I = w/(a·y)·Σ t_k, with ratios (b − 1 − k)·x/((a + 1 + k)·y). It is shorter,
  ends if b is whole, and otherwise gets below e^(−n·y). After N terms the remainder is t_N times
  F = α·∫₀¹ s^(α−1)·(1 + (1 − s)·x/y)^(β−1) ds, with α = a + N and β = b − N. If β ≤ 1 then F ≤ 1.
  Otherwise the bracket is at most s^(−x/y), so F ≤ 1/(1 − (β − 1)·x/(α·y)).
- **The one and then the other.** F is also y times the rising series for α and β, which is the
  shorter the larger α is. So a falling series that has slowed down is finished by a rising one.
- **One minus the far tail's rising series**, where x is close to 1 and n·y is small. The bits that
  cancel are added beforehand.
- **A corrected normal tail** (`near_normal.py`), where both shapes are large and x is central.
- **Taylor's series of the density** (`taylor.py`), for the same where many digits are wanted.

Only the speed depends on the choice and on the estimates of lost bits: every result is a ball.
"""

from flint import arb, ctx, fmpq

from lindley_sym.tails.near_normal import LEAST_VARIANCE, near_tail
from lindley_sym.tails.planning import (
    FEWEST_BITS,
    bits_cancelled,
    bits_for_complement,
    falling_reach,
    nearby_fraction,
    taylor_is_faster,
)
from lindley_sym.tails.series import hypergeometric_sum
from lindley_sym.tails.taylor import Linear, Quadratic, outward_mass, step_mass

# With b above this, a falling series pays even if it cannot finish.
_STEEP_FALL = 16


def beta_tail(x: int, y: int, a: int, b: int, unit: int, upper: bool, bits: int) -> arb:
    """A tail of Beta(a/unit, b/unit) at x/(x + y), for positive integers. It sets `ctx.prec`."""
    gap = a * y - b * x
    if gap < 0:
        x, y, a, b, gap, upper = y, x, b, a, -gap, not upper
    n, whole = a + b, x + y
    wanted = bits
    if upper:
        bits = bits_for_complement(bits, gap, min(a * whole, n * y), a * whole, unit * whole)
    reach = falling_reach(n * y, b * whole, unit * whole, bits)
    if (corrected := _by_normal(gap, whole, a, b, unit, bits)) is not None:
        near = corrected
    elif b > unit * bits and taylor_is_faster(gap, a * y, a * b, n * unit, bits):
        # The density must fall outward, and the mode is not quite the mean.
        if (a - unit) * y < (b - unit) * x:
            x, y, a, b, upper = y, x, b, a, not upper
        near = _by_taylor(x, y, a, b, unit, bits)
    elif reach >= 100 or b % unit == 0:
        near = _falling(x, y, a, b, unit, bits)
    elif 1000 * x <= (510 + 3 * reach) * whole:
        near = (_falling if b > _STEEP_FALL * unit else _rising)(x, y, a, b, unit, bits)
    elif upper:
        return _rising(y, x, b, a, unit, wanted)
    else:
        excess = gap / (unit * whole) * (1 + gap / (a * whole))
        return 1 - _rising(y, x, b, a, unit, bits + bits_cancelled(excess, b, unit))
    ctx.prec = wanted
    return 1 - near if upper else near


def beta_tail_near(point: arb, a: int, b: int, unit: int, upper: bool, bits: int) -> arb:
    """The same at a ball between 0 and about ½, or NaN if it is too wide."""
    x, whole = nearby_fraction(point, (a + b) // unit)
    y = whole - x
    step = step_mass(*_equation(x, y, a, b, unit), x - point * whole, bits)
    if not step.is_finite():
        return step
    passed = _weight(x, y, a, b, unit, bits) * step * whole / (x * y)
    return beta_tail(x, y, a, b, unit, upper, bits) + (passed if upper else -passed)


def log_drift(odds: arb, a: arb, b: arb) -> arb:
    """A bound on how far the logarithm of either tail moves from the middle of a ball of odds.

    In log odds, the log density has the slope g = a·y − b·x, and within 1 of there a curvature of
    at most κ = e·n·x·y. So either tail is at least the density over e·(1 + |g| + √κ).
    """
    slope = 3 * abs(a - b * odds) + 5 * ((a + b) * odds).sqrt() + 3
    return (slope * odds.rad() / odds).upper()


def _rising(x: int, y: int, a: int, b: int, unit: int, bits: int) -> arb:
    return _weight(x, y, a, b, unit, bits) * unit / a * _rising_sum(x, x + y, a, a + b, unit, bits)


def _rising_sum(x: int, whole: int, a: int, n: int, unit: int, bits: int) -> arb:
    return hypergeometric_sum(n * x, unit * x, (a + unit) * whole, unit * whole, bits)


def _falling(x: int, y: int, a: int, b: int, unit: int, bits: int) -> arb:
    whole, n = x + y, a + b

    def rest(taken: int, bits: int) -> arb:
        return _rising_sum(x, whole, a + taken * unit, n, unit, max(bits, FEWEST_BITS)) * y / whole

    # About where a rising term comes to gain more than a falling one.
    most = (b + (n + unit * bits // 5) * y // whole) // unit + 1
    near = _weight(x, y, a, b, unit, bits) * (unit * whole) / (a * y)
    ratios = (b - unit) * x, -unit * x, (a + unit) * y, unit * y
    # Close to 1, a rising series would be too slow to help.
    return near * hypergeometric_sum(*ratios, bits, most, rest if x < 5 * y else None)


def _by_normal(gap: int, whole: int, a: int, b: int, unit: int, bits: int) -> arb | None:
    n = a + b
    if a * b < LEAST_VARIANCE * n * unit or 8 * gap * n > a * b * whole:
        return None
    ctx.prec = bits + (n // unit).bit_length()
    shift = arb(gap) / whole
    depth = a * (shift / -a).log1p() + b * (shift / b).log1p()
    return near_tail(depth / -unit, -1, (b - a, n), (a * b, n * unit), bits)


def _by_taylor(x: int, y: int, a: int, b: int, unit: int, bits: int) -> arb:
    ctx.prec = bits
    h, j, mass = outward_mass(*_equation(x, y, a, b, unit), bits)
    x, y = (x << j) - h, (y << j) + h
    return _weight(x, y, a, b, unit, bits) * mass * (x + y) / (x * y)


def _equation(x: int, y: int, a: int, b: int, unit: int) -> tuple[Quadratic, Linear]:
    """V and G of `taylor.py`, for the density at (x − τ)/(x + y)."""
    v = (unit * x * y, unit * (x - y), -unit)
    return v, ((b - unit) * x - (a - unit) * y, 2 * unit - a - b)


def _weight(x: int, y: int, a: int, b: int, unit: int, bits: int) -> arb:
    """w, at a precision that allows for the size of its logarithm."""
    n, whole = a + b, x + y
    ctx.prec = bits + (n * (whole * n).bit_length() // unit).bit_length()
    total = arb(whole)
    if unit <= 2:  # Arb takes whole and half powers by squaring, with no logarithm.
        first, second, gamma = fmpq(a, unit), fmpq(b, unit), arb.gamma_fmpq
        powers = (x / total) ** first * (y / total) ** second
        return powers * gamma(first + second) / (gamma(first) * gamma(second))
    first, second = arb(a) / unit, arb(b) / unit
    powers = ((x / total).log() * first + (y / total).log() * second).exp()
    return powers * (first + second).gamma() / (first.gamma() * second.gamma())
