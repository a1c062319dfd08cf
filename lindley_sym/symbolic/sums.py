"""Sums."""

from flint import fmpq

from lindley_sym.errors import Undecided
from lindley_sym.symbolic.arithmetic import ZERO, add, is_infinite, whole
from lindley_sym.symbolic.program import Curve


def total(body, low, high, *others):
    if is_infinite(low) or is_infinite(high):
        raise Undecided("infinite sums are not bounded yet")
    term, result = Curve(body, others), ZERO
    for k in range(whole(low, "an end"), whole(high, "an end") + 1):
        result = add(result, term(fmpq(k)))
    return result
