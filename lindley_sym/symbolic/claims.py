"""What can be claimed of terms."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

# The signs of (left − right) that each order relation allows.
SIGNS: dict[str, frozenset[int]] = {
    "=": frozenset({0}),
    "<": frozenset({-1}),
    ">": frozenset({1}),
    "<=": frozenset({-1, 0}),
    ">=": frozenset({0, 1}),
    "!=": frozenset({-1, 1}),
}
RELATION = {signs: relation for relation, signs in SIGNS.items()}
# What each says when its sides change places.
MIRRORED = {relation: RELATION[frozenset(-s for s in signs)] for relation, signs in SIGNS.items()}
# What each says once equality is allowed too.
WEAK = {relation: RELATION[signs | {0}] for relation, signs in SIGNS.items() if relation != "!="}
INTEGER = "integer"
POSITIVE_DEFINITE = "positive definite"
_RELATIONS = (*SIGNS, INTEGER, POSITIVE_DEFINITE)


@dataclass(frozen=True)
class Claim:
    """Both sides are defined and finite, and they stand in this relation.

    For the properties `INTEGER` and `POSITIVE_DEFINITE` the right side is always 0.
    """

    left: sp.Expr
    relation: str
    right: sp.Expr = sp.S.Zero

    def __post_init__(self) -> None:
        if type(self.relation) is not str or self.relation not in _RELATIONS:
            raise Rejected(f"{self.relation!r} is not a relation")
        for side in ("left", "right"):
            if not isinstance(term := getattr(self, side), sp.Basic):
                object.__setattr__(self, side, sp.sympify(term, strict=True))
        if self.relation not in SIGNS and self.right is not sp.S.Zero:
            raise Rejected(f"being {self.relation} is a property of one term")
        self.__dict__["_hash"] = hash((self.left, self.relation, self.right))

    def __hash__(self) -> int:
        return self.__dict__["_hash"]

    def __reduce__(self) -> tuple[object, ...]:
        # Another process hashes text differently.
        return Claim, (self.left, self.relation, self.right)

    @property
    def sides(self) -> tuple[sp.Expr, sp.Expr]:
        return self.left, self.right

    def with_each_side(self, change: Callable[[sp.Expr], sp.Expr]) -> "Claim":
        return Claim(change(self.left), self.relation, change(self.right))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.left.free_symbols | self.right.free_symbols

    def __str__(self) -> str:
        if self.relation in SIGNS:
            return f"{self.left} {self.relation} {self.right}"
        return f"{self.left} is {'an integer' if self.relation == INTEGER else self.relation}"


class Rejected(Exception):
    """A rule does not apply."""


def equal(left: sp.Expr, right: sp.Expr) -> Claim:
    return Claim(left, "=", right)


def integer(expr: sp.Expr) -> Claim:
    return Claim(expr, INTEGER)


def as_claim(statement: Claim | sp.Rel) -> Claim:
    """Read a SymPy relation such as `0 < x` as a claim."""
    if isinstance(statement, Claim):
        return statement
    if isinstance(statement, sp.core.relational.Relational):
        return Claim(statement.lhs, statement.rel_op.replace("==", "="), statement.rhs)
    raise Rejected(f"{statement} is not a relation between two expressions")
