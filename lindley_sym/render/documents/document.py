"""A document as data, which each writer turns into its own format.

A plain `str` is a sentence, in which `prose` finds what is marked as mathematics.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias, dataclass_transform


@dataclass_transform(frozen_default=True)
class _Part:
    """A dataclass with these methods in common. Generating them for each would slow every start."""

    def __init_subclass__(cls) -> None:
        dataclass(cls, eq=False, repr=False)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}{tuple(vars(self).values())}"


class Math(_Part):
    latex: str
    text: str


class Verbatim(_Part):
    """A user's words, such as a column's name, which are never read as mathematics."""

    text: str


class Code(_Part):
    text: str


class Strong(_Part):
    content: "Inline"


class Emphasis(_Part):
    content: "Inline"


class Reference(_Part):
    """A link to the theorem, table, figure, heading or line with this label.

    A theorem that is not in the document is named by its id.
    """

    label: str


class Link(_Part):
    """Words that lead, in HTML, to the item or the proof with this label."""

    content: "Inline"
    label: str


class Citation(_Part):
    """A source: its key in the bibliography, and how it reads where there is none."""

    key: str
    text: str


Inline: TypeAlias = (
    str
    | Math
    | Verbatim
    | Code
    | Strong
    | Emphasis
    | Reference
    | Link
    | Citation
    | tuple["Inline", ...]
)


class Heading(_Part):
    text: Inline
    level: int = 1
    label: str = ""


class Paragraph(_Part):
    content: Inline


class Items(_Part):
    items: tuple[Inline, ...]
    labels: tuple[str, ...] = ()


class Table(_Part):
    """`align` has an `l` or an `r` for each column. A table with a `label` is numbered."""

    header: tuple[Inline, ...]
    rows: tuple[tuple[Inline, ...], ...]
    align: str = ""
    caption: Inline = ""
    label: str = ""

    @property
    def all_rows(self) -> tuple[tuple[Inline, ...], ...]:
        return (self.header, *self.rows) if self.header else self.rows

    @property
    def alignment(self) -> str:
        return self.align.ljust(max(map(len, self.all_rows), default=0), "l")


class Broken(_Part):
    """A formula cut into lines for a page and for a terminal, and into runs for a browser."""

    latex: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()
    # Another layout, where that one is too wide for a phone.
    narrow_runs: tuple[str, ...] = ()


class Line(_Part):
    """One step of a calculation. A reader of the HTML can unfold it to see its `details`."""

    relation: Math
    formula: Broken
    reason: Inline = ""
    details: tuple["Block", ...] = ()
    # A line with a label is numbered.
    label: str = ""


class Display(_Part):
    """An aligned calculation. If `first` is short, the first step continues on its line."""

    first: Broken
    lines: tuple[Line, ...]
    short: bool
    short_in_text: bool


class Theorem(_Part):
    title: Inline
    label: str
    body: tuple["Block", ...]


class Argument(_Part):
    """A proof's body, under a heading such as "Proof". A `Link` can lead to its `anchor`."""

    heading: Inline
    body: tuple["Block", ...]
    anchor: str = ""


class Notes(_Part):
    """Small print."""

    body: tuple["Block", ...]


class Figure(_Part):
    """`image` is a PDF for LaTeX, and an SVG for HTML."""

    image: bytes
    caption: Inline
    label: str
    # What the picture shows, for a reader who cannot see it.
    description: str


Block: TypeAlias = (
    Heading | Paragraph | Items | Table | Display | Theorem | Argument | Notes | Figure
)


class Document(_Part):
    """A whole document. With `contents`, its headings are numbered and listed at the front."""

    title: str
    blocks: tuple[Block, ...]
    subtitle: str = ""
    contents: bool = False


def joined(parts: Sequence[Inline], separator: str = ", ", last: str = " and ") -> Inline:
    """The parts as a list in a sentence: a, b and c."""
    if len(parts) < 2:
        return tuple(parts)
    leading = tuple((part, separator) for part in parts[:-2])
    return (*leading, parts[-2], last, parts[-1])
