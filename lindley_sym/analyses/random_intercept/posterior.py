"""The posterior of the random-intercept model, by deterministic quadrature.

Given r = τ²/σ² and σ², the line is normal and is integrated out exactly. Under flat priors on the
line, σ² given r is inverse gamma and goes the same way, which leaves one integral, over log r.
Under a normal prior, σ² takes a second, inner quadrature.

The sums are first moved, in balls, to the fitted line and scaled to σ̂ = 1, so that neither an
offset nor the unit of measurement costs a digit. Each tail is an integral of its own, so a tiny one
keeps its relative accuracy.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np
import sympy as sp
from flint import arb
from scipy import special

from lindley_sym.analyses.comparison.roots import zero_of
from lindley_sym.analyses.random_intercept.fit import Fit, Parameter
from lindley_sym.analyses.random_intercept.priors import Priors
from lindley_sym.analyses.random_intercept.quadrature import (
    Logarithm,
    integrate,
    log_gamma_density,
    log_gamma_tail,
    log_student_sf,
    rough_masses,
)
from lindley_sym.analyses.random_intercept.statistics import Line, Moments, Statistics
from lindley_sym.errors import Undecided
from lindley_sym.models.distributions import Normal
from lindley_sym.models.observed.evaluations import ball_of
from lindley_sym.models.observed.results import Alternative
from lindley_sym.numerics.program import as_rational
from lindley_sym.tails.precision import working_precision

Part = Literal["below", "above", "density", "all"]

_ROUNDING = np.finfo(float).eps
# Logarithms of variances run over ±_REACH, so that a product of three still fits a double.
_REACH = 220.0
# A mass this far below another, on the log scale, is lost in its rounding.
_NEGLIGIBLE = 50
# More than the quadrature supports, so that the search for a bound ends in its noise.
_BOUND_BITS = 64


class _Slice(NamedTuple):
    """The model at given values of log r. `variance` is the typical σ² there."""

    log_ratio: np.ndarray
    line: Line
    variance: np.ndarray


class Posterior:
    """The posterior for one data set. Use it under `working_precision`.

    Its answers are balls whose radii are estimated errors, and not bounds.
    """

    def __init__(self, statistics: Statistics, fit: Fit, priors: Priors) -> None:
        overall, intercept, slope = statistics.pooled_line, fit.intercept.mid(), fit.slope.mid()
        x_unit = (arb(overall.spread) / statistics.rows).sqrt()
        y_unit = fit.residual_variance.sqrt()
        units = (1, x_unit, y_unit, x_unit**2, x_unit * y_unit, y_unit**2)
        moved = (
            Moments(*map(arb, part)).about(intercept, slope, arb(overall.centre))
            for part in (statistics.within, *statistics.between)
        )
        sums = np.array([[float(v / u) for v, u in zip(row, units, strict=True)] for row in moved])
        self._within, self._between = sums[0], sums[1:]
        self._sizes, self._counts = np.array([statistics.sizes, statistics.counts], float)
        self._origin = float(overall.centre / x_unit)
        self._scales = {
            "intercept": (intercept, y_unit),
            "slope": (slope, y_unit / x_unit),
            "variance": (arb(0), fit.residual_variance),
        }
        # For each normal prior, its mean and its variance.
        self._normal = {
            name: (
                self._scaled(name, prior.mean),
                float((ball_of(prior.sd) / self._scales[name][1]) ** 2),
            )
            for name, prior in (("intercept", priors.intercept), ("slope", priors.slope))
            if isinstance(prior, Normal)
        }
        self._tau_shape = float(ball_of(priors.variance.shape))
        self._shape = (
            statistics.rows / 2 - 1 + self._tau_shape + float(ball_of(priors.residual.shape))
        )
        self._tau_scale = self._scaled("variance", priors.variance.scale)
        self._sigma_scale = self._scaled("variance", priors.residual.scale)
        typical = fit.cluster_variance + fit.cluster_variance_error
        self._centre = float((typical / fit.residual_variance).log())
        self._rough = {"slope": (fit.slope, fit.slope_error), "variance": (typical, typical)}
        steps = 6 * float(fit.cluster_variance_error / typical) * 3.0 ** np.arange(12)
        edges = self._centre + np.r_[-steps[::-1], 0, steps]
        self._edges = np.unique(np.clip(edges, -_REACH, _REACH))

    def probability(self, parameter: Parameter, null: sp.Expr, alternative: Alternative) -> arb:
        """The posterior probability of the null side, or twice that of the less likely side."""
        below, above = self.tails(parameter, null)
        return {"greater": below, "less": above, "two-sided": 2 * below.min(above)}[alternative]

    def tails(self, parameter: Parameter, null: sp.Expr) -> tuple[arb, arb]:
        """The posterior probabilities below and above `null`."""
        at = self._scaled(parameter, null)
        is_low = at < (0 if parameter == "slope" else np.exp(self._centre))
        outer = self._share(parameter, "below" if is_low else "above", at)
        inner = (
            1 - outer if outer < 0.9 else self._share(parameter, "above" if is_low else "below", at)
        )
        return (outer, inner) if is_low else (inner, outer)

    def bound(self, parameter: Parameter, chance: sp.Expr, is_low: bool) -> arb:
        """The point with the probability `chance` below it, or above it."""
        sign = 1 if is_low else -1

        def excess(point: arb) -> arb:
            at = self._scaled(parameter, as_rational(point.fmpq()))
            tail = self._share(parameter, "below" if is_low else "above", at)
            return sign * (tail / ball_of(chance)).log()

        middle, error = self._rough[parameter]
        if parameter == "slope":
            space, guess = (-sp.oo, sp.oo), middle + sign * special.ndtri(float(chance)) * error
        else:
            space, guess = (sp.S.Zero, sp.oo), middle / 2**sign
        with working_precision(_BOUND_BITS):
            return ball_of(zero_of(excess, space, lambda: (guess, error / 8)))

    def density(self, parameter: Parameter, null: sp.Expr) -> arb:
        """The posterior density at `null`, in the data's own units."""
        unit = self._scales["slope"][1] if parameter == "slope" else ball_of(null)
        return self._share(parameter, "density", self._scaled(parameter, null)) / unit

    def _scaled(self, name: str, value: sp.Expr) -> float:
        origin, unit = self._scales[name]
        return float((ball_of(value) - origin) / unit)

    @cached_property
    def _total(self) -> Logarithm:
        return self._mass("slope", "all", 0)

    def _share(self, parameter: Parameter, part: Part, at: float) -> arb:
        mass = self._mass(parameter, part, at)
        return (arb(*map(float, mass)) - arb(*map(float, self._total))).exp()

    def _mass(self, parameter: Parameter, part: Part, at: float) -> Logarithm:
        way = self._by_quadrature if self._normal else self._exactly
        integrand = partial(self._marginal, partial(way, parameter, part, at))
        if abs(self._centre) < _REACH:
            with np.errstate(all="ignore"):
                if self._normal and part != "density":
                    most = self._ceilings.max() if part == "all" else self._total.value
                    mass = self._where_it_matters(integrand, most - _NEGLIGIBLE)
                else:
                    mass = self._everywhere(integrand)
            if mass.error < 0.01:
                return mass
        raise Undecided("the posterior's tail is too far out or too heavy for the quadrature")

    def _everywhere(self, integrand: Callable[..., Logarithm]) -> Logarithm:
        (value,), (error,) = integrate(integrand, self._edges[None])
        # Past the range, the integrand goes on falling exponentially.
        ends = integrand(np.array([[-1, 1]]) * [[_REACH], [_REACH - 10]]).value
        fall = np.maximum(ends[1] - ends[0], 1e-9) / 10
        return Logarithm(value, error + (np.exp(ends[0] - value) / fall).sum())

    def _where_it_matters(self, integrand: Callable[..., Logarithm], floor: float) -> Logarithm:
        """Each point costs an inner quadrature, so panels below the `floor` are left out."""
        while (self._ceilings[[0, -1]] < floor).all():
            first, last = np.flatnonzero(self._ceilings >= floor)[[0, -1]]
            (value,), (error,) = integrate(integrand, self._edges[None, first : last + 2])
            if value > floor + 0.7 * _NEGLIGIBLE:
                return Logarithm(value, error)
            floor = value - _NEGLIGIBLE
        return self._everywhere(integrand)

    @cached_property
    def _ceilings(self) -> np.ndarray:
        """The most that each panel holds: its mass if the normal priors were at their peaks."""
        flat = partial(self._marginal, partial(self._exactly, "slope", "all", 0))
        peaks = -sum(np.log(doubt) for _, doubt in self._normal.values()) / 2
        return rough_masses(flat, self._edges) + peaks

    def _marginal(
        self, event: Callable[[_Slice], Logarithm], points: np.ndarray, _: object = None
    ) -> Logarithm:
        """The joint density of log r and the event, with everything else integrated out."""
        log_ratio = points.ravel()
        ratio = np.exp(log_ratio)
        growth = ratio[:, None] * self._sizes
        sums = Moments(*(self._within + (1 / (1 + growth)) @ self._between).T)
        line = Line.through(sums)
        scale = line.residual / 2 + self._sigma_scale + self._tau_scale / ratio
        here = _Slice(log_ratio, line, scale / self._shape)
        given = event(here)
        terms = np.array([
            np.log1p(growth) @ self._counts / 2,
            np.log(line.weight * line.spread) / 2,
            self._tau_shape * log_ratio,
            self._shape * np.log(here.variance),
            -given.value,
        ])  # fmt: skip
        cancellation = sums.yy / line.residual + sums.xx / line.spread
        roundings = (
            np.abs(terms).sum(axis=0)
            + (self._shape + np.abs(given.value)) * cancellation
            + self._shape * np.log1p(self._shape)
        )
        error = given.error + _ROUNDING * (50 + 2 * roundings)
        return Logarithm(-terms.sum(axis=0).reshape(points.shape), error.reshape(points.shape))

    def _exactly(self, parameter: Parameter, part: Part, at: float, here: _Slice) -> Logarithm:
        """The event's probability given r, under flat priors on the line."""
        none = np.zeros_like(here.variance)
        if part == "all":
            return Logarithm(none, none)
        if parameter == "slope":
            t = (at - here.line.slope) * np.sqrt(here.line.spread / here.variance)
            return Logarithm(log_student_sf(t if part == "above" else -t, 2 * self._shape), none)
        precision = here.log_ratio + np.log(here.variance) - np.log(at)
        if part == "density":
            return Logarithm(log_gamma_density(precision, self._shape), none)
        return Logarithm(log_gamma_tail(precision, self._shape, upper=part == "below"), none)

    def _by_quadrature(
        self, parameter: Parameter, part: Part, at: float, here: _Slice
    ) -> Logarithm:
        """The same, times the normal priors' weight, as an integral over log(typical σ² / σ²)."""
        start = np.zeros_like(here.variance)
        low, high = -_REACH, _REACH
        if parameter == "variance":
            limit = here.log_ratio + np.log(here.variance) - np.log(at)
            start = {"below": np.maximum(limit, 0), "above": np.minimum(limit, 0)}.get(part, limit)
            gap = (limit - start)[:, None]
            low, high = (gap, high) if part == "below" else (low, gap)

        def integrand(offset: np.ndarray, owner: np.ndarray) -> Logarithm:
            precision = start[owner, None] + offset
            line = Line(*(value[owner, None] for value in here.line))
            variance = here.variance[owner, None] * np.exp(-precision)
            value, slope, spread, roundings = self._under_normal_priors(line, variance)
            value += log_gamma_density(precision, self._shape)
            if parameter == "slope" and part != "all":
                z = (at - slope) / np.sqrt(spread)
                roundings += (np.abs(z) + 1) * (abs(at) + np.abs(slope)) / np.sqrt(spread)
                if part == "density":
                    value -= (z * z + np.log(2 * np.pi * spread)) / 2
                else:
                    value += special.log_ndtr(z if part == "below" else -z)
            roundings += (np.abs(value) + self._shape + 10) * (4 + np.abs(precision))
            return Logarithm(value, _ROUNDING * roundings)

        if parameter == "variance" and part == "density":
            value, error = integrand(np.zeros((len(start), 1)), np.arange(len(start)))
            return Logarithm(value[:, 0], error[:, 0])
        step = 1 / (self._shape**0.5 / 6 + self._shape * np.abs(np.expm1(start)) / 20)
        steps = np.c_[np.minimum(step, 8)[:, None] * [0.8, 1.8, 5, 20], _REACH + 0 * step]
        return integrate(integrand, np.clip(np.c_[-steps[:, ::-1], 0 * start, steps], low, high))

    def _under_normal_priors(self, line: Line, variance: np.ndarray) -> tuple[np.ndarray, ...]:
        """The priors' log weight given r and σ², the slope's mean and variance, and roundings.

        Each prior acts as one more observation of a multiple of the slope.
        """
        weight, slope, spread = np.zeros_like(variance), line.slope, variance / line.spread
        roundings = np.zeros_like(variance)
        for name, (mean, doubt) in self._normal.items():
            multiple, noise = 1, doubt
            if name == "intercept":
                multiple, noise = -(self._origin + line.centre), doubt + variance / line.weight
                mean = mean - (line.intercept + line.slope * line.centre)
            total = noise + multiple**2 * spread
            surprise = mean - multiple * slope
            weight -= (np.log(total) + surprise**2 / total) / 2
            roundings += np.abs(surprise * mean) / total
            slope = (noise / total) * slope + (multiple * spread / total) * mean
            spread = spread * (noise / total)
        return weight, slope, spread, roundings
