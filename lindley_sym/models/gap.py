"""How far a p-value is from the posterior probability: the leading term, by Laplace's method.

The data are a total y of n observations with mean θ and variance V(θ), at z null standard
deviations from the null mean. Put θ = θ₀ + u √(V/n). The log posterior of u is then that of
N(z, 1), plus a cubic over √n, plus smaller terms. The gap is the mass that the cubic moves past 0.
Nothing here is trusted: the gap theorems check the very expressions that `coefficient` returns.
"""

from collections.abc import Iterator
from functools import cache

import sympy as sp

from lindley_sym.models.distributions import Beta, Distribution, Gamma, InverseGamma
from lindley_sym.models.posterior import score
from lindley_sym.models.priors import in_symbols
from lindley_sym.models.rates import LIKELIHOODS, Z_STATISTICS, n, y, z
from lindley_sym.models.samples import NULL, THETA, Sample
from lindley_sym.models.terms import Term
from lindley_sym.symbolic.functions import normal_pdf, variables

# The prior under which a tail of the exact test is a posterior probability: (upper, lower).
MATCHING_PRIORS: dict[str, tuple[Distribution, Distribution]] = {
    "binomial": (Beta(0, 1), Beta(1, 0)),
    "poisson": (Gamma(0, 0), Gamma(1, 0)),
    "exponential": (InverseGamma(0, 0), InverseGamma(0, 0)),
}
_C, _P, _POSTERIOR = variables("c p posterior")
_LEADING_TERM = normal_pdf(z) * _C / sp.sqrt(n)


def _mass_lost() -> Iterator[sp.Expr]:
    """For k = 1, 2, …: E[uᵏ − E uᵏ; u < 0] = −φ(z) qₖ under N(z, 1). These are the qₖ, by parts."""
    earlier, current, k = sp.S.Zero, sp.S.One, 1
    while True:
        yield current
        earlier, current, k = current, z * current + k * earlier, k + 1


@cache
def _expansion(model: str) -> tuple[sp.Expr, sp.Expr]:
    """√V at the null, and what the likelihood adds to the z-test's coefficient."""
    slope = score(LIKELIHOODS[model], THETA)
    # The score is linear in n and y, and 0 at y = nθ, so y − nθ₀ = z √(nV) sets each term's order.
    per_excess = slope.diff(y)
    variance = 1 / per_excess
    quadratic = z * variance ** sp.Rational(3, 2) * per_excess.diff(THETA) / 2
    third = slope.diff(THETA, 2, simplify=False).xreplace({n: sp.S.One, y: THETA})
    cubic = variance ** sp.Rational(3, 2) * third / 6
    weighted = zip((0, quadratic, cubic), _mass_lost(), strict=False)
    total = sp.Add(*(term * lost for term, lost in weighted))
    return sp.sqrt(variance).xreplace({THETA: NULL}), total.xreplace({THETA: NULL})


@cache
def coefficient(model: str, prior: Distribution, exact: bool, upper: bool = True) -> sp.Expr:
    """The limit of √n (p − PoP) / φ(z), for one tail of the exact test or of the score z-test."""
    sd, from_likelihood = _expansion(model)

    def against_z_test(each: Distribution) -> sp.Expr:
        return sd * score(each.kernel(THETA), THETA).xreplace({THETA: NULL}) + from_likelihood

    gap = against_z_test(prior)
    if exact:
        gap -= against_z_test(MATCHING_PRIORS[model][not upper])
    return gap if upper else -gap


def gaps(
    sample: Sample, prior: Distribution, upper: bool, p_value: Term, posterior: Term, sides: int
) -> dict[str, Term]:
    """The gap p − PoP and its leading term, where a gap theorem covers the test and the prior.

    Both probabilities are `sides` times those of the same tail.
    """
    model, exact = sample.model, sample.method == "exact"
    if model not in MATCHING_PRIORS or sample.method == "wald":
        return {}
    matching = MATCHING_PRIORS[model][not upper]
    certain = (sample.tails.upper if upper else sample.tails.lower) == 1
    if type(prior) is not type(matching) or certain or (exact and prior == matching):
        return {}
    _, hyperparameters = in_symbols(prior)
    values = {**sample.values, **hyperparameters}
    values[z] = Term(Z_STATISTICS[model]["score"], values)
    values[_C] = Term(
        sides * coefficient(model, type(prior)(*hyperparameters), exact, upper), values
    )
    return {
        "gap": Term(_P - _POSTERIOR, {_P: p_value, _POSTERIOR: posterior}, "gap p − PoP"),
        "predicted_gap": Term(_LEADING_TERM, values, "predicted gap, to order 1/√n"),
    }
