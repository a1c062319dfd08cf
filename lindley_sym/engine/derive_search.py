"""The search for the strongest verdict. It runs within the time budget, and reports as it goes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lindley_sym.engine import derive_numbers as numbers
from lindley_sym.engine.derive_asymptotic import prove_asymptotic
from lindley_sym.engine.derive_density import check_prior, check_ranges, check_sign, check_total
from lindley_sym.engine.derive_exact import (
    Candidate,
    Match,
    assumed,
    candidates,
    is_multiple,
    prove_match,
    with_reach,
)
from lindley_sym.engine.derive_forms import closed_posterior, posterior_of
from lindley_sym.engine.derive_limit import Boundary, boundaries, prove_limit
from lindley_sym.engine.derive_model import Model, unimplied
from lindley_sym.kernel import Claim, Fact, Rejected
from lindley_sym.tactics.calc import Argument
from lindley_sym.tactics.proof import Proof

# New values for some fields of a `Finding`.
Progress = dict[str, Any]


class _Search:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.candidate: Candidate | None = None
        self.match: Match | None = None
        self.boundaries: list[Boundary] = []
        # Why each verdict that was tried could not be proved.
        self.failures: dict[str, str] = {}

    def run(self) -> Iterator[Progress]:
        model, test = self.model, self.model.test
        check_ranges(model)
        signs = {
            "density": check_sign(model, "density", test.density, model.family),
            "prior": check_prior(model),
        }
        total = check_total(model)
        doubts = [f"that the {key} is never negative" for key, shown in signs.items() if not shown]
        if total is None:
            doubts.append(f"that the density {'sums' if test.discrete else 'integrates'} to 1")
        try:
            self.model = with_reach(model)
        except Rejected as error:
            yield {"reason": str(error)}
            return
        self.find_match(total)
        yield self.describe()
        if self.match is not None and total is not None:
            yield {"matching_prior": self.candidate.prior}
        doubt = f"no proof was found {' or '.join(doubts)}, though it holds wherever it was tried"
        if self.match and (model.prior is None or self.matches):
            verdict = {"reason": doubt} if doubts else {"verdict": "exact"}
            yield verdict | self.proved()
        elif model.prior is None:
            yield {"reason": self.failures.get("exact", "no matching prior was found") + _GIVE_ONE}
        elif not doubts and (stronger := self.limit() or self.asymptotic()):
            yield stronger
        else:
            self.failures |= dict.fromkeys(("limit", "asymptotic"), doubt) if doubts else {}
            yield self.refute() | {"notes": (doubt[0].upper() + doubt[1:] + ".",) * bool(doubts)}

    @property
    def matches(self) -> bool:
        given, candidate = self.model.prior, self.candidate
        return bool(
            given is not None and candidate and is_multiple(self.model, given, candidate.prior)
        )

    @property
    def conditions(self) -> tuple[Claim, ...]:
        return self.candidate.conditions if self.candidate else ()

    def find_match(self, total: Fact | None) -> None:
        first = None
        for self.candidate in candidates(self.model):
            first = first or self.candidate
            try:
                prior = self.model.prior if self.matches else self.candidate.prior
                self.match = prove_match(self.candidate, prior, total)
            except Rejected as error:
                guess = str(self.candidate.prior).replace("**", "^")
                self.failures.setdefault(
                    "exact", f"the prior {guess} was not shown to match: {error}"
                )
            else:
                self.model = self.candidate.model
                self.tail: bool | None = self.model.test.upper
                return
        self.candidate = first
        self.tail = numbers.rising(self.model)
        self.model = self.model.with_test(upper=self.tail is not False)

    def describe(self) -> Progress:
        model, found = self.model, self.candidate.prior if self.match else None
        prior = found if model.prior is None else model.prior
        described: Progress = {
            "model": model,
            "tail": {True: "upper", False: "lower", None: None}[self.tail],
        }
        if prior is not None:
            described |= {"prior": prior, "posterior": posterior_of(model, prior)}
        return described

    def proved(self, *proofs: Proof, forms: tuple[Fact, ...] = ()) -> Progress:
        matching = (self.match.proof,) if self.match else ()
        given, stated = self.model.observed.claims, self.conditions
        if proofs:
            stated = unimplied(self.model.observed.context, list(proofs[-1].assumptions))
        implied = [c for c in given if c not in self.model.constants.claims and self._is_news(c)]
        results = (fact for proof in matching for fact in proof.results)
        written = (chain.fact for proof in proofs for chain in proof.chains[:2])
        return {
            "proofs": (*matching, *proofs),
            "conditions": (*stated, *implied),
            "forms": (*results, *written, *forms),
        }

    def _is_news(self, claim: Claim) -> bool:
        """Whether the claim says more than that the statistic lies in its fixed support."""
        test = self.model.test
        return claim not in test.in_support(test.statistic, test.parameter)

    def limit(self) -> Progress | None:
        if self.candidate is None:
            return None
        for boundary in boundaries(self.model, self.candidate.prior):
            self.boundaries.append(boundary)
            try:
                if self.match is None:
                    raise Rejected(self.failures["exact"])
                proof = prove_limit(self.candidate, self.match, boundary)
                return {"verdict": "limit", "limit": boundary} | self.proved(proof)
            except Rejected as error:
                self.failures.setdefault("limit", str(error))
            if len(self.boundaries) == 3:
                break
        return None

    def asymptotic(self) -> Progress | None:
        if self.model.size is None or self.tail is None:
            return None
        try:
            proof = prove_asymptotic(self.model, self.match, self.conditions)
        except Rejected as error:
            self.failures["asymptotic"] = str(error)
            return None
        notes = ("A limit in the hyperparameters may hold too, but was not proved.",)
        found = {"verdict": "asymptotic", "notes": notes * bool(self.boundaries)}
        return found | self.proved(proof)

    def _closed_forms(self) -> tuple[Fact, ...]:
        model, forms = self.model, []
        scrap = Argument("", assumed(model, (), model.prior))
        with suppress(Rejected):
            if posterior_of(model, model.prior).family:
                forms.append(closed_posterior(scrap, model, model.prior))
        return tuple(forms)

    def refute(self) -> Progress:
        model, progress = self.model, self.proved(forms=self._closed_forms())
        conditions = (*self.conditions, *posterior_of(model, model.prior).conditions)
        sides = numbers.Sides(model, model.prior, progress["forms"])
        example = numbers.counterexample(sides, conditions)
        if example and self.tail is None:
            other = numbers.Sides(model.with_test(upper=False), model.prior, progress["forms"])
            example = numbers.counterexample(other, conditions) and example
        progress |= {"conditions": (), "counterexample": example}
        if example is None:
            why = self.failures.get("exact", "no matching prior was found")
            return progress | {"reason": f"no counterexample was certified, and {why}"}
        point = dict(example.point)
        if not self.boundaries and self.candidate and "limit" in self.failures:
            self.boundaries = list(boundaries(model, self.candidate.prior))
        if any(numbers.seems_a_limit(sides, point, boundary) for boundary in self.boundaries[:3]):
            why = self.failures["limit"]
            return progress | {"reason": f"they differ, but seem to agree in a limit: {why}"}
        if "asymptotic" in self.failures and model.size and numbers.seems_asymptotic(sides, point):
            why = self.failures["asymptotic"]
            return progress | {"reason": f"they differ, but seem to agree in large samples: {why}"}
        return progress | {"verdict": "differs"}


_GIVE_ONE = ": give a prior, to compare the two under it"


def search(model: Model) -> Iterator[Progress]:
    return _Search(model).run()
