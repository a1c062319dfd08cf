"""Formulas as rows of measured pieces, in LaTeX or Unicode, and where to break them into lines.

The printer decides order and brackets once. A `Script` only knows how each shape is written.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple, TypeAlias

from lindley_sym.render.mathematics.glyphs import (
    DELIMITERS,
    LOWERED,
    RAISED,
    SUBSCRIPTS,
    SUPERSCRIPTS,
    columns,
)


class Binding(IntEnum):
    """How tightly a box holds together. A looser one than its place needs gets brackets."""

    RELATION = 0
    SUM = 1
    OPERATOR = 2  # ∫, Σ, lim and ∂, which reach to the right.
    QUOTIENT = 3
    PRODUCT = 4
    POWER = 5
    ATOM = 6


class Height(IntEnum):
    PLAIN = 0
    BRACKETED = 1
    TALL = 2
    TOWERING = 3


class Piece(NamedTuple):
    code: str
    width: float
    # What it costs to start a line with this piece, if that is allowed, and how it then reads.
    cost: float | None = None
    opener: str | None = None


class Box(NamedTuple):
    pieces: tuple[Piece, ...]
    # The pieces' code and width, in all.
    spaced: str
    width: float
    binding: Binding = Binding.ATOM
    height: Height = Height.PLAIN

    @property
    def code(self) -> str:
        return self.spaced.strip()

    def bound(self, binding: Binding) -> "Box":
        return Box(self.pieces, self.spaced, self.width, binding, self.height)


def row(boxes: Sequence[Box], binding: Binding = Binding.ATOM) -> Box:
    pieces, codes, widths, _, heights = zip(*boxes, strict=True)
    return Box(tuple(chain(*pieces)), "".join(codes), sum(widths), binding, max(heights))


def solid(code: str, width: float, height: Height = Height.PLAIN) -> Box:
    return Box((Piece(code, width),), code, width, Binding.ATOM, height)


def breaking(code: str, width: float, cost: float, opener: str | None = None) -> Box:
    """A piece before which a line may break."""
    return Box((Piece(code, width, cost, opener),), code, width)


# A break costs more the deeper it is in brackets, and more within a product than between terms.
_PER_BRACKET = 10.0
_PER_LINE = 5.0
_PER_OVERHANG = 100.0
_SPACES = {"": 0.0, " ": 0.05}
# The width of the × or / that opens a line within a product.
_OPENER = 1.2
_INDICES = {low for low in SUBSCRIPTS if SUBSCRIPTS[low].isalpha()}


def _deeper(box: Box) -> Box:
    pieces = [
        p if p.cost is None else Piece(p.code, p.width, p.cost + _PER_BRACKET, p.opener)
        for p in box.pieces
    ]
    return Box(tuple(pieces), *box[1:])


def lines(box: Box, room: float, indent: float) -> tuple[str, ...]:
    """The cheapest way to cut `box` so that each line fits; later lines lose `indent`."""
    if box.width <= room:
        return (box.code,)
    pieces = box.pieces
    stops = [place for place, piece in enumerate(pieces) if place and piece.cost is not None]
    best: dict[int, tuple[float, int]] = {0: (0.0, 0)}
    for end in (*stops, len(pieces)):
        width = 0.0
        choices: list[tuple[float, int]] = []
        for start in reversed(range(end)):
            width += pieces[start].width
            if start in best:
                lost = indent + (_OPENER if pieces[start].opener else 0)
                spare = room - (lost if start else 0) - width
                if spare < 0 and choices:
                    break
                misfit = -spare * _PER_OVERHANG if spare < 0 else (spare / room) ** 2
                cost = best[start][0] + _PER_LINE + (pieces[start].cost or 0) + misfit
                choices.append((cost, start))
        best[end] = min(choices)
    cut, end = [], len(pieces)
    while end:
        start = best[end][1]
        first, *rest = pieces[start:end]
        opener = first.opener if start and first.opener is not None else first.code
        cut.append((opener + "".join(piece.code for piece in rest)).strip())
        end = start
    return tuple(reversed(cut))


def fits(box: Box, room: float, indent: float) -> bool:
    """Whether `box` can be cut into lines of which none is too long."""
    width = 0.0
    for place, piece in enumerate(box.pieces):
        if place and piece.cost is not None:
            width = indent + (_OPENER if piece.opener else 0)
        width += piece.width
        if width > room:
            return False
    return True


def runs(box: Box, room: float) -> tuple[str, ...]:
    """`box` in short runs that read as one formula side by side, for a browser to wrap."""
    plain = tuple(Piece(code, width, cost) for code, width, cost, _ in box.pieces)
    return lines(box._replace(pieces=plain), room, 0)


class _Script:
    """A way to write formulas down. Each also has `fence`, `scripts` and `root`."""

    stacks: bool

    def measure(self, text: str) -> float:
        raise NotImplementedError

    @lru_cache(maxsize=1024)  # noqa: B019  There are just two scripts.
    def atom(self, latex: str, text: str | None = None) -> Box:
        text = latex if text is None else text
        return solid(latex if self.stacks else text, self.measure(text))

    @lru_cache(maxsize=1024)  # noqa: B019
    def joint(self, latex: str, text: str, cost: float, opener: str | None = None) -> Box:
        """A sign or a space before which a line may break. The next then has the `opener`."""
        if not self.stacks:
            return breaking(text, len(text), cost, opener)
        return breaking(latex, _SPACES.get(latex, self.measure(text)), cost, opener)


class Latex(_Script):
    """Widths are estimates in ems of Computer Modern, on the generous side."""

    stacks = True
    _SIZES = (("", "", 0.39), (r"\bigl", r"\bigr", 0.46), (r"\biggl", r"\biggr", 0.76))
    _SIZES_BY_TEX = (r"\left", r"\right", 1.0)
    _SMALL = 0.78

    def measure(self, text: str) -> float:
        return sum(map(_ems, text))

    def fence(self, opening: str, body: Box, closing: str) -> Box:
        left, right, width = (*self._SIZES, self._SIZES_BY_TEX)[body.height]
        ends = (r"\lvert ", r"\rvert ") if opening == "|" else (opening, closing)
        opening, closing = (DELIMITERS.get(end, end) for end in ends)
        height = max(body.height, Height.BRACKETED)
        fenced = row(
            (solid(left + opening, width, height), _deeper(body), solid(right + closing, width))
        )
        # \left and \right cannot stand on different lines.
        return solid(fenced.code, fenced.width, height) if height == Height.TOWERING else fenced

    def scripts(self, base: Box, low: Box | None = None, high: Box | None = None) -> Box:
        marks = {mark: box for mark, box in (("_", low), ("^", high)) if box is not None}
        # TeX refuses a second script of one kind, and a reader would misread it.
        last = re.search(r"(?:[_^]\{(?:[^{}]|\{[^{}]*\})*\}|[_^]\\?\w+|')+$", base.code)
        if last and any(mark in last[0].replace("'", "^") for mark in marks):
            base = self.fence("(", base, ")")
        code = "".join(f"{mark}{{{box.code}}}" for mark, box in marks.items())
        width = max(self.small(box) for box in marks.values())
        return row((base, solid(code, width)), Binding.POWER if high else base.binding)

    def small(self, box: Box) -> float:
        """The width of `box` as a script, where signs have no space around them."""
        spaces = sum(piece.code in (" + ", " - ") for piece in box.pieces)
        return self._SMALL * (box.width - 0.45 * spaces) + 0.05

    def root(self, body: Box) -> Box:
        return solid(rf"\sqrt{{{body.code}}}", body.width + 1, body.height).bound(Binding.POWER)


@cache
def _ems(character: str) -> float:
    if character in SUBSCRIPTS or character in SUPERSCRIPTS:
        return 0.45
    if character in " ,.|":
        return 0.24
    if character in "()[]!ijlt":
        return 0.39
    if character in "mwMW→∞":
        return 1.0
    if character in "+−=<>≤≥≠·×⊤" or character.isupper():
        return 0.8
    return (0.5 if character.isdigit() else 0.56) * columns(character)


class Unicode(_Script):
    """One line of terminal text. Widths are in columns."""

    stacks = False
    _LOW = str.maketrans(LOWERED)
    _HIGH = str.maketrans(RAISED)

    def measure(self, text: str) -> float:
        return columns(text)

    def fence(self, opening: str, body: Box, closing: str) -> Box:
        opening, closing = opening.replace("{", "("), closing.replace("}", ")")
        return row((self.atom(opening), _deeper(body), self.atom(closing)))

    def scripts(self, base: Box, low: Box | None = None, high: Box | None = None) -> Box:
        parts = [base]
        if low is not None:
            digits = low.code.isascii() and low.code.isdigit() and base.code[-1].isalpha()
            parts.append(
                self.atom(low.code.translate(self._LOW)) if digits else self._after("_", low)
            )
        if high is not None:
            small = low is None and re.fullmatch(r"−?[0-9]+|[+−⊤]", high.code)
            if base.code[-1] in SUPERSCRIPTS:
                parts[0] = self.fence("(", base, ")")
            parts.append(
                self.atom(high.code.translate(self._HIGH)) if small else self._after("^", high)
            )
        return row(parts, Binding.POWER if high else base.binding)

    def root(self, body: Box) -> Box:
        return self._after("√", body).bound(Binding.POWER)

    def _after(self, mark: str, body: Box) -> Box:
        bare = body.binding == Binding.ATOM and not set(body.code) & {*SUPERSCRIPTS, *"_(["}
        if mark == "_" and set(body.code) & _INDICES:
            bare = False
        whole = body.binding == Binding.ATOM and body.code[0] == "("
        return row((self.atom(mark), body if bare or whole else self.fence("(", body, ")")))


Script: TypeAlias = Latex | Unicode
LATEX = Latex()
UNICODE = Unicode()
