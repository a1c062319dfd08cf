"""A document as HTML with MathML, which needs no script and no network."""

import html
import re
from base64 import b64encode
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from lindley_sym.render.documents import document as doc
from lindley_sym.render.documents import prose
from lindley_sym.render.documents.document import Block, Paragraph
from lindley_sym.render.writers.mathml import to_mathml
from lindley_sym.render.writers.writer import Writer, run_in


def _tag(name: str, body: str, **attributes: str) -> str:
    written = "".join(
        f' {key.rstrip("_")}="{html.escape(value)}"' for key, value in attributes.items() if value
    )
    return f"<{name}{written}>{body}</{name}>"


def _style(name: str) -> str:
    return _tag("style", Path(__file__).with_name(name).read_text("utf-8"))


def _styled(body: str) -> str:
    """`body` with its style sheet, which touches nothing else on the page that receives it."""
    # A browser would break a line between a formula and the comma after it.
    body = re.sub(
        r"(<math>(?:(?!<math).)*?</math>)([,.;:)-])", r'<span class="tied">\1\2</span>', body
    )
    return _tag("div", f"{_style('blocks.css')}\n{body}\n", class_="lindley")


class HtmlWriter(Writer):
    STRONG, EMPHASIS = "<strong>{}</strong>", "<em>{}</em>"

    def document(self, document: doc.Document) -> str:
        parts = []
        if document.title:
            subtitle = _tag("p", self.inline(document.subtitle)) if document.subtitle else ""
            parts.append(_tag("header", _tag("h1", self.inline(document.title)) + subtitle))
        if document.contents:
            sections = (b for b in document.blocks if isinstance(b, doc.Heading) and b.label)
            links = (_tag("a", self.inline(s.text), href=f"#{s.label}") for s in sections)
            parts.append(_tag("nav", _tag("ol", "".join(_tag("li", link) for link in links))))
        head = (
            '<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            _tag("title", self.escape(prose.plain(document.title) or "Proof")),
            _style("page.css"),
        )
        body = _tag("main", _styled("\n".join((*parts, self.blocks(document.blocks)))))
        page = _tag("head", "\n".join(head)) + "\n" + _tag("body", body)
        return f"<!DOCTYPE html>\n{_tag('html', page, lang='en')}\n"

    def fragment(self, blocks: Sequence[Block]) -> str:
        return _styled(self.blocks(blocks))

    def escape(self, text: str) -> str:
        return html.escape(text)

    def math(self, math: doc.Math) -> str:
        if re.fullmatch(r"-[\d.]+", math.latex):
            return math.latex.replace("-", "−")
        # MathML does not wrap, so a long formula is set as several.
        latex = re.sub(r"(?<=\d)\\times", r"\\allowbreak{}\\times", math.latex)
        return "<wbr>".join(map(to_mathml, latex.split(r"\allowbreak")))

    def code(self, text: str) -> str:
        return _tag("code", self.escape(text))

    def reference(self, label: str) -> str:
        return _tag("a", self.name(label).replace(" ", "&nbsp;"), href=f"#{label}")

    def link(self, written: str, label: str) -> str:
        return _tag("a", written, href=f"#{label}")

    def heading(self, heading: doc.Heading) -> str:
        number = f"{self.numbers[heading.label][1]}&ensp;" if heading.label else ""
        return _tag(f"h{heading.level + 1}", number + self.inline(heading.text), id=heading.label)

    def paragraph(self, paragraph: Paragraph) -> str:
        return _tag("p", self.inline(paragraph.content))

    def items(self, items: doc.Items) -> str:
        labelled = zip_longest(items.items, items.labels, fillvalue="")
        return _tag("ul", "".join(_tag("li", self.inline(item), id=id) for item, id in labelled))

    def table(self, table: doc.Table) -> str:
        alignment = table.alignment

        def row(name: str, cells: tuple) -> str:
            sides = zip(cells, alignment, strict=False)
            return _tag("tr", "".join(_tag(name, self.cell(c), class_=side) for c, side in sides))

        head = _tag("thead", row("th", table.header)) if table.header else ""
        body = _tag("tbody", "\n".join(row("td", cells) for cells in table.rows))
        caption = self.inline(self.caption(table))
        scrolling = _tag("div", _tag("table", head + body), class_="scroll")
        return _tag("figure", (caption and _tag("figcaption", caption)) + scrolling, id=table.label)

    def display(self, display: doc.Display) -> str:
        first = _tag("div", self._runs(display.first), class_="first")
        steps = _tag("div", "\n".join(map(self._line, display.lines)), class_="steps")
        return _tag("div", first + steps, class_="chain short" if display.short else "chain")

    def _runs(self, formula: doc.Broken) -> str:
        def typeset(runs: Sequence[str], kind: str) -> str:
            parts = (runs[0], *("{}" + run for run in runs[1:]))
            written = "<wbr>".join(to_mathml(part, display=True) for part in parts)
            return _tag("span", written, class_=kind)

        if not formula.narrow_runs:
            return typeset(formula.runs, "formula")
        return typeset(formula.runs, "formula wide") + typeset(
            formula.narrow_runs, "formula narrow"
        )

    def _line(self, line: doc.Line) -> str:
        relation = _tag("span", to_mathml(line.relation.latex), class_="relation")
        notes = [self.inline(line.reason)]
        if line.details:
            notes.append(_tag("span", "working", class_="unfold"))
        if line.label:
            notes.append(_tag("span", self.number(line), class_="number", id=line.label))
        reason = _tag("span", " ".join(notes), class_="reason")
        step = _tag("span", relation + self._runs(line.formula), class_="claim") + reason
        if not line.details:
            return _tag("div", step, class_="step")
        why = _tag("div", self.blocks(line.details), class_="why")
        return _tag("details", _tag("summary", step, class_="step") + why)

    def theorem(self, theorem: doc.Theorem) -> str:
        title = _tag("h3", self.inline(self.title(theorem)))
        return _tag(
            "section", title + self.blocks(theorem.body), class_="theorem", id=theorem.label
        )

    def argument(self, argument: doc.Argument) -> str:
        written = self.blocks(run_in(argument))
        return _tag(
            "section", written + _tag("p", "∎", class_="end"), class_="proof", id=argument.anchor
        )

    def notes(self, notes: doc.Notes) -> str:
        return _tag("div", self.blocks(notes.body), class_="notes")

    def figure(self, figure: doc.Figure) -> str:
        address = f"data:image/svg+xml;base64,{b64encode(figure.image).decode()}"
        image = f'<img src="{address}" alt="{self.escape(figure.description)}">'
        caption = _tag("figcaption", self.inline(self.caption(figure)))
        return _tag("figure", image + caption, id=figure.label)
