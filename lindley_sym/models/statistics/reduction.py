"""Sufficient statistics, read off the densities. All is a guess: the kernel checks the result."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

import sympy as sp

from lindley_sym.errors import Undecided
from lindley_sym.kernel import Claim, Context, Rejected, equal
from lindley_sym.kernel.algebra import Reasoner
from lindley_sym.models.bayes.squares import constant_and_kernel, neat, opened, strict_sign
from lindley_sym.models.quantities import applied, named, slots
from lindley_sym.models.reading.specification import (
    Observation,
    Ranges,
    Specification,
    forgetting,
    in_ranges,
)
from lindley_sym.models.statistics.sample_product import SampleProduct
from lindley_sym.symbolic.chance import Largest, Smallest
from lindley_sym.symbolic.guesses import substitute
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Each, Element
from lindley_sym.symbolic.terms import INFINITIES, free, over
from lindley_sym.tactics.guessing.algebra import plain
from lindley_sym.tactics.guessing.equations import inverse
from lindley_sym.tactics.guessing.families import score
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.sampling.assumptions import Assumptions, Range

Extremes = dict[tuple[sp.Symbol, int], sp.Symbol]


class Reduction:
    """The `likelihood` is `constant` times `kernel`, which has the data through the `statistics`.

    `known` is about the constants, the single observations and the statistics. `of_lists` is about
    the lists. `random` are the variables of the kernel that are observed or made from observations.
    """

    def __init__(self, model: Specification) -> None:
        self.model, self._parameters, constants = model, set(model.parameters), model.constants
        self.statistics: dict[sp.Symbol, sp.Expr] = {}
        self.random = [each.name for each in model.data]
        # The covariates' sums of squares. That they are not 0 is a condition, and no plain fact.
        self.spreads: list[sp.Symbol] = []
        # A sample's statistic at each end, 0 or 1, of its support that moves with a parameter.
        self.extremes: Extremes = {}
        self.known = Assumptions(
            forgetting(constants, constants.lists).ranges,
            tuple(c for c in (*constants.conditions, *model.of_data) if type(c.left) is not Each),
        )
        self.of_lists = [c for c in (*constants.claims, *model.of_data) if type(c.left) is Each]
        densities, factors = [], []
        for each in model.data:
            density = named_density(model, each, each.value)
            if each.index is None:
                densities.append(density)
                factors.append(opened(plain(each.density)))
                self.known = self.known.declaring(each.name, self._fixed(each.range))
            else:
                densities.append(over(sp.Product, density, each.index, 1, each.count))
                product = SampleProduct(model, each, self._define)
                factors += product.factors()
                self.spreads += product.spreads
                self.of_lists += _support(each, self._fixed(each.range))
                self._define_extremes(each)
        if model.likelihood is not None:
            densities, factors = [model.likelihood], [plain(model.likelihood)]
        self.likelihood = applied(inert(sp.Mul, *densities), model.fresh("L"), *model.parameters)
        self.constant, self.kernel = constant_and_kernel(sp.Mul(*factors), self._parameters)
        if not self.kernel.has(sp.Product):
            self.constant, self.kernel = self._pooled(self.constant, self.kernel)
        if not self.constant.has(sp.Product):
            self.constant = sp.powsimp(sp.powsimp(self.constant, combine="exp"), combine="base")
        self.random = [x for x in self.random if x in free(self.kernel)]

    @property
    def of_data(self) -> tuple[Claim, ...]:
        """All that ties the statistics to the raw data."""
        return *self.of_lists, *(equal(x, formula) for x, formula in self.statistics.items())

    @property
    def of_covariates(self) -> tuple[Claim, ...]:
        """That part of `of_data` which holds before anything is observed."""
        observed = {each.name for each in self.model.data}
        for x, formula in self.statistics.items():
            observed |= {x} if free(formula) & observed else set()
        return tuple(claim for claim in self.of_data if free(claim).isdisjoint(observed))

    def behind(self, variables: Iterable[sp.Symbol]) -> set[sp.Symbol]:
        """These variables, and all that the statistics among them are made from."""
        found = set(variables)
        for x, formula in reversed(self.statistics.items()):
            found |= free(formula) if x in found else set()
        return found

    def fresh(self, name: str, *taken: sp.Basic) -> sp.Symbol:
        return self.model.fresh(name, *self.statistics, *taken)

    @property
    def shown_data(self) -> sp.Symbol:
        """How the data are written to the right of a bar. The symbol is only for display."""
        names = [each.name.name for each in self.model.data]
        return sp.Symbol(names[0] if len(names) == 1 else "data")

    def _fixed(self, values: Range) -> Range:
        """An end that moves with a parameter bounds the parameter, and not the observation."""
        reasoner = self._reasoner()
        low, high = (
            (sp.S.Zero if reasoner.holds(Claim(end, side)) else far)
            if free(end) & self._parameters
            else end
            for end, far, side in ((values.low, -sp.oo, ">"), (values.high, sp.oo, "<"))
        )
        return replace(values, low=low, high=high)

    def _define_extremes(self, sample: Observation) -> None:
        for side, (kind, letter) in enumerate(((Smallest, "m"), (Largest, "M"))):
            if free(end := sample.support[side]) & self._parameters:
                if sample.index in free(end):
                    raise Undecided(f"the support of {sample.name} moves differently in each row")
                extreme, values = kind(sample.value, sample.count), self._fixed(sample.range)
                self.extremes[sample.name, side] = self._define(letter, extreme, values)

    def _reasoner(self) -> Reasoner:
        return self.known.context.assume(*in_ranges(self.model.allowed)).reasoner()

    def _define(self, name: str, formula: sp.Expr, values: Range) -> sp.Symbol:
        for x in (x for x, known in self.statistics.items() if known == formula):
            return x
        x = self.fresh(name)
        self.statistics[x], self.known = formula, self.known.declaring(x, values)
        self.random += [x] * bool(free(formula) & set(self.random))
        return x

    def _pooled(self, constant: sp.Expr, kernel: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """Two statistics that count only through a weighted sum are replaced by it."""
        for first, second in combinations([x for x in self.random if x in free(kernel)], 2):
            with suppress(Rejected):
                weight = self._weight(kernel, first, second)
                ranges, total = self.known.ranges, first + weight * second
                name = "S" if first.name.startswith("S") else "T"
                x = self._define(name, total, _range_of_sum(ranges[first], ranges[second], weight))
                pooled = kernel.xreplace({first: x, second: 0})
                # A parameter that is in only one square leaves that square as it is.
                in_order = sorted(self.model.parameters, key=pooled.count)
                pooled = neat(self._reasoner(), pooled, in_order)
                pooled = constant_and_kernel(pooled, self._parameters)[1]
                rest = tidy(self._reasoner(), kernel / pooled.xreplace({x: total}))
                return self._pooled(constant * rest, pooled)
        return constant, kernel

    def _weight(self, kernel: sp.Expr, first: sp.Symbol, second: sp.Symbol) -> sp.Expr:
        reasoner = self._reasoner()
        slopes = [
            [reasoner.normal(score(kernel, t).diff(x)) for t in (first, second)]
            for x in self.model.parameters
        ]
        if any(a.is_zero != b.is_zero for a, b in slopes):
            raise Rejected("the two statistics are about different parameters")
        weights = {tidy(reasoner, b / a) for a, b in slopes if not a.is_zero}
        varying = {*self.random, *self._parameters}
        is_linear = all(free(a.expr).isdisjoint(self.random) for a, _ in slopes)
        if len(weights) != 1 or not is_linear or free(weight := weights.pop()) & varying:
            raise Rejected("the two statistics count apart")
        return weight


def named_density(model: Specification, observation: Observation, value: sp.Expr) -> sp.Expr:
    """f(y | θ), with a subscript where there are several."""
    own = [x for x in model.parameters if x in free(observation.density)]
    shown = [value, *own, *sorted(observation.density.atoms(Element), key=str)][:9]
    given = slots(len(shown) - 1, 2)
    mark = str(model.data.index(observation) + 1) * (len(model.data) > 1)
    template = f"{model.fresh('f')}(#1{' | ' * bool(given)}{given})"
    return named(observation.at(value), template, *shown, mark=mark)


def density_total(
    model: Specification, observation: Observation, fresh: Callable[[str], sp.Symbol]
) -> sp.Expr:
    """The sum or the integral of one observation's density."""
    u = fresh("k" if observation.discrete else "u")
    return over(observation.kind, named_density(model, observation, u), u, *observation.support)


@lru_cache(maxsize=32)
def reduction_of(model: Specification) -> Reduction:
    return Reduction(model)


def _range_of_sum(first: Range, second: Range, weight: sp.Expr) -> Range:
    if weight != 1:
        return Range()
    low, high = first.includes_low & second.includes_low, first.includes_high & second.includes_high
    whole = first.whole and second.whole
    return Range(first.low + second.low, first.high + second.high, low, high, whole)


def _support(sample: Observation, values: Range) -> list[Claim]:
    """The support, as claims about every element. An end such as m[i] is that of another list."""
    low, high = (Each(e.base) if type(e) is Element else e for e in (values.low, values.high))
    claims = replace(values, low=low, high=high).claims(Each(sample.name))
    return [claim for claim in claims if sample.index not in free(claim)]


def reached(model: Specification, ranges: Ranges, observed: Context, extremes: Extremes) -> Ranges:
    """The `ranges`, cut down to the values under which the `observed` data are possible.

    For a sample it is the `extremes` that must be inside the support.
    """
    reach = {x: list(interval) for x, interval in ranges.items()}
    for each in model.data:
        for end, outward in zip(each.support, (-1, 1), strict=True):
            if not (moving := [x for x in ranges if x in free(end)]):
                continue
            (x, *others), known = moving, observed.reasoner()
            if others:
                raise Undecided(f"one end of the support of {each.name} moves with two parameters")
            value = extremes.get((each.name, int(outward > 0)), each.name)
            inner = model.constants.context.assume(*in_ranges(ranges)).reasoner()
            widening = strict_sign(inner, outward * end.diff(x))
            edge = inverse(end, x, value)
            is_edge = known.holds(equal(substitute(end, {x: edge}), value))
            if not is_edge or not widening:
                raise Undecided(f"cannot find the values of {x} at which {end} passes {each.name}")
            side, relation, tighter = (0, ">=", sp.Max) if widening == 1 else (1, "<=", sp.Min)
            old = reach[x][side]
            if old in INFINITIES or known.holds(Claim(edge, relation, old)):
                reach[x][side] = edge
            elif not known.holds(Claim(old, relation, edge)):
                reach[x][side] = tighter(old, edge)
    return {x: (low, high) for x, (low, high) in reach.items()}
