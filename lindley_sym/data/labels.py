"""The labels of groups or clusters, numbered in their order of first appearance."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import filterfalse, repeat
from typing import Any
from unicodedata import normalize

import numpy as np

from lindley_sym.data.cells import MISSING, BadCell
from lindley_sym.data.layout import key

NO_LABEL = -1
_UNSEEN = -2
# These are honest names for a treatment or an answer.
_MISSING_LABELS = MISSING - {"none", "null", "missing"}
_DECIMAL = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]*)?")


class Labels:
    def __init__(self) -> None:
        self.names: dict[str, int] = {}
        self._codes: dict[Any, int] = {}
        self._lookalikes: dict[str | Decimal, str] = {}

    def codes(self, cells: Sequence[Any]) -> np.ndarray:
        """Each cell's place in `names`, or `NO_LABEL`."""
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "i":
            low = int(cells.min())
            if (span := int(cells.max()) - low + 1) < 16 * len(cells):
                return self._codes_of_integers(np.subtract(cells, low, dtype=np.int64), low, span)
        cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
        try:
            codes = np.fromiter(map(self._codes.get, cells, repeat(_UNSEEN)), np.intp, len(cells))
        except TypeError:
            raise BadCell("it does not hold labels") from None
        unseen = np.flatnonzero(codes == _UNSEEN).tolist()
        new_cells = list(map(cells.__getitem__, unseen))
        for cell in dict.fromkeys(new_cells):
            if (code := self._code(cell)) != NO_LABEL or isinstance(cell, str):
                self._codes[cell] = code
        codes[unseen] = list(map(self._codes.get, new_cells, repeat(NO_LABEL)))
        return codes

    def _code(self, cell: Any) -> int:
        name = normalize("NFC", str(cell).strip())
        look = key(name)
        if cell is None or look in _MISSING_LABELS:
            return NO_LABEL
        number = Decimal(look.replace(",", ".")) if _DECIMAL.fullmatch(look) else None
        plain = normalize("NFKC", look).rstrip(".")
        # 1.1 and 1.10 may be two classes, and Aa and AA two genotypes, so neither pair is joined.
        other = self._lookalikes.setdefault(plain if number is None else number, name)
        if other != name:
            raise BadCell(
                f"the labels {other[:40]!r} and {name[:40]!r} may be one group or two;"
                " spell them alike, or rename one"
            )
        return self.names.setdefault(name, len(self.names))

    def _codes_of_integers(self, places: np.ndarray, low: int, span: int) -> np.ndarray:
        """The codes of the labels low + places, each looked up once however often it occurs."""
        distinct = np.flatnonzero(np.bincount(places))
        labels = (low + distinct).tolist()
        if not all(map(self._codes.__contains__, labels)):
            first_rows = np.full(span, len(places))
            np.minimum.at(first_rows, places, np.arange(len(places)))
            in_order = (low + places[np.sort(first_rows[distinct])]).tolist()
            for label in filterfalse(self._codes.__contains__, in_order):
                self._codes[label] = self.names.setdefault(str(label), len(self.names))
        codes = np.zeros(span, np.intp)
        codes[distinct] = list(map(self._codes.__getitem__, labels))
        return codes.take(places)
