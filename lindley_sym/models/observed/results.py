"""What every numerical result can do: print as a table, and give its numbers as JSON."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import Any, Literal

import sympy as sp
from mpmath import mpf

from lindley_sym.data.inputs import number_text
from lindley_sym.models.distributions import Distribution
from lindley_sym.render.display import Displayed
from lindley_sym.render.documents.document import Block, Table
from lindley_sym.render.writers.formats import write
from lindley_sym.tails.precision import format_digits

Alternative = Literal["two-sided", "greater", "less"]
# A test rejects where its p-value is at most the level, which by default is this.
LEVEL = sp.Rational(1, 20)

_PAGE_ROWS = 36


class Result(Displayed):
    def to_json(self) -> Any:
        """Plain lists and dictionaries, with every number as a string."""
        raise NotImplementedError

    def worked_example(self) -> Sequence[Block]:
        """Each formula, the numbers put in, and the result."""
        return ()

    def render(self, format: str = "text", worked: bool = False) -> str:
        """The result as `text`, `markdown`, `latex` or `html`, `worked` out if asked."""
        blocks = [*self.blocks(), *(self.worked_example() if worked else ())]
        if format == "latex":
            blocks = [piece for block in blocks for piece in _in_pages(block)]
        return write(blocks, format)


def _in_pages(block: Block) -> list[Block]:
    """A long table as several, since a plain LaTeX table cannot break across pages."""
    if not isinstance(block, Table):
        return [block]
    size = ceil(len(block.rows) / ceil(len(block.rows) / _PAGE_ROWS))
    return [replace(block, rows=block.rows[k : k + size]) for k in range(0, len(block.rows), size)]


def json_of(record: Any, names: str, digits: int) -> dict[str, Any]:
    """These attributes of a record, with each number as text, and None for a text that is empty."""

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return [*map(plain, value)]
        if isinstance(value, mpf):
            return format_digits(value, digits)
        if isinstance(value, sp.Expr):
            return number_text(value, exactly=True)
        if isinstance(value, str | Distribution):
            return str(value) or None
        return value.to_json() if isinstance(value, Result) else value

    return {name: plain(getattr(record, name)) for name in names.split()}


def capitalised(text: str) -> str:
    """With a capital, unless it starts with a one-letter symbol, as in "t statistic"."""
    is_symbol = text[1:2] in ("", " ", "-") or not text[0].isascii()
    return text if is_symbol else text[0].upper() + text[1:]
