"""The limit of a quantity: through its closed form, or else by dominated convergence."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import sympy as sp

from lindley_sym import kernel
from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal, integer
from lindley_sym.kernel.algebra import Ratio, require_eventually, tends_to
from lindley_sym.models.bayes.areas import area, rescaled, share_of
from lindley_sym.models.bayes.families import kernel_of, shape_of
from lindley_sym.models.bayes.squares import constant_and_kernel
from lindley_sym.models.bayes.working import is_about_lists, plain_conditions
from lindley_sym.models.limits.weights import dominated, flattening, knowing_positive
from lindley_sym.models.quantities import applied
from lindley_sym.render.chains import Proof
from lindley_sym.symbolic.notation import Approach, Element, Limit
from lindley_sym.symbolic.terms import INFINITIES, free, fresh, range_of, with_body
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.groundwork.single_rules import limit, under
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.steps import show

Boundary = tuple[Approach, ...]


class Share(NamedTuple):
    """A probability is the integral `part` over `whole`: by definition, or by the `links`."""

    name: sp.Expr
    part: sp.Expr
    whole: sp.Expr
    links: tuple[Fact, ...] = ()


class Reference(NamedTuple):
    """The two integrals of a density that the integrand is `ratio` times, but for a constant."""

    areas: tuple[Fact, Fact]
    ratio: sp.Expr


def approach_to(assumed: Iterable[Claim], x: sp.Symbol, point: sp.Expr) -> Approach:
    """From the side that the bounds on x allow."""
    claims = tuple(claim for claim in assumed if claim.left == x and not is_about_lists(claim))
    reasoner, whole = Context(claims).reasoner(), integer(x) in claims
    if point in INFINITIES:
        side = "integers" if whole else "below" if point is sp.oo else "above"
    elif whole:
        raise InputError(f"{x} is an integer, and can tend only to infinity")
    else:
        sides = {"above": ">=", "below": "<="}
        side = next((s for s in sides if reasoner.holds(Claim(x, sides[s], point))), "both")
    for claim in (c for c in claims if c.right.is_number):
        try:
            require_eventually(Context().reasoner(), claim, (x, point, side))
        except Rejected:
            raise InputError(f"{x} cannot tend to {point}, since {claim}") from None
    return x, point, side


def in_the_limit(context: Context, formula: sp.Expr, boundary: Sequence[Approach]) -> sp.Expr:
    for approach in boundary:
        reasoner = (context := context.without([approach[0]])).reasoner()
        value = tends_to(reasoner, formula, approach)
        if not isinstance(value, Ratio):
            raise Rejected(f"{formula} grows without bound")
        formula = tidy(reasoner, value)
    return formula


def stages_of(boundary: Boundary, jointly: bool) -> tuple[Boundary, ...]:
    """The limits from the innermost out. The kernel takes a joint limit only at a finite point."""
    finite = tuple(a for a in boundary if jointly and a[1] not in INFINITIES)
    return *((a,) for a in boundary if a not in finite), *[finite] * bool(finite)


def limit_of(
    claims: Sequence[Claim],
    boundary: Boundary,
    closed_form: Callable[[Argument, tuple[Claim, ...]], Fact] | None,
    share: Share | None = None,
    reference: Reference | None = None,
) -> Proof:
    """A proof whose result is the limit, under the `claims`.

    `closed_form` is given that proof and the claims on what moves, and gives the closed form.
    """
    moving = {approach[0] for approach in boundary}
    claims = plain_conditions(claims)
    fixed = [claim for claim in claims if moving.isdisjoint(free(claim))]
    near = tuple(claim for claim in claims if claim not in fixed)

    def by_closed_form(proof: Argument, stages: tuple[Boundary, ...]) -> Fact:
        if closed_form is None:
            raise Rejected("the quantity has no closed form")
        return in_stages(proof, closed_form(proof, near), stages)

    orders = list(dict.fromkeys(stages_of(boundary, jointly) for jointly in (True, False)))
    methods = [partial(by_closed_form, stages=stages) for stages in orders]
    if share:
        dominating = partial(_by_domination, share, near, orders[0], reference)
        # An integrand without a name seldom has a closed form, and the search for one is slow.
        is_named = shape_of(Context(tuple(claims)), share.whole).family
        methods.insert(len(methods) if is_named else 0, dominating)
    failures = []
    for method in methods:
        try:
            fact = method(proof := Argument("", fixed))
            return proof.proves(fact)
        except Rejected as error:
            failures.append(error)
    raise failures[0]


def in_stages(proof: Argument, fact: Fact, stages: Sequence[Boundary]) -> Fact:
    """Take the limits of the closed form that `fact` gives."""
    for place, stage in enumerate(stages):
        gone = {approach[0] for approach in stage}
        given = [c for c in fact.assumptions if gone.isdisjoint(free(c))]
        light = [c for c in given if fact.claim.right.has(Element) or not is_about_lists(c)]
        value = limit(proof.context.assume(*light), Limit(fact.claim.right, *stage))
        start, known = Limit(fact.claim.left, *stage), proof.context.assume(*given).using(value)
        same = kernel.termwise(known, equal(start, value.claim.left), fact)
        reason = "continuity" if value.rule == "continuity" else "the limit"
        fact = (
            proof.calc("And the next." if place else "Now take the limit.", start, given)
            .eq(value.claim.left, "the line above", same)
            .eq(value.claim.right, reason, value)
            .qed()
        )
    return fact


def _flattened(
    context: Context, share: Share, moves: Boundary, near: tuple[Claim, ...]
) -> tuple[Reference, tuple[Claim, ...], sp.Expr]:
    """The integrand's own limit as the reference, with its conditions and its probability."""
    body = kernel_of(context.assume(*near), share.whole)
    fixed, varying = constant_and_kernel(body, [approach[0] for approach in moves])
    inside = under(context, share.whole)
    for scaled in _rescalings(varying, moves):
        with suppress(Rejected):
            if (plainer := in_the_limit(inside, scaled, moves)) != 0:
                break
    else:
        raise Rejected("the prior was not shown to flatten")
    kept = kernel_of(context, with_body(share.whole, fixed * plainer))
    nodes = [with_body(node, kept) for node in (share.part, share.whole)]
    shape = shape_of(context, nodes[1])
    context = context.assume(*shape.conditions)
    part, whole = (area(context, node, shape) for node in nodes)
    reference = Reference((part, whole), varying / plainer)
    return reference, shape.conditions, share_of(context, shape, part, whole)


def _rescalings(formula: sp.Expr, moves: Boundary) -> list[sp.Expr]:
    return [formula * moves[0][0] ** power for power in (0, 2, 1, -1, -2)]


def _by_domination(
    share: Share,
    near: tuple[Claim, ...],
    stages: tuple[Boundary, ...],
    reference: Reference | None,
    proof: Argument,
) -> Fact:
    """In the first stage a dominated weight flattens, and leaves integrals that are known."""
    (moves, *later), (joint, x, _, _) = stages, range_of(share.whole)
    moving = {approach[0] for approach in moves}
    context = proof.context.assume(*(c for c in near if moving.isdisjoint(free(c))))
    near = tuple(claim for claim in near if claim not in context.assumptions)
    if reference is None or later:
        reference, conditions, value = _flattened(context, share, moves, near)
        context = context.assume(*conditions)
    else:
        value = reference.areas[0].claim.right
    whole = reference.areas[1].claim.left
    inside = under(context, whole)
    formula = _weight(inside, reference.ratio, x, moves)
    weight = applied(formula, fresh("w", share.name), x)
    bounded = dominated(context, whole, weight, moves, near)
    near = tuple(claim for claim in bounded.assumptions if claim not in inside.assumptions)
    weighted = flattening(proof, context, reference.areas, bounded, moves, near)

    ratio, mass = weighted.ratio.claim, weighted.exist[1].claim.left
    close = knowing_positive(context.assume(*near).using(*weighted.exist), mass)
    facts = *rescaled(close, joint, *weighted.exist), *share.links
    of_data = [c for link in share.links for c in link.assumptions if is_about_lists(c)]
    pointwise = show(close.assume(*of_data), equal(share.name, ratio.left.body), *facts)
    start, known = Limit(share.name, *moves), context.using(*weighted.limits, weighted.ratio)
    same = kernel.termwise(known.assume(*of_data), equal(start, ratio.left), pointwise)
    reached = show(known, equal(ratio.left, value))
    prose = "The posterior probability is the ratio of these integrals."
    fact = (
        proof.calc(prose, start, (*context.assumptions, *of_data))
        .eq(ratio.left, "the constants cancel", same)
        .eq(value, "the two limits above", reached)
        .qed()
    )
    return in_stages(proof, fact, later)


def _weight(context: Context, ratio: sp.Expr, x: sp.Symbol, moves: Boundary) -> sp.Expr:
    """A multiple of the `ratio` of two priors that tends to a positive number."""
    for weight in _rescalings(constant_and_kernel(sp.powsimp(ratio), [x])[1], moves):
        with suppress(Rejected):
            if (level := in_the_limit(context, weight, moves)).is_number and level.is_positive:
                return weight
    raise Rejected("the prior was not shown to be a bounded weight times the matching one")
