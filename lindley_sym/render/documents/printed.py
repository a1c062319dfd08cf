"""Proofs that have been laid out, each on its own, and what a document says only once.

They hold no facts, so they can be made on several cores.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from lindley_sym.kernel import Lemma
from lindley_sym.render.documents import conditions
from lindley_sym.render.documents import document as doc
from lindley_sym.render.documents.document import Block, Inline, Paragraph, joined

Part = TypeVar("Part", doc.Theorem, doc.Argument)


class Printed(NamedTuple):
    theorem: doc.Theorem
    argument: doc.Argument
    status: str
    assumed: Inline
    # What must be said of its letters, and of the standard signs in the theorem and in all of it.
    letters: list[Inline]
    theorem_signs: list[Inline]
    signs: list[Inline]
    cites: list[Lemma]
    # The names of its variables, and those among the names to be changed that it has.
    variables: set[str]
    renamed: set[str]

    def notes(self, signs: Sequence[Inline], lemmas: Inline) -> doc.Notes:
        notes = {
            "Status": self.status,
            "Notation": (joined(signs, "; ", "; "), ".") if signs else "",
            "Assumptions": (self.assumed or "None", "."),
            "Cited lemmas": lemmas if self.cites else "None.",
        }
        said = ((doc.Strong(f"{label}."), " ", note) for label, note in notes.items() if note)
        return doc.Notes(tuple(map(Paragraph, said)))


def with_footers(proofs: Iterable[Printed], brief: bool = False) -> Iterator[Block]:
    """A sign is explained, and a lemma stated, where it is first used; if `brief`, never."""
    known: set[Inline | Lemma] = set()
    for proof in proofs:
        fresh = set() if brief else {*proof.signs, *proof.cites} - known
        known |= fresh
        lemmas = [describe_lemma(lemma, lemma in fresh) for lemma in proof.cites]
        yield saying(proof.theorem, "Here ", proof.letters)
        yield proof.argument
        yield proof.notes([s for s in proof.signs if s in fresh], joined(lemmas, " ", " "))


def for_a_paper(proofs: Iterable[Printed]) -> Iterator[Block]:
    """With no footer: a proof says what it cites in its last sentence."""
    known: set[Inline] = set()
    for proof in proofs:
        first = [sign for sign in proof.theorem_signs if sign not in known]
        later = [sign for sign in proof.signs if sign not in {*known, *first}]
        known.update(proof.signs)
        yield saying(proof.theorem, "Here ", [*proof.letters, *first])
        yield saying(
            saying(proof.argument, "Here ", later),
            "The proof rests on these standard results: ",
            [*map(_with_source, proof.cites)],
        )


def saying(part: Part, opening: str, clauses: Sequence[Inline]) -> Part:
    """With one more sentence at its end, if there are any `clauses`."""
    sentence = Paragraph((opening, conditions.sentence(list(clauses)), "."))
    return replace(part, body=(*part.body, sentence)) if clauses else part


def link_to(lemma: Lemma) -> doc.Link:
    return doc.Link(lemma.name, f"lemma-{lemma.id}")


def _with_source(lemma: Lemma, stating: bool = False) -> Inline:
    statement = (": ", lemma.statement.rstrip(".")) if stating else ""
    return (
        doc.Emphasis(lemma.name),
        statement,
        " [",
        doc.Citation(lemma.reference, lemma.source),
        "]",
    )


def describe_lemma(lemma: Lemma, stating: bool = True) -> Inline:
    return _with_source(lemma, stating), "."
