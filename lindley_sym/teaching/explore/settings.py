"""The four numbers that a reader sets, by a slider, by typing, or in the page's address."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import sympy as sp

from lindley_sym.errors import InputError

_NUMBER = re.compile(
    r"(?:[1-9]\d{0,2}(?:,\d{3}){1,5}|\d{1,20}\.?\d{0,20}|\.\d{1,20})(?:[eE][-+]?\d{1,3})?", re.ASCII
)


@dataclass(frozen=True)
class Control:
    """The slider stops at `steps`. Any value from `low` to `high` can be typed."""

    label: str
    start: str
    steps: list[str]
    low: str
    high: str
    whole: bool = False

    def read(self, typed: str) -> sp.Rational:
        if _NUMBER.fullmatch(typed := typed.strip()):
            value = Decimal(typed.replace(",", ""))
            in_range = Decimal(self.low) <= value <= Decimal(self.high)
            if in_range and not (self.whole and value % 1):
                return sp.Rational(*value.as_integer_ratio())
        kind = "whole number" if self.whole else "number"
        raise InputError(f"{self.label} must be a {kind} from {self.low} to {self.high}.")


def _ladder(low: int, high: int, *rungs: float) -> list[str]:
    steps = (Decimal(f"{rung}e{power}") for power in range(low, high) for rung in rungs)
    return [f"{step:,f}" for step in (*steps, Decimal(f"1e{high}"))]


_MASSES = ["0.01", *(str(k / 20) for k in range(1, 20)), "0.99"]
# By their names in the address.
CONTROLS = {
    "n": Control("Sample size n", "1,000", _ladder(0, 9, 1, 2, 3, 5, 7), "1", "1e15", whole=True),
    "p": Control("Two-sided p-value", "0.02", _ladder(-5, 0, *range(1, 10)), "1e-30", "1"),
    "width": Control("Prior’s width σ₀", "1", _ladder(-3, 3, 1, 1.5, 2, 3, 5, 7), "1e-6", "1e6"),
    "mass": Control("Point mass ρ", "0.5", _MASSES, "0.000001", "0.999999"),
}


def as_typed(query: Mapping[str, str]) -> dict[str, str]:
    return {name: query.get(name, control.start) for name, control in CONTROLS.items()}
