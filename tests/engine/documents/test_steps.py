"""Slips are found, and nothing that is right is called wrong."""

import re
from pathlib import Path

import pytest

from lindley_sym.engine.documents.verdicts import check_document

DOCUMENTS = [
    text
    for name in ("steps.tex", "prose.tex", "quantities.tex", "meanings.tex")
    for text in Path(__file__).with_name(name).read_text("utf-8").split("\n\n")[1:]
]
VERDICTS = re.compile(r"%((?: (?:proved|refuted|undecided|skipped|innocent|slip))+)$")
NEVER = {"innocent": "refuted", "slip": "proved"}


@pytest.mark.slow
@pytest.mark.parametrize("text", DOCUMENTS, ids=lambda text: re.sub(r"\W+", "-", text)[:40])
def test_verdicts(text, tmp_path):
    path = tmp_path / "paper.tex"
    path.write_text(text, "utf-8")
    marks = ((number, VERDICTS.search(line)) for number, line in enumerate(text.splitlines(), 1))
    expected = [(number, word) for number, mark in marks if mark for word in mark[1].split()]
    result = check_document(path)
    assert [step.line for step in result.steps] == [number for number, _ in expected], str(result)
    for step, (_, wanted) in zip(result.steps, expected, strict=True):
        is_right = step.verdict != NEVER[wanted] if wanted in NEVER else step.verdict == wanted
        assert is_right, str(result)
        assert "could not be examined" not in step.reason
