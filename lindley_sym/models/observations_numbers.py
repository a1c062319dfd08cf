"""Cells as exact numbers: decimals in text, and Python's and NumPy's own numbers."""

import math
import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from lindley_sym.limits import MAX_CELL_EXPONENT, MAX_CELL_LENGTH

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "nat", "--", "."})
TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}

_PLAIN = r"[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)"
_PLAIN_LINES = re.compile(rf"(?: *+{_PLAIN}(?:[eE][-+]?+[0-9]{{1,2}}+)?+ *+\n)*+")
_FRACTION = re.compile(r"[-+]?\d+/0*[1-9]\d*")
# "1,234" and "1.234" are a thousand and more to some readers, and less than two to others.
_TWO_READINGS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_STYLES = {
    mark: re.compile(
        rf"(?P<sign>[-+]?)(?=[{mark}]?\d)"
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<gap>[{other}'’\s])\d{{3}}(?:(?P=gap)\d{{3}})*)"
        rf"(?:[{mark}](?P<part>\d*))?(?:[eE](?P<exponent>[-+]?\d+))?"
    )
    for mark, other in (".,", ",.")
}
_POWERS = np.array([10**k for k in range(23)], dtype=object)


class BadCell(ValueError):
    """What is wrong with one cell. The caller knows where it stands."""


@dataclass(frozen=True)
class Numbers:
    """Exact values: an array of Python integers over one denominator."""

    numerators: np.ndarray
    denominator: int

    @classmethod
    def of(cls, values: Sequence[Fraction | Decimal]) -> "Numbers":
        ratios = [value.as_integer_ratio() for value in values]
        common = math.lcm(*{bottom for _, bottom in ratios})
        return cls(np.array([top * (common // bottom) for top, bottom in ratios], object), common)

    def total(self) -> Fraction:
        return Fraction(self.numerators.sum(), self.denominator)

    def dot(self, other: "Numbers") -> Fraction:
        return Fraction(self.numerators @ other.numerators, self.denominator * other.denominator)

    def totals_by(self, codes: np.ndarray, groups: int) -> "Numbers":
        """The total of each group, where `codes` numbers the groups from 0."""
        totals = np.zeros(groups, object)
        np.add.at(totals, codes, self.numerators)
        return Numbers(totals, self.denominator)

    def fractions(self) -> list[Fraction]:
        return [Fraction(top, self.denominator) for top in self.numerators]


def _tidy(text: str) -> str:
    return text.strip().replace("−", "-")


def is_number(text: str) -> bool:
    text = _tidy(text)
    return any(form.fullmatch(text) for form in (*_STYLES.values(), _FRACTION))


def mark_shown(text: str) -> str | None:
    """The decimal mark that this cell can only have been written with, if there is one."""
    text = _tidy(text)
    marks = [mark for mark, style in _STYLES.items() if style.fullmatch(text)]
    return marks[0] if len(marks) == 1 else None


def exact(cell: Any, mark: str | None) -> Fraction:
    """One cell's value. A float means the decimal that it prints as; `mark` is None if unknown."""
    if isinstance(cell, numbers.Rational):
        return Fraction(int(cell.numerator), int(cell.denominator))
    if isinstance(cell, np.bool_):
        return Fraction(int(cell))
    text = _tidy(str(cell))
    if text.casefold() in MISSING:
        raise BadCell("the value is missing" + (f" ({text})" if text else ""))
    if len(text) > MAX_CELL_LENGTH:
        raise BadCell(f"the cell is longer than the limit of {MAX_CELL_LENGTH:,} characters")
    if _FRACTION.fullmatch(text):
        return Fraction(text)
    if not isinstance(cell, str):
        mark = "."
    if _TWO_READINGS.fullmatch(text) and text[-4] != mark:
        raise BadCell(
            f"{text!r} is ambiguous; write {text[:-4]}{text[-3:]} for thousands,"
            f" or {text}0 for a decimal"
        )
    match = _STYLES[mark or "."].fullmatch(text)
    if not match:
        if is_number(text):
            raise BadCell(f"{text!r} has another decimal mark than the {mark!r} used before it")
        raise BadCell(f"{text[:40]!r} is not a number")
    exponent = int(match["exponent"] or 0)
    if abs(exponent) > MAX_CELL_EXPONENT:
        raise BadCell(f"the exponent of {text[:40]!r} is past the limit of {MAX_CELL_EXPONENT:,}")
    part = match["part"] or ""
    digits = int(match["sign"] + re.sub(r"\D", "", match["whole"]) + part)
    return digits * Fraction(10) ** (exponent - len(part))


def plain_decimals(cells: Sequence[str], mark: str | None) -> Numbers | None:
    """Many cells at once, or None unless all are plain decimals."""
    text = "\n".join(cells) + "\n"
    if mark != "." and "." in text:
        return None
    if mark == ",":
        text = text.replace(",", ".")
    longest = max(map(len, cells))
    if longest > MAX_CELL_LENGTH or not _PLAIN_LINES.fullmatch(text):
        return None
    words = text.split()
    if len(words) != len(cells):
        return None
    if longest <= 15:  # A double gives back any decimal of 15 digits.
        return printed_decimals(np.array(words, float))
    return Numbers.of(list(map(Decimal, words)))


def printed_decimals(values: np.ndarray) -> Numbers:
    """Finite doubles as the decimals that `repr` prints, without printing each of them.

    Each value is scaled, with no rounding error, to have 17 digits before the point. Its decimal is
    the nearest multiple of 100, 10 or 1, whichever first lies within half a spacing of doubles.
    Extreme values and near ties are left to `repr`.
    """
    size = np.abs(values)
    usual = (size >= 1e-6) & (size < 1e15)
    size = np.where(usual, size, 1.5)
    places = np.clip(16 - np.floor(np.log10(size)).astype(int), 0, 22)
    scale = _POWERS.astype(float)[places]
    rounded, error = _exact_product(size, scale)
    whole = rounded.astype(np.int64)
    reach = np.spacing(size) / 2 * scale
    usual &= (rounded >= 1e16) & (rounded < 1e17)
    digits, found = np.zeros_like(whole), ~usual
    for step in (100, 10, 1):
        rest = whole % step
        offset = np.rint((rest + error) / step) * step - rest
        distance = np.abs(offset - error)
        usual &= found | (np.abs(distance - reach) > 1e-6) & (np.abs(distance - step / 2) > 1e-6)
        fits = ~found & (distance < reach)
        digits = np.where(fits, whole + offset.astype(np.int64), digits)
        found |= fits
    digits = np.where(usual, np.where(values < 0, -digits, digits), 0)
    most = int(places.max())
    numerators = digits.astype(object) * _POWERS[most - places]
    others = ~usual & (values != 0)
    if not others.any():
        return Numbers(numerators, 10**most)
    printed = Numbers.of([Decimal(repr(value)) for value in values[others].tolist()])
    common = math.lcm(10**most, printed.denominator)
    if common != 10**most:
        numerators *= common // 10**most
    numerators[others] = printed.numerators * (common // printed.denominator)
    return Numbers(numerators, common)


def _exact_product(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rounded product and its rounding error, by Dekker's splitting into halves."""
    a_high, b_high = (spread - (spread - x) for x in (a, b) for spread in [x * (2**27 + 1)])
    a_low, b_low = a - a_high, b - b_high
    rounded = a * b
    return rounded, a_high * b_high - rounded + a_high * b_low + a_low * b_high + a_low * b_low
