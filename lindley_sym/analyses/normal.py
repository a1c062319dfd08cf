"""An estimate of θ that is normal, with a standard error that is known or estimated."""

from dataclasses import dataclass
from typing import Any, Self

import sympy as sp

from lindley_sym.analyses.comparison.p_values import Tails, TailTest
from lindley_sym.analyses.comparison.sample import Link, Sample
from lindley_sym.data.inputs import less, read_null
from lindley_sym.models.distributions import Distribution, Flat, Normal, Student
from lindley_sym.models.observed.estimates import Estimate, nu, one_mean, sigma, x
from lindley_sym.models.observed.evaluations import Evaluation
from lindley_sym.models.observed.posterior import NULL

TESTS = {"z": Tails.of(Normal(NULL, sigma), x), "t": Tails.of(Student(nu, NULL, sigma), x)}
STATISTIC, _VARIANCE = (x - NULL) / sigma, sigma**2
_FLAT = Flat()


@dataclass(kw_only=True)
class NormalEstimate(Sample):
    """Under a flat prior the posterior is the test's own distribution.

    With an estimated standard error that is a theorem only in some models: `flat_theorem`.
    """

    estimate: Estimate
    flat_theorem: str | None = None

    @classmethod
    def of(cls, model: str, estimate: Estimate, null: sp.Expr, test: str, **rest: Any) -> Self:
        likelihood, method = estimate.likelihood(null), estimate.method
        statistic = Evaluation(STATISTIC, likelihood.values, f"{method} statistic")
        is_plain = isinstance(value := estimate.values[x], sp.Rational) and null.is_Rational
        return cls(
            model=model,
            description=estimate.description,
            likelihood=likelihood,
            test=TailTest(test, TESTS[method], likelihood.values),
            quantities=estimate.quantities | {"statistic": statistic},
            rough_variance=Evaluation(_VARIANCE, likelihood.values),
            prior=_FLAT,
            leans_up=less(null, value) if is_plain else None,
            missing=estimate.missing,
            notes=estimate.notes,
            estimate=estimate,
            **rest,
        )

    def links(self, prior: Distribution, upper: bool) -> list[Link]:
        if self.estimate.method == "t":
            theorem = self.flat_theorem if isinstance(prior, Flat) else None
            return [Link.equal(theorem, ", with 1/σ for the deviation,")] if theorem else []
        # A z-test on a variance that was worked out from the data treats that as known.
        proviso = ", if the standard error is known" * ("variance" in self.quantities)
        if isinstance(prior, Flat):
            return [Link.equal("normal-flat", proviso and proviso + ",")]
        if isinstance(prior, Normal):
            return [Link.limit("normal-limit", "standard deviation grows" + proviso)]
        return []


def normal(null: Any = None, **inputs: Any) -> NormalEstimate:
    found = one_mean(**inputs)
    test = {"z": "z-test", "t": "Student's t-test"}[found.method]
    return NormalEstimate.of("normal", found, read_null(null), test, flat_theorem="student-sample")
