"""What a formula leaves to its reader, made explicit from the assumptions."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy.core.function import AppliedUndef

from lindley_sym.engine.check.refutation.second_look import has_example
from lindley_sym.errors import InputError, Undecided
from lindley_sym.kernel import Claim, Rejected, equal, integer
from lindley_sym.kernel.algebra import require_eventually, tends_to
from lindley_sym.numerics.evaluate import compiled
from lindley_sym.symbolic.claims import INTEGER, RELATION, SIGNS
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.inspection import describe
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Element, Limit
from lindley_sym.symbolic.terms import (
    BINDERS,
    DISCRETE,
    INFINITIES,
    RANGES,
    free,
    fresh,
    literally,
    nodes,
    over,
    subterms,
)
from lindley_sym.symbolic.vocabulary import Undefined
from lindley_sym.tactics.groundwork.single_rules import binders
from lindley_sym.tactics.guessing.algebra import plain
from lindley_sym.tactics.sampling.assumptions import Assumptions, tied_to, variables_of
from lindley_sym.tactics.sampling.writing_out import has_arbitrary, without_arbitrary
from lindley_sym.tails.precision import working_precision

_MOST_TRIED = 8


def explicit_claim(assumptions: Assumptions, claim: Claim) -> Claim:
    return claim.with_each_side(partial(explicit, assumptions))


def explicit(assumptions: Assumptions, formula: sp.Expr) -> sp.Expr:
    """With a side for each limit, and no variable that is also an end of its own range."""
    _require_modest(formula)
    for node in nodes(formula):
        if type(node) in BINDERS:
            _require_independent(assumptions, node)
    return _explicit(assumptions, formula)


def with_existence(assumptions: Assumptions, formulas: Iterable[sp.Expr]) -> Assumptions:
    """Also assume that the integrals, derivatives and limits of arbitrary functions exist."""
    formulas = list(formulas)
    if any(formula in INFINITIES for formula in formulas):
        return assumptions
    doubtful = [node for node in binders(*formulas) if _may_not_exist(node)]
    loose = without_arbitrary(assumptions)
    # Anything would follow from the existence of ∫(1 + f²) over the whole line.
    if doubtful and not has_example(loose, inert(sp.Add, *doubtful)):
        candidates, doubtful = doubtful, []
        for node in candidates[:_MOST_TRIED]:
            doubtful += [node] * has_example(loose, inert(sp.Add, *doubtful, node))
    return assumptions.given(*(equal(node, node) for node in doubtful))


def explicit_conditions(assumptions: Assumptions) -> Assumptions:
    """With a side for each limit in a condition. The kernel would take it to have both."""
    conditions = [c.with_each_side(partial(_explicit, assumptions)) for c in assumptions.conditions]
    for node in nodes(sp.Tuple(*(side for claim in conditions for side in claim.sides))):
        approaches = node.approaches if type(node) is Limit and not has_arbitrary(node) else ()
        if any(side == "both" and at not in INFINITIES for _, at, side in approaches):
            raise InputError(f"in a condition, {describe(node)} needs its side: above or below")
    return replace(assumptions, conditions=tuple(conditions))


def _may_not_exist(binder: sp.Expr) -> bool:
    for node in nodes(binder):
        endless = type(node) in (sp.Sum, sp.Product) and node.args[1].has(*INFINITIES)
        if endless or type(node) in (sp.Integral, sp.Derivative, Limit):
            moving = [x for x, *_ in node.args[1:]]
            parts = (part for part in nodes(node) if isinstance(part, AppliedUndef | Element))
            if any(part.has(*moving) and part not in moving for part in parts):
                return True
    return False


def _require_independent(assumptions: Assumptions, binder: sp.Expr) -> None:
    """Given q = 1 − p, a reader lets q move with p, where the kernel would hold it fixed."""
    equations = [c for c in assumptions.conditions if c.relation == "=" and c.left != c.right]
    for x, *_ in binder.args[1:]:
        ties = equations
        if type(binder) is sp.Derivative:
            # One such as θ = y/n only says where the derivative is taken.
            ties = [c for c in ties if x not in c.sides or c.left.is_Symbol == c.right.is_Symbol]
        for y in sorted(
            (tied_to({x}, list(map(free, ties))) - {x}) & free(binder.args[0]), key=str
        ):
            raise InputError(
                f"a condition ties {y} to {x}, so it is unclear whether {y} moves with {x} in "
                f"{describe(binder)}: if it does, give its formula under [define]"
            )


def _explicit(assumptions: Assumptions, node: sp.Expr) -> sp.Expr:
    if not node.args or node.is_Matrix:
        return node
    if type(node) is Limit:
        approaches = []
        for x, typed_point, typed_side in node.approaches:
            point = _explicit(assumptions, typed_point)
            side = "integers" if point is sp.oo and _counts(x, node.body) else typed_side
            approaches.append((x, point, _side(assumptions, x, point, side)))
        return Limit(_explicit(assumptions, node.body), *approaches)
    args = [_explicit(assumptions, arg) for arg in node.args]
    if type(node) in RANGES:
        body, (x, *ends) = args
        ends = [_as_end(assumptions, end) for end in ends]
        args = [body, sp.Tuple(x, *ends)]
        if any(x in free(end) for end in ends):
            other = fresh("t" if type(node) is sp.Integral else "j", node, *assumptions.ranges)
            return over(type(node), literally(body, {x: other}), other, *ends)
    if args[0] in INFINITIES and isinstance(node, sp.exp | sp.atan | sp.erf | Tail):
        u = fresh("u", node, *assumptions.ranges)
        return Limit(inert(type(node), u, *args[1:]), (u, args[0], "both"))
    return node if tuple(args) == node.args else inert(type(node), *args)


def _as_end(assumptions: Assumptions, end: sp.Expr) -> sp.Expr:
    """After a substitution an end may be typed as (∞ − μ)/σ, which is ∞."""
    infinities = [part for part in subterms(end) if part in INFINITIES]
    with suppress(Rejected):
        if len(infinities) == 1 and end not in INFINITIES:
            t = fresh("t", end, *assumptions.ranges)
            path = plain(end, {infinities[0]: t}, inert)
            found = tends_to(assumptions.context.reasoner(), path, (t, infinities[0], "both"))
            return found if found in INFINITIES else end
    return end


def _counts(x: sp.Symbol, body: sp.Expr) -> bool:
    """Whether `x` is an index or the end of a sum, and so can only be a whole number."""
    return any(
        x in (node.indices if type(node) is Element else node.args[1][1:])
        for node in nodes(body)
        if type(node) in (Element, *DISCRETE)
    )


def _side(assumptions: Assumptions, x: sp.Symbol, point: sp.Expr, typed: str) -> str:
    """A limit is taken within its variable's assumption."""
    if x not in assumptions.ranges:
        if typed == "both" and type(x) is not sp.Dummy:
            assumptions.require_declared(x, "a limit is taken within an assumption")
        return typed
    values, reasoner = assumptions.ranges[x], assumptions.context.reasoner()
    outside = InputError(f"{x} cannot tend to {describe(point)} within what is assumed of it")
    if point in INFINITIES:
        if (values.high if point is sp.oo else values.low) is not point:
            raise outside
        if any(
            c.relation == INTEGER and x in variables_of(c) and c.left != x
            for c in assumptions.conditions
        ):
            raise InputError(f"a limit cannot keep {x} even or odd: write 2*k or 2*k + 1")
        return "integers" if reasoner.holds(integer(x)) else typed
    if values.whole:
        raise InputError(f"{x} is an integer, so it can tend only to oo or -oo")
    try:
        reasoner.require_defined(point)
    except Rejected:
        return typed
    for end, relation in ((values.low, "<="), (values.high, ">=")):
        if end not in INFINITIES and not reasoner.holds(Claim(end, relation, point)):
            raise outside
    for side, relation in (("above", ">="), ("below", "<=")):
        if reasoner.holds(Claim(x, relation, point)) or _bars_other_side(
            assumptions, x, point, side
        ):
            if typed not in ("both", side):
                raise outside
            return side
    return typed


def _bars_other_side(assumptions: Assumptions, x: sp.Symbol, point: sp.Expr, side: str) -> bool:
    """Whether a condition, such as x^2 < 1, fails all along the opposite approach."""
    reasoner = assumptions.context.without([x]).reasoner()
    opposite = x, point, "below" if side == "above" else "above"
    for claim in assumptions.conditions:
        if x in variables_of(claim) and claim.relation in SIGNS:
            denial = RELATION[frozenset({-1, 0, 1}) - SIGNS[claim.relation]]
            with suppress(Rejected):
                require_eventually(reasoner, Claim(claim.left, denial, claim.right), opposite)
                return True
    return False


def _require_modest(formula: sp.Expr) -> None:
    """Refuse a number such as 9^9^9^9."""
    for node in nodes(formula):
        grows = node.is_Pow or isinstance(node, sp.exp | sp.factorial | sp.gamma)
        if grows and not any(
            part.is_Symbol or part.is_Matrix or isinstance(part, AppliedUndef)
            for part in nodes(node)
        ):
            with suppress(Undecided, Undefined), working_precision(64):
                compiled(node).enclose()
