"""How a claim fares at generic points, under each ordinary reading of its variables."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum
from itertools import groupby, islice
from typing import NamedTuple

import sympy as sp
from flint import arb
from sympy.core.function import AppliedUndef

from lindley_sym.engine.check.refutation.counterexamples import closed_form
from lindley_sym.engine.documents.reading.declared import Declared
from lindley_sym.engine.documents.reading.statements import stem
from lindley_sym.errors import InputError, Undecided
from lindley_sym.numerics.compiler import using
from lindley_sym.numerics.evaluate import compiled
from lindley_sym.numerics.program import OutOfTime, check_time
from lindley_sym.symbolic.claims import SIGNS, Claim
from lindley_sym.symbolic.notation import Element
from lindley_sym.symbolic.terms import DISCRETE, free, nodes
from lindley_sym.symbolic.vocabulary import Undefined
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.sampling.assumptions import Assumptions, Range
from lindley_sym.tactics.sampling.instances import instances
from lindley_sym.tactics.sampling.points import Point, Sampler
from lindley_sym.tactics.sampling.writing_out import Instance
from lindley_sym.tails.precision import working_precision

_R = sp.Rational
SMALL, LARGE = Range(_R(1, 20), _R(19, 20)), Range(_R(11, 10), _R(39, 10))
POSITIVE, SIGNED = Range(_R(1, 20), _R(4)), Range(_R(-3), _R(3))
NEGATIVE = Range(_R(-3), _R(-1, 20))
WHOLE = Range(_R(2), _R(9), True, True, whole=True)
_SHARES = ("p", "q", "r", "t", "x", "theta", "pi", "rho")
SIZES = ("n", "N", "m", "nu", "df")
_BITS, _TIGHT_BITS = 80, 40
_POINT_SECONDS = 0.5
# A reading gets only one point if that takes this long.
_SLOW_SECONDS = 0.08


class Result(Enum):
    HOLDS = "holds"
    FAILS = "fails"
    UNDEFINED = "undefined"
    UNKNOWN = "unknown"


class Reading(NamedTuple):
    range_of: Callable[[str], Range]
    points: int


def _by_letter(name: str) -> Range:
    if stem(name) in _SHARES:
        return Range(_R(1, 20), _R(9, 20))
    return Range(_R(8), _R(15)) if stem(name) in SIZES else LARGE


READINGS = (
    Reading(_by_letter, 1),
    Reading(lambda _: SMALL, 2),
    Reading(lambda _: LARGE, 2),
    Reading(lambda _: POSITIVE, 4),
    Reading(lambda _: WHOLE, 3),
    Reading(lambda _: NEGATIVE, 1),
    Reading(lambda _: SIGNED, 6),
)


def lists_in(claim: Claim) -> frozenset[sp.Symbol]:
    return frozenset(part.base for part in parts_of(claim) if isinstance(part, Element))


def parts_of(claim: Claim) -> list[sp.Expr]:
    return list(nodes(sp.Tuple(*claim.sides)))


def counts_in(claim: Claim) -> frozenset[sp.Symbol]:
    """The variables that must be whole: indices, the ends of sums, and sizes."""
    whole = [part.indices for part in parts_of(claim) if isinstance(part, Element)]
    whole += [part.args[1][1:] for part in parts_of(claim) if type(part) in DISCRETE]
    whole += [sp.Tuple(*part.shape) for part in parts_of(claim) if part.is_Matrix]
    return free(claim) & frozenset().union(*(free(each) for group in whole for each in group))


def likely_counts_in(claim: Claim) -> frozenset[sp.Symbol]:
    """With those that a reader would take to be whole: n, and the variables of a factorial."""
    counted = (part for part in parts_of(claim) if isinstance(part, sp.factorial | sp.binomial))
    usual = {x for x in free(claim) if stem(x.name) in SIZES[:3]}
    return counts_in(claim).union(usual, *(free(part) & free(claim) for part in counted))


def cases_of(claim: Claim, assumptions: Assumptions) -> Iterator[Instance]:
    """The claim at small sizes. No condition on an arbitrary function can be kept."""
    plain = (each for each in assumptions.conditions if not each.left.has(AppliedUndef))
    return instances(replace(assumptions, conditions=tuple(plain)), claim, generic=True)


def results(claim: Claim, assumptions: Assumptions, count: int) -> Iterator[Result]:
    """At so many random points. Lists have three elements, since two hide too much."""
    cases = cases_of(claim, assumptions)
    if claim.left.is_Matrix:
        entries = list(next(groupby(cases, lambda each: (each.sizes, each.formulas)), ((), ()))[1])
    else:
        entries = list(islice(cases, 2))[-1:]
    if not entries:
        yield Result.UNKNOWN
        return
    samplers = [(each.claim, _points(each.assumptions)) for each in entries]
    for _ in range(count):
        slow = time.process_time() + _SLOW_SECONDS
        found = {_at(each, next(points, None)) for each, points in samplers}
        order = Result.UNDEFINED, Result.FAILS, Result.UNKNOWN, Result.HOLDS
        result = next(result for result in order if result in found)
        yield result
        if result is Result.UNKNOWN or (
            result is not Result.UNDEFINED and time.process_time() > slow
        ):
            return


def _points(assumptions: Assumptions) -> Iterator[Point]:
    sampler = Sampler(assumptions, patience=40)
    is_bounded = all(r.low.is_finite and r.high.is_finite for r in assumptions.ranges.values())
    return sampler.scattered() if is_bounded else sampler.ordinary()


def _at(claim: Claim, point: Point | None) -> Result:
    if point is None:
        return Result.UNDEFINED
    try:
        with share(_POINT_SECONDS), using(closed_form), working_precision(_BITS):
            left, right = (arb(compiled(side).enclose(point)[0]) for side in claim.sides)
            gap = left - right
            is_tight = gap.rad() < (1 + abs(left)) * arb(2) ** -_TIGHT_BITS
    except Undefined:
        return Result.UNDEFINED
    except OutOfTime:
        check_time()
        return Result.UNKNOWN
    except (InputError, Undecided):
        return Result.UNKNOWN
    if not gap.is_finite() or (gap.contains(0) and not is_tight):
        return Result.UNKNOWN
    sign = int(gap > 0) - int(gap < 0)
    return Result.HOLDS if sign in SIGNS[claim.relation] else Result.FAILS


class Trials:
    """Whatever the reading, a variable keeps to what the user has declared of it."""

    def __init__(self, declared: Declared) -> None:
        self.declared = declared
        self._glances: dict[Claim, Result] = {}

    def assumed(self, claim: Claim, range_of: Callable[[sp.Symbol], Range]) -> Assumptions:
        """A range for each variable: its declared one, if it has one."""
        variables, lists, ranges = free(claim), lists_in(claim), {}
        for x in sorted(variables, key=str):
            own = self.declared.ranges.get(x.name)
            ranges[x] = own if own and free(own.low) | free(own.high) <= variables else range_of(x)
        conditions = (each for each in self.declared.conditions if free(each) <= variables - lists)
        return Assumptions(ranges, tuple(conditions), lists)

    def _under(self, claim: Claim, reading: Reading) -> Assumptions:
        counts = counts_in(claim)
        return self.assumed(claim, lambda x: WHOLE if x in counts else reading.range_of(x.name))

    def _results(self, claim: Claim, reading: Reading) -> Iterator[Result]:
        return results(claim, self._under(claim, reading), reading.points)

    def glance(self, claim: Claim) -> Result:
        """The result at the first point where both sides have a value."""
        if claim not in self._glances:
            found = (result for reading in READINGS for result in self._results(claim, reading))
            defined = (result for result in found if result is not Result.UNDEFINED)
            self._glances[claim] = next(defined, Result.UNDEFINED)
        return self._glances[claim]

    def holds(self, claim: Claim) -> bool:
        return self.glance(claim) is Result.HOLDS

    def failure(self, claim: Claim) -> tuple[Assumptions, Point, Point] | None:
        """A reading, the sizes of the lists, and a point at which the claim fails."""
        for reading in READINGS:
            assumptions = self._under(claim, reading)
            for case in list(islice(cases_of(claim, assumptions), 2))[-1:]:
                for point in islice(_points(case.assumptions), reading.points):
                    if _at(case.claim, point) is Result.FAILS:
                        return assumptions, case.sizes, point
        return None

    def always_holds(self, claim: Claim) -> bool:
        """At the points of the readings in positive numbers."""
        found = {r for each in READINGS[:4] for r in self._results(claim, each._replace(points=4))}
        return Result.HOLDS in found and Result.FAILS not in found

    def holds_somewhere(self, claim: Claim) -> bool:
        """Whether some reading makes it true. Whole numbers often coincide, so all must agree."""
        for reading in READINGS:
            found = list(self._results(claim, reading))
            is_chance = reading.range_of("") is WHOLE and Result.FAILS in found
            if Result.HOLDS in found and not is_chance:
                return True
        return False
