"""The functions of formulas on arrays of doubles. Each gives NaN where it is undefined.

NumPy and SciPy often give a limit there instead: 1/0 is ∞, NaN⁰ is 1, and so is P(0, x).
"""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from scipy import special

from lindley_sym.symbolic import functions as f

# The logarithm of a value's size, and its sign.
Logarithm = tuple[Any, Any]
# The logarithm of the gamma function has 7 right decimals here.
_LOGARITHMIC = 1e8


class TooHard(Exception):
    """Doubles would give too few right digits on this block."""


def lowest(x: Any) -> float:
    return float(np.fmin.reduce(x, axis=None))


def highest(x: Any) -> float:
    return float(np.fmax.reduce(x, axis=None))


def only(where: Any, x: Any) -> Any:
    return x if np.all(where) else np.where(where, x, np.nan)


def positive(x: Any) -> Any:
    return x if lowest(x) > 0 else np.where(x > 0, x, np.nan)


def nonzero(x: Any) -> Any:
    return only(x != 0, x)


def _off_the_poles(x: Any) -> Any:
    return x if lowest(x) > 0 else only((x > 0) | (x != np.floor(x)), x)


def power(base: Any, exponent: Any) -> Any:
    if np.ndim(exponent) == 0 and abs(exponent) > 0:
        return (base if exponent > 0 else nonzero(base)) ** exponent
    defined = (np.abs(base) > 0) & (exponent == exponent) | (base == 0) & (exponent >= 0)
    return only(defined, base**exponent)


def _polygamma(order: Any, x: Any) -> Any:
    x = _off_the_poles(x)
    if np.ndim(order) == 0 and order == 0:
        return special.psi(x)
    if lowest(x) < 0:
        raise TooHard
    return only((order >= 0) & (order % 1 == 0), special.polygamma(order, x))


def _beta_sf(x: Any, a: Any, b: Any) -> Any:
    """SciPy's own upper tail is many times slower, and is needed only where 1 − x loses digits."""
    result = np.asarray(special.betainc(b, a, 1 - x))
    if np.any(small := np.broadcast_to(x < 2**-10, result.shape)):
        result[small] = special.betaincc(*(v[small] for v in np.broadcast_arrays(a, b, x)))
    return result


def _with_shapes(tail: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, *shapes: tail(x, *map(positive, shapes))


ON_DOUBLES: dict[type, Callable[..., Any]] = {
    sp.Pow: power,
    sp.exp: np.exp,
    sp.Abs: np.abs,
    sp.sign: np.sign,
    sp.floor: np.floor,
    sp.ceiling: np.ceil,
    sp.sin: np.sin,
    sp.cos: np.cos,
    sp.tan: np.tan,
    sp.atan: np.arctan,
    sp.erf: special.erf,
    sp.loggamma: lambda x: special.gammaln(positive(x)),
    sp.polygamma: _polygamma,
    sp.gamma: lambda x: special.gamma(_off_the_poles(x)),
    sp.factorial: lambda n: special.gamma(_off_the_poles(n + 1)),
    sp.binomial: special.binom,
    sp.beta: lambda a, b: special.beta(positive(a), positive(b)),
    sp.Min: lambda *args: reduce(np.minimum, args),
    sp.Max: lambda *args: reduce(np.maximum, args),
    f.normal_cdf: special.ndtr,
    f.normal_sf: lambda z: special.ndtr(-z),
    f.beta_cdf: _with_shapes(lambda x, a, b: special.betainc(a, b, x)),
    f.beta_sf: _with_shapes(_beta_sf),
    f.gamma_cdf: _with_shapes(lambda x, a: special.gammainc(a, x)),
    f.gamma_sf: _with_shapes(lambda x, a: special.gammaincc(a, x)),
    f.student_cdf: _with_shapes(lambda t, df: special.stdtr(df, t)),
    f.student_sf: _with_shapes(lambda t, df: special.stdtr(df, -t)),
}


def log_size(x: Any) -> Logarithm:
    return (np.log(x), 1.0) if lowest(x) >= 0 else (np.log(np.abs(x)), np.where(x < 0, -1.0, 1.0))


def log_power(base: Logarithm, exponent: Any) -> Logarithm:
    size, sign = base
    product = size * exponent
    if lowest(size) == -math.inf:
        at_zero = np.where(exponent == 0, 0.0, only(exponent > 0, -math.inf))
        product = np.where(size == -math.inf, at_zero, product)
    return product, 1.0 if is_plus(sign) else sign**exponent


def is_plus(sign: Any) -> bool:
    return bool(np.ndim(sign) == 0 and sign == 1)


def _log_gamma(x: Any) -> Logarithm:
    """At a pole the size is infinite, and the sign is NaN."""
    if highest(x) > _LOGARITHMIC:
        raise TooHard
    return special.gammaln(x), 1.0 if lowest(x) > 0 else special.gammasgn(_off_the_poles(x))


def _log_binomial(n: Any, k: Any) -> Logarithm:
    if lowest(n) <= -1:
        raise TooHard
    (top, _), (left, one), (right, other) = map(_log_gamma, (n + 1, k + 1, n + 1 - k))
    # A pole below the line makes the value 0.
    return top - left - right, np.nan_to_num(one * other, nan=1.0)


def _log_beta(a: Any, b: Any) -> Logarithm:
    if max(highest(a), highest(b)) > _LOGARITHMIC:
        raise TooHard
    return special.betaln(positive(a), positive(b)), 1.0


LOGARITHMS: dict[type, Callable[..., Logarithm]] = {
    sp.exp: lambda x: (x, 1.0),
    sp.gamma: _log_gamma,
    sp.factorial: lambda n: _log_gamma(n + 1),
    sp.binomial: _log_binomial,
    sp.beta: _log_beta,
    f.normal_cdf: lambda z: (special.log_ndtr(z), 1.0),
    f.normal_sf: lambda z: (special.log_ndtr(-z), 1.0),
}
