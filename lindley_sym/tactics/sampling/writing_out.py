"""A claim about lists, matrices or arbitrary functions, as a claim about a few plain numbers.

At given sizes each sum is written out, so that every element becomes a variable. A function, or a
list without end, becomes an explicit formula. Nothing is evaluated on the way.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import TypeAlias

import sympy as sp
from sympy.core.function import AppliedUndef

from lindley_sym.errors import Undecided
from lindley_sym.kernel import Claim
from lindley_sym.numerics.arithmetic import is_integer
from lindley_sym.numerics.evaluate import compiled
from lindley_sym.symbolic.claims import POSITIVE_DEFINITE
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Each, Element, Limit, Named
from lindley_sym.symbolic.summaries import MATRIX_NUMBERS
from lindley_sym.symbolic.terms import INFINITIES, free, instance, literally, nodes
from lindley_sym.tactics.sampling import matrices, specimens
from lindley_sym.tactics.sampling.assumptions import Assumptions, Range
from lindley_sym.tactics.sampling.points import Point
from lindley_sym.tails.precision import working_precision

# A number or a formula; or a list or a matrix, as nested lists.
Setting: TypeAlias = sp.Expr | list["Setting"]
Place = tuple[int, ...]

_MAX_ELEMENTS = 80


@dataclass(frozen=True)
class Instance:
    assumptions: Assumptions
    claim: Claim
    sizes: Point = field(default_factory=dict)
    # The variable that stands at each place of a list or a matrix.
    elements: Mapping[sp.Expr, Mapping[Place, sp.Symbol]] = field(default_factory=dict)
    # For example f(x) and its formula. Such a choice may well make an integral diverge.
    formulas: Mapping[sp.Expr, sp.Expr] = field(default_factory=dict)
    # The row and column, if the claim is one entry of an equation between matrices.
    entry: Place = ()

    def settings(self, point: Point) -> dict[sp.Expr, Setting]:
        """A point of this instance, in the terms of the original claim."""
        values = self.sizes | point
        inner = {x for places in self.elements.values() for x in places.values()}
        found: dict[sp.Expr, Setting] = {x: v for x, v in values.items() if x not in inner}
        for base, places in self.elements.items():
            known = {place: values[x] for place, x in places.items()}
            if (table := _nested(known)) is not None:
                found[base] = table
            else:
                found |= {Element(base, *place): known[place] for place in sorted(known)}
        for name, body in self.formulas.items():
            found[name] = literally(body, {x: v for x, v in values.items() if x not in free(name)})
        return found


def _nested(values: Mapping[Place, sp.Expr]) -> Setting | None:
    """None unless each index runs from 1, with no gap."""
    if () in values:
        return values[()] if len(values) == 1 else None
    rows = [
        _nested({place[1:]: value for place, value in values.items() if place[0] == index})
        for index in range(1, len({place[0] for place in values}) + 1)
    ]
    whole = [row for row in rows if row is not None]
    return whole if whole and len(whole) == len(rows) else None


def has_arbitrary(*formulas: sp.Expr) -> bool:
    """Whether there is a list, a matrix or an arbitrary function in any of them."""
    parts = nodes(sp.Tuple(*formulas))
    return any(isinstance(part, Element | Each | AppliedUndef) or part.is_Matrix for part in parts)


def without_arbitrary(assumptions: Assumptions) -> Assumptions:
    """No drawing would hit on an idempotent matrix, or a function that integrates to 1."""
    kept = (c for c in assumptions.conditions if not has_arbitrary(*c.sides))
    return Assumptions(assumptions.ranges, tuple(kept), assumptions.lists)


class _Endless(Exception):
    """An index of this list has no definite value, so the list must be a formula."""


def written_out(assumptions: Assumptions, claim: Claim, sizes: Point, turn: int) -> list[Instance]:
    """One instance, or one for each entry if the sides are matrices. `turn` varies the formulas."""
    endless: set[sp.Symbol] = set()
    while True:
        try:
            return _Writer(assumptions, sizes, turn, endless).instances(claim)
        except _Endless as error:
            endless.add(error.args[0])


# The value of each bound variable in force; None for one whose binder stays.
Scope = Mapping[sp.Symbol, sp.Expr | None]


class _Writer:
    def __init__(
        self, assumptions: Assumptions, sizes: Point, turn: int, endless: set[sp.Symbol]
    ) -> None:
        self.assumptions, self.turn, self.endless = assumptions, turn, endless
        self.sizes = dict(sizes)
        self.ranges: dict[sp.Symbol, Range] = {}
        self.elements: dict[sp.Expr, dict[Place, sp.Symbol]] = {}
        # For each function or endless list: how it is shown, and its formula.
        self.specimens: dict[object, tuple[sp.Expr, sp.Expr]] = {}

    def instances(self, claim: Claim) -> list[Instance]:
        given = self.assumptions
        entries = self.claims(claim)
        general = [c for c in given.conditions if type(c.left) is Each]
        conditions = [
            each for c in given.conditions if c not in general for each in self.condition(c)
        ]
        conditions += self.of_each_element(general)
        arbitrary = {*self.elements, *self.endless, *given.lists}
        ranges = {x: values for x, values in given.ranges.items() if x not in arbitrary}
        ranges = {x: self.range(values) for x, values in ranges.items()} | self.ranges
        conditions += [c for x in self.sizes for c in ranges.pop(x).claims(x)]
        narrowed = Assumptions(
            {x: values.with_each_end(self.sized) for x, values in ranges.items()},
            tuple(instance(each, self.sizes) for each in conditions),
        )
        formulas = dict(self.specimens.values())
        return [
            Instance(
                narrowed, instance(each, self.sizes), self.sizes, self.elements, formulas, entry
            )
            for entry, each in entries.items()
        ]

    def of_each_element(self, claims: list[Claim]) -> Iterator[Claim]:
        """Two lists that are compared get their elements at the same places."""
        lists = [[s.base for s in c.sides if type(s) is Each] for c in claims]
        for bases in lists * len(lists):
            if self.endless.intersection(bases):
                raise Undecided("no formula is known to satisfy this condition")
            places = [place for base in bases for place in self.elements.get(base, ())]
            for base, place in product(bases, places):
                self.element(Element(base, *place), {})
        for claim in claims:
            for place, x in list(self.elements.get(claim.left.base, {}).items()):
                bound = claim.right
                bound = Element(bound.base, *place) if type(bound) is Each else bound
                yield Claim(x, claim.relation, self.term(bound, {}))

    def sized(self, formula: sp.Expr) -> sp.Expr:
        return literally(formula, self.sizes)

    def range(self, values: Range) -> Range:
        return values.with_each_end(lambda end: self.term(end, {}))

    def claims(self, claim: Claim) -> dict[Place, Claim]:
        if not claim.left.is_Matrix:
            return {(): claim.with_each_side(lambda side: self.term(side, {}))}
        left, right = (self.matrix(side, {}) for side in claim.sides)
        places = product(range(len(left)), range(len(left[0])))
        return {(i + 1, j + 1): Claim(left[i][j], claim.relation, right[i][j]) for i, j in places}

    def condition(self, claim: Claim) -> list[Claim]:
        if claim.relation == POSITIVE_DEFINITE and type(claim.left) is sp.MatrixSymbol:
            self.matrix(claim.left, {})  # The ranges of its entries make it so.
            return []
        if claim.relation == POSITIVE_DEFINITE:
            raise Undecided("only a named matrix can be made definite")
        if claim.left == claim.right and self.specimens:
            return []  # Whatever does not exist for these formulas gives no counterexample.
        return list(self.claims(claim).values())

    def term(self, node: sp.Expr, scope: Scope) -> sp.Expr:
        kind = type(node)
        if not node.args:
            return node if scope.get(node) is None else scope[node]
        if kind is Named:
            return self.term(node.body, scope)
        if kind is Element:
            return self.element(node, scope)
        if kind is Each:
            raise Undecided("a whole list cannot stand here")
        if kind in MATRIX_NUMBERS or any(part.is_Matrix for part in node.args):
            return matrices.scalar(node, lambda part: self.matrix(part, scope))
        if kind in (sp.Sum, sp.Product, sp.Integral, Limit):
            return self.binder(node, scope)
        args = [self.term(arg, scope) for arg in node.args]
        if isinstance(node, AppliedUndef):
            if kind not in self.specimens:
                self.specimens[kind] = specimens.function(node, len(self.specimens), self.turn)
            return specimens.applied(*self.specimens[kind], args)
        return inert(kind, *args)

    def binder(self, node: sp.Expr, scope: Scope) -> sp.Expr:
        body, *ranges = node.args
        if (indices := self.indices(node, scope)) is not None:
            terms = [self.term(body, {**scope, ranges[0][0]: index}) for index in indices]
            head = sp.Add if type(node) is sp.Sum else sp.Mul
            return inert(head, *terms) if terms else head.identity
        inner = self.term(body, {**scope, **dict.fromkeys(x for x, *_ in ranges)})
        moved = (sp.Tuple(x, *(self.term(end, scope) for end in ends)) for x, *ends in ranges)
        return inert(type(node), inner, *moved)

    def indices(self, node: sp.Expr, scope: Scope) -> list[sp.Expr] | None:
        """Those of a sum or product that has to be written out, and can be."""
        if type(node) not in (sp.Sum, sp.Product) or not has_arbitrary(node):
            return None
        low, high = (self.whole(end, scope) for end in node.args[1][1:])
        if low is None or high is None or not 0 <= high - low + 1 <= _MAX_ELEMENTS:
            return None
        return list(map(sp.Integer, range(low, high + 1)))

    def whole(self, formula: sp.Expr, scope: Scope) -> int | None:
        """An index or a size; None if it has no definite value. A list of sizes gets its values."""
        written = self.term(formula, scope)
        variables = free(written)
        if written.has(*INFINITIES) or any(x in scope for x in variables):
            return None
        for x in sorted(variables & self.ranges.keys() - self.sizes.keys(), key=str):
            self.sizes[x] = sp.Integer(2 + (len(self.sizes) + self.turn) % 2)
        with working_precision(64):
            (value,) = compiled(self.sized(written)).enclose()
        if not is_integer(value):
            raise Undecided("an index must be a whole number")
        return int(value.p)

    def element(self, node: Element, scope: Scope) -> sp.Expr:
        values = self.range(self.assumptions.ranges.get(node.base, Range()))
        if node.base in self.endless:
            if node.base not in self.specimens:
                turn = len(self.specimens) + self.turn
                self.specimens[node.base] = specimens.sequence(node, values, turn)
            indices = [self.term(index, scope) for index in node.indices]
            return specimens.applied(*self.specimens[node.base], indices)
        place = [self.whole(index, scope) for index in node.indices]
        if None in place:
            raise _Endless(node.base)
        return self.variable(node.base, tuple(i for i in place if i is not None), values)

    def variable(self, base: sp.Expr, place: Place, values: Range) -> sp.Symbol:
        x = sp.Symbol(f"{base.name}[{', '.join(map(str, place))}]", real=True)
        self.ranges.setdefault(x, values)
        if len(self.ranges) > _MAX_ELEMENTS:
            raise Undecided("there are too many elements to write out")
        return self.elements.setdefault(base, {}).setdefault(place, x)

    def matrix(self, node: sp.Expr, scope: Scope) -> matrices.Rows:
        def size(formula: sp.Expr) -> int:
            found = self.whole(sp.S(formula), scope)
            if found is None or not 0 < found <= matrices.MAX_SIZE:
                raise Undecided("the matrix cannot be written out")
            return found

        def symbol(matrix: sp.MatrixSymbol) -> matrices.Rows:
            rows, columns = (range(1, size(each) + 1) for each in matrix.shape)
            if matrix.cols == 1:
                return [[self.variable(matrix, (i,), Range())] for i in rows]
            if Claim(matrix, POSITIVE_DEFINITE) not in self.assumptions.conditions:
                return [[self.variable(matrix, (i, j), Range()) for j in columns] for i in rows]
            # A symmetric matrix is definite if its diagonal outweighs the rest of each row.
            for i, j in product(rows, columns):
                values = Range(sp.S(len(rows) - 1)) if i == j else Range(-sp.S.One, sp.S.One)
                x = self.variable(matrix, (min(i, j), max(i, j)), values)
                self.elements[matrix][i, j] = x
            return [[self.elements[matrix][i, j] for j in columns] for i in rows]

        return matrices.Writer(symbol, size, lambda part: self.term(part, scope)).rows(node)
