"""The p-value as a limit of posterior probabilities, as the prior tends to the matching one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product

import sympy as sp

from lindley_sym import kernel
from lindley_sym.derivations.one_sided import rescaled
from lindley_sym.derivations.quantities import named
from lindley_sym.engine.derive_exact import THEOREM, Candidate, Match, assumed, setting
from lindley_sym.engine.derive_forms import closed_posterior, posterior_of
from lindley_sym.engine.derive_guesses import Slopes, varying_part
from lindley_sym.engine.derive_model import Model
from lindley_sym.engine.derive_weights import ceiling_of, flattening
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.kernel.expansion import tends_to
from lindley_sym.kernel.ratios import Ratio
from lindley_sym.kernel.terms import INFINITIES
from lindley_sym.symbolic.notation import Approach, Limit
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.calculus import limit, under
from lindley_sym.tactics.proof import Proof
from lindley_sym.tactics.search import prove_claim
from lindley_sym.tactics.steps import show
from lindley_sym.tactics.tidy import tidy

Boundary = tuple[Approach, ...]
_MOST_HYPERPARAMETERS = 5
_TITLE = "The p-value is a limit of posterior probabilities"


def _ends(model: Model, x: sp.Symbol) -> list[Approach]:
    values = model.constants.ranges[x]
    ends = ((values.low, "above"), (values.high, "below"))
    if values.whole:
        return [(x, end, "integers") for end, _ in ends if end in INFINITIES]
    return [(x, end, side) for end, side in ends if not end.free_symbols]


def _towards(model: Model, x: sp.Symbol, value: sp.Expr) -> Approach | None:
    """The approach to a number, if the variable can come close to it."""
    values, reasoner = model.constants.ranges[x], Context().reasoner()
    if value.free_symbols or not value.is_real or values.whole:
        return None
    inside = all(reasoner.holds(Claim(value, c.relation[0], c.right)) for c in values.claims(x))
    at_end = (approach for approach in _ends(model, x) if approach[1] == value)
    return (x, value, "both") if inside else next(at_end, None)


def _in_the_limit(context: Context, formula: sp.Expr, boundary: Sequence[Approach]) -> sp.Expr:
    for approach in boundary:
        reasoner = (context := context.without([approach[0]])).reasoner()
        value = tends_to(reasoner, formula, approach)
        if not isinstance(value, Ratio):
            raise Rejected(f"{formula} grows without bound")
        formula = tidy(reasoner, value)
    return formula


def boundaries(model: Model, matching: sp.Expr) -> Iterator[Boundary]:
    """Where the prior's log-derivative tends to the matching prior's. Infinite points are first."""
    theta, context = model.test.parameter, model.constants.context.assume(*model.test.in_range)
    try:
        slopes = Slopes(context, model.prior)
        gap = tidy(slopes.reasoner, slopes.score(slopes.normal(model.prior / matching), theta))
    except Rejected:
        return
    own = [x for x in model.hyperparameters if x in gap.free_symbols][:_MOST_HYPERPARAMETERS]
    choices = product(*([None, *_ends(model, x)] for x in own))
    tried = [sorted(filter(None, c), key=lambda a: a[1] not in INFINITIES) for c in choices]
    unsolved = []
    for moves in sorted(tried, key=len):
        with suppress(Rejected):
            rest = _in_the_limit(context, gap, moves)
            if rest == 0:
                yield tuple(moves)
            else:
                unsolved.append((moves, rest))
    # What no end removes, a value inside the range may: Beta(a, b) matches at a = 0 and b = 1.
    for moves, rest in unsolved:
        unknown = [x for x in own if x in rest.free_symbols]
        terms = sp.expand(sp.numer(sp.together(rest))).as_coefficients_dict(theta).values()
        with suppress(NotImplementedError):
            for solution in sp.solve(list(terms), unknown, dict=True) if unknown else ():
                more = [_towards(model, x, value) for x, value in solution.items()]
                if all(more):
                    yield (*moves, *filter(None, more))


def _stages(boundary: Boundary, jointly: bool) -> tuple[Boundary, ...]:
    """The limits from the innermost out. The kernel takes a joint limit only at a finite point."""
    finite = tuple(a for a in boundary if jointly and a[1] not in INFINITIES)
    return *((a,) for a in boundary if a not in finite), *[finite] * bool(finite)


def prove_limit(candidate: Candidate, match: Match, boundary: Boundary) -> Proof:
    model, moving = candidate.model, {approach[0] for approach in boundary}
    claims = assumed(model, candidate.conditions, model.prior)
    fixed = [claim for claim in claims if moving.isdisjoint(claim.free_symbols)]
    near = tuple(claim for claim in claims if claim not in fixed)
    methods = [
        partial(_by_closed_form, model=model, stages=stages)
        for stages in dict.fromkeys(_stages(boundary, jointly) for jointly in (True, False))
    ]
    # A posterior without a name seldom has a closed form, and the search for one is slow.
    place = len(methods) if posterior_of(model, model.prior).family else 0
    methods.insert(place, partial(_by_domination, candidate=candidate, boundary=boundary))
    failures = []
    for method in methods:
        try:
            result = method(proof := Argument(setting(model), fixed), match, near)
        except Rejected as error:
            failures.append(error)
        else:
            return proof.proves(result, id="vague-limit", title=_TITLE)
    raise failures[0]


def _by_closed_form(
    proof: Argument,
    match: Match,
    near: tuple[Claim, ...],
    model: Model,
    stages: tuple[Boundary, ...],
) -> Fact:
    if match.p_value is None:
        raise Rejected("no closed form was found for the p-value")
    test, fact = model.test, closed_posterior(proof, model, model.prior, near)
    for place, stage in enumerate(stages, 1):
        gone = {approach[0] for approach in stage}
        given = [c for c in fact.assumptions if gone.isdisjoint(c.free_symbols)]
        context, start = proof.context.assume(*given), Limit(fact.claim.left, *stage)
        value = limit(context, Limit(fact.claim.right, *stage))
        same = kernel.termwise(context.using(value), equal(start, value.claim.left), fact)
        chain = (
            proof.calc("Now take the limit." if place == 1 else "And the next.", start, given)
            .eq(value.claim.left, "the line above", same)
            .eq(
                value.claim.right,
                "continuity" if value.rule == "continuity" else "the limit",
                value,
            )
        )
        if place == len(stages):
            same = prove_claim(context, equal(value.claim.right, match.p_value.claim.right))
            chain.eq(test.p_value, f"theorem {THEOREM}", same, match.p_value)
        fact = chain.qed()
    return fact


def _by_domination(
    proof: Argument, match: Match, near: tuple[Claim, ...], candidate: Candidate, boundary: Boundary
) -> Fact:
    """Where the prior is the matching one times a weight that is at most 1, and tends to 1."""
    model, test = candidate.model, candidate.model.test
    inside = under(proof.context, match.whole.claim.left)
    formula = _weight(inside, candidate, boundary, near)
    weight = named(formula, f"{test.fresh('w')}(#1)", test.parameter)
    bounded = ceiling_of(inside.assume(*near), weight, [sp.S.One])
    weighted = flattening(proof, (match.part, match.whole), bounded, boundary, near)
    posterior, ratio = test.posterior_probability(model.prior), weighted.ratio.claim.left
    close = proof.context.assume(*near, Claim(weighted.exist[1].claim.left, ">"))
    cancelling = rescaled(close, test, model.prior, *weighted.exist)
    pointwise = show(close, equal(posterior, ratio.body), *cancelling)
    start, known = (
        Limit(posterior, *boundary),
        proof.context.using(*weighted.limits, weighted.ratio),
    )
    same = kernel.termwise(known, equal(start, ratio), pointwise)
    return (
        proof.calc("The posterior probability is the ratio of these integrals.", start)
        .eq(ratio, "the constants cancel", same)
        .eq(test.p_value, "the two limits above", weighted.ratio)
        .qed()
    )


def _weight(
    context: Context, candidate: Candidate, boundary: Boundary, near: tuple[Claim, ...]
) -> sp.Expr:
    model, (x, _, _) = candidate.model, boundary[0]
    reasoner = context.assume(*near).reasoner()
    shape = varying_part(reasoner, model.prior / candidate.prior, model.test.parameter)
    for weight in (shape * x**power for power in (0, 2, 1, -1, -2)) if len(boundary) == 1 else ():
        with suppress(Rejected):
            if _in_the_limit(context, weight, boundary) == 1:
                return weight
    raise Rejected("the prior was not shown to be a bounded weight times the matching one")
