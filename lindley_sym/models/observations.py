"""Raw observations, reduced exactly to the sums that the models need.

Rows are read a block at a time, so memory does not grow with their number.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from lindley_sym.errors import InputError
from lindley_sym.models.observations_arrays import Numbers
from lindley_sym.models.observations_table import Block, Data, Kind, Table, open_table


@dataclass(frozen=True)
class Summary:
    """One sample: its size, its total and its total of squares."""

    name: str
    size: int = 0
    total: Fraction = Fraction(0)
    squares: Fraction = Fraction(0)

    @property
    def mean(self) -> Fraction:
        return self.total / self.size

    @property
    def variance(self) -> Fraction:
        """The sample variance, with divisor n − 1."""
        if self.size < 2:
            raise InputError(f"{self.name!r} has one value, and a variance needs at least two")
        return (self.squares - self.total * self.mean) / (self.size - 1)

    def including(self, values: Numbers) -> "Summary":
        size = self.size + len(values)
        squares = self.squares + values.dot(values)
        return Summary(self.name, size, self.total + values.total(), squares)


def summarise(data: Data, column: str | None = None, *, kind: Kind = "real") -> Summary:
    """The named column, or the only one."""
    names = [] if column is None else [column]
    with open_table(data, names) as table:
        columns = table.select(names)
        if len(columns) > 1:
            raise InputError(f"{table.source} has several columns; name one of {table.listing()}")
        return summarise_table(table, columns, kind)[0]


def summarise_columns(
    data: Data, columns: Sequence[str] | None = None, *, kind: Kind = "real"
) -> list[Summary]:
    """The named columns, or all of them."""
    with open_table(data, columns or ()) as table:
        return summarise_table(table, table.select(columns), kind)


def summarise_table(table: Table, columns: Sequence[int], kind: Kind = "real") -> list[Summary]:
    summaries = [Summary(table.name(column)) for column in columns]
    for block in table.blocks:
        if table.header is None and not summaries[0].size and _starts_with_numbering(block):
            raise InputError(
                f"{table.source}, row {block.rows[0]}: this may be data or the columns' numbers;"
                " add a header of names"
            )
        summaries = [
            summary.including(table.numbers(block, column, kind))
            for summary, column in zip(summaries, columns, strict=True)
        ]
    return summaries


def _starts_with_numbering(block: Block) -> bool:
    """Whether 0, 1, 2, … stands above decimals, which is how pandas heads nameless columns."""
    return len(block.rows) > 1 and all(
        column[0] == str(place) and "." in str(column[1])
        for place, column in enumerate(block.columns)
    )


def summarise_groups(
    data: Data, column: str, group: str, *, kind: Kind = "real"
) -> dict[str, Summary]:
    """One column, split by the labels in another, in their order of first appearance."""
    summaries: dict[int, Summary] = {}
    with open_table(data, [column, group]) as table:
        measured, grouping = table.select([column, group])
        for block in table.blocks:
            values, codes = table.numbers(block, measured, kind), table.codes(block, grouping)
            order = np.argsort(codes)
            for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
                code = int(codes[rows[0]])
                summaries[code] = summaries.get(code, Summary("")).including(values.take(rows))
    return {label: replace(summaries[code], name=label) for label, code in table.labels.items()}
