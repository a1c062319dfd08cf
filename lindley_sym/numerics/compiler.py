"""Programs for whole formulas, with their integrals, sums, limits and derivatives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import sympy as sp
from flint import arb, fmpq

from lindley_sym.errors import InputError
from lindley_sym.numerics.arithmetic import Unsure, Value, is_infinite, require
from lindley_sym.numerics.convert import to_expression
from lindley_sym.numerics.lists import element
from lindley_sym.numerics.program import Kind, Program
from lindley_sym.symbolic.claims import INTEGER, SIGNS, Claim
from lindley_sym.symbolic.literal import difference, inert
from lindley_sym.symbolic.notation import Element
from lindley_sym.symbolic.terms import BINDERS, free, replaced
from lindley_sym.symbolic.vocabulary import FUNCTIONS, Special, by_definition

# Given a closed Integral, Sum or Limit: an expression that is known to equal it, or None.
ClosedForm = Callable[[sp.Expr], sp.Expr | None]
_CLOSED_FORM: ContextVar[ClosedForm | None] = ContextVar("closed_form", default=None)
_SHORTCUTS: list["Shortcut"] = []


@contextmanager
def using(closed_form: ClosedForm | None) -> Iterator[None]:
    """Within this context, ask `closed_form` about whatever cannot be bounded."""
    token = _CLOSED_FORM.set(closed_form and cache(closed_form))
    try:
        yield
    finally:
        _CLOSED_FORM.reset(token)


def known_form(node: sp.Expr) -> sp.Expr | None:
    closed_form = _CLOSED_FORM.get()
    form = closed_form(node) if closed_form else None
    return None if form is None or form == node else to_expression(form, as_typed=True)


def in_order(symbols: Iterable[sp.Symbol]) -> list[sp.Symbol]:
    return sorted(symbols, key=lambda symbol: symbol.name)


def compile_program(exprs: Iterable[sp.Expr], variables: Sequence[sp.Symbol] = ()) -> Program:
    return Program(exprs, variables, _bind)


def value_of(closed: sp.Expr) -> Value:
    return compile_program([closed])([])[0]


def sign_of(closed: sp.Expr) -> int | None:
    """None where the working precision does not show it."""
    try:
        return int(value_of(inert(sp.sign, closed)).p)
    except Unsure:
        return None


def _bind(node: sp.Expr) -> tuple[Callable[..., Any], Sequence[sp.Expr]]:
    if isinstance(node, Special):
        return node.enclose, node.args
    if isinstance(node, Element):
        return element, node.args
    if type(node) in FUNCTIONS:
        return Definition(type(node)), node.args
    if not isinstance(node, BINDERS):
        raise InputError(f"{type(node).__name__} cannot be used in a formula")
    for shortcut in _SHORTCUTS:
        if arguments := shortcut.arguments_in(node):
            return shortcut, arguments
    return _by_calculus(node)


def _by_calculus(node: sp.Expr) -> tuple[Callable[..., Any], Sequence[sp.Expr]]:
    # Most formulas have no calculus in them, and need not wait for this to load.
    from lindley_sym.numerics.calculus import Binding

    binding = Binding(node)
    return binding, binding.operands


class Shortcut:
    """An integral that a series gives sooner than quadrature, wherever `at` has written it.

    `quick` encloses it at values of its `variables`, or gives None to leave it to quadrature.
    """

    def __init__(
        self, integral: sp.Expr, variables: Sequence[sp.Symbol], quick: Callable[..., arb | None]
    ) -> None:
        self._integral, self._variables, self._quick = integral, variables, quick
        self._general = cache(lambda: Program([integral], variables, _by_calculus))
        _SHORTCUTS.append(self)

    def at(self, *arguments: sp.Expr) -> sp.Expr:
        given = dict(zip(self._variables, arguments, strict=True))
        return replaced(self._integral, given, lambda node, args: inert(type(node), *args))

    def arguments_in(self, node: sp.Expr) -> list[sp.Expr] | None:
        found: dict[sp.Basic, sp.Expr] = {}

        def fits(pattern: sp.Basic, part: sp.Basic) -> bool:
            if pattern in self._variables:
                is_constant = free(part).isdisjoint(self._integral.variables)
                return is_constant and found.setdefault(pattern, part) == part
            if not pattern.args or (type(pattern), len(pattern.args)) != (
                type(part),
                len(part.args),
            ):
                return pattern == part
            return all(map(fits, pattern.args, part.args))

        return [found[x] for x in self._variables] if fits(self._integral, node) else None

    def __call__(self, *args: Any) -> Any:
        is_real = all(type(x) in (fmpq, arb) and not is_infinite(x) for x in args)
        value = self._quick(*args) if is_real else None
        return self._general()(args)[0] if value is None else value


def gap_of(claim: Claim) -> tuple[sp.Expr, frozenset[int]]:
    """A formula, and the signs that it has where the claim holds."""
    if claim.relation == INTEGER:
        return difference(claim.left, inert(sp.floor, claim.left)), SIGNS["="]
    return difference(claim.left, claim.right), SIGNS[claim.relation]


def _demand(claim: Claim) -> str:
    wanted = "an integer" if claim.relation == INTEGER else f"{claim.relation} {claim.right}"
    return f"{claim.left} must be {wanted}"


class Definition:
    """A function that the table defines by others, on a domain that is one list of conditions."""

    takes_kind = True

    def __init__(self, head: type) -> None:
        entry = FUNCTIONS[head]
        args = [sp.Symbol(f"argument {n + 1}", real=True) for n in range(entry.arity or 2)]
        self._program = Program([by_definition(head, *args)], args)
        (claims,) = entry.domain(*args)
        self._conditions = []
        for claim in claims:
            gap, signs = gap_of(claim)
            self._conditions.append((_demand(claim), Program([gap], args), signs))

    def __call__(self, *args: Any, kind: Kind | None = None) -> Any:
        for message, program, signs in self._conditions:
            # On a box or an expansion, the definition's own functions see to the domain.
            if type(gap := program(args, kind)[0]) in (fmpq, arb):
                excluded = {-1: gap >= 0, 0: gap != 0, 1: gap <= 0}
                found = {sign for sign, is_excluded in excluded.items() if not is_excluded}
                require(found <= signs, found.isdisjoint(signs), message)
        return self._program(args, kind)[0]
