"""Real numbers that are made from vectors of any length: integrals, chances and variances.

Their `parts` hold each vector as its squared length, and each square matrix as its trace.
"""

import sympy as sp

from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.summaries import Summary, dot


class VectorIntegral(Summary):
    """`VectorIntegral(w, β)` is the integral of w over all column vectors β."""

    @property
    def bound(self) -> tuple[sp.MatrixSymbol]:
        return (self.args[1],)

    @property
    def parts(self) -> tuple[sp.Expr, ...]:
        weight, vector = self.args
        return weight, dot(vector, vector)

    @property
    def spelled(self) -> sp.Expr:
        weight, vector = self.args
        latex = r"\int_{\mathbb{R}^{#3}} #1 \, d#2"
        return Named(0, latex, "∫_(ℝ^#3) #1 d#2", weight, vector, vector.rows)


class NormalChance(Summary):
    """`NormalChance(T, t, Y, μ, σ)` is Pr(T ≥ t), where the vector Y in T is N(μ, σ² I).

    T needs a value only with probability 1. Y is bound in T, and must not occur in t, μ or σ.
    """

    @property
    def bound(self) -> tuple[sp.MatrixSymbol]:
        return (self.args[2],)

    @property
    def outside(self) -> tuple[sp.Expr, ...]:
        return self.args[1], *self.args[3:]

    @property
    def parts(self) -> tuple[sp.Expr, ...]:
        statistic, threshold, vector, mean, sd = self.args
        return statistic, threshold, dot(vector, mean), sd

    @property
    def spelled(self) -> sp.Expr:
        statistic, threshold, vector, mean, sd = self.args
        latex = r"\Pr(#1 \ge #2 \mid #3 \sim \mathrm{N}(#4, #5))"
        shown = statistic, threshold, vector, mean, sp.MatMul(sd**2, sp.Identity(vector.rows))
        return Named(0, latex, "Pr(#1 ≥ #2 | #3 ~ N(#4, #5))", *shown)


class MixedModelVariance(Summary):
    """`MixedModelVariance(g, (s₁, G₁), (s₂, G₂), …)`, for n independent vectors Yᵢ ~ N(Xᵢβ, V).

    V is s₁² G₁ + s₂² G₂ + …, and g is a function of the s. This is the variance of the normal limit
    of √n (ĝ − g), when β and the s are estimated together by maximum likelihood. It has a value
    only if that limit is the same for every β, and all known designs Xᵢ of one width.
    """

    @property
    def covariance(self) -> sp.MatrixExpr:
        terms = (sp.MatMul(inert(sp.Pow, sd, sp.S(2)), pattern) for sd, pattern in self.args[1:])
        return sp.MatAdd(*terms)

    @property
    def parts(self) -> tuple[sp.Expr, ...]:
        return self.args[0], inert(sp.Trace, self.covariance)

    @property
    def spelled(self) -> sp.Expr:
        latex = r"\operatorname{avar}(#1 \mid Y_i \sim \mathrm{N}(X_i \beta, #2))"
        return Named(0, latex, "avar(#1 | Yᵢ ~ N(Xᵢβ, #2))", self.args[0], self.covariance)
