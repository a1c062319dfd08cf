"""Covariance and contrast matrices, read exactly and matched to the data's variables."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from flint import arb_mat, fmpq, fmpq_mat

from lindley_sym.data.cells import is_label
from lindley_sym.data.inputs import listing, several
from lindley_sym.data.layout import key
from lindley_sym.data.table import Data, open_table
from lindley_sym.errors import InputError
from lindley_sym.input_limits import MAX_CONTRASTS, MAX_DIMENSION
from lindley_sym.tails.precision import working_precision

# A matrix computed in floating point may miss symmetry by a few roundings.
_ROUNDING = Fraction(1, 10**14)


@dataclass(frozen=True)
class Matrix:
    """A matrix as it was given, with the names of its columns and rows where it had any."""

    role: str
    rows: list[list[Fraction]]
    header: list[str] | None
    labels: list[str] | None

    def order(self, variables: Sequence[str]) -> list[int]:
        """Each variable's column: by name where the names are shared, and otherwise by place."""
        own, wanted = [key(name) for name in self.header or ()], [key(name) for name in variables]
        if set(own).isdisjoint(wanted) or own == wanted:
            return list(range(len(variables)))
        for name in variables:
            if key(name) not in own:
                raise InputError(f"{self.role} names other variables of the data, but not {name!r}")
        return [own.index(name) for name in wanted]


def read_matrix(data: Data, role: str) -> Matrix:
    rows: list[list[Fraction]] = []
    labels: list[str] = []
    with open_table(data, role=role) as table:
        require_dimension(table.width - 1, role)
        for block in table.blocks:
            if not rows:
                columns = table.select(None)
                if table.width > 1 and all(map(is_label, block.columns[0])):
                    columns = list(range(1, table.width))
            labels += (str(cell).strip() for cell in block.columns[0] if is_label(cell))
            values = (table.numbers(block, column).fractions() for column in columns)
            rows += map(list, zip(*values, strict=True))
            if len(rows) > MAX_CONTRASTS:
                raise InputError(f"{role} has more than the limit of {MAX_CONTRASTS:,} rows")
        header = [table.name(column) for column in columns] if table.header else None
    return Matrix(role, rows, header, labels if len(labels) == len(rows) else None)


def require_dimension(variables: int, role: str) -> None:
    if variables > MAX_DIMENSION:
        raise InputError(f"{role} has more than the limit of {MAX_DIMENSION} variables")


def covariance_matrix(given: Matrix, variables: Sequence[str]) -> fmpq_mat:
    """A symmetric, positive definite matrix over `variables`, in their order."""
    size, role, rows = len(variables), given.role, given.rows
    if (len(rows), len(rows[0])) != (size, size):
        raise InputError(
            f"{role} is {len(rows)} by {len(rows[0])}, but the data have {_listed(variables)}"
        )
    labels, header = ([key(name) for name in names or ()] for names in (given.labels, given.header))
    if labels and labels != header and sorted(labels) == sorted(header):
        rows = [rows[labels.index(name)] for name in header]
    for i, j in combinations(range(size), 2):
        if rows[i][j] != rows[j][i] and abs(rows[i][j] - rows[j][i]) > _ROUNDING * abs(rows[i][j]):
            raise InputError(
                f"{role} is not symmetric: entries ({i + 1}, {j + 1}) and ({j + 1}, {i + 1}) differ"
            )
    order = given.order(variables)
    matrix = exact_matrix([[rows[i][j] for j in order] for i in order])
    matrix = (matrix + matrix.transpose()) / 2
    k = _first_failing_pivot(matrix, 128)
    if k is not None:
        cause = "its variance" if matrix[k, k] <= 0 else "its variance given those before it"
        raise InputError(
            f"{role} is not positive definite: for {variables[k]!r}, {cause} is not above 0"
        )
    return matrix


def _first_failing_pivot(matrix: fmpq_mat, bits: int) -> int | None:
    """Eliminate in balls, and settle a pivot that is not plainly positive by its exact minor."""
    with working_precision(bits):
        rest, size = arb_mat(matrix), matrix.nrows()
        for i in range(size):
            if not rest[i, i] > 0:
                minor = fmpq_mat([row[: i + 1] for row in matrix.tolist()[: i + 1]])
                return i if minor.det() <= 0 else _first_failing_pivot(matrix, 4 * bits)
            row = arb_mat([[rest[i, j] if j > i else 0 for j in range(size)]])
            rest -= row.transpose() * (row / rest[i, i])
    return None


def contrast_matrix(given: Matrix, variables: Sequence[str]) -> fmpq_mat:
    """One contrast a row. A single contrast may also be written as a column."""
    rows = given.rows
    if len(rows[0]) == 1 < len(variables):
        given = Matrix(given.role, [[row[0] for row in rows]], given.labels, None)
    if len(given.rows[0]) != len(variables):
        raise InputError(
            f"a contrast has length {len(given.rows[0])}, but the data have {_listed(variables)}"
        )
    for number, row in enumerate(given.rows, 1):
        if not any(row):
            raise InputError(f"contrast {number} is all zeros, so it tests nothing")
    order = given.order(variables)
    return exact_matrix([[row[column] for column in order] for row in given.rows])


def exact_matrix(rows: Sequence[Sequence[Fraction | int]]) -> fmpq_mat:
    return fmpq_mat([[fmpq(value.numerator, value.denominator) for value in row] for row in rows])


def _listed(variables: Sequence[str]) -> str:
    return f"{several(len(variables), 'variable')} ({listing(variables, 8)})"
