"""The gap between the p-value and the posterior probability closes as the sample grows."""

from contextlib import suppress

import sympy as sp

from lindley_sym import kernel
from lindley_sym.derivations.one_sided import OneSidedTest
from lindley_sym.derivations.quantities import named
from lindley_sym.engine.derive_exact import THEOREM, Match, assumed, setting
from lindley_sym.engine.derive_forms import closed, closed_p_value, closed_posterior
from lindley_sym.engine.derive_guesses import solutions
from lindley_sym.engine.derive_model import Model
from lindley_sym.kernel import Claim, Context, Fact, Rejected, Unshown, equal
from lindley_sym.kernel.logic import instance
from lindley_sym.kernel.terms import range_of, substitute, subterms, with_body
from lindley_sym.symbolic.functions import BetaTail, GammaTail
from lindley_sym.symbolic.notation import Limit
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.calculus import limit
from lindley_sym.tactics.normal_limit import normal_limit
from lindley_sym.tactics.proof import Proof
from lindley_sym.tactics.steps import show
from lindley_sym.tactics.tidy import tidy

_SETTING = (
    " As the sample grows, the statistic is held at a fixed number of null standard deviations "
    "from its null mean."
)
_COUNTS = " A count cannot stay exactly there, so the limit is that of the two closed forms."
# Heavy tails have two moments only beyond some size.
_LARGE = 4


def moments(test: OneSidedTest) -> tuple[sp.Expr, sp.Expr]:
    """The null mean and variance of the statistic, by their definitions."""
    total = test.total(test.null)
    first, second = (with_body(total, test.index**power * range_of(total).body) for power in (1, 2))
    mean = named(first, "E(#1 | #2)", test.random, test.null)
    return mean, named(second - mean**2, "Var(#1 | #2)", test.random, test.null)


def _closed_moments(proof: Argument, model: Model, sized: list[Claim]) -> list[Fact]:
    mean, variance = moments(model.test)
    nodes = (
        mean.body,
        next(t for t in subterms(variance) if t.func is mean.body.func and t != mean.body),
    )
    for given in (sized, [*sized, Claim(model.size, ">", _LARGE)]):
        with suppress(Rejected):
            context = proof.context.assume(*given)
            areas = [closed(context, node) for node in nodes]
            reasoner = context.reasoner()
            first, second = (area.claim.right for area in areas)
            values = tidy(reasoner, first), tidy(reasoner, second - first**2)
            how = "summation" if model.test.discrete else "integration"
            return [
                proof.calc(prose, moment, given).eq(value, how, *areas).qed()
                for prose, moment, value in zip(
                    ("The null mean is", "and the null variance is"),
                    (mean, variance),
                    values,
                    strict=True,
                )
            ]
    raise Rejected("no closed forms were found for the null mean and variance")


def prove_asymptotic(model: Model, match: Match | None, conditions: tuple[Claim, ...]) -> Proof:
    """Where an end of the support is only a few deviations away, the theorem stays short of it."""
    z = model.test.fresh("z")
    try:
        return _by_closed_forms(model, match, conditions)
    except Unshown as error:
        if model.test.reach is None or z not in error.condition.free_symbols:
            raise
        edge = next(solutions(sp.factor(error.condition.left), z, sp.S.Zero), z)
        if not edge.is_Rational:
            raise
    return _by_closed_forms(model, match, (*conditions, Claim(z, "<" if edge > 0 else ">", edge)))


def _by_closed_forms(model: Model, match: Match | None, conditions: tuple[Claim, ...]) -> Proof:
    test, n = model.test, model.size
    t, claims = test.statistic, assumed(model, conditions, model.prior)
    fixed = [claim for claim in claims if claim.free_symbols.isdisjoint((t, n))]
    varying = tuple(claim for claim in claims if claim not in fixed)
    proof = Argument(setting(model) + _SETTING + _COUNTS * test.discrete, fixed)
    posterior = closed_posterior(proof, model, model.prior, varying)
    if match and match.p_value:
        p_value = (
            proof.calc("So has the p-value.", test.p_value, posterior.assumptions)
            .eq(match.p_value.claim.right, f"theorem {THEOREM}", match.p_value)
            .qed()
        )
    else:
        p_value = closed_p_value(proof, test, given=posterior.assumptions)
    mean, variance = _closed_moments(proof, model, [c for c in varying if t not in c.free_symbols])

    sized = Context(mean.assumptions).reasoner()
    deviation = tidy(sized, sp.sqrt(variance.claim.right))
    held = {t: mean.claim.right + test.fresh("z") * deviation}
    approach = (n, sp.oo, "integers" if model.constants.ranges[n].whole else "below")
    gap = sp.Add(*(substitute(f, held) for f in (p_value.claim.right, -posterior.claim.right)))
    growing = (x for x in dict.fromkeys(subterms(gap)) if isinstance(x, BetaTail | GammaTail))
    limits = [normal_limit(proof, tail, approach) for tail in growing if tail.has(n)]
    value = limit(proof.context.using(*limits), Limit(gap, approach))
    if test.discrete:
        chain = proof.calc("So the gap closes.", value.claim.left)
        stated = [p_value, posterior]
    else:
        close = Context(tuple(instance(c, held, literal=False) for c in posterior.assumptions))
        sides = [kernel.instantiate(close, fact, held) for fact in (p_value, posterior)]
        start = Limit(sides[0].claim.left - sides[1].claim.left, approach)
        pointwise = show(close, equal(start.body, gap), *sides)
        same = kernel.termwise(
            proof.context.using(value), equal(start, value.claim.left), pointwise
        )
        chain = proof.calc("So the gap closes.", start).eq(
            value.claim.left, "the closed forms", same
        )
        stated = []
    result = chain.eq(0, "the limits above" if limits else "the limit", value).qed()
    title = "The p-value and the posterior probability agree in large samples"
    return proof.proves(mean, variance, *stated, result, id="large-sample", title=title)
