"""Expressions as a list of steps over registers, with each shared part computed once.

One program runs on several kinds of number: real balls, complex balls, and expansions at infinity.
A step uses the real operation unless one of its arguments is of the other kind.
"""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from itertools import repeat
from operator import itemgetter
from typing import Any, NamedTuple, NoReturn

import sympy as sp
from flint import acb, arb, ctx, fmpq

from lindley_sym.errors import InputError, Undecided
from lindley_sym.numerics.arithmetic import REAL, TooLarge, Unsure, Value, is_infinite, reciprocal
from lindley_sym.symbolic.functions import TAILS, ReducedTail
from lindley_sym.symbolic.inspection import describe
from lindley_sym.symbolic.notation import Limit, Named
from lindley_sym.symbolic.terms import BINDERS, RANGES
from lindley_sym.symbolic.vocabulary import Special, Undefined

_DEADLINE: ContextVar[float] = ContextVar("deadline", default=math.inf)
_BALLS = (arb, acb)
_EXTENDED = (sp.Add, sp.Mul, sp.Min, sp.Max)
_SATURATING = (sp.exp, sp.atan, sp.erf, *TAILS, *ReducedTail.__subclasses__())
_TAKE_INFINITY = (*_EXTENDED, *_SATURATING, *RANGES, Limit)


class OutOfTime(Undecided):
    """The time allowed for an evaluation has passed."""


class Unbounded(Undecided):
    """An integral, a sum or a limit is beyond the methods here, at any precision."""


class time_limit:
    """A context within which evaluation stops after so many seconds, or at an earlier limit."""

    __slots__ = ("_seconds", "_token")

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def __enter__(self) -> None:
        earlier, deadline = _DEADLINE.get(), time.monotonic() + self._seconds
        self._token = _DEADLINE.set(deadline if deadline < earlier else earlier)

    def __exit__(self, *_: object) -> None:
        _DEADLINE.reset(self._token)


def time_left() -> float:
    return _DEADLINE.get() - time.monotonic()


def check_time(needed: float = 0) -> None:
    if time.monotonic() + needed > _DEADLINE.get():
        raise OutOfTime("the value could not be certified within the time limit")


class Kind:
    """A type of number other than the real one, and the operations on it."""

    def __init__(self, type: type, operations: Mapping[Any, Any]) -> None:
        self.type, self.operations = type, operations

    def operation(self, real: Callable[..., Any], node: sp.Expr) -> Callable[..., Any]:
        """A step that the compiler has bound takes every kind of number itself."""
        head = type(node)
        if head in REAL and head not in self.operations:
            raise Undecided(f"{head.__name__} cannot be integrated, differentiated or expanded")
        if getattr(real, "takes_kind", False):
            return partial(real, kind=self)
        return self.operations.get(Special if isinstance(node, Special) else head, real)


class Step(NamedTuple):
    operation: Callable[..., Any]
    sources: tuple[int, ...]
    target: int
    node: sp.Expr
    # What takes its arguments from the registers, and its operation for each kind that it has met.
    fetch: Callable[[list[Any]], Sequence[Any]]
    by_kind: dict[Kind, Callable[..., Any]]


def _step(operation: Callable[..., Any], sources: tuple[int, ...], to: int, node: sp.Expr) -> Step:
    # Of a single index, itemgetter would give the item and not a sequence.
    first = sources[0] if sources else 0
    keys = sources if len(sources) > 1 else [slice(first, first + len(sources))]
    return Step(operation, sources, to, node, itemgetter(*keys), {})


# Given a node that is not a plain function of its arguments: its operation, and what that takes.
Binder = Callable[[sp.Expr], tuple[Callable[..., Any], Sequence[sp.Expr]]]


def _refuse(node: sp.Expr) -> NoReturn:
    raise InputError(f"{type(node).__name__} cannot be used here")


def constant(number: sp.Expr) -> Value:
    return fmpq(number.p, number.q) if number.is_Rational else arb(float(number))


def as_rational(x: fmpq) -> sp.Rational:
    return sp.Rational.from_coprime_ints(int(x.p), int(x.q))


class Program:
    def __init__(
        self, exprs: Iterable[sp.Expr], variables: Sequence[sp.Symbol], bind: Binder = _refuse
    ) -> None:
        self.exprs = tuple(exprs)
        self.variables = tuple(variables)
        self.steps: list[Step] = []
        self.bind = bind
        self._constants: list[Any] = []
        self._slots: dict[sp.Expr, int] = {x: slot for slot, x in enumerate(self.variables)}
        self.results = [self._slot(expr) for expr in self.exprs]
        self.has_infinity = any(map(is_infinite, self._constants))
        # What depends on no variable is kept from one call to the next at the same precision.
        self._known: tuple[int, list[Any]] = 0, []
        # A binder may stop at the clock, or ask for a closed form, so its value is never kept.
        slow = (step.target for step in self.steps if isinstance(step.node, BINDERS))
        self._fixed, self._varying = self.split({*range(len(self.variables)), *slow})

    def split(self, moving: set[int]) -> tuple[list[Step], list[Step]]:
        """The steps that do not depend on these registers, and those that do."""
        fixed, varying = [], []
        for step in self.steps:
            if step.target in moving or not moving.isdisjoint(step.sources):
                varying.append(step)
                moving.add(step.target)
            else:
                fixed.append(step)
        return fixed, varying

    def _slot(self, node: sp.Expr) -> int:
        if isinstance(node, Named):
            return self._slot(node.body)
        if node in self._slots:
            return self._slots[node]
        if node.is_Symbol:
            raise InputError(f"the variable {node} has no value")
        if node.is_Number:
            return self._register(node, constant(node))
        head = type(node) if node.args else node
        operation, parts = (REAL[head], node.args) if head in REAL else self.bind(node)
        if head is sp.Pow and node.exp is sp.S.NegativeOne:
            operation = reciprocal
        sources = tuple(map(self._slot, parts))
        self.steps.append(_step(operation, sources, self._register(node, None), node))
        return self.steps[-1].target

    def _register(self, node: sp.Expr, value: Value | None) -> int:
        self._slots[node] = len(self.variables) + len(self._constants)
        self._constants.append(value)
        return self._slots[node]

    def registers(self, values: Sequence[Any]) -> list[Any]:
        return [*values, *self._constants]

    def __call__(self, values: Sequence[Any], kind: Kind | None = None) -> list[Any]:
        """The results at the current working precision."""
        bits, known = self._known
        if bits != ctx.prec:
            known = self.registers([None] * len(self.variables))
            run(self._fixed, known, None, self.has_infinity)
            del known[: len(self.variables)]
            self._known = ctx.prec, known
        registers = [*values, *known]
        run(self._varying, registers, kind, self.has_infinity or has_infinity(values))
        return [*map(registers.__getitem__, self.results)]


def has_infinity(values: Sequence[Any]) -> bool:
    return arb in map(type, values) and any(map(is_infinite, values))


def run(steps: Sequence[Step], registers: list[Any], kind: Kind | None, infinite: bool) -> None:
    """Perform the steps. A slow one cannot be stopped, so the clock is read before each."""
    deadline, clock = _DEADLINE.get(), time.monotonic
    for operation, _, target, node, fetch, by_kind in steps:
        if clock() > deadline:
            check_time()
        args = fetch(registers)
        if kind and kind.type in map(type, args):
            if kind not in by_kind:
                by_kind[kind] = kind.operation(operation, node)
            operation = by_kind[kind]
        try:
            if infinite and has_infinity(args):
                result = _at_infinity(operation, type(node), args)
            elif type(result := operation(*args)) in _BALLS and not result.is_finite():
                raise Unsure
        except (Undefined, TooLarge) as error:
            raise _located(error, node) from None
        except Unsure as error:
            error.node = node
            raise
        registers[target] = result


def value_at(node: sp.Expr, args: Sequence[Value]) -> Value:
    """The function at the head of `node`, at these values of its arguments."""
    registers = [*args, None]
    step = _step(REAL[type(node)], tuple(range(len(args))), -1, node)
    run([step], registers, None, has_infinity(args))
    return registers[-1]


def _at_infinity(operation: Callable[..., Any], head: type, args: Sequence[Any]) -> Any:
    if head not in _TAKE_INFINITY:
        raise Undefined("oo is not a number")
    result = operation(*args)
    if not is_infinite(result) or (head in _EXTENDED and result.is_exact() and not result.is_nan()):
        return result
    if head in _EXTENDED and result.is_nan() and all(x == 0 or x != 0 for x in args):
        raise Undefined("oo is not a number")
    raise Unsure


def _located(error: InputError, node: sp.Expr) -> InputError:
    if getattr(error, "__notes__", None):
        return error
    verdict = "undefined" if isinstance(error, Undefined) else "too large"
    located = type(error)(f"{describe(node)} is {verdict}: {error}")
    located.add_note("in a formula")
    return located


class Curve:
    """A program as a function of its first variable, or two. What is constant is computed once."""

    def __init__(self, program: Program, others: Sequence[Any], kind: Kind | None = None) -> None:
        self.program, self.others, self.kind = program, others, kind
        self.moving = program.variables[: len(program.variables) - len(others)]
        self.registers = program.registers([*[None] * len(self.moving), *others])
        fixed, self.steps = program.split(set(range(len(self.moving))))
        run(fixed, self.registers, kind, has_infinity(self.registers))
        self._infinite = has_infinity(self.registers)

    def sibling(self, expr: sp.Expr) -> "Curve":
        """Another formula in the same variables, at the same values."""
        program = Program([expr], self.program.variables, self.program.bind)
        return Curve(program, self.others, self.kind)

    def __call__(self, *point: Any, kind: Kind | None = None) -> Any:
        registers = self.registers.copy()
        registers[: len(point)] = point
        run(self.steps, registers, kind or self.kind, self._infinite)
        return registers[self.program.results[0]]

    def over(self, points: list[Any]) -> list[Any]:
        """Its values at many points. Each step is taken for all at once, which is quicker."""
        if self.kind or self._infinite:
            return [*map(self, points)]
        values = self(points, kind=_COLUMNS)
        return values if type(values) is list else [values] * len(points)


class _Columns(Kind):
    """Lists of real numbers, element by element."""

    def operation(self, real: Callable[..., Any], node: sp.Expr) -> Callable[..., Any]:
        def on_each(*args: Any) -> list[Any]:
            column = [*map(real, *(x if type(x) is list else repeat(x) for x in args))]
            if has_infinity(column):
                raise Unsure
            return column

        return on_each


_COLUMNS = _Columns(list, {})
