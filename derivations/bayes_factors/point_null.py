"""A null with a probability of its own, and the paradoxes that it brings."""

import sympy as sp

from lindley_sym.kernel import Claim, Fact, equal
from lindley_sym.models.distributions import (
    REAL_LINE,
    Beta,
    Distribution,
    Interval,
    Normal,
    Uniform,
)
from lindley_sym.models.point_null import marginal_likelihood, null_probability
from lindley_sym.models.quantities import a, b, n, named, theta, theta0, x, y, z
from lindley_sym.render.chains import Proof
from lindley_sym.symbolic.functions import variables
from lindley_sym.symbolic.notation import Limit, Named
from lindley_sym.tactics.calc import Argument, Conditions, theorem
from lindley_sym.tactics.steps import calculus, helped_by, squeezed, termwise, with_letters_for

from ..one_sided.coins import BINOMIAL, COUNTS, NULL_INSIDE
from ..one_sided.normal import NORMAL_PRIOR, L, sigma, sigma0

(rho,) = variables("rho")
MASS = (rho > 0, rho < 1)


def averaged(
    likelihood: sp.Expr, density: sp.Expr, support: Interval, data: sp.Expr, mark: str = ""
) -> Named:
    """The likelihood's average under the alternative."""
    return named(sp.Integral(likelihood * density, (theta, *support)), "m(#1)", data, mark=mark)


def point_null(likelihood: sp.Expr, average: sp.Expr, data: sp.Expr, mark: str = "") -> Named:
    """Bayes' theorem for θ = θ₀, against an alternative with this `average` likelihood."""
    at_null = likelihood.xreplace({theta: theta0})
    return named(null_probability(at_null, average, rho), "Pr(H₀ | #1)", data, mark=mark)


@theorem(
    "point-null-posterior",
    "The posterior probability of a point null",
    "Yin and Shi, 2.1.3 and 5; Lad, 2.2",
)
def point_null_posterior() -> Proof:
    proof = Argument(
        "The null ‹H₀: θ = θ₀› has prior probability ‹ρ›. The rest is spread as ‹N(μ₀, σ₀²)› "
        "(N) or uniformly from ‹a› to ‹b› (U) for an estimate ‹x› that is ‹N(θ, σ²)›, or as "
        "‹Beta(a, b)› (B) for ‹y› successes in ‹n› trials.",
        given=MASS,
    )

    def against(
        prose: str, likelihood: Named, prior: Distribution, data: sp.Expr, given: Conditions
    ) -> Fact:
        mark, closed = prior.family[0].upper(), marginal_likelihood(likelihood.body, prior, theta)
        average = averaged(likelihood, prior.density(theta), prior.support, data, mark)
        integral = f"the {'beta' if mark == 'B' else 'normal'} integral"
        worked = proof.calc(prose, average, given).eq(closed, integral, calculus).qed()
        return (
            proof.calc("So", point_null(likelihood, average, data, mark), given)
            .eq(point_null(likelihood, closed, data).body, "the line above", worked)
            .qed()
        )

    normal = "Bayes' theorem needs only the likelihood's average under the alternative."
    binomial = named(BINOMIAL, "L(#1)", theta, mark="B")
    counts = [*COUNTS, y >= 0, y <= n, a > 0, b > 0, *NULL_INSIDE]
    return proof.proves(
        against(normal, L, NORMAL_PRIOR, x, [sigma > 0, sigma0 > 0]),
        against("Next, the uniform alternative.", L, Uniform(a, b), x, [sigma > 0, a < b]),
        against("Last, the counts.", binomial, Beta(a, b), y, counts),
    )


@theorem("lindley-paradox", "Lindley's paradox", "Lad, 3")
def lindley_paradox() -> Proof:
    (width,) = variables("w")
    proof = Argument(
        "The mean of ‹n› observations from ‹N(θ, σ²)› lies ‹z› standard errors from ‹θ₀›, so its "
        "p-value is the same at every ‹n›. The null ‹H₀: θ = θ₀› has prior probability ‹ρ›, and "
        "the rest is uniform on an interval of width ‹w› around ‹θ₀›.",
        given=[*MASS, sigma > 0, width > 0],
    )
    error, sample = sigma / sp.sqrt(n), [n > 0]
    mean = Named(theta0 + z * error, r"\bar{x}", "x̄")
    likelihood = named(Normal(theta, error).density(mean), "L(#1)", theta)
    prior = Uniform(theta0 - width / 2, theta0 + width / 2)
    average = averaged(likelihood, prior.density(theta), prior.support, mean)
    probability = point_null(likelihood, average, mean)
    ceiling = (
        proof.calc(
            "Widening the range of integration bounds the average likelihood.", average, sample
        )
        .le(
            sp.Integral(likelihood, (theta, -sp.oo, sp.oo)) / width,
            "the integrand is positive",
            calculus,
        )
        .eq(1 / width, "a normal density integrates to 1", calculus)
        .qed()
    )
    positive = helped_by(Claim(average.body, ">"), termwise())
    at_null = likelihood.xreplace({theta: theta0})
    height = rho * sp.exp(-(z**2) / 2)
    bound = height / (height + (1 - rho) * sigma * sp.sqrt(2 * sp.pi) / (width * sp.sqrt(n)))
    floor = (
        proof.calc("That gives Lindley's bound.", probability, sample)
        .eq(null_probability(at_null, average, rho), "definition", positive)
        .ge(
            null_probability(at_null, 1 / width, rho),
            "the line above",
            positive,
            ceiling,
            with_letters_for(at_null, average),
        )
        .eq(bound, "the mean is ‹z› standard errors out")
        .qed()
    )
    large = (n, sp.oo, "below")
    rises = (
        proof.calc("The bound rises to 1.", Limit(bound, large)).eq(1, "‹1/√n → 0›", calculus).qed()
    )
    at_most_one = (
        proof.calc("And", probability, sample)
        .le(1, "it is a probability", positive, with_letters_for(at_null, average))
        .qed()
    )
    certain = (
        proof.calc(
            "So the null becomes certain, however small the p-value.", Limit(probability, large)
        )
        .eq(1, "squeezed between the two", rises, squeezed(floor, at_most_one))
        .qed()
    )
    return proof.proves(floor, certain)


@theorem("bartlett-paradox", "Bartlett's paradox", "after Yin and Shi, 5")
def bartlett_paradox() -> Proof:
    proof = Argument(
        "The estimate ‹x› is ‹N(θ, σ²)› and stays fixed. The null ‹H₀: θ = θ₀› has prior "
        "probability ‹ρ›, and the rest is ‹N(μ₀, σ₀²)›.",
        given=[*MASS, sigma > 0],
    )
    wide = (sigma0, sp.oo, "below")
    known = point_null_posterior().results[0].claim
    probability, closed = known.left, known.right
    return proof.proves(
        proof.calc("A wide prior spreads its predictions thin.", Limit(probability, wide))
        .eq(
            Limit(closed, wide), "theorem point-null-posterior", termwise(point_null_posterior.at())
        )
        .eq(1, "the average likelihood tends to 0", calculus)
        .qed()
    )


@theorem(
    "berger-sellke-bound",
    "No alternative makes the evidence stronger than ‹exp(−z²/2)›",
    "Edwards, Lindman and Savage, 1963; Berger and Sellke, 1987",
)
def berger_sellke_bound() -> Proof:
    prior = sp.Function("pi", nonnegative=True)(theta)
    total = sp.Integral(prior, (theta, -sp.oo, sp.oo))
    average = averaged(L, prior, REAL_LINE, x)
    proof = Argument(
        "The estimate ‹x› is ‹N(θ, σ²)›, and lies ‹z› standard errors from the point null ‹θ₀›. "
        "Under the alternative ‹θ› has any density ‹π›.",
        given=[sigma > 0, equal(total, 1)],
    )
    peak, score = Normal(x, sigma).density(x), Named((x - theta0) / sigma, "z", "z")
    ceiling = (
        proof.calc(
            "The likelihood is greatest at ‹θ = x›, and no average exceeds that.", average.body
        )
        .le(peak * total, "the exponential is at most 1", termwise())
        .eq(peak, "‹π› integrates to 1")
        .qed()
    )
    at_null = L.xreplace({theta: theta0})
    factor = Named(at_null / average, r"\mathrm{BF}_{01}", "BF₀₁")
    return proof.proves(
        proof.calc("Therefore", factor, given=[Claim(average, ">")])
        .ge(at_null / peak, "the line above", ceiling)
        .eq(sp.exp(-(score**2) / 2))
        .qed()
    )
