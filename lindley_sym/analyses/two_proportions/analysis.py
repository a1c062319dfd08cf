"""Two proportions: the data, the choice of test, and what a prior is taken to be on."""

from typing import Any

import sympy as sp

from lindley_sym.analyses.comparison.p_values import TailTest
from lindley_sym.analyses.comparison.sample import Link, Sample, covers
from lindley_sym.analyses.normal import NormalEstimate
from lindley_sym.analyses.rates.binomial import successes_in_trials
from lindley_sym.analyses.two_proportions.hypothesis_tests import ESTIMATE, fisher_test, score_test
from lindley_sym.analyses.two_proportions.posteriors import (
    LIKELIHOOD,
    SPACE,
    BetaDifference,
    EachProportion,
    OnTheDifference,
    n1,
    n2,
    y1,
    y2,
)
from lindley_sym.choices import choose
from lindley_sym.data.inputs import less, number_text, pair, read_null
from lindley_sym.data.options import FIRST_MINUS_SECOND, raw_data
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import Beta, Distribution, Uniform
from lindley_sym.models.observed.estimates import Estimate, with_variance
from lindley_sym.models.observed.evaluations import Evaluation, Values
from lindley_sym.models.observed.posterior import NULL, Likelihood, Posterior
from lindley_sym.models.observed.priors import read_prior
from lindley_sym.syntax.statements import split_list

_WALD_VARIANCE = y1 * (n1 - y1) / n1**3 + y2 * (n2 - y2) / n2**3
_ROUGH_VARIANCE = _WALD_VARIANCE.xreplace({y1: y1 + 1, n1: n1 + 2, y2: y2 + 1, n2: n2 + 2})
_UNIFORM = BetaDifference(Beta(1, 1), Beta(1, 1))
_MATCHING = BetaDifference(Beta(0, 1), Beta(1, 0))
_FEWEST_FOR_NORMAL = 5
_ROUGH = "A group has fewer than 5 successes or failures, so the normal approximation is rough."


class _TwoProportions(Sample):
    def read_prior(self, given: Any) -> Distribution:
        """One beta prior is for each proportion, and two are for the first and the second."""
        listed = split_list(given) if isinstance(given, str) else given
        priors = [
            read_prior(each, self.null)
            for each in (listed if isinstance(listed, list | tuple) and listed else [given])
        ]
        first, last = priors[0], priors[-1]
        if len(priors) <= 2 and type(first) is Beta and type(last) is Beta:
            return BetaDifference(first, last)
        if len(priors) > 1:
            raise InputError("give one prior, or two beta priors: one for each proportion")
        return first

    def posterior(self, prior: Distribution) -> Posterior:
        if isinstance(prior, BetaDifference):
            return EachProportion(self.likelihood, prior)
        return OnTheDifference(self.likelihood, prior)

    def interval_test(self) -> TailTest:
        if self.test.law:
            return self.test._replace(name="Fisher's exact test, melded", law=None)
        return score_test(self.likelihood.values, at_any_null=True)[0]

    def links(self, prior: Distribution, upper: bool) -> list[Link]:
        is_matched = self.test.law and upper and prior == _MATCHING
        return [Link.equal("fisher-exact")] if is_matched else []

    def is_covered_by(self, prior: Distribution) -> bool:
        if not isinstance(prior, BetaDifference):
            return super().is_covered_by(prior)
        values = self.likelihood.values
        proportions = ((values[y] + 1) / (values[n] + 2) for y, n in ((y1, n1), (y2, n2)))
        return all(covers(prior.first, each) for each in proportions)


def two_proportions(
    successes: Any = None, trials: Any = None, null: Any = None, method: str = "exact", **raw: Any
) -> Sample:
    method, found = choose(method, ("exact", "score", "wald"), "method"), None
    if source := raw_data(raw, successes=successes, trials=trials):
        found = source.two_samples("binary")
        successes, trials = zip(*((each.total, each.size) for each in found[:2]), strict=True)
    first, second = map(successes_in_trials, pair(successes, "successes"), pair(trials, "trials"))
    null = read_null(null)
    if not (less(SPACE[0], null) and less(null, SPACE[1])):
        raise InputError(f"the null must lie strictly between -1 and 1, not {number_text(null)}")
    values = dict(zip((y1, n1, y2, n2, NULL), (*first, *second, null), strict=True))
    description = (
        f"{first[0].p:,} of {first[1].p:,} against {second[0].p:,} of {second[1].p:,}"
        f"{found.left_out if found else ''}; "
        f"θ is {found.difference if found else FIRST_MINUS_SECOND}"
    )
    scarcest = [min(y.p, n.p - y.p) for y, n in (first, second)]
    sample = (
        _by_wald(description, values, scarcest)
        if method == "wald"
        else _sample(description, values, scarcest, method)
    )
    if null is sp.S.Zero:
        sample.leans_up = first[0].p * second[1].p > second[0].p * first[1].p
    if found:
        sample.missing, sample.notes = found.missing, found.notes + sample.notes
    return sample


def _sample(description: str, values: Values, scarcest: list[int], method: str) -> Sample:
    """`scarcest` has each group's count of its rarer outcome."""
    if min(scarcest) >= _FEWEST_FOR_NORMAL:
        quantities = _with_wald_variance(values)[1]
    else:
        quantities = {"estimate": Evaluation(ESTIMATE, values, "estimate")}
    is_zero = values[NULL] is sp.S.Zero
    if method == "exact" and is_zero:
        test = fisher_test(values)
    elif is_zero and values[y1] + values[y2] in (0, values[n1] + values[n2]):
        raise InputError("the score test needs a success and a failure: use the exact test")
    else:
        test, quantities["statistic"] = score_test(values, at_any_null=not is_zero)
    return _TwoProportions(
        model="two-proportions",
        description=description,
        likelihood=Likelihood(LIKELIHOOD, values, SPACE, outline=sp.S.One),
        test=test,
        quantities=quantities,
        rough_variance=Evaluation(_ROUGH_VARIANCE, values),
        prior=_UNIFORM,
        point_prior=lambda: _UNIFORM,
    )


def _with_wald_variance(values: Values) -> tuple[Values, dict[str, Evaluation]]:
    return with_variance(Evaluation(ESTIMATE, values), Evaluation(_WALD_VARIANCE, values))


def _by_wald(description: str, values: Values, scarcest: list[int]) -> Sample:
    """The difference is taken to be normal, with the unpooled variance, on both sides."""
    if not any(scarcest):
        raise InputError(
            "neither group has both a success and a failure, so the Wald test's variance is 0: "
            "use the exact or score test"
        )
    notes = (_ROUGH,) if min(scarcest) < _FEWEST_FOR_NORMAL else ()
    estimate = Estimate(description, *_with_wald_variance(values), notes=notes)
    sample = NormalEstimate.of("two-proportions", estimate, values[NULL], "unpooled z-test")
    sample.point_prior = lambda: Uniform(*SPACE)
    return sample
