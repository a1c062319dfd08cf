"""Numbers in are exact: 0.1 is one tenth, however it was typed."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpz
from mpmath import mpf

from lindley_sym.errors import InputError
from lindley_sym.input_limits import MAX_DIGITS, MAX_WRITTEN_EXPONENT

_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?)([0-9]+))?")
_QUOTIENT = re.compile(r"\+?(-?[0-9]+) */ *([0-9]+)")
_INFINITY = re.compile(r"([+-]?)(?:inf|infinity|oo|∞)", re.IGNORECASE)
_NAN = re.compile(r"[+-]?s?nan", re.IGNORECASE)


def read_number(value: Any, name: str = "the number") -> fmpq | float | None:
    """The exact value of a plain number. The only floats returned are the two infinities.

    A float means the decimal that it prints as, and an mpf its binary value. Text that is not a
    plain number, and a SymPy expression that is not rational, give None: they are formulas.
    """
    kind = type(value)
    if kind is int or kind is fmpz:
        return fmpq(value)
    if kind is fmpq:
        return value
    if kind is Fraction:
        return fmpq(*value.as_integer_ratio())
    if kind is mpf:
        return _read_binary(value, name)
    if kind is float and math.isfinite(value):
        if 1e-4 < abs(value) < 1e15:  # It prints with no exponent.
            whole, _, decimals = repr(value).partition(".")
            return fmpq(int(whole + decimals), 10 ** len(decimals))
        return fmpq(*Decimal(repr(value)).as_integer_ratio())
    if isinstance(value, str):
        return _read_text(value, name)
    if isinstance(value, float | Decimal):
        return _read_text(str(value), name)
    if isinstance(value, numbers.Rational) and kind is not bool:
        return fmpq(int(value.numerator), int(value.denominator))
    if hasattr(value, "free_symbols"):
        return _read_text(str(value), name) if getattr(value, "is_Number", False) else None
    if hasattr(value, "_mpf_"):
        return _read_binary(value, name)
    if isinstance(value, numbers.Real) and kind is not bool:
        return _read_text(str(value), name)
    if getattr(value, "ndim", None) == 0 and value.dtype.kind in "iuf":
        return read_number(value[()], name)
    raise InputError(f"{name} must be a real number, not {kind.__name__}")


def read_fraction(value: Any, name: str = "the number") -> Fraction:
    """Like `read_number`, where only a finite plain number will do."""
    number = read_number(value, name)
    if not isinstance(number, fmpq):
        raise InputError(f"{name} must be a finite number, not {str(value)[:40]!r}")
    return Fraction(int(number.p), int(number.q))


def read_digits(digits: Any) -> int:
    """A count of significant digits, checked against the limit."""
    if type(digits) is not int:
        if isinstance(digits, bool) or not isinstance(digits, numbers.Integral):
            raise InputError(f"digits must be a whole number, not {str(digits)[:40]!r}")
        digits = int(digits)
    if not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be between 1 and {MAX_DIGITS:,}")
    return digits


def _read_text(text: str, name: str) -> fmpq | float | None:
    # fmpz reads the digits because int() refuses more than 4,300 of them.
    text = text.strip().replace("−", "-")
    if match := _DECIMAL.fullmatch(text):
        sign, whole, decimals, power_sign, power = match.groups("")
        mantissa = fmpz(whole + decimals)
        shift = -len(decimals)
        if power:
            _check_exponent(fmpz(power), name)
            shift += int(fmpz(power)) * (-1 if power_sign == "-" else 1)
        if sign == "-":
            mantissa = -mantissa
        scale = fmpz(10) ** abs(shift)
        return fmpq(mantissa, scale) if shift < 0 else fmpq(mantissa * scale)
    if match := _QUOTIENT.fullmatch(text):
        if not (denominator := fmpz(match[2])):
            raise InputError(f"{name} divides by zero")
        return fmpq(fmpz(match[1]), denominator)
    if match := _INFINITY.fullmatch(text):
        return -math.inf if match[1] == "-" else math.inf
    if _NAN.fullmatch(text):
        raise InputError(f"{name} is not a number (NaN)")
    return None


def _read_binary(value: Any, name: str) -> fmpq | float | None:
    if callable(value):
        raise InputError(f"{name} is an mpmath constant, which is rounded: write it as text")
    sign, mantissa, exponent, bits = value._mpf_
    if not mantissa:  # zero, an infinity or NaN
        return _read_text(str(value), name)
    _check_exponent(abs(exponent + bits) * 30_102 // 100_000, name)
    whole = int(-mantissa if sign else mantissa)
    return fmpq(whole, 1 << -exponent) if exponent < 0 else fmpq(whole << exponent)


def _check_exponent(power_of_ten: int | fmpz, name: str) -> None:
    if power_of_ten > MAX_WRITTEN_EXPONENT:
        raise InputError(f"{name} has an exponent beyond ±{MAX_WRITTEN_EXPONENT:,}")
