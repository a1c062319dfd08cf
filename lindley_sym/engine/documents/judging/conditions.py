"""A proof of a step whose variables are not declared, under conditions that are few and plain.

A proof may assume what the sides need in order to exist, and what the text or custom grants. A step
that fails without some other condition is not proved, since a reader would overlook that one.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import sympy as sp

from lindley_sym.engine.check.explicit import explicit_claim, with_existence
from lindley_sym.engine.check.inquiry import Inquiry
from lindley_sym.engine.documents.judging import trials
from lindley_sym.engine.documents.judging.domains import domain_of
from lindley_sym.engine.documents.judging.shapes import general_terms
from lindley_sym.engine.documents.judging.trials import Result
from lindley_sym.engine.documents.judging.versions import Version, Versions
from lindley_sym.engine.documents.judging.words import shown
from lindley_sym.engine.documents.reading.statements import stem
from lindley_sym.engine.documents.reading.steps import Step
from lindley_sym.errors import InputError
from lindley_sym.kernel import Fact, Rejected
from lindley_sym.symbolic.claims import POSITIVE_DEFINITE, SIGNS, Claim
from lindley_sym.symbolic.notation import Limit
from lindley_sym.symbolic.terms import BINDERS, free
from lindley_sym.syntax.names import WHOLE_LETTERS
from lindley_sym.tactics.sampling.assumptions import KINDS, Assumptions, Range
from lindley_sym.tactics.sampling.points import Sampler

_REAL, _POSITIVE, _COUNT = KINDS["real"], KINDS["positive"], KINDS["positive integer"]
_SHARE = Range(sp.S.Zero, sp.S.One)
# The bounded range in which each is tried.
_TRIED = {
    _REAL: trials.SIGNED,
    _POSITIVE: trials.POSITIVE,
    _SHARE: trials.SMALL,
    _COUNT: trials.WHOLE,
}
# These keep to custom however the text describes them.
_ALWAYS_CUSTOMARY = ("sigma", "n", "N")
_FAR_BOUNDS = 4
SOMETIMES = "it holds for some values only"


class Proved(NamedTuple):
    fact: Fact
    assumptions: Assumptions


class _Grant(NamedTuple):
    """What lets a proof rule some values out: a remark on the letter, or custom."""

    ruled_out: str
    remarks: Collection[str]
    letters: Collection[str] = ()


_WHOLE = _Grant("that is not whole", ("count", "integer"), WHOLE_LETTERS)
_BELOW_ONE = _Grant("above 1", ("probability",))
_ABOVE_ZERO = _Grant(
    "below 0",
    ("positive", "size", "probability", "count"),
    ("sigma", "s", "lambda", "n", "N", "nu"),
)
# A range, a wider one, values that only the wider one has, and what may rule those out.
_WIDER = (
    (_COUNT, _POSITIVE, trials.POSITIVE, _WHOLE),
    (_COUNT, _COUNT, Range(sp.S(-9), sp.S(-2), whole=True), _ABOVE_ZERO),
    (_SHARE, _POSITIVE, trials.LARGE, _BELOW_ONE),
    (_POSITIVE, _REAL, trials.NEGATIVE, _ABOVE_ZERO),
)
# As |x + 10| shows, a claim may first fail this much further out.
_FAR = 50


class Conditions:
    """What may be assumed of the variables of one claim."""

    def __init__(self, claim: Claim, versions: Versions, is_denial: bool = False) -> None:
        """An inequality's denial is proved for ordinary values, and not within stated bounds."""
        self.is_denial = is_denial
        self.claim, self.step, self.trials = claim, versions.step, versions.trials
        self.counts, self.likely_counts = trials.counts_in(claim), trials.likely_counts_in(claim)
        scalars, near = free(claim) - trials.lists_in(claim), self.step.near
        stated = [
            (at, each) for at, each in versions.stated_bounds if set() < free(each) <= scalars
        ]
        # The last sign that the text gave each variable. No proof may assume the opposite.
        self.signs: dict[sp.Expr, Claim] = {}
        for passage, bound in stated:
            if passage < near.stop and bound.left.is_Symbol and bound.right == 0:
                self.signs.setdefault(bound.left, bound)
        stated = [] if is_denial else stated
        # The document's own bounds, and those of them that are plainly meant for the step.
        self.near = [bound for passage, bound in stated if passage in near]
        self.bounds = list(dict.fromkeys([*self.near, *(b for _, b in stated[:_FAR_BOUNDS])]))
        self.obstacle = ""

    def proof(self, seconds: float, generous: bool = True) -> Proved | str:
        """A proof, or why there is none.

        Unless it is `generous`, nothing is assumed but that both sides are defined.
        """
        waiting, extended = self._candidates(generous), None
        for share in (2, 4, 4):
            if not (assumptions := extended or next(waiting, None)):
                break
            found, wanted = attempt(self.claim, assumptions, seconds / share)
            if isinstance(found, Proved):
                return found
            self.obstacle = found
            bounds = (each for each in wanted if each.relation in SIGNS.keys() - {"="})
            needs = [each for each in bounds if set() < free(each) <= free(self.claim)]
            more, may_add = assumptions.given(*needs), generous and self.claim.relation == "="
            extended = more if needs and may_add and self._is_possible(more) else None
        if not self.obstacle and self.trials.failure(self.claim):
            return SOMETIMES
        return self.obstacle or "no proof was found"

    def objection(self, assumptions: Assumptions) -> str:
        """Why a proof may not rest on these, or ""."""
        next(self._warranted(self._within(assumptions, self.bounds)), None)
        return self.obstacle

    def for_counterexamples(self) -> Iterator[Assumptions]:
        """The most ordinary values first."""
        wholes = dict.fromkeys((self.likely_counts, self.counts))
        for whole, values in product(wholes, (_POSITIVE, _SHARE, _REAL)):
            yield self._within(self._ranges(values, whole).given(*self.near[:1]), self.bounds)

    def _candidates(self, generous: bool) -> Iterator[Assumptions]:
        """Assumptions under which numbers bear the claim out, the likeliest to be enough first."""
        seen, doubtful = [], []
        for option in self._options() if generous else [self._everywhere(_REAL)]:
            meant = [option.given(*self.near[:1]), *map(option.given, self.signs.values())]
            if option not in seen and all(map(self._is_possible, meant)):
                seen.append(option)
                found = self._tried(option, 3)
                if found == {Result.UNKNOWN}:
                    yield _without_repeats(option)
                elif Result.FAILS in found:
                    continue
                elif Result.UNDEFINED in found:
                    doubtful.append(option)
                else:
                    yield from self._warranted(option)
        for option in doubtful:
            yield from self._warranted(option)

    def _options(self) -> Iterator[Assumptions]:
        yield self._everywhere(_POSITIVE)
        yield self._within(self._everywhere(_POSITIVE, self.likely_counts), self.bounds)
        yield self._within(self._everywhere(_REAL), (*self.signs.values(), *self.bounds))
        if self.claim.relation == "=":
            yield self._everywhere(_SHARE, self.likely_counts)
            yield self._everywhere(_COUNT)

    def _ranges(self, values: Range, whole: frozenset[sp.Symbol]) -> Assumptions:
        def range_of(x: sp.Symbol) -> Range:
            is_signed = x.name in self.step.own_remarks["signed"]
            return _COUNT if x in whole | self.counts else _REAL if is_signed else values

        return self.trials.assumed(self.claim, range_of)

    def _everywhere(self, values: Range, whole: frozenset[sp.Symbol] = frozenset()) -> Assumptions:
        return self._ranges(values, whole).given(*domain_of(self.claim))

    def _within(self, assumptions: Assumptions, bounds: Sequence[Claim]) -> Assumptions:
        """With each bound that still leaves a point, since a text may go through several cases."""
        for bound in bounds:
            if self._is_possible(assumptions.given(bound)):
                assumptions = assumptions.given(bound)
        return assumptions

    def _is_possible(self, assumptions: Assumptions) -> bool:
        """Whether some point satisfies them, so that a proof under them says something."""
        cases = trials.cases_of(self.claim, assumptions)
        samplers = (Sampler(case.assumptions, patience=40) for case in cases)
        return any(
            next(points, None) is not None
            for s in samplers
            for points in (s.ordinary(), s.scattered())
        )

    def _tried(self, assumptions: Assumptions, count: int) -> set[Result]:
        ranges = {x: _TRIED.get(values, values) for x, values in assumptions.ranges.items()}
        bounded = replace(assumptions, ranges=ranges)
        return set(trials.results(self.claim, bounded, count if ranges else 1))

    def _warranted(self, option: Assumptions) -> Iterator[Assumptions]:
        """Without each bound that the claim does not seem to need; then with them all.

        There is nothing if it needs one that nobody has granted.
        """
        relaxed = option
        for x, (narrow, wide, beyond, grant) in product(option.ranges, _WIDER):
            is_granted = self._is_granted(x, grant)
            is_settled = x.name in self.step.declared.ranges or (is_granted and narrow.whole)
            if is_settled or relaxed.ranges[x] != narrow:
                continue
            found = self._tried(relaxed.declaring(x, beyond), 2)
            if found == {Result.HOLDS} and not self.claim.left.has(*BINDERS):
                far = beyond.with_each_end(lambda end: _FAR * end)
                found |= self._tried(relaxed.declaring(x, far), 1) & {Result.FAILS}
            if found == {Result.HOLDS}:
                relaxed = relaxed.declaring(x, wide)
            elif Result.FAILS in found and not (is_granted or self.is_denial):
                failure = f"it fails for some {shown(x)} {grant.ruled_out}"
                self.obstacle = self.obstacle or f"{failure}, which the text does not rule out"
                return
        yield from map(_without_repeats, [relaxed, option][: 1 + (relaxed != option)])

    def _is_granted(self, x: sp.Symbol, grant: _Grant) -> bool:
        said = {kind for kind, names in self.step.remarks.items() if {x.name, f"{x}_i"} & names}
        # An m is a mean as often as a count.
        if x in self.counts or (x in self.likely_counts and x.name != "m"):
            said.add("count")
        is_usual = stem(x.name) in _ALWAYS_CUSTOMARY or not said & {"described", "introduced"}
        return (is_usual and stem(x.name) in grant.letters) or not said.isdisjoint(grant.remarks)


def proof_for_matrices(version: Version, versions: Versions, seconds: float) -> Proved | str:
    """At sizes of their own, or else at sizes that the step's letters give, as in det(cV) = cⁿ…"""
    found: Proved | str = ""
    step = versions.step
    forms = (
        tuple(general_terms(version.drafts, version.matrices, version.names, step, letters))
        for letters in ("", "npkmdv")
    )
    for left, right in dict.fromkeys(forms):
        claim = Claim(left, version.claim.relation, right)
        found = _for_any_matrices(claim, step, seconds)
        if isinstance(found, Proved):
            return Conditions(claim, versions).objection(found.assumptions) or found
    return found


def _for_any_matrices(claim: Claim, step: Step, seconds: float) -> Proved | str:
    """First for all that have the inverses, then for definite ones."""
    parts = trials.parts_of(claim)
    sizes = {size for part in parts if part.is_Matrix for size in part.shape if size.is_Symbol}
    scalars = sorted({x for x in free(claim) if not x.is_Matrix} | sizes, key=str)
    own = step.declared.ranges
    base = Assumptions({x: own.get(x.name, _COUNT if x in sizes else _POSITIVE) for x in scalars})
    symbols = [part for part in parts if isinstance(part, sp.MatrixSymbol)]
    base = base.given(
        *(Claim(x, POSITIVE_DEFINITE) for x in symbols if x.name in step.declared.definite)
    )
    inverted = [part.args[0] for part in reversed(parts) if isinstance(part, sp.Inverse)]
    measured = [part.args[0] for part in parts if isinstance(part, sp.Determinant)]
    regular = [Claim(sp.Determinant(matrix), "!=") for matrix in inverted]
    inside = set[sp.Expr]().union(*map(free, (*inverted, *measured)))
    definite = [Claim(x, POSITIVE_DEFINITE) for x in symbols if x in inside and x.is_square]
    for more in dict.fromkeys((tuple(regular), (*definite, *regular))):
        found, _ = attempt(
            claim, _without_repeats(base.given(*more, *domain_of(claim))), seconds / 2
        )
        if isinstance(found, Proved):
            break
    return found


def attempt(
    claim: Claim, assumptions: Assumptions, seconds: float
) -> tuple[Proved | str, list[Claim]]:
    """A proof or why there is none, and the conditions that the kernel missed."""
    try:
        made = explicit_claim(with_limits(claim, assumptions), claim)
        assumptions = with_existence(assumptions, (made.left, made.right))
        inquiry = Inquiry(assumptions, made)
        found = inquiry.prove(seconds)
    except (InputError, Rejected) as error:
        return str(error), []
    return found if isinstance(found, str) else Proved(found, assumptions), inquiry.wanted


def with_limits(claim: Claim, assumptions: Assumptions) -> Assumptions:
    """The variable of a limit is real."""
    limits = (part for part in trials.parts_of(claim) if isinstance(part, Limit))
    moving = {x: _REAL for limit in limits for x in limit.bound_symbols}
    return replace(assumptions, ranges=moving | dict(assumptions.ranges))


def _without_repeats(assumptions: Assumptions) -> Assumptions:
    kept = replace(assumptions, conditions=())
    for condition in sorted(
        assumptions.conditions, key=lambda each: len(SIGNS.get(each.relation, ()))
    ):
        with suppress(Rejected):
            if kept.context.reasoner().holds(condition):
                continue
        kept = kept.given(condition)
        x, least = condition.left, condition.right
        is_stronger = condition.relation in (">", ">=") and least.is_Rational and least > 0
        if is_stronger and kept.ranges.get(x) == _POSITIVE:
            kept = kept.declaring(x, _REAL)
    return kept
