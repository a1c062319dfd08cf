"""The chance that one beta variable is below another, where their shapes are whole numbers.

With X ~ Beta(k, a − k + 1) and Y ~ Beta(m − k + 1, b − m + k), write F(k) for Pr(X ≤ Y). Each step
from F(k) to F(k + 1) takes away one hypergeometric term, so F is a hypergeometric tail.
"""

from functools import cache

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal, integer
from lindley_sym.kernel.algebra import end_limits
from lindley_sym.models.bayes.families import shape_of
from lindley_sym.models.bayes.working import Working
from lindley_sym.models.distributions import Beta
from lindley_sym.symbolic.functions import beta_cdf, variables
from lindley_sym.symbolic.literal import difference, multiply, negative, quotient
from lindley_sym.symbolic.terms import derivative_of, literally, over, range_of, with_body
from lindley_sym.tactics.groundwork.single_rules import from_antiderivative, under
from lindley_sym.tactics.steps import show

a, b, m, k, x, p = variables("a b m k x p")
_COUNTS = Context((integer(a), integer(b), integer(m), a >= 1, b >= 1))


def exceedance(work: Working, part: sp.Expr, whole: Fact) -> Fact:
    """`part` over the integral that `whole` evaluates, where it weights that by a beta tail."""
    context, (body, v, _, _) = work.context, range_of(part)
    weight = shape_of(context, whole.claim.left)
    tails = [tail for tail in body.atoms(beta_cdf) if tail.args[0] == v]
    if len(tails) != 1 or not isinstance(weight.family, Beta) or weight.variable != v:
        raise Rejected("this is not the chance that one beta variable is below another")
    (_, first, second), (third, fourth) = tails[0].args, weight.family.parameters
    values = {x: first, a: first + second - 1, b: third + fourth - 1, m: first + third - 1}
    tail = kernel.instantiate(context, _tail(), values)
    scaled = multiply(whole.claim.right, tails[0], weight.family.density(v))
    ordered = with_body(part, multiply(tails[0], weight.family.density(v)))
    renamed = kernel.change_variable(context.using(tail), tail.claim.left, ordered, v)
    index = work.reduction.fresh("k")
    value = over(sp.Sum, _term(index, values[a], values[b], values[m]), index, first, values[m])
    prose = "Raising the first shape by 1 takes away one term, so the integral telescopes to a sum."
    summed = show(context, equal(ordered, value), tail, renamed)
    summed = work.line(prose, summed, "integration by parts")
    pointwise = show(under(context, part), equal(body, scaled))
    claim = equal(part, multiply(whole.claim.right, ordered))
    same = kernel.termwise(context.using(summed), claim, pointwise)
    return show(context, equal(quotient(part, whole.claim.left), value), whole, same, summed)


def _term(count: sp.Expr, a: sp.Expr = a, b: sp.Expr = b, m: sp.Expr = m) -> sp.Expr:
    return sp.binomial(a, count) * sp.binomial(b, m - count) / sp.binomial(a + b, m)


def _below(count: sp.Expr) -> sp.Expr:
    """Pr(X ≤ p)."""
    return beta_cdf(p, count, a - count + 1)


def _chance(count: sp.Expr) -> sp.Expr:
    density = Beta(m - k + 1, b - m + k).density(p)
    return literally(over(sp.Integral, _below(k) * density, p, 0, 1), {k: count})


def _inside(count: sp.Expr) -> list[Claim]:
    bounds = (count >= 1, count <= a, count <= m, m - count <= b - 1)
    return [integer(count), *map(kernel.as_claim, bounds)]


def _integrated(context: Context, node: sp.Expr, primitive: sp.Expr, *zeros: sp.Expr) -> Fact:
    """An integral over p. The `zeros` are laws of the tails, each flat and 0 at p = 0."""
    inside, laws = under(context, node), []
    for zero in zeros:
        flat = kernel.differentiate(inside, derivative_of(zero, p), sp.S.Zero)
        known = inside.using(kernel.by_expansion(context, end_limits(node, zero)[0], sp.S.Zero))
        laws.append(kernel.by_zero_derivative(known, zero, sp.S.Zero, node, flat))
    slope = kernel.differentiate(
        inside.using(*laws), derivative_of(primitive, p), range_of(node).body
    )
    return from_antiderivative(context, node, primitive, slope)


def _step() -> Fact:
    """F(k) = term + F(k + 1)."""
    context = _COUNTS.assume(*_inside(k), k + 1 <= a, k + 1 <= m)
    following, mass = _chance(k + 1), sp.binomial(b, m - k) * p ** (m - k) * (1 - p) ** (b - m + k)
    fall, body = sp.binomial(a, k) * p**k * (1 - p) ** (a - k), range_of(_chance(k)).body
    gap = with_body(following, difference(body, range_of(following).body))
    primitive = _term(k) * beta_cdf(p, m + 1, a + b - m) - _below(k + 1) * mass
    value = _integrated(context, gap, primitive, _below(k) - _below(k + 1) - fall)
    known = context.using(value)
    claim = equal(_chance(k), sp.Add(gap, following, evaluate=False))
    parts = kernel.termwise(known, claim, show(under(context, gap), equal(body, body)))
    return show(context, equal(_chance(k), _term(k) + following), parts, value)


def _last(context: Context, count: sp.Expr) -> Fact:
    """F is a single term at k = m, and at k = a."""
    if count == m:
        primitive = _term(m) * beta_cdf(p, m, a + b - m + 1) - _below(m) * (1 - p) ** b
        value = _integrated(context, _chance(m), primitive)
    else:
        primitive = _term(a) * beta_cdf(p, m + 1, a + b - m)
        value = _integrated(context, _chance(a), primitive, _below(a) - p**a)
    return show(context, equal(_chance(count), _term(count)), value)


@cache
def _tail() -> Fact:
    context, step = _COUNTS.assume(*_inside(x)), _step()
    claim, branches = equal(_chance(x), over(sp.Sum, _term(k), k, x, m)), []
    for case, top in ((context.assume(m <= a), m), (context.assume(m > a), a)):
        head, last = over(sp.Sum, _term(k), k, x, top - 1), over(sp.Sum, _term(k), k, top, top)
        value = difference(_chance(x), _chance(top))
        known = case.using(_last(case, top))
        facts = [
            kernel.telescope(known, head, value, negative(_chance(k)), step),
            kernel.split_range(case, over(sp.Sum, _term(k), k, x, top), top - 1),
            kernel.write_out(case, last),
        ]
        if top == a:
            rest = over(sp.Sum, _term(k), k, a + 1, m)
            vanishing = show(under(case, rest), equal(_term(k), 0))
            facts += (
                kernel.split_range(case, claim.right, a),
                kernel.termwise(case, equal(rest, 0), vanishing),
            )
        branches.append(show(known, claim, *facts))
    return kernel.by_cases(context, claim, m - a, *branches)
