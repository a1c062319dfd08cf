"""The sample size and the prior width at which a test and a point null part company.

The mean of n normal observations lies z standard errors from the null, and the alternative is a
normal prior around the null. With z held fixed, the null's probability depends on n and on the
prior's width only through r, that width in standard errors. As r grows from 0 the probability
starts at the point mass, falls until r² = z² − 1 (if z > 1), and then rises to 1. So it meets a
threshold once, twice or never, and exact comparisons tell which.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy as sp
from mpmath import mpf

from lindley_sym.analyses.comparison.roots import Space, zero_of
from lindley_sym.analyses.normal import TESTS
from lindley_sym.data.inputs import less, number, number_text, positive, proportion
from lindley_sym.errors import InputError, Undecided
from lindley_sym.input_limits import MAX_COUNT, MAX_Z_SCORE
from lindley_sym.models.distributions import HALF_LINE, Normal
from lindley_sym.models.observed.estimates import LIKELIHOODS, sigma, x
from lindley_sym.models.observed.evaluations import Evaluation, Values, ball_of
from lindley_sym.models.observed.posterior import NULL, THETA
from lindley_sym.models.observed.results import LEVEL, Result, json_of
from lindley_sym.models.point_null import bayes_factor_01, null_probability
from lindley_sym.render.documents.document import Block, Paragraph, Table
from lindley_sym.symbolic.functions import variables
from lindley_sym.tails.exact import read_digits
from lindley_sym.tails.precision import format_digits

r, p, rho, tau, n, s, w = variables("r p rho tau n s w")

# With the standard error as the unit and the null as the origin, the estimate x is z.
_STANDARD = {sigma: sp.S.One, NULL: sp.S.Zero}
_P_VALUE = 2 * TESTS["z"].upper.xreplace(_STANDARD)
BAYES_FACTOR = bayes_factor_01(LIKELIHOODS["z"], Normal(NULL, r), THETA, NULL).xreplace(_STANDARD)
TURNING_POINT = sp.sqrt(x**2 - 1)
# The log of the null's posterior odds, less that of the threshold's.
_LEAD = sp.log(BAYES_FACTOR) + sp.log(rho / (1 - rho)) - sp.log(tau / (1 - tau))
_SIZE = (r * s / w) ** 2
_PROBABILITY = null_probability(BAYES_FACTOR, sp.S.One, rho)


@dataclass(frozen=True)
class Crossing:
    """Where the null's probability equals the threshold, on its way up (`rising`) or down.

    `size` is a real n, at the width given, and `first_size` the first whole n past it, unless that
    is past the limit on counts. `width` is at the size given, and None without one.
    """

    size: mpf
    width: mpf | None
    rising: bool
    first_size: int | None


@dataclass(frozen=True)
class BreakEven(Result):
    """The none, one or two `crossings`, in order of size, and the inputs that they belong to.

    `rejects` is the test's conclusion, which is the same at every n. `least_probability` is the
    lowest that the null's probability gets, or approaches, over all sizes and widths.
    """

    crossings: tuple[Crossing, ...]
    p_value: mpf
    z: mpf
    rejects: bool
    least_probability: mpf
    given_size: sp.Expr | None
    given_width: sp.Expr
    sd: sp.Expr
    point_mass: sp.Expr
    threshold: sp.Expr
    level: sp.Expr
    digits: int

    @property
    def size(self) -> mpf | None:
        """The n beyond which the null's probability stays above the threshold; None if always."""
        return self.crossings[-1].size if self.crossings else None

    @property
    def width(self) -> mpf | None:
        """Likewise for the prior's width. It is also None if no size was given."""
        return self.crossings[-1].width if self.crossings else None

    @property
    def conclusion(self) -> str:
        """In words: how many crossings there are, and what they mean beside the test."""
        threshold = number_text(self.threshold)
        course = (
            f"There is no break-even: the null's probability is above {threshold} at every n and "
            "every width.",
            f"There is one break-even: past it, the null's probability is above {threshold}.",
            f"There are two break-evens: the null's probability is below {threshold} only between "
            "them.",
        )[len(self.crossings)]
        where = ("everywhere", "from there on", "outside them")[len(self.crossings)]
        test, outcome = ("rejects", "part") if self.rejects else ("does not reject", "agree")
        return (
            f"{course} The test {test} the null at the level {number_text(self.level)}, so the "
            f"conclusions {outcome} {where}.{self._in_whole_samples()}"
        )

    def _in_whole_samples(self) -> str:
        """A crossing may lie below n = 1, and two may have no whole n between them."""
        *_, fall, rise = 1, 1, *(each.first_size for each in self.crossings)
        if not (self.crossings and fall and rise):
            return ""
        threshold = number_text(self.threshold)
        below = "at no n" if fall == rise else f"only at n = {fall:,}"
        if rise > fall + 1:
            below = f"from n = {fall:,} to {rise - 1:,}"
        return f" In whole samples, at this width, that probability is below {threshold} {below}."

    def blocks(self) -> list[Block]:
        shown, size = partial(format_digits, digits=self.digits), self.given_size
        header = "Probability of the null", f"‹n›, at the width {number_text(self.given_width)}"
        widths = () if size is None else (f"Width, at ‹n = {number_text(size)}›",)
        rows = tuple(
            (
                f"{'rises above' if each.rising else 'falls below'} {number_text(self.threshold)}",
                *(shown(value) for value in (each.size, each.width) if value is not None),
            )
            for each in self.crossings
        )
        return [
            Paragraph(
                f"The two-sided p-value is held at {shown(self.p_value, strip_zeros=True)}. One "
                f"observation has the standard deviation {number_text(self.sd)}, and the null has "
                f"the prior probability {number_text(self.point_mass)}."
            ),
            *([Table((*header, *widths), rows)] if rows else ()),
            Paragraph(self.conclusion),
            Paragraph(
                "The null's lowest probability, over all ‹n› and all widths, is "
                f"{shown(self.least_probability)}."
            ),
        ]

    def to_json(self) -> dict[str, Any]:
        crossings = [
            json_of(each, "size width rising", self.digits)
            | {"first_size": each.first_size and str(each.first_size)}
            for each in self.crossings
        ]
        names = "size width p_value z least_probability rejects conclusion"
        return json_of(self, names, self.digits) | {"crossings": crossings}


def break_even(
    p_value: Any = None,
    *,
    z: Any = None,
    size: Any = None,
    width: Any = None,
    sd: Any = 1,
    point_mass: Any = "1/2",
    threshold: Any = "1/2",
    level: Any = LEVEL,
    digits: int = 15,
) -> BreakEven:
    """The n, and the prior width, at which a point null's probability reaches `threshold`.

    The two-sided `p_value`, or the `z` behind it, is held fixed. One observation has the standard
    deviation `sd`, and the alternative's normal prior has the standard deviation `width`, by
    default the same. The break-even n is for that `width`, and the break-even width for `size`.
    """
    digits = read_digits(digits)
    sd, level = positive(sd, "sd"), proportion(level, "the level")
    width = sd if width is None else positive(width, "the width")
    size = None if size is None else positive(size, "the size")
    mass = proportion(point_mass, "the point mass")
    threshold = proportion(threshold, "the threshold")
    exact_p, score, dips = _evidence(p_value, z)
    values = {x: score, rho: mass, tau: threshold, s: sd, w: width, n: size}
    turn = Evaluation(TURNING_POINT, values)
    lowest = {**values, r: turn}

    if less(threshold, mass):
        ways = (False, True) if dips and _passes_below(lowest) else ()
        sides = {False: (-_LEAD, (sp.S.Zero, turn)), True: (_LEAD, (turn, sp.oo))}
        roots = {up: _zero(sides[up][0], r, values, sides[up][1]) for up in ways}
    else:
        roots = {True: _zero(_LEAD, r, values)} if dips or less(mass, threshold) else {}

    def crossing(ratio: Evaluation, rising: bool) -> Crossing:
        at = {**values, r: ratio}
        widest = None if size is None else Evaluation(r * s / sp.sqrt(n), at).value(digits)
        real = Evaluation(_SIZE, at)
        return Crossing(real.value(digits), widest, rising, _first_past(real, rising))

    return BreakEven(
        crossings=tuple(crossing(ratio, rising) for rising, ratio in roots.items()),
        p_value=Evaluation(p, {p: exact_p}).probability(digits),
        z=score.value(digits),
        rejects=not less(level, exact_p),
        least_probability=Evaluation(_PROBABILITY if dips else rho, lowest).probability(digits),
        given_size=size,
        given_width=width,
        sd=sd,
        point_mass=mass,
        threshold=threshold,
        level=level,
        digits=digits,
    )


def _first_past(size: Evaluation, rising: bool) -> int | None:
    """At a whole n that 50 digits cannot tell from the crossing, the probability is not below."""
    if not size.tight(1) < MAX_COUNT:
        return None
    ball = size.tight(50 if size.tight(1).contains_integer() else 1)
    middle, radius = ball.mid().fmpq(), ball.rad().fmpq()
    return int((middle - radius).ceil() if rising else (middle + radius).floor() + 1)


def _zero(
    formula: sp.Expr, unknown: sp.Symbol, values: Values, space: Space = HALF_LINE
) -> Evaluation:
    """The one `unknown` in `space` at which `formula` passes from negative to positive."""
    curve = Evaluation(formula, {**values, unknown: sp.S.One})
    return zero_of(lambda point: ball_of(curve.at(unknown, point)), space)


def _passes_below(lowest: Values) -> bool:
    try:
        return not Evaluation(_LEAD, lowest).is_positive()
    except Undecided:
        raise Undecided(
            "the null's least probability could not be told from the threshold"
        ) from None


def _evidence(p_value: Any, z: Any) -> tuple[sp.Expr, Evaluation, bool]:
    """The exact p-value, |z|, and whether |z| is above 1."""
    if (p_value is None) == (z is None):
        raise InputError("give either a p-value or a z")
    if z is not None:
        z = number(z, "z")
        z = -z if less(z, sp.S.Zero) else z
        if less(sp.Integer(MAX_Z_SCORE), z):
            raise InputError(f"|z| is above the limit of {MAX_Z_SCORE:,}")
        return _P_VALUE.xreplace({x: z}), Evaluation(x, {x: z}), less(sp.S.One, z)
    p_value = positive(p_value, "the p-value")
    if less(sp.S.One, p_value):
        raise InputError(f"the p-value must be at most 1, not {number_text(p_value)}")
    if p_value == 1:
        return p_value, Evaluation(sp.S.Zero, {}), False
    if less(p_value, _P_VALUE.xreplace({x: sp.Integer(MAX_Z_SCORE)})):
        raise InputError(f"the p-value is so small that |z| is above the limit of {MAX_Z_SCORE:,}")
    score = _zero(sp.log(p) - sp.log(_P_VALUE), x, {p: p_value})
    return p_value, score, less(p_value, _P_VALUE.xreplace({x: sp.S.One}))
