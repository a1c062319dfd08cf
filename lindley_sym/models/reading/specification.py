"""A model as it was read: its parameters, data, prior and null, and what is assumed."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from string import ascii_lowercase
from typing import NamedTuple

import sympy as sp

from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim, Context
from lindley_sym.models.distributions import Interval
from lindley_sym.symbolic.notation import Approach, Element
from lindley_sym.symbolic.terms import free, fresh, literally
from lindley_sym.tactics.sampling.assumptions import Assumptions, Range

Ranges = Mapping[sp.Symbol, Interval]


def values_in(interval: Interval, discrete: bool = False) -> Range:
    """The numbers between two ends, which may be infinite. Counts include both."""
    return Range(*interval, discrete, discrete, discrete)


def between(x: sp.Expr, interval: Interval) -> list[Claim]:
    return values_in(interval).claims(x)


def in_ranges(ranges: Ranges) -> list[Claim]:
    return [claim for x, interval in ranges.items() for claim in between(x, interval)]


def side_of(interval: Interval, relation: str, cut: sp.Expr) -> Interval:
    """The part of an interval that is at most, or at least, the cut."""
    return (interval[0], cut) if relation == "<=" else (cut, interval[1])


def forgetting(known: Assumptions, variables: Collection[sp.Symbol]) -> Assumptions:
    """Without the ranges of these variables."""
    return replace(known, ranges={x: r for x, r in known.ranges.items() if x not in variables})


def unimplied(context: Context, claims: Iterable[Claim]) -> list[Claim]:
    reasoner = context.reasoner()
    return [claim for claim in claims if not reasoner.holds(claim)]


@dataclass(frozen=True)
class Law:
    """The density of `name`, with its support, and what it `needs` of its `arguments`.

    `family` is empty where the density is the user's own, and so has still to be checked.
    """

    name: sp.Expr
    density: sp.Expr
    support: Interval
    discrete: bool = False
    family: str = ""
    arguments: tuple[sp.Expr, ...] = field(default=(), repr=False)
    needs: tuple[Claim, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Observation(Law):
    """One value or, with an `index`, `count` independent ones. `density` has the plain `name`."""

    index: sp.Symbol | None = None
    count: sp.Expr = sp.S.One

    @property
    def value(self) -> sp.Expr:
        return self.name if self.index is None else Element(self.name, self.index)

    @property
    def range(self) -> Range:
        return values_in(self.support, self.discrete)

    @property
    def symbols(self) -> frozenset[sp.Symbol]:
        return free(self.density).union(*map(free, (*self.support, self.count)))

    @property
    def covariates(self) -> list[Element]:
        return sorted(sp.Tuple(self.density, *self.support).atoms(Element), key=str)

    @property
    def kind(self) -> type:
        """What adds up its density."""
        return sp.Sum if self.discrete else sp.Integral

    @property
    def indices(self) -> Range:
        return values_in((sp.S.One, self.count), discrete=True)

    def at(self, value: sp.Expr) -> sp.Expr:
        return literally(self.density, {self.name: value})


class Factor(NamedTuple):
    """A factor of the prior. A statement has a `parameter`; a bare formula has none."""

    density: sp.Expr
    parameter: sp.Symbol | None = None
    # Whether it is known to integrate to 1 over its parameter's range.
    normalised: bool = False


def product_of(factors: Iterable[Factor]) -> sp.Expr:
    return sp.Mul(*(factor.density for factor in factors))


@dataclass(frozen=True, eq=False)
class Specification:
    """`constants` says what is assumed of every variable but the parameters and the data.

    A model has either `data` or a bare `likelihood`. A prior's support may make the range in
    `parameters` narrower than the one in `allowed`, on which the data have their distribution.
    """

    parameters: Ranges
    allowed: Ranges
    data: tuple[Observation, ...]
    likelihood: sp.Expr | None
    prior: tuple[Factor, ...] | None
    hypothesis: Claim | None
    size: sp.Symbol | None
    constants: Assumptions
    # What the user assumes of the observations, beyond their supports.
    of_data: tuple[Claim, ...]
    place: str
    # The user's own SymPy symbols, in which results are handed back.
    own_symbols: Mapping[sp.Symbol, sp.Symbol] = field(default_factory=dict)

    def error(self, key: str, message: str) -> InputError:
        return InputError(f"{self.place}: {key}: {message}")

    @property
    def null(self) -> Claim:
        if self.hypothesis is None:
            raise InputError(f"{self.place}: the key 'null' is missing")
        return self.hypothesis

    @property
    def symbols(self) -> set[sp.Symbol]:
        names = {x for each in self.data for x in (each.name, each.index) if x is not None}
        return {*self.parameters, *self.constants.ranges, *names}

    def theorem_id(self, name: str) -> str:
        """The name with a mark of this model, so that two models' labels differ in one paper."""
        parts = self.parameters, self.data, self.likelihood, self.prior, self.hypothesis
        digest = sha256(repr((parts, self.constants.claims, self.of_data)).encode()).digest()
        return f"{name}-{''.join(ascii_lowercase[byte % 26] for byte in digest[:5])}"

    def fresh(self, name: str, *taken: sp.Basic) -> sp.Symbol:
        return fresh(name, *self.symbols, *taken)

    @property
    def sampling_symbols(self) -> frozenset[sp.Symbol]:
        """The variables on which the distribution of the data depends."""
        bare = frozenset() if self.likelihood is None else free(self.likelihood)
        return bare.union(*(each.symbols for each in self.data))

    @property
    def prior_density(self) -> sp.Expr | None:
        return None if self.prior is None else product_of(self.prior)

    @property
    def hyperparameters(self) -> list[sp.Symbol]:
        """The variables that only the prior and the ends of its support have."""
        ends = (end for interval in self.parameters.values() for end in interval)
        formulas = (*(each.density for each in self.prior or ()), *ends)
        tested = free(self.hypothesis) if self.hypothesis else ()
        own = frozenset().union(*map(free, formulas)) - {*self.sampling_symbols, *tested}
        return [x for x in self.constants.ranges if x in own]

    def moves(self, observation: Observation) -> bool:
        """Whether the support depends on a parameter."""
        return any(free(end) & set(self.parameters) for end in observation.support)

    def around(self, observation: Observation) -> Assumptions:
        """Every parameter and index, and every value that the observation can then have."""
        known = self.constants
        for x, interval in self.allowed.items():
            known = known.declaring(x, Range(*interval))
        if observation.index is not None:
            known = known.declaring(observation.index, observation.indices)
        known = known.declaring(observation.name, observation.range)
        return known.about({*observation.symbols, observation.name})

    def growth(self) -> Approach:
        """The limit in which the size grows."""
        return self.size, sp.oo, "integers" if self.constants.ranges[self.size].whole else "below"
