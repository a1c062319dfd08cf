"""Estimates that choose a method and its precision. A poor one costs time, never a digit."""

from math import log1p


def taylor_is_faster(decay: int, per: int, variance: int, over: int, bits: int) -> bool:
    """Whether `taylor.py` beats a series whose terms go as exp(−δk − k²/2σ²).

    Here δ = decay/per and σ² = variance/over. When it is, σ² > 16·bits, so H is less than a third of
    the way to the nearest zero of V, and u ≤ ½.
    """
    # The series wins if it is done in this many terms for each unit of log(accuracy).
    even = 7 if bits < 700 else 20
    return 3 * variance * (per - even * decay) > even * even * bits * over * per


def falling_depth(bits: int) -> int:
    """A falling series whose least term is about e^−depth gives this many bits."""
    return bits * 7 // 10 + 4 * bits.bit_length()


def bits_below_one(shape: int, unit: int) -> int:
    """About log₂(1/shape), for a small shape: the far tail can be as small as the shape."""
    return max(unit.bit_length() - shape.bit_length(), 0)


def bits_cancelled(excess: float, shape: int, unit: int) -> int:
    """About −log₂ Q(shape, shape + excess), by Chernoff's bound."""
    size = max(shape / unit, 1e-9)
    depth = excess - size * log1p(excess / size) + log1p(excess)
    return int(1.45 * depth) + bits_below_one(shape, unit) + 3
