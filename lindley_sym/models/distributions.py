"""Distributions whose parameters are SymPy expressions.

Every method returns an expression. Each tail is written directly, never as one minus the other, so
that it keeps its digits when it is tiny. A tail's formula holds for points inside the support.

A class under `@stated_as` is all that a new distribution needs: a model may then name it.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Annotated, ClassVar, TypeVar, dataclass_transform

import sympy as sp

from lindley_sym.data.inputs import number_text
from lindley_sym.symbolic.functions import (
    OTHER_TAIL,
    beta_cdf,
    beta_sf,
    gamma_cdf,
    gamma_sf,
    normal_cdf,
    student_cdf,
)

Interval = tuple[sp.Expr, sp.Expr]
REAL_LINE: Interval = (-sp.oo, sp.oo)
HALF_LINE: Interval = (sp.S.Zero, sp.oo)
UNIT_INTERVAL: Interval = (sp.S.Zero, sp.S.One)
# What a family's argument may be. Any other is a positive number.
Real = Annotated[sp.Expr, "of any sign"]
Chance = Annotated[sp.Expr, "positive, and below 1"]
Size = Annotated[sp.Expr, "positive, and whole"]


@dataclass(frozen=True, eq=False, repr=False)
class Distribution:
    """A density, or a mass function, with its tails."""

    family: ClassVar[str]

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not isinstance(value, sp.Basic | Distribution):
                object.__setattr__(self, field.name, sp.sympify(value, strict=True))

    @cached_property
    def parameters(self) -> tuple[sp.Expr, ...]:
        return tuple(getattr(self, field.name) for field in fields(self))

    @property
    def support(self) -> Interval:
        return REAL_LINE

    @property
    def conditions(self) -> tuple[sp.Expr, ...]:
        """The expressions that must be positive for this to be a proper distribution."""
        return *self._of(sp.Expr, Size, Chance), *(1 - each for each in self._of(Chance))

    @property
    def integers(self) -> tuple[sp.Expr, ...]:
        """The parameters that must be whole."""
        return self._of(Size)

    def _of(self, *kinds: object) -> tuple[sp.Expr, ...]:
        return tuple(getattr(self, field.name) for field in fields(self) if field.type in kinds)

    def kernel(self, x: sp.Expr) -> sp.Expr:
        """The density up to a constant. It still has a meaning where the density is improper."""
        raise NotImplementedError

    @property
    def normaliser(self) -> sp.Expr:
        """The kernel's total."""
        return sp.S.One

    def density(self, x: sp.Expr) -> sp.Expr:
        return self.kernel(x) / self.normaliser

    def cdf(self, x: sp.Expr) -> sp.Expr:
        """P(X ≤ x)."""
        raise NotImplementedError

    def sf(self, x: sp.Expr) -> sp.Expr:
        """P(X > x)."""
        lower = self.cdf(x)
        return OTHER_TAIL[type(lower)](*lower.args) if type(lower) in OTHER_TAIL else 1 - lower

    def at_least(self, x: sp.Expr) -> sp.Expr:
        """P(X ≥ x)."""
        return self.sf(x)

    def between(self, low: sp.Expr, high: sp.Expr, from_above: bool = False) -> sp.Expr:
        """P(low < X ≤ high), as a difference of lower tails or, `from_above`, of upper ones."""
        start, end = self.support
        if low == start:
            return sp.S.One if high == end else self.cdf(high)
        if high == end:
            return self.sf(low)
        return self.sf(low) - self.sf(high) if from_above else self.cdf(high) - self.cdf(low)

    def __str__(self) -> str:
        shown = ", ".join(map(number_text, self.parameters))
        return f"{self.family}({shown})" if shown else self.family

    # These three are written once, since generating them for each family slows every start.
    def __repr__(self) -> str:
        shown = (f"{field.name}={getattr(self, field.name)!r}" for field in fields(self))
        return f"{type(self).__name__}({', '.join(shown)})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.parameters == self.parameters

    def __hash__(self) -> int:
        return hash((type(self), self.parameters))


Family = TypeVar("Family", bound=type[Distribution])
FAMILIES: dict[str, type[Distribution]] = {}


@dataclass_transform(frozen_default=True)
def stated_as(name: str) -> Callable[[Family], Family]:
    """Make a frozen dataclass, which a statement calls by this name with its fields in order."""

    def enter(family: Family) -> Family:
        family.family = name
        FAMILIES[name] = dataclass(frozen=True, eq=False, repr=False)(family)
        return family

    return enter


class Count(Distribution):
    """A distribution on 0, 1, 2, …. `at_least(y)` needs y ≥ 1, and `cdf(y)` a y below the top."""

    @property
    def support(self) -> Interval:
        return HALF_LINE

    def at_least(self, x: sp.Expr) -> sp.Expr:
        return self.sf(x - 1)


@stated_as("binomial")
class Binomial(Count):
    """The number of successes in a fixed number of trials."""

    trials: Size
    theta: Chance

    @property
    def support(self) -> Interval:
        return sp.S.Zero, self.trials

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return sp.binomial(self.trials, x) * self.theta**x * (1 - self.theta) ** (self.trials - x)

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return beta_sf(self.theta, x + 1, self.trials - x)


@stated_as("bernoulli")
class Bernoulli(Count):
    theta: Chance

    support = UNIT_INTERVAL

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return self.theta**x * (1 - self.theta) ** (1 - x)


@stated_as("negative-binomial")
class NegativeBinomial(Count):
    """The number of successes before the last of a fixed number of failures."""

    failures: sp.Expr
    theta: Chance

    def kernel(self, x: sp.Expr) -> sp.Expr:
        ways = sp.binomial(x + self.failures - 1, x)
        return ways * self.theta**x * (1 - self.theta) ** self.failures

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return beta_sf(self.theta, x + 1, self.failures)


@stated_as("poisson")
class Poisson(Count):
    mean: sp.Expr

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return self.mean**x * sp.exp(-self.mean) / sp.factorial(x)

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return gamma_sf(self.mean, x + 1)


@stated_as("normal")
class Normal(Distribution):
    mean: Real
    sd: sp.Expr

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return sp.exp(-((x - self.mean) ** 2) / (2 * self.sd**2))

    @property
    def normaliser(self) -> sp.Expr:
        return self.sd * sp.sqrt(2 * sp.pi)

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return normal_cdf((x - self.mean) / self.sd)


class _OfStudent(Distribution):
    df: sp.Expr
    location: sp.Expr
    scale: sp.Expr

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return (1 + (x - self.location) ** 2 / (self.df * self.scale**2)) ** (-(self.df + 1) / 2)

    @property
    def normaliser(self) -> sp.Expr:
        ratio = sp.gamma(self.df / 2) / sp.gamma((self.df + 1) / 2)
        return self.scale * sp.sqrt(sp.pi * self.df) * ratio

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return student_cdf((x - self.location) / self.scale, self.df)


@stated_as("student")
class Student(_OfStudent):
    df: sp.Expr
    location: Real = sp.S.Zero
    scale: sp.Expr = sp.S.One


@stated_as("cauchy")
class Cauchy(_OfStudent):
    location: Real
    scale: sp.Expr

    df = sp.S.One


@stated_as("beta")
class Beta(Distribution):
    a: sp.Expr
    b: sp.Expr

    support = UNIT_INTERVAL

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return x ** (self.a - 1) * (1 - x) ** (self.b - 1)

    @property
    def normaliser(self) -> sp.Expr:
        return sp.beta(self.a, self.b)

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return beta_cdf(x, self.a, self.b)


class _OnHalfLine(Distribution):
    support = HALF_LINE


@stated_as("gamma")
class Gamma(_OnHalfLine):
    shape: sp.Expr
    rate: sp.Expr

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return x ** (self.shape - 1) * sp.exp(-self.rate * x)

    @property
    def normaliser(self) -> sp.Expr:
        return sp.gamma(self.shape) / self.rate**self.shape

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return gamma_cdf(self.rate * x, self.shape)


@stated_as("inverse-gamma")
class InverseGamma(_OnHalfLine):
    shape: sp.Expr
    scale: sp.Expr

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return x ** (-self.shape - 1) * sp.exp(-self.scale / x)

    @property
    def normaliser(self) -> sp.Expr:
        return sp.gamma(self.shape) / self.scale**self.shape

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return gamma_sf(self.scale / x, self.shape)


@stated_as("exponential")
class Exponential(_OnHalfLine):
    rate: sp.Expr

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return self.rate * sp.exp(-self.rate * x)


@stated_as("weibull")
class Weibull(_OnHalfLine):
    shape: sp.Expr
    scale: sp.Expr

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return x ** (self.shape - 1) * sp.exp(-((x / self.scale) ** self.shape))

    @property
    def normaliser(self) -> sp.Expr:
        return self.scale**self.shape / self.shape


@stated_as("lognormal")
class LogNormal(_OnHalfLine):
    mu: Real
    sigma: sp.Expr

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return Normal(self.mu, self.sigma).density(sp.log(x)) / x


@stated_as("pareto")
class Pareto(Distribution):
    shape: sp.Expr
    minimum: sp.Expr

    @property
    def support(self) -> Interval:
        return self.minimum, sp.oo

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return x ** (-self.shape - 1)

    @property
    def normaliser(self) -> sp.Expr:
        return 1 / (self.shape * self.minimum**self.shape)

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return 1 - (self.minimum / x) ** self.shape


@dataclass(frozen=True)
class Flat(Distribution):
    """The improper prior with density 1. It has no tails."""

    family = "flat"
    conditions = (sp.S.Zero,)

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return sp.S.One


@stated_as("uniform")
class Uniform(Distribution):
    low: sp.Expr
    high: sp.Expr

    @property
    def support(self) -> Interval:
        return self.low, self.high

    @property
    def conditions(self) -> tuple[sp.Expr, ...]:
        return (self.normaliser,)

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return sp.S.One

    @property
    def normaliser(self) -> sp.Expr:
        return self.high - self.low

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return (x - self.low) / self.normaliser

    def sf(self, x: sp.Expr) -> sp.Expr:
        return (self.high - x) / self.normaliser


@dataclass(frozen=True)
class PointMass(Distribution):
    """Certainty. No data can move it."""

    family = "point"
    at: Real

    @property
    def support(self) -> Interval:
        return self.at, self.at

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return sp.Heaviside(x - self.at, 1)

    def at_least(self, x: sp.Expr) -> sp.Expr:
        return sp.Heaviside(self.at - x, 1)


@dataclass(frozen=True)
class Truncated(Distribution):
    """A continuous distribution, given that it lies between two points of its support."""

    base: Distribution
    low: sp.Expr
    high: sp.Expr

    @property
    def support(self) -> Interval:
        return self.low, self.high

    @property
    def conditions(self) -> tuple[sp.Expr, ...]:
        return self.base.conditions

    def kernel(self, x: sp.Expr) -> sp.Expr:
        return self.base.kernel(x)

    @property
    def normaliser(self) -> sp.Expr:
        return self.base.normaliser * self.base.between(*self.support)

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return self.base.between(self.low, x) / self.base.between(*self.support)

    def sf(self, x: sp.Expr) -> sp.Expr:
        return self.base.between(x, self.high) / self.base.between(*self.support)

    def __str__(self) -> str:
        return f"{self.base} on ({self.low}, {self.high})"
