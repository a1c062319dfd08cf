"""`derive` on samples, nuisance parameters and point nulls, with values from SciPy."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from lindley_sym import InputError, derive
from lindley_sym.cli.main import main

ROOT = Path(__file__).parents[3]
SHARED = ROOT.parent / "shared" / "models.json"
Y, W = np.array([5.1, 4.9, 6.2, 5.8, 6.0, 5.5]), np.array([4.2, 5.9, 3.1, 5.0, 6.4])
COUNTS = [3, 0, 4, 2, 6]

pytestmark = pytest.mark.slow


def sample(law, name="y", size="n"):
    return f"{name}[i] ~ {law} for i in 1..{size}"


# Each has its parameters, data, null, values, matching prior, and p-value.
EXACT = {
    "precision": (
        ["mu", "tau"], [sample("normal(mu, 1/sqrt(tau))")], "tau <= 2", {"y": Y}, "1/tau",
        stats.chi2.cdf(2 * 6 * Y.var(), 5),
    ),
    "end of a uniform": (
        ["c"], [sample("uniform(0, c)")], "c <= 7", {"y": Y}, "1/c", 1 - (Y.max() / 7) ** 6,
    ),
    "pareto minimum": (
        ["c"], [sample("pareto(2, c)")], "c >= 4", {"y": Y}, "1/c", 1 - (4 / Y.min()) ** 12,
    ),
    "lognormal": (
        ["mu"], [sample("lognormal(mu, 1)")], "mu <= 1", {"y": Y}, "1",
        stats.norm.sf(np.log(Y).mean(), 1, 1 / np.sqrt(6)),
    ),
    "two rates": (
        ["r1", "r2"], [sample("exponential(r1)"), sample("exponential(r2)", "w", "m")], "r1 <= r2",
        {"y": Y, "w": W}, "1/(r1*r2)", stats.f.cdf(Y.mean() / W.mean(), 12, 10),
    ),
    "pareto shape": (
        ["a"], [sample("pareto(a, 4)")], "a <= 2", {"y": Y}, "1/a",
        stats.gamma.cdf(np.log(Y / 4).sum(), 6, scale=1 / 2),
    ),
    "lower tail of counts": (
        ["r"], [sample("poisson(r)")], "r >= 4", {"y": COUNTS}, "1", stats.poisson.cdf(15, 20),
    ),
    "one count, from above": (
        ["p"], ["y ~ binomial(12, p)"], "p >= 1/2", {"y": 3}, "1/(1 - p)",
        stats.binom.cdf(3, 12, 0.5),
    ),
    "own density": (
        ["s"], [sample("density(y[i]*exp(-s*y[i]^2/2)*s, 0, oo)")], "s <= 0.05", {"y": Y}, "1/s",
        stats.chi2.cdf(0.05 * (Y**2).sum(), 12),
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", EXACT)
def test_the_matching_prior_is_found(name):
    parameters, data, null, at, matching, p_value = EXACT[name]
    assume = {"s": "positive"} if "s" in parameters else {}
    found = derive(parameters=parameters, data=data, null=null, assume=assume, at=at, timeout=300)
    assert (found.verdict, found.to_json()["matching_prior"]) == ("exact", matching), found.reason
    for side in (found.values.p_value, found.values.posterior_probability):
        assert float(side) == pytest.approx(p_value, rel=1e-10)


# The exact verdicts among them are shipped theorems, which have tests of their own.
REFERENCE = json.loads(SHARED.read_text()) if SHARED.exists() else []
UNSHIPPED = [case for case in REFERENCE if case["verdict"] != "exact" or "slope" in case["id"]]


@pytest.mark.parametrize("case", UNSHIPPED, ids=lambda case: case["id"])
def test_the_reference_models(case):
    found = derive(case["model"], at=case["at"], digits=22, timeout=300)
    assert found.verdict == case["verdict"], found.reason
    for name, value in found.values.numbers.items():
        assert float(value / type(value)(case[name])) == pytest.approx(1, rel=1e-14)


def test_vague_priors_flatten_through_every_integral():
    priors = ["mu ~ normal(0, s)", "sigma^2 ~ inverse-gamma(a, b)"]
    found = derive(ROOT / "examples" / "t-test.toml", prior=priors, null="sigma <= 2", timeout=300)
    assert (found.verdict, found.to_json()["limit"]) == ("limit", {"s": "oo", "a": "0", "b": "0"})


def test_a_near_miss_differs_by_the_right_amount():
    found = derive(parameters=["r"], data=[sample("exponential(r)")], prior=[], null="r <= 1")
    assert found.verdict == "differs"
    at = {x.name: float(value) for x, value in found.counterexample.point.items()}
    posterior = stats.gamma.cdf(1, at["n"] + 1, scale=1 / at["T"])
    assert float(found.counterexample.posterior_probability) == pytest.approx(posterior)


def test_a_sample_with_one_parameter_agrees_in_large_samples():
    model = {"parameters": ["r"], "data": [sample("poisson(r)")], "null": "r <= 2", "size": "n"}
    found = derive(model, prior=["r ~ gamma(2, 1)"], at={"y": [0, 0]}, timeout=300)
    assert found.verdict == "asymptotic"
    assert float(found.values.p_value) == 1
    assert float(found.values.posterior_probability) == pytest.approx(special.gammainc(2, 6))


def test_a_point_null_names_both_paradoxes():
    model = {"parameters": ["mu"], "data": [sample("normal(mu, 1)")], "null": "mu = 5"}
    found = derive(model, prior=["mu ~ normal(5, s)"], size="n", at={"y": Y, "s": 3}, timeout=300)
    assert (found.verdict, found.to_json()["limit"]) == ("paradox", {"n": "oo", "s": "oo"})
    null, spread = (stats.norm.pdf(Y.mean(), 5, np.sqrt(v + 1 / 6)) for v in (0, 9))
    assert float(found.values.bayes_factor_01) == pytest.approx(null / spread)
    # A prior that moves off also sends the factor to infinity, and that is no paradox.
    assert derive(model, prior=["mu ~ normal(m, 1)"], timeout=300).verdict == "derived"
    assert derive(model, prior=["mu ~ cauchy(5, 1)"], size="n", timeout=300).verdict == "paradox"
    with pytest.raises(InputError, match="proper prior on mu"):
        derive(model, timeout=300)


def test_the_command_reads_lists_and_columns(tmp_path, capsys):
    (table := tmp_path / "trial.csv").write_text("id,y\n1,5.1\n2,\n3,4.9\n4,6.2\n")
    expected = stats.ttest_1samp([5.1, 4.9, 6.2], 5, alternative="greater").pvalue
    command = ["derive", str(ROOT / "examples" / "t-test.toml"), "--json", "--timeout", "300"]
    for more in (["--at", "y=[5.1,4.9,6.2],mu0=5"], ["--data", str(table), "--at", "mu0=5"]):
        assert main([*command, *more]) == 0
        found = json.loads(capsys.readouterr().out)
        assert float(found["values"]["p_value"]) == pytest.approx(expected)
    assert (found["values"]["missing"], found["test"]) == (1, "Student's t-test")
    assert sorted(found["conditions"]) == ["S > 0", "n >= 2"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "prior", "null", "limit"),
    [
        # The variance a/b² grows as b falls, and vanishes with a.
        ("poisson(r)", "gamma(a, 1)", "r = 1", None),
        ("poisson(r)", "gamma(a, b)", "r = 1", {"b": "0"}),
        ("binomial(9, r)", "beta(a, 1)", "r = 1/2", None),
        ("normal(r, 1)", "cauchy(a, 1)", "r = 0", None),
    ],
)
def test_bartletts_paradox_needs_a_prior_that_widens(data, prior, null, limit):
    keys = {"data": [f"y ~ {data}"], "prior": [f"r ~ {prior}"], "conditions": ["y >= 1"]}
    found = derive(keys, parameters=["r"], null=null, timeout=300)
    assert found.verdict == ("paradox" if limit else "derived")
    assert (found.to_json()["limit"] or None) == limit


def test_the_summary_says_whose_density_it_is_and_rounds_the_statistics():
    model = {"parameters": ["s"], "data": [sample("weibull(2, s)")], "null": "s <= 1"}
    found = derive(model, at={"y": ["1/3", 1]}, timeout=300)
    assert [found.to_json()["posterior"][key] for key in ("variable", "kernel_of")] == ["s**2", "s"]
    words = " ".join(str(found).split())
    for phrase in ("the density of s is proportional", "T ≈ 1.11111", "Weibull observations"):
        assert phrase in words


def test_two_models_have_labels_of_their_own_and_a_substitution_is_spelled_out():
    rates = {"parameters": ["a", "b"], "data": ["x ~ poisson(a)", "y ~ poisson(b)"]}
    first, second = (derive(rates, null=null, timeout=300) for null in ("a <= b", "a <= 2*b"))
    labels = (
        re.findall(r"\\label\{(.*?)\}", f.render("latex", fragment=True)) for f in (first, second)
    )
    assert not set.intersection(*({x for x in each if "lemma" not in x} for each in labels))
    assert "Put ρ = a/b in place of a" in first.render()


def test_the_summary_prints_a_counterexample_a_cut_posterior_and_a_bayes_factor():
    model = {"parameters": ["p"], "data": ["y ~ binomial(4, p)"]}
    cut = " ".join(str(derive(model, prior=["p ~ uniform(0, 3/4)"], null="p <= 1/2")).split())
    assert "beta(y + 1, 5 − y), cut to (0, 3/4)" in cut
    assert "Certified to differ at y =" in cut
    point = derive(model, prior=["p ~ beta(1, 1)"], null="p = 1/2", at={"y": 2})
    assert re.search(r"Bayes factor for the null +1\.8750", str(point))
