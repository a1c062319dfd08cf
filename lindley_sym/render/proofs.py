"""Checked proofs as text, Markdown, LaTeX, HTML, PDF or JSON."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from lindley_sym.choices import choose
from lindley_sym.errors import InputError
from lindley_sym.input_limits import MAX_LINE_WIDTH, MIN_LINE_WIDTH
from lindley_sym.kernel import Fact
from lindley_sym.render.chains import Proof
from lindley_sym.render.documents import glossary, hypotheses, prose
from lindley_sym.render.documents.document import Block, Document
from lindley_sym.render.documents.layout import DETAILS, Layout, Style
from lindley_sym.render.documents.printed import Printed, for_a_paper, with_footers
from lindley_sym.render.formulas import PAGE_WIDTH, sides
from lindley_sym.render.writers import pdf
from lindley_sym.render.writers.formats import FORMATS, write, write_document
from lindley_sym.render.writers.latex import paper_fragment

# In ems, of the pages that preamble.tex and page.css set up.
DOCUMENT_WIDTH = 40.5


def render(
    proofs: Proof | Iterable[Proof],
    format: str = "text",
    *,
    detail: str = "lecture",
    rename: Mapping[str, str] | None = None,
    fragment: bool = False,
    cite: bool = False,
    width: float | None = None,
    title: str = "",
    preface: Sequence[Block] = (),
) -> Any:
    """The proofs as a string, or as bytes if `format` is "pdf".

    `detail` is "sketch", "lecture" or "full". A `fragment` of LaTeX or HTML goes inside a document
    of your own, whose lines are `width` ems long. With `cite`, LaTeX cites the keys of `bibtex`.
    The `preface` stands before the first theorem.
    """
    style = read_style(format, detail, rename, fragment, width)
    return compose(printed(proofs, style), style, cite, title, preface)


def read_style(
    format: str,
    detail: str = "lecture",
    rename: Mapping[str, str] | None = None,
    fragment: bool = False,
    width: float | None = None,
) -> Style:
    """The options of `render`, checked, and with their defaults."""
    format, width = read_page(format, fragment, width)
    detail = choose(detail, DETAILS, "level of detail")
    working: Literal["written", "folded"] = "folded" if format == "html" else "written"
    return Style(detail, rename or {}, width, working, footer=not fragment, format=format)


def read_page(format: str, fragment: bool, width: float | None) -> tuple[str, float]:
    """The format and the length of a line."""
    format = choose(format, (*FORMATS, "pdf"), "format")
    if format == "pdf" and fragment:
        raise InputError("a fragment is LaTeX or HTML, not PDF")
    if width is None:
        width = PAGE_WIDTH if fragment or format in ("text", "markdown") else DOCUMENT_WIDTH
    elif not MIN_LINE_WIDTH <= width <= MAX_LINE_WIDTH:
        raise InputError(f"the width must be from {MIN_LINE_WIDTH} to {MAX_LINE_WIDTH} ems")
    return format, width


def printed(proofs: Proof | Iterable[Proof], style: Style) -> list[Printed]:
    return [layout.printed() for layout in _layouts(proofs, style)]


def compose(
    proofs: Sequence[Printed],
    style: Style,
    cite: bool = False,
    title: str = "",
    preface: Sequence[Block] = (),
) -> str | bytes:
    require_renamed(proofs, style)
    if style.footer:
        blocks = *preface, *with_footers(proofs, brief=style.detail == "sketch")
        return publish(Document(title, blocks), style.format)
    blocks = *preface, *for_a_paper(proofs)
    return paper_fragment(blocks, cite) if style.format == "latex" else write(blocks, style.format)


def publish(document: Document, format: str) -> str | bytes:
    return (
        pdf.typeset_document(document).pdf if format == "pdf" else write_document(document, format)
    )


def _layouts(proofs: Proof | Iterable[Proof], style: Style) -> list[Layout]:
    chosen = [proofs] if isinstance(proofs, Proof) else {p.id or p: p for p in proofs}.values()
    return [Layout(proof, style, place) for place, proof in enumerate(chosen)]


def require_renamed(proofs: Sequence[Layout | Printed], style: Style) -> None:
    for old in style.rename if proofs else ():
        if not any(old in proof.renamed for proof in proofs):
            known = sorted({name for proof in proofs for name in proof.variables})
            raise InputError(f"there is no {old} to rename: the variables are {', '.join(known)}")


def to_json(
    proofs: Proof | Iterable[Proof], rename: Mapping[str, str] | None = None
) -> list[dict[str, Any]]:
    style = Style(rename=rename or {})
    require_renamed(layouts := _layouts(proofs, style), style)
    return list(map(_described, layouts))


def _described(layout: Layout) -> dict[str, Any]:
    """A proof as JSON: assumptions in plain text, and formulas in LaTeX."""
    proof, typesetter = layout.proof, layout.typesetter

    def stated(fact: Fact) -> str:
        extra = [typesetter.latex(c) for c in fact.assumptions if c not in proof.assumptions]
        condition = rf" \quad\text{{if }} {', '.join(extra)}" * bool(extra)
        return typesetter.latex(layout.stated(fact)) + condition

    functions = hypotheses.functions(proof, typesetter)
    return {
        "id": proof.id,
        "title": prose.plain(layout.words(proof.title)),
        "status": proof.status,
        "assumptions": [
            *map(typesetter.text, proof.assumptions),
            *(f"{name.text} is any {kind}" for kind, names in functions.items() for name in names),
        ],
        "statement": r"; \qquad ".join(map(stated, proof.results)),
        "definitions": [
            f"{typesetter.latex(name)} = {typesetter.latex(name.body)}"
            for name in glossary.introduce(sides(tuple(fact.claim for fact in proof.facts)), [])
        ],
        "steps": [
            {
                "latex": stated(step.fact),
                "rule": step.fact.rule,
                "kind": step.kind,
                "reason": prose.plain(layout.words(step.reason)),
            }
            for chain in proof.chains
            for step in chain.steps
        ],
        "cites": [lemma.id for lemma in proof.cites],
    }


def render_fact(fact: Fact, format: str = "text") -> str:
    """One kernel fact, with its assumptions and the lemmas beneath it."""
    layout = Layout(Proof("", "", "", "", (), (fact,)), Style())
    blocks = [layout.claim(fact.claim), *layout.definitions(fact.claim.sides)]
    *_, notes = layout.blocks()
    return write([*blocks, notes], format)
