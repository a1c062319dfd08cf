import tomllib

import pytest
from lindley_sym.derivations import prove, theorems

from lindley_sym.cli.main import main
from lindley_sym.errors import InputError
from lindley_sym.render.formulas import text
from lindley_sym.teaching.worksheet import worksheet


def flat(printed):
    return "".join(printed.split())


def test_a_blank_is_hidden_on_the_sheet_and_shown_in_the_key():
    sheet = worksheet("beta-posterior", [2])
    hidden, shown = (flat(text(step.fact.claim.right)) for step in sheet.proof.chains[0].steps[1:3])
    assert hidden not in flat(sheet.render()) and shown in flat(sheet.render())
    assert hidden in flat(sheet.render(key=True))


@pytest.mark.parametrize("format", ["latex", "markdown", "html"])
def test_the_blank_is_drawn_in_every_format(format):
    sheet = worksheet("beta-posterior", [2])
    mark = "<menclose" if format == "html" else r"\boxed"
    assert sheet.render(format).count(mark) > sheet.render(format, key=True).count(mark)


def test_every_proof_makes_a_worksheet():
    for entry in theorems():
        sheet = worksheet(prove(entry.id))
        assert sheet.render().count("_" * 32) == len(sheet.blanks) > 0, entry.id


def test_neighbouring_blanks_share_an_answer_file():
    (name, content), *others = worksheet("beta-posterior", [2, 3]).answer_files().items()
    assert (name, others) == ("beta-posterior-step-2.toml", [])
    assert [step == "?" for step in tomllib.loads(content)["steps"]] == [False, True, True, False]


def test_a_students_answer_is_marked(tmp_path, capsys):
    assert main(["worksheet", "normal-swap", "--blank", "1", "--answers", str(tmp_path)]) == 0
    (file,) = tmp_path.iterdir()
    template = file.read_text()
    for answer, status in (("normal_cdf((a - b)/sigma)", 0), ("normal_cdf((b - a)/sigma)", 1)):
        file.write_text(template.replace('"?"', f'"{answer}"'))
        assert main(["check", str(file)]) == status
    # A second run must not wipe out the student's work.
    assert main(["worksheet", "normal-swap", "--blank", "1", "--answers", str(tmp_path)]) == 2
    assert "normal_cdf((b - a)/sigma)" in file.read_text()


def test_a_step_that_no_file_can_hold_is_named():
    sheet = worksheet("likelihood-principle", [1])
    assert (sheet.answer_files(), sheet.unmarkable()) == ({}, [1])


def test_a_step_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="no step 99"):
        worksheet("beta-posterior", [99])


@pytest.mark.parametrize("blank", ["x", "3-1", "1,,2", "0"])
def test_bad_step_numbers(blank, capsys):
    assert main(["worksheet", "beta-posterior", "--blank", blank]) == 2
    assert capsys.readouterr().err.count("\n") == 1
