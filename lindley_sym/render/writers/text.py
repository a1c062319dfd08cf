"""A document as Unicode text for a terminal."""

import re
import textwrap
from itertools import zip_longest

from lindley_sym.render.documents import document as doc
from lindley_sym.render.documents.document import Inline, Paragraph
from lindley_sym.render.mathematics.glyphs import columns
from lindley_sym.render.writers.writer import Writer, run_in

WIDTH = 80
_GAP = 2
_NARROWEST_COLUMN = 18
# A label up to this long stays on the line of its value, where a reader or grep looks for it.
_WHOLE_LABEL = 40
# Stands for a space at which a line must not break.
_TIE = "\u00a0"


def wrap(text: str, width: int = WIDTH, indent: str = "", later: str | None = None) -> list[str]:
    """Lines that keep every number and word whole."""
    wrapped = textwrap.wrap(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=indent if later is None else later,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace(_TIE, " ") for line in wrapped]


def column_widths(cells: list[list[str]], room: int, first: int = _NARROWEST_COLUMN) -> list[int]:
    """Narrow the widest columns of words until the table fits.

    A number is never cut, and the first column is never narrowed below `first`.
    """
    table = list(zip_longest(*cells, fillvalue=""))
    widths = [max(map(columns, column)) for column in table]
    floors = [
        max(min(width, _NARROWEST_COLUMN), *(columns(word) for word in " ".join(column).split(" ")))
        for width, column in zip(widths, table, strict=True)
    ]
    if floors:
        floors[0] = max(floors[0], min(widths[0], first))
    for _ in range(sum(widths) + _GAP * (len(widths) - 1) - room):
        loose = [place for place, width in enumerate(widths) if width > floors[place]]
        if not loose:
            break
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


class TextWriter(Writer):
    def escape(self, text: str) -> str:
        # A control character in a user's text must not steer the terminal.
        return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)

    def math(self, math: doc.Math) -> str:
        text = self.escape(math.text)
        return text.replace(" ", _TIE) if len(text) < WIDTH // 3 else text

    def heading(self, heading: doc.Heading) -> str:
        lines = wrap(self.inline(heading.text))
        rule = "=" if heading.level < 1 else "-"
        return "\n".join((*lines, rule * max(map(columns, lines), default=0)))

    def paragraph(self, paragraph: Paragraph) -> str:
        return "\n".join(wrap(self.inline(paragraph.content)))

    def items(self, items: doc.Items) -> str:
        wrapped = (wrap(self.inline(item), indent="  • ", later="    ") for item in items.items)
        return "\n".join(line for lines in wrapped for line in lines)

    def table(self, table: doc.Table) -> str:
        cells = [[self.inline(cell) for cell in row] for row in table.all_rows]
        widths, alignment = column_widths(cells, WIDTH + 20, _WHOLE_LABEL), table.alignment
        lines = wrap(self.inline(self.caption(table)))
        for place, row in enumerate(cells):
            wrapped = (
                wrap(cell, width) if columns(cell) > width else [cell.replace(_TIE, " ")]
                for cell, width in zip(row, widths, strict=False)
            )
            for parts in zip_longest(*wrapped, fillvalue=""):
                padded = map(_padded, parts, widths, alignment)
                lines.append((" " * _GAP).join(padded).rstrip())
            if table.header and not place:
                lines.append((" " * _GAP).join("─" * width for width in widths))
        return "\n".join(lines)

    def display(self, display: doc.Display) -> str:
        first, *more = display.first.text
        lines = ["  " + first, *("      " + part for part in more)]
        lead = lines.pop() + " " if display.short_in_text else "    "
        for line in display.lines:
            first, *more = line.formula.text
            lines.append(f"{lead}{line.relation.text} {first}")
            lead = " " * columns(lead)
            lines += (f"{lead}    {part}" for part in more)
            reason = self.inline(line.reason).replace(_TIE, " ")
            if note := f"{f'[{reason}]' * bool(reason)}  {self.number(line)}".strip():
                spare = WIDTH - columns(lines[-1]) - columns(note)
                if spare >= _GAP:
                    lines[-1] += " " * spare + note
                else:
                    lines += (_padded(part, WIDTH, "r") for part in wrap(note, WIDTH - 16))
        return "\n".join(lines)

    def theorem(self, theorem: doc.Theorem) -> str:
        heading = doc.Heading(self.title(theorem), 0)
        return self.blocks((heading, *theorem.body))

    def argument(self, argument: doc.Argument) -> str:
        return f"{self.blocks(run_in(argument))}\n{'∎':>{WIDTH}}"

    def notes(self, notes: doc.Notes) -> str:
        return "\n".join(self.blocks([block]) for block in notes.body) + "\n"


def as_text(content: Inline, writer: Writer) -> str:
    """`content` without markup, and with the numbers that `writer` gives its references."""
    plain = TextWriter([])
    plain.numbers = writer.numbers
    return plain.inline(content)


def _padded(text: str, width: int, side: str) -> str:
    space = " " * (width - columns(text))
    return space + text if side == "r" else text + space
