"""The models of `compare` and their inputs. Describing one does not load it, nor SymPy."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from lindley_sym.data.options import DATA, ESTIMATE, ONE_SAMPLE, TWO_MEANS, TWO_SAMPLES, Option

# What every model takes, besides its own inputs.
SETTINGS = {
    "prior": Option(
        "PRIOR",
        "flat, beta(a,b), normal(mean,sd), uniform(low,high), gamma(shape,rate), "
        "inverse-gamma(shape,scale) or cauchy(location,scale). A zero gives the improper limit.",
    ),
    "alternative": Option("two-sided|greater|less", "Where θ may lie. By default, two-sided."),
    "point_prior": Option("PRIOR", "The alternative's prior against the point null, or point(X)."),
    "point_mass": Option("X", "The prior probability of the point null. By default, 1/2."),
    "interval": Option("LOW HIGH", "An interval null in place of the point."),
    "two_sided": Option(
        "doubled|likelihood",
        "For an exact test of counts: twice the smaller tail (the default), or the outcomes no "
        "more likely than that observed, as in R and SciPy.",
    ),
    "confidence": Option("X", "The level of both intervals. By default, 0.95."),
}
_NULL = Option("X", "The value of θ under the null hypothesis.")
_SUCCESSES = Option("N", "The number of successes.")
_TWO_TESTS = Option("exact|score", "The test. By default, exact.")
_THREE_TESTS = _TWO_TESTS._replace(form="exact|score|wald")
_TABLE = DATA._replace(required=True)
_RESPONSE = Option("NAME", "The column of outcomes.", required=True)


class Entry:
    """The `module` has a function of the model's name, which takes those `options` that are given.

    It gives a `Sample`, unless it takes the `settings` too, and does the whole comparison itself.
    """

    def __init__(self, module: str, help: str, example: str, **options: Option) -> None:
        self.module, self.help, self.example = module, help, example
        self.options = options | {"null": _NULL}


MODELS = {
    "binomial": Entry(
        "rates.binomial",
        "Successes in a fixed number of trials. θ is the chance of a success. The null is 1/2 and "
        "the prior beta(1, 1) by default. Raw data are 0 or 1, yes or no, or true or false.",
        "--successes 28298 --trials 56099 --alternative greater",
        successes=_SUCCESSES,
        trials=Option("N", "The number of trials."),
        method=_THREE_TESTS,
        **ONE_SAMPLE,
    ),
    "negative-binomial": Entry(
        "rates.binomial",
        "Successes, when sampling stops at a set number of failures. θ is the chance of a success. "
        "The null is 1/2 and the prior beta(1, 1) by default.",
        '--successes 9 --failures 3 --prior "beta(0,0)"',
        successes=_SUCCESSES,
        failures=Option("N", "The number of failures."),
        method=Option("exact", "The only test."),
        **ONE_SAMPLE,
    ),
    "normal": Entry(
        "normal",
        "A normal estimate, or the mean of a normal sample. Raw data get Student's t-test, unless "
        "--sd is given. The null is 0 and the prior flat by default. The point-null analysis needs "
        "--point-prior.",
        '--estimate 1.7 --se 0.64 --point-prior "normal(0,100)"',
        **ESTIMATE,
        **ONE_SAMPLE,
        sd=Option("X", "The known standard deviation of the raw data."),
    ),
    "two-means": Entry(
        "two_means",
        "The difference between two means. θ is the first mean minus the second. By default the "
        "null is 0, the prior is flat, and the point prior is cauchy(0, sqrt(2)/2) on the effect "
        "size.",
        "--means 128.2 126.5 --sds 17.5 20.1 --sizes 1623 1911",
        **TWO_MEANS,
    ),
    "two-proportions": Entry(
        "two_proportions.analysis",
        "The difference between two proportions. θ is the first proportion minus the second. By "
        "default the null is 0, the test is Fisher's, and each proportion has the prior "
        "beta(1, 1). Any other null gets the score test, and a prior that is not a beta is on θ. "
        "The method wald treats θ's estimate as normal, as Yin and Shi do.",
        "--successes 81 298 --trials 744 3055",
        successes=Option("A B", "The two groups' successes."),
        trials=Option("A B", "Their trials."),
        method=_THREE_TESTS,
        **TWO_SAMPLES,
    ),
    "exponential": Entry(
        "rates.exponential",
        "Waiting times. θ is the mean time, and --null is required. By default the prior is "
        "inverse-gamma(0, 0), and the point prior inverse-gamma(2, null).",
        "--total 1011.5 --size 300 --null 3",
        total=Option("X", "The sum of the waiting times.", rounded=True),
        size=Option("N", "Their number."),
        method=_TWO_TESTS,
        **ONE_SAMPLE,
    ),
    "poisson": Entry(
        "rates.poisson",
        "Counts of events. θ is the mean of one count, and --null is required. By default the "
        "prior is gamma(1/2, 0), and the point prior gamma(1, 1/null).",
        "--total 960 --size 300 --null 3",
        total=Option("N", "The number of events in all."),
        size=Option("N", "The number of observations, or the exposure."),
        method=_TWO_TESTS,
        **ONE_SAMPLE,
    ),
    "t": Entry(
        "effect_size.analysis",
        "A t statistic, from one sample, from pairs or from two independent samples. The parameter "
        "is the effect size, the mean over the standard deviation. The null is 0 and the prior "
        "cauchy(0, sqrt(2)/2) by default.",
        "--statistic 3.5 --size 20 --size2 20",
        statistic=Option("T", "The t statistic.", rounded=True),
        size=Option("N", "The size of the sample, or of the first."),
        size2=Option("N", "The size of the second sample."),
        df=Option("X", "The degrees of freedom, for a p-value alone."),
        paired=Option("", "The two columns measure the same units."),
        **TWO_SAMPLES,
        against=Option("X", "The null mean of one raw sample, or of pairs."),
    ),
    "correlation": Entry(
        "correlation",
        "A correlation. θ is the true correlation. By default the null is 0 and the prior "
        "uniform(-1, 1). A beta prior is stretched to that range.",
        '--r 0.083 --size 100 --prior "beta(3,3)"',
        r=Option("R", "Pearson's correlation.", rounded=True),
        size=Option("N", "The number of pairs."),
        data=DATA,
        columns=Option("A B", "The two columns of the data."),
    ),
    "regression": Entry(
        "regression.analysis",
        "One coefficient of a linear regression. By default the null is 0, and the prior is flat "
        "on the coefficients and 1/σ on the errors' standard deviation. The point null leaves the "
        "predictor out.",
        "--data homes.csv --response price --predictors area age --test age",
        data=_TABLE,
        response=_RESPONSE,
        predictors=Option("A B ...", "The columns to fit, with an intercept.", required=True),
        test=Option("NAME", "The predictor to test, if there are several."),
        scale=Option("R", "That of the Zellner-Siow point prior. By default, sqrt(2)/4."),
    ),
    "multivariate": Entry(
        "multivariate.contrasts",
        "Contrasts of a multivariate normal mean. Each contrast is tested on its own, and all "
        "together by the intersection-union test.",
        "--data scores.csv --covariance covariance.csv",
        data=_TABLE,
        covariance=Option("FILE", "The known covariance of one observation.", required=True),
        contrasts=Option("FILE", "One contrast a row. By default, each mean."),
        columns=Option("NAME ...", "A column to use. Repeatable.", flag="--column"),
        prior_covariance=Option("FILE", "That of a normal prior on the means."),
        level=Option("X", "The level of the joint test. By default, 0.05."),
    ),
    "random-intercept": Entry(
        "random_intercept.analysis",
        "A regression with a random intercept for each cluster. Testing the variance τ² between "
        "clusters needs a positive --null.",
        "--data sleep.csv \\\n    --response Reaction --predictor Days --cluster Subject",
        data=_TABLE,
        response=_RESPONSE,
        predictor=Option("NAME", "The column whose slope is fitted.", required=True),
        cluster=Option("NAME", "The column of cluster labels.", required=True),
        parameter=Option("slope|variance", "What to test. By default, slope."),
        method=Option("satterthwaite|wald", "The test. The second is Yin and Shi's."),
        intercept_prior=Option("PRIOR", "By default, flat."),
        slope_prior=Option("PRIOR", "By default, flat."),
        variance_prior=Option("PRIOR", "On τ². By default, flat on τ."),
        residual_prior=Option("PRIOR", "On σ². By default, 1/σ²."),
    ),
}


@cache
def model_function(model: str) -> Callable[..., Any]:
    module = import_module(f"lindley_sym.analyses.{MODELS[model].module}")
    return getattr(module, model.replace("-", "_"))
