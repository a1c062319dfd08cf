import re
import shutil

import pytest
from browsers import PROGRAMS, new_page, wait_for
from lindley_sym.derivations import theorems

from lindley_sym.render.writers import pdf
from lindley_sym.render.writers.formats import write_document
from lindley_sym.studies.figures import NUMBERS
from lindley_sym.teaching.book import book
from lindley_sym.teaching.book_tables import TABLES, quoted

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def course():
    return book().document("html")


@pytest.fixture(scope="module")
def page(course):
    return write_document(course, "html")


def test_every_theorem_table_and_figure_is_there_once(page):
    wanted = [*(entry.id for entry in theorems()), *TABLES, *(f"figure-{n}" for n in NUMBERS)]
    anchors = re.findall(r'<(?:section class="theorem"|figure)[^>]* id="([^"]+)"', page)
    assert sorted(anchors) == sorted(wanted)


def test_every_reference_leads_somewhere(page):
    anchors = re.findall(r' id="([^"]+)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(anchors)
    assert "theorem <code>" not in page


def test_the_page_needs_no_network(page):
    assert all(
        link.startswith(("#", "data:")) for link in re.findall(r'(?:href|src)="([^"]*)', page)
    )
    assert "url(" not in page and "<script" not in page


def test_steps_unfold_and_no_latex_is_left(page):
    body = page.partition("<header>")[2]
    assert "<details>" in body and not re.findall(r"\\.{0,12}", body)


def test_each_theorem_leads_to_its_proof_and_each_picture_is_described(page):
    assert all(f'href="#proof-{entry.id}"' in page for entry in theorems())
    assert 'href="#lemma-' in page
    assert all(len(words.split()) > 15 for words in re.findall('alt="([^"]*)', page))


CUT_OFF = """[...document.querySelectorAll("main, p, li, .formula, .scroll")]
  .filter(each => each.clientWidth && each.scrollWidth > each.clientWidth + 2)
  .filter(each => !getComputedStyle(each).backgroundImage.includes("gradient"))
  .map(each => each.textContent.slice(0, 80))"""


@pytest.mark.parametrize("browser", PROGRAMS)
def test_on_a_phone(browser, page, tmp_path):
    if PROGRAMS[browser] is None:
        pytest.skip(f"needs {browser}")
    (tmp_path / "book.html").write_text(page, "utf-8")
    with new_page(browser, 390) as phone:
        phone.goto((tmp_path / "book.html").as_uri())
        assert phone.evaluate(CUT_OFF) == []
        link = "document.querySelector('#mvn-limit a[href^=\"#proof\"]')"
        phone.evaluate(f"{link}.scrollIntoView()")
        place = phone.evaluate("scrollY")
        phone.evaluate(f"{link}.click()")
        wait_for(phone, f"scrollY > {place} + 1000")
        phone.evaluate("history.back()")
        wait_for(phone, f"Math.abs(scrollY - {place}) < 2")


def test_the_quoted_numbers_are_the_published_ones():
    numbers = quoted()
    assert (numbers["coin_binomial"], numbers["coin_negbin"]) == ("0.0730", "0.0327")
    assert (numbers["births_p"], numbers["births_point"]) == ("0.0362", "0.954")


def test_the_type_two_error_is_the_textbook_one():
    # Φ(0.96) − Φ(−2.96), from tables, and exp(1/2 − 1.96).
    assert TABLES["errors"]().rows[0] == ("100", "0.0500", "0.830", "0.232")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_nothing_runs_off_the_page():
    log = pdf.typeset_document(book().document("pdf")).log
    assert not re.findall("Overfull.*|.*undefined.*|.*multiply.defined.*", log)
