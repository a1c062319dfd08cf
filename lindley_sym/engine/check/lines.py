"""One line of a derivation: its relation to the line before, and its formula or equation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import sympy as sp

from lindley_sym.choices import choose
from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim
from lindley_sym.models.declarations import read_conditions
from lindley_sym.numerics.convert import to_expression
from lindley_sym.render.documents.document import Math
from lindley_sym.render.mathematics.own_latex import read_symbol
from lindley_sym.render.mathematics.spelling import parts, spell
from lindley_sym.symbolic.claims import SIGNS
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import nodes
from lindley_sym.syntax.formulas import parse_chain, parse_literal
from lindley_sym.syntax.names import Names, variable
from lindley_sym.syntax.toml_files import Section

BETWEEN_FORMULAS = ("=", "<=", ">=", "<", ">", "≈", "∝")
BETWEEN_EQUATIONS = ("⇒", "⇔")
# Parts of a named quantity once the names within it are written out.
MAX_DEFINED_PARTS = 5_000
_DECIMAL = re.compile(
    r"(?P<sign>[-−]?)(?P<digits>\d+\.?\d*|\.\d+)"
    r"(?:(?:e|(?:[*×]|\\times|\\cdot)10(?:\^|\*\*))[({]?(?P<power>[-+−]?\d{1,4})[)}]?)?",
    re.IGNORECASE,
)


class Rounded(NamedTuple):
    """A decimal as it was typed: it stands for whatever lies within `margin` of `value`."""

    value: sp.Rational
    margin: sp.Rational
    shown: Math


@dataclass(frozen=True)
class Line:
    """`remark` is the author's reason for it."""

    number: int
    relation: str
    formula: sp.Expr | Claim
    remark: str = ""
    label: str = ""
    rounded: Rounded | None = None

    @property
    def sides(self) -> tuple[sp.Expr, ...]:
        formula = self.formula
        return formula.sides if isinstance(formula, Claim) else (formula,)


class Reader:
    """Reads lines, with the author's named quantities in them."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._sizes: dict[sp.Expr, int] = {}

    def define(self, name: str, formula: Any, latex: str | None) -> None:
        body = self._term(formula)
        unread = (term for key, term in self.names.definitions.items() if term == variable(key))
        if early := sorted(set(unread) & set(nodes(body)), key=str):
            raise InputError(f"{early[0]} must be defined before it is used")
        if self._size(body) > MAX_DEFINED_PARTS:
            raise InputError(f"written out, it has more than {MAX_DEFINED_PARTS:,} parts")
        if not body.is_Matrix:
            shown = spell(parts(name)) if latex is None else read_symbol(str(latex))
            body = Named(body, shown.latex, shown.text)
        self.names = replace(self.names, definitions={**self.names.definitions, name: body})

    def _size(self, node: sp.Basic) -> int:
        if node not in self._sizes:
            self._sizes[node] = 1 + sum(map(self._size, node.args))
        return self._sizes[node]

    def _term(self, value: Any) -> sp.Expr:
        if isinstance(value, bool):
            raise InputError("expected a formula, not true or false")
        if isinstance(value, str):
            return parse_literal(value, self.names)
        term = to_expression(value, as_typed=True)
        if used := sorted({x.name for x in term.atoms(sp.Symbol)} & self.names.definitions.keys()):
            raise InputError(f"{used[0]} is a named quantity, so this formula must be text")
        return term

    def line(
        self, number: int, step: Section, before: Sequence[Line], term: sp.Expr | None
    ) -> Line:
        """`before` are the earlier lines of its chain. A `term` is compared in its place."""
        typed = step.entries["formula"]
        relation, formula = self._read(_sized(typed, before)) if term is None else ("", term)
        relation = _relation(relation, formula, before)
        value = typed[-1] if isinstance(typed, tuple) else typed
        return Line(
            number,
            relation,
            formula,
            " ".join(step.text("reason", "").split()),
            _label(step),
            _rounded(str(value)) if relation == "≈" else None,
        )

    def _read(self, step: Any) -> tuple[str, sp.Expr | Claim]:
        if isinstance(step, tuple) and len(step) == 2:
            relation = choose(step[0], (*BETWEEN_FORMULAS, *BETWEEN_EQUATIONS), "relation")
            return relation, self._read(step[1])[1]
        if isinstance(step, Claim | sp.Rel):
            (claim,) = read_conditions(step)
            return "", claim
        if not isinstance(step, str):
            return "", self._term(step)
        links = parse_chain(step, self.names)
        terms = [link.term for link in links]
        if len(links) == 1:
            return links[0].relation, terms[0]
        if len(links) > 2 or links[1].relation not in SIGNS:
            raise InputError("a step is one formula or one equation: give each its own quotes")
        return links[0].relation, Claim(terms[0], links[1].relation, terms[1])


def _sized(step: Any, before: Sequence[Line]) -> Any:
    """After a matrix, a bare I or 0 is the matrix of that size."""
    if not (isinstance(step, str) and before and getattr(before[-1].formula, "is_Matrix", False)):
        return step
    rows, columns = before[-1].sides[0].shape
    return {"I": f"I_{rows}", "0": f"zeros({rows}, {columns})"}.get(step.strip(" $="), step)


def _relation(typed: str, formula: sp.Expr | Claim, before: Sequence[Line]) -> str:
    """The relation to the line before, which must be of the same kind and size."""
    solving = isinstance(formula, Claim)
    if not before and typed not in ("", "="):
        raise InputError(f"the first formula has nothing before it to be {typed}")
    if before and solving != isinstance(before[0].formula, Claim):
        raise InputError("a chain is of formulas, or of whole equations, but not of both")
    relation = typed or ("⇒" if solving else "=")
    if before and relation not in (BETWEEN_EQUATIONS if solving else BETWEEN_FORMULAS):
        raise InputError(f"{relation} cannot start {'an equation' if solving else 'a formula'}")
    if isinstance(formula, Claim):
        _require_alike(formula.sides, formula.relation)
    elif before:
        _require_alike((before[-1].formula, formula), relation)
    return relation


def _require_alike(formulas: Sequence[sp.Expr], relation: str) -> None:
    shapes = {each.shape if each.is_Matrix else () for each in formulas}
    if len(shapes) > 1:
        kinds = sorted(" × ".join(map(str, s)) + " matrix" if s else "number" for s in shapes)
        raise InputError(f"a {kinds[0]} cannot be compared with a {kinds[1]}")
    if shapes != {()} and relation != "=":
        raise InputError(f"matrices can be equal, but not {relation}")


def _label(step: Section) -> str:
    label = step.text("label", "")
    if not re.fullmatch(r"([A-Za-z][A-Za-z0-9-]{0,39})?", label):
        raise InputError("a label is a word, such as posterior")
    return label


def _rounded(text: str) -> Rounded:
    found = _DECIMAL.fullmatch(re.sub(r"[\s$≈]|~=|\\approx|\\[,;!]", "", text))
    if not found:
        raise InputError("≈ says that a value rounds to a decimal, such as 0.975 or 1.2e-5")
    digits, power = found["digits"], int((found["power"] or "0").replace("−", "-"))
    # The zeros that end a whole number may only show its size.
    places = (
        len(digits.partition(".")[2])
        if "." in digits
        else len(digits.rstrip("0") or "0") - len(digits)
    )
    scale, sign = sp.Integer(10) ** power, "-" * bool(found["sign"])
    shown = Math(sign + digits, sign.replace("-", "−") + digits)
    if found["power"]:
        shown = Math(rf"{shown.latex} \times 10^{{{power}}}", f"{shown.text}e{power}")
    return Rounded(sp.Rational(sign + digits) * scale, scale / sp.Integer(10) ** places / 2, shown)
