"""A total from one of these families, with its test and with what the large-sample theorems say."""

from dataclasses import dataclass
from typing import Any, Self

import sympy as sp

from lindley_sym.analyses.comparison.p_values import CountLaw, TailTest, z_test
from lindley_sym.analyses.comparison.sample import Link, Sample
from lindley_sym.analyses.rates import gap
from lindley_sym.analyses.rates.family import Family, y, z_statistic
from lindley_sym.choices import choose
from lindley_sym.data.inputs import less, positive
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import REAL_LINE, Count, Distribution
from lindley_sym.models.observed.evaluations import Evaluation, Values
from lindley_sym.models.observed.posterior import Likelihood, Posterior
from lindley_sym.symbolic.functions import OTHER_TAIL, variables

_FIRST, _SECOND = variables("first second")
_DIFFERENCE = _FIRST - _SECOND
_Z_TEST_NAMES = {"score": "score z-test", "wald": "Wald z-test"}
_CLOSING = (
    "the gap between the p-value and the posterior probability tends to 0 as n grows, at a fixed z"
)
_ORDER = "at a fixed z, the gap between the two probabilities is at most of order 1/√n"
# A leading term is a prediction only while the rest is at most this part of the gap.
_MOST_REMAINDER = 0.25
# Standard errors by which a prior may move the posterior, in a sample that counts as large.
_MOST_PULL = 2


@dataclass(kw_only=True)
class Total(Sample):
    family: Family
    method: str

    @classmethod
    def of(cls, family: Family, description: str, values: Values, method: str, **rest: Any) -> Self:
        method = choose(method, ["exact", *family.variances], "method")
        quantities = {"estimate": Evaluation(family.estimate, values, "estimate")}
        if method == "exact":
            test = TailTest("exact test", family.exact_test, values, _count_law(family, values))
        else:
            statistic = Evaluation(z_statistic(family.variances[method]), values, "z statistic")
            quantities["statistic"] = statistic
            # The Wald statistic has a meaning past the range of θ, so its interval may go there.
            space = REAL_LINE if method == "wald" else None
            test = z_test(_Z_TEST_NAMES[method], statistic, space)
        return cls(
            model=family.model,
            description=description,
            likelihood=Likelihood(family.likelihood, values, family.space),
            test=test,
            quantities=quantities,
            rough_variance=Evaluation(family.rough_variance, values),
            prior=family.default_prior,
            family=family,
            method=method,
            **rest,
        )

    def is_covered(self, prior: Distribution, upper: bool) -> bool:
        """Whether the family's theorems are about this prior, and about this tail of this test."""
        if type(prior) is not type(self.family.conjugate) or self.method == "wald":
            return False
        return upper or self.test.law is None

    def large_sample_links(self, prior: Distribution, has_rate: bool) -> list[Link]:
        """The theorem on the gap's order, or else on its limit, if these data outweigh the prior.

        Both hold for totals strictly inside their range.
        """
        values = self.likelihood.values
        law = _count_law(self.family, values)
        if law and values[y] in (law.least, law.most):
            return []
        if abs(gap.pull(self.family, prior, values).value_or_bound(1)[0]) > _MOST_PULL:
            return []
        name, says = ("gap", _ORDER) if has_rate else ("asymptotic", _CLOSING)
        return [Link(f"{self.model}-{name}", says)]

    def gaps(
        self, posterior: Posterior, pair: tuple[Evaluation, Evaluation], upper: bool, sides: int
    ) -> dict[str, Evaluation]:
        family, prior, exact = self.family, posterior.prior, self.method == "exact"
        matching = family.matching_priors[not upper]
        if "score" not in family.variances or self.method == "wald" or self.test.is_certain(upper):
            return {}
        if type(prior) is not type(matching) or (exact and prior == matching):
            return {}
        if sides == 1 and pair[0].value(1) > 0.9:
            # Two numbers close to 1 differ by what their small complements do.
            tail = self.test.tails[not upper]
            rest = Evaluation(OTHER_TAIL[tail.func](*tail.args), self.test.values)
            pair = posterior.side(above=upper), rest
        actual = Evaluation(
            _DIFFERENCE, {_FIRST: pair[0], _SECOND: pair[1]}, "gap, p-value − posterior"
        )
        predicted = gap.leading_term(family, prior, self.likelihood.values, exact, upper, sides)
        found, expected = (each.value_or_bound(1)[0] for each in (actual, predicted))
        applies = abs(found - expected) < _MOST_REMAINDER * abs(found)
        return {"gap": actual} | ({"predicted_gap": predicted} if applies else {})


def _count_law(family: Family, values: Values) -> CountLaw | None:
    if not isinstance(family.null_distribution, Count):
        return None
    least, most = family.null_distribution.support
    return CountLaw(y, family.null_likelihood, least, values.get(most, most))


def is_small_shape(shape: sp.Expr) -> bool:
    """Whether 0 < shape ≤ 1, as the theorems on the gap at every count assume."""
    return less(sp.S.Zero, shape) and not less(sp.S.One, shape)


def read_null_mean(null: Any) -> sp.Expr:
    if null is None:
        raise InputError("the null is missing: give the mean under the null hypothesis")
    return positive(null, "the null")
