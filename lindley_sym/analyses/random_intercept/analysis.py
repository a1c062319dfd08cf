"""A line with a random intercept for each cluster: the fit, a test and the posterior."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import sympy as sp
from flint import arb
from mpmath import mpf

from lindley_sym.analyses.comparison.intervals import Bounds, accepted
from lindley_sym.analyses.comparison.p_values import at_most, sided
from lindley_sym.analyses.comparison.results import Comparison, Quantity, on_demand
from lindley_sym.analyses.comparison.sample import covers
from lindley_sym.analyses.comparison.settings import Settings, read_interval
from lindley_sym.analyses.random_intercept.fit import Fit, Likelihood, Parameter
from lindley_sym.analyses.random_intercept.hypothesis_tests import (
    Test,
    is_liberal,
    slope_test,
    variance_test,
    wald_test,
)
from lindley_sym.analyses.random_intercept.point_null import (
    bayes_factor,
    point_null_of,
    rounded,
    supported_digits,
)
from lindley_sym.analyses.random_intercept.posterior import Posterior
from lindley_sym.analyses.random_intercept.priors import (
    FLAT_ON_TAU,
    Priors,
    read_role_prior,
    require_proper,
)
from lindley_sym.analyses.random_intercept.statistics import Statistics, read_statistics
from lindley_sym.choices import choose
from lindley_sym.data.inputs import left_out, positive, read_null
from lindley_sym.errors import InputError, Undecided
from lindley_sym.models.distributions import HALF_LINE, REAL_LINE, Distribution
from lindley_sym.models.observed.evaluations import Evaluation
from lindley_sym.models.observed.priors import is_proper
from lindley_sym.tails.precision import refine, target_bits, to_mpf, working_precision

_LABELS = [
    f"{name}, by ML"
    for name in ("intercept", "slope", "cluster variance τ²", "residual variance σ²")
]
_NAMES = {"slope": "the slope", "variance": "the cluster variance τ²"}
_SPACES = {"slope": REAL_LINE, "variance": HALF_LINE}
_EXAMPLES = {"slope": '"normal(null, SD)"', "variance": '"inverse-gamma(2, null)"'}
_AT_EDGE = "The likelihood is greatest at τ² = 0, the edge of its range."
_EDGE_MEANS = {
    ("slope", "satterthwaite"): " So the test treats the rows as independent, as lmerTest does.",
    ("variance", "wald"): " The Wald test on log τ² does not exist there.",
}
_LIBERAL = (
    "The clusters are too few or too unequal for this test. In simulations of such designs it "
    "rejected a true null at the 5% level up to {}% of the time. The posterior probability allows "
    "for the doubt about τ², and is the safer guide."
)
_WORST_LEVELS = {"satterthwaite": 17, "wald": 51}


def random_intercept(
    settings: Settings,
    data: Any,
    response: str,
    predictor: str,
    cluster: str,
    parameter: str = "slope",
    method: str = "satterthwaite",
    null: Any = None,
    **role_priors: Any,
) -> "RandomInterceptComparison":
    digits, side = settings.digits, settings.alternative
    prior, point_prior = settings.prior, settings.point_prior
    tested = cast(Parameter, choose(parameter, ("slope", "variance"), "parameter"))
    method = choose(method, ("satterthwaite", "wald"), "method")
    null = _tested_null(null, tested)
    given = {name.removesuffix("_prior"): each for name, each in role_priors.items()}
    if prior is not None and tested in given:
        raise InputError(f"give the prior or the {tested} prior, not both: they are the same")
    given.setdefault(tested, prior)
    priors = Priors(**{k: read_role_prior(v, k, null) for k, v in given.items() if v is not None})
    spread = getattr(priors, tested)
    spread = spread if point_prior is None else read_role_prior(point_prior, tested, null)
    interval = read_interval(settings.interval, null)
    if spread == FLAT_ON_TAU or not is_proper(spread):
        if point_prior is not None or interval is not None:
            raise InputError(f"the point prior must be proper, such as {_EXAMPLES[tested]}")
        spread = None

    statistics = read_statistics(data, response, predictor, cluster)
    if method != "wald" and not statistics.between_df:
        raise InputError(
            "two clusters leave no degrees of freedom for a predictor that is constant within them"
        )
    require_proper(statistics, priors)
    likelihood = Likelihood(statistics, restricted=(tested, method) == ("slope", "satterthwaite"))
    fit = _certified(likelihood, digits)
    if method == "wald":
        test_of = partial(wald_test, likelihood, tested)
    elif tested == "slope":
        test_of = partial(slope_test, likelihood)
    else:
        test_of = partial(variance_test, statistics)
    test, _ = test_of(null)
    has_test = not (fit.cluster_variance.is_zero() and (tested, method) == ("variance", "wald"))
    tail = sided(test.tail, side, digits, "p-value")[0] if has_test else None
    point_null = None
    if spread:
        with working_precision(statistics.spare_bits + 64):
            against = Posterior(statistics, fit, replace(priors, **{tested: spread}))
            factor = bayes_factor(against, tested, spread, null, side, interval)
            point_null = point_null_of(factor, spread, settings.point_mass, interval, digits)
    return RandomInterceptComparison(
        settings,
        test,
        model="random-intercept",
        data=f"{statistics.rows:,} rows{left_out(statistics.missing)}"
        f" in {statistics.clusters:,} clusters; θ is {_NAMES[tested]}",
        null=null,
        prior=str(priors),
        missing=statistics.missing,
        point_null=point_null,
        interval_method=test.name.partition(",")[0],
        exact_p_value=tail,
        evaluations=(tail,) if tail else (),
        _model=_Model(statistics, priors, spread, tested, method, fit, test_of),
    )


class _Model(NamedTuple):
    """`spread` is the point prior, if there is a proper one. `test_of` gives the test of a null."""

    statistics: Statistics
    priors: Priors
    spread: Distribution | None
    tested: Parameter
    method: str
    fit: Fit
    test_of: Callable[[sp.Expr | arb], Test]


class Estimates(NamedTuple):
    """The maximum-likelihood estimates."""

    intercept: mpf
    slope: mpf
    cluster_variance: mpf
    residual_variance: mpf


class RandomInterceptComparison(Comparison):
    _model: _Model

    @property
    def estimates(self) -> Estimates:
        return Estimates(*(self[name] for name in Estimates._fields))

    def to_json(self, only: Collection[str] | None = None) -> dict[str, Any]:
        if only is not None and "estimates" not in only:
            return super().to_json(only)
        fields = super().to_json(only and {*only, *Estimates._fields})
        return fields | {"estimates": {name: fields.pop(name) for name in Estimates._fields}}

    @on_demand
    def is_liberal(self) -> bool:
        model, has_test = self._model, self.exact_p_value is not None
        return has_test and is_liberal(model.statistics, model.tested, model.method)

    @on_demand
    def posterior_probability(self) -> mpf:
        return rounded(self._probability, supported_digits(self._probability))

    @on_demand
    def posterior_digits(self) -> int:
        return min(self.digits, supported_digits(self._probability))

    @on_demand
    def posterior_error(self) -> mpf:
        with working_precision(128):
            return to_mpf((self._probability - arb(self.posterior_probability)).abs_upper())

    @on_demand
    def covers_estimate(self) -> bool:
        spread, (estimate, _) = self._model.spread, self._model.fit.estimate(self._model.tested)
        return spread is not None and covers(spread, to_mpf(estimate))

    @on_demand
    def confidence_interval(self) -> Bounds | None:
        if self.exact_p_value is None:
            return None
        model, outside, holds_zero = self._model, self._settings.outside, False

        def tail(null: sp.Expr | arb, is_low: bool) -> Evaluation:
            return model.test_of(null)[0].tail(upper=is_low)

        if model.tested == "variance" and model.method != "wald":
            # This test may reject every null, if the clusters are too much alike.
            if self.alternative != "greater" and at_most(tail(sp.S.Zero, False), outside):
                return None
            holds_zero = at_most(outside, tail(sp.S.Zero, True))
        estimate = partial(model.fit.estimate, model.tested)
        return accepted(tail, _SPACES[model.tested], self._settings, estimate, (holds_zero, False))

    @on_demand
    def credible_digits(self) -> int:
        """Those that both ends support. An open end is exact."""
        found = (supported_digits(end) for end in self._credible_ends if not end.is_exact())
        return min(self.digits, *found)

    @on_demand
    def credible_interval(self) -> Bounds | None:
        if (digits := self.credible_digits) < 1:
            return None
        low, high = (
            mpf(float(end)) if end.is_exact() else rounded(end, digits)
            for end in self._credible_ends
        )
        return low, high

    @on_demand
    def quantities(self) -> tuple[Quantity, ...]:
        fit = _certified(Likelihood(self._model.statistics, restricted=False), self.digits)
        found = [*map(Quantity, Estimates._fields, _LABELS, map(to_mpf, fit))]
        reported = self._model.test_of(self.null)[1] if self.exact_p_value else {}
        for name, evaluation in reported.items():
            value, bound = evaluation.value_or_bound(self.digits)
            # A statistic that cannot be told from zero has no digits to show.
            if bound is None:
                found.append(Quantity(name, evaluation.label, value))
        return tuple(found)

    @on_demand
    def notes(self) -> tuple[str, ...]:
        model = self._model
        notes = [_LIBERAL.format(_WORST_LEVELS[model.method])] if self.is_liberal else []
        notes.append("The posterior is an estimate, by quadrature in double precision.")
        if self.point_null:
            notes.append("So are the point null's numbers. Only supported digits are shown.")
        elif model.spread:
            notes.append(
                "The point null is left out: the quadrature supports no digit of log BF₁₀."
            )
        else:
            notes.append(
                "A point null needs a proper prior for the alternative: "
                f"give one with --point-prior, such as {_EXAMPLES[model.tested]}."
            )
        if model.fit.cluster_variance.is_zero():
            notes.append(_AT_EDGE + _EDGE_MEANS.get((model.tested, model.method), ""))
        return tuple(notes)

    @on_demand
    def _posterior(self) -> Posterior:
        with working_precision(self._model.statistics.spare_bits + 64):
            return Posterior(self._model.statistics, self._model.fit, self._model.priors)

    @on_demand
    def _probability(self) -> arb:
        with working_precision(self._model.statistics.spare_bits + 64):
            found = self._posterior.probability(self._model.tested, self.null, self.alternative)
        if supported_digits(found) < 1:
            raise Undecided("the quadrature supports no digit of the posterior probability")
        return found

    @on_demand
    def _credible_ends(self) -> tuple[arb, arb]:
        """The interval is open on the side of a one-sided alternative."""
        end = partial(self._posterior.bound, self._model.tested, self._settings.outside)
        least, most = (arb(float(edge)) for edge in _SPACES[self._model.tested])
        return (
            least if self.alternative == "less" else end(is_low=True),
            most if self.alternative == "greater" else end(is_low=False),
        )


def _tested_null(null: Any, tested: Parameter) -> sp.Expr:
    if tested == "slope":
        return read_null(null)
    if null is None:
        raise InputError("the null is missing: the test of the variance needs a positive one")
    return positive(null, "the null variance")


def _certified(likelihood: Likelihood, digits: int) -> Fit:
    """The fit, tight enough for `digits` digits of each estimate and standard error."""
    refine(lambda: min(likelihood.fit()[:-1], key=arb.rel_accuracy_bits), digits)
    with working_precision(target_bits(digits)):
        return likelihood.fit()
