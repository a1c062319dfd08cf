"""`lindley verify`."""

from typing import Annotated

import typer

from lindley_sym.cli.options import Digits, Json, Output, Status, progress, protect_inputs
from lindley_sym.cli.table_options import Format, table_printer


def command(
    file: Annotated[
        str | None,
        typer.Argument(metavar="[FILE]", help="A claims file. By default, the two papers."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="End with status 1 if a number disagrees.")
    ] = False,
    digits: Digits = 15,
    format: Format = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Recompute the numbers that a paper prints.

    Each is worked out from the paper's own inputs, and agrees if the right value rounds to it.

    \b
    Examples:
      lindley verify
      lindley verify my-claims.toml --strict --format markdown
    """
    show = table_printer(format, as_json, output)
    protect_inputs(output, file)
    from lindley_sym.studies.verify import verify

    result = verify(file, digits=digits, progress=lambda claims: progress(claims, "Verifying"))
    show(result)
    if strict and result.disagreements:
        raise typer.Exit(Status.REFUTED)
