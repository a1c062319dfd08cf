"""The slower ways to find the sign of an irreducible polynomial. Each yields sets that hold it."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

import sympy as sp

from lindley_sym.kernel.deciders.polynomials import GENERATORS, NOUGHT, ONE, Poly, remembered
from lindley_sym.kernel.deciders.signs.linear import Inequality
from lindley_sym.kernel.deciders.signs.sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    Signs,
    combined,
    plus,
    raised,
    times,
)

if TYPE_CHECKING:
    from lindley_sym.kernel.deciders.signs.prover import SignProver


def _by_proportion(
    prover: "SignProver", poly: Poly, inequalities: list[Inequality]
) -> Iterator[Signs]:
    """A known inequality times a monomial, which roots such as √2 can disguise."""
    lead = min(poly.summands, key=lambda term: 0 in prover.polynomial_sign(term))
    for each in inequalities:
        known, strict = each.poly, each.strict
        for term in known.summands if len(known) == len(poly) else ():
            if prover.ratio(poly * term - known * lead).is_zero and 0 not in prover.polynomial_sign(
                term
            ):
                yield times(
                    POSITIVE if strict else NONNEGATIVE,
                    prover.polynomial_sign(term),
                    prover.polynomial_sign(lead),
                )


def _by_logarithms(prover: "SignProver", poly: Poly, _: list[Inequality]) -> Iterator[Signs]:
    """Compare two positive terms through their logarithms, or logarithms through exp."""
    kinds = {prover.atoms[index].kind for index in poly.atoms}
    if kinds == {sp.log} and poly.total_degree == 1:
        if all(abs(c) <= 12 for c in poly.terms.values()):
            yield prover.sign(prover.exp(prover.ratio(poly)) - 1)
    elif sp.exp in kinds and len(poly) == 2:
        first, second = map(prover.ratio, poly.summands)
        lead = prover.sign(first)
        if lead in (POSITIVE, NEGATIVE) and prover.sign(-second) == lead:
            yield times(lead, prover.sign(prover.log(first) - prover.log(second)))


def _by_squares(prover: "SignProver", poly: Poly, _: list[Inequality]) -> Iterator[Signs]:
    """A quadratic by its discriminant; a + b√c by comparing a² with b²c."""
    for index in poly.atoms:
        parts = poly.coefficients(index)
        if len(parts) == 3 and (lead := prover.polynomial_sign(parts[2])) in (POSITIVE, NEGATIVE):
            discriminant = prover.polynomial_sign(parts[1] ** 2 - 4 * parts[0] * parts[2])
            yield times(lead, plus(NONNEGATIVE, times(NEGATIVE, discriminant)))
        elif len(parts) == 2 and prover.rules.get(index, (0,))[0] == 2:
            root_part = parts[1] * GENERATORS[index]
            if prover.polynomial_sign(parts[0]) == ANY == prover.polynomial_sign(root_part):
                continue
            excess = prover.sign(prover.ratio(parts[0] ** 2 - root_part**2))
            for larger, margin in ((parts[0], excess), (root_part, times(NEGATIVE, excess))):
                if margin <= NONNEGATIVE:
                    yield prover.polynomial_sign(larger) | (margin & ZERO)


def _by_bounds(prover: "SignProver", poly: Poly, inequalities: list[Inequality]) -> Iterator[Signs]:
    """Expand around a bound of one atom, or in the Bernstein basis between two."""
    for index in reversed(poly.atoms):
        parts, t = poly.coefficients(index), GENERATORS[index]
        ends: dict[int, list[tuple[Poly, Signs]]] = {1: [], -1: []}
        for each in inequalities:
            line = each.poly.coefficients(index) if index in each.atoms else ()
            if len(line) == 2 and line[1].number is not None:
                gap = POSITIVE if each.strict else NONNEGATIVE
                ends[1 if line[1].lead > 0 else -1].append((-line[0] / line[1], gap))
        choices = [(low + high * t, 1 + t, u, v) for (low, u), (high, v) in product(*ends.values())]
        choices += [(end + s * t, ONE, u, POSITIVE) for s in ends for end, u in ends[s]]
        degree = len(parts) - 1
        for top, bottom, u, v in choices if degree <= 12 else ():
            weights = enumerate(_substituted(parts, top, bottom).coefficients(index))
            terms = (
                times(prover.polynomial_sign(c), raised(u, k), raised(v, degree - k))
                for k, c in weights
            )
            yield combined(plus, terms)


@remembered
def _substituted(parts: tuple[Poly, ...], top: Poly, bottom: Poly) -> Poly:
    """The polynomial with these coefficients at top/bottom, cleared of its denominator."""
    degree = len(parts) - 1
    return sum((c * top**k * bottom ** (degree - k) for k, c in enumerate(parts)), start=NOUGHT)


METHODS = (_by_proportion, _by_logarithms, _by_squares, _by_bounds)
