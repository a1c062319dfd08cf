from xml.etree import ElementTree

import pytest
import sympy as sp

from lindley_sym import parse
from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim, integer
from lindley_sym.render.documents.conditions import phrases, sentence
from lindley_sym.render.documents.document import Paragraph
from lindley_sym.render.formulas import Row, Typesetter, latex, text
from lindley_sym.render.writers.formats import write
from lindley_sym.render.writers.mathml import to_mathml
from lindley_sym.symbolic.functions import normal_pdf, variables
from lindley_sym.symbolic.notation import Each, Element, Limit, Named
from lindley_sym.tactics.working.writing import between

n, y, a, b, theta, z, i = variables("n y a b theta z i")
A, v = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("v", n, 1)


@pytest.mark.parametrize(
    ("formula", "as_text", "as_latex"),
    [
        ("b + n - y", "n − y + b", "n - y + b"),
        ("-theta + 1", "1 − θ", r"1 - \theta"),
        ("ybar - theta0", "ȳ − θ₀", r"\bar{y} - \theta_{0}"),
        ("sigma_0^2", "σ₀²", r"\sigma_{0}^{2}"),
        ("tauhat*lambda", "λ τ̂", r"\lambda \hat{\tau}"),
        ("sqrt(2*pi)", "√(2π)", r"\sqrt{2 \pi}"),
        ("beta_cdf(x, a, b)", "I_x(a, b)", "I_{x}(a, b)"),
        ("gamma_cdf(x, a)", "P(a, x)", "P(a, x)"),
        ("student_cdf(t, nu)", "T_ν(t)", r"T_{\nu}(t)"),
        ("normal_cdf(z)", "Φ(z)", r"\Phi(z)"),
        ("chi2_sf(x, n)", "F̄_χ²(x; n)", r"\bar{F}_{\chi^2}(x; n)"),
        ("f_cdf(x, m, n)", "F_F(x; m, n)", r"F_{\mathrm{F}}(x; m, n)"),
        ("normal_quantile(q)", "Φ⁻¹(q)", r"\Phi^{-1}(q)"),
        ("student_upper_quantile(q, n)", "F̄⁻¹_t(q; n)", r"\bar{F}^{-1}_{\mathrm{t}}(q; n)"),
        ("hyp2f1(a, b, c, z)", "₂F₁(a, b; c; z)", "{}_2F_1(a, b; c; z)"),
        ("student_cdf(T, n)", "F_t(T; n)", r"F_{\mathrm{t}}(T; n)"),
        ("binomial(n, y)", "C(n, y)", r"\binom{n}{y}"),
        ("1e-60", "1/10⁶⁰", r"\frac{1}{10^{60}}"),
        ("Integral(t, (t, 0, x))", "∫_0^x t dt", r"\int_{0}^{x} t\,dt"),
        ("Limit(x, x, 0, above)", "lim_(x→0⁺) x", r"\lim_{x\to 0^{+}} x"),
        ("my_long_name", "my_long_name", r"\text{my\_long\_name}"),
    ],
)
def test_notation(formula, as_text, as_latex):
    assert (text(parse(formula)), latex(parse(formula))) == (as_text, as_latex)


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("x/x", "x/x"),
        ("1 + 1 + b + n", "1 + 1 + b + n"),
        ("a - (b - c)", "a − (b − c)"),
        ("a/(b/c)", "a/(b/c)"),
        ("2*3", "2 · 3"),
        ("(-x)^2", "(−x)²"),
        ("(x^2)^3", "(x²)³"),
        ("9^9^9^9", "9^(9^(9⁹))"),
        ("Sum(k, (k, 1, n))*n", "(∑_(k=1)^n k) n"),
        ("Limit(x + 1, x, 0)", "lim_(x→0) (x + 1)"),
    ],
)
def test_a_formula_as_typed_is_not_tidied(typed, printed):
    assert text(parse(typed, as_typed=True)) == printed


def test_the_normal_density():
    assert latex(normal_pdf(z)) == r"\frac{e^{-z^{2}/2}}{\sqrt{2 \pi}}"


def test_a_variable_called_e_is_not_the_base_of_logarithms():
    assert latex(plain("e") * sp.exp(z)).count("e^") == 0


def test_two_variables_never_print_alike():
    first, second = text(parse("theta0 - theta_0")).split(" − ")
    assert first != second


def plain(name):
    return sp.Symbol(name, real=True)


def listed(name, *indices):
    return Element(plain(name), *indices)


@pytest.mark.parametrize(
    ("formula", "as_text", "as_latex"),
    [
        (listed("y", i), "yᵢ", "y_{i}"),
        (listed("y", i) ** 2, "yᵢ²", "y_{i}^{2}"),
        (listed("y", i + 1, n), "y[i + 1, n]", "y_{i + 1, n}"),
        (listed("x1", i), "x₁[i]", "{x_{1}}_{i}"),
        (sp.Product(listed("y", i), (i, 1, n)), "∏_(i=1)^n yᵢ", r"\prod_{i=1}^{n} y_{i}"),
        (Claim(Each(y), ">", i), "every yⱼ > i", r"\text{every }y_{j} > i"),
        (Claim(Limit(n, (n, sp.oo, "below")), "=", sp.oo), "lim_(n→∞) n = ∞", None),
        (Limit(z, (z, sp.oo, "integers")), "lim_(z→∞, z∈ℤ) z", None),
        (sp.polygamma(0, z), "ψ(z)", r"\psi(z)"),
        (sp.polygamma(1, z), "ψ^(1)(z)", r"\psi^{(1)}(z)"),
        (sp.log(z) ** 2, "(log(z))²", r"\bigl(\log(z)\bigr)^{2}"),
        (sp.Trace(A) / sp.Determinant(A), "tr(A)/det(A)", r"\frac{\operatorname{tr}(A)}{\det(A)}"),
        (sp.Trace(v.T * v) ** 2, "(vᵀ v)²", r"(v^{\top} v)^{2}"),
        (sp.gamma(n / 2 - sp.S.Half), "Γ((n − 1)/2)", r"\Gamma \biggl(\frac{n - 1}{2}\biggr)"),
        (y ** (-n / 2 - a / 2), "y^(−(n + a)/2)", "y^{-(n + a)/2}"),
        (plain("thetastar") ** 2, "thetastar²", r"(\theta^{*})^{2}"),
        (
            plain("varepsilonhat") / plain("Lcal"),
            "ε̂/Lcal",
            r"\frac{\hat{\varepsilon}}{\mathcal{L}}",
        ),
        (theta**-a / b, "θ^(−a)/b", r"\frac{\theta^{-a}}{b}"),
        (sp.Symbol(r"\hat\sigma^2") ** 2, "(σ̂²)²", r"(\hat{\sigma}^{2})^{2}"),
        (plain("ab") * plain("se"), "ab se", r"\mathrm{ab}\,\mathrm{se}"),
    ],
)
def test_more_notation(formula, as_text, as_latex):
    assert text(formula) == as_text
    assert as_latex in (None, latex(formula))


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        (plain("pi") * sp.pi, "π π̃"),
        (plain("gamma") - sp.EulerGamma, "γ − γ_E"),
        (plain("e") * sp.E, "exp(1) e"),
        (plain("d") * plain("f"), "d · f"),
        (plain("Gamma") * (y + 1), "Γ · (y + 1)"),
        (sp.Function("Phi", real=True)(y), "Φ̃(y)"),
        (sp.Function("f", real=True)(y) * plain("f"), "f̃ f(y)"),
        (sp.Sum(plain("x_i"), (i, 1, n)), "∑_(i′=1)^n xᵢ"),
        (sp.Product(listed("y", i) / b, (i, 1, n)), "∏_(i=1)^n (yᵢ/b)"),
        (2 * sp.factorial(n), "2 · n!"),
        (sp.sqrt(n) * sp.log(y), "√n · log(y)"),
        (listed("y", 1) - plain("y1"), "y₁ − ỹ₁"),
        (Named(y + 1, "z", "z") - z, "z − z̃"),
        (plain("a+b") * y, "y (“a+b”)"),
        (sp.Add._from_args((sp.Sum(a, (i, 1, n)), i, i)), "(∑_(i=1)^n a) + i + i"),
        (sp.Derivative(a * sp.Integral(z, (z, 0, a)), a), "∂/∂a (a ∫_0^a z dz)"),
        (between(z, sp.S.Zero, sp.S.One, sp.S.One) / 2, "([z]_0^1)/2"),
        (Named(z, "n - y", "n − y") * a, "a (n − y)"),
        (Named(z, "2 #1", "2 #1", y + 1), "2 (y + 1)"),
    ],
)
def test_nothing_reads_as_what_it_is_not(formula, printed):
    assert text(formula) == printed


def test_an_authors_own_latex():
    variance = plain("sigma2")
    typesetter = Typesetter([variance], notation={"sigma2": r"\sigma^2"})
    assert typesetter.text(variance**2) == "(σ²)²"
    assert typesetter.latex(1 / variance) == r"\frac{1}{\sigma^{2}}"


@pytest.mark.parametrize(
    "own", [r"\theta^2", "ab", "b", "a+b", "2", r"\input{x}", "x^2^3", "x}", "{x"]
)
def test_latex_that_would_mislead_or_act_is_refused(own):
    with pytest.raises(InputError):
        Typesetter([a, b, theta, z], notation={"z": own})


def test_a_list_of_conditions_cannot_be_misread():
    claims = [Claim(y, "<=", n), Claim(a, ">", 0), Claim(b, ">", 0), Claim(0, "<", Each(z))]
    said = write([Paragraph(sentence(phrases(claims, Typesetter(claims))))], "text")
    assert said == "y ≤ n; a, b > 0; and every zᵢ > 0"


def test_matrices_keep_their_order():
    A, B = (sp.MatrixSymbol(name, n, n) for name in "AB")
    assert text(B * A - A * B) == "B A − A B"
    assert text((A + B).I * A.T) == "(A + B)⁻¹ Aᵀ"
    assert text(sp.MatMul(-2, A + B, A)) == "−2(A + B) A"


def test_a_name_prints_as_its_template():
    tail = Named(theta**y, r"\Pr(Y \ge #1)", "Pr(Y ≥ #1)", y + 1)
    assert (text(tail), latex(tail)) == ("Pr(Y ≥ y + 1)", r"\Pr(Y \ge y + 1)")
    assert text(Limit(tail, (a, 0, "above"), (b, 0, "above"))) == "lim_(a, b→0⁺) Pr(Y ≥ y + 1)"


def test_a_name_with_a_power_can_be_raised_again():
    variance = Named(z, r"\sigma_n^2", "σₙ²")
    assert (text(variance**2), latex(variance**2)) == ("(σₙ²)²", r"(\sigma_n^2)^{2}")


def test_assumptions_are_joined():
    claims = [integer(n), integer(y), Claim(0, "<", theta), Claim(theta, "<", 1)]
    claims += [Claim(a, ">", 0), Claim(0, "<", b), Claim(y, ">=", 1), Claim(y, "<", n)]
    said = [write([Paragraph(p)], "text") for p in phrases(claims, Typesetter(claims))]
    assert said == ["n and y are integers", "0 < θ < 1", "a, b > 0", "1 ≤ y < n"]


def test_a_long_sum_breaks_between_its_terms():
    total = sp.expand((a + b + n) ** 5)
    (line,) = Typesetter([z, total]).display(z, [Row("=", total)]).lines
    assert len(line.formula.text) > 1
    assert all(part.startswith("+ ") and len(part) < 80 for part in line.formula.text[1:])
    assert " ".join(line.formula.text) == text(total)


@pytest.mark.parametrize(
    "formula", ["exp(-x^2/(2*y^2) + x/y)", "abs(x/y)", "floor(x/y)", "abs(sin(x))"]
)
def test_mathml_has_no_latex_left_in_it(formula):
    assert "\\" not in to_mathml(latex(parse(formula)), display=True)


def test_mathml_is_well_formed_and_a_name_stays_text():
    root = ElementTree.fromstring(to_mathml(latex(sp.Symbol("<b>&{x}") / z), display=True))
    assert root.find(".//mfrac//mtext").text == "<b>&{x}"
