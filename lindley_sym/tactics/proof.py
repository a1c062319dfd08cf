"""A checked proof, as it is printed: chains of kernel facts with words between them."""

from dataclasses import dataclass, field
from typing import Any

from lindley_sym.kernel import Claim, Fact, Lemma, Rejected
from lindley_sym.tactics.steps import Justification


@dataclass(frozen=True)
class Step:
    """One line of a chain: `fact.claim` relates the line before to this one."""

    fact: Fact
    reason: str
    # Routine steps (algebra, unfolding a name) are the ones that a sketch leaves out.
    routine: bool = False
    # The tactics that found the step, so that it can be tried again on another claim.
    method: tuple[Justification, ...] = field(default=(), compare=False, repr=False)

    @property
    def kind(self) -> str:
        return "cited" if self.fact.lemmas else "checked"


@dataclass(frozen=True)
class Chain:
    """Steps that join up to `fact`. The `prose` introduces them and holds no displayed formula."""

    fact: Fact
    steps: tuple[Step, ...]
    prose: str = ""


@dataclass(frozen=True)
class Proof:
    """A theorem: its `chains` in reading order, and the facts among them that are its `results`.

    `setting` describes the model in words. A chain may hold under more than `assumptions`: inside
    an integral, say, or in one of several cases.
    """

    id: str
    title: str
    source: str
    setting: str
    chains: tuple[Chain, ...]
    results: tuple[Fact, ...]

    def __post_init__(self) -> None:
        facts = [*self.results, *(chain.fact for chain in self.chains)]
        facts += [step.fact for chain in self.chains for step in chain.steps]
        if not self.results or any(type(fact) is not Fact for fact in facts):
            raise Rejected("a proof needs a result, and holds only facts that the kernel made")

    @property
    def assumptions(self) -> tuple[Claim, ...]:
        """What every result assumes. A result may add conditions of its own."""
        first, *others = self.results
        return tuple(c for c in first.assumptions if all(c in f.assumptions for f in others))

    @property
    def cites(self) -> tuple[Lemma, ...]:
        lemmas = frozenset().union(*(fact.lemmas for fact in self.results))
        return tuple(sorted(lemmas, key=lambda lemma: lemma.id))

    @property
    def status(self) -> str:
        return "formal" if any(fact.formal for fact in self.results) else "proved"

    def render(self, format: str = "text", **options: Any) -> str | bytes:
        """The proof as text, Markdown, LaTeX, HTML or PDF."""
        from lindley_sym.render.proofs import render

        return render(self, format, **options)

    def to_json(self) -> dict[str, Any]:
        from lindley_sym.render.proofs import to_json

        return to_json(self)

    def __str__(self) -> str:
        return str(self.render())

    def __repr__(self) -> str:
        return f"<{self.status}: {self.title} ({self.id})>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return str(self.render("html", fragment=True))
