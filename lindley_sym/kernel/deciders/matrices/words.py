"""A matrix as a sum of numbers times *words*: products of letters that do not commute."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import sympy as sp

from lindley_sym.kernel.deciders.ratios import Ratio
from lindley_sym.symbolic.claims import Rejected

_MAX_REWRITES = 200


class Letter(NamedTuple):
    # A matrix symbol, a column of ones, or the position of a polynomial whose inverse this is.
    name: sp.MatrixExpr | int
    rows: sp.Expr
    columns: sp.Expr
    inverted: bool = False
    transposed: bool = False


# The empty word is the identity matrix.
Word = tuple[Letter, ...]
Polynomial = dict[Word, Ratio]
# Polynomials that are known to be 0, each under its pivot.
Zeros = dict[Word, Polynomial]


def collect(terms: Iterable[tuple[Word, Ratio]]) -> Polynomial:
    total: Polynomial = {}
    for word, coefficient in terms:
        total[word] = coefficient + total[word] if word in total else coefficient.renewed()
    return {word: c for word, c in total.items() if not c.is_zero}


def inverse_of(word: Word) -> Word:
    """For a word of invertible matrix symbols."""
    return tuple(letter._replace(inverted=not letter.inverted) for letter in reversed(word))


def _cancel(first: Letter, second: Letter) -> bool:
    return first.inverted != second.inverted and (first,) == inverse_of((second,))


def joined(left: Word, right: Word) -> Word:
    while left and right and _cancel(left[-1], right[0]):
        left, right = left[:-1], right[1:]
    return left + right


def rotations(word: Word) -> list[Word]:
    return [joined(word[at:], word[:at]) for at in range(len(word))]


def times(a: Polynomial, b: Polynomial) -> Polynomial:
    return collect((joined(u, v), c * d) for (u, c), (v, d) in product(a.items(), b.items()))


def minus(a: Polynomial, b: Polynomial) -> Polynomial:
    return collect([*a.items(), *((word, -c) for word, c in b.items())])


def proportion(a: Polynomial, b: Polynomial, is_nonzero: Callable[[Ratio], bool]) -> Ratio | None:
    """The c for which a = c b. It is a ratio of coefficients, of which the lower is not 0."""
    word = next((w for w, c in b.items() if is_nonzero(c)), None) if a.keys() == b.keys() else None
    if word is None:
        return None if minus(a, b) or not a else next(iter(a.values())).field.number(1)
    factor = a[word] / b[word]
    return None if minus(a, times({(): factor}, b)) else factor


def rewritten(
    terms: Polynomial, inverted: list[Polynomial], pivots: list[Word], zeros: Zeros
) -> Polynomial:
    """Apply S X = X S = I wherever the inverse X of a polynomial S meets the *pivot* word of S.

    Likewise remove each word of `zeros` by its polynomial. A pivot's coefficient must not be 0.
    """
    for _ in range(_MAX_REWRITES):
        for word, c in terms.items():
            if relation := _zero_in(word, zeros) or _relation_in(word, inverted, pivots):
                terms = minus(terms, times({(): c}, relation))
                break
        else:
            return terms
    raise Rejected("the matrix expression is too large to expand")


def _zero_in(word: Word, zeros: Zeros) -> Polynomial | None:
    for (pivot, zero), at in product(zeros.items(), range(len(word))):
        if word[at : at + len(pivot)] == pivot:
            before, after = word[:at], word[at + len(pivot) :]
            return times(times({before: zero[pivot] ** -1}, zero), {after: zero[pivot] ** 0})
    return None


def _relation_in(word: Word, inverted: list[Polynomial], pivots: list[Word]) -> Polynomial | None:
    """A polynomial that is 0 and has `word` as a term, if a pivot meets its inverse there."""
    for at, letter in enumerate(word):
        if not isinstance(letter.name, int) or letter.name >= len(pivots):
            continue
        whole, pivot = inverted[letter.name], pivots[letter.name]
        if not pivot:
            continue
        one = whole[pivot].field.number(1)
        inverse: Polynomial = {(letter,): one}
        before, after = word[:at], word[at + 1 :]
        if before[-len(pivot) :] == pivot:
            before, unit = before[: -len(pivot)], times(whole, inverse)
        elif after[: len(pivot)] == pivot:
            after, unit = after[len(pivot) :], times(inverse, whole)
        else:
            continue
        return times(times({before: whole[pivot] ** -1}, minus(unit, {(): one})), {after: one})
    return None


@lru_cache(maxsize=1 << 12)
def spelt(word: Word) -> str:
    """Puts words in a fixed order."""
    return str(word)
