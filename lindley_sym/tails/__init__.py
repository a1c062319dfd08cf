"""Normal, beta, gamma and Student tails with proved error bounds.

Numbers in are exact (`exact.read_number`), or closed formulas such as "sqrt(2)/2". Each function
returns an `mpmath.mpf` whose first `digits` significant digits are right, however small it is.
`enclose` returns the same value together with its proved error bound.
"""

from lindley_sym.tails.functions import (
    Enclosure,
    beta_cdf,
    beta_sf,
    enclose,
    gamma_cdf,
    gamma_sf,
    normal_cdf,
    normal_sf,
    student_cdf,
    student_sf,
)
from lindley_sym.tails.precision import format_digits

__all__ = [
    "Enclosure",
    "beta_cdf",
    "beta_sf",
    "enclose",
    "format_digits",
    "gamma_cdf",
    "gamma_sf",
    "normal_cdf",
    "normal_sf",
    "student_cdf",
    "student_sf",
]
