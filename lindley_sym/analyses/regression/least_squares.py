"""The least-squares fit, exactly, from the sums of products."""

from typing import NamedTuple

from flint import arb, arb_mat, fmpq, fmpq_mat

from lindley_sym.data.observations import CrossProducts
from lindley_sym.errors import InputError
from lindley_sym.tails.precision import working_precision

# Other columns that leave less than this share of one's variation determine it, but for the
# rounding of a column that was computed in double precision.
_ROUNDING = fmpq(1, 10**24)
_CONSTANT = "it is collinear with the intercept", "there is nothing to fit"


class Fit(NamedTuple):
    """The fit of the last column on the others, of which the first is the one that is tested.

    `precision` is that predictor's sum of squares once the others are fitted out of it.
    """

    scatter: list[list[fmpq]]
    coefficient: fmpq
    precision: fmpq
    residual: fmpq

    def unexplained(self, null: fmpq) -> tuple[fmpq, fmpq]:
        """1 − R² without and with that predictor, for the response less `null` times it."""
        scatter = self.scatter
        total = scatter[-1][-1] - 2 * null * scatter[0][-1] + null**2 * scatter[0][0]
        gain = self.precision * (self.coefficient - null) ** 2
        return (self.residual + gain) / total, self.residual / total


def least_squares(columns: CrossProducts) -> Fit:
    *predictors, response = columns.names
    count = len(predictors)
    if columns.size < count + 2:
        raise InputError(
            f"{columns.size:,} complete rows leave no degrees of freedom: an intercept and "
            f"{count:,} predictor{'s' * (count > 1)} need {count + 2:,}"
        )
    places = range(count + 1)
    rows = [[fmpq(*columns.scatter(i, j).as_integer_ratio()) for j in places] for i in places]
    for place, name in enumerate(columns.names):
        if not rows[place][place]:
            cause = _CONSTANT[place == count]
            raise InputError(f"{name!r} does not vary, so {cause}")
    among = fmpq_mat([row[:count] for row in rows[:count]])
    _require_independent(among, predictors)
    solved = among.solve(fmpq_mat([[rows[i][count], int(i == 0)] for i in range(count)]))
    residual = rows[count][count] - sum(solved[i, 0] * rows[i][count] for i in range(count))
    if residual < _ROUNDING * rows[count][count]:
        raise InputError(f"the predictors fit {response!r} exactly, and leave no error to test")
    return Fit(rows, solved[0, 0], 1 / solved[0, 1], residual)


def _require_independent(scatter: fmpq_mat, names: list[str]) -> None:
    """Name each predictor that the others determine, by its variance inflation factor."""
    places = range(len(names))
    with working_precision(512):
        scales = [arb(scatter[i, i]).sqrt() for i in places]
        # The tiny ridge lets a singular matrix be inverted too.
        ridged = [
            [scatter[i, j] / (scales[i] * scales[j]) + (i == j) * _ROUNDING**2 for j in places]
            for i in places
        ]
        inflation = arb_mat(ridged).inv()
        collinear = [repr(names[i]) for i in places if not inflation[i, i] * _ROUNDING < 1]
    if collinear:
        raise InputError(
            f"the predictors {', '.join(collinear)} are collinear, so their coefficients cannot be "
            "told apart: leave out one that the others determine"
        )
