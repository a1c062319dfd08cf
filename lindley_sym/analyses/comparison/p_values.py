"""A test's two tails, and the rules that make a p-value of them."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import sympy as sp
from flint import arb
from mpmath import mpf

from lindley_sym.models.distributions import Distribution, Interval, Normal
from lindley_sym.models.observed.evaluations import Evaluation, Values
from lindley_sym.models.observed.results import Alternative
from lindley_sym.models.point_null import least_bayes_factor
from lindley_sym.numerics.arithmetic import Value
from lindley_sym.symbolic.functions import variables
from lindley_sym.symbolic.literal import inert

TwoSided = Literal["doubled", "likelihood"]

p, p1, p2, z = variables("p p1 p2 z")
_DOUBLED, _NEARLY_ONE = 2 * p1, arb(0.998)
_DOUBLED_LEAST = inert(sp.Min, sp.S.One, _DOUBLED, 2 * p2)
_BOTH, _EXCESS, _SLACK = p1 + p2, p1 / p2 - 1, p2 - p1


class Tails(NamedTuple):
    """The chance of a statistic at least, and at most, as large as the one observed."""

    upper: sp.Expr
    lower: sp.Expr

    @classmethod
    def of(cls, statistic: Distribution, observed: sp.Expr) -> "Tails":
        return cls(statistic.at_least(observed), statistic.cdf(observed))


class CountLaw(NamedTuple):
    """A statistic that is a count: its symbol, its chance under the null, and its range.

    The chance rises to one peak, and then falls.
    """

    count: sp.Symbol
    chance: sp.Expr
    least: sp.Expr
    most: sp.Expr


class TailTest(NamedTuple):
    """A test of θ = `NULL`. Its upper tail rises with the null, and its lower tail falls.

    As the null runs over `space`, or else over the range of θ, each tail comes down to 0, except
    that the lower one may stop at `lower_floor`.
    """

    name: str
    tails: Tails
    values: Values
    law: CountLaw | None = None
    space: Interval | None = None
    lower_floor: sp.Expr = sp.S.Zero

    def is_certain(self, upper: bool) -> bool:
        """Whether this tail is 1, because the count is at an end of its range."""
        law = self.law
        return law is not None and self.values[law.count] == (law.least if upper else law.most)

    def tail(self, upper: bool) -> Evaluation:
        formula = sp.S.One if self.is_certain(upper) else self.tails[not upper]
        return Evaluation(formula, self.values, "upper tail" if upper else "lower tail")


_Z_TAILS = Tails.of(Normal(0, 1), z)


def z_test(name: str, statistic: Evaluation, space: Interval | None = None) -> TailTest:
    return TailTest(name, _Z_TAILS, {z: statistic}, space=space)


class Sided(NamedTuple):
    """A probability, and whether the test of θ ≤ θ₀ decides it; None if both tails do."""

    probability: Evaluation
    is_upper: bool | None


class _Twice(Evaluation):
    """Doubling a ball takes less time than calling a formula does."""

    def _compute(self) -> Value:
        return 2 * self._given[p1].ball()


def sided(
    tail: Callable[[bool], Evaluation],
    alternative: Alternative,
    digits: int,
    label: str,
    upper_first: bool = True,
) -> Sided:
    """One tail, or twice the smaller of the two. It saves time to try the smaller one first."""
    if alternative != "two-sided":
        return Sided(tail(alternative == "greater").labelled(label), alternative == "greater")
    tails = {}
    for upper in (upper_first, not upper_first):
        tails[upper] = tail(upper)
        doubled = _Twice(_DOUBLED, {p1: tails[upper]}, label)
        # The two tails add up to at least 1, so one that is below 1/2 is the smaller.
        if doubled.tight(digits) < _NEARLY_ONE:
            return Sided(doubled, upper)
    is_upper = tails[True].value(digits) < tails[False].value(digits)
    return Sided(Evaluation(_DOUBLED_LEAST, {p1: tails[True], p2: tails[False]}, label), is_upper)


def no_more_likely(test: TailTest, law: CountLaw, label: str) -> Sided:
    """The chance of all the counts that are no more likely than the one observed."""
    observed, chance = test.values[law.count], Evaluation(law.chance, test.values)

    def is_more_likely(count: sp.Expr) -> bool:
        if not law.least <= count <= law.most:
            return False
        excess = Evaluation(_EXCESS, {p1: chance.at(law.count, count), p2: chance})
        return bool(excess.value_or_bound(1)[0] > 0)

    for direction in (1, -1):
        if distance := _run_length(is_more_likely, observed, direction):
            own, far = test.tail(upper=direction < 0), observed + direction * (distance + 1)
            if not law.least <= far <= law.most:
                return Sided(own.labelled(label), None)
            values = {**test.values, law.count: far}
            other = Evaluation(test.tails[direction < 0], values, "opposite tail")
            return Sided(Evaluation(_BOTH, {p1: own, p2: other}, label), None)
    return Sided(Evaluation(sp.S.One, {}, label), None)


def _run_length(holds: Callable[[sp.Expr], bool], start: sp.Expr, direction: int) -> int:
    """For how many steps from `start` a condition holds, if once it fails it never holds again."""
    inside, outside = 0, 1
    while holds(start + direction * outside):
        inside, outside = outside, 2 * outside
    while outside - inside > 1:
        middle = (inside + outside) // 2
        inside, outside = (
            (middle, outside) if holds(start + direction * middle) else (inside, middle)
        )
    return inside


def at_most(first: "sp.Expr | Evaluation", second: "sp.Expr | Evaluation") -> bool:
    """Two numbers that no precision tells apart count as equal."""
    return bool(Evaluation(_SLACK, {p1: first, p2: second}).value_or_bound(1)[0] >= 0)


def bayes_factor_bound(p_value: "sp.Expr | Evaluation", digits: int = 15) -> mpf:
    """−e p ln p, the least BF₀₁ that a wide class of alternatives allows; 1 where p ≥ 1/e."""
    roughly = Evaluation(p, {p: p_value}).value(digits)
    if roughly > 0.368 or not roughly:
        return mpf(bool(roughly))
    capped = p if roughly < 0.367 else inert(sp.Min, p, sp.exp(-1))
    return Evaluation(least_bayes_factor(capped), {p: p_value}).probability(digits)
