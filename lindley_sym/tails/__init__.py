"""The tails and quantiles of the usual distributions, with proved error bounds.

Numbers in are exact (`exact.read_number`), or closed formulas such as "sqrt(2)/2". Each function
returns an `mpmath.mpf` whose first `digits` significant digits are right, however small it is.
`enclose` returns the same value together with its proved error bound. A gamma distribution has unit
scale, and Student's `df` may be infinite.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import Signature
from typing import Any, TypeVar

from flint import arb, fmpq
from mpmath import mpf

from lindley_sym.errors import InputError
from lindley_sym.tails import balls, quantiles
from lindley_sym.tails.exact import read_number
from lindley_sym.tails.precision import (
    as_mpf,
    format_bound,
    format_digits,
    refine,
    to_ball,
    to_mpf,
    working_precision,
)

Like = TypeVar("Like", bound=Callable[..., mpf])
# For each public function, the same function on balls and the names of its arguments.
_PARTS: dict[Callable[..., mpf], tuple[Callable[..., arb], list[str]]] = {}


def on_balls(name: str) -> Callable[..., arb]:
    """A tail or a quantile at the current working precision, by its name."""
    if name.endswith("quantile"):
        return partial(getattr(quantiles, name.partition("_")[0]), upper="upper" in name)
    return getattr(balls, name)


def _public(name: str, signature: Signature, summary: str) -> Any:
    (*names, _), ball = signature.parameters, on_balls(name)

    def function(*arguments: Any, digits: int = 15, **named: Any) -> mpf:
        if len(arguments) == len(names) + 1 and not named:
            arguments, digits = arguments[:-1], arguments[-1]
        elif named or len(arguments) != len(names):
            given = signature.bind(*arguments, **named).arguments
            arguments, digits = tuple(map(given.get, names)), given.get("digits", digits)
        numbers = [*map(read_number, arguments, names)]
        if {*map(type, numbers)} == {fmpq}:
            return _shortest(refine(partial(ball, *numbers), digits))
        return _shortest(_certify(function, arguments, digits))

    function.__name__ = function.__qualname__ = name
    function.__doc__, function.__signature__ = summary, signature  # type: ignore[attr-defined]
    _PARTS[function] = ball, names
    return function


def _pair(family: str, like: Like) -> tuple[Like, Like]:
    """Two tails or two quantiles. `like` is never called: it shows editors their arguments."""
    signature = Signature.from_callable(like).replace(return_annotation=mpf)
    point, *shapes, _ = signature.parameters
    law = f"{family}({', '.join(shapes) or '0, 1'})"
    is_count = family in ("binomial", "poisson")
    where = "least k for which `{}_{}` is at {}" if is_count else "point at which `{}_{}` is"
    summaries = {
        "cdf": f"The mass of {law} at or below {point}.",
        "sf": f"The mass of {law} above {point}.",
        "quantile": f"The {where.format(family, 'cdf', 'least')} q.",
        "upper_quantile": f"The {where.format(family, 'sf', 'most')} q.",
    }
    kinds = ("quantile", "upper_quantile") if point == "q" else ("cdf", "sf")
    lower, upper = (_public(f"{family}_{kind}", signature, summaries[kind]) for kind in kinds)
    return lower, upper


normal_cdf, normal_sf = _pair("normal", lambda z, digits=15: mpf())
normal_quantile, normal_upper_quantile = _pair("normal", lambda q, digits=15: mpf())
student_cdf, student_sf = _pair("student", lambda t, df, digits=15: mpf())
student_quantile, student_upper_quantile = _pair("student", lambda q, df, digits=15: mpf())
beta_cdf, beta_sf = _pair("beta", lambda x, a, b, digits=15: mpf())
beta_quantile, beta_upper_quantile = _pair("beta", lambda q, a, b, digits=15: mpf())
gamma_cdf, gamma_sf = _pair("gamma", lambda x, a, digits=15: mpf())
gamma_quantile, gamma_upper_quantile = _pair("gamma", lambda q, a, digits=15: mpf())
chi2_cdf, chi2_sf = _pair("chi2", lambda x, df, digits=15: mpf())
chi2_quantile, chi2_upper_quantile = _pair("chi2", lambda q, df, digits=15: mpf())
f_cdf, f_sf = _pair("f", lambda x, df1, df2, digits=15: mpf())
f_quantile, f_upper_quantile = _pair("f", lambda q, df1, df2, digits=15: mpf())
binomial_cdf, binomial_sf = _pair("binomial", lambda k, n, p, digits=15: mpf())
binomial_quantile, binomial_upper_quantile = _pair("binomial", lambda q, n, p, digits=15: mpf())
poisson_cdf, poisson_sf = _pair("poisson", lambda k, mean, digits=15: mpf())
poisson_quantile, poisson_upper_quantile = _pair("poisson", lambda q, mean, digits=15: mpf())
__all__ = ["Enclosure", "enclose", "format_digits"]
__all__ += [function.__name__ for function in _PARTS]


@dataclass(frozen=True, repr=False)
class Enclosure:
    """A value and a proved bound: the truth is within `error` of `value`."""

    value: mpf
    error: mpf
    digits: int

    def __str__(self) -> str:
        return format_digits(self.value, self.digits)

    def __repr__(self) -> str:
        return f"Enclosure(value={self}, error<={format_bound(self.error)})"


def enclose(tail: Callable[..., mpf], *arguments: Any, digits: int = 15) -> Enclosure:
    """A tail or a quantile with its proved error bound: `enclose(beta_cdf, x, a, b)`."""
    if not callable(tail) or tail not in _PARTS:
        raise InputError("enclose takes a tail or a quantile of lindley_sym.tails")
    names = _PARTS[tail][1]
    if len(arguments) != len(names):
        raise InputError(f"{tail.__name__} takes the arguments {', '.join(names)}")
    ball = _certify(tail, arguments, digits)
    value = _shortest(ball)
    with working_precision(64):
        return Enclosure(value, to_mpf((ball - to_ball(value)).abs_upper()), digits)


def _certify(tail: Callable[..., mpf], arguments: tuple[Any, ...], digits: int) -> arb:
    function, names = _PARTS[tail]
    sources = [*map(_source, map(read_number, arguments, names), arguments)]
    return refine(lambda: function(*(source() for source in sources)), digits)


def _source(number: fmpq | float | None, argument: Any) -> Callable[[], fmpq | arb]:
    """What gives an argument's value at the current working precision."""
    if number is None:
        from lindley_sym.numerics.evaluate import compiled

        evaluator = compiled(argument)
        return lambda: evaluator.enclose()[0]
    return lambda: arb(number) if isinstance(number, float) else number


def _shortest(ball: arb) -> mpf:
    """The midpoint without the bits that are only noise, so that a tail of ½ equals ½."""
    mantissa, exponent = map(int, ball.mid().man_exp())
    noise = mantissa.bit_length() + 1 - ball.rel_accuracy_bits()
    if noise > 0:
        mantissa = ((mantissa >> noise - 1) + 1) >> 1
        zeros = (mantissa & -mantissa).bit_length() - 1
        mantissa, exponent = mantissa >> zeros, exponent + noise + zeros
    return as_mpf(mantissa, exponent)
