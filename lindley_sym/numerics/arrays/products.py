"""Products on arrays: directly where they can be, and through logarithms where they overflow."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from lindley_sym.numerics.arrays import functions as doubles
from lindley_sym.numerics.arrays.functions import LOGARITHMS, Logarithm, highest, lowest, only
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.inspection import factors
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import free
from lindley_sym.symbolic.vocabulary import GAMMA_FAMILY

# The value of any part of a formula, on one block of the arrays.
Values = dict[Any, Any]
# A block's key for the products that have overflowed in this call, and are not tried again.
OVERFLOWED = "overflowed"
# Gamma overflows just past this.
_DIRECT = 170


def product(node: sp.Expr, block: Values) -> Any:
    if node not in block[OVERFLOWED]:
        try:
            if not _may_balance(node):
                return _directly(node, block)
            with np.errstate(over="raise", under="raise"):
                return _directly(node, block)
        except FloatingPointError:
            block[OVERFLOWED].add(node)
    size, sign = logarithm(node, block)
    return np.exp(size) if doubles.is_plus(sign) else np.exp(size) * sign


def _directly(node: sp.Expr, block: Values) -> Any:
    (first, above), *others = _quotient(node)
    result = _in_range(first, block) if above else 1 / doubles.nonzero(_in_range(first, block))
    for factor, above in others:
        value = _in_range(factor, block)
        result = result * value if above else result / doubles.nonzero(value)
    return result


def _in_range(node: sp.Expr, block: Values) -> Any:
    """A factor, or FloatingPointError where it is out of the range of doubles."""
    if not _may_overflow(node):
        return block[node]
    if not free(node):
        if not 0 < abs(block[node]) < math.inf:
            raise FloatingPointError
    elif node.is_Pow:
        return doubles.power(_in_range(node.base, block), block[node.exp])
    elif isinstance(node, GAMMA_FAMILY):
        values = [block[arg] for arg in node.args]
        if not all(lowest(v) >= 0 and highest(v) < _DIRECT for v in values):
            raise FloatingPointError
        return doubles.ON_DOUBLES[type(node)](*values)
    return block[node]


def logarithm(node: sp.Expr, block: Values) -> Logarithm:
    total: Any = 0.0
    sign: Any = 1.0
    for factor, above in _quotient(node):
        size, side = _log_factor(factor, block)
        total = total + size if above else total - only(size != -math.inf, size)
        sign = sign * side
    return total, sign


def _log_factor(node: sp.Expr, block: Values) -> Logarithm:
    if not free(node):
        sign = block[inert(sp.sign, node)]
        return (block[inert(sp.log, inert(sp.Abs, node))], sign) if sign else (-math.inf, 1.0)
    if node.is_Pow:
        return doubles.log_power(logarithm(node.base, block), block[node.exp])
    if type(node) in LOGARITHMS:
        return LOGARITHMS[type(node)](*(block[arg] for arg in node.args))
    return doubles.log_size(block[node])


def log(argument: sp.Expr) -> Callable[[Values], Any]:
    if argument.is_Add and sp.S.One in argument.args:
        terms = list(argument.args)
        terms.remove(sp.S.One)
        rest = inert(sp.Add, *terms)
        return lambda block: np.log1p(only(block[rest] != -1, block[rest]))
    if not any(_may_overflow(x) or type(x) in LOGARITHMS for x, _ in factors(argument)):
        return lambda block: np.log(doubles.positive(block[argument]))

    def log(block: Values) -> Any:
        size, sign = logarithm(argument, block)
        return only((size != -math.inf) & (sign == 1), size)

    return log


def is_steep(node: sp.Expr) -> bool:
    """Whether it can be too large or too small for a double."""
    return isinstance(node, Tail) or any(_may_overflow(x) for x, _ in factors(node))


@lru_cache(maxsize=4096)
def _may_overflow(node: sp.Expr) -> bool:
    if node.is_Pow and node.exp.is_Rational and abs(node.exp) <= 4:
        return any(_may_overflow(factor) for factor, _ in factors(node.base))
    if node.is_Rational:
        return bool(max(abs(node.p), node.q) > 10**300)
    return node.is_Pow or isinstance(node, (sp.exp, *GAMMA_FAMILY))


@lru_cache(maxsize=4096)
def _may_balance(node: sp.Expr) -> bool:
    """Whether a product can be in the range of doubles though a part of it is not."""
    steep = [factor for factor, _ in _quotient(node) if _may_overflow(factor)]
    return len(steep) > 1 or any(isinstance(factor, GAMMA_FAMILY) for factor in steep)


@lru_cache(maxsize=4096)
def _quotient(node: sp.Expr) -> list[tuple[sp.Expr, bool]]:
    """The factors above the line, then those below. A divisor with one of its own is kept whole."""
    if isinstance(node, Named):
        return _quotient(node.body)
    if node.is_Mul:
        parts = (part for factor in node.args for part in _quotient(factor))
        return sorted(parts, key=lambda part: not part[1])
    is_divisor = node.is_Pow and node.exp == -1 and all(above for _, above in factors(node.base))
    return [*factors(node)] if is_divisor else [(node, True)]
