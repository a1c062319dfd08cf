"""Terms and arguments that no parser builds, and that the kernel must still refuse."""

from functools import cache

import pytest
import sympy as sp
from kernel.written import algebra, claim, given, refused, supposed, term

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, equal
from lindley_sym.symbolic.chance import Largest
from lindley_sym.symbolic.functions import variables
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Each, Element, Limit
from lindley_sym.symbolic.summaries import AsymptoticVariance, Form
from lindley_sym.symbolic.terms import over
from lindley_sym.symbolic.vectors import MixedModelVariance, NormalChance, VectorIntegral
from lindley_sym.tactics.search import prove_claim

i, n, r, u, x, y = variables("i n r u x y")
ONE = sp.S.One
A, WIDE = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("W", 2, 3)
V, SHORT = sp.MatrixSymbol("v", n, 1), sp.MatrixSymbol("s", 2, 1)
SQUARE = Form(V, A, V)


class LookAlike(Claim):
    pass


@pytest.mark.parametrize(
    ("malformed", "naming"),
    [
        (LookAlike(x, ">"), "not a plain claim"),
        (Claim(Each(y, x), ">"), "names the list alone"),
        (equal(Limit(x, (x, 0, "above"), (x, 1, "below")), 0), "distinct variables"),
        (equal(Limit(x, (x, 0, "integers")), 0), "cannot be approached"),
        (equal(over(sp.Sum, inert(sp.Trace, A), n, 1, 2), 0), "binds the size"),
        (Claim(Element(x + 1, 1), ">"), "not an element of a named list"),
        (equal(sp.Basic.__new__(sp.Inverse, WIDE), WIDE), "not the inverse of a square"),
        (equal(sp.MatMul(A, SHORT), V), "do not agree"),
        (equal(inert(sp.Derivative, x, sp.Tuple(x, n)), 0), "positive whole number"),
    ],
    ids=range(9),
)
def test_a_malformed_claim_cannot_even_be_assumed(malformed, naming):
    with refused(naming):
        Context((malformed,))


def test_a_step_past_the_limits_is_refused():
    with refused("more than 64 distinct quantities"):
        algebra("", " + ".join(f"x{k}" for k in range(65)) + " = 0")
    deep = x
    for _ in range(5000):
        deep = inert(sp.exp, deep)
        hash(deep)
    with refused("nested too deeply"):
        kernel.deduce(Context(), Claim(deep, ">"))


EXPONENTIAL = "Integral(r*exp(-r*x), (x, 0, oo))"
LARGEST = Largest(Element(y, i), n)


@pytest.mark.parametrize(
    ("extreme", "cut", "total", "naming"),
    [
        (LARGEST, ONE, f"{EXPONENTIAL} = 2", "integrates to 1"),
        (Largest(Element(y, i, x), n), ONE, f"{EXPONENTIAL} = 1", "not the element of a sample"),
        (LARGEST, Element(y, 1), f"{EXPONENTIAL} = 1", "must be free of"),
    ],
)
def test_the_law_of_an_extreme_checks_its_arguments(extreme, cut, total, naming):
    with refused(naming):
        kernel.extreme_law(given(total), extreme, -sp.oo, cut, supposed(total))


@cache
def exponential_total(assumed="r > 0", scale=1):
    return prove_claim(
        given(assumed), claim(f"Integral({scale}*r*exp(-r*x), (x, 0, oo)) = {scale}")
    )


def waiting_time(draws=None, statistics=None, shifts=None, **law):
    context, region = given("r > 1; n whole; n >= 1"), term("Integral(1, (u, 1, 2))")
    statistics, total = {u: y} if statistics is None else statistics, exponential_total(**law)
    return kernel.sampling_law(
        context, region, draws or {y: ONE}, statistics, shifts or {}, {r: r}, total, total
    )


@pytest.mark.parametrize(
    ("change", "naming"),
    [
        ({"draws": {r: ONE}}, "their own names"),
        ({"draws": {Element(y, i, x): n}}, "one index at most"),
        ({"statistics": {}}, "needs a density"),
        ({"assumed": "r >= 1"}, "need not hold all around"),
        ({"scale": 2}, "totals 1"),
        ({"shifts": {x: ONE}}, "only a statistic"),
        ({"draws": {Element(y, i): n}}, "only what is observed"),
        ({"draws": {Element(y, i): n}, "statistics": {u: Element(y, 1, 1)}}, "is not observed"),
    ],
)
def test_the_law_of_a_statistic_checks_its_arguments(change, naming):
    waiting_time()
    with refused(naming):
        waiting_time(**change)


@pytest.mark.parametrize(
    ("rule", "arguments", "naming"),
    [
        (kernel.normal_half_space, (x, SQUARE, ONE), "share of a half-space"),
        (kernel.normal_integral, (x, SQUARE, ONE), "integral of a normal weight"),
        (kernel.normal_integral, (VectorIntegral(ONE, SHORT), SQUARE, ONE), "same size"),
        (kernel.by_cochran, (x, SQUARE, ONE), "chance for a normal vector"),
        (
            kernel.by_cochran,
            (NormalChance(x, x, SHORT, sp.ZeroMatrix(2, 1), x), SQUARE, ONE),
            "same size",
        ),
        (kernel.by_cochran, (NormalChance(x, x, V, 0 * V, x), SQUARE, ONE), "only the statistic"),
        (kernel.by_mixed_model, (x, x, x), "variance in a mixed model"),
        (
            kernel.by_mixed_model,
            (MixedModelVariance(x, (x, A), (x, A)), x, sp.Trace(A)),
            "a variable of its own",
        ),
        (
            kernel.by_mixed_model,
            (MixedModelVariance(x, (x, A)), x, sp.Trace(sp.Identity(2))),
            "do not agree",
        ),
        (kernel.by_information, (x, x, supposed("0 = 0"), {}), "not an asymptotic variance"),
        (kernel.by_cases, (Claim(AsymptoticVariance(r, r, (r,), (u,)), ">"), x), "union"),
    ],
    ids=range(11),
)
def test_a_cited_result_applies_only_to_its_own_kind_of_term(rule, arguments, naming):
    with refused(naming):
        rule(Context(), *arguments)
