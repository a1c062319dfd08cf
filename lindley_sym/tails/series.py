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

from collections.abc import Callable
from functools import lru_cache
from math import gcd

from flint import arb, fmpz, fmpz_poly

from lindley_sym.tails.planning import block_length, fixed_point_one

# F, given N and the bits that it needs.
Rest = Callable[[int, int], arb]
# Far more than any caller needs. With it, every sum is sure to return.
_MOST_TERMS_PER_BIT = 64


def hypergeometric_sum(
    p: int, dp: int, q: int, dq: int, bits: int, most: int = 0, rest: Rest | None = None
) -> arb:
    """The sum and its remainder, to about `bits` bits. It needs q > 0 and dq ≥ 0.

    If `most` terms are too few, `rest` gives F. Where no bound applies, the result is NaN.
    """
    if p < -q or (p > q and dp < 0):
        return arb.nan()
    common = gcd(dp, dq, p, q)
    p, dp, q, dq = p // common, dp // common, q // common, dq // common
    scale = bits + 2 * bits.bit_length() - (3 if p > q else 7)
    most = min(most, _MOST_TERMS_PER_BIT * scale) if rest else _MOST_TERMS_PER_BIT * scale
    if dp < 0 <= p and p % dp == 0:  # the series ends
        most = min(most, p // -dp + 1)
    elif dp + dq < 0:  # the ratios fall below −1
        most = min(most, (p + q) // (-dp - dq) + 1)

    total, term, taken = 0, fixed_point_one(scale), 0
    length = block_length((abs(p) + q).bit_length() + 8, scale, bool(dp and dq))
    if 1 < length < most // 4:
        total, term, taken = _in_blocks(p, dp, q, dq, fmpz(term), length, most)
    top, bottom = p + taken * dp, q + taken * dq
    if term.bit_length() > taken.bit_length():
        for taken in range(taken + 1, most + 1):  # noqa: B007, B020
            total += term
            term = term * top // bottom
            top += dp
            bottom += dq
            if not term:
                break

    # Where G is the sum, total ≥ G·(2^scale − N²) − N, which is more than G·2^(scale − 1).
    drift = taken * ((total >> (scale - 1)) + 1) if p > q else taken
    error = taken * (drift + 1)
    if 4 * taken * taken >> scale:
        return arb.nan()
    if rest and term.bit_length() > drift.bit_length():
        beyond = arb(term, drift) * rest(taken, term.bit_length())
        return (arb(total, error) + beyond) * _unit(scale)
    top, bottom = max(top, 0), bottom - dq
    if top >= bottom or dp >= dq > 0:
        return arb.nan()
    reach = max(bottom // (bottom - top), dq // (dq - dp) if dp > 0 else 0) + 1
    return arb(total, error + (abs(term) + drift) * reach) * _unit(scale)


@lru_cache(maxsize=256)
def _unit(scale: int) -> arb:
    return arb((1, -scale))


def _in_blocks(
    p: int, dp: int, q: int, dq: int, term: fmpz, length: int, most: int
) -> tuple[fmpz, fmpz, int]:
    """The sum of the first N terms, the term after them, and N, for a multiple N of `length`.

    A block's product of ratios is top/bottom and its sum is partial/bottom: exact polynomials in
    the index of its first term, which FLINT evaluates faster than Python can take the steps.
    """
    top, bottom = fmpz_poly([p, dp]), fmpz_poly([q, dq])
    partial = bottom
    for doubling in range(length.bit_length() - 1):
        shift = fmpz_poly([1 << doubling, 1])
        later = bottom(shift)
        partial = partial * later + top * partial(shift)
        top, bottom = top * top(shift), bottom * later
    # With so many more bits, dividing first errs by less than a unit, and one division serves both.
    finer = length * (q + most * dq).bit_length()
    total, term, taken = fmpz(0), term << finer, 0
    while term.bit_length() > finer + taken.bit_length() and taken + length <= most:
        index = fmpz(taken)
        term //= bottom(index)
        total += term * partial(index)
        term *= top(index)
        taken += length
    return total >> finer, term >> finer, taken
