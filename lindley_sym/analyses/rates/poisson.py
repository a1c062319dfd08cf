"""A count of events."""

from typing import Any

import sympy as sp

from lindley_sym.analyses.comparison.sample import Link
from lindley_sym.analyses.rates.family import Family, a, b, n, y
from lindley_sym.analyses.rates.sample import Total, is_small_shape, read_null_mean
from lindley_sym.data.inputs import count, left_out, positive, several, ungrouped
from lindley_sym.data.options import raw_data
from lindley_sym.models.distributions import HALF_LINE, Distribution, Gamma, Poisson
from lindley_sym.models.observed.posterior import NULL

POISSON = Family(
    model="poisson",
    total=lambda mean: Poisson(n * mean),
    space=HALF_LINE,
    conjugate=Gamma(a, b),
    matching_priors=(Gamma(0, 0), Gamma(1, 0)),
    default_prior=Gamma(sp.S.Half, 0),
    rough_variance=(y + 1) / n**2,
    variances={"score": NULL},
)


class _Events(Total):
    def links(self, prior: Distribution, upper: bool) -> list[Link]:
        if not self.is_covered(prior, upper):
            return []
        if self.method == "exact" and prior == POISSON.matching_priors[0]:
            return [Link.equal("poisson-exact")]
        shape, rate = prior.parameters
        is_bounded = self.method == "exact" and is_small_shape(shape) and rate == 0
        large_sample = self.large_sample_links(prior, has_rate=self.method == "exact")
        return [Link.bounded("poisson-uniform"), *large_sample] if is_bounded else large_sample


def poisson(
    total: Any = None, size: Any = None, null: Any = None, method: str = "exact", **raw: Any
) -> Total:
    missing = 0
    if source := raw_data(raw, total=total, size=size):
        counts = source.one_sample("count")
        total, size, missing = counts.total, counts.size, counts.missing
    total, size = count(total, "total"), positive(ungrouped(size), "size")
    null = read_null_mean(null)
    return _Events.of(
        POISSON,
        f"{several(total, 'event')} in {several(size, 'observation')}{left_out(missing)}; "
        "θ is the mean of one",
        {y: total, n: size, NULL: null},
        method,
        point_prior=lambda: Gamma(1, 1 / null),
        missing=missing,
    )
