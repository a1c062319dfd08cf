"""The posterior of θ = θ₁ − θ₂, under a beta prior for each proportion or any prior on θ."""

from dataclasses import dataclass
from functools import cache

import sympy as sp

from lindley_sym.analyses.two_proportions.beta_difference import beta_difference_cdf
from lindley_sym.analyses.two_proportions.difference_likelihood import difference_likelihood
from lindley_sym.data.inputs import less
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import Beta, Binomial, Distribution, Interval
from lindley_sym.models.observed.evaluations import Evaluation
from lindley_sym.models.observed.posterior import NULL, THETA, Likelihood, Posterior, added
from lindley_sym.models.observed.priors import is_proper
from lindley_sym.symbolic.functions import variables
from lindley_sym.symbolic.literal import inert

y1, n1, y2, n2, a1, b1, a2, b2, u = variables("y1 n1 y2 n2 a1 b1 a2 b2 u")
SPACE = sp.S.NegativeOne, sp.S.One


@dataclass(frozen=True)
class BetaDifference(Distribution):
    """One beta variable minus another that is independent of it."""

    first: Beta
    second: Beta

    @property
    def support(self) -> Interval:
        return SPACE

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return beta_difference_cdf(x, *self.first.parameters, *self.second.parameters)

    def sf(self, x: sp.Expr) -> sp.Expr:
        return BetaDifference(self.second, self.first).cdf(-x)

    def __str__(self) -> str:
        return str(self.first) if self.first == self.second else f"{self.first}, {self.second}"


PRIOR = BetaDifference(Beta(a1, b1), Beta(a2, b2))
POSTERIOR = BetaDifference(Beta(y1 + a1, n1 - y1 + b1), Beta(y2 + a2, n2 - y2 + b2))


class EachProportion(Posterior):
    """The point null leaves one free proportion, which has the prior that each had."""

    region = SPACE
    proper_means = "proper, and one prior for both proportions"

    def __init__(self, likelihood: Likelihood, prior: BetaDifference) -> None:
        shapes = zip(
            (a1, b1, a2, b2), (*prior.first.parameters, *prior.second.parameters), strict=True
        )
        self.likelihood, self.prior, self.description = likelihood, prior, prior
        self._form, self._named, self._masses = PRIOR, POSTERIOR, {}
        self._values = {**likelihood.values, **dict(shapes)}
        is_shared = prior.first == prior.second
        self.prior_on = "each proportion" if is_shared else "the two proportions"
        self.proper = is_shared and is_proper(prior.first)
        if not self.proper:
            self._require_finite_mass()

    def _require_finite_mass(self) -> None:
        for group, beta in (("first", POSTERIOR.first), ("second", POSTERIOR.second)):
            for end, shape in enumerate(beta.parameters):
                if not Evaluation(shape, self._values).is_positive():
                    raise InputError(
                        f"the posterior is improper: with these data and the prior {self.prior}, "
                        f"its mass where the {group} proportion is near {end} is infinite"
                    )

    def at_null(self, label: str) -> Evaluation:
        null = self.likelihood.null
        formula = _common() if null == 0 else _apart(first_is_higher=less(sp.S.Zero, null))
        return Evaluation(formula, self._values, label)

    def _evidence(self, named: Distribution) -> sp.Expr:
        return _separate()


@cache
def _separate() -> sp.Expr:
    first = POSTERIOR.first.normaliser / PRIOR.first.normaliser
    second = POSTERIOR.second.normaliser / PRIOR.second.normaliser
    return sp.binomial(n1, y1) * sp.binomial(n2, y2) * first * second


@cache
def _common() -> sp.Expr:
    pooled = Beta(y1 + y2 + a1, n1 + n2 - y1 - y2 + b1)
    return sp.binomial(n1, y1) * sp.binomial(n2, y2) * pooled.normaliser / PRIOR.first.normaliser


@cache
def _apart(first_is_higher: bool) -> sp.Expr:
    """The lower proportion has the prior, squeezed into the room that the null leaves it."""
    lower = (1 - NULL if first_is_higher else 1 + NULL) * u
    first, second = (lower + NULL, lower) if first_is_higher else (lower, lower - NULL)
    both = Binomial(n1, first).density(y1) * Binomial(n2, second).density(y2)
    return sp.Integral(both * PRIOR.first.density(u), (u, 0, 1))


# The sign picks one of two polynomials.
LIKELIHOOD, _BELOW, _ABOVE = (
    inert(difference_likelihood, THETA, side, y1, n1, y2, n2)
    for side in (inert(sp.sign, THETA), *SPACE)
)


class OnTheDifference(Posterior):
    """The likelihood has a kink at 0, so each side is integrated with its own polynomial."""

    prior_on = "the difference"

    def _integral(self, likelihood: sp.Expr, low: sp.Expr, high: sp.Expr) -> Evaluation:
        zero = sp.S.Zero
        is_negative = less(low, zero) or less(high, zero)
        if is_negative and (less(zero, low) or less(zero, high)):
            return added([self._mass((low, zero)), self._mass((zero, high))])
        return super()._integral(_BELOW if is_negative else _ABOVE, low, high)
