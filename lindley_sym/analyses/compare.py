"""`compare`: a p-value beside the posterior probability and the point-null analysis."""

from functools import partial
from typing import Any, Literal, overload

from lindley_sym.analyses.catalogue import MODELS, model_function
from lindley_sym.analyses.comparison.analysis import Analysis
from lindley_sym.analyses.comparison.results import Comparison
from lindley_sym.analyses.comparison.settings import Settings
from lindley_sym.choices import choose
from lindley_sym.data.options import call_with
from lindley_sym.models.observed.results import Result


@overload
def compare(model: Literal["multivariate"], **inputs: Any) -> Any: ...
@overload
def compare(model: str, **inputs: Any) -> Comparison: ...
def compare(
    model: str,
    *,
    null: Any = None,
    prior: Any = None,
    alternative: str = "two-sided",
    point_prior: Any = None,
    point_mass: Any = None,
    interval: Any = None,
    two_sided: str | None = None,
    confidence: Any = None,
    digits: int = 15,
    **inputs: Any,
) -> Result:
    """Test θ = `null` in three ways, with every number right to `digits` digits.

    The `inputs` are the model's data, named as the command's options are:

        binomial            successes, trials; method "exact", "score" or "wald"
        negative-binomial   successes, failures
        poisson             total, size; method "exact" or "score"
        exponential         total, size; method "exact" or "score"
        normal              estimate, se
        two-means           means, sds, sizes (pairs); pooled; method "t" or "z"
        two-proportions     successes, trials (pairs); method "exact", "score" or "wald"
        t                   statistic, size, size2; paired; or statistic, df
        correlation         r, size
        regression          data, response, predictors, test; scale
        multivariate        data, covariance, contrasts
        random-intercept    data, response, predictor, cluster, parameter

    Raw observations may be given as `data` in their place: a file, a list, an array or a column.
    A number may be of any type, or a formula such as "1/3". A prior is text such as "beta(1, 1)",
    or a distribution. `point_prior` spreads the alternative in the point-null analysis, where the
    null has the prior probability `point_mass` and may be an `interval` (low, high). `two_sided`
    is "doubled" or "likelihood", for an exact test of counts. `confidence` is the intervals' level.

    The input is checked at once, and each number of the result is computed when it is first read.
    """
    model = choose(model, MODELS, "model")
    settings = Settings(
        alternative, two_sided, confidence, point_mass, digits, prior, point_prior, interval
    )
    function, options, inputs["null"] = model_function(model), MODELS[model].options, null
    if "settings" in function.__annotations__:
        return call_with(partial(function, settings=settings), inputs, options, model)
    return Analysis(call_with(function, inputs, options, model), settings)
