"""The term of a sum, taken apart into a polynomial, powers and gamma functions. Only a guess."""

from collections import Counter
from typing import NamedTuple

import sympy as sp

from lindley_sym.kernel import Rejected
from lindley_sym.kernel.algebra import Reasoner
from lindley_sym.symbolic.terms import free
from lindley_sym.symbolic.vocabulary import GAMMA_FAMILY, applied, partial_definition
from lindley_sym.tactics.guessing.algebra import degree, is_polynomial_in, line, weights_for
from lindley_sym.tactics.guessing.tidy import tidy

_MAX_DEGREE = 24


class Recurrence(NamedTuple):
    """A term b(k) with b(k + 1) `below`(k + 1) = b(k) `above`(k)."""

    above: sp.Expr
    below: sp.Expr

    def reduce(
        self, reasoner: Reasoner, k: sp.Symbol, polynomial: sp.Expr, remainder: bool
    ) -> tuple[sp.Expr, sp.Expr]:
        """Q and c with polynomial × b = Δ(Q × below × b) + c b; c is 0 unless `remainder`."""
        size = degree(polynomial, k) + (0 if remainder else 2 + degree(self.below, k))
        if size > _MAX_DEGREE:
            raise Rejected("the polynomial's degree is too high")
        index, above, below = map(reasoner.normal, (k, self.above, self.below))
        columns = [(index + 1) ** j * above - index**j * below for j in range(size)]
        columns = [reasoner.number(1) if remainder else reasoner.number(0), *columns]
        weights = weights_for(reasoner, k, columns, reasoner.normal(polynomial))
        constant, *rest = (tidy(reasoner, weight) for weight in weights)
        return sp.Add(*(weight * k**j for j, weight in enumerate(rest))), constant


class Term:
    """constant × polynomial × ∏ base^(slope k + level) × ∏ Γ(slope k + level)^power."""

    def __init__(self, reasoner: Reasoner, expr: sp.Expr, k: sp.Symbol) -> None:
        self.reasoner, self.k = reasoner, k
        self.constant = self.polynomial = sp.S.One
        # The factors other than polynomials, as they were written.
        self.written = sp.S.One
        self.powers: list[tuple[sp.Expr, sp.Expr, sp.Expr]] = []
        self.gammas: Counter[tuple[int, sp.Expr]] = Counter()
        for factor in sp.Mul.make_args(expr):
            if k in free(factor) and is_polynomial_in(factor, k):
                self.polynomial *= factor
            else:
                self.written *= factor
                self._take(factor, sp.S.One)
        # The polynomial that is left when gamma functions cancel.
        self.hidden = self._cancel()

    def _take(self, factor: sp.Expr, times: sp.Expr) -> None:
        k, (base, exponent) = self.k, factor.as_base_exp()
        if k not in free(factor):
            self.constant *= factor**times
        elif k not in free(base):
            self.powers.append((base, *line(exponent * times, k)))
        elif exponent != 1 and k not in free(exponent):
            self._take(base, times * exponent)
        elif factor.is_Mul:
            for part in factor.args:
                self._take(part, times)
        elif not times.is_Integer:
            raise Rejected("the term is not hypergeometric")
        elif is_polynomial_in(factor, k):
            self._take_polynomial(factor, int(times))
        elif type(factor) not in GAMMA_FAMILY:
            raise Rejected("the term is not hypergeometric")
        elif definition := partial_definition(type(factor)):
            self._take(applied(definition, *factor.args), times)
        else:
            self._take_gamma(factor.args[0], int(times))

    def _take_polynomial(self, polynomial: sp.Expr, times: int) -> None:
        content, factors = self.reasoner.normal(polynomial).factors()
        self.constant *= self.reasoner.number(content).expr ** times
        for factor, power in factors:
            slope, level = line(factor.expr, self.k)
            if slope == 0:
                self.constant *= level ** (power * times)
                continue
            scale = -slope if self.reasoner.sign_of(factor.expr / slope) <= {-1} else slope
            self.constant *= scale ** (power * times)
            unit = sp.expand(factor.expr / scale)
            self._take_gamma(unit + 1, power * times)
            self._take_gamma(unit, -power * times)

    def _take_gamma(self, argument: sp.Expr, power: int) -> None:
        slope, level = line(argument, self.k)
        if slope == 0:
            self.constant *= sp.gamma(level) ** power
        elif slope == 2:
            self.constant *= (2 ** (level - 1) / sp.sqrt(sp.pi)) ** power
            self.powers.append((sp.Integer(4) ** power, sp.S.One, sp.S.Zero))
            for half in (argument / 2, (argument + 1) / 2):
                self._take_gamma(sp.expand(half), power)
        elif not slope.is_Integer or abs(slope) > 4:
            raise Rejected("the term is not hypergeometric")
        else:
            self.gammas[int(slope), sp.expand(level)] += power

    def _cancel(self) -> sp.Expr:
        hidden = sp.S.One
        while True:
            pairs = [
                (int(top[1] - bottom[1]), top, bottom)
                for top in +self.gammas
                for bottom in -self.gammas
                if top[0] == bottom[0] and (top[1] - bottom[1]).is_Integer
                if 0 < top[1] - bottom[1] <= _MAX_DEGREE
            ]
            if not pairs:
                return hidden
            gap, top, bottom = min(pairs, key=lambda pair: pair[0])
            hidden *= sp.Mul(*(bottom[0] * self.k + bottom[1] + step for step in range(gap)))
            self.gammas.update({top: -1, bottom: 1})

    def levels(self, slope: int, power: int) -> list[sp.Expr]:
        """Of the gamma functions with this slope, above the line (1) or below it (−1)."""
        chosen = +self.gammas if power > 0 else -self.gammas
        return [level for gradient, level in chosen.elements() if gradient == slope]

    @property
    def size(self) -> int:
        return sum(map(abs, self.gammas.values()))

    def rate(self, falling: bool | None = None) -> sp.Expr:
        """The factor by which the powers grow: all, or those whose exponents rise or fall."""
        return sp.Mul(*(base**slope for base, slope, _ in self._chosen(falling)))

    def powers_at(self, index: sp.Expr, falling: bool | None = None) -> sp.Expr:
        chosen = self._chosen(falling)
        return sp.Mul(*(base ** sp.expand(slope * index + level) for base, slope, level in chosen))

    def _chosen(self, falling: bool | None) -> list[tuple[sp.Expr, sp.Expr, sp.Expr]]:
        return [p for p in self.powers if falling in (None, p[1].could_extract_minus_sign())]

    def recurrence(self) -> Recurrence:
        k, above, after = self.k, self.rate(), sp.S.One
        for (slope, level), power in self.gammas.items():
            steps = range(slope) if slope > 0 else range(slope, 0)
            change = sp.Mul(*(slope * k + level + step for step in steps)) ** abs(power)
            if slope * power > 0:
                above *= change
            else:
                after *= change
        return Recurrence(above, after.xreplace({k: k - 1}))
