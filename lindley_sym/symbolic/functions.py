"""The tail probabilities as SymPy functions.

None of them evaluates itself: what is known about their values is in the kernel's lemmas. Each is
defined by its density, which is its derivative in the first argument.
"""

from typing import ClassVar

import sympy as sp
from sympy.core.function import ArgumentIndexError


def variables(names: str) -> tuple[sp.Symbol, ...]:
    """Real symbols with no other built-in assumption, the only kind that the kernel accepts."""
    return tuple(sp.symbols(names, real=True, seq=True))


class Tail(sp.Function):
    """The lower or upper tail of a distribution: the point first, then the shapes."""

    is_real = True
    upper: ClassVar[bool] = False
    support: ClassVar[tuple[sp.Expr, sp.Expr]] = (-sp.oo, sp.oo)

    @classmethod
    def _should_evalf(cls, arg: sp.Expr) -> int:
        return -1

    def density(self) -> sp.Expr:
        raise NotImplementedError

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        if argindex != 1:
            raise ArgumentIndexError(self, argindex)
        return -self.density() if self.upper else self.density()


class NormalTail(Tail):
    nargs = 1

    def density(self) -> sp.Expr:
        return normal_pdf(self.args[0])


class BetaTail(Tail):
    nargs = 3
    support = (sp.S.Zero, sp.S.One)

    def density(self) -> sp.Expr:
        x, a, b = self.args
        return x ** (a - 1) * (1 - x) ** (b - 1) / sp.beta(a, b)


class GammaTail(Tail):
    nargs = 2
    support = (sp.S.Zero, sp.oo)

    def density(self) -> sp.Expr:
        x, a = self.args
        return x ** (a - 1) * sp.exp(-x) / sp.gamma(a)


class StudentTail(Tail):
    nargs = 2

    def density(self) -> sp.Expr:
        t, df = self.args
        constant = sp.gamma((df + 1) / 2) / (sp.gamma(df / 2) * sp.sqrt(sp.pi * df))
        return constant * (1 + t**2 / df) ** (-(df + 1) / 2)


def normal_pdf(z: sp.Expr) -> sp.Expr:
    return sp.exp(-(z**2) / 2) / sp.sqrt(2 * sp.pi)


class normal_cdf(NormalTail):
    """Φ(z)."""


class normal_sf(NormalTail):
    """1 − Φ(z)."""

    upper = True


class beta_cdf(BetaTail):
    """I_x(a, b), for 0 ≤ x ≤ 1 and a, b > 0."""


class beta_sf(BetaTail):
    """1 − I_x(a, b)."""

    upper = True


class gamma_cdf(GammaTail):
    """P(a, x), written `gamma_cdf(x, a)`, for x ≥ 0 and a > 0."""


class gamma_sf(GammaTail):
    """1 − P(a, x)."""

    upper = True


class student_cdf(StudentTail):
    """The t distribution's mass below t, for df > 0."""


class student_sf(StudentTail):
    """The t distribution's mass above t."""

    upper = True


LOWER_TAIL: dict[type[Tail], type[Tail]] = {
    normal_sf: normal_cdf,
    beta_sf: beta_cdf,
    gamma_sf: gamma_cdf,
    student_sf: student_cdf,
}
OTHER_TAIL = LOWER_TAIL | {lower: upper for upper, lower in LOWER_TAIL.items()}
TAILS: tuple[type[Tail], ...] = (*LOWER_TAIL.values(), *LOWER_TAIL)
