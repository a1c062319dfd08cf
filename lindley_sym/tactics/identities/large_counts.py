"""An identity in large counts, as an instance of the same identity in letters.

With 56,099 trials nothing can be multiplied out, and nothing needs to be.
"""

from collections.abc import Iterator, Mapping
from itertools import product

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, Rejected, equal, integer
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import BINDERS, fresh, nodes, rebind, scope_of
from lindley_sym.tactics.groundwork.prover import Prover, restated

# Numbers up to this stay as they are.
_SMALL = 12
_MAX_LETTERS = 6
_COUNTING = (sp.Pow, sp.binomial, sp.factorial, sp.gamma, sp.beta, Tail)


def by_generalising(search: Prover, context: Context, claim: Claim) -> Fact:
    both = sp.Tuple(*claim.sides)
    counts = (arg for node in nodes(both) if isinstance(node, _COUNTING) for arg in node.args[-2:])
    if claim.relation != "=" or not any(_large(part) for count in counts for part in nodes(count)):
        raise Rejected("the step has no large counts")
    sides = [_with_denominator_shown(side) for side in both]
    letters: dict[sp.Expr, sp.Symbol] = {}
    for number in sorted({node for side in sides for node in nodes(side) if _large(node)}, key=abs):
        taken = (*letters.values(), *(x for c in context.assumptions for x in c.free_symbols))
        letters[number] = fresh("N", both, *taken)
    if len(letters) > _MAX_LETTERS:
        raise Rejected("the step has too many large counts")
    general = equal(*(_lettered(side, letters) for side in sides))
    for ties in dict.fromkeys(tuple(_ties(letters, slack)) for slack in (2, _SMALL)):
        with search.attempt():
            wide = context.assume(*map(integer, letters.values()), *ties)
            kept = restated(wide, search.routine(wide, general), _kept(general))
            values = {letter: _name(number) for number, letter in letters.items()}
            return restated(context, kernel.instantiate(context, kept, values), claim)
    raise Rejected("the step was not shown for general counts")


def is_generalised(fact: Fact) -> bool:
    """Whether `by_generalising` made this fact."""
    instances = (premise.claim for premise in fact.premises if premise.rule == "instance")
    return any(sp.Tuple(*claim.sides).has(Named) for claim in instances)


def _large(node: sp.Basic) -> bool:
    return bool(node.is_Integer and abs(node) > _SMALL)


def _with_denominator_shown(side: sp.Expr) -> sp.Expr:
    if side.is_Rational and side.q > _SMALL:
        return inert(sp.Mul, sp.Integer(side.p), inert(sp.Pow, sp.Integer(side.q), -sp.S.One))
    return side


def _lettered(node: sp.Expr, letters: Mapping[sp.Expr, sp.Symbol]) -> sp.Expr:
    if not node.args:
        return letters.get(node, node)
    return inert(type(node), *(_lettered(arg, letters) for arg in node.args))


def _ties(letters: Mapping[sp.Expr, sp.Symbol], slack: int) -> Iterator[Claim]:
    """Each number is large, or is within `slack` of a simple combination of smaller ones."""
    basis: list[sp.Expr] = []
    for number, letter in letters.items():
        choices = product((0, 1, -1, 2), repeat=len(basis))
        rests = {w: number - sum(c * b for c, b in zip(w, basis, strict=True)) for w in choices}
        close = [weights for weights, rest in rests.items() if abs(rest) <= slack]
        if close:
            best = min(close, key=lambda weights: abs(rests[weights]) + sum(map(abs, weights)))
            terms = (c * letters[b] for c, b in zip(best, basis, strict=True))
            yield equal(letter, sp.Add(*terms, rests[best]))
        else:
            basis.append(number)
            yield Claim(letter, ">", _SMALL) if number > 0 else Claim(letter, "<", -_SMALL)


def _name(value: sp.Expr) -> sp.Expr:
    template = "#1" if value.is_Symbol or (value.is_Integer and value >= 0) else "(#1)"
    return Named(value, template, template, value)


def _kept(claim: Claim) -> Claim:
    """With a name for every part, so that SymPy works nothing out when the numbers go back in."""

    def keep(node: sp.Expr) -> sp.Expr:
        if isinstance(node, BINDERS):
            body, variables, ends = scope_of(node)
            return rebind(node, keep(body), variables, ends)
        return inert(type(node), *(_name(keep(arg)) for arg in node.args)) if node.args else node

    return equal(keep(claim.left), keep(claim.right))
