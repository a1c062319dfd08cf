"""The factors of a prior: statements about a parameter or a function of one, and bare formulas."""

from collections.abc import Collection
from typing import Any

import sympy as sp

from lindley_sym.errors import InputError
from lindley_sym.kernel import Claim
from lindley_sym.kernel.algebra import same_point, tends_to
from lindley_sym.models.reading.fields import Fields, read_formula
from lindley_sym.models.reading.laws import is_family, is_random, law_of, statement_of
from lindley_sym.models.reading.ranges import adopted, meeting, stretch_of
from lindley_sym.models.reading.specification import Factor, Law
from lindley_sym.symbolic.literal import difference, multiply
from lindley_sym.symbolic.terms import INFINITIES, free
from lindley_sym.syntax.statements import is_statement, split_call, split_statement
from lindley_sym.syntax.writing import typed
from lindley_sym.tactics.sampling.assumptions import Assumptions


class PriorReader:
    """Reads each factor. Its density is made once the ranges are known."""

    def __init__(self, fields: Fields, parameters: Collection[sp.Symbol]) -> None:
        self._fields, self._parameters = fields, parameters
        self._stated: dict[sp.Symbol, Law] = {}
        self._bare: list[sp.Expr] = []

    def read(self, value: Any) -> None:
        if is_random(value):
            self._state(*statement_of(value))
        elif isinstance(value, str) and is_statement(value):
            statement = split_statement(value)
            if statement.index:
                raise InputError("a prior is about one parameter, and has no index")
            self._state(statement.subject, statement.family, statement.arguments)
        elif isinstance(value, str) and (call := split_call(value)) and is_family(call[0]):
            first, *others = self._parameters
            if others:
                raise InputError(f"say which parameter is meant, as in {first} ~ {value[:60]}")
            self._state(first, *call)
        else:
            self._bare.append(self._fields.finite(value))

    def _state(self, subject: Any, family: str, arguments: tuple[Any, ...]) -> None:
        subject = self._fields.finite(subject)
        own = [x for x in self._parameters if x in free(subject)]
        if len(own) != 1:
            names = ", ".join(map(str, self._parameters))
            raise InputError(f"{typed(subject)} must hold exactly one of the parameters: {names}")
        if own[0] in self._stated:
            raise InputError(f"{own[0]} has two statements")
        law = law_of(family, [read_formula(a, self._fields.names) for a in arguments], subject)
        if law.discrete:
            raise InputError(f"{own[0]} is continuous, and {family} is a distribution of counts")
        if any(own[0] in free(argument) for argument in law.arguments):
            raise InputError(f"the distribution of {own[0]} cannot depend on {own[0]}")
        if any(free(end) & set(self._parameters) for end in law.support):
            raise InputError(f"the support of {own[0]} cannot depend on a parameter")
        self._stated[own[0]] = law

    @property
    def formulas(self) -> tuple[sp.Expr, ...]:
        laws = self._stated.values()
        return *self._bare, *(part for law in laws for part in (law.density, *law.support))

    @property
    def arguments(self) -> list[sp.Expr]:
        return [x for law in self._stated.values() for x in law.arguments]

    def factors(self, known: Assumptions) -> tuple[Assumptions, tuple[Factor, ...]]:
        """The factors, and `known` with each parameter inside the support of its own."""
        self._require_order()
        for law in self._stated.values():
            subject, (low, high) = law.name, law.support
            inside = [difference(subject, low)] * (low not in INFINITIES)
            inside += [difference(high, subject)] * (high not in INFINITIES)
            needs = [*law.needs, *(Claim(gap, ">") for gap in inside), Claim(subject, "=", subject)]
            known = meeting(known, needs, self._parameters)
        factors = [_factor(known, x, law) for x, law in self._stated.items()]
        return known, (*factors, *(Factor(adopted(known.context, each)) for each in self._bare))

    def _require_order(self) -> None:
        """Each statement is conditional on others, so they must not run in a circle."""
        waiting = {x: free(law.density) - {x} for x, law in self._stated.items()}
        while ready := [x for x, given in waiting.items() if given.isdisjoint(waiting)]:
            waiting = {x: given for x, given in waiting.items() if x not in ready}
        if waiting:
            raise InputError(f"the priors of {', '.join(map(str, waiting))} depend on one another")


def _factor(known: Assumptions, x: sp.Symbol, law: Law) -> Factor:
    stretch = sp.S.One if law.name == x else stretch_of(known.context, law.name, x)
    density = adopted(known.context, multiply(law.density, stretch))
    values, reasoner = known.ranges[x], known.context.without([x]).reasoner()
    approaches = (x, values.low, "above"), (x, values.high, "below")
    ends = [tends_to(reasoner, law.name, approach) for approach in approaches]
    fills = any(
        all(same_point(reasoner, *pair) for pair in zip(order, law.support, strict=True))
        for order in (ends, ends[::-1])
    )
    return Factor(density, x, normalised=fills and bool(law.family))
