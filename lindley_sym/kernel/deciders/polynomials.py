"""FLINT's polynomials in numbered atoms, with one object for each value.

A proof meets the same few polynomials again and again. Since equal ones are one object, they are
hashable, and any pure function of them can be `remembered`. No verdict depends on what is.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import compress
from math import gcd, lcm, prod
from typing import Any, TypeAlias, TypeVar, cast
from weakref import WeakValueDictionary

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

Function = TypeVar("Function", bound=Callable[..., Any])
# The (atom, exponent) pairs of a product; the empty one is the constant term.
Monomial = tuple[tuple[int, int], ...]
Factors: TypeAlias = tuple[fmpq, tuple[tuple["Poly", int], ...]]

MAX_ATOMS = 64
_RING = fmpq_mpoly_ctx.get(("g", MAX_ATOMS), "lex")
_SHORT = 64
_MAX_FACTORISED_DEGREE = 100
_MAX_TERMS_REMEMBERED = 1_000_000
_MEMORIES: list[Any] = []


def remembered(function: Function) -> Function:
    _MEMORIES.append(memory := lru_cache(maxsize=1 << 15)(function))
    return cast(Function, memory)


class _LongKey:
    """Stands for a polynomial that would be slow to print. Too many empty the memories."""

    terms_seen = 0

    def __init__(self, raw: fmpq_mpoly) -> None:
        self.raw = raw
        _LongKey.terms_seen += len(raw)
        if _LongKey.terms_seen > _MAX_TERMS_REMEMBERED:
            _LongKey.terms_seen = 0
            for memory in _MEMORIES:
                memory.cache_clear()

    def __hash__(self) -> int:
        return len(self.raw)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _LongKey) and self.raw == other.raw


class Poly:
    """Made by arithmetic on `GENERATORS` and on a `constant`, and never changed."""

    def __init__(self, raw: fmpq_mpoly) -> None:
        self._raw, self.size = raw, len(raw)
        self.lead = raw.leading_coefficient() if raw else fmpq(0)
        # Its value, if it has no atom.
        self.number = self.lead if raw.is_constant() else None
        degrees = raw.degrees() if self.number is None else ()
        # The atoms that occur, in order, and the degree of each.
        self.atoms = tuple(compress(range(MAX_ATOMS), degrees))
        self.degrees = {index: int(degrees[index]) for index in self.atoms}

    def __len__(self) -> int:
        return self.size

    def __str__(self) -> str:
        return self._raw.str()

    @remembered
    def __add__(self, other: "Operand") -> "Poly":
        return self if other is NOUGHT else _unique(self._raw + _raw(other))

    @remembered
    def __mul__(self, other: "Operand") -> "Poly":
        if isinstance(other, Poly) and ONE in (self, other):
            return other if self is ONE else self
        return _unique(self._raw * _raw(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Poly":
        return self * -1

    def __sub__(self, other: "Operand") -> "Poly":
        return self + -other

    @remembered
    def __truediv__(self, divisor: "Operand") -> "Poly":
        return self if divisor is ONE else _unique(self._raw / _raw(divisor))

    @remembered
    def __divmod__(self, divisor: "Poly") -> tuple["Poly", "Poly"]:
        quotient, remainder = divmod(self._raw, divisor._raw)
        return _unique(quotient), _unique(remainder)

    @remembered
    def __pow__(self, exponent: int) -> "Poly":
        return _unique(self._raw**exponent)

    @remembered
    def gcd(self, other: "Poly") -> "Poly":
        if self.size and other.size and self.degrees.keys().isdisjoint(other.atoms):
            return ONE
        return _unique(self._raw.gcd(other._raw))

    @remembered
    def lcm(self, other: "Poly") -> "Poly":
        return self * other / self.gcd(other)

    @remembered
    def derivative(self, index: int) -> "Poly":
        return _unique(self._raw.derivative(index))

    @cached_property
    def total_degree(self) -> int:
        return int(self._raw.total_degree())

    @cached_property
    def terms(self) -> dict[Monomial, fmpq]:
        if self.size == 1:
            return {tuple(self.degrees.items()): self.lead}
        used = self.atoms
        return {tuple((i, int(e[i])) for i in used if e[i]): c for e, c in self._raw.terms()}

    @cached_property
    def summands(self) -> tuple["Poly", ...]:
        return tuple(_unique(_RING.from_dict({powers: c})) for powers, c in self._raw.terms())

    @cached_property
    def factors(self) -> Factors:
        """A constant, and powers of polynomials with coprime whole coefficients.

        They are irreducible, but for any of a degree at which that would take seconds to decide.
        """
        if self.size == 1:
            return self.lead, tuple((GENERATORS[i], power) for i, power in self.degrees.items())
        # ax + b is irreducible if a and b are coprime, which is far quicker to see.
        linear = next((index for index, degree in self.degrees.items() if degree == 1), None)
        if linear is not None and self._raw.gcd(self._raw.derivative(linear)).is_one():
            return self._unfactored()
        if self.total_degree <= _MAX_FACTORISED_DEGREE:
            content, factors = self._raw.factor()
            return content, tuple((_unique(factor), int(power)) for factor, power in factors)
        content, parts = self._raw.factor_squarefree()
        if len(parts) == 1 and parts[0][1] == 1:
            return self._unfactored()
        split = [(*_unique(part).factors, int(power)) for part, power in parts]
        content *= prod(weight**power for weight, _, power in split)
        return content, tuple((f, m * power) for _, found, power in split for f, m in found)

    def _unfactored(self) -> Factors:
        weights = self._raw.coeffs()
        content = fmpq(gcd(*(int(c.p) for c in weights)), lcm(*(int(c.q) for c in weights)))
        content = content if self.lead > 0 else -content
        return content, ((self / constant(content), 1),)

    @remembered
    def coefficients(self, index: int) -> tuple["Poly", ...]:
        """As a polynomial in one atom, constant term first."""
        found, rest = [], self._raw
        while rest:
            rest, remainder = divmod(rest, GENERATORS[index]._raw)
            found.append(_unique(remainder))
        return tuple(found)


Operand: TypeAlias = Poly | int
_ALIVE: WeakValueDictionary[object, Poly] = WeakValueDictionary()


def _raw(operand: Operand) -> fmpq_mpoly | int:
    return operand._raw if isinstance(operand, Poly) else operand


def _unique(raw: fmpq_mpoly) -> Poly:
    key = raw.str() if len(raw) <= _SHORT else _LongKey(raw)
    if (found := _ALIVE.get(key)) is None:
        found = _ALIVE[key] = Poly(raw)
    return found


def constant(value: int | fmpq) -> Poly:
    # A fraction is several times slower to hash than its two parts.
    return _constant(value.numerator, value.denominator)


@remembered
def _constant(top: int | fmpz, bottom: int | fmpz) -> Poly:
    return _unique(_RING.constant(fmpq(top, bottom)))


ONE, NOUGHT = constant(1), constant(0)
GENERATORS = tuple(map(_unique, _RING.gens()))
