"""The value of a definite integral, and where to split one or a sum whose body changes its form."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, Unshown, equal, integer
from lindley_sym.kernel.algebra import Reasoner
from lindley_sym.symbolic.terms import (
    DISCRETE,
    INFINITIES,
    derivative_of,
    free,
    operands,
    over,
    range_of,
    subterms,
)
from lindley_sym.tactics.groundwork.prover import FAILURES, Prover, resolved
from lindley_sym.tactics.groundwork.single_rules import binders, from_antiderivative, under
from lindley_sym.tactics.guessing.algebra import plain
from lindley_sym.tactics.guessing.equations import evident_solutions
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.integrals.methods import Integrator


def direction(search: Prover, context: Context, node: sp.Expr) -> int:
    """1 if the ends of an integral are in order, −1 if they are reversed, and 0 if they meet."""
    _, _, low, high = range_of(node)
    if low in INFINITIES or high in INFINITIES:
        return -1 if low is sp.oo or high is -sp.oo else 1
    return search.sign(context.reasoner(), plain(high) - plain(low))


def by_primitive(
    search: Prover, context: Context, node: sp.Expr, primitive: sp.Expr, *inside: Fact
) -> Fact:
    """`inside` are facts that hold within the range."""
    body, x, _, _ = range_of(node)
    inner, derived = under(context, node).using(*inside), derivative_of(primitive, x)
    try:
        slope = kernel.differentiate(inner, derived, body)
    except Rejected:
        slope = search.routine(inner, equal(derived, body))
    return from_antiderivative(context, node, primitive, slope, search.value)


def split(search: Prover, context: Context, node: sp.Expr, middle: sp.Expr) -> Fact:
    """The value of an integral or a sum, from those of its two parts."""
    body, x, low, high = range_of(node)
    resume = middle + 1 if type(node) in DISCRETE else middle
    halves = over(type(node), body, x, low, middle), over(type(node), body, x, resume, high)
    values = [search.value(context, half) for half in halves]
    return resolved(context, kernel.split_range(context.using(*values), node, middle), values)


def integral_value(search: Prover, context: Context, node: sp.Expr) -> Fact:
    body, _, low, high = range_of(node)
    integrator = Integrator(context, node)
    integrator.reasoner.require_defined(body)
    for primitive in islice(integrator.candidates(plain(body)), 3):
        with search.attempt():
            return by_primitive(search, context, node, primitive)
    reasoner = context.reasoner()
    if all(
        end in INFINITIES or reasoner.sign_of(end) == {side} for end, side in ((low, -1), (high, 1))
    ):
        return split(search, context, node, sp.S.Zero)
    raise Rejected("no antiderivative was found")


def first_break(context: Context, node: sp.Expr) -> sp.Expr | None:
    """Where to split the range. Raises `Unshown` if such a point may or may not be inside it."""
    body, x, _, _ = range_of(node)
    outer, inner = context.reasoner(), under(context, node).reasoner()
    counting = type(node) in DISCRETE
    switches = list(_switches(plain(body), counting))
    if not counting and not inner.is_defined(body):
        # A hole does no harm at the end of a range.
        switches += [plain(t.base) for t in subterms(body) if t.is_Pow and t.exp.is_negative]
    for switch in switches:
        if x not in free(switch) or binders(switch) or not inner.is_defined(switch):
            continue
        signs = inner.sign_of(switch)
        if len(signs) == 1 or (counting and not {-1, 1} <= signs):
            continue
        for root in filter(outer.is_defined, _zeros(inner, switch, x)):
            if counting and root.is_Rational and not root.is_Integer:
                root = sp.floor(root)
            elif counting and not outer.holds(integer(root)):
                continue
            elif counting and inner.inside([], [Claim(x, "<", root)]).sign_of(switch) <= {-1}:
                # The index at the zero goes with the positive side, where a binomial is not 0.
                root -= 1
            if _is_inside(outer, node, root):
                return root
    return None


def _is_inside(reasoner: Reasoner, node: sp.Expr, middle: sp.Expr) -> bool:
    """Whether both parts have some length, or some terms."""
    _, _, low, high = range_of(node)
    lengths = [middle - plain(low) + int(type(node) in DISCRETE)] if low not in INFINITIES else []
    lengths += [plain(high) - middle] if high not in INFINITIES else []
    if any(1 not in reasoner.sign_of(length) for length in lengths):
        return False
    for length in lengths:
        if reasoner.sign_of(length) != {1}:
            raise Unshown(Claim(length, ">"))
    return True


def _switches(body: sp.Expr, counting: bool) -> Iterator[sp.Expr]:
    """The quantities at whose zeros the body changes its form."""
    for part in subterms(body):
        if type(part) in (sp.Abs, sp.sign):
            yield part.args[0]
        elif type(part) in (sp.Min, sp.Max):
            yield from (a - b for a, b in combinations(part.args, 2))
        elif type(part) is sp.binomial and counting:
            yield from (part.args[1], part.args[0] - part.args[1])
        elif part.is_Pow and not part.exp.is_Integer and part.base.is_Pow:
            yield part.base.base
        elif type(part) is sp.Integral and len(operands(part)) == 2:
            yield range_of(part).high - range_of(part).low


def _zeros(reasoner: Reasoner, expr: sp.Expr, x: sp.Symbol) -> Iterator[sp.Expr]:
    for factor, _ in reasoner.normal(expr).factors()[1]:
        with suppress(*FAILURES):
            if x in free(part := tidy(reasoner, factor)):
                yield from evident_solutions(part, x, sp.S.Zero)
