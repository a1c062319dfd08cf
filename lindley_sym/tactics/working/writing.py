"""Building formulas as a person writes them. SymPy's arithmetic would rearrange every factor."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import sympy as sp

from lindley_sym.render.mathematics import arrangement
from lindley_sym.symbolic.literal import inert, reciprocal
from lindley_sym.symbolic.notation import Element, Named
from lindley_sym.symbolic.terms import BINDERS, free, scope_of

ROOT_TWO_PI = inert(sp.Pow, 2 * sp.pi, sp.S.Half)


class Fraction(NamedTuple):
    """`number` times the product of `top`, over that of `bottom`. It is shared: change neither."""

    number: sp.Rational
    top: list[sp.Expr]
    bottom: list[sp.Expr]

    @property
    def factors(self) -> list[sp.Expr]:
        return [*self.top, *map(reciprocal, self.bottom)]


@lru_cache(maxsize=1 << 13)
def fraction(expr: sp.Expr) -> Fraction:
    if expr.is_Rational:
        return Fraction(expr, [], [])
    if expr.is_Mul:
        numbers, tops, bottoms = zip(*map(fraction, expr.args), strict=True)
        return Fraction(sp.Mul(*numbers), list(chain(*tops)), list(chain(*bottoms)))
    if expr.is_Pow and expr.exp == -1:
        number, top, bottom = fraction(expr.base)
        return Fraction(1 / number, bottom, top)
    if arrangement.is_reciprocal(expr):
        return Fraction(sp.S.One, [], [power(expr.base, -expr.exp)])
    return Fraction(sp.S.One, [expr], [])


@lru_cache(maxsize=1 << 13, typed=True)
def times(*factors: sp.Expr | int) -> sp.Expr:
    """One fraction, in which equal factors have cancelled. Integrals and sums come last."""
    number, top, bottom = fraction(inert(sp.Mul, sp.S.One, *map(sp.sympify, factors)))
    if number == 0 or not (top or bottom):
        return number
    top, bottom = top[:], bottom[:]
    for factor in list(bottom):
        if twin := [each for each in top if spelling(each) == spelling(factor)]:
            top.remove(twin[0])
            bottom.remove(factor)
    for place, factor in enumerate(top if top[1:] or bottom or abs(number) != 1 else ()):
        if factor.is_Add and is_negative(factor):
            number, top[place] = -number, plus(*(times(-1, term) for term in terms(factor)))
    number, top, bottom = _roots_once(number, *_letters_once(top, bottom))
    operators = [factor for factor in top if isinstance(factor, BINDERS)]
    if operators and not any(factor.has(*BINDERS) for factor in bottom):
        constant = _quotient(number, [f for f in top if f not in operators], bottom)
        return beside(constant, *operators)
    return _quotient(number, sorted(top, key=operators.__contains__), bottom)


def _letters_once(top: list[sp.Expr], bottom: list[sp.Expr]) -> tuple[list[sp.Expr], list[sp.Expr]]:
    """λ²/μ for λ λ μ/μ²."""
    orders: dict[object, int] = {}
    for place, factor in enumerate(top + bottom):
        base, exponent = as_power(factor)
        key, order = (base, int(exponent)) if base.is_Symbol and exponent.is_Integer else (place, 1)
        orders[key] = orders.get(key, 0) + (order if place < len(top) else -order)
    every = [((top + bottom)[key] if type(key) is int else key, n) for key, n in orders.items()]
    every.sort(key=lambda each: each[0] is not sp.pi)
    return [power(f, n) for f, n in every if n > 0], [power(f, -n) for f, n in every if n < 0]


def _roots_once(number: sp.Rational, top: list[sp.Expr], bottom: list[sp.Expr]) -> Fraction:
    """1/√(2π) for √2/(2√π), which is how SymPy holds it."""
    roots = [f for f in top + bottom if f.is_Pow and f.exp is sp.S.Half and f.base in (2, sp.pi)]
    if len(roots) < 2:
        return Fraction(number, top, bottom)
    value = (
        number
        * sp.Mul(*(f for f in top if f in roots))
        / sp.Mul(*(f for f in bottom if f in roots))
    )
    for order in (1, -1):
        if (rest := value / sp.sqrt(2 * sp.pi) ** order).is_Rational:
            value = beside(rest, power(ROOT_TWO_PI, order))
            break
    number, above, below = fraction(value)
    others = ([f for f in side if f not in roots] for side in (top, bottom))
    return Fraction(number, *(rest + new for rest, new in zip(others, (above, below), strict=True)))


def _quotient(number: sp.Rational, top: list[sp.Expr], bottom: list[sp.Expr]) -> sp.Expr:
    above = [sp.Integer(number.p)] * (number.p != 1) + top
    below = [sp.Integer(number.q)] * (number.q != 1) + bottom
    return inert(sp.Mul, *above, *map(reciprocal, below)) if top or bottom else number


def divided(top: sp.Expr | int, bottom: sp.Expr | int) -> sp.Expr:
    return times(top, reciprocal(sp.sympify(bottom)))


def each_factor(product: sp.Expr, change: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
    """The fraction with each factor changed, above the line and below."""
    number, top, bottom = fraction(product)
    return divided(times(number, times(*map(change, top))), times(*map(change, bottom)))


def beside(*factors: sp.Expr) -> sp.Expr:
    """A product whose factors stay apart, so that the reader sees where each came from."""
    return inert(sp.Mul, *([factor for factor in factors if factor != 1] or [sp.S.One]))


def plus(*addends: sp.Expr | int) -> sp.Expr:
    parts = [part for term in addends for part in terms(sp.sympify(term)) if part != 0]
    return inert(sp.Add, *parts) if parts else sp.S.Zero


def minus(first: sp.Expr | int, second: sp.Expr | int) -> sp.Expr:
    return plus(first, times(-1, second))


def power(base: sp.Expr, exponent: sp.Expr | int) -> sp.Expr:
    if exponent == 0 or base == 1:
        return sp.S.One
    if base is sp.E:
        return inert(sp.exp, sp.sympify(exponent))
    if base.is_Pow and base.exp.is_Integer and base.exp > 0 and sp.sympify(exponent).is_Integer:
        return inert(sp.Pow, base.base, base.exp * exponent)
    return base if exponent == 1 else inert(sp.Pow, base, sp.sympify(exponent))


def as_power(factor: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    if type(factor) is sp.exp:
        return sp.E, factor.args[0]
    return (factor.base, factor.exp) if factor.is_Pow else (factor, sp.S.One)


def terms(expr: sp.Expr) -> list[sp.Expr]:
    """In the order in which they are printed."""
    return [t for arg in arrangement.terms(expr) for t in terms(arg)] if expr.is_Add else [expr]


def is_negative(expr: sp.Expr) -> bool:
    """Whether every term is written with a minus sign."""
    return all(fraction(term).number < 0 for term in terms(expr))


@lru_cache(maxsize=1 << 12)
def apart(product: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """The factors that are free of x, and the others."""
    whole = fraction(product)
    fixed = [factor for factor in whole.factors if x not in free(factor)]
    return times(whole.number, *fixed), times(*(f for f in whole.factors if x in free(f)))


def is_leaf(expr: sp.Expr) -> bool:
    """Whether the moves of algebra take it as a whole."""
    return not expr.args or expr.is_Matrix or isinstance(expr, (Named, Element, *BINDERS))


@lru_cache(maxsize=1 << 13)
def parts(expr: sp.Expr) -> tuple[sp.Expr, ...]:
    """What the reader sees outside any binder, the largest parts first."""
    return (expr,) if is_leaf(expr) else (expr, *chain(*map(parts, expr.args)))


def visible(expr: sp.Expr) -> Iterator[sp.Expr]:
    """The parts, with those of each binder's body in its place."""
    for part in parts(expr):
        yield from visible(scope_of(part)[0]) if isinstance(part, BINDERS) else [part]


def is_arithmetic(node: sp.Expr) -> bool:
    return bool(node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer))


def rewritten(expr: sp.Expr, rule: Callable[[sp.Expr], sp.Expr | None]) -> sp.Expr:
    """`expr` with `rule` applied to the largest parts for which it gives something."""
    if (found := rule(expr)) is not None:
        return found
    if is_leaf(expr):
        return expr
    args = tuple(rewritten(arg, rule) for arg in expr.args)
    if args == expr.args:
        return expr
    if expr.is_Mul:
        return beside(*args)
    return plus(*args) if expr.is_Add else inert(type(expr), *args)


@lru_cache(maxsize=1 << 13)
def spelling(expr: sp.Expr) -> Hashable:
    """The same for two formulas that differ only in the order and grouping of + and ×."""
    if expr.is_Add:
        return "sum", _bag(terms(expr))
    number, top, bottom = fraction(expr)
    if top != [expr]:
        alone = number == 1 and len(top) == 1 and not bottom
        return spelling(top[0]) if alone else ("product", number, _bag(top), _bag(bottom))
    if type(expr) is Named:
        return "name", expr.text, *map(spelling, expr.shown)
    if isinstance(expr, BINDERS):
        return type(expr).__name__, spelling(expr.args[0]), expr.args[1:]
    return ("leaf", expr) if is_leaf(expr) else (type(expr).__name__, *map(spelling, expr.args))


def _bag(formulas: Iterable[sp.Expr]) -> Hashable:
    return frozenset(Counter(map(spelling, formulas)).items())


@lru_cache(maxsize=1 << 13)
def length(expr: sp.Expr) -> int:
    """Roughly the number of signs that it takes to write."""
    if expr.is_Rational:
        return 1 if expr.q == 1 else 3
    if is_leaf(expr):
        return 1 + (length(expr.args[0]) if isinstance(expr, BINDERS) else 0)
    if expr.is_Add:
        return sum(map(length, expr.args)) + len(expr.args) - 1
    number, top, bottom = fraction(expr)
    if top == [expr]:
        return sum(map(length, expr.args)) + (not expr.is_Pow)
    digits = (abs(number.p) != 1) + (number.q != 1)
    return digits + sum(map(length, top + bottom)) + bool(bottom or number.q != 1)


def between(function: sp.Expr, low: sp.Expr, high: sp.Expr, rise: sp.Expr) -> Named:
    """The `rise` of a function from one end to the other, written in square brackets."""
    return Named(rise, r"\left[#1\right]_{#2}^{#3}", "[#1]_#2^#3", function, low, high)
