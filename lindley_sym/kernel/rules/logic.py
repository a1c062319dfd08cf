"""Rules of algebra and logic. Each is called with a `Context` first, and returns a `Fact`."""

from itertools import pairwise

import sympy as sp

from lindley_sym.kernel.context import _rule
from lindley_sym.kernel.deciders.reasoner import Reasoner
from lindley_sym.kernel.deciders.signs.sets import plus
from lindley_sym.kernel.deciders.tidying import tidied
from lindley_sym.kernel.facts import Fact
from lindley_sym.symbolic.claims import RELATION, SIGNS, Claim, Rejected, equal, integer
from lindley_sym.symbolic.literal import add
from lindley_sym.symbolic.summaries import AsymptoticVariance
from lindley_sym.symbolic.terms import free, identity, instance


@_rule("algebra")
def deduce(reasoner: Reasoner, claim: Claim) -> Claim:
    """Both sides are defined, and the relation follows by algebra and signs from what is known."""
    reasoner.require(claim)
    return claim


@_rule("transitivity")
def join(reasoner: Reasoner, *links: Fact) -> Claim:
    """A chain in which each link starts where the one before ends."""
    for link, following in pairwise(links):
        if identity(link.claim.right) != identity(following.claim.left):
            raise Rejected(f"{following.claim} does not continue {link.claim}")
    for link in links:
        for assumption in link.assumptions:
            reasoner.require(assumption)
    signs = plus(*(SIGNS.get(link.claim.relation, frozenset()) for link in links))
    if not links or signs not in RELATION:
        raise Rejected("the relations of a chain must all point one way")
    return Claim(links[0].claim.left, RELATION[signs], links[-1].claim.right)


@_rule("instance")
def instantiate(
    reasoner: Reasoner, fact: Fact, values: dict[sp.Symbol, sp.Expr], tidy: bool = True
) -> Claim:
    """A fact holds for any defined values of its variables that satisfy its assumptions."""
    for variable, value in values.items():
        if not variable.is_Symbol:
            raise Rejected(f"{variable} is not a variable")
        reasoner.require_defined(value)
    for assumption in fact.assumptions:
        reasoner.require(instance(assumption, values))
    claim, given = instance(fact.claim, values), (*fact.claim.sides, *values.values())
    return claim.with_each_side(lambda side: tidied(reasoner, side, given)) if tidy else claim


@_rule("cases")
def by_cases(reasoner: Reasoner, claim: Claim, pivot: sp.Expr, *branches: Fact) -> Claim:
    """For each sign that `pivot` can have, one of the branches applies and gives the claim."""
    if claim.left.has(AsymptoticVariance) or claim.right.has(AsymptoticVariance):
        raise Rejected("what each case identifies need not be identified in their union")
    reasoner.require_defined(pivot)
    for relation in (r for r in ("<", "=", ">") if reasoner.sign_of(pivot) & SIGNS[r]):
        case = reasoner.inside([], [Claim(pivot, relation)])
        applicable = (b for b in branches if all(map(case.holds, b.assumptions)))
        if branch := next(applicable, None):
            case.admit(branch)
            case.require(claim)
        elif not case.is_absurd():
            raise Rejected(f"no branch covers the case {Claim(pivot, relation)}")
    return claim


@_rule("induction")
def by_induction(
    reasoner: Reasoner, claim: Claim, n: sp.Symbol, start: sp.Expr, base: Fact, step: Fact
) -> Claim:
    """`base` gives the claim at `start`. `step` gives it at n + 1, and may assume it at n."""
    if not n.is_Symbol or n in free(start):
        raise Rejected(f"cannot start an induction on {n} at {start}")
    in_range = [integer(start), integer(n), Claim(start, "<=", n)]
    for condition in in_range:
        reasoner.require(condition)
    first = reasoner.inside([n], [equal(n, start)])
    first.admit(base)
    first.require(claim if base.claim == claim else instance(claim, {n: start}))
    following = reasoner.inside([n], [*in_range, claim])
    following.admit(step)
    following.require(instance(claim, {n: add(n, 1)}))
    return claim
