"""What a wrong answer is off by, where that is simple. Each diagnosis is proved."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import sympy as sp

from lindley_sym.engine.check.inquiry import Inquiry
from lindley_sym.engine.check.refutation.counterexamples import Counterexample
from lindley_sym.engine.check.relations import with_values
from lindley_sym.errors import Undecided
from lindley_sym.kernel import Fact, equal
from lindley_sym.symbolic.literal import add, difference, inert, negative, quotient, reciprocal
from lindley_sym.symbolic.notation import Element, Limit, Named
from lindley_sym.symbolic.terms import BINDERS, DISCRETE, INFINITIES, free, literally, nodes
from lindley_sym.syntax.writing import typed
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.groundwork.prover import FAILURES
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.sampling.assumptions import Assumptions
from lindley_sym.tactics.search import Search

# The words for a slip, and the answer once that slip is mended.
Repair = tuple[str, sp.Expr]
SLIP_SECONDS = 3.0
# The most parts in a factor or a term that is worth naming.
_SIMPLE = 6


def slip(assumptions: Assumptions, right: sp.Expr, answer: sp.Expr, found: Counterexample) -> str:
    """A few words, or "" if no simple change makes `answer` equal to `right`."""
    search = Search()
    with suppress(Undecided), share(SLIP_SECONDS):
        inquiry = Inquiry(assumptions, equal(right, answer), search=search)
        for words, mended in islice(_repairs(inquiry, right, answer, found), 80):
            trial = Inquiry(assumptions, equal(right, mended), search=search)
            if not trial.refuter.glance(0.1) and isinstance(trial.prove(SLIP_SECONDS / 3), Fact):
                return words
    return ""


def _repairs(
    inquiry: Inquiry, right: sp.Expr, answer: sp.Expr, found: Counterexample
) -> Iterator[Repair]:
    if answer.is_Matrix or answer in INFINITIES or right in INFINITIES:
        return
    yield "it has the wrong sign", negative(answer)
    yield "it is the reciprocal of the right answer", reciprocal(answer)
    yield "it is 1 minus the right answer", difference(sp.S.One, answer)
    factors = _simple(inquiry, quotient(answer, right))
    if found.left and found.right:
        factors.append(sp.Rational(str(found.right / found.left)).limit_denominator(100))
    constants = [factor for factor in factors if factor.is_Rational and factor]
    for factor in constants:
        yield f"it is {_text(factor)} times the right answer", quotient(answer, factor)
    yield from _local(answer)
    for n in sorted(free(answer) - inquiry.assumptions.lists, key=str):
        for shift in (1, -1) if n.is_Symbol and inquiry.assumptions.ranges[n].whole else ():
            with suppress(*FAILURES):
                moved = add(n, shift)
                yield f"it has {n} where {_text(moved)} belongs", literally(answer, {n: moved})
    for factor in (each for each in factors if not each.is_Rational):
        yield f"it is {_text(factor)} times the right answer", quotient(answer, factor)
    for term in _simple(inquiry, difference(answer, right)):
        sign, size = ("minus", -term) if term.could_extract_minus_sign() else ("plus", term)
        yield f"it is the right answer {sign} {_text(size)}", difference(answer, term)


def _simple(inquiry: Inquiry, formula: sp.Expr) -> list[sp.Expr]:
    with suppress(*FAILURES):
        short = tidy(inquiry.context.reasoner(), *with_values(inquiry, formula))
        if len(list(nodes(short))) <= _SIMPLE and not short.has(*BINDERS):
            return [short]
    return []


def _local(node: sp.Basic) -> Iterator[Repair]:
    """A change at one place: the sign of a term, or 1 more or less in an index or the like."""
    if type(node) is Named or node.is_Matrix:
        return
    for place, part in enumerate(node.args):
        for words, mended in (*_changes(node, place), *_local(part)):
            args = (*node.args[:place], mended, *node.args[place + 1 :])
            yield words, inert(type(node), *args)


def _changes(node: sp.Basic, place: int) -> Iterator[Repair]:
    part = node.args[place]
    if node.is_Add:
        yield f"the term {_text(part)} has the wrong sign", negative(part)
    if type(node) is sp.exp:
        yield f"the exponent {_text(part)} has the wrong sign", negative(part)
    if type(node) in DISCRETE and place:
        index, *ends = part
        for end, name in enumerate(("first", "last")):
            for shift, size in _SHIFTS if ends[end] not in INFINITIES else ():
                moved = [add(each, shift) if at == end else each for at, each in enumerate(ends)]
                yield f"the {name} value of {index} is 1 too {size}", sp.Tuple(index, *moved)
    elif role := _role(node, place):
        for shift, size in _SHIFTS:
            yield f"the {role} {_text(part)} is 1 too {size}", add(part, shift)


_SHIFTS = ((1, "small"), (-1, "large"))


def _role(node: sp.Basic, place: int) -> str:
    if node.is_Pow:
        return "exponent" if place and node.exp not in (-1, sp.S.Half) else ""
    if type(node) is Element:
        return "index" if place else ""
    return "argument" if node.is_Function and type(node) is not Limit else ""


def _text(formula: sp.Expr) -> str:
    text = typed(formula).replace("**", "^")
    return f"({text})" if formula.is_Add else text
