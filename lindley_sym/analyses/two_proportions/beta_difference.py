"""The distribution function of the difference between two independent beta variables.

At 0, with whole shapes, it is a hypergeometric tail, and is summed as one. Otherwise it is the
average of one variable's distribution function over the other, by certified quadrature.
"""

from typing import Any

from flint import acb, arb, ctx, fmpq

from lindley_sym.analyses.two_proportions.beta_density import (
    BetaDensity,
    guard_bits,
    narrower_second,
)
from lindley_sym.analyses.two_proportions.table_tail import table_tail
from lindley_sym.errors import Undecided
from lindley_sym.numerics.arithmetic import HALF, ONE, ZERO, Unsure, Value, exact, is_integer
from lindley_sym.numerics.integration.quadrature import quadrature
from lindley_sym.symbolic.vocabulary import Special
from lindley_sym.tails import balls
from lindley_sym.tails.precision import working_precision

_MOST_CUTS = 400


class beta_difference_cdf(Special):
    """P(X − Y ≤ d), for X ~ Beta(a₁, b₁) and Y ~ Beta(a₂, b₂).

    Its arguments are d and those four. A shape of 0 stands for certainty: Beta(0, b) is 0, and
    Beta(a, 0) is 1.
    """

    nargs = 5

    @staticmethod
    def enclose(*arguments: Any) -> Value:
        if not (kinds := set(map(type, arguments))) <= {fmpq, arb}:
            raise Unsure
        d, *shapes = map(exact, arguments) if arb in kinds else arguments
        if not all(shape > ZERO or shape == ZERO for shape in shapes):
            raise Unsure
        if type(d) is arb:
            low, high = (_cdf(end.fmpq(), shapes) for end in (d.lower(), d.upper()))
            return arb(low).union(high)
        return _cdf(d, shapes)


def _cdf(d: fmpq, shapes: list[Value]) -> Value:
    if not abs(d) < ONE:
        return ZERO if d < 0 else ONE
    a1, b1, a2, b2 = shapes
    if ZERO in (a1, b1):
        return balls.beta_sf(int(b1 == 0) - d, a2, b2)
    if ZERO in (a2, b2):
        return balls.beta_cdf(int(b2 == 0) + d, a1, b1)
    if not d and shapes[:2] == shapes[2:]:
        return HALF
    if not d and all(map(is_integer, shapes)):
        summed = table_tail(int(a1.p), int(b1.p) - 1, int(a2.p) - 1, int(b2.p))
        if summed is not None:
            return summed
    goal = ctx.prec
    with working_precision(goal + guard_bits(*shapes)):
        first, second = narrower_second(BetaDensity(a1, b1), BetaDensity(a2, b2))
        return _Average(d, first, second).integral(goal)


class _Average:
    """The integrand: the first variable's mass below q, times the second's density at q − d.

    The range is cut at multiples of `step`. The search for an interval's end tries values of d
    that are close together, so it meets the same nodes again, and their masses are remembered.
    """

    def __init__(self, d: fmpq, first: BetaDensity, second: BetaDensity) -> None:
        self.d, self.first, self.second = d, first, second
        self.low, self.high = max(ZERO, d), min(ONE, 1 + d)
        self.step = second.variance.sqrt().mid().fmpq()

    def __call__(self, q: arb) -> arb:
        if q.rel_accuracy_bits() < ctx.prec // 2:
            raise Unsure
        return self.second(q - self.d) * self.first.cdf(q)

    def bound(self, box: acb) -> arb:
        """A distribution function moves from a real point by at most the way times the density."""
        way = box.imag.abs_upper() + (0 if 0 < box.real < 1 else 2 * box.real.rad())
        density, change = self.second.bound(box - self.d), way * self.first.bound(box)
        edge = box.real.upper().fmpq()
        with working_precision(32):
            return (density * (self.first.cdf(edge) + change)).upper()

    def integral(self, goal: int) -> arb:
        centre, certain = self._centre(), self.second.sf(self.high - self.d)
        least = (self.second.sf(centre - self.d) * self.first.cdf(centre)).max(certain).lower()
        tolerance = least * arb(2) ** -goal
        (start, before), (end, after) = (
            self._cut(centre, edge, tolerance) for edge in (self.low, self.high)
        )
        # A point close to an end needs more bits to be told apart from it.
        gaps = [gap for gap in (start - self.low, self.high - end) if gap]
        nearness = max((gap.q.bit_length() - gap.p.bit_length() for gap in gaps), default=0)
        with working_precision(ctx.prec + nearness):
            inside = quadrature(self, [(start, centre), (centre, end)], goal, least)
        return before + inside + after + certain

    def _centre(self) -> fmpq:
        """About where the integrand peaks: the second's mean, unless the first pulls it up."""
        first, second = self.first, self.second
        pull = (first.mean - self.d - second.mean).max(0)
        peak = second.mean + self.d + pull * second.variance / (first.variance + second.variance)
        nearest = (peak.mid().fmpq() / self.step + HALF).floor() * self.step
        margin = min(self.step, self.high - self.low) / 4
        return max(self.low + margin, min(nearest, self.high - margin))

    def _cut(self, centre: fmpq, edge: fmpq, tolerance: arb) -> tuple[fmpq, arb]:
        """A point towards `edge` past which no quadrature is needed, and the integral past it."""
        is_smooth = self.first.is_polynomial and self.second.is_polynomial
        # Two tails that are both nearly 1 would cancel, where their opposites do not.
        tail = self.second.cdf if edge - self.d < self.second.mean else self.second.sf
        point, reach = centre, self.step * (8 if centre < edge else -8)
        for _ in range(_MOST_CUTS):
            if (edge - centre - reach) / (edge - point) > fmpq(1, 16):
                point, reach = centre + reach, reach * 3 / 2
            elif is_smooth:
                return edge, arb(0)
            else:
                point = edge + (point - edge) / 16
            levels = self.first.cdf(point).union(self.first.cdf(edge))
            rest = abs(tail(point - self.d) - tail(edge - self.d)) * levels
            if rest.rad() <= tolerance:
                return point, rest
        raise Undecided("the posterior is piled too close to a proportion of 0 or 1")
