"""The likelihood ratio of the t test, which no short formula gives.

It is a huge factor times a tiny one. Bounds on the factors, taken apart, would be useless for
quadrature, so it brings bounds of its own.
"""

from typing import Any

import sympy as sp
from flint import acb, arb, ctx

from lindley_sym.numerics.analytic import disc
from lindley_sym.numerics.arithmetic import ONE, Unsure, Value, exp, is_integer, require
from lindley_sym.numerics.asymptotics.expansions import BallExpansion
from lindley_sym.numerics.asymptotics.operations import EXPANDED
from lindley_sym.numerics.integration.quadrature import quadrature
from lindley_sym.symbolic.vocabulary import Special
from lindley_sym.tails.precision import working_precision

_exp = EXPANDED.operations[sp.exp]
# A ball counts as a point if the function changes over it by less than this part of itself.
_NARROW = 1e-6


class t_likelihood_ratio(Special):
    """The density of t on `df` degrees of freedom at a noncentrality λ, over that at 0.

    Its arguments are λ, t and df. With ρ = t/√(df + t²), it is proportional to the integral over
    r > 0 of exp(g), where g = df · log r − r²/2 + ρλr − λ²/2.
    """

    nargs = 3

    @staticmethod
    def enclose(shift: Any, t: Any, n: Any) -> Any:
        if {type(t), type(n)} & {acb, BallExpansion}:
            raise Unsure
        require(n >= 1, n < 1, "the degrees of freedom must be at least 1")
        rho = t / arb(n + t * t).sqrt()
        if type(shift) is BallExpansion:
            # The ratio is exp(−λ²/2) E exp(ρλR) for R ~ χ(n + 1), which is sub-Gaussian.
            pull = shift * shift.sign() * (abs(rho) * arb(n + 1).sqrt())
            return _exp(shift * shift * (-n / (2 * (n + t * t))) + pull) * shift.within(arb(0, 1))
        if type(shift) is acb:
            return disc(_ceiling(shift.real, rho, n) * (shift.imag.abs_upper() ** 2 / 2).exp())
        if not arb(shift).rad() * (abs(shift) + arb(n).sqrt()) < _NARROW:
            return arb(0, _ceiling(arb(shift), rho, n))
        if shift == 0:
            return ONE
        z = rho * shift
        # A bound on the logarithm of E exp(|z|R), and about the number of terms in its series.
        size = float((abs(z) * (abs(z) + arb(n + 1).sqrt())).upper().min(1e9))
        if size < 5 * ctx.prec:
            return _moment_series(z, n + 1, size) * exp(-shift * shift / 2)
        return _Kernel(arb(shift), rho, n).integral()


def _moment_series(z: arb, m: Value, size: float) -> arb:
    """E exp(zR) for R ~ χ(m). Its even and odd parts cancel where z < 0, so z is made exact."""
    cancelled = 10 if z > 0 else int(3 * size)
    with working_precision(ctx.prec + cancelled + 2 * int(float(arb(m).log_base(2)) + 1)):
        x, a = z.mid(), arb(m) / 2
        mean = arb(2).sqrt() * ((a + 0.5).lgamma() - a.lgamma()).exp()
        value = (x * x / 2).hypgeom_1f1(a, 0.5) + x * mean * (x * x / 2).hypgeom_1f1(a + 0.5, 1.5)
    return value * arb(0, (z.rad() * (abs(z) + arb(m).sqrt())).upper()).exp()


class _Kernel:
    """exp(g) as a function of r, divided by its value at the mode."""

    def __init__(self, shift: arb, rho: arb, n: Value) -> None:
        self.n, self.z = n, rho * shift
        root = (self.z * self.z + 4 * n).sqrt()
        self.mode = 2 * n / (root - self.z) if self.z < 0 else (root + self.z) / 2
        self.top = n * self.mode.log() + self.mode * (self.z - self.mode / 2) - shift * shift / 2
        self.top -= (arb(n + 1) / 2).lgamma() + (n - 1) * arb.const_log2() / 2

    def __call__(self, r: arb) -> arb:
        if not r.rad() < _NARROW * r.min(1):
            return arb(0, self._size(acb(r)))
        # At the mode, z = mode − n/mode.
        step = r - self.mode
        ratio = step / self.mode
        return (self.n * (ratio.log1p() - ratio) - step * step / 2).exp()

    def bound(self, box: acb) -> arb:
        # Unless n is whole, rⁿ has a branch point at 0.
        if not (box.real > 0 or is_integer(self.n)):
            raise Unsure
        return self._size(box)

    def _size(self, box: acb) -> arb:
        """On the real line g falls away from the mode. Off it, |r|ⁿ and exp(y²/2) both grow."""
        x, y = box.real, box.imag.abs_upper()
        if not x > 0:
            step = x - self.mode
            spread = self.n * ((box.abs_upper() / self.mode).log() - step / self.mode)
            return (spread + (y * y - step.abs_lower() ** 2) / 2).upper().exp().upper()
        nearest = x.lower() if x > self.mode else x.upper() if x < self.mode else None
        growth = (self.n * ((y / x.lower()) ** 2).log1p() + y * y) / 2
        return (growth.exp() * (1 if nearest is None else self(nearest))).upper()

    def integral(self) -> arb:
        """g″ ≤ −1, so what lies beyond `reach` of the mode is less than a normal tail."""
        goal = ctx.prec - 16
        reach = (1.4 * goal + 2 * (1 + abs(self.z)).log()).sqrt().upper()
        low, high = (self.mode - reach).lower().max(0), (self.mode + reach).upper()
        middle = self.mode.mid()
        inside = quadrature(self, [(low, middle), (middle, high)], goal, arb(0))
        return exp(self.top) * (inside + arb(0, (-reach * reach / 2).exp().upper()))


def _ceiling(shift: arb, rho: arb, n: Value) -> arb:
    """A bound on the likelihood ratio over a ball of λ.

    The integral is at most √(2π) exp(max g), and max g is concave in λ, so below its tangents.
    """
    tops = []
    for point in (shift.lower(), shift.upper()):
        kernel = _Kernel(point, rho, n)
        rise = (rho * kernel.mode - point) * (shift.lower() + shift.upper() - 2 * point)
        tops.append((kernel.top + rise.max(0)).upper())
    return (3 * arb(exp(min(tops)))).upper()
