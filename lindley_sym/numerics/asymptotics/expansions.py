"""Asymptotic expansions with rigorous remainders, valid for every u beyond a horizon.

A function is a short sum of terms, size × scale. A steady term's size is one number. Any other
term's size is a function of u that stays within its ball, and so holds what was cut off: Taylor's
remainder, say, or sin u. Integrals to infinity or up to a singularity, infinite sums and limits are
all read off such an expansion.
"""

from collections.abc import Callable, Iterable
from functools import cmp_to_key
from typing import NamedTuple

from flint import arb

from lindley_sym.numerics.arithmetic import ONE, ZERO, Unsure, Value, is_infinite, shortened
from lindley_sym.numerics.asymptotics.scales import Horizon, Scale
from lindley_sym.numerics.program import check_time
from lindley_sym.symbolic.vocabulary import Undefined

# Terms kept beyond the Taylor degree: Stirling's series starts with four that do not vanish.
_SPARE_TERMS = 5
_MAX_TERMS = 200


class Summand(NamedTuple):
    scale: Scale
    size: Value
    steady: bool = True


def _is_zero(size: Value) -> bool:
    return bool(size == 0)


def _dominance(first: Summand, second: Summand) -> int:
    trend = (second.scale / first.scale).trend
    return trend or first.scale.alternates - second.scale.alternates


class BallExpansion:
    def __init__(self, horizon: Horizon, terms: Iterable[Summand]) -> None:
        check_time()
        self.horizon = horizon
        merged: dict[Scale, Summand] = {}
        for term in terms:
            if (like := merged.get(term.scale)) is not None:
                term = Summand(term.scale, like.size + term.size, like.steady and term.steady)
            merged[term.scale] = term
        present = [term for term in merged.values() if not _is_zero(term.size)]
        self.terms: list[Summand] = []
        for term in sorted(present, key=cmp_to_key(_dominance)):
            self._append(term)
        if len(self.terms) > _MAX_TERMS or any(is_infinite(term.size) for term in self.terms):
            raise Unsure

    def _append(self, term: Summand) -> None:
        """Keep a term, or fold it into the last one if that is already a remainder."""
        full = len(self.terms) >= self.horizon.degree + _SPARE_TERMS
        if self.terms and (full or not self.terms[-1].steady):
            scale, size, _ = self.terms[-1]
            try:
                self.terms[-1] = Summand(
                    scale, size + term.size * (term.scale / scale).range, False
                )
                return
            except Unsure:
                pass
        self.terms.append(Summand(term.scale, shortened(term.size), term.steady))

    def lift(self, other: "BallExpansion | Value | int") -> "BallExpansion":
        if isinstance(other, BallExpansion):
            return other
        return BallExpansion(self.horizon, [Summand(self.horizon.one, ONE * other)])

    def within(self, ball: Value) -> "BallExpansion":
        """A function of which nothing is known but that it stays in this ball."""
        return BallExpansion(self.horizon, [Summand(self.horizon.one, ball, False)])

    def __add__(self, other: "BallExpansion | Value | int") -> "BallExpansion":
        return BallExpansion(self.horizon, [*self.terms, *self.lift(other).terms])

    def __mul__(self, other: "BallExpansion | Value | int") -> "BallExpansion":
        factors = self.lift(other).terms
        products = (
            Summand(a.scale * b.scale, a.size * b.size, a.steady and b.steady)
            for a in self.terms
            for b in factors
        )
        return BallExpansion(self.horizon, products)

    def __neg__(self) -> "BallExpansion":
        return self * -1

    def __sub__(self, other: "BallExpansion | Value | int") -> "BallExpansion":
        return self + -other

    def times(self, scale: Scale) -> "BallExpansion":
        return BallExpansion(self.horizon, (t._replace(scale=t.scale * scale) for t in self.terms))

    @property
    def grows(self) -> bool:
        return bool(self.terms) and self.terms[0].scale.trend == 1

    @property
    def vanishes(self) -> bool:
        return all(term.scale.trend == -1 for term in self.terms)

    @property
    def constant(self) -> Value:
        """The steady term that does not depend on u."""
        return next((t.size for t in self.terms if t.steady and t.scale is self.horizon.one), ZERO)

    def without_constant(self) -> "BallExpansion":
        kept = (t for t in self.terms if not (t.steady and t.scale is self.horizon.one))
        return BallExpansion(self.horizon, kept)

    def range(self) -> Value:
        return sum((term.size * term.scale.range for term in self.terms), ZERO)

    def factored(self) -> tuple[Scale, "BallExpansion"]:
        """The leading scale, and the other factor, which is bounded and bounded away from 0."""
        if self.terms:
            scale = self.terms[0].scale
            unit = self.times(scale.inverse)
            if unit.range() != 0:
                return scale, unit
        raise Unsure

    def sign(self) -> int:
        """The sign that it has throughout."""
        if not self.terms:
            return 0
        scale, unit = self.factored()
        if scale.alternates:
            raise Unsure
        self.horizon.meromorphic &= scale is self.horizon.one
        return 1 if unit.range() > 0 else -1

    def compose(
        self, coefficient: Callable[[int, Value], Value], degree: int = 0
    ) -> "BallExpansion":
        """f(self), for a bounded self, where `coefficient(j, x)` is f's jth Taylor coefficient."""
        centre, step = self.constant, self.without_constant()
        if not step.terms:
            return self.lift(coefficient(0, centre))
        if not step.vanishes:
            return self.within(coefficient(0, self.range()))
        between = centre + arb(step.range()).union(0)
        coefficient(0, between)
        degree = degree or self.horizon.degree
        try:
            result = self.within(coefficient(degree, between))
            for j in reversed(range(degree)):
                result = result * step + coefficient(j, centre)
        except Undefined:
            raise Unsure from None
        return result


def variable(horizon: Horizon, power: int = 1) -> BallExpansion:
    """u, or a power of it."""
    return BallExpansion(horizon, [Summand(horizon.monomial(power), ONE)])
