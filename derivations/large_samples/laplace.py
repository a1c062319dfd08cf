"""The quantities of Laplace's method for a gamma or beta tail, and the algebra between them.

Each inequality is shown first in plain symbols, where signs are quick to find, and only then are
the long definitions put in.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact
from lindley_sym.symbolic.functions import (
    BetaTail,
    Tail,
    beta_cdf,
    gamma_cdf,
    normal_cdf,
    normal_pdf,
    normal_sf,
    variables,
)
from lindley_sym.symbolic.guesses import substitute
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import free, instance
from lindley_sym.tactics.steps import show

alpha, beta, c, r, t, v, w, x, *_STEPS = variables("alpha beta c r t v w x w1 w2")
_APPROXIMATION, _ERROR, _UNIT = variables("A delta h")
# Here r is the tail, w the error, and c the correction.
_BELOW = Claim(normal_cdf(v), ">=", (1 - w) * r + c)
_ABOVE = Claim(normal_sf(v), ">=", (1 - w) * (1 - r) - c)


def phi(point: sp.Expr) -> Named:
    return Named(normal_pdf(point), r"\varphi(#1)", "φ(#1)", point)


def remainder(point: sp.Expr) -> Named:
    body = point - point**2 / 2 + point**3 / 3 - sp.log(1 + point)
    return Named(body, "R(#1)", "R(#1)", point)


@dataclass(frozen=True)
class Laplace:
    """The quantities in the approximation of `tail`, the mass below x.

    The density has one factor for each shape: the matching entry of `edges` to the power shape − 1.
    """

    tail: Tail
    edges: tuple[sp.Expr, ...]

    def density(self, point: sp.Expr) -> Named:
        return Named(self.tail.density().subs(x, point), "g(#1)", "g(#1)", point)

    def _log_derivative(self, order: int) -> sp.Expr:
        powers = sum(
            (s - 1) * sp.log(e) for s, e in zip(self.tail.args[1:], self.edges, strict=True)
        )
        return sp.diff(powers - (0 if isinstance(self.tail, BetaTail) else x), x, order)

    @cached_property
    def sd(self) -> Named:
        return Named((-self._log_derivative(2)) ** -sp.S.Half, r"\sigma", "σ")

    @cached_property
    def shift(self) -> Named:
        return Named(self.sd * self._log_derivative(1), "u", "u")

    @cached_property
    def skew(self) -> Named:
        return Named(self._log_derivative(3) / 6, r"\kappa", "κ")

    @cached_property
    def by_parts(self) -> tuple[sp.Expr, sp.Expr]:
        """M and W(t) such that M G(t) − W(t) g(t) has the derivative (t − x)³ g(t).

        With V the product of the edges, (V g)′ is g times a line. So differentiating (t − x)ᵏ V g
        expresses each power of t − x by the two below it.
        """
        spread = sp.Mul(*self.edges)
        size = Named(alpha + beta, "N", "N") if isinstance(self.tail, BetaTail) else sp.S.One
        excess = Named(alpha - size * x, "D", "D")
        slope, bend = sp.expand(spread.diff(x)), spread.diff(x, 2) / 2
        moments, weights = [sp.S.Zero, sp.S.One], [sp.S.Zero, sp.S.Zero]
        for k in range(3):
            level = excess + k * slope
            for found, own in ((moments, 0), (weights, (t - x) ** k)):
                found.append((own + k * spread * found[-2] + level * found[-1]) / (size - k * bend))
        return moments[-1], spread.subs(x, t) * weights[-1]

    @cached_property
    def moment(self) -> Named:
        return Named(self.by_parts[0], "M", "M")

    @cached_property
    def weight(self) -> Named:
        return Named(self.by_parts[1].subs(t, x), "W", "W")

    @cached_property
    def ratio(self) -> Named:
        return Named(phi(self.shift) / (self.sd * self.density(x)), "C", "C")

    @cached_property
    def correction(self) -> sp.Expr:
        return self.skew * self.weight * phi(self.shift) / self.sd

    @cached_property
    def approximation(self) -> Named:
        return Named(normal_cdf(-self.shift) - self.correction, "A", "A")

    @cached_property
    def error(self) -> Named:
        return Named(1 - self.ratio * (1 - self.skew * self.moment), r"\delta", "δ")

    @cached_property
    def inside(self) -> list[sp.Rel]:
        """That t is within the support."""
        return [edge.subs(x, t) > 0 for edge in self.edges]

    @cached_property
    def _standardised(self) -> sp.Expr:
        return (t - x) / self.sd - self.shift

    @cached_property
    def normal_density(self) -> sp.Expr:
        return phi(self._standardised) / self.sd

    @cached_property
    def normal_mass(self) -> sp.Expr:
        return normal_cdf(self._standardised)

    @cached_property
    def lower_density(self) -> sp.Expr:
        """g times a cubic, which lies below `normal_density`."""
        return self.ratio * self.density(t) * (1 - self.skew * (t - x) ** 3)

    @cached_property
    def lower_mass(self) -> sp.Expr:
        """An antiderivative of `lower_density`."""
        boundary = self.ratio * self.skew * self.by_parts[1] * self.density(t)
        return (1 - self.error) * self.tail.subs(x, t) + boundary

    def bound_on_density(self, context: Context, logarithm: Fact) -> Fact:
        """The normal density, as an exponential, is at least `lower_density`."""
        steps = {
            step: edge.diff(x) * (t - x) / edge
            for step, edge in zip(_STEPS, self.edges, strict=False)
        }
        values = {**steps, c: self.ratio * self.density(t), v: self.skew * (t - x) ** 3}
        general = _exponential_bound(context, self.tail.args[1:], logarithm)
        return kernel.instantiate(context.assume(*self.inside), general, values)

    @cached_property
    def _meanings(self) -> dict[sp.Symbol, sp.Expr]:
        return {r: self.tail, v: -self.shift, w: self.error, c: self.correction}

    @property
    def mass_below(self) -> Claim:
        return instance(_BELOW, self._meanings)

    @property
    def mass_above(self) -> Claim:
        return instance(_ABOVE, self._meanings)

    def trapped(self, context: Context) -> list[Fact]:
        """The tail less its approximation is at most δ, and at least −δ, given the two masses."""
        bare = Context(context.assumptions)
        known = context.using(show(bare, self.tail >= 0), show(bare, self.tail <= 1))
        return [kernel.instantiate(known, each, self._meanings) for each in _trapped()]


GAMMA = Laplace(gamma_cdf(x, alpha), (x,))
BETA = Laplace(beta_cdf(x, alpha, beta), (x, 1 - x))


@cache
def _trapped() -> tuple[Fact, Fact]:
    plain = Context((r >= 0, r <= 1, _BELOW, _ABOVE))
    plain = plain.using(show(plain, w >= 0))
    miss = r - Named(normal_cdf(v) - c, "A", "A")
    return show(plain, miss <= w), show(plain, miss >= -w)


def _exponential_bound(context: Context, shapes: tuple[sp.Expr, ...], logarithm: Fact) -> Fact:
    """c exp(Σ (shape − 1) R(step) − v) ≥ c (1 − v)."""
    steps = _STEPS[: len(shapes)]
    rest = sp.Add(*((shape - 1) * step for shape, step in zip(shapes, steps, strict=True)))
    general = show(Context((c > 0, r >= 0)), c * sp.exp(r - v) >= c * (1 - v))
    plain = context.assume(c > 0, *(step >= 0 for step in steps))
    summed = kernel.instantiate(plain, general, {r: rest})
    inside = context.assume(c > 0, *(step > -1 for step in steps))
    inside = inside.using(*(kernel.instantiate(inside, logarithm, {w: step}) for step in steps))
    return kernel.instantiate(inside, summed, {step: remainder(step) for step in steps})


class ScaledGap:
    """(`reference` − `tail`)/`unit`, which lies within `slack` of `middle` for all large n.

    `errors` are the two results of the theorem that approximates tails of this family.
    """

    def __init__(
        self, reference: sp.Expr, tail: Tail, unit: sp.Expr, n: sp.Symbol, errors: tuple[Fact, ...]
    ) -> None:
        family = BETA if isinstance(tail, BetaTail) else GAMMA
        labels = zip((x, alpha, beta), tail.args, ("x", r"\alpha", r"\beta"), "xαβ", strict=False)
        self._values = {_UNIT: unit} | {
            letter: value if value.is_Symbol else Named(value, *name)
            for letter, value, *name in labels
        }
        self._meanings = {_APPROXIMATION: family.approximation, _ERROR: family.error}
        self._general = Context((*errors[0].assumptions, _UNIT > 0)).using(*errors)
        self._miss = family.tail - _APPROXIMATION

        self._gap = (reference - tail.func(*family.tail.args)) / _UNIT
        self._middle = (reference - (1 - _APPROXIMATION if tail.upper else _APPROXIMATION)) / _UNIT
        self._slack = Named(_ERROR / _UNIT, r"\varepsilon", "ε")
        self.middle, self.slack = map(self._written_out, (self._middle, self._slack))
        needed = (instance(each, self._values) for each in self._general.assumptions)
        self.conditions = [Claim(n, ">"), *(each for each in needed if n in free(each))]

    def _written_out(self, outline: sp.Expr) -> sp.Expr:
        return substitute(substitute(outline, self._meanings), self._values)

    def at_least(self, context: Context) -> Fact:
        return self._bound(context, self._gap >= self._middle - self._slack)

    def at_most(self, context: Context) -> Fact:
        return self._bound(context, self._gap <= self._middle + self._slack)

    def _bound(self, context: Context, outline: sp.Rel) -> Fact:
        plain = Context((*self._general.assumptions, self._miss <= _ERROR, self._miss >= -_ERROR))
        fact = kernel.instantiate(self._general, show(plain, outline), self._meanings)
        return kernel.instantiate(context.assume(*self.conditions), fact, self._values)
