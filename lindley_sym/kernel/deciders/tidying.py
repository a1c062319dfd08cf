"""A shorter form of a term, adopted only once it is shown to be defined and equal."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache

import sympy as sp

from lindley_sym.kernel.deciders.domains import inside_range, needed_by
from lindley_sym.kernel.deciders.reasoner import Reasoner
from lindley_sym.symbolic.claims import Claim, Rejected, equal
from lindley_sym.symbolic.guesses import evaluated_call
from lindley_sym.symbolic.literal import add, inert, multiply
from lindley_sym.symbolic.notation import Each, Element, Named
from lindley_sym.symbolic.summaries import SUMMARIES
from lindley_sym.symbolic.terms import (
    BINDERS,
    RANGES,
    identity,
    nodes,
    rebind,
    scope_of,
    subterms,
    with_operands,
)


def tidied(reasoner: Reasoner, term: sp.Expr, keeping: Iterable[sp.Expr] = ()) -> sp.Expr:
    """It is defined, and equal to `term`, wherever that is defined under the assumptions.

    Whatever is a part of a term in `keeping` stays as it is.
    """
    return _tidier(reasoner, {part for whole in keeping for part in nodes(whole)})(term)


def _tidier(reasoner: Reasoner, kept: set[sp.Expr]) -> Callable[[sp.Expr], sp.Expr]:
    @cache
    def tidy(term: sp.Expr) -> sp.Expr:
        if not term.args or term in kept or term.is_Matrix or isinstance(term, (*SUMMARIES, Each)):
            return term
        if type(term) is Named:
            return Named(tidy(term.body), term.latex, term.text, *map(tidy, term.shown))
        if isinstance(term, BINDERS):
            body, variables, ends = scope_of(term)
            body = _tidier(reasoner.inside(variables, _range(reasoner, term)), kept)(body)
            return rebind(term, body, variables, tuple(map(tidy, ends)))
        return _evaluated_if_shown(reasoner, term, list(map(tidy, term.args)))

    return tidy


def _evaluated_if_shown(reasoner: Reasoner, term: sp.Expr, args: list[sp.Expr]) -> sp.Expr:
    written, guess = with_operands(term, args), evaluated_call(term, args)
    collected = add(*args) if term.is_Add else multiply(*args) if term.is_Mul else written
    is_shown = (
        identity(guess) in (identity(written), identity(collected))
        or _always_extends(*_masked(guess, written, _shared(guess, written)))
        or _extends(reasoner.inside([]), *_masked(guess, written, _names(written)))
    )
    return guess if is_shown else written


def _range(reasoner: Reasoner, binder: sp.Expr) -> list[Claim]:
    with suppress(Rejected):
        if type(binder) in RANGES:
            reasoner.require_ordered(binder)
            return inside_range(binder)
    return []


def _extends(judge: Reasoner, guess: sp.Expr, term: sp.Expr) -> bool:
    """`judge` is used up."""
    judge.presume_defined(term)
    if judge.is_defined(guess):
        return judge.holds(equal(guess, term))
    for condition in needed_by(term):
        judge.accept(condition)
    return judge.holds(equal(guess, term))


@lru_cache(maxsize=1 << 12)
def _always_extends(guess: sp.Expr, term: sp.Expr) -> bool:
    """With no assumption, and no lemma that would have to be cited."""
    return _extends(judge := Reasoner([]), guess, term) and not judge.lemmas


def _names(term: sp.Expr) -> set[sp.Expr]:
    return {part for part in subterms(term) if type(part) is Named}


def _shared(guess: sp.Expr, term: sp.Expr) -> set[sp.Expr]:
    return {part for part in subterms(term) if not part.is_Rational}.intersection(subterms(guess))


@cache
def _letter(_: int) -> sp.Symbol:
    return sp.Dummy(real=True)


def _masked(guess: sp.Expr, term: sp.Expr, parts: set[sp.Expr]) -> tuple[sp.Expr, sp.Expr]:
    """With a letter for each of these parts of `term`, so that none of them is expanded."""
    letters: dict[sp.Expr, sp.Symbol] = {}

    def masked(node: sp.Expr) -> sp.Expr:
        if node in parts:
            return letters.setdefault(node, _letter(len(letters)))
        if not node.args or isinstance(node, (*BINDERS, *SUMMARIES, Named, Element)):
            return node
        return inert(type(node), *map(masked, node.args))

    return masked(guess), masked(term)
