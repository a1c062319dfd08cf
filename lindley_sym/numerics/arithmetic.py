"""The vocabulary on real numbers: exact rationals while they stay short, and otherwise balls.

An operation returns only if it is defined at every point of its arguments. It raises `Undefined` if
it is defined at none of them, and `Unsure` if the balls are too wide to tell.
"""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

import sympy as sp
from flint import acb, arb, ctx, fmpq, fmpz

from lindley_sym.errors import InputError, Undecided
from lindley_sym.input_limits import MAX_DERIVATIVE_ORDER, MAX_EXPONENT_DIGITS
from lindley_sym.symbolic.functions import TAILS, Tail
from lindley_sym.symbolic.in_sympy import Certified
from lindley_sym.symbolic.vocabulary import FUNCTIONS, Undefined
from lindley_sym.tails import balls
from lindley_sym.tails.balls import ShapeOutOfRange
from lindley_sym.tails.precision import working_precision

Value: TypeAlias = fmpq | arb
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_LARGEST_LOGARITHM = fmpz(10) ** MAX_EXPONENT_DIGITS * 7 // 3
_ALWAYS_EXACT = 2048
_SMALL, _MODEST, _INFINITY, _NEAR_ONE = arb(1e-300), arb(2**60), arb.pos_inf(), arb(1, 0.125)
_TOO_LARGE = f"the limit on a value's exponent is {MAX_EXPONENT_DIGITS:,} digits"


class Unsure(Exception):
    """A ball is too wide for the next step. More precision, or a narrower range, may help."""

    # The part of the formula at which it was raised.
    node: sp.Expr | None = None


class TooLarge(InputError):
    """A value is past the limit on exponents."""


def exact_bits() -> int:
    """How long a rational may grow. It rises with the precision, so exact zeros do come out."""
    return _ALWAYS_EXACT + 4 * ctx.prec


def shortened(x: Value) -> Value:
    is_long = type(x) is fmpq and (bits := x.height_bits()) > _ALWAYS_EXACT and bits > exact_bits()
    return arb(x) if is_long else x


def exact(x: Value) -> Value:
    """`x` as a rational, if it is a ball of radius zero and of modest size."""
    if type(x) is arb and x.is_exact() and x.is_finite():
        mantissa, exponent = x.man_exp()
        if abs(exponent) < exact_bits():
            return mantissa * fmpq(2) ** int(exponent)
    return x


def is_integer(x: Any) -> bool:
    return type(x) is fmpq and x.q == 1


def is_infinite(x: Any) -> bool:
    return type(x) is arb and not x.is_finite()


def whole(x: Value, role: str) -> int:
    """The integer that `x` has to be."""
    x = exact(x)
    if is_integer(x):
        return int(x.p)
    if type(x) is fmpq or not x.contains_integer():
        raise Undefined(f"{role} must be an integer")
    raise Unsure


def require(holds: bool, fails: bool, condition: str) -> None:
    """Go on if a condition certainly holds. Comparisons of balls are false when in doubt."""
    if not holds:
        raise Undefined(condition) if fails else Unsure()


def _limit(logarithm: Value) -> None:
    if not abs(logarithm) < _MODEST and abs(logarithm) > _LARGEST_LOGARITHM:
        raise TooLarge(_TOO_LARGE)


def add(first: Any, *others: Any) -> Any:
    for term in others:
        first = first + term
        if type(first) is fmpq and first.height_bits() > _ALWAYS_EXACT:
            first = shortened(first)
    return first


def multiply(first: Any, *others: Any) -> Any:
    for factor in others:
        first = first * factor
        if type(first) is fmpq and first.height_bits() > _ALWAYS_EXACT:
            first = shortened(first)
    return first


def power(x: Value, y: Value) -> Value:
    if type(y) is arb:
        y = exact(y)
    if type(y) is fmpq and (degree := int(y.q)) == 1:
        return _integer_power(x, int(y.p))
    if (ball := arb(x)) > 0:
        if type(x) is fmpq and type(y) is fmpq and degree <= 64:
            if (root := fmpq(x.p.root(degree), x.q.root(degree))) ** degree == x:
                return _integer_power(root, int(y.p))
            if y.height_bits() <= 8:
                return ball**y
            with working_precision(ctx.prec + min(y.height_bits(), 64)):
                return exp(y * log(x))
        return ball.sqrt() if type(y) is fmpq and y == HALF else exp(y * log(x))
    if x < 0:
        # An integer that is too long to hold exactly may still be known to be one.
        if type(y) is arb and y.is_integer():
            return power(-x, y)
        whole(y, "the exponent of a negative number")
    require(x >= 0 and y > 0, x == 0 and y < 0, "division by zero")
    return ZERO if x == 0 else arb(0).union(power(x.upper(), y))


def reciprocal(x: Value, _: Value) -> Value:
    """The commonest power, with none of the others' tests."""
    if x != 0:
        return ONE / x
    raise Undefined("division by zero") if x == 0 else Unsure()


def _integer_power(x: Value, n: int) -> Value:
    if x == 0 or (type(x) is arb and x.contains(0)):
        require(n >= 0, x == 0, "division by zero")
        # Arb's own power of such a ball may be NaN.
        if n and type(x) is arb:
            top = ZERO if x == 0 else _integer_power(x.abs_upper(), n)
            return arb(-top if n % 2 else 0).union(top)
    if type(x) is fmpq:
        if (bits := x.height_bits() * abs(n)) <= _ALWAYS_EXACT or bits <= exact_bits():
            return x**n
        if x.height_bits() == 1:
            return x if n % 2 else x * x
    if -64 < n < 64:
        return arb(x) ** n
    if n.bit_length() <= 64:
        # The power multiplies the error of rounding a fraction by n.
        with working_precision(ctx.prec + n.bit_length()):
            return arb(x) ** n
    size = exp(n * log(abs(x)))
    return -size if x < 0 and n % 2 else size


def exp(x: Value) -> Value:
    ball = arb(x)
    if not abs(ball) < _MODEST:
        if is_infinite(x):
            require(x < 0, True, "oo is not a number")
            return ZERO
        _limit(x)
    return ONE if ball.is_zero() else ball.exp()


def log(x: Value) -> Value:
    ball = arb(x)
    require(ball > 0, ball <= 0, "the argument must be positive")
    if type(x) is fmpq and _NEAR_ONE.contains(ball):
        return exact(arb(x - 1).log1p())
    return ball.log()


def sign(x: Value) -> Value:
    require(x > 0 or x < 0 or x == 0, False, "")
    return fmpq((x > 0) - (x < 0))


def floor(x: Value) -> Value:
    return fmpq(x.floor()) if type(x) is fmpq else exact(x.floor())


def _least(x: Value, y: Value) -> Value:
    return x if x <= y else y if y <= x else arb(x).min(y)


def _off_the_poles(x: Value) -> None:
    if not x > 0:
        integer = is_integer(x) or (type(x) is arb and x.is_integer())
        clear = not (integer or (type(x) is arb and x.contains_integer()))
        require(clear, integer, "the gamma function has a pole there")


def gamma(x: Value) -> Value:
    if not 0 < (ball := arb(x)) < _MODEST:
        _off_the_poles(x)
        _limit(x)
    if type(x) is fmpq and x.q <= 6:
        if x.q == 1 and x * x.p.bit_length() <= exact_bits():
            return fmpq(fmpz.fac_ui(int(x.p) - 1))
        if abs(x) < 100:
            return arb.gamma_fmpq(x)
    return ball.gamma()


def reciprocal_gamma(x: Value) -> Value:
    _limit(x)
    return ZERO if is_integer(x) and x <= 0 else arb(x).rgamma()


def loggamma(x: Value) -> Value:
    require(x > 0, x <= 0, "the argument must be positive")
    return exact(arb(x).lgamma())


def polygamma(order: Value, x: Value) -> Value:
    m = whole(order, "the order")
    require(m >= 0, True, "the order must not be negative")
    if m > MAX_DERIVATIVE_ORDER:
        raise TooLarge(f"the limit on the order is {MAX_DERIVATIVE_ORDER}")
    _off_the_poles(x)
    if m == 0:
        return arb(x).digamma()
    if not x > -10_000:
        raise Undecided("polygamma is not evaluated below -10,000")
    return acb(x).polygamma(m).real


def beta(a: Value, b: Value) -> Value:
    require(a > 0 and b > 0, a <= 0 or b <= 0, "the arguments must be positive")
    for n, other in ((a, b), (b, a)):
        if is_integer(n) and type(other) is fmpq and n <= 64:
            return 1 / (other * binomial(other + n - 1, n - 1))
    return gamma(a) * gamma(b) / gamma(a + b)


def binomial(n: Value, k: Value) -> Value:
    n, k = exact(n), exact(k)
    if is_integer(n - k) and not is_integer(k):
        k = n - k
    if is_integer(k):
        if is_integer(n) and n < 0 <= k:
            return power(-ONE, k) * binomial(k - n - 1, k)
        if is_integer(n) and n >= 0:
            k = min(k, n - k)
        if k < 0:
            return ZERO
        if is_integer(n) and min(k * n.p.bit_length(), n) <= exact_bits():
            return fmpq(math.comb(int(n.p), int(k.p)))
        if k <= 64:
            return multiply(ONE, *((n - j) / (j + 1) for j in range(int(k.p))))
    elif type(k) is arb and k.contains_integer() and not n > -1:
        # At a negative integer n the value depends on whether k is an integer.
        require(type(n) is fmpq and not is_integer(n), False, "")
    return gamma(n + 1) * reciprocal_gamma(k + 1) * reciprocal_gamma(n - k + 1)


def in_domain(tail: type[Tail], x: Value, *shapes: Value) -> None:
    for shape in shapes:
        if not 0 < arb(shape) < _INFINITY:
            require(False, shape <= 0 or is_infinite(shape), _SHAPES)
    low, high = tail.support
    if low is sp.S.Zero and not x >= 0:
        require(False, x < 0, "the first argument must not be negative")
    if high is sp.S.One and not x <= 1:
        require(False, x > 1, "the first argument must be at most 1")


_SHAPES = "the shapes must be positive and finite"


def _tail(tail: type[Tail]) -> Callable[..., Value]:
    on_balls = getattr(balls, tail.__name__)

    def evaluate(*args: Value) -> Value:
        in_domain(tail, *args)
        return _within_limit(on_balls(*args))

    return evaluate


def _within_limit(value: arb) -> Value:
    if not _SMALL < value < _MODEST and value.is_finite():
        _limit(value.abs_upper().man_exp()[1] * 2 // 3)
    return exact(value)


def _by_its_ball(ball: Callable[..., arb]) -> Callable[..., Value]:
    """Such a function refuses arguments outside its domain, and gives NaN where it is unsure."""

    def evaluate(*args: Value) -> Value:
        try:
            value = ball(*map(exact, args))
        except ShapeOutOfRange:
            raise
        except InputError as error:
            raise Undefined(str(error)) from None
        return _within_limit(value)

    return evaluate


def _by_arb(function: Callable[..., arb]) -> Callable[..., Value]:
    return lambda *args: exact(function(*map(arb, args)))


REAL: dict[Any, Callable[..., Value]] = {
    sp.pi: arb.pi,
    sp.E: arb.const_e,
    sp.EulerGamma: arb.const_euler,
    sp.Add: add,
    sp.Mul: multiply,
    sp.Pow: power,
    sp.exp: exp,
    sp.log: log,
    sp.Abs: abs,
    sp.sign: sign,
    sp.floor: floor,
    sp.ceiling: lambda x: -floor(-x),
    sp.Min: lambda *args: reduce(_least, args),
    sp.Max: lambda *args: -reduce(_least, (-x for x in args)),
    sp.erf: lambda x: sign(x) if is_infinite(x) else exact(arb(x).erf()),
    sp.gamma: gamma,
    sp.factorial: lambda x: gamma(x + 1),
    sp.loggamma: loggamma,
    sp.polygamma: polygamma,
    sp.beta: beta,
    sp.binomial: binomial,
    **{tail: _tail(tail) for tail in TAILS},
}
REAL |= {
    head: (_by_its_ball if issubclass(head, Certified) else _by_arb)(entry.ball)
    for head, entry in FUNCTIONS.items()
    if entry.ball and head not in REAL
}
