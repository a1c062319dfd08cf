"""A document as LaTeX. A fragment needs only amsmath, amssymb and amsthm."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from lindley_sym.render.documents import document as doc
from lindley_sym.render.documents.document import Block, Inline, Paragraph
from lindley_sym.render.mathematics.glyphs import escape_latex
from lindley_sym.render.writers.text import as_text, column_widths
from lindley_sym.render.writers.writer import LINE, Writer, aligned_steps

_PREFIXES = {"Section": "sec", "Theorem": "thm", "Table": "tab", "Figure": "fig", LINE: "eq"}
# In characters of small type.
_LINE = 70
_LONG_REASON = 60
# In lines.
_LONG_STEP = 6
_LONG_TABLE = 24
_NEXT_NUMBER = r"\refstepcounter{equation}"
_END_OF_NOTES = "\\par}\n\\bigskip"


def image_name(figure: doc.Figure) -> str:
    return f"{_key(figure.label)}.pdf"


def _key(label: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", label)


def _environment(name: str, body: str, options: str = "") -> str:
    return f"\\begin{{{name}}}{options}\n{body}\n\\end{{{name}}}"


class LatexWriter(Writer):
    STRONG, EMPHASIS = r"\textbf{{{}}}", r"\emph{{{}}}"
    # A whole document loads packages that a fragment cannot count on.
    whole = False
    cites = False

    def document(self, document: doc.Document) -> str:
        self.whole = True
        preamble = Path(__file__).with_name("preamble.tex").read_text("utf-8")
        front = []
        if document.title:
            title, subtitle = self.inline(document.title), self.inline(document.subtitle)
            front.append(rf"\frontmatter{{{title}}}{{{subtitle}}}")
        if document.contents:
            front.append(r"\tableofcontents\clearpage")
        body = "\n\n".join((*front, self.blocks(document.blocks)))
        return f"{preamble}\n{_environment('document', body)}\n"

    def blocks(self, blocks: Iterable[Block]) -> str:
        written = ""
        for is_equation, run in groupby(blocks, _is_equation):
            group: list[Any] = list(run)
            parts = [self.display(*group)] if is_equation else list(map(self.block, group))
            for part in filter(None, parts):
                # An empty line beside a display would open a paragraph, and leave a gap.
                touching = part.startswith((r"\begin{flalign*}", _NEXT_NUMBER)) or written.endswith(
                    "{flalign*}"
                )
                written += ("\n" if touching else "\n\n") * bool(written) + part
        return written

    def escape(self, text: str) -> str:
        # A long run of digits may break, so that it stays on the page.
        return re.sub(r"(\d{10})(?=\d{10})", r"\1\\allowbreak{}", escape_latex(text))

    def math(self, math: doc.Math) -> str:
        latex = re.sub(r"(\d{10})(?=\d{10})", r"\1\\allowbreak ", math.latex)
        return f"${latex}$" if latex else ""

    def code(self, text: str) -> str:
        return rf"\texttt{{{escape_latex(text).replace('--', '-{}-').replace(' ', '~')}}}"

    def key(self, label: str) -> str:
        return f"{_PREFIXES[self.numbers[label][0]]}:{_key(label)}"

    def label(self, label: str) -> str:
        return rf"\label{{{self.key(label)}}}" if label else ""

    def reference(self, label: str) -> str:
        if self.numbers[label][0] == LINE:
            return rf"\eqref{{{self.key(label)}}}"
        return rf"{self.numbers[label][0]}~\ref{{{self.key(label)}}}"

    def citation(self, citation: doc.Citation) -> str:
        written = super().citation(citation)
        return rf"{written}~\cite{{{citation.key}}}" if self.cites else written

    def heading(self, heading: doc.Heading) -> str:
        command = "sub" * min(max(heading.level - 1, 0), 2) + "section"
        star = "" if heading.label else "*"
        return rf"\{command}{star}{{{self.inline(heading.text)}}}{self.label(heading.label)}"

    def items(self, items: doc.Items) -> str:
        return _environment("itemize", "\n".join(rf"\item {self.inline(i)}" for i in items.items))

    def table(self, table: doc.Table) -> str:
        cells = [[as_text(cell, self) for cell in row] for row in table.all_rows]
        if not cells:
            return ""
        layout = _column_layout(cells, table.alignment, _LINE + 14 * self.whole)
        top, middle, bottom = (
            (r"\toprule", r"\midrule", r"\bottomrule") if self.whole else (r"\hline",) * 3
        )
        head = [top, self._row(table.header), middle] if table.header else [top]
        rows = [*map(self._row, table.rows), bottom]
        caption = self.inline(table.caption)
        if self.whole and len(table.rows) > _LONG_TABLE:
            title = rf"\caption{'*' * (not table.label)}{{{caption}}}{self.label(table.label)}\\"
            parts = [title] * bool(caption) + [*head, r"\endfirsthead", *head, r"\endhead"]
            body = _environment("longtable", "\n".join(parts + rows), f"{{{layout}}}")
            return f"{{\\small\n{body}}}"
        body = "\\small\n" + _environment("tabular", "\n".join(head + rows), f"{{{layout}}}")
        if table.label:
            parts = [r"\centering", rf"\caption{{{caption}}}{self.label(table.label)}", body]
            return _environment("table", "\n".join(parts), "[htbp]")
        return _environment(
            "center", f"{caption}\\par\\nopagebreak\\smallskip\n" * bool(caption) + body
        )

    def _row(self, cells: tuple[Inline, ...]) -> str:
        # The braces keep a leading * from being read as part of the line break before it.
        return re.sub(r"^\*", "{*}", " & ".join(map(self.cell, cells))) + r" \\"

    def display(self, *displays: doc.Display) -> str:
        """Neighbouring equations share a display, flush left."""
        rows = (self._rows(display, aligned=len(displays) == 1) for display in displays)
        # A row's one tag holds its reason, so the numbers are taken beforehand.
        labels = (line.label for display in displays for line in display.lines if line.label)
        numbers = "".join(f"{_NEXT_NUMBER}{self.label(label)}%\n" for label in labels)
        return numbers + _environment("flalign*", " \\\\[0.8ex]\n".join(rows))

    def _rows(self, display: doc.Display, aligned: bool) -> str:
        steps = []
        for rows, line in aligned_steps(display, aligned):
            # A page may break between steps, but not within a short one.
            end = r" \\*" if len(rows) <= _LONG_STEP else r" \\"
            steps.append(
                f"{end}\n".join(f"{row} &&" for row in rows) + (self._tag(line) if line else "")
            )
        # Nor is the last step left alone at the top of a page.
        steps[-2:] = [" \\\\*\n".join(steps[-2:])]
        return r"\quad " + " \\\\\n".join(steps)

    def _tag(self, line: doc.Line) -> str:
        written = self.inline(line.reason)
        if len(as_text(line.reason, self)) > _LONG_REASON:
            written = rf"\parbox[t]{{0.8\linewidth}}{{\raggedleft {written}}}"
        number = rf"\quad\normalsize{self.reference(line.label)}" if line.label else ""
        return rf" \tag*{{\footnotesize {written}{number}}}" if written or number else ""

    def theorem(self, theorem: doc.Theorem) -> str:
        title = self.inline(theorem.title)
        if self.whole and theorem.label:
            title += rf"\theoremid{{{self.escape(theorem.label)}}}"
        options = f"[{{{title}}}]" * bool(title) + f"{self.label(theorem.label)}"
        return _environment("theorem", self.blocks(theorem.body), options)

    def argument(self, argument: doc.Argument) -> str:
        body = _tied_to_next_line(self.blocks(argument.body))
        return _environment("proof", body, f"[{self.inline(argument.heading)}]")

    def notes(self, notes: doc.Notes) -> str:
        style = r"\footnotesize\raggedright\parskip=0pt"
        body = self.blocks(notes.body)
        if all(isinstance(block, Paragraph) for block in notes.body):
            body = body.replace("\n\n", "\\par\\nobreak\n")  # A figure must not split them.
        return f"\\nopagebreak{{{style}\n{body}{_END_OF_NOTES}"

    def figure(self, figure: doc.Figure) -> str:
        size = r"width=\linewidth,height=0.52\textheight,keepaspectratio"
        parts = (
            rf"\centering\includegraphics[{size}]{{{image_name(figure)}}}",
            rf"\caption{{{self.inline(figure.caption)}}}{self.label(figure.label)}",
        )
        return _environment("figure", "\n".join(parts), "[htbp]")


def paper_fragment(blocks: Sequence[Block], cite: bool) -> str:
    """Theorems to `\\input`, which use the paper's own theorem environment if it has one."""
    writer = LatexWriter(blocks)
    writer.cites = cite
    return (
        "% Needs \\usepackage{amsmath,amssymb,amsthm}.\n"
        "\\ifcsname theorem\\endcsname\\else\\newtheorem{theorem}{Theorem}\\fi\n"
        "\\begingroup\\allowdisplaybreaks\\emergencystretch=4em\n\n"
        f"{writer.fragment(blocks)}\n\\par\\endgroup\n"
    )


def _tied_to_next_line(body: str) -> str:
    """A proof's body, after which the page cannot break before the end-of-proof box."""
    if body.endswith(_END_OF_NOTES):
        notes = _tied_to_next_line(body.removesuffix(_END_OF_NOTES))
        return notes + r"\par}\nobreak\bigskip"
    opening, closing = r"\begin{flalign*}", r"\end{flalign*}"
    if not body.endswith(closing):
        return body
    before, _, rows = body.removesuffix(closing).rpartition(opening)
    # amsmath allows a break after the last row as well, by a penalty that it reads there.
    last = f"{opening}{rows}\\interdisplaylinepenalty=10000\n{closing}"
    return f"{before}\\postdisplaypenalty=10000\n{last}"


def _is_equation(block: Block) -> bool:
    return isinstance(block, doc.Display) and len(block.lines) < 2


def _column_layout(cells: list[list[str]], alignment: str, room: int) -> str:
    """Natural columns where the table fits the line, and paragraphs for the widest where not."""
    natural = column_widths(cells, room=1 << 30)
    if sum(natural) + 3 * (len(natural) - 1) <= room:
        return f"@{{}}{alignment}@{{}}"
    # Here even a number may break, so only its first digits hold a column open.
    cut = [[re.sub(r"(\d{20})(?=\d)", r"\1 ", cell) for cell in row] for row in cells]
    widths = column_widths(cut, room - len(natural))
    total = max(room, sum(widths) + 3 * (len(widths) - 1))
    layout = (
        side if width >= full else rf"p{{{width / total:.3f}\linewidth}}"
        for side, width, full in zip(alignment, widths, natural, strict=False)
    )
    return f"@{{}}{''.join(layout)}@{{}}"
