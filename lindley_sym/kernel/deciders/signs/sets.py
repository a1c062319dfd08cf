"""Sets of signs, and the signs that their sums, products and powers can have."""

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from itertools import product

import sympy as sp
from flint import fmpq

from lindley_sym.symbolic.claims import SIGNS
from lindley_sym.symbolic.notation import Named

Signs = frozenset[int]
ANY, ZERO, NONZERO = frozenset({-1, 0, 1}), SIGNS["="], SIGNS["!="]
POSITIVE, NEGATIVE, NONNEGATIVE = SIGNS[">"], SIGNS["<"], SIGNS[">="]


@lru_cache(maxsize=1 << 12)
def times(*factors: Signs) -> Signs:
    return reduce(lambda a, b: frozenset(s * t for s, t in product(a, b)), factors, POSITIVE)


@lru_cache(maxsize=1 << 12)
def plus(*terms: Signs) -> Signs:
    def add(a: Signs, b: Signs) -> Signs:
        pairs = list(product(a, b))
        return ANY if (1, -1) in pairs or (-1, 1) in pairs else frozenset(s or t for s, t in pairs)

    return reduce(add, terms, ZERO)


@lru_cache(maxsize=1 << 12)
def raised(signs: Signs, exponent: int) -> Signs:
    return frozenset(s ** abs(exponent) for s in signs if s or exponent >= 0)


def constant_sign(value: fmpq | int) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO


def combined(operation: Callable[..., Signs], parts: Iterable[Signs]) -> Signs:
    """By `plus` or `times`. Once nothing is known, the other parts are not worked out."""
    total = operation()
    for part in parts:
        if (total := operation(total, part)) == ANY:
            break
    return total


def written_sign(expr: sp.Expr, of_part: Callable[[sp.Expr], Signs]) -> Signs:
    """What the head of a defined term says of its sign, given those of its parts."""
    if type(expr) is Named:
        return of_part(expr.body)
    if expr.is_Add or expr.is_Mul:
        return combined(plus if expr.is_Add else times, map(of_part, expr.args))
    if expr.is_Pow and expr.exp.is_Integer:
        return raised(of_part(expr.base), expr.exp.p)
    if expr.is_Pow and of_part(expr.base) <= NONNEGATIVE:
        return of_part(expr.base) | POSITIVE
    if type(expr) is sp.Abs:
        return raised(of_part(expr.args[0]), 2)
    return POSITIVE if type(expr) is sp.exp or expr.is_NumberSymbol else ANY
