"""The t test's Bayes factor under a Cauchy prior on the effect size δ (the JZS Bayes factor).

Every quantity is an expression, relative to the likelihood of δ = 0, which `evaluate` certifies.
With n the effective size, the statistic is noncentral t with noncentrality δ√n.
"""

from dataclasses import dataclass

import sympy as sp

from lindley_sym.errors import InputError
from lindley_sym.numerics.integration.cauchy_prior import below_zero, joint, whole_line
from lindley_sym.numerics.integration.noncentral import t_likelihood_ratio


@dataclass(frozen=True)
class TTest:
    """A t statistic. `size` is n for one sample, and n₁n₂/(n₁ + n₂) for two."""

    statistic: sp.Expr
    df: sp.Expr
    size: sp.Expr

    def __post_init__(self) -> None:
        for name in ("statistic", "df", "size"):
            object.__setattr__(self, name, sp.sympify(getattr(self, name), strict=True))

    def likelihood_ratio(self, effect: sp.Expr) -> sp.Expr:
        if effect == 0:
            return sp.S.One
        return t_likelihood_ratio(effect * sp.sqrt(self.size), self.statistic, self.df)

    def bayes_factor_10(self, scale: sp.Expr, alternative: str = "two-sided") -> sp.Expr:
        """Against δ = 0, for a Cauchy(0, `scale`) prior that is cut to the alternative's side."""
        if alternative == "two-sided":
            return self.marginal(scale)
        if alternative not in ("greater", "less"):
            raise InputError(f"unknown alternative {alternative!r}: use two-sided, greater or less")
        low, high = (sp.S.Zero, sp.oo) if alternative == "greater" else (-sp.oo, sp.S.Zero)
        return 2 * self.marginal(scale, low, high)

    def marginal(self, scale: sp.Expr, low: sp.Expr = -sp.oo, high: sp.Expr = sp.oo) -> sp.Expr:
        """The likelihood ratio times the Cauchy density, integrated from `low` to `high`."""
        t, df, size = self.statistic, self.df, self.size
        if (low, high) == (-sp.oo, sp.oo):
            return whole_line().at(t, df, size * scale**2)
        if (low, high) in ((-sp.oo, 0), (0, sp.oo)):
            return below_zero().at(t if high == 0 else -t, df, size, scale)
        # The half-line that holds the estimate is the whole line less the other half, which
        # is found directly and so is right however small it is.
        estimate = t / sp.sqrt(size)
        if high == sp.oo and (estimate - low).is_positive:
            return self.marginal(scale) - self.marginal(scale, -sp.oo, low)
        if low == -sp.oo and (high - estimate).is_positive:
            return self.marginal(scale) - self.marginal(scale, high, sp.oo)
        return joint(t, df, size, scale, low, high)
