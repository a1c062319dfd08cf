"""`check`: a kernel proof of each step of the user's own derivation, or the first bad step."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

from lindley_sym.engine.check import report
from lindley_sym.engine.check.derivation import Derivation, Source, read_derivation
from lindley_sym.engine.check.links import Link, News, Statement, as_typed, decide
from lindley_sym.engine.check.refutation.counterexamples import Counterexample
from lindley_sym.engine.check.theorem import proved_step, theorem
from lindley_sym.engine.documents import is_document
from lindley_sym.errors import InputError, Undecided
from lindley_sym.input_limits import SEARCH_SECONDS
from lindley_sym.kernel import Claim, Fact
from lindley_sym.render.chains import Proof, Reading, Step
from lindley_sym.render.display import Displayed
from lindley_sym.render.documents import prose
from lindley_sym.render.documents.document import Block
from lindley_sym.symbolic.claims import SIGNS
from lindley_sym.syntax.toml_files import read_toml
from lindley_sym.tactics.budget.searches import read_seconds, stream
from lindley_sym.tactics.sampling.writing_out import Setting

if TYPE_CHECKING:
    from lindley_sym.engine.documents.verdicts import DocumentCheck, Progress
    from lindley_sym.engine.marking.marks import Marks

Verdict = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class CheckedStep:
    """A step is proved exactly when it has a `fact`. `reason` says how, or why not."""

    link: Link
    reason: str
    proof: Step | None = None
    counterexample: Counterexample | None = None

    @property
    def number(self) -> int:
        return self.link.line.number

    @property
    def claim(self) -> Claim | Reading:
        """What the step says. ∝, ≈, ⇒ and ⇔ are not relations of a `Claim`."""
        reading = self.link.reading
        return Claim(*reading) if reading.relation in SIGNS else reading

    @property
    def fact(self) -> Fact | None:
        return self.proof.fact if self.proof else None

    @property
    def verdict(self) -> Verdict:
        return "proved" if self.proof else "refuted" if self.counterexample else "undecided"


@dataclass(frozen=True, repr=False)
class Check(Displayed):
    """What was found for each step, as far as the first bad one.

    `proof` is there if all of them are proved.
    """

    derivation: Derivation
    steps: tuple[CheckedStep, ...]
    proof: Proof | None

    @property
    def title(self) -> str:
        return self.derivation.title

    @property
    def verdict(self) -> Verdict:
        return "proved" if self.proof else self.telling_step.verdict

    @property
    def telling_step(self) -> CheckedStep:
        """The refuted step; failing that, the first undecided one; failing that, the last."""
        refuted = [step for step in self.steps if step.counterexample]
        return [*refuted, *(step for step in self.steps if not step.proof), self.steps[-1]][0]

    @property
    def first_bad_step(self) -> int | None:
        """The first formula counts as 0."""
        return self.telling_step.number if self.telling_step.counterexample else None

    @property
    def counterexample(self) -> Mapping[str, Setting] | None:
        """An exact value for each variable, or a list of them. It is empty if the step has none."""
        found = self.telling_step.counterexample
        return MappingProxyType(found.point) if found else None

    def render(self, format: str = "text", **options: Any) -> str | bytes:
        """The proof, or else the findings, as text, Markdown, LaTeX, HTML or PDF."""
        return report.render(self, format, **options)

    def blocks(self) -> Sequence[Block]:
        return self.proof.blocks() if self.proof else report.findings(self)

    def to_json(self) -> dict[str, Any]:
        return report.to_json(self)

    def __repr__(self) -> str:
        return (
            f"<check: {self.verdict}{'' if self.proof else f' at step {self.telling_step.number}'}>"
        )


def check(
    derivation: Source,
    assume: Mapping[Any, Any] | None = None,
    *,
    conditions: Iterable[Any] = (),
    timeout: float | None = None,
    progress: "Progress" = lambda items, *_: items,
) -> "Check | DocumentCheck | Marks":
    """Check a chain of formulas: the name of a TOML file, or a list of steps.

    A step is text, which may start with a relation such as `<=`; a SymPy expression; or a pair such
    as `("<=", expression)`. `assume` gives each variable a range, as in `{"x": "(0, 1)"}`, and a
    SymPy symbol brings its own. `conditions`, such as `"y <= n"`, tie variables together.

    A step is given up after about 3 seconds. With a `timeout`, the search may use all of that.

    The result is a `Check`; for the name of a LaTeX or Markdown file, a `DocumentCheck`; and for
    answers to a worksheet, or a folder of them, `Marks`.
    """
    if is_document(derivation):
        from lindley_sym.engine.documents.verdicts import check_document

        return check_document(
            str(derivation), assume, conditions=conditions, timeout=timeout, progress=progress
        )
    if isinstance(derivation, str | os.PathLike):
        section = None if os.path.isdir(derivation) else read_toml(derivation)
        if section is None or "worksheet" in section.entries:
            from lindley_sym.engine.marking.marks import mark

            if assume or conditions or timeout is not None:
                raise InputError("answers are marked with no further assumptions, and no timeout")
            return mark(section or derivation, progress=progress)
        derivation = section
    return check_derivation(read_derivation(derivation, assume, conditions), timeout)


def check_derivation(read: Derivation, timeout: float | None = None) -> Check:
    seconds = SEARCH_SECONDS if timeout is None else read_seconds(timeout)
    news: list[News] = []
    try:
        with closing(stream(seconds, decide, read, timeout is not None, warm=True)) as found:
            news.extend(found)
    except Undecided as error:
        return checked(read, news, str(error))
    return checked(read, news)


def checked(derivation: Derivation, news: Sequence[News], unfinished: str = "") -> Check:
    """What `decide` has reported, and why it reported no more."""
    statement = next((item for item in news if isinstance(item, Statement)), as_typed(derivation))
    outcomes = dict(item for item in news if not isinstance(item, Statement))
    steps, proved = [], []
    for number, link in statement.links.items():
        found = outcomes.get(number, unfinished)
        if isinstance(found, str):
            steps.append(CheckedStep(link, found))
        elif isinstance(found, Counterexample):
            steps.append(CheckedStep(link, found.reason, counterexample=found))
            break
        else:
            step = proved_step(link, found)
            steps.append(CheckedStep(link, prose.plain(step.reason), step))
            proved.append((link, step, found))
    if len(proved) < len(steps):
        return Check(derivation, tuple(steps), None)
    return Check(
        derivation, tuple(steps), theorem(derivation, statement.assumptions.context, proved)
    )
