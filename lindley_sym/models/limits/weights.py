"""Posteriors with no closed form: the prior as a bounded weight on the matching posterior."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import sympy as sp

from lindley_sym import kernel
from lindley_sym.errors import Undecided
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.models.bayes.areas import closed
from lindley_sym.models.bayes.integration import without_constant
from lindley_sym.symbolic.functions import variables
from lindley_sym.symbolic.notation import Approach, Limit, unfold
from lindley_sym.symbolic.terms import free, range_of, with_body
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.groundwork.single_rules import limit, under
from lindley_sym.tactics.search import prove_claim
from lindley_sym.tactics.steps import show

_BOUND_SECONDS = 1
_POWER = variables("x e d r")


class Weighted(NamedTuple):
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


def dominated(
    context: Context,
    whole: sp.Expr,
    weight: sp.Expr,
    moves: tuple[Approach, ...],
    near: tuple[Claim, ...],
) -> Fact:
    """A ceiling for the weight that has a mean under the density that `whole` integrates."""
    inside, (density, parameter, _, _) = under(context, whole).assume(*near), range_of(whole)
    with suppress(Rejected):
        return show(inside, Claim(weight, "<=", 1))
    for bound in _power_ceilings(inside, weight, parameter, moves):
        with suppress(Rejected):
            closed(context, with_body(whole, bound.claim.right * density))
            return bound
    # The search comes last, since it is slow to give up a bound that fails only far out.
    return ceiling_of(inside, weight, [sp.S.One])


def _power_ceilings(
    context: Context, weight: sp.Expr, parameter: sp.Symbol, moves: tuple[Approach, ...]
) -> Iterator[Fact]:
    """Bounds 1 + xᵈ on a weight that is xᵉ, with e → 0⁺, times something that is at most 1."""
    reasoner, moving = context.reasoner(), {approach[0] for approach in moves}
    for factor in sp.Mul.make_args(unfold(weight)):
        base, power = factor.as_base_exp()
        if parameter in free(power) or free(base) & moving or len(free(power) & moving) != 1:
            continue
        base, power = (base, power) if reasoner.holds(Claim(power, ">")) else (1 / base, -power)
        rest = unfold(weight) / factor
        # The posterior has moments of some small order, which its other variables may limit.
        others = sorted({v for c in context.assumptions for v in free(c)} - moving, key=str)
        orders = (v / 2 for v in others if v != parameter and reasoner.holds(Claim(v, ">")))
        for order in (sp.S.Half, *orders):
            close = context.assume(Claim(power, "<", order))
            with suppress(Rejected):
                close = close.using(ceiling_of(context, rest, [sp.S.One]))
                values = dict(zip(_POWER, (base, power, order, rest), strict=True))
                bound = kernel.instantiate(close, _small_power(), values)
                yield show(close, Claim(weight, "<=", 1 + base**order), bound)


@cache
def _small_power() -> Fact:
    x, e, d, r = _POWER
    context = Context((x > 0, e > 0, e < d, r <= 1))
    claim = Claim(r * x**e, "<=", 1 + x**d)
    branches = []
    for relation, roof in (("<=", sp.S.One), (">=", x**d)):
        case = context.assume(Claim(x, relation, 1))
        branches.append(show(case, claim, show(case, r * x**e <= x**e), show(case, x**e <= roof)))
    return kernel.by_cases(context, claim, x - 1, *branches)


def knowing_positive(context: Context, node: sp.Expr) -> Context:
    """Know that an integral which exists is positive, or else assume it.

    The assumption is enough for a limit in one variable, where it is shown to hold in the end.
    """
    inside, integrand = under(context, node), range_of(node).body
    with suppress(Rejected, Undecided), share(_BOUND_SECONDS):
        signs = (prove_claim(inside, Claim(factor, ">")) for factor in integrand.args)
        pointwise = show(inside, Claim(integrand, ">"), *signs)
        return context.using(kernel.termwise(context, Claim(node, ">"), pointwise))
    return context.assume(Claim(node, ">"))


def flattening(
    proof: Argument,
    context: Context,
    areas: tuple[Fact, Fact],
    bounded: Fact,
    moves: tuple[Approach, ...],
    near: tuple[Claim, ...],
) -> Weighted:
    """Write into `proof` that a weight which tends to a constant drops out in the limit.

    `areas` give the integral of one density over part of its range, and over all of it. The fact
    `bounded` compares the weight with a ceiling wherever the conditions `near` hold. The ceiling is
    a constant, or a function whose integral against the density has a closed form.
    """
    whole, weight = areas[1].claim.left, bounded.claim.left
    inside, density = under(context, whole), range_of(whole).body
    ceiling, given = bounded.claim.right, [*inside.assumptions, *near]
    varies = range_of(whole).variable in free(ceiling)
    prose = f"The prior enters as a weight that is {'dominated' if varies else 'bounded'},"
    at_most = proof.calc(prose, weight, given).le(ceiling, "algebra", bounded).qed()
    flat = limit(inside, Limit(weight, *moves))
    level = flat.claim.right
    chain = proof.calc("and that flattens.", flat.claim.left, inside.assumptions)
    chain.eq(level, "the limit", flat).qed()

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
        return without_constant(context, area, factor, factor * density)

    limits, exist, words = [], [], ("So the limit passes under the integral.", "Likewise,")
    for area, prose in zip(areas, words, strict=True):
        node, cover = (with_body(area.claim.left, each * density) for each in (weight, ceiling))
        roof = closed(context, cover) if varies else scaled(area, ceiling)
        known = context.using(area, roof)
        passed = kernel.dominated_convergence(known, Limit(node, *moves), pointwise, bound)
        limits.append(
            proof.calc(prose, passed.claim.left, context.assumptions)
            .eq(passed.claim.right, "dominated convergence", passed)
            .eq(level * area.claim.right, "a constant factor", area, scaled(area, level))
            .qed()
        )
        below = Claim(node, "<=", roof.claim.left)
        exist.append(kernel.termwise(known.assume(*near), below, bound))
    top, bottom = (fact.claim.left for fact in exist)
    ratio = Limit(top / bottom, *moves)
    known = context.using(*limits)
    quotient = kernel.limit_of_quotient(known, ratio, top, bottom)
    value = show(known, equal(ratio, areas[0].claim.right / areas[1].claim.right), quotient)
    return Weighted(tuple(exist), tuple(limits), value)
