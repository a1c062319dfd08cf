"""Ways to justify one step of a calculation.

A justification is a fact to use, or a tactic: a function that is shown the step's claim and
returns facts that help. Whatever they return, the kernel then checks the claim itself.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TypeAlias

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, as_claim, equal
from lindley_sym.kernel.algebra import combination, end_limits, ranges_alike, telescoped
from lindley_sym.symbolic.literal import difference
from lindley_sym.symbolic.terms import (
    derivative_of,
    free,
    identity,
    over,
    range_of,
    scope_of,
    with_body,
)
from lindley_sym.tactics.groundwork.prover import in_cases, in_letters, restated
from lindley_sym.tactics.groundwork.single_rules import (
    binders,
    derivative,
    from_antiderivative,
    limit,
    under,
)
from lindley_sym.tactics.guessing.tidy import constant
from lindley_sym.tactics.search import Search

Tactic: TypeAlias = Callable[[Context, Claim], Iterable[Fact]]
Justification: TypeAlias = Fact | Tactic


def show(context: Context, claim: Claim | sp.Rel, *by: Justification) -> Fact:
    """Check `claim` by algebra, with the help of each justification in turn."""
    claim = as_claim(claim)
    for justification in by:
        for fact in justification(context, claim) if callable(justification) else [justification]:
            if fact.claim == claim and fact.assumptions == context.assumptions:
                return fact
            context = context.using(fact)
    return kernel.deduce(context, claim)


@lru_cache(maxsize=1024)
def closed_form(context: Context, node: sp.Expr) -> Fact:
    return Search().extended_value(context, node)


def with_existence(context: Context, expr: sp.Expr) -> Context:
    """Add what can be found to show that the binders in `expr` exist."""
    for node in binders(expr):
        if not context.reasoner().is_defined(node):
            with suppress(Rejected):
                context = context.using(closed_form(context, node))
    return context


def _changed(claim: Claim) -> tuple[list[sp.Expr], list[sp.Expr]]:
    """The binders that only the left side has, and those that only the right side has."""
    left, right = binders(claim.left), binders(claim.right)
    shared = set(map(identity, left)) & set(map(identity, right))
    left, right = ([b for b in side if identity(b) not in shared] for side in (left, right))
    return left, right


def _subject(claim: Claim, kind: type) -> sp.Expr:
    left, right = _changed(claim)
    for node in (*left, *right):
        if type(node) is kind:
            return node
    raise Rejected(f"{claim} changes no {kind.__name__.lower()}")


def calculus(context: Context, claim: Claim) -> Iterator[Fact]:
    """Work out each derivative, limit and integral that the step changes, or needs to exist."""
    left, right = _changed(claim)
    known = {identity(fact.claim.left) for fact in context.facts}
    for node in binders(*claim.sides):
        if node in left + right:
            if identity(node) not in known:
                yield closed_form(context, node)
        elif not context.reasoner().is_defined(node):
            yield closed_form(context, node)


def instance(fact: Fact, values: dict[sp.Symbol, sp.Expr | int]) -> Tactic:
    """An earlier fact, at other values of its variables."""
    exact = {variable: sp.sympify(value, strict=True) for variable, value in values.items()}
    return lambda context, _: [kernel.instantiate(context, fact, exact)]


def helped_by(statement: Claim | sp.Rel, *by: Justification) -> Tactic:
    """A side fact, which is checked but not printed."""
    return lambda context, _: [show(context, statement, *by)]


def antiderivative(primitive: sp.Expr) -> Tactic:
    return lambda context, claim: [
        from_antiderivative(context, _subject(claim, sp.Integral), primitive)
    ]


def termwise(*by: Justification, given: Iterable[Claim | sp.Rel] = ()) -> Tactic:
    """Work under the integral, sum, limit or derivative; `by` justifies the step for its body.

    Either the step's left side is the binder, or each binder that it changes is a constant times
    one on the other side. `given` are conditions that hold near the point of a limit.
    """
    conditions = tuple(map(as_claim, given))

    def relate(context: Context, claim: Claim) -> Fact:
        body = Claim(scope_of(claim.left)[0], claim.relation, combination(*claim.sides))
        pointwise = show(under(context, claim.left, conditions), body, *by)
        return kernel.termwise(with_existence(context, claim.right), claim, pointwise)

    def proportional(context: Context, node: sp.Expr, other: sp.Expr) -> Fact:
        body, variables, _ = scope_of(node)
        factor = sp.S.One
        with suppress(Rejected):
            facts = (each for each in by if isinstance(each, Fact))
            inner = under(context, node, conditions).using(*facts).reasoner()
            ratio = inner.normal(body) / inner.normal(scope_of(other)[0])
            factor = constant(inner, ratio, variables)
        return relate(context, equal(node, factor * other))

    def tactic(context: Context, claim: Claim) -> Iterator[Fact]:
        left, right = _changed(claim)
        if claim.relation != "=" or (left == [claim.left] and len(right) != 1):
            yield relate(context, claim)
            return
        for node in left:
            failures = []
            alike = (other for other in right if ranges_alike(node, other))
            for pair in (p for other in alike for p in ((node, other), (other, node))):
                try:
                    yield proportional(context, *pair)
                    break
                except Rejected as error:
                    failures.append(error)
            else:
                if failures:
                    raise failures[0]
                raise Rejected(f"nothing on the other side ranges as {node} does")

    return tactic


def telescoping(running: sp.Expr, *by: Justification) -> Tactic:
    """Each term of the step's sum is the rise of `running` from one index to the next."""

    def tactic(context: Context, claim: Claim) -> Iterator[Fact]:
        node = _subject(claim, sp.Sum)
        following, start, finish = telescoped(node, running)
        rise = equal(range_of(node).body, difference(following, running))
        step = show(under(context, node), rise, *by)
        ends = [limit(context, end) for end in binders(start, finish)]
        yield from ends
        yield kernel.telescope(context.using(*ends), node, difference(finish, start), running, step)

    return tactic


def split_at(node: sp.Expr, middle: sp.Expr | int) -> Tactic:
    """Split the range of `node` in two. A part with one term is written out."""

    def tactic(context: Context, _: Claim) -> Iterator[Fact]:
        yield (halves := kernel.split_range(context, node, sp.sympify(middle, strict=True)))
        for part in halves.claim.right.args:
            if range_of(part).low == range_of(part).high:
                yield kernel.write_out(context, part)

    return tactic


def differentiating(*by: Justification) -> Tactic:
    """Work out the derivative on the left; `by` then relates the result to the right side."""

    def tactic(context: Context, claim: Claim) -> Iterator[Fact]:
        body, (x,), _ = scope_of(claim.left)
        yield (worked := derivative(context, body, x))
        yield show(context, Claim(worked.claim.right, claim.relation, claim.right), *by)

    return tactic


def zero_derivative(x: sp.Symbol, low: sp.Expr | int, high: sp.Expr | int, *known: Fact) -> Tactic:
    """The two sides have the same derivative in `x` on an interval, and agree at its lower end.

    `known` may give that derivative and that limit, where the right side is constant.
    """

    def tactic(context: Context, claim: Claim) -> Iterator[Fact]:
        interval = over(sp.Integral, 1, x, low, high)
        function, value = claim.left, claim.right
        if x in free(value):
            function, value = difference(function, value), sp.S.Zero
        flat = equal(derivative_of(function, x), 0)
        slope = show(under(context, interval), flat, *known, calculus)
        start = show(context, equal(end_limits(interval, function)[0], value), *known, calculus)
        yield kernel.by_zero_derivative(context.using(start), function, value, interval, slope)

    return tactic


def squeezed(below: Fact, above: Fact) -> Tactic:
    """The body of the step's limit is at least `below`'s right side, and at most `above`'s."""

    def tactic(context: Context, claim: Claim) -> Iterator[Fact]:
        bounds = (with_body(claim.left, fact.claim.right) for fact in (below, above))
        limits = [show(context, equal(bound, claim.right), calculus) for bound in bounds]
        yield kernel.squeeze(context.using(*limits), claim.left, claim.right, below, above)

    return tactic


def continuity(context: Context, claim: Claim) -> Iterator[Fact]:
    """The step's right side is the body of the limit, at the point."""
    yield kernel.by_continuity(context, claim.left, claim.right)


def working_out(expr: sp.Expr) -> Tactic:
    """The closed form of each binder in `expr`."""
    return lambda context, _: [closed_form(context, node) for node in binders(expr)]


def reindexed(path: sp.Expr) -> Tactic:
    """The variable of the left side's sum or integral is `path`, in that of the right side's."""

    def tactic(context: Context, claim: Claim) -> Iterator[Fact]:
        left, right = _changed(claim)
        if len(left) != 1 or len(right) != 1:
            raise Rejected(f"{claim} does not change exactly one sum or integral")
        rule = kernel.change_index if type(left[0]) is sp.Sum else kernel.change_variable
        yield rule(with_existence(context, right[0]), left[0], right[0], path)

    return tactic


def cases(pivot: sp.Expr, *by: Justification) -> Tactic:
    """Argue apart for each sign of `pivot`."""
    return lambda context, claim: [
        in_cases(context, claim, pivot, lambda case, goal: show(case, goal, *by))
    ]


def restating(fact: Fact) -> Tactic:
    """The step is `fact`, but for algebra on each side. That spares a slow search for a sign."""
    return lambda context, claim: [restated(context, fact, claim)]


def with_letters_for(*parts: sp.Expr) -> Tactic:
    """The step is algebra in these parts, from their signs and what is known of them alone."""
    return lambda context, claim: [in_letters(kernel.deduce, context, claim, parts)]


def expanding(context: Context, claim: Claim) -> Iterable[Fact]:
    """An asymptotic series shows that the limit on the left is the value on the right."""
    return [kernel.by_expansion(context, claim.left, claim.right)]


def nearby(given: Iterable[Claim], *facts: Fact) -> Tactic:
    """The right side combines known limits, whose bodies combine to the left's near the point.

    There `given` holds, and so do `facts`.
    """
    conditions = tuple(given)

    def tactic(context: Context, claim: Claim) -> Iterable[Fact]:
        bodies = equal(claim.left.body, combination(*claim.sides))
        pointwise = show(Context((*context.assumptions, *conditions)), bodies, *facts)
        return [kernel.termwise(context, claim, pointwise)]

    return tactic


def same_limit(known: Fact, given: Iterable[Claim], *facts: Fact) -> Tactic:
    """The limit on the left is the `known` one, written in another way."""
    rewrite = nearby(given, *facts)
    return lambda context, claim: [
        known,
        *rewrite(context.using(known), equal(claim.left, known.claim.left)),
    ]
