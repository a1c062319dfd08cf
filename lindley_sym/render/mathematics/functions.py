"""How functions and the parts of matrices are printed."""

import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from lindley_sym.render.documents.document import Math
from lindley_sym.render.mathematics.boxes import Binding, Box, Height, row, solid
from lindley_sym.render.mathematics.glyphs import (
    ACCENTS,
    LOWERED,
    SUBSCRIPTS,
    SUPERSCRIPTS,
    escape_latex,
)
from lindley_sym.symbolic import functions, vocabulary

if TYPE_CHECKING:
    from lindley_sym.render.mathematics.printer import Printer

FUNCTIONS = {
    functions.hyp2f1: Math("{}_2F_1", "₂F₁"),
    sp.Determinant: Math(r"\det ", "det"),
    sp.Trace: Math(r"\operatorname{tr}", "tr"),
} | {head: Math(*entry.notation) for head, entry in vocabulary.FUNCTIONS.items() if entry.notation}
# In either script, what a reader takes for one of these functions if a bracket follows.
HEADS = {form.strip() for name in FUNCTIONS.values() for form in (name.latex, name.text)}
# log(x)² could be log(x²), so a power of these needs brackets.
_WORDS = (sp.log, sp.loggamma, sp.sin, sp.cos, sp.tan, sp.atan, sp.Determinant, sp.Trace)
_FENCED = {sp.Abs: ("|", "|"), sp.floor: ("⌊", "⌋"), sp.ceiling: ("⌈", "⌉")}
_LAWS = {
    "normal": ("", "the standard normal distribution"),
    "student": ("t", "Student's distribution, given its degrees of freedom"),
    "beta": ("Beta", "a beta distribution, given its shapes"),
    "gamma": ("Gamma", "a gamma distribution with rate 1, given its shape"),
    "chi2": ("χ²", "a ‹χ²› distribution, given its degrees of freedom"),
    "f": ("F", "an ‹F› distribution, given its degrees of freedom"),
    "binomial": ("Bin", "a binomial distribution, given its trials and its chance"),
    "poisson": ("Poi", "a Poisson distribution, given its mean"),
}
_KINDS = {
    "cdf": "distribution function",
    "sf": "upper tail, without the point itself,",
    "quantile": "quantile function",
    "upper_quantile": "upper quantile function",
}


def function(printer: "Printer", call: sp.Basic) -> Box:
    arguments = list(call.args)
    if call.func in _FENCED:
        opening, closing = _FENCED[call.func]
        return printer.script.fence(opening, printer.box(arguments[0]), closing)
    match call:
        case sp.factorial():
            mark = printer.script.atom("!")
            return row((printer.box(arguments[0], Binding.ATOM), mark), Binding.POWER)
        case sp.binomial() if printer.script.stacks:
            above, below = map(printer.inline.box, arguments)
            return printer.stacked(r"\binom", above, below, 1.5)
        case sp.Trace() if arguments[0].shape == (1, 1):
            # Such as vᵀv, which is a number, and needs brackets beside another factor.
            number = printer.box(arguments[0])
            return number.bound(min(number.binding, Binding.QUOTIENT))
        case sp.Determinant() | sp.Trace() if isinstance(arguments[0], sp.ImmutableMatrix):
            return row(
                (printer.atom(FUNCTIONS[call.func]), printer.box(arguments[0])), Binding.POWER
            )
        case sp.Tuple():
            return printer.bracketed(printer.listed(list(map(printer.box, arguments))))
    if law := by_its_law(call.func, printer.alphabet.texts):
        return _with_parameters(printer, law[0], arguments[:1], arguments[1:])
    if isinstance(call, functions.hyp2f1):
        groups = arguments[:2], arguments[2:3], arguments[3:]
        return _with_parameters(printer, FUNCTIONS[call.func], *groups)
    head = printer.atom(_function_name(printer, call))
    if isinstance(call, functions.BetaTail | functions.StudentTail):
        index = arguments.pop(0 if isinstance(call, functions.BetaTail) else 1)
        head = printer.script.scripts(head, printer.inline.box(index))
    elif isinstance(call, functions.GammaTail):
        arguments.reverse()
    elif isinstance(call, sp.polygamma) and (order := arguments.pop(0)) != 0:
        head = printer.script.scripts(head, high=printer.bracketed(printer.inline.box(order)))
    # Shapes such as ν/2 read best on the line.
    inner = printer.inline if isinstance(call, functions.BetaTail | sp.beta) else printer
    listed = printer.bracketed(printer.listed(list(map(inner.box, arguments))))
    return row((head, listed), Binding.POWER if isinstance(call, _WORDS) else Binding.ATOM)


def by_its_law(head: type, taken: Collection[str]) -> tuple[Math, str] | None:
    """The sign and meaning of a tail or a quantile with no letter: F, with its law beneath.

    So is T or I where that letter is `taken`, since T_ν would pass for one of its elements.
    """
    is_shadowed = any(
        letter in taken and issubclass(head, tail)
        for letter, tail in (("T", functions.StudentTail), ("I", functions.BetaTail))
    )
    if not (is_shadowed or issubclass(head, functions.ReducedTail | functions.Quantile)):
        return None
    family, _, kind = head.__name__.partition("_")
    latex, text = (r"\Phi", "Φ") if family == "normal" else ("F", "F")
    if kind in ("sf", "upper_quantile"):
        latex, text = rf"\bar{{{latex}}}", text + ACCENTS["bar"]
    if kind.endswith("quantile"):
        latex, text = latex + "^{-1}", text + "⁻¹"
    mark, law = _LAWS[family]
    if mark:
        typeset = r"\chi^2" if family == "chi2" else rf"\mathrm{{{mark}}}"
        latex, text = f"{latex}_{{{typeset}}}", f"{text}_{mark}"
    return Math(latex, text), f" is the {_KINDS[kind]} of {law}"


def _with_parameters(printer: "Printer", name: Math, *groups: Sequence[sp.Basic]) -> Box:
    """F(x; m, n), or ₂F₁(a, b; c; z)."""
    listed = [printer.listed(list(map(printer.box, group))) for group in groups if group]
    return row((printer.atom(name), printer.bracketed(printer.listed(listed, ";"))))


def element(printer: "Printer", base: sp.Basic, indices: Sequence[Box]) -> Box:
    """yᵢ. Plain text has few subscripts, so it writes y[i + 1] and y[i, j]."""
    script, index = printer.script, printer.listed(indices)
    name = printer.box(base)
    scripted = bool(re.search(f"[_^'′{''.join((*SUBSCRIPTS, *SUPERSCRIPTS))}]", name.code))
    if script.stacks:
        grouped = solid(f"{{{name.code}}}", name.width) if scripted else name
        return script.scripts(grouped, index)
    if not scripted and (index.code.isdigit() or index.code in LOWERED):
        return row((name, script.atom("".join(LOWERED[letter] for letter in index.code))))
    return row((name, script.fence("[", index, "]")))


def _function_name(printer: "Printer", call: sp.Basic) -> Math:
    if isinstance(call, AppliedUndef):
        return printer.alphabet.names[call.func]
    if isinstance(call, sp.binomial):
        return Math("C", "C")
    name = type(call).__name__
    return FUNCTIONS.get(call.func, Math(rf"\operatorname{{{escape_latex(name)}}}", name))


def matrix_part(printer: "Printer", matrix: sp.Basic) -> Box:
    script = printer.script
    match matrix:
        case sp.Transpose():
            sign = script.atom(r"\top", "⊤")
            return script.scripts(printer.box(matrix.arg, Binding.ATOM), high=sign)
        case sp.Identity():
            return script.scripts(script.atom(r"\mathbf{I}", "I"), printer.inline.box(matrix.rows))
        case sp.ZeroMatrix():
            return script.atom(r"\mathbf{0}", "𝟎")
        case sp.OneMatrix():
            shape = matrix.shape[:1] if matrix.cols == 1 else matrix.shape
            size = printer.listed([printer.inline.box(side) for side in shape])
            return script.scripts(script.atom(r"\mathbf{1}", "𝟏"), size)
        case MatrixElement() if matrix.parent.shape == (1, 1):
            return printer.box(matrix.parent)
        case MatrixElement():
            indices = matrix.args[1:2] if matrix.parent.cols == 1 else matrix.args[1:]
            index = printer.listed([printer.inline.box(place) for place in indices])
            return script.scripts(script.fence("[", printer.box(matrix.parent), "]"), index)
        case sp.Indexed():
            return element(
                printer, matrix.base.label, list(map(printer.inline.box, matrix.indices))
            )
        case sp.ImmutableMatrix() if script.stacks:
            cells = [list(map(printer.inline.box, entries)) for entries in matrix.tolist()]
            body = r" \\ ".join(" & ".join(cell.code for cell in entries) for entries in cells)
            width = sum(
                max(cell.width for cell in column) + 1 for column in zip(*cells, strict=True)
            )
            return printer.bracketed(
                solid(rf"\begin{{matrix}}{body}\end{{matrix}}", width, Height.TOWERING)
            )
        case sp.ImmutableMatrix():
            rows = [printer.listed(list(map(printer.box, entries))) for entries in matrix.tolist()]
            listed = printer.listed([script.fence("[", entries, "]") for entries in rows])
            return script.fence("[", listed, "]")
    return function(printer, matrix)
