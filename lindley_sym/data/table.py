"""A file or a Python object as one kind of table, read a block of rows at a time."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain, islice
from typing import Any, Literal, TextIO, TypeAlias

import numpy as np

from lindley_sym.data import cells
from lindley_sym.data.arrays import Numbers
from lindley_sym.data.blocks import Block, array_blocks, object_columns, text_blocks
from lindley_sym.data.decimals import printed_decimals
from lindley_sym.data.inputs import listing
from lindley_sym.data.labels import Labels
from lindley_sym.data.layout import find_layout, key, split
from lindley_sym.data.summary_rows import SummaryRows
from lindley_sym.errors import InputError
from lindley_sym.files import read_lines, source_name

# A path, "-" for standard input, an open text file, a list, an array, a pandas column or frame,
# or a mapping from names to columns.
Data: TypeAlias = str | os.PathLike[str] | TextIO | Iterable[Any]
Kind: TypeAlias = Literal["real", "binary", "count", "nonnegative"]

_HEAD_LINES = 60
_EXACT_IN_A_DOUBLE = 2**53
_KINDS = {
    "binary": ("0 or 1", lambda top, bottom: (top == 0) | (top == bottom)),
    "count": ("a count", lambda top, bottom: (top >= 0) & (top % bottom == 0)),
    "nonnegative": ("zero or more", lambda top, bottom: top >= 0),
}


@dataclass
class Table:
    source: str
    header: tuple[str, ...] | None
    width: int
    blocks: Iterator[Block]
    separator: str = ","
    header_row: int | None = None
    summary_rows: SummaryRows | None = None
    labels: Labels = field(default_factory=Labels)
    _marks: dict[int, str | None] = field(default_factory=dict)

    def name(self, column: int) -> str:
        return (self.header and self.header[column]) or f"column {column + 1}"

    def find(self, name: str) -> int:
        if self.header is None:
            raise InputError(f"{self.source} has no header, so no column named {name!r}")
        found = [i for i, own in enumerate(self.header) if key(own) == key(name)]
        if len(found) > 1:
            found = [i for i in found if self.header[i] == name] or found
        if len(found) > 1:
            raise InputError(f"{self.source} has {len(found)} columns named {name!r}")
        if not found:
            raise InputError(f"{self.source} has no column {name!r}; it has {self.listing()}")
        return found[0]

    def select(self, names: Sequence[str] | None) -> list[int]:
        """The named columns, or else all but the nameless first one that R and pandas write."""
        if names:
            return [self.find(name) for name in names]
        has_row_names = self.width > 1 and self.header is not None and not self.header[0]
        return list(range(has_row_names, self.width))

    def listing(self) -> str:
        return listing(map(self.name, range(self.width)), 12)

    def complete(self, block: Block, columns: Iterable[int]) -> Block:
        """The rows that have a value in each of `columns`."""
        gaps = [cells.are_missing(block.columns[column]) for column in columns]
        return block.where(~reduce(np.logical_or, gaps))

    def numbers(self, block: Block, column: int, kind: Kind = "real") -> Numbers:
        """The column's values in a block that has some rows, and none missing."""
        raw = block.columns[column]
        if kind == "binary" and not (isinstance(raw, np.ndarray) and raw.dtype.kind in "biuf"):
            words = {word: key(word) for word in set(map(str, raw))}
            truths = {word: cells.TRUTHS[k] for word, k in words.items() if k in cells.TRUTHS}
            raw = [*map(truths.get, map(str, raw), raw)]
        if (values := self._all_at_once(raw, block, column, kind)) is None:
            exact = []
            for place, cell in enumerate(raw):
                try:
                    exact.append(cells.exact(cell, self._marks.get(column, ".")))
                except cells.BadCell as fault:
                    raise self._fault(block, place, column, str(fault)) from None
            values = Numbers.of(exact)
        if kind != "real":
            wanted, test = _KINDS[kind]
            for place in np.flatnonzero(~test(values.numerators(), values.denominator))[:1]:
                raise self._fault(block, place, column, f"{raw[place]} is not {wanted}")
        if self.summary_rows:
            self.summary_rows.see_numbers(column, block.rows, values)
        return values

    def codes(self, block: Block, column: int) -> np.ndarray:
        """Each row's label, as its place in `labels.names`, or `NO_LABEL`."""
        try:
            return self.labels.codes(block.columns[column])
        except cells.BadCell as fault:
            raise InputError(f"{self.source}, column {self.name(column)!r}: {fault}") from None

    def _all_at_once(self, raw: Any, block: Block, column: int, kind: Kind) -> Numbers | None:
        if isinstance(raw, np.ndarray) and raw.dtype.kind in "iu":
            return Numbers.of_integers(raw)
        if isinstance(raw, np.ndarray) and raw.dtype in (np.float16, np.float32):
            raw = raw.astype(str).astype(float)  # The doubles that print as these do.
        is_doubles = isinstance(raw, np.ndarray) and raw.dtype == float
        types = {float} if is_doubles else set(map(type, raw))
        is_mixed = types == {int, float} and all(abs(cell) < _EXACT_IN_A_DOUBLE for cell in raw)
        if is_mixed or types <= {float, np.float64}:
            doubles = np.asarray(raw, float)
            return printed_decimals(doubles) if np.isfinite(doubles).all() else None
        if types <= {int, bool, np.bool_}:
            return Numbers.of_integers(np.array(list(map(int, raw)), object))
        if types <= {str, np.str_}:
            if not self._marks.get(column):
                self._marks[column] = self._decimal_mark(block, column, kind)
            return cells.plain_decimals(raw, self._marks[column])
        return None

    def _decimal_mark(self, block: Block, column: int, kind: Kind) -> str | None:
        """The mark that the column shows, or else its neighbours, or else the separator implies."""
        own = block.columns[column]
        text = "".join(own)
        if "." not in text and "," not in text:
            return None
        neighbours = (str(cell) for other in block.columns for cell in other[:_HEAD_LINES])
        for mark in filter(None, map(cells.mark_shown, chain(own, neighbours))):
            return mark
        usual = "," if self.separator == ";" else "."
        return usual if usual in text and not cells.may_be_thousands(own, kind == "count") else None

    def _fault(self, block: Block, place: int, column: int, cause: str) -> InputError:
        name = repr(self.name(column)) if self.header else column + 1
        return InputError(f"{self.source}, row {block.rows[place]}, column {name}: {cause}")


@contextmanager
def open_table(data: Data, names: Sequence[str] = (), role: str = "the data") -> Iterator[Table]:
    """Open `data`. `names` help to find a file's header; `role` names an object in messages."""
    if not isinstance(data, str | os.PathLike | io.IOBase):
        header, columns = object_columns(data, role)
        yield Table(role, header, len(columns), array_blocks(columns))
        return
    source = role if isinstance(data, io.IOBase) else source_name(data)
    with closing(read_lines(data)) as lines:
        yield _text_table(lines, source, names)


def _text_table(lines: Iterator[str], source: str, names: Sequence[str]) -> Table:
    head = [line.removeprefix("\ufeff") for line in islice(lines, _HEAD_LINES)]
    if not "".join(head).strip():
        raise InputError(f"{source} is empty")
    try:
        layout = find_layout(head, names)
    except csv.Error as error:
        raise InputError(f"{source} is not a table: {error}") from None
    watch = SummaryRows(layout.header)

    def blocks() -> Iterator[Block]:
        rows = split(chain(head, lines), layout.separator, strict=True)
        for block in text_blocks(rows, layout, source):
            watch.see_cells(block)
            yield block
        for complaint in watch.complaints():
            raise InputError(f"{source}, {complaint}")

    header_row = layout.rows_above if layout.header else None
    return Table(source, layout.header, layout.width, blocks(), layout.separator, header_row, watch)
