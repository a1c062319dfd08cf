"""The difference between the means of two independent groups."""

from typing import Any

from lindley_sym.analyses.comparison.sample import Hypotheses
from lindley_sym.analyses.effect_size import analysis as effect_size
from lindley_sym.analyses.normal import NormalEstimate
from lindley_sym.data.inputs import read_null, root
from lindley_sym.models.distributions import Cauchy, Distribution, Normal
from lindley_sym.models.observed import estimates
from lindley_sym.models.observed.estimates import POOLED_VARIANCE, n1, n2, s1, s2
from lindley_sym.models.observed.evaluations import Evaluation
from lindley_sym.models.observed.results import Alternative

_TESTS = {"t": ("Welch's t-test", "pooled t-test"), "z": ("unpooled z-test", "pooled z-test")}
# The variance of one observation over that of the estimate. Where the groups' variances may
# differ, an effect size is in units of the root of their average.
_EFFECTIVE_SIZE = {
    True: n1 * n2 / (n1 + n2),
    False: (s1**2 + s2**2) / (2 * (s1**2 / n1 + s2**2 / n2)),
}


def two_means(null: Any = None, pooled: bool = False, **inputs: Any) -> NormalEstimate:
    found = estimates.two_means(pooled=pooled, **inputs)
    null, pooled = read_null(null), bool(pooled)

    def spread() -> Distribution:
        """Student's likelihood needs a prior with heavy tails, or BF₁₀ returns to 1 as t grows."""
        variance = POOLED_VARIANCE.xreplace(found.given)
        if found.method == "z":
            return Normal(null, root(variance))
        return Cauchy(null, root(variance / 2))

    def on_effect_size(alternative: Alternative) -> Hypotheses | None:
        """A prior that scales with the unknown deviation lets BF₁₀ grow with the difference."""
        if found.method == "z":
            return None
        size = Evaluation(_EFFECTIVE_SIZE[pooled], found.given, "effective size")
        statistic, df = sample.quantities["statistic"], sample.quantities["df"]
        return effect_size.default_hypotheses(statistic, df, size, alternative)

    sample = NormalEstimate.of("two-means", found, null, _TESTS[found.method][pooled])
    sample.point_prior, sample.default_hypotheses = spread, on_effect_size
    sample.flat_theorem = "two-sample-exact" if pooled and null == 0 else None
    return sample
