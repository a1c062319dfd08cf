"""The value of one integral or sum, as a fact: by its family if it has one, or else by search."""

from contextlib import suppress
from dataclasses import fields
from functools import cache, lru_cache
from itertools import pairwise

import sympy as sp

from lindley_sym import kernel
from lindley_sym.errors import Undecided
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.models.bayes.families import Shape
from lindley_sym.models.distributions import FAMILIES
from lindley_sym.symbolic.functions import LOWER_TAIL, variables
from lindley_sym.symbolic.literal import multiply
from lindley_sym.symbolic.terms import INFINITIES, over, range_of, subterms, with_body
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.groundwork.single_rules import from_antiderivative, under
from lindley_sym.tactics.guessing.equations import inverse
from lindley_sym.tactics.guessing.tidy import constant_ratio, tidy
from lindley_sym.tactics.integrals.definite import split
from lindley_sym.tactics.search import Search, evaluated, prove_claim
from lindley_sym.tactics.steps import show

_CLOSED_FORM_SECONDS = 8
_POINT, _MASS = variables("v C")
_CUTS, _ARGUMENTS = variables("low high"), variables("a b c")


@lru_cache(maxsize=256)
def _attempt(context: Context, node: sp.Expr, seconds: float) -> Fact | None:
    with suppress(Rejected, Undecided), share(seconds):
        with suppress(Rejected):
            return evaluated(context, node)
        # An even power, as in exp(−(x − θ)⁴), may have an antiderivative on each side of its zero.
        body, x, _, _ = range_of(node)
        for power in (part for part in subterms(body) if part.is_Pow and part.exp.is_even):
            if node.func is sp.Integral and power.exp > 2 and power.base.count(x) == 1:
                return split(Search(), context, node, inverse(power.base, x, sp.S.Zero))
    return None


def closed(context: Context, node: sp.Expr, seconds: float = _CLOSED_FORM_SECONDS) -> Fact:
    """A sum or an integral equals a formula without one."""
    if (fact := _attempt(context, node, seconds)) is None:
        raise Rejected(f"no closed form was found for {node}")
    return fact


def working_of(node: sp.Expr) -> str:
    return "summation" if node.func is sp.Sum else "integration"


def mass_between(context: Context, node: sp.Expr, shape: Shape) -> sp.Expr:
    """The probability that the family, before any truncation, gives to the range of `node`."""
    return shape.untruncated.between(*shape.image(context, node))


def area(context: Context, node: sp.Expr, shape: Shape) -> Fact:
    """The integral of an integrand of this shape, over its whole range or a part of it."""
    if shape.family is None:
        return closed(context, node)
    family, ends = shape.untruncated, shape.image(context, node)
    cuts = {c: end for c, end, edge in zip(_CUTS, ends, family.support, strict=True) if end != edge}
    values = {_MASS: shape.mass, **dict(zip(_ARGUMENTS, family.parameters, strict=False)), **cuts}
    known = kernel.instantiate(context, _in_letters(family.family, *cuts), values, tidy=False)
    standard, value = known.claim.left, shape.mass * family.between(*ends)
    # Its existence alone, since the rule would otherwise first learn the long value.
    exists = show(context, equal(standard, standard), known)
    moved = kernel.change_variable(context.using(exists), standard, node, shape.variable)
    same = show(context, equal(node, standard), moved)
    return kernel.join(context, same, known, show(context, equal(known.claim.right, value)))


@cache
def _in_letters(name: str, *cuts: sp.Symbol) -> Fact:
    """The integral of a multiple of the density. Its limits are far cheaper to take in letters."""
    family = FAMILIES[name](*_ARGUMENTS[: len(fields(FAMILIES[name]))])
    low, high = family.support
    points = pairwise(point for point in (low, *cuts, high) if point not in INFINITIES)
    in_order = [Claim(a, "<", b) for a, b in points]
    context = Context((*(each > 0 for each in family.conditions), *in_order))
    ends = [cut if cut in cuts else edge for cut, edge in zip(_CUTS, (low, high), strict=True)]
    node = over(sp.Integral, multiply(_MASS, family.density(_POINT)), _POINT, *ends)
    value = from_antiderivative(context, node, multiply(_MASS, family.cdf(_POINT)))
    return show(context, equal(node, multiply(_MASS, family.between(*ends))), value)


def as_one(context: Context, value: Fact) -> Fact:
    """That the total whose `value` is known is 1."""
    if value.claim.right == 1:
        return value
    return kernel.join(context, value, prove_claim(context, equal(value.claim.right, 1)))


def rescaled(context: Context, joint: sp.Expr, *areas: Fact) -> list[Fact]:
    """The integrals of likelihood times prior, from those of a constant multiple of it.

    The last of `areas` is over the whole range.
    """
    whole = areas[-1].claim.left
    inner, body = under(context, whole), range_of(whole).body
    scale = constant_ratio(inner.reasoner(), joint, body, range_of(whole).variable)
    facts = [show(context, Claim(scale, ">"))]
    pointwise = show(inner, equal(joint, sp.Mul(scale, body, evaluate=False)))
    for each in areas:
        claim = equal(with_body(each.claim.left, joint), scale * each.claim.left)
        facts += each, kernel.termwise(context.using(each), claim, pointwise)
    return facts


def plainest(context: Context, value: sp.Expr) -> sp.Expr:
    """A probability with its tail written directly, so that it keeps its digits when tiny."""
    plain = flipped = tidy(context.reasoner(), value)
    for upper, lower in LOWER_TAIL.items():
        flipped = flipped.replace(lower, lambda *args, upper=upper: 1 - upper(*args))
    return min(plain, flipped, sp.expand_mul(plain, deep=False), key=sp.count_ops)


def share_of(context: Context, shape: Shape, part: Fact, whole: Fact) -> sp.Expr:
    """The ratio of two areas under one integrand."""
    if shape.family is None:
        return plainest(context, part.claim.right / whole.claim.right)
    above, below = (mass_between(context, fact.claim.left, shape) for fact in (part, whole))
    return above / below
