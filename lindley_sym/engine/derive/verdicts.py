"""The strongest verdict on a one-sided null, tried in order: exact, limit, asymptotic, differs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import sympy as sp

from lindley_sym.engine.check.refutation.second_look import confirm
from lindley_sym.engine.derive import numbers
from lindley_sym.engine.derive.boundaries import boundaries
from lindley_sym.engine.derive.large_samples.asymptotic import prove_asymptotic, seems_asymptotic
from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim, Fact, Rejected
from lindley_sym.models.agreement import comparison_of
from lindley_sym.models.bayes.working import is_about_lists, without_lists
from lindley_sym.models.frequentist.exact_tests import ExactTest
from lindley_sym.models.limits.stages import Boundary
from lindley_sym.models.reading.specification import Specification, unimplied
from lindley_sym.models.statistics.reduction import reduction_of
from lindley_sym.render.chains import Proof
from lindley_sym.symbolic.chance import Chance
from lindley_sym.symbolic.terms import free
from lindley_sym.tactics.sampling.assumptions import Assumptions

# New values for some fields of a `Finding`. Proofs are added to it, so that each is checked once.
Progress = dict[str, Any]
_MOST_BOUNDARIES = 3


def confirmed(proof: Proof) -> Proof:
    """The proof, once numbers have failed to contradict its results.

    They cannot reach a whole sample, or a chance in one, and then check the steps that lead there.
    """

    def is_within_reach(fact: Fact) -> bool:
        sides = sp.Tuple(*fact.claim.sides)
        return not sides.has(Chance) and not any(map(is_about_lists, fact.assumptions))

    steps = [chain.fact for chain in proof.chains]
    facts = proof.results if all(map(is_within_reach, proof.results)) else steps
    for fact in filter(is_within_reach, facts):
        confirm(Assumptions.of(fact.assumptions, free(fact.claim)), fact.claim)
    return proof


def conditions_of(model: Specification, proof: Proof) -> tuple[Claim, ...]:
    """What a theorem needs beyond what the user said, and what any data satisfy."""
    reduction = reduction_of(model)
    known = reduction.known.context.without(reduction.spreads)
    needed = (c for c in without_lists(proof.assumptions) if c.relation != "=")
    return tuple(unimplied(known, (c for c in needed if free(c).isdisjoint(model.parameters))))


class Verdicts:
    """`doubt` says what could not be proved of a density or the prior. It bars a theorem."""

    def __init__(self, model: Specification, doubt: str) -> None:
        self.model, self.doubt, self.comparison = model, doubt, comparison_of(model)
        self.boundaries: list[Boundary] = []
        # Why each verdict that was tried could not be proved.
        self.failures: dict[str, str] = {}

    def run(self) -> Iterator[Progress]:
        comparison = self.comparison
        is_exact = comparison.find_match()
        test, prior = comparison.test, comparison.prior
        yield {
            "test": test.name if isinstance(test, ExactTest) else None,
            "statistic": test.statistic if isinstance(test, ExactTest) else None,
            "p_value": test.p_value,
            "tail": "upper" if test.upper else "lower",
            "matching_prior": comparison.guess if comparison.matching and not self.doubt else None,
            "prior": prior,
            "posterior": None if prior is None else comparison.shape(),
            "formulas": None if prior is None else self.formulas(),
        }
        if is_exact:
            yield self.proved() | ({"reason": self.doubt} if self.doubt else {"verdict": "exact"})
        elif prior is None:
            yield {"reason": f"{comparison.why_no_match}; give a prior to compare the two under it"}
        else:
            yield self.limit() or self.asymptotic() or self.refutation()

    def formulas(self, plainest: bool = False) -> numbers.Formulas:
        p_value, posterior = self.comparison.sides(plainest)
        forms = {"p_value": p_value, "posterior_probability": posterior}
        return numbers.Formulas(reduction_of(self.model), forms)

    def proved(self, *proofs: Proof) -> Progress:
        """These proofs, or else the matching prior's, and what the last of them needs."""
        proofs = tuple(map(confirmed, proofs or self.comparison.after_matching()))
        conditions = conditions_of(self.model, proofs[-1]) if proofs else ()
        return {"proofs": proofs, "conditions": conditions, "formulas": self.formulas()}

    def attempt(self, verdict: str, prove: Callable[[], Sequence[Proof]]) -> Progress | None:
        try:
            if self.doubt:
                raise Rejected(self.doubt)
            return self.proved(*prove()) | {"verdict": verdict}
        except Rejected as error:
            self.failures.setdefault(verdict, str(error))
            return None

    def limit(self) -> Progress | None:
        for boundary in islice(boundaries(self.model, self.comparison.guess), _MOST_BOUNDARIES):
            self.boundaries.append(boundary)
            if progress := self.attempt("limit", partial(self.limit_proofs, boundary)):
                return progress | {"limit": boundary}
        return None

    def limit_proofs(self, boundary: Boundary) -> Sequence[Proof]:
        return self.comparison.after_matching(self.comparison.in_the_limit(boundary))

    def asymptotic(self) -> Progress | None:
        prove = partial(prove_asymptotic, self.comparison)
        if self.model.size is None or not (progress := self.attempt("asymptotic", prove)):
            return None
        notes = ("A limit in the hyperparameters may hold too, but was not proved.",)
        return progress | {"notes": notes * bool(self.boundaries)}

    def refutation(self) -> Progress:
        comparison, sides = self.comparison, self.formulas(plainest=True)
        progress = self.proved() | {"conditions": ()}
        try:
            example = numbers.counterexample(sides, comparison.known)
        except InputError:
            if not (comparison.matching and self.boundaries):
                raise
            # The posterior may be proper only close to the matching prior.
            return progress | {"reason": self.failures["limit"]}
        notes = (f"{self.doubt[0].upper()}{self.doubt[1:]}.",) if self.doubt else ()
        progress |= {"counterexample": example, "notes": notes}
        if example is None:
            why = f", and {comparison.why_no_match}" * (comparison.matching is None)
            return progress | {"reason": f"no counterexample was certified{why}"}
        point, unproved = dict(example.point), "the two differ, but may agree {}: {}"
        if any(numbers.seems_a_limit(sides, point, boundary) for boundary in self.boundaries):
            return progress | {"reason": unproved.format("in a limit", self.failures["limit"])}
        if "asymptotic" in self.failures and seems_asymptotic(comparison, sides, point):
            why = self.failures["asymptotic"]
            return progress | {"reason": unproved.format("in large samples", why)}
        return progress | {"verdict": "differs"}
