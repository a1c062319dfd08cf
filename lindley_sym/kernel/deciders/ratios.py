"""Exact arithmetic on ratios of polynomials in *atoms*, which stand for real numbers.

One invariant makes it sound: at every point under the assumptions, each atom has a value and no
denominator is 0. So a ratio whose numerator is the zero polynomial is 0 at every such point.
Callers keep the invariant by dividing only by what they know is not 0.
"""

from collections.abc import Callable
from functools import cached_property
from math import comb
from typing import Any, NamedTuple, TypeAlias

import sympy as sp
from flint import fmpq

from lindley_sym.kernel.deciders.polynomials import (
    GENERATORS,
    MAX_ATOMS,
    NOUGHT,
    ONE,
    Poly,
    constant,
    remembered,
)
from lindley_sym.symbolic.claims import Rejected

# A numerator and a denominator.
Pair: TypeAlias = tuple[Poly, Poly]
_MAX_TERMS = 200_000
# Beyond this, a gcd takes seconds, and far beyond it FLINT aborts the process.
_MAX_DEGREE = 5_000
_MAX_BITS = 10**7


class _Rules:
    """For some atoms, a degree and the value of that power. Each `_with_rule` makes one, once."""

    def __init__(self, powers: dict[int, tuple[int, Pair]]) -> None:
        self.powers = powers


_NO_RULES = _Rules({})


@remembered
def _with_rule(rules: _Rules, index: int, degree: int, value: Pair) -> _Rules:
    return _Rules({**rules.powers, index: (degree, value)})


@remembered
def _reduced(rules: _Rules, top: Poly, bottom: Poly) -> Pair:
    """In lowest terms, with every rule applied."""
    if bottom is NOUGHT:
        raise Rejected("division by zero")
    size = top.size + bottom.size
    if size > _MAX_TERMS or (size > 2 and max(top.total_degree, bottom.total_degree) > _MAX_DEGREE):
        raise Rejected("the expression is too large to expand")
    for part in (top, bottom):
        for index, (degree, _) in rules.powers.items():
            if part.degrees.get(index, 0) >= degree:
                above, below = _rewritten(rules, top, index), _rewritten(rules, bottom, index)
                return _product(rules, above, below[::-1])
    if bottom.number is None and (common := top.gcd(bottom)) is not ONE:
        top, bottom = top / common, bottom / common
    if bottom.lead == 1:
        return top, bottom
    return top / (lead := constant(bottom.lead)), bottom / lead


@remembered
def _rewritten(rules: _Rules, poly: Poly, index: int) -> Pair:
    degree, value = rules.powers[index]
    total, power = (NOUGHT, ONE), (ONE, ONE)
    while poly:
        poly, remainder = divmod(poly, GENERATORS[index] ** degree)
        total = _sum(rules, total, _product(rules, _reduced(rules, remainder, ONE), power))
        power = _product(rules, power, value) if poly else power
    return total


@remembered
def _sum(rules: _Rules, first: Pair, second: Pair) -> Pair:
    (a, b), (c, d) = first, second
    if b is d:
        return _reduced(rules, a + c, b)
    common = b.gcd(d)
    return _reduced(rules, a * (d / common) + c * (b / common), b * (d / common))


@remembered
def _product(rules: _Rules, first: Pair, second: Pair) -> Pair:
    (a, b), (c, d) = first, second
    if max(a.size * c.size, b.size * d.size) > 50 * _MAX_TERMS:
        raise Rejected("the expression is too large to expand")
    return _reduced(rules, a * c, b * d)


@remembered
def _power(rules: _Rules, base: Pair, exponent: int) -> Pair:
    (top, bottom), size = base[::-1] if exponent < 0 else base, abs(exponent)
    height = max(weight.height_bits() for weight in (*top.terms.values(), *bottom.terms.values()))
    if (
        size > 10**6
        or size * height > _MAX_BITS
        or comb(size + max(top.size, bottom.size) - 1, size) * size > 20 * _MAX_TERMS
    ):
        raise Rejected("the power is too large to expand")
    return _reduced(rules, top**size, bottom**size)


class Atom(NamedTuple):
    """`kind` applied to `args`; `write` guesses a term for it, from those of its arguments."""

    kind: Any
    args: tuple["Ratio", ...]
    write: Callable[..., sp.Expr]
    # All the variables on which its value can depend.
    variables: frozenset[sp.Symbol]


class _Ratios(dict[Pair, "Ratio"]):
    """A field's one object for each ratio."""

    def __init__(self, field: "Field") -> None:
        self.field = field

    def __missing__(self, pair: Pair) -> "Ratio":
        made = self[pair] = Ratio(self.field, pair)
        return made


class Field:
    """The atoms met so far, and the rules `atom ** degree = value` that relate them."""

    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self.atoms_of_kind: dict[Any, list[int]] = {}
        self._rules = _NO_RULES
        self._ratios = _Ratios(self)

    @property
    def rules(self) -> dict[int, tuple[int, Pair]]:
        return self._rules.powers

    def relate(self, index: int, degree: int, value: "Ratio") -> None:
        self._rules = _with_rule(self._rules, index, degree, value.pair)

    def new_atom(
        self,
        kind: Any,
        args: tuple["Ratio", ...],
        write: Callable[..., Any],
        mentions: frozenset[sp.Symbol] = frozenset(),
        binds: sp.Symbol | None = None,
    ) -> "Ratio":
        """The atom depends on what it `mentions` and on its arguments, but for what it `binds`."""
        if len(self.atoms) == MAX_ATOMS:
            raise Rejected(f"the step involves more than {MAX_ATOMS} distinct quantities")
        variables = mentions.union(*[arg.variables for arg in args]) - {binds} if args else mentions
        self.atoms_of_kind.setdefault(kind, []).append(len(self.atoms))
        self.atoms.append(Atom(kind, args, write, variables))
        return self._ratios[GENERATORS[len(self.atoms) - 1], ONE]

    def number(self, value: int | fmpq) -> "Ratio":
        return self._ratios[constant(value), ONE]

    def ratio(self, top: Poly, bottom: Poly = ONE) -> "Ratio":
        """`top / bottom` in lowest terms, with every rule applied."""
        return self._ratios[_reduced(self._rules, top, bottom)]

    def write(self, poly: Poly) -> sp.Expr:
        content, factors = poly.factors
        return _rational(content) * sp.Mul(*(self._expand(f) ** m for f, m in factors))

    def _expand(self, poly: Poly) -> sp.Expr:
        used = {i: self.atoms[i] for i in poly.atoms}
        exprs = {i: atom.write(*(arg.expr for arg in atom.args)) for i, atom in used.items()}
        return sp.Add(
            *(
                sp.Mul(_rational(c), *(exprs[i] ** power for i, power in monomial))
                for monomial, c in poly.terms.items()
            )
        )


def _rational(value: fmpq) -> sp.Rational:
    return sp.Rational(int(value.p), int(value.q))


def _pair(operand: "Operand") -> Pair:
    return operand.pair if isinstance(operand, Ratio) else (constant(operand), ONE)


class Ratio:
    """A real quantity. `==` compares the written forms; `is_zero` of a difference decides more."""

    def __init__(self, field: Field, pair: Pair) -> None:
        self.field, self.pair = field, pair
        self.top, self.bottom = pair
        self.is_zero = self.top is NOUGHT
        self.constant = self.top.number if self.bottom is ONE else None

    def __add__(self, other: "Operand") -> "Ratio":
        return self.field._ratios[_sum(self.field._rules, self.pair, _pair(other))]

    def __mul__(self, other: "Operand") -> "Ratio":
        return self.field._ratios[_product(self.field._rules, self.pair, _pair(other))]

    def __truediv__(self, other: "Operand") -> "Ratio":
        return self.field._ratios[_product(self.field._rules, self.pair, _pair(other)[::-1])]

    def __pow__(self, exponent: int) -> "Ratio":
        return self.field._ratios[_power(self.field._rules, self.pair, exponent)]

    def __neg__(self) -> "Ratio":
        return self * -1

    def __sub__(self, other: "Operand") -> "Ratio":
        top, bottom = _pair(other)
        return self.field._ratios[_sum(self.field._rules, self.pair, (top * -1, bottom))]

    def __rsub__(self, other: "Operand") -> "Ratio":
        return -self + other

    @property
    def whole(self) -> int | None:
        value = self.constant
        return int(value.p) if value is not None and value.q == 1 else None

    @property
    def atom(self) -> int | None:
        """The index of the atom, if this is one."""
        return _INDEX.get(self.pair)

    @cached_property
    def variables(self) -> frozenset[sp.Symbol]:
        used = self.top.atoms + self.bottom.atoms
        return frozenset().union(*[self.field.atoms[index].variables for index in used])

    def renewed(self) -> "Ratio":
        """The same quantity, with the rules applied that have been found since it was made."""
        if (rules := self.field._rules) is _NO_RULES:
            return self
        return self.field._ratios[_reduced(rules, self.top, self.bottom)]

    def factors(self) -> tuple[fmpq, list[tuple["Ratio", int]]]:
        """A constant and powers of irreducible polynomials whose product is this ratio."""
        (above, tops), (below, bottoms) = self.top.factors, self.bottom.factors
        powers = [*tops, *[(f, -m) for f, m in bottoms]]
        return above / below, [(self.field.ratio(f), m) for f, m in powers]

    @cached_property
    def expr(self) -> sp.Expr:
        """A guess, since SymPy builds it: whoever relies on it must compare its normal form."""
        return self.field.write(self.top) / self.field.write(self.bottom)


Operand: TypeAlias = Ratio | int | fmpq
_INDEX = {(generator, ONE): index for index, generator in enumerate(GENERATORS)}
