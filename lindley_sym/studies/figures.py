"""Yin and Shi's Figures 1 to 8, and Lindley's paradox as Figure 9."""

import csv
import io
import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import matplotlib.figure
import matplotlib.style
import numpy as np

from lindley_sym.choices import choose
from lindley_sym.errors import InputError
from lindley_sym.files import write_whole
from lindley_sym.render.documents.prose import plain
from lindley_sym.studies import experiments, plots

# For each format, the entry that would otherwise hold the time of writing.
_UNDATED: dict[str, dict[str, Any]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}
FORMATS = tuple(_UNDATED)

_STYLE = Path(__file__).with_suffix(".mplstyle")
# Matplotlib reads its style from one table for the whole process, which a drawing borrows.
_DRAWING = threading.Lock()


class _Recipe(NamedTuple):
    experiment: Callable[[np.random.Generator], experiments.Columns]
    plot: Callable[[matplotlib.figure.Figure, plots.Data], Any]
    title: str
    caption: str


_RECIPES = {
    1: _Recipe(
        experiments.coin_priors,
        plots.coin_priors,
        "The coin under vaguer and vaguer priors",
        "The posterior probability of ‹H₀›: ‹θ ≤ 1/2› after 9 heads and 3 tails, under a "
        "‹Beta(α, β)› prior with ‹α = β›. As the prior's parameters fall to 0, it meets the "
        "negative binomial p-value and not the binomial one. The lower panel enlarges the left "
        "end.",
    ),
    2: _Recipe(
        experiments.births_fixed,
        plots.births_fixed,
        "The births, at a fixed proportion",
        "Each p-value over the posterior probability (PoP) of ‹θ ≤ 1/2›, with ‹y/n› held at "
        "0.5044297. The negative binomial ratio is 1 throughout. The binomial ratio falls to "
        "1.0089, not to 1. Chosen here: ‹n› from 100 to 150,000, ‹y› not rounded, and the prior "
        "‹Beta(10⁻⁶, 10⁻⁶)›.",
    ),
    3: _Recipe(
        experiments.births_random,
        plots.births_random,
        "The births, drawn at random",
        "The same ratios where ‹y› is drawn from a binomial distribution with probability "
        "0.5044297. The negative binomial ratio stays at 1, and the binomial ratio settles near "
        "it as ‹n› grows. Chosen here: one draw at each of 1,000 sizes from 100 to 150,000, and "
        "the prior ‹Beta(10⁻⁶, 10⁻⁶)›.",
    ),
    4: _Recipe(
        experiments.coin_fixed,
        plots.coin_fixed,
        "The coin, at a fixed proportion",
        "The posterior probability of ‹θ ≤ 1/2› under a ‹Beta(10⁻⁶, 10⁻⁶)› prior against each "
        "p-value, with ‹y/n› held at 3/4 and ‹n› up to 120. The solid point is the original "
        "experiment, and the dashed line is equality. The lower row shows p-values below 0.002 on "
        "logarithmic scales, where the binomial one stays about twice too large. Chosen here: "
        "‹n = 4, 8, …, 120›.",
    ),
    5: _Recipe(
        experiments.coin_random,
        plots.coin_random,
        "The coin, drawn at random",
        "The posterior probability of ‹θ ≤ 1/2› under a ‹Beta(10⁻⁶, 10⁻⁶)› prior against each "
        "p-value, where ‹y› is drawn from a binomial distribution with probability 3/4. The "
        "dashed line is equality, and the lower row shows p-values below 0.002. Chosen here: "
        "1,000 draws, with ‹n› spread evenly from 4 to 120; a draw with no head or no tail is "
        "repeated.",
    ),
    6: _Recipe(
        experiments.multivariate,
        plots.multivariate,
        "A multivariate normal mean",
        "The posterior probability against the p-value for each of two means, over 1,000 samples "
        "of size 100, under the prior ‹N(0, σ₀²I)›. The gap closes as ‹σ₀²› grows. Chosen here: "
        "true means of 0, variances of 50 and a correlation of 1/2.",
    ),
    7: _Recipe(
        experiments.random_effects,
        plots.random_effects,
        "A random-effects model",
        "The posterior probability against the Wald p-value for the slope (test 1) and the "
        "variance of the random intercept (test 2), with ‹n› clusters of size ‹J›. The truth is "
        "‹β₀ = 0.2›, ‹β₁ = 1› and ‹τ = σ = 0.5›; the priors are ‹N(0, 100)› on the coefficients "
        "and ‹IG(0.01, 0.01)› on the variances. The slope agrees more closely than the variance. "
        "Chosen here: one data set for each design, 11 values each of ‹δ› and ‹ξ› that spread the "
        "p-values evenly, and quadrature for the posterior.",
    ),
    8: _Recipe(
        experiments.non_normal,
        plots.non_normal,
        "Exponential and Poisson data",
        "The posterior probability that the mean is at most 3 against the p-value of the score "
        "test, over 1,000 samples of size 300 with mean 3. The priors are ‹IG(0.001, 0.001)› for "
        "the exponential mean and ‹Gamma(0.001, 0.001)› for the Poisson mean.",
    ),
    9: _Recipe(
        experiments.paradox,
        plots.paradox,
        "Lindley's paradox",
        "The posterior probability of a point null where the two-sided p-value is held fixed and "
        "‹n› grows. However small the p-value, it tends to 1. Under a flat prior, the two-sided "
        "posterior probability stays equal to the p-value. Chosen here: normal data with variance "
        "1, and half the prior mass at ‹θ = 0› with the other half spread as ‹N(0, 1)›.",
    ),
}
NUMBERS = tuple(_RECIPES)


@dataclass(frozen=True, eq=False)
class Figure:
    """One figure's words and numbers. The numbers are in double precision.

    `sentence` is the caption with its mathematics marked, for typesetting.
    """

    number: int
    seed: int
    title: str
    sentence: str = field(repr=False)
    data: Mapping[str, np.ndarray] = field(repr=False)

    @property
    def caption(self) -> str:
        return plain(self.sentence)

    def image(self, format: str = "png", dpi: int | None = None) -> bytes:
        """The drawing as `png`, `pdf` or `svg`."""
        format = choose(format, FORMATS, "format")
        content = io.BytesIO()
        with _DRAWING, matplotlib.style.context(_STYLE, after_reset=True):
            canvas = matplotlib.figure.Figure()
            _RECIPES[self.number].plot(canvas, self.data)
            for axes in canvas.axes:
                axes.minorticks_off()
            metadata = {"Title": self.title} | _UNDATED[format]
            canvas.savefig(content, format=format, dpi=dpi, metadata=metadata)
        return content.getvalue()

    def csv(self) -> str:
        """The data, to 10 significant digits, which the double-precision sweeps support."""
        text = io.StringIO()
        columns = (
            [f"{value:.10g}" for value in column] if column.dtype == float else column
            for column in self.data.values()
        )
        csv.writer(text, lineterminator="\n").writerows([self.data, *zip(*columns, strict=True)])
        return text.getvalue()

    def save(self, folder: str | os.PathLike[str] = ".", format: str = "png") -> tuple[Path, Path]:
        """Write the drawing and its data into `folder`, and return their paths."""
        format = choose(format, FORMATS, "format")
        stem = Path(folder, f"figure-{self.number}")
        try:
            stem.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
        drawing, table = stem.with_suffix(f".{format}"), stem.with_suffix(".csv")
        write_whole(drawing, self.image(format))
        write_whole(table, self.csv())
        return drawing, table

    def _repr_png_(self) -> bytes:
        return self.image("png", dpi=120)


def read_number(number: object) -> int:
    if isinstance(number, bool) or not isinstance(number, Integral) or int(number) not in NUMBERS:
        raise InputError(f"there is no figure {number!r}: choose from 1 to {len(NUMBERS)}")
    return int(number)


def figure(number: int, *, seed: int = 0) -> Figure:
    """Run the study behind one figure. The same `seed` gives the same draws."""
    number = read_number(number)
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"the seed must be a whole number, 0 or more, not {seed!r}")
    recipe = _RECIPES[number]
    data = recipe.experiment(np.random.default_rng([int(seed), number]))
    for column in data.values():
        column.setflags(write=False)
    return Figure(number, int(seed), recipe.title, recipe.caption, MappingProxyType(data))
