"""Exponential waiting times."""

from typing import Any

from lindley_sym.analyses.comparison.p_values import TailTest
from lindley_sym.analyses.comparison.sample import Link
from lindley_sym.analyses.rates.family import MEAN, Family, a, b, n, y
from lindley_sym.analyses.rates.sample import Total, read_null_mean
from lindley_sym.data.inputs import count, left_out, number_text, positive, root, several
from lindley_sym.data.options import raw_data
from lindley_sym.models.distributions import HALF_LINE, Distribution, Gamma, InverseGamma
from lindley_sym.models.observed.posterior import NULL
from lindley_sym.symbolic.functions import normal_sf

EXPONENTIAL = Family(
    model="exponential",
    total=lambda mean: Gamma(n, 1 / mean),
    space=HALF_LINE,
    conjugate=InverseGamma(a, b),
    matching_priors=(InverseGamma(0, 0), InverseGamma(0, 0)),
    default_prior=InverseGamma(0, 0),
    rough_variance=MEAN**2 / n,
    variances={"score": NULL**2},
)


class _WaitingTimes(Total):
    def interval_test(self) -> TailTest:
        if self.method == "exact":
            return self.test
        # However large the null, the score statistic stays above −√n.
        return self.test._replace(lower_floor=normal_sf(root(self.likelihood.values[n])))

    def links(self, prior: Distribution, upper: bool) -> list[Link]:
        if not self.is_covered(prior, upper):
            return []
        if self.method == "exact" and prior == EXPONENTIAL.matching_priors[0]:
            return [Link.equal("exponential-exact")]
        return self.large_sample_links(prior, has_rate=self.method == "exact")


def exponential(
    total: Any = None, size: Any = None, null: Any = None, method: str = "exact", **raw: Any
) -> Total:
    missing = 0
    if source := raw_data(raw, total=total, size=size):
        times = source.one_sample("nonnegative")
        total, size, missing = times.total, times.size, times.missing
    total, size, null = positive(total, "total"), count(size, "size", 1), read_null_mean(null)
    return _WaitingTimes.of(
        EXPONENTIAL,
        f"{several(size, 'waiting time')}{left_out(missing)} with a total of "
        f"{number_text(total)}; θ is the mean of one",
        {y: total, n: size, NULL: null},
        method,
        point_prior=lambda: InverseGamma(2, null),
        missing=missing,
    )
