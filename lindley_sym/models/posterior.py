"""The posterior, derived from likelihood times prior.

A density is fixed by its support and its score, the derivative of its logarithm, and the score does
not depend on how the density is written or scaled. Each family has a score of its own shape:

    normal           (mean − θ) / sd²
    beta             ((a − 1)(1 − θ) − (b − 1) θ) / (θ (1 − θ))
    gamma            (shape − 1 − rate θ) / θ
    inverse gamma    (scale − (shape + 1) θ) / θ²
    Student          −(df + 1)(θ − location) / (df scale² + (θ − location)²)

So there is one recogniser for each family, and no table of conjugate pairs. The result is a proper
distribution only where its `conditions` are positive, which is for the caller to check.
"""

from collections.abc import Iterable
from functools import lru_cache

import sympy as sp

from lindley_sym.errors import Undecided
from lindley_sym.models.distributions import (
    Beta,
    Cauchy,
    Distribution,
    Flat,
    Gamma,
    Interval,
    InverseGamma,
    Normal,
    PointMass,
    Student,
    Truncated,
    Uniform,
)


@lru_cache(maxsize=256)
def posterior(likelihood: sp.Expr, prior: Distribution, theta: sp.Symbol) -> Distribution:
    """The distribution of `theta` whose density is proportional to likelihood times prior.

    A flat prior is taken to be flat wherever the likelihood has a meaning.
    """
    if isinstance(prior, PointMass):
        return prior
    support = None if isinstance(prior, Flat) else prior.support
    found = recognise(likelihood * prior.kernel(theta), theta, support, scales(likelihood, prior))
    if found is None:
        raise Undecided(f"the posterior under the prior {prior} belongs to no named family")
    return found


def recognise(
    kernel: sp.Expr,
    theta: sp.Symbol,
    support: Interval | None = None,
    positive: Iterable[sp.Symbol] = (),
) -> Distribution | None:
    """The distribution on `support` with a density proportional to `kernel`, if it has a name.

    `positive` lists symbols that are known to be positive, so that √(σ²) can be written σ.
    """
    slope = score(kernel, theta)
    if slope == 0:
        bounded = support is not None and not any(end.is_infinite for end in map(sp.S, support))
        return Uniform(*support) if support and bounded else None
    known = frozenset(positive)
    matches = []
    for recogniser in (_beta, _gamma, _inverse_gamma, _normal, _student):
        found = recogniser(slope, theta, known)
        if found is None or any(condition.is_nonpositive for condition in found.conditions):
            continue
        if support is None or found.support == tuple(support):
            return found
        matches.append(found)
    for found in matches:
        start, end = found.support
        margins = (support[0] - start, end - support[1]) if support else ()
        if support and not any(margin.is_extended_negative for margin in margins):
            return Truncated(found, *support)
    return None


def score(density: sp.Expr, theta: sp.Symbol) -> sp.Expr:
    """The derivative of log `density`, taken factor by factor so that no power is left in it."""
    if not density.has(theta):
        return sp.S.Zero
    if density.is_Mul:
        return sp.Add(*(score(factor, theta) for factor in density.args))
    base, exponent = density.as_base_exp()
    if exponent == 1:
        return density.diff(theta) / density
    from_exponent = exponent.diff(theta) * sp.log(base) if exponent.has(theta) else 0
    return exponent * score(base, theta) + from_exponent


def scales(likelihood: sp.Expr, prior: Distribution) -> frozenset[sp.Symbol]:
    """The symbols that must be positive, given that the likelihood is and the prior is proper."""
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(likelihood)]
    under_roots = {b for b, e in powers if b.is_Symbol and e.is_Rational and not e.is_Integer}
    signed = [b for b, e in powers if e.is_odd and not (b.is_positive or isinstance(b, sp.gamma))]
    alone = signed if len(signed) == 1 else ()
    return frozenset(s for s in (*under_roots, *alone, *prior.conditions) if s.is_Symbol)


def with_positive(expr: sp.Expr, positive: frozenset[sp.Symbol]) -> sp.Expr:
    """`expr` as SymPy writes it when it knows that these symbols are positive."""
    stand_ins = {symbol: sp.Dummy(positive=True) for symbol in positive}
    return expr.xreplace(stand_ins).xreplace({new: old for old, new in stand_ins.items()})


def _root(square: sp.Expr, positive: frozenset[sp.Symbol]) -> sp.Expr:
    return with_positive(sp.sqrt(sp.factor(square)), positive)


def _line(expr: sp.Expr, theta: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    """The intercept and slope of `expr`, where it is a straight line in `theta`."""
    polynomial = sp.cancel(expr).as_poly(theta)
    if polynomial is None or polynomial.degree() > 1:
        return None
    return polynomial.nth(0), polynomial.nth(1)


def _beta(slope: sp.Expr, theta: sp.Symbol, positive: frozenset[sp.Symbol]) -> Beta | None:
    line = _line(slope * theta * (1 - theta), theta)
    return line and Beta(line[0] + 1, 1 - line[0] - line[1])


def _gamma(slope: sp.Expr, theta: sp.Symbol, positive: frozenset[sp.Symbol]) -> Gamma | None:
    line = _line(slope * theta, theta)
    return line and Gamma(line[0] + 1, -line[1])


def _inverse_gamma(
    slope: sp.Expr, theta: sp.Symbol, positive: frozenset[sp.Symbol]
) -> InverseGamma | None:
    line = _line(slope * theta**2, theta)
    return line and InverseGamma(-line[1] - 1, line[0])


def _normal(slope: sp.Expr, theta: sp.Symbol, positive: frozenset[sp.Symbol]) -> Normal | None:
    line = _line(slope, theta)
    if line is None or line[1] == 0 or line[1].is_nonnegative:
        return None
    return Normal(sp.factor(-line[0] / line[1]), _root(-1 / line[1], positive))


def _student(
    slope: sp.Expr, theta: sp.Symbol, positive: frozenset[sp.Symbol]
) -> Student | Cauchy | None:
    top, bottom = (part.as_poly(theta) for part in sp.fraction(sp.cancel(slope)))
    if top is None or bottom is None or (top.degree(), bottom.degree()) != (1, 2):
        return None
    location = sp.factor(-top.nth(0) / top.nth(1))
    df = sp.factor(-top.nth(1) / bottom.nth(2) - 1)
    if df == 0 or sp.cancel(2 * location + bottom.nth(1) / bottom.nth(2)) != 0:
        return None
    square = (bottom.nth(0) / bottom.nth(2) - location**2) / df
    if square.is_nonpositive:
        return None
    scale = _root(square, positive)
    return Cauchy(location, scale) if df == 1 else Student(df, location, scale)
