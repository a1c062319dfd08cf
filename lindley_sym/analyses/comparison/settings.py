"""The choices that every comparison offers, read and checked."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from lindley_sym.analyses.comparison.p_values import TailTest, TwoSided
from lindley_sym.choices import choose
from lindley_sym.data.inputs import less, number, number_text, pair, proportion
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import Interval
from lindley_sym.models.observed.results import LEVEL
from lindley_sym.tails.exact import read_digits

CONFIDENCE = 1 - LEVEL
_RULES = "doubled", "likelihood"


@dataclass
class Settings:
    """Priors and the interval stay as typed, since they are read in the light of the model."""

    alternative: Any
    two_sided: Any
    confidence: Any
    point_mass: Any
    digits: int
    prior: Any
    point_prior: Any
    interval: Any

    def __post_init__(self) -> None:
        self._given = vars(self).copy()
        self.alternative = choose(self.alternative, ("two-sided", "greater", "less"), "alternative")
        self.two_sided = choose(self.two_sided or "doubled", _RULES, "two-sided rule")
        self.confidence = CONFIDENCE if self.confidence is None else _confidence(self.confidence)
        mass = self.point_mass
        self.point_mass = sp.S.Half if mass is None else proportion(mass, "the point mass")
        self.digits = read_digits(self.digits)

    def rule(self, test: TailTest) -> TwoSided | None:
        """That for a two-sided exact test of a count. No other test has a choice."""
        if self.two_sided == "likelihood" and test.law is None:
            raise InputError(
                f"the likelihood rule is for exact tests of counts, not the {test.name}"
            )
        return self.two_sided if test.law and self.alternative == "two-sided" else None

    @property
    def bayesian(self) -> list[str]:
        """The settings that were given, of those that need a likelihood."""
        names = "prior", "point_prior", "point_mass", "interval", "confidence"
        return [name for name in names if self._given[name] is not None]

    @property
    def outside(self) -> sp.Expr:
        """The chance beyond each closed end of an interval."""
        return (1 - self.confidence) / (2 if self.alternative == "two-sided" else 1)


def _confidence(confidence: Any) -> sp.Expr:
    level = number(confidence, "the confidence")
    if less(level, sp.S.Half) or not less(level, sp.S.One):
        raise InputError(
            f"the confidence must be from 0.5 to below 1, such as 0.95, not {number_text(level)}"
        )
    return level


def read_interval(interval: Any, null: sp.Expr) -> Interval | None:
    if interval is None:
        return None
    low, high = (number(end, "an end of the interval", True) for end in pair(interval, "interval"))
    if not less(low, high):
        raise InputError("the interval's low end must be below its high end")
    if less(null, low) or less(high, null):
        raise InputError(f"the interval must contain the null, {number_text(null)}")
    return low, high
