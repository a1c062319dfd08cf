"""A short course on Lindley's paradox.

Its prose is book.md. There, `::: theorem ID`, `::: table NAME` and `::: figure N` stand for what
is generated, `[@label]` refers to one of them or to a section, and `{name}` is a computed number.
A figure's passage goes on to describe the picture. `::: statement ID` leaves the theorem's proof
until `::: proofs`, and `::: others` states every theorem that the prose does not place.
`::: only html WORDS` is a paragraph for that format alone.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from lindley_sym.choices import choose
from lindley_sym.derivations import theorems
from lindley_sym.render.documents import document as doc
from lindley_sym.render.documents.document import Block, Inline, Paragraph, joined
from lindley_sym.render.documents.printed import Printed, describe_lemma, link_to, saying
from lindley_sym.render.proofs import publish, read_style
from lindley_sym.render.writers.formats import write
from lindley_sym.teaching.sharing import Job, Progress, on_all_cores, silent, theorem_jobs

FORMATS = ("pdf", "html")


@dataclass(frozen=True)
class Book:
    """Each rendering checks every proof and runs every simulation, on all cores."""

    progress: Progress = field(default=silent, repr=False)

    def render(self, format: str = "pdf") -> str | bytes:
        """The book as the bytes of a PDF, or as one HTML page that needs no network."""
        format = choose(format, FORMATS, "format")
        (written,) = (
            publish(whole, format)
            for whole in self.progress([self.document(format)], "Typesetting")
        )
        return written

    def document(self, format: str) -> doc.Document:
        passages = _passages()
        made = on_all_cores(_jobs(passages, format), self.progress, "Proving and drawing")
        cited = {x for part in made.values() if isinstance(part, Printed) for x in part.cites}
        lemmas, numbers = sorted(cited, key=lambda lemma: lemma.name), made["numbers"]
        blocks: list[Block] = []
        postponed: list[Block] = []
        explained: set[Inline] = set()
        for passage in passages:
            match passage.split():
                case [":::", "theorem" | "statement" as kind, id]:
                    theorem, *proof = _blocks(made[id], explained, linked=format == "html")
                    explained.update(made[id].signs)
                    blocks.append(theorem)
                    (blocks if kind == "theorem" else postponed).extend(proof)
                case [":::", "proofs"]:
                    blocks += postponed
                case [":::", "table" | "figure" as kind, name, *_]:
                    blocks.append(made[f"{kind} {name}"])
                case [":::", "lemmas"]:
                    labels = tuple(link_to(lemma).label for lemma in lemmas)
                    blocks.append(doc.Items(tuple(map(describe_lemma, lemmas)), labels))
                case [":::", "only", wanted, *words]:
                    blocks += [_prose(" ".join(words), numbers)] * (wanted == format)
                case _:
                    blocks.append(_prose(passage, numbers))
        subtitle = "A short course on p-values and posterior probabilities, with checked proofs"
        return doc.Document("Lindley’s paradox", tuple(blocks), subtitle, contents=True)

    def _repr_html_(self) -> str:
        return write(self.document("html").blocks, "html")


def book(progress: Progress = silent) -> Book:
    """The course, to `render` as PDF or HTML."""
    return Book(progress)


def _passages() -> list[str]:
    text = Path(__file__).with_name("book.md").read_text("utf-8").strip()
    placed = re.findall(r"(?m)^::: (?:theorem|statement) (\S+)", text)
    others = [f"::: statement {entry.id}" for entry in theorems() if entry.id not in placed]
    section = ["## Further theorems", *others] if others else []
    passages = text.split("\n\n")
    return [p for each in passages for p in (section if each == "::: others" else [each])]


def _jobs(passages: list[str], format: str) -> list[Job]:
    style = replace(read_style(format), lists_lemmas=True)
    style = style if format == "html" else replace(style, working="omitted")
    apart = re.findall(r"(?m)^::: statement (\S+)", "\n".join(passages))
    proofs = theorem_jobs([entry.id for entry in theorems()], style, apart)
    figures = [passage for passage in passages if passage.startswith("::: figure")]
    return [partial(_studies, figures, format), *proofs]


def _studies(figures: list[str], format: str) -> dict[str, Any]:
    """The figures, tables and numbers are one job, since they load the same large libraries."""
    from lindley_sym.teaching.book_tables import TABLES, quoted

    made: dict[str, Any] = {f"table {n}": replace(make(), label=n) for n, make in TABLES.items()}
    for _, _, number, *words in map(str.split, figures):
        made[f"figure {number}"] = _figure(int(number), " ".join(words), format)
    return made | {"numbers": quoted()}


def _blocks(proof: Printed, explained: set[Inline], linked: bool) -> list[Block]:
    """The theorem has the signs that are new to the reader, and is `linked` to what it needs."""
    signs = [sign for sign in proof.signs if sign not in explained]
    theorem = saying(saying(proof.theorem, "Here ", proof.letters), "From here on, ", signs)
    anchor, lemmas = f"proof-{theorem.label}", joined([*map(link_to, proof.cites)], "; ", "; ")
    if linked:
        links = Paragraph((doc.Link("Proof", anchor), ". Lemmas: ", lemmas or "none", "."))
        theorem = replace(theorem, body=(*theorem.body, doc.Notes((links,))))
    return [theorem, replace(proof.argument, anchor=anchor), proof.notes([], (lemmas, "."))]


def _figure(number: int, description: str, format: str) -> doc.Figure:
    from lindley_sym.studies.figures import figure

    drawn = figure(number)
    command = doc.Code(f"lindley figure {number}")
    caption = f"{drawn.title}. {drawn.sentence} Drawn by ", command, "."
    image = drawn.image("pdf" if format == "pdf" else "svg")
    return doc.Figure(image, caption, f"figure-{number}", description)


def _prose(passage: str, numbers: Mapping[str, str]) -> Block:
    if heading := re.fullmatch(r"(#+) (.*?)(?: \{#(.*)\})?", passage):
        return doc.Heading(heading[2], len(heading[1]), heading[3] or "")
    text = passage.format_map(numbers).replace("'", "’")
    if text.startswith("- "):
        return doc.Items(tuple(map(_inline, text[2:].split("\n- "))))
    return Paragraph(_inline(text))


def _inline(text: str) -> Inline:
    pieces = re.split(r"\[@([\w-]+)\]|`([^`]+)`", " ".join(text.split()))
    kinds = cycle((str, doc.Reference, doc.Code))
    return tuple(kind(piece) for kind, piece in zip(kinds, pieces, strict=False) if piece)
