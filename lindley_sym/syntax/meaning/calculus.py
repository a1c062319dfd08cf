"""Notation of calculus that has no term of its own, written out by its definition."""

from collections.abc import Mapping

import sympy as sp

from lindley_sym.symbolic.literal import difference, inert, negative, quotient
from lindley_sym.symbolic.notation import Element, Limit, Named
from lindley_sym.symbolic.terms import free, fresh, literally, over, range_of, scope_of
from lindley_sym.syntax.calls import short_enough
from lindley_sym.syntax.meaning.drafts import bound_by, rebuilt, scoped_parts, swapped
from lindley_sym.syntax.names import Names
from lindley_sym.syntax.tokens import FormulaError

USUALLY_MOVING = {*"pstuvwxyz", "theta"}


def moving_variable(variables: set[str], names: Names, notation: str, cure: str) -> str:
    """The one of its variables that notation such as [F]_a^b or d(2u) is about."""
    integrated = variables & set(names.integrated)
    undeclared = {x for x in variables if not names.declares(x)}
    usual = (integrated or variables & USUALLY_MOVING) - set(names.fixed)
    for candidates in (variables, integrated, undeclared, usual):
        if len(candidates) == 1:
            return min(candidates)
    listed = " or ".join(sorted(integrated or variables)) or "nothing"
    raise FormulaError(f"{notation} is ambiguous: it may be in {listed}. {cure}")


def between(body: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """F(b) − F(a), with a limit at an end that is infinite or may be singular."""
    values = []
    for point, side in ((high, "below"), (low, "above")):
        if point in (sp.oo, -sp.oo):
            values.append(Limit(body, (x, point, "both")))
        elif _may_be_singular(body, x) and point.is_Rational:
            values.append(Limit(body, (x, point, side)))
        else:
            values.append(at_point(body, x, point))
    return short_enough("[…]_a^b", inert(sp.Add, values[0], negative(values[1])))


def _may_be_singular(body: sp.Expr, x: sp.Symbol) -> bool:
    return any(
        (isinstance(part, sp.log) or (part.is_Pow and part.exp.is_Number and part.exp < 0))
        and x in free(part.args[0])
        for part, _ in scoped_parts(body, {})
    )


def new_step(*terms: sp.Basic) -> sp.Dummy:
    """A variable that the terms do not have, and that is the same in every run."""
    used = (x.dummy_index for x in sp.Tuple(*terms).atoms(sp.Dummy))
    return sp.Dummy("delta", dummy_index=max(used, default=0) + 1, real=True)


def slope(moved: sp.Expr, value: sp.Expr, step: sp.Dummy, point: sp.Expr = sp.S.Zero) -> sp.Expr:
    """The derivative of `moved` at `point`, where it has this value."""
    rate = quotient(difference(moved, value), difference(step, point))
    return short_enough("a derivative", Limit(rate, (step, point, "both")))


def at_point(term: sp.Basic, x: sp.Symbol, point: sp.Expr) -> sp.Basic:
    """`term` at x = `point`. A derivative is taken before the point is put in."""
    if not term.has(x):
        return term
    if not term.has(sp.Derivative, sp.MatrixExpr):
        return literally(term, {x: point})
    if isinstance(term, sp.Derivative) and bound_by(term)[-1] == x:
        body, u = scope_of(term)[0], new_step(term, point)
        value = slope(swapped(body, {x: u}), at_point(body, x, point), u, point)
        latex = r"\left[#1 \Big|_{#2 = #3}\right]"
        return Named(value, latex, "[#1|_(#2=#3)]", swapped(term, {x: u}), u, point)
    if isinstance(term, sp.MatrixSymbol) or {x, *free(point)} & set(bound_by(term)):
        raise FormulaError(f"a value cannot be put for {x} here: write the result out")
    return rebuilt(term, [at_point(part, x, point) for part in term.args])


def in_element(body: sp.Expr, element: Element, length: sp.Expr) -> sp.Expr:
    """The derivative in one element of a list of this length, with the others held fixed."""
    step = new_step(body)
    value = slope(_Nudge(element, length, step).of(body, {}), body, step)
    latex = r"\left[\frac{\partial}{\partial #1} \left(#2\right)\right]"
    return Named(value, latex, "[∂/∂#1 (#2)]", element, body)


class _Nudge:
    def __init__(self, element: Element, length: sp.Expr, step: sp.Dummy) -> None:
        self.element, self.length, self.step = element, length, step

    def of(self, node: sp.Basic, moves: Mapping[sp.Basic, bool]) -> sp.Basic:
        """`node` with the step added to the element. `moves` tells which indices stand for it."""
        if not node.has(self.element.base):
            return node
        if isinstance(node, Named):
            return self.of(node.body, moves)
        if isinstance(node, Element) and node.base == self.element.base:
            return inert(sp.Add, node, self.step) if self.is_hit(node, moves) else node
        if isinstance(node, sp.Sum) and self.runs_through_list(node):
            # The sum as it was, and the change in its one term that holds the element.
            body, k, low, high = range_of(node)
            other = fresh(k.name, node, self.element, *moves)
            body = literally(body, {k: other})
            still, moved = (self.of(body, {**moves, other: hit}) for hit in (False, True))
            change = literally(difference(moved, still), {other: self.element.indices[0]})
            whole = inert(sp.Add, over(sp.Sum, still, other, low, high), change)
            return short_enough("a derivative", whole)
        if free(self.element) & set(bound_by(node)):
            raise FormulaError(f"the index of {self.element} is bound again inside its derivative")
        return rebuilt(node, [self.of(part, moves) for part in node.args])

    def runs_through_list(self, total: sp.Sum) -> bool:
        body, k, *ends = range_of(total)
        return body.has(Element(self.element.base, k)) and ends == [1, self.length]

    def is_hit(self, other: Element, moves: Mapping[sp.Basic, bool]) -> bool:
        if other.indices[0] in moves:
            return moves[other.indices[0]]
        if other != self.element and not all(
            index.is_Integer for index in (*other.indices, *self.element.indices)
        ):
            raise FormulaError(f"{other} may or may not be {self.element}, which varies")
        return other == self.element
