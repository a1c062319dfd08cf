"""Values too close to a rational for any precision, such as Φ(10⁵) or 1 + 10⁻¹⁰⁰⁰⁰⁰⁰.

Each part of a closed formula is held as a rational plus an offset. The rationals then cancel
exactly, and the offsets keep all their digits. Each split is an identity wherever the part is
defined, and a part is split only once its ball has shown that it is.
"""

from functools import cache, reduce
from typing import NamedTuple

import sympy as sp
from flint import arb, fmpq

from lindley_sym.numerics.arithmetic import ONE, REAL, ZERO, Value, add, multiply, power, sign
from lindley_sym.numerics.compiler import value_of
from lindley_sym.numerics.program import has_infinity, value_at
from lindley_sym.symbolic.functions import OTHER_TAIL, normal_sf

_NEAR_ONE = arb(1, 1e-6)


class _Split(NamedTuple):
    rational: Value
    offset: Value

    @property
    def whole(self) -> Value:
        return self.rational + self.offset

    def times(self, other: "_Split") -> "_Split":
        offset = self.rational * other.offset + self.offset * other.whole
        return _Split(multiply(self.rational, other.rational), offset)


def without_cancellation(expr: sp.Expr) -> Value:
    """The value of the closed `expr`, which loses nothing where it cancels against a rational."""

    @cache
    def split(node: sp.Expr) -> _Split:
        if type(node) in REAL:
            parts = [*map(split, node.args)]
            values = [part.whole for part in parts]
            value = value_at(node, values)
            if type(value) is arb and not has_infinity(values):
                found = _split(type(node), parts, value)
                if found and type(found.rational) is fmpq:
                    return found
        else:
            value = value_of(node)
        return _Split(value, ZERO) if type(value) is fmpq else _Split(ZERO, value)

    return split(expr).whole


def _split(head: type, parts: list[_Split], value: arb) -> _Split | None:
    (rational, offset), values = parts[0], [part.whole for part in parts]
    if head is sp.Add:
        return _Split(*(add(*column) for column in zip(*parts, strict=True)))
    if head is sp.Mul:
        return reduce(_Split.times, parts)
    if head in OTHER_TAIL and value in _NEAR_ONE:
        return _Split(ONE, -REAL[OTHER_TAIL[head]](*values))
    if head is sp.erf and abs(value) in _NEAR_ONE:
        side = sign(value)
        return _Split(side, -2 * side * REAL[normal_sf](abs(values[0]) * arb(2).sqrt()))
    if head is sp.exp and value in _NEAR_ONE:
        return _Split(ONE, arb(values[0]).expm1())
    if not (rational and arb(values[0] / rational) in _NEAR_ONE):
        return None
    logarithm = arb(offset / rational).log1p()
    if head is sp.log and rational == 1:
        return _Split(ZERO, logarithm)
    if head is sp.Pow and abs(values[1] * logarithm) < 1:
        # (r + δ)^y = r^y + r^y·expm1(y·log1p(δ/r)).
        whole = ONE if rational == 1 else power(rational, values[1])
        return _Split(whole, whole * (values[1] * logarithm).expm1())
    return None
