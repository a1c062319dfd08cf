"""The keys of a model, each read with its name in every complaint."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import sympy as sp

from lindley_sym.errors import InputError
from lindley_sym.input_limits import MAX_FORMULA_LENGTH
from lindley_sym.kernel import Claim, Rejected
from lindley_sym.models.declarations import read_assumptions, read_conditions, read_name
from lindley_sym.models.distributions import Interval
from lindley_sym.models.reading.laws import without_randomness
from lindley_sym.numerics.convert import plain_variable, to_expression
from lindley_sym.symbolic.claims import MIRRORED
from lindley_sym.symbolic.notation import Element
from lindley_sym.symbolic.terms import INFINITIES, free, subterms
from lindley_sym.syntax.formulas import parse_literal, parse_relations
from lindley_sym.syntax.names import Names, variable_name
from lindley_sym.syntax.toml_files import Section
from lindley_sym.tactics.sampling.assumptions import Assumptions

_INFINITY = ("inf", "infinity")
_NUMBERED = re.compile(r"\b[^\W\d]\w*[0-9₀-₉]\b")


def _with_numbered(names: Names, text: str) -> Names:
    """In a model, sigma0 is a variable of its own, and never an element of a list sigma."""
    numbered = map(variable_name, _NUMBERED.findall(text[:MAX_FORMULA_LENGTH]))
    return replace(names, variables={*names.variables, *numbered})


def read_formula(value: Any, names: Names) -> sp.Expr:
    """Text, a number or a SymPy expression, exactly as it was written."""
    if isinstance(value, bool | list | tuple | dict):
        raise InputError("this must be a formula in quotes")
    if not isinstance(value, str):
        return to_expression(without_randomness(value), as_typed=True)
    if value.strip().lower().lstrip("+-") in _INFINITY:
        return -sp.oo if "-" in value else sp.oo
    return parse_literal(value, _with_numbered(names, value))


def read_variable(value: Any) -> sp.Symbol:
    with suppress(InputError):
        if (name := read_name(without_randomness(value))).is_Symbol:
            return name
    raise InputError(f"{str(value)[:40]!r} is not the name of a variable")


def read_relations(value: Any, names: Names) -> list[Claim]:
    if isinstance(value, str):
        return parse_relations(value, _with_numbered(names, value))
    parts = value.args if isinstance(value, sp.And) else [value]
    if not all(isinstance(part, sp.Rel | Claim) for part in parts):
        raise InputError(f"expected a relation such as mu <= mu0, not {str(value)[:40]!r}")
    return [claim for part in parts for claim in read_conditions(without_randomness(part))]


def read_hypothesis(claims: Sequence[Claim], parameters: Collection[sp.Symbol]) -> Claim:
    """The one relation, with a parameter on its left. A point has no mass, so < is read as ≤."""
    if len(claims) != 1 or claims[0].relation == "!=":
        raise InputError("compare one parameter with one formula, by <=, >= or =")
    left, relation, right = claims[0].left, claims[0].relation, claims[0].right
    relation = f"{relation[0]}=" if relation != "=" else relation
    if free(left).isdisjoint(parameters) or (right in parameters and left not in parameters):
        left, relation, right = right, MIRRORED[relation], left
    if free(left).isdisjoint(parameters):
        raise InputError(f"this is not about a parameter: {', '.join(map(str, parameters))}")
    if right.has(sp.oo, -sp.oo, Element):
        raise InputError("compare a parameter with a finite formula")
    return Claim(left, relation, right)


def sympy_objects(value: Any) -> Iterator[sp.Basic]:
    """The SymPy objects anywhere in a key's value. Their symbols bring their own assumptions."""
    if isinstance(value, dict):
        value = (*value, *value.values())
    if isinstance(value, list | tuple):
        for each in value:
            yield from sympy_objects(each)
    elif isinstance(value, sp.Basic):
        yield without_randomness(value)


class Fields:
    def __init__(self, section: Section, keys: Iterable[str]) -> None:
        entries = section.only(*keys).entries
        self.entries = {key: value for key, value in entries.items() if value is not None}
        self.section = Section(self.entries, section.place)
        self.table = self.section.section("assume")
        self.objects = list(sympy_objects(list(self.entries.values())))
        self.names = Names({variable_name(str(key).strip()) for key in self.table.entries})

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def error(self, key: str, message: str) -> InputError:
        return self.section.error(f"{key}: {message}")

    @contextmanager
    def reading(self, key: str) -> Iterator[Any]:
        """The value of a key that must be there."""
        if key not in self.entries:
            raise self.section.error(f"the key {key!r} is missing")
        try:
            yield self.entries[key]
        except (InputError, Rejected) as error:
            raise self.error(key, str(error)) from None

    def finite(self, value: Any) -> sp.Expr:
        formula = read_formula(value, self.names)
        if any(part in INFINITIES for part in subterms(formula)):
            raise InputError("this must be finite")
        return formula

    def variable(self, key: str) -> sp.Symbol:
        with self.reading(key) as value:
            x = read_variable(value)
        self.declare(x)
        return x

    def declare(self, *variables: sp.Symbol) -> None:
        """From here on these are variables, even if one is called e or pi."""
        self.names = Names({*self.names.variables, *(x.name for x in variables)}, self.names.lists)

    def interval(self, ends: Any) -> Interval:
        if not isinstance(ends, list | tuple) or len(ends) != 2:
            raise InputError('this must be a list of two ends, such as ["0", "oo"]')
        low, high = (read_formula(end, self.names) for end in ends)
        if low is sp.oo or high is -sp.oo or low == high:
            raise InputError("the lower end must come first, and be below the upper")
        return low, high

    def assumptions(self, implied: Iterable[sp.Symbol]) -> Assumptions:
        """`[assume]` and `conditions`. The `implied` variables need no declaration."""
        conditions = self.entries.get("conditions", ())
        if isinstance(conditions, list | tuple):
            # SymPy makes a condition that a symbol's own assumptions imply into True.
            conditions = [each for each in conditions if each is not sp.true]
        if not isinstance(conditions, list) or not all(
            isinstance(each, str | sp.Rel | Claim) for each in conditions
        ):
            raise self.error("conditions", 'this must be a list such as ["r <= n"]')
        own = self.own_symbols()
        objects = [*self.objects, *(x for x in implied if x not in own)]
        return read_assumptions(self.table, conditions, objects)

    def own_symbols(self) -> dict[sp.Symbol, sp.Symbol]:
        return {plain_variable(x): x for each in self.objects for x in each.atoms(sp.Symbol)}
