"""Raw observations, reduced exactly to the sums that the models need.

Rows are read a block at a time, so memory does not grow with their number. Missing values are
left out and counted.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from lindley_sym.data.arrays import Numbers
from lindley_sym.data.blocks import Block
from lindley_sym.data.cells import are_missing, is_label, is_number
from lindley_sym.data.inputs import listing
from lindley_sym.data.labels import NO_LABEL
from lindley_sym.data.table import Data, Kind, Table, open_table
from lindley_sym.errors import InputError

# Groups into which one column may be split.
MAX_GROUPS = 1_000

_STARTS_AS_A_NUMBER = re.compile(r"[-−+<>≤≥~$€£]?\s*[.,]?\d")
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass
class Summary:
    """One sample: its size, its total, its total of squares and its last value.

    `missing` counts the values that were left out, which are no part of `size`.
    """

    name: str
    size: int = 0
    total: Fraction = Fraction(0)
    squares: Fraction = Fraction(0)
    last: Fraction | None = None
    missing: int = 0

    @property
    def mean(self) -> Fraction:
        return self.total / self.size

    @property
    def variance(self) -> Fraction:
        """The sample variance, with divisor n − 1."""
        if self.size < 2:
            raise InputError(f"{self.name!r} has one value, and a variance needs at least two")
        return (self.squares - self.total * self.mean) / (self.size - 1)

    def add(self, values: Numbers) -> None:
        self.size += len(values)
        self.total += values.total()
        self.squares += values.dot(values)
        self.last = values.take(slice(-1, None)).total()


class Groups(dict[str, Summary]):
    """Samples by their labels. `unlabelled` counts the rows that were left out for having none."""

    unlabelled = 0


@dataclass(frozen=True)
class CrossProducts:
    """The sums of several columns and of their products, over the `size` rows that are complete."""

    names: tuple[str, ...]
    size: int
    missing: int
    totals: list[Fraction]
    products: list[list[Fraction]]

    def scatter(self, i: int, j: int) -> Fraction:
        """The sum of products about the means."""
        return self.products[i][j] - self.totals[i] * self.totals[j] / self.size

    def difference(self, i: int, j: int) -> Summary:
        """The sample of column i minus column j."""
        name, total = f"{self.names[i]} − {self.names[j]}", self.totals[i] - self.totals[j]
        squares = self.products[i][i] - 2 * self.products[i][j] + self.products[j][j]
        return Summary(name, self.size, total, squares, missing=self.missing)


class Columns(NamedTuple):
    """The values of the complete rows, and the number of other rows."""

    values: dict[str, list[Fraction]]
    missing: int


def summarise(data: Data, column: str | None = None, *, kind: Kind = "real") -> Summary:
    """The named column, or the only one."""
    names = [] if column is None else [column]
    with open_table(data, names) as table:
        columns = table.select(names)
        if len(columns) > 1:
            raise InputError(f"{table.source} has several columns; name one of {table.listing()}")
        if table.header_row and not names and _STARTS_AS_A_NUMBER.match(name := table.name(0)):
            raise InputError(
                f"{table.source}, row {table.header_row}, column 1: {name[:40]!r} is not a number;"
                " if it is the column's name, ask for that column"
            )
        return _summarise_each(table, columns, kind)[0]


def summarise_columns(
    data: Data, columns: Sequence[str] | None = None, *, kind: Kind = "real"
) -> list[Summary]:
    """The named columns, or the only two, each as a sample of its own."""
    cure = (
        "name the outcome with --column and its groups with --group, or two samples with --columns"
    )
    with open_table(data, columns or ()) as table:
        chosen = table.select(columns) if columns else _only_two(table, cure)
        first = next(table.blocks)
        table.blocks = chain([first], table.blocks)
        for column in () if columns else chosen:
            if all(map(is_label, first.columns[column])):
                raise InputError(f"{table.source}: {table.name(column)!r} holds words; {cure}")
        return _summarise_each(table, chosen, kind)


def _only_two(table: Table, cure: str) -> list[int]:
    chosen = table.select(None)
    if len(chosen) != 2:
        raise InputError(
            f"two columns are needed, and {table.source} has {table.listing()}: {cure}"
        )
    return chosen


def _summarise_each(table: Table, columns: Sequence[int], kind: Kind) -> list[Summary]:
    summaries, rows = [Summary(table.name(column)) for column in columns], 0
    for block in _blocks(table):
        rows += len(block)
        for summary, column in zip(summaries, columns, strict=True):
            if present := table.complete(block, [column]):
                summary.add(table.numbers(present, column, kind))
    return [_counted(summary, rows, table) for summary in summaries]


def _counted(summary: Summary, rows: int, table: Table) -> Summary:
    if not summary.size:
        raise InputError(f"{table.source}: every value of {summary.name!r} is missing")
    return replace(summary, missing=rows - summary.size)


def summarise_rows(data: Data, columns: Sequence[str] | None = None) -> CrossProducts:
    """The named columns, or the only two, as measurements of the same units."""
    with open_table(data, columns or ()) as table:
        chosen = table.select(columns) if columns else _only_two(table, "name two with --columns")
        rows, width = CompleteRows(table, chosen), len(chosen)
        totals, products = [Fraction(0)] * width, [[Fraction(0)] * width for _ in chosen]
        for _, values in rows:
            totals = [total + each.total() for total, each in zip(totals, values, strict=True)]
            for i, j in combinations_with_replacement(range(width), 2):
                products[i][j] = products[j][i] = products[i][j] + values[i].dot(values[j])
    return CrossProducts(tuple(map(table.name, chosen)), rows.size, rows.missing, totals, products)


def read_columns(data: Data, names: Sequence[str]) -> Columns:
    """The named columns in full."""
    found: dict[str, list[Fraction]] = {name: [] for name in names}
    with open_table(data, names) as table:
        rows = CompleteRows(table, table.select(list(found)))
        for _, values in rows:
            for column, each in zip(found.values(), values, strict=True):
                column += each.fractions()
    return Columns(found, rows.missing)


@dataclass
class CompleteRows:
    """The rows with a value in every one of `columns`, and a label if a column of them is given.

    Each block comes as its labels' codes and its columns' numbers. The rows are counted meanwhile.
    """

    table: Table
    columns: Sequence[int]
    label: int | None = None
    size: int = 0
    missing: int = 0

    def __iter__(self) -> Iterator[tuple[np.ndarray, list[Numbers]]]:
        table = self.table
        if len({*self.columns, self.label}) <= len(self.columns):
            raise InputError("a column is named twice")
        for block in _blocks(table):
            kept, codes = table.complete(block, self.columns), np.empty(0, int)
            if kept and self.label is not None:
                codes = table.codes(kept, self.label)
                if not (is_labelled := codes != NO_LABEL).all():
                    kept, codes = kept.where(is_labelled), codes[is_labelled]
            self.size += len(kept)
            self.missing += len(block) - len(kept)
            if kept:
                yield codes, [table.numbers(kept, column) for column in self.columns]
        if not self.size:
            raise InputError(f"{table.source}: every row has a missing value")


def _blocks(table: Table) -> Iterator[Block]:
    first = next(table.blocks)
    if table.header is None and _may_start_with_names(first):
        raise InputError(
            f"{table.source}, row {first.rows[0]}: this may be data or the columns' names;"
            " add a header of names"
        )
    return chain([first], table.blocks)


def _may_start_with_names(block: Block) -> bool:
    """Whether years stand above other numbers, or 0, 1, 2, … above decimals, as pandas writes."""
    if len(block.rows) < 2 or not isinstance(block.columns[0][0], str):
        return False
    tops = [(str(column[0]).strip(), str(column[1]).strip()) for column in block.columns]
    numbered = all(name == str(place) and "." in below for place, (name, below) in enumerate(tops))
    dated = all(_YEAR.fullmatch(name) and not re.match(r"\d{4}", below) for name, below in tops)
    return numbered or (dated and len(tops) > 1)


def summarise_groups(
    data: Data, column: str, group: str, *, kind: Kind = "real", most: int = MAX_GROUPS
) -> Groups:
    """One column, split into at `most` so many samples by the labels in another."""
    summaries: defaultdict[int, Summary] = defaultdict(lambda: Summary(""))
    sizes = np.zeros(most, int)
    groups = Groups()
    with open_table(data, [column, group]) as table:
        measured, grouping = table.select([column, group])
        for block in table.blocks:
            codes = table.codes(block, grouping)
            if len(table.labels.names) > most:
                raise _too_many_groups(table, measured, grouping, most)
            is_labelled = codes != NO_LABEL
            groups.unlabelled += int(np.count_nonzero(~is_labelled))
            sizes += np.bincount(codes[is_labelled], minlength=most)
            is_kept = is_labelled & ~are_missing(block.columns[measured])
            if is_kept.any():
                values, codes = table.numbers(block.where(is_kept), measured, kind), codes[is_kept]
                order = np.argsort(codes, kind="stable")
                for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
                    summaries[codes[rows[0]]].add(values.take(rows))
    if not table.labels.names:
        raise InputError(f"{table.source}: every label of {group!r} is missing")
    for label, code in table.labels.names.items():
        groups[label] = _counted(replace(summaries[code], name=label), int(sizes[code]), table)
    return groups


def _too_many_groups(table: Table, measured: int, grouping: int, most: int) -> InputError:
    labels = table.labels.names
    listed = listing(labels)
    cure = "name the two to compare"
    if all(map(is_number, labels)):
        cure += (
            f", or split {table.name(grouping)!r} by {table.name(measured)!r} if they are swapped"
        )
    return InputError(
        f"{table.source}: {table.name(grouping)!r} has more than {most:,} groups ({listed}): {cure}"
    )
