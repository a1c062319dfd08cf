"""The sums that the kernel cites, and how to see one of them in a term."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import sympy as sp

from lindley_sym.kernel import Fact, Rejected
from lindley_sym.kernel.lemmas import identities
from lindley_sym.kernel.lemmas.identities import k, n, r, x, y
from lindley_sym.symbolic.functions import beta_sf, gamma_sf
from lindley_sym.symbolic.terms import range_of
from lindley_sym.tactics.guessing.tidy import merged
from lindley_sym.tactics.sums.hypergeometric import Recurrence, Term


@cache
def _series() -> dict[Fact, tuple[Recurrence, sp.Expr | None]]:
    """The recurrence of each one's term, and the share of the whole that comes before k ≥ 1."""
    binomial = Recurrence((n - k) * x, k * y), beta_sf(x / (x + y), k, n - k + 1)
    return {
        identities.BINOMIAL_SUM: binomial,
        identities.EXPONENTIAL_SERIES: (Recurrence(x, k), gamma_sf(x, k)),
        identities.NEGATIVE_BINOMIAL_SERIES: (Recurrence(x * (k + r), k), beta_sf(x, k, r)),
        identities.LOGARITHMIC_SERIES: (Recurrence(x * k, k), None),
        identities.BASEL_SERIES: (Recurrence(k**2, k**2), None),
    }


class Standard(NamedTuple):
    """A term is `weight` × its polynomial × the term of `identity`, at the index k + `shift`."""

    identity: Fact
    values: dict[sp.Symbol, sp.Expr]
    weight: sp.Expr
    shift: sp.Expr

    def _at(self, formula: sp.Expr, index: sp.Expr) -> sp.Expr:
        return formula.xreplace({**self.values, k: index})

    def term(self, index: sp.Expr) -> sp.Expr:
        return self._at(range_of(self.identity.claim.left).body, index)

    def recurrence(self, index: sp.Expr) -> Recurrence:
        return Recurrence(*(self._at(part, index) for part in _series()[self.identity][0]))

    def flow(self, index: sp.Expr) -> sp.Expr:
        """The term times the recurrence's `below`, which is defined one index further."""
        below, body = _series()[self.identity][0].below, range_of(self.identity.claim.left).body
        return self._at(merged(sp.Mul.make_args(below * body)), index)

    def share(self, index: sp.Expr) -> sp.Expr:
        if (share := _series()[self.identity][1]) is None:
            raise Rejected("the partial sums have no closed form")
        return self._at(share, index)


def standards(term: Term) -> Iterator[Standard]:
    """The standard sums that `term` may be a multiple of."""
    tops, bottoms, mirrored = term.levels(1, 1), term.levels(1, -1), term.levels(-1, -1)
    if not bottoms:
        return
    shift, z = bottoms[0] - 1, term.rate()
    weight = term.constant * term.powers_at(-shift)
    if term.size == 1:
        yield Standard(identities.EXPONENTIAL_SERIES, {x: z}, weight, shift)
    elif term.size == 2 and mirrored:
        count = sp.expand(mirrored[0] + shift - 1)
        values = {x: term.rate(falling=False), y: 1 / term.rate(falling=True), n: count}
        powers = term.powers_at(-shift, falling=False) * term.powers_at(count - shift, falling=True)
        weight = term.constant * powers / sp.gamma(count + 1)
        yield Standard(identities.BINOMIAL_SUM, values, weight, shift)
    elif term.size == 2 and tops == [shift]:
        yield Standard(identities.LOGARITHMIC_SERIES, {x: z}, weight, shift)
    elif term.size == 2 and tops:
        values = {x: z, r: sp.expand(tops[0] - shift)}
        weight *= sp.gamma(values[r])
        yield Standard(identities.NEGATIVE_BINOMIAL_SERIES, values, weight, shift)
    elif term.size == 4 and tops == [shift] * 2 and bottoms == [shift + 1] * 2 and z == 1:
        yield Standard(identities.BASEL_SERIES, {}, weight, shift)
