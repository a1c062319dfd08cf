"""The fit of the random-intercept model by maximum likelihood or REML, every digit certified.

With the line and σ² profiled out, minus twice the log-likelihood is, up to a constant,

    D(r) = N log Q(r) + L(r),    r = τ²/σ² ≥ 0,    L(r) = Σ log(1 + nᵢ r),

where Q is the weighted residual sum of squares. D can have several local minima when clusters
differ in size, and all are found. Q has the form Q(∞) + Σ cⱼ/(1 + dⱼ r) with cⱼ, dⱼ > 0, so Q, Q′,
Q″, Q′/Q, L′ and L″ are each monotone, and their values at the two ends of an interval bound D′ and
D″ inside it. Intervals are split until D is shown to be monotone, concave or convex on each. On a
convex one, with D″ ≥ c, Newton's method finds the minimum to within |D′|/c.

REML puts N − 2 in place of N, and adds to L the log determinant of the line's normal equations.
That leaves L of the same form, with other positive numbers in place of the sizes nᵢ.
"""

from functools import cache
from operator import mul
from typing import Literal, NamedTuple

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from lindley_sym.analyses.random_intercept.statistics import (
    Line,
    Moments,
    Statistics,
    cluster_variance_variance,
)
from lindley_sym.errors import Undecided
from lindley_sym.tails.precision import working_precision

Parameter = Literal["slope", "variance"]
_MOST_INTERVALS = 100_000


class Fit(NamedTuple):
    """The estimates, two standard errors, and Satterthwaite's degrees of freedom for the slope."""

    intercept: arb
    slope: arb
    cluster_variance: arb
    residual_variance: arb
    slope_error: arb
    cluster_variance_error: arb
    slope_df: arb

    def estimate(self, tested: Parameter) -> tuple[arb, arb]:
        """With its standard error."""
        if tested == "slope":
            return self.slope, self.slope_error
        return self.cluster_variance, self.cluster_variance_error


class _Point(NamedTuple):
    """The line at one ratio, with Q′ (`q1`), Q″, L′, L″ and the derivative of `line.spread`."""

    ratio: arb
    line: Line
    q1: arb
    q2: arb
    l1: arb
    l2: arb
    spread1: arb


class _Valley(NamedTuple):
    """An interval on which D″ is at least `curvature`, which is positive."""

    low: _Point
    high: _Point
    curvature: arb


class Profile:
    """D and its derivatives: `exact`, or at the working precision under which this was made."""

    def __init__(self, statistics: Statistics, restricted: bool, exact: bool = False) -> None:
        self.restricted = restricted
        self.rows = statistics.rows - 2 * restricted
        self.clusters = list(zip(statistics.sizes, statistics.counts, strict=True))
        number, self.matrix = (fmpq, fmpq_mat) if exact else (arb, arb_mat)
        self.within = Moments(*map(number, statistics.within))
        # A cluster's weight is u/n, where u = 1/(r + 1/n) has the derivatives −u² and 2u³.
        self.inverses = [1 / number(size) for size in statistics.sizes]
        parts = zip(statistics.between, self.inverses, strict=True)
        self.between = self.matrix([[each * inverse for each in part] for part, inverse in parts])
        self.derivatives = self.matrix([[1, 0, 0], [0, -1, 0], [0, 0, 2]])

    def at(self, ratio: arb | fmpq) -> _Point:
        shares = [1 / (ratio + inverse) for inverse in self.inverses]
        squares = [*map(mul, shares, shares)]
        powers = self.matrix([shares, squares, [*map(mul, shares, squares)]])
        sums, first, second = map(
            Moments._make, (self.derivatives * (powers * self.between)).tolist()
        )
        line = Line.through(self.within.plus(sums))
        first = first.about(line.intercept, line.slope, line.centre)
        turn = first.y * first.y / line.weight + first.xy * first.xy / line.spread
        second = second.about(line.intercept, line.slope, line.centre)
        l1, l2 = sums.one, first.one
        if self.restricted:
            level, tilt = first.one / line.weight, first.xx / line.spread
            both = first.x * first.x / (line.weight * line.spread)
            l1 += level + tilt
            l2 += second.one / line.weight + second.xx / line.spread
            l2 -= level * level + 2 * both + tilt * tilt
        return _Point(ratio, line, first.yy, second.yy - 2 * turn, l1, l2, first.xx)

    def value(self, point: _Point) -> arb:
        spread = sum(count * (size * point.ratio).log1p() for size, count in self.clusters)
        if self.restricted:
            spread += (point.line.weight * point.line.spread).log()
        return self.rows * point.line.residual.log() + spread

    def slope_df(self, peak: _Point) -> arb:
        """2 over the variance of the log of the slope's variance, by the observed information.

        At the edge τ² = 0 only σ² counts as estimated, as in lmerTest.
        """
        if peak.ratio.is_zero():
            return arb(self.rows)
        growth = peak.q1 / peak.line.residual - peak.spread1 / peak.line.spread
        return 1 / (1 / arb(self.rows) + growth * growth / self.curvature(peak, peak))

    def expected_df(self, ratio: arb) -> arb:
        """The same by the expected information, which depends on the design alone."""
        point = self.at(ratio)
        growth = point.l1 / self.rows + point.spread1 / point.line.spread
        return 1 / (1 / arb(self.rows) - growth * growth / (point.l2 + point.l1**2 / self.rows))

    def slope(self, a: _Point, b: _Point) -> arb:
        """D′ if `a` is `b`; a lower bound between them if `a` is below `b`; else an upper one."""
        return self.rows * a.q1 / a.line.residual + b.l1

    def curvature(self, a: _Point, b: _Point) -> arb:
        """D″, or a bound on it, as for `slope`."""
        fall = a.q1 / a.line.residual
        return self.rows * (b.q2 / a.line.residual - fall * fall) + a.l2

    def has_no_minimum(self, a: _Point, b: _Point) -> bool:
        if self.slope(a, b) > 0 or self.slope(b, a) < 0:
            return True
        most = self.curvature(b, a)
        change = self.curvature(a, b).union(most).union(arb(0)) * (b.ratio - a.ratio)
        return most < 0 or not (self.slope(a, a) + change).contains(0)

    def bottom(self, valley: _Valley) -> _Point:
        """The lowest point of a valley, as a ball."""
        low, high = valley.low.ratio, valley.high.ratio
        ratio = ((low + high) / 2).mid()
        while True:
            point = self.at(ratio)
            slope = self.slope(point, point)
            low, high = (ratio, high) if slope < 0 else (low, ratio)
            step = (ratio - slope / self.curvature(point, point)).mid()
            step = step if low < step < high else ((low + high) / 2).mid()
            if slope.contains(0) or not low < step < high:
                return self.at(ratio + arb(0, (slope / valley.curvature).abs_upper()))
            ratio = step


class Likelihood:
    """The local maxima of one data set's likelihood, located once and refined on demand."""

    def __init__(self, statistics: Statistics, restricted: bool) -> None:
        self._statistics, self.restricted = statistics, restricted
        self._bits = 0
        self._always_zero = cache(self._is_always_zero)
        with working_precision(statistics.spare_bits + 64):
            profile = Profile(statistics, restricted)
            start = profile.at(arb(0))
            slope = profile.slope(start, start)
            self._peak_at_zero = self._rises_from_zero() if slope.contains(0) else slope > 0
            self._valleys = [
                valley
                for valley in self._convex_stretches(profile, start)
                if not profile.slope(valley.low, valley.low) > 0
                and not profile.slope(valley.high, valley.high) < 0
                and not (self._peak_at_zero and valley.low is start)
            ]

    def fit(self) -> Fit:
        """The fit at the working precision. Its balls are wide until the highest peak is known."""
        if self._bits < ctx.prec:
            self._bits = ctx.prec + 32
            with working_precision(ctx.prec + self._statistics.spare_bits):
                self._fit = self._highest_peak()
        return self._fit

    def _highest_peak(self) -> Fit:
        profile = Profile(self._statistics, self.restricted)
        peaks = [profile.bottom(valley) for valley in self._valleys]
        peaks += [profile.at(arb(0))] * self._peak_at_zero
        best = peaks[0]
        if len(peaks) > 1:
            best, *others = sorted(peaks, key=lambda peak: profile.value(peak).mid())
            if not all(profile.value(best) < profile.value(other) for other in others):
                return Fit(*[arb.nan()] * len(Fit._fields))
        line = best.line
        if best.ratio.is_zero():
            line = Line(*map(arb, self._statistics.pooled_line))
        intercept, slope = (
            arb(0) if line[index].contains(0) and self._always_zero(index) else line[index]
            for index in range(2)
        )
        within = line.residual / profile.rows
        between = best.ratio * within
        variance = cluster_variance_variance(profile.clusters, between, within)
        errors = (within / line.spread).sqrt(), variance.sqrt()
        return Fit(intercept, slope, between, within, *errors, profile.slope_df(best))

    def _convex_stretches(self, profile: Profile, start: _Point) -> list[_Valley]:
        """Disjoint intervals on which D is convex, and outside which it has no minimum."""
        least = self._statistics.least_residual
        end = profile.at(arb(4))
        # r·D′ ≥ r·L′ − N(1 − Q(∞)/Q), which only grows: once it is positive, D rises for good.
        while not end.ratio * end.l1 > profile.rows * (1 - least / end.line.residual):
            end = profile.at((4 * end.ratio * end.ratio.sqrt()).mid())
        valleys: list[_Valley] = []
        pending = [(start, end)]
        for _ in range(_MOST_INTERVALS):
            if not pending:
                return valleys
            a, b = pending.pop()
            if profile.has_no_minimum(a, b):
                continue
            curvature = profile.curvature(a, b).lower()
            if curvature > 0:
                if valleys and valleys[-1].high is a:
                    before = valleys.pop()
                    a, curvature = before.low, min(curvature, before.curvature)
                valleys.append(_Valley(a, b, curvature))
            else:
                middle = b.ratio / 16 if a is start else (a.ratio * b.ratio).sqrt()
                split = profile.at(middle.mid())
                pending += [(split, b), (a, split)]
        raise Undecided("the likelihood is too flat for its maximum to be certified")

    def _rises_from_zero(self) -> bool:
        """Whether D′(0) ≥ 0, in exact arithmetic."""
        profile = Profile(self._statistics, self.restricted, exact=True)
        start = profile.at(fmpq(0))
        return bool(profile.slope(start, start) >= 0)

    def _is_always_zero(self, coefficient: int) -> bool:
        """Whether a coefficient is 0 at every ratio. For K sizes it has at most 2K zeros if not."""
        ratios = range(2 * len(self._statistics.sizes) + 1)
        profile = Profile(self._statistics, self.restricted, exact=True)
        return not any(profile.at(fmpq(ratio)).line[coefficient] for ratio in ratios)
