"""The analysis that gives the null a probability of its own, as expressions."""

from functools import lru_cache

import sympy as sp

from lindley_sym.errors import Undecided
from lindley_sym.models.distributions import Distribution, PointMass, Truncated
from lindley_sym.models.posterior import posterior, scales, with_positive


@lru_cache(maxsize=256)
def marginal_likelihood(likelihood: sp.Expr, prior: Distribution, theta: sp.Symbol) -> sp.Expr:
    """The likelihood averaged over the prior: in closed form where the posterior has a name."""
    if isinstance(prior, PointMass):
        return likelihood.xreplace({theta: prior.at})
    joint = likelihood * prior.density(theta)
    try:
        found = posterior(likelihood, prior, theta)
    except Undecided:
        return sp.Integral(joint, (theta, *prior.support))
    if isinstance(found, Truncated):
        whole = total(joint, found.base, theta, scales(likelihood, prior))
        return whole * found.base.between(*found.support)
    return total(joint, found, theta, scales(likelihood, prior))


def total(
    joint: sp.Expr, shape: Distribution, theta: sp.Symbol, positive: frozenset[sp.Symbol]
) -> sp.Expr:
    """The constant by which `joint` exceeds the density of `shape`, its integral."""
    exponents: dict[sp.Expr, sp.Expr] = {}
    for factor in sp.Mul.make_args(joint / shape.density(theta)):
        base, exponent = factor.as_base_exp()
        for part in sp.Mul.make_args(base.expand()) if base.has(theta) else (base,):
            root, power = part.as_base_exp() if base.has(theta) else (part, 1)
            exponents[root] = exponents.get(root, sp.S.Zero) + power * exponent
    if sp.E in exponents:
        exponents[sp.E] = sp.factor(exponents[sp.E])
    ratio = sp.Mul(*(base**exponent for base, exponent in exponents.items()))
    # The ratio is the same at every point, and this one lies inside the support of every family.
    return with_positive(ratio.xreplace({theta: sp.S.Half}), positive)


def bayes_factor_01(
    likelihood: sp.Expr, prior: Distribution, theta: sp.Symbol, null: sp.Expr
) -> sp.Expr:
    """The evidence for θ = `null` against θ drawn from `prior`."""
    at_null = marginal_likelihood(likelihood, PointMass(null), theta)
    return at_null / marginal_likelihood(likelihood, prior, theta)


def null_probability(under_null: sp.Expr, under_alternative: sp.Expr, mass: sp.Expr) -> sp.Expr:
    """Bayes' theorem for two hypotheses, from the data's density under each and P(H₀) = `mass`."""
    return mass * under_null / (mass * under_null + (1 - mass) * under_alternative)


def point_null_probability(
    likelihood: sp.Expr, prior: Distribution, theta: sp.Symbol, null: sp.Expr, mass: sp.Expr
) -> sp.Expr:
    """P(θ = `null` | data), where that point has prior `mass` and `prior` spreads the rest."""
    at_null = marginal_likelihood(likelihood, PointMass(null), theta)
    return null_probability(at_null, marginal_likelihood(likelihood, prior, theta), mass)


def least_bayes_factor(p: sp.Expr) -> sp.Expr:
    """Sellke, Bayarri and Berger's bound on BF₀₁, for a p-value below 1/e."""
    return -sp.E * p * sp.log(p)
