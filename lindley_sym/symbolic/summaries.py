"""Real numbers that summarise a whole matrix expression or a whole model."""

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from lindley_sym.symbolic.notation import Named


class Summary(sp.Expr):
    """A scalar whose arguments are not all scalars. It prints as `spelled`."""

    is_commutative = True
    is_real = True
    is_number = False

    def __new__(cls, *args: sp.Basic) -> "Summary":
        return sp.Expr.__new__(cls, *(sp.sympify(arg, strict=True) for arg in args))

    @property
    def bound(self) -> tuple[sp.Symbol, ...]:
        """The variables of its `parts` on which it does not depend."""
        return ()

    @property
    def outside(self) -> tuple[sp.Expr, ...]:
        """The parts in which nothing is bound, so that none of `bound` may occur there."""
        return ()

    @property
    def parts(self) -> tuple[sp.Expr, ...]:
        """The scalar terms in it, of which an end of a range may be infinite."""
        raise NotImplementedError

    @property
    def spelled(self) -> sp.Expr:
        raise NotImplementedError

    @property
    def free_symbols(self) -> set[sp.Basic]:
        from lindley_sym.symbolic.terms import free

        return set(free(self))


class Form(Summary):
    """`Form(u, M, v)` is the number uᵀ M v, for column vectors u and v."""

    @property
    def spelled(self) -> sp.Expr:
        u, middle, v = self.args
        inner = () if middle.is_Identity else middle.args if middle.is_MatMul else (middle,)
        return sp.Expr.__new__(
            MatrixElement, sp.MatMul(sp.Transpose(u), *inner, v), *sp.Tuple(0, 0)
        )


# The numbers that are made of matrices alone, and all that are not made of numbers alone.
MATRIX_NUMBERS = (Form, sp.Trace, sp.Determinant)
SUMMARIES = (Summary, *MATRIX_NUMBERS)


def dot(u: sp.MatrixExpr, v: sp.MatrixExpr) -> Form:
    return Form(u, sp.Identity(u.rows), v)


class HalfSpaceShare(Summary):
    """`HalfSpaceShare(w, μ, c)` is the share of the integral of w over vectors μ with cᵀμ ≤ 0."""

    @property
    def bound(self) -> tuple[sp.MatrixSymbol]:
        return (self.args[1],)

    @property
    def outside(self) -> tuple[sp.Expr, ...]:
        return self.args[2:]

    @property
    def parts(self) -> tuple[sp.Expr, ...]:
        weight, vector, normal = self.args
        return weight, dot(vector, normal)

    @property
    def spelled(self) -> sp.Expr:
        weight, vector, normal = self.args
        latex = r"\frac{\int_{#1 \le 0} #2 \, d#3}{\int #2 \, d#3}"
        return Named(0, latex, "∫_(#1 ≤ 0) #2 d#3 / ∫ #2 d#3", dot(normal, vector), weight, vector)


class AsymptoticVariance(Summary):
    """`AsymptoticVariance(g, L, parameters, statistics)`, for n independent units.

    Each unit has the likelihood L, through its sufficient `statistics`. This is the variance of
    the normal limit of √n (ĝ − g), where ĝ is the maximum-likelihood estimate of g.
    """

    @property
    def bound(self) -> tuple[sp.Symbol, ...]:
        return tuple(self.args[3])

    @property
    def outside(self) -> tuple[sp.Expr, ...]:
        return self.args[0], *self.args[2]

    @property
    def parts(self) -> tuple[sp.Expr, ...]:
        return *self.outside, self.args[1]

    @property
    def spelled(self) -> sp.Expr:
        return Named(0, r"\operatorname{avar}(#1)", "avar(#1)", self.args[0])
