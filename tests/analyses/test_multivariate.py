import io
import json
import pickle
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import stats

from lindley_sym import compare
from lindley_sym.cli.main import main
from lindley_sym.errors import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
DOSES = pd.read_csv(EXAMPLES / "doses.csv")
SIGMA = [[4, 1.5, 1], [1.5, 5, -0.5], [1, -0.5, 3]]
STEPS = [[-1, 1, 0], [0, -1, 1]]
mp = mpmath.mp.clone()
mp.dps = 60
MEAN = mp.matrix([sum(mp.mpf(str(v)) for v in DOSES[name]) / len(DOSES) for name in DOSES])


def run(covariance=SIGMA, contrasts=STEPS, data=DOSES, **settings):
    return compare(
        "multivariate", data=data, covariance=covariance, contrasts=contrasts, **settings
    )


def below_zero(mean, covariance):
    rows = [mp.matrix(row) for row in STEPS]
    return [mp.ncdf(-(c.T * mean)[0] / mp.sqrt((c.T * covariance * c)[0])) for c in rows]


def close(found, expected):
    return all(abs(mp.mpf(a) / b - 1) < 1e-40 for a, b in zip(found, expected, strict=True))


def test_under_a_flat_prior_both_are_the_normal_tail():
    result = run(alternative="greater", digits=40)
    expected = below_zero(MEAN, mp.matrix(SIGMA) / len(DOSES))
    assert close([each.p_value for each in result.contrasts], expected)
    assert close([each.posterior_probability for each in result.contrasts], expected)
    assert close([result.p_value], [max(expected)])
    assert [each.parameter for each in result.contrasts] == ["medium − low", "high − medium"]
    assert result.contrasts[0].point_null is None


@pytest.mark.parametrize("given", [None, [[1, 0.5, 0], [0.5, 2, 0], [0, 0, 0.25]]])
def test_a_normal_prior_adds_its_precision(given):
    result = run(prior="normal(1, sqrt(2))", prior_covariance=given, alternative="less", digits=40)
    prior = (2 * mp.eye(3) if given is None else mp.matrix(given)) ** -1
    precision = len(DOSES) * mp.matrix(SIGMA) ** -1
    covariance = (prior + precision) ** -1
    mean = covariance * (precision * MEAN + prior * mp.ones(3, 1))
    found = [each.posterior_probability for each in result.contrasts]
    assert close(found, below_zero(-mean, covariance))
    assert result.contrasts[0].theorem == "mvn-limit"


def test_the_point_prior_is_the_one_that_the_prior_implies_for_the_contrast():
    first = run(prior="normal(5, 2)").contrasts[0]
    estimate, variance = float(MEAN[1] - MEAN[0]), 6 / len(DOSES)
    densities = stats.norm.pdf(estimate, 0, np.sqrt([variance, variance + 8]))
    assert float(first.point_null.bayes_factor_01) == pytest.approx(densities[0] / densities[1])


def test_the_two_sided_joint_test_needs_one_sign():
    agreeing = run(contrasts=[[0, 1, 0], [0, 0, 1]])
    assert agreeing.p_value == max(each.p_value for each in agreeing.contrasts) < 0.05
    assert agreeing.rejects
    assert not run(contrasts=[[0, 1, 0], [0, 0, 1]], level="1e-9").rejects
    opposed = run(contrasts=[[0, 1, 0], [0, 0, -1]])
    assert all(each.p_value < 0.05 for each in opposed.contrasts)
    assert (opposed.p_value, opposed.rejects) == (1, False)


def test_a_change_of_unit_changes_no_probability():
    data = {name: [Fraction(str(v)) * 1000 for v in DOSES[name]] for name in DOSES}
    before, after = run(), run(np.array(SIGMA) * 10**6, data=data)
    for name in ("p_value", "posterior_probability"):
        assert [c.to_json()[name] for c in after.contrasts] == [
            c.to_json()[name] for c in before.contrasts
        ]


@pytest.mark.parametrize(
    "covariance",
    [
        "4,1.5,1\n1.5,5,-0.5\n1,-0.5,3\n",
        "4 1.5 1\n1.5 5 -0.5\n1 -0.5 3\n",
        "4;1,5;1\n1,5;5;-0,5\n1;-0,5;3\n",
        "Known covariance\n\nx,y,z\n4,3/2,1\n1.5,5,-0.5\n1,-0.5,3\n",
        "High,Low,Medium\n3,1,-0.5\n1,4,1.5\n-0.5,1.5,5\n",
        ",low,medium,high\nhigh,1,-0.5,3\nlow,4,1.5,1\nmedium,1.5,5,-0.5\n",
        sp.Matrix(SIGMA),
        pd.DataFrame(SIGMA),
        np.array(SIGMA) + np.triu(np.spacing(SIGMA), 1),
    ],
)
def test_a_covariance_in_any_usual_form(covariance):
    covariance = io.StringIO(covariance) if isinstance(covariance, str) else covariance
    assert run(covariance, digits=12).to_json() == run(digits=12).to_json()


@pytest.mark.parametrize(
    "contrasts",
    ["-1,1,0\n", "-1\n1\n0\n", "medium,high,low\n1,0,-1\n", "step,-1,1,0\n", [-1, 1, 0]],
)
def test_a_contrast_in_any_usual_form(contrasts):
    contrasts = io.StringIO(contrasts) if isinstance(contrasts, str) else contrasts
    assert run(contrasts=contrasts).p_value == run().contrasts[0].p_value


def test_two_columns_of_whole_numbers_are_not_decimal_commas():
    result = run(io.StringIO("2,1\n1,2\n"), io.StringIO("1,-1\n0,1\n"), io.StringIO("3,1\n5,3\n"))
    assert [each["estimate"] for each in result.contrasts] == [2, 2]


def test_columns_are_chosen_by_name():
    labelled = DOSES.assign(subject="someone")[["subject", "high", "low", "medium"]]
    expected = run().p_value
    assert run(data=labelled, columns=list(DOSES)).p_value == expected
    named = [pd.DataFrame(matrix, columns=list(DOSES)) for matrix in (SIGMA, STEPS)]
    assert run(*named, data=labelled).p_value == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"covariance": [[1, 2, 0], [2, 1, 0], [0, 0, 1]]}, "not positive definite: for 'medium'"),
        ({"covariance": [[1, 1, 0], [1, 1, 0], [0, 0, 1]]}, "not positive definite"),
        ({"covariance": [[0, 1, 0], [1, 0, 0], [0, 0, 1]]}, "not positive definite: for 'low'"),
        ({"covariance": np.zeros((3, 3))}, "not positive definite"),
        ({"covariance": [[2, 1, 0], [0, 2, 0], [0, 0, 1]]}, r"not symmetric: entries \(1, 2\)"),
        ({"covariance": np.eye(2)}, "2 by 2, but the data have 3 variables"),
        ({"covariance": pd.DataFrame(SIGMA, columns=["low", "high", "top"])}, "not 'medium'"),
        ({"contrasts": [[1, -1]]}, "a contrast has length 2"),
        ({"contrasts": [[1, -1, 0], [0, 0, 0]]}, "contrast 2 is all zeros"),
        ({"columns": ["low", "top"]}, "no column 'top'"),
        ({"prior": "cauchy(0, 1)"}, "flat or normal"),
        ({"data": np.ones((2, 300))}, "limit of 200 variables"),
    ],
)
def test_bad_input_names_its_cause(settings, message):
    with pytest.raises(InputError, match=message):
        run(**settings)


def test_a_covariance_that_is_positive_definite_by_a_hair():
    near = 1 - Fraction(1, 10**80)
    result = run([[1, near], [near, 1]], [1, -1], [["1e-40", 0]], prior="normal(0, 1e-40)")
    (contrast,) = result.contrasts
    assert float(contrast.p_value) == pytest.approx(2 * stats.norm.sf(0.5**0.5), rel=1e-14)
    assert float(contrast.posterior_probability) == pytest.approx(2 * stats.norm.sf(0.5), rel=1e-14)


def test_the_command(capsys):
    files = {"data": "doses", "covariance": "doses-covariance", "contrasts": "doses-contrasts"}
    options = [f"--{option}={EXAMPLES / name}.csv" for option, name in files.items()]
    assert main(["compare", "multivariate", *options, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    z = np.diff(DOSES.mean()) / np.sqrt(5 / len(DOSES))
    found = [float(each["p_value"]) for each in printed["contrasts"]]
    assert found == pytest.approx(2 * stats.norm.sf(abs(z)))


@pytest.mark.parametrize(("level", "rejects"), [("1/2", True), ("1/2 - 10^-40", False)])
def test_a_p_value_equal_to_the_level_rejects(level, rejects):
    # The mean is at the null, so the one-sided p-value is exactly 1/2.
    settings = {"covariance": [[1]], "alternative": "greater", "level": level}
    assert compare("multivariate", data={"x": [-1, 1]}, **settings).rejects == rejects


def test_a_pickled_copy_shows_its_roots_and_its_working_as_they_were():
    result = run(prior="normal(0, 2)", digits=5)
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    assert copy.render(worked=True) == result.render(worked=True)
