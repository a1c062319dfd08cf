"""A derivation as the user wrote it, from a file or from Python."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import sympy as sp

from lindley_sym.engine.check.lines import Line, Reader
from lindley_sym.errors import InputError, at
from lindley_sym.input_limits import MAX_STEPS, MAX_VARIABLES
from lindley_sym.models.declarations import Declarations, read_name
from lindley_sym.render.formulas import Typesetter
from lindley_sym.render.mathematics.own_latex import read_symbol
from lindley_sym.syntax.formulas import parse_equal
from lindley_sym.syntax.names import Names
from lindley_sym.syntax.toml_files import Section, read_toml
from lindley_sym.tactics.sampling.assumptions import Assumptions

Source = str | os.PathLike[str] | Section | Mapping[str, Any] | Iterable[Any]
_KEYS = ("id", "title", "prose", "steps", "chains", "conditions", "proportional_in")
_DECIMAL = re.compile(r"(?<![\w.])\d{1,20}\.\d{1,20}(?![\w.])")
_TABLES = ("assume", "define", "latex", "worksheet")


class Passage(NamedTuple):
    """One chain of formulas, and the words before it."""

    prose: str
    lines: tuple[Line, ...]


class Sheet(NamedTuple):
    """Where an answer file's `lines` stand on its worksheet, and which of them are `blanks`."""

    theorem: str
    lines: tuple[int, ...]
    blanks: tuple[int, ...]


@dataclass(frozen=True)
class Derivation:
    """`notation` has the author's LaTeX for a variable, by its name, and their decimals."""

    place: str
    id: str
    title: str
    prose: str
    passages: tuple[Passage, ...]
    assumptions: Assumptions
    proportional_in: tuple[sp.Symbol, ...]
    notation: Mapping[str, str]
    names: Names
    sheet: Sheet | None

    @property
    def lines(self) -> list[Line]:
        return [line for passage in self.passages for line in passage.lines]

    def with_formulas(self, formula_of: Callable[[Line], Any]) -> "Derivation":
        def changed(passage: Passage) -> Passage:
            lines = (replace(line, formula=formula_of(line)) for line in passage.lines)
            return Passage(passage.prose, tuple(lines))

        return replace(self, passages=tuple(map(changed, self.passages)))


def read_derivation(
    source: Source, assume: Mapping[Any, Any] | None = None, conditions: Iterable[Any] = ()
) -> Derivation:
    section = _section(source)
    if not isinstance(assume, Mapping | None):
        raise InputError('assume must be a dictionary, such as {"x": "positive"}')
    if isinstance(conditions, str) or not isinstance(conditions, Iterable):
        conditions = [conditions]
    table = section.section("assume")
    table = Section({**table.entries, **(assume or {})}, table.place)
    chains = _chains(section)
    steps = [_as_table(step, section) for _, entries in chains for step in entries]
    if not 0 < len(steps) <= MAX_STEPS:
        raise section.error(f"steps must list from 1 to {MAX_STEPS:,} formulas")

    definitions, notation = (_by_name(section.section(key)) for key in ("define", "latex"))
    given = [step.entries["formula"] for step in steps]
    formulas = [each[-1] if isinstance(each, tuple) and each else each for each in given]
    all_conditions = [*_listed(section, "conditions"), *conditions]
    declared = Declarations(table, all_conditions, [*formulas, *definitions.values()], definitions)
    reader = Reader(declared.names)
    for name, latex in notation.items():
        with at(f"{section.place}: [latex]: {name}"):
            read_symbol(str(latex))
    for name, formula in definitions.items():
        with at(f"{section.place}: [define]: {name}"):
            if name in map(str, map(read_name, table.entries)):
                raise InputError("a name is either defined or declared under [assume], not both")
            reader.define(name, formula, notation.pop(name, None))

    passages, lines = [], list[Line]()
    for prose, entries in chains:
        first = len(lines)
        with at(f"{section.place}: steps from {first}"):
            texts = given[first : first + len(entries)]
            is_text = all(isinstance(text, str) for text in texts)
            compared = parse_equal(texts, reader.names) if is_text else None
        for number, term in enumerate(compared or [None] * len(entries), first):
            with at(f"{section.place}: step {number}"):
                lines.append(reader.line(number, steps[number], lines[first:], term))
        passages.append(Passage(prose, tuple(lines[first:])))
    terms = [side for line in lines for side in line.sides]
    declared.names = reader.names
    assumptions = declared.assumptions(terms)
    for line in lines:
        assumptions.require_declared(sp.Tuple(*line.sides), f"{section.place}: step {line.number}")
        if assumptions.lists & set(line.sides):
            raise section.error(f"step {line.number}: a whole list stands where a number is needed")
    notation = {declared.names.as_declared(name): latex for name, latex in notation.items()}
    with at(f"{section.place}: [latex]"):
        _require_printable(notation, terms, assumptions)
    return Derivation(
        section.place,
        _id(section),
        section.text("title", ""),
        _prose(section),
        tuple(passages),
        assumptions,
        _proportional_in(section, lines, assumptions, declared.names),
        notation | _decimals([*formulas, *definitions.values(), *all_conditions]),
        reader.names,
        read_sheet(section),
    )


def read_sheet(section: Section) -> Sheet | None:
    if not (table := section.section("worksheet").only("theorem", "lines", "blanks")).entries:
        return None
    lines, blanks = (_listed(table, key) for key in ("lines", "blanks"))
    whole = all(type(number) is int and number >= 0 for number in (*lines, *blanks))
    if not whole or sorted(set(lines)) != lines or blanks != [n for n in lines if n in blanks]:
        raise table.error("lines and blanks must stay as the worksheet wrote them")
    return Sheet(table.text("theorem", ""), tuple(lines), tuple(blanks))


def _section(source: Source) -> Section:
    if isinstance(source, Section):
        section = source
    elif isinstance(source, str | os.PathLike):
        section = read_toml(source)
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        entries = source if isinstance(source, Mapping) else {"steps": list(source)}
        section = Section(entries, "the derivation")
    else:
        raise InputError(f"expected a file's name or a list of steps, not {type(source).__name__}")
    section = section.only(*_KEYS, *_TABLES)
    for table in _TABLES:
        for key, value in section.section(table).entries.items():
            if key in _KEYS and (isinstance(value, list) or key == "proportional_in"):
                problem = f"{key} must come before [{table}], or TOML takes it for a variable"
                raise section.error(problem)
    return section


def _chains(section: Section) -> list[tuple[str, list[Any]]]:
    """The prose and the steps of each chain."""
    chains = [chain.only("prose", "steps") for chain in section.sections("chains")]
    for chain in chains:
        if not _listed(chain, "steps"):
            raise chain.error("steps must list at least one formula")
    own = [("", steps)] if (steps := _listed(section, "steps")) else []
    return own + [(_prose(chain), _listed(chain, "steps")) for chain in chains]


def _listed(section: Section, key: str) -> list[Any]:
    entries = section.entries.get(key, [])
    if not isinstance(entries, list | tuple):
        raise section.error(f"{key} must be a list in square brackets")
    return list(entries)


def _as_table(step: Any, section: Section) -> Section:
    table = Section(step if isinstance(step, Mapping) else {"formula": step}, section.place)
    table = table.only("formula", "reason", "label")
    if "formula" not in table.entries:
        raise section.error('a step in braces needs its formula, as in { formula = "x + 1" }')
    return table


def _by_name(table: Section) -> dict[str, Any]:
    if len(table.entries) > MAX_VARIABLES:
        raise table.error(f"the limit is {MAX_VARIABLES} names")
    found = {}
    for key, value in table.entries.items():
        with at(f"{table.place}: {str(key)[:40]}"):
            if not (name := read_name(key)).is_Symbol:
                raise InputError("this is not a plain name")
            found[name.name] = value
    return found


def _decimals(formulas: Iterable[object]) -> dict[str, str]:
    """Numbers such as 1.96, which are to be printed as they were typed."""
    texts = (str(each) for each in formulas if isinstance(each, str | float))
    found = (decimal for text in texts for decimal in _DECIMAL.findall(text))
    return {decimal: decimal for decimal in found if not sp.Rational(decimal).is_Integer}


def _prose(section: Section) -> str:
    return " ".join(section.text("prose", "").split())


def _id(section: Section) -> str:
    id = section.text("id", "")
    if not re.fullmatch(r"[A-Za-z0-9:.-]{0,60}", id):
        raise section.error("an id has up to 60 letters, digits and hyphens, as in beta-mean")
    return id


def _proportional_in(
    section: Section, lines: list[Line], assumptions: Assumptions, names: Names
) -> tuple[sp.Symbol, ...]:
    given = section.entries.get("proportional_in", [])
    if not given and any(line.relation == "∝" for line in lines):
        raise section.error('∝ needs its variable: add a line such as proportional_in = "theta"')
    keys = given.split(",") if isinstance(given, str) else given
    with at(f"{section.place}: proportional_in"):
        named = map(read_name, keys if isinstance(keys, list | tuple) else [keys])
        variables = tuple(names.matrices.get(str(x), x) for x in named)
        for x in variables:
            if not x.is_Matrix and x not in assumptions.ranges:
                raise InputError(f"{x} is not declared under [assume]")
    return variables


def _require_printable(
    notation: Mapping[str, str], terms: list[sp.Expr], assumptions: Assumptions
) -> None:
    if notation:
        typesetter = Typesetter(
            [*terms, *assumptions.claims, *assumptions.ranges], notation=notation
        )
        for name in sorted(notation.keys() - {x.name for x in typesetter.names}):
            raise InputError(f"there is no variable {name}")
