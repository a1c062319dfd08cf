"""The sum of t₀ = 1, t₁, t₂, … where t_{k+1}/t_k = (p + k·dp)/(q + k·dq), with a proved bound.

Integrating a beta or gamma tail by parts N times gives N such terms, and a remainder t_N·F, where F
is the same kind of sum for shifted shapes. `beta.py` and `gamma.py` show for each of their series

    0 < F ≤ 1/(1 − ρ),  ρ = max(0, (p + N·dp)/(q + (N − 1)·dq), dp/dq if dq > 0),  when ρ < 1.

That bounds the truncation, of a divergent (asymptotic) series too, which stops at its least term.

The terms are integers in units of 2^−scale. Each step rounds down by less than one unit, and later
ratios multiply that error by t_k/t_j. The ratios are of one of two kinds:

- none exceeds 1 in size, and then neither does t_k/t_j;
- all are positive and they fall, and then t_k/t_j ≤ t_{k−j}, which is at most the whole sum.

Call that bound G. Each term is wrong by less than N·G units, and the sum by less than N²·G + N.
"""

from itertools import count
from math import gcd

from flint import arb, fmpz, fmpz_poly

# From this precision on, terms are taken in blocks, by GMP.
_BLOCK_BITS = 700
# No caller asks for a series with this many terms.
_ENDLESS = 1 << 40


def hypergeometric_sum(p: int, dp: int, q: int, dq: int, bits: int) -> arb:
    """The sum and its remainder, to about `bits` bits. It needs q > 0 and dq ≥ 0.

    Unless dp ≥ 0 and the ratios are positive and falling, the first must be at most 1 in size.
    """
    common = gcd(dp, dq, p, q)
    p, dp, q, dq = p // common, dp // common, q // common, dq // common
    scale = bits + 2 * bits.bit_length() - 8
    # Past this index the ratio is below −1.
    most = min((p + q) // (-dp - dq) + 1, _ENDLESS) if dp + dq < 0 else _ENDLESS
    if scale < _BLOCK_BITS:
        total, term, taken = _term_by_term(p, dp, q, dq, scale, most)
    else:
        total, term, taken = _in_blocks(p, dp, q, dq, scale, most)

    # With G = sum, computed ≥ G·(2^scale − N²) − N, and that is more than G·2^(scale − 1).
    growth = (total >> (scale - 1)) + 1 if p > q else 1
    if 4 * taken * taken >> scale:
        return arb.nan()
    top, bottom = max(p + taken * dp, 0), q + (taken - 1) * dq
    if top >= bottom or dp >= dq > 0:
        return arb.nan()
    reach = bottom // (bottom - top)
    if dp > 0:
        reach = max(reach, dq // (dq - dp))
    drift = taken * growth
    error = taken * (drift + 1) + (abs(term) + drift) * (reach + 1)
    return arb(total, error) / (1 << scale)


def _term_by_term(p: int, dp: int, q: int, dq: int, scale: int, most: int) -> tuple[int, int, int]:
    """The sum of the first N terms, the term after them, and N."""
    total, term = 0, 1 << scale
    taken = 0
    for taken, top, bottom in zip(range(1, most + 1), count(p, dp), count(q, dq)):  # noqa: B007
        total += term
        term = term * top // bottom
        if not term:
            break
    return total, term, taken


def _in_blocks(p: int, dp: int, q: int, dq: int, scale: int, most: int) -> tuple[fmpz, fmpz, int]:
    """The same, with the product and the partial sum of each block as polynomials in its index."""
    top, bottom = fmpz_poly([p, dp]), fmpz_poly([q, dq])
    partial, length = bottom, 1
    longest = min(scale // (max(abs(p), q).bit_length() + 16), 128)
    total, term, taken = fmpz(0), fmpz(1) << scale, 0
    while term.bit_length() > taken.bit_length() and taken < most:
        if taken + length > most:
            top, bottom = fmpz_poly([p, dp]), fmpz_poly([q, dq])
            partial, length, longest = bottom, 1, 1
        # A longer block costs more to set up, so it waits until the series has proved long.
        while (
            2 * length <= longest and length * length <= 32 + taken and taken + 2 * length <= most
        ):
            shift = fmpz_poly([length, 1])
            later = bottom(shift)
            partial = partial * later + top * partial(shift)
            top, bottom = top * top(shift), bottom * later
            length *= 2
        index = fmpz(taken)
        divisor = bottom(index)
        total += term * partial(index) // divisor
        term = term * top(index) // divisor
        taken += length
    return total, term, taken
