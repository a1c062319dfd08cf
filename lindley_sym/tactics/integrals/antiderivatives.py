"""Guessing antiderivatives. The kernel checks each guess by differentiating it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import sympy as sp

from lindley_sym.kernel import Claim, Rejected
from lindley_sym.kernel.algebra import Ratio, Reasoner
from lindley_sym.symbolic.functions import Tail, beta_cdf, gamma_cdf, normal_cdf, student_cdf
from lindley_sym.symbolic.terms import INFINITIES, free, range_of, subterms
from lindley_sym.tactics.guessing.algebra import weights_for
from lindley_sym.tactics.guessing.families import Recogniser
from lindley_sym.tactics.guessing.tidy import constant, tidy

SPECIAL = (sp.log, sp.atan, sp.erf, Tail, sp.sin, sp.cos, sp.tan)


class InNormalForm(Recogniser):
    """Most families do not fit, and the normal form shows that before anything is written down."""

    def __init__(self, reasoner: Reasoner, density: sp.Expr, x: sp.Symbol) -> None:
        super().__init__(density, x, lambda expr: expr, cache(reasoner.derivative))
        self.reasoner = reasoner

    def constant(self, expr: sp.Expr) -> sp.Expr:
        return constant(self.reasoner, self._normal(expr), [self.x])

    def line(self, expr: sp.Expr, w: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        *columns, target = map(self._normal, (sp.S.One, w, expr))
        level, gradient = weights_for(self.reasoner, self.x, columns, target)
        return tidy(self.reasoner, level), tidy(self.reasoner, gradient)

    def _normal(self, expr: sp.Expr) -> Ratio:
        if expr.has(sp.zoo, sp.nan):
            raise Rejected("the variable is constant")
        return self.reasoner.normal(expr)


class _Guesser:
    """Each shape is recognised by its log-derivative, so it does not matter how it is written."""

    def __init__(self, reasoner: Reasoner, node: sp.Expr) -> None:
        self.reasoner = reasoner
        self.body, self.x, self.low, self.high = range_of(node)
        self.parts = [t for t in dict.fromkeys(subterms(self.body)) if self.x in free(t)]
        self.family = InNormalForm(reasoner, self.body, self.x)

    def power(self, w: sp.Expr) -> sp.Expr:
        exponent = self.family.constant(self.family.score(w) * w + 1)
        return sp.log(w) if exponent == 0 else w**exponent

    def exponential(self, w: sp.Expr) -> sp.Expr:
        return sp.exp(self.family.constant(self.family.score(w)) * w)

    def normal(self, w: sp.Expr) -> sp.Expr:
        mean, variance = self.family.normal(w)
        self.reasoner.require(Claim(variance, ">"))
        return normal_cdf((w - mean) / tidy(self.reasoner, sp.sqrt(variance)))

    def gamma(self, w: sp.Expr) -> sp.Expr:
        shape, rate = self.family.gamma(w)
        return gamma_cdf(rate * w, shape)

    def beta(self, w: sp.Expr) -> sp.Expr:
        return beta_cdf(w, *self.family.beta(w))

    def student(self, quadratic: sp.Expr) -> sp.Expr:
        df, location, squared_scale = self.family.student(quadratic)
        return student_cdf(
            (self.x - location) * tidy(self.reasoner, sp.sqrt(1 / squared_scale)), df
        )

    def shapes(self) -> Iterator[tuple[str, sp.Expr]]:
        bases = [t.base for t in self.parts if t.is_Pow and self.x in free(t.base)]
        exponents = [t.args[0] for t in self.parts if type(t) is sp.exp]
        terms = [s for e in exponents for s in (e, *sp.Add.make_args(e)) if self.x in free(s)]
        powers = [t for t in self.parts if t.is_Pow and self.x in free(t.exp)]
        logarithms = [t for t in self.parts if type(t) is sp.log]
        if not exponents and {self.x, 1 - self.x} <= set(bases):
            yield "beta", self.x
        yield from (("power", w) for w in dict.fromkeys([self.x, *bases, *logarithms]))
        yield from (("exponential", w) for w in exponents)
        yield from (("normal", w) for w in dict.fromkeys([self.x, *logarithms, *bases]))
        yield from (("gamma", w) for w in dict.fromkeys([self.x, 1 / self.x, *terms, *logarithms]))
        yield "beta", self.x
        if self.low not in INFINITIES and self.high not in INFINITIES:
            yield "beta", (self.x - self.low) / (self.high - self.low)
        yield from (("student", w) for w in bases if w.is_Add)
        for base in bases:
            fixed, varying = base.as_independent(self.x, as_Add=True)
            if fixed != 0:
                yield from (("beta", varying / base), ("beta", -varying / fixed))
        yield from (("power", w) for w in self.parts if isinstance(w, SPECIAL))
        yield from (("exponential", power.exp) for power in powers)
        yield from (("beta", w**2) for w in self.parts if type(w) is sp.sin)
        yield from (("beta", sp.sin(w.args[0]) ** 2) for w in self.parts if type(w) is sp.cos)


def outlines(reasoner: Reasoner, node: sp.Expr) -> Iterator[sp.Expr]:
    """Antiderivatives but for a constant factor. A tail's shapes need not be known positive."""
    guesser = _Guesser(reasoner, node)
    for shape, w in dict.fromkeys(guesser.shapes()):
        with suppress(Rejected):
            yield getattr(guesser, shape)(w)


def antiderivatives(reasoner: Reasoner, node: sp.Expr) -> Iterator[sp.Expr]:
    """Candidates for the integrand of `node`; `reasoner` holds what is known inside its range."""
    body, x, _, _ = range_of(node)
    for outline in outlines(reasoner, node) if x in free(body) else [x]:
        with suppress(Rejected):
            slope = reasoner.normal(reasoner.derivative(outline, x))
            yield constant(reasoner, reasoner.normal(body) / slope, [x]) * outline
