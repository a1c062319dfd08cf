"""Finding a kernel proof of a claim, with no hint of how.

Integrals, sums, limits and derivatives are replaced by their values. What is left goes to algebra,
with the laws of the special functions, and by cases on any sign that a method was unsure of.
Derivatives and induction come last.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, Unshown, as_claim, equal
from lindley_sym.kernel.algebra import Reasoner, is_infinite
from lindley_sym.numerics.program import check_time
from lindley_sym.symbolic.claims import SIGNS
from lindley_sym.symbolic.literal import difference, is_polynomial
from lindley_sym.symbolic.terms import free, identity, subterms
from lindley_sym.tactics.closed_forms import value_of
from lindley_sym.tactics.existence.convergence import with_convergence, with_side_conditions
from lindley_sym.tactics.groundwork.prover import FAILURES, Prover, by_way_of, in_cases, weighted
from lindley_sym.tactics.groundwork.single_rules import binders
from lindley_sym.tactics.guessing.algebra import gap_of, plain
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.identities.function_laws import Laws
from lindley_sym.tactics.inequalities.data import by_convexity
from lindley_sym.tactics.inequalities.monotony import by_derivative
from lindley_sym.tactics.integrals.exchange import by_reordering
from lindley_sym.tactics.integrals.matching import by_matching, by_proportion
from lindley_sym.tactics.sampling.plausibility import Implausible, looks_false, looks_true
from lindley_sym.tactics.sums.induction import by_induction
from lindley_sym.tactics.sums.summation import is_about_data


def prove_claim(context: Context, claim: Claim | sp.Rel) -> Fact:
    """A proof of the claim, or `Rejected`. It heeds `numerics.program.time_limit`."""
    return Search().prove(context, as_claim(claim))


def evaluated(context: Context, node: sp.Expr) -> Fact:
    """An integral, sum, limit or derivative equals its closed form."""
    fact = Search().value(context, node)
    if binders(fact.claim.right):
        raise Rejected(f"no closed form was found for {node}")
    return fact


def automatic(context: Context, claim: Claim) -> Iterator[Fact]:
    """The search, as the justification of a step in a calculation."""
    yield prove_claim(context, claim)


def _from_first_principles(context: Context, claim: Claim) -> Fact:
    return Search(laws=False).prove(context, claim)


class Search(Prover):
    def __init__(self, laws: bool = True) -> None:
        super().__init__()
        self._laws = laws

    def routine(self, context: Context, claim: Claim) -> Fact:
        return self._solve(context, claim, thorough=False)

    def prove(self, context: Context, claim: Claim) -> Fact:
        return self._solve(context, claim, thorough=True)

    def values(self, context: Context, *formulas: sp.Expr) -> list[Fact]:
        """The values that can be found for the outermost binders, and for those in the values."""
        facts: list[Fact] = []
        pending, seen = binders(*formulas), set()
        while pending and len(facts) < 200:
            if (key := identity(node := pending.pop(0))) not in seen:
                seen.add(key)
                with self.attempt():
                    facts.append(self.value(context, node))
                    pending += binders(facts[-1].claim.right)
        return facts

    def known_values(self, context: Context, *formulas: sp.Expr) -> list[Fact]:
        """The finite closed forms that have been found so far."""
        keys = ((value_of, context, node) for node in binders(*formulas))
        found = (self._outcomes[key][0] for key in keys if key in self._outcomes)
        return [fact for fact in found if isinstance(fact, Fact) and not is_infinite(fact.claim)]

    def _solve(self, context: Context, claim: Claim, thorough: bool) -> Fact:
        check_time()
        mark = len(self.doubts)
        try:
            if is_infinite(claim):
                return self._diverging(context, claim)
            return self._directly(context, claim, mark, thorough)
        except Implausible:
            raise
        except FAILURES as error:
            failure = error if isinstance(error, Rejected) else Rejected(str(error))
            if not isinstance(error, Unshown) or error.needed_by is not None:
                self.note(error)
        if (pivot := next(self.pivots(context, mark, free(claim)), None)) is not None:
            # The assumptions may fix the sign, as t < −log q does that of 1 − q exp(t).
            is_edge = is_polynomial(pivot) and len(context.reasoner().sign_of(pivot)) == 2
            for sign in (Claim(pivot, ">"), Claim(pivot, "<")) if thorough and not is_edge else ():
                with suppress(*FAILURES), self.nested("sign"):
                    if looks_true(context, sign):
                        return self.prove(context.using(self.prove(context, sign)), claim)
            with self.attempt(), self.nested("cases"):
                return in_cases(context, claim, pivot, partial(self._solve, thorough=thorough))
        if thorough and claim.relation in SIGNS and not is_infinite(claim):
            with self.attempt(), self.nested("induction"):
                return self.once(by_induction, context, claim)
        raise failure

    def _diverging(self, context: Context, claim: Claim) -> Fact:
        fact = self.extended_value(context, claim.left)
        if fact.claim != claim:
            raise Implausible(claim)
        return fact

    def _directly(self, context: Context, claim: Claim, mark: int, thorough: bool) -> Fact:
        if fact := self._without_values(context, claim):
            return fact
        facts = self.values(context, claim.left, claim.right)
        known = with_convergence(self, context, context.using(*facts), claim)
        try:
            known = with_side_conditions(self, context, known, claim, thorough)
        except Unshown:
            # One may exist because it is another after a change of variable.
            with self.attempt(), self.nested("matching"):
                if len(binders(*claim.sides)) > 1:
                    return self.once(by_matching, known, claim)
            raise
        with suppress(Rejected):
            if facts and claim.relation == "=":
                return kernel.deduce(known, claim)
        simpler = claim.with_each_side(partial(_with_values, facts=facts))
        conditions = context.using(*(fact for fact in known.facts if fact not in facts))
        fact = self._closed(conditions, simpler, mark, thorough)
        if simpler == claim and conditions == known:
            return fact
        first, last = equal(claim.left, simpler.left), equal(simpler.right, claim.right)
        return kernel.join(context, kernel.deduce(known, first), fact, kernel.deduce(known, last))

    def _without_values(self, context: Context, claim: Claim) -> Fact | None:
        """Where the sides have the same integrals or sums, or them in another order."""
        left, right = (binders(side) for side in claim.sides)
        if claim.relation != "=" or not left or not right:
            return None
        with suppress(*FAILURES):
            if all(map(is_about_data, left + right)):
                return self.once(_by_algebra, context, claim)
        with suppress(*FAILURES):
            return self.once(by_proportion, context, claim)
        with suppress(*FAILURES):
            return by_reordering(self, context, claim)
        return None

    def _closed(self, context: Context, claim: Claim, mark: int, thorough: bool) -> Fact:
        """A claim that is defined, and in which no binder has a value."""
        if claim.relation != "=" and looks_false(context, claim):
            raise Implausible(claim)
        try:
            return self.once(_by_algebra, context, claim)
        except Unshown as error:
            failure = error
        if claim.relation == "=" and looks_false(context, claim):
            raise Implausible(claim)
        gap = (reasoner := context.reasoner()).normal(difference(claim.left, claim.right))
        if claim.relation in SIGNS and reasoner.evident_sign(gap).isdisjoint(SIGNS[claim.relation]):
            raise failure
        if claim.relation != "=" and len(factors := gap.factors()[1]) > 1:
            self.doubts += [f.expr for f, _ in factors if reasoner.is_integer(f)]
        self.doubts += [question.expr for question in reasoner.open_questions]
        with self.attempt():
            if self._laws:
                return self._by_laws(context, claim, thorough)
        if binders(*claim.sides):
            with self.attempt(), self.nested("convexity"):
                return self.once(by_convexity, context, claim)
            with self.attempt(), self.nested("matching"):
                return self.once(by_matching, context, claim)
        elif thorough and not any(self.pivots(context, mark, claim.free_symbols)):
            mark = len(self.doubts)
            if claim.relation != "=" and _has_counted_power(reasoner, claim):
                with suppress(*FAILURES), self.nested("induction"):
                    return self.once(by_induction, context, claim)
            with self.attempt(), self.nested("derivative"):
                return self.once(by_derivative, context, claim)
            # Most signs that these missed are as hard as the claim, and so no ground for cases.
            self.doubts[mark:] = filter(is_polynomial, self.doubts[mark:])
            for x in sorted(free(claim), key=str):
                with self.attempt():  # But a kink is.
                    reasoner.derivative(gap_of(claim), x)
        raise failure

    def _by_laws(self, context: Context, claim: Claim, thorough: bool) -> Fact:
        laws = Laws(self, context, list(claim.sides), _from_first_principles)
        if not (facts := list(laws.facts())):
            raise Rejected("no law applies")
        known = context.using(*facts)
        with suppress(Rejected):
            return kernel.deduce(known, claim)
        reasoner = known.reasoner()
        gap = tidy(reasoner, difference(claim.left, claim.right))
        self.doubts += [question.expr for question in reasoner.open_questions]
        if claim.relation == "=" or not thorough:
            raise Rejected("the laws do not settle it")
        with self.nested("laws"):
            sign = self.prove(context, Claim(gap, claim.relation))
        between = weighted([(sp.S.One, claim.right), (sp.S.One, gap)])
        return by_way_of(context, claim, between, facts, [sign])

    def extended_value(self, context: Context, node: sp.Expr) -> Fact:
        with self.nested("value"):
            return self.once(value_of, context, node)


def _by_algebra(_: Prover, context: Context, claim: Claim) -> Fact:
    return kernel.deduce(context, claim)


def _has_counted_power(reasoner: Reasoner, claim: Claim) -> bool:
    """Whether there is a power such as xⁿ, for which induction is quicker than a derivative."""
    powers = [t for side in claim.sides for t in subterms(side) if t.is_Pow]
    counted = [t for t in powers if free(t.exp) and reasoner.holds(kernel.integer(t.exp))]
    return bool(counted) and all(free(t.base).isdisjoint(free(t.exp)) for t in counted)


def _with_values(expr: sp.Expr, facts: list[Fact]) -> sp.Expr:
    values = {identity(fact.claim.left): fact.claim.right for fact in facts}
    for _ in facts:
        found = {node: values[key] for node in binders(expr) if (key := identity(node)) in values}
        if not found:
            break
        expr = plain(expr, found)
    return expr
