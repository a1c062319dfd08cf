"""Finding the steps of a document: its files, macros, displays and lines."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from lindley_sym.cli.main import main
from lindley_sym.engine.documents.judging.judge import by_form
from lindley_sym.engine.documents.reading.declared import Declared
from lindley_sym.engine.documents.reading.sources import read_source
from lindley_sym.engine.documents.reading.steps import steps_of
from lindley_sym.engine.documents.verdicts import check_document
from lindley_sym.errors import InputError
from lindley_sym.syntax.writing import typed


@pytest.fixture
def write(tmp_path):
    def write(text, name="paper.tex"):
        path = tmp_path / "folder" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return write


def found(path):
    """Each step as `line: left = right`, with ? for a side that is not read."""

    def side(formula):
        return "?" if formula.draft is None else typed(formula.draft)

    steps = steps_of(read_source(path), Declared())
    return [f"{s.place.line}: {side(s.left)} {s.sign.text} {side(s.right)}" for s in steps]


def test_lines_and_chains(write):
    text = r"""\begin{align}
        a &= b \\
          &\quad + c \label{x=y} \\
          &\overset{(1)}{\le} d && \text{since } b < 0 \\
        u + 1 &= v, \qquad w + 1 = z
      \end{align}
      so that $k = 2$ and
      \[ {} = t \]"""
    assert found(write(text)) == [
        "2: a = b + c",
        "4: b + c <= d",
        "5: u + 1 = v",
        "5: w + 1 = z",
        "8: z = t",
    ]


def test_what_tex_would_not_print_is_not_read(write):
    text = r"""% \[ a = 1 \]
      \begin{verbatim} $$ a = 2 $$ \end{verbatim} \verb|$$| 5\% \[ a = 3 \]
      \iffalse \[ a = 4 \] \fi
      \end{document} \[ a = 5 \]"""
    assert found(write(text)) == ["2: a = 3"]


def test_markdown(write):
    text = (
        "---\ntitle: $$a = 1$$\n---\nIt costs $5, or 10% of $50.\n$$a = 2$$\n"
        "```\n$$a = 3$$\n```\n`$$a = 4$$` <!-- $$a = 5$$ -->\n```math\na = 6\n```\n"
    )
    assert found(write(text, "page.md")) == ["5: a = 2", "11: a = 6"]


@pytest.mark.parametrize(
    "text",
    [
        "> Note\n> $$\n> a\n> = 2\n> $$\n",
        "\n\\\\[\na\n= 2\n\\\\]\n",
        "--- \nx: $$b = 1$$\n--- \n$$a \u200b= 2$$",
    ],
)
def test_markdown_as_other_tools_write_it(write, text):
    assert found(write(text, "page.md")) == ["4: a = 2"]


def test_a_line_of_a_display_may_start_with_a_sign(write):
    assert found(write("$$ a\n> 2 $$", "page.md")) == ["2: a > 2"]


@pytest.mark.slow
def test_macros_are_expanded_within_bounds(write):
    text = r"""\def\be{\begin{equation}} \def\ee{\end{equation}} \def\loop{\loop\loop}
      \newcommand{\half}[1]{\frac{#1}{2}} \DeclarePairedDelimiter\abs{\lvert}{\rvert}
      \be a = \loop \ee \be b =
      \half{\abs*{x}} \ee"""
    assert found(write(text)) == ["3: a = ?", "3: b = abs(x)/2"]
    with pytest.raises(InputError, match="macros expand past the limit"):
        found(write(r"\def\a{\a x}" + r"\a " * 300))


def test_inputs_stay_inside_the_folder(write, tmp_path):
    (tmp_path / "outside.tex").write_text(r"\[ a = 1 \]")
    write(r"\newcommand{\two}{2}", "own.sty")
    write("\n\\[ a = \\two \\] \\input{paper}", "parts/one.tex")
    path = write(r"\usepackage{amsmath,own} \input{parts/one} \input ../outside \include{link}")
    path.with_name("link.tex").symlink_to(tmp_path / "outside.tex")
    result = check_document(path)
    assert [(step.file, step.line) for step in result.steps] == [
        (str(path.parent / "parts/one.tex"), 2)
    ]
    causes = [note.rpartition(": ")[2][:14] for note in result.notes]
    assert causes == ["it includes it", "it is outside ", "it is outside "]


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("assume a: positiv", "did you mean 'positive'"),
        ("assume y[1]: positive", "declare the whole list y"),
        ("assume a + b: real", "not the name of a variable"),
        ("suppose a > 0", "is not understood"),
    ],
)
def test_a_comment_that_is_not_understood_names_its_line(write, comment, cause):
    with pytest.raises(InputError, match=rf"paper.tex:2: .*{cause}"):
        found(write(f"\n% lindley: {comment}"))


@pytest.mark.slow
def test_the_command(write, capsys):
    path = write("$$\ny = \\sqrt{x^2}\n= x\n$$", "page.md")
    assert main(["check", str(path), "--json"]) == 3
    steps = json.loads(capsys.readouterr().out)["steps"]
    assert [(step["line"], step["reason"]) for step in steps] == [
        (2, "a definition"),
        (3, "it fails for some x below 0, which the text does not rule out"),
    ]
    assert main(["check", str(path), "--assume", "x=positive"]) == 0
    assert main(["check", str(path), "--assume", "x=negative"]) == 1
    assert f"{path}:3: refuted: at x = -" in capsys.readouterr().out


@pytest.mark.slow
def test_among_threads_as_in_jupyter(write):
    path = write(r"\[ \mathrm{Var}(2X) = 4\mathrm{Var}(X) \] \[ v = (a + b)^2 = a^2 + ab + b^2 \]")
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(check_document, path).result()
    assert [step.verdict for step in result.steps] == ["proved", "skipped", "refuted"]


@pytest.mark.slow
def test_a_doubtful_step_names_the_fact_that_it_needs(write):
    (_, step) = check_document(write(r"Shares. \[ v = p^2 q + p q^2 = pq \]")).steps
    assert step.verdict == "undecided"
    assert re.match(
        r"it holds if (p \+ q|q \+ p) = 1, but it fails in general: at p = ", step.reason
    )


PIECES = r"""
$ $$ \[ \] \( = = = < & \\ { } ( ) [ ] , . : + - ^ _ ' | x y n 1 2 \begin{align} \end{align} \begin
\end \begin{cases} \left \right \frac \sum_i \int_0^1 dx \text{if} \quad \overset \def\a \a
\let #1 \input % \bar \not \in \tag \mathrm \begin{pmatrix} \end{pmatrix} ``` <!-- f(x) ^\top \dots
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["paper.tex", "page.md"])
def test_any_text_gives_steps_that_can_be_judged_by_form(write, name):
    chance, reasons = random.Random(5), set()
    for _ in range(300):
        pieces = chance.choices([*PIECES.split(), "\n", "\n\n"], k=chance.randint(1, 25))
        path = write(f"$$ {' '.join(pieces)} $$", name)
        for step in steps_of(read_source(path), Declared()):
            reasons.add(getattr(by_form(step), "reason", None))
    assert {None, "a definition"} < reasons
