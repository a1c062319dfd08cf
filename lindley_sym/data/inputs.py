"""The numbers that a user gives a model: read exactly, checked, and shown again."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from decimal import Context
from itertools import islice
from math import isqrt
from typing import Any

import sympy as sp
from flint import fmpq

from lindley_sym import errors
from lindley_sym.errors import InputError, Undecided
from lindley_sym.input_limits import MAX_COUNT, MAX_EXACT_DIGITS, MAX_TABLE_ROWS
from lindley_sym.numerics.convert import to_expression
from lindley_sym.numerics.evaluate import evaluate
from lindley_sym.numerics.program import as_rational
from lindley_sym.symbolic.literal import inert, negative
from lindley_sym.symbolic.terms import free
from lindley_sym.syntax.statements import split_list
from lindley_sym.tails.exact import read_number
from lindley_sym.tails.precision import format_digits

_LONGEST_SHOWN = 40
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:([,_'’\s])\d{3})(?:\1\d{3})*")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}\.000")


def number(value: Any, name: str, infinite: bool = False) -> sp.Expr:
    """A real number given as a number of any type, as text, or as a closed formula."""
    if value is None:
        raise InputError(f"{name} is missing")
    if isinstance(value, sp.Expr) and _is_root(value):
        return value
    plain: Any = read_number(value, name)
    if type(plain) is fmpq:
        if plain.height_bits() > MAX_EXACT_DIGITS * 3.33:
            raise InputError(f"{name} has more than the limit of {MAX_EXACT_DIGITS:,} digits")
        return as_rational(plain)
    with errors.at(name):
        exact = to_expression(value if plain is None else plain)
        if exact.is_Rational or (infinite and exact in (sp.oo, -sp.oo)):
            return exact
        if free(exact) or exact in (sp.oo, -sp.oo):
            raise InputError(f"{str(value)[:_LONGEST_SHOWN]!r} is not a finite number")
        evaluate(value, 1)
    return exact


def positive(value: Any, name: str, or_zero: bool = False) -> sp.Expr:
    exact = number(value, name)
    if less(exact, sp.S.Zero) if or_zero else not less(sp.S.Zero, exact):
        raise InputError(
            f"{name} must be {'0 or more' if or_zero else 'positive'}, not {number_text(exact)}"
        )
    return exact


def proportion(value: Any, name: str) -> sp.Expr:
    exact = number(value, name)
    if not (less(sp.S.Zero, exact) and less(exact, sp.S.One)):
        raise InputError(f"{name} must lie strictly between 0 and 1, not {number_text(exact)}")
    return exact


def read_null(null: Any) -> sp.Expr:
    """The null value of a parameter that may be any real number. By default it is 0."""
    return sp.S.Zero if null is None else number(null, "the null")


def ungrouped(amount: Any) -> Any:
    """An amount without the marks between its thousands, as in 28,298."""
    grouped = isinstance(amount, str) and _IN_THOUSANDS.fullmatch(amount.strip())
    return grouped[0].replace(grouped[1], "") if grouped else amount


def count(value: Any, name: str, least: int = 0) -> sp.Integer:
    if type(value) is int and least <= value <= MAX_COUNT:
        return sp.Integer(value)
    if isinstance(value, str) and _THOUSANDS_OR_DECIMALS.fullmatch(value):
        raise InputError(f"{name} may be {value[:-4]} or {value[:-4]}000: write it with no point")
    exact = number(ungrouped(value), name)
    if not exact.is_Integer or exact.p < least:
        raise InputError(
            f"{name} must be a whole number, {least} or more, not {number_text(exact)}"
        )
    if exact.p > MAX_COUNT:
        raise InputError(f"{name} is above the limit of {MAX_COUNT:.0e}")
    return exact


def root(variance: Any) -> sp.Expr:
    """An exact square root, in which SymPy does not spend time looking for square factors."""
    square = number(variance, "a variance")
    if square.is_Rational and all(isqrt(part) ** 2 == part for part in (square.p, square.q)):
        return sp.Rational(isqrt(square.p), isqrt(square.q))
    return inert(sp.Pow, square, sp.S.Half)


def signed_root(amount: sp.Expr, variance: sp.Expr) -> sp.Expr:
    """`amount` over the root of `variance`, as one exact root."""
    size = root(amount**2 / variance)
    return negative(size) if less(amount, sp.S.Zero) else size


def _is_root(value: sp.Expr) -> bool:
    """Whether this is what `root` gives, or its negative, and so is best left as it is."""
    if value.is_Mul and len(value.args) == 2 and value.args[0] is sp.S.NegativeOne:
        value = value.args[1]
    if not (value.is_Pow and value.exp is sp.S.Half and value.base.is_Rational):
        return False
    return bool(value.base.p > 0 and root(value.base) == value)


def pair(values: Any, name: str) -> tuple[Any, Any]:
    if values is None:
        raise InputError(f"{name} is missing")
    # A set has no order, and a mapping would give its keys.
    is_listed = type(values) in (tuple, list) or not isinstance(values, str | Set | Mapping)
    if not (is_listed and hasattr(values, "__len__") and len(values) == 2):
        raise InputError(f"{name} must be two values, in a list")
    first, second = values
    return first, second


def less(left: sp.Expr, right: sp.Expr) -> bool:
    """Whether one exact number, or infinity, is below another. The answer is certain."""
    if left.is_Rational and right.is_Rational:
        return bool(left.p * right.q < right.p * left.q)
    if left is sp.oo or right is sp.S.NegativeInfinity:
        return False
    if left is sp.S.NegativeInfinity or right is sp.oo:
        return True
    if left == right:
        return False
    try:
        return bool(evaluate(inert(sp.Add, right, negative(left)), 1) > 0)
    except Undecided:
        raise Undecided(f"could not tell {number_text(left)} from {number_text(right)}") from None


def number_text(exact: sp.Expr, exactly: bool = False) -> str:
    """A number as its user would write it: 1/2, 128.2, 1e-6, sqrt(2)/2. A long one is rounded."""
    if not exact.is_Rational:
        text = str(exact).replace("**", "^")
        # The root of a fraction or of a long integer came from the data.
        bases = [x.base for x in exact.atoms(sp.Pow) if x.base.is_Rational]
        is_worked_out = any(base.q > 1 or base.p > 99 for base in bases)
    elif exact.q > 1 and (exact.q > 4 or abs(exact.p) > exact.q) and _is_decimal(exact):
        text, is_worked_out = _decimal_text(exact), False
    else:
        text, is_worked_out = str(fmpq(exact.p, exact.q)), exact.q > 10**6
    if (is_worked_out or len(text) > _LONGEST_SHOWN) and exact.is_number and not exactly:
        return "≈" + format_digits(evaluate(exact, 6), 6)
    return text


def column_texts(items: Sequence[Any]) -> list[str]:
    """Exact numbers as `number_text` has them, but ½ is 0.5 among decimals; the rest as given."""
    texts = [number_text(x) if isinstance(x, sp.Expr) else str(x) for x in items]
    if not any("." in text for text in texts):
        return texts
    return [
        _decimal_text(x) if "/" in text and isinstance(x, sp.Rational) and _is_decimal(x) else text
        for x, text in zip(items, texts, strict=True)
    ]


def _is_decimal(exact: sp.Rational) -> bool:
    return bool(10 ** exact.q.bit_length() % exact.q == 0)


def _decimal_text(exact: sp.Rational) -> str:
    decimal = Context(exact.p.bit_length() + exact.q.bit_length()).divide(exact.p, exact.q)
    return format(decimal, "f" if decimal.adjusted() > -5 else "e")


def several(amount: sp.Expr | int, one: str, many: str = "") -> str:
    """An amount with its noun: 1 trial, 56,099 trials, 2.5 observations."""
    figures = f"{int(amount):,}" if isinstance(amount, int | sp.Integer) else number_text(amount)
    return f"{figures} {one if amount == 1 else many or one + 's'}"


def listing(names: Iterable[str], most: int = 5) -> str:
    """The first few, for a message."""
    shown = [repr(name[:40]) for name in islice(names, most + 1)]
    return ", ".join(shown[:most] + ["…"] * (len(shown) > most))


def left_out(missing: int) -> str:
    """What follows the size of a sample that had missing values."""
    return f" ({missing:,} missing)" if missing else ""


def listed(values: Any, name: str) -> list[Any]:
    """A list, from any collection or from text: `1, 2, 5`, or `0..7`, or `0, 0.5..3`.

    A range goes up in the step that leads into it. Otherwise it goes in ones, to its very end.
    """
    if not isinstance(values, str):
        items = islice(values, MAX_TABLE_ROWS + 1) if hasattr(values, "__iter__") else [values]
        return _within_limit(list(items), name)
    found: list[Any] = []
    for item in split_list(values):
        start, dots, stop = map(str.strip, item.partition(".."))
        if not dots:
            found.append(item)
            continue
        first, last = number(start, name), number(stop, name)
        step = first - number(found[-1], name) if found else sp.S.One
        steps = (last - first) / step if step.is_Rational and step else sp.S.NegativeOne
        if not steps.is_Rational or steps < 0:
            raise InputError(f"{name}: the range {item} never reaches its end")
        if not (found or steps.is_Integer):
            raise InputError(
                f"{name}: steps of 1 miss the end of {item}. Give the first two values to set the "
                "step, as in 0.1,0.2..0.9"
            )
        rows = _within_limit(range(min(int(steps) + 1, MAX_TABLE_ROWS + 1)), name)
        found = _within_limit([*found, start, *(first + k * step for k in rows[1:])], name)
    return _within_limit(found, name)


def _within_limit(items: Any, name: str) -> Any:
    if not items:
        raise InputError(f"{name} is empty")
    if len(items) > MAX_TABLE_ROWS:
        raise InputError(f"{name} has more than the limit of {MAX_TABLE_ROWS:,} values")
    return items
