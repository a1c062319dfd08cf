"""A tail with large shapes, as a normal tail and a short correction: Temme's uniform expansion.

Put p = a/(a + b), q = 1 − p, s² = a·q and x = p·(1 + q·v). For a gamma tail p is 0, and x is
a·(1 + v). Either density is then proportional to exp(−s²ζ²/2)·f(ζ) dζ, where f = ζ/v and

    v·v′ = ζ·(1 + q·v)(1 − p·v) = ζ·(1 + c·v − d·v²),  c = q − p,  d = (1 − c²)/4.

The Taylor series of f is integrated term by term against the normal density of z = s·ζ.

**Coefficients.** ζ²/2 is a Schwarz–Christoffel integral of v. It maps the upper half-plane one to
one onto the strip −π/q < Im < π/p, slit along the positive axis. So v(ζ) is analytic and one to one
within the radius R = √(2π/max(p, q)), which is below 3.6. Gronwall's area theorem, applied to 1/v,
then gives |f₁| ≤ 2/R, and |fₖ| ≤ R⁻ᵏ for the others.

**Remainder.** On the real line 0 < f ≤ 1 + |ζ|, since (1 + q·v)(1 − p·v) ≥ 1 − |v|. Put u = |ζ|/R.
The error of K terms is at most K·u^K where u ≤ 1 − 1/K, and at most 4·(K + 6)·u^K elsewhere. Beyond
z ≥ 0, the Kth moment of a normal variable is at most √2·(z + √(K/e))^K, by Minkowski's inequality.
"""

import math
from functools import cache, lru_cache
from itertools import accumulate, repeat
from operator import mul

from flint import arb, arb_mat, arb_poly, ctx, fmpq, fmpq_poly

from lindley_sym.tails.precision import working_precision

# A numerator and a denominator, which are much quicker to hash than a fraction.
Ratio = tuple[int, int]
_C = fmpq_poly([0, 1])
_D = (1 - _C * _C) / 4
# The coefficients are found once, at a cost that grows as the fourth power of their number.
_MOST_TERMS = 80
# Below this variance, the terms are too many.
LEAST_VARIANCE = 200


def near_tail(depth: arb, side: int, c: Ratio, variance: Ratio, bits: int) -> arb | None:
    """The mass beyond z deviations, above the mean if `side` is 1 and below it if −1.

    `depth` is z²/2. The result is None where the terms would be too many.
    """
    w, step = depth.nonnegative_part().sqrt(), (arb(2 * variance[1]) / variance[0]).sqrt() * side
    zeta = w * step
    # 1/R. With 12.56 for 4π, the floats can round either way.
    shrink = math.sqrt((1 + abs(c[0]) / c[1]) / 12.56)
    distance, unit = float(zeta.abs_upper()) * shrink, abs(float(step)) * shrink / math.sqrt(2)
    terms = _terms_needed(distance, unit, bits)
    if terms is None:
        return None
    # Only the exponent needed more bits. Rounding up lets the tables be reused.
    ctx.prec = (bits + 3 | 31) + 1
    whole, correction = _integrated(c, variance, terms, ctx.prec)
    whole += arb(0, (6 * terms + 36, -int(terms * _gain(distance, unit, terms))))
    # The normal tail is erfc(w)/2.
    extra = (-depth).exp() * step * correction(zeta) / arb.const_sqrt_pi()
    return (w.erfc() * whole + extra) / (whole + whole)


def _gain(distance: float, unit: float, terms: int) -> float:
    """The bits that each of so many terms adds, at the least."""
    return -math.log2(distance + math.sqrt(terms / 2.7) * unit + 1e-300)


def _terms_needed(distance: float, unit: float, bits: int) -> int | None:
    terms = 4
    while terms <= _MOST_TERMS and (gain := _gain(distance, unit, terms)) > 1:
        if terms * gain >= bits + 3:
            return terms
        terms = 2 * math.ceil((bits + 3) / gain / 2)
    return None


@lru_cache(maxsize=64)
def _integrated(c: Ratio, variance: Ratio, terms: int, bits: int) -> tuple[arb, arb_poly]:
    """The multiples of the normal tail and of the density over s, in the integral of f.

    By parts, ∫ ζᵏ is ζᵏ⁻¹/s times the normal density, plus (k − 1)/s² times ∫ ζᵏ⁻².
    """
    sums, square = [*_coefficients(c, terms, bits)], arb(variance[1]) / variance[0]
    for k in range(terms - 3, -1, -1):
        sums[k] += sums[k + 2] * square * (k + 1)
    return sums[0], arb_poly(sums[1:])


@lru_cache(maxsize=64)
def _coefficients(c: Ratio, terms: int, bits: int) -> list[arb]:
    """The first fₖ. The caches have the working precision in their keys."""
    ratio = arb(c[0]) / c[1]
    powers = accumulate(repeat(ratio * ratio, terms // 2 - 1), mul, initial=arb(1))
    found = (_polynomials(terms, bits) * arb_mat(terms // 2, 1, [*powers])).entries()
    found[1::2] = map(mul, found[1::2], repeat(ratio))
    return found


@lru_cache(maxsize=64)
def _polynomials(terms: int, bits: int) -> arb_mat:
    """Each fₖ is a polynomial in c², times c if k is odd. The later ones need fewer bits."""
    rows = []
    for k in range(terms):
        with working_precision(bits - (bits - 64) * k // terms):
            rows.append([arb(_f(k)[2 * j + k % 2]) for j in range(terms // 2)])
    return arb_mat(rows)


@cache
def _f(k: int) -> fmpq_poly:
    """The coefficient of ζᵏ in f = v′ − c·ζ + d·ζ·v, as a polynomial in c."""
    return (k + 1) * _w(k) + _D * _w(k - 2) - _C * int(k == 1)


@cache
def _w(k: int) -> fmpq_poly:
    """The same in w = v/ζ."""
    if k <= 0:
        return _square(k)
    middle = fmpq_poly() if k % 2 else _w(k // 2) ** 2
    return (_square(k) - middle) / 2 - sum(_w(j) * _w(k - j) for j in range(1, (k + 1) // 2))


@cache
def _square(k: int) -> fmpq_poly:
    """The same in w²."""
    if k <= 0:
        return fmpq_poly([int(k == 0)])
    return (_C * _w(k - 1) - _D * _square(k - 2)) * fmpq(2, k + 2)
