"""What one setting of the controls shows: three numbers, a verdict, the break-evens and plots."""

from collections.abc import Mapping
from html import escape
from itertools import pairwise
from typing import Any
from urllib.parse import urlencode

import numpy as np
from mpmath import mpf
from scipy.special import ndtri

from lindley_sym.analyses.break_even import break_even
from lindley_sym.render.mathematics.glyphs import raised
from lindley_sym.tails.precision import format_digits
from lindley_sym.teaching.explore.curves import Curve, curves
from lindley_sym.teaching.explore.plot import Axis, plot, sheet
from lindley_sym.teaching.explore.settings import CONTROLS

_DIGITS = 4
_SHADING = "Shaded, over n and σ₀: the conclusions part."
# Above this, a break-even n is too long to read in full.
_LARGEST_WHOLE = 10**12
_P_AXIS = Axis("the p-value", -5, 0)
_SIZE_AXIS = Axis("the sample size n", 0, 9)
_WIDTH_AXIS = Axis("the prior’s width σ₀", -3, 3)


class View:
    def __init__(self, typed: Mapping[str, str]) -> None:
        self.typed = typed
        self.settings = n, p, width, mass = [CONTROLS[name].read(typed[name]) for name in CONTROLS]
        self.found = break_even(p, size=n, width=width, point_mass=mass)
        self.values = {curve.key: curve(self.found.z, n, width, mass) for curve in curves()}

    def html(self) -> str:
        cards = "".join(
            f'<div class="reading">{name_of(curve)} '
            f'<b id="{curve.key}">{_probability(self.values[curve.key])}</b></div> '
            for curve in curves()
        )
        address = escape(f"plots.svg?{urlencode(self.typed)}")
        return (
            f'<div class="summary"><div class="readings">{cards}</div>{self._verdict()}</div>'
            f'<div class="plots">{"".join(self._plots())}</div>'
            f'<p id="break-even">{self._break_evens()} '
            f'<a id="save" href="{address}" download="lindley-paradox.svg">Save the plots</a></p>'
        )

    def svg(self) -> str:
        """The plots as one picture, with their legend and their settings."""
        legend = {c.key: f"{c.name}: {_probability(self.values[c.key])}" for c in curves()}
        settings = (f"{CONTROLS[name].label} = {text}" for name, text in self.typed.items())
        return sheet(self._plots(), legend, f"{'; '.join(settings)}. {_SHADING}")

    def _verdict(self) -> str:
        # A few settings give exactly 1/2, which the last bit must not tip.
        rejects, favoured = self.found.rejects, self.values["point"] > 0.5 + 1e-15
        word, link = ("part", "yet") if rejects == favoured else ("agree", "and")
        return (
            f'<p id="verdict" class="{word}"><strong>The conclusions {word}.</strong> The test '
            f"{'rejects' if rejects else 'does not reject'} H₀ at the 5% level, {link} the point "
            f"null’s probability is {'above' if favoured else 'at most'} ½.</p>"
        )

    def _sizes(self) -> list[tuple[int, bool]]:
        """Each whole n at which the null's probability has just crossed ½, and whether upwards."""
        crossings = self.found.crossings
        *_, fall, rise = 1, 1, *(each.first_size or int(each.size) for each in crossings)
        return [(fall, False)] * (fall > 1) + [(rise, True)] if fall < rise else []

    def _widths(self) -> list[tuple[mpf, bool]]:
        return [(each.width, each.rising) for each in self.found.crossings if each.width]

    def _break_evens(self) -> str:
        def course(letter: str, kind: str, crossings: list[tuple[str, bool]]) -> str:
            moves = (
                f"{'rises above' if rising else 'falls below'} ½ at "
                f'{letter}&nbsp;=&nbsp;<b class="{kind}">{amount}</b>'
                for amount, rising in crossings
            )
            return " and ".join(moves) or f"is above ½ at every {letter}"

        subject = "point null’s probability"
        if not self.found.crossings:
            return f"The {subject} is above ½ at every n and every width: there is no break-even."
        sizes = course("n", "size", [(_whole(n), up) for n, up in self._sizes()])
        widths = course("σ₀", "width", [(_digits(w), up) for w, up in self._widths()])
        return f"At this width, the {subject} {sizes}. At this n, it {widths}."

    def _plots(self) -> list[str]:
        n, p, width, mass = map(float, self.settings)
        z, crossings = float(self.found.z), self.found.crossings
        dots = {key: float(value) for key, value in self.values.items()}

        def drawn(axis: Axis, here: float, cuts: list[float], marks: list, *moving: Any) -> str:
            # On the last stretch the null is favoured, and that changes at each cut before it.
            stretches = list(pairwise([0, *cuts, np.inf]))[::-1]
            parted = stretches[0 if self.found.rejects else 1 :: 2] if axis is not by_p else []
            lines = {curve.key: curve(*moving) for curve in curves()}
            grid = lines["p-value"] if axis is by_p else axis.grid()
            return plot(axis, grid, lines, here, dots, parted, marks)

        by_p, by_n, by_w = _P_AXIS.holding(p), _SIZE_AXIS.holding(n), _WIDTH_AXIS.holding(width)
        sizes = [float(each.size) for each in crossings]
        size_marks = [(sizes[-1 if up else 0], _whole(at)) for at, up in self._sizes()]
        width_marks = [(float(at), _digits(at)) for at, _ in self._widths()]
        return [
            # ndtri only spaces the points: the p-value is plotted from z, like the other curves.
            drawn(by_p, p, [], [], -ndtri(by_p.grid() / 2), n, width, mass),
            drawn(by_n, n, sizes, size_marks, z, by_n.grid(), width, mass),
            drawn(by_w, width, [at for at, _ in width_marks], width_marks, z, n, by_w.grid(), mass),
        ]


def name_of(curve: Curve) -> str:
    return f'<span class="name {curve.key}">{escape(curve.name)}</span>'


def _probability(value: mpf) -> str:
    """Four digits, or as many more as tell it from certainty."""
    digits = _DIGITS
    while digits < 14 and 1e-14 < 1 - value < 10.0 ** (1 - digits):
        digits += 1
    return _digits(value, digits)


def _whole(n: int) -> str:
    return f"{n:,}" if n < _LARGEST_WHOLE else _digits(mpf(n))


def _digits(value: mpf, digits: int = _DIGITS) -> str:
    figures, _, power = format_digits(value, digits).partition("e")
    return f"{figures} × 10{raised(int(power))}" if power else figures
