"""The posterior of a parameter, and the probability that it lies on one side of a formula."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import sympy as sp

from lindley_sym import kernel
from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim, Fact, Rejected, equal
from lindley_sym.models.bayes.areas import area, share_of
from lindley_sym.models.bayes.exceedance import exceedance
from lindley_sym.models.bayes.families import Shape
from lindley_sym.models.bayes.integration import (
    Substitution,
    existing,
    integral,
    reason_for,
    recognised,
    spoken,
    times,
    whole_area,
    without_constant,
)
from lindley_sym.models.bayes.joint import Joint
from lindley_sym.models.bayes.squares import constant_and_kernel, neat
from lindley_sym.models.bayes.working import Working
from lindley_sym.models.distributions import HALF_LINE, REAL_LINE, Interval, Truncated
from lindley_sym.models.limits.stages import Share
from lindley_sym.models.quantities import SIGNS, as_label, named
from lindley_sym.models.reading.specification import Ranges, between, in_ranges
from lindley_sym.symbolic.claims import MIRRORED
from lindley_sym.symbolic.literal import quotient
from lindley_sym.symbolic.terms import free, range_of
from lindley_sym.syntax.writing import typed
from lindley_sym.tactics.calc import Calc
from lindley_sym.tactics.groundwork.single_rules import under
from lindley_sym.tactics.steps import show

_BAYES = "By Bayes' theorem,"
# The formulas that a variable is at least, or at most, by the relation.
Cuts = dict[str, sp.Expr]


class Nests(NamedTuple):
    """The `levels` of a probability's two integrals, and the `value` of their ratio."""

    joint: Joint
    levels: tuple[tuple[Fact, ...], ...]
    value: Fact


@dataclass(frozen=True)
class Found:
    """A quantity equals a formula. A probability may also be a `share` of one integral."""

    fact: Fact
    shape: Shape | None = None
    share: Share | None = None
    nests: Nests | None = None


def require_inside(work: Working, x: sp.Symbol, cut: sp.Expr, ranges: Ranges) -> None:
    """Make it a condition that the cut is inside the range of x."""
    for claim in between(cut, ranges[x]):
        _require(work, claim, ranges, f"{typed(cut)} is not shown to be inside the range of {x}")


def _require(work: Working, claim: Claim, ranges: Ranges, failure: str) -> None:
    try:
        if others := {v: interval for v, interval in ranges.items() if v in free(claim)}:
            work.within(others).reasoner().require(claim)
        else:
            work.require(claim)
    except Rejected:
        raise InputError(failure) from None


class _Event:
    """The parameters that the hypothesis does not mention are integrated out first."""

    def __init__(self, work: Working, prior: sp.Expr, x: sp.Symbol, cuts: Cuts) -> None:
        self.work, self.joint, self.x, self.cuts = work, Joint.under(work, prior), x, cuts
        ranges, mentioned = self.joint.ranges, free(sp.Tuple(*cuts.values()))
        for cut in cuts.values():
            require_inside(work, x, cut, ranges)
        self.whole, self.part = ranges[x], _cut(ranges[x], cuts)
        if len(cuts) == 2:
            ordered = Claim(self.part[0], "<", self.part[1])
            _require(work, ordered, ranges, "the lower end is not shown to be below the upper")
        self.others = {v: interval for v, interval in ranges.items() if v in mentioned}
        self.marginal = self.joint.marginal({**self.others, x: self.whole})
        self.node = integral(self.marginal.body, x, self.whole)

    def name(self, part: sp.Expr, whole: sp.Expr) -> sp.Expr:
        (relation, cut), *more = self.cuts.items()
        template = "Pr(#1 ≤ #2 ≤ #3 | #4)" if more else f"Pr(#1 {SIGNS[relation]} #2 | #3)"
        sides = (self.part[0], self.x, self.part[1]) if more else (self.x, cut)
        shown = (as_label(side, self.joint.ranges) for side in sides)
        return named(quotient(part, whole), template, *shown, self.work.reduction.shown_data)

    def raw(self, levels: list[Fact]) -> Fact:
        return self.joint.through(levels, self._inner)

    @cached_property
    def _inner(self) -> Fact:
        return self.joint.through(self.marginal.levels)

    def as_share(self, moved: Substitution | None, cuts: Cuts) -> Found:
        """In one variable: the parameter itself, or the one that a substitution has brought."""
        work = self.work
        body, u, low, high = range_of(moved.result if moved else self.node)
        constant, rest = constant_and_kernel(body, [u])
        whole = integral(rest, u, (low, high))
        part = integral(rest, u, _cut((low, high), cuts))
        shape, areas = recognised(work, whole, {}), []
        if everything := whole_area(work, whole, {}):
            with work.attempt():
                areas = [area(work.context, part, shape), everything]
        everything = everything or work.assume_finite(whole)
        positive = _positive(work, everything)
        exist = areas or [existing(work.context, everything, part), everything]
        masses, levels, nests = [], [], None
        for exists, old in zip(exist, (self.part, self.whole), strict=True):
            last, inner = without_constant(work.context, exists, constant, body), []
            if moved:
                *inner, outermost = moved.levels(old, last)
                last = kernel.join(work.context, outermost, last)
            masses.append(self.raw([*inner, last]))
            levels.append((*self.marginal.levels, *inner, last))
        reordered = f"Tonelli's theorem puts {spoken(u)} outermost. So, by Bayes' theorem,"
        prose = reordered if moved else _BAYES
        name, ratio = self.name(*(mass.claim.left for mass in masses)), quotient(part, whole)
        chain, link = _by_bayes(self.joint, equal(name, ratio), masses, positive, prose)
        if areas:
            value = share_of(work.context, shape, *areas)
            same = show(work.context, equal(ratio, value), *areas, positive)
            chain.eq(value, reason_for(shape), same)
            nests = Nests(self.joint, tuple(levels), same)
        shape = shape.at({u: moved.expression}) if moved else shape
        fact = chain.qed()
        return Found(fact, shape, Share(name, part, whole, (link if areas else fact,)), nests)

    def by_contrast(self) -> Found:
        """Through the difference of the two sides, or through their ratio."""
        is_difference, levels, parts = self.whole == REAL_LINE, Cuts(), set()
        for relation, cut in self.cuts.items():
            levels[relation], varying = cut.as_independent(*self.others, as_Add=is_difference)
            parts.add(varying)
        if self.whole not in (REAL_LINE, HALF_LINE) or len(parts) > 1:
            raise Rejected("neither a difference nor a ratio has a fixed range")
        u = self.work.reduction.fresh("delta" if is_difference else "rho")
        contrast = self.x - varying if is_difference else self.x / varying
        return self.as_share(Substitution(self.work, self.node, self.others, contrast, u), levels)

    def from_inside(self) -> Found:
        """The tested parameter first, up to the cut, and then the one other that the cut has."""
        work, ((v, interval), *more) = self.work, self.others.items()
        shape = recognised(work, self.node, self.others)
        if more or shape.family is None:
            raise Rejected("the tested parameter's integral has no closed form")
        inside = work.within(self.others)
        nodes = integral(self.marginal.body, self.x, self.part), self.node
        inner = [
            work.line(prose, area(inside, node, shape), reason_for(shape))
            for prose, node in zip(("Up to the cut,", "and in all,"), nodes, strict=True)
        ]
        part, whole = (integral(fact.claim.right, v, interval) for fact in inner)
        everything = whole_area(work, whole, {}) or work.assume_finite(whole)
        bound = show(inside, Claim(range_of(part).body, "<=", range_of(whole).body))
        below = kernel.termwise(work.context.using(everything), Claim(part, "<=", whole), bound)
        exist = [kernel.deduce(work.context.using(below), equal(n, n)) for n in (part, whole)]
        masses = [self.raw(list(levels)) for levels in zip(inner, exist, strict=True)]
        ratio, value = quotient(part, whole), None
        with work.attempt():
            value = exceedance(work, part, everything)
        name = self.name(*(mass.claim.left for mass in masses))
        positive = _positive(work, everything)
        chain, _ = _by_bayes(self.joint, equal(name, ratio), masses, positive, _BAYES)
        if value:
            chain.eq(value.claim.right, "the sum above", value)
        return Found(chain.qed())

    def as_defined(self) -> Found:
        ranges = ({**self.others, self.x: interval} for interval in (self.part, self.whole))
        part, whole = (self.joint.by_definition(self.marginal, each) for each in ranges)
        return Found(_as_defined(self.work, self.name(part, whole), part, whole))


def _cut(interval: Interval, cuts: Cuts) -> Interval:
    return cuts.get(">=", interval[0]), cuts.get("<=", interval[1])


def _positive(work: Working, value: Fact) -> Fact:
    """An integral's sign, from its value as that is written, or else from its integrand."""
    context, node = work.context, value.claim.left
    with suppress(Rejected):
        return kernel.join(context, value, show(context, Claim(value.claim.right, ">")))
    pointwise = show(under(context, node), Claim(range_of(node).body, ">"))
    return kernel.termwise(context.using(value), Claim(node, ">"), pointwise)


def _by_bayes(
    joint: Joint, claim: Claim, masses: Sequence[Fact], positive: Fact, prose: str, *given: Claim
) -> tuple[Calc, Fact]:
    """A chain that cancels the constants, with its step. The new denominator is `positive`."""
    link = joint.cancelled(claim, *masses, positive, given=given)
    chain = joint.work.conclusion(prose, claim.left, *given)
    return chain.eq(claim.right, "the constants cancel", link), link


def _as_defined(work: Working, name: sp.Expr, top: sp.Expr, whole: sp.Expr, *given: Claim) -> Fact:
    work.assume_finite(top, positive=False)
    work.assume_finite(whole)
    chain = work.conclusion(_BAYES, name, *given)
    return chain.eq(quotient(top, whole), "definition").qed()


def probability(work: Working, prior: sp.Expr, *bounds: Claim) -> Found:
    """The `bounds` say that a parameter is at most a formula, or at least one, or both."""
    last = bounds[-1]
    is_turned = last.relation == ">=" and last.right in work.model.parameters and not bounds[1:]
    x = last.right if is_turned else last.left
    bounds = tuple(Claim(x, MIRRORED[c.relation], c.left) if c.right == x else c for c in bounds)
    if len(cuts := {c.relation: c.right for c in bounds if c.left == x}) < len(bounds):
        raise InputError("bound one parameter, on one side or as in a < p < b")
    # In 0 < p < b, an end of the range says nothing.
    ends = dict(zip((">=", "<="), work.model.parameters[x], strict=True))
    cuts = {relation: cut for relation, cut in cuts.items() if cut != ends[relation]} or cuts
    event = _Event(work, prior, x, cuts)
    if event.marginal.unresolved:
        return event.as_defined()
    if not event.others:
        return event.as_share(None, cuts)
    for method in (event.by_contrast, event.from_inside):
        with work.attempt():
            return method()
    return event.as_defined()


def posterior_density(work: Working, prior: sp.Expr, x: sp.Symbol) -> Found:
    found = Joint.under(work, prior)
    marginal = found.marginal(kept := found.only([x]))

    def name(height: sp.Expr, whole: sp.Expr) -> sp.Expr:
        return named(quotient(height, whole), "π(#1 | #2)", x, work.reduction.shown_data)

    if marginal.unresolved:
        height, whole = (found.by_definition(marginal, ranges) for ranges in ({}, kept))
        fact = _as_defined(work, name(height, whole), height, whole, *in_ranges(kept))
        return Found(fact, Shape(height, x))
    constant, rest = constant_and_kernel(marginal.body, [x])
    whole = integral(rest, x, kept[x])
    shape, value = recognised(work, whole, {}), whole_area(work, whole, {})
    everything = value or work.assume_finite(whole)
    level = without_constant(work.context, everything, constant, marginal.body)
    height = found.through(marginal.levels)
    mass = found.through([level], height)
    ratio = quotient(rest, whole)
    claim = equal(name(height.claim.left, mass.claim.left), ratio)
    positive = _positive(work, everything)
    chain, _ = _by_bayes(found, claim, (height, mass), positive, _BAYES, *in_ranges(kept))
    if value:
        inside = work.within(kept)
        if shape.variable == x and shape.family and not isinstance(shape.family, Truncated):
            density = shape.family.density(x)
        else:
            density = neat(inside.reasoner(), times(rest, 1 / value.claim.right), [x])
        chain.eq(density, reason_for(shape), show(inside, equal(ratio, density), value, positive))
    return Found(chain.qed(), shape)
