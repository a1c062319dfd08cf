"""From balls to digits: the working precision, its refinement, and the numbers that come out.

flint's precision is one setting for the whole process. Everything in this package that computes
with balls does so inside `working_precision`, which holds a lock and restores the caller's setting.
"""

import threading
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

from flint import arb, ctx, fmpq, fmpz
from mpmath import mp, mpf
from mpmath.libmp import MPZ

from lindley_sym.errors import Undecided
from lindley_sym.tails.exact import read_digits

_LOCK = threading.RLock()

# A value is this many bits better than its digits need, so that it almost always rounds correctly.
_SPARE_BITS = 8
# The first attempt allows for this much loss.
_GUARD_BITS = 10
# The precision may rise by this much beyond twice the target: room for 20,000 digits to cancel.
_CANCELLATION_BITS = 66_500


class working_precision:
    """A re-entrant context in which this thread alone computes with flint, at `bits` bits."""

    __slots__ = ("_bits", "_saved")

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> int:
        _LOCK.acquire()
        try:
            self._saved = ctx.prec
            ctx.prec = self._bits
        except BaseException:
            _LOCK.release()
            raise
        return self._bits

    def __exit__(self, *_: object) -> None:
        try:
            ctx.prec = self._saved
        finally:
            _LOCK.release()


@cache
def target_bits(digits: int) -> int:
    """The relative accuracy, in bits, that `refine` reaches for `digits` digits.

    It is never below 17 digits, so that all that mpmath prints by default is right.
    """
    return max(digits, 17) * 3322 // 1000 + 1 + _SPARE_BITS


def refine(compute: Callable[[], arb], digits: int, max_bits: int | None = None) -> arb:
    """Call `compute` at rising working precision until its ball fixes `digits` digits.

    An exact zero is tight. A wide, infinite or NaN ball means "try again"; past `max_bits` the
    answer is `Undecided`, with the bound that was reached.
    """
    target = target_bits(read_digits(digits))
    cap = 2 * target + _CANCELLATION_BITS if max_bits is None else max_bits
    bits = target + _GUARD_BITS
    with working_precision(bits):
        while True:
            ball = compute()
            accuracy = ball.rel_accuracy_bits()
            if accuracy >= target and ball.is_finite():
                return ball
            if bits >= cap:
                raise Undecided(
                    f"could not certify {digits} digits with {bits} bits of working precision: "
                    + describe_ball(ball)
                )
            # A ball with some right bits shows how many were lost; otherwise nothing is known.
            rise = target - accuracy + _GUARD_BITS + bits // 8 if 0 < accuracy < target else bits
            ctx.prec = bits = min(bits + rise, cap)


def describe_ball(ball: arb) -> str:
    """What is known of a value whose digits could not be certified."""
    if not ball.is_finite():
        return "no finite bound was reached"
    if ball.contains(0):
        # The bound's own exponent can have thousands of digits.
        bound = ball.abs_upper().max(arb(10) ** -(10**18))
        return f"the value is within {format_bound(bound)} of zero"
    digits = min(max(ball.rel_accuracy_bits() * 3 // 10, 1), 20)
    return f"the value is about {format_digits(ball, digits)}, ± {format_bound(ball.rad())}"


def to_mpf(ball: arb) -> mpf:
    """The midpoint of a finite ball as a true `mpmath.mpf`, with all its bits."""
    mantissa, exponent = ball.mid().man_exp()
    return as_mpf(int(mantissa), int(exponent))


def as_mpf(mantissa: int, exponent: int) -> mpf:
    """The mantissa has to be odd, unless both are 0."""
    return mp.make_mpf(
        (1 if mantissa < 0 else 0, MPZ(abs(mantissa)), exponent, mantissa.bit_length())
    )


def to_ball(value: Any) -> arb:
    """An int, Fraction, fmpq, mpf or ball as a ball. Only a fraction is rounded."""
    if isinstance(value, Fraction):
        return arb(fmpq(value.numerator, value.denominator))
    if isinstance(value, mpf) and not mp.isfinite(value):
        return arb(float(value))
    return arb(value)


def format_digits(value: Any, digits: int, *, strip_zeros: bool = False) -> str:
    """`value` rounded to `digits` significant digits: 0.0179373, 1.00374e-4443 or 6.39466e+335.

    It takes what `to_ball` takes, with any exponent; a ball stands for its midpoint. Trailing zeros
    are digits like any other, and stay unless `strip_zeros` is set. Zero is "0".
    """
    bits = target_bits(read_digits(digits)) + 64
    with working_precision(bits):
        point = to_ball(value).mid()
        if not point.is_finite():
            return "nan" if point.is_nan() else "inf" if point > 0 else "-inf"
        if point.is_zero():
            return "0"
        sign = "-" if point < 0 else ""
        figures, exponent = _leading_figures(point, digits)
    if -5 < exponent < digits:
        figures = "0" * -exponent + figures
        whole, suffix = max(exponent, 0) + 1, ""
    else:
        whole, suffix = 1, f"e{'+' if exponent > 0 else ''}{fmpz(exponent)}"
    decimals = figures[whole:].rstrip("0") if strip_zeros else figures[whole:]
    return f"{sign}{figures[:whole]}{'.' if decimals else ''}{decimals}{suffix}"


def format_bound(bound: Any) -> str:
    """A bound to two digits, never rounded down."""
    with working_precision(64):
        return format_digits(to_ball(bound) * fmpq(106, 100), 2)


def _leading_figures(point: arb, digits: int) -> tuple[str, int]:
    """The figures of a non-zero point, and the power of ten of the first."""
    bits = ctx.prec
    exponent_bits = 2 * (point.man_exp()[1].bit_length() + point.bits().bit_length())
    ctx.prec = 64 + exponent_bits
    # Never above the true exponent, and at most one below it.
    exponent = int(abs(point).log_base(10).lower().floor().unique_fmpz())
    ctx.prec = bits + exponent_bits
    while True:
        scaled = abs(point) * arb(10) ** (digits - 1 - exponent)
        figures = str((scaled + 0.5).mid().floor().unique_fmpz())
        if len(figures) == digits:
            return figures, exponent
        exponent += 1
