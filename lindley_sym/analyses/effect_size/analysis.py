"""The statistic and its sizes, from summaries or raw data, and the JZS Bayes factor."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy as sp

from lindley_sym.analyses.comparison.analysis import Analysis
from lindley_sym.analyses.comparison.p_values import Tails, TailTest, sided
from lindley_sym.analyses.comparison.results import Comparison, quantities_of
from lindley_sym.analyses.comparison.sample import Hypotheses, Sample
from lindley_sym.analyses.comparison.settings import Settings
from lindley_sym.analyses.effect_size.noncentral import noncentral_t_sf
from lindley_sym.data.inputs import (
    count,
    left_out,
    number,
    number_text,
    positive,
    read_null,
    signed_root,
)
from lindley_sym.data.options import raw_data
from lindley_sym.errors import InputError
from lindley_sym.models.distributions import REAL_LINE, Cauchy, Distribution, Interval, Student
from lindley_sym.models.observed.evaluations import Evaluation, Values
from lindley_sym.models.observed.posterior import NULL, THETA, Likelihood, Posterior
from lindley_sym.models.observed.results import Alternative
from lindley_sym.models.student import TTest
from lindley_sym.symbolic.functions import variables

if TYPE_CHECKING:
    from lindley_sym.data.observations import Summary
    from lindley_sym.data.samples import TwoSamples

t_, nu, n, r, whole, away = variables("t nu n r m v")
_TEST = TTest(t_, nu, n)
_CENTRAL = Tails.of(Student(nu), t_)
_ESTIMATE, _TOWARDS = t_ / sp.sqrt(n), whole - away
_ROUGH_VARIANCE = (1 + t_**2 / (2 * nu)) / n
_HALVES = (-sp.oo, sp.S.Zero), (sp.S.Zero, sp.oo)
_ALTERNATIVES = {"two-sided": REAL_LINE, "less": _HALVES[0], "greater": _HALVES[1]}
_DEFAULT_PRIOR = Cauchy(0, sp.sqrt(2) / 2)
_NOT_A_MEAN = (
    "The null is an effect size, in standard deviations. To test a mean, give it as --against; "
    "to test a difference of means, use the model two-means."
)


class _Statistic(NamedTuple):
    """A t statistic with its sizes. `remark` follows them in the description."""

    value: Any
    size: Any
    size2: Any = None
    remark: str = ""
    missing: int = 0
    notes: tuple[str, ...] = ()


class _EffectSize(Sample):
    def interval_test(self) -> TailTest:
        return self.test._replace(name="noncentral t-test", tails=_noncentral())


def t(
    settings: Settings,
    statistic: Any = None,
    size: Any = None,
    size2: Any = None,
    df: Any = None,
    paired: bool = False,
    null: Any = None,
    against: Any = None,
    **raw: Any,
) -> Comparison:
    if paired not in (True, False):
        raise InputError("paired must be true or false")
    if paired and (size2 is not None or raw.keys() & {"column", "group", "groups"}):
        raise InputError("pairs come as two columns side by side, or as a statistic and one size")
    optional = {name: value for name, value in (("size2", size2), ("df", df)) if value is not None}
    null = read_null(null)
    if not (source := raw_data(raw, statistic=statistic, size=size, **optional)):
        if against is not None:
            raise InputError("against goes with raw data, and not with a statistic")
        if df is not None and size is None and size2 is None:
            return _p_value_alone(statistic, df, null, settings)
        return Analysis(_sample(_Statistic(statistic, size, size2), null, paired, df), settings)
    is_split = raw.keys() & {"columns", "group", "groups"}
    if paired:
        pairs = source.pairs()
        found = _from_one(pairs.difference(0, 1), against)
        found = found._replace(remark=f"{found.remark}, {' minus '.join(pairs.names)}")
    elif not is_split and ("column" in raw or not source.is_two_samples):
        found = _from_one(source.one_sample(), against)
    elif against is not None:
        raise InputError("against goes with one sample or with pairs, not with two samples")
    else:
        found = _from_two(source.two_samples())
    found = found._replace(notes=found.notes + (_NOT_A_MEAN,) * (null != 0))
    return Analysis(_sample(found, null, paired), settings)


def _sample(found: _Statistic, null: sp.Expr, paired: bool, stated_df: Any = None) -> Sample:
    statistic = number(found.value, "the statistic")
    if found.size2 is None:
        effective = size = count(found.size, "size", 2)
        df, source = size - 1, f"{size.p:,} pairs" if paired else f"one sample of {size.p:,}"
        name = "paired t-test" if paired else "one-sample t-test"
    else:
        size, size2 = count(found.size, "size", 1), count(found.size2, "size2", 1)
        df, effective = count(size + size2 - 2, "size + size2 - 2", 1), 1 / (1 / size + 1 / size2)
        source = f"independent samples of {size.p:,} and {size2.p:,}"
        name = "independent-samples t-test"
    if stated_df is not None and number(stated_df, "df") != df:
        raise InputError(f"{source} gives {df} degrees of freedom: give the sizes or df, not both")
    values = {t_: statistic, nu: df, n: effective, NULL: null}
    test = TailTest(name, _CENTRAL, values)
    return _EffectSize(
        model="t",
        description=f"a statistic of {number_text(statistic)} from {source}{found.remark}; "
        "θ is the effect size",
        likelihood=_likelihood(values),
        test=test if null == 0 else TailTest("noncentral t-test", _noncentral(), values),
        quantities={"estimate": Evaluation(_ESTIMATE, values, "estimate"), **_reported(values)},
        rough_variance=Evaluation(_ROUGH_VARIANCE, values),
        prior=_DEFAULT_PRIOR,
        missing=found.missing,
        notes=found.notes,
    )


def _p_value_alone(statistic: Any, df: Any, null: sp.Expr, settings: Settings) -> Comparison:
    statistic, df = number(statistic, "the statistic"), positive(df, "df")
    for name in ["a null other than 0"] * (null != 0) + settings.bayesian:
        raise InputError(f"{name.replace('_', ' ')} needs the size of the sample, and not df")
    test = TailTest("t-test", _CENTRAL, {t_: statistic, nu: df})
    p_value = sided(test.tail, settings.alternative, settings.digits, "p-value").probability
    return Comparison(
        settings,
        test,
        model="t",
        data=f"a statistic of {number_text(statistic)} on {number_text(df)} degrees of freedom; "
        "θ is the effect size",
        null=null,
        prior=None,
        quantities=quantities_of(_reported(test.values), settings.digits),
        notes=("A posterior, a Bayes factor and intervals need the size of the sample.",),
        exact_p_value=p_value,
        evaluations=(p_value,),
    )


def _reported(values: Values) -> dict[str, Evaluation]:
    return {
        "statistic": Evaluation(t_, values, "t statistic"),
        "df": Evaluation(nu, values, "degrees of freedom"),
    }


def _from_one(found: "Summary", against: Any) -> _Statistic:
    shift = number(found.mean, "the mean") - number(against or 0, "against")
    statistic = _standardised(shift, number(found.variance / found.size, "the variance"))
    return _Statistic(statistic, found.size, None, left_out(found.missing), found.missing)


def _from_two(found: "TwoSamples") -> _Statistic:
    first, second = found.first, found.second
    size = first.size + second.size
    squares = (first.size - 1) * first.variance + (second.size - 1) * second.variance
    variance = number(squares * size / ((size - 2) * first.size * second.size), "the variance")
    statistic = _standardised(number(first.mean - second.mean, "the difference"), variance)
    remark = f"{found.left_out}, {found.difference}"
    return _Statistic(statistic, first.size, second.size, remark, found.missing, found.notes)


def _standardised(shift: sp.Expr, variance: sp.Expr) -> sp.Expr:
    if variance == 0:
        raise InputError("the observations do not vary, so there is no t statistic")
    return signed_root(shift, variance)


def default_hypotheses(
    statistic: Evaluation, df: Evaluation, size: Evaluation, alternative: Alternative
) -> Hypotheses:
    """No effect, against the default prior on the effect size: the JZS Bayes factor."""
    likelihood = _likelihood({t_: statistic, nu: df, n: size, NULL: sp.S.Zero})
    posterior = Posterior(likelihood, _DEFAULT_PRIOR)
    spread = posterior.marginal([_ALTERNATIVES[alternative]], "likelihood ratio under H₁")
    assert spread is not None
    at_null = Evaluation(sp.S.One, {}, "likelihood ratio under H₀")
    return Hypotheses(at_null, spread, _DEFAULT_PRIOR, "the effect size")


def _likelihood(values: Values) -> Likelihood:
    ratio, outline = _likelihood_ratio()
    return Likelihood(ratio, values, outline=outline, masses=partial(_cauchy_masses, values))


@cache
def _likelihood_ratio() -> tuple[sp.Expr, sp.Expr]:
    """It is never 0, and falls like a normal density."""
    return _TEST.likelihood_ratio(THETA), sp.exp(-(THETA**2))


@cache
def _noncentral() -> Tails:
    shift = NULL * sp.sqrt(n)
    return Tails(noncentral_t_sf(t_, nu, shift), noncentral_t_sf(-t_, nu, -shift))


def _cauchy_masses(values: Values, prior: Distribution) -> dict[Interval, Evaluation]:
    """Likelihood times prior in all, and on each side of 0, for a centred Cauchy prior."""
    if not isinstance(prior, Cauchy) or prior.location != 0:
        return {}
    values = {**values, r: prior.scale}
    everywhere, far_side = _marginals()
    everything = Evaluation(everywhere, values, "likelihood ratio averaged over the prior")
    statistic = Evaluation(t_, values).value_or_bound(1)[0]
    if statistic:
        far = Evaluation(far_side, values, "part of it from the side away from t")
        near = Evaluation(_TOWARDS, {whole: everything, away: far}, "part of it from the side of t")
    else:
        near = far = Evaluation(whole / 2, {whole: everything}, "half of that average")
    below, above = (near, far) if statistic < 0 else (far, near)
    return {REAL_LINE: everything, _HALVES[0]: below, _HALVES[1]: above}


@cache
def _marginals() -> tuple[sp.Expr, sp.Expr]:
    # The side away from t has the same mass whichever sign t has.
    return _TEST.marginal(r), TTest(sp.Abs(t_), nu, n).marginal(r, *_HALVES[0])
