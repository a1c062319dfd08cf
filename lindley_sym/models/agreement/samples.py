"""Samples and nuisance parameters: the exact test and the posterior each have a closed form."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import sympy as sp

from lindley_sym.kernel import Fact, Rejected
from lindley_sym.models.agreement.comparison import MATCHING, Comparison
from lindley_sym.models.bayes.families import Shape
from lindley_sym.models.bayes.probability import Found, probability
from lindley_sym.models.bayes.squares import varying_part
from lindley_sym.models.bayes.working import Working, setting_of, strongest
from lindley_sym.models.frequentist.exact_tests import ExactTest, exact_test
from lindley_sym.models.limits.stages import Boundary, limit_of
from lindley_sym.models.limits.vague import vague_limit
from lindley_sym.models.reading.specification import Specification
from lindley_sym.models.statistics.reduction import reduction_of
from lindley_sym.models.statistics.values import Form
from lindley_sym.render.chains import Proof
from lindley_sym.symbolic.terms import free
from lindley_sym.tactics.groundwork.single_rules import binders
from lindley_sym.tactics.sampling.assumptions import Assumptions


class OfSamples(Comparison):
    test: ExactTest

    def __init__(self, model: Specification) -> None:
        super().__init__(model)
        self.reduction = reduction_of(model)
        self.work = work = Working(self.reduction, self.null.right)
        self.test = exact_test(work, self.null)
        if others := free(self.test.forms[-1].claim.right) & set(model.parameters):
            raise Rejected(f"the tail depends on {min(map(str, others))}, which is not known")
        reasoner = work.within(model.parameters).reasoner()
        self.guess = varying_part(reasoner, self.test.prior, model.parameters)
        self.posterior = cache(self._posterior)

    @property
    def setting(self) -> str:
        whatever = ", whatever the other parameters are" * (len(self.model.parameters) > 1)
        return f"{setting_of(self.model)} The p-value is that of {self.test.name}{whatever}."

    @property
    def known(self) -> Assumptions:
        return self.reduction.known

    def p_values(self) -> tuple[Working, Sequence[Form], Fact]:
        *earlier, last = self.test.forms
        return self.work, list(map(Form.of, earlier)), last

    def _posterior(self, prior: sp.Expr) -> tuple[Working, Found]:
        work = Working(self.reduction, prior, self.null.right)
        return work, probability(work, prior, self.null)

    def priors_to_try(self) -> Iterator[sp.Expr]:
        if (own := self.model.prior_density) is not None:
            self.posterior(own)  # If this is improper, that is an error, and no mere mismatch.
            yield own
        if self.guess != own:
            yield self.guess

    def exact(self, prior: sp.Expr) -> Proof:
        (work, found), p_value = self.posterior(prior), self.test.forms[-1]
        if work.beside or found.fact.claim.right.has(sp.Integral):
            raise Rejected("the posterior probability has no closed form")
        proof = self.joined((*work.chains, *self.work.chains), found.fact, p_value, MATCHING)
        alike = set(p_value.assumptions) == set(proof.assumptions)
        return replace(proof, results=(*proof.results, p_value)) if alike else proof

    def shape(self) -> Shape | None:
        return self.posterior(self.prior)[1].shape

    def posterior_limit(self, boundary: Boundary) -> Proof:
        (work, found), of_test = self.posterior(self.prior), self.work.context.assumptions
        claims = strongest((*work.context.assumptions, *of_test))
        has_form = not work.beside and not binders(found.fact.claim.right)
        closed_form = (lambda *_: found.fact) if has_form else None
        try:
            proof = limit_of(claims, boundary, closed_form, found.share)
        except Rejected:
            if has_form or len(self.model.parameters) == 1:
                raise
            return vague_limit(self.reduction, self.posterior, self.prior, boundary, of_test)
        return replace(proof, chains=(*work.chains, *proof.chains))

    def sides(self, plainest: bool = False) -> tuple[Sequence[Form], Sequence[Form]]:
        return list(map(Form.of, self.test.forms)), [Form.of(self.posterior(self.prior)[1].fact)]
