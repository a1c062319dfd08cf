"""Equalities with an indefinite integral or a gradient, as equalities between numbers.

Antiderivatives are equal up to a constant if their derivatives are equal. Two vectors are equal if
their inner products with every vector h are, and that of a gradient is the derivative along h.
"""

from collections.abc import Callable
from functools import partial

import sympy as sp

from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import derivative_of, free, fresh
from lindley_sym.syntax.meaning import calculus, matrices
from lindley_sym.syntax.meaning.drafts import Unwritten, bound_by, scoped_parts, swapped
from lindley_sym.syntax.meaning.lists import free_names
from lindley_sym.syntax.meaning.terms import term_of
from lindley_sym.syntax.names import Names, variable
from lindley_sym.syntax.tokens import FormulaError

_CONSTANTS = tuple(map(variable, ("C", "c", "const")))


def comparable_terms(drafts: list[sp.Expr], names: Names) -> list[sp.Expr] | None:
    """Terms that are equal just where the drafts are, if the drafts have no terms of their own."""
    parts = [part for draft in drafts for part, _ in scoped_parts(draft, {})]
    moving = {x for part in parts if _is_special(part, names) for x in bound_by(part)}
    if len(moving) != 1:
        return None
    name = names.as_declared(moving.pop().name)
    if name in names.matrices:
        vector = names.matrices[name]
        h = sp.MatrixSymbol(fresh("h", *drafts).name, *vector.shape)
        image = partial(_along, vector, h)
    elif any(name in free_names(draft) for draft in drafts):
        image = partial(_slope, variable(name))
    else:
        raise FormulaError(
            f"an integral in {name} with no ends is ambiguous: it may be an antiderivative, or "
            "over the whole range. Write its ends"
        )
    return [_linear(draft, variable(name), image, names) for draft in drafts]


def _is_special(node: sp.Basic, names: Names) -> bool:
    if isinstance(node, sp.Integral):
        return isinstance(end := node.args[1][1], Unwritten) and not end.parts
    if not isinstance(node, sp.Derivative) or node.args[2:] or node.args[1][1] != 1:
        return False
    vector = names.matrices.get(names.as_declared(node.args[1][0].name))
    return vector is not None and vector.cols == 1


def _linear(
    draft: sp.Expr, x: sp.Symbol, image: Callable[[sp.Expr, Names], sp.Expr], names: Names
) -> sp.Expr:
    """A linear map of a draft, given its `image` of the special parts and of all plain ones."""
    special = [
        arg
        for arg in draft.args
        if any(_is_special(part, names) for part, _ in scoped_parts(arg, {}))
    ]
    others = [arg for arg in draft.args if arg not in special]
    if draft.is_Add:
        others = [term for term in others if term not in _CONSTANTS or names.declares(term.name)]
        plain = [image(inert(sp.Add, *others), names)] if others else []
        return inert(sp.Add, *plain, *(_linear(term, x, image, names) for term in special))
    if not (draft.is_Mul and len(special) == 1):
        return image(draft, names)
    weight = matrices.number(term_of(inert(sp.Mul, *others), names))
    if x in free(weight):
        raise FormulaError(f"an indefinite integral may be multiplied only by what is free of {x}")
    return inert(sp.Mul, weight, _linear(special[0], x, image, names))


def _slope(x: sp.Symbol, draft: sp.Expr, names: Names) -> sp.Expr:
    if _is_special(draft, names):
        body = matrices.number(term_of(draft.args[0], names))
        latex = r"\left[\frac{\partial}{\partial #2} \int #1 \,d#2\right]"
        return Named(body, latex, "[∂/∂#2 ∫ #1 d#2]", body, x)
    return derivative_of(matrices.number(term_of(draft, names)), x)


def _along(vector: sp.MatrixSymbol, h: sp.MatrixSymbol, draft: sp.Expr, names: Names) -> sp.Expr:
    if not _is_special(draft, names):
        value = term_of(draft, names)
        if value == 0:
            return value
        # A gradient is written as a column by some, and as a row by others.
        if not value.is_Matrix or vector.shape not in (value.shape, value.shape[::-1]):
            raise FormulaError(f"a derivative in {vector} is a vector of the same length")
        column = value if value.shape == vector.shape else matrices.transposed(value)
        return matrices.number(matrices.combined(sp.Mul, [matrices.transposed(h), column]))
    body = matrices.number(term_of(draft.args[0], names))
    step = calculus.new_step(body)
    moved = matrices.combined(sp.Add, [vector, matrices.combined(sp.Mul, [step, h])])
    value = calculus.slope(swapped(body, {vector: moved}), body, step)
    latex = r"{#1}^{\top} \frac{\partial}{\partial #2} \left(#3\right)"
    return Named(value, latex, "#1ᵀ ∂/∂#2 (#3)", h, vector, body)
