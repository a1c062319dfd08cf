"""Checking and laying out many theorems, with the work shared between all cores."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from operator import call
from typing import Any

from lindley_sym.derivations import prove, theorems
from lindley_sym.render.documents.layout import Layout, Style
from lindley_sym.render.documents.printed import Printed

# Wraps a sequence of jobs, given what they are for, to show how far they have come.
Progress = Callable[[Sequence[Any], str], Iterable[Any]]
# Makes some parts of a document, and gives them by name.
Job = Callable[[], dict[str, Any]]
# Seconds for one job.
_PATIENCE = 600
# Fewer theorems than this are done before other processes would have started.
_MANY = 6
# The one folder of the catalogue whose topics do not build on one another.
_UNRELATED = "one_sided"


def silent(jobs: Sequence[Any], _: str) -> Iterable[Any]:
    return jobs


def printed_theorems(
    ids: Sequence[str], style: Style, progress: Progress = silent
) -> list[Printed]:
    if len(ids) < _MANY:
        return list(_laid_out(progress(ids, "Checking"), style).values())
    made = on_all_cores(theorem_jobs(ids, style), progress, "Checking")
    return [made[id] for id in ids]


def theorem_jobs(ids: Collection[str], style: Style, apart: Collection[str] = ()) -> list[Job]:
    """Theorems that use one another are one job, lest each process prove them for itself.

    The longest jobs start first. The later a theorem is in the catalogue, the longer it takes.
    """
    places = {entry.id: place for place, entry in enumerate(theorems())}
    groups: dict[str, list[str]] = {}
    for entry in theorems():
        if entry.id in ids:
            folder = entry.topic.partition(".")[0]
            groups.setdefault(entry.topic if folder == _UNRELATED else folder, []).append(entry.id)
    longest_first = sorted(groups.values(), key=lambda group: -sum(places[id] for id in group))
    return [partial(_laid_out, group, style, apart) for group in longest_first]


def _laid_out(ids: Iterable[str], style: Style, apart: Collection[str] = ()) -> dict[str, Printed]:
    return {id: Layout(prove(id), style).printed(id in apart) for id in ids}


def on_all_cores(jobs: Sequence[Job], progress: Progress, purpose: str) -> dict[str, Any]:
    from lindley_sym.tactics.budget.searches import each_within

    made: dict[str, Any] = {}
    # An empty job starts the processes. Beside a progress bar's thread they could not be forks.
    queue: list[Job] = [dict, *jobs]
    with closing(each_within(_PATIENCE, call, queue)) as results:
        for _ in chain([None], progress(jobs, purpose)):
            _, parts = next(results)
            if isinstance(parts, Exception):
                raise parts
            made |= parts
    return made
