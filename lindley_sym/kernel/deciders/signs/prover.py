"""The search for the signs of a quantity, from what has been learnt.

Every method returns a set that contains the true sign at each point, so answers combine by
intersection, and giving up means returning all three. The empty set means that no point satisfies
the assumptions.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

import sympy as sp

from lindley_sym.kernel.deciders.normal_form import NormalForm
from lindley_sym.kernel.deciders.polynomials import GENERATORS, ONE, Monomial, Poly
from lindley_sym.kernel.deciders.ratios import Ratio
from lindley_sym.kernel.deciders.signs.bounds import approximate, atom_bounds
from lindley_sym.kernel.deciders.signs.linear import (
    Inequality,
    contradictory,
    inequality,
    linear_signs,
    products_in,
)
from lindley_sym.kernel.deciders.signs.methods import METHODS
from lindley_sym.kernel.deciders.signs.sets import (
    ANY,
    NEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
    combined,
    constant_sign,
    plus,
    raised,
    times,
    written_sign,
)
from lindley_sym.kernel.facts import Lemma
from lindley_sym.symbolic.claims import INTEGER, SIGNS, Claim
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import identity

Answer = TypeVar("Answer")
_DEPTH = 3
_EFFORT = 200
_MAX_TERMS = 300


class SignProver(NormalForm):
    def __init__(self, lemmas: set[Lemma]) -> None:
        super().__init__(lemmas)
        self.equations: list[Ratio] = []
        self._learnt: list[tuple[Ratio, Signs]] = []
        self._integers: list[Ratio] = []
        self._inequalities: list[Inequality] = []
        self._nonzero: list[Poly] = []
        self._whole_kinds: set[object] = {sp.floor}
        self._answers: dict[Poly, tuple[int, Signs]] = {}
        self._forget()

    def _forget(self) -> None:
        self.forms.clear()
        self._reopen_questions()
        self._expr_signs: dict[sp.Expr, Signs] = {}
        self._bounds: dict[int, list[Inequality]] = {}
        self._depth, self._effort = _DEPTH, _EFFORT

    def _reopen_questions(self) -> None:
        """What was found stays true, but more may now be found."""
        self._evident_signs: dict[sp.Expr, Signs] = {}
        self._answers = {key: known for key, known in self._answers.items() if len(known[1]) < 2}

    def learn(self, claim: Claim) -> None:
        """Take a claim as true, and both its sides as defined."""
        # The right side first: a new atom on the left is then the one that an equation eliminates.
        right = self.normal(claim.right)
        value = self.normal(claim.left) - right
        if claim.relation == INTEGER:
            self._integers.append(self.normal(claim.left))
        elif claim.relation == "=" and self._eliminate(value):
            if any(earlier.renewed() is not earlier for earlier, _ in self._learnt):
                self._relearn()
            if value.bottom is not ONE:
                self.note(self.ratio(value.bottom), NONZERO)
        else:
            if claim.relation == "=":
                self.equations.append(value)
                self.synonyms[identity(claim.left)] = self.normal(claim.right)
            self._learnt.append((value, SIGNS[claim.relation]))
            self._inequalities += self._as_inequalities(*self._learnt[-1])
        self._forget()

    def _relearn(self) -> None:
        self._learnt = [(earlier.renewed(), signs) for earlier, signs in self._learnt]
        self._inequalities, self._nonzero = [], []
        for earlier in self._learnt[:]:
            self._forget()
            self._inequalities += self._as_inequalities(*earlier)

    def note(self, value: Ratio, signs: Signs) -> None:
        """Take the signs of a quantity as known. All that was found before stays true."""
        if (value, signs) in self._learnt:
            return
        self._learnt.append((value, signs))
        self._inequalities += self._as_inequalities(value, signs)
        self._reopen_questions()

    def note_integer(self, value: Ratio) -> None:
        self._integers.append(value)

    def _eliminate(self, zero: Ratio) -> bool:
        """Solve `zero = 0` for an atom in which it is linear, with a slope that is not 0.

        That atom is the newest, or one on which no other depends, so rules never form a cycle.
        """
        uses = [arg.pair for atom in self.atoms for arg in atom.args]
        uses += [value for _, value in self.rules.values()]
        needed = {index for top, bottom in uses for index in top.atoms + bottom.atoms}
        for rank, index in enumerate(reversed(zero.top.atoms)):
            parts = zero.top.coefficients(index)
            if len(parts) != 2 or index in self.rules or (rank and index in needed):
                continue
            if 0 not in self.evident_sign(self.ratio(parts[1])):
                self.relate(index, 1, self.ratio(-parts[0], parts[1]))
                return True
        return False

    def _as_inequalities(self, value: Ratio, signs: Signs) -> list[Inequality]:
        content, factors = value.factors()
        self._nonzero += [f.top for f, m in factors if m < 0 or 0 not in signs]
        rest, known = ONE, constant_sign(content)
        factors.sort(key=lambda each: each[0].top.size)
        for factor, multiplicity in factors:
            # Once all the others have a sign, the inequality itself gives that of the longest.
            is_last = rest is ONE and factor is factors[-1][0]
            found = ANY if is_last else self.evident_sign(factor)
            if found in (POSITIVE, NEGATIVE):
                known = times(known, raised(found, multiplicity))
            else:
                rest *= (factor.top * factor.bottom) ** abs(multiplicity)
        forms = [(value.top, signs)] if value.bottom is ONE else []
        if content:
            forms += [(rest, times(signs, known))] if len(factors) > 1 or not forms else []
        return [
            inequality(poly * direction, 0 not in allowed)
            for poly, allowed in forms
            for direction in (1, -1)
            if -direction not in allowed
        ]

    def _integer_atoms(self) -> frozenset[int | None]:
        whole = [i for kind in self._whole_kinds for i in self.atoms_of_kind.get(kind, ())]
        return frozenset([integer.renewed().atom for integer in self._integers] + whole)

    def is_integer(self, value: Ratio) -> bool:
        known = [integer.renewed() for integer in self._integers]
        atoms = self._integer_atoms()
        return any(
            rest.bottom is ONE
            and atoms.issuperset(rest.top.atoms)
            and all(coefficient.q == 1 for coefficient in rest.top.terms.values())
            for rest in (value.renewed(), *(value - i * s for i in known for s in (1, -1)))
        )

    def sign_of(self, expr: sp.Expr) -> Signs:
        """Read the sign off the written form first, since expanding hides a sum of squares."""
        if (signs := self._expr_signs.get(expr)) is None:
            if len(signs := written_sign(expr, self.sign_of)) > 1:
                signs &= self.sign(self.normal(expr))
            if len(signs) > 1 and expr.is_Add and self.normal(expr).bottom is not ONE:
                top, _, below = self._cross_multiplied(expr)
                signs &= times(self.sign(top), below)
            self._expr_signs[expr] = signs
        return signs

    def has_sign(self, expr: sp.Expr, allowed: Signs) -> bool:
        """Where 0 is allowed, no effort is first spent on ruling it out."""
        signs = written_sign(expr, self.sign_of)
        if 0 in allowed and not signs <= allowed:
            signs &= self.sign(self.normal(expr), weakly=True)
        return signs <= allowed or self.sign_of(expr) <= allowed

    def _cross_multiplied(self, expr: sp.Expr) -> tuple[Ratio, Ratio, Signs]:
        """A numerator, a denominator, and the denominator's sign as read off the written form."""
        if type(expr) is Named:
            return self._cross_multiplied(expr.body)
        if expr.is_Pow and expr.exp == -1:
            top, bottom, below = self._cross_multiplied(expr.base)
            return bottom, top, times(below, self.sign_of(expr.base)) - ZERO
        if not (expr.is_Add or expr.is_Mul):
            return self.normal(expr), self.number(1), POSITIVE
        (top, bottom, below), *rest = map(self._cross_multiplied, expr.args)
        for other_top, other_bottom, other_below in rest:
            top = top * other_bottom + other_top * bottom if expr.is_Add else top * other_top
            bottom, below = bottom * other_bottom, times(below, other_below)
        return top, bottom, below

    def sign(self, value: Ratio, weakly: bool = False) -> Signs:
        if self._depth == _DEPTH:
            self._effort = _EFFORT
        above = self.polynomial_sign(value.top, weakly)
        if value.bottom is ONE:
            return above
        return times(above, self.polynomial_sign(value.bottom, weakly) - ZERO)

    def evident_sign(self, value: Ratio) -> Signs:
        """The sign without the slower methods, where it would only be convenient to know it."""
        return self._at_depth(0, self.sign, value)

    def evident_sign_of(self, expr: sp.Expr) -> Signs:
        if (signs := self._expr_signs.get(expr) or self._evident_signs.get(expr)) is None:
            if len(signs := written_sign(expr, self.evident_sign_of)) > 1:
                signs &= self.evident_sign(self.normal(expr))
            self._evident_signs[expr] = signs
        return signs

    def _at_depth(self, depth: int, question: Callable[..., Answer], *about: object) -> Answer:
        outer, self._depth = self._depth, depth
        try:
            return question(*about)
        finally:
            self._depth = outer

    def is_absurd(self) -> bool:
        return contradictory({each.row for each in self._inequalities}) or any(
            signs.isdisjoint(self.sign(value.renewed())) for value, signs in self._learnt
        )

    def polynomial_sign(self, poly: Poly, weakly: bool = False) -> Signs:
        """If `weakly`, it stops at ≥ 0 or ≤ 0."""
        if poly.size < 2 and all(map(self.logarithms.__contains__, poly.atoms)):
            return constant_sign(poly.lead)
        depth, signs = self._answers.get(poly, (-1, ANY))
        if depth >= self._depth or len(signs) <= 1:
            return signs
        # Recorded first, so that a method which comes back to this polynomial stops.
        self._answers[poly] = (self._depth, signs)
        for found in self._evidence(poly, weakly):
            signs &= found
            if len(signs) <= 1 or (weakly and not signs >= NONZERO):
                self._answers[poly] = (depth, signs)
                return signs
        self._answers[poly] = (self._depth, signs)
        return signs

    def _evidence(self, poly: Poly, weakly: bool) -> Iterator[Signs]:
        content, factors = poly.factors
        irreducible = len(factors) == 1 and factors[0][1] == 1
        if not irreducible or content != 1:
            parts = (raised(self.polynomial_sign(f, weakly), m) for f, m in factors)
            yield times(constant_sign(content), *parts)
            if irreducible:
                return
        if len(poly) > _MAX_TERMS:
            return
        if len(poly) > 1:
            terms = poly.terms.items()
            yield combined(
                plus, (times(constant_sign(c), self._monomial_sign(m)) for m, c in terms)
            )
        # What is known of these atoms alone often settles it, and saves bounding all the others.
        own = frozenset(poly.atoms)
        yield self._linear(poly, [each for each in self._inequalities if each.atoms <= own])
        if poly.size <= 2:
            yield self._linear(poly, [b for index in own for b in self._bounds_of(index)])
        inequalities = self._relevant(poly)
        if any(not divmod(nonzero, poly)[1] for nonzero in self._nonzero):
            yield NONZERO
        yield self._linear(poly, inequalities)
        yield self._with_products(poly, inequalities)
        if (near := approximate(self.ratio(poly))) is not None:
            yield constant_sign(near)
        if irreducible and len(poly) > 1 and self._depth > 0:
            for method in METHODS:
                attempts = method(self, poly, inequalities)
                while self._effort > 0:
                    self._effort -= 1
                    found: Signs | None = self._at_depth(self._depth - 1, next, attempts, None)
                    if found is None:
                        break
                    yield found

    def _monomial_sign(self, monomial: Monomial) -> Signs:
        return times(*[raised(self.polynomial_sign(GENERATORS[i]), k) for i, k in monomial])

    def _relevant(self, poly: Poly) -> list[Inequality]:
        """The inequalities that are linked to `poly` through shared atoms."""
        pending, seen, found = set(poly.atoms), set(), []
        unused = self._inequalities[:]
        while pending:
            seen.add(index := pending.pop())
            linked = self._bounds_of(index) + [each for each in unused if index in each.atoms]
            if linked:
                unused = [each for each in unused if index not in each.atoms]
                found += linked
                pending |= set().union(*[each.atoms for each in linked]) - seen
        return found

    def _bounds_of(self, index: int) -> list[Inequality]:
        if index not in self._bounds:
            self._at_depth(1, self._find_bounds, index)
        return self._bounds[index]

    def _find_bounds(self, index: int) -> None:
        bounds = self._bounds[index] = []
        for value, signs in atom_bounds(self, index):
            bounds += self._as_inequalities(value, signs)

    def _linear(self, poly: Poly, known: list[Inequality]) -> Signs:
        return linear_signs(poly, frozenset(known), self._integer_atoms())

    def _with_products(self, poly: Poly, known: list[Inequality]) -> Signs:
        more = []
        for monomial, product in products_in(poly, frozenset(known)):
            signs = self._monomial_sign(monomial)
            more += [inequality(product * s, 0 not in signs) for s in (1, -1) if -s not in signs]
        return self._linear(poly, known + more)
