"""A one-sided null's p-value against its posterior probability, whatever the test is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Context, Fact, Rejected, equal
from lindley_sym.models.bayes.families import Shape
from lindley_sym.models.bayes.integration import Improper
from lindley_sym.models.bayes.working import Working, strongest, without_lists
from lindley_sym.models.frequentist.exact_tests import ExactTest
from lindley_sym.models.limits.stages import Boundary
from lindley_sym.models.matching.one_sided import OneSidedTest
from lindley_sym.models.reading.specification import Specification
from lindley_sym.models.statistics.values import Form, ordinary_points
from lindley_sym.render.chains import Chain, Proof
from lindley_sym.symbolic.terms import free
from lindley_sym.syntax.writing import typed
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.sampling.assumptions import Assumptions
from lindley_sym.tactics.sampling.points import truth_at
from lindley_sym.tactics.search import prove_claim

MATCHING, LIMIT = "matching-prior", "vague-limit"
_TITLES = {
    MATCHING: "The prior that makes the p-value a posterior probability",
    LIMIT: "The p-value is a limit of posterior probabilities",
}
_ABOVE = "the line above"


class Comparison(ABC):
    """A kind of model says how each side is found. How the two are compared is the same for all."""

    test: ExactTest | OneSidedTest

    def __init__(self, model: Specification) -> None:
        self.model, self.null = model, model.null
        # A guess at the matching prior, and the theorem once it has been shown to match.
        self.guess: sp.Expr | None = None
        self.matching: Proof | None = None
        self.why_no_match = "no matching prior was found"

    @property
    @abstractmethod
    def setting(self) -> str:
        """The model and its test, in words."""

    @property
    @abstractmethod
    def known(self) -> Assumptions:
        """The constants and the statistics at which the two sides may be compared."""

    @abstractmethod
    def p_values(self) -> tuple[Working, Sequence[Form], Fact]:
        """The working, longer forms that hold for more data, and the p-value's plainest form."""

    @abstractmethod
    def priors_to_try(self) -> Iterator[sp.Expr]:
        """Each may match. The tail is settled once one does, or once there are no more."""

    @abstractmethod
    def exact(self, prior: sp.Expr) -> Proof:
        """That the two sides are equal; then the p-value's closed form, if it assumes the same."""

    @abstractmethod
    def shape(self) -> Shape | None:
        """That of the posterior."""

    @abstractmethod
    def posterior_limit(self, boundary: Boundary) -> Proof: ...

    @abstractmethod
    def sides(self, plainest: bool = False) -> tuple[Sequence[Form], Sequence[Form]]:
        """The forms of the two sides: those found so far, unless the `plainest` are asked for."""

    @property
    def prior(self) -> sp.Expr | None:
        """The user's, or else the one that was shown to match."""
        own = self.model.prior_density
        return self.matching and self.guess if own is None else own

    def find_match(self) -> bool:
        """Settle the tail and the matching prior. Are the two sides equal under `prior`?"""
        for prior in self.priors_to_try():
            try:
                self.matching = self.exact(prior)
            except (Rejected, Improper) as error:
                self.why_no_match = f"the prior {typed(prior)} was not shown to match: {error}"
            else:
                return prior == self.prior
        return False

    @property
    def citation(self) -> str:
        return f"theorem {self.matching.id}" if self.matching else ""

    def heading(self, name: str) -> dict[str, Any]:
        return {"id": self.model.theorem_id(name), "title": _TITLES[name]}

    def after_matching(self, *proofs: Proof) -> tuple[Proof, ...]:
        return (self.matching, *proofs) if self.matching else proofs

    def in_the_limit(self, boundary: Boundary) -> Proof:
        """The p-value's closed form is cited from the matching theorem, if that states it."""
        taken = self.posterior_limit(boundary)
        (limit,), chains = taken.results, taken.chains
        if limit.claim.right == self.test.p_value:
            return replace(taken, setting=self.setting, **self.heading(LIMIT))
        if self.matching and (stated := self.matching.results[1:]):
            return self.joined(chains, limit, stated[0], LIMIT, self.citation)
        work, _, p_value = self.p_values()
        return self.joined((*chains, *work.chains), limit, p_value, LIMIT)

    def joined(
        self, chains: Iterable[Chain], posterior: Fact, p_value: Fact, id: str, source: str = _ABOVE
    ) -> Proof:
        """The theorem that two sides are equal, since their closed forms are."""
        claims = strongest((*posterior.assumptions, *p_value.assumptions))
        light = Context(without_lists(claims))
        proof = Argument(self.setting, chains=chains)
        chain = proof.calc("The two agree.", posterior.claim.left, claims)
        chain.eq(posterior.claim.right, _ABOVE, posterior)
        agreement = equal(posterior.claim.right, p_value.claim.right)
        if agreement.left != agreement.right:
            points = ordinary_points(Assumptions.of(light.assumptions, free(agreement)), 2)
            if any(truth_at(agreement, point) is False for point in points):
                raise Rejected("the two differ")
            same = prove_claim(light, agreement)
            chain.eq(p_value.claim.right, "symmetry" if same.lemmas else "algebra", same)
        turned = equal(p_value.claim.right, p_value.claim.left)
        chain.eq(turned.right, source, p_value, kernel.deduce(light.assume(p_value.claim), turned))
        return proof.proves(chain.qed(), **self.heading(id))
