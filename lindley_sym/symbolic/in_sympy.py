"""What makes our functions behave in SymPy: digits, lambdify, LaTeX and limits.

No proof and no certified number rests on anything here.
"""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import mpmath
import sympy as sp
from flint import arb, ctx, fmpq
from sympy.core.evalf import PrecisionExhausted
from sympy.core.function import PoleError

from lindley_sym.errors import InputError, Undecided
from lindley_sym.tails import on_balls
from lindley_sym.tails.precision import refine, to_mpf

_UNSETTLED = (sp.AccumBounds, sp.Limit, sp.nan, sp.zoo, sp.oo, -sp.oo)
_SCIPY_FAMILIES = {"normal": "norm", "student": "t", "binomial": "binom"}
_SCIPY_METHODS = {"quantile": "ppf", "upper_quantile": "isf"}


class _NotReal(Exception):
    """An argument is not a real number."""


class Certified(sp.Function):
    """A real function that stays as written, and whose `evalf` has only right digits."""

    is_real = True
    # How it is typeset, with {0}, {1}, … for its arguments.
    latex: ClassVar[str] = ""

    @classmethod
    def ball(cls, *args: Any) -> arb:
        return on_balls(cls.__name__)(*args)

    @classmethod
    def on_doubles(cls, *args: Any) -> Any:
        from scipy import stats

        family, _, method = cls.__name__.partition("_")
        distribution = getattr(stats, _SCIPY_FAMILIES.get(family, family))
        return getattr(distribution, _SCIPY_METHODS.get(method, method))(*args)

    @classmethod
    def _should_evalf(cls, arg: sp.Expr) -> int:
        return -1

    @classmethod
    def _imp_(cls, *args: Any) -> Any:
        """What `sympy.lambdify` calls, whichever module it was asked for."""
        if any(isinstance(arg, sp.Basic) for arg in args):
            return cls(*args)
        if not any(hasattr(arg, "_mpf_") for arg in args):
            return cls.on_doubles(*args)
        return _digits(cls.ball, [sp.sympify(arg) for arg in args], mpmath.mp.dps)

    def _mpmathcode(self, printer: Any) -> str:
        convert = printer._module_format("mpmath.mpmathify")
        args = (f"{convert}({printer._print(arg)})" for arg in self.args)
        return f"{type(self).__name__}({', '.join(args)})"

    def _eval_evalf(self, prec: int) -> sp.Float | None:
        try:
            value = _digits(self.ball, self.args, mpmath.libmp.prec_to_dps(prec) + 3)
        except (InputError, Undecided, PrecisionExhausted, _NotReal):
            return None
        return sp.Float(value, precision=prec)

    @classmethod
    def is_smooth_at(cls, *args: sp.Expr) -> bool:
        """Whether these finite arguments are inside the domain, as far as can be told."""
        return all(map(_may_be_shape, args[1:]))

    def _is_settled(self, limits: Sequence[sp.Expr]) -> bool:
        return not sp.Tuple(*limits).has(*_UNSETTLED) and self.is_smooth_at(*limits)

    def _limits(self, x: sp.Symbol, cdir: int) -> list[sp.Expr]:
        return [sp.limit(arg, x, 0, "-" if cdir == -1 else "+") for arg in self.args]

    def _eval_as_leading_term(self, x: sp.Symbol, logx: Any, cdir: int) -> sp.Expr:
        if not self._is_settled(limits := self._limits(x, cdir)):
            raise PoleError
        value = self.func(*limits)
        if value.is_number and value.evalf(2) == 0:
            return self._eval_nseries(x, 3, logx, cdir).removeO().as_leading_term(x)
        return value

    def _eval_nseries(self, x: sp.Symbol, n: int, logx: Any, cdir: int = 0) -> sp.Expr:
        if not self._is_settled(self._limits(x, cdir)):
            raise PoleError
        return super()._eval_nseries(x, n, logx, cdir)

    def _eval_rewrite_as_tractable(self, *args: sp.Expr, limitvar: Any = None, **_: Any) -> Any:
        call = self.func(*args)
        if limitvar is None or not isinstance(call, Certified) or not call.has(limitvar):
            return call
        limits = [sp.limit(arg, limitvar, sp.oo) for arg in args]
        if call._is_settled(limits):
            return call
        return call.at_edge(*limits).rewrite("tractable", deep=True, limitvar=limitvar)

    def at_edge(self, *limits: sp.Expr) -> sp.Expr:
        """A form of it whose series SymPy can take, as its arguments tend to `limits`."""
        raise NotImplementedError(f"SymPy cannot take this limit of {self}: use lindley check")

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        args = [printer._print(arg) for arg in self.args]
        name = type(self).__name__.replace("_", r"\_")
        plain = rf"\operatorname{{{name}}}\left({', '.join(args)}\right)"
        text = self.latex.format(*args) if self.latex else plain
        return text if exp is None else rf"{{{text}}}^{{{exp}}}"


def _digits(ball: Callable[..., arb], args: Sequence[sp.Expr], digits: int) -> mpmath.mpf:
    if any(arg.free_symbols for arg in args):
        raise _NotReal
    bits = 8 * digits + 2_000
    return to_mpf(refine(lambda: ball(*map(_enclosed, args)), digits, bits))


def _enclosed(number: sp.Expr) -> fmpq | arb:
    """A float is taken at its binary value, as SymPy takes it."""
    if number.is_Rational or number.is_Float:
        exact = sp.Rational(number)
        return fmpq(exact.p, exact.q)
    if number in (sp.oo, -sp.oo):
        return arb(float(number))
    digits = ctx.prec * 3 // 10 + 10
    value = number.evalf(digits, maxn=2 * digits + 100, strict=True)
    if not (value.is_Float or value.is_Rational):
        raise _NotReal
    return _enclosed(value) * arb(1, (1, -ctx.prec))


class ContinuousTail(Certified):
    """Limits and series, for a subclass that says how it behaves at the ends of its support."""

    upper: ClassVar[bool] = False
    support: ClassVar[tuple[sp.Expr, sp.Expr]] = (-sp.oo, sp.oo)

    @classmethod
    def eval(cls, x: sp.Expr, *shapes: sp.Expr) -> sp.Expr | None:
        if x in cls.support and x.is_infinite and all(map(_may_be_shape, shapes)):
            return sp.Integer((x is sp.oo) != cls.upper)
        return None

    def far_mass(self, end: sp.Expr) -> sp.Expr:
        """The mass between its point and an end that the point tends to."""
        raise NotImplementedError

    @classmethod
    def is_smooth_at(cls, *args: sp.Expr) -> bool:
        return args[0] not in cls.support and super().is_smooth_at(*args)

    def at_edge(self, *limits: sp.Expr) -> sp.Expr:
        point, *shapes = limits
        if point not in self.support or not self._is_settled([sp.S.Half, *shapes]):
            return super().at_edge(*limits)
        mass = self.far_mass(point)
        return mass if (point == self.support[1]) == self.upper else 1 - mass


def _may_be_shape(x: sp.Expr) -> bool:
    return not (x.is_infinite or x.is_nonpositive)


class small_series(sp.Function):
    """`small_series(u, p, dp, q, dq)`, as u → 0: from 1, with ratios u(p + k·dp)/(q + k·dq)."""

    def _eval_nseries(self, x: sp.Symbol, n: int, logx: Any, cdir: int = 0) -> sp.Expr:
        u, p, dp, q, dq = self.args
        total, term = sp.S.Zero, sp.S.One
        for k in range(max(int(sp.ceiling(n)), 1)):
            total, term = total + term, term * u * (p + k * dp) / (q + k * dq)
        return total._eval_nseries(x, n, logx, cdir) + sp.Order(term, x)

    def _eval_as_leading_term(self, x: sp.Symbol, logx: Any, cdir: int) -> sp.Expr:
        return sp.S.One
