"""What each step of a derivation claims, and the search through all of them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy as sp

from lindley_sym.engine.check.borrowing import Borrowing, as_in_theorem, borrowed_steps
from lindley_sym.engine.check.derivation import Derivation
from lindley_sym.engine.check.explicit import (
    explicit,
    explicit_claim,
    explicit_conditions,
    with_existence,
)
from lindley_sym.engine.check.inquiry import STEP_SECONDS, Inquiry
from lindley_sym.engine.check.lines import Line
from lindley_sym.engine.check.refutation.counterexamples import Counterexample
from lindley_sym.engine.check.refutation.second_look import confirm
from lindley_sym.engine.check.relations import Consequence, Proportion
from lindley_sym.errors import InputError, Undecided, at
from lindley_sym.kernel import Claim, Fact, Rejected
from lindley_sym.numerics.program import OutOfTime, check_time
from lindley_sym.render.chains import Reading
from lindley_sym.symbolic.literal import difference
from lindley_sym.symbolic.notation import Limit
from lindley_sym.symbolic.terms import INFINITIES, nodes
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.sampling.assumptions import Assumptions, variables_of
from lindley_sym.tactics.sampling.points import sample_points
from lindley_sym.tactics.sampling.writing_out import without_arbitrary
from lindley_sym.tactics.search import Search

# The facts that prove a step, a refutation, or why there is neither.
Outcome = tuple[Fact, ...] | Counterexample | str
# How much more time each later round gives a step.
_GROWTH = 4


@dataclass(frozen=True)
class Link:
    """A line and the one before it. A formula on its own is linked to itself."""

    before: Line
    line: Line
    passage: int

    @property
    def is_alone(self) -> bool:
        return self.before.number == self.line.number

    @property
    def reading(self) -> Reading:
        right = self.line.rounded.shown if self.line.rounded else self.line.formula
        return Reading(self.before.formula, self.line.relation, right)


@dataclass(frozen=True)
class Statement:
    assumptions: Assumptions
    links: dict[int, Link]


# What a search reports: first the statement, and then each step's number with its outcome.
News = Statement | tuple[int, Outcome]


def as_typed(derivation: Derivation) -> Statement:
    links = {}
    for place, passage in enumerate(derivation.passages):
        for before, line in pairwise(passage.lines if passage.lines[1:] else passage.lines * 2):
            links[line.number] = Link(before, line, place)
    return Statement(derivation.assumptions, links)


def decide(derivation: Derivation, patient: bool = False) -> Iterator[News]:
    """Decide the steps up to the first bad one.

    A `patient` search goes round again, with more time, while any method may yet succeed.
    """
    _require_possible(derivation)
    yield (statement := _statement(derivation))
    search, seconds = Search(), STEP_SECONDS
    pending = {
        number: _inquiries(derivation, statement.assumptions, link, search)
        for number, link in statement.links.items()
    }
    facts: dict[Inquiry, Fact] = {}
    while pending:
        for number in list(pending):
            if number in pending and (outcome := _pursue(pending[number], facts, seconds, patient)):
                yield number, outcome
                # The caller replays the proof meanwhile. A conflict still ends it with no verdict.
                for inquiry in filter(facts.get, pending.pop(number)):
                    confirm(inquiry.assumptions, facts[inquiry].claim)
                if isinstance(outcome, Counterexample):
                    pending = {n: other for n, other in pending.items() if n < number}
        seconds *= _GROWTH


def _pursue(
    inquiries: list[Inquiry], facts: dict[Inquiry, Fact], seconds: float, patient: bool
) -> Outcome | None:
    is_lost = False
    for inquiry in (each for each in inquiries if each not in facts):
        # Once one part is given up, the others can only refute the step.
        found = inquiry.refute(seconds) if is_lost else inquiry.pursue(seconds)
        is_lost |= found is None and not patient
        if isinstance(found, Counterexample):
            return replace(
                found, converse=isinstance(inquiry, Consequence) and inquiry is not inquiries[0]
            )
        if found:
            facts[inquiry] = found
    unproved = [inquiry for inquiry in inquiries if inquiry not in facts]
    if not unproved:
        return tuple(facts[inquiry] for inquiry in inquiries)
    if patient and not all(inquiry.exhausted for inquiry in unproved):
        return None
    return unproved[0].why_undecided


def _statement(derivation: Derivation) -> Statement:
    derivation = as_in_theorem(derivation)
    with at(derivation.place):
        given = explicit_conditions(derivation.assumptions)

    def made_explicit(line: Line) -> sp.Expr | Claim:
        with at(f"{derivation.place}: step {line.number}"):
            if isinstance(line.formula, Claim):
                return explicit_claim(given, line.formula)
            return explicit(given, line.formula)

    derivation = derivation.with_formulas(made_explicit)
    terms = sp.Tuple(*(side for line in derivation.lines for side in line.sides))
    moving = (x for node in nodes(terms) if type(node) is Limit for x in node.bound_symbols)
    relevant = given.about({*variables_of(terms), *moving, *derivation.proportional_in})
    # The steps of a worksheet's theorem need all of its assumptions.
    assumptions = with_existence(given if derivation.sheet else relevant, terms)
    return as_typed(replace(derivation, assumptions=assumptions))


def _inquiries(
    derivation: Derivation, assumptions: Assumptions, link: Link, search: Search
) -> list[Inquiry]:
    """What must be shown for a step. Any one of them, if false, refutes it."""
    left, line = link.before.formula, link.line
    right = line.formula
    if isinstance(left, Claim) and isinstance(right, Claim):
        if link.is_alone:
            return [Inquiry(assumptions, right, search=search)]
        _require_solvable(assumptions, left, f"{derivation.place}: step {link.before.number}")
        directions = [(left, right), (right, left)][: 1 + (line.relation == "⇔")]
        return [Consequence(assumptions, premise, claim, search) for premise, claim in directions]
    if line.relation == "∝":
        return [Proportion(assumptions, left, right, derivation.proportional_in, search)]
    if line.rounded:
        value, margin = line.rounded.value, line.rounded.margin
        claims = [Claim(left, "<=", value + margin), Claim(left, ">=", value - margin)]
    else:
        claims = [Claim(left, line.relation, right)]
    if not line.rounded and (steps := borrowed_steps(derivation, link.before.number, line.number)):
        return [Borrowing(assumptions, claims[0], steps, search)]
    infinite = any(each.formula in INFINITIES for each in derivation.passages[link.passage].lines)
    return [Inquiry(assumptions, claim, infinite_sums=infinite, search=search) for claim in claims]


def _require_possible(derivation: Derivation) -> None:
    """Anything follows from assumptions that nothing satisfies."""
    given = derivation.assumptions
    plain = without_arbitrary(given).conditions
    gaps = [difference(claim.left, claim.right) for claim in plain]
    points = sample_points(Assumptions(given.ranges, plain), gaps)
    found = False
    with suppress(OutOfTime), share(STEP_SECONDS):
        found = next(points, None) is not None
    check_time()
    if (not found or plain != given.conditions) and given.context.reasoner().is_absurd():
        raise InputError(f"{derivation.place}: the assumptions contradict one another")
    if not found:
        raise Undecided("no values were found that satisfy all the assumptions")


def _require_solvable(assumptions: Assumptions, equation: Claim, place: str) -> None:
    try:
        reasoner = assumptions.given(equation).context.reasoner()
    except Rejected as error:
        raise InputError(f"{place}: {error}") from None
    if reasoner.is_absurd():
        raise InputError(f"{place} has no solution")
