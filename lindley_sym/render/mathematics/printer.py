"""From a SymPy expression to a box: the notation of a statistics paper, and its brackets."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

import sympy as sp
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from lindley_sym.render.documents.document import Math
from lindley_sym.render.mathematics import arrangement
from lindley_sym.render.mathematics.alphabet import Alphabet
from lindley_sym.render.mathematics.arrangement import OPERATORS
from lindley_sym.render.mathematics.boxes import UNICODE, Binding, Box, Height, Script, row, solid
from lindley_sym.render.mathematics.functions import FUNCTIONS, element, function, matrix_part
from lindley_sym.render.mathematics.operators import binding_of, is_between_ends, named, operator
from lindley_sym.render.mathematics.plain_formulas import formula_latex
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.notation import Element, Limit, Named
from lindley_sym.symbolic.summaries import Summary
from lindley_sym.symbolic.terms import free

_RELATIONS = {"==": "=", "<=": "≤", ">=": "≥", "!=": "≠"}
_CONSTANTS = {
    sp.pi: Math(r"\pi ", "π"),
    sp.E: Math("e", "e"),
    sp.EulerGamma: Math(r"\gamma_{\mathrm{E}}", "γ_E"),
    sp.I: Math(r"\mathrm{i}", "ⅈ"),
    sp.oo: Math(r"\infty ", "∞"),
}
_BETWEEN_TERMS, _BETWEEN_ARGUMENTS, _BEFORE_DIVISOR, _BETWEEN_FACTORS = 1.0, 3.0, 4.0, 8.0
_WITHIN_NUMBER = 40.0
# In ems. A longer exponent of e is written exp{…}.
_SHORT_EXPONENT = 4.6
_LONG_FACTOR, _LONG_SIDE = 8.0, 12.0
# Unlike an integral, these have nothing to mark their end.
_REACHING = (sp.Sum, sp.Product, Limit)


@dataclass
class Printer:
    """`room` is the widest unbreakable piece, in ems. A `flat` printer writes a/b on one line."""

    script: Script
    alphabet: Alphabet
    # The new spelling of letters that stand in the templates of names.
    letters: Mapping[str, str]
    room: float = float("inf")
    flat: bool = False
    # Whether this is already one side of a stacked fraction.
    nested: bool = False
    # A formula is tried in several layouts, which have most of their parts in common.
    _done: dict[sp.Basic, Box] = field(default_factory=dict, init=False)

    @property
    def stacks(self) -> bool:
        return self.script.stacks and not self.flat

    @cached_property
    def inline(self) -> "Printer":
        return self if self.flat else replace(self, flat=True)

    @cached_property
    def plain(self) -> "Printer":
        return replace(self, script=UNICODE) if self.script.stacks else self

    def box(self, expr: sp.Basic, needed: Binding = Binding.RELATION) -> Box:
        if (box := self._done.get(expr)) is None:
            box = self._done[expr] = self._box(expr)
        return self._at_least(box, needed)

    def _at_least(self, box: Box, needed: Binding) -> Box:
        return box if box.binding >= needed else self.bracketed(box)

    def _box(self, expr: sp.Basic) -> Box:
        match expr:
            case sp.Symbol() | sp.MatrixSymbol():
                name = self.alphabet.names[expr]
                return self.atom(name).bound(binding_of(name.text))
            case Element():
                return element(self, expr.base, [self.inline.box(i) for i in expr.indices])
            case Summary():
                return self.box(expr.spelled)
            case Named():
                return named(self, expr)
            case sp.E if "e" in self.alphabet.texts:
                return self._exponential(sp.S.One)
            case _ if expr in _CONSTANTS:
                return self.atom(_CONSTANTS[expr])
            case sp.Add():
                return self._sum(expr)
            case sp.Rational() if expr in self.alphabet.decimals:
                return self.script.atom(self.alphabet.decimals[expr])
            case sp.Integer() | sp.Float() if expr >= 0:
                return self._number(expr)
            case sp.Mul() | sp.Rational() | sp.Float() | sp.S.NegativeInfinity:
                return self._signed(expr)
            case sp.Pow() if arrangement.is_reciprocal(expr):
                return self._signed(expr)
            case sp.Pow() | sp.MatPow():
                return self._power(expr.base, expr.exp)
            case sp.exp():
                return self._exponential(expr.args[0])
            case _ if isinstance(expr, OPERATORS):
                return operator(self, expr)
            case Relational():
                return self.related(self.box(expr.lhs), expr.rel_op, self.box(expr.rhs))
            case sp.MatrixExpr() | MatrixElement() | sp.Indexed():
                return matrix_part(self, expr)
        return function(self, expr)

    def atom(self, math: Math) -> Box:
        return self.script.atom(math.latex, math.text)

    def bracketed(self, box: Box) -> Box:
        return self.script.fence("(", box, ")")

    def related(self, left: Box, relation: str, right: Box) -> Box:
        sign = relation_sign(relation)
        joint = self.script.joint(f" {sign.latex} ", f" {sign.text} ", 0)
        return row((left, joint, right), Binding.RELATION)

    def listed(self, boxes: Sequence[Box], separator: str = ",") -> Box:
        comma = self.script.atom(separator)
        space = self.script.joint(" ", " ", _BETWEEN_ARGUMENTS)
        return row([part for box in boxes for part in (comma, space, box)][2:], Binding.RELATION)

    def _number(self, number: sp.Integer | sp.Float) -> Box:
        # Decimal has no limit on the length of an integer's digits.
        digits = str(Decimal(number.p)) if number.is_Integer else str(number)
        found = re.fullmatch(r"(\d+?)(0{9,})|(.*)e\+?(.*)", digits)
        if not found:
            gap = self.script.joint("", "", _WITHIN_NUMBER)
            groups = map(self.script.atom, re.findall(".{1,20}", digits))
            return row([part for group in groups for part in (gap, group)][1:])
        mantissa, exponent = (found[1], len(found[2])) if found[1] else (found[3], int(found[4]))
        power = self._power(sp.Integer(10), sp.Integer(exponent))
        if mantissa == "1":
            return power
        times = self.script.atom(r"\times ", "×")
        return row((self.script.atom(mantissa), times, power), Binding.QUOTIENT)

    def _sum(self, total: sp.Add) -> Box:
        if total not in self.alphabet.typed and (
            fraction := arrangement.over_one_denominator(total)
        ):
            return self._signed(fraction)
        first, *rest = total.args if total in self.alphabet.typed else arrangement.terms(total)
        boxes = [self._closed_off(self.box(first, Binding.SUM), first, rest)]
        for place, term in enumerate(rest, 1):
            negative = arrangement.is_negative(term)
            sign = (" - ", " − ") if negative else (" + ", " + ")
            boxes.append(self.script.joint(*sign, _BETWEEN_TERMS))
            box = self._unsigned(term) if negative else self.box(term)
            boxes.append(
                self._closed_off(self._at_least(box, Binding.OPERATOR), term, rest[place:])
            )
        return row(boxes, Binding.SUM)

    def _closed_off(self, box: Box, term: sp.Expr, later: Sequence[sp.Expr]) -> Box:
        """∑ₖ a + k in brackets, since the sum would seem to reach the second k."""
        if box.binding > Binding.OPERATOR or not later:
            return box
        bound = {v for node in term.atoms(*_REACHING) for v, *_ in node.args[1:]}
        return self.bracketed(box) if any(bound & free(other) for other in later) else box

    def _signed(self, product: sp.Expr) -> Box:
        box = self._unsigned(product)
        if not arrangement.is_negative(product):
            return box
        minus = self.script.atom("-", "−")
        return row((minus, self._at_least(box, Binding.OPERATOR)), Binding.SUM)

    def _unsigned(self, product: sp.Expr) -> Box:
        if isinstance(product, sp.MatMul):
            return self._matrix_product(product)
        if arrangement.is_row_of_fractions(product):
            return self._product(product.args)
        _, top, bottom = arrangement.quotient(
            product, product in self.alphabet.typed, frozenset(self.alphabet.decimals)
        )
        if not bottom:
            return self._product(top)
        if self.stacks:
            # Tall factors stand beside a fraction rather than on it.
            place = len(top)
            while place and self._stands_beside(top[place - 1], bottom):
                place -= 1
            if fraction := self._fraction(top[:place], bottom):
                return self._side_by_side([fraction, *map(self.box, top[place:])])
        above = self._at_least(self._product(top), Binding.PRODUCT)
        below = self._at_least(self._product(bottom), Binding.POWER)
        slash = r"\bigg/" if max(above.height, below.height) >= Height.TALL else "/"
        opener = slash + (r"\," if self.script.stacks else " ")
        joint = self.script.joint(slash, "/", _BEFORE_DIVISOR, opener)
        return row((above, joint, below), Binding.QUOTIENT)

    def _stands_beside(self, factor: sp.Expr, bottom: Sequence[sp.Expr]) -> bool:
        if not factor.is_commutative:
            return True
        if any(arrangement.contains(divisor, (*OPERATORS, sp.exp)) for divisor in bottom):
            return False
        if isinstance(factor, sp.exp):
            return self.inline.box(factor.args[0]).width > _SHORT_EXPONENT
        if isinstance(factor, OPERATORS) or (isinstance(factor, Named) and is_between_ends(factor)):
            return True
        long = self.inline.box(factor).width > _LONG_FACTOR
        long = long and self.inline._product(bottom).width < _LONG_FACTOR
        return (long or isinstance(factor, Tail)) and self.box(factor).height >= Height.TALL

    def _fraction(self, top: Sequence[sp.Expr], bottom: Sequence[sp.Expr]) -> Box | None:
        """A stacked fraction, if one fits. A long divisor keeps its own fractions stacked."""
        sides = [self.inline._product(top), self.inline._product(bottom)]
        height = Height.TALL
        if not self.nested and sides[1].width > _LONG_SIDE and "/" in sides[1].code:
            inner = replace(self, nested=True)
            tall = [inner._product(top), inner._product(bottom)]
            if any(side.height >= Height.TALL for side in tall):
                sides = [row((solid(r"\displaystyle ", 0), side)) for side in tall]
                height = Height.TOWERING
        fraction = self.stacked(r"\frac", sides[0], sides[1], 0.3)
        fits = fraction.width <= self.room
        return fraction._replace(height=height) if fits else None

    def stacked(self, command: str, above: Box, below: Box, margin: float) -> Box:
        code = f"{command}{{{above.code}}}{{{below.code}}}"
        height = Height.TALL if self.stacks else Height.BRACKETED
        return solid(code, max(above.width, below.width) + margin, height).bound(Binding.PRODUCT)

    def _product(self, factors: Sequence[sp.Expr]) -> Box:
        if not factors:
            return self.script.atom("1")
        return self._side_by_side([self.box(factor) for factor in factors])

    def _side_by_side(self, factors: Sequence[Box]) -> Box:
        if len(factors) == 1:
            return factors[0]
        open_ended = factors[-1].binding == Binding.OPERATOR
        closed = [
            box
            if box.binding >= Binding.PRODUCT or (open_ended and place == len(factors))
            else self.bracketed(box)
            for place, box in enumerate(factors, 1)
        ]
        boxes, times = [closed[0]], r"\times " if self.script.stacks else "× "
        for left, right in pairwise(closed):
            between = _between(left, right, self.alphabet.heads)
            boxes += self.script.joint(*between, _BETWEEN_FACTORS, times), right
        return row(boxes, Binding.OPERATOR if open_ended else Binding.PRODUCT)

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Box:
        if exponent == sp.S.Half and not base.is_Matrix:
            body = self.box(base)
            if not self.script.stacks or body.width < self.room:
                return self.script.root(body)
        printer = self.inline if self.inline.box(base).width < _SHORT_EXPONENT / 2 else self
        return self.script.scripts(printer.box(base, Binding.ATOM), high=self.inline.box(exponent))

    def _exponential(self, exponent: sp.Expr) -> Box:
        if exponent not in self.alphabet.typed:
            exponent = arrangement.sign_first(exponent)
        short = self.inline.box(exponent)
        e_is_free = "e" not in self.alphabet.texts
        if self.script.stacks and e_is_free and short.width <= _SHORT_EXPONENT:
            return self.script.scripts(self.script.atom("e"), high=short)
        body = self.script.fence("{", self.box(exponent), "}")
        return row((self.atom(FUNCTIONS[sp.exp]), body), Binding.POWER)

    def tight(self, left: Box, latex: str, text: str, right: Box) -> Box:
        return row((left, self.script.atom(latex, text), right), Binding.RELATION)

    def _matrix_product(self, product: sp.MatMul) -> Box:
        """The product without its sign: the scalars, then the matrices in their order."""
        factors = arrangement.flattened(product)
        boxes = [self.box(factor) for factor in factors if factor.is_Matrix]
        scalars = [factor for factor in factors if not factor.is_Matrix]
        if arrangement.is_negative(product):
            scalars[0] = -scalars[0]
        scalars = [part for s in scalars if s != 1 for part in sp.Mul.make_args(s)]
        scale = [self.box(sp.Mul(*scalars, evaluate=False))] if scalars else []
        return self._side_by_side(scale + boxes)


_SELF_SPACED = ("(", r"\bigl(", r"\biggl(", r"\int", r"\sum", r"\exp", r"\log", r"\lim", r"\Pr")


def relation_sign(relation: str) -> Math:
    sign = _RELATIONS.get(relation, relation)
    return Math(formula_latex(sign), sign)


def _would_merge(left: str, right: str, heads: set[str]) -> bool:
    """Whether two factors, side by side, would read as something other than their product."""
    numbers = right[0].isdigit() or left in ("0", "1")
    is_fraction = re.match(r"\\frac|\(\d+/\d+\)", right)
    fractions = is_fraction and (left[-1].isdigit() or left.startswith(r"\frac"))
    is_head = left.partition("_")[0] in heads and "(" not in left
    application = is_head and re.match(r"\(|\\big|\\left", right)  # Γ (x + 1)
    factorial = left.isdigit() and right.endswith("!")  # 2n!
    root = left.startswith("√") and left[-1] != ")" and right[0].isalpha()  # √x y
    reaching = left.startswith((r"\log \Gamma", "log Γ"))  # log Γ(a) Γ(b)
    merges = numbers or fractions or application or factorial or root or reaching
    return bool(merges or left == "d")


def _between(left: Box, right: Box, heads: set[str]) -> tuple[str, str]:
    """What separates two factors: a dot where one is needed, and otherwise little or nothing."""
    if _would_merge(left.code, right.code, heads):
        return r" \cdot ", " · "
    if left.code.isdigit():
        return " ", "" if re.match(r"[(√]|\w\b", right.code) else " "
    simple = all(len(box.pieces) <= 2 and box.width < 1.7 for box in (left, right))
    words = left.code.startswith(r"\mathrm") or right.code.startswith(r"\mathrm")
    snug = (simple and not words) or right.code.startswith(_SELF_SPACED)
    return " " if snug and not left.code.startswith(r"\sqrt") else r"\,", " "
