"""The value of an integral, sum, limit or derivative, as a fact: which method applies, and when."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.kernel.algebra import require_eventually
from lindley_sym.symbolic.guesses import substitute
from lindley_sym.symbolic.notation import Limit
from lindley_sym.symbolic.summaries import SUMMARIES
from lindley_sym.symbolic.terms import (
    BINDERS,
    DISCRETE,
    RANGES,
    free,
    is_finite_sum,
    literally,
    nodes,
    operands,
    over,
    range_of,
    scope_of,
    subterms,
    with_body,
)
from lindley_sym.tactics.existence.convergence import by_powers
from lindley_sym.tactics.groundwork.prover import FAILURES, Prover, branches, chained, resolved
from lindley_sym.tactics.groundwork.single_rules import (
    binders,
    carried_over,
    derivative,
    limit,
    under,
)
from lindley_sym.tactics.guessing.algebra import by_shape, plain, rewritten_by, terms_in
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.integrals.definite import direction, first_break, integral_value, split
from lindley_sym.tactics.integrals.exchange import (
    by_opening_a_tail,
    has_log_moments,
    in_other_order,
    log_moment,
    under_the_sign,
)
from lindley_sym.tactics.limits.values import as_series, limit_value
from lindley_sym.tactics.sums.convolution import by_convolution
from lindley_sym.tactics.sums.summation import (
    has_arbitrary_body,
    is_about_data,
    is_short,
    product_value,
    sum_value,
)


def value_of(search: Prover, context: Context, node: sp.Expr) -> Fact:
    """The value of a limit may be infinite."""
    return _tidied(context, _in_any_case(search, context, node))


def _in_any_case(search: Prover, context: Context, node: sp.Expr) -> Fact:
    """The value, from cases if need be, as long as one formula serves them all."""
    mark = len(search.doubts)
    with search.attempt():
        fact = _by_its_kind(search, context, node)
        del search.doubts[mark:]
        return fact
    if (pivot := next(search.pivots(context, mark, free(node)), None)) is None:
        raise Rejected("no closed form was found")
    with search.nested("value cases"):
        cases = [(case, search.extended_value(case, node)) for case in branches(context, pivot)]
    for value in dict.fromkeys(fact.claim.right for _, fact in cases):
        with suppress(*FAILURES):
            facts = [_with_value(search, case, fact, value) for case, fact in cases]
            return kernel.by_cases(context, equal(node, value), pivot, *facts)
    raise Rejected("the value depends on the case")


def _with_value(search: Prover, context: Context, fact: Fact, value: sp.Expr) -> Fact:
    if fact.claim.right == value:
        return fact
    return chained(context, fact, search.routine(context, equal(fact.claim.right, value)))


def _tidied(context: Context, fact: Fact) -> Fact:
    value = fact.claim.right
    with suppress(*FAILURES):
        if not binders(value) and _size(value) > 6:
            short = tidy(context.reasoner(), value)
            if _size(short) < _size(value):
                return kernel.join(context, fact, kernel.deduce(context, equal(value, short)))
    return fact


def _size(expr: sp.Expr) -> int:
    return sum(1 for _ in nodes(expr))


def _by_its_kind(search: Prover, context: Context, node: sp.Expr) -> Fact:
    if type(node) in RANGES:
        return _over_a_range(search, context, node)
    with search.attempt():
        if type(node) is Limit and type(node.body) in DISCRETE:
            return as_series(search, context, node)
    with suppress(Rejected):
        # The limit of a finite sum is found term by term, far sooner than the sum itself.
        if type(node) is Limit and any(map(is_finite_sum, binders(node.body))):
            return limit(context, node)
    if fact := _nearby(search, context, node):
        return fact
    with search.attempt():
        if type(node) is Limit:
            return limit_value(search, context, node)
        body, (x,), _ = scope_of(node)
        return derivative(context, body, x)
    with search.attempt():
        if type(node) is sp.Derivative:
            return under_the_sign(search, context, node)
    return _by_simplifying(search, context, node)


def _over_a_range(search: Prover, context: Context, node: sp.Expr) -> Fact:
    reasoner = context.reasoner()
    if type(node) is sp.Integral:
        if (order := direction(search, context, node)) == 0:
            return kernel.write_out(context, node)
        if order < 0:
            body, x, low, high = range_of(node)
            value = search.value(context, over(sp.Integral, body, x, high, low))
            return resolved(context, kernel.reverse(context.using(value), node), [value])
    reasoner.require_ordered(node)
    if type(node) in DISCRETE and is_short(reasoner, node):
        return _written_out(search, context, node)
    with search.attempt():
        if type(node) is sp.Sum:
            return by_convolution(search, context, node)
    inner, body = under(context, node), range_of(node).body
    if (middle := first_break(context, node)) is not None:
        return split(search, context, node, middle)
    nested = [part for part in binders(body) if not is_about_data(part)]
    with search.attempt():
        # The integral of a sum is taken term by term.
        if type(node) is sp.Integral and [type(part) for part in nested] == [sp.Sum]:
            return in_other_order(search, context, node)
    with search.attempt():
        if fact := _from_inside(search, context, node, inner):
            return fact
    if nested and not is_about_data(node) and not inner.reasoner().is_defined(body):
        return in_other_order(search, context, node)
    if is_about_data(node) and len(operands(node)) == 2:
        raise Rejected("the kernel's algebra takes a sum over data as it stands")
    if has_arbitrary_body(node):
        return _spread(search, context, node)
    if type(node) is sp.Product:
        return product_value(search, context, node)
    inside = inner.reasoner()
    if inside.is_defined(body) and inside.normal(body).is_zero:
        return search.linear(context, node, [])
    return (sum_value if type(node) is sp.Sum else _integral)(search, context, node)


def _spread(search: Prover, context: Context, node: sp.Expr) -> Fact:
    """With an arbitrary function there is only linearity, where the parts are known to exist."""
    body, x, _, _ = range_of(node)
    parts = by_shape(terms_in(plain(body), x, polynomials=True), x)
    if list(parts.values()) == [1]:
        raise Rejected("nothing is known of the function")
    pieces = ((weight, with_body(node, shape)) for shape, weight in parts.items())
    return search.linear(context, node, [(w, by_powers(context, piece)) for w, piece in pieces])


def _integral(search: Prover, context: Context, node: sp.Expr) -> Fact:
    body, x, _, _ = range_of(node)
    reasoner = under(context, node).reasoner()
    reasoner.require_defined(body)
    if any(x in free(part) for part in binders(body)):
        # In normal form, the variable has come out of each sum over data.
        simpler = tidy(reasoner, body)
        if any(x in free(part) for part in binders(simpler)):
            return in_other_order(search, context, node)
        return search.through(context, node, simpler)
    with search.attempt():
        spelt = tidy(reasoner, body) if body.has(sp.log) else plain(body)
        if has_log_moments(node, spelt):
            return log_moment(search, context, node, spelt)
    with search.attempt():
        return by_opening_a_tail(search, context, node)
    return integral_value(search, context, node)


def _written_out(search: Prover, context: Context, node: sp.Expr) -> Fact:
    body, k, low, high = range_of(node)
    values = []
    for step in range(int(tidy(context.reasoner(), high - low + 1)) if binders(body) else 0):
        for put in (literally, substitute):
            for part in binders(put(body, {k: low + step})):
                values.append(search.value(context, part))
    return resolved(context, kernel.write_out(context.using(*values), node), values)


def _from_inside(search: Prover, context: Context, node: sp.Expr, inner: Context) -> Fact | None:
    """The value of `node`, after that of the binders in its body; None if there are none."""
    body, values = scope_of(node)[0], []
    for nested in binders(body):
        with search.attempt():
            values.append(search.value(inner, nested))
    if not values:
        return None
    simpler = rewritten_by(body, values)
    pointwise = kernel.deduce(inner.using(*values), equal(body, simpler))
    rest = with_body(node, simpler)
    try:
        value = search.extended_value(context, rest)
    except Rejected:
        if type(node) not in RANGES:
            context.reasoner().require_defined(rest)
        return kernel.termwise(
            context.using(by_powers(context, rest)), equal(node, rest), pointwise
        )
    return carried_over(context, node, pointwise, value)


def _nearby(search: Prover, context: Context, node: sp.Expr) -> Fact | None:
    """Work inside a limit or a derivative, assuming whatever is needed and holds near its point."""
    body, (x, *_), _ = scope_of(node)
    given: list[Claim] = []
    for _ in range(4 if binders(body) else 0):
        mark, inner = len(search.doubts), under(context, node, given)
        if fact := _from_inside(search, context, node, inner):
            return fact
        pivots = search.pivots(inner, mark, free(body))
        found = [c for pivot in pivots if x in free(pivot) for c in _near(context, node, pivot)]
        if not found:
            break
        given += found
    return None


def _near(context: Context, node: sp.Expr, pivot: sp.Expr) -> Iterator[Claim]:
    for claim in (Claim(pivot, ">"), Claim(pivot, "<")):
        with suppress(Rejected):
            if type(node) is Limit:
                require_eventually(context.reasoner(), claim, node.approaches[0])
            else:
                context.reasoner().require(claim)
            yield claim


def _by_simplifying(search: Prover, context: Context, node: sp.Expr) -> Fact:
    body, reasoner = scope_of(node)[0], under(context, node).reasoner()
    reasoner.require_defined(body)
    simpler = tidy(reasoner, body)
    if _obstacles(simpler, node) >= _obstacles(plain(body), node):
        raise Rejected("no closed form was found")
    return search.through(context, node, simpler)


def _obstacles(body: sp.Expr, node: sp.Expr) -> set[sp.Expr]:
    """The functions, sums and traces in which the binder's variable stands."""
    parts = (t for t in subterms(body) if isinstance(t, (sp.Function, *BINDERS, *SUMMARIES)))
    return {part for part in parts if not free(part).isdisjoint(scope_of(node)[1])}
