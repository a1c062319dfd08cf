"""Matrices that nobody has declared: which names they are, and the most general sizes for them.

What holds for matrices of any size holds for numbers, so a step is refuted as one about 1 × 1
matrices. It is proved only at general sizes.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count

import sympy as sp

from lindley_sym.engine.documents.reading.statements import name_of, names_in, stem
from lindley_sym.engine.documents.reading.steps import Step
from lindley_sym.symbolic.literal import inert, reciprocal
from lindley_sym.syntax.meaning.drafts import (
    DeterminantOf,
    Inverted,
    Norm,
    Rows,
    TraceOf,
    Transposed,
    rebuilt,
)
from lindley_sym.syntax.meaning.terms import term_of
from lindley_sym.syntax.names import Names, split_subscript, variable
from lindley_sym.syntax.tokens import FormulaError

_ACCENT = re.compile(r"(?:hat|bar|tilde|star|')+$")
_SPECIAL = re.compile(r"I(_[a-zA-Z]|\d*)|[01]_\w+")
_MISMATCH = "the sizes of its matrices do not agree"
# A size is a number, a letter, or an unknown that is numbered from −1 downwards.
Size = int | str
Shape = tuple[Size, Size]


def _letter(name: str) -> str:
    return _ACCENT.sub("", stem(name.rstrip("[]")))


def _is_capital(name: str) -> bool:
    letter = _letter(name)
    return letter.istitle() and not name.endswith("()") and letter not in ("N", "T")


def _is_transposed(part: sp.Basic, step: Step) -> bool:
    is_power = part.is_Pow and part.exp == variable("T") and not step.left.names.declares("T")
    return bool(is_power or isinstance(part, Transposed | Norm))


def matrix_names(drafts: Iterable[sp.Expr], step: Step) -> frozenset[str]:
    """The names that may be matrices or vectors. It is empty if lists and numbers explain all."""
    whole = sp.Tuple(*drafts)
    parts, names = list(sp.preorder_traversal(whole)), names_in(whole)
    whole_names = {name for name in names if f"{name}[]" not in names}
    capitals = {name for name in whole_names if _is_capital(name)}
    vectors = step.notation.bold | step.own_remarks["vector"]
    bold = {name for name in whole_names if _letter(name) in vectors}
    turned = [names_in(part.args[0]) for part in parts if _is_transposed(part, step)]
    sized = [
        names_in(part) for part in parts if isinstance(part, TraceOf | DeterminantOf | Inverted)
    ]
    is_marked = (
        any(name.endswith("[]") for inside in turned for name in inside)
        or (turned and {name for name in capitals if not name.endswith("[]")})
        or (sized and not whole.has(Rows))
        or (bold and (capitals & bold or not turned))
        or (capitals - {"I_n"} and "I_n" in names)
        or names & step.declared.shapes.keys()
    )
    suspects = {
        name
        for name in capitals
        if "several dimensions" in step.topics or _letter(name) in step.notation.matrices
    }
    suspects |= set() if turned else whole_names & step.remarks["array"]
    is_multivariate = suspects and "Ncal" in step.left.letters | step.right.letters
    is_suggested = (
        is_multivariate
        or any(name.endswith("'") for name in suspects)
        or any(
            len(names_in(part) & suspects) > part.is_Mul
            for part in parts
            if part.is_Mul or isinstance(part, sp.Abs)
        )
    )
    found = capitals | bold | (names & step.declared.shapes.keys())
    return frozenset(found or names) if is_marked or is_suggested else frozenset()


def as_numbers(node: sp.Basic) -> sp.Basic:
    """A draft about matrices, for matrices that are 1 × 1."""
    if node.is_Symbol:
        if _SPECIAL.fullmatch(node.name):
            return sp.S.Zero if node.name[0] == "0" else sp.S.One
        return variable(node.name.rstrip("'")) if _is_capital(node.name) else node
    if isinstance(node, Rows):
        raise FormulaError("a matrix of matrices is not read")
    args = [as_numbers(part) for part in node.args]
    if isinstance(node, Transposed | TraceOf | DeterminantOf) or (
        args[1:] == [variable("T")] and node.is_Pow
    ):
        return args[0]
    if isinstance(node, Inverted | Norm):
        return reciprocal(args[0]) if isinstance(node, Inverted) else inert(sp.Abs, args[0])
    return rebuilt(node, args) if args else node


def general_terms(
    drafts: tuple[sp.Expr, sp.Expr],
    matrices: frozenset[str],
    names: Names,
    step: Step,
    letters: str = "",
) -> list[sp.Expr]:
    """The two sides as terms in matrices. Raises `FormulaError` if no sizes fit.

    Sizes that nothing settles take those of the `letters` that the step has.
    """
    drafts = _with_primes(drafts[0], step), _with_primes(drafts[1], step)
    used = names_in(sp.Tuple(*drafts))
    if any(name.endswith(("[]", "()")) for name in used):
        raise FormulaError("indexed matrices, and functions of matrices, are not read")
    vectors = {name for name in matrices & used if not _is_capital(name)}
    while True:
        sizes = _Sizes(matrices & used, vectors, step.declared.shapes)
        try:
            sizes.of(inert(sp.Add, *(side for side in drafts if side != 0)))
            break
        except _IsVector as found:
            if found.args[0] in sizes.shapes:
                raise FormulaError(_MISMATCH) from None
            vectors.add(found.args[0])
    symbols = sizes.symbols([name for name in letters if name in used])
    for name in symbols.keys() & (step.notation.bold | step.remarks["array"]) & vectors:
        if symbols[name].shape == (1, 1):
            raise FormulaError(f"it has a meaning only if the vector {name} is a number")
    scalars = {
        name for name in names.variables if name not in symbols and not _SPECIAL.fullmatch(name)
    }
    names = replace(names, variables=scalars - {"T"}, lists={}, matrices=symbols)
    left, right = (term_of(draft, names) for draft in drafts)
    if left.is_Matrix and right == 0:
        right = sp.ZeroMatrix(*left.shape)
    if left.is_Matrix != right.is_Matrix:
        raise FormulaError("one side is a matrix and the other a number")
    return [left, right]


def _with_primes(node: sp.Basic, step: Step) -> sp.Basic:
    """With X′ and X^T as transposes."""
    if node.is_Symbol and node.name.endswith("'"):
        return Transposed(variable(node.name[:-1]))
    args = [_with_primes(part, step) for part in node.args]
    if node.is_Pow and _is_transposed(node, step):
        return Transposed(args[0])
    return rebuilt(node, args) if args else node


class _IsVector(Exception):
    """This name was taken for a number, and cannot be one."""


class _Sizes:
    def __init__(
        self, matrices: frozenset[str], vectors: set[str], declared: Mapping[str, Shape]
    ) -> None:
        self.unknowns = count(-1, -1)
        self.equal: dict[Size, Size] = {}
        self.shapes: dict[str, Shape] = {}
        for name in sorted((matrices | vectors) - set(filter(_SPECIAL.fullmatch, matrices))):
            own = next(self.unknowns), 1 if name in vectors else next(self.unknowns)
            rows, columns = map(_size, declared.get(name, own))
            self.shapes[name] = rows, columns

    def find(self, size: Size) -> Size:
        while size in self.equal:
            size = self.equal[size]
        return size

    def unify(self, first: Size, second: Size) -> None:
        unknown, other = sorted(map(self.find, (first, second)), key=_is_known)
        if unknown != other:
            if _is_known(unknown):
                raise FormulaError(_MISMATCH)
            self.equal[unknown] = other

    def of(self, node: sp.Basic) -> Shape | None:
        """The shape of a draft, or None for a number."""
        if node.is_Symbol:
            return self._of_name(node.name)
        if node.is_Add or node.is_Mul:
            return self._of_sum(node.args) if node.is_Add else self._of_product(node.args)
        shape, *_ = [self.of(part) for part in node.args] or [None]
        if isinstance(node, Transposed | Norm):
            if shape is None and not node.args[0].has(Transposed):
                raise _promotion(node.args[0])
            return shape[::-1] if shape and isinstance(node, Transposed) else None
        if shape:
            self.unify(*shape)
        return shape if node.is_Pow or isinstance(node, Inverted) else None

    def _of_name(self, name: str) -> Shape | None:
        if name in self.shapes or not _SPECIAL.fullmatch(name):
            return self.shapes.get(name)
        size = _size(split_subscript(name)[1] or next(self.unknowns))
        return size, size if name[0] == "I" else 1

    def _of_sum(self, terms: tuple[sp.Basic, ...]) -> Shape | None:
        shapes = [self.of(term) for term in terms]
        first = next(filter(None, shapes), None)
        for term, shape in zip(terms, shapes, strict=True):
            if first and shape is None:
                raise _promotion(term)
            for pair in zip(first or (), shape or (), strict=False):
                self.unify(*pair)
        return first

    def _of_product(self, factors: tuple[sp.Basic, ...]) -> Shape | None:
        so_far: Shape | None = None
        for factor in factors:
            shape = self.of(factor)
            if so_far and shape:
                self.unify(so_far[1], shape[0])
                so_far = so_far[0], shape[1]
            elif so_far and self.find(so_far[1]) != 1 and (factor.is_Symbol or factor.is_Add):
                raise _promotion(factor)
            else:
                so_far = so_far or shape
            so_far = None if so_far and tuple(map(self.find, so_far)) == (1, 1) else so_far
        return so_far

    def symbols(self, letters: list[str]) -> dict[str, sp.MatrixSymbol]:
        """Each matrix, with the step's own letters for the first sizes that are still unknown."""
        taken = {
            self.find(size)
            for size in (*self.equal, *(s for each in self.shapes.values() for s in each))
        }
        spare: Iterator[str] = (f"n{number}" for number in count(1))
        own = [letter for letter in letters if letter not in taken and letter not in self.shapes]
        for size in (size for shape in self.shapes.values() for size in shape):
            if not _is_known(self.find(size)):
                self.unify(size, own.pop(0) if own else next(spare))
        return {
            name: sp.MatrixSymbol(name, *(_written(self.find(size)) for size in shape))
            for name, shape in self.shapes.items()
        }


def _size(written: Size) -> Size:
    return int(written) if str(written).isdigit() else written


def _is_known(size: Size) -> bool:
    return isinstance(size, str) or size > 0


def _written(size: Size) -> sp.Expr:
    return variable(size) if isinstance(size, str) else sp.Integer(size)


def _promotion(node: sp.Basic) -> Exception:
    """The name that makes `node` a vector: the last of its first term."""
    while node.is_Add or node.is_Mul:
        named = [part for part in node.args if part.is_Symbol or part.is_Add or part.is_Mul]
        node = named[0 if node.is_Add else -1] if named else sp.S.One
    return _IsVector(name_of(node)) if node.is_Symbol else FormulaError(_MISMATCH)
