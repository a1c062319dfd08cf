import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lindley_sym.errors import InputError
from lindley_sym.render.documents import prose
from lindley_sym.render.documents.document import (
    Document,
    Heading,
    Math,
    Paragraph,
    Table,
    Verbatim,
)
from lindley_sym.render.mathematics.plain_formulas import formula_latex
from lindley_sym.render.writers import pdf
from lindley_sym.render.writers.formats import write

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
AWKWARD = r"50% of $5 \input{x} & <script>#1_^~ [a](b) `c` | Scheffé 東"


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("with a ‹Beta(a, b)› prior", ["Beta(a, b)"]),
        (r"as ‹a → 0› and $\sigma^2 \to \infty$.", ["a → 0", "σ²→∞"]),
        ("the z-test and its p-value", ["z", "p"]),
        ("a column x_1 of a.csv, with θ ≤ 2, costs $5 or $6", []),
    ],
)
def test_only_what_is_marked_is_mathematics(sentence, formulas):
    assert [run.text for run in prose.split(sentence) if isinstance(run, Math)] == formulas


@pytest.mark.parametrize(
    ("plain", "latex"),
    [
        ("τ̂²", r"\hat{\tau}^{2}"),
        ("e^(−z²/2)", "e^{-z^{2}/2}"),
        ("dθ = (1/n) du", r"d\theta = (1/n)\,du"),
        ("Σ₀⁻¹", r"\Sigma_{0}^{-1}"),
        ("1.2e-30", r"1.2\times 10^{-30}"),
        ("θ ≠ ȳ", r"\theta \ne \bar{y}"),
    ],
)
def test_plain_formulas_in_latex(plain, latex):
    assert formula_latex(plain) == latex


def test_renaming_in_prose_leaves_words_alone():
    renamed = prose.rename("a ‹Beta(a, b)› prior, as ‹a → 0› at θ₀, θεός", {"a": "α", "θ": "π"})
    assert renamed == "a ‹Beta(α, b)› prior, as ‹α → 0› at π₀, θεός"
    assert prose.rename(r"a $\theta < a$", {"a": "θ", "θ": "π"}) == r"a ${\pi} < {\theta}$"


WORDS = st.text("abAIe θσ²₀⁻ȳ\u0302≤=+-−^_√′|()[]{}\\%#&~<>.,'1", min_size=1, max_size=24)
PROSE = st.builds("{} ‹{}›".format, WORDS, WORDS)


@given(PROSE)
@settings(max_examples=300)
def test_prose_loses_no_character(text):
    runs = (run if isinstance(run, str) else run.text for run in prose.split(text))
    assert "".join(runs) == text.replace("‹", "").replace("›", "") == prose.plain(text)


def test_a_number_in_a_table_has_its_minus_sign_and_its_power():
    row = write([Table((), (("-0.5", "1.2e-30", "3"),))], "markdown").splitlines()[-1]
    assert row == r"| $-0.5$ | $1.2\times 10^{-30}$ | 3 |"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.words = set(), ""
        self.feed(re.sub(r"(?s)<style>.*?</style>", "", html))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.words += data


@pytest.mark.parametrize("content", [AWKWARD, Verbatim(AWKWARD)])
def test_text_stays_text_in_html(content):
    page = Page(write([Paragraph(content)], "html"))
    assert "script" not in page.tags
    assert "<script>#1_^~" in page.words


def test_text_stays_text_in_a_markdown_table():
    row = write([Table(("x", "y"), ((Verbatim(AWKWARD), "2"),))], "markdown").splitlines()[-1]
    assert len(re.findall(r"(?<!\\)\|", row)) == 3
    assert not re.search(r"<|(?<!\\)[$\[`]", row)


def test_text_cannot_steer_a_terminal():
    assert "\x1b" not in write([Paragraph(Verbatim("\x1b[2J"))], "text")


@needs_tex
def test_any_prose_compiles_and_stays_text(tmp_path):
    samples = []

    @given(PROSE)
    @settings(max_examples=300)
    def collect(text):
        samples.append(Paragraph(text))

    collect()
    blocks = (Heading(AWKWARD), Paragraph(Verbatim(AWKWARD)), *samples)
    (tmp_path / "a.pdf").write_bytes(pdf.typeset_document(Document(AWKWARD, blocks)).pdf)
    if shutil.which("pdftotext"):
        read = subprocess.check_output(["pdftotext", tmp_path / "a.pdf", "-"], text=True)
        assert r"50% of $5 \input{x} & <script>#1_^~" in read


@needs_tex
def test_a_wide_table_stays_on_the_page():
    row = ("the posterior probability of the null " * 3, "0." + "1234567890" * 20, "3.5e-4443")
    table = Table(("quantity", "value", "bound"), (row,), "lrr")
    assert "Overfull" not in pdf.typeset_document(Document("", (table,))).log


@needs_tex
def test_a_long_table_goes_on_over_pages():
    table = Table(("student", "mark"), tuple((f"name {n}", "right") for n in range(90)))
    log = pdf.typeset_document(Document("", (table,))).log
    assert "Overfull" not in log and "(2 pages" in log


@needs_tex
def test_a_failure_of_tex_is_reported_in_its_words():
    with pytest.raises(InputError, match="Undefined control sequence"):
        pdf.typeset(r"\documentclass{article}\begin{document}\nonsense\end{document}")


@pytest.mark.parametrize(
    ("own", "as_text", "as_latex"),
    [
        (r"\frac{a+b}{2}", "((a+b)/2)", r"\frac{a+b}{2}"),
        (r"x'_{\text{old}}", "x_old′", r"x_{\text{old}}^{\prime}"),
        (r"\sqrt{\hat\theta}", "√(θ̂)", r"\sqrt{\hat{\theta}}"),
    ],
)
def test_an_authors_latex_in_a_sentence(own, as_text, as_latex):
    assert Math(as_latex, as_text) in prose.split(f"so ${own}$")


@needs_tex
def test_tex_runs_without_shell_escape():
    source = r"\documentclass{article}\typeout{ESCAPE \the\pdfshellescape}"
    source += r"\begin{document}x\end{document}"
    assert "ESCAPE 0" in pdf.typeset(source).log


@needs_tex
def test_tex_is_not_run_again_once_its_references_have_settled(monkeypatch):
    passes, run = [], pdf._run
    monkeypatch.setattr(pdf, "_run", lambda *given: passes.append(given) or run(*given))
    pdf.typeset_document(Document("", (Heading("One", label="one"),)))
    assert len(passes) == 2


def test_without_tex_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="texlive-latex-extra"):
        pdf.typeset_document(Document("", ()))


def test_a_text_table_is_aligned_and_needs_no_sympy():
    program = (
        "import sys; from lindley_sym.render.documents.document import Table;"
        "from lindley_sym.render.writers.formats import write;"
        "print(write([Table(('name', 'value'), (('τ̂', '1'),), 'lr')], 'text'));"
        "print('sympy' in sys.modules)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", program], encoding="utf-8"
    )
    assert printed.splitlines() == ["name  value", "────  ─────", "τ̂         1", "False"]
