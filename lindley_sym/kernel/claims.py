"""The claims that the kernel understands, and its refusal of one that it cannot show."""

from functools import lru_cache
from itertools import pairwise

import sympy as sp
from sympy.core.function import AppliedUndef

from lindley_sym.symbolic.claims import POSITIVE_DEFINITE, Claim, Rejected, as_claim
from lindley_sym.symbolic.notation import Each, Element, Limit, Named
from lindley_sym.symbolic.summaries import SUMMARIES, Form, Summary
from lindley_sym.symbolic.terms import BINDERS, INFINITIES, free, operands, scope_of
from lindley_sym.symbolic.vocabulary import FUNCTIONS

_NUMBERS = (-1, 0, 1, 2, sp.S.Half, sp.Rational(1, 3), sp.pi, sp.E, sp.EulerGamma)
_CONSTANTS = {type(sp.S(number)) for number in _NUMBERS}
_MATRICES = (
    *(sp.MatrixSymbol, sp.Identity, sp.ZeroMatrix, sp.OneMatrix, sp.ImmutableMatrix),
    *(sp.MatAdd, sp.MatMul, sp.Transpose, sp.Inverse),
)
_REAL = sp.Symbol("x", real=True).assumptions0
_ARBITRARY = [
    sp.Function("f", **{flag: True}).default_assumptions for flag in ("real", "nonnegative")
]


class Unshown(Rejected):
    """A side `condition` could not be shown. A claim `x = x` asks only that x be defined."""

    def __init__(self, condition: Claim, needed_by: sp.Expr | None = None) -> None:
        super().__init__(condition, needed_by)
        self.condition, self.needed_by = condition, needed_by

    def __str__(self) -> str:
        # Search discards most refusals, so the slow printing waits until one is read.
        if self.condition.left == self.condition.right and self.condition.relation == "=":
            return f"cannot show that {self.condition.left} exists and is finite"
        purpose = "" if self.needed_by is None else f", which {self.needed_by} needs"
        return f"cannot show that {self.condition}{purpose}"


def is_infinite(claim: Claim) -> bool:
    """Whether it says that a limit is ∞ or −∞, the one claim in which either is a value."""
    return type(claim.left) is Limit and claim.relation == "=" and claim.right in INFINITIES


def is_universal(claim: Claim) -> bool:
    """Whether it is about every element of a list, or of two lists at the same indices."""
    return Each in (type(claim.left), type(claim.right))


def checked_claim(statement: Claim | sp.Rel) -> Claim:
    claim = as_claim(statement)
    if type(claim) is not Claim:
        raise Rejected(f"{claim} is not a plain claim")
    _check_sides(claim)
    return claim


@lru_cache(maxsize=1 << 14)
def _check_sides(claim: Claim) -> None:
    left, relation, right = claim.left, claim.relation, claim.right
    if relation == POSITIVE_DEFINITE or (relation == "=" and left.is_Matrix):
        for side in (left, right) if relation == "=" else (left,):
            check_matrix(side)
        if left.shape != (right.shape if relation == "=" else left.shape[::-1]):
            raise Rejected(f"the sizes in {claim} do not agree")
    elif is_infinite(claim):
        check_vocabulary(left)
    elif is_universal(claim):
        for side in (left, right):
            if type(side) is Each and len(side.args) != 1:
                raise Rejected("a claim about every element names the list alone")
            check_vocabulary(Element(side.base, 1) if type(side) is Each else side)
    else:
        check_vocabulary(left)
        check_vocabulary(right)


@lru_cache(maxsize=1 << 14, typed=True)
def check_vocabulary(node: sp.Expr) -> None:
    """Refuse anything whose meaning the kernel does not fix, floats and subclasses included."""
    kind = type(node)
    if kind is Limit and len(node.approaches) == 1 and node.approaches[0][0].is_Matrix:
        ((matrix, point, side),) = node.approaches
        check_matrix(matrix)
        if type(matrix) is not sp.MatrixSymbol or (point, side, matrix.cols) != (
            sp.ZeroMatrix(matrix.rows, matrix.rows),
            "above",
            matrix.rows,
        ):
            raise Rejected("a matrix tends only to 0, from above: through definite matrices")
        return check_vocabulary(node.body)
    if isinstance(node, SUMMARIES):
        try:
            _check_summary(node)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Rejected(f"{kind.__name__} has arguments of the wrong kind") from None
    elif kind in BINDERS:
        body, variables, ends = scope_of(node)
        if len(set(variables)) != len(variables) or not all(v.is_Symbol for v in variables):
            raise Rejected(f"{node} must bind distinct variables")
        for part in _lists_and_matrices(body):
            if type(part) is Element and part.base in variables:
                raise Rejected(f"{node} binds the name of a list")
            if type(part) is not Element and any(size in variables for size in part.shape):
                raise Rejected(f"{node} binds the size of a matrix")
        for part in (body, *variables, *(end for end in ends if end not in INFINITIES)):
            check_vocabulary(part)
        for _, point, side in node.approaches if kind is Limit else ():
            if side not in ("above", "below", "both", *["integers"] * (point in INFINITIES)):
                raise Rejected(f"{point} cannot be approached from {side!r}")
    elif kind in (sp.Symbol, sp.Dummy):
        if node.assumptions0 != _REAL:
            raise Rejected(f"{node} must be a plain real symbol; state the rest as assumptions")
    elif isinstance(node, AppliedUndef):
        if node.func.default_assumptions not in _ARBITRARY:
            raise Rejected(f"the function {kind} must be declared real, or nonnegative")
    elif kind is Element:
        if not node.indices or not node.base.is_Symbol:
            raise Rejected(f"{node} is not an element of a named list")
        check_vocabulary(node.base)
    elif kind is sp.Pow or kind in FUNCTIONS:
        arity = 2 if kind is sp.Pow else FUNCTIONS[kind].arity
        if not node.args or arity not in (None, len(node.args)):
            raise Rejected(f"{node} has the wrong number of arguments")
    elif kind not in (Named, sp.Add, sp.Mul) and kind not in _CONSTANTS:
        raise Rejected(f"the kernel has no meaning for {node}")
    for operand in operands(node):
        check_vocabulary(operand)


@lru_cache(maxsize=1 << 14)
def _lists_and_matrices(node: sp.Basic) -> frozenset[sp.Expr]:
    own = [node] if isinstance(node, Element | sp.MatrixSymbol) else []
    return frozenset(own).union(*map(_lists_and_matrices, node.args))


def _is_size(size: sp.Expr | int) -> bool:
    if isinstance(size, int):
        return size > 0
    declared = size.is_Atom and size.is_integer and size.is_positive
    return bool(declared or (type(size) is sp.Symbol and size.assumptions0 == _REAL))


def check_matrix(node: sp.Basic) -> None:
    """A matrix expression whose sizes are positive integers, or symbols."""
    kind = type(node)
    if kind not in _MATRICES or not all(map(_is_size, node.shape)):
        raise Rejected(f"the kernel has no meaning for the matrix {node}")
    if kind is sp.Inverse and (node.arg.rows != node.arg.cols or node.args[1:] not in ((), (-1,))):
        raise Rejected(f"{node} is not the inverse of a square matrix")
    for entry in node.args[2] if kind is sp.ImmutableMatrix else ():
        check_vocabulary(entry)
    parts = (
        node.args
        if kind in (sp.MatAdd, sp.MatMul)
        else node.args[: kind in (sp.Transpose, sp.Inverse)]
    )
    for part in parts:
        (check_vocabulary if kind is sp.MatMul and not part.is_Matrix else check_matrix)(part)
    matrices = [part for part in parts if part.is_Matrix]
    if any(
        a.cols != b.rows if kind is sp.MatMul else a.shape != b.shape for a, b in pairwise(matrices)
    ):
        raise Rejected(f"the sizes in {node} do not agree")


def _check_summary(node: sp.Expr) -> None:
    kind, args = type(node), node.args
    if kind in (sp.Trace, sp.Determinant):
        check_matrix(args[0])
        sound = len(args) == 1 and args[0].rows == args[0].cols
    elif kind is Form and len(args) == 3 and all(arg.is_Matrix for arg in args):
        check_matrix(whole := sp.MatMul(sp.Transpose(args[0]), *args[1:]))
        sound = whole.shape == (1, 1)
    elif sound := isinstance(node, Summary) and kind not in (Form, Summary):
        for variable in node.bound:
            (check_matrix if type(variable) is sp.MatrixSymbol else check_vocabulary)(variable)
        for part in (part for part in node.parts if part not in INFINITIES):
            check_vocabulary(part)
        names = all(variable.is_Symbol or variable.is_Matrix for variable in node.bound)
        sound = names and all(free(part).isdisjoint(node.bound) for part in node.outside)
    if not sound:
        raise Rejected(f"the kernel has no meaning for {node}")
