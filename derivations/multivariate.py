"""A normal mean vector of any dimension p, with a known covariance."""

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, equal
from lindley_sym.kernel.claims import POSITIVE_DEFINITE
from lindley_sym.models.distributions import Normal
from lindley_sym.symbolic.notation import Limit, Named
from lindley_sym.symbolic.summaries import Form, HalfSpaceShare, dot
from lindley_sym.tactics.calc import Argument, theorem
from lindley_sym.tactics.proof import Proof
from lindley_sym.tactics.steps import continuity, helped_by, termwise

from .quantities import n, named, p_two_sided, pop_two_sided, two_sided

p = sp.Symbol("p", integer=True, positive=True)
mu, mu0, xbar, c = (sp.MatrixSymbol(name, p, 1) for name in ("mu", "mu0", "xbar", "c"))
Sigma, Sigma0, Lambda = (sp.MatrixSymbol(name, p, p) for name in ("Sigma", "Sigma0", "Lambda"))
GIVEN = (n > 0, Claim(Sigma, POSITIVE_DEFINITE), Claim(dot(c, c), ">"))


def square(vector: sp.MatrixExpr, precision: sp.MatrixExpr) -> Form:
    return Form(vector, precision, vector)


class Update:
    """The likelihood of the mean x̄ of n observations, times a normal prior of this precision."""

    def __init__(self, prior_precision: sp.MatrixExpr) -> None:
        self.precision = prior_precision + n * Sigma.I
        self.covariance = sp.Inverse(self.precision)
        pull = n * Sigma.I * xbar + prior_precision * mu0
        self.mean = sp.MatMul(self.covariance, pull)
        self.exponent = n * square(xbar - mu, Sigma.I) + square(mu - mu0, prior_precision)
        self.centred = square(mu - self.mean, self.precision)
        self.rest = (
            n * square(xbar, Sigma.I) + square(mu0, prior_precision) - square(pull, self.covariance)
        )
        self.weight = Named(sp.exp(-self.exponent / 2), "w(#1)", "w(#1)", mu)
        self.contrast = Normal(dot(c, self.mean), sp.sqrt(square(c, self.covariance)))

    def probability(self, relation: str) -> Named:
        share = HalfSpaceShare(self.weight, mu, c if relation == "≤" else -c)
        return named(share, f"Pr(#1 {relation} 0 | #2)", dot(c, mu), xbar)

    def is_normal(self, context: Context, claim: Claim) -> list[Fact]:
        scale = sp.exp(-self.rest / 2)
        return [kernel.normal_half_space(context, claim.left.body, self.centred, scale)]


@theorem("mvn-posterior", "The posterior of a normal mean vector", "Yin and Shi, 4.2")
def mvn_posterior() -> Proof:
    proof = Argument(
        "The mean x̄ of n observations from N(μ, Σ) is seen, in any dimension p, and μ has the prior "
        "N(μ₀, Σ₀). Likelihood times prior is proportional to w(μ). The posterior is normal, with "
        "the covariance and the mean on the left of the first two results; c is a contrast.",
        given=[*GIVEN, Claim(Sigma0, POSITIVE_DEFINITE)],
    )
    update = Update(Sigma0.I)
    proof.calc(
        "The exponent of w is a quadratic in μ, whose last terms are free of μ.", update.exponent
    ).eq(update.centred + update.rest, "completing the square").qed()
    total = sp.Inverse(Sigma0 + Sigma / n)
    covariance = (
        proof.calc("So the posterior covariance is", update.covariance)
        .eq(sp.MatMul(1 / n, Sigma0, total, Sigma), "multiply both sides by the precision")
        .qed()
    )
    weighted = sp.MatAdd(sp.MatMul(Sigma0, total, xbar), sp.MatMul(1 / n, Sigma, total, mu0))
    mean = (
        proof.calc("The posterior mean is a weighted average.", update.mean)
        .eq(weighted, "multiply both sides by the precision")
        .qed()
    )
    pop = (
        proof.calc("The contrast is then normal too.", update.probability("≤"))
        .eq(update.contrast.cdf(0), "w is a normal kernel", update.is_normal)
        .qed()
    )
    return proof.proves(covariance, mean, pop)


@theorem(
    "mvn-limit",
    "Each contrast's p-value is the limit under vague normal priors",
    "Yin and Shi, 4.2",
)
def mvn_limit() -> Proof:
    proof = Argument(
        "The mean x̄ of n observations from N(μ, Σ) is seen, in any dimension p. The prior is normal "
        "with mean μ₀ and precision Λ, the inverse of Σ₀. Λ tends to 0 through positive definite "
        "matrices, so every eigenvalue of Σ₀ grows. The result is about one contrast c, not about "
        "the union of several nulls.",
        given=GIVEN,
    )
    update, vague = Update(Lambda), (Lambda, sp.ZeroMatrix(p, p), "above")
    null = Normal(0, sp.sqrt(square(c, Sigma) / n))
    estimate = dot(c, xbar)
    upper, lower = Named(null.sf(estimate), "p_U", "p_U"), Named(null.cdf(estimate), "p_L", "p_L")
    below, above = update.probability("≤"), update.probability("≥")

    def tail(prose: str, pop: Named, closed: sp.Expr, p_value: Named) -> Fact:
        def arrives(context: Context, _: Claim) -> list[Fact]:
            return [kernel.by_continuity(context, Limit(closed, vague), p_value.body)]

        return (
            proof.calc(prose, Limit(pop, vague))
            .eq(
                Limit(closed, vague), "the posterior is normal", arrives, termwise(update.is_normal)
            )
            .eq(p_value.body, "the inverse is continuous at Λ = 0", continuity)
            .eq(p_value, "definition")
            .qed()
        )

    greater = tail(
        "The posterior's precision tends to that of x̄.", below, update.contrast.cdf(0), upper
    )
    less = tail("The other tail is alike.", above, update.contrast.sf(0), lower)
    closed_both = two_sided(update.contrast.cdf(0), update.contrast.sf(0))

    def both_normal(context: Context, _: Claim) -> list[Fact]:
        return [
            fact
            for pop in (below, above)
            for fact in update.is_normal(context, Claim(pop, "=", pop))
        ]

    def arrives(context: Context, _: Claim) -> list[Fact]:
        return [kernel.by_continuity(context, Limit(closed_both, vague), two_sided(upper, lower))]

    both = (
        proof.calc("So is the two-sided probability.", Limit(pop_two_sided(below, above), vague))
        .eq(
            two_sided(upper, lower),
            "a minimum is continuous",
            arrives,
            helped_by(
                equal(Limit(pop_two_sided(below, above), vague), Limit(closed_both, vague)),
                termwise(both_normal),
            ),
        )
        .eq(p_two_sided(upper, lower), "definition")
        .qed()
    )
    return proof.proves(greater, less, both)
