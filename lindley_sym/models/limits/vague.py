"""Vague priors on several parameters at once: dominated convergence, one integral at a time.

The prior is a plainer one, whose posterior has a closed form, times a weight between 0 and 1 that
tends to 1. The plainer integrand then dominates, at every level of the nest.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.models.bayes.integration import nests_of, times
from lindley_sym.models.bayes.joint import Joint
from lindley_sym.models.bayes.probability import Found, Nests
from lindley_sym.models.bayes.squares import constant_and_kernel
from lindley_sym.models.bayes.working import Working
from lindley_sym.models.limits.stages import Boundary, in_stages, in_the_limit, stages_of
from lindley_sym.models.limits.weights import ceiling_of
from lindley_sym.models.quantities import applied
from lindley_sym.models.reading.specification import in_ranges
from lindley_sym.models.statistics.reduction import Reduction
from lindley_sym.render.chains import Proof
from lindley_sym.symbolic.literal import difference, inert, multiply, quotient
from lindley_sym.symbolic.notation import Approach, Limit, Named
from lindley_sym.symbolic.terms import INFINITIES, free, with_body
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.groundwork.single_rules import carried_over, limit
from lindley_sym.tactics.steps import show


class _Level(NamedTuple):
    """An integral of the weighted integrand: it is `positive`, and `bounded` by the plain one."""

    context: Context
    positive: Fact
    bounded: Fact

    @property
    def node(self) -> sp.Expr:
        return self.positive.claim.left

    def exists(self) -> Fact:
        return show(self.context, equal(self.node, self.node), self.positive)


def vague_limit(
    reduction: Reduction,
    posterior: Callable[[sp.Expr], tuple[Working, Found]],
    prior: sp.Expr,
    boundary: Boundary,
    conditions: Sequence[Claim],
) -> Proof:
    """The limit of the posterior probability. The variables that grow are the weight's."""
    growing = [approach for approach in boundary if approach[1] in INFINITIES]
    moving, parameters = [approach[0] for approach in growing], reduction.model.parameters
    plainer, weight = constant_and_kernel(constant_and_kernel(prior, parameters)[1], moving)
    if not growing or in_the_limit(reduction.known.context, weight, growing) != 1:
        raise Rejected("the prior is not a plainer one times a weight that tends to 1")
    work, found = posterior(plainer)
    if found.nests is None:
        raise Rejected("the posterior has no closed form under the plainer prior")
    work = work.but_for_its_conclusion()
    work.require(*conditions)
    fact = _Flattening(work, found, found.nests, weight, growing).limit(prior)
    rest = Argument("", chains=work.chains)
    return rest.proves(in_stages(rest, fact, stages_of(boundary[len(growing) :], jointly=True)))


class _Flattening:
    """A *stage* has the weight that is left once so many of the `growing` variables have gone."""

    def __init__(
        self, work: Working, found: Found, nests: Nests, weight: sp.Expr, growing: list[Approach]
    ) -> None:
        self.work, self.name, self.nests, self.growing = work, found.fact.claim.left, nests, growing
        known = work.reduction.known.context
        later = (in_the_limit(known, weight, growing[: n + 1]) for n in range(len(growing)))
        self.weights = [weight, *later]
        claims = work.reduction.known.about(free(weight)).claims
        self.near = [c for c in claims if any(x in free(c) for x, _, _ in growing)]
        # For the part and for the whole: the plain nest up to each level, with its value.
        self.plain = [nests_of(work, levels) for levels in nests.levels]

    def levels(self, stage: int, plain: list[Fact]) -> list[_Level]:
        """The weighted integrand, and then each integral of it, from the innermost out."""
        work, joint, weight = self.work, self.nests.joint, self.weights[stage]
        name = applied(weight, work.reduction.fresh("w").name + "'" * stage, *work.model.parameters)
        body = joint.body if weight == 1 else inert(sp.Mul, name, joint.body)
        near = [claim for claim in self.near if free(claim) & free(weight)]
        context = work.within(joint.ranges).assume(*near)
        at_most_one = ceiling_of(context, weight, [sp.S.One])
        trapped = show(context, Claim(body, "<=", joint.body), at_most_one)
        found = [_Level(context, show(context, Claim(body, ">")), trapped)]
        for nest in plain:
            inner, context = found[-1], work.context.assume(*nest.assumptions, *near)
            node, ceiling = with_body(nest.claim.left, inner.node), nest.claim.left
            bounded = kernel.termwise(context.using(nest), Claim(node, "<=", ceiling), trapped)
            positive = kernel.termwise(context.using(bounded), Claim(node, ">"), inner.positive)
            found.append(_Level(context, positive, bounded))
            # The next integral takes one fact, which must give both 0 ≤ node and node ≤ ceiling.
            margin = inert(sp.Min, multiply(2, node), difference(ceiling, node))
            trapped = show(context, Claim(margin, ">="), positive, bounded)
        return found

    def passed(self, stage: int, tower: list[list[_Level]], plain: list[Fact]) -> Fact:
        """The limit passes through every integral."""
        approach, before, after = self.growing[stage], tower[stage], tower[stage + 1]
        context, start = after[0].context, Limit(before[0].node, approach)
        fact = show(context, equal(start, after[0].node), limit(context, start))
        for place, nest in enumerate(plain):
            inner, node = before[place], Limit(before[place + 1].node, approach)
            known = after[place + 1].context.using(nest)
            fact = kernel.dominated_convergence(known, node, fact, inner.bounded, inner.positive)
        return fact

    def limit(self, prior: sp.Expr) -> Fact:
        work, stages = self.work, range(len(self.weights))
        towers = [[self.levels(stage, plain) for stage in stages] for plain in self.plain]
        fact = self._as_ratio(prior, [tower[0] for tower in towers])
        for stage, approach in enumerate(self.growing):
            words = "The weight is at most 1, so its limit passes inside.", "Likewise,"
            limits = [
                work.line(prose, self.passed(stage, tower, plain), "dominated convergence")
                for prose, tower, plain in zip(words, towers, self.plain, strict=True)
            ]
            whole = towers[1][stage + 1][-1]
            context = whole.context.using(*limits, whole.positive)
            top, bottom = (tower[stage][-1].node for tower in towers)
            node = Limit(quotient(top, bottom), approach)
            value = quotient(*(each.claim.right for each in limits))
            divided = kernel.limit_of_quotient(context, node, top, bottom)
            ratio = show(context, equal(node, value), divided)
            start = Limit(fact.claim.left, approach)
            with_data = work.with_data(*context.assumptions)
            chain = work.conclusion("So", start, *context.assumptions)
            chain.eq(value, "the limits above", carried_over(with_data, start, fact, ratio))
            if stage == len(self.growing) - 1:
                closed, masses = self.nests.value, (plain[-1] for plain in self.plain)
                worked = show(work.context, equal(value, closed.claim.left), *masses, closed)
                chain.eq(closed.claim.left, "the integrals above", worked)
                chain.eq(closed.claim.right, "integration", closed)
            fact = chain.qed()
        return fact

    def _as_ratio(self, prior: sp.Expr, towers: list[list[_Level]]) -> Fact:
        """The posterior probability is the ratio of the two weighted nests."""
        work, first = self.work, towers[0][0]
        with work.assuming(*self.near):
            found = Joint.under(work, prior)
            weighted = equal(found.fact.claim.left, times(found.scale, first.node))
            pointwise = work.follows(weighted, found.fact, given=in_ranges(found.ranges))
            masses = []
            for _, *levels in towers:
                exist = [level.exists() for level in levels]
                masses.append(found.through(exist, pointwise))
            name = Named(quotient(*(mass.claim.left for mass in masses)), *self.name.args[1:])
            ratio = quotient(*(tower[-1].node for tower in towers))
            link = found.cancelled(equal(name, ratio), *masses, towers[1][-1].positive)
            chain = work.conclusion("The prior given is a plainer one times a weight.", name)
            return chain.eq(ratio, "Bayes' theorem", link).qed()
