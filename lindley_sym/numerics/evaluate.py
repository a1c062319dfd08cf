"""Formulas to any number of right digits: ball arithmetic at rising precision.

A formula is evaluated exactly as typed, so x/x has no value at 0. `Undefined` says that there is
certainly no value; `Undecided`, that none could be certified.
"""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, ctx, fmpq
from mpmath import mpf

from lindley_sym.errors import InputError, Undecided
from lindley_sym.input_limits import EVALUATION_SECONDS
from lindley_sym.numerics.arithmetic import Unsure, Value
from lindley_sym.numerics.compiler import ClosedForm, compile_program, gap_of, in_order, using
from lindley_sym.numerics.convert import read_text, to_expression
from lindley_sym.numerics.exact.near_rational import without_cancellation
from lindley_sym.numerics.exact.zeros import with_exact_values
from lindley_sym.numerics.lists import (
    Data,
    common_length,
    is_list,
    length_variables,
    list_depths,
    read_list,
)
from lindley_sym.numerics.program import (
    OutOfTime,
    Unbounded,
    as_rational,
    check_time,
    has_infinity,
    time_limit,
)
from lindley_sym.numerics.symbols import Variable, own_assumptions, plain_variable
from lindley_sym.symbolic.claims import Claim, Rejected
from lindley_sym.symbolic.inspection import describe
from lindley_sym.symbolic.notation import Each, Element
from lindley_sym.symbolic.terms import INFINITIES, free, literally, nodes
from lindley_sym.symbolic.vocabulary import Undefined
from lindley_sym.syntax.names import Names, variable_name
from lindley_sym.tails.exact import read_digits, read_number
from lindley_sym.tails.precision import (
    describe_ball,
    refine,
    target_bits,
    to_mpf,
    working_precision,
)

__all__ = ["Evaluator", "Undefined", "compiled", "evaluate"]

# Keys are symbols or their names. Values are numbers of any usual type, or closed formulas.
Values = Mapping[Any, Any]
# Bits beyond twice the target: before an exact zero is suspected, and at most for quadrature.
_FIRST_REACH = 200
_QUADRATURE_REACH = 1_000
# These cost a plain formula almost nothing, and mostly save it a second attempt.
_SPARE_BITS = 42


def evaluate(
    formula: Any,
    digits: int = 15,
    values: Values | None = None,
    *,
    seconds: float = EVALUATION_SECONDS,
    closed_form: ClosedForm | None = None,
) -> mpf:
    """The value of a formula, right to within one unit in the last of `digits` digits.

    `closed_form` is asked about any integral, sum or limit that cannot be bounded numerically.
    """
    evaluator = compiled(formula, given=values)
    return evaluator(values, digits, seconds=seconds, closed_form=closed_form)[0]


def compiled(*formulas: Any, given: Values | None = None) -> "Evaluator":
    """One evaluator for several formulas, which computes their shared parts once. It is cached.

    Text is read in the light of what is `given`: `e` is a variable only if it has a value.
    """
    if given and any(isinstance(formula, str) for formula in formulas):
        names = tuple((name_of(key), is_list(value)) for key, value in given.items())
        formulas = tuple(_read_with_names(x, names) if isinstance(x, str) else x for x in formulas)
    is_hashable = all(isinstance(formula, str | sp.Basic) for formula in formulas)
    return _cached(*formulas) if is_hashable else Evaluator(*formulas)


@lru_cache(maxsize=512)
def _read_with_names(text: str, names: tuple[tuple[str, bool], ...]) -> sp.Expr:
    lists = {name: () for name, is_list in names if is_list}
    return read_text(text, Names({name for name, _ in names}, lists))


@lru_cache(maxsize=512, typed=True)
def _cached(*formulas: str | sp.Basic) -> "Evaluator":
    return Evaluator(*formulas)


class Constant:
    """A closed formula, as a call that gives its value at the current working precision."""

    def __init__(self, formula: Any, name: str = "it") -> None:
        evaluator = compiled(formula)
        if evaluator.variables:
            variable = evaluator.variables[0]
            raise InputError(f"{name} must be a number, but has the variable {variable}")
        self.expr, self._program = evaluator.exprs[0], evaluator.program

    def __call__(self) -> Value:
        return self._program([])[0]


class Evaluator:
    def __init__(self, *formulas: Any) -> None:
        self.exprs = tuple(to_expression(formula, as_typed=True) for formula in formulas)
        self.variables = tuple(in_order(frozenset().union(*map(free, self.exprs))))
        self.names = tuple(x.name for x in self.variables)
        self.conditions = Conditions(own_assumptions(*formulas))
        parts = [*nodes(sp.Tuple(*self.exprs))]
        heads = {*map(type, parts)}
        # Each list's number of indices, and the lists whose length a variable is by default.
        depths = list_depths(self.exprs, parts) if Element in heads else {}
        self.lists = {x.name: depth for x, depth in depths.items()}
        self.lengths = length_variables(parts) if self.lists else {}
        self.program = compile_program(self.exprs, self.variables)
        self._run: Callable[[Sequence[Any]], list[Value]] = self.program
        self._slow = sp.Integral in heads or (
            sp.Sum in heads and any(type(x) is sp.Sum and x.has(*INFINITIES) for x in parts)
        )

    def __call__(
        self,
        values: Values | None = None,
        digits: int = 15,
        *,
        seconds: float = EVALUATION_SECONDS,
        closed_form: ClosedForm | None = None,
    ) -> tuple[mpf, ...]:
        """Every formula's value, each right to `digits` digits."""
        with using(closed_form):
            return tuple(map(to_mpf, self.certify(self.read(values), digits, seconds)))

    def enclose(self, values: Values | None = None) -> list[Value]:
        """Rationals or balls, at the current working precision. NaN asks for more of it."""
        try:
            with time_limit(EVALUATION_SECONDS):
                return self._enclose(self.read(values))
        except Unsure:
            return [arb.nan()] * len(self.exprs)

    def certify(self, args: Sequence[Any], digits: int, seconds: float) -> list[arb]:
        """Tight balls, at the arguments that `read` returns."""
        target = target_bits(read_digits(digits))
        # The clock starts once this thread has the arithmetic to itself.
        with working_precision(target + _SPARE_BITS), time_limit(seconds):
            if not self._slow and (balls := self._first_attempt(args, target)):
                return balls
            ctx.prec = 2 * target
            try:
                return self._refine(args, digits, 2 * target + _FIRST_REACH)
            except (OutOfTime, Unbounded):
                raise
            except Undecided:
                last, args = self._with_rationals_shown(args)
            return last._refine(
                args, digits, 2 * target + _QUADRATURE_REACH if last._slow else None
            )

    def sign(self, args: Sequence[Any]) -> int | None:
        """That of its one formula."""
        with suppress(Unsure):
            if (sign := _sign(self._enclose(args)[0])) is not None:
                return sign
        return _sign(self.certify(args, 1, EVALUATION_SECONDS)[0])

    def read(self, values: Values | None) -> list[Any]:
        """The exact value of each variable in turn, which meets its symbol's assumptions."""
        given = {name_of(key): value for key, value in values.items()} if values else {}
        if self.lists:
            self.read_lists(given)
        return self.read_named(given)

    def read_named(self, given: Mapping[str, Any]) -> list[Any]:
        """The same, where the keys are names and the lists have been read."""
        try:
            args = [*map(read_value, map(given.__getitem__, self.names), self.names)]
        except KeyError:
            raise _without_values([name for name in self.names if name not in given]) from None
        if self.conditions.each:
            self.conditions.require(dict(zip(self.names, args, strict=True)))
        return args

    def read_lists(self, given: dict[str, Any]) -> None:
        """Make the lists in `given` exact, and add the lengths that it leaves out."""
        if missing := [name for name in self.lists if name not in given]:
            raise _without_values(missing)
        for name, depth in self.lists.items():
            given[name] = read_list(given[name], name, depth, read_value)
        for size, lists in self.lengths.items():
            if size not in given:
                given[size] = common_length(given[name] for name in lists)

    def _enclose(self, args: Sequence[Any]) -> list[Value]:
        if Constant in map(type, args):
            args = [x() if type(x) is Constant else x for x in args]
        if has_infinity(results := self._run(args)):
            raise Undefined("the value is infinite")
        return results

    def _first_attempt(self, args: Sequence[Any], target: int) -> list[arb] | None:
        """Most values need no more, and are spared the bookkeeping of refinement."""
        try:
            balls = [*map(arb, self._enclose(args))]
        except (OutOfTime, Unbounded):
            raise
        except (Unsure, Undecided):
            return None
        return balls if min(map(arb.rel_accuracy_bits, balls)) >= target else None

    def _refine(self, args: Sequence[Any], digits: int, max_bits: int | None) -> list[arb]:
        balls: list[arb] = []
        doubtful: sp.Expr | None = None
        took = 0.0

        def loosest() -> arb:
            nonlocal balls, doubtful, took
            # A step cannot be stopped, so an attempt that will not finish is not begun.
            nearly = balls and min(ball.rel_accuracy_bits() for ball in balls) > 0
            check_time(took if nearly else 4 * took)
            start = time.monotonic()
            ctx.prec += 0 if self._slow else 2 * _SPARE_BITS
            try:
                balls = [*map(arb, self._enclose(args))]
                return min(balls, key=arb.rel_accuracy_bits)
            except Unsure as error:
                doubtful = error.node
                return arb.nan()
            finally:
                took = time.monotonic() - start

        try:
            refine(loosest, digits, max_bits)
        except OutOfTime as error:
            if not balls:
                raise
            reached = describe_ball(min(balls, key=arb.rel_accuracy_bits))
            raise OutOfTime(f"{error}: {reached}") from None
        except Unbounded:
            raise
        except Undecided:
            if balls or doubtful is None:
                raise
            raise Undecided(f"could not show that {describe(doubtful)} is defined") from None
        return balls

    def _with_rationals_shown(self, args: Sequence[Any]) -> tuple["Evaluator", Sequence[Any]]:
        if any(type(arg) in (arb, Data) for arg in args):
            return self, args
        numbers = (arg.expr if type(arg) is Constant else as_rational(arg) for arg in args)
        values = dict(zip(self.variables, numbers, strict=True))
        try:
            closed = [literally(expr, values) for expr in self.exprs]
        except Rejected:
            return self, args
        last = Evaluator(*map(with_exact_values, closed))
        last._run = lambda _: [*map(without_cancellation, last.exprs)]
        return last, ()


class Condition(NamedTuple):
    """A claim, as the signs that its gap may have. It may be about each element of some `lists`."""

    claim: Claim
    gap: sp.Expr
    signs: frozenset[int]
    lists: list[str]

    def require(self, given: Mapping[str, Any]) -> None:
        gap = compiled(self.gap)
        fixed = dict(
            zip(gap.names, gap.read({**given, **dict.fromkeys(self.lists, 0)}), strict=True)
        )
        lists = (read_list(given[name], name, 1, read_value).numbers() for name in self.lists)
        rows = zip(*lists, strict=False) if self.lists else [()]
        points = ([*(fixed | dict(zip(self.lists, row, strict=True))).values()] for row in rows)
        with working_precision(64):
            if any(gap.sign(point) not in self.signs for point in points):
                raise InputError(f"the arguments are outside the assumption that {self.claim}")


class Conditions:
    """Claims that the arguments have to meet."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self.each = []
        for claim in claims:
            names = [side.base.name for side in claim.sides if type(side) is Each]
            plain = claim.with_each_side(lambda side: side.base if type(side) is Each else side)
            self.each.append(Condition(claim, *gap_of(plain), names))

    def require(self, given: Mapping[str, Any]) -> None:
        """One pass over all the gaps settles most of them. The rest are taken in turn."""
        gaps: Sequence[Value] = ()
        with working_precision(64), suppress(Unsure, Undecided, InputError):
            gaps = self._gaps._enclose(self._gaps.read_named(given))
        for condition, gap in zip_longest(self.each, gaps):
            if condition.lists or gap is None or _sign(gap) not in condition.signs:
                condition.require(given)

    @cached_property
    def _gaps(self) -> Evaluator:
        return compiled(*(sp.S.Zero if each.lists else each.gap for each in self.each))


def _sign(x: Value) -> int | None:
    return 0 if x == 0 else 1 if x > 0 else -1 if x < 0 else None


def _without_values(names: Sequence[str]) -> InputError:
    if len(names) > 1:
        return InputError(f"the variables {', '.join(names[:10])} have no values")
    return InputError(f"the variable {names[0]} has no value")


@lru_cache(maxsize=4096)
def name_of(variable: Any) -> str:
    if isinstance(variable, Variable):
        return str(plain_variable(variable).name)
    if not isinstance(variable, str):
        raise InputError(f"a variable is a symbol or a name, not {type(variable).__name__}")
    return variable_name(variable)


def read_value(value: Any, name: str) -> Value | Constant | Data:
    if type(value) in (fmpq, arb, Constant, Data):
        return value
    if isinstance(value, sp.Basic):
        return fmpq(value.p, value.q) if value.is_Rational else Constant(value, name)
    number = read_number(value, name)
    if number is None:
        return Constant(value, name)
    return arb(number) if isinstance(number, float) else number
