"""Asymptotic series with proved remainders, in one variable X that grows without bound.

A *monomial* is exp(Σ pᵢ sᵢ), where each exponent pᵢ is free of X and each *scale* sᵢ tends to
infinity. A scale is a large monomial, or an integer k for the k-fold logarithm of X. So X itself
is {1: 1}, log X is {2: 1}, and e^X is {X: 1}.

A series is a sum of coefficients times monomials, plus O(m) for each monomial m in `errors`.
Unlike a formal power series it never drops its remainder, so what it says of a limit is proved.
A quantity that is only known to tend to 0 is O(1/ω), where log ω is the scale `_SLOWEST`: any
finite set of such quantities has a bound of that form, however slowly they fall.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product
from math import factorial
from typing import TypeAlias

from flint import fmpq

from lindley_sym.kernel.claims import Unshown
from lindley_sym.kernel.deciders.ratios import Ratio
from lindley_sym.kernel.deciders.signs.prover import SignProver
from lindley_sym.kernel.deciders.signs.sets import ANY, NEGATIVE, POSITIVE, ZERO, Signs
from lindley_sym.symbolic.claims import Claim, Rejected

Scale: TypeAlias = "int | Monomial"
Monomial: TypeAlias = frozenset[tuple[Scale, Ratio]]
UNIT: Monomial = frozenset()
_SLOWEST = 10**6


class Imprecise(Rejected):
    """The remainder hides the answer; more terms may show it."""


@dataclass(frozen=True)
class Series:
    terms: dict[Monomial, Ratio]
    errors: frozenset[Monomial] = frozenset()

    @property
    def monomials(self) -> list[Monomial]:
        return [*self.terms, *self.errors]


def _product(*factors: tuple[Monomial, Ratio | int]) -> Monomial:
    """Multiply monomials, each raised to a power."""
    exponents: dict[Scale, Ratio] = {}
    for monomial, power in factors:
        for scale, exponent in monomial:
            part = exponent * power
            exponents[scale] = part + exponents[scale] if scale in exponents else part
    return frozenset(pair for pair in exponents.items() if not pair[1].is_zero)


def _collected(terms: Iterable[tuple[Monomial, Ratio]], errors: frozenset[Monomial]) -> Series:
    total: dict[Monomial, Ratio] = {}
    for monomial, weight in terms:
        total[monomial] = weight + total[monomial] if monomial in total else weight.renewed()
    return Series({m: c for m, c in total.items() if not c.is_zero}, errors)


class SeriesArithmetic:
    """Operations on series, each keeping `order` terms of the Taylor expansions that it needs."""

    def __init__(self, prover: SignProver, order: int) -> None:
        self.prover, self.order = prover, order
        self.one = prover.number(1)
        self.variable = Series({self._as_monomial(0): self.one})
        self.vanishing = Series({}, frozenset({frozenset({(_SLOWEST, -self.one)})}))
        self.growth = cache(self._growth)
        self._times = cache(lambda a, b: _product((a, 1), (b, 1)))
        self._compare = cache(lambda a, b: self.growth(_product((a, 1), (b, -1))))

    def _as_monomial(self, scale: Scale) -> Monomial:
        return frozenset({(scale + 1, self.one)}) if isinstance(scale, int) else scale

    def _outgrows(self, scale: Scale, other: Scale) -> bool:
        if scale == other or _SLOWEST in (scale, other):
            return scale != _SLOWEST and other == _SLOWEST
        if isinstance(scale, int) and isinstance(other, int):
            return scale < other
        return self._compare(self._as_monomial(scale), self._as_monomial(other)) == POSITIVE

    def _growth(self, monomial: Monomial) -> Signs:
        """1 if the monomial tends to ∞, −1 if to 0, and 0 if it is 1."""
        if not monomial:
            return ZERO
        top = [(s, p) for s, p in monomial if not any(self._outgrows(o, s) for o, _ in monomial)]
        signs = ZERO.union(*(self.prover.sign(p) for _, p in top)) - ZERO
        if len(signs) > 1:
            return ANY
        certain = [s for s, p in top if 0 not in self.prover.sign(p)]
        if not certain:
            return signs | self.growth(monomial.difference(top)) if len(top) == 1 else ANY
        others = (s for s, _ in monomial.difference(top))
        return signs if all(any(self._outgrows(c, s) for c in certain) for s in others) else ANY

    def constant(self, value: Ratio | int | fmpq) -> Series:
        return _collected([(UNIT, self.one * value)], frozenset())

    def _largest(self, errors: Iterable[Monomial]) -> frozenset[Monomial]:
        kept: list[Monomial] = []
        for error in set(errors):
            if not any(1 not in self._compare(error, other) for other in kept):
                kept = [other for other in kept if 1 in self._compare(other, error)] + [error]
        return frozenset(kept)

    def _shows(self, monomial: Monomial, errors: frozenset[Monomial]) -> bool:
        """Whether a term may be larger than the remainder."""
        return all(1 in self._compare(monomial, error) for error in errors)

    def add(self, *parts: Series) -> Series:
        errors = self._largest(error for part in parts for error in part.errors)
        terms = (term for part in parts for term in part.terms.items())
        return _collected(((m, c) for m, c in terms if self._shows(m, errors)), errors)

    def scale(self, series: Series, factor: Ratio | int | fmpq) -> Series:
        return self.multiply(series, self.constant(factor))

    def multiply(self, a: Series, b: Series) -> Series:
        spoilt = [*product(a.errors, b.monomials), *product(a.terms, b.errors)]
        errors = self._largest(self._times(m, n) for m, n in spoilt)
        pairs = product(a.terms.items(), b.terms.items())
        terms = ((self._times(m, n), c, d) for (m, c), (n, d) in pairs)
        return _collected(((m, c * d) for m, c, d in terms if self._shows(m, errors)), errors)

    def big_o(self, series: Series) -> Series:
        return Series({}, self._largest(series.monomials))

    def taylor(self, small: Series, coefficient: Callable[[int], Ratio | fmpq]) -> Series:
        """Σ coefficient(k) smallᵏ, for a function that is smooth at 0 and an argument → 0."""
        remainder = Series({}, self._largest(_product((m, self.order)) for m in small.monomials))
        total, power = self.add(remainder, self.constant(coefficient(0))), small
        for k in range(1, self.order if small.monomials else 0):
            total = self.add(total, self.scale(power, coefficient(k)))
            if k + 1 < self.order:
                power = self.multiply(self.add(power, remainder), small)
        return total

    def lead(self, series: Series) -> tuple[Ratio, Monomial, Series]:
        """Write a series as c m (1 + ε), where c is not 0 and ε → 0."""
        for monomial, coefficient in series.terms.items():
            others = Series({m: c for m, c in series.terms.items() if m != monomial}, series.errors)
            if all(self._compare(other, monomial) == NEGATIVE for other in others.monomials):
                if 0 in self.prover.sign(coefficient):
                    raise Unshown(Claim(coefficient.expr, "!="))
                inverse = Series({_product((monomial, -1)): coefficient**-1})
                return coefficient, monomial, self.multiply(others, inverse)
        raise (Imprecise if series.errors else Rejected)("cannot find a dominant term")

    def sign(self, series: Series) -> Signs:
        """The signs that the series can have for all large X."""
        return self.prover.sign(self.lead(series)[0]) if series.monomials else ZERO

    def require_positive(self, series: Series) -> None:
        if not self.sign(series) <= POSITIVE:
            raise Unshown(Claim(self.lead(series)[0].expr if series.terms else 0, ">"))

    def power(self, series: Series, exponent: Ratio) -> Series:
        whole = exponent.whole
        if whole is not None and 0 <= whole <= 12:
            return reduce(self.multiply, [series] * whole) if whole else self.constant(1)
        if whole is None:
            self.require_positive(series)
        coefficient, monomial, small = self.lead(series)

        def binomial(k: int) -> Ratio:
            return binomial(k - 1) * (exponent - (k - 1)) / k if k else self.one

        front = {_product((monomial, exponent)): self.prover.power(coefficient, exponent, POSITIVE)}
        return self.multiply(Series(front), self.taylor(small, binomial))

    def log(self, series: Series) -> Series:
        self.require_positive(series)
        coefficient, monomial, small = self.lead(series)
        return self.add(
            Series({self._as_monomial(scale): exponent for scale, exponent in monomial}),
            self.constant(self.prover.log(coefficient)),
            self.taylor(small, lambda k: fmpq(-((-1) ** k), k) if k else fmpq(0)),
        )

    def split(self, series: Series) -> tuple[dict[Monomial, Ratio], Ratio, Series]:
        """The terms that grow, the constant term, and the rest, which tends to 0."""
        if any(self.growth(error) != NEGATIVE for error in series.errors):
            raise Imprecise("the remainder does not tend to 0")
        for monomial in series.terms:
            if len(self.growth(monomial)) > 1:
                for _, exponent in monomial:
                    if len(self.prover.sign(exponent)) > 1:
                        raise Unshown(Claim(exponent.expr, ">"))
                raise Rejected("cannot tell whether a term grows or falls")
        large = {m: c for m, c in series.terms.items() if self.growth(m) == POSITIVE}
        small = {m: c for m, c in series.terms.items() if self.growth(m) == NEGATIVE}
        level = (c for m, c in series.terms.items() if self.growth(m) == ZERO)
        return large, sum(level, start=self.one * 0), Series(small, series.errors)

    def exp(self, series: Series) -> Series:
        large, constant, small = self.split(series)
        monomial = _product(*((frozenset({(self._as_scale(m), c)}), 1) for m, c in large.items()))
        front = Series({monomial: self.prover.exp(constant)})
        return self.multiply(front, self.taylor(small, lambda k: 1 / fmpq(factorial(k))))

    def _as_scale(self, monomial: Monomial) -> Scale:
        (scale, exponent), *rest = monomial
        is_logarithm = isinstance(scale, int) and scale > 1 and exponent == self.one and not rest
        return scale - 1 if is_logarithm else monomial  # type: ignore[operator]

    def divergence(self, series: Series) -> int:
        """1 or −1 if the series is shown to tend to that infinity, and otherwise 0."""
        for side in (1, -1):
            pushing = [
                m
                for m, c in series.terms.items()
                if self.growth(m) == POSITIVE and self.prover.sign(c) == {side}
            ]
            rest = [m for m in series.terms if m not in pushing] + list(series.errors)
            if pushing and all(any(self._compare(r, m) == NEGATIVE for m in pushing) for r in rest):
                return side
        return 0
