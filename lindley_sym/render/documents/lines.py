"""Which lines of a proof are printed, and which of them are numbered because others use them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import sympy as sp

from lindley_sym.kernel import Claim, Fact
from lindley_sym.render.chains import Chain, Reading, Step
from lindley_sym.render.formulas import sides
from lindley_sym.symbolic.claims import SIGNS
from lindley_sym.symbolic.terms import identity

_IN_PLACE_OF_NUMBERS = re.compile(r"(?:the|both) lines? above|as above")


def shown(step: Step | Chain) -> Claim | Reading:
    return step.reading or step.fact.claim


def is_relation(line: Claim | Reading) -> bool:
    """Whether it has two sides, unlike "n is an integer"."""
    return isinstance(line, Reading) or line.relation in SIGNS


def formulas_of(steps: Sequence[Step]) -> list[sp.Basic]:
    printed = [shown(steps[0]).left, *(shown(step).right for step in steps)]
    return [side for formula in printed for side in sides(formula)]


def sketched(steps: Sequence[Step]) -> list[Step]:
    """The steps but for routine equalities: a neighbouring line shows the result of each."""

    def is_routine(step: Step) -> bool:
        return step.routine and shown(step).relation == "=" and not step.label

    kept: list[Step] = []
    for step in steps:
        if kept and is_relation(shown(step)) and is_relation(shown(kept[-1])):
            telling = kept[-1] if is_routine(step) else step if is_routine(kept[-1]) else None
            if telling and _continues(kept[-1], step):
                line = Reading(shown(kept[-1]).left, shown(telling).relation, shown(step).right)
                kept[-1] = replace(telling, reading=line, label=step.label or telling.label)
                continue
        kept.append(step)
    return kept


def worked(step: Step) -> list[Step]:
    """The lines of the step's working, or else the step itself."""
    if step.reading or not step.working:
        return [step]
    *lines, last = step.working
    ends = shown(step.working[0]).left, shown(last).right
    joined = len(calculations(step.working)) == 1
    if joined and all(map(is_same, ends, step.fact.claim.sides)):
        # The last line is written as its author wrote it.
        written = Reading(shown(last).left, shown(last).relation, step.fact.claim.right)
        return [*lines, replace(last, reading=written, label=step.label)]
    return [*step.working, step]


def calculations(steps: Sequence[Step]) -> list[list[Step]]:
    """Runs of steps in which each starts from the line before, so that only that need be shown."""
    runs: list[list[Step]] = []
    for step in steps:
        if runs and _continues(runs[-1][-1], step):
            runs[-1].append(step)
        else:
            runs.append([step])
    return runs


def _continues(before: Step, after: Step) -> bool:
    first, second = shown(before), shown(after)
    return is_relation(first) and is_relation(second) and is_same(first.right, second.left)


def is_same(one: object, other: object) -> bool:
    """Whether they differ at most in names, and in the order of terms and factors."""
    both_terms = all(isinstance(each, sp.Basic) for each in (one, other))
    return one == other or (both_terms and identity(one) in {identity(other)})


def numbered(chains: Sequence[Chain], lines: Sequence[Sequence[Step]]) -> list[list[Step]]:
    """The `lines` of each chain, with a label on any line that a later chain rests on.

    The references come from the kernel's premises, so a line is cited only if it was used.
    """
    labelled = [list(steps) for steps in lines]
    places: dict[tuple, tuple[int, int]] = {}
    numbers = count(1)

    def label(chain: int, line: int) -> str:
        step = labelled[chain][line]
        labelled[chain][line] = replace(step, label=step.label or f"line-{next(numbers)}")
        return labelled[chain][line].label

    for index, (chain, steps) in enumerate(zip(chains, labelled, strict=True)):
        for place, step in enumerate(steps if places else ()):
            if not step.routine and (used := sorted(_places_beneath(step.fact, places))):
                labels = [label(*each) for each in used]
                steps[place] = replace(step, reason=_citing(step.reason, labels))
        whole = {key_of(chain.fact): (index, len(steps) - 1)} if steps else {}
        each = {key_of(step.fact): (index, place) for place, step in enumerate(steps)}
        places = each | whole | places
    return labelled


def key_of(fact: Fact) -> tuple:
    return fact.claim, fact.assumptions


def beneath(fact: Fact, seen: set[tuple]) -> Iterator[Fact]:
    """The premises under `fact`, each after its own, skipping and adding to those `seen`."""
    stack = [(fact, iter(fact.premises))]
    while stack:
        premise = next((p for p in stack[-1][1] if key_of(p) not in seen), None)
        if premise is not None:
            seen.add(key_of(premise))
            stack.append((premise, iter(premise.premises)))
        elif (done := stack.pop()[0]) is not fact:
            yield done


def _places_beneath(fact: Fact, places: dict[tuple, tuple[int, int]]) -> set[tuple[int, int]]:
    found, seen, waiting = set(), {fact}, [fact]
    while waiting:
        premise = waiting.pop()
        if key_of(premise) in places:
            found.add(places[key_of(premise)])
        else:
            waiting += (each for each in premise.premises if each not in seen)
            seen.update(premise.premises)
    return found


def _citing(reason: str, labels: Sequence[str]) -> str:
    *others, last = (f"@{label}" for label in labels)
    cited = f"{', '.join(others)} and {last}" if others else last
    if _IN_PLACE_OF_NUMBERS.search(reason):
        return _IN_PLACE_OF_NUMBERS.sub(f"by {cited}", reason).replace(" by by ", " by ")
    if reason.endswith(" above"):
        return f"{reason.removesuffix('above')}{cited}"
    return reason if "@" in reason else f"{reason}, with {cited}" if reason else f"by {cited}"
