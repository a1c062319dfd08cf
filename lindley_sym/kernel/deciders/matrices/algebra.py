"""Deciding equations between matrices, and which are invertible or positive definite.

The inverse of a polynomial that is no product of square letters is a new letter.
"""

from contextlib import suppress
from functools import cache, lru_cache, reduce
from itertools import islice, product
from typing import TYPE_CHECKING, NamedTuple

import sympy as sp

from lindley_sym.kernel.claims import Unshown
from lindley_sym.kernel.deciders.matrices.explicit import entries, is_explicit
from lindley_sym.kernel.deciders.matrices.words import (
    Letter,
    Polynomial,
    Word,
    Zeros,
    collect,
    minus,
    proportion,
    rewritten,
    spelt,
    times,
)
from lindley_sym.kernel.deciders.ratios import Ratio
from lindley_sym.kernel.lemmas import sources
from lindley_sym.symbolic.claims import POSITIVE_DEFINITE, SIGNS, Claim, Rejected, integer
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.terms import free

if TYPE_CHECKING:
    from lindley_sym.kernel.deciders.reasoner import Reasoner

_MAX_CHOICES = 64


class Inverted(NamedTuple):
    terms: Polynomial
    # A matrix that the polynomial is equal to.
    matrix: sp.MatrixExpr
    definite: bool


class MatrixAlgebra:
    def __init__(self, scalars: "Reasoner") -> None:
        self.scalars = scalars
        self.one = scalars.number(1)
        self.inverted: list[Inverted] = []
        self.expansions: dict[sp.MatrixExpr, Polynomial] = {}
        self._zeros: Zeros | None = None
        self._sizes: set[sp.Expr] = set()
        self._unfolding: set[sp.MatrixExpr] = set()
        self.transposed = cache(self._transposed)

    def forget(self) -> None:
        self.expansions.clear()
        self.transposed.cache_clear()
        self._zeros = None

    def is_nonzero(self, value: Ratio) -> bool:
        return 0 not in self.scalars.sign(value)

    def is_definite_letter(self, letter: Letter) -> bool:
        if isinstance(letter.name, int):
            return self.inverted[letter.name].definite
        return Claim(letter.name, POSITIVE_DEFINITE) in self.scalars.stated

    def _transposed(self, word: Word) -> Word:
        return tuple(map(self._transposed_letter, reversed(word)))

    def transpose(self, terms: Polynomial) -> Polynomial:
        return collect((self.transposed(word), c) for word, c in terms.items())

    def _transposed_letter(self, letter: Letter) -> Letter:
        if self.is_definite_letter(letter):
            return letter
        if isinstance(letter.name, int):
            terms, matrix, _ = self.inverted[letter.name]
            return self._inverse_letter(self.transpose(terms), sp.Transpose(matrix), False)
        name, rows, columns, inverted, transposed = letter
        if any(claim in self.scalars.stated for claim in _symmetry_of(name)):
            return letter
        return Letter(name, columns, rows, inverted, not transposed)

    def expand(self, matrix: sp.MatrixExpr) -> Polynomial:
        """Fails unless the matrix is defined."""
        if matrix in self.expansions:
            return self.expansions[matrix]
        terms = self._expand(matrix)
        if matrix.is_Matrix and not self._unfolding:
            self.expansions[matrix] = terms
        return terms

    def _expand(self, matrix: sp.MatrixExpr) -> Polynomial:
        kind = type(matrix)
        if not matrix.is_Matrix:
            self.scalars.require_defined(matrix)
            return collect([((), self.scalars.normal(matrix))])
        if kind in (sp.MatrixSymbol, sp.Identity, sp.ZeroMatrix, sp.OneMatrix):
            return self._plain(matrix)
        if kind is sp.ImmutableMatrix:
            raise Rejected(f"{matrix} is written out, and the matrices beside it are not")
        if kind is sp.Inverse:
            return self._inverse(matrix)
        parts = [self.expand(arg) for arg in matrix.args]
        if kind is sp.Transpose:
            return self.transpose(parts[0])
        if kind is sp.MatAdd:
            return collect(term for part in parts for term in part.items())
        return reduce(times, parts)

    def _plain(self, matrix: sp.MatrixExpr) -> Polynomial:
        kind, (rows, columns) = type(matrix), matrix.shape
        for size in matrix.shape:
            if not size.is_integer and size not in self._sizes:
                self.scalars.require(integer(size))
                self.scalars.require(Claim(size, ">"))
                self._sizes.add(size)
        if kind is sp.OneMatrix:
            above, beside = (
                () if size == 1 else (Letter(sp.OneMatrix(size, 1), size, sp.S.One),)
                for size in matrix.shape
            )
            return {above + self.transposed(beside): self.one}
        if kind is not sp.MatrixSymbol:
            return {(): self.one} if kind is sp.Identity else {}
        for claim in self.scalars.known if matrix not in self._unfolding else ():
            if claim.left == matrix and _defines_letter(claim):
                self._unfolding.add(matrix)
                try:
                    return self.expand(claim.right)
                finally:
                    self._unfolding.remove(matrix)
        return {(Letter(matrix, rows, columns),): self.one}

    def is_semidefinite_word(self, word: Word) -> bool:
        """Whether it is Wᵀ W or Wᵀ D W, for a definite D."""
        half, odd = divmod(len(word), 2)
        mirrored = self.transposed(word[:half]) == word[half + odd :]
        return mirrored and (not odd or self.is_definite_letter(word[half]))

    def is_definite(self, matrix: sp.MatrixExpr) -> bool:
        """A definite term and semidefinite ones, a multiple of a definite matrix, or a Gram
        matrix that is invertible."""
        terms = self.expand(matrix)
        if not terms or matrix.rows != matrix.cols:
            return False
        signs = {word: self.scalars.sign(c) for word, c in terms.items()}
        semidefinite = all(signs[w] <= SIGNS[">="] and self.is_semidefinite_word(w) for w in terms)
        found = semidefinite and any(len(w) <= 1 and 0 not in signs[w] for w in terms)
        found = found or (semidefinite and self._has_inverse(matrix))
        for claim in self.scalars.known if not found else ():
            if claim.relation == POSITIVE_DEFINITE and claim.left.shape == matrix.shape:
                if claim.left in self._unfolding or is_explicit(claim.left):
                    continue
                self._unfolding.add(claim.left)
                try:
                    factor = proportion(terms, self.expand(claim.left), self.is_nonzero)
                finally:
                    self._unfolding.remove(claim.left)
                found = found or (factor is not None and self.scalars.sign(factor) <= SIGNS[">"])
        self.scalars.lemmas |= {sources.DEFINITE} if found else set()
        return found

    def require_definite(self, matrix: sp.MatrixExpr) -> None:
        if not self.is_definite(matrix):
            raise Unshown(Claim(matrix, POSITIVE_DEFINITE))

    def _has_inverse(self, matrix: sp.MatrixExpr) -> bool:
        size = self.scalars.determinants.of(matrix)
        return self.is_nonzero(size) or self.scalars.presumes_inverse(matrix)

    def _inverse(self, node: sp.Inverse) -> Polynomial:
        matrix = node.arg
        terms = self.expand(matrix)
        if matrix.shape == (1, 1):
            self.scalars.require(Claim(number := inert(sp.Trace, matrix), "!="))
            return {(): self.scalars.normal(number) ** -1}
        definite = self.is_definite(matrix)
        if not terms or not (definite or self._has_inverse(matrix)):
            raise Unshown(Claim(inert(sp.Determinant, matrix), "!="), node)
        if len(terms) > 1:
            return {(self._inverse_letter(terms, matrix, definite),): self.one}
        # The matrix is invertible, so c is not 0, and a product of square letters has only such.
        ((word, c),) = terms.items()
        if all(letter.rows == letter.columns for letter in word):
            inverses = map(self._inverse_of_letter, reversed(word))
            return reduce(times, inverses, {(): c**-1})
        bare = sp.MatMul(*map(self.written, word))
        definite = definite and self.scalars.sign(c) <= SIGNS[">"]
        return {(self._inverse_letter({word: self.one}, bare, definite),): c**-1}

    def _inverse_of_letter(self, letter: Letter) -> Polynomial:
        if isinstance(letter.name, int):
            return self.inverted[letter.name].terms
        return {(letter._replace(inverted=not letter.inverted),): self.one}

    def _inverse_letter(self, terms: Polynomial, matrix: sp.MatrixExpr, definite: bool) -> Letter:
        for position, known in enumerate(self.inverted):
            if known.matrix.shape == matrix.shape and not minus(known.terms, terms):
                return Letter(position, *matrix.shape)
        self.inverted.append(Inverted(terms, matrix, definite))
        return Letter(len(self.inverted) - 1, *matrix.shape)

    def written(self, letter: Letter) -> sp.MatrixExpr:
        if isinstance(letter.name, int):
            return sp.Inverse(self.inverted[letter.name].matrix)
        matrix = sp.Inverse(letter.name) if letter.inverted else letter.name
        return sp.Transpose(matrix) if letter.transposed else matrix

    def _pivots(self) -> list[list[Word]]:
        """For each inverted polynomial, the words that can serve, longest first."""
        usable = (
            [word for word, c in each.terms.items() if self.is_nonzero(c)] or [()]
            for each in self.inverted
        )
        return [sorted(words, key=lambda word: (-len(word), spelt(word))) for words in usable]

    def zeros(self) -> Zeros:
        """From the known equations that do not simply define a letter, and their transposes."""
        if self._zeros is None and not self._unfolding:
            # Nothing is reduced by them while they are found.
            self._zeros = {}
            found: Zeros = {}
            for claim in filter(_relates_products, self.scalars.known):
                with suppress(Rejected):
                    gap = minus(self.expand(claim.left), self.expand(claim.right))
                    for each in (gap, self.transpose(gap)):
                        zero = rewritten(each, [], [], found)
                        pivot = max(zero, key=_rank, default=())
                        if pivot and self.is_nonzero(zero[pivot]):
                            found[pivot] = zero
            self._zeros = found
        return self._zeros or {}

    def reduced(self, terms: Polynomial, pivots: list[Word] | None = None) -> Polynomial:
        chosen = [words[0] for words in self._pivots()] if pivots is None else pivots
        return rewritten(terms, [each.terms for each in self.inverted], chosen, self.zeros())

    def equal(self, left: sp.MatrixExpr, right: sp.MatrixExpr) -> bool:
        if is_explicit(left) or is_explicit(right):
            rows = zip(entries(self.scalars, left), entries(self.scalars, right), strict=True)
            return all(self.scalars.vanishes(a - b) for r in rows for a, b in zip(*r, strict=True))
        gap = minus(self.expand(left), self.expand(right))
        groups = ({w: c for w, c in gap.items() if w[-1:] == end} for end in {w[-1:] for w in gap})
        return self._vanishes(gap, left.rows) or all(self._vanishes(g, left.rows) for g in groups)

    def _vanishes(self, gap: Polynomial, rows: sp.Expr) -> bool:
        """It is 0, or becomes 0 when multiplied by one of the invertible polynomials."""
        factors = [each.terms for each in self.inverted if each.matrix.cols == rows]
        candidates = [gap, *(times(terms, gap) for terms in factors)]
        for pivots in islice(product(*self._pivots()), _MAX_CHOICES):
            for each in candidates:
                rest = self.scalars.summaries.numbers_out(self.reduced(each, list(pivots)))
                if all(map(self.scalars.vanishes, rest.values())):
                    return True
        return False


def _rank(word: Word) -> tuple[int, list[str]]:
    """An order that multiplying by a letter keeps, so that rewriting by `zeros` ends."""
    return len(word), [spelt((letter,)) for letter in word]


def _relates_products(claim: Claim) -> bool:
    is_equation = claim.relation == "=" and claim.left.is_Matrix
    return is_equation and not _defines_letter(claim) and not any(map(is_explicit, claim.sides))


def _defines_letter(claim: Claim) -> bool:
    is_letter = claim.relation == "=" and type(claim.left) is sp.MatrixSymbol
    return is_letter and claim.left not in free(claim.right) and not is_explicit(claim.right)


@lru_cache(maxsize=1 << 10)
def _symmetry_of(matrix: sp.MatrixExpr) -> tuple[Claim, Claim]:
    turned = sp.Transpose(matrix)
    return Claim(matrix, "=", turned), Claim(turned, "=", matrix)
