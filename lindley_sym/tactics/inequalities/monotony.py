"""Identities and inequalities from the sign of a derivative and the value at one end."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal, integer
from lindley_sym.kernel.algebra import Reasoner
from lindley_sym.symbolic.claims import MIRRORED, SIGNS, WEAK
from lindley_sym.symbolic.functions import Tail, variables
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Limit
from lindley_sym.symbolic.terms import INFINITIES, free, over, subterms
from lindley_sym.tactics.groundwork.prover import (
    FAILURES,
    Prover,
    bounds_on,
    by_way_of,
    in_cases,
    in_letters,
)
from lindley_sym.tactics.groundwork.single_rules import binders, new_variable, under
from lindley_sym.tactics.guessing.algebra import gap_of, is_polynomial_in, line, plain
from lindley_sym.tactics.guessing.equations import inverse
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.inequalities.data import arbitrary_terms
from lindley_sym.tactics.integrals.definite import by_primitive
from lindley_sym.tactics.sampling.plausibility import Implausible, looks_false

# How many derivatives may be taken in turn, and how often the range may be cut.
_ORDER = 6
_CUTS = 2


def by_derivative(search: Prover, context: Context, claim: Claim) -> Fact:
    if binders(*claim.sides) or claim.relation not in ("=", "<", "<=", ">", ">="):
        raise Rejected("the method needs a relation between closed forms")
    reasoner = context.reasoner()
    gap = gap_of(claim)
    if unknowns := arbitrary_terms(gap):
        return in_letters(search.prove, context, claim, unknowns, marks=(0, 1))
    order = _ORDER if claim.relation != "=" else 1
    candidates = sorted(free(gap), key=lambda x: (reasoner.holds(integer(x)), gap.count(x), x.name))
    methods = [_Along(search, x, order).prove for x in candidates]
    growing = any(type(t) is sp.exp or (t.is_Pow and free(t.exp)) for t in subterms(gap))
    if claim.relation != "=" and growing and not gap.has(Tail):
        methods.insert(0, partial(_by_logarithms, search))
        if any(plain(side).is_Add for side in claim.sides):
            # The logarithm of a sum is seldom simpler than the sum.
            methods[:0] = [_Along(search, x, 1).prove for x in candidates[:1]]
    for method in methods:
        with search.attempt():
            return method(context, claim)
    raise Rejected("no derivative settles it")


def _by_logarithms(search: Prover, context: Context, claim: Claim) -> Fact:
    """Compare two positive sides, one of them a product of powers, through their logarithms."""
    reasoner, sides = context.reasoner(), claim.sides
    if any(reasoner.sign_of(side) != {1} for side in sides) or all(plain(s).is_Add for s in sides):
        raise Rejected("the sides have no simpler logarithms")
    gap = tidy(reasoner, sp.log(claim.left, evaluate=False) - sp.log(claim.right, evaluate=False))
    sign = search.prove(context, Claim(gap, claim.relation))
    u, v = variables("u v")
    general = Context((Claim(u, claim.relation), Claim(v, ">")))
    rising = kernel.deduce(general, Claim(v * sp.exp(u), claim.relation, v))
    scaled = kernel.instantiate(context.using(sign), rising, {u: gap, v: claim.right})
    first = kernel.deduce(context, equal(claim.left, scaled.claim.left))
    return kernel.join(context, first, scaled)


@dataclass(frozen=True)
class _Along:
    """The method, in one variable. `sizes` are those of the goals whose derivative this one is."""

    search: Prover
    x: sp.Symbol
    order: int
    cuts: int = _CUTS
    sizes: tuple[tuple[int, int], ...] = ()

    def prove(self, context: Context, claim: Claim) -> Fact:
        reasoner, x = context.reasoner(), self.x
        gap, ends = gap_of(claim), list(self._ends(context))
        for end, _ in ends:
            if end not in INFINITIES and 0 in reasoner.sign_of(x - end):
                return self._cut(context, claim, end)
        slope = tidy(reasoner, reasoner.derivative(gap, x))
        for end, side in ends:
            relation = claim.relation if side > 0 else MIRRORED[claim.relation]
            with self.search.attempt():
                if not looks_false(context, Claim(slope, relation)):
                    return self._from_end(context, claim, end, side, relation)
        for point in self._turning_points(context, gap, slope) if self.cuts else ():
            with self.search.attempt():
                return replace(self, cuts=self.cuts - 1)._cut(context, claim, point)
        raise Rejected("no derivative settles it")

    def _cut(self, context: Context, claim: Claim, point: sp.Expr) -> Fact:
        def method(case: Context, goal: Claim) -> Fact:
            if case.assumptions[-1].relation == "=":
                return self.search.prove(case, goal)
            with self.search.attempt():
                return self.prove(case, goal)
            return self.search.routine(case, goal)

        return in_cases(context, claim, self.x - point, method)

    def easily_or_so(self, context: Context, claim: Claim) -> Fact:
        try:
            return self.search.routine(context, claim)
        except Rejected as error:
            if self.order == 0 or isinstance(error, Implausible):
                raise
        # The claim itself is no measure, since a first derivative often has more terms.
        if self.sizes[2:] and self._size(context, claim) >= self.sizes[-2]:
            raise Rejected("the derivatives grow no simpler")
        return self.prove(context, claim)

    def _size(self, context: Context, claim: Claim) -> tuple[int, int]:
        """How many kinds of term the gap has, and their highest degree."""
        top = (reasoner := context.reasoner()).normal(gap_of(claim)).top
        moving = {index for index in top.atoms if self.x in reasoner.atoms[index].variables}
        kinds = {tuple(each for each in term if each[0] in moving) for term in top.terms}
        return len(kinds), max((top.degrees[index] for index in moving), default=0)

    def _ends(self, context: Context) -> Iterator[tuple[sp.Expr, int]]:
        """The bounds on the variable, each with the side (1 for above) on which it lies."""
        reasoner, x = context.reasoner(), self.x
        bounds = list(filter(reasoner.is_defined, bounds_on(context, x)))
        for side in (1, -1):
            found = [b for b in bounds if reasoner.sign_of(side * (x - b)) in ({1}, {0, 1})]
            yield from ((end, side) for end in dict.fromkeys(found or [-side * sp.oo]))

    def _turning_points(self, context: Context, gap: sp.Expr, slope: sp.Expr) -> Iterator[sp.Expr]:
        reasoner, x = context.reasoner(), self.x
        roots = []
        for factor in sp.Mul.make_args(slope):
            with suppress(*FAILURES):
                if factor.is_Add and all(term.has(sp.log) for term in factor.args):
                    factor = reasoner.ratio((reasoner.exp(reasoner.normal(factor)) - 1).top).expr
                roots += [inverse(factor, x, sp.S.Zero)] if x in free(factor) else []
        usual = sp.S.Zero, sp.S.One, sp.S.Half, *sorted(free(gap) - {x}, key=str)
        for point in dict.fromkeys([*roots, *usual]):
            if reasoner.is_defined(point) and {-1, 1} <= reasoner.sign_of(x - point):
                touching = reasoner.inside([], [equal(x, point)])
                if point in roots or touching.holds(equal(gap, 0)):
                    yield point

    def _from_end(
        self, context: Context, claim: Claim, end: sp.Expr, side: int, relation: str
    ) -> Fact:
        """The gap at x is its limit at an end, plus or minus the integral of its slope between.

        The slope must stand in `relation` to 0.
        """
        search, x, gap = self.search, self.x, gap_of(claim)
        moving = plain(gap, {x: (t := new_variable("t", context, gap, end))})
        start = search.value(context, Limit(moving, (t, end, "above" if side > 0 else "below")))
        ends = (end, x)[::side]
        order = self.order - 1 if start.claim.right == 0 else min(self.order - 1, 1)
        begins = search.routine(context, Claim(start.claim.right, WEAK[claim.relation]))
        inner = under(context, over(sp.Integral, 1, t, *ends))
        for bound, way in self._ends(context):
            # Spelt out, since the kernel's linear arithmetic has only rational coefficients.
            nearest = end if way == side else x
            with suppress(Rejected):
                if bound not in (*INFINITIES, end) and nearest not in INFINITIES:
                    distance = inert(sp.Add, way * (t - nearest), way * (nearest - bound))
                    inner = inner.using(kernel.deduce(inner, Claim(distance, ">")))
        slope = tidy(reasoner := inner.reasoner(), reasoner.derivative(moving, t))
        sizes = *self.sizes, self._size(context, claim)
        rising = _Along(search, t, order, min(self.cuts, 1), sizes)._signed(inner, slope, relation)
        node = over(sp.Integral, slope, t, *ends)
        area = by_primitive(search, context, node, moving, *inner.facts)
        sign = kernel.termwise(context.using(area), Claim(node, relation), rising)
        rest = inert(sp.Add, claim.right, inert(sp.Mul, sp.Integer(side), node), start.claim.right)
        return by_way_of(context, claim, rest, [area], [sign, begins])

    def _signed(self, context: Context, slope: sp.Expr, relation: str) -> Fact:
        """The sign of a product, from that of its one doubtful factor."""
        reasoner, factors = context.reasoner(), sp.Mul.make_args(slope)
        settled = ({1}, {-1}, {0, 1}, {0, -1}) if 0 in SIGNS[relation] else ({1}, {-1})
        doubtful = [f for f in factors if reasoner.evident_sign(reasoner.normal(f)) not in settled]
        if len(doubtful) > 1:
            doubtful = [f for f in doubtful if reasoner.sign_of(f) not in settled]
        if relation == "=" or len(doubtful) != 1:
            return self.easily_or_so(context, Claim(slope, relation))
        core = self._with_a_term_alone(reasoner, doubtful[0])
        weight = slope / core
        goal = Claim(core, MIRRORED[relation] if -1 in reasoner.sign_of(weight) else relation)
        sign = self.easily_or_so(context, goal)
        return by_way_of(context, Claim(slope, relation), inert(sp.Mul, weight, core), [], [sign])

    def _with_a_term_alone(self, reasoner: Reasoner, expr: sp.Expr) -> sp.Expr:
        """`expr` over a weight, such that the next derivative removes a logarithm or a term."""
        moving = [t for t in subterms(expr) if self.x in free(t)]
        weight = sp.S.One
        if logarithm := next((t for t in moving if type(t) is sp.log), None):
            with suppress(Rejected):
                weight, _ = line(plain(expr, {logarithm: (mark := sp.Dummy(real=True))}), mark)
        elif any(t.is_Pow and self.x in free(t.base) and free(t.exp) for t in moving):
            weight = sp.Add(*(t for t in sp.Add.make_args(expr) if is_polynomial_in(t, self.x)))
        is_useful = self.x in free(weight) and reasoner.sign_of(weight) in ({1}, {-1})
        return expr / weight if is_useful else expr
