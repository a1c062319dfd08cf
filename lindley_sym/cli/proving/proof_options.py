"""The options of every command that prints a proof."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lindley_sym.choices import choose
from lindley_sym.cli.options import assignments, emit
from lindley_sym.errors import InputError
from lindley_sym.files import reserve_output, write_whole

if TYPE_CHECKING:
    from lindley_sym.render.chains import Proof
    from lindley_sym.render.documents.document import Block
    from lindley_sym.render.documents.layout import Style
    from lindley_sym.render.documents.printed import Printed

_SUFFIXES = {
    "text": (".txt",),
    "markdown": (".md",),
    "latex": (".tex",),
    "html": (".html", ".htm"),
    "pdf": (".pdf",),
}

Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="|".join(_SUFFIXES),
        help="By default the one that the name after -o suggests, and otherwise text.",
    ),
]
Detail = Annotated[
    str,
    typer.Option(
        "--detail",
        metavar="sketch|lecture|full",
        help="A sketch leaves out routine steps; full shows every step of the kernel.",
    ),
]
Rename = Annotated[
    list[str] | None,
    typer.Option(
        "--rename", metavar="OLD=NEW", help="Rename a symbol, as in theta=pi. Repeatable."
    ),
]
Fragment = Annotated[
    bool, typer.Option("--fragment", help="LaTeX to \\input into a paper, not a whole document.")
]
Bib = Annotated[
    Path | None,
    typer.Option("--bib", metavar="FILE", help="Write the fragment's BibTeX here, and \\cite it."),
]
Width = Annotated[
    float | None,
    typer.Option(
        "--width", metavar="EMS", help="The length of a line: 32 by default, 22 for two columns."
    ),
]


def chosen_format(
    format: str | None, output: Path | None, default: str = "text", among: Sequence[str] = ()
) -> str:
    """The format asked for or implied. What cannot be written is refused before any work."""
    known = among or tuple(_SUFFIXES)
    if output is not None and not output.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {output.parent}")
    suffix = output.suffix.lower() if output else ""
    implied = next((name for name in _SUFFIXES if suffix in _SUFFIXES[name]), default)
    chosen = choose(format or implied, known, "format")
    if chosen == "pdf":
        from lindley_sym.render.writers.pdf import require_tex

        require_tex()
    return chosen


class ProofOutput:
    """Where and how to print proofs. Make it before the work, so that bad options fail fast."""

    def __init__(
        self,
        format: str | None,
        output: Path | None,
        detail: str,
        rename: Sequence[str] | None,
        fragment: bool,
        bib: Path | None,
        width: float | None,
        as_json: bool,
    ) -> None:
        if as_json and (format or fragment or bib):
            raise InputError("--json cannot go with --format, --fragment or --bib")
        if bib is not None:
            reserve_output(bib)
        self.output, self.bib, self.width = output, bib, width
        self.fragment = fragment or bib is not None
        self.format = chosen_format(format, output, "latex" if self.fragment else "text")
        if bib is not None and self.format != "latex":
            raise InputError("--bib goes with a LaTeX fragment")
        if bib is not None and output is not None and bib.resolve() == output.resolve():
            raise InputError("--bib and -o name the same file")
        self.detail = choose(detail, ("sketch", "lecture", "full"), "level of detail")
        self.rename = assignments(rename, "--rename", "OLD=NEW")

    def style(self) -> "Style":
        from lindley_sym.render.proofs import read_style

        return read_style(self.format, self.detail, self.rename, self.fragment, self.width)

    def emit(self, proofs: Sequence["Proof"], preface: Sequence["Block"] = ()) -> None:
        from lindley_sym.render.proofs import printed

        self.emit_printed(printed(proofs, self.style()), preface=preface)

    def emit_printed(
        self, proofs: Sequence["Printed"], title: str = "", preface: Sequence["Block"] = ()
    ) -> None:
        from lindley_sym.render.bibliography import sources
        from lindley_sym.render.proofs import compose

        emit(compose(proofs, self.style(), self.bib is not None, title, preface), self.output)
        if self.bib is not None:
            write_whole(self.bib, sources(lemma for proof in proofs for lemma in proof.cites))
