"""Notation that SymPy lacks: named quantities, limits within a range, and lists of data."""

import re
from functools import cached_property, reduce
from itertools import permutations
from typing import Any

import sympy as sp
from mpmath.libmp import prec_to_dps
from sympy.core.symbol import Str
from sympy.printing.str import StrPrinter

Approach = tuple[sp.Symbol, sp.Expr, str]
# The side of an approach, for each direction of SymPy's own limit.
SYMPY_SIDES = {"+": "above", "-": "below", "+-": "both"}


def _label(text: str | Str) -> Str:
    return text if isinstance(text, Str) else Str(str(text))


class Named(sp.Expr):
    """A quantity that prints as its name, such as Pr(Y ≥ y), and means its body.

    `latex` and `text` are templates in which #1, #2, … stand for the `shown` expressions.
    """

    is_commutative = True
    is_real = True
    is_number = False

    def __new__(cls, body: sp.Expr, latex: str | Str, text: str | Str, *shown: sp.Expr) -> "Named":
        body, *rest = (sp.sympify(part, strict=True) for part in (body, *shown))
        return sp.Expr.__new__(cls, body, _label(latex), _label(text), *rest)

    @property
    def body(self) -> sp.Expr:
        return self.args[0]

    @property
    def latex(self) -> str:
        return self.args[1].name

    @property
    def text(self) -> str:
        return self.args[2].name

    @property
    def shown(self) -> tuple[sp.Expr, ...]:
        return self.args[3:]

    def _eval_derivative(self, variable: sp.Symbol) -> sp.Expr:
        return self.body.diff(variable)

    def _eval_evalf(self, prec: int) -> sp.Expr:
        return self.body.evalf(prec_to_dps(prec) + 1)

    def _eval_as_leading_term(self, x: sp.Symbol, logx: Any, cdir: int) -> sp.Expr:
        return self.body.as_leading_term(x, logx=logx, cdir=cdir)

    def _eval_nseries(self, x: sp.Symbol, n: int, logx: Any, cdir: int = 0) -> sp.Expr:
        return self.body._eval_nseries(x, n, logx, cdir)

    def _eval_rewrite_as_tractable(self, body: sp.Expr, *_: sp.Basic, **hints: Any) -> sp.Expr:
        return body

    def _code(self, printer: Any) -> str:
        return f"({printer._print(self.body)})"

    _pythoncode = _numpycode = _mpmathcode = _lambdacode = _code

    def _latex(self, printer: Any) -> str:
        return re.sub(r"#(\d)", lambda at: printer._print(self.shown[int(at[1]) - 1]), self.latex)

    def _sympystr(self, printer: StrPrinter) -> str:
        return re.sub(r"#(\d)", lambda at: printer.doprint(self.shown[int(at[1]) - 1]), self.text)


def unfold(expr: sp.Expr) -> sp.Expr:
    """`expr` with every name replaced by its meaning."""
    return expr.replace(lambda node: isinstance(node, Named), lambda node: node.body)


class Limit(sp.Expr):
    """The finite limit of a body as one or more variables move, jointly, to their points.

    Each approach is `(variable, point, side)`: from `above`, from `below`, from `both` sides, or
    through the `integers` (towards ±∞ only). SymPy's own limit has neither joint limits nor limits
    of sequences.
    """

    is_commutative = True
    is_real = True
    is_number = False

    def __new__(cls, body: sp.Expr, *approaches: Approach) -> "Limit":
        parts = (
            sp.Tuple(variable, sp.sympify(point, strict=True), _label(side))
            for variable, point, side in approaches
        )
        return sp.Expr.__new__(cls, sp.sympify(body, strict=True), *parts)

    @property
    def body(self) -> sp.Expr:
        return self.args[0]

    @cached_property
    def approaches(self) -> tuple[Approach, ...]:
        parts = [each.args for each in self.args[1:]]
        return tuple((variable, point, side.name) for variable, point, side in parts)

    @property
    def bound_symbols(self) -> list[sp.Symbol]:
        return [variable for variable, _, _ in self.approaches]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        points = (point.free_symbols for _, point, _ in self.approaches)
        return (self.body.free_symbols - set(self.bound_symbols)).union(*points)

    def doit(self, **hints: Any) -> sp.Expr:
        """SymPy's value for it, which is no proof. It stays as it is where SymPy finds none."""
        body = unfold(self.body.doit(**hints) if hints.get("deep", True) else self.body)
        try:
            orders = permutations(self.approaches)
            first, *others = {reduce(_sympy_limit, order, body) for order in orders}
        except (NotImplementedError, ValueError, TypeError, sp.PoleError):
            return self
        return self if others or first.has(sp.Limit, sp.AccumBounds, sp.nan, sp.zoo) else first

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        value = self.doit()
        return None if value == self else value.evalf(prec_to_dps(prec) + 1)

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> "Limit | None":
        if old.free_symbols.isdisjoint(self.bound_symbols):
            return None
        return Limit(self.body, *((x, at._subs(old, new), side) for x, at, side in self.approaches))

    def _code(self, printer: Any) -> str:
        if (value := self.doit()) == self:
            raise NotImplementedError(f"SymPy finds no value for {self}")
        return f"({printer._print(value)})"

    _pythoncode = _numpycode = _mpmathcode = _lambdacode = _code

    def _latex(self, printer: Any) -> str:
        moves = (
            rf"{printer._print(x)} \to {printer._print(at)}"
            + ("" if at.is_infinite else {"above": "^+", "below": "^-"}.get(side, ""))
            for x, at, side in self.approaches
        )
        return rf"\lim_{{{', '.join(moves)}}}\left({printer._print(self.body)}\right)"

    def _sympystr(self, printer: StrPrinter) -> str:
        parts = (self.body, *(part for approach in self.approaches for part in approach))
        return f"Limit({', '.join(map(printer.doprint, parts))})"


def _sympy_limit(body: sp.Expr, approach: Approach) -> sp.Expr:
    variable, point, side = approach
    if side == "integers":
        n = sp.Dummy(integer=True, positive=True)
        found = sp.limit_seq(body.subs(variable, sp.sign(point) * n), n)
        return sp.nan if found is None else found
    direction = next(sign for sign, name in SYMPY_SIDES.items() if name == side)
    return sp.limit(body, variable, point, "+" if point.is_infinite else direction)


class Element(sp.Expr):
    """`y[i]` or `y[i, j]`: a real number for each choice of whole indices, which count from 1.

    `base` is a plain symbol that names the list. SymPy's `Indexed` passes for an atom, and so hides
    its indices from a walk over a term.
    """

    is_commutative = True
    is_real = True
    is_number = False

    def __new__(cls, base: sp.Symbol, *indices: sp.Expr | int) -> "Element":
        return sp.Expr.__new__(cls, base, *(sp.sympify(each, strict=True) for each in indices))

    @property
    def base(self) -> sp.Symbol:
        return self.args[0]

    @property
    def indices(self) -> tuple[sp.Expr, ...]:
        return self.args[1:]

    def _eval_derivative(self, variable: sp.Symbol) -> sp.Expr | None:
        return None if variable in self.free_symbols else sp.S.Zero

    def _code(self, printer: Any) -> str:
        return printer._print(self.base) + "".join(
            f"[{printer._print(i - 1)}]" for i in self.indices
        )

    _pythoncode = _numpycode = _mpmathcode = _lambdacode = _code

    def _latex(self, printer: Any) -> str:
        return f"{{{printer._print(self.base)}}}_{{{','.join(map(printer._print, self.indices))}}}"

    def _sympystr(self, printer: StrPrinter) -> str:
        return f"{printer.doprint(self.base)}[{', '.join(map(printer.doprint, self.indices))}]"


class Each(sp.Expr):
    """A whole side of a claim that is about every element of a list, as in `Each(y) > 0`."""

    is_commutative = True
    is_real = True
    is_number = False

    @property
    def base(self) -> sp.Symbol:
        return self.args[0]

    def _sympystr(self, printer: StrPrinter) -> str:
        return f"every {printer.doprint(self.base)}[i]"
