"""What is known of a step's integrals, sums, limits and derivatives, so that none is found twice.

The step's own proof has the value of each binder on its two sides. A line of working mostly has the
same ones with other constants, and so follows from the line before without a search. The proof also
has the antiderivatives, as the witnesses of the kernel's rule.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, product

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal
from lindley_sym.kernel.algebra import is_infinite, ranges_alike
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.terms import (
    BINDERS,
    RANGES,
    identity,
    is_finite_sum,
    range_of,
    scope_of,
    with_body,
)
from lindley_sym.tactics.groundwork.prover import FAILURES
from lindley_sym.tactics.groundwork.single_rules import binders, under
from lindley_sym.tactics.guessing.algebra import plain
from lindley_sym.tactics.guessing.tidy import constant_ratio
from lindley_sym.tactics.integrals.methods import Integrator
from lindley_sym.tactics.reasons import grounds
from lindley_sym.tactics.search import Search
from lindley_sym.tactics.sums.summation import is_about_data

# A binder, and the facts that say what it equals.
Entry = tuple[sp.Expr, tuple[Fact, ...]]


class Ledger:
    def __init__(self, step: Fact) -> None:
        self.claim, self.search = step.claim, Search()
        self.reasoner, self._under = cache(Context.reasoner), cache(under)
        self._entries: list[tuple[tuple[Claim, ...], Entry]] = []
        self._substitutions: list[tuple[sp.Expr, sp.Expr, sp.Expr]] = []
        self._integrated = witnesses(step, kernel.by_antiderivative)
        for fact in grounds(step):
            self.record(fact)

    def inside(self, context: Context, node: sp.Expr) -> Context:
        return self._under(context, with_body(node, sp.S.One))

    def record(self, fact: Fact) -> None:
        """Keep it, if it is the value of a binder."""
        if _is_value(fact.claim):
            self._entries.append((fact.assumptions, (fact.claim.left, (fact,))))

    def substitute(self, old: sp.Expr, new: sp.Expr, path: sp.Expr) -> None:
        """Note a guess: the integral `old` becomes `new` where its variable is `path`."""
        self._substitutions.append((old, new, path))

    def value(self, context: Context, node: sp.Expr) -> Fact:
        for fact in _recalled(self._known(context), node) or ():
            if _is_value(fact.claim) and identity(fact.claim.left) == identity(node):
                return fact
        return self.search.value(context, node)

    def primitive(self, context: Context, node: sp.Expr) -> sp.Expr:
        """An antiderivative of the integrand: the proof's own, if it integrated a multiple."""
        for other, _, primitive, _ in self._integrated:
            with suppress(*FAILURES):
                if ranges_alike(node, other):
                    return self._ratio(context, node, other) * primitive
        for found in Integrator(context, node).candidates(plain(range_of(node).body)):
            return found
        raise Rejected("no antiderivative was found")

    def is_termwise(self, context: Context, limit: sp.Expr) -> bool:
        """Whether the proof took this limit of a sum term by term, without summing it."""
        facts = _recalled(self._known(context), limit) or ()
        return any(witnesses(fact, kernel.limit_of_sum) for fact in facts)

    def link(self, context: Context, before: sp.Expr, after: sp.Expr) -> Fact:
        """The fact that one line equals the next."""
        with suppress(*FAILURES):
            sides = binders(before), binders(after)
            facts = [
                fact
                for own, others in (sides, sides[::-1])
                for node in own
                for fact in self._about(context, node, others)
            ]
            return kernel.deduce(context.using(*facts), equal(before, after))
        return self.search.routine(context, equal(before, after))

    def _known(self, context: Context) -> list[Entry]:
        assumed = set(context.assumptions)
        return [entry for assumptions, entry in self._entries if assumed.issuperset(assumptions)]

    def _about(self, context: Context, node: sp.Expr, others: list[sp.Expr]) -> tuple[Fact, ...]:
        """`others` are the binders on the far side of the link."""
        known = self._known(context)
        if (facts := _recalled(known, node)) is None:
            facts = self._found(context, node, known, others)
            self._entries.append((context.assumptions, (node, facts)))
        return facts

    def _found(
        self, context: Context, node: sp.Expr, known: list[Entry], others: list[sp.Expr]
    ) -> tuple[Fact, ...]:
        if is_finite_sum(node) and is_about_data(node):
            return ()
        if type(node) is sp.Derivative and not binders(scope_of(node)[0]):
            known = []  # To differentiate is quicker than to compare.
        for other, facts in chain(known, self._substituted(context, node, known)):
            with suppress(*FAILURES):
                if other == node:
                    return facts
                if ranges_alike(node, other):
                    return *facts, self._multiple(context.using(*facts), node, other)
        if is_finite_sum(node) and any(ranges_alike(node, other) for other in others):
            return ()
        return (self.search.value(context, node),)

    def _substituted(self, context: Context, node: sp.Expr, known: list[Entry]) -> Iterator[Entry]:
        """The integrals over the range of `node` that a substitution makes of known ones."""
        for (old, new, path), (other, facts) in product(self._substitutions, known):
            with suppress(*FAILURES):
                if ranges_alike(node, new) and ranges_alike(old, other):
                    if identity(old) != identity(other):
                        facts = *facts, self._multiple(context.using(*facts), old, other)
                    change = kernel.change_variable(context.using(*facts), old, new, path)
                    yield new, (*facts, change)

    def _multiple(self, context: Context, node: sp.Expr, other: sp.Expr) -> Fact:
        """`node` is a constant times `other`, term by term."""
        body, known = scope_of(node)[0], scope_of(other)[0]
        inner = self.inside(Context(context.assumptions), node)
        if type(node) not in RANGES and binders(body, known) and not other.has(node):
            return kernel.termwise(context, equal(node, other), self.link(inner, body, known))
        factor = self._ratio(Context(context.assumptions), node, other)
        pointwise = kernel.deduce(inner, equal(body, inert(sp.Mul, factor, known)))
        return kernel.termwise(context, equal(node, inert(sp.Mul, factor, other)), pointwise)

    def _ratio(self, context: Context, node: sp.Expr, other: sp.Expr) -> sp.Expr:
        (body, variables, _), reasoner = scope_of(node), self.reasoner(self.inside(context, node))
        return constant_ratio(reasoner, body, scope_of(other)[0], *variables)


def _recalled(known: list[Entry], node: sp.Expr) -> tuple[Fact, ...] | None:
    return next((facts for other, facts in known if identity(other) == identity(node)), None)


def witnesses(fact: Fact, rule: object) -> list[tuple]:
    """What the kernel's `rule` was given, each time that the proof of `fact` applied it."""
    origins = (each.origin for each in grounds(fact) if each.origin)
    return [arguments[1:] for applied, arguments, _ in origins if applied is rule]


def _is_value(claim: Claim) -> bool:
    is_about_one = claim.relation == "=" and isinstance(claim.left, BINDERS)
    return is_about_one and not binders(claim.right) and not is_infinite(claim)
