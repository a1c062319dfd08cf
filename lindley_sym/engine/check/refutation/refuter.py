"""The hunt for a counterexample: which points to try, in which order, and for how long."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice

import sympy as sp

from lindley_sym import kernel
from lindley_sym.engine.check.refutation.counterexamples import (
    Counterexample,
    Judge,
    closed_form,
    require_agreement,
)
from lindley_sym.errors import Undecided
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.kernel.algebra import require_eventually
from lindley_sym.numerics.compiler import using
from lindley_sym.numerics.exact.derivatives import differentiate
from lindley_sym.numerics.program import OutOfTime, check_time
from lindley_sym.symbolic.claims import SIGNS
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.literal import difference, inert
from lindley_sym.symbolic.notation import Approach, Limit
from lindley_sym.symbolic.terms import BINDERS, INFINITIES, free, instance, nodes
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.groundwork.prover import FAILURES
from lindley_sym.tactics.guessing.algebra import plain
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.sampling.assumptions import Assumptions, variables_of
from lindley_sym.tactics.sampling.instances import instances
from lindley_sym.tactics.sampling.points import Point, Sampler
from lindley_sym.tactics.sampling.writing_out import has_arbitrary

# Bits of precision, for plain formulas and for those that need quadrature: at an ordinary point,
# at one of many, and for a close look.
_BITS = {False: (128, 512), True: (80,)}
_HASTY_BITS = {False: (128, 512), True: (32,)}
_CLOSE_BITS = {False: (4_096, 40_000), True: (320,)}
Bits = Mapping[bool, tuple[int, ...]]
Trial = tuple[Judge, Point]
_RANDOM_POINTS = 300
_SLOW_POINTS = 60
_CRITICAL_FORMULAS = 20
_HUNTED_INSTANCES = 6
# Seconds for one point, unless it has had to wait or is looked at closely.
_HASTE = 0.08
_STRICT = {"<": "<", "<=": "<", ">": ">", ">=": ">", "!=": "!="}
_JUMPS = (sp.floor, sp.ceiling, sp.sign)


class Refuter:
    """A `generic` one stays at ordinary points, and counts only sides with different values."""

    def __init__(
        self, assumptions: Assumptions, claim: Claim, generic: bool, infinite_sums: bool
    ) -> None:
        self.assumptions = assumptions
        self.typed = self.claim = claim
        self.generic, self.infinite_sums = generic, infinite_sums
        self.gap: sp.Expr | None = None
        # A point at which the step holds only by convention.
        self.excused: Counterexample | None = None

    def learn(self, context: Context, values: Iterable[Fact]) -> None:
        """Use closed forms, and let whatever the two sides share cancel exactly."""
        known = {fact.claim.left: fact.claim.right for fact in values}
        known |= {x: x for x in nodes(sp.Tuple(*self.typed.sides)) if x.is_Matrix}
        self.claim = self.typed.with_each_side(lambda side: plain(side, known, inert))
        with suppress(*FAILURES):
            if not has_arbitrary(*self.claim.sides):
                reasoner, gap = context.reasoner(), difference(*self.claim.sides)
                reasoner.require_defined(gap)
                self.gap = kernel.deduce(context, equal(gap, tidy(reasoner, gap))).claim.right

    def _judges(self) -> Iterator[Judge]:
        if (room := _room_to_approach(self.assumptions, self.typed)) is None:
            return
        room += _room_to_differentiate(self.assumptions, self.claim)
        variables = variables_of(self.typed).union(*map(variables_of, room))
        assumptions = self.assumptions.given(*room).about(variables)
        # A closed form may have more elements than can be written out.
        for claim in dict.fromkeys((self.claim, self.typed)):
            case = None
            for case in instances(assumptions, claim, self.generic):
                gap = None if case.sizes else self.gap
                yield Judge(case, not self.generic, self.infinite_sums, gap)
            if case:
                return

    def vetted(self, found: Counterexample | None) -> Counterexample | None:
        """The counterexample, once the closed forms behind it are compared with what was typed."""
        if found is None:
            return None
        numbers = {x: value for x, value in found.settings.items() if not isinstance(value, list)}
        for typed, closed in zip(self.typed.sides, self.claim.sides, strict=True):
            if typed != closed:
                require_agreement(typed, closed, numbers)
        return found

    def _first(
        self, judge: Judge, points: Iterable[Point], bits: Bits, seconds: float
    ) -> Counterexample | None:
        """Raises `OutOfTime` at a point that takes more than `seconds`."""
        for point in points:
            with share(seconds), using(closed_form):
                found = judge.at(point, bits[judge.slow])
            if found and not found.conventional:
                if judge.slow and bits is _HASTY_BITS:  # Too few for the digits of a report.
                    with suppress(OutOfTime):
                        return self._first(judge, [point], _BITS, 2 * seconds) or found
                return found
            self.excused = self.excused or found
        return None

    def glance(self, seconds: float) -> Counterexample | None:
        """Try a few ordinary points for `seconds`, and briefly some others."""
        samplers = []
        for judge in self._judges():
            samplers.append((judge, sampler := Sampler(judge.instance.assumptions)))
            with suppress(OutOfTime), share(seconds):
                if found := self._first(judge, islice(sampler.ordinary(), 3), _BITS, seconds):
                    return found
        with suppress(OutOfTime), share(seconds / 5):
            for judge, sampler in samplers:
                kinds = [islice(sampler.ordinary(), 5)]
                if not self.generic:
                    kinds += islice(sampler.special(), 30), islice(sampler.scattered(), 20)
                if found := self._first(judge, chain(*kinds), _HASTY_BITS, seconds):
                    return found
        return None

    def hunt(self, doubts: Sequence[sp.Expr], seconds: float) -> Counterexample | None:
        """Try many points. Those that take long wait for the others, and then get `seconds`."""
        judges = list(islice(self._judges(), _HUNTED_INSTANCES))
        waiting = []
        for judge, point in () if self.generic else self._trials(judges, doubts):
            try:
                if found := self._first(judge, [point], _HASTY_BITS, _HASTE):
                    return found
            except OutOfTime:
                check_time()
                waiting.append((judge, [point], _HASTY_BITS, seconds))
        closely = (
            (
                judge,
                islice(Sampler(judge.instance.assumptions).ordinary(), 2),
                _CLOSE_BITS,
                math.inf,
            )
            for judge in judges
        )
        for trial in chain(closely, waiting[:_SLOW_POINTS]):
            with suppress(OutOfTime):
                if found := self._first(*trial):
                    return found
            check_time()
        return None

    def _trials(self, judges: list[Judge], doubts: Sequence[sp.Expr]) -> Iterator[Trial]:
        pairs = [(judge, Sampler(judge.instance.assumptions)) for judge in judges]
        for judge, sampler in pairs:
            critical = dict.fromkeys([*self._critical(judge), *doubts])
            usable = [f for f in critical if set() < free(f) <= set(sampler.ranges)]
            for formula in usable[: _CRITICAL_FORMULAS // len(pairs)]:
                yield from _batch(judge, sampler.near_zeros([formula]), 60)
                yield from _batch(judge, sampler.at_troughs([formula]), 10)
        for judge, sampler in pairs:
            yield from _batch(judge, sampler.special(), 2 * _RANDOM_POINTS // len(pairs))
            yield from _batch(judge, sampler.scattered(), _RANDOM_POINTS // len(pairs))

    def _critical(self, judge: Judge) -> Iterator[sp.Expr]:
        """Formulas at whose zeros something may change."""
        claim = judge.instance.claim
        typed = self.typed.sides if claim == self.claim else ()
        for side in dict.fromkeys((*typed, claim.left, claim.right)):
            yield from _delicate(side)
        with suppress(*FAILURES, Undecided):
            gap = plain(difference(claim.left, claim.right) if judge.gap is None else judge.gap)
            if claim.relation != "=" and not gap.has(*BINDERS, *INFINITIES):
                yield gap
                yield from (differentiate(gap, [(x, 1)]) for x in sorted(free(gap), key=str))


def _batch(judge: Judge, points: Iterator[Point], most: int) -> Iterator[Trial]:
    found: Iterable[Point] = islice(points, min(most, _SLOW_POINTS) if judge.slow else most)
    if judge.slow:
        found = sorted(found, key=lambda point: len(str(point)))[: _SLOW_POINTS // 4]
    return ((judge, point) for point in found)


def _delicate(node: sp.Expr) -> Iterator[sp.Expr]:
    """Denominators, arguments at the edge of a domain, and the like."""
    with suppress(*FAILURES):
        if type(node) in (sp.Sum, sp.Integral):
            body, (x, low, high) = node.args
            ends = [plain(end) for end in (low, high) if end not in INFINITIES]
            samples = [*ends, *(end + step for end in ends[:1] for step in (1, 2))] or [sp.S.Zero]
            yield from [ends[1] - ends[0]] if ends[1:] else []
            for part in _delicate(body):
                yield from (part.xreplace({x: value}) for value in samples)
            return
        if node.is_Pow and not (node.exp.is_Integer and node.exp > 0):
            yield from (plain(node.base), plain(node.exp), plain(node.exp) + 1)
        elif isinstance(node, sp.gamma | sp.factorial):
            yield from (plain(node.args[0]) + pole for pole in (0, 1))
        elif isinstance(node, sp.log | sp.Abs | sp.sign | sp.beta | Tail):
            yield from map(plain, node.args)
        elif isinstance(node, sp.tan):
            yield sp.cos(plain(node.args[0]))
        elif isinstance(node, sp.Min | sp.Max | sp.binomial):
            yield plain(node.args[0]) - plain(node.args[1])
    for part in node.args:
        yield from _delicate(part)


def _room_to_approach(assumptions: Assumptions, claim: Claim) -> list[Claim] | None:
    """Further conditions under which each limit's variable stays within what is assumed of it.

    A limit counts against a step only where its variable has that room to move.
    For a positive x that tends to a ≥ 0 from both sides, that is a > 0. None if none are known.
    """
    needed = []
    for (x, point, _), bound in _doubtful(assumptions, claim):
        jumps = bound.relation not in _STRICT or sp.Tuple(*bound.sides).has(*_JUMPS)
        if jumps or point in INFINITIES or not free(point) <= free(claim):
            return None
        # What holds strictly at the point holds near it.
        needed.append(instance(Claim(bound.left, _STRICT[bound.relation], bound.right), {x: point}))
    return needed


def _room_to_differentiate(assumptions: Assumptions, claim: Claim) -> list[Claim]:
    """Conditions that keep each derivative's variable off the ends of its range.

    At an end a reader takes the one side that there is: for x ≥ 0, |x| has the derivative 1.
    """
    slopes = (node for node in nodes(sp.Tuple(*claim.sides)) if node.is_Derivative)
    moving = {x for slope in slopes for x, _ in slope.args[1:]}
    ends = (c for c in assumptions.claims if c.relation in ("<=", ">=") and free(c) & moving)
    return [Claim(end.left, _STRICT[end.relation], end.right) for end in ends]


def _doubtful(assumptions: Assumptions, claim: Claim) -> Iterator[tuple[Approach, Claim]]:
    limits = (node for node in nodes(sp.Tuple(*claim.sides)) if type(node) is Limit)
    for approach in dict.fromkeys(each for limit in limits for each in limit.approaches):
        for bound in assumptions.claims:
            if approach[0] in free(bound) and bound.relation in SIGNS:
                try:
                    reasoner = assumptions.context.without(approach[:1]).reasoner()
                    require_eventually(reasoner, bound, approach)
                except Rejected:
                    yield approach, bound
