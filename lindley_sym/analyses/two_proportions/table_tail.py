"""The chance, given its margins, of the table a, b; c, d or of one with a larger a.

The table that is k further out has the chance f(k), in proportion to 1/((a+k)! (b−k)! (c−k)!
(d+k)!). The ratios f(k + 1)/f(k) only fall, so what follows any term is below a geometric series.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, count
from typing import Any

from flint import arb, arb_poly, arb_series, ctx

from lindley_sym.tails.precision import working_precision

# Beyond this many terms, at a precision too high for the series, quadrature is quicker.
_MOST_TERMS = 100_000
_RADIUS = 2.5


def table_tail(a: int, b: int, c: int, d: int) -> arb | None:
    """For a and d from 1 on. It is None where the terms are too many."""
    if b * c >= (a + 1) * (d + 1):
        other = table_tail(c + 1, d - 1, a - 1, b + 1)
        return None if other is None else 1 - other
    # A p-value and a posterior probability need tables one step apart in both a and d. So the sum
    # is made a few such steps further out, where they can share it, and the way back is exact.
    steps = -a % 8
    if (summed := _summed(a + steps, b, c, d + steps, ctx.prec)) is None:
        return None
    tail, chance = summed
    for step in range(steps, 0, -1):
        first, last, size = a + step, d + step, a + b + c + d + 2 * step
        from_last = chance * (first * last) / ((last + b) * (last + c))
        share = from_last * size / ((first + b) * (first + c))
        tail, chance = tail + from_last + share * (last - 1), share * (size - 1)
    return tail


@lru_cache(maxsize=4)
def _summed(a: int, b: int, c: int, d: int, bits: int) -> tuple[arb, arb] | None:
    """The tail of a table that is above its mode, and the chance of the table itself."""
    # log f(k) falls about as slope·k + bend·k²/2, and has to fall by `depth`.
    depth = (bits + 8) * math.log(2)
    slope = ((a + 1) * (d + 1) - b * c) / ((a + 1) * (d + 1))
    bend = 1 / (a + 1) + 1 / (b + 1) + 1 / (c + 1) + 1 / (d + 1)
    terms = math.ceil(2 * depth / (slope + math.sqrt(slope**2 + 2 * depth * bend)))
    if min(terms, _MOST_TERMS) > max(bits**2 // 3, 1000):
        with working_precision(3 * bits // 2 + terms.bit_length() + 8):
            total = _by_series(a, b, c, d, terms // 2, depth)
    elif terms > _MOST_TERMS:
        return None
    else:
        total = _term_by_term(a, b, c, d, bits + terms.bit_length() + 3)
    with working_precision(bits + 4):
        margins = math.prod([arb(size + 1).gamma() for size in (a + b, c + d, a + c, b + d)])
        cells = math.prod([arb(size + 1).gamma() for size in (a, b, c, d, a + b + c + d)])
        return total * margins / cells, margins / cells


def _term_by_term(a: int, b: int, c: int, d: int, bits: int) -> arb:
    """Σ f(k)/f(0), in whole units of 2^−bits. Each term is short by at most a unit a step."""
    losses = accumulate(count(1 - b - c, 2), initial=b * c)
    gains = accumulate(count(a + d + 3, 2), initial=(a + 1) * (d + 1))
    term, total = 1 << bits, 0
    for loss, gain in zip(losses, gains, strict=False):
        total += term
        if not (term := term * loss // gain):
            break
    # The last gain is (a + steps)(d + steps).
    steps = (math.isqrt((a - d) ** 2 + 4 * gain) - a - d) // 2
    return arb(total, steps * (steps + gain // (gain - loss) + 1)) / (1 << bits)


def _by_series(a: int, b: int, c: int, d: int, half: int, depth: float) -> arb:
    """The same by Euler and Maclaurin's rule, at a cost that does not grow with the counts.

    With K = `half`, the first 2K terms stand at the middles of equal steps across −1 < s < 1.
    There f is a constant times exp(h(s)), and h is a polynomial but for `h_error`.
    """
    step, middle = 1 / arb(half), half - arb(0.5)
    cells = (a + middle, half), (b - middle, -half), (c - middle, -half), (d + middle, half)
    # In log Γ(x + Ks), the coefficient of sⁿ is below x (K/x)ⁿ from n = 2 on.
    least = min(cell for cell, _ in cells) + 1
    degree = _enough(half / least, depth + math.log(8 * least))
    h_error = arb(0, 4 * least * _geometric(half / least, degree))
    logarithms = (_taylor(arb_series.lgamma, [x + 1, slope], degree) for x, slope in cells)
    h = -arb_poly([0, *sum(logarithms, arb_poly()).coeffs()[1:]])
    # On Cauchy's circle, Re h is below `top`, since A cos θ − B cos 2θ ≤ B + A²/8B.
    line, parabola = abs(h[1]) * _RADIUS, -h[2] * _RADIUS**2
    top = arb_poly([*map(abs, h.coeffs())])(_RADIUS) - line + line.min(line**2 / (8 * parabola))
    first, last = h(step / 2 - 1), h(1 - step / 2)
    length = _enough(1 / arb(_RADIUS), depth + float(top - first))
    integral = _taylor(arb_series.exp, h.coeffs(), length).integral()
    # The rule's remainder of order p is at most 8 p! exp(top)/(2πK(R − 1))ᵖ a step.
    order = _enough(shrink := length * step / 9, depth + float(top - first))
    low, high = (_taylor(arb_series.exp, h(arb_poly([s, step])).coeffs(), order) for s in (-1, 1))
    total = (integral(1) - integral(-1)) * half
    for i in range(2, order, 2):
        total += arb(0.5).bernoulli_poly(i) / i * (high[i - 1] - low[i - 1])
    error = top.exp() * (_geometric(1 / arb(_RADIUS), length) + 8 * _geometric(shrink, order))
    ratio = arb((b - 2 * half + 1) * (c - 2 * half + 1)) / ((a + 2 * half) * (d + 2 * half))
    total += arb(0, 2 * half * error + last.exp() * _geometric(ratio, 1))
    return total * (2 * h_error - first).exp()


def _taylor(function: Callable[[arb_series], arb_series], of: list[Any], length: int) -> arb_poly:
    """The first terms of a function of a polynomial. FLINT's limit on them is one for all."""
    saved, ctx.cap = ctx.cap, length
    try:
        return arb_poly(function(arb_series(of)).coeffs())
    finally:
        ctx.cap = saved


def _enough(ratio: arb, depth: float) -> int:
    """How many terms of a geometric series fall by this much, on the log scale."""
    return max(math.ceil(depth / -math.log(ratio)), 3)


def _geometric(ratio: arb, start: int) -> arb:
    return ratio**start / (1 - ratio) if ratio < 1 else arb.pos_inf()
