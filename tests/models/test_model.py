"""What a `Model` answers, against SciPy and against results worked by hand."""

import dataclasses
import math
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

from lindley_sym import InputError, Model, Undecided, lambdify

T_TEST = Path(__file__).parents[2] / "examples" / "t-test.toml"
Y = np.array([5.1, 4.9, 6.2, 5.8, 6.0, 5.5])
POSTERIOR_OF_MEAN = stats.t(5, Y.mean(), stats.sem(Y))


def close(value, expected):
    return float(value) == pytest.approx(expected, rel=1e-9)


@pytest.fixture(scope="module")
def normal():
    return Model.read(T_TEST)


@pytest.fixture(scope="module")
def coin():
    return Model(parameters=["p"], data=["y ~ binomial(n, p)"], prior=["p ~ beta(a, b)"])


def test_a_likelihood_and_a_prior_give_a_limit_and_its_digits():
    n, y = sp.symbols("n y", integer=True, positive=True)
    theta, theta0, a = sp.symbols("theta theta0 a", positive=True)
    model = Model(
        likelihood=theta**y * (1 - theta) ** (n - y),
        prior=theta ** (a - 1),
        parameters={theta: (0, 1)},
        conditions=[y <= n, theta0 < 1],
    )
    vague = model.probability(theta <= theta0).limit(a, 0)
    assert vague.expr.free_symbols == {theta0, y, n}
    assert r"\lim" in vague.proof.render("latex")
    assert abs(lambdify([theta0, y, n], vague, digits=50)(0.5, 9, 12) - 299 / 4096) < 1e-50
    with pytest.raises(dataclasses.FrozenInstanceError):
        vague.formula = 1


@pytest.mark.slow
def test_a_nuisance_parameter_is_integrated_out(normal):
    mean, spread = normal.posterior("mu"), normal.posterior("sigma")
    assert (mean.family.family, str(mean.family.df)) == ("student", "n - 1")
    assert close(mean.evaluate({"y": Y, "mu": 5.3}), POSTERIOR_OF_MEAN.pdf(5.3))
    variance = stats.invgamma(2.5, scale=Y.var() * 3)
    assert close(spread.evaluate({"y": Y, "sigma": 0.5}), variance.pdf(0.25))
    assert close(normal.probability("sigma^2 >= 0.3").evaluate({"y": Y}), variance.sf(0.3))


@pytest.mark.slow
def test_a_result_is_the_same_from_lists_from_statistics_and_lambdified(normal):
    below = normal.probability("mu <= 5")
    assert close(below.evaluate({"y": Y}), POSTERIOR_OF_MEAN.cdf(5))
    summary = {"n": 6, "ybar": "67/12", "S": "157/120"}
    assert below.evaluate(summary, 40) == below.evaluate({"y": Y}, 40)
    assert close(lambdify(["y", "n"], below)(Y, 6), POSTERIOR_OF_MEAN.cdf(5))
    expected = stats.ttest_1samp(Y, 6, alternative="less").pvalue
    assert close(normal.p_value("mu >= 6").evaluate({"y": Y}), expected)


@pytest.mark.slow
def test_the_probability_of_an_interval(normal):
    between = normal.probability("a < mu < b")
    expected = POSTERIOR_OF_MEAN.cdf(6) - POSTERIOR_OF_MEAN.cdf(5)
    assert close(between.evaluate({"y": Y, "a": 5, "b": 6}), expected)
    far = POSTERIOR_OF_MEAN.sf(1e6) - POSTERIOR_OF_MEAN.sf(2e6)
    assert float(between.evaluate({"y": Y, "a": 10**6, "b": 2 * 10**6})) / far == pytest.approx(1)
    with pytest.raises(InputError, match="a < b"):
        between.evaluate({"y": Y, "a": 6, "b": 5})


@pytest.mark.slow
def test_an_interval_for_a_ratio_or_without_a_closed_form():
    data = ["x ~ poisson(a)", "y ~ poisson(b)"]
    alike = Model(parameters=["a", "b"], data=data).probability("b < a < 2*b")
    ratio = stats.betaprime(8, 10)
    assert close(alike.evaluate({"x": 7, "y": 9}), ratio.cdf(2) - ratio.cdf(1))
    small = Model(parameters=["a"], data=data[:1]).probability("0 < a < 2")
    assert close(small.evaluate({"x": 7}), stats.gamma.cdf(2, 8))

    def mass(low, high):
        return integrate.quad(lambda m: stats.cauchy.pdf(2 - m) * stats.norm.pdf(m), low, high)[0]

    model = Model(parameters=["m"], data=["y ~ cauchy(m, 1)"], prior=["m ~ normal(0, s)"])
    m = sp.Symbol("m", real=True)
    unit = model.probability((m > 0) & (m < 1))
    assert close(unit.evaluate({"y": 2, "s": 1}), mass(0, 1) / mass(-30, 30))
    assert close(unit.limit("s", "oo").evaluate({"y": 2}), (math.atan(2) - math.atan(1)) / math.pi)


def test_a_prior_gives_its_range_to_a_density_that_needs_it():
    data = ["y[i] ~ mass(p*(1 - p)^y[i], 0, oo) for i in 1..n"]
    model = Model(parameters=["p"], data=data, prior=["p ~ beta(1, 1)"])
    assert close(model.probability("p > 0.3").evaluate({"y": [3, 0]}), stats.beta.sf(0.3, 3, 4))


def test_a_posterior_that_starts_at_the_larger_of_two_values():
    data = ["y[i] ~ uniform(0, c) for i in 1..n"]
    below = Model(parameters=["c"], data=data, prior=["c ~ pareto(2, k)"]).probability("c <= 8")
    for k in (1, 7):
        assert close(below.evaluate({"y": Y, "k": k}), stats.pareto.cdf(8, 8, scale=max(k, 6.2)))


@pytest.mark.slow
def test_a_total_whose_closed_form_has_no_evident_sign():
    below = Model(parameters=["m"], data=["y ~ normal(sqrt(m), 1)"]).probability("m <= 4")
    part, whole = (integrate.quad(lambda u: u * stats.norm.pdf(1 - u), 0, b)[0] for b in (2, 30))
    assert close(below.evaluate({"y": 1}), part / whole)


@pytest.mark.slow
def test_a_covariate_has_a_new_value_in_a_prediction():
    data, x = ["y[i] ~ normal(b*x[i], 1) for i in 1..n"], np.arange(6)
    model = Model(parameters=["b"], data=data, assume={"x": "real"})
    new = stats.norm(2 * (x @ Y) / (x @ x), math.sqrt(1 + 4 / (x @ x)))
    assert close(model.predictive().evaluate({"y": Y, "x": x, "x_new": 2, "y_new": 1}), new.pdf(1))
    assert close(model.fisher_information().evaluate({"x": x}), x @ x)


@pytest.mark.slow
def test_a_mean_is_given_only_where_it_exists(normal):
    mean = normal.expectation("mu")
    assert close(mean.evaluate({"y": Y}), Y.mean())
    with pytest.raises(InputError, match="n >= 3"):
        mean.evaluate({"y": [1, 2]})
    with pytest.raises(InputError, match="S > 0"):
        mean.evaluate({"y": [1, 1, 1]})


@pytest.mark.slow
def test_prediction(normal, coin):
    new = stats.t(5, Y.mean(), Y.std(ddof=1) * math.sqrt(7 / 6))
    predicted = normal.predictive()
    assert predicted.family.family == "student"
    assert close(predicted.evaluate({"y": Y, "y_new": 6}), new.pdf(6))
    at = {"y": 9, "n": 12, "a": 2, "b": 3, "y_new": 4}
    assert close(coin.predictive().evaluate(at), stats.betabinom.pmf(4, 12, 11, 6))


def test_evidence(coin):
    at = {"y": 9, "n": 12, "a": 2, "b": 3}
    marginal = stats.betabinom.pmf(9, 12, 2, 3)
    assert close(coin.marginal_likelihood().evaluate(at), marginal)
    factor = coin.bayes_factor_01("p = 1/2")
    assert close(factor.evaluate(at), stats.binom.pmf(9, 12, 0.5) / marginal)
    assert factor.limit("a", 0).expr is sp.oo


@pytest.mark.parametrize("prior", ["p*(1 - p)^2", "p ~ density(7*p*(1 - p)^2, 0, 1)"])
def test_a_prior_is_normalised_for_a_bayes_factor(prior):
    model = Model(parameters=["p"], data=["y ~ binomial(12, p)"], prior=[prior], null="p = 1/2")
    expected = stats.binom.pmf(9, 12, 0.5) / stats.betabinom.pmf(9, 12, 2, 3)
    assert close(model.bayes_factor_01().evaluate({"y": 9}), expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    "prior", [["exp(-(a - b)^2/2 - b^2/2)"], ["b ~ normal(0, 1)", "a ~ normal(b, 1)"]]
)
def test_a_joint_prior_is_normalised_as_a_whole(prior):
    model = Model(parameters=["a", "b"], data=["y ~ normal(a, 1)"], prior=prior)
    assert close(model.marginal_likelihood().evaluate({"y": 1}), stats.norm.pdf(1, 0, math.sqrt(3)))


@pytest.mark.slow
def test_a_prior_that_is_cut_to_the_range_is_normalised():
    model = Model(parameters=["r"], data=["y ~ poisson(r)"], prior=["r ~ normal(1, 2)"])
    prior = stats.truncnorm(-0.5, np.inf, 1, 2)
    expected = integrate.quad(lambda r: stats.poisson.pmf(3, r) * prior.pdf(r), 0, 60)[0]
    assert close(model.marginal_likelihood().evaluate({"y": 3}), expected)


@pytest.mark.slow
def test_information_and_jeffreys_prior(normal, coin):
    assert close(coin.fisher_information().evaluate({"n": 10, "p": 0.2}), 10 / 0.16)
    assert normal.fisher_information().evaluate({"n": 6, "sigma": 2}).tolist() == [[1.5, 0], [0, 3]]
    assert close(normal.jeffreys_prior().evaluate({"n": 6, "sigma": 2}), math.sqrt(4.5))


@pytest.mark.slow
def test_a_posterior_with_no_closed_form_still_evaluates():
    model = Model(parameters=["m"], data=["y[i] ~ cauchy(m, 1) for i in 1..n"])

    def mass(high):
        return integrate.quad(lambda m: stats.cauchy.pdf(Y, m).prod(), -200, high, points=[4])[0]

    below = model.probability("m <= 5")
    assert below.expr.has(sp.Integral)
    assert float(below.evaluate({"y": Y})) == pytest.approx(mass(5) / mass(200), rel=1e-6)


@pytest.mark.slow
def test_a_prior_on_the_variance_is_integrated_out_in_closed_form():
    model = Model.read(T_TEST, prior=["mu ~ normal(0, 10)", "sigma^2 ~ inverse-gamma(a, b)"])
    assert len(model.probability().expr.atoms(sp.Integral)) == 2


@pytest.mark.slow
def test_a_limit_with_no_closed_form_is_by_domination():
    model = Model(parameters=["m"], data=["x ~ cauchy(m, 1)"], prior=["m ~ normal(0, s)"])
    flat = model.probability("m <= 0").limit("s", "oo")
    assert close(flat.evaluate({"x": 2}), stats.cauchy.sf(2))


def test_a_limit_gains_the_condition_that_it_needs(coin):
    vague = coin.probability("p <= 1/2").limit("a", 0).limit("b", 1)
    assert close(vague.evaluate({"y": 9, "n": 12}), stats.binom.sf(8, 12, 0.5))
    with pytest.raises(InputError, match="y >= 1"):
        vague.evaluate({"y": 0, "n": 12})
    with pytest.raises(InputError, match="cannot tend to -1"):
        coin.probability("p <= 1/2").limit("a", -1)


@pytest.mark.slow
def test_sympy_stats_variables_keep_their_own_conventions():
    from sympy import stats as random

    rate = random.Gamma("r", 2, 3)
    counts = Model(data=random.Poisson("y", rate), prior=rate)
    assert close(counts.expectation().evaluate({"y": 4}), 6 / (1 + 1 / 3))
    p = sp.Symbol("p", positive=True)
    waiting = Model(data=random.NegativeBinomial("y", 3, p), prior=random.Beta(p, 1, 1))
    assert close(waiting.probability("p <= 0.3").evaluate({"y": 5}), special.betainc(4, 6, 0.3))


def test_a_result_prints_itself(coin):
    mean = coin.expectation()
    assert "(y + a)/(n + a + b)" in str(mean)
    assert sp.latex(mean) == mean.latex
    assert "<math" in mean._repr_html_()


def test_questions_that_have_no_answer(normal):
    with pytest.raises(InputError, match="name the parameter: mu, sigma"):
        normal.posterior()
    with pytest.raises(InputError, match="lower end is not shown to be below"):
        normal.probability("5 < mu < 2")
    with pytest.raises(InputError, match="bound one parameter"):
        normal.probability("2 < mu > 1")
    with pytest.raises(InputError, match="with one formula"):
        normal.p_value("2 < mu < 5")
    with pytest.raises(InputError, match="proper prior on mu"):
        normal.bayes_factor_01("mu = 0")
    with pytest.raises(InputError, match="not shown to be inside the range of sigma"):
        normal.probability("sigma <= -1")
    with pytest.raises(Undecided, match="no sufficient statistics"):
        Model(parameters=["m"], data=["y[i] ~ cauchy(m, 1) for i in 1..n"]).p_value("m <= 0")


@pytest.mark.slow
def test_a_cut_prior_that_holds_the_tested_parameter_is_normalised_on_each_side():
    model = Model(
        parameters=["b", "a"],
        data=["x ~ poisson(a)", "y ~ poisson(b)"],
        prior=["b ~ gamma(2, 1)", "a ~ exponential(b)"],
        assume={"a": "(0, 1)"},
    )

    def average(weight):
        def likelihood(a, b):
            return a * b * math.exp(-a - b)

        return weight(likelihood) / weight(lambda a, b: 1)

    null = average(lambda f: integrate.quad(lambda a: f(a, 1) * math.exp(-a), 0, 1)[0])
    alternative = average(
        lambda f: integrate.dblquad(
            lambda a, b: f(a, b) * b**2 * math.exp(-b - a * b), 0, 60, 0, 1
        )[0]
    )
    found = model.bayes_factor_01("b = 1").evaluate({"x": 1, "y": 1}, 8)
    assert float(found) == pytest.approx(null / alternative)


@pytest.mark.slow
def test_every_question_has_the_matching_prior():
    data = ["y[i] ~ exponential(r) for i in 1..n"]
    waiting = Model(parameters=["r"], data=data, null="r <= 1")
    assert close(waiting.marginal_likelihood().evaluate({"y": Y}), 120 / Y.sum() ** 6)
    location = Model(parameters=["m"], data=["y ~ cauchy(m, 2)"], null="m <= 0")
    assert close(location.probability().evaluate({"y": 3}), stats.cauchy.sf(1.5))


@pytest.mark.slow
def test_a_mean_must_converge_absolutely(normal):
    product = normal.expectation("mu*sigma")
    spread = math.sqrt(Y.var() * 3) * special.gamma(2) / special.gamma(2.5)
    assert close(product.evaluate({"y": Y}), Y.mean() * spread)
    # Here the mean of μ given σ cancels what would be infinite.
    with pytest.raises(InputError, match="n >= 4"):
        product.evaluate({"y": Y[:3]})


@pytest.mark.slow
def test_a_mean_of_two_signed_parameters_needs_each_to_have_one():
    model = Model(
        parameters=["a", "b"],
        data=["y ~ cauchy(b, 1)"],
        prior=["a ~ normal(0, sqrt(1 + b^2))"],
    )
    with pytest.raises((InputError, Undecided)):
        model.expectation("a*b").evaluate({"y": 1}, 5)
    two = Model(parameters=["a", "b"], data=["x ~ normal(a, 1)", "y ~ normal(b, 2)"])
    assert close(two.expectation("a*b - b").evaluate({"x": 3, "y": 5}), 10)
