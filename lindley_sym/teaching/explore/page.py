"""The interactive page as HTML, and what else its script asks the server for."""

from collections.abc import Mapping
from functools import cache
from html import escape
from http import HTTPStatus
from pathlib import Path
from string import Template

import sympy as sp

from lindley_sym.choices import choose
from lindley_sym.errors import InputError, Undecided
from lindley_sym.render.documents import prose
from lindley_sym.render.documents.document import Block, Code, Paragraph, joined
from lindley_sym.render.documents.glossary import names_in, signs_in
from lindley_sym.render.formulas import Row, Typesetter, text
from lindley_sym.render.writers.formats import write
from lindley_sym.symbolic.claims import equal
from lindley_sym.teaching.explore.curves import SAMPLE, Curve, curves
from lindley_sym.teaching.explore.server import Reply
from lindley_sym.teaching.explore.settings import CONTROLS, as_typed
from lindley_sym.teaching.explore.view import View, name_of


def respond(path: str, query: Mapping[str, str]) -> Reply:
    match path:
        case "/":
            return Reply(page(as_typed(query)))
        case "/view":
            return Reply(View(as_typed(query)).html())
        case "/plots.svg":
            return Reply(View(as_typed(query)).svg(), "image/svg+xml")
        case "/proof":
            proofs = {curve.key: curve.proof for curve in curves()}
            chosen = proofs[choose(query.get("curve", ""), proofs, "curve")]
            return Reply(write(chosen.blocks(), "html"))
        case "/page.css":
            return Reply(_file("page.css") + _file("plot.css"), "text/css")
        case "/page.js":
            return Reply(_file("page.js"), "text/javascript")
    return Reply("There is no such page.", "text/plain", HTTPStatus.NOT_FOUND)


def _file(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def page(typed: Mapping[str, str]) -> str:
    try:
        view = View(typed).html()
    except (InputError, Undecided) as error:
        view = f'<p class="problem">{escape(str(error))}</p>'
    controls = "".join(_control(name, entry) for name, entry in typed.items())
    return Template(_file("page.html")).substitute(
        controls=controls, view=view, formulas=formulas()
    )


def _control(name: str, typed: str) -> str:
    control = CONTROLS[name]
    return (
        f'<div class="control"><label for="{name}">{control.label}</label>'
        f'<input id="{name}" name="{name}" value="{escape(typed)}" autocomplete="off">'
        f'<input type="range" id="slider-{name}" aria-label="{control.label}" autocomplete="off" '
        f'max="{len(control.steps) - 1}" data-steps="{" ".join(control.steps)}"></div>'
    )


@cache
def formulas() -> str:
    """The equation behind each curve, and beneath them the proofs, folded."""
    x, sigma = (text(equal(symbol, value)) for symbol, value in SAMPLE.items())
    signs = signs_in(side for curve in curves() for pair in _equations(curve) for side in pair)
    words = (
        "Each equation was checked by the proof kernel as this page started, and its curve is that "
        f"very expression. Here ‹{x}› is the mean, ‹{sigma}› is its standard error, "
        "‹θ₀ = μ₀ = 0›, and ‹z ≥ 0› is whatever gives the chosen p-value. "
    )
    setting = Paragraph((words, joined(signs, ", ", ", and "), "."))
    cards = "".join(
        f'<section class="equation" id="formula-{curve.key}">{name_of(curve)}'
        f"{write(_card(curve), 'html')}</section>"
        for curve in curves()
    )
    proofs = "".join(
        f'<details class="fold" data-proof="{curve.key}">'
        f"<summary>Proof: {escape(prose.plain(curve.proof.title))}</summary><div>…</div></details>"
        for curve in curves()
    )
    return f'{write([setting], "html")}<div class="equations">{cards}</div>{proofs}'


_READINGS = {
    "p-value": "Twice this tail. A flat prior gives the same number.",
    "smooth": "Twice this tail, to be two-sided like the test.",
    "point": "The posterior probability that ‹θ› is exactly 0.",
}


def _equations(curve: Curve) -> list[tuple[sp.Expr, sp.Expr]]:
    claim = curve.fact.claim
    names = sorted(names_in(claim.right), key=str)
    return [claim.sides, *((name, name.body) for name in names)]


def _card(curve: Curve) -> list[Block]:
    pairs = _equations(curve)
    typesetter = Typesetter([side for pair in pairs for side in pair], width=30)
    return [
        Paragraph((f"{_READINGS[curve.key]} Theorem ", Code(curve.proof.id), ".")),
        *(typesetter.display(left, [Row("=", right)]) for left, right in pairs),
    ]
