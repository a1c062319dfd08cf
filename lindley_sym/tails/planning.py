"""Estimates that choose a method and its precision. A poor one costs time, never a digit."""

from math import log1p

from flint import arb, fmpz

# The estimates assume at least this precision.
FEWEST_BITS = 40


def fixed_point_one(scale: int) -> int | fmpz:
    """2^scale, as the kind of integer that is faster at that size."""
    return 1 << scale if scale < 900 else fmpz(1) << scale


def block_length(coefficient_bits: int, scale: int, both_vary: bool) -> int:
    """How many terms of a series to take at once: a power of two, found by timing.

    A block is dearer to set up where the top and the bottom of the ratio both vary.
    """
    if scale < 600:
        return 1
    best = 16 if scale < (4000 if both_vary else 2500) else 32 if scale < 15_000 else 64
    return 1 << min(best, 2 * scale // coefficient_bits).bit_length() >> 1


def taylor_is_faster(decay: int, per: int, variance: int, over: int, bits: int) -> bool:
    """Whether `taylor.py` beats a series whose terms go as exp(−δk − k²/2σ²).

    Here δ = decay/per and σ² = variance/over. If so then σ² > 12·bits, which keeps the interval of
    integration well away from the zeros of V.
    """
    # The series wins if it is done in this many terms for each unit of log(accuracy).
    even = 6 if bits < 200 else 9 if bits < 2500 else 24
    return 3 * variance * (per - even * decay) > even * even * bits * over * per


def nearby_fraction(point: arb, size: int) -> tuple[int, int]:
    """A short fraction so close to `point` that a density with shapes of this size barely moves."""
    mantissa, exponent = map(int, point.mid().man_exp())
    dropped = max(mantissa.bit_length() - size.bit_length() - 24, 0)
    exponent += dropped
    return mantissa >> dropped << max(exponent, 0), 1 << max(-exponent, 0)


def falling_reach(point: int, shape: int, unit: int, bits: int) -> int:
    """How much of `bits` the falling series of Q(shape/unit, point/unit) reaches, in hundredths."""
    # Its least term is about e^−depth, by Stirling's formula.
    depth = point + 11 * shape * (point - shape) // (4 * point)
    return 100 * depth // (unit * (bits * 7 // 10 + 2 * bits.bit_length()))


def bits_for_complement(bits: int, gap: int, larger: int, shape: int, unit: int) -> int:
    """The bits of a near tail that give `bits` bits of one minus it.

    The near tail is below exp(−gap²/2·larger), by Chernoff's bound, so a distant one needs few. The
    far tail can be as small as the shape, so a small shape needs more.
    """
    saved = 7 * gap * gap // (10 * larger * unit)
    return max(bits + 2 + _bits_below_one(shape, unit) - saved, FEWEST_BITS)


def bits_cancelled(excess: float, shape: int, unit: int) -> int:
    """About −log₂ Q(shape, shape + excess), by Chernoff's bound."""
    size = max(shape / unit, 1e-9)
    depth = excess - size * log1p(excess / size) + log1p(excess)
    return int(1.45 * depth) + _bits_below_one(shape, unit) + 3


def _bits_below_one(shape: int, unit: int) -> int:
    return max(unit.bit_length() - shape.bit_length(), 0)
