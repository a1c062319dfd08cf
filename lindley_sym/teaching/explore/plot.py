"""Probabilities over a logarithmic axis, as SVG. Matplotlib is too slow to follow a slider."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from math import ceil, floor, log10
from pathlib import Path

import numpy as np

from lindley_sym.render.mathematics.glyphs import raised

_WIDTH, _HEIGHT = 360, 262
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 342, 24, 216
_MOST_LABELS = 7


@dataclass(frozen=True)
class Axis:
    """From 10^`low` to 10^`high`."""

    title: str
    low: int
    high: int

    def holding(self, value: float) -> "Axis":
        power = log10(value)
        return replace(self, low=min(self.low, floor(power)), high=max(self.high, ceil(power)))

    def grid(self) -> np.ndarray:
        return np.logspace(self.low, self.high, 100)

    def place(self, values: np.ndarray | float) -> np.ndarray:
        share = (np.log10(values) - self.low) / (self.high - self.low)
        return _LEFT + (_RIGHT - _LEFT) * share


def plot(
    axis: Axis,
    grid: np.ndarray,
    lines: Mapping[str, np.ndarray],
    here: float,
    dots: Mapping[str, float],
    parted: Sequence[tuple[float, float]],
    marks: Sequence[tuple[float, str]],
) -> str:
    """`lines` over `grid`, and `dots` at `here`. Their keys are their classes in the style sheet.

    The `parted` stretches are shaded, and the `marks` are labelled crossings of 1/2, in order.
    """
    places = [float(axis.place(at)) for at, _ in marks]
    parts = []
    for stretch in parted:
        left, right = axis.place(np.clip(stretch, 10.0**axis.low, 10.0**axis.high))
        size = f'width="{right - left:.1f}" height="{_BOTTOM - _TOP}"'
        parts.append(f'<rect class="parted" x="{left:.1f}" y="{_TOP}" {size}/>')
    parts += _frame(axis)
    now = float(axis.place(here))
    parts.append(_line(now, _TOP, now, _BOTTOM, "here"))
    across = axis.place(grid)
    for key, values in lines.items():
        points = zip(across.tolist(), _height(values).tolist(), strict=True)
        path = " ".join(f"{a:.1f},{b:.1f}" for a, b in points)
        parts.append(f'<polyline class="{key}" points="{path}"/>')
    parts += (
        f'<circle class="{key}" cx="{now:.1f}" cy="{_height(value):.1f}" r="4"/>'
        for key, value in dots.items()
    )
    for place in places:
        if _LEFT <= place <= _RIGHT:
            parts.append(_line(place, _TOP - 4, place, _BOTTOM, "mark"))
            parts.append(f'<circle class="mark" cx="{place:.1f}" cy="{_height(0.5):.1f}" r="4"/>')
    parts += _labels(places, [label for _, label in marks])
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" height="{_HEIGHT}" role="img" '
        f'aria-label="The three curves against {escape(axis.title)}">{"".join(parts)}</svg>'
    )


def sheet(plots: Sequence[str], legend: Mapping[str, str], caption: str) -> str:
    """A file that stands alone: the plots side by side, over their legend."""
    parts = [
        f'<g transform="translate({place * _WIDTH})">{drawn}</g>'
        for place, drawn in enumerate(plots)
    ]
    for row, (key, name) in enumerate(legend.items(), 1):
        y = _HEIGHT + 22 * row
        parts.append(f'<polyline class="{key}" points="{_LEFT},{y - 5} {_LEFT + 26},{y - 5}"/>')
        parts.append(_text(_LEFT + 32, y, name, "start", "title"))
    width, height = len(plots) * _WIDTH + 8, _HEIGHT + 22 * (len(legend) + 2)
    style = Path(__file__).with_name("plot.css").read_text("utf-8")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
        f'<style>{style}</style><rect width="{width}" height="{height}" fill="white"/>'
        f"{''.join(parts)}{_text(_LEFT, height - 16, caption, 'start')}</svg>"
    )


def _height(probability: np.ndarray | float) -> np.ndarray:
    return _BOTTOM - (_BOTTOM - _TOP) * np.asarray(probability)


def _frame(axis: Axis) -> list[str]:
    parts = []
    for level in (0, 0.25, 0.5, 0.75, 1):
        y = float(_height(level))
        parts.append(_line(_LEFT, y, _RIGHT, y, "rule" if level in (0, 0.5) else "grid"))
        parts.append(_text(_LEFT - 5, y + 4, f"{level:g}", "end"))
    stride = ceil((axis.high - axis.low + 1) / _MOST_LABELS)
    for power in range(axis.low + -axis.low % stride, axis.high + 1, stride):
        x = float(axis.place(10.0**power))
        label = f"{10**power:g}" if -3 <= power <= 3 else f"10{raised(power)}"
        parts += _line(x, _BOTTOM, x, _BOTTOM + 4, "rule"), _text(x, _BOTTOM + 18, label)
    return [*parts, _text((_LEFT + _RIGHT) / 2, _HEIGHT - 7, axis.title, kind="title")]


def _labels(places: Sequence[float], labels: Sequence[str]) -> list[str]:
    """One caption for all the marks, so that two that lie close cannot collide."""
    if not places:
        return []
    named = (
        f"← {label}" if place < _LEFT else f"{label} →" if place > _RIGHT else label
        for place, label in zip(places, labels, strict=True)
    )
    caption = f"break-even: {' and '.join(named)}"
    half = 4 * len(caption)
    middle = min(max(sum(places) / len(places), _LEFT + half), _WIDTH - half)
    return [_text(middle, _TOP - 9, caption, kind="mark")]


def _line(x1: float, y1: float, x2: float, y2: float, kind: str) -> str:
    return f'<line class="{kind}" x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"/>'


def _text(x: float, y: float, words: str, anchor: str = "middle", kind: str = "tick") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text class="{kind}" {place}>{escape(words)}</text>'
