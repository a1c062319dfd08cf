"""A normal mean vector of any dimension p, with a known covariance."""

from functools import cache

import sympy as sp

from lindley_sym import kernel
from lindley_sym.analyses.multivariate.posterior import (
    Sigma,
    Sigma0,
    mu0,
    p,
    posterior_moments,
    xbar,
)
from lindley_sym.kernel import Claim, Context, Fact, equal
from lindley_sym.models.distributions import Normal
from lindley_sym.models.quantities import mass, n, named, p_two_sided, pop_two_sided, two_sided
from lindley_sym.render.chains import Proof
from lindley_sym.symbolic.claims import POSITIVE_DEFINITE
from lindley_sym.symbolic.notation import Limit, Named
from lindley_sym.symbolic.summaries import Form, HalfSpaceShare, dot
from lindley_sym.tactics.calc import Argument, theorem
from lindley_sym.tactics.steps import calculus, continuity, helped_by, termwise

mu, c = (sp.MatrixSymbol(name, p, 1) for name in ("mu", "c"))
Lambda = sp.MatrixSymbol("Lambda", p, p)
GIVEN = (n > 0, Claim(Sigma, POSITIVE_DEFINITE), Claim(dot(c, c), ">"))
# The two-sided probability needs both one-sided ones again.
_half_space = cache(kernel.normal_half_space)


def square(vector: sp.MatrixExpr, precision: sp.MatrixExpr) -> Form:
    return Form(vector, precision, vector)


class Update:
    """The likelihood of the mean x̄ of n observations, times a normal prior of this precision."""

    def __init__(self, prior_precision: sp.MatrixExpr) -> None:
        self.mean, self.covariance = posterior_moments(prior_precision)
        _, pull = self.mean.args
        exponent = n * square(xbar - mu, Sigma.I) + square(mu - mu0, prior_precision)
        self.weight = named(sp.exp(-exponent / 2), "w(#1)", mu)
        rest = (
            square(pull, self.covariance) - n * square(xbar, Sigma.I) - square(mu0, prior_precision)
        )
        self.constant = named(sp.exp(rest / 2), "K")
        self.centred = square(mu - self.mean, self.covariance.arg)
        self.below, self.above = (
            named(
                HalfSpaceShare(self.weight, mu, side), f"Pr(#1 {relation} 0 | #2)", dot(c, mu), xbar
            )
            for side, relation in ((c, "≤"), (-c, "≥"))
        )

    def is_normal(self, context: Context, claim: Claim) -> list[Fact]:
        """A tactic: each half-space in the claim has its normal probability."""
        shares = sorted(claim.left.atoms(HalfSpaceShare), key=sp.default_sort_key)
        return [_half_space(context, share, self.centred, self.constant) for share in shares]


def contrast(mean: sp.MatrixExpr, covariance: sp.MatrixExpr) -> Normal:
    return Normal(dot(c, mean), sp.sqrt(square(c, covariance)))


@theorem("mvn-posterior", "The posterior of a normal mean vector", "Yin and Shi, 4.2")
def mvn_posterior() -> Proof:
    update = Update(Sigma0.I)
    mean, covariance = sp.MatrixSymbol("mu_n", p, 1), sp.MatrixSymbol("Sigma_n", p, p)
    proof = Argument(
        "The mean ‹x̄› of ‹n› observations from ‹N(μ, Σ)› is seen, in any dimension ‹p›, and ‹μ› "
        "has the prior ‹N(μ₀, Σ₀)›. Likelihood times prior is proportional to ‹w(μ)›. The "
        "posterior is ‹N(μₙ, Σₙ)›, and ‹c› is any contrast.",
        given=[
            *GIVEN,
            Claim(Sigma0, POSITIVE_DEFINITE),
            equal(covariance, update.covariance),
            equal(mean, sp.MatMul(covariance, update.mean.args[1])),
        ],
    )
    normal = (
        proof.calc("The exponent of ‹w› is a quadratic in ‹μ›.", update.weight)
        .eq(update.constant * sp.exp(-square(mu - mean, covariance.I) / 2), "completing the square")
        .qed()
    )
    total, reason = sp.Inverse(Sigma0 + Sigma / n), "multiply both sides by the precision"
    spread = (
        proof.calc("So the posterior is normal, with covariance", covariance)
        .eq(sp.MatMul(1 / n, Sigma0, total, Sigma), reason)
        .qed()
    )
    centre = (
        proof.calc("Its mean is a weighted average.", mean)
        .eq(sp.MatAdd(sp.MatMul(Sigma0, total, xbar), sp.MatMul(1 / n, Sigma, total, mu0)), reason)
        .qed()
    )
    pop = (
        proof.calc("The contrast is then normal too.", update.below)
        .eq(contrast(mean, covariance).cdf(0), "‹w› is a normal kernel", update.is_normal)
        .qed()
    )
    return proof.proves(normal, spread, centre, pop)


@theorem(
    "mvn-limit",
    "Each contrast's p-value is the limit under vague normal priors",
    "Yin and Shi, 4.2",
)
def mvn_limit() -> Proof:
    proof = Argument(
        "The mean ‹x̄› of ‹n› observations from ‹N(μ, Σ)› is seen, in any dimension ‹p›. The "
        "prior is normal with mean ‹μ₀› and precision ‹Λ›, the inverse of ‹Σ₀›. ‹Λ› tends to 0 "
        "through positive definite matrices, so every eigenvalue of ‹Σ₀› grows. The result is "
        "about one contrast ‹c›, not about the union of several nulls.",
        given=GIVEN,
    )
    update, vague = Update(Lambda), (Lambda, sp.ZeroMatrix(p, p), "above")
    found, null = contrast(update.mean, update.covariance), Normal(0, sp.sqrt(square(c, Sigma) / n))
    observed = dot(c, xbar)
    upper = named(mass(null, observed, sp.oo), "p_U")
    lower = named(mass(null, -sp.oo, observed), "p_L")
    tails = [
        proof.calc(prose, p_value).eq(closed, "the normal integral", calculus).qed()
        for prose, p_value, closed in (
            ("Under the null, ‹cᵀx̄› is normal with mean 0.", upper, null.sf(observed)),
            ("Likewise", lower, null.cdf(observed)),
        )
    ]

    def arrives(prose: str, pop: Named, closed: sp.Expr, value: sp.Expr, p_value: Named) -> Fact:
        exists = helped_by(equal(Limit(closed, vague), value), continuity)
        return (
            proof.calc(prose, Limit(pop, vague))
            .eq(Limit(closed, vague), "the posterior is normal", exists, termwise(update.is_normal))
            .eq(value, "the inverse is continuous at ‹Λ = 0›", continuity)
            .eq(p_value, "the null's tails", *tails)
            .qed()
        )

    return proof.proves(
        arrives(
            "The posterior's precision tends to that of ‹x̄›.",
            update.below,
            found.cdf(0),
            null.sf(observed),
            upper,
        ),
        arrives("The other tail is alike.", update.above, found.sf(0), null.cdf(observed), lower),
        arrives(
            "So is the two-sided probability.",
            pop_two_sided(update.below, update.above),
            two_sided(found.cdf(0), found.sf(0)),
            two_sided(null.sf(observed), null.cdf(observed)),
            p_two_sided(upper, lower),
        ),
    )
