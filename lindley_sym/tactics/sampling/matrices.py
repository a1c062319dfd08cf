"""Small matrices entry by entry, with nothing evaluated: an inverse keeps its hole."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import sympy as sp

from lindley_sym.errors import Undecided
from lindley_sym.symbolic.literal import inert, negative, reciprocal
from lindley_sym.symbolic.summaries import Form

Rows = list[list[sp.Expr]]
# A determinant is expanded in full.
MAX_SIZE = 4


class Writer(NamedTuple):
    """It is told how to write a named matrix, a size and a scalar."""

    symbol: Callable[[sp.MatrixSymbol], Rows]
    size: Callable[[sp.Expr], int]
    term: Callable[[sp.Expr], sp.Expr]

    def rows(self, node: sp.Expr) -> Rows:
        kind = type(node)
        if kind is sp.MatrixSymbol:
            return self.symbol(node)
        if isinstance(node, sp.MatrixBase):
            return [list(map(self.term, row)) for row in node.tolist()]
        if kind in (sp.Identity, sp.ZeroMatrix, sp.OneMatrix):
            rows, columns = (range(self.size(each)) for each in node.shape)
            fill = int(kind is sp.OneMatrix)
            return [
                [sp.S(fill or int(kind is sp.Identity and i == j)) for j in columns] for i in rows
            ]
        if kind is sp.Transpose:
            return _transposed(self.rows(node.args[0]))
        if kind is sp.Inverse:
            return _inverse(self.rows(node.args[0]))
        if kind is sp.MatAdd:
            terms = zip(*map(self.rows, node.args), strict=True)
            return [[inert(sp.Add, *each) for each in zip(*row, strict=True)] for row in terms]
        if kind is sp.MatMul:
            weights = [self.term(part) for part in node.args if not part.is_Matrix]
            whole = reduce(_product, (self.rows(part) for part in node.args if part.is_Matrix))
            return [[inert(sp.Mul, *weights, entry) for entry in row] for row in whole]
        raise Undecided(f"{kind.__name__} cannot be written out")


def scalar(node: sp.Expr, rows: Callable[[sp.Expr], Rows]) -> sp.Expr:
    """A number that is made of matrices."""
    if type(node) is Form:
        left, middle, right = map(rows, node.args)
        return _product(_product(_transposed(left), middle), right)[0][0]
    if type(node) is sp.Trace:
        return inert(sp.Add, *(row[i] for i, row in enumerate(rows(node.args[0]))))
    if type(node) is sp.Determinant:
        return _determinant(rows(node.args[0]))
    raise Undecided(f"{type(node).__name__} cannot be written out")


def _transposed(rows: Rows) -> Rows:
    return list(map(list, zip(*rows, strict=True)))


def _product(left: Rows, right: Rows) -> Rows:
    def dot(row: list[sp.Expr], column: list[sp.Expr]) -> sp.Expr:
        return inert(sp.Add, *(inert(sp.Mul, a, b) for a, b in zip(row, column, strict=True)))

    return [[dot(row, column) for column in _transposed(right)] for row in left]


def _cofactor(rows: Rows, i: int, j: int) -> sp.Expr:
    minor = _determinant([row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]])
    return negative(minor) if (i + j) % 2 else minor


def _determinant(rows: Rows) -> sp.Expr:
    if len(rows) < 2:
        return rows[0][0] if rows else sp.S.One
    return inert(sp.Add, *(inert(sp.Mul, x, _cofactor(rows, 0, j)) for j, x in enumerate(rows[0])))


def _inverse(rows: Rows) -> Rows:
    scale, places = reciprocal(_determinant(rows)), range(len(rows))
    return [[inert(sp.Mul, _cofactor(rows, j, i), scale) for j in places] for i in places]
