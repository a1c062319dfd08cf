"""The upper tail of a count, found by differentiating it in the parameter.

One argument serves every family of counts. Its certificate is a flow g, the rate at which
probability crosses from k − 1 to k as the parameter θ grows: ∂f(k)/∂θ = g(k) − g(k + 1).
"""

import sympy as sp

from lindley_sym.kernel import Fact, integer
from lindley_sym.models.distributions import Count
from lindley_sym.symbolic.notation import Limit
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.steps import (
    Justification,
    calculus,
    differentiating,
    split_at,
    telescoping,
    termwise,
    zero_derivative,
)

from .quantities import k, mass, named, theta, upper_tail, y


def count_tail(
    proof: Argument,
    model: Count,
    prior: sp.Expr,
    top: sp.Expr,
    series: sp.Expr,
    lemma: str,
    *sums: Justification,
) -> Fact:
    """Pr(Y ≥ y) equals `model.at_least(y)`, for a parameter θ between 0 and `top`.

    The flow is k f(k) times `prior`, the prior that makes this tail a posterior probability.
    The mass function sums to the multiple `series` of a sum that `sums` evaluates, citing `lemma`.
    """

    def f(count: sp.Expr) -> sp.Expr:
        return named(model.density(count), "f(#1)", count)

    def flow(count: sp.Expr) -> sp.Expr:
        return count * f(count) * prior

    def below_y(term: sp.Expr, start: int = 0) -> sp.Expr:
        return sp.Sum(term, (k, start, y - 1))

    closed, everything = model.at_least(y), sp.Sum(f(k), (k, *model.support))
    total = proof.calc("The mass function f sums to 1.", everything)
    if series != mass(model, *model.support):
        total.eq(series, "definition of f", *sums, termwise())
    sums_to_one = total.eq(1, lemma, *sums).qed()

    certificate = (
        proof.calc(
            "As θ grows, probability flows from each count to the next.",
            sp.Derivative(f(k), theta),
            given=[integer(k), k >= 0, k <= y - 1],
        )
        .eq(flow(k) - flow(k + 1), "differentiation", calculus)
        .qed()
    )

    both, density = below_y(f(k)) + closed, closed.density()
    no_slope = (
        proof.calc("So the following function of θ is constant.", sp.Derivative(both, theta))
        .eq(
            below_y(sp.Derivative(f(k), theta)) + density,
            "differentiation",
            differentiating(termwise(calculus)),
        )
        .eq(below_y(flow(k) - flow(k + 1)) + density, "the flow", termwise(certificate))
        .eq(density - flow(y), "the sum telescopes", telescoping(-flow(k)))
        .eq(0, "definition of f")
        .qed()
    )
    at_zero = (theta, 0, "above")
    start = (
        proof.calc("Its value shows as θ → 0.", Limit(both, at_zero))
        .eq(
            Limit(model.density(sp.S.Zero) + below_y(f(k), 1) + closed, at_zero),
            "the first term apart",
            termwise(split_at(below_y(f(k)), 0)),
        )
        .eq(1, "every other term tends to 0", calculus)
        .qed()
    )
    constant = (
        proof.calc("Hence, for every θ,", both)
        .eq(1, "its derivative is 0", zero_derivative(theta, 0, top, no_slope, start))
        .qed()
    )
    return (
        proof.calc("The tail is what the first y terms leave.", upper_tail(model, y, theta))
        .eq(
            sp.Sum(f(k), (k, y, model.support[1])),
            "definition",
            sums_to_one,
            split_at(everything, y - 1),
        )
        .eq(1 - below_y(f(k)), "f sums to 1", sums_to_one, split_at(everything, y - 1))
        .eq(closed, "the constant above", constant)
        .qed()
    )
