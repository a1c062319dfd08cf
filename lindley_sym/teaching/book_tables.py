"""The book's tables, and the numbers that its prose quotes. All come from the models."""

from collections.abc import Callable
from functools import cache
from math import isqrt
from typing import Any

import sympy as sp
from mpmath import mpf

from lindley_sym.analyses.compare import compare
from lindley_sym.analyses.comparison.results import Comparison
from lindley_sym.models.difference import difference
from lindley_sym.models.distributions import Normal
from lindley_sym.numerics.evaluate import evaluate
from lindley_sym.render.documents.document import Inline, Table, Verbatim
from lindley_sym.studies.verify import verify
from lindley_sym.tails.precision import format_digits

_BIRTHS: dict[str, Any] = {"successes": 28298, "trials": 56099}
_COIN: dict[str, Any] = {"successes": 9, "alternative": "greater"}
_HDL: dict[str, Any] = {"means": ("55.2", "59.2"), "sds": ("16.5", "17.2"), "sizes": (116, 130)}
_PRESSURE: dict[str, Any] = {
    "means": ("128.2", "126.5"),
    "sds": ("17.5", "20.1"),
    "sizes": (1623, 1911),
    "pooled": True,
}
_WIDE = "normal(0, 100)"
_JUST_SIGNIFICANT = sp.Rational("1.96")

_verified = cache(verify)


def _digits(value: mpf | None, digits: int = 4) -> str:
    return "undefined" if value is None else format_digits(value, digits)


def _point(result: Comparison) -> mpf | None:
    return result.point_null and result.point_null.posterior_probability


def _three_ways(result: Comparison) -> tuple[str, ...]:
    return tuple(map(_digits, (result.p_value, result.posterior_probability, _point(result))))


def _pressure() -> Comparison:
    return compare("two-means", **_PRESSURE, method="z", point_prior=_WIDE)


def _causes() -> list[str]:
    return list(dict.fromkeys(claim.cause for claim in _verified().disagreements if claim.cause))


def quoted() -> dict[str, str]:
    """The numbers that stand in braces in the prose."""
    births = compare("binomial", **_BIRTHS)
    values = {
        "births_p": births.p_value,
        "births_pop": births.posterior_probability,
        "births_point": _point(births),
        "coin_binomial": compare("binomial", **_COIN, trials=12).p_value,
        "coin_negbin": compare("negative-binomial", **_COIN, failures=3).p_value,
        "pressure_point": _point(_pressure()),
        "hdl_p": compare("two-means", **_HDL, method="z").p_value,
    }
    claims = _verified()
    return {name: _digits(value, 3) for name, value in values.items()} | {
        "printed": str(len(claims)),
        "agreeing": str(len(claims) - len(claims.disagreements)),
        "causes": " ".join(f"({number}) {cause}" for number, cause in enumerate(_causes(), 1)),
    }


def _births() -> Table:
    questions = (
        ("How surprising are the data if ‹θ = ½›?", "two-sided p-value"),
        ("How doubtful is the side of ½ that ‹θ› is on?", "‹PoP₂›, under a uniform prior"),
        ("How probable is it that ‹θ = ½›?", "‹Pr(H₀ | data)›, with prior mass ½"),
    )
    answers = _three_ways(compare("binomial", **_BIRTHS))
    rows = tuple((*asked, answer) for asked, answer in zip(questions, answers, strict=True))
    caption = "Three questions about 28,298 boys in 56,099 births."
    return Table(("Question", "Measure", "Value"), rows, "lll", caption)


def _coin_priors() -> Table:
    def row(shape: str) -> tuple[Inline, ...]:
        result = compare("binomial", **_COIN, trials=12, prior=f"beta({shape}, {shape})")
        return f"PoP under ‹Beta({shape}, {shape})›", _digits(result.posterior_probability, 5)

    tosses = compare("binomial", **_COIN, trials=12)
    tails = compare("negative-binomial", **_COIN, failures=3)
    rows = (
        ("p-value, with twelve tosses planned", _digits(tosses.p_value, 5)),
        *map(row, ("2", "1", "0.5", "0.1", "0.001", "0")),
        ("p-value, stopping at the third tail", _digits(tails.p_value, 5)),
    )
    caption = "Nine heads and three tails, testing ‹θ ≤ ½›. ‹Beta(0, 0)› is the improper limit."
    return Table(("Quantity", "Value"), rows, "ll", caption)


def _paradox() -> Table:
    def row(n: int) -> tuple[Inline, ...]:
        se = 1 / sp.sqrt(n)
        result = compare(
            "normal", estimate=_JUST_SIGNIFICANT * se, se=se, point_prior="normal(0, 1)"
        )
        return f"{n:,}", *_three_ways(result)

    caption = (
        "The mean of ‹n› observations from ‹N(θ, 1)› lies 1.96 standard errors from 0. ‹PoP₂› is "
        "under a flat prior. The point null has prior probability ½, and the alternative is "
        "‹N(0, 1)›."
    )
    rows = tuple(row(10**power) for power in range(1, 8))
    return Table(("‹n›", "p-value", "‹PoP₂›", "‹Pr(θ = 0 | data)›"), rows, "rlll", caption)


def _errors() -> Table:
    def row(n: int) -> tuple[Inline, ...]:
        z, one = _JUST_SIGNIFICANT, sp.S.One
        null, effect = Normal(sp.S.Zero, one), Normal(sp.sqrt(n) / 10, one)
        formulas = 2 * null.sf(z), effect.between(-z, z), null.density(z) / effect.density(z)
        return f"{n:,}", *(_digits(evaluate(formula), 3) for formula in formulas)

    caption = (
        "The test that rejects ‹θ = 0› where ‹|z| > 1.96›, against ‹θ = σ/10›. The last column is "
        "the likelihood of the null over that of the effect, when ‹z = 1.96›."
    )
    header = "‹n›", "Type I error", "Type II error", "Likelihood ratio"
    return Table(header, tuple(map(row, (100, 300, 1000, 3000, 10_000))), "rlll", caption)


def _gap() -> Table:
    def row(n: int) -> tuple[Inline, ...]:
        heads = n // 2 + isqrt(n)
        result = compare("binomial", successes=heads, trials=n, alternative="greater")
        values = (
            result.p_value,
            result.posterior_probability,
            result["gap"],
            result["predicted_gap"],
        )
        return f"{n:,}", f"{heads:,}", *map(_digits, values)

    caption = "The exact test of ‹θ ≤ ½› at ‹z = 2›, against PoP under a uniform prior."
    header = "‹n›", "‹y›", "p-value", "PoP", "‹p − PoP›", "Leading term"
    return Table(header, tuple(map(row, (16, 100, 400, 10_000, 10**6))), "rr", caption)


def _framingham() -> Table:
    smokers = compare(
        "two-proportions", successes=(81, 298), trials=(744, 3055), method="wald", point_prior=_WIDE
    )
    rows = (
        ("Disease, by smoking", *_three_ways(smokers)),
        ("Blood pressure, by sex", *_three_ways(_pressure())),
    )
    caption = (
        "Two-sided z-tests of a difference ‹θ›. ‹PoP₂› is under a flat prior. The point null has "
        "prior probability ½, and the alternative is ‹N(0, 100²)›, as in Yin and Shi."
    )
    return Table(("Comparison", "p-value", "‹PoP₂›", "‹Pr(θ = 0 | data)›"), rows, "", caption)


def _hdl() -> Table:
    women_first = {name: pair[::-1] for name, pair in _HDL.items()}
    result = difference(list(range(0, 12, 2)), **women_first, method="z")
    row = ("‹Pr(θ ≥ b | data)›", *(_digits(value, 3) for value in result.probabilities))
    caption = "The women's mean HDL less the men's, ‹θ›, in mg/dl, under a flat prior."
    return Table(("‹b›", *map(str, result.at)), (row,), "l" + "r" * len(result.at), caption)


def _misprints() -> Table:
    causes = _causes()
    rows = tuple(
        (
            Verbatim(claim.where.replace("-", " and ")),
            claim.what,
            claim.printed,
            format_digits(claim.value, max(4, len(claim.printed.lstrip("0."))), strip_zeros=True),
            f"({causes.index(claim.cause) + 1})" if claim.cause else "",
        )
        for claim in _verified().disagreements
    )
    header = "Where", "What", "Printed", "Right", "Cause"
    return Table(header, rows, "", "Printed numbers that their own inputs do not give.")


TABLES: dict[str, Callable[[], Table]] = {
    "births": _births,
    "coin-priors": _coin_priors,
    "paradox": _paradox,
    "errors": _errors,
    "gap": _gap,
    "framingham": _framingham,
    "hdl": _hdl,
    "misprints": _misprints,
}
