"""A document as Markdown with mathematics between dollar signs, as GitHub and Jupyter read it."""

import html
import re

from lindley_sym.render.documents import document as doc
from lindley_sym.render.documents import prose
from lindley_sym.render.documents.document import Inline
from lindley_sym.render.writers.text import as_text
from lindley_sym.render.writers.writer import Writer, aligned_steps, run_in

# Markdown would read these before the mathematics does.
_IN_MATH = {"<": r"\lt ", ">": r"\gt ", r"\{": r"\lbrace ", r"\}": r"\rbrace ", r"\|": r"\Vert "}
_IN_MATH |= {"|": r"\vert ", r"\allowbreak": " ", "*": r"\ast "}


def _guarded(latex: str) -> str:
    return re.sub("|".join(map(re.escape, _IN_MATH)), lambda found: _IN_MATH[found[0]], latex)


class MarkdownWriter(Writer):
    STRONG, EMPHASIS = "**{}**", "*{}*"

    def escape(self, text: str) -> str:
        escaped = re.sub(r"[\\`*_\[\]|$~#]", r"\\\g<0>", re.sub(r"\s", " ", text))
        return html.escape(escaped, quote=False)

    def math(self, math: doc.Math) -> str:
        return f"${_guarded(math.latex).strip()}$"

    def code(self, text: str) -> str:
        return self.escape(text) if set(text) & set("`|\n") else f"`{text}`"

    def heading(self, heading: doc.Heading) -> str:
        return f"{'#' * (heading.level + 1)} {self.inline(heading.text)}"

    def items(self, items: doc.Items) -> str:
        return "\n".join(f"- {self.inline(item)}" for item in items.items)

    def table(self, table: doc.Table) -> str:
        rule = ["---:" if side == "r" else ":---" for side in table.alignment]
        header = list(map(self.inline, table.header)) or [""] * len(rule)
        rows = [header, rule, *(list(map(self.cell, row)) for row in table.rows)]
        body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        caption = self.inline(self.caption(table))
        return f"{caption}\n\n{body}" if caption else body

    def display(self, display: doc.Display) -> str:
        rows = []
        for step, line in aligned_steps(display):
            rows += step
            if line and (
                written := self._reason((line.reason, "  " * bool(line.label), self.number(line)))
            ):
                rows[-1] += f" && {written}"
        body = " \\\\\n".join(map(_guarded, rows))
        return f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n$$"

    def _reason(self, reason: Inline) -> str:
        """A reason within a display, where MathJax and KaTeX know no text commands."""
        if isinstance(reason, doc.Math):
            return reason.latex
        if isinstance(reason, tuple):
            return "".join(map(self._reason, reason))
        runs = prose.split(reason) if isinstance(reason, str) else [as_text(reason, self)]
        return "".join(_words(run) if isinstance(run, str) else run.latex for run in runs)

    def theorem(self, theorem: doc.Theorem) -> str:
        heading = doc.Heading(self.title(theorem))
        return self.blocks((heading, *theorem.body))

    def argument(self, argument: doc.Argument) -> str:
        return f"{self.blocks(run_in(argument))}\n\n∎"

    def notes(self, notes: doc.Notes) -> str:
        return self.blocks(notes.body)


def _words(text: str) -> str:
    harmless = re.sub(r"[\\{}$%&#_^~<>|*`]", " ", text)
    return rf"\text{{{harmless}}}"
