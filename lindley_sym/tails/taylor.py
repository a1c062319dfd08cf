"""A tail of a sharply peaked density, at a cost that does not grow with its shapes.

The beta and gamma densities satisfy V(τ)·f′ = G(τ)·f, with V quadratic and G linear. Here τ is the
distance outward from the point, both have integer coefficients, G(0) ≤ 0, and f is log-concave.

**Where to stop.** On [0, H], V ≤ v₀ + max(v₁, 0)·H, so log f falls by at least −∫G over that. H is
chosen to make the fall Δ at least bits·log 2. Log-concavity puts f above its chord before H and
below it after, so the mass beyond H is at most e^−Δ/(1 − e^−Δ) times the mass within.

**The series.** Write f(h + h·s) = f(h)·Σ c_k s^k about the centre h = H/2. With V and G rewritten
in s, the equation gives c₀ = 1 and

    (k + 1)·v₀·c_{k+1} = (g₀ − k·v₁)·c_k + (g₁ − (k − 1)·v₂)·c_{k−1},

and the mass within is 2h·f(h)·Σ c_k/(k + 1) over even k.

**Rounding.** Take integers A > |g₀|/v₀ and B > |g₁|/v₀, u₁ = |v₁|/v₀, u₂ = |v₂|/v₀, and
u = u₁ + u₂ ≤ ½. The two multipliers are at most (A + k·u₁)/(k + 1) and (B + (k − 1)·u₂)/(k + 1),
which fall as k grows. So a rounding error made at any step spreads no more than the coefficients of
M, where (1 − u₁s − u₂s²)·M′ = (A + B·s)·M and M(0) = 1. Their sum is M(1) ≤ exp((A + B/2)/(1 − u)).
After N steps, each wrong by less than a unit, the errors add up to less than N·M(1) units.

**Truncation.** The sum stops only once the two multipliers add up to at most ¾. Each later pair of
coefficients is then at most ¾ of the pair before, and the even ones add up to at most 3 times the
larger of the last two.

**A short step.** The same recurrence, about τ = 0, carries a tail from a short fraction to a nearby
ball. Over a step d the two multipliers are at most α = (|g₀| + |v₁|)·|d|/v₀ and
β = (|g₁| + |v₂|)·d²/v₀, so the kth term is at most r^k, with r = α + √β. This needs no concavity.
"""

from itertools import count
from math import gcd, isqrt

from flint import arb, arb_poly

from lindley_sym.tails.planning import fixed_point_one

Quadratic = tuple[int, int, int]
Linear = tuple[int, int]


def outward_mass(v: Quadratic, g: Linear, bits: int) -> tuple[int, int, arb]:
    """(h, j, m): the mass of f beyond τ = 0 is m·f(h/2^j)/2^j, to about `bits` bits."""
    (v0, v1, v2), (g0, g1) = v, g
    # A finer unit, in which whole numbers can place the centre to within a few per cent.
    size = v0.bit_length()
    j = max(g0.bit_length() - size + 1, (g1.bit_length() - size) // 2 + 3, 0)
    v0, v1, g0 = v0 << 2 * j, v1 << j, g0 << j
    fall = bits * 710 // 1024 + 1
    linear = -g0 - fall * max(v1, 0)
    h = (isqrt(linear * linear - 2 * g1 * fall * v0) + 1 - linear) // (-2 * g1) + 1
    # The mass is about e^rise times the density at the centre, which saves as many bits.
    rise = h * (-2 * g0 - g1 * h) // (2 * (v0 + max(v1, 0) * h))
    centred = (v0 + (v1 + v2 * h) * h, (v1 + 2 * v2 * h) * h, v2 * h * h)
    mass = _mean_value(centred, ((g0 + g1 * h) * h, g1 * h * h), bits - rise * 10 // 7)
    return h, j, mass * arb(2 * h, (h, 2 - bits))


def step_mass(v: Quadratic, g: Linear, step: arb, bits: int) -> arb:
    """The integral of f(τ)/f(0) from 0 to `step`, or NaN unless the step is short."""
    (v0, v1, v2), (g0, g1) = v, g
    slope, bend = arb(abs(g0) + abs(v1)) / v0, arb(abs(g1) + abs(v2)) / v0
    ratio = (step.abs_upper() * (slope + bend.sqrt())).upper()
    if not ratio < 0.25:
        return arb.nan()
    terms = int(float((bits / -ratio.log_base(2)).upper())) + 1 if ratio > 0 else 1
    before, coefficients = arb(0), [arb(1)]
    for k in range(terms - 1):
        last = coefficients[-1]
        coefficients.append((last * (g0 - k * v1) + before * (g1 - (k - 1) * v2)) / ((k + 1) * v0))
        before = last
    return arb_poly(coefficients).integral()(step) + step * arb(0, 2 * ratio**terms)


def _mean_value(v: Quadratic, g: Linear, bits: int) -> arb:
    """The mean of f(s)/f(0) over −1 ≤ s ≤ 1, to an absolute error of about 2^−bits."""
    common = gcd(*g, *v)
    v0, v1, v2, g0, g1 = [coefficient // common for coefficient in (*v, *g)]
    first, second, u = abs(g0) // v0 + 1, abs(g1) // v0 + 1, abs(v1) + abs(v2)
    if 2 * u > v0:
        return arb.nan()
    # M(1) < 2^spread, as 1/log 2 < 1.444.
    spread = 722 * (2 * first + second) * v0 // (1000 * (v0 - u)) + 1
    least = 4 * (first + second) * v0 // (3 * v0 - 4 * u) + 1
    scale = bits + spread + least.bit_length() + 2
    small = scale - bits + least.bit_length()
    before, last = 0, fixed_point_one(scale)
    total = last
    this, previous, divisor = count(g0, -v1), count(g1 + v2, -v2), count(v0, v0)
    steps = zip(count(3, 2), this, previous, divisor, this, previous, divisor)
    for k, a, b, c, d, e, f in steps:
        before = (a * last + b * before) // c
        last = (d * before + e * last) // f
        total += last // k
        if k > least and last.bit_length() < small > before.bit_length():
            break
    rounding = k << spread
    error = rounding + k + 3 * (max(abs(last), abs(before)) + rounding) // k + 1
    return arb(total, error) / (1 << scale)
