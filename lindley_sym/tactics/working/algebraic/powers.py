"""The laws of powers and logarithms, and completing the square."""

from collections.abc import Container, Hashable, Iterable, Iterator
from itertools import product as choices_from
from typing import NamedTuple

import sympy as sp

from lindley_sym.kernel import Rejected
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.terms import BINDERS, free
from lindley_sym.tactics.working.desk import Desk, by_algebra, remembered
from lindley_sym.tactics.working.writing import (
    apart,
    as_power,
    divided,
    fraction,
    is_negative,
    minus,
    parts,
    plus,
    power,
    rewritten,
    spelling,
    terms,
    times,
)

Power = tuple[sp.Expr, sp.Expr]


def powers_in(product: sp.Expr) -> list[Power]:
    number, top, bottom = fraction(product)
    below = [(base, times(-1, exponent)) for base, exponent in map(as_power, bottom)]
    return [(number, sp.S.One)] * (number != 1) + [*map(as_power, top), *below]


def raised(desk: Desk, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """A constant power. One with a negative exponent goes below the line."""
    if base is not sp.E and is_negative(exponent):
        return divided(1, power(base, desk.neat(times(-1, exponent))))
    return power(base, exponent)


def distributed(expr: sp.Expr, x: sp.Symbol) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """The terms of a sum, each as a constant and a function of x. No square is multiplied out."""
    for term in terms(expr):
        weight, shape = apart(term, x)
        if shape.is_Add:
            yield from ((times(weight, inner), part) for inner, part in distributed(shape, x))
        else:
            yield weight, shape


def monomials(expr: sp.Expr, kept: Container[Hashable] = ()) -> list[sp.Expr]:
    """The terms of `expr` multiplied out, before like ones are collected."""
    if expr.is_Add:
        return [monomial for term in terms(expr) for monomial in monomials(term, kept)]
    base, exponent = as_power(expr)
    if base.is_Add and exponent in (2, 3, 4) and spelling(expr) not in kept:
        return terms(by_algebra(expr, sp.expand))
    number, top, bottom = fraction(expr)
    if top == [expr]:
        return [expr]
    choices = choices_from(*(monomials(factor, kept) for factor in top))
    return [divided(times(number, *each), times(*bottom)) for each in choices]


def _grouped(pairs: Iterable[tuple[sp.Expr, sp.Expr]]) -> list[tuple[sp.Expr, list[sp.Expr]]]:
    """Each first member once, however it is spelt, with all the second members that it has."""
    groups: dict[Hashable, tuple[sp.Expr, list[sp.Expr]]] = {}
    for first, second in pairs:
        groups.setdefault(spelling(first), (first, []))[1].append(second)
    return list(groups.values())


def _total(desk: Desk, addends: list[sp.Expr]) -> sp.Expr:
    return desk.neat(plus(*addends)) if addends[1:] else addends[0]


def like_terms(desk: Desk, addends: Iterable[sp.Expr], x: sp.Symbol) -> list[sp.Expr]:
    """One term for each function of x."""
    groups = _grouped((shape, weight) for weight, shape in distributed(plus(*addends), x))
    return [times(_total(desk, weights), shape) for shape, weights in groups]


def collected(desk: Desk, product: sp.Expr) -> sp.Expr:
    """One power for each base."""
    groups = _grouped(powers_in(product))
    if all(len(exponents) == 1 for _, exponents in groups):
        return product
    factors = []
    for base, exponents in groups:
        total = plus(*exponents)
        unworked = any(isinstance(part, BINDERS) for part in parts(total))
        if (
            len(exponents) > 1
            and not unworked
            and (base is not sp.E or len(terms(by_algebra(total))) == 1)
        ):
            total = desk.neat(total)
        factors.append(raised(desk, base, total))
    return times(*factors)


def _spread(desk: Desk, product: sp.Expr, x: sp.Symbol, outer: sp.Expr) -> Iterator[Power]:
    """The powers in `product` to the power `outer`, with x alone wherever it can be."""
    for base, exponent in powers_in(product):
        if outer != 1:
            exponent = outer if exponent == 1 else desk.neat(times(exponent, outer))
        fixed, moving = apart(base, x)
        if x in free(base) and (fixed != 1 or powers_in(moving) != [(base, 1)]):
            is_reciprocal = fraction(fixed).number.p == 1 and not fraction(fixed).top
            yield (divided(1, fixed), desk.neat(-exponent)) if is_reciprocal else (fixed, exponent)
            yield from _spread(desk, moving, x, exponent)
        else:
            yield base, exponent


@remembered
def gathered(desk: Desk, product: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """A constant, and a function of x that has one power for each base."""
    constant, product = apart(product, x)
    fixed, moving = [constant], []
    for base, exponents in _grouped(_spread(desk, product, x, sp.S.One)):
        if base is sp.E:
            every = [times(*term) for term in distributed(plus(*exponents), x)]
            level = [term for term in every if x not in free(term)]
            varying = like_terms(desk, (term for term in every if x in free(term)), x)
            fixed.append(power(base, plus(*level)))
            moving.append(power(base, plus(*varying)))
            continue
        exponent = _total(desk, exponents)
        if x in free(base) or x in free(exponent):
            below = all(is_negative(each) for each in exponents) and x not in free(base)
            moving.append(raised(desk, base, exponent) if below else power(base, exponent))
        else:
            fixed.append(raised(desk, base, exponent))
    moving.sort(key=lambda factor: (type(factor) is sp.exp, as_power(factor)[0] != x))
    new = collected(desk, times(*fixed[1:]))
    constant = times(constant, new)
    return constant if new == 1 else collected(desk, constant), times(*moving)


def _logarithm(desk: Desk, argument: sp.Expr) -> list[sp.Expr]:
    powers = powers_in(argument)
    if powers == [(argument, 1)] or not all(desk.holds(base, ">") for base, _ in powers):
        return [sp.S.One if argument is sp.E else inert(sp.log, argument)]
    found = []
    for base, exponent in powers:
        if base.is_Rational and base.p == 1:
            base, exponent = 1 / base, times(-1, exponent)
        # The logarithm of a constant such as 2πσ² is left whole.
        whole = exponent.is_Rational and not exponent.is_Integer and base.has(sp.pi)
        inner = [inert(sp.log, base)] if whole else _logarithm(desk, base)
        found += [times(exponent, term) for term in inner]
    return found


def expanded_logarithms(desk: Desk, expr: sp.Expr, kept: Iterable[Hashable] = ()) -> sp.Expr:
    """Each logarithm of a product or a power as a sum, unless its spelling is to be `kept`."""

    def rule(part: sp.Expr) -> sp.Expr | None:
        if spelling(part) in kept:
            return part
        return plus(*_logarithm(desk, part.args[0])) if type(part) is sp.log else None

    return rewritten(expr, rule)


class Quadratic(NamedTuple):
    """`scale` (`a` x² − 2 `b` x + `c`)."""

    x: sp.Symbol
    scale: sp.Rational
    a: sp.Expr
    b: sp.Expr
    c: sp.Expr

    def written(self, desk: Desk) -> sp.Expr:
        sign = -1 if is_negative(self.b) else 1
        middle = times(-2 * sign, desk.neat(times(sign, self.b)), self.x)
        return times(self.scale, plus(times(desk.neat(self.a), power(self.x, 2)), middle, self.c))

    def centre(self, desk: Desk) -> sp.Expr:
        return desk.neat(self.b / self.a)


def quadratic(desk: Desk, expr: sp.Expr, x: sp.Symbol) -> Quadratic:
    """An exponent that opens downwards is written with −½ in front, as in a normal density."""
    addends = list(distributed(plus(*monomials(expr)), x))
    powers = [power(x, order) for order in (2, 1, 0)]
    shapes = {shape for _, shape in addends}
    if powers[0] not in shapes or not shapes.issubset(powers):
        raise Rejected("this is not a quadratic")
    weights = [plus(*(weight for weight, shape in addends if shape == each)) for each in powers]
    scale = -sp.S.Half if is_negative(by_algebra(weights[0])) else sp.S.One
    a, b, c = (
        by_algebra(plus(*(times(term, factor / scale) for term in terms(weight))))
        for weight, factor in zip(weights, (1, -sp.S.Half, 1), strict=True)
    )
    return Quadratic(x, scale, a, b, c)


def is_square(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Whether x stands in just one term, and that is a constant times a square."""
    shapes = [shape for _, shape in distributed(expr, x) if x in free(shape)]
    return len(shapes) == 1 and as_power(shapes[0])[1] == 2


def deviation(desk: Desk, x: sp.Symbol, centre: sp.Expr) -> sp.Expr:
    return plus(x, desk.neat(times(-1, centre))) if is_negative(centre) else minus(x, centre)
