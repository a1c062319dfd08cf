"""Arrays of exact numbers, with sums and products that run at NumPy's speed."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product

import numpy as np

from lindley_sym.errors import InputError
from lindley_sym.input_limits import MAX_EXACT_DIGITS

# Up to this many integers of up to this many bits have a sum that fits an int64, and a sum of
# products that doubles give to well within 2⁶³.
MOST_ROWS = 2**14
_BITS = 43

_HIGH_TENS = 10.0 ** np.arange(28) / 2**_BITS
_WRAPPED_TENS = np.array([10**power % 2**64 for power in range(28)], np.uint64).view(np.int64)
_LARGEST_DENOMINATOR = 10**MAX_EXACT_DIGITS


@dataclass(frozen=True)
class Numbers:
    """Integers over a common denominator: a short int64 array, or Python's own integers.

    The 17 digits of a double are too long for the first and slow in the second, so they are held
    as a sum of two short arrays. `terms` has each array under the factor that it is multiplied by.
    """

    terms: dict[int, np.ndarray]
    denominator: int = 1

    @classmethod
    def of(cls, values: Sequence[Fraction]) -> "Numbers":
        common = common_denominator({value.denominator for value in values})
        tops = [value.numerator * (common // value.denominator) for value in values]
        return cls.of_integers(np.array(tops, object), common)

    @classmethod
    def of_integers(cls, values: np.ndarray, denominator: int = 1) -> "Numbers":
        is_short = len(values) and -(2**_BITS) < int(values.min()) <= int(values.max()) < 2**_BITS
        return cls({1: values.astype(np.int64 if is_short else object)}, denominator)

    @classmethod
    def of_decimals(cls, digits: np.ndarray, places: np.ndarray) -> "Numbers":
        """The values digits/10^places."""
        most = max(int(places.max()), 0)
        shift = most - places
        if digits.dtype != object and shift.max() < len(_HIGH_TENS):
            high = np.rint(digits * _HIGH_TENS.take(shift))
            if -(2**_BITS) < high.min() <= high.max() < 2**_BITS:
                high = high.astype(np.int64)
                # Both products may overflow, but their difference is small, and so comes out right.
                low = digits * _WRAPPED_TENS.take(shift) - (high << _BITS)
                return cls({1: low, 2**_BITS: high}, 10**most)
        return cls({1: digits.astype(object) * 10 ** shift.astype(object)}, 10**most)

    def __len__(self) -> int:
        return len(self.terms[1])

    def take(self, rows: np.ndarray | slice) -> "Numbers":
        return Numbers(
            {factor: term[rows] for factor, term in self.terms.items()}, self.denominator
        )

    def numerators(self) -> np.ndarray:
        return np.sum([factor * term.astype(object) for factor, term in self.terms.items()], axis=0)

    def fractions(self) -> list[Fraction]:
        return [Fraction(top, self.denominator) for top in self.numerators()]

    def total(self) -> Fraction:
        top = sum(factor * int(term.sum()) for factor, term in self.terms.items())
        return Fraction(top, self.denominator)

    def dot(self, other: "Numbers") -> Fraction:
        top = 0
        for own_factor, factor in product(self.terms, other.terms):
            if other is self and own_factor > factor:
                continue
            own, term = self.terms[own_factor], other.terms[factor]
            part = int(own.dot(term))
            if own.dtype != object and term.dtype != object:
                # That is right but for a multiple of 2⁶⁴, and doubles show which.
                rough = self._doubles[own_factor].dot(other._doubles[factor])
                part += round((float(rough) - part) / 2**64) << 64
            top += own_factor * factor * part * (2 if other is self and own_factor < factor else 1)
        return Fraction(top, self.denominator * other.denominator)

    @cached_property
    def _doubles(self) -> dict[int, np.ndarray]:
        return {factor: term.astype(float) for factor, term in self.terms.items()}


class GroupTotals:
    """A running total for each group, with the groups numbered from 0."""

    def __init__(self) -> None:
        # A unit is a term's factor and its denominator.
        self._by_unit: dict[tuple[int, int], np.ndarray] = {}

    def add(self, values: Numbers, codes: np.ndarray, groups: int) -> None:
        for factor, term in values.terms.items():
            unit = factor, values.denominator
            totals = self._by_unit.get(unit, term[:0])
            if len(totals) < groups:
                totals = np.concatenate([totals, np.zeros(groups, totals.dtype)])
            if totals.dtype != object and (term.dtype == object or np.abs(totals).max() > 2**62):
                totals = totals.astype(object)
            np.add.at(totals, codes, term.astype(totals.dtype, copy=False))
            self._by_unit[unit] = totals

    def totals(self, groups: int) -> tuple[np.ndarray, int]:
        """Their numerators, and their common denominator."""
        common = common_denominator(denominator for _, denominator in self._by_unit)
        sums = np.zeros(groups, object)
        for (factor, denominator), totals in self._by_unit.items():
            sums[: len(totals)] += totals[:groups].astype(object) * (factor * common // denominator)
        return sums, common


def common_denominator(denominators: Iterable[int]) -> int:
    common = 1
    for denominator in denominators:
        common = math.lcm(common, denominator)
        if common > _LARGEST_DENOMINATOR:
            raise InputError(
                f"the data's common denominator is past the limit of {MAX_EXACT_DIGITS:,} digits"
            )
    return common
