"""Inequalities about the elements of lists, and the values of arbitrary functions."""

import sympy as sp
from sympy.core.function import AppliedUndef

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected
from lindley_sym.symbolic.claims import MIRRORED, WEAK
from lindley_sym.symbolic.literal import difference, inert, negative
from lindley_sym.symbolic.notation import Element, Named
from lindley_sym.symbolic.terms import (
    free,
    fresh,
    is_finite_sum,
    literally,
    over,
    range_of,
    subterms,
    with_body,
)
from lindley_sym.tactics.groundwork.prover import Prover, by_way_of, in_letters, weighted
from lindley_sym.tactics.groundwork.single_rules import binders, under
from lindley_sym.tactics.guessing.algebra import gap_of, line, plain

# The name of the total distance from the tangent. It is never printed.
_MARK = "excess over the tangent"


def arbitrary_terms(formula: sp.Expr) -> list[sp.Expr]:
    return [t for t in dict.fromkeys(subterms(formula)) if isinstance(t, Element | AppliedUndef)]


def by_convexity(search: Prover, context: Context, claim: Claim) -> Fact:
    """Jensen's inequality: each term of a sum lies on one side of the tangent at the means."""
    gap, mark = gap_of(claim), sp.Dummy(real=True)
    curved = [node for node in binders(gap) if is_finite_sum(node) and _is_curved(node)]
    if len(curved) != 1 or claim.relation not in ("<", "<=", ">", ">="):
        raise Rejected("the inequality is not about one sum of a function of the data")
    (node,) = curved
    weight, _ = line(plain(gap, {node: mark}), mark)
    side = search.sign(context.reasoner(), weight)
    relation = WEAK[claim.relation if side > 0 else MIRRORED[claim.relation]]

    body, k, low, high = range_of(node)
    j, count, elements = fresh("j", gap), plain(high) - plain(low) + 1, _moving_elements(node)
    letters = [sp.Dummy(real=True) for _ in elements]
    means = [over(sp.Sum, literally(e, {k: j}), j, low, high) / count for e in elements]
    curve = plain(body, dict(zip(elements, letters, strict=True)))
    at_means = dict(zip(letters, means, strict=True))
    height = plain(curve, at_means, inert)
    slopes = [plain(curve.diff(letter), at_means, inert) for letter in letters]
    steps = (difference(mean, element) for element, mean in zip(elements, means, strict=True))
    excess = inert(sp.Add, body, negative(height), weighted(zip(slopes, steps, strict=True)))

    each = Claim(excess, relation)
    pointwise = in_letters(search.prove, under(context, node), each, [*elements, *means])
    total = kernel.termwise(context, Claim(with_body(node, excess), relation), pointwise)
    rest = plain(gap, {node: inert(sp.Mul, count, height)}, inert)
    last = search.routine(context, Claim(rest, claim.relation))
    marked = Named(total.claim.left, _MARK, _MARK)
    between = inert(sp.Add, claim.right, rest, inert(sp.Mul, weight, marked))
    return by_way_of(context, claim, between, [], [total, last])


def is_by_convexity(fact: Fact) -> bool:
    """Whether this is the last move of `by_convexity`."""
    return any(name.text == _MARK for name in fact.claim.left.atoms(Named))


def _moving_elements(node: sp.Expr) -> list[sp.Expr]:
    body, k, _, _ = range_of(node)
    return [term for term in arbitrary_terms(body) if k in free(term)]


def _is_curved(node: sp.Expr) -> bool:
    """Whether its index stands only in elements of lists, and it is more than one of those."""
    body, k, _, _ = range_of(node)
    elements = _moving_elements(node)
    rest = plain(body, dict.fromkeys(elements, sp.Dummy(real=True)), inert)
    return bool(elements) and body not in elements and k not in free(rest)
