"""A formula together with the numbers to put into it.

Nothing is ever substituted, since SymPy would try to write out a number such as (1/2)^(10^18). Each
formula is compiled once, and runs on balls. One evaluation may take others as its values, so a
whole analysis is a small tree of textbook formulas, which is also its worked example.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, TypeAlias

import sympy as sp
from flint import arb, ctx, fmpq
from mpmath import mpf

from lindley_sym.input_limits import EVALUATION_SECONDS
from lindley_sym.numerics.arithmetic import HALF, Unsure, Value, add, power
from lindley_sym.numerics.evaluate import compiled, read_value
from lindley_sym.numerics.program import Program, as_rational, time_limit
from lindley_sym.tails.precision import refine, target_bits, to_mpf, working_precision

# Each value is an exact number, a ball or another evaluation.
Values: TypeAlias = Mapping[sp.Symbol, Any]

# How far to look before a quantity that may be exactly zero is reported as a bound: 300 digits.
_ZERO_SEARCH_BITS = 1_000
_GUARD_BITS = 10
_ONE, _UNKNOWN = mpf(1), arb.nan()


@lru_cache(maxsize=1024)
def _program(formula: sp.Expr) -> Program:
    return compiled(formula).program


@lru_cache(maxsize=1024)
def _has_integral(formula: sp.Expr) -> bool:
    return bool(formula.has(sp.Integral))


class Evaluation:
    """`formula` at `values`. With a `label`, it is a line of the worked example."""

    # The last enclosure, the precision that it was found at, and the last precision sat out.
    _ball: Value = _UNKNOWN
    _bits: float = 0
    _spared = 0

    def __init__(self, formula: sp.Expr, values: Values, label: str = "") -> None:
        self.formula, self._given, self.label = formula, values, label

    @property
    def values(self) -> dict[sp.Symbol, Any]:
        """Those that the formula uses."""
        return {symbol: self._given[symbol] for symbol in _program(self.formula).variables}

    @property
    def _is_slow(self) -> bool:
        return _has_integral(self.formula)

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluation, (self.formula, self.values, self.label)

    def ball(self) -> Value:
        """An enclosure, which tightens as the working precision rises. NaN asks for more of it."""
        if self._bits < (bits := ctx.prec):
            if self._spared < self._bits and self._is_slow:
                # An integral sits out one rise in precision: the bits were probably lost elsewhere.
                self._bits = self._spared = bits
            else:
                self._ball = self._compute()
                self._bits = math.inf if type(self._ball) is fmpq else bits
        return self._ball

    def _compute(self) -> Value:
        formula, given = self.formula, self._given
        try:
            if formula.is_Symbol:
                return _argument(given[formula])
            program = _program(formula)
            return program([_argument(given[symbol]) for symbol in program.variables])[0]
        except Unsure:
            return _UNKNOWN

    def tight(self, digits: int) -> arb:
        """A ball that fixes this many digits."""
        target = target_bits(digits)
        if type(self._ball) is arb and self._ball.rel_accuracy_bits() >= target:
            return self._ball
        # The clock starts once this thread has the arithmetic to itself.
        with working_precision(target + _GUARD_BITS), time_limit(EVALUATION_SECONDS):
            ball = arb(self.ball())
            is_tight = ball.rel_accuracy_bits() >= target and ball.is_finite()
            return ball if is_tight else refine(lambda: arb(self.ball()), digits)

    def value(self, digits: int) -> mpf:
        return to_mpf(self.tight(digits))

    def probability(self, digits: int) -> mpf:
        """The value, whose last bit is never allowed to take it past 1."""
        ball = self.tight(digits)
        return to_mpf(ball) if ball.mid() < 1 else _ONE

    def is_positive(self) -> bool:
        if isinstance(given := self._given.get(self.formula), sp.Rational):
            return bool(given.p > 0)
        with working_precision(64):
            ball = self.ball()
        return bool(ball > 0 if ball > 0 or ball <= 0 else self.value(1) > 0)

    def value_or_bound(self, digits: int) -> tuple[mpf, mpf | None]:
        """The value; or, where no precision tells it from zero, zero and a bound on its size."""
        bounds = []

        def off_zero() -> arb:
            ball = arb(self.ball())
            if ball.is_zero() or not (ball.is_finite() and 0 in ball):
                return ball
            slow = any(part._is_slow or isinstance(part, Computed) for part in self.parts())
            if ctx.prec < 2 * target_bits(digits) + (0 if slow else _ZERO_SEARCH_BITS):
                return ball
            bounds.append(to_mpf(ball.abs_upper()))
            return arb(0)

        with working_precision(64), time_limit(EVALUATION_SECONDS):
            return to_mpf(refine(off_zero, digits)), bounds[0] if bounds else None

    def parts(self) -> Iterator["Evaluation"]:
        """The evaluations that this one rests on, and last this one."""
        for value in self.values.values():
            if isinstance(value, Evaluation):
                yield from value.parts()
        yield self

    def at(self, symbol: sp.Symbol, value: "sp.Expr | Value") -> "Evaluation":
        """The same tree of formulas, with another value for one symbol throughout."""
        changed = {
            name: moved
            for name, old in self.values.items()
            if (moved := value if name == symbol else _at(old, symbol, value)) is not old
        }
        return Evaluation(self.formula, self.values | changed, self.label) if changed else self

    def labelled(self, label: str) -> "Evaluation":
        self.label = label
        return self


def _argument(value: Any) -> Value:
    if isinstance(value, sp.Rational):
        return fmpq(value.p) if value.q == 1 else fmpq(value.p, value.q)
    # A standard error is often the root of a fraction, which is not worth compiling.
    if type(value) is sp.Pow and value.exp is sp.S.Half and value.base.is_Rational:
        return power(_argument(value.base), HALF)
    found: Any = value.ball() if isinstance(value, Evaluation) else read_value(value, "a value")
    if isinstance(found, arb) and found.is_nan():
        raise Unsure
    return found() if callable(found) else found


def _at(part: "sp.Expr | Evaluation", symbol: sp.Symbol, value: "sp.Expr | Value") -> Any:
    return part.at(symbol, value) if isinstance(part, Evaluation) else part


class Computed(Evaluation):
    """A number that no one formula gives, such as a long sum, a root or an entry of a matrix.

    `compute` encloses it at the working precision.
    """

    def __init__(self, compute: Callable[[], Value], label: str = "") -> None:
        super().__init__(sp.S.Zero, {}, label)
        self._enclose = compute

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has only the digits that have been found."""
        found = as_rational(arb(self._ball).mid().fmpq())
        return Computed, (partial(_argument, found), self.label)

    def _compute(self) -> Value:
        return self._enclose()


def total(parts: Sequence[Evaluation]) -> Evaluation:
    """The sum of a long list, which needs no symbol for each part."""
    return Computed(lambda: add(*(part.ball() for part in parts)))


def ball_of(value: "sp.Expr | Evaluation") -> arb:
    """An exact number or an evaluation, at the working precision."""
    try:
        return arb(_argument(value))
    except Unsure:
        return _UNKNOWN
