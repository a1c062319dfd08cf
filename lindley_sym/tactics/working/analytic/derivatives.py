"""The rules of differentiation, one to a line, and differentiation under an integral or a sum."""

import sympy as sp

from lindley_sym.kernel import integer
from lindley_sym.symbolic.terms import derivative_of, free, literally, range_of, scope_of, with_body
from lindley_sym.tactics.guessing.algebra import is_polynomial_in
from lindley_sym.tactics.sums.summation import is_about_data
from lindley_sym.tactics.working.algebraic.powers import expanded_logarithms
from lindley_sym.tactics.working.analytic.integrals import OUTSIDE, constants_outside
from lindley_sym.tactics.working.desk import Desk, Line, by_algebra, say
from lindley_sym.tactics.working.writing import (
    apart,
    as_power,
    beside,
    divided,
    fraction,
    is_leaf,
    minus,
    plus,
    power,
    terms,
    times,
)


def logarithms_first(desk: Desk, node: sp.Expr) -> list[Line]:
    expanded = expanded_logarithms(desk.inside(node), scope_of(node)[0])
    return [Line(with_body(node, expanded), "expand the logarithm")]


def _inner_function(factor: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    moving = [] if is_leaf(factor) else [arg for arg in factor.args if x in free(arg)]
    return moving[0] if len(moving) == 1 else None


def _outer_rate(factor: sp.Expr, inner: sp.Expr) -> sp.Expr:
    """The derivative of a function in its one moving argument."""
    if factor.is_Pow and inner is factor.base:
        return times(factor.exp, power(inner, by_algebra(minus(factor.exp, 1))))
    u = sp.Dummy(real=True)
    rate = type(factor)(*(u if arg == inner else arg for arg in factor.args)).diff(u)
    return literally(rate, {u: inner})


def _one_factor(shape: sp.Expr) -> sp.Expr | None:
    """It as a single function: 1/u² as u to the power −2."""
    _, top, bottom = fraction(shape)
    if len(top + bottom) != 1:
        return None
    base, exponent = as_power((top + bottom)[0])
    return top[0] if top else power(base, times(-1, exponent))


def _at_once(desk: Desk, term: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """The derivative of a constant times a polynomial, or times one function of a polynomial."""
    constant, shape = apart(term, x)
    if x not in free(shape) or shape == x or (shape.is_Add and is_polynomial_in(shape, x)):
        return times(constant, desk.neat(desk.reasoner.derivative(shape, x)))
    factor = _one_factor(shape)
    inner = None if factor is None else _inner_function(factor, x)
    if inner is None or shape.is_Add or not is_polynomial_in(inner, x):
        return None
    rate = desk.neat(desk.reasoner.derivative(inner, x))
    return times(constant, rate, _outer_rate(factor, inner))


def by_the_rules(desk: Desk, node: sp.Expr) -> list[Line]:
    body, (x,), _ = scope_of(node)

    def slope(term: sp.Expr) -> sp.Expr:
        constant, shape = apart(term, x)
        found = _at_once(desk, term, x)
        return times(constant, derivative_of(shape, x)) if found is None else found

    constant, shape = apart(body, x)
    if shape.is_Add:
        return [Line(times(constant, plus(*map(slope, terms(shape)))), "differentiate")]
    if (found := _at_once(desk, body, x)) is not None:
        return [Line(found, "differentiate")]
    _, top, bottom = fraction(shape)
    if top and bottom:
        u, v = times(*top), times(*bottom)
        cross = minus(beside(v, derivative_of(u, x)), beside(u, derivative_of(v, x)))
        return [Line(times(constant, divided(cross, power(v, 2))), "the quotient rule")]
    if len(top) > 1:
        each = (
            times(*top[:place], *top[place + 1 :], derivative_of(factor, x))
            for place, factor in enumerate(top)
        )
        return [Line(times(constant, plus(*each)), "the product rule")]
    outer = _one_factor(shape)
    if outer is None or (inner := _inner_function(outer, x)) is None:
        moved = times(constant, derivative_of(shape, x))
        return [Line(moved, OUTSIDE)] * (constant != 1)
    return [
        Line(times(constant, _outer_rate(outer, inner), derivative_of(inner, x)), "the chain rule")
    ]


def as_a_derivative(desk: Desk, node: sp.Expr) -> list[Line]:
    """A logarithm in the integrand is what differentiating a power in its exponent brings down."""
    body, x, _, _ = range_of(node)
    inner = desk.inside(node)
    for factor in fraction(body).top:
        (logarithm, order), rest = as_power(factor), divided(body, factor)
        if type(logarithm) is not sp.log or x not in free(factor) or order not in (1, 2):
            continue
        if prepared := constants_outside(desk, node):
            return prepared
        for shape in sorted(free(rest) - {x}, key=str):
            rate = inner.neat(
                divided(inner.reasoner.derivative(rest, shape), times(rest, logarithm))
            )
            if rate.is_Rational and rate != 0 and not desk.reasoner.holds(integer(shape)):
                derived = with_body(node, rest)
                for _ in range(order):
                    derived = derivative_of(derived, shape)
                move = "differentiating in {} under the integral sign brings down the logarithm"
                return [Line(times(rate**-order, derived), move, say("{}", shape))]
    return []


def directly(desk: Desk, node: sp.Expr) -> list[Line]:
    """A sum over data, or an integral up to the variable, need not be worked out first."""
    body, (x, *_), _ = scope_of(node)
    if type(node) is not sp.Derivative or type(body) not in (sp.Sum, sp.Integral):
        return []
    if type(body) is sp.Sum or x in free(range_of(body).body):
        return under_the_sign(desk, node) if is_about_data(body) else []
    value = desk.shorter(desk.reasoner.derivative(body, x))
    return [Line(value, "the fundamental theorem of calculus")]


def under_the_sign(desk: Desk, node: sp.Expr) -> list[Line]:
    body, (x,), _ = scope_of(node)
    if type(body) not in (sp.Sum, sp.Integral) or any(x in free(e) for e in scope_of(body)[2]):
        return []
    moved = with_body(body, derivative_of(scope_of(body)[0], x))
    move = "term by term" if type(body) is sp.Sum else "under the integral sign"
    return [Line(moved, f"differentiate {move}")]
