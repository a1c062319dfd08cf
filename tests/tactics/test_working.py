"""Each step is one that a textbook works through, beside the moves that the textbook makes."""

from itertools import pairwise

import pytest
from written_steps import read_step

from lindley_sym import kernel
from lindley_sym.render.documents.prose import plain
from lindley_sym.render.formulas import text
from lindley_sym.tactics.search import prove_claim
from lindley_sym.tactics.working import working

BELL = "exp(-(x - mu)^2/(2*sigma^2))/sqrt(2*pi*sigma^2)"
ROUTES = {
    "Integral(x^2*lambda^a*x^(a - 1)*exp(-lambda*x)/gamma(a), (x, 0, oo)) | a*(a + 1)/lambda^2"
    "| a lambda: positive": ["collect the powers", "Gamma(a + 2, λ) density", "Γ(s + 1)"],
    "Integral(v^(-a - 1)*exp(-b/v), (v, 0, oo)) | gamma(a)/b^a | a b: positive": [
        "substitute u = b/v",
        "defines Γ(a)",
    ],
    "Integral(t*t^(a - 1)*(1 - t)^(b - 1), (t, 0, 1))/Integral(t^(a - 1)*(1 - t)^(b - 1), "
    "(t, 0, 1)) | a/(a + b) | a b: positive": ["Beta(a + 1, b)", "Γ(s + 1)", "cancel"],
    f"Integral(exp(t*x)*{BELL}, (x, -oo, oo)) | exp(mu*t + sigma^2*t^2/2)"
    "| mu t: real, sigma: positive": ["complete the square", "integrates to 1"],
    f"Integral({BELL}, (x, -oo, c)) | normal_cdf((c - mu)/sigma) | mu c: real, sigma: positive": [
        "substitute z = (x − μ)/σ",
        "Φ",
    ],
    "Integral(x*r*exp(-r*x), (x, 0, oo)) | 1/r | r: positive": ["by parts", "antiderivative"],
    "Sum(k*exp(-m)*m^k/factorial(k), (k, 0, oo)) | m | m: positive": [
        "cancel k",
        "shift the index",
        "exponential series",
    ],
    "Sum(k*p*(1 - p)^(k - 1), (k, 1, oo)) | 1/p | p: (0, 1)": ["geometric series"],
    "Sum(1/(k*(k + 1)), (k, 1, n)) | n/(n + 1) | n: positive integer": [
        "partial fractions",
        "cancel in pairs",
    ],
    "Limit((1 + x/n)^n, n, oo) | exp(x) | x: real, n: positive integer": [
        "as an exponential",
        "expand the logarithm",
    ],
    "Limit(gamma(n + a)/(gamma(n)*n^a), n, oo) | 1 | a: positive, n: positive integer": [
        "Stirling",
        "collect the terms",
    ],
    "Derivative(log(p^y*(1 - p)^(n - y)), p) | (y - n*p)/(p*(1 - p)) | p: (0, 1), y n: positive": [
        "expand the logarithm",
        "differentiate",
        "common denominator",
    ],
    "(x - a)^2 + (x - b)^2 | 2*(x - (a + b)/2)^2 + (a - b)^2/2 | x a b: real": [
        "collect the powers of x",
        "complete the square",
    ],
    "Sum((y[i] - mu)^2, (i, 1, n)) | Sum((y[i] - ybar)^2, (i, 1, n)) + n*(ybar - mu)^2"
    "| y mu: real, n: positive integer": ["add and subtract", "add up to 0"],
    "Integral(Product(r*exp(-r*y[i]), (i, 1, n))*exp(-b*r), (r, 0, oo))"
    "| gamma(n + 1)/(b + n*ybar)^(n + 1) | y b: positive, n: positive integer": [
        "multiply the n factors",
        "Gamma(n + 1, b + n",
    ],
    "Integral(log(x)*x^(a - 1)*(1 - x)^(b - 1)/beta(a, b), (x, 0, 1)) | digamma(a) - digamma(a + b)"
    "| a b: positive": ["under the integral sign", "Beta(a, b)"],
    "Integral(t^a*exp(-t), (t, 0, x)) | a*Integral(t^(a - 1)*exp(-t), (t, 0, x)) - x^a*exp(-x)"
    "| a x: positive": ["by parts", "put in the ends"],
    "Integral(t^(n - 1)*exp(-t/c)/(c^n*gamma(n)), (t, y, oo)) | gamma_sf(y/c, n)"
    "| n c y: positive": [
        "substitute u = t/c",
        "incomplete gamma",
    ],
    "Integral(abs(x)*exp(-x^2/2), (x, -oo, oo)) | 2 |": ["split the range at x = 0", "the ends"],
    "Integral(log(x), (x, 0, 1)) | -1 |": ["by parts", "the integrand is constant"],
    f"Integral(x^2*{BELL}, (x, -oo, oo)) | mu^2 + sigma^2 | mu: real, sigma: positive": [
        "split the integral",
        "variance 1",
    ],
    "Integral(exp(-(log(x) - m)^2/2)/sqrt(2*pi), (x, 0, oo)) | exp(m + 1/2) | m: real": [
        "substitute u = log(x)",
        "complete the square",
    ],
    "Integral(x^(a - 1)/(1 + x)^(a + b), (x, 0, oo)) | beta(a, b) | a b: positive": [
        "substitute u = x/(x + 1)",
        "Beta(a, b)",
    ],
    "Integral(normal_cdf(x)*exp(-(x - m)^2/2)/sqrt(2*pi), (x, -oo, oo)) | normal_cdf(m/sqrt(2))"
    "| m: real": ["Φ as an integral", "change the order"],
    "Sum(k*binomial(n, k)*p^k*(1 - p)^(n - k), (k, 0, n)) | n*p | n: positive integer, p: (0, 1)": [
        "cancel k",
        "the binomial theorem",
    ],
    "Sum(k*binomial(k + r - 1, k)*p^r*(1 - p)^k, (k, 0, oo)) | r*(1 - p)/p"
    "| r: positive, p: (0, 1)": ["shift the index", "negative binomial series"],
    "Sum(k^2*exp(-m)*m^k/factorial(k), (k, 0, oo)) | m^2 + m | m: positive": [
        "k² = k (k − 1) + k",
        "exponential series",
    ],
    "Derivative(x/(1 + x^2), x) | (1 - x^2)/(1 + x^2)^2 | x: real": ["quotient", "differentiate"],
    "Derivative(Sum((y[i] - m)^2, (i, 1, n)), m) | -2*Sum(y[i] - m, (i, 1, n))"
    "| y m: real, n: positive integer": ["differentiate term by term"],
    "Limit((n^a + 1)/(n^a + 2), n, oo) | 1 | a n: positive": ["leading power", "→ 0"],
    "Limit(a*beta(a, b), a, 0, above) | 1 | b: positive": ["Γ(s) = Γ(s + 1)/s", "put a = 0"],
    "x + 1/x | >= 2 | x: positive": ["a square is never negative"],
    "log(x) | <= x - 1 | x: positive": ["agree at x = 1", "sign of 1 − t"],
}


@pytest.mark.slow
@pytest.mark.parametrize("line", ROUTES)
def test_the_working_takes_the_textbook_route(line):
    context, claim = read_step(line)
    steps = working(prove_claim(context, claim))
    assert 2 <= len(steps) <= 8
    assert kernel.join(context, *(step.fact for step in steps)).claim == claim
    lines = [text(claim.left), *(text(step.fact.claim.right) for step in steps)]
    assert len(set(lines)) == len(lines)
    reasons = " / ".join(plain(step.reason) for step in steps)
    places = [reasons.index(words) for words in ROUTES[line]]
    assert all(first < second for first, second in pairwise(places))


def test_a_step_that_needs_no_working_has_one_line():
    context, claim = read_step(
        "Sum(2*k^(1/2), (k, 1, n)) | 2*Sum(k^(1/2), (k, 1, n)) | n: positive integer"
    )
    (step,) = working(prove_claim(context, claim))
    assert (step.fact.claim, step.reason) == (claim, "rewrite each term")


def reasons_for(line):
    return [plain(step.reason) for step in working(prove_claim(*read_step(line)))]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (
            "Derivative(Integral(exp(-t^2), (t, 0, x)), x) | exp(-x^2) | x: positive",
            "the fundamental theorem of calculus",
        ),
        ("normal_cdf(-z) | 1 - normal_cdf(z) | z: real", "the symmetry of the distribution"),
        ("2*normal_sf(z) | gamma_sf(z^2/2, 1/2) | z: positive", "laws of the functions"),
    ],
)
def test_the_reason_for_a_single_move(line, reason):
    assert reasons_for(line) == [reason]


def test_a_sum_is_not_split_in_circles():
    reasons = reasons_for("Sum(k^2*x^k, (k, 1, oo)) | x*(1 + x)/(1 - x)^3 | x: (-1, 1)")
    assert " ".join(reasons).count("split the sum") == 1


def test_a_fault_in_a_move_is_reported_and_leaves_the_step(monkeypatch):
    monkeypatch.setattr("lindley_sym.tactics.working.explain.bridge", None)
    with pytest.warns(UserWarning, match="TypeError"):
        assert len(reasons_for("(x + 1)^2 | x^2 + 2*x + 1 | x: real")) == 1


def test_no_sign_is_given_to_an_integrand_that_changes_it():
    # In n, the slope of the difference is log(1 + x) − x < 0 at 0, and positive from 1 on.
    context, claim = read_step("(1 + x)^n | >= 1 + n*x | x: positive, n: positive integer")
    assert not any("n = 0" in step.reason for step in working(prove_claim(context, claim)))


def test_new_letters_avoid_the_authors():
    context, claim = read_step(
        "Integral(u^(-w - 1)*exp(-v/u), (u, 0, oo)) | gamma(w)/v^w | v w: positive"
    )
    assert working(prove_claim(context, claim))[0].reason.startswith("substitute ‹s = v/u›")
