"""The t test's likelihood ratio averaged over a Cauchy prior: the integrals, and a series for them.

Let c be the squared scale of the prior on the noncentrality λ, m = ν + 1 and ρ = t/√(ν + t²). The
likelihood ratio is exp(−λ²/2) times a power series in ρλ. Term by term, its mass on λ > 0 is

    √(c/2π) · Σ aⱼ·eⱼ,   aⱼ = ρʲ·Γ((m + j)/2) / (Γ(m/2)·Γ(j/2 + 1)),   eⱼ = ½·eˣ·Eₙ(x),

where Eₙ is the exponential integral, n = (j + 1)/2 and x = c/2. On λ < 0 the odd terms change sign.
The eⱼ fall, and c·eⱼ + (j + 1)·eⱼ₊₂ = 1. The ratio aⱼ₊₂/aⱼ = ρ²·(m + j)/(j + 2) moves steadily
towards ρ², which bounds the remainder. Where t is so large that the terms are too many, the
integral is left to quadrature.
"""

import math
from functools import cache

import sympy as sp
from flint import arb, ctx

from lindley_sym.numerics.arithmetic import Value
from lindley_sym.numerics.compiler import Shortcut
from lindley_sym.numerics.integration.noncentral import t_likelihood_ratio
from lindley_sym.symbolic.functions import normal_pdf, variables
from lindley_sym.tails.precision import working_precision

_z, _effect, _t, _df, _c, _size, _scale = variables("z delta t nu c n r")
_GUARD_BITS = 24
# With more even terms than this for each bit, quadrature is quicker. On one side it is slower.
_TERMS_PER_BIT, _TERMS_PER_BIT_ON_ONE_SIDE = 14, 28


def joint(t: sp.Expr, df: sp.Expr, size: sp.Expr, scale: sp.Expr, *ends: sp.Expr) -> sp.Expr:
    """The likelihood ratio times the Cauchy density, integrated over a range of effect sizes."""
    ratio = t_likelihood_ratio(_effect * sp.sqrt(size), t, df)
    return sp.Integral(ratio * scale / (sp.pi * (scale**2 + _effect**2)), (_effect, *ends))


@cache
def below_zero() -> Shortcut:
    arguments = _t, _df, _size, _scale
    return Shortcut(joint(*arguments, -sp.oo, sp.S.Zero), arguments, _below_zero)


@cache
def whole_line() -> Shortcut:
    """δ is normal with standard deviation scale/|z|, for a standard normal z.

    Given z, the statistic is a scaled central t, so only z is left to integrate over.
    """
    gain = (1 + _t**2 * _c / ((_df + _t**2) * _z**2 + _df * _c)) ** ((_df + 1) / 2)
    integral = sp.Integral(2 * normal_pdf(_z) * _z / sp.sqrt(_z**2 + _c) * gain, (_z, 0, sp.oo))
    return Shortcut(integral, (_t, _df, _c), _series)


def _below_zero(t: Value, df: Value, size: Value, scale: Value) -> arb | None:
    if not scale > 0:
        return None
    c = size * scale * scale
    if not t < 0:
        return _series(t, df, c, below_zero=True)
    # The side of t is the whole less the other side, which is at most ½.
    whole = whole_line()(t, df, c)
    return whole - (arb(0, 0.5) if whole > 2**ctx.prec else below_zero()(-t, df, size, scale))


def _series(t: Value, df: Value, c: Value, below_zero: bool = False) -> arb | None:
    if not (df > 0 and c > 0):
        return None
    bits = ctx.prec + _GUARD_BITS
    if (plan := _plan(arb(t * t / (df + t * t)), df + 1, bits, below_zero)) is None:
        return None
    count, cancelled = plan
    # A ratio of gamma functions loses as many bits as their logarithms have.
    with working_precision(bits + cancelled + 2 * int(float(arb(df + 1).log_base(2)))):
        # Cancellation would magnify the widths of t and c, so these are allowed for apart. The
        # logarithm of a mass has a slope of at most (1 + 1/ν)(1 + 2|t|) in t, and ½ in log c.
        t, c = arb(t), arb(c)
        drift = t.rad() * (1 + 1 / df) * (1 + 2 * abs(t)) + c.rad() / c
        t, c = t.mid(), c.mid()
        rho, m = t / (df + t * t).sqrt(), arb(df + 1)
        total = _every_other(0, rho * rho, m, c, count)
        if below_zero:
            first = 2 * rho / arb.pi().sqrt() * (m / 2).rising(arb(0.5))
            total = (total - first * _every_other(1, rho * rho, m, c, count)) / 2
        return total * (2 * c / arb.pi()).sqrt() * arb(0, drift.upper()).exp()


def _plan(square: arb, m: Value, bits: int, cancels: bool) -> tuple[int, int] | None:
    """About how many even terms are needed, and how many bits cancel. Only speed depends on it."""
    start, rise = float(square * m) + 1e-300, float(square)
    most = bits * (_TERMS_PER_BIT_ON_ONE_SIDE if cancels else _TERMS_PER_BIT)
    size = top = 0.0
    for count in range(most if start + 2 * most * rise < 2 * most else 0):
        size += math.log2((start + 2 * count * rise) / (2 * count + 2))
        if size > top:
            top = size
        elif size < (0 if cancels else top) - bits:
            return count + 1, int(top) * cancels
    return None


def _every_other(first: int, square: arb, m: arb, c: arb, count: int) -> arb:
    """Σ aⱼ·eⱼ over j = first, first + 2, …, divided by its first aⱼ."""
    total, term = arb(0), arb(1)
    *moments, last = _moments(first, c, count + 1)
    for k, moment in enumerate(moments):
        j = first + 2 * k
        total += term * moment
        term *= square * (m + j) / (j + 2)
    fall = 1 - square * ((m + j + 2) / (j + 4)).max(1)
    return total + arb(0, (term * last / fall).abs_upper()) if fall > 0 else arb.nan()


def _moments(first: int, c: arb, count: int) -> list[arb]:
    """So many of the eⱼ. Their recurrence is stable downwards below c, and upwards above it."""
    if c > 4 * count + 2 * ctx.prec:
        # The steps before the first that is wanted gain a bit each, on average.
        moments = [arb(0, 1) / c]
        for j in range(first + 2 * (count + ctx.prec), -1, -2):
            moments.append((1 - moments[-1] * (j + 1)) / c)
        return moments[: -count - 1 : -1]
    # A factor of eˣ is lost on the way up.
    with working_precision(ctx.prec + int(0.73 * float(c))):
        x = c / 2
        integral = -(-x).ei() if first else (arb.pi() / x).sqrt() * x.sqrt().erfc()
        moments = [x.exp() * integral / 2]
        for j in range(first, first + 2 * count - 2, 2):
            moments.append((1 - moments[-1] * c) / (j + 1))
    return moments
