"""The limit of a tail probability as one of its shapes tends to 0 or grows without bound.

Tails whose shapes grow tend to normal ones, by Stirling and Scheffé.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import product
from typing import NamedTuple

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.kernel.algebra import (
    Expansion,
    Ratio,
    domain,
    require_eventually,
    same_point,
    tends_to,
)
from lindley_sym.symbolic.functions import (
    LOWER_TAIL,
    BetaTail,
    GammaTail,
    StudentTail,
    Tail,
    normal_cdf,
    normal_pdf,
    variables,
)
from lindley_sym.symbolic.guesses import substitute
from lindley_sym.symbolic.notation import Approach, Limit, Named
from lindley_sym.symbolic.terms import INFINITIES, free, over, range_of
from lindley_sym.tactics.groundwork.prover import Prover
from lindley_sym.tactics.groundwork.single_rules import from_antiderivative, limit, new_variable
from lindley_sym.tactics.guessing.algebra import plain
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.identities.function_laws import with_shape_raised

_POINT, _SCALE, _U, *_SHAPES = variables("point scale u shape1 shape2")


def interior(tail: Tail) -> list[Claim]:
    """The point is strictly inside the support, and the shapes are positive."""
    return [Claim(each.left, ">", each.right) for each in domain(tail)[0]]


@cache
def _rescaled(kind: type[Tail]) -> tuple[Fact, Fact]:
    """The whole mass and the tail, as integrals over the distance u from the tail's own point."""
    shapes = _SHAPES[: min(kind.nargs) - 1]
    context = Context((*interior(kind(_POINT, *shapes)), _SCALE > 0))
    moved = kind(_POINT + _SCALE * _U, *shapes)
    low, high = (end if end in INFINITIES else (end - _POINT) / _SCALE for end in kind.support)

    def mass(start: sp.Expr | int, end: sp.Expr | int, value: sp.Expr | int) -> Fact:
        node = over(sp.Integral, _SCALE * moved.density(), _U, start, end)
        found = from_antiderivative(context, node, -moved if kind.upper else moved)
        return kernel.deduce(context.using(found), equal(node, value))

    start, end = (0, high) if kind.upper else (low, 0)
    return mass(low, high, 1), mass(start, end, kind(_POINT, *shapes))


def _moments(tail: Tail) -> tuple[sp.Expr, sp.Expr]:
    """The mean, and the variance to first order."""
    if isinstance(tail, GammaTail):
        return tail.args[1], tail.args[1]
    if isinstance(tail, BetaTail):
        _, a, b = tail.args
        return a / (a + b), a * b / (a + b) ** 3
    return sp.S.Zero, sp.S.One  # Student's, as the degrees of freedom grow.


def _leading_root(context: Context, expr: sp.Expr, approach: Approach) -> sp.Expr:
    """The square root of the dominant term of `expr`, which must be a power of the variable."""
    reasoner = context.reasoner()
    expansion = Expansion(reasoner, approach, 1, 2)
    coefficient, monomial, _ = expansion.lead(expansion.of(expr))
    if any(scale != 1 for scale, _ in monomial):
        raise Rejected(f"{expr} does not behave like a power of {approach[0]}")
    power = sp.Add(*(power.expr for _, power in monomial))
    return sp.sqrt(tidy(reasoner, coefficient)) * approach[0] ** (power / 2)


def _factor_signs(context: Context, point: Ratio, approach: Approach) -> Iterator[Claim]:
    """The signs that a quotient's factors have in the end, without which it cannot be cleared."""
    reasoner = context.reasoner()
    for (factor, _), relation in product(point.factors()[1], "><"):
        with suppress(Rejected):
            require_eventually(reasoner, claim := Claim(factor.expr, relation), approach)
            yield claim


class NormalLimit(NamedTuple):
    """The steps from a tail to its limit, in their order."""

    as_integral: Fact
    scheffe: Fact
    area: Fact
    value: sp.Expr


def towards_normal(
    context: Context,
    tail: Tail,
    approach: Approach,
    name: str = "g",
    written: Callable[[sp.Expr, Fact], Fact] = lambda _, fact: fact,
) -> NormalLimit:
    """The point must stay within a bounded number of standard deviations of the mean.

    Whatever is assumed of the variable itself is not used. The rescaled density is called `name`,
    and its limit may be `written` into a proof.
    """
    n = approach[0]
    outer = context.without([n])
    mean, variance = _moments(tail)
    scale = Named(_leading_root(outer, variance, approach), "s_{#1}", "s_#1", n)
    point = limit(outer, Limit((tail.args[0] - mean) / scale, approach)).claim.right
    u = new_variable("u", outer, tail)

    close = outer.assume(n > 0, *interior(tail))
    if n in free(sp.denom(tail.args[0])):
        quotients = map(close.reasoner().normal, (tail.args[0], tail.args[0] / scale))
        close = close.assume(*(c for q in quotients for c in _factor_signs(outer, q, approach)))
    values = {_SCALE: scale, **dict(zip((_POINT, *_SHAPES), tail.args, strict=False))}
    whole, part = (kernel.instantiate(close, fact, values) for fact in _rescaled(tail.func))
    body, variable, low, high = range_of(part.claim.left)
    formula = substitute(body, {variable: u})
    density = Named(formula, name + "_{#1}(#2)", name + "_#1(#2)", n, u)
    bell = normal_pdf(u + point)
    integral = over(sp.Integral, density, u, low, high)
    normal_mass = over(sp.Integral, bell, u, *((0, sp.oo) if tail.upper else (-sp.oo, 0)))

    stirling = kernel.by_expansion(outer, Limit(formula, approach), bell)
    areas = [
        from_antiderivative(outer, node, normal_cdf(u + point))
        for node in (over(sp.Integral, bell, u, -sp.oo, sp.oo), normal_mass)
    ]
    pointwise = written(Limit(density, approach), stirling)
    scheffe = kernel.scheffe(context.using(areas[0]), Limit(integral, approach), whole, pointwise)
    as_integral = kernel.deduce(close.using(part), equal(tail, integral))
    exchanged = kernel.termwise(
        context.using(scheffe), equal(Limit(tail, approach), scheffe.claim.left), as_integral
    )
    value = normal_cdf(-point if tail.upper else point)
    return NormalLimit(exchanged, scheffe, areas[1], value)


def tail_limit(search: Prover, context: Context, node: sp.Expr) -> Fact:
    tail, (approach, *others) = node.body, node.approaches
    with search.attempt():
        return limit(context, node)
    if others:
        raise Rejected("the limit is in more than one variable")
    reasoner = context.reasoner()
    for place, shape in enumerate(() if isinstance(tail, StudentTail) else tail.args[1:]):
        if same_point(reasoner, tends_to(reasoner, shape, approach), sp.S.Zero):
            lower = with_shape_raised(
                LOWER_TAIL.get(type(tail), type(tail)), place, *map(plain, tail.args)
            )
            return search.through(context, node, 1 - lower if tail.upper else lower)
    found = towards_normal(context, tail, approach)
    known = context.using(found.as_integral, found.scheffe, found.area)
    return kernel.deduce(known, equal(node, found.value))
