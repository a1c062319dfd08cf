"""The vocabulary on expansions. An operation returns only if it is defined beyond the horizon."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce
from typing import Any

import sympy as sp
from flint import acb, arb, fmpq

from lindley_sym.errors import Undecided
from lindley_sym.numerics import arithmetic as real
from lindley_sym.numerics.arithmetic import HALF, ONE, REAL, ZERO, Unsure, Value, is_integer
from lindley_sym.numerics.asymptotics.expansions import BallExpansion, Summand
from lindley_sym.numerics.asymptotics.scales import LOG_POWER, Order, fraction
from lindley_sym.numerics.exact.derivatives import differentiate
from lindley_sym.numerics.program import Curve, Kind, Program
from lindley_sym.symbolic import functions as f
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.terms import BINDERS
from lindley_sym.symbolic.vocabulary import FUNCTIONS, Undefined

_UNIT_INTERVAL = arb(0.5, 0.5)
_MAX_PRODUCT = 50
_TAYLOR_DEGREE = 4


def expand(curve: Curve, x: BallExpansion) -> BallExpansion:
    return x.lift(curve(x, kind=EXPANDED))


def _lifted(*args: Any) -> list[BallExpansion]:
    some = next(arg for arg in args if type(arg) is BallExpansion)
    return [some.lift(arg) for arg in args]


def _parity(n: BallExpansion) -> BallExpansion:
    """(−1)ⁿ, where n is a polynomial in an integer u with integer coefficients."""
    result, horizon = n.lift(1), n.horizon
    for scale, size, steady in n.terms:
        p, q = scale.exponents or (-ONE, ZERO)
        polynomial = is_integer(p) and p >= 0 and q == 0 and not scale.alternates
        if not (horizon.integers and steady and is_integer(size) and polynomial):
            raise Unsure
        if size.p % 2:
            result = result.times(horizon.scale({}, alternates=True)) if p else -result
    return result


def _power(x: Any, y: Any) -> BallExpansion:
    if type(y) is BallExpansion:
        x = y.lift(x)
        side = x.sign()
        if side == 0:
            real.power(ZERO, fmpq(y.sign()))
            return y.lift(int(not y.terms))
        if side < 0 and y.without_constant().vanishes and is_integer(y.constant):
            step = y.without_constant()
            if abs(step.range()) < 1 and step.sign():
                raise Undefined("the exponent of a negative number must be an integer")
        return _exp(y * _log(x * side)) * (1 if side > 0 else _parity(y))
    if not x.terms:
        return x.lift(real.power(ZERO, y))
    if is_integer(y) and 0 <= y <= _MAX_PRODUCT:
        return _whole_power(x, int(y.p)) if y else x.lift(1)
    scale, unit = x.factored()
    x.horizon.meromorphic &= is_integer(y) or scale is x.horizon.one
    scale **= y
    return unit.compose(lambda j, t: real.binomial(y, fmpq(j)) * real.power(t, y - j)).times(scale)


def _whole_power(x: BallExpansion, n: int) -> BallExpansion:
    if n == 1:
        return x
    half = _whole_power(x, n // 2)
    return half * half * x if n % 2 else half * half


def _exp(x: BallExpansion) -> BallExpansion:
    horizon = x.horizon
    large = [term for term in x.terms if term.scale.trend == 1]
    horizon.meromorphic &= not large
    rates: dict[Order, Value] = {}
    for scale, size, _ in large:
        p, q = scale.exponents or (None, None)
        if type(p) is not fmpq or type(q) is not fmpq or scale.alternates:
            return _steep_exp(x)
        rates[fraction(p), fraction(q)] = size
    rest = BallExpansion(horizon, (term for term in x.terms if term.scale.trend != 1))
    factor = Summand(horizon.exponential(rates), ONE, all(term.steady for term in large))
    return rest.compose(lambda j, t: real.exp(t) / math.factorial(j)) * BallExpansion(
        horizon, [factor]
    )


def _steep_exp(x: BallExpansion) -> BallExpansion:
    """A bound where the exponent is itself no sum of powers, as in exp(−eᵘ)."""
    scale, unit = x.factored()
    if x.sign() < 0:
        for p in (Fraction(2), Fraction(1), Fraction(1, 2), Fraction(1, 16)):
            ratio = x.horizon.monomial(p) / scale
            if ratio.trend == -1:
                rate = (arb(unit.range()).upper() / arb(ratio.range).upper()).upper()
                bound = x.horizon.exponential({(p, 0): rate})
                return x.within(_UNIT_INTERVAL).times(bound)
    raise Unsure


def _log(x: BallExpansion) -> BallExpansion:
    real.require(x.sign() > 0, True, "the argument must be positive")
    scale, unit = x.factored()
    if LOG_POWER in scale.rates:
        raise Unsure
    steady = x.terms[0].steady
    growth = (
        Summand(x.horizon.monomial(*order), rate, steady) for order, rate in scale.rates.items()
    )
    series = unit.compose(lambda j, t: -real.power(-t, fmpq(-j)) / j if j else real.log(t))
    return series + BallExpansion(x.horizon, growth)


def _sign(x: BallExpansion) -> BallExpansion:
    try:
        return x.lift(x.sign())
    except Unsure:
        return x.within(arb(0, 1))


def _floor(x: BallExpansion) -> BallExpansion:
    step = x.without_constant()
    if not step.vanishes:
        return x - x.within(_UNIT_INTERVAL)
    if is_integer(x.constant) and abs(step.range()) < 1:
        return x.lift(x.constant - (step.sign() < 0))
    value = real.floor(arb(x.range()).union(x.constant))
    return x.lift(value) if is_integer(value) else x.within(value)


def _least(*args: Any) -> BallExpansion:
    return reduce(lambda a, b: a if (a - b).sign() < 0 else b, _lifted(*args))


def _wave(x: BallExpansion, quarter_turns: int) -> BallExpansion:
    def coefficient(j: int, t: Value) -> Value:
        turn = (j + quarter_turns) % 4
        return REAL[sp.cos if turn % 2 else sp.sin](t) * (-1) ** (turn // 2) / math.factorial(j)

    x.horizon.oscillates |= x.grows
    return x.within(arb(0, 1)) if x.grows else x.compose(coefficient)


def _atan(x: BallExpansion) -> BallExpansion:
    def coefficient(j: int, t: Value) -> Value:
        return real.exact((acb(-t, 1) ** -j).imag) / -j if j else REAL[sp.atan](t)

    if x.grows:
        return -_atan(_power(x, -ONE)) + x.sign() * arb.pi() / 2
    return x.compose(coefficient)


def _loggamma(x: BallExpansion) -> BallExpansion:
    def coefficient(j: int, t: Value) -> Value:
        return real.polygamma(fmpq(j - 1), t) / math.factorial(j) if j else real.loggamma(t)

    if not x.grows:
        if x.vanishes:
            return _loggamma(x + 1) - _log(x)
        return x.compose(coefficient)
    return (x - HALF) * _log(x) - x + _stirling(x, 0) + (2 * arb.pi()).log() / 2


def _stirling(x: BallExpansion, order: int) -> BallExpansion:
    """The falling terms of Stirling's series, differentiated so many times.

    The remainder is a part of the first term that is left out.
    """
    inverse = _power(x, -ONE)
    square = inverse * inverse
    last, *sizes = (
        fmpq.bernoulli(k) * math.perm(k + order - 2, order) / (k * (k - 1))
        for k in range(x.horizon.degree // 2 * 2 + 4, 0, -2)
    )
    series = x.within(_UNIT_INTERVAL) * last
    for size in sizes:
        series = series * square + size
    return series * _power(inverse, fmpq(order + 1)) * (-1) ** order


def _gamma(x: BallExpansion) -> BallExpansion:
    if not x.grows and not x.range() > 0:
        if not x.range() > -_MAX_PRODUCT:
            raise Unsure
        return _gamma(x + 1) * _power(x, -ONE)
    if x.sign() < 0:
        raise Unsure
    return _exp(_loggamma(x))


def _beta(*args: Any) -> BallExpansion:
    a, b = _lifted(*args)
    return _exp(_loggamma(a) + _loggamma(b) - _loggamma(a + b))


def _binomial(top: Any, bottom: Any) -> BallExpansion:
    n, k = _lifted(top, bottom)
    if is_integer(bottom) and bottom <= _MAX_PRODUCT:
        factors = ((n - j) * fmpq(1, j + 1) for j in range(int(bottom.p)))
        return math.prod(factors, start=n.lift(int(bottom >= 0)))
    try:
        if type(top) is not BallExpansion and k.grows:
            size = _exp(_loggamma(k - n) - _loggamma(k + 1))
            return size * _parity(k) * real.reciprocal_gamma(-top)
        return _exp(_loggamma(n + 1) - _loggamma(k + 1) - _loggamma(n - k + 1))
    except Undefined:
        # The logarithms need positive arguments, which the coefficient itself does not.
        raise Unsure from None


@cache
def _derivative(head: Any, order: int, place: int = 0) -> Program:
    args = [sp.Dummy(real=True) for _ in range(FUNCTIONS[head].arity or 2)]
    return Program([differentiate(inert(head, *args), [(args[place], order)])], args)


def _by_taylor(head: Any) -> Callable[..., BallExpansion]:
    """Any function, as one of its arguments moves inside the domain."""

    def expanded(*args: Any) -> BallExpansion:
        place, *others = (i for i, arg in enumerate(args) if type(arg) is BallExpansion)
        if others or args[place].grows:
            raise Undecided(f"{head.__name__} has no expansion here")

        def coefficient(j: int, t: Value) -> Value:
            point = [*args[:place], t, *args[place + 1 :]]
            return _derivative(head, j, place)(point)[0] / math.factorial(j)

        return args[place].compose(coefficient, min(args[place].horizon.degree, _TAYLOR_DEGREE))

    return expanded


def _polygamma(order: Any, x: Any) -> BallExpansion:
    if not (is_integer(order) and 0 <= order <= _MAX_PRODUCT and (x.grows or x.vanishes)):
        return _by_taylor(sp.polygamma)(order, x)
    m, inverse = int(order.p), _power(x, -ONE)
    if x.vanishes:
        return _polygamma(order, x + 1) - _power(inverse, order + 1) * (-1) ** m * math.factorial(m)
    if x.sign() < 0:
        raise Unsure
    lead = _power(inverse, order) * math.factorial(m - 1) if m else -_log(x)
    second = _power(inverse, order + 1) * HALF * math.factorial(m)
    return (lead + second) * (-1) ** (m + 1) + _stirling(x, m + 1)


def _tail(tail: Any) -> Callable[..., BallExpansion]:
    def expanded(*args: Any) -> BallExpansion:
        x, shapes = _lifted(*args)[0], args[1:]
        low, high = tail.support
        inside = [*([x] if low == 0 else []), *([-x + 1] if high == 1 else [])]
        if any(part.sign() < 0 for part in inside):
            raise Undefined("the first argument is outside the support")
        if any(x.lift(shape).sign() <= 0 for shape in shapes):
            raise Undefined("the shapes must be positive")
        if BallExpansion in map(type, shapes):
            return x.within(_UNIT_INTERVAL)
        if x.grows or any(part.vanishes for part in inside):
            upper = x.sign() > 0 and not x.vanishes
            small = _small_tail(tail, x, shapes)
            return small if upper == tail.upper else -small + 1
        return _by_taylor(tail)(x, *shapes)

    return expanded


def _small_tail(tail: Any, x: BallExpansion, shapes: tuple[Value, ...]) -> BallExpansion:
    """The mass between x and the end of the support that it approaches.

    Each case gives g and w such that g vanishes at that end, |g′| = density · (1 + w), and w falls
    to 0 towards it. The mass is then g / (1 + θw) for some θ from 0 to 1.
    """
    if issubclass(tail, f.BetaTail) and not x.vanishes:
        x, shapes = -x + 1, shapes[::-1]
    if not x.terms:
        return x
    x *= x.sign()
    g = _derivative(tail, 1)([x, *shapes], EXPANDED)[0] * (-1 if tail.upper else 1)
    if issubclass(tail, f.BetaTail):
        g, w = g * x * (-x + 1) * (1 / shapes[0]), x * (-1 - shapes[1] / shapes[0])
    elif issubclass(tail, f.GammaTail) and x.vanishes:
        g, w = g * x * (1 / shapes[0]), x * (-1 / shapes[0])
    elif issubclass(tail, f.GammaTail):
        w = _power(x, -ONE) * (1 - shapes[0])
    else:
        g, w = g * _power(x, -ONE), _power(x, fmpq(-2))
        if shapes:
            g *= x * x * (1 / shapes[0]) + 1
    return g * _power(w * x.within(_UNIT_INTERVAL) + 1, -ONE)


def _beyond_reach(*_: Any) -> BallExpansion:
    raise Undecided("a part of it has no expansion here")


EXPANDED = Kind(
    BallExpansion,
    {
        **{head: _by_taylor(head) for head in FUNCTIONS if head in REAL},
        sp.Add: lambda *args: reduce(BallExpansion.__add__, _lifted(*args)),
        sp.Mul: lambda *args: reduce(BallExpansion.__mul__, _lifted(*args)),
        sp.Pow: _power,
        sp.exp: _exp,
        sp.log: _log,
        sp.Abs: lambda x: x * _sign(x),
        sp.sign: _sign,
        sp.floor: _floor,
        sp.ceiling: lambda x: -_floor(-x),
        sp.Min: _least,
        sp.Max: lambda *args: -_least(*(-x for x in args)),
        sp.sin: lambda x: _wave(x, 0),
        sp.cos: lambda x: _wave(x, 1),
        sp.tan: lambda x: _wave(x, 0) * _power(_wave(x, 1), -ONE),
        sp.atan: _atan,
        sp.erf: lambda x: _tail(f.normal_cdf)(x * arb(2).sqrt()) * 2 - 1,
        sp.gamma: _gamma,
        sp.factorial: lambda x: _gamma(x + 1),
        sp.loggamma: _loggamma,
        sp.polygamma: _polygamma,
        sp.beta: _beta,
        sp.binomial: _binomial,
        **{tail: _tail(tail) for tail in f.TAILS},
        **dict.fromkeys(BINDERS, _beyond_reach),
    },
)
