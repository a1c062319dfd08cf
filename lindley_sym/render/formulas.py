"""Formulas and claims in LaTeX and Unicode text, alone or as an aligned calculation."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from math import inf
from typing import NamedTuple, TypeAlias

import sympy as sp

from lindley_sym.render.documents.document import Block, Broken, Display, Inline, Line, Math
from lindley_sym.render.mathematics import boxes
from lindley_sym.render.mathematics.alphabet import Alphabet
from lindley_sym.render.mathematics.boxes import LATEX, UNICODE, Binding, Box, Script
from lindley_sym.render.mathematics.functions import element
from lindley_sym.render.mathematics.printer import Printer, relation_sign
from lindley_sym.symbolic.claims import INTEGER, SIGNS, Claim
from lindley_sym.symbolic.notation import Each
from lindley_sym.symbolic.terms import free


class Reading(NamedTuple):
    """A fact in a notation that the kernel lacks: with ∝ or ≈, or with ⇔ or ⇒ between claims."""

    left: sp.Expr | Claim | Math
    relation: str
    right: sp.Expr | Claim | Math


Formula: TypeAlias = sp.Basic | Claim | Reading | Math | int | tuple["Formula", ...]

# In ems: LaTeX's article class has 33 to 34 of them in a line, at any size of type.
PAGE_WIDTH = 32.0
_COLUMNS = 76
_RUN, _PHONE_WIDTH = 13.0, 18.0
_SHORT_START = 10.0
_MARGIN, _RELATION, _CONTINUATION, _REASON = 1.0, 1.4, 2.0, 3.0


class Row(NamedTuple):
    relation: str
    formula: Formula
    reason: Inline = ""
    details: tuple[Block, ...] = ()
    label: str = ""


def sides(formula: Formula) -> tuple[sp.Basic, ...]:
    if isinstance(formula, Reading):
        return *sides(formula.left), *sides(formula.right)
    if isinstance(formula, tuple):
        return tuple(side for claim in formula for side in sides(claim))
    if isinstance(formula, Claim):
        return formula.sides
    return () if isinstance(formula, Math) else (sp.sympify(formula, strict=True),)


class Typesetter:
    """Prints a group of formulas, with one spelling for each of their variables.

    Given a `format`, it breaks formulas into lines for that one alone.
    """

    def __init__(
        self,
        formulas: Iterable[Formula],
        rename: Mapping[str, str] | None = None,
        width: float = PAGE_WIDTH,
        letters: Mapping[str, str] | None = None,
        notation: Mapping[str, str] | None = None,
        typed: Iterable[Formula] = (),
        format: str = "",
    ) -> None:
        self.alphabet = Alphabet(sides(tuple(formulas)), rename, notation, sides(tuple(typed)))
        self.names = self.alphabet.names
        self.width = width
        self.format = format
        self._printer = cache(partial(Printer, alphabet=self.alphabet, letters=letters or {}))

    def box(self, formula: Formula, script: Script, room: float = inf, flat: bool = False) -> Box:
        # Plain text breaks anywhere, so its boxes do not depend on the room.
        room, flat = (room, flat) if script.stacks else (inf, True)
        printer = self._printer(script, room=room, flat=flat)
        if isinstance(formula, Math):
            return printer.atom(formula)
        if isinstance(formula, Reading):
            left, right = (self.box(side, script, room, flat) for side in formula[::2])
            return printer.related(left, formula.relation, right)
        if isinstance(formula, tuple):
            comma = boxes.solid(r",\qquad ", 2.6) if script.stacks else script.atom(",    ")
            gap = comma, script.joint("", "", -1)
            parts = [part for claim in formula for part in (*gap, self.box(claim, script, room))]
            return boxes.row(parts[len(gap) :], Binding.RELATION)
        if isinstance(formula, Claim):
            return self._claim(formula, printer)
        return printer.box(*sides(formula))

    def _claim(self, claim: Claim, printer: Printer) -> Box:
        def words(text: str) -> Box:
            return printer.script.atom(rf"\text{{{text}}}", text)

        def side(expr: sp.Expr) -> Box:
            if not isinstance(expr, Each):
                return printer.box(expr)
            indices = self.alphabet.indices(expr.base, free(claim))
            shown = element(printer, expr.base, list(map(printer.atom, indices)))
            return boxes.row((words("every "), shown))

        if claim.relation in SIGNS:
            return printer.related(side(claim.left), claim.relation, side(claim.right))
        kind = "an integer" if claim.relation == INTEGER else claim.relation
        return boxes.row((side(claim.left), words(f" is {kind}")), Binding.RELATION)

    def latex(self, formula: Formula) -> str:
        return _tidy(self.box(formula, LATEX).code)

    def text(self, formula: Formula) -> str:
        return self.box(formula, UNICODE).code

    def math(self, formula: Formula) -> Math:
        """`formula` as it stands in a sentence, free to break where a long one must."""
        if self.format == "text":
            return Math("", self.text(formula))
        box = self.box(formula, LATEX, self.width / 2, flat=True)
        first, *more = boxes.runs(box, _RUN)
        latex = r"\allowbreak ".join((first, *("{}" * (run[0] in "+-") + run for run in more)))
        return Math(_tidy(latex), self.text(formula))

    def display(self, first: Formula, rows: Sequence[Row]) -> Display:
        room = self.width - _MARGIN - _RELATION
        lead = self.box(first, UNICODE).width + 1 if self.format in ("", "text") else 0
        widths = (lead + self.box(row.formula, UNICODE).width for row in rows)
        hangs = lead <= _SHORT_START or all(width <= _COLUMNS for width in widths)
        short = (hangs or self.format != "text") and self._is_short(first, rows, room)
        hangs &= short
        left = room - (self.box(first, LATEX).width if short else _MARGIN)
        columns = _COLUMNS - (lead if hangs else 2)
        lines = (
            Line(
                relation_sign(relation), self.broken(formula, left, columns), reason, details, label
            )
            for relation, formula, reason, details, label in rows
        )
        return Display(self.broken(first, room), tuple(lines), short, hangs)

    def _is_short(self, first: Formula, rows: Sequence[Row], room: float) -> bool:
        """A short start shares its line with the first step, unless that would break a formula."""
        start = self.box(first, LATEX).width
        if not rows or start < _RELATION or (len(rows) > 1 and start >= _SHORT_START):
            return bool(rows) and start < _RELATION
        spare = room - start - _REASON * any(row.reason for row in rows)
        return all(self.box(row.formula, LATEX).width <= spare for row in rows)

    def packed(self, claims: Iterable[Claim]) -> list[tuple[Claim, ...]]:
        """The claims in order, with as many to a line as fit."""
        groups: list[tuple[Claim, ...]] = []
        for claim in claims:
            longer = (*groups[-1], claim) if groups else ()
            if longer and self.box(longer, LATEX).width <= self.width - _MARGIN - _RELATION:
                groups[-1] = longer
            else:
                groups.append((claim,))
        return groups

    def broken(self, formula: Formula, room: float, columns: float = _COLUMNS) -> Broken:
        text: tuple[str, ...] = ()
        if self.format in ("", "text"):
            text = boxes.lines(self.box(formula, UNICODE), columns, _CONTINUATION)
        if self.format == "text":
            return Broken(text=text)
        page = self._fitted(formula, room)
        latex = tuple(map(_tidy, boxes.lines(page, room, _CONTINUATION)))
        if self.format not in ("", "html"):
            return Broken(latex)
        phone = self._fitted(formula, min(room, _PHONE_WIDTH))
        wide, narrow = (tuple(map(_tidy, boxes.runs(box, _RUN))) for box in (page, phone))
        return Broken(latex, text, wide, narrow if phone.code != page.code else ())

    def _fitted(self, formula: Formula, room: float) -> Box:
        """Fractions give way to quotients, the widest first, until every line fits."""
        box = self.box(formula, LATEX)
        for less in range(0, int(room), 3):
            if boxes.fits(box, room, _CONTINUATION):
                break
            box = self.box(formula, LATEX, room - less)
        return box


def _tidy(latex: str) -> str:
    idle = r"(\\text\{[^{}]*\})|(?<!\\) +(?=[ _^{}(),/!]|\\,|$)(?<![-+=<>,] )"
    return re.sub(idle, r"\1", re.sub(" +", " ", latex))


def latex(formula: Formula) -> str:
    return Typesetter([formula]).latex(formula)


def text(formula: Formula) -> str:
    return Typesetter([formula]).text(formula)


def math(formula: Formula) -> Math:
    return Typesetter([formula]).math(formula)
