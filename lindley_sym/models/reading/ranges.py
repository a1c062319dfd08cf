"""The ranges that a model's distributions leave to its variables, and what holds within them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations, islice

import sympy as sp

from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim, Context, Rejected, Unshown, equal
from lindley_sym.kernel.algebra import tends_to
from lindley_sym.models.bayes.squares import signed, strict_sign
from lindley_sym.models.reading.specification import Ranges, in_ranges
from lindley_sym.symbolic.claims import INTEGER, MIRRORED
from lindley_sym.symbolic.guesses import evaluated
from lindley_sym.symbolic.literal import difference, inert
from lindley_sym.symbolic.notation import Approach, Each, Element
from lindley_sym.symbolic.terms import INFINITIES, free, literally
from lindley_sym.syntax.writing import typed
from lindley_sym.tactics.guessing.algebra import plain
from lindley_sym.tactics.guessing.equations import inverse
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.sampling.assumptions import KINDS, Assumptions, Range
from lindley_sym.tactics.sampling.points import Point, Sampler, holds_at, sign_at

_POINTS = 24
_USUAL = (KINDS["positive"], Range(-sp.S.One, sp.S.One), Range(sp.S.Zero, sp.S.One))


def meeting(
    known: Assumptions,
    needs: Sequence[Claim],
    parameters: Collection[sp.Symbol],
    within: Iterable[Claim] = (),
) -> Assumptions:
    """`known`, narrowed until it gives the `needs`. `within` is the range of a sample's index."""
    within = tuple(within)

    def gives(narrower: Assumptions, need: Claim) -> bool:
        reasoner = narrower.context.assume(*within).reasoner()
        return reasoner.holds(need) and not reasoner.is_absurd()

    def is_widest(narrower: Assumptions, need: Claim) -> bool:
        """Whether the need fails at each new end of a parameter's range, and beyond it."""
        for x in parameters:
            old, new = known.ranges[x], narrower.ranges[x]
            for end, side, beyond in (
                (new.low, "above", Range(old.low, new.low)),
                (new.high, "below", Range(new.high, old.high)),
            ):
                if end not in (old.low, old.high) and (
                    _has_point(_loosened(narrower, known, parameters).declaring(x, beyond), needs)
                    or gives(narrower.declaring(x, beyond), need)
                    or not _gives_out(narrower.context.assume(*within), need, (x, end, side))
                ):
                    return False
        return True

    for need in needs:
        if not gives(known, need):
            options = _narrowings(known, need, parameters)
            widest = (each for each in options if gives(each, need) and is_widest(each, need))
            if (found := next(widest, None)) is None:
                raise InputError(
                    f"the distribution needs {_written(need)}, which the assumptions do not show: "
                    "give ranges under [assume]"
                )
            known = found
    return known


def _loosened(
    narrower: Assumptions, known: Assumptions, parameters: Collection[sp.Symbol]
) -> Assumptions:
    """With every parameter's earlier range: ab > 0 also holds where both are negative."""
    return replace(narrower, ranges={**narrower.ranges, **{x: known.ranges[x] for x in parameters}})


def _has_point(known: Assumptions, needs: Sequence[Claim]) -> bool:
    """Whether one is found that meets every need, as a = −1 does for 2 + 1/a > 0.

    All the elements of a list have one value there.
    """

    def flat(side: sp.Expr) -> sp.Expr:
        if type(side) in (Element, Each):
            return side.base
        return inert(type(side), *map(flat, side.args)) if side.has(Element) else side

    def holds(need: Claim, point: Point) -> bool:
        is_value = need.relation == "="
        return sign_at(need.left, point) is not None if is_value else holds_at(need, point)

    needs = [need.with_each_side(flat) for need in needs]
    wanted = frozenset().union(*map(free, needs))
    # What has no range is the index of a sample.
    ranges = dict.fromkeys(wanted, KINDS["positive integer"]) | dict(known.ranges)
    conditions = tuple(claim.with_each_side(flat) for claim in known.conditions)
    sampler = Sampler(Assumptions(ranges, conditions).about(wanted))
    points = chain(*(islice(kind, _POINTS) for kind in (sampler.ordinary(), sampler.special())))
    return any(all(holds(need, point) for need in needs) for point in points)


def _gives_out(context: Context, need: Claim, approach: Approach) -> bool:
    with suppress(Rejected):
        size = tends_to(context.without([approach[0]]).reasoner(), need.left, approach)
        return size in INFINITIES or size.is_zero
    return False


def _written(need: Claim) -> str:
    side = typed(evaluated(need.left))
    said = {INTEGER: "to be an integer", "=": "to have a value"}
    return f"{side} {said.get(need.relation) or f'{need.relation} {need.right}'}"


def _narrowings(
    known: Assumptions, need: Claim, parameters: Collection[sp.Symbol]
) -> Iterator[Assumptions]:
    """Guesses: one new bound, then the usual ranges, then a condition on the constants."""
    unknown = [x for x in parameters if x in free(need)]
    subject = need.left.base if type(need.left) is Element else need.left
    if not unknown and subject in known.ranges and not free(need.right):
        yield _with(known, subject, need)
    if need.relation == INTEGER:
        return
    gap = evaluated(difference(*(_lacking(known, need) if need.relation == "=" else need).sides))
    if len(unknown) == 1 and unknown[0] in free(gap) and not gap.has(Element):
        with suppress(Rejected):
            root = inverse(gap, unknown[0], sp.S.Zero)
            if root.is_finite is not False:
                for relation in "><":
                    yield _with(known, unknown[0], Claim(unknown[0], relation, root))
    constants = [x for x in known.ranges if x in free(need) and x not in unknown]
    loose = [x for x in (*unknown, *constants) if known.ranges[x].low in INFINITIES]
    for usual in _USUAL:
        for size in range(1, min(len(loose), 3) + 1):
            for chosen in combinations(loose, size):
                narrower = known
                for x in chosen:
                    for claim in usual.claims(x):
                        narrower = _with(narrower, x, claim)
                yield narrower
    if not unknown and not gap.has(Element):
        yield known.given(need)


def _lacking(known: Assumptions, need: Claim) -> Claim:
    """What a formula needs in order to have a value."""
    try:
        known.context.reasoner().require(need)
    except Unshown as error:
        return error.condition
    return need


def _with(known: Assumptions, x: sp.Symbol, claim: Claim) -> Assumptions:
    """`known` with one more claim on x. A bound replaces a wider one, or else stands beside it."""
    old = known.ranges[x]
    if narrower := old.narrowed(claim):
        return known.declaring(x, narrower)
    rising = claim.relation.startswith(">")
    wider = Claim(claim.right, ">=" if rising else "<=", old.low if rising else old.high)
    if known.context.reasoner().holds(wider):
        opened = replace(old, low=-sp.oo) if rising else replace(old, high=sp.oo)
        return known.declaring(x, opened.narrowed(claim) or old)
    return known.given(Claim(Each(x) if x in known.lists else x, claim.relation, claim.right))


def adopted(context: Context, formula: sp.Expr) -> sp.Expr:
    """The tidy form of what the user wrote, if the kernel shows it to be defined and equal."""
    with suppress(Rejected, InputError):
        guess = signed(context.reasoner(), plain(formula))
        if guess == formula or context.reasoner().holds(Claim(formula, "=", guess)):
            return guess
    return formula


def stretch_of(context: Context, function: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The factor by which a density of `function` becomes one of x."""
    reasoner = context.reasoner()
    with suppress(Rejected):
        slope = tidy(reasoner, reasoner.derivative(function, x))
        if sign := strict_sign(reasoner, slope):
            return sign * slope
    raise InputError(f"{typed(function)} is not shown to rise or fall over the range of {x}")


def solved(constants: Context, ranges: Ranges, claim: Claim) -> Claim:
    """The same hypothesis about the first parameter on its left: σ² ≤ v becomes σ ≤ √v."""
    context = constants.assume(*in_ranges(ranges))
    left, right = (adopted(context, side) for side in claim.sides)
    x, reasoner = next(x for x in ranges if x in free(claim.left)), context.reasoner()
    if x not in free(right):
        if left == x:
            return Claim(x, claim.relation, right)
        with suppress(Rejected):
            cut, sign = inverse(left, x, right), strict_sign(reasoner, reasoner.derivative(left, x))
            if sign and reasoner.holds(equal(literally(left, {x: cut}), right)):
                relation = claim.relation if sign == 1 else MIRRORED[claim.relation]
                return Claim(x, relation, plain(cut))
    raise InputError(f"{typed(left)} {claim.relation} {typed(right)} could not be solved for {x}")
