"""Adaptive quadrature in double precision, on logarithms so that nothing underflows.

The errors here are estimates, not bounds: the last Chebyshev coefficients on each panel, plus the
rounding error that the integrand reports.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, laguerre
from scipy import special

from lindley_sym.errors import Undecided

_DEGREE = 32
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE)).T
_WEIGHTS = _TO_COEFFICIENTS[:, ::2] @ (1 / (1 - np.arange(0, _DEGREE + 1, 2) ** 2))
_LAGUERRE_NODES, _LAGUERRE_WEIGHTS = laguerre.laggauss(32)

_LOG_TOLERANCE = np.log(1e-13)
_MOST_PANELS = 200_000
_LOG_UNDERFLOW = -600


class Logarithm(NamedTuple):
    """Logarithms of positive numbers, with their estimated absolute errors."""

    value: np.ndarray
    error: np.ndarray


def integrate(
    integrand: Callable[[np.ndarray, np.ndarray], Logarithm], edges: np.ndarray
) -> Logarithm:
    """One integral for each row of `edges`, which is a first division of its range.

    `integrand` takes points, a panel to a row, and the integral that each panel belongs to.
    """
    count, pieces = len(edges), edges.shape[1] - 1
    owner = np.repeat(np.arange(count), pieces)
    low, high = edges[:, :-1].ravel(), edges[:, 1:].ravel()
    owner, low, high = (part[low < high] for part in (owner, low, high))
    total, error = np.full((2, count), -np.inf)
    panels = 0
    while len(owner):
        panels += len(owner)
        middle, width = (low + high) / 2, high - low
        values, noise = integrand(middle[:, None] + width[:, None] / 2 * _NODES, owner)
        if panels > _MOST_PANELS or not np.isfinite(values).all():
            raise Undecided("the quadrature for the posterior does not settle in double precision")
        mass, truncation, rounding = _panel_sums(values, noise) + np.log(width)
        reached = total.copy()
        np.logaddexp.at(reached, owner, mass)
        done = truncation <= np.maximum(reached[owner] + _LOG_TOLERANCE, rounding)
        np.logaddexp.at(total, owner[done], mass[done])
        np.logaddexp.at(error, owner[done], np.logaddexp(truncation, rounding)[done])
        owner, low, middle, high = (part[~done] for part in (owner, low, middle, high))
        owner, low, high = np.append(owner, owner), np.append(low, middle), np.append(middle, high)
    return Logarithm(total, np.logaddexp(0, error - total))


def rough_masses(integrand: Callable[[np.ndarray], Logarithm], edges: np.ndarray) -> np.ndarray:
    """From one look at each panel, the logarithm of about the most that it may hold."""
    width = np.diff(edges)
    values = integrand((edges[:-1] + width / 2)[:, None] + width[:, None] / 2 * _NODES)
    mean, truncation, _ = _panel_sums(*values)
    return np.logaddexp(mean, truncation) + np.log(width)


def _panel_sums(values: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The logarithms of each panel's mean, and of its truncation and rounding errors."""
    rows, peak = np.arange(len(values)), values.argmax(axis=1)
    top = values[rows, peak]
    scaled = np.exp(values - top[:, None])
    truncation = np.log(np.abs(scaled @ _TO_COEFFICIENTS[:, -4:]).sum(axis=1) + 1e-17)
    # A narrow peak between two nodes shows as a steep fall beside a local maximum. It may stand
    # as far above that node as the node stands above its neighbour.
    steps = np.diff(values, prepend=values[:, 1:2], append=values[:, -2:-1])
    rise, fall = steps[:, :-1], -steps[:, 1:]
    panel, node = np.nonzero((rise >= 0) & (fall >= 0) & ((rise > 2) | (fall > 2)))
    hidden = values[panel, node] - top[panel] + np.maximum(rise[panel, node], fall[panel, node])
    np.maximum.at(truncation, panel, hidden)
    # An error e in a logarithm is a factor of up to exp(e).
    rounding = np.log((scaled * noise) @ _WEIGHTS) + 4 * noise[rows, peak]
    return top + np.array([np.log(scaled @ _WEIGHTS), truncation, rounding])


def log_student_sf(t: np.ndarray, df: float) -> np.ndarray:
    def log_density(log_t: np.ndarray) -> np.ndarray:
        constant = np.log(df) / 2 + special.betaln(df / 2, 0.5)
        return log_t - (df + 1) / 2 * np.logaddexp(0, 2 * log_t - np.log(df)) - constant

    tail = np.log(special.stdtr(df, -t))
    far = tail < _LOG_UNDERFLOW
    if far.any():
        tail[far] = _far_tail(log_density, np.log(t[far]), (df + 1) / (1 + df / t[far] ** 2) - 1)
    return tail


def log_gamma_density(log_ratio: np.ndarray, shape: float) -> np.ndarray:
    """The density of log(X/shape), where X is a gamma variable of unit scale."""
    constant = special.gammaln(shape) - shape * (np.log(shape) - 1)
    return shape * (log_ratio - np.expm1(log_ratio)) - constant


def log_gamma_tail(log_ratio: np.ndarray, shape: float, upper: bool) -> np.ndarray:
    """Either tail of a gamma variable of unit scale, at shape·exp(log_ratio)."""
    tail = np.log(
        (special.gammaincc if upper else special.gammainc)(shape, shape * np.exp(log_ratio))
    )
    # At large shapes SciPy cuts its series short beyond 4.5 standard deviations.
    far = tail < (-12 if shape > 1000 else _LOG_UNDERFLOW)
    if far.any():
        start = log_ratio[far]
        tail[far] = _far_tail(lambda s: log_gamma_density(s, shape), start, shape * np.expm1(start))
    if shape > 1000 and (bulk := (tail > -1e-5) & (np.abs(log_ratio) < 10 / shape**0.5)).any():
        tail[bulk] = np.log1p(-np.exp(log_gamma_tail(log_ratio[bulk], shape, not upper)))
    return tail


def _far_tail(
    log_density: Callable[[np.ndarray], np.ndarray], start: np.ndarray, rate: np.ndarray
) -> np.ndarray:
    """The mass beyond `start` of a density that falls almost like exp(−rate·distance)."""
    at_start = log_density(start)
    values = log_density(start[:, None] + _LAGUERRE_NODES / rate[:, None])
    excess = np.clip(values - at_start[:, None] + _LAGUERRE_NODES, -50, 1)
    return at_start + np.log(np.exp(excess) @ _LAGUERRE_WEIGHTS / np.abs(rate))
