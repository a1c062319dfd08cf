"""`check` of a document: every step is judged by itself, on all cores."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from lindley_sym.engine.documents.judging.judge import DocumentStep, Verdict, by_form, judge
from lindley_sym.engine.documents.reading.declared import Declared
from lindley_sym.engine.documents.reading.sources import read_source
from lindley_sym.engine.documents.reading.steps import steps_of
from lindley_sym.errors import InputError
from lindley_sym.tactics.budget.searches import each_within, read_seconds

# Seconds of processor time for one step, unless the user asks for more.
DOCUMENT_STEP_SECONDS = 3.0
MAX_DOCUMENT_STEPS = 20_000

# Is given the items, a description and their number, and yields the items.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
_VERDICTS: tuple[Verdict, ...] = ("proved", "refuted", "undecided", "skipped")


@dataclass(frozen=True, repr=False)
class DocumentCheck:
    steps: tuple[DocumentStep, ...]
    # Parts of the document that were not read.
    notes: tuple[str, ...]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(step.verdict for step in self.steps)
        return {verdict: found[verdict] for verdict in _VERDICTS}

    @property
    def verdict(self) -> Verdict:
        """`proved` if some step is proved, and every other is proved or skipped."""
        counts = self.counts
        if counts["refuted"]:
            return "refuted"
        return "proved" if counts["proved"] and not counts["undecided"] else "undecided"

    def to_json(self) -> dict[str, Any]:
        steps = [
            {k: v for k, v in vars(step).items() if v not in (None, "")} for step in self.steps
        ]
        return {
            "verdict": self.verdict,
            "counts": self.counts,
            "steps": steps,
            "notes": [*self.notes],
        }

    def render(self, readings: bool = False, only_faults: bool = False) -> str:
        """A line for each step, as a linter writes them, and then the counts."""
        lines = list(self.notes)
        for step in self.steps:
            if step.verdict in ("refuted", "undecided") or not only_faults:
                label = "" if step.reason.startswith(step.verdict) else f"{step.verdict}: "
                lines.append(f"{step.file}:{step.line}: {label}{step.reason}")
                if step.reading and (readings or step.verdict in ("refuted", "undecided")):
                    lines.append(f"    read as {step.reading}")
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items())
        total = f"{len(self.steps)} step{'s' * (len(self.steps) != 1)}: {counts}"
        return "\n".join(
            [*lines, *[""] * bool(lines), total if self.steps else "No displayed step was found."]
        )

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<check of {len(self.steps)} steps: {self.verdict}>"


def check_document(
    path: str | os.PathLike[str],
    assume: Mapping[str, str] | None = None,
    *,
    conditions: Iterable[str] = (),
    timeout: float | None = None,
    progress: Progress = lambda items, *_: items,
) -> DocumentCheck:
    """Check every displayed chain of a LaTeX or Markdown file. `timeout` is for each step."""
    seconds = DOCUMENT_STEP_SECONDS if timeout is None else read_seconds(timeout)
    source = read_source(path)
    steps = steps_of(source, Declared().adding(assume or {}, conditions))
    if len(steps) > MAX_DOCUMENT_STEPS:
        raise InputError(f"{path} has more steps than the limit of {MAX_DOCUMENT_STEPS:,}")
    checked = {place: found for place, step in enumerate(steps) if (found := by_form(step))}
    places = [place for place in range(len(steps)) if place not in checked]
    jobs = [(steps[place], seconds) for place in places]
    # A step's numbers and its proofs each have its time.
    with closing(each_within(2 * seconds, judge, jobs)) as results:
        for job, found in progress(results, "Checking", len(jobs)):
            if not isinstance(found, DocumentStep):
                file, line = steps[places[job]].place
                found = DocumentStep(file, line, "undecided", str(found))
            checked[places[job]] = found
    return DocumentCheck(tuple(checked[place] for place in sorted(checked)), tuple(source.notes))
