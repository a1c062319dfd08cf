"""`compare` prints the values of the expressions that the theorems are about."""

import mpmath
import pytest

from lindley_sym import compare, lambdify, prove

COIN = {"successes": 9, "trials": 12, "null": "3/10", "prior": "beta(2,1/2)"}
ESTIMATE = {"estimate": "1.3", "se": "0.6", "null": "0.2", "prior": "normal(-1,2)"}
TOTAL = {"total": 17, "size": 5, "null": 2}
SHAPES = {"a": 2, "b": "1/2"}
AT_COIN = {"y": 9, "n": 12, "theta0": "3/10"} | SHAPES
AT_ESTIMATE = {"x": "1.3", "sigma": "0.6", "theta0": "0.2", "mu0": -1, "sigma0": 2}
AT_TOTAL = {"y": 17, "n": 5, "theta0": 2} | SHAPES


def agree(number, id, result, at):
    proved = lambdify(" ".join(at), prove(id).results[result], digits=40)(*at.values())
    return abs(mpmath.fsub(number, proved, exact=True)) < abs(proved) * mpmath.mpf("1e-38")


@pytest.mark.parametrize(
    ("model", "inputs", "id", "result", "at"),
    [
        ("binomial", COIN, "beta-posterior", 0, AT_COIN),
        ("normal", ESTIMATE, "normal-posterior", 1, AT_ESTIMATE),
        ("poisson", TOTAL | {"prior": "gamma(2,1/2)"}, "poisson-posterior", 1, AT_TOTAL),
        (
            "exponential",
            TOTAL | {"prior": "inverse-gamma(2,1/2)"},
            "exponential-posterior",
            1,
            AT_TOTAL,
        ),
    ],
)
def test_posterior_probabilities(model, inputs, id, result, at):
    found = compare(model, alternative="greater", digits=40, **inputs)
    assert agree(found.posterior_probability, id, result, at)
    assert not agree(found.p_value, id, result, at)


@pytest.mark.parametrize(
    ("model", "inputs", "result", "at"),
    [("normal", ESTIMATE, 0, AT_ESTIMATE), ("binomial", COIN, 2, AT_COIN)],
)
def test_point_nulls(model, inputs, result, at):
    found = compare(model, point_mass="1/5", digits=40, **inputs).point_null
    assert agree(found.posterior_probability, "point-null-posterior", result, at | {"rho": "1/5"})
