"""Many decimals at once, from text or from the doubles that print as them."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from lindley_sym.data.arrays import Numbers

# No two decimals of this many digits round to the same double.
_SAFE_DIGITS = 15
# Fractions are whole numbers of 2^−56, which is finer than any double that is read through them.
_BITS = 56
_HALF = 2 ** (_BITS - 1)

# By a double's sign and exponent: the places at which its neighbours are 1 to 10 units away, a
# tenth of that power of ten, and the neighbours' distance in tens. Extreme doubles have zeros.
_PLACES, _SCALES, _SPACINGS = np.zeros(4096, int), np.zeros(4096), np.zeros(4096, np.int64)
for _bits in range(3, 74):
    _places, _rows = len(str(2**_bits)), [1075 - _bits, 2048 + 1075 - _bits]
    _PLACES[_rows], _SCALES[_rows] = _places, float(10 ** (_places - 1))
    _SPACINGS[_rows] = [sign * 10 ** (_places - 1) << _BITS >> _bits for sign in (1, -1)]


def written_decimals(words: Sequence[str]) -> Numbers:
    """Decimals such as -12.5 and 1e-05, which are known to be well formed."""
    are_safe = max(map(len, words)) <= _SAFE_DIGITS
    if are_safe and (short := _short_decimals(np.array(words, float))) is not None:
        return short
    digits, places = _digits_and_places(words)
    fits = max(map(abs, digits)) < 2**63
    return Numbers.of_decimals(np.array(digits, np.int64 if fits else object), places)


def _digits_and_places(words: Sequence[str]) -> tuple[list[int], np.ndarray]:
    figures, exponents = list(words), np.zeros(len(words), int)
    for row in [row for row, word in enumerate(words) if "e" in word]:
        figures[row], _, exponent = words[row].partition("e")
        exponents[row] = int(exponent)
    points = np.fromiter(map(str.find, figures, repeat(".")), int)
    places = np.where(points < 0, 0, np.fromiter(map(len, figures), int) - points - 1)
    return list(map(int, " ".join(figures).replace(".", "").split())), places - exponents


def printed_decimals(values: np.ndarray) -> Numbers:
    """Finite doubles as the decimals that `repr` prints, without printing each of them.

    Each is scaled by the power of ten that leaves neighbouring doubles between 1 and 10 apart. Its
    decimal is then the multiple of 10 that rounds to it, or else the nearest integer. Extreme
    values and ties are left to `repr`.
    """
    if _short_decimals(values[:8]) is not None and (short := _short_decimals(values)) is not None:
        return short
    pattern = values.view(np.int64)
    kind = pattern >> 52 & 4095
    places, spacing = _PLACES.take(kind), _SPACINGS.take(kind)
    # The scaled value is `rough` tens and `rest`. The products overflow, but not their difference.
    rough = (values * _SCALES.take(kind)).astype(np.int64)
    rest = (pattern & 2**52 - 1 | 2**52) * spacing - (rough << _BITS)
    past_a_ten = (rest + _HALF & 2 * _HALF - 1) - _HALF
    rest -= past_a_ten * (2 * np.abs(past_a_ten) < np.abs(spacing))
    units = 10 * rest + _HALF
    digits = 10 * rough + (units >> _BITS)
    rows = np.flatnonzero((units & 2 * _HALF - 1 == 0) | (spacing == 0))
    if len(rows := rows[values[rows] != 0]):
        digits[rows], places[rows] = _digits_and_places(list(map(repr, values[rows].tolist())))
    return Numbers.of_decimals(digits, places)


def _short_decimals(values: np.ndarray) -> Numbers | None:
    """Measurements that span 12 digits or fewer, or None if there are other values."""
    places = 12 - len(str(int(np.abs(values).max())))
    if places < 0:
        return None
    scaled = np.rint(values * 10.0**places)
    if not np.array_equal(scaled / 10.0**places, values):
        return None
    return Numbers.of_integers(scaled.astype(np.int64), 10**places)
