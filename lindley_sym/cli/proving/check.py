"""`lindley check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lindley_sym.cli.options import Json, Output, Status, emit, emit_json, progress
from lindley_sym.cli.proving.proof_options import (
    Bib,
    Detail,
    Format,
    Fragment,
    ProofOutput,
    Rename,
    Width,
)
from lindley_sym.errors import InputError

if TYPE_CHECKING:
    from lindley_sym.engine.marking.marks import Marks

_STATUSES = {"proved": Status.DONE, "refuted": Status.REFUTED, "undecided": Status.UNDECIDED}


def command(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="TOML, .tex or .md; or a folder of answers. - is standard input."
        ),
    ],
    timeout: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="Search for this long. By default a step gets about 3 s."
        ),
    ] = None,
    assume: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=KIND", help="Declare a name, as in a=positive. Repeatable."),
    ] = None,
    conditions: Annotated[
        list[str] | None,
        typer.Option("--condition", metavar="TEXT", help="Such as 'y <= n'. Repeatable."),
    ] = None,
    readings: Annotated[
        bool, typer.Option("--readings", help="For a document: show how each step was read.")
    ] = False,
    quiet: Annotated[
        bool, typer.Option("--quiet", help="For a document: only refuted and undecided steps.")
    ] = False,
    format: Format = None,
    output: Output = None,
    detail: Detail = "lecture",
    rename: Rename = None,
    fragment: Fragment = False,
    bib: Bib = None,
    width: Width = None,
    as_json: Json = False,
) -> None:
    """Check a chain of formulas, or every chain of a LaTeX or Markdown document.

    Each step claims to equal the one before, or starts with <=, >=, < or >. The exit status is 0 if
    all are proved, 1 if one is refuted, and 3 if one is undecided. A file looks like this:

    \b
      steps = ["beta(a + 1, b)/beta(a, b)", "a/(a + b)", "<= 1"]
      [assume]
      a = "positive"
      b = "(0, 10)"

    \b
    Examples:
      lindley check paper.tex
      lindley check derivation.toml
      lindley check derivation.toml --format pdf -o proof.pdf
    """
    printing = ProofOutput(format, output, detail, rename, fragment, bib, width, as_json)

    declared = dict(map(_declaration, assume or ()))

    from lindley_sym.engine.check.verdicts import Check, check
    from lindley_sym.engine.documents import is_document

    if not is_document(file) and (readings or quiet):
        raise InputError("--readings and --quiet go with a .tex or .md file")
    if is_document(file) and (format not in (None, "text") or rename or fragment or bib):
        raise InputError("the report on a document is plain text, or JSON")
    result: Any = check(
        file, declared, conditions=conditions or (), timeout=timeout, progress=progress
    )
    if as_json:
        emit_json(result.to_json(), output)
    elif is_document(file):
        emit(result.render(readings=readings, only_faults=quiet), output)
    elif not isinstance(result, Check):
        emit_marks(result, printing.format, output, as_json)
    elif result.proof:
        printing.emit([result.proof])
    else:
        page = {"rename": printing.rename, "fragment": printing.fragment, "width": width}
        emit(result.render(printing.format, **page), output)
    raise typer.Exit(_STATUSES[result.verdict])


def _declaration(text: str) -> tuple[str, str]:
    name, _, kind = (part.strip() for part in text.partition("="))
    if not name or not kind:
        raise InputError(f"--assume takes NAME=KIND, such as a=positive, not {text[:40]!r}")
    return name, kind


def emit_marks(marks: "Marks", format: str, output: Path | None, as_json: bool) -> None:
    from lindley_sym.render.documents.document import Document
    from lindley_sym.render.proofs import publish

    if as_json:
        emit_json(marks.to_json(), output)
    else:
        emit(publish(Document("", tuple(marks.blocks())), format), output)
