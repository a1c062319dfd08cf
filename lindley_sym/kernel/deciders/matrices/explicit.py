"""Matrices that are written out, entry by entry."""

from functools import lru_cache, reduce

import sympy as sp

from lindley_sym.kernel.claims import Unshown
from lindley_sym.kernel.deciders.normal_form import NormalForm
from lindley_sym.kernel.deciders.ratios import Ratio
from lindley_sym.symbolic.claims import Claim, Rejected
from lindley_sym.symbolic.terms import nodes

Entries = list[list[Ratio]]
_MAX_SIZE = 6


@lru_cache(maxsize=1 << 12)
def is_explicit(matrix: sp.MatrixExpr) -> bool:
    return any(type(part) is sp.ImmutableMatrix for part in nodes(matrix))


def determinant(rows: Entries) -> Ratio:
    first, *rest = rows
    terms = (entry * _cofactor(rows, 0, j) for j, entry in enumerate(first))
    return reduce(Ratio.__add__, terms) if rest else first[0]


def _cofactor(rows: Entries, i: int, j: int) -> Ratio:
    minor = [row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]]
    return (determinant(minor) if minor else rows[0][0].field.number(1)) * (-1) ** (i + j)


def entries(form: NormalForm, matrix: sp.MatrixExpr) -> Entries:
    """Fails unless the matrix is defined."""
    kind = type(matrix)
    if not all(size in range(1, _MAX_SIZE + 1) for size in matrix.shape):
        raise Rejected(f"{matrix} is too large to write out")
    height, width = (range(size) for size in matrix.shape)
    if kind is sp.ImmutableMatrix:
        for entry in matrix.args[2]:
            form.require_defined(entry)
        return [[form.normal(matrix.args[2][i * len(width) + j]) for j in width] for i in height]
    if kind in (sp.Identity, sp.ZeroMatrix, sp.OneMatrix):
        on, off = int(kind is not sp.ZeroMatrix), int(kind is sp.OneMatrix)
        return [[form.number(on if i == j else off) for j in width] for i in height]
    if kind is sp.MatrixSymbol:
        raise Rejected(f"the entries of {matrix} are not known")
    first, *rest = (entries(form, part) for part in matrix.args if part.is_Matrix)
    if kind is sp.Transpose:
        return [list(column) for column in zip(*first, strict=True)]
    if kind is sp.Inverse:
        if 0 in form.sign(whole := determinant(first)):
            raise Unshown(Claim(whole.expr, "!="), matrix)
        return [[_cofactor(first, j, i) / whole for j in width] for i in height]
    if kind is sp.MatAdd:
        return [[sum((m[i][j] for m in rest), start=first[i][j]) for j in width] for i in height]
    for scalar in (part for part in matrix.args if not part.is_Matrix):
        form.require_defined(scalar)
        first = [[entry * form.normal(scalar) for entry in row] for row in first]
    return reduce(_product, rest, first)


def _product(left: Entries, right: Entries) -> Entries:
    columns = list(zip(*right, strict=True))
    return [[reduce(Ratio.__add__, map(Ratio.__mul__, row, c)) for c in columns] for row in left]
