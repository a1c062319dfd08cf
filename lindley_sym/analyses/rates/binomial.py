"""Successes and failures, under two sampling plans: a fixed number of trials, or of failures."""

from functools import partial
from typing import Any

import sympy as sp

from lindley_sym.analyses.comparison.sample import Link
from lindley_sym.analyses.rates.family import MEAN, Family, a, b, n, q, y
from lindley_sym.analyses.rates.sample import Total, is_small_shape
from lindley_sym.data.inputs import count, left_out, proportion, several
from lindley_sym.data.options import raw_data
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import (
    UNIT_INTERVAL,
    Beta,
    Binomial,
    Distribution,
    NegativeBinomial,
)
from lindley_sym.models.observed.posterior import NULL

BINOMIAL = Family(
    model="binomial",
    total=partial(Binomial, n),
    space=UNIT_INTERVAL,
    conjugate=Beta(a, b),
    matching_priors=(Beta(0, 1), Beta(1, 0)),
    default_prior=Beta(1, 1),
    rough_variance=(y + 1) * (n - y + 1) / (n + 2) ** 3,
    variances={"score": NULL * (1 - NULL), "wald": MEAN * (1 - MEAN)},
)
NEGATIVE_BINOMIAL = Family(
    model="negative-binomial",
    total=partial(NegativeBinomial, q),
    space=UNIT_INTERVAL,
    conjugate=Beta(a, b),
    matching_priors=(Beta(0, 0), Beta(1, 0)),
    default_prior=Beta(1, 1),
    rough_variance=(y + 1) * (q + 1) / (y + q + 2) ** 3,
    estimate=y / (y + q),
)
_EXACT_GAP = Link(
    "binomial-exact-gap",
    "in the upper tail, the gap between the p-value and the posterior probability is exactly "
    "1 − θ₀ times the chance of the count observed",
)
_SANDWICH = Link(
    "binomial-sandwich",
    "the posterior probability of θ ≤ θ₀ lies between the upper tails with and without the count "
    "observed",
)
_UNIFORM_BOUND = Link.bounded("binomial-uniform")


class _FixedTrials(Total):
    def links(self, prior: Distribution, upper: bool) -> list[Link]:
        if not self.is_covered(prior, upper):
            return []
        if self.method == "score":
            return self.large_sample_links(prior, has_rate=True)
        if prior == BINOMIAL.matching_priors[0]:
            return [Link.equal("binomial-limit")]
        first, second = prior.parameters
        large_sample = self.large_sample_links(prior, has_rate=False)
        if not (is_small_shape(first) and is_small_shape(second)):
            return large_sample
        if first == second == 1:
            return [_EXACT_GAP, *large_sample]
        if second == 1 and not self.test.is_certain(upper=True):
            return [Link.limit("binomial-limit", "a tends to 0"), _SANDWICH, _UNIFORM_BOUND]
        return [_SANDWICH, _UNIFORM_BOUND]


class _FixedFailures(Total):
    def links(self, prior: Distribution, upper: bool) -> list[Link]:
        if not self.is_covered(prior, upper) or self.test.is_certain(upper=True):
            return []
        if prior == NEGATIVE_BINOMIAL.matching_priors[0]:
            return [Link.equal("negbin-limit")]
        return [Link.limit("negbin-limit", "a and b tend to 0")]


def binomial(
    successes: Any = None, trials: Any = None, null: Any = None, method: str = "exact", **raw: Any
) -> Total:
    missing = 0
    if source := raw_data(raw, successes=successes, trials=trials):
        outcomes = source.one_sample("binary")
        successes, trials, missing = outcomes.total, outcomes.size, outcomes.missing
    successes, trials = successes_in_trials(successes, trials)
    sample = _FixedTrials.of(
        BINOMIAL,
        f"{several(successes, 'success', 'successes')} in {several(trials, 'trial')}"
        f"{left_out(missing)}; θ is the chance of a success",
        {y: successes, n: trials, NULL: _read_chance(null)},
        method,
        missing=missing,
    )
    if sample.method == "wald" and successes in (0, trials):
        raise InputError("the Wald test needs a success and a failure: use the exact or score test")
    return sample


def negative_binomial(
    successes: Any = None, failures: Any = None, null: Any = None, method: str = "exact", **raw: Any
) -> Total:
    missing = 0
    if source := raw_data(raw, successes=successes, failures=failures):
        outcomes = source.one_sample("binary")
        if outcomes.last:
            raise InputError(
                "the data end in a success, so sampling did not stop at a failure. If it stopped "
                "at a success, swap the two outcomes; if the rows are out of order, give the totals"
            )
        successes, failures = outcomes.total, outcomes.size - outcomes.total
        missing = outcomes.missing
    successes, failures = count(successes, "successes"), count(failures, "failures", 1)
    null, trials = _read_chance(null), successes.p + failures.p
    return _FixedFailures.of(
        NEGATIVE_BINOMIAL,
        f"{several(successes, 'success', 'successes')} before failure number {failures.p:,}"
        f"{left_out(missing)}; θ is the chance of a success",
        {y: successes, q: failures, NULL: null},
        method,
        leans_up=successes.p * null.q > trials * null.p if null.is_Rational else None,
        missing=missing,
    )


def _read_chance(null: Any) -> sp.Expr:
    return sp.S.Half if null is None else proportion(null, "the null")


def successes_in_trials(successes: Any, trials: Any) -> tuple[sp.Integer, sp.Integer]:
    successes, trials = count(successes, "successes"), count(trials, "trials", 1)
    if successes.p > trials.p:
        raise InputError(f"there cannot be {successes} successes in {trials} trials")
    return successes, trials
