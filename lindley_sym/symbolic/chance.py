"""The probability of an event in independent observations, however many there are."""

import re
from itertools import count
from typing import Any, ClassVar

import sympy as sp

from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.summaries import Summary
from lindley_sym.symbolic.terms import INFINITIES, literally, range_of

_LATEX = str.maketrans({"≤": r"\le", "≥": r"\ge", "∼": r"\sim", "|": r"\mid", "…": r"\dots"})
# A name's template has the places #1 to #9.
_MOST_SHOWN = 9


class Chance(Summary):
    """`Chance(bounds, draws)` is the probability that each statistic is between its two ends.

    A bound is `(statistic, low, high)`, ends included. A draw is `(value, total, count)`: `value`
    is a variable Y, or the element Y[i] of `count` independent ones, and `total` is the integral
    or the sum of its density over its support. The draws are independent, and bind their names.
    """

    @property
    def bound(self) -> tuple[sp.Symbol, ...]:
        values = (value for value, _, _ in self.args[1])
        return tuple(x for value in values for x in (value.args or [value]))

    @property
    def outside(self) -> tuple[sp.Expr, ...]:
        return tuple(size for _, _, size in self.args[1])

    @property
    def parts(self) -> tuple[sp.Expr, ...]:
        return tuple(part for group in self.args for each in group for part in each)

    @property
    def spelled(self) -> sp.Expr:
        events = [_event(*bound) for bound in self.args[0]]
        draws: list[tuple[Any, ...]] = [
            ("# ∼ #", value, _density(total, value)) for value, total, _ in self.args[1]
        ]
        while sum(len(phrase) - 1 for phrase in (*events, *draws)) > _MOST_SHOWN:
            draws = [*draws[:-2], ("…",)]
        listed = (", ".join(words for words, *_ in group) for group in (events, draws))
        places = count(1)
        text = re.sub("#", lambda _: f"#{next(places)}", "Pr({} | {})".format(*listed))
        shown = (term for _, *terms in (*events, *draws) for term in terms)
        return Named(0, text.translate(_LATEX).replace("Pr", r"\Pr", 1), text, *shown)


class Extreme(Summary):
    """`Largest(y[i], n)` or `Smallest(y[i], n)`, of the first n elements of a list."""

    word: ClassVar[str]

    @property
    def bound(self) -> tuple[sp.Symbol, ...]:
        return self.args[0].indices[:1]

    @property
    def outside(self) -> tuple[sp.Expr, ...]:
        return *self.args[0].indices[1:], self.args[1]

    @property
    def parts(self) -> tuple[sp.Expr, ...]:
        return self.args

    @property
    def spelled(self) -> sp.Expr:
        return Named(0, rf"\{self.word}_{{#1}} #2", f"{self.word} #2", *self.bound, self.args[0])


class Largest(Extreme):
    word = "max"


class Smallest(Extreme):
    word = "min"


def _event(statistic: sp.Expr, low: sp.Expr, high: sp.Expr) -> tuple[Any, ...]:
    if low == high:
        return "# = #", statistic, low
    if high in INFINITIES:
        return "# ≥ #", statistic, low
    if low in INFINITIES:
        return "# ≤ #", statistic, high
    return "# ≤ # ≤ #", low, statistic, high


def _density(total: sp.Expr, value: sp.Expr) -> sp.Expr:
    density, x, _, _ = range_of(total)
    return literally(density, {x: value})
