"""The correlation θ of a bivariate normal distribution, from that of a sample, r."""

from functools import cache, partial
from typing import Any

import sympy as sp

from lindley_sym.analyses.comparison.p_values import Tails, TailTest, z_test
from lindley_sym.analyses.comparison.sample import Sample
from lindley_sym.data.inputs import (
    count,
    left_out,
    less,
    number,
    number_text,
    read_null,
    signed_root,
)
from lindley_sym.data.options import raw_data
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import Beta, Distribution, Interval, Student, Uniform
from lindley_sym.models.observed.evaluations import Evaluation, Values
from lindley_sym.models.observed.posterior import NULL, THETA, Likelihood
from lindley_sym.models.observed.priors import StretchedBeta
from lindley_sym.symbolic.functions import hyp2f1, variables

r_, n, t, nu, a = variables("r n t nu a")
_SPACE = sp.S.NegativeOne, sp.S.One
_DF, _T_STATISTIC = n - 2, r_ * sp.sqrt((n - 2) / (1 - r_**2))
_Z_STATISTIC = sp.log((1 + r_) * (1 - NULL) / ((1 - r_) * (1 + NULL))) * sp.sqrt(n - 3) / 2
_T_TEST = Tails.of(Student(nu), t)
_UNIFORM = Uniform(*_SPACE)
# Past this shape of a symmetric prior, quadrature is surer than the series of the closed form.
_LARGEST_SHAPE = sp.Integer(10)
_ROUGH_VARIANCE = (1 - r_**2) ** 2 / n


@cache
def _likelihood() -> tuple[sp.Expr, sp.Expr]:
    """The density of r in Hotelling's form, but for a factor that is free of θ; and its outline."""
    outline = (1 - THETA**2) ** ((n - 1) / 2)
    half = sp.S.Half
    series = hyp2f1(half, half, n - half, (1 + THETA * r_) / 2)
    return outline * (1 - THETA * r_) ** (3 * half - n) * series, outline


@cache
def _average() -> sp.Expr:
    """The likelihood averaged over the stretched Beta(a, a) prior."""
    half = sp.S.Half
    series = hyp2f1(a + half, a + half, a + n / 2, r_**2)
    shapes = sp.beta(half, a + (n - 1) / 2) / sp.beta(half, a)
    at_zero = _likelihood()[0].xreplace({THETA: sp.S.Zero})
    return at_zero * shapes * (1 - r_**2) ** (a + 1 - n / 2) * series


def _symmetric_mass(values: Values, prior: Distribution) -> dict[Interval, Evaluation]:
    prior = StretchedBeta(1, 1) if prior == _UNIFORM else prior
    if not isinstance(prior, StretchedBeta) or prior.a != prior.b:
        return {}
    if not less(sp.S.Zero, prior.a) or less(_LARGEST_SHAPE, prior.a):
        return {}
    return {_SPACE: Evaluation(_average(), {**values, a: prior.a})}


class _Correlation(Sample):
    def read_prior(self, given: Any) -> Distribution:
        prior = super().read_prior(given)
        return StretchedBeta(*prior.parameters) if isinstance(prior, Beta) else prior

    def interval_test(self) -> TailTest | None:
        """The t-test is of one null only."""
        values = self.likelihood.values
        return None if values[n] == 3 else _fisher_test(values)[0]


def correlation(r: Any = None, size: Any = None, null: Any = None, **raw: Any) -> Sample:
    names, missing = "", 0
    if source := raw_data(raw, r=r, size=size):
        found = source.pairs()
        size, missing = count(found.size, "the number of complete pairs", 3), found.missing
        for column, name in enumerate(found.names):
            if not found.scatter(column, column):
                raise InputError(f"{name!r} does not vary, so it has no correlation")
        product = number(found.scatter(0, 0) * found.scatter(1, 1), "the product of the variances")
        r = signed_root(number(found.scatter(0, 1), "the covariance"), product)
        names = f" of {' and '.join(found.names)}"
    r, size, null = number(r, "r"), count(size, "size", 1), read_null(null)
    if size < 3:
        raise InputError(f"{size} pairs leave no degrees of freedom: a correlation needs 3")
    if r in _SPACE:
        raise InputError(f"r is {r}: the points lie exactly on a line, and leave no error to test")
    for name, value in (("r", r), ("the null", null)):
        if not (less(_SPACE[0], value) and less(value, _SPACE[1])):
            raise InputError(f"{name} must lie between -1 and 1, not {number_text(value)}")
    if null != 0 and size == 3:
        raise InputError("a null other than 0 is tested by Fisher's z, which needs 4 pairs")
    values = {r_: r, n: size, NULL: null}
    test, quantities = _t_test(values) if null == 0 else _fisher_test(values)
    formula, outline = _likelihood()
    return _Correlation(
        model="correlation",
        description=f"r = {number_text(r)} in {size.p:,} pairs{names}{left_out(missing)}; "
        "θ is the true correlation".replace("= ≈", "≈ "),
        likelihood=Likelihood(formula, values, _SPACE, outline, partial(_symmetric_mass, values)),
        test=test,
        quantities={"estimate": Evaluation(r_, values, "estimate"), **quantities},
        rough_variance=Evaluation(_ROUGH_VARIANCE, values),
        prior=_UNIFORM,
        point_prior=lambda: _UNIFORM,
        missing=missing,
    )


def _t_test(values: Values) -> tuple[TailTest, dict[str, Evaluation]]:
    statistic = Evaluation(_T_STATISTIC, values, "t statistic")
    df = Evaluation(_DF, values, "degrees of freedom")
    return TailTest("t-test", _T_TEST, {t: statistic, nu: df}), {"statistic": statistic, "df": df}


def _fisher_test(values: Values) -> tuple[TailTest, dict[str, Evaluation]]:
    statistic = Evaluation(_Z_STATISTIC, values, "z statistic")
    return z_test("Fisher's z-test", statistic), {"statistic": statistic}
