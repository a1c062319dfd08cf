"""A formula on arrays, where its value is NaN wherever the formula is undefined.

What doubles cannot give (an integral, or a ratio of gamma functions near 10⁹) goes to the certified
evaluator, point by point. Arrays are taken in blocks that fit the processor's cache.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, fmpq

from lindley_sym.errors import InputError, Undecided
from lindley_sym.input_limits import MAX_TERMS
from lindley_sym.numerics.arrays import products
from lindley_sym.numerics.arrays.functions import (
    ON_DOUBLES,
    TooHard,
    highest,
    is_plus,
    lowest,
    only,
)
from lindley_sym.numerics.arrays.products import OVERFLOWED, Values
from lindley_sym.numerics.compiler import gap_of
from lindley_sym.numerics.evaluate import compiled
from lindley_sym.numerics.exact.derivatives import differentiate
from lindley_sym.numerics.lists import Data, element
from lindley_sym.symbolic.functions import Quantile
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Element, Named
from lindley_sym.symbolic.terms import DISCRETE, INFINITIES, free
from lindley_sym.symbolic.vocabulary import FUNCTIONS, GAMMA_FAMILY, Undefined, by_definition
from lindley_sym.syntax.names import variable
from lindley_sym.tails.precision import working_precision

_BLOCK = 32_768


def on_arrays(exprs: Sequence[sp.Expr], given: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    """A list of data is passed whole, as the one object in an array."""
    variables, args = [variable(name) for name in given], given.values()
    try:
        shape = np.broadcast_shapes(*(arg.shape for arg in args))
    except ValueError:
        shapes = ", ".join(str(arg.shape) for arg in args)
        raise InputError(f"the arguments' shapes do not match: {shapes}") from None
    flat = [a.flat[0] if a.size == 1 else np.broadcast_to(a, shape).ravel() for a in args]
    outputs = [np.empty(math.prod(shape)) for _ in exprs]
    overflowed: set[sp.Expr] = set()
    with np.errstate(all="ignore"):
        for start in range(0, math.prod(shape), _BLOCK):
            rows = slice(start, start + _BLOCK)
            block = _Block(
                zip(variables, (a[rows] if np.ndim(a) else a for a in flat), strict=True)
            )
            block[OVERFLOWED] = overflowed
            for output, expr in zip(outputs, exprs, strict=True):
                output[rows] = _rescued(expr, block)
    return [output.reshape(shape)[()] for output in outputs]


class _Block(Values):
    """The variables on one block of the arrays. A part is computed when it is first looked up."""

    def __missing__(self, node: sp.Expr) -> Any:
        try:
            value = _method(node)(self)
        except TooHard:
            value = _pointwise(node, self)
        self[node] = value
        return value


def _rescued(expr: sp.Expr, block: Values) -> Any:
    """Doubles cannot tell what is defined at ±∞, nor 0 and ∞ from underflow and overflow."""
    value, variables = block[expr], free(expr)
    doubtful: Any = False
    for x in variables:
        doubtful = doubtful | (type(block[x]) is not Data and np.isinf(block[x]))
    if np.any(undefined := np.isnan(value)):
        for steep in filter(products.is_steep, block.keys() - {OVERFLOWED}):
            doubtful = doubtful | undefined & ((block[steep] == 0) | np.isinf(block[steep]))
    if not np.any(doubtful):
        return value
    value, doubtful, *points = np.broadcast_arrays(value, doubtful, *(block[x] for x in variables))
    value = value.copy()
    chosen = {x: point[doubtful] for x, point in zip(variables, points, strict=True)}
    value[doubtful] = _pointwise(expr, chosen, (Undefined, Undecided))
    return value


def _pointwise(node: sp.Expr, block: Values, failures: Any = Undefined) -> Any:
    variables = list(free(node))

    def at(*point: float) -> float:
        if any(x != x for x in point):
            return math.nan
        try:
            return float(compiled(node)(dict(zip(variables, point, strict=True)))[0])
        except failures:
            return math.nan

    return np.vectorize(at, otypes=[float])(*(block[x] for x in variables)) if variables else at()


@lru_cache(maxsize=4096)
def _method(node: sp.Expr) -> Callable[[Values], Any]:
    """What computes `node` on a block."""
    head = type(node)
    if head is Named:
        return lambda block: block[node.body]
    if not free(node):
        value = np.float64(node if node in INFINITIES else _pointwise(node, {}))
        return lambda _: value
    if any(arg in INFINITIES for arg in node.args):
        return partial(_pointwise, node)
    if node.is_Add:
        return partial(_sum, sorted(map(_signed, node.args), key=lambda term: term[1]))
    if node.is_Mul or head in GAMMA_FAMILY:
        return partial(products.product, node)
    if head is sp.log:
        return products.log(*node.args)
    if head is sp.Derivative and not node.has(sp.sign, sp.floor, sp.ceiling):
        slope = differentiate(node.args[0], node.args[1:])
        return lambda block: only(~np.isnan(block[node.args[0]]), block[slope])
    if head in DISCRETE and not node.has(*INFINITIES):
        return partial(_repeated, node)
    if head is Element:
        return partial(_call, _element, node.args)
    if head in ON_DOUBLES:
        return partial(_call, ON_DOUBLES[head], node.args)
    if isinstance(node, Quantile):
        return _within_domain(node, partial(_call, node.on_doubles, node.args))
    if head in FUNCTIONS and FUNCTIONS[head].means:
        return _within_domain(node, _method(by_definition(head, *node.args)))
    return partial(_pointwise, node)


def _call(function: Callable[..., Any], args: Sequence[sp.Expr], block: Values) -> Any:
    return function(*(block[arg] for arg in args))


def _within_domain(node: sp.Expr, method: Callable[[Values], Any]) -> Callable[[Values], Any]:
    gaps = [*map(gap_of, *FUNCTIONS[type(node)].domain(*node.args))]

    def within_domain(block: Values) -> Any:
        result = method(block)
        for gap, signs in gaps:
            result = only(np.isin(np.sign(block[gap]), list(signs)), result)
        return result

    return within_domain


def _signed(term: sp.Expr) -> tuple[sp.Expr, bool]:
    """A term without its minus sign, and whether it had one."""
    is_minus = term.is_Mul and term.args[0] == -1
    return inert(sp.Mul, *term.args[1:]) if is_minus else term, is_minus


def _sum(terms: list[tuple[sp.Expr, bool]], block: Values) -> Any:
    (first, is_minus), *others = terms
    total = -block[first] if is_minus else block[first]
    for term, is_minus in others:
        total = total - block[term] if is_minus else total + block[term]
    return total


def _repeated(node: sp.Expr, block: Values) -> Any:
    """A finite sum or product. It is certified once where it is the same at every point."""
    body, (index, low, high) = node.args
    if not any(np.ndim(block[x]) for x in free(node)):
        raise TooHard
    first, last, is_sum = block[low], block[high], type(node) is sp.Sum
    valid = (first % 1 == 0) & (last % 1 == 0) & (last >= first - 1)
    total, sign = np.where(valid, 0.0, np.nan), np.ones(())
    start, stop = lowest(total + first), highest(total + last)
    if stop - start >= MAX_TERMS:
        raise InputError(f"a sum or product may have at most {MAX_TERMS:,} terms")
    outer = {x: block[x] for x in (*free(node), OVERFLOWED)}
    for k in np.arange(start, stop + 1) if np.any(valid) else ():
        inside, inner = (first <= k) & (k <= last), _Block(outer | {index: k})
        value, side = (inner[body], 1.0) if is_sum else products.logarithm(body, inner)
        total = total + np.where(inside, value, 0)
        sign = sign if is_plus(side) else sign * np.where(inside, side, 1)
    return total if is_sum else sign * np.exp(total)


def _element(data: Data, *indices: Any) -> Any:
    if any(map(np.ndim, indices)):
        return np.vectorize(_element, otypes=[float])(data, *indices)
    if not all(index % 1 == 0 for index in indices):
        return np.float64(math.nan)
    with working_precision(64):
        return np.float64(arb(element(data, *(fmpq(int(index)) for index in indices))))
