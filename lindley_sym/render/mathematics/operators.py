"""How named quantities, integrals, sums, derivatives and limits are printed."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy as sp

from lindley_sym.render.mathematics import arrangement
from lindley_sym.render.mathematics.boxes import LATEX, Binding, Box, Height, breaking, row, solid
from lindley_sym.render.mathematics.glyphs import outside_brackets
from lindley_sym.render.mathematics.plain_formulas import rename_formula, rename_latex
from lindley_sym.symbolic.notation import Limit, Named
from lindley_sym.symbolic.terms import free
from lindley_sym.syntax.names import WHOLE_LETTERS

if TYPE_CHECKING:
    from lindley_sym.render.mathematics.printer import Printer

# What may stand on either side of a formula in a template, with no need of brackets.
_SEPARATOR = r"[,;|=<>≤≥]|\\(?:le|ge|mid)\b"
_OPENING = re.compile(rf"(?:^|[(\[{{]|{_SEPARATOR}) *$")
_CLOSING = re.compile(rf" *(?:$|[)\]}}]|{_SEPARATOR})")
_LONG = 18
_BEFORE_BAR = 6.0


def operator(printer: "Printer", expr: sp.Expr) -> Box:
    body = printer.box(expr.args[0], Binding.OPERATOR)
    space = printer.script.atom(" ")
    if isinstance(expr, sp.Integral):
        # The differential closes an integral, so only a sum's brackets are needed.
        d = r"\,\mathrm{d}" if "d" in printer.alphabet.texts else r"\,d"
        for variable, *ends in expr.limits:
            sign = _large(printer, r"\int", "∫", *map(printer.inline.box, ends))
            differential = printer.script.atom(d, " d"), printer.box(variable, Binding.ATOM)
            body = row((sign, space, body, *differential))
    elif isinstance(expr, sp.Sum | sp.Product):
        sign_of = (r"\sum", "∑") if isinstance(expr, sp.Sum) else (r"\prod", "∏")
        if isinstance(expr, sp.Product) and _ends_in_a_constant(expr):
            body = printer.bracketed(body)
        for variable, low, high in expr.limits:
            start = printer.tight(printer.box(variable), "=", "=", printer.inline.box(low))
            body = row((_large(printer, *sign_of, start, printer.inline.box(high)), space, body))
    elif isinstance(expr, sp.Derivative):
        is_product = body.binding <= Binding.PRODUCT and not isinstance(
            expr.expr, arrangement.OPERATORS
        )
        if is_product and len(body.pieces) > 1:
            body = printer.bracketed(body)
        for variable, order in expr.variable_count:
            body = row((_differentiation(printer, variable, order), space, body))
    else:
        body = row((_large(printer, r"\lim", "lim", _approaches(printer, expr)), space, body))
    return body.bound(Binding.OPERATOR)


def _ends_in_a_constant(product: sp.Product) -> bool:
    """Then it matters, as it does not for a sum, whether the last factor is inside."""
    _, top, bottom = arrangement.quotient(product.function)
    is_signed = arrangement.is_negative(product.function)  # And so already in brackets.
    if is_signed or (len(top) == 1 and not bottom):
        return False
    return product.limits[0][0] not in free([*top, *bottom][-1])


def _large(
    printer: "Printer", latex: str, text: str, low: Box | None = None, high: Box | None = None
) -> Box:
    sign = printer.script.atom(latex, text)
    if low is not None:
        sign = printer.script.scripts(sign, low, high)
    width = sign.width + 0.8
    if not printer.stacks:
        return solid(sign.code, width, Height.BRACKETED)
    if latex != r"\int":
        width = max(1.5, *(LATEX.small(box) for box in (low, high) if box is not None)) + 0.3
    return solid(sign.code, width, Height.TALL)


def _differentiation(printer: "Printer", variable: sp.Expr, order: sp.Expr) -> Box:
    above = printer.script.atom(r"\partial ", "∂")
    below = row((above, printer.box(variable, Binding.ATOM)))
    if order != 1:
        above, below = (
            printer.script.scripts(b, high=printer.inline.box(order)) for b in (above, below)
        )
    if printer.script.stacks:
        return printer.stacked(r"\frac", above, below, 0.3)
    return row((above, printer.script.atom("/"), below))


def _approaches(printer: "Printer", limit: Limit | sp.Limit) -> Box:
    sides = {"above": "+", "+": "+", "below": "−", "-": "−"}
    approaches = limit.approaches if isinstance(limit, Limit) else (limit.args[1:],)
    movers: dict[tuple[sp.Expr, str], list[Box]] = {}
    for variable, point, side in approaches:
        mark = "" if point in (sp.oo, -sp.oo) or point.is_Matrix else sides.get(str(side), "")
        movers.setdefault((point, mark), []).append(printer.box(variable))
    boxes = []
    for (point, mark), variables in movers.items():
        target = printer.inline.box(point, Binding.ATOM if mark else Binding.SUM)
        if mark:
            sign = printer.script.atom(mark.replace("−", "-"), mark)
            target = printer.script.scripts(target, high=sign)
        boxes.append(printer.tight(printer.listed(variables), r"\to ", "→", target))
    for variable, _, side in approaches:
        mover = printer.box(variable)
        if str(side) == "integers" and mover.code not in WHOLE_LETTERS:
            integers = printer.script.atom(r"\mathbb{Z}", "ℤ")
            boxes.append(printer.tight(mover, r"\in ", "∈", integers))
    return printer.listed(boxes)


def named(printer: "Printer", name: Named) -> Box:
    script = printer.script
    if is_between_ends(name):
        primitive, *ends = name.shown
        bracket = script.fence("[", printer.box(primitive), "]")
        rise = script.scripts(bracket, *map(printer.inline.box, ends))
        # On one line, [F]_0^1/2 would seem to end at a half.
        return rise if script.stacks else rise.bound(Binding.OPERATOR)
    text = _filled(rename_formula(name.text, printer.letters), name, printer.plain)
    if not script.stacks:
        return _breakable(text, script.measure(text), " | ").bound(binding_of(text))
    latex = _filled(rename_latex(name.latex, printer.letters), name, printer.inline) + " "
    if r"\frac" in latex and " / " in text:
        widest = max(map(script.measure, text.split(" / ")))
        return solid(latex, widest, Height.TALL).bound(Binding.PRODUCT)
    height = Height.BRACKETED if "(" in text else Height.PLAIN
    return _breakable(latex, script.measure(text), r"\mid")._replace(
        binding=binding_of(text), height=height
    )


def _breakable(code: str, width: float, bar: str) -> Box:
    """A long name such as Pr(A | B) may break before its bar, unless TeX's braces enclose that."""
    before, _, after = code.partition(bar)
    if width < _LONG or not after or before.count("{") != before.count("}") or r"\left" in before:
        return solid(code, width)
    share = width * len(before) / len(code)
    return row((solid(before, share), breaking(bar + after, width - share, _BEFORE_BAR)))


def is_between_ends(name: Named) -> bool:
    """Whether it is [F]ₐᵇ, which is notation and needs no definition."""
    return name.text.startswith("[#1]")


@lru_cache(maxsize=1024)
def binding_of(name: str) -> Binding:
    """How tightly a name holds together, which may be a formula such as n − y."""
    bare = outside_brackets(name)
    if re.search("[-+−]", bare):
        return Binding.SUM
    if "/" in bare:
        return Binding.QUOTIENT
    return Binding.PRODUCT if " " in bare.strip() else Binding.ATOM


def _filled(template: str, name: Named, printer: "Printer") -> str:
    def shown(found: re.Match[str]) -> str:
        before, after = template[: found.start()], template[found.end() :]
        enclosed = _OPENING.search(before) and _CLOSING.match(after)
        box = printer.box(
            name.shown[int(found[1]) - 1], Binding.RELATION if enclosed else Binding.ATOM
        )
        return box.code + " " * (printer.script.stacks and not after.startswith("^"))

    return re.sub(r"#(\d)", shown, template)
