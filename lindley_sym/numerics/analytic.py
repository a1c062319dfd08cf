"""The vocabulary on complex boxes, for quadrature and derivatives.

An operation returns only if it is analytic on the whole box, and agrees with the real operation at
the box's real points. Otherwise it gives NaN or raises `Unsure`, and either stops the program. So a
formula that returns on a box around a real segment is defined and smooth on that segment.
"""

import math
from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import sympy as sp
from flint import acb, arb, fmpq

from lindley_sym.errors import InputError
from lindley_sym.numerics import arithmetic
from lindley_sym.numerics.arithmetic import REAL, Unsure, exact, is_integer
from lindley_sym.numerics.program import Kind, Program
from lindley_sym.symbolic.functions import (
    TAILS,
    BetaTail,
    GammaTail,
    Tail,
    normal_cdf,
    normal_sf,
    variables,
)
from lindley_sym.symbolic.vocabulary import FUNCTIONS


def disc(radius: arb) -> acb:
    """A box around zero that holds the disc of this radius."""
    side = arb(0, radius.abs_upper())
    return acb(side, side)


def _right_half(z: Any) -> acb:
    z = acb(z)
    if not z.real > 0:
        raise Unsure
    return z


def _power(x: Any, y: Any) -> acb:
    if is_integer(y):
        n = int(y.p)
        # Repeated squaring turns a box again and again, and each turn widens it.
        if abs(n) > 8 and x.real != 0:
            side = _sign(x)
            return (_log(x * side) * y).exp() * (side if n % 2 else 1)
        if n.bit_length() > 64:
            raise Unsure
        return x**n
    if type(y) is fmpq and y == arithmetic.HALF:
        return x.sqrt(analytic=True)
    if type(x) is not acb and x == 0:
        _right_half(y)
        return acb(0)
    return (_log(acb(x)) * y).exp()


def _log(z: acb) -> acb:
    return z.log(analytic=True)


def _sign(z: acb) -> acb:
    if z.real.contains(0):
        raise Unsure
    return acb(z.real.sgn())


def _floor(z: acb) -> acb:
    return acb("nan") if z.real.contains_integer() else acb(z.real.floor())


def _least(x: Any, y: Any) -> Any:
    return x if _sign(acb(x - y)).real < 0 else y


def _atan(z: acb) -> acb:
    if z.real.contains(0) and not abs(z.imag) < 1:
        raise Unsure
    return z.atan()


def _polygamma(order: Any, z: acb) -> acb:
    if not is_integer(order) or not 0 <= order <= 200 or not z.real > -10_000:
        raise Unsure
    return z.polygamma(int(order.p)) if order else z.digamma()


def _beta(a: Any, b: Any) -> acb:
    return _right_half(a).gamma() * _right_half(b).gamma() * acb(a + b).rgamma()


def _binomial(n: Any, k: Any) -> acb:
    if is_integer(k) and k <= 64:
        return math.prod(((n - j) / (j + 1) for j in range(int(k.p))), start=acb(int(k >= 0)))
    return acb(n + 1).gamma() * acb(k + 1).rgamma() * acb(n - k + 1).rgamma()


def _tail(tail: type[Tail]) -> Callable[..., acb]:
    """The value at a real point, plus the distance from it times the density on the way."""

    args = variables("x a b")[: int(min(tail.nargs))]
    density = cache(lambda: Program([tail(*args).fdiff()], args))

    def enclose(x: Any, *shapes: Any) -> acb:
        start = x.real.mid() if type(x) is acb else x
        try:
            arithmetic.in_domain(tail, start, *(acb(shape).real for shape in shapes))
            if acb in map(type, shapes):
                value = disc(_mass_bound(tail, *map(acb, shapes)))
            else:
                value = acb(REAL[tail](exact(start), *shapes))
            if type(x) is not acb:
                return value
            low, high = tail.support
            if (low == 0 and not x.real > 0) or (high == 1 and not x.real < 1):
                raise Unsure
            way = x.union(acb(start))
            return value + (x - start) * density()([way, *shapes], COMPLEX)[0]
        except InputError:
            raise Unsure from None

    return enclose


def _mass_bound(tail: type[Tail], *shapes: acb) -> arb:
    """The integral of the modulus of the density, which bounds either tail at complex shapes."""
    if issubclass(tail, GammaTail):
        return shapes[0].real.gamma() * abs(shapes[0].rgamma())
    if issubclass(tail, BetaTail):
        a, b = shapes
        return arithmetic.beta(a.real, b.real) * abs((a + b).gamma() * a.rgamma() * b.rgamma())
    raise Unsure


def _normal_sf(z: acb) -> acb:
    return (z / arb(2).sqrt()).erfc() / 2


COMPLEX = Kind(
    acb,
    {
        **{head: entry.box for head, entry in FUNCTIONS.items() if entry.box},
        sp.Add: arithmetic.add,
        sp.Mul: arithmetic.multiply,
        sp.Pow: _power,
        sp.log: _log,
        sp.Abs: lambda z: z * _sign(z),
        sp.sign: _sign,
        sp.floor: _floor,
        sp.ceiling: lambda z: -_floor(-z),
        sp.Min: lambda *args: reduce(_least, args),
        sp.Max: lambda *args: -reduce(_least, (-z for z in args)),
        sp.atan: _atan,
        sp.gamma: acb.gamma,
        sp.factorial: lambda z: (z + 1).gamma(),
        sp.loggamma: lambda z: _right_half(z).lgamma(),
        sp.polygamma: _polygamma,
        sp.beta: _beta,
        sp.binomial: _binomial,
        **{tail: _tail(tail) for tail in TAILS},
        normal_cdf: lambda z: _normal_sf(-z),
        normal_sf: _normal_sf,
    },
)
