"""Solving an equation for one variable. A root is a guess, and there may be others."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

import sympy as sp
from flint import fmpq, fmpq_poly

from lindley_sym.errors import Undecided
from lindley_sym.kernel import Rejected
from lindley_sym.numerics.program import as_rational
from lindley_sym.symbolic.literal import difference
from lindley_sym.symbolic.notation import Element
from lindley_sym.symbolic.terms import BINDERS, free
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.guessing.algebra import line, plain
from lindley_sym.tails.precision import working_precision


def _isolated(expr: sp.Expr, x: sp.Symbol, value: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """The equation `expr` = `value`, undone from the outside for as long as x is in one place."""
    moving = [arg for arg in expr.args if x in free(arg)]
    if len(moving) != 1 or isinstance(expr, (*BINDERS, Element)):
        yield expr, value
        return
    rest = [arg for arg in expr.args if x not in free(arg)]
    if expr.is_Add:
        values = [value - sp.Add(*rest)]
    elif expr.is_Mul:
        values = [value / sp.Mul(*rest)]
    elif expr.is_Pow and moving[0] is expr.base:
        values = [sign * value ** (1 / expr.exp) for sign in (1, -1)[: 1 + bool(expr.exp.is_even)]]
    elif expr.is_Pow:
        values = [sp.log(value) / sp.log(expr.base)]
    elif type(expr) is sp.Abs:
        values = [value, -value]
    elif type(expr) in _FIRST_ZEROS and value == 0:
        values = [_FIRST_ZEROS[type(expr)]]
    else:
        values = [_INVERSES[type(expr)](value)] if type(expr) in _INVERSES else []
    for each in dict.fromkeys(values):
        if not each.has(sp.I, sp.zoo, sp.nan):
            yield from _isolated(moving[0], x, each)


_INVERSES = {sp.exp: sp.log, sp.log: sp.exp, sp.atan: sp.tan, sp.tan: sp.atan}
_FIRST_ZEROS = {sp.sin: sp.S.Zero, sp.cos: sp.pi / 2}
_SYMPY_SECONDS = 3
_MAX_DEGREE = 64


def _linear_root(expr: sp.Expr, x: sp.Symbol, value: sp.Expr) -> sp.Expr:
    """For a straight line, or the ratio of two."""
    with suppress(Rejected):
        gradient, level = line(expr, x)
        return (value - level) / gradient
    if not expr.is_rational_function(x):
        raise Rejected("the expression is not linear")
    (a, b), (c, d) = (line(part, x) for part in expr.as_numer_denom())
    return (value * d - b) / (a - value * c)


def evident_solutions(expr: sp.Expr, x: sp.Symbol, value: sp.Expr) -> Iterator[sp.Expr]:
    """Each x at which `expr` may equal `value`, as far as they can be read off."""
    for core, level in _isolated(expr, x, value):
        with suppress(Rejected):
            yield _linear_root(core, x, level)


def inverse(expr: sp.Expr, x: sp.Symbol, value: sp.Expr) -> sp.Expr:
    for root in evident_solutions(expr, x, value):
        return root
    raise Rejected("the equation cannot be undone")


def solutions(
    expr: sp.Expr, x: sp.Symbol, value: sp.Expr, seconds: float = _SYMPY_SECONDS
) -> Iterator[sp.Expr]:
    """The evident solutions; failing those, SymPy's."""
    roots, mark = list(evident_solutions(expr, x, value)), sp.Dummy(real=True)
    for core, level in () if roots else _isolated(expr, x, value):
        with suppress(Undecided, NotImplementedError), share(seconds):
            found = sp.solve(core - mark, x, check=False, simplify=False)
            roots += [root.xreplace({mark: level}) for root in found]
    return iter(roots)


def zeros(expr: sp.Expr, x: sp.Symbol, others: Mapping[sp.Symbol, sp.Expr]) -> Iterator[sp.Expr]:
    """Those that are quick to find, at these values of the `others`. Some may not be real."""
    for factor in (plain(factor, others) for factor in _factors(expr) if x in free(factor)):
        for core, level in _isolated(factor, x, sp.S.Zero) if x in free(factor) else ():
            try:
                yield from _real_roots(_as_fraction(difference(core, level))[0])
            except Rejected:
                yield from evident_solutions(core, x, level)


@lru_cache(maxsize=256)
def _factors(expr: sp.Expr) -> tuple[sp.Expr, ...]:
    return sp.Mul.make_args(sp.factor_terms(plain(expr).as_numer_denom()[0]))


def _as_fraction(expr: sp.Expr) -> tuple[fmpq_poly, fmpq_poly]:
    if expr.is_Symbol or expr.is_Rational:
        return fmpq_poly([0, 1] if expr.is_Symbol else [fmpq(expr.p, expr.q)]), fmpq_poly([1])
    if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp.p) <= _MAX_DEGREE:
        top, bottom = _as_fraction(expr.base)[:: 1 if expr.exp.p > 0 else -1]
        return top ** abs(expr.exp.p), bottom ** abs(expr.exp.p)
    if not (expr.is_Add or expr.is_Mul):
        raise Rejected("it is not a ratio of polynomials")
    (top, bottom), *rest = map(_as_fraction, expr.args)
    for above, below in rest:
        top, bottom = top * below + above * bottom if expr.is_Add else top * above, bottom * below
    return top, bottom


def _real_roots(polynomial: fmpq_poly) -> Iterator[sp.Expr]:
    """In radicals where they are simple, and otherwise to 30 digits."""
    for factor, _ in polynomial.factor()[1]:
        weights = list(map(as_rational, factor.coeffs()))
        if factor.degree() == 1:
            yield -weights[0] / weights[1]
        elif factor.degree() == 2 or not any(weights[1:-1]):
            yield from sp.roots(sp.Poly(weights[::-1], sp.Dummy()))
        else:
            with working_precision(128):
                found = [root.real for root, _ in factor.complex_roots() if root.imag == 0]
            yield from (sp.Rational(root.str(30, radius=False)) for root in found)
