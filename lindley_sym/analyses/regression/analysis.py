"""The t-test of one coefficient, its posterior under the prior 1/σ, and its Bayes factor."""

from typing import Any

import sympy as sp
from flint import fmpq

from lindley_sym.analyses.comparison.sample import Hypotheses
from lindley_sym.analyses.normal import NormalEstimate
from lindley_sym.analyses.regression.least_squares import least_squares
from lindley_sym.analyses.regression.zellner_siow import DEFAULT_SCALE, U, marginal, n, p, r, t
from lindley_sym.choices import choose
from lindley_sym.data.inputs import left_out, number_text, positive, read_null, several
from lindley_sym.data.observations import summarise_rows
from lindley_sym.errors import InputError
from lindley_sym.input_limits import MAX_DIMENSION
from lindley_sym.models.distributions import Cauchy
from lindley_sym.models.observed.estimates import nu, sigma, stated, x
from lindley_sym.models.observed.evaluations import Evaluation
from lindley_sym.models.observed.results import Alternative
from lindley_sym.numerics.program import as_rational
from lindley_sym.symbolic.literal import inert


def regression(
    data: Any, response: str, predictors: Any, test: Any = None, null: Any = None, scale: Any = None
) -> NormalEstimate:
    names = _tested_first(predictors, test)
    null = read_null(null)
    if not null.is_Rational:
        raise InputError("the null of a regression must be rational: round it to a decimal")
    scale = DEFAULT_SCALE if scale is None else positive(scale, "the scale")
    columns = summarise_rows(data, [*names, response])
    fit = least_squares(columns)
    size, count = sp.Integer(columns.size), sp.Integer(len(names))
    df = size - count - 1
    variance = as_rational(fit.residual / fit.precision) / df
    estimate = stated(
        f"{columns.names[-1]} on {several(count, 'predictor')} and an intercept, in "
        f"{several(size, 'row')}{left_out(columns.missing)}; "
        f"θ is the coefficient of {columns.names[0]}",
        {x: as_rational(fit.coefficient), sigma: _root(variance), nu: df},
        columns.missing,
    )
    unexplained = as_rational(fit.unexplained(fmpq(0))[1])
    estimate.quantities["r_squared"] = Evaluation(1 - U, {U: unexplained}, "R²")
    sample = NormalEstimate.of("regression", estimate, null, "t-test")

    def hypotheses(alternative: Alternative) -> Hypotheses:
        """The model without this predictor against that with it, each under its own prior."""
        without, whole = map(as_rational, fit.unexplained(fmpq(null.p, null.q)))
        label = "likelihood under {}, over that of the intercept alone"
        full = {n: size, p: count, r: scale, U: whole, t: sample.quantities["statistic"]}
        reduced = full | {U: without, p: count - 1}
        return Hypotheses(
            Evaluation(marginal() if count > 1 else sp.S.One, reduced, label.format("H₀")),
            Evaluation(marginal(alternative), full, label.format("H₁")),
            f"zellner-siow({number_text(scale)})",
        )

    # An interval null is on θ's own scale, where this is what the default prior comes to.
    sample.point_prior = lambda: Cauchy(null, inert(sp.Mul, scale, _root(size * variance)))
    sample.default_hypotheses, sample.flat_theorem = hypotheses, "regression-exact"
    return sample


def _tested_first(predictors: Any, test: str | None) -> list[str]:
    names = [predictors] if isinstance(predictors, str) else list(map(str, predictors))
    if not names:
        raise InputError("name at least one predictor")
    if len(names) > MAX_DIMENSION:
        raise InputError(f"there are more than the limit of {MAX_DIMENSION} predictors")
    if test is None and len(names) > 1:
        raise InputError("say with --test which predictor's coefficient is to be tested")
    tested = names.index(names[0] if test is None else choose(test, names, "predictor to test"))
    return [names[tested], *names[:tested], *names[tested + 1 :]]


def _root(square: sp.Rational) -> sp.Expr:
    """An exact fit to many predictors has more digits than a typed number may."""
    return inert(sp.Pow, square, sp.S.Half)
