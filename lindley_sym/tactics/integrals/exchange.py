"""Values that come from changing the order of integrals, sums and derivatives."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.symbolic.functions import NormalTail, Tail, normal_pdf
from lindley_sym.symbolic.literal import inert, parts
from lindley_sym.symbolic.terms import (
    INFINITIES,
    RANGES,
    derivative_of,
    free,
    over,
    range_of,
    scope_of,
    with_body,
)
from lindley_sym.tactics.existence.convergence import envelopes, existence
from lindley_sym.tactics.groundwork.prover import FAILURES, Prover, chained
from lindley_sym.tactics.groundwork.single_rules import binders, carried_over, new_variable, under
from lindley_sym.tactics.guessing.algebra import apart_from, plain, terms_in
from lindley_sym.tactics.guessing.families import score
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.integrals.antiderivatives import outlines

_LINEAR = (sp.Integral, sp.Sum)
_MAX_POWER = 4


def other_order(node: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """A nest with every factor innermost, and the same in the other order."""
    body, x, low, high = range_of(node)
    factors = sp.Mul.make_args(plain(body))
    nested = [f for f in factors if type(f) in _LINEAR and x in free(f)]
    if type(node) not in _LINEAR or len(nested) != 1:
        raise Rejected("there is no one integral or sum inside")
    core, y, start, end = range_of(inner := nested[0])
    others = [factor for factor in factors if factor is not inner]
    if y == x or any(y in free(part) for part in (*others, low, high)):
        raise Rejected("the two variables clash")
    core = inert(sp.Mul, *others, core) if others else core
    if (start, end) == (x, high):
        outside, inside = (low, high), (low, y)
    elif (start, end) == (low, x):
        outside, inside = (low, high), (y, high)
    else:
        outside, inside = (start, end), (low, high)
    swapped = over(type(inner), over(type(node), core, x, *inside), y, *outside)
    return with_body(node, with_body(inner, core)), swapped


def reordered(search: Prover, context: Context, node: sp.Expr) -> Fact:
    """`node` equals its nest in the other order. `context` must show that one of them exists."""
    flat, swapped = other_order(node)
    if flat == node:
        return kernel.tonelli(context, node, swapped)
    inside = search.routine(under(context, node), equal(range_of(node).body, range_of(flat).body))
    with suppress(Rejected):
        context = context.using(kernel.termwise(context, equal(node, flat), inside))
    return carried_over(context, node, inside, kernel.tonelli(context, flat, swapped))


def in_other_order(search: Prover, context: Context, node: sp.Expr) -> Fact:
    value = search.value(context, other_order(node)[1])
    return chained(context, reordered(search, context.using(value), node), value)


def by_reordering(search: Prover, context: Context, claim: Claim) -> Fact:
    """Each side has one nest of integrals or sums, and they are in different orders."""
    nests = binders(*claim.sides)
    is_pair = len(nests) == 2 and all(map(_is_nest, nests))
    for nest in nests if is_pair and len({range_of(n).variable for n in nests}) == 2 else ():
        with search.attempt(), search.nested("order"):
            known = context.using(search.once(existence, context, nest))
            known = known.using(swap := reordered(search, known, nest))
            sides = (plain(side, {nest: swap.claim.right}) for side in claim.sides)
            return kernel.deduce(known.using(search.routine(known, equal(*sides))), claim)
    raise Rejected("the order could not be changed")


def _is_nest(node: sp.Expr) -> bool:
    return type(node) in RANGES and any(
        type(part) in RANGES for part in binders(range_of(node).body)
    )


def opened_tail(context: Context, node: sp.Expr, t: sp.Symbol) -> sp.Expr:
    """A normal tail times a positive weight, with the tail as an integral over a fixed range."""
    body, x, low, high = range_of(node)
    factors = parts(sp.Mul, body)
    tails = [f for f in factors if isinstance(f, NormalTail) and x in free(f)]
    if len(tails) != 1 or (low, high) != INFINITIES:
        raise Rejected("the integrand is not a normal tail times a weight, over the whole line")
    (tail,), weight = tails, [factor for factor in factors if factor not in tails]
    under(context, node).reasoner().require(Claim(inert(sp.Mul, *weight), ">"))
    core = inert(sp.Mul, normal_pdf(t + tail.args[0]), *weight)
    return with_body(node, over(sp.Integral, core, t, *((0, sp.oo) if tail.upper else (-sp.oo, 0))))


def by_opening_a_tail(search: Prover, context: Context, node: sp.Expr) -> Fact:
    opened = opened_tail(context, node, new_variable("t", context, node))
    value = in_other_order(search, context, opened)
    bodies = equal(range_of(node).body, range_of(opened).body)
    return carried_over(context, node, search.routine(under(context, node), bodies), value)


def under_the_sign(search: Prover, context: Context, node: sp.Expr) -> Fact:
    """A derivative, of any order, equals the integral or sum of the body's derivative."""
    whole, (x,), _ = scope_of(node)
    while type(whole) is sp.Derivative:
        whole = scope_of(whole)[0]
    if type(whole) not in _LINEAR:
        raise Rejected("this is not the derivative of an integral or a sum")
    nearby = under(context, node)
    exists, inner = search.once(existence, nearby, whole), under(nearby, whole)
    body, u, _, _ = range_of(whole)
    reasoner = inner.reasoner()
    with suppress(*FAILURES):
        slope = tidy(reasoner, score(body, x, reasoner.derivative))
        return kernel.by_exponential_family(context, node, exists, *_separated(slope, x, u))
    slope = tidy(reasoner, reasoner.derivative(body, x))
    for envelope in (e for e in envelopes(reasoner, slope, u) if x not in free(e)):
        with search.attempt():
            bound = search.routine(inner, Claim(inert(sp.Abs, slope), "<=", envelope))
            known = context.using(
                exists, search.once(existence, context, with_body(whole, envelope))
            )
            return kernel.under_integral(known, node, bound)
    raise Rejected("nothing was found that bounds the derivative")


def _separated(slope: sp.Expr, x: sp.Symbol, u: sp.Symbol) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
    """A statistic in u, and a weight and a rest in x, with `slope` = weight × statistic + rest."""
    split = [apart_from(term, u) for term in terms_in(slope, u, polynomials=True)]
    moving = [(weight, shape) for weight, shape in split if shape != 1]
    if not moving:
        raise Rejected("the parameter is only in a constant factor")
    weight = moving[0][0]
    statistic = sp.Add(*(sp.cancel(each / weight) * shape for each, shape in moving))
    return statistic, weight, sp.Add(*(each for each, shape in split if shape == 1))


def _statistics(shape: sp.Expr, x: sp.Symbol) -> Iterator[tuple[sp.Expr, int]]:
    """Logarithms among the factors, with their powers. Beside a function of eˣ, x is one too."""
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(shape)]
    outer = [
        *shape.atoms(sp.exp),
        *(t for t in shape.atoms(sp.Pow) if not (t.exp.is_Integer and t.exp > 0)),
    ]
    doubly = any(x in free(inner) for t in outer for inner in t.args[0].atoms(sp.exp))
    for base, order in powers:
        is_logarithm = type(base) is sp.log or (base == x and doubly)
        if is_logarithm and order in range(1, _MAX_POWER + 1):
            yield base, int(order)


def has_log_moments(node: sp.Expr, body: sp.Expr) -> bool:
    """Whether it is of the kind that `log_moment` is for, and antiderivatives are not."""
    _, x, low, high = range_of(node)
    whole = all(end in (*INFINITIES, 0, 1) for end in (low, high))
    has_root = any(not power.exp.is_Integer for power in body.atoms(sp.Pow))
    if not whole or not (body.has(sp.exp) or (has_root and body.has(sp.log))):
        return False
    return any(any(_statistics(apart_from(term, x)[1], x)) for term in terms_in(body, x))


def log_moment(search: Prover, context: Context, node: sp.Expr, body: sp.Expr) -> Fact:
    """The integral of Tʲ g is the jth derivative, at s = 0, of that of exp(sT) g."""
    x = range_of(node).variable
    split = [apart_from(term, x) for term in terms_in(body, x)]
    if [shape for _, shape in split] != [range_of(node).body]:
        values = [(c, search.value(context, with_body(node, shape))) for c, shape in split]
        return search.linear(context, node, values)
    statistic, order = next(_statistics(body, x))
    s, rest = new_variable("s", context, node), body / statistic**order
    side = search.sign(under(context, node).reasoner(), rest)
    tilt = statistic.args[0] ** s if type(statistic) is sp.log else sp.exp(s * statistic)
    family = with_body(node, side * rest * tilt)
    near = context.assume(*_positive_shapes(context, family, s))
    tilted = search.value(near, family)
    derived = tilted.claim.left
    for _ in range(order):
        derived = derivative_of(derived, s)
    moved = kernel.by_exponential_family(near, derived, tilted, statistic, sp.S.One, sp.S.Zero)
    closed = search.value(near, derived)
    general = kernel.deduce(near.using(moved, closed), equal(moved.claim.right, closed.claim.right))
    value = kernel.instantiate(context, general, {s: sp.S.Zero})
    return search.linear(context, node, [(sp.Integer(side), value)])


def _positive_shapes(context: Context, node: sp.Expr, s: sp.Symbol) -> list[Claim]:
    """What s must satisfy for the integrand to be a gamma or beta kernel."""
    for outline in outlines(under(context, node).reasoner(), node):
        if isinstance(outline, Tail):
            return [Claim(shape, ">") for shape in outline.args[1:] if s in free(shape)]
    raise Rejected("the integrand is of no known family")
