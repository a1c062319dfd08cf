"""BibTeX for the sources of cited lemmas."""

import re
from collections.abc import Iterable
from pathlib import Path

from lindley_sym.kernel import Lemma
from lindley_sym.render.chains import Proof


def entries() -> dict[str, str]:
    """Each entry of the project's bibliography, by its key."""
    text = Path(__file__).with_name("references.bib").read_text("utf-8")
    return {found[1]: found[0] for found in re.finditer(r"(?ms)^@\w+\{([^,]+),.*?^\}", text)}


def bibtex(proofs: Proof | Iterable[Proof]) -> str:
    """The entries that a fragment of these proofs cites."""
    chosen = [proofs] if isinstance(proofs, Proof) else list(proofs)
    steps = (step for proof in chosen for chain in proof.chains for step in chain.steps)
    working = (lemma for step in steps for line in step.working for lemma in line.fact.lemmas)
    return sources([*working, *(lemma for proof in chosen for lemma in proof.cites)])


def sources(lemmas: Iterable[Lemma]) -> str:
    known = entries()
    return "\n".join(known[key] + "\n" for key in sorted({lemma.reference for lemma in lemmas}))
