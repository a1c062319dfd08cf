"""`lindley prove`."""

from typing import Annotated

import typer

from lindley_sym.choices import choose
from lindley_sym.cli.options import Json, Output, emit_json, progress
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


def command(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="As `lindley list` shows them.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every theorem.")] = False,
    format: Format = None,
    output: Output = None,
    detail: Detail = "lecture",
    rename: Rename = None,
    fragment: Fragment = False,
    bib: Bib = None,
    width: Width = None,
    as_json: Json = False,
) -> None:
    """Check proofs now, and print them.

    \b
    Examples:
      lindley prove negbin-limit
      lindley prove --all --format pdf -o proofs.pdf
      lindley prove binomial-tail --rename theta=pi --fragment -o tail.tex --bib tail.bib
    """
    if bool(ids) == every:
        raise InputError("name theorems (see `lindley list`) or give --all" + ", not both" * every)
    printing = ProofOutput(format, output, detail, rename, fragment, bib, width, as_json)

    from lindley_sym.derivations import prove, theorems

    known = [entry.id for entry in theorems()]
    chosen = list(dict.fromkeys(choose(name, known, "theorem") for name in ids or known))
    if as_json:
        from lindley_sym.render.proofs import to_json

        emit_json(to_json(map(prove, progress(chosen, "Checking")), printing.rename), output)
    else:
        from lindley_sym.teaching.sharing import printed_theorems

        title = "P-values and posterior probabilities: the proofs" * every
        printing.emit_printed(printed_theorems(chosen, printing.style(), progress), title)
