"""Integrals over several variables, worked out one variable at a time.

A *level* is a fact that an integral in one variable equals something simpler. Levels are listed
from the innermost out, so the integrand of each is the value of the one before.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy as sp

from lindley_sym import kernel
from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.kernel.algebra import end_approaches
from lindley_sym.models.bayes.areas import area, closed
from lindley_sym.models.bayes.families import Shape, conditions_for, end_of, is_mixed, shape_of
from lindley_sym.models.bayes.squares import constant_and_kernel, opened, strict_sign
from lindley_sym.models.bayes.working import Working, spelled
from lindley_sym.models.distributions import REAL_LINE, Interval, Student
from lindley_sym.models.reading.specification import Ranges, Specification
from lindley_sym.render.formulas import Typesetter
from lindley_sym.symbolic.literal import inert, multiply
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import INFINITIES, free, literally, over, range_of, with_body
from lindley_sym.tactics.existence.divergence import diverges_at_an_end
from lindley_sym.tactics.groundwork.single_rules import carried_over, under
from lindley_sym.tactics.guessing.algebra import degree, is_polynomial_in, plain
from lindley_sym.tactics.guessing.equations import inverse
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.steps import show

# An integrand of no known family seldom has a closed form, and the result does not need one.
_SEARCH_SECONDS = 1.5
# The powers with which an integrand is compared. Each is close to the least that converges.
_AT_INFINITY, _AT_AN_END = sp.Rational(5, 4), sp.Rational(3, 4)


class Improper(InputError):
    """An integral over a parameter certainly diverges."""

    def of(self, model: Specification) -> InputError:
        return model.error("prior", f"the posterior is improper: {self}")


def integral(body: sp.Expr, x: sp.Symbol, interval: Interval) -> sp.Expr:
    return over(sp.Integral, body, x, *interval)


def nest(body: sp.Expr, ranges: Ranges) -> sp.Expr:
    """The integral over all of the ranges. The first is the outermost."""
    for x, interval in reversed(list(ranges.items())):
        body = integral(body, x, interval)
    return body


def times(scale: sp.Expr, term: sp.Expr) -> sp.Expr:
    return term if scale == 1 else inert(sp.Mul, scale, term)


def spoken(x: sp.Expr | Claim) -> str:
    """A formula as it is written in a sentence."""
    return f"‹{Typesetter([x]).text(x)}›"


def reason_for(shape: Shape) -> str:
    if shape.family is None:
        return "integration"
    return f"the {spelled(shape.untruncated.family.removeprefix('inverse-'))} integral"


def recognised(work: Working, node: sp.Expr, outer: Ranges) -> Shape:
    """The shape of the integrand. From here on the work assumes what makes it proper."""
    shape = shape_of(work.within(outer), node, tuple(outer))
    work.require(*shape.conditions)
    return shape


def whole_area(work: Working, node: sp.Expr, outer: Ranges) -> Fact | None:
    """The value of an integral, if it has a closed form."""
    shape = recognised(work, node, outer)
    with suppress(Rejected):
        if shape.family:
            return area(work.within(outer), node, shape)
        require_convergent(work, node, outer)
        _require_moments(work, node, outer)
        if not node.has(sp.Product) and not is_mixed(*range_of(node)[:2]):
            return closed(work.within(outer), node, _SEARCH_SECONDS)
    return None


def require_convergent(work: Working, node: sp.Expr, outer: Ranges) -> None:
    body, x, _, _ = range_of(node)
    if not body.has(sp.Product) and diverges_at_an_end(work.within(outer), node):
        inside = under(work.within(outer), node).reasoner()
        cause = f"the data cannot identify {x}, so " * (x not in free(tidy(inside, body)))
        raise Improper(f"{cause}the integral over {x} diverges")


def _require_moments(work: Working, node: sp.Expr, outer: Ranges) -> None:
    """A polynomial times a known density needs that to be proper, with moments enough."""
    body, x, _, _ = range_of(node)
    factors = sp.Mul.make_args(plain(body))
    polynomial = sp.Mul(*(f for f in factors if x in free(f) and is_polynomial_in(f, x)))
    if polynomial != 1:
        family = recognised(work, with_body(node, plain(body) / polynomial), outer).family
        with suppress(Rejected):
            spare = [family.df - degree(polynomial, x)] if isinstance(family, Student) else []
            work.require(*conditions_for(work.within(outer), spare, outer))


class Marginal(NamedTuple):
    """What is left of an integrand after the `levels`, and the ranges that had no closed form."""

    body: sp.Expr
    levels: tuple[Fact, ...]
    unresolved: Ranges


def integrated_out(
    work: Working, body: sp.Expr, ranges: Ranges, kept: Ranges, opening: str = "Integrate"
) -> Marginal:
    """Integrate over as many of the `ranges` as have closed forms, the known families first."""
    left = dict(sorted(ranges.items(), key=lambda item: item[1] != REAL_LINE))
    levels: list[Fact] = []

    def parts(x: sp.Symbol) -> tuple[sp.Expr, Ranges]:
        return integral(body, x, left[x]), {**kept, **{v: r for v, r in left.items() if v != x}}

    def shape(x: sp.Symbol) -> Shape:
        node, outer = parts(x)
        return shape_of(work.within(outer), node, tuple(outer))

    while left:
        known = next((x for x in left if shape(x).family), None)
        for x in left if known is None else [known]:
            reason = reason_for(shape(x))
            if fact := whole_area(work, *parts(x)):
                prose = f"{'Integrate' if levels else opening} out {spoken(x)}."
                levels.append(work.line(prose, fact, reason))
                body = fact.claim.right
                del left[x]
                break
        else:
            break
    return Marginal(body, tuple(levels), left)


def nests_of(work: Working, levels: Sequence[Fact]) -> list[Fact]:
    """For each level, that the nest of integrals up to it has that level's value."""
    nests = list(levels[:1])
    for level in levels[1:]:
        node = with_body(level.claim.left, nests[-1].claim.left)
        nests.append(carried_over(work.context.assume(*level.assumptions), node, nests[-1], level))
    return nests


def existing(context: Context, whole: Fact, part: sp.Expr) -> Fact:
    """That the integral over a part of a range exists, as that over the whole does."""
    node, known = whole.claim.left, context.using(whole)
    for side, end in enumerate(range_of(part)[2:]):
        if end != range_of(node)[2 + side]:
            known = known.using(halves := kernel.split_range(known, node, end))
            node = halves.claim.right.args[1 - side]
    return kernel.deduce(known, equal(part, part))


def without_constant(context: Context, exists: Fact, scale: sp.Expr, body: sp.Expr) -> Fact:
    """The level that takes `scale` out of an integral. `exists` is about that of the rest."""
    node = with_body(exists.claim.left, body)
    rest = range_of(exists.claim.left).body
    pointwise = show(under(context, node), equal(body, times(scale, rest)))
    claim = equal(node, times(scale, exists.claim.left))
    return kernel.termwise(context.using(exists), claim, pointwise)


def _convergent(work: Working, node: sp.Expr, outer: Ranges) -> Fact:
    """That an integral exists. Its value is sought only if its tails are not plainly light."""
    with suppress(Rejected):
        powers = (_AT_INFINITY if end in INFINITIES else _AT_AN_END for end in range_of(node)[2:])
        return kernel.converges(work.within(outer), node, *powers)
    if not (whole := whole_area(work, node, outer)):
        raise Rejected(f"the integral over {range_of(node).variable} was not shown to exist")
    return whole


class Substitution:
    """The variable u = `expression` takes the place of x, and the `others` are integrated out.

    Tonelli's theorem lets the integral over u be moved outside each of the others in turn.
    """

    def __init__(
        self, work: Working, node: sp.Expr, others: Ranges, expression: sp.Expr, u: sp.Symbol
    ) -> None:
        self.work, self.node, self.expression = work, node, expression
        body, x, low, high = range_of(node)
        outside = work.within(others).reasoner()
        sign = strict_sign(work.within({**others, x: (low, high)}).reasoner(), expression.diff(x))
        ends = [end_of(outside, expression, a) for a in end_approaches(node)]
        if not sign or any(free(end) & set(others) for end in ends):
            raise Rejected(f"{expression} does not run over a fixed range as {x} does")
        self.range: Interval = tuple(ends[::sign])
        self.path = inverse(expression, x, u)
        stretch = sign * self.path.diff(u)
        if body.has(Named):
            moved = multiply(literally(body, {x: self.path}), stretch)
        else:
            moved = opened(plain(body, {x: self.path})) * stretch
            moved = sp.Mul(*constant_and_kernel(moved, [*others, u]))
        opening = f"Put {spoken(equal(u, expression))} in place of {spoken(x)}, and integrate"
        self.marginal = integrated_out(work, moved, others, {u: self.range}, opening)
        if self.marginal.unresolved:
            raise Rejected("the other variables have no closed form after the substitution")
        self.result = integral(self.marginal.body, u, self.range)
        # For each level, that the integral over u exists while the level's variable is still free.
        self._wholes, outer = list[Fact](), dict(others)
        for level in self.marginal.levels:
            integrand, v, _, _ = range_of(level.claim.left)
            self._wholes.append(_convergent(work, integral(integrand, u, self.range), outer))
            del outer[v]

    def levels(self, old: Interval, exists: Fact) -> list[Fact]:
        """From x over `old` and then the others, to the integral over u that `exists` is about."""
        work, (body, x, _, _) = self.work, range_of(self.node)
        contexts = [work.context.assume(*whole.assumptions) for whole in self._wholes]
        parts = [
            existing(context, whole, with_body(exists.claim.left, range_of(whole.claim.left).body))
            for context, whole in zip(contexts, self._wholes, strict=True)
        ]
        contexts, parts = [*contexts, work.context], [*parts, exists]
        start, known = integral(body, x, old), contexts[0].using(parts[0])
        found = [kernel.change_variable(known, start, parts[0].claim.left, self.path)]
        for place, level in enumerate(self.marginal.levels, 1):
            context, inner, value = contexts[place], parts[place - 1], parts[place]
            before = with_body(level.claim.left, inner.claim.left)
            swapped = with_body(value.claim.left, level.claim.left)
            same = kernel.termwise(context.using(value), equal(swapped, value.claim.left), level)
            reordered = kernel.tonelli(context.using(same), before, swapped)
            found.append(kernel.join(context, reordered, same))
        return found
