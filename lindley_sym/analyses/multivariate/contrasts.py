"""Contrasts of a multivariate normal mean, where the covariance is known."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from operator import mul
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat
from mpmath import mpf

from lindley_sym.analyses.comparison.analysis import Analysis
from lindley_sym.analyses.comparison.sample import Link
from lindley_sym.analyses.comparison.settings import Settings
from lindley_sym.analyses.multivariate import posterior
from lindley_sym.analyses.multivariate.matrices import (
    contrast_matrix,
    covariance_matrix,
    exact_matrix,
    read_matrix,
    require_dimension,
)
from lindley_sym.analyses.multivariate.results import MultivariateComparison
from lindley_sym.analyses.normal import NormalEstimate
from lindley_sym.data.inputs import (
    left_out,
    less,
    number_text,
    proportion,
    read_null,
    root,
    several,
)
from lindley_sym.data.layout import key
from lindley_sym.data.observations import CompleteRows
from lindley_sym.data.table import Data, open_table
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import Distribution, Flat, Normal
from lindley_sym.models.observed.estimates import sigma, stated, x
from lindley_sym.models.observed.evaluations import Computed
from lindley_sym.models.observed.posterior import Posterior
from lindley_sym.models.observed.priors import read_prior
from lindley_sym.models.observed.results import LEVEL
from lindley_sym.numerics.program import as_rational


def multivariate(
    settings: Settings,
    data: Data,
    covariance: Data,
    contrasts: Data | None = None,
    columns: Any = None,
    prior_covariance: Data | None = None,
    level: Any = LEVEL,
    null: Any = None,
) -> MultivariateComparison:
    side, point_prior = settings.alternative, settings.point_prior
    null = read_null(null)
    level = proportion(level, "the level")
    given = read_matrix(covariance, "the covariance")
    columns = [columns] if isinstance(columns, str) else columns
    names, mean, rows = _read_means(data, columns, given.header)
    size, missing = rows.size, rows.missing
    known = covariance_matrix(given, names)
    weights, titles = _read_contrasts(contrasts, names)
    belief = _read_belief(settings.prior, prior_covariance, null, names)

    description = f"{size:,} observations{left_out(missing)} of {several(len(names), 'variable')}"
    estimates = [
        tuple(map(as_rational, each)) for each in _of_contrasts(weights, mean, known / size)
    ]
    spreads = [point_prior] * len(titles)
    if belief is not None and point_prior is None:
        implied = _of_contrasts(weights, belief.mean, belief.covariance)
        spreads = [
            Normal(as_rational(centre), root(as_rational(variance))) for centre, variance in implied
        ]
    posterior_of = belief and _posteriors(weights, mean, size, known, belief, null)
    results = []
    for row, (estimate, variance) in enumerate(estimates):
        found = stated(description, {x: estimate, sigma: root(variance)}, missing)
        sample = _Contrast.of("multivariate", found, null, "z-test", parameter=titles[row])
        sample.joint = posterior_of(row) if posterior_of else None
        results.append(Analysis(sample, replace(settings, prior=None, point_prior=spreads[row])))

    p_value = max(result.p_value or mpf(0) for result in results)
    rejects = all(result.is_significant(level) for result in results)
    notes = []
    signs = {less(estimate, null) for estimate, _ in estimates}
    if side == "two-sided" and len(signs) > 1:
        p_value, rejects = mpf(1), False
        notes.append("The estimates lie on both sides of the null, so the joint p-value is 1.")
    if len(results) > 1:
        notes.append("Each posterior probability is for one contrast, and not for the joint null.")
    return MultivariateComparison(
        description, side, tuple(results), p_value, level, rejects, tuple(notes), settings.digits
    )


class _Belief(NamedTuple):
    """A normal prior for the vector of means."""

    mean: fmpq_mat
    covariance: fmpq_mat
    description: Distribution | str


def _posteriors(
    weights: fmpq_mat, mean: fmpq_mat, size: int, known: fmpq_mat, belief: _Belief, null: sp.Expr
) -> Callable[[int], Posterior]:
    """Each contrast's draws on every variable, so they are found together at each precision."""
    names = posterior.xbar, posterior.Sigma, posterior.mu0, posterior.Sigma0

    @cache
    def moments(_bits: int) -> list[tuple[arb, arb]]:
        balls = zip(names, map(arb_mat, (mean, known, belief.mean, belief.covariance)), strict=True)
        try:
            both = posterior.moments_at({posterior.n: size, **dict(balls)})
        except ZeroDivisionError:  # The precision is too low to invert a matrix.
            return [(arb.nan(), arb.nan())] * weights.nrows()
        return _of_contrasts(arb_mat(weights), *both)

    def of_row(row: int) -> Posterior:
        centre = Computed(lambda: moments(ctx.prec)[row][0], "posterior mean of the contrast")
        sd = Computed(lambda: moments(ctx.prec)[row][1].sqrt(), "posterior standard deviation")
        # A normal likelihood under a flat prior is this very normal distribution.
        found = Posterior(stated("", {x: centre, sigma: sd}).likelihood(null), Flat())
        found.description = belief.description
        return found

    return of_row


class _Contrast(NormalEstimate):
    """`joint` is its posterior under a normal prior for the vector of means, if there is one."""

    joint: Posterior | None = None

    def posterior(self, prior: Distribution) -> Posterior:
        return self.joint if self.joint and prior is self.prior else super().posterior(prior)

    def links(self, prior: Distribution, upper: bool) -> list[Link]:
        if self.joint is None:
            return super().links(prior, upper)
        return [Link.limit("mvn-limit", "precision tends to 0")] if self.null == 0 else []


def _read_means(
    data: Data, columns: Sequence[str] | None, named: list[str] | None
) -> tuple[list[str], fmpq_mat, CompleteRows]:
    """The chosen columns; else those that the covariance names; else all."""
    with open_table(data, columns or named or ()) as table:
        if not columns and named and set(map(key, named)) <= set(map(key, table.header or ())):
            chosen = sorted(table.select(named))
        else:
            chosen = table.select(columns)
        require_dimension(len(chosen), table.source)
        rows, totals = CompleteRows(table, chosen), [Fraction(0)] * len(chosen)
        for _, values in rows:
            totals = [total + each.total() for total, each in zip(totals, values, strict=True)]
    return [*map(table.name, chosen)], exact_matrix([[each / rows.size] for each in totals]), rows


def _read_contrasts(contrasts: Data | None, names: list[str]) -> tuple[fmpq_mat, list[str]]:
    if contrasts is None:
        return _identity(len(names)), names
    given = read_matrix(contrasts, "the contrast matrix")
    weights = contrast_matrix(given, names)
    if given.labels and len(given.labels) == weights.nrows():
        return weights, given.labels
    return weights, [_title(row, names) for row in weights.tolist()]


def _title(weights: list[fmpq], names: list[str]) -> str:
    """A contrast written out, such as "after − before"."""
    text = ""
    for weight, name in sorted(zip(weights, names, strict=True), key=lambda term: term[0] < 0):
        if weight:
            times = "" if abs(weight) == 1 else f"{number_text(as_rational(abs(weight)))} "
            text += f" {'−' if weight < 0 else '+'} {times}{name}"
    return text.removeprefix(" +").strip()


def _read_belief(
    prior: Any, covariance: Data | None, null: sp.Expr, names: list[str]
) -> _Belief | None:
    if prior is None and covariance is None:
        return None
    each = Normal(0, 1) if prior is None else read_prior(prior, null)
    if isinstance(each, Flat) and covariance is None:
        return None
    if not isinstance(each, Normal):
        raise InputError(f"the prior for a vector of means is flat or normal, and not {each}")
    centre, variance = each.mean, each.sd**2
    if not (centre.is_Rational and variance.is_Rational):
        raise InputError("the prior's mean and variance must be rational: round them to decimals")
    mean = fmpq_mat([[fmpq(centre.p, centre.q)]] * len(names))
    if covariance is None:
        return _Belief(mean, _identity(len(names)) * fmpq(variance.p, variance.q), each)
    matrix = covariance_matrix(read_matrix(covariance, "the prior covariance"), names)
    return _Belief(
        mean, matrix, f"normal, with mean {number_text(centre)} and the given covariance"
    )


def _of_contrasts(weights: Any, mean: Any, covariance: Any) -> list[Any]:
    """Each contrast's mean and variance, from matrices of fractions or of balls."""
    rows = (weights * mean).entries(), weights.tolist(), (weights * covariance).tolist()
    return [
        (centre, sum(map(mul, row, product))) for centre, row, product in zip(*rows, strict=True)
    ]


def _identity(size: int) -> fmpq_mat:
    return fmpq_mat([[int(i == j) for j in range(size)] for i in range(size)])
