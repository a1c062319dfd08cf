"""Posteriors with no closed form: the prior as a bounded weight on the matching posterior."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from lindley_sym import kernel
from lindley_sym.engine.budget import share
from lindley_sym.errors import Undecided
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.kernel.terms import range_of, with_body
from lindley_sym.symbolic.functions import variables
from lindley_sym.symbolic.notation import Approach, Limit
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.calculus import limit, under
from lindley_sym.tactics.search import prove_claim
from lindley_sym.tactics.steps import show

_BOUND_SECONDS = 1


@dataclass(frozen=True)
class Weighted:
    """That the two weighted integrals `exist`, their `limits`, and that of their `ratio`."""

    exist: tuple[Fact, ...]
    limits: tuple[Fact, ...]
    ratio: Fact


def ceiling_of(context: Context, weight: sp.Expr, guesses: Iterable[sp.Expr]) -> Fact:
    """That the weight is at most one of the guesses."""
    for guess in guesses:
        with suppress(Rejected, Undecided), share(_BOUND_SECONDS):
            return prove_claim(context, Claim(weight, "<=", guess))
    raise Rejected("the posterior has no known family, and no bound was found for the prior")


def flattening(
    proof: Argument,
    areas: tuple[Fact, Fact],
    bounded: Fact,
    moves: tuple[Approach, ...],
    near: tuple[Claim, ...],
) -> Weighted:
    """Write into `proof` that a weight which tends to a constant drops out in the limit.

    `areas` give the integral of one density over part of its range, and over all of it. The fact
    `bounded` compares the weight with a ceiling wherever the conditions `near` hold.
    """
    whole, weight = areas[1].claim.left, bounded.claim.left
    inside, density = under(proof.context, whole), range_of(whole).body
    prose = "The prior enters as a weight that is bounded,"
    ceiling, given = bounded.claim.right, [*inside.assumptions, *near]
    at_most = proof.calc(prose, weight, given).le(ceiling, "algebra", bounded).qed()
    flat = limit(inside, Limit(weight, *moves))
    level = flat.claim.right
    proof.calc("and that flattens.", flat.claim.left, inside.assumptions).eq(
        level, "the limit", flat
    ).qed()

    close, integrand = Context(at_most.assumptions), weight * density
    start = Limit(integrand, *moves)
    product = show(close, equal(integrand, density * weight))
    linear = kernel.termwise(inside.using(flat), equal(start, density * flat.claim.left), product)
    pointwise = show(inside, equal(start, level * density), flat, linear)
    w, c, d = variables("w c d")
    order = show(Context((w <= c, d >= 0)), w * d <= c * d)
    bound = kernel.instantiate(close.using(at_most), order, {w: weight, c: ceiling, d: density})
    bound = show(close, Claim(integrand, "<=", ceiling * density), bound)

    def scaled(area: Fact, factor: sp.Expr) -> Fact:
        node = area.claim.left
        claim = equal(with_body(node, factor * density), factor * node)
        same = show(inside, equal(factor * density, factor * density))
        return kernel.termwise(proof.context.using(area), claim, same)

    limits, exist = [], []
    for area, prose in zip(
        areas, ("So the limit passes under the integral.", "Likewise,"), strict=True
    ):
        node, roof = with_body(area.claim.left, integrand), scaled(area, ceiling)
        known = proof.context.using(area, roof)
        passed = kernel.dominated_convergence(known, Limit(node, *moves), pointwise, bound)
        limits.append(
            proof.calc(prose, passed.claim.left)
            .eq(passed.claim.right, "dominated convergence", passed)
            .eq(level * area.claim.right, "a constant factor", area, scaled(area, level))
            .qed()
        )
        below = Claim(node, "<=", roof.claim.left)
        exist.append(kernel.termwise(known.assume(*near), below, bound))
    ratio = Limit(exist[0].claim.left / exist[1].claim.left, *moves)
    known = proof.context.using(*limits)
    value = show(known, equal(ratio, areas[0].claim.right), limit(known, ratio))
    return Weighted(tuple(exist), tuple(limits), value)
