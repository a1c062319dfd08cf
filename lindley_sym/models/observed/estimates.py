"""An estimate with a standard error: given as such, a sample's mean, or a difference of means."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sympy as sp

from lindley_sym.choices import choose
from lindley_sym.data.inputs import (
    count,
    left_out,
    less,
    number,
    number_text,
    pair,
    positive,
    root,
    several,
)
from lindley_sym.data.options import FIRST_MINUS_SECOND, raw_data
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import Normal, Student
from lindley_sym.models.observed.evaluations import Evaluation, Values
from lindley_sym.models.observed.posterior import NULL, THETA, Likelihood
from lindley_sym.symbolic.functions import variables

x, sigma, nu, v = variables("x sigma nu v")
x1, x2, s1, s2, n1, n2 = variables("x1 x2 s1 s2 n1 n2")

# Student's density is the likelihood that is left once an unknown variance is averaged out.
LIKELIHOODS = {"z": Normal(THETA, sigma).density(x), "t": Student(nu, THETA, sigma).density(x)}
_STANDARD_ERROR = sp.sqrt(v)
_SHOWN = (
    (x, "estimate", "estimate"),
    (sigma, "standard_error", "standard error"),
    (nu, "df", "degrees of freedom"),
)

_POOLED_DF = n1 + n2 - 2
POOLED_VARIANCE = ((n1 - 1) * s1**2 + (n2 - 1) * s2**2) / _POOLED_DF
_SEPARATE = s1**2 / n1 + s2**2 / n2
_WELCH_DF = _SEPARATE**2 / ((s1**2 / n1) ** 2 / (n1 - 1) + (s2**2 / n2) ** 2 / (n2 - 1))
_DIFFERENCE = x1 - x2
_VARIANCE_AND_DF = {
    False: (_SEPARATE, _WELCH_DF),
    True: (POOLED_VARIANCE * (1 / n1 + 1 / n2), _POOLED_DF),
}


@dataclass
class Estimate:
    """`values` has the estimate x of θ, its standard error σ and, if that is estimated, its ν.

    `quantities` are the numbers to report, by their names in JSON. `given` has the summaries that
    they come from.
    """

    description: object
    values: Values
    quantities: dict[str, Evaluation]
    given: Values = field(default_factory=dict)
    missing: int = 0
    notes: tuple[str, ...] = ()

    @property
    def method(self) -> str:
        return "t" if "df" in self.quantities else "z"

    def likelihood(self, null: sp.Expr) -> Likelihood:
        return Likelihood(LIKELIHOODS[self.method], {**self.values, NULL: null})


def stated(description: object, values: Values, missing: int = 0) -> Estimate:
    """An estimate whose x, σ and perhaps ν are numbers, and need no working out."""
    shown = {name: Evaluation(key, values, label) for key, name, label in _SHOWN[: len(values)]}
    return Estimate(description, values, shown, missing=missing)


def with_variance(estimate: Evaluation, variance: Evaluation) -> tuple[Values, dict[str, Any]]:
    """The `values` and the `quantities` of an estimate that is worked out with its variance."""
    error = Evaluation(_STANDARD_ERROR, {v: variance}, "standard error")
    quantities = {
        "estimate": estimate.labelled("estimate"),
        "variance": variance.labelled("variance of the estimate"),
        "standard_error": error,
    }
    return {x: estimate, sigma: error}, quantities


class _Described(NamedTuple):
    """Writing decimals takes time, so it waits until they are shown."""

    estimate: sp.Expr
    se: sp.Expr

    def __str__(self) -> str:
        return "an estimate of {} for θ, with standard error {}".format(*map(number_text, self))


def one_mean(estimate: Any = None, se: Any = None, sd: Any = None, **raw: Any) -> Estimate:
    """An estimate and its known standard error, or raw data, whose `sd` may be known."""
    if not (source := raw_data(raw, estimate=estimate, se=se)):
        if sd is not None:
            raise InputError("sd goes with raw data; with an estimate, give its se")
        estimate, se = number(estimate, "estimate"), positive(se, "se")
        return stated(_Described(estimate, se), {x: estimate, sigma: se})
    found = source.one_sample()
    size = sp.Integer(found.size)
    values = {x: number(found.mean, "the mean")}
    if sd is not None:
        sd = positive(sd, "the standard deviation")
        values[sigma], spread = (
            root(sd**2 / size),
            f"the known standard deviation {number_text(sd)}",
        )
    elif found.variance:
        values |= {sigma: root(found.variance / found.size), nu: size - 1}
        spread = "an unknown standard deviation"
    else:
        raise InputError("the observations do not vary: give their known sd")
    observations = several(size, "observation") + left_out(found.missing)
    return stated(f"{observations} with {spread}; θ is their true mean", values, found.missing)


def two_means(
    means: Any = None,
    sds: Any = None,
    sizes: Any = None,
    pooled: bool = False,
    method: str = "t",
    **raw: Any,
) -> Estimate:
    """The first group's mean minus the second's."""
    found = None
    if source := raw_data(raw, means=means, sds=sds, sizes=sizes):
        found = source.two_samples()
        summaries = ((each.mean, root(each.variance), each.size) for each in found[:2])
        means, sds, sizes = zip(*summaries, strict=True)
    if pooled not in (True, False):
        raise InputError("pooled must be true or false")
    method = choose(method, ("t", "z"), "method")
    means = [number(mean, "a mean") for mean in pair(means, "means")]
    sds = [positive(sd, "a standard deviation", or_zero=True) for sd in pair(sds, "sds")]
    sizes = [count(size, "a group's size", 2) for size in pair(sizes, "sizes")]
    if not any(less(sp.S.Zero, sd) for sd in sds):
        raise InputError("both standard deviations are 0, so the difference has no standard error")
    given = dict(zip((x1, x2, s1, s2, n1, n2), (*means, *sds, *sizes), strict=True))
    variance, df = _VARIANCE_AND_DF[bool(pooled)]
    values, quantities = with_variance(Evaluation(_DIFFERENCE, given), Evaluation(variance, given))
    if method == "t":
        quantities["df"] = Evaluation(df, given, "degrees of freedom")
        values = {**values, nu: quantities["df"]}
    description = (
        f"means of {number_text(means[0])} and {number_text(means[1])} in independent groups of "
        f"{sizes[0].p:,} and {sizes[1].p:,}{found.left_out if found else ''}; "
        f"θ is {found.difference if found else FIRST_MINUS_SECOND}"
    )
    missing, notes = (found.missing, found.notes) if found else (0, ())
    return Estimate(description, values, quantities, given, missing, notes)
