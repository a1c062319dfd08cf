"""An observed likelihood under one prior: posterior probabilities, and marginal likelihoods.

Where the posterior has a name, both come from its tails. Otherwise they are integrals, which the
evaluator bounds by certified quadrature. A prior that reaches past the parameter's range is cut.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from typing import Any, NamedTuple

import sympy as sp
from flint import arb

from lindley_sym.data.inputs import less, number_text
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import (
    REAL_LINE,
    UNIT_INTERVAL,
    Beta,
    Distribution,
    Flat,
    Interval,
    PointMass,
    Uniform,
)
from lindley_sym.models.observed.evaluations import Evaluation, Values
from lindley_sym.models.observed.priors import in_symbols, is_proper
from lindley_sym.models.point_null import marginal_likelihood, total
from lindley_sym.models.posterior import recognise, scales
from lindley_sym.numerics.program import as_rational
from lindley_sym.symbolic.functions import variables
from lindley_sym.tactics.guessing.families import score

THETA, NULL = variables("theta theta0")
c, d, m, v, w = variables("c d m v w")
_SUM, _RATIO, _PRODUCT, _PORTION = v + w, v / w, m * v, v / (v + w)
_UNIFORM_PRIORS, _BETA_ONE = (Flat(), Uniform(0, 1)), Beta(1, 1)
_AT_NULL = PointMass(NULL)
_between = cache(Distribution.between)


class Likelihood(NamedTuple):
    """A formula in `THETA`, which ranges over `space`. `values` has the data and the `NULL`.

    A formula that is not elementary comes with an `outline`, which is, and which falls no faster
    at the ends of the range. `masses` gives, for a prior, the intervals on which the model has its
    own formula for the integral of likelihood times prior.
    """

    formula: sp.Expr
    values: Values
    space: Interval = REAL_LINE
    outline: sp.Expr | None = None
    masses: Callable[[Distribution], dict[Interval, Evaluation]] | None = None

    @property
    def null(self) -> sp.Expr:
        return self.values[NULL]

    def at(self, point: PointMass | None, label: str) -> Evaluation:
        """The likelihood at a point, which by default is the null."""
        form, values = (_AT_NULL, {}) if point is None else in_symbols(point)
        formula = marginal_likelihood(self.formula, form, THETA)
        return Evaluation(formula, {**self.values, **values}, label)


class Posterior:
    """What the data say of θ under one prior. θ then lies in `region`.

    `description` is the prior as it was given, and `prior_on` what it is on, where that is not θ.
    """

    description: Distribution | str
    prior_on = ""
    proper_means = "proper"

    def __init__(self, likelihood: Likelihood, prior: Distribution) -> None:
        self.likelihood, self.description = likelihood, prior
        is_elementary = likelihood.outline is None
        plan = _plan(likelihood.formula if is_elementary else None, likelihood.space, prior)
        self.prior, self.proper, self.region, self._form, values, named, conditions = plan
        self._values = values = {**likelihood.values, **values}
        self._masses = likelihood.masses(self.prior) if likelihood.masses else {}
        self._whole = self._masses.get(self.region) if self._masses else None
        is_named = all(Evaluation(each, values).is_positive() for each in conditions)
        self._named = named if is_named else None
        if not (self.proper or self._named):
            self._require_finite_mass()

    @property
    def is_cut(self) -> bool:
        return self.proper and self.region != self.prior.support

    def side(self, above: bool) -> Evaluation:
        """The probability that θ lies above the null, or below it."""
        null, (low, high) = self.likelihood.null, self.region
        label = "posterior mass above θ₀" if above else "posterior mass below θ₀"
        if not (less(low, null) and less(null, high)):
            return Evaluation(sp.Integer(int(above == less(null, high))), {}, label)
        if (tail := self._named_tail(NULL, above)) is not None:
            return Evaluation(tail, self._values, label)
        part, rest = ((null, high), (low, null)) if above else ((low, null), (null, high))
        if self._whole:
            return Evaluation(_RATIO, {v: self._mass(part), w: self._whole}, label)
        return Evaluation(_PORTION, {v: self._mass(part), w: self._mass(rest)}, label)

    def beyond(self, point: arb, above: bool) -> Evaluation:
        """The same for any exact point inside the region."""
        if (tail := self._named_tail(c, above)) is not None:
            return Evaluation(tail, self._values | {c: point})
        self.side(above)  # The masses on each side of the null are what the others start from.
        whole = self._mass(self.region)
        return Evaluation(_RATIO, {v: self._tail_mass(as_rational(point.fmpq()), above), w: whole})

    def _named_tail(self, point: sp.Symbol, above: bool) -> sp.Expr | None:
        if self._named is None or self.region != self._named.support:
            return None
        return _tail(self._named, point, above)

    def at_null(self, label: str) -> Evaluation:
        """The likelihood of the point null, on the scale of `marginal`."""
        return self.likelihood.at(None, label)

    def marginal(self, hypothesis: Sequence[Interval], label: str) -> Evaluation | None:
        """The likelihood averaged over the proper prior, cut to these intervals of θ.

        It is None where the prior gives them no weight.
        """
        parts = [part for each in hypothesis if (part := overlap(each, self.region))]
        if not parts:
            return None
        if self._named is None:
            found = added([*map(self._mass, parts)])
        else:
            whole = self._evidence(self._named)
            found = Evaluation(whole, self._values, "likelihood averaged over the prior")
            if parts != [self._named.support]:
                share = added([*map(self._mass, parts)])
                found = Evaluation(_PRODUCT, {m: found, v: share}, "part of that average")
        if parts != [self.prior.support]:
            weights = [self._share(self._form, part, "prior mass") for part in parts]
            found = Evaluation(_RATIO, {v: found, w: added(weights)})
        return found.labelled(label)

    def _evidence(self, named: Distribution) -> sp.Expr:
        """The likelihood averaged over the whole prior, where the posterior has this name."""
        return _whole(self.likelihood.formula, self._form, named)

    def _mass(self, part: Interval) -> Evaluation:
        """The posterior mass of an interval, up to a factor that is the same for all."""
        if part not in self._masses:
            self._masses[part] = self._new_mass(*part)
        return self._masses[part]

    def _new_mass(self, low: sp.Expr, high: sp.Expr) -> Evaluation:
        if self._named is not None:
            return self._share(self._named, (low, high), "posterior mass")
        null = self.likelihood.null
        if (low, null) in self._masses and (null, high) in self._masses:
            return added([self._masses[low, null], self._masses[null, high]])
        return self._integral(self.likelihood.formula, low, high)

    def _tail_mass(self, edge: sp.Expr, above: bool) -> Evaluation:
        """A search for a quantile asks for many tails, each a short integral away from the last."""
        low, high = self.region
        part = (edge, high) if above else (low, edge)
        ends = [(b, a) if above else (a, b) for a, b in list(self._masses)]
        known = [near for far, near in ends if far == (high if above else low) and near.is_Rational]
        if self._named is None and known and part not in self._masses:
            near = min(known, key=lambda point: abs(point - edge))
            old, step = ((near, high), (edge, near)) if above else ((low, near), (near, edge))
            self._masses[part] = added([self._masses[old], self._new_mass(*step)])
        return self._mass(part)

    def _integral(self, likelihood: sp.Expr, low: sp.Expr, high: sp.Expr) -> Evaluation:
        ends = self._end(low, c), self._end(high, d)
        integral = _integral(likelihood, self._form, self.proper, *ends)
        label = "integral of likelihood times prior"
        return Evaluation(integral, self._values | {c: low, d: high}, label)

    def _end(self, value: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
        """How the end of an interval is written in a formula."""
        if value in (sp.S.Zero, sp.oo, sp.S.NegativeInfinity):
            return value
        return NULL if value == self.likelihood.null else symbol

    def _share(self, distribution: Distribution, part: Interval, label: str) -> Evaluation:
        values = self._values | {c: part[0], d: part[1]}
        ends = [
            natural
            if values.get(natural, natural) == value
            else NULL
            if value == self.likelihood.null
            else symbol
            for natural, value, symbol in zip(distribution.support, part, (c, d), strict=True)
        ]
        inner = ends[0] != distribution.support[0] and ends[1] != distribution.support[1]
        # Two tails that are both nearly 1 would cancel, where their opposites do not.
        from_above = (
            inner and Evaluation(_tail(distribution, ends[0], False), values).value(1) > 0.5
        )
        return Evaluation(_between(distribution, *ends, from_above), values, label)

    def _require_finite_mass(self) -> None:
        outline = self.likelihood.outline
        likelihood = self.likelihood.formula if outline is None else outline
        for end in self.region:
            margin = _margin(likelihood * self._form.kernel(THETA), end)
            if not Evaluation(margin, self._values).is_positive():
                raise InputError(
                    f"the posterior is improper: with these data and the prior {self.prior}, "
                    f"its mass near θ = {number_text(end)} is infinite"
                )


@lru_cache(maxsize=256)
def _plan(likelihood: sp.Expr | None, space: Interval, prior: Distribution) -> tuple[Any, ...]:
    """All that does not depend on the data.

    That is the prior under its conjugate name, whether it is proper, its range, its form in
    symbols with their values, and the posterior's name with what must be positive for it to hold.
    """
    if isinstance(prior, PointMass):
        raise InputError("no data can move a prior at one point; it can only be the point prior")
    named = _BETA_ONE if space == UNIT_INTERVAL and prior in _UNIFORM_PRIORS else prior
    region, proper = overlap(space, named.support), is_proper(named)
    if region is None:
        low, high = map(number_text, space)
        raise InputError(f"the prior {prior} gives no weight to θ between {low} and {high}")
    form, values = in_symbols(named)
    found = None if likelihood is None else _family(likelihood, form)
    if found is None or overlap(found.support, region) != region:
        return named, proper, region, form, values, None, ()
    is_conjugate = proper and found.support == named.support
    return named, proper, region, form, values, found, () if is_conjugate else found.conditions


def overlap(first: Interval, second: Interval) -> Interval | None:
    if first == second:
        return first
    low = second[0] if less(first[0], second[0]) else first[0]
    high = second[1] if less(second[1], first[1]) else first[1]
    return (low, high) if less(low, high) else None


def added(parts: Sequence[Evaluation]) -> Evaluation:
    return reduce(lambda first, second: Evaluation(_SUM, {v: first, w: second}, "sum"), parts)


@cache
def _family(likelihood: sp.Expr, prior: Distribution) -> Distribution | None:
    return recognise(likelihood * prior.kernel(THETA), THETA, None, scales(likelihood, prior))


@cache
def _whole(likelihood: sp.Expr, prior: Distribution, found: Distribution) -> sp.Expr:
    return total(likelihood * prior.density(THETA), found, THETA, scales(likelihood, prior))


@cache
def _tail(distribution: Distribution, point: sp.Expr, above: bool) -> sp.Expr:
    return distribution.sf(point) if above else distribution.cdf(point)


@cache
def _integral(
    likelihood: sp.Expr, prior: Distribution, proper: bool, low: sp.Expr, high: sp.Expr
) -> sp.Expr:
    weight = prior.density(THETA) if proper else prior.kernel(THETA)
    return sp.Integral(likelihood * weight, (THETA, low, high))


@cache
def _margin(kernel: sp.Expr, end: sp.Expr) -> sp.Expr:
    """An expression that is positive just where `kernel` has a finite integral near `end`.

    With t for the distance to the end, or for 1/|θ| at infinity, the kernel's integrand goes as a
    power of t, which t times its score reveals; or else it vanishes faster than any power.
    """
    t = sp.Dummy("t")
    theta = sp.sign(end) / t if end.is_infinite else end + t
    slope = score(kernel, THETA).xreplace({THETA: theta}) * theta.diff(t)
    top, bottom = sp.fraction(sp.cancel(t * slope))
    if bottom.xreplace({t: sp.S.Zero}) == 0:
        return sp.S.One
    return (top / bottom).xreplace({t: sp.S.Zero}) + (-1 if end.is_infinite else 1)
