"""A name means what a reader would take it to mean."""

import mpmath
import pytest
import sympy as sp

from lindley_sym.numerics.evaluate import evaluate
from lindley_sym.symbolic.claims import Claim
from lindley_sym.symbolic.functions import variables
from lindley_sym.symbolic.notation import Element, Limit, Named
from lindley_sym.syntax.formulas import learn_names, parse_literal, parse_relations
from lindley_sym.syntax.names import Names, variable_name
from lindley_sym.syntax.tokens import FormulaError

e, i, j, m, n, pi, x, y = variables("e i j m n pi x y")


def read(text, declared="", beside=(), **more):
    """The term as SymPy would build it, so that it can be compared with one written by hand."""
    names = learn_names([text, *beside], Names(set(declared.split()), **more))
    return rebuilt(parse_literal(text, names))


def rebuilt(term):
    if isinstance(term, Named):
        return rebuilt(term.body)
    return term.func(*map(rebuilt, term.args)) if term.args else term


def total(body, index=i, high=n):
    return sp.Sum(body, (index, 1, high))


@pytest.mark.parametrize(
    ("text", "declared", "expected"),
    [
        ("e^x + pi", "x", sp.exp(x) + sp.pi),
        ("e^x + pi", "x e pi", e**x + pi),
        ("Sum(e, (e, 1, n))", "n", total(e, e)),
        ("y[i + 1, 2]", "", Element(y, i + 1, 2)),
        ("Sum(x_i^2, (i, 1, n))", "x_i n", total(Element(x, i) ** 2)),
        ("Sum(xᵢ, (i, 1, n)) - x₁ - x_n", "", total(Element(x, i)) - Element(x, 1) - Element(x, n)),
        ("Sum(y_ij, (j, 1, m))", "y m", total(Element(y, i, j), j, m)),
        ("Limit(x_n, n, oo)", "x_n n", Limit(Element(x, n), (n, sp.oo, "both"))),
        ("Product(y_(i + 1), (i, 1, n))", "", sp.Product(Element(y, i + 1), (i, 1, n))),
        ("Sum(x_min, (i, 1, n))", "x_min m n", total(*variables("x_min"))),
        ("Sum(i*y_n, (i, 1, n))", "y_n n", total(i * variables("y_n")[0])),
        ("ȳ", "y n", total(Element(y, i)) / n),
        ("ȳ", "y ybar n", *variables("ybar")),
        ("yᵀy", "y n", total(Element(y, i) ** 2)),
        ("x^T y", "x y n", total(Element(x, i) * Element(y, i))),
        ("x^T", "x T", x ** variables("T")[0]),
        ("θ₀ + λ", "theta_0 lam", sum(variables("theta_0 lam"))),
        (r"$S_{A \times B} + y_{\cdot \cdot}$", "y_••", sum(variables("S_A•B y_••"))),
        ("mu_n + mu", "mu n", sum(variables("mu_n mu"))),
    ],
)
def test_meaning(text, declared, expected):
    assert read(text, declared) == expected


def test_formulas_that_belong_together_share_their_lists():
    beside = ["Sum(y_i, (i, 1, m))"]
    assert read("ybar", "y m n", beside) == total(Element(y, i), i, m) / m
    assert read("y_n", "y_n n", ["Limit(y_n, n, oo)"]) == Element(y, n)


def test_a_transposed_name_is_a_number_only_where_the_rest_shows_it():
    assert read("(x - y)^T (x - y)", "x y", ["(x - y)^2"]) == (x - y) ** 2
    with pytest.raises(FormulaError, match="list"):
        read("x y^T", "x y", ["x^T y"])


def test_a_defined_name_is_never_an_element():
    shrinkage = {"kappa_n": Named(n + 1, "k", "k")}
    limit = read("Limit(κₙ, n, oo)", "n", definitions=shrinkage)
    assert limit == Limit(n + 1, (n, sp.oo, "both"))


def test_a_lowered_letter_does_not_spell_a_greek_one():
    assert list(map(variable_name, ("pᵢ", "xᵢ", "x₁", "x₁ⱼ"))) == ["p_i", "x_i", "x1", "x_1j"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Integral(a_t, (t, 0, 1))", "ambiguous"),
        ("Derivative(y_t, t)", "ambiguous"),
        ("Limit(y_t, t, 0)", "ambiguous"),
        ("Integral(Sum(x_i, (i, 1, n)), (x_1, 0, 1))", "cannot vary"),
        ("Sum(n_i, (i, 1, 3))/n", "the whole list n"),
        ("y[1] + y[1, 2]", "numbers of indices"),
    ],
)
def test_what_has_no_single_meaning_is_refused(text, words):
    with pytest.raises(FormulaError, match=words):
        parse_literal(text)


def test_an_arbitrary_function_must_be_declared():
    f = sp.Function("f", real=True)
    assert read("f(x) + f'(x)", functions={"f"}) == f(x) + sp.Derivative(f(x), x)
    with pytest.raises(FormulaError, match="unknown function"):
        read("f(x)")


def test_conditions():
    assert parse_relations("0 < y ≤ n") == [Claim(0, "<", y), Claim(y, "<=", n)]
    assert parse_relations("x != 1") == [Claim(x, "!=", 1)]
    assert parse_relations("y > 0", Names(lists={"y": (n,)})) == [Claim(y, ">", 0)]
    with pytest.raises(FormulaError, match="a relation such as"):
        parse_relations("x")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"\Gamma(3, 2)", lambda: mpmath.gammainc(3, 2)),
        (r"\gamma(3, 2)", lambda: mpmath.gammainc(3, 0, 2)),
        (r"\mathrm{B}(1/4; 2, 3)", lambda: mpmath.betainc(2, 3, 0, 0.25)),
        (r"\sum_{k \in \mathbb{N}_0} 3^{-k}", lambda: 1.5),
        ("logit(1/4)", lambda: -mpmath.log(3)),
    ],
)
def test_notation_that_is_read_as_its_definition(formula, expected):
    assert float(evaluate(formula)) == pytest.approx(float(expected()))
