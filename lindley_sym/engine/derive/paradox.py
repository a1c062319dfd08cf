"""A point null: its Bayes factor, and the limits in which that grows whatever the data."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

import sympy as sp

from lindley_sym import kernel
from lindley_sym.engine.derive import numbers
from lindley_sym.engine.derive.boundaries import ends_of
from lindley_sym.engine.derive.verdicts import Progress, conditions_of, confirmed
from lindley_sym.errors import InputError, Undecided
from lindley_sym.kernel import Claim, Context, Fact, Rejected
from lindley_sym.kernel.algebra import tends_to
from lindley_sym.models.bayes.areas import area
from lindley_sym.models.bayes.families import shape_of
from lindley_sym.models.bayes.working import plain_conditions
from lindley_sym.models.frequentist.moments import laws_of
from lindley_sym.models.limits.stages import in_the_limit
from lindley_sym.models.limits.weights import ceiling_of
from lindley_sym.models.quantities import slots
from lindley_sym.models.quantity import Quantity
from lindley_sym.models.reading.specification import Specification, in_ranges, product_of
from lindley_sym.models.statistics.values import Form
from lindley_sym.render.chains import Proof
from lindley_sym.symbolic.literal import multiply
from lindley_sym.symbolic.notation import Approach, Limit, Named
from lindley_sym.symbolic.terms import (
    INFINITIES,
    free,
    instance,
    literally,
    range_of,
    subterms,
    with_body,
)
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.groundwork.single_rules import binders, under
from lindley_sym.tactics.guessing.algebra import degree, is_polynomial_in, plain
from lindley_sym.tactics.guessing.equations import inverse
from lindley_sym.tactics.guessing.families import score
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.sampling.assumptions import Assumptions
from lindley_sym.tactics.steps import show

_LIMIT_SECONDS = 8


def point_null(factor: Quantity, doubt: str) -> Iterator[Progress]:
    model = factor.reduction.model
    forms = {"bayes_factor_01": [Form.of(factor.proof.results[0])]}
    yield {
        "verdict": "undecided" if doubt else "derived",
        "reason": doubt,
        "prior": model.prior_density if model.prior else None,
        "bayes_factor_01": factor.formula,
        "formulas": numbers.Formulas(factor.reduction, forms),
        "conditions": conditions_of(model, factor.proof),
        "proofs": (confirmed(factor.proof),),
    }
    proofs, limits = list[Proof](), list[Approach]()
    for paradox in () if doubt else (_lindley, _bartlett):
        with suppress(Rejected, Undecided), share(_LIMIT_SECONDS):
            proof, approach = paradox(model, factor)
            proofs, limits = [*proofs, confirmed(proof)], [*limits, approach]
    if limits:
        yield {"verdict": "paradox", "proofs": tuple(proofs), "limit": tuple(limits)}


def _light(factor: Quantity) -> Context:
    known = Assumptions.of(plain_conditions(factor.proof.assumptions))
    return known.about({*free(factor.formula), *factor.reduction.model.sampling_symbols}).context


@lru_cache(maxsize=4)
def _least(factor: Quantity) -> Fact:
    """A closed form that the factor is at least, since the prior is at most its highest value."""
    model, context = factor.reduction.model, _light(factor)
    (node, *others), x = binders(factor.formula), model.null.left
    if others or list(model.parameters) != [x] or type(node) is not sp.Integral:
        raise Rejected("the Bayes factor has no closed form")
    context = context.without([x])
    likelihood, inside = with_body(node, factor.reduction.kernel), under(context, node)
    shape = shape_of(context, likelihood)
    context, inside = context.assume(*shape.conditions), inside.assume(*shape.conditions)
    mass, body = area(context, likelihood, shape), range_of(node).body
    prior = model.prior_density
    lines = (t for t in subterms(prior) if is_polynomial_in(t, x) and degree(t, x) == 1)
    modes = dict.fromkeys(inverse(line, x, sp.S.Zero) for line in lines)
    highest = ceiling_of(inside, prior, (plain(prior, {x: mode}) for mode in modes))
    ceiling = highest.claim.right
    scale = tidy(inside.reasoner(), body / (prior * factor.reduction.kernel)) * ceiling
    pointwise = show(inside, Claim(body, "<=", multiply(scale, factor.reduction.kernel)), highest)
    most = Claim(node, "<=", multiply(scale, likelihood))
    known = context.using(mass, below := kernel.termwise(context.using(mass), most, pointwise))
    positive = kernel.termwise(known, Claim(node, ">"), show(inside, Claim(body, ">")))
    least = plain(factor.formula, {node: scale * mass.claim.right})
    return show(known, Claim(factor.formula, ">=", least), below, positive)


def _infinite(
    setting: str,
    context: Context,
    factor: Quantity,
    held: Mapping[sp.Symbol, sp.Expr],
    approach: Approach,
    *shown: sp.Expr,
) -> tuple[Argument, Fact]:
    """A proof in the making that the factor grows without bound, with some variables `held`."""
    places = slots(len(shown))
    label = rf"\mathrm{{BF}}_{{01}}({places})", f"BF₀₁({places})", *shown
    setting = f"‹BF₀₁› is the formula of theorem {factor.proof.id}. {setting}"
    proof = Argument(setting, context.without([approach[0]]).assumptions)
    if not binders(factor.formula):
        node = Limit(Named(literally(factor.formula, held), *label), approach)
        fact = kernel.by_expansion(proof.context, node, sp.oo)
        chain = proof.calc("Expand the closed form.", node)
        return proof, chain.eq(sp.oo, "its leading term", fact).qed()
    general = _least(factor)
    claims = tuple(instance(claim, held) for claim in general.assumptions)
    bound = kernel.instantiate(Context(claims), general, dict(held))
    name = Named(bound.claim.left, *label)
    chain = proof.calc("The prior is at most its highest value.", name, claims)
    bound = chain.ge(bound.claim.right, "integration", bound).qed()
    grows = kernel.by_expansion(proof.context, Limit(bound.claim.right, approach), sp.oo)
    fact = kernel.by_comparison(proof.context.using(grows), Limit(name, approach), sp.oo, bound)
    chain = proof.calc("That bound grows without limit.", fact.claim.left)
    return proof, chain.eq(sp.oo, "comparison", fact).qed()


def _lindley(model: Specification, factor: Quantity) -> tuple[Proof, Approach]:
    """As the size grows, the tested statistic stays z null standard deviations from its mean."""
    reduction, n, x = factor.reduction, model.size, model.null.left
    if n is None or not model.data:
        raise Rejected("nothing grows")
    try:
        laws = laws_of(reduction)
    except InputError as error:
        raise Rejected(str(error)) from None
    z, at = reduction.fresh("z"), {x: model.null.right}
    nuisance = {v: interval for v, interval in model.allowed.items() if v != x}
    context = _light(factor).without(reduction.random).assume(*in_ranges(nuisance))
    reasoner = context.reasoner()
    tested = next(t for t, law in reversed(laws.items()) if x in free(law.mean))
    held = {t: tidy(reasoner, law.mean.xreplace(at)) for t, law in laws.items()}
    held[tested] += z * tidy(reasoner, sp.sqrt(laws[tested].variance.xreplace(at)))
    # A covariate's total grows with the sample, and keeps its value for one observation.
    totals = {
        t: reduction.fresh(f"v{t.name[1:]}")
        for t, definition in reduction.statistics.items()
        if t not in held and t in free(factor.formula).union(*map(free, held.values()))
        and type(definition) is sp.Sum and n in free(definition)
    }  # fmt: skip
    grown = {t: n * each for t, each in totals.items()}
    held = {t: value.xreplace(grown) for t, value in held.items()} | grown
    context = context.without(totals).assume(*(Claim(each, ">") for each in totals.values()))
    approach = model.growth()
    others = ", and the others at their null means" * (len(laws) > 1)
    setting = (
        "As the sample grows, the tested statistic is held ‹z› null standard deviations "
        f"from its null mean{others}."
    )
    setting += " A covariate's total grows in proportion." * bool(totals)
    proof, fact = _infinite(setting, context, factor, held, approach, n, z)
    id = model.theorem_id("lindley-limit")
    return proof.proves(fact, id=id, title="Lindley's paradox"), approach


def _bartlett(model: Specification, factor: Quantity) -> tuple[Proof, Approach]:
    for approach in _widenings(model):
        with suppress(Rejected):
            setting = "The data are fixed, and the prior widens."
            proof, fact = _infinite(setting, _light(factor), factor, {}, approach, approach[0])
            id = model.theorem_id("bartlett-limit")
            return proof.proves(fact, id=id, title="Bartlett's paradox"), approach
    raise Rejected("the prior was not shown to widen")


def _widenings(model: Specification) -> Iterator[Approach]:
    """The limits in which the tested parameter's prior spreads towards an infinite end.

    One that moves off, or piles up at a finite end, also sends the factor to infinity.
    """
    x = model.null.left
    own = product_of(f for f in model.prior or () if x in (*free(f.density), f.parameter))
    slope, ends = score(plain(own), x), model.parameters[x]
    context = model.constants.context.assume(*in_ranges(model.parameters))
    for h in (h for h in model.hyperparameters if h in free(own).union(*map(free, ends))):
        for approach in () if _only_shifts(slope, x, h) else ends_of(model, h):
            for end in ends:
                with suppress(Rejected):
                    if _spreads(context, x * slope, x, end, approach):
                        yield approach
                        break


def _only_shifts(slope: sp.Expr, x: sp.Symbol, h: sp.Symbol) -> bool:
    """Whether h is a location of the density that has this log-derivative."""
    along, across = slope.diff(x), slope.diff(h)
    return 0 not in (along, across) and x not in sp.cancel(across / along).free_symbols


def _spreads(
    context: Context, power: sp.Expr, x: sp.Symbol, end: sp.Expr, approach: Approach
) -> bool:
    """Whether the prior, which is locally |x| to this power, gains infinite mass at a far end."""
    power = in_the_limit(context, power, [approach])
    reasoner = context.without([approach[0]]).reasoner()
    far = end if end in INFINITIES else tends_to(reasoner, end, approach)
    if far is not sp.oo and far is not -sp.oo:
        return False
    last = in_the_limit(context, power, [(x, far, "below" if far is sp.oo else "above")])
    return reasoner.holds(Claim(last, ">", -1)) or (
        last == -1 and reasoner.holds(Claim(power, ">=", -1))
    )
