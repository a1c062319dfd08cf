"""Integrals with proved error bounds.

The range is cut where the integrand has a kink or a pole. Quadrature covers each piece but for the
neighbourhood of a singular or infinite end, where the integrand's expansion is integrated instead.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import acb, arb, ctx, fmpq

from lindley_sym.errors import InputError, Undecided
from lindley_sym.numerics.analytic import COMPLEX
from lindley_sym.numerics.arithmetic import ONE, ZERO, TooLarge, Unsure, Value, exact, is_infinite
from lindley_sym.numerics.asymptotics.expansions import BallExpansion, variable
from lindley_sym.numerics.asymptotics.far_values import FAR, negligible, remainder
from lindley_sym.numerics.asymptotics.operations import expand
from lindley_sym.numerics.asymptotics.scales import Horizon
from lindley_sym.numerics.integration.growth import GROWTH, spanning
from lindley_sym.numerics.integration.integrand import FormulaIntegrand, kinks, polynomials
from lindley_sym.numerics.integration.quadrature import Integrand, Segment, quadrature
from lindley_sym.numerics.program import Curve, Program
from lindley_sym.tails.precision import working_precision

# An end is approached to within 2^−this at the most.
_MAX_OCTAVES = 4096
# Each wave needs its own segment.
_MAX_WAVY_OCTAVES = 14
_MAX_EXTRA_BITS = 1000


def integral(body: Program, low: Any, high: Any, *others: Any) -> Any:
    # An end that moves has to be shown to do so smoothly, even where the range is empty.
    if low == high and acb not in (type(low), type(high)):
        return ZERO
    if any(map(is_region, (low, high, *others))):
        return _rough(body, low, high, others)
    if low > high:
        return -integral(body, high, low, *others)
    goal = ctx.prec
    # A large constant, such as the n of (1 + x/n)ⁿ, is a sign that as many bits will be lost.
    largest = max((abs(x) for x in Curve(body, others).registers if type(x) is fmpq), default=ONE)
    with working_precision(goal + 20 + min(_bits(largest, ONE), _MAX_EXTRA_BITS)):
        f = FormulaIntegrand(Curve(body, others))
        known = polynomials(f.curve)
        if (whole := known.get(body.results[0])) is not None and type(low) is type(high) is fmpq:
            return whole.integral()(high) - whole.integral()(low)
        cuts = sorted({x for x in kinks(f.curve, known) if low < x < high})
        return _integrate(f, [low, *cuts, high], goal)


def _integrate(f: FormulaIntegrand, cuts: list[Value], goal: int) -> arb:
    segments: list[Segment] = []
    ends: list[_End] = []
    for a, b in pairwise(cuts):
        first, last = _end(f.curve, a, b), _end(f.curve, b, a)
        segments.append((first.reached if first else a, last.reached if last else b))
        ends += filter(None, (first, last))
    covered = _cover(f, segments, goal, ZERO)
    while ends:
        total = covered + sum(end.rest for end in ends)
        guess = covered + sum(end.rest.mid() for end in ends)
        worst = max(ends, key=lambda end: end.rest.rad())
        if negligible(worst.rest.rad(), guess, goal):
            break
        covered += _cover(f, [worst.advance()], goal, total)
    return covered + sum(end.rest for end in ends)


@dataclass
class _End:
    """The neighbourhood of an end, as x = point + reach/u, or x = reach · u at infinity."""

    curve: Curve
    point: Value
    reach: Value
    octaves: int = 4
    oscillates: bool = False

    def __post_init__(self) -> None:
        self.is_steep = any(type(step.node) is sp.exp for step in self.curve.steps)
        self.rest = self.beyond(2**self.octaves)
        if not self.rest.is_finite() and not self.beyond(FAR).is_finite():
            raise Undecided("the integrand has no expansion that shows convergence at an end")
        while not self.rest.is_finite():
            self.advance()

    @property
    def reached(self) -> Value:
        u = 2**self.octaves
        return self.reach * u if is_infinite(self.point) else self.point + self.reach / u

    def beyond(self, start: int) -> arb:
        """The integral over u ≥ start. A crude bound will do if it falls exponentially."""
        if self.is_steep:
            with suppress(Unsure, TooLarge):
                return self._falling(start)
        try:
            horizon = Horizon(start, min(3 + ctx.prec // 64, 20))
            return remainder(self._expanded(horizon)) * abs(self.reach)
        except (Unsure, TooLarge):
            return arb.nan()

    def _falling(self, start: int) -> arb:
        """The quickest bound, by a power of u so steep that no expansion could do better."""
        if is_infinite(self.point):
            x = step = spanning((ONE, ZERO), self.reach * start)
        else:
            step = spanning((-ONE, ZERO), self.reach / start)
            x = GROWTH.operations[sp.Add](step, self.point)
        low, high, (rate, _), _ = GROWTH.operations[sp.Mul](self.curve(x, kind=GROWTH), step)
        if not 2 * rate < -start:
            raise Unsure
        return arb(0, max(abs(low), abs(high)) / -rate)

    def _expanded(self, horizon: Horizon) -> BallExpansion:
        if is_infinite(self.point):
            values = expand(self.curve, variable(horizon) * self.reach)
        else:
            x = variable(horizon, -1) * self.reach + self.point
            values = expand(self.curve, x) * variable(horizon, -2)
        self.oscillates = horizon.oscillates
        return values

    def advance(self) -> Segment:
        """Move closer to the end. The result is the segment that was left behind."""
        before = self.reached
        self.octaves += max(1, self.octaves // 2)
        if self.octaves > (_MAX_WAVY_OCTAVES if self.oscillates else _MAX_OCTAVES):
            raise Undecided("it converges too slowly at an end")
        self.rest = self.beyond(2**self.octaves)
        rising = (self.reach > 0) == is_infinite(self.point)
        return (before, self.reached) if rising else (self.reached, before)


def _end(curve: Curve, point: Value, other: Value) -> _End | None:
    """The treatment that an end needs, which is none if the integrand is analytic there."""
    if is_infinite(point):
        side = 1 if point > 0 else -1
        size = ONE if is_infinite(other) else arb(other * side / 8).max(1).upper().ceil()
        return _End(curve, point, side * exact(size))
    try:
        curve(acb(point), kind=COMPLEX)
        return None
    except Unsure:
        if not (point < other or point > other):
            raise
    width = ONE if is_infinite(other) else exact(arb(abs(other - point)).min(1).mid())
    if type(width) is not fmpq:
        raise Unsure
    return _End(curve, point, (4 if point < other else -4) * width)


def _cover(f: Integrand, segments: list[Segment], goal: int, scale: Value) -> arb:
    # Points near an end that is not 0 need more bits to be told apart from it.
    nearness = max((_bits(abs(a) + abs(b), abs(b - a)) for a, b in segments), default=0)
    with working_precision(ctx.prec + nearness):
        return quadrature(f, segments, goal, scale)


def _bits(large: Value, small: Value) -> int:
    ratio = arb(large) / small
    return math.ceil(float(ratio.upper().log_base(2))) if ratio > 1 else 0


def is_region(x: Any) -> bool:
    """Whether `x` stands for many points: an outer quadrature is asking for a bound."""
    return type(x) is acb or (type(x) is arb and x.is_finite() and x.rel_one_accuracy_bits() < 24)


def _rough(body: Program, low: Any, high: Any, others: tuple[Any, ...]) -> Any:
    """The length of the range times the integrand's values, over a few equal pieces."""
    if is_infinite(low) or is_infinite(high):
        if acb in map(type, (low, high, *others)):
            raise Undecided("an infinite range is not bounded inside an integral or a derivative")
        raise Unsure
    kind = COMPLEX if acb in map(type, (low, high, *others)) else None
    number: Callable[[Any], Any] = acb if kind else arb
    curve, length = Curve(body, others, kind), number(high - low)
    for count in (2, 16):
        try:
            pieces = (low + length * arb(j + 0.5, 0.5) / count for j in range(count))
            return length * sum(map(curve, pieces)) / count
        except (Unsure, InputError):
            continue
    raise Unsure
