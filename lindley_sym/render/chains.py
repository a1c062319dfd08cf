"""A checked proof, as it is printed: chains of kernel facts with words between them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lindley_sym.kernel import Claim, Context, Fact, Lemma, Rejected
from lindley_sym.render.display import Displayed
from lindley_sym.render.documents import prose
from lindley_sym.render.documents.document import Block
from lindley_sym.render.formulas import Reading as Reading


@dataclass(frozen=True)
class Step:
    """One line of a chain: `fact.claim` relates the line before to this one."""

    fact: Fact
    reason: str
    # Routine steps (algebra, unfolding a name) are the ones that a sketch leaves out.
    routine: bool = False
    # The facts and tactics that found the step, so that it can be tried again on another claim.
    method: tuple[Fact | Callable[[Context, Claim], Iterable[Fact]], ...] = field(
        default=(), compare=False, repr=False
    )
    # Finds the `working`, which takes time and is wanted only for printing.
    explain: Callable[[], tuple["Step", ...]] = field(default=tuple, compare=False, repr=False)
    reading: Reading | None = None
    # Prose and reasons refer to this line as @label, and it then gets a number.
    label: str = ""
    # An author's own words for the reason, which nothing has checked.
    remark: str = ""

    @cached_property
    def working(self) -> tuple["Step", ...]:
        """The lines that a textbook would write, from this step's left side to its right."""
        return self.explain()

    @property
    def kind(self) -> str:
        return "cited" if self.fact.lemmas else "checked"


@dataclass(frozen=True)
class Chain:
    """Steps that join up to `fact`. The `prose` introduces them and holds no displayed formula."""

    fact: Fact
    steps: tuple[Step, ...]
    prose: str = ""
    reading: Reading | None = None


@dataclass(frozen=True, repr=False)
class Proof(Displayed):
    """A theorem: its `chains` in reading order, and the facts among them that are its `results`.

    `setting` describes the model in words. A chain may hold under more than `assumptions`: inside
    an integral, say, or in one of several cases. `notation` has an author's LaTeX for a variable,
    by its name. If `as_typed`, the steps keep the order in which their author wrote each formula.
    """

    id: str
    title: str
    source: str
    setting: str
    chains: tuple[Chain, ...]
    results: tuple[Fact, ...]
    notation: Mapping[str, str] = field(default_factory=dict, hash=False)
    as_typed: bool = False

    def __post_init__(self) -> None:
        if not self.results or any(type(fact) is not Fact for fact in self.facts):
            raise Rejected("a proof needs a result, and holds only facts that the kernel made")

    @property
    def facts(self) -> list[Fact]:
        """The results, the chains and their steps."""
        return [*self.results, *(part.fact for part in self.parts)]

    @property
    def parts(self) -> list[Chain | Step]:
        return [*self.chains, *(step for chain in self.chains for step in chain.steps)]

    @property
    def assumptions(self) -> tuple[Claim, ...]:
        """What every result assumes. A result may add conditions of its own."""
        first, *others = self.results
        return tuple(c for c in first.assumptions if all(c in f.assumptions for f in others))

    @property
    def cites(self) -> tuple[Lemma, ...]:
        return tuple(lemmas_beneath(self.facts))

    @property
    def status(self) -> str:
        return "proved"

    def blocks(self) -> list[Block]:
        from lindley_sym.render.documents.layout import Layout, Style

        return Layout(self, Style(working="folded")).blocks()

    def render(self, format: str = "text", **options: Any) -> str | bytes:
        """The proof as text, Markdown, LaTeX, HTML or PDF."""
        from lindley_sym.render.proofs import render

        return render(self, format, **options)

    def to_json(self) -> dict[str, Any]:
        from lindley_sym.render.proofs import to_json

        return to_json(self)[0]

    def __repr__(self) -> str:
        return f"<{self.status}: {prose.plain(self.title)} ({self.id})>"


def lemmas_beneath(facts: Iterable[Fact]) -> list[Lemma]:
    return sorted({lemma for fact in facts for lemma in fact.lemmas}, key=lambda lemma: lemma.id)


def _fact_as_html(fact: Fact) -> str:
    from lindley_sym.render.proofs import render_fact

    return render_fact(fact, "html")


# The kernel knows nothing of printing, so a fact learns here how to show itself in Jupyter.
setattr(Fact, "_repr_html_", _fact_as_html)  # noqa: B010
