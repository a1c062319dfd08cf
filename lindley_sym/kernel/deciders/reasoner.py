"""Deciding claims under assumptions: where an expression is defined, and what then holds.

A reasoner has private state, so each application of a rule makes its own.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import sympy as sp
from sympy.core.function import AppliedUndef

from lindley_sym.kernel.claims import Unshown, check_vocabulary, is_infinite, is_universal
from lindley_sym.kernel.deciders.domains import Variables, domain, inside_range
from lindley_sym.kernel.deciders.matrices.algebra import MatrixAlgebra
from lindley_sym.kernel.deciders.matrices.determinants import Determinants
from lindley_sym.kernel.deciders.matrices.summaries import MatrixSummaries
from lindley_sym.kernel.deciders.ratios import Ratio
from lindley_sym.kernel.deciders.samples import SampleAlgebra
from lindley_sym.kernel.deciders.signs.prover import SignProver
from lindley_sym.kernel.deciders.signs.sets import ANY, Signs
from lindley_sym.kernel.deciders.stated import Stated
from lindley_sym.kernel.facts import Fact, Lemma
from lindley_sym.kernel.lemmas import sources
from lindley_sym.symbolic.claims import INTEGER, POSITIVE_DEFINITE, SIGNS, Claim, Rejected, integer
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.guesses import evaluated
from lindley_sym.symbolic.literal import add, difference, is_polynomial
from lindley_sym.symbolic.notation import Each, Element
from lindley_sym.symbolic.summaries import MATRIX_NUMBERS, SUMMARIES, Form
from lindley_sym.symbolic.terms import (
    BINDERS,
    DISCRETE,
    RANGES,
    free,
    identity,
    operands,
    range_of,
    subterms,
)
from lindley_sym.symbolic.vocabulary import FUNCTIONS

# Nothing is known of how these vary, unless a fact says so.
INSCRUTABLE = (*BINDERS, AppliedUndef, Element, *SUMMARIES)


class Reasoner(SignProver):
    def __init__(self, known: Iterable[Claim], lemmas: set[Lemma] | None = None) -> None:
        super().__init__(set() if lemmas is None else lemmas)
        self.known: list[Claim] = []
        self.stated = Stated()
        self._unlearnt: list[Claim] = []
        self._defined: set[object] = set()
        # The signs of plain variables decide the normal form of the rest, so they come first.
        for claim in sorted(dict.fromkeys(known), key=_complexity):
            self.accept(claim)

    @cached_property
    def matrices(self) -> MatrixAlgebra:
        return MatrixAlgebra(self)

    @cached_property
    def summaries(self) -> MatrixSummaries:
        return MatrixSummaries(self)

    @cached_property
    def determinants(self) -> Determinants:
        return Determinants(self)

    @cached_property
    def samples(self) -> SampleAlgebra:
        return SampleAlgebra(self)

    def accept(self, claim: Claim) -> None:
        self.known.append(claim)
        self.stated.add(claim)
        if is_universal(claim) and claim.relation == INTEGER:
            self._whole_kinds.add((Element, claim.left.base))
        if claim.left.is_Matrix or is_universal(claim):
            self.matrices.forget()
            self._forget()
        elif not is_infinite(claim):
            self.presume_defined(claim.left, claim.right)
            self._unlearnt.append(claim)

    def presume_defined(self, *terms: sp.Expr) -> None:
        self._defined.update(*map(_parts, terms))

    def presumes_inverse(self, matrix: sp.MatrixExpr) -> bool:
        """Whether something that is known has this matrix's inverse as a part."""
        sides = (side for claim in self.known for side in claim.sides)
        return any(matrix in _inverted_in(part) for side in sides for part in subterms(side))

    def bounds_of_element(
        self, base: sp.Symbol, at: tuple[Ratio, ...]
    ) -> Iterator[tuple[Ratio, Signs]]:
        for claim in self.known:
            if is_universal(claim) and Each(base) in claim.sides:
                left, right = (
                    self.element(s.base, at) if type(s) is Each else self.normal(s)
                    for s in claim.sides
                )
                yield left - right, SIGNS.get(claim.relation, ANY)

    def _catch_up(self) -> None:
        """Learning is slow, and a rule that only looks claims up never needs it."""
        pending, self._unlearnt = self._unlearnt, []
        for claim in pending:
            self.learn(claim)

    def normal(self, expr: sp.Expr) -> Ratio:
        if self._unlearnt:
            self._catch_up()
        return self.forms.get(expr) or super().normal(expr)

    def is_absurd(self) -> bool:
        self._catch_up()
        return super().is_absurd()

    def admit(self, fact: Fact) -> None:
        """Use a fact whose assumptions can be shown here."""
        for assumption in fact.assumptions:
            self.require(assumption)
        self.accept(fact.claim)

    def inside(self, variables: Variables, conditions: Iterable[Claim] = ()) -> "Reasoner":
        """Reason under a binder, where nothing known of the outer `variables` applies."""
        kept = (c for c in self.known if free(c).isdisjoint(variables))
        return Reasoner([*kept, *conditions], self.lemmas)

    def require(self, claim: Claim) -> None:
        if claim in self.stated:
            return
        if is_infinite(claim):
            raise Unshown(claim)
        if is_universal(claim):
            self._require_of_every_element(claim)
            return
        if claim.left.is_Matrix:
            self._catch_up()
        if claim.relation == POSITIVE_DEFINITE:
            self.matrices.require_definite(claim.left)
            return
        if claim.left.is_Matrix and claim.relation == "=":
            if not self.matrices.equal(claim.left, claim.right):
                raise Unshown(claim)
            return
        self.require_defined(claim.left)
        self.require_defined(claim.right)
        if not self._relation_holds(claim):
            raise Unshown(claim)

    def _require_of_every_element(self, claim: Claim) -> None:
        # Nothing but a claim about every element says anything of the one at a new index.
        index = sp.Dummy(real=True)
        one = claim.with_each_side(lambda s: Element(s.base, index) if type(s) is Each else s)
        if not self.inside([], [integer(index)]).holds(one):
            raise Unshown(claim)

    def holds(self, claim: Claim) -> bool:
        try:
            self.require(claim)
        except Rejected:
            return False
        return True

    def _relation_holds(self, claim: Claim) -> bool:
        if claim.relation in SIGNS and claim in self.stated:
            return True
        if claim.relation == INTEGER:
            return self.is_integer(self.normal(claim.left))
        if claim.relation == "=":
            if identity(claim.left) == identity(claim.right):
                return True
            return self.vanishes(self.normal(claim.left) - self.normal(claim.right))
        gap, allowed = difference(claim.left, claim.right), SIGNS[claim.relation]
        # The quickest way first. The last also seeks the sign of every part.
        if self.stated.sign(gap) <= allowed:
            return True
        self._catch_up()
        return self.evident_sign_of(gap) <= allowed or self.has_sign(gap, allowed)

    def summary(self, expr: sp.Expr) -> Ratio:
        is_matrix_number = type(expr) in MATRIX_NUMBERS
        return self.summaries.normal(expr) if is_matrix_number else super().summary(expr)

    def binder(self, expr: sp.Expr) -> Ratio:
        return self.samples.normal(expr) or super().binder(expr)

    def sign_of(self, expr: sp.Expr) -> Signs:
        self._catch_up()
        return super().sign_of(expr)

    def vanishes(self, value: Ratio) -> bool:
        remainder = value.renewed().top
        for equation in self.equations * 2:
            if divisor := equation.renewed().top:
                remainder = self.ratio(divmod(remainder, divisor)[1]).top
        return not remainder or (len(remainder) <= 8 and self.evident_sign(value) <= SIGNS["="])

    def is_defined(self, expr: sp.Expr) -> bool:
        return self.holds(Claim(expr, "=", expr))

    def require_defined(self, expr: sp.Expr) -> None:
        check_vocabulary(expr)
        self._require_defined(expr)

    def _require_defined(self, expr: sp.Expr) -> None:
        if not expr.args or (key := identity(expr)) in self._defined:
            return
        for operand in operands(expr):
            self._require_defined(operand)
        if type(expr) in MATRIX_NUMBERS:
            self.normal(expr)
        elif isinstance(expr, (*BINDERS, *SUMMARIES)):
            self._require_finite(expr)
        elif not (expr.is_Add or expr.is_Mul):
            self.require_domain(expr, ())
        self._defined.add(key)

    def require_domain(self, node: sp.Expr, moving: Variables) -> None:
        if not (alternatives := domain(node, moving)):
            raise Unshown(Claim(node, "=", node))
        if not any(all(map(self._relation_holds, claims)) for claims in alternatives):
            failed = next(c for c in alternatives[0] if not self._relation_holds(c))
            raise Unshown(failed, node)

    def _require_finite(self, node: sp.Expr) -> None:
        """Finite sums and products, and proper integrals, exist. Others need a fact about them."""
        if type(node) in RANGES and len(operands(node)) == 2:
            body, variable, low, high = range_of(node)
            self.require_ordered(node)
            conditions = inside_range(node)
            if type(node) in DISCRETE:
                self.inside([variable], conditions).require_defined(body)
            else:
                closed = [Claim(low, "<=", variable), Claim(variable, "<=", high)]
                self.inside([variable], closed).require_continuous(body, [variable], nearby=False)
            return
        raise Unshown(Claim(node, "=", node))

    def require_ordered(self, node: sp.Expr) -> None:
        """The ends are in order. Those of a sum are integers, and it may be empty."""
        _, _, low, high = range_of(node)
        inside_range(node)
        counts = type(node) in DISCRETE
        for end in operands(node):
            self.require(integer(end) if counts else Claim(end, "=", end))
        if len(operands(node)) == 2:
            self.require(Claim(low, "<=", add(high, 1) if counts else high))

    def require_continuous(self, expr: sp.Expr, moving: Variables, nearby: bool = True) -> None:
        """Continuous in `moving` around each point, or (not `nearby`) along the allowed points."""
        self.require_defined(expr)
        for node in subterms(expr):
            if free(node).isdisjoint(moving):
                continue
            if type(node) is sp.sign:
                self.require(Claim(node.args[0], "!="))
            elif type(node) is Form and all(free(c).isdisjoint(moving) for c in _scalars(node)):
                self.lemmas.add(sources.DEFINITE)
            elif type(node) in DISCRETE and len(operands(node)) == 2:
                self._require_continuous_terms(node, moving, nearby)
            elif isinstance(node, INSCRUTABLE) or (
                type(node) in FUNCTIONS and not FUNCTIONS[type(node)].continuous
            ):
                raise Rejected(f"cannot show that {node} is continuous")
            elif nearby or (node.is_Pow and not free(node.exp).isdisjoint(moving)):
                self.require_domain(node, moving)
            if isinstance(node, Tail) and any(
                not free(a).isdisjoint(moving) for a in node.args[1:]
            ):
                self.lemmas.add(sources.CONTINUITY)

    def _require_continuous_terms(self, node: sp.Expr, moving: Variables, nearby: bool) -> None:
        body, variable, low, high = range_of(node)
        if variable in moving or not (free(low) | free(high)).isdisjoint(moving):
            raise Rejected(f"cannot show that {node} is continuous")
        self.require_ordered(node)
        self.inside([variable], inside_range(node)).require_continuous(body, moving, nearby)

    def derivative(self, expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
        """For a search: a guess at the tidy derivative of a term that is shown to have one."""
        from lindley_sym.kernel.deciders.derivatives import slope_of

        return evaluated(slope_of(self, expr, x))


@lru_cache(maxsize=1 << 12)
def _parts(term: sp.Expr) -> frozenset[object]:
    return frozenset(map(identity, subterms(term)))


def _inverted_in(node: sp.Expr) -> list[sp.MatrixExpr]:
    if not (node.is_Matrix or type(node) in MATRIX_NUMBERS):
        return []
    own = [node.arg] if type(node) is sp.Inverse else []
    return own + [found for part in node.args for found in _inverted_in(part)]


def _scalars(node: sp.Expr) -> list[sp.Expr]:
    """The scalar factors within a form or a matrix."""
    parts = node.shape if type(node) is sp.MatrixSymbol else node.args
    return [c for part in parts for c in (_scalars(part) if part.is_Matrix else [part])]


@lru_cache(maxsize=1 << 12)
def _complexity(claim: Claim) -> int:
    if claim.left.is_Matrix or is_universal(claim):
        return -1
    if not (is_polynomial(claim.left) and is_polynomial(claim.right)):
        return 1000
    return 0 if claim.relation in ("=", INTEGER) else len(free(claim))
