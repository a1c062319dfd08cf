"""The numbers that matrices give: forms and traces, in the scalar normal form."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial, reduce
from typing import TYPE_CHECKING

import sympy as sp

from lindley_sym.kernel.deciders.matrices import explicit
from lindley_sym.kernel.deciders.matrices.words import (
    Polynomial,
    Word,
    collect,
    joined,
    minus,
    proportion,
    rotations,
    spelt,
    times,
)
from lindley_sym.kernel.deciders.ratios import Ratio
from lindley_sym.kernel.lemmas import sources
from lindley_sym.symbolic.claims import SIGNS, Claim, Rejected
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.summaries import Form, dot
from lindley_sym.symbolic.terms import free

if TYPE_CHECKING:
    from lindley_sym.kernel.deciders.reasoner import Reasoner


class MatrixSummaries:
    def __init__(self, scalars: "Reasoner") -> None:
        self.scalars, self.algebra = scalars, scalars.matrices

    def normal(self, node: sp.Expr) -> Ratio:
        """Fails unless the number is defined."""
        if type(node) is sp.Determinant:
            value = self.scalars.determinants.of(matrix := node.args[0])
            if not explicit.is_explicit(matrix) and self.algebra.is_definite(matrix):
                self.scalars.note(value, SIGNS[">"])
            return value
        matrix = _as_matrix(node)
        if explicit.is_explicit(matrix):
            rows = explicit.entries(self.scalars, matrix)
            return reduce(Ratio.__add__, (row[i] for i, row in enumerate(rows)))
        value = self.trace(self.algebra.expand(matrix), matrix.rows)
        if type(matrix) is sp.MatMul and any(map(self._is_square, (matrix.args, _factors(matrix)))):
            self.scalars.note(value, SIGNS[">" if self._is_positive(node) else ">="])
        return value

    def _is_square(self, factors: Sequence[sp.Expr]) -> bool:
        """Whether they are Uᵀ U, or Uᵀ M U for a semidefinite M."""
        if len(factors) < 2 or not all(factor.is_Matrix for factor in factors):
            return False
        first, *middle, last = map(self.algebra.expand, factors)
        identity: Polynomial = {(): self.algebra.one}
        inner = reduce(times, middle, identity)
        return (
            factors[0].shape == factors[-1].shape[::-1]
            and not minus(self.algebra.transpose(first), last)
            and self._is_semidefinite(inner)
        )

    def _is_semidefinite(self, terms: Polynomial) -> bool:
        """Term by term, or as an orthogonal projection."""
        algebra = self.algebra
        with suppress(Rejected):
            return all(
                algebra.is_semidefinite_word(word) and self.scalars.sign(c) <= SIGNS[">="]
                for word, c in terms.items()
            ) or not algebra.reduced(minus(times(algebra.transpose(terms), terms), terms))
        return False

    def _is_positive(self, node: sp.Expr) -> bool:
        """uᵀ M u > 0, where M is definite and uᵀu is known to be positive."""
        if type(node) is not Form or node.args[0] != node.args[2]:
            return False
        u, middle, _ = node.args
        terms = self.algebra.expand(u)
        vectors = map(self.algebra.expand, self._nonzero_vectors(u))
        factors = (proportion(terms, w, self.algebra.is_nonzero) for w in vectors)
        known = any(c is not None and self.algebra.is_nonzero(c) for c in factors)
        return known and self.algebra.is_definite(middle)

    def _nonzero_vectors(self, like: sp.MatrixExpr) -> list[sp.MatrixExpr]:
        forms = (claim for claim in self.scalars.known if type(claim.left) is Form)
        vectors = ((claim, claim.left.args[0]) for claim in forms)
        return [
            w for claim, w in vectors if w.shape == like.shape and claim == Claim(dot(w, w), ">")
        ]

    def numbers_out(self, terms: Polynomial) -> Polynomial:
        """Move each stretch of a word that is a 1 × 1 matrix into its coefficient."""

        def split(word: Word, c: Ratio) -> tuple[Word, Ratio]:
            start = None
            for at, letter in enumerate(word):
                start = at if letter.rows == 1 else start
                if letter.columns == 1 and start is not None:
                    number = self._trace_atom(word[start : at + 1], [word[start : at + 1]])
                    return split(joined(word[:start], word[at + 1 :]), c * number)
            return word, c

        return collect(split(word, c) for word, c in terms.items())

    def trace(self, terms: Polynomial, size: sp.Expr) -> Ratio:
        reduced = self.numbers_out(self.algebra.reduced(terms))
        traces = (c * self._trace_of_word(word, size) for word, c in reduced.items())
        return sum(traces, start=self.algebra.one * 0)

    def _trace_of_word(self, word: Word, size: sp.Expr) -> Ratio:
        """A trace is the same at each rotation, so take one that shortens the word, if any does."""
        if not word:
            return self.scalars.normal(size)
        turns = rotations(word)
        for letter, turn in zip(word, turns, strict=True):
            shorter = self.numbers_out(self.algebra.reduced({turn: self.algebra.one}))
            if all(len(each) < len(word) for each in shorter):
                return self.trace(shorter, letter.rows)
        return self._trace_atom(word, turns)

    def _has_positive_trace(self, word: Word) -> bool:
        """That of one or two definite matrices, or 1ᵀ D 1."""
        rest = [letter for letter in word if type(letter.name) is not sp.OneMatrix]
        is_short = len(word) <= 2 if len(rest) == len(word) else (len(rest), len(word)) == (1, 3)
        return is_short and all(map(self.algebra.is_definite_letter, rest))

    def _trace_atom(self, word: Word, turns: list[Word]) -> Ratio:
        if len(word) == 2 and all(type(letter.name) is sp.OneMatrix for letter in word):
            return self.scalars.normal(word[0].name.rows)  # type: ignore[union-attr]
        word = min((*turns, *map(self.algebra.transposed, turns)), key=spelt)
        if known := self.scalars.find(("word", word), ()):
            return known
        matrices = list(map(self.algebra.written, word))
        mentions = frozenset().union(*map(free, matrices))
        value = self.scalars.opaque(("word", word), (), partial(_trace_of, matrices), mentions)
        if self._has_positive_trace(word):
            self.scalars.lemmas.add(sources.DEFINITE)
            self.scalars.note(value, SIGNS[">"])
        elif self.algebra.is_semidefinite_word(word):
            self.scalars.note(value, SIGNS[">="])
        return value


@lru_cache(maxsize=1 << 12)
def _as_matrix(node: sp.Expr) -> sp.MatrixExpr:
    """The matrix of which a form or a trace is the trace."""
    if type(node) is Form:
        return sp.MatMul(sp.Transpose(node.args[0]), *node.args[1:])
    return node.args[0]


def _factors(matrix: sp.Expr) -> list[sp.Expr]:
    is_product = type(matrix) is sp.MatMul
    return [f for part in matrix.args for f in _factors(part)] if is_product else [matrix]


def _trace_of(matrices: list[sp.MatrixExpr]) -> sp.Expr:
    if len(matrices) < 2 or matrices[0].rows != 1:
        return inert(sp.Trace, sp.MatMul(*matrices) if matrices[1:] else matrices[0])
    first, *middle, last = matrices
    return Form(first.T, sp.MatMul(*middle), last) if middle else dot(first.T, last)
