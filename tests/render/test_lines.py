"""Working, numbered lines, readings and an author's words."""

import shutil
from dataclasses import replace

import pytest
import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context
from lindley_sym.render.chains import Chain, Proof, Reading, Step
from lindley_sym.render.documents.document import Math
from lindley_sym.render.proofs import render
from lindley_sym.render.writers import pdf
from lindley_sym.symbolic import functions
from lindley_sym.symbolic.functions import variables
from lindley_sym.symbolic.notation import Named

x, e = variables("x e")
START, MIDDLE, END = (x + 1) ** 2, x * (x + 2) + 1, x**2 + 2 * x + 1


def step(left, right, reason="algebra", using=(), **fields):
    return Step(kernel.deduce(Context((), using), Claim(left, "=", right)), reason, **fields)


def proof_of(*steps, **fields):
    chains = tuple(Chain(each.fact, (each,)) for each in steps)
    return Proof("own", "Own", "", "", chains, (steps[-1].fact,), **fields)


def argument(proof, **options):
    return " ".join(render(proof, **options).partition("Proof")[2].partition("∎")[0].split())


@pytest.fixture
def explained():
    working = step(START, MIDDLE, "take out x"), step(MIDDLE, END, "multiply out")
    return step(START, END, explain=lambda: working)


def test_working_takes_the_place_of_its_step(explained):
    printed = argument(proof_of(explained))
    assert printed == ". (x + 1)² = 1 + x (x + 2) [take out x] = x² + 2x + 1 [multiply out]"


def test_working_folds_away_in_html_unless_it_is_the_whole_proof(explained):
    folded = render(proof_of(step(x, x), explained), "html")
    assert "take out" in folded.partition("<details>")[2].partition("</details>")[0]
    assert "<details>" not in render(proof_of(explained), "html")


def test_only_full_detail_names_the_kernels_rules(explained):
    proof, rule = proof_of(step(x, x, "same"), replace(explained, reason="why")), "is by"
    assert rule not in render(proof, "html") and rule in render(proof, "html", detail="full")


def test_a_line_that_does_not_follow_on_shows_its_own_left_side():
    aside = step(2 * x + 2, 2 * x + 2, "aside")
    printed = argument(proof_of(step(START, END, explain=lambda: (aside,))))
    assert printed == ". 2x + 2 = 2x + 2 [aside] (x + 1)² = x² + 2x + 1 [algebra]"


def test_a_proof_of_one_step_does_not_repeat_its_theorem():
    assert argument(proof_of(step(START, END))) == ". This takes one step: algebra."


def test_a_line_is_numbered_only_if_it_is_used_or_named():
    used, idle = step(START, MIDDLE), step(x, x)
    named = step(MIDDLE, END, label="open")
    last = step(START, END, "the line above", (used.fact,))
    proof = proof_of(idle, used, named, step(END, END, "see @open, not a@b"), last)
    printed = argument(proof)
    assert "x = x [algebra] (x + 1)² = 1 + x (x + 2) [algebra] (1)" in printed
    assert "[see (2), not a@b]" in printed and printed.endswith("[by (1)]")
    if shutil.which("pdflatex"):
        assert "undefined" not in pdf.typeset(render(proof, "latex")).log


def test_a_reading_states_the_result_too():
    near = kernel.deduce(Context(()), Claim(sp.Rational(1, 3) - sp.Rational(33, 100), "<", 1))
    rounded = Step(near, "rounding", reading=Reading(sp.Rational(1, 3), "≈", Math("0.33", "0.33")))
    assert "1/3 ≈ 0.33" in render(proof_of(rounded))
    assert proof_of(rounded).to_json()["statement"] == r"\frac{1}{3} \approx 0.33"


def test_an_authors_reason_is_not_passed_off_as_checked():
    proof = proof_of(step(START, END, remark=r"Fermat, for $x \le 2$ or $\input{x}$"))
    assert r"“Fermat, for x≤2 or $\input{x}$”" in argument(proof)
    assert "was not checked" in " ".join(render(proof).split())
    assert r"\input" not in render(proof, "latex")


def test_a_theorem_says_that_e_is_a_variable():
    assert "Here e is a variable." in render(proof_of(step(e * (e + 1), e**2 + e)))


def test_a_tail_without_a_letter_is_explained():
    tail = functions.chi2_sf(x**2, 3)
    printed = " ".join(render(proof_of(step(tail, tail))).split())
    assert "F̄_χ² is the upper tail, without the point itself, of a χ² distribution" in printed


def test_an_author_keeps_their_order_and_their_decimals():
    typed = sp.Add(1, sp.Rational("1.96") * x, evaluate=False)
    own = proof_of(step(typed, typed), as_typed=True, notation={"1.96": ""})
    assert "1 + 1.96 x = 1 + 1.96 x" in render(own)
    assert "49x/25 + 1" in render(proof_of(step(typed, typed)))


def test_a_reason_uses_the_authors_notation():
    (v,) = variables("sigma2")
    own = proof_of(step(v, v, "put ‹u = σ₂² + σ₂›"), notation={"sigma2": r"\sigma^2"})
    assert "put u = (σ²)² + σ²" in argument(own)


def test_a_reason_marks_a_letter_as_its_own_line_does():
    u, quantity = *variables("u"), Named(x + 1, "u", "u")
    area = sp.Integral(u, (u, 0, 1))
    proof = proof_of(step(quantity, x + 1, "expand ‹u›"), step(area, area, "in ‹u›, with ‹du›"))
    assert "[expand u]" in argument(proof) and "u′ du′ [in u′, with du′]" in argument(proof)
