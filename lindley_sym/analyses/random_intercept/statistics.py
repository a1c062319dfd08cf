"""The sufficient statistics of y = intercept + slope·x + cluster effect + error, and its line.

With `ratio` = τ²/σ², a cluster of n rows gives its mean the weight 1/(1 + n·ratio). So the data
matter only through the scatter within clusters and, for each size of cluster, the scatter of the
means. The formulas here are plain arithmetic, and serve fractions, balls, arrays and symbols alike.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from lindley_sym.data.arrays import GroupTotals, Numbers
from lindley_sym.data.observations import CompleteRows
from lindley_sym.data.table import Data, open_table
from lindley_sym.errors import InputError


class Moments(NamedTuple):
    """Weighted sums of 1, x, y and their products."""

    one: Any
    x: Any
    y: Any
    xx: Any
    xy: Any
    yy: Any

    def plus(self, other: Iterable[Any]) -> "Moments":
        return Moments(*(a + b for a, b in zip(self, other, strict=True)))

    def about(self, intercept: Any, slope: Any, centre: Any = 0) -> "Moments":
        """The moments of x − centre and of the residual y − intercept − slope·x."""
        y = self.y - intercept * self.one - slope * self.x
        xy = self.xy - intercept * self.x - slope * self.xx
        yy = self.yy - intercept * (self.y + y) - slope * (self.xy + xy)
        x = self.x - centre * self.one
        return Moments(self.one, x, y, self.xx - centre * (self.x + x), xy - centre * y, yy)


class Line(NamedTuple):
    """The least-squares line. Its slope has variance σ²/spread, and its level σ²/weight."""

    intercept: Any
    slope: Any
    residual: Any
    weight: Any
    centre: Any
    spread: Any

    @classmethod
    def through(cls, sums: Moments) -> "Line":
        centre, level = sums.x / sums.one, sums.y / sums.one
        spread, joint = sums.xx - centre * sums.x, sums.xy - centre * sums.y
        slope = joint / spread
        residual = sums.yy - level * sums.y - slope * joint
        return cls(level - slope * centre, slope, residual, sums.one, centre, spread)


def cluster_variance_variance(
    clusters: Iterable[tuple[Any, Any]], between: Any, within: Any
) -> Any:
    """The large-sample variance of τ̂², from the Fisher information for τ² and σ².

    `clusters` holds pairs of a size and a count; `between` is τ² and `within` is σ².
    """
    for_between = for_both = for_within = 0
    for size, count in clusters:
        share = count / (within + size * between) ** 2 / 2
        for_between += size**2 * share
        for_both += size * share
        for_within += share + count * (size - 1) / within**2 / 2
    return for_within / (for_between * for_within - for_both**2)


@dataclass(frozen=True)
class Statistics:
    """Exact sums: `counts[k]` clusters have `sizes[k]` rows, and their means give `between[k]`."""

    sizes: tuple[int, ...]
    counts: tuple[int, ...]
    within: Moments
    between: tuple[Moments, ...]
    missing: int = 0

    @property
    def rows(self) -> int:
        return sum(size * count for size, count in zip(self.sizes, self.counts, strict=True))

    @property
    def clusters(self) -> int:
        return sum(self.counts)

    @property
    def between_df(self) -> int:
        """The degrees of freedom that the line leaves between clusters."""
        return self.clusters - (1 if self.within.xx else 2)

    @cached_property
    def spare_bits(self) -> int:
        """Enough precision for the cancellation that a large offset in the data brings."""
        total, least_spread = self._total, self.within.xx or self.pooled_line.spread
        lost = total.xx / least_spread * total.yy / self.least_residual
        return 64 + 2 * lost.ceil().bit_length()

    @cached_property
    def _total(self) -> Moments:
        return Moments(*map(sum, zip(self.within, *self.between, strict=True)))

    @cached_property
    def least_residual(self) -> fmpq:
        """The residual sum of squares that remains when each cluster has a level of its own."""
        within = self.within
        return within.yy - within.xy**2 / within.xx if within.xx else within.yy

    @cached_property
    def pooled_line(self) -> Line:
        """The line that takes no notice of the clusters."""
        return Line.through(self._total)


def read_statistics(data: Data, response: str, predictor: str, cluster: str) -> Statistics:
    """Reduce the rows in one pass, and refuse data for which the model has no fit."""
    running = GroupTotals(), GroupTotals()
    sizes = np.zeros(0, int)
    products = [fmpq(0)] * 3
    with open_table(data, [response, predictor, cluster]) as table:
        columns = table.select([response, predictor, cluster])
        rows = CompleteRows(table, columns[:2], label=columns[2])
        for codes, (y, x) in rows:
            before, sizes = sizes, np.bincount(codes, minlength=len(sizes))
            sizes[: len(before)] += before
            for totals, values in zip(running, (x, y), strict=True):
                totals.add(values, codes, len(sizes))
            products = [a + b for a, b in zip(products, _products(x, y), strict=True)]
    (x_totals, x_unit), (y_totals, y_unit) = (totals.totals(len(sizes)) for totals in running)
    units = x_unit, y_unit, x_unit * x_unit, x_unit * y_unit, y_unit * y_unit
    order = np.argsort(sizes)
    distinct, starts, counts = np.unique(sizes[order], return_index=True, return_counts=True)
    xs, ys = x_totals[order], y_totals[order]
    sums = (np.add.reduceat(each, starts) for each in (xs, ys, xs * xs, xs * ys, ys * ys))
    between = []
    for size, count, *tops in zip(distinct.tolist(), counts.tolist(), *sums, strict=True):
        sum_x, sum_y, *of_totals = map(fmpq, tops, units)
        of_means = [value / size for value in of_totals]
        products = [a - b for a, b in zip(products, of_means, strict=True)]
        between.append(Moments(fmpq(size * count), sum_x, sum_y, *of_means))
    within = Moments(*[fmpq(0)] * 3, *products)
    found = Statistics(
        tuple(distinct.tolist()), tuple(counts.tolist()), within, tuple(between), rows.missing
    )
    _require_a_fit(found, response, predictor, cluster)
    return found


def _products(x: Numbers, y: Numbers) -> list[fmpq]:
    return [fmpq(*each.as_integer_ratio()) for each in (x.dot(x), x.dot(y), y.dot(y))]


def _require_a_fit(found: Statistics, response: str, predictor: str, cluster: str) -> None:
    if found.clusters < 2:
        raise InputError(f"{cluster!r} names a single cluster, so there is no cluster variance")
    if found.sizes == (1,):
        raise InputError(
            f"every cluster of {cluster!r} has one row, so the two variances cannot be told apart"
        )
    try:
        _ = found.pooled_line
    except ZeroDivisionError:
        raise InputError(f"the predictor {predictor!r} is constant, so it has no slope") from None
    if not found.least_residual:
        raise InputError(
            f"the model fits {response!r} exactly within clusters, so the residual variance is zero"
        )
