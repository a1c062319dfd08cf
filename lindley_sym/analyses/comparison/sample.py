"""What a family makes of its data. It fills in a `Sample`, and `Analysis` does the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy as sp
from flint import arb

from lindley_sym.analyses.comparison.p_values import TailTest
from lindley_sym.data.inputs import less, number
from lindley_sym.models.distributions import Distribution, PointMass
from lindley_sym.models.observed.evaluations import Evaluation, ball_of
from lindley_sym.models.observed.posterior import THETA, Likelihood, Posterior
from lindley_sym.models.observed.priors import in_symbols, read_prior
from lindley_sym.models.observed.results import Alternative
from lindley_sym.tactics.guessing.families import score

_FAR_TAIL = 0.01


class Link(NamedTuple):
    """A theorem whose assumptions hold of an analysis, and what it says about it.

    The theorems are about the upper tail. For a continuous statistic they cover the lower tail too,
    as its complement. For a count they do not, since each tail includes the count observed.
    """

    theorem: str
    says: str

    @classmethod
    def equal(cls, theorem: str, proviso: str = "") -> "Link":
        says = "the p-value equals the posterior probability, at every sample size"
        return cls(theorem, f"under this prior{proviso} {says}")

    @classmethod
    def limit(cls, theorem: str, condition: str) -> "Link":
        says = f"the posterior probability tends to the p-value as the prior's {condition}"
        return cls(theorem, says)

    @classmethod
    def bounded(cls, theorem: str) -> "Link":
        return cls(
            theorem,
            "in the upper tail, the p-value exceeds the posterior probability by at most 1/√(2e) "
            "over the count's standard deviation under the null",
        )


class Hypotheses(NamedTuple):
    """The marginal likelihoods of a point null and its alternative, under `prior`.

    `covers_estimate` says whether that prior expects an estimate like the one found.
    """

    under_null: Evaluation
    under_alternative: Evaluation
    prior: Distribution | str
    prior_on: str = ""
    covers_estimate: Callable[[], bool] = lambda: True


@dataclass(kw_only=True)
class Sample:
    """Data under a model: the likelihood of θ, a test of θ = θ₀, and the default priors.

    The `description` prints as a phrase about the data.
    `quantities` are further numbers to report, by their names in JSON, and hold the "estimate".
    `rough_variance` is about its variance, and only tells a search where to start. So does
    `leans_up`, where it is plain at a glance whether the estimate is above the null.
    `default_hypotheses` are those of the point null, where its default prior is not on θ alone.
    """

    model: str
    description: object
    likelihood: Likelihood
    test: TailTest
    quantities: dict[str, Evaluation]
    rough_variance: Evaluation
    prior: Distribution
    point_prior: Callable[[], Distribution | None] = lambda: None
    default_hypotheses: Callable[[Alternative], Hypotheses | None] = lambda _: None
    leans_up: bool | None = None
    parameter: str = "θ"
    missing: int = 0
    notes: tuple[str, ...] = ()

    @property
    def null(self) -> sp.Expr:
        return self.likelihood.null

    def rough_estimate(self) -> tuple[arb, arb]:
        return ball_of(self.quantities["estimate"]), ball_of(self.rough_variance).sqrt()

    def read_prior(self, given: Any) -> Distribution:
        return read_prior(given, self.null)

    def posterior(self, prior: Distribution) -> Posterior:
        return Posterior(self.likelihood, prior)

    def interval_test(self) -> TailTest | None:
        """The test whose accepted nulls are the confidence interval."""
        return self.test

    def is_covered_by(self, prior: Distribution) -> bool:
        """Whether the prior expects an estimate like this one."""
        estimate = self.quantities["estimate"].value_or_bound(17)[0]
        low, high = self.likelihood.space
        point = number(estimate, "the estimate")
        is_inside = less(low, point) and less(point, high)
        return covers(prior, point if is_inside else (point + self.null) / 2)

    def links(self, prior: Distribution, upper: bool) -> list[Link]:
        """The theorems that cover this test and prior, the closest first.

        `upper` says that both probabilities are, or are twice, those of the test of θ ≤ θ₀.
        """
        return []

    def gaps(
        self, posterior: Posterior, pair: tuple[Evaluation, Evaluation], upper: bool, sides: int
    ) -> dict[str, Evaluation]:
        """What is known of the gap between the `pair` of a p-value and a posterior probability.

        Both are `sides` times those of the test of θ ≤ θ₀, or (not `upper`) of θ ≥ θ₀.
        """
        return {}


def covers(prior: Distribution, estimate: Any) -> bool:
    """Whether the estimate lies where the prior has weight, and not out where it is dying away.

    Lindley's paradox needs that. A prior that lies elsewhere favours the null only by being wrong.
    """
    point, (low, high) = number(estimate, "the estimate"), prior.support
    if isinstance(prior, PointMass) or not (less(low, point) and less(point, high)):
        return False
    form, values = in_symbols(prior)

    def at_estimate(formula: sp.Expr) -> Any:
        return Evaluation(formula, {**values, THETA: point}).value_or_bound(1)[0]

    slope = at_estimate(score(form.kernel(THETA), THETA))
    return not slope or at_estimate(form.cdf(THETA) if slope > 0 else form.sf(THETA)) > _FAR_TAIL
