"""What a model's keys mean, and the message for each way of getting them wrong."""

import math
from statistics import NormalDist

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from lindley_sym import InputError, Model

SAMPLE = {
    "parameters": ["mu", "sigma"],
    "data": ["y[i] ~ normal(mu, sigma) for i in 1..n"],
    "prior": ["1/sigma"],
}


@pytest.mark.parametrize(
    ("data", "prior", "assume", "ends"),
    [
        ("y ~ normal(a, 1)", [], {}, (-sp.oo, sp.oo)),
        ("y ~ normal(0, 1/sqrt(a))", [], {}, (0, sp.oo)),
        ("y ~ binomial(n, 2*a)", [], {}, (0, sp.S.Half)),
        ("y ~ bernoulli((1 + a)/2)", [], {}, (-1, 1)),
        ("y ~ normal(0, sqrt(1 - a^2))", [], {}, (-1, 1)),
        ("y ~ normal(log(a), 1)", [], {}, (0, sp.oo)),
        ("y ~ normal(sqrt(a - 3), 1)", [], {}, (3, sp.oo)),
        ("y ~ normal(1/a, 1)", ["a ~ gamma(2, 1)"], {}, (0, sp.oo)),
        ("y ~ bernoulli(a/(1 + a))", [], {}, (0, sp.oo)),
        ("y ~ poisson(exp(a))", [], {}, (-sp.oo, sp.oo)),
        ("y ~ poisson(a)", ["a ~ uniform(1, 3)"], {}, (1, 3)),
        ("y ~ poisson(a)", ["log(a) ~ normal(0, 1)"], {}, (0, sp.oo)),
        ("y ~ normal(a, 1)", [], {"a": "(2, oo)"}, (2, sp.oo)),
    ],
)
def test_a_range_is_all_that_the_distributions_allow(data, prior, assume, ends):
    model = Model(parameters=["a"], data=[data], prior=prior, assume=assume)
    assert list(model.specification.parameters.values()) == [ends]


@pytest.mark.parametrize(
    ("data", "prior", "ends"),
    [
        (["y ~ poisson(a*b)", "x ~ poisson(a)"], [], (0, sp.oo)),
        (["y ~ poisson(a*b)"], ["a ~ gamma(2, 1)"], (0, sp.oo)),
        (["y ~ poisson(a*b)"], ["a ~ uniform(-2, -1)", "b ~ uniform(-2, -1)"], (-2, -1)),
    ],
)
def test_another_statement_settles_the_signs_in_a_product(data, prior, ends):
    model = Model(parameters=["a", "b"], data=data, prior=prior)
    assert list(model.specification.parameters.values()) == [ends, ends]


def test_an_exact_fit_meets_the_condition_on_its_sum_of_squares():
    data = ["y[i] ~ normal(a*log(x[i]), 1) for i in 1..n"]
    below = Model(parameters=["a"], data=data, assume={"x": "positive"}).probability("a < 1")
    expected = NormalDist().cdf(math.log(2) - 1)
    assert float(below.evaluate({"y": [1], "x": [2]})) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": ["y[i] ~ normall(mu, sigma) for i in 1..n"]}, "data: .*did you mean 'normal'"),
        ({"data": ["y[i] ~ normal(mu) for i in 1..n"]}, r"write normal\(mean, sd\)"),
        ({"data": ["y ~ normal(mu, sigma) for i in 1..n"]}, r"write a sample as y\[i\]"),
        ({"data": ["y ~ normal(mu, 1)"]}, "the data cannot identify sigma"),
        ({"data": ["y ~ normal(mu*k, sigma)"]}, "the variable k is not declared"),
        ({"data": ["y ~ normal(mu, sigma)", "w ~ normal(y, 1)"]}, "w must be independent of y"),
        ({"data": ["y ~ normal(mu, sigma)"] * 2}, "the name y is used twice"),
        ({"data": ["y ~ normal(mu, sigma)"] * 21}, "the limit is 20"),
        ({"data": ["y[i] ~ normal(y[i - 1], sigma) for i in 1..n"]}, "data: "),
        ({"data": ["y ~ uniform(mu, sigma)"]}, "data: the distribution needs"),
        ({"data": ["y ~ poisson(mu + sigma)"]}, "data: the distribution needs"),
        ({"data": ["y ~ normal(mu, 4 - sigma^2)"]}, "data: the distribution needs"),
        ({"data": ["y ~ normal(1/mu, sigma)"]}, "needs 1/mu to have a value"),
        # These hold on two intervals, and neither is to be chosen in silence.
        ({"data": ["y ~ normal(mu, 2 + 1/sigma)"]}, "data: the distribution needs"),
        ({"data": ["y ~ normal(log(mu^2 - 1), sigma)"]}, "data: the distribution needs"),
        ({"data": ["y ~ poisson(mu*sigma)"], "prior": []}, "data: the distribution needs"),
        ({"data": ["y ~ normal(sqrt(mu*sigma), 1)"], "prior": []}, "data: the distribution needs"),
        (
            {
                "data": ["y[i] ~ normal(mu, x[i]*(2 + 1/sigma)) for i in 1..n"],
                "assume": {"x": "positive"},
            },
            "data: the distribution needs",
        ),
        ({"likelihood": "exp(-mu^2/sigma)"}, "either data"),
        ({"prior": ["mu ~ normal(y, 1)"]}, "prior: this cannot depend on the data"),
        ({"prior": ["mu ~ poisson(1)"]}, "distribution of counts"),
        ({"prior": ["normal(0, 1)"]}, "say which parameter"),
        ({"prior": ["mu^2 ~ gamma(1, 1)"]}, "prior: "),
        ({"prior": ["mu ~ normal(0, sigma)", "sigma ~ gamma(1, exp(mu))"]}, "on one another"),
        ({"null": "mu"}, "null: a condition is a relation"),
        ({"null": "n <= 3"}, "null: this is not about a parameter"),
        ({"null": "mu^2 <= 1"}, "could not be solved for mu"),
        ({"size": "mu"}, "size: "),
        ({"assume": {"mu": "integer"}}, "must be continuous"),
        ({"parameters": ["mu", "mu"]}, "given twice"),
        ({"paramters": ["mu"]}, "did you mean 'parameters'"),
    ],
)
def test_bad_keys_are_refused_by_name(changes, message):
    with pytest.raises(InputError, match=message):
        Model(SAMPLE | changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": ["y ~ normal(mu, sigma)"]}, "the posterior is improper"),
        ({"data": ["y ~ normal(mu + sigma, 1)"], "prior": []}, "the data cannot identify"),
        ({"prior": ["-1/sigma"]}, "prior: this is negative"),
        ({"data": ["y ~ density(exp(-(y - mu)^2/sigma^2), -oo, oo)"]}, "not to 1"),
    ],
)
def test_a_model_with_no_posterior_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        Model(SAMPLE | changes).posterior("mu")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"y": [1, 2], "t": [1, 2, 3]}, "lengths are unequal"),
        ({"y": [1, 2], "t": [1, 2], "n": 3}, "y has 2 values, but n is 3"),
        ({"y": [1, 2.5], "t": [1, 2]}, r"is an integer, which fails at y\[2\] = 2.5"),
        ({"y": [1, 2], "t": [1, 0]}, r"t\[i\] > 0, which fails at t\[2\] = 0"),
        ({"y": [1, "x"], "t": [1, 2]}, "must be a finite number"),
        ({"y": [], "t": []}, "n >= 1"),
        ({"y": [1, 2]}, "no value is given for t$"),
        ({"y": 3, "t": [1]}, "y must be a list"),
        ({"y": [1], "t": [1], "T": 4}, "worked out from the data"),
    ],
)
def test_impossible_data_are_refused(exposures, values, message):
    with pytest.raises(InputError, match=message):
        exposures.evaluate(values)


@pytest.fixture(scope="module")
def exposures():
    data = ["y[i] ~ poisson(r*t[i]) for i in 1..n"]
    return Model(parameters=["r"], data=data, assume={"t": "positive"}).probability("r <= 1")


atoms = st.sampled_from(["mu", "sigma", "y", "y[i]", "x[i]", "n", "i", "0", "1", "-1", "oo", ""])
formulas = atoms | st.builds(
    str.format, st.sampled_from(["{}/{}", "{}^{}", "log({}) - {}", "sqrt({}*{})"]), atoms, atoms
)
statements = st.builds(
    "{} ~ {}({}){}".format,
    formulas,
    st.sampled_from(["normal", "uniform", "binomial", "pareto", "poisson", "density", "mass"]),
    st.lists(formulas, max_size=3).map(", ".join),
    st.sampled_from(["", " for i in 1..n", " for i in 1..0", " for n in 1..n", " for i in 1..1/2"]),
)
values = statements | formulas | st.lists(statements | formulas, max_size=2) | st.integers()
keys = st.sampled_from([*SAMPLE, "prior", "data", "null", "size", "likelihood", "conditions"])


@pytest.mark.slow
@settings(max_examples=400)
@given(changes=st.dictionaries(keys, values, min_size=1, max_size=2))
def test_any_keys_are_a_model_or_one_line(changes):
    try:
        model = Model(SAMPLE | {"assume": {"x": "real"}} | changes)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert model.specification.parameters
