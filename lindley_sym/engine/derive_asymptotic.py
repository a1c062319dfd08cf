"""The gap between the p-value and the posterior probability closes as the sample grows."""

from contextlib import suppress

import sympy as sp

from lindley_sym import kernel
from lindley_sym.derivations.one_sided import OneSidedTest, rescaled
from lindley_sym.derivations.quantities import named
from lindley_sym.engine.derive_exact import THEOREM, Match, assumed, setting
from lindley_sym.engine.derive_forms import closed, closed_p_value, closed_posterior, posterior_of
from lindley_sym.engine.derive_guesses import solutions, varying_part
from lindley_sym.engine.derive_model import Model, ordinary_points
from lindley_sym.engine.derive_weights import ceiling_of, flattening
from lindley_sym.kernel import Claim, Context, Fact, Rejected, Unshown, equal
from lindley_sym.kernel.logic import instance
from lindley_sym.kernel.terms import free, over, range_of, substitute, subterms, with_body
from lindley_sym.models.distributions import REAL_LINE
from lindley_sym.symbolic.functions import BetaTail, GammaTail
from lindley_sym.symbolic.notation import Limit, Named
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
    total, shown = test.total(test.null), (test.random, test.null)
    first, second = (with_body(total, test.index**power * range_of(total).body) for power in (1, 2))
    mean = Named(first, r"\operatorname{E}(#1 \mid #2)", "E(#1 | #2)", *shown)
    return mean, Named(second - mean**2, r"\operatorname{Var}(#1 \mid #2)", "Var(#1 | #2)", *shown)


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
    test, z = model.test, model.test.fresh("z")
    location = match and not test.discrete and (test.reach or test.range) == REAL_LINE
    if match and location and not posterior_of(model, model.prior).family:
        with suppress(Rejected):
            return _by_rescaling(model, match, conditions)
    try:
        return _by_closed_forms(model, match, conditions)
    except Unshown as error:
        if model.test.reach is None or z not in error.condition.free_symbols:
            raise
        # An end of the support is only a few deviations away, so stay short of it.
        edge = next(solutions(sp.factor(error.condition.left), z, sp.S.Zero), z)
        if not edge.is_Rational:
            raise
    return _by_closed_forms(model, match, (*conditions, Claim(z, "<" if edge > 0 else ">", edge)))


class _Growth:
    """The theorem in the making. Its own assumptions leave out the statistic and the size."""

    def __init__(self, model: Model, conditions: tuple[Claim, ...]) -> None:
        self.model, self.test, n = model, model.test, model.size
        t, claims = model.test.statistic, assumed(model, conditions, model.prior)
        fixed = [claim for claim in claims if claim.free_symbols.isdisjoint((t, n))]
        self.varying = tuple(claim for claim in claims if claim not in fixed)
        self.proof = Argument(setting(model) + _SETTING + _COUNTS * self.test.discrete, fixed)
        self.approach = (n, sp.oo, "integers" if model.constants.ranges[n].whole else "below")
        sized = [claim for claim in self.varying if t not in claim.free_symbols]
        self.mean, self.variance = _closed_moments(self.proof, model, sized)
        self.sized = Context(self.mean.assumptions)
        self.deviation = tidy(self.sized.reasoner(), sp.sqrt(self.variance.claim.right))
        self.held = {t: self.mean.claim.right + self.test.fresh("z") * self.deviation}

    def at_held(self, *facts: Fact) -> list[Fact]:
        claims = (instance(c, self.held, literal=False) for f in facts for c in f.assumptions)
        close = Context(tuple(c for c in claims if c.left != c.right))
        return [kernel.instantiate(close, fact, self.held) for fact in facts]

    def conclude(self, p_value: Fact, posterior: Fact, *limits: Fact) -> Proof:
        """The two facts give the sides in forms whose difference is seen to vanish."""
        forms = (substitute(f, self.held) for f in (p_value.claim.right, -posterior.claim.right))
        known = self.proof.context.using(*limits)
        value = limit(known, Limit(gap := sp.Add(*forms), self.approach))
        if self.test.discrete:
            chain = self.proof.calc("So the gap closes.", value.claim.left)
        else:
            sides = self.at_held(p_value, posterior)
            start = Limit(sides[0].claim.left - sides[1].claim.left, self.approach)
            pointwise = show(Context(sides[0].assumptions), equal(start.body, gap), *sides)
            same = kernel.termwise(known.using(value), equal(start, value.claim.left), pointwise)
            chain = self.proof.calc("So the gap closes.", start)
            chain.eq(value.claim.left, "the two forms above", same)
        result = chain.eq(0, "the limits above" if limits else "the limit", value).qed()
        stated = self.mean, self.variance, *(p_value, posterior) * self.test.discrete, result
        title = "The p-value and the posterior probability agree in large samples"
        return self.proof.proves(*stated, id="large-sample", title=title)


def _by_closed_forms(model: Model, match: Match | None, conditions: tuple[Claim, ...]) -> Proof:
    growth = _Growth(model, conditions)
    proof, test = growth.proof, model.test
    posterior = closed_posterior(proof, model, model.prior, growth.varying)
    if match and match.p_value:
        p_value = (
            proof.calc("The p-value has a closed form too.", test.p_value, posterior.assumptions)
            .eq(match.p_value.claim.right, f"theorem {THEOREM}", match.p_value)
            .qed()
        )
    else:
        p_value = closed_p_value(proof, test, given=posterior.assumptions)
    forms = (substitute(fact.claim.right, growth.held) for fact in (p_value, posterior))
    parts = dict.fromkeys(part for form in forms for part in subterms(form))
    tails = (x for x in parts if isinstance(x, BetaTail | GammaTail) and x.has(model.size))
    limits = [normal_limit(proof, tail, growth.approach) for tail in tails]
    return growth.conclude(p_value, posterior, *limits)


def _by_rescaling(model: Model, match: Match, conditions: tuple[Claim, ...]) -> Proof:
    """For a location whose spread alone shrinks with the size, under any bounded prior."""
    growth = _Growth(model, conditions)
    proof, test, n = growth.proof, model.test, model.size
    t, theta, v = test.statistic, test.parameter, test.fresh("v")
    reasoner = growth.sized.reasoner()
    g = range_of(match.whole.claim.left).body
    unit = tidy(reasoner, growth.deviation * test.density / g)
    path = test.null + unit * v
    shape = tidy(reasoner, substitute(g, {**growth.held, theta: path}) * unit)
    if n in free(shape) or not free(unit).isdisjoint((t, theta)):
        raise Rejected("the posterior has no known family, and its shape changes with the size")
    density = named(shape, f"{test.fresh('h')}(#1)", v)
    nodes = [over(sp.Integral, density, v, -sp.oo, end) for end in (0, sp.oo)]
    held = equal(t, growth.held[t])
    close = proof.context.assume(*growth.varying, held)

    def moved(old: sp.Expr, new: sp.Expr, known: Fact) -> Fact:
        return kernel.change_variable(close.using(known), old, new, path)

    given = close.assumptions
    p_value = (
        proof.calc("Measure the parameter from the null, in standard errors.", test.p_value, given)
        .eq(match.part.claim.left, f"theorem {THEOREM}", match.part)
        .eq(nodes[0], "change of variable", moved(match.part.claim.left, nodes[0], match.part))
        .qed()
    )
    one = show(
        close, equal(nodes[1], 1), match.whole, moved(match.whole.claim.left, nodes[1], match.whole)
    )
    # Neither integral depends on the size, so any one size shows that it exists.
    (one,) = growth.at_held(one)
    sizes = ordinary_points(model.constants.about([n]), 1)
    whole = kernel.instantiate(proof.context, one, {n: sizes[0][n]})
    halves = kernel.split_range(proof.context.using(whole), nodes[1], sp.S.Zero)
    part = show(proof.context, equal(nodes[0], nodes[0]), halves)

    shape = varying_part(reasoner, model.prior, theta)
    weight = named(shape, f"{test.fresh('w')}(#1)", theta)
    sized = tuple(c for c in growth.sized.assumptions if n in c.free_symbols)
    modes = sp.S.Zero, *sorted(shape.free_symbols - {theta}, key=str)
    guesses = sp.S.One, *(substitute(shape, {theta: mode}) for mode in modes)
    anywhere = ceiling_of(proof.context, weight, guesses)
    bounded = kernel.instantiate(growth.sized, anywhere, {theta: path})
    weighted = flattening(proof, (part, whole), bounded, (growth.approach,), sized)
    close = close.assume(Claim(weighted.exist[1].claim.left, ">"))
    areas = [
        moved(old, area.claim.left, area)
        for old, area in zip(test.integrals(g * shape), weighted.exist, strict=True)
    ]
    posterior = (
        proof.calc("In the same unit,", test.posterior_probability(model.prior), close.assumptions)
        .eq(
            weighted.ratio.claim.left.body,
            "change of variable",
            *rescaled(close, test, model.prior, *areas),
        )
        .qed()
    )
    return growth.conclude(p_value, posterior, *weighted.limits)
