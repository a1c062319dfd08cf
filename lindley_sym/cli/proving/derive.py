"""`lindley derive`: a theorem about the user's own model."""

from typing import Annotated

import typer

from lindley_sym.cli.options import Digits, Json, Output, Status, assignments, emit_json
from lindley_sym.cli.proving.proof_options import (
    Bib,
    Detail,
    Format,
    Fragment,
    ProofOutput,
    Rename,
    Width,
)
from lindley_sym.input_limits import SEARCH_SECONDS


def command(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A model in TOML; - reads standard input.")
    ],
    at: Annotated[
        list[str] | None,
        typer.Option(
            "--at", metavar="NAME=VALUE", help="Evaluate here; a list is [1,2]. Repeatable."
        ),
    ] = None,
    data: Annotated[
        str | None,
        typer.Option("--data", metavar="FILE", help="A table with a column for each list."),
    ] = None,
    digits: Digits = 15,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Past this, the verdict is undecided.")
    ] = SEARCH_SECONDS,
    brief: Annotated[bool, typer.Option("--brief", help="The verdict without its proofs.")] = False,
    format: Format = None,
    output: Output = None,
    detail: Detail = "lecture",
    rename: Rename = None,
    fragment: Fragment = False,
    bib: Bib = None,
    width: Width = None,
    as_json: Json = False,
) -> None:
    """Prove how the p-value and the posterior probability relate in your own model.

    For a one-sided null the verdict is exact, limit or asymptotic, with a proof; or differs, with
    a counterexample. For a point null it is paradox or derived, with the Bayes factor. Otherwise
    it is undecided, with the reason. The file holds:

    \b
      parameters = ["mu", "sigma"]
      data = ["y[i] ~ normal(mu, sigma) for i in 1..n"]
      prior = ["1/sigma"]  # optional
      null = "mu <= mu0"
      size = "n"  # optional
      [assume]
      mu0 = "real"

    \b
    Examples:
      lindley derive model.toml
      lindley derive model.toml --at "y=[5.1,4.9,6.2],mu0=5" --digits 40 --brief
      lindley derive model.toml --data trial.csv --at mu0=5 -o proof.pdf
    """
    printing = ProofOutput(format, output, detail, rename, fragment, bib, width, as_json)

    from dataclasses import replace

    from lindley_sym.engine.derive.finding import derive
    from lindley_sym.engine.derive.summary import summary, to_json

    values = assignments(at, "--at") or None
    finding = derive(file, at=values, columns=data, digits=digits, timeout=timeout)
    finding = replace(finding, proofs=()) if brief else finding
    if as_json:
        emit_json(to_json(finding, printing.rename), output)
    else:
        printing.emit(finding.proofs, preface=summary(finding, printing.rename))
    if finding.verdict == "undecided" or ((at or data) and finding.values is None):
        raise typer.Exit(Status.UNDECIDED)
