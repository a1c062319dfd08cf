"""A step as a claim: as it stands, with definitions put in, or under another reading."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import sympy as sp

from lindley_sym.engine.documents.judging import shapes
from lindley_sym.engine.documents.judging.definitions import (
    Definition,
    binding,
    can_join,
    closure,
    replaced,
    stated_definitions,
    with_elements,
    with_values,
)
from lindley_sym.engine.documents.judging.quantities import without_quantities
from lindley_sym.engine.documents.judging.trials import Trials
from lindley_sym.engine.documents.reading.statements import Formula, name_of, names_in
from lindley_sym.engine.documents.reading.steps import BOUNDS, Step
from lindley_sym.render.formulas import math
from lindley_sym.symbolic.claims import Claim
from lindley_sym.symbolic.literal import inert, quotient
from lindley_sym.symbolic.notation import Element, Named
from lindley_sym.symbolic.terms import BINDERS, free
from lindley_sym.syntax.latex.readings import every_reading
from lindley_sym.syntax.meaning.chains import comparable_terms
from lindley_sym.syntax.meaning.drafts import scoped_parts
from lindley_sym.syntax.meaning.lists import length_of, with_lists
from lindley_sym.syntax.meaning.terms import term_of
from lindley_sym.syntax.names import Names, variable
from lindley_sym.syntax.tokens import FormulaError

COUNTS = tuple("nmNkKJMTpqrvdD")
# A document may define these, but not where they are written like this.
_AS_CONSTANT = {
    "e": re.compile(r"e\s*\^(?!\W*2\b)"),
    "pi": re.compile(r"(2|\\sqrt\s*\{?)\s*\\pi"),
}
_ONE_MINUS_PI = re.compile(r"1\s*-\s*\\pi")
_ROUNDS = 3
_MOST_READINGS = 16
_MOST_DEFINITIONS = 24


@dataclass(frozen=True)
class Version:
    """Where the step is about matrices, `claim` is its case of 1 × 1 matrices."""

    claim: Claim
    definitions: tuple[Definition, ...]
    drafts: tuple[sp.Expr, sp.Expr]
    names: Names
    matrices: frozenset[str]
    # The letters that are taken out of an expectation.
    constants: tuple[sp.Symbol, ...]

    def whole_matrices(self, step: Step) -> frozenset[str]:
        """The names of its matrices and vectors; or all its names, if no sizes fit."""
        if not self.matrices:
            return self.matrices
        try:
            sides = shapes.general_terms(self.drafts, self.matrices, self.names, step)
        except FormulaError:
            return frozenset(x.name for x in free(self.claim))
        return frozenset(x.name for x in sp.Tuple(*sides).atoms(sp.MatrixSymbol))


class Versions:
    def __init__(self, step: Step, varying: tuple[sp.Symbol, ...] = ()) -> None:
        """The sides of a proportion are functions of the `varying` letters."""
        self.step, self.varying, self.trials = step, varying, Trials(step.declared)
        self.drafts: tuple[sp.Expr, sp.Expr] = step.left.draft, step.right.draft
        stated = (side for each in step.statements for side in (each.left, each.right))
        declared = {
            name for side in (step.left, step.right, *stated) for name in side.names.variables
        }
        written = step.left.text + step.right.text
        defined = {name_of(each.left.subject) for each in step.statements if each.left.subject}
        defined |= step.remarks["all"] | ({"pi"} if _ONE_MINUS_PI.search(written) else set())
        own = {
            name
            for name, use in _AS_CONSTANT.items()
            if name in defined and not use.search(written)
        }
        self.declared = Names(
            declared | own, integrated=self._integrated(), functions=step.left.names.functions
        )
        self._built: dict[object, Version] = {}
        self.used = names_in(self.drafts[0]), names_in(self.drafts[1])

    def _integrated(self) -> set[str]:
        found: set[str] = set()
        for side in (self.step.right, self.step.left, *self.step.earlier):
            with suppress(FormulaError):
                found |= {*with_lists([side.draft] * (side.draft is not None), Names()).integrated}
        return found or set(self.step.left.names.integrated)

    @cached_property
    def plain(self) -> Version:
        """With no definition but that of a mean. Raises `FormulaError` if it has no meaning."""
        lists = with_lists(self.drafts, self.declared).lists
        means = (self.used[0] | self.used[1]) & {f"{base}bar" for base in lists}
        chosen = closure([], self.definitions, means) if means else []
        return self.version([each for each in chosen if each.name in means])

    @cached_property
    def definitions(self) -> list[Definition]:
        """Those that can be put into the step, the nearest first; then the customary means."""
        stated = stated_definitions(self.step)[:_MOST_DEFINITIONS]
        found = [each for each in stated if self._fits(each)]
        names = with_lists(self.drafts, self.declared)
        mentioned = set[str]().union(*self.used, *(names_in(each.body) for each in found))
        for mean in sorted(name for name in mentioned if name.endswith("bar") and name != "bar"):
            base = mean.removesuffix("bar")
            is_list = base in names.lists or f"{base}[]" in mentioned
            if is_list and mean not in self.step.notation.redefined:
                length = length_of(base, names) if base in names.lists else variable("n")
                is_firm = all(each.name != mean for each in found)
                found.append(_mean(base, length, is_firm))
                found += [_mean(base, variable(n), False) for n in COUNTS[:3] if n in mentioned]
        return found

    @property
    def firm(self) -> list[Definition]:
        return [each for each in self.definitions if each.is_firm]

    def _fits(self, definition: Definition) -> bool:
        with suppress(FormulaError):
            return bool(self.version([definition]))
        return False

    def version(
        self, definitions: Sequence[Definition], drafts: tuple[sp.Expr, sp.Expr] | None = None
    ) -> Version:
        key = frozenset(map(id, definitions)), drafts
        if key not in self._built:
            self._built[key] = self._version(definitions, drafts)
        return self._built[key]

    def _version(
        self, definitions: Sequence[Definition], drafts: tuple[sp.Expr, sp.Expr] | None
    ) -> Version:
        varying, drafts = () if drafts else self.varying, drafts or self.drafts
        shown = [*drafts, *(each.under_its_indices for each in definitions)]
        matrices = shapes.matrix_names(shown, self.step)
        names = with_lists(map(shapes.as_numbers, shown) if matrices else shown, self.declared)
        indexed = [
            replace(
                each,
                subject=with_elements(each.subject, names, {}),
                body=with_elements(each.body, names, {}),
            )
            for each in definitions
        ]
        left, right = (replaced(with_elements(side, names, {}), indexed, {}) for side in drafts)
        first, second, constants = self._terms(sp.Tuple(left, right), names, bool(matrices))
        if first.is_Matrix != second.is_Matrix or (first.is_Matrix and first.shape != second.shape):
            raise FormulaError("the two sides are not of one size")
        claim = Claim(first, self.step.sign.text.replace("≈", "=").replace("∝", "="), second)
        if varying:
            claim = _crossed(claim, varying)
        return Version(claim, tuple(definitions), (left, right), names, matrices, tuple(constants))

    def _terms(
        self, drafts: sp.Tuple, names: Names, of_matrices: bool
    ) -> tuple[sp.Expr, sp.Expr, list[sp.Symbol]]:
        sides, constants = without_quantities(drafts, self.step.remarks["random"])
        if of_matrices:
            sides = shapes.as_numbers(sides)
        elif sides != drafts:
            free_constant = replace(names, variables={*names.variables} - {"C", "c", "const"})
            with suppress(FormulaError):
                if slopes := comparable_terms(list(drafts), free_constant):
                    return slopes[0], slopes[1], []
            names = with_lists(sides, self.declared)
        return _term(sides[0], names), _term(sides[1], names), constants

    @cached_property
    def expanded(self) -> Version:
        """With the definitions of the names that only one side has, as far as they make sense."""
        version = self.plain
        for definition in self.firm * _ROUNDS:
            left, right = map(names_in, version.drafts)
            if definition.name in left ^ right and can_join(definition, version.definitions):
                with suppress(FormulaError):
                    version = self.version([*version.definitions, definition])
        return version

    @cached_property
    def smallest(self) -> Claim:
        """The expanded claim, with 1 for each size if it is about matrices."""
        claim, matrices = self.expanded.claim, self.expanded.matrices
        sizes = (x for x in free(claim) if matrices and x.name in COUNTS and x.name not in matrices)
        return with_values(claim, *(Definition(x, sp.S.One) for x in sizes))

    @property
    def is_calculation(self) -> bool:
        return self.plain.claim.left.has(*BINDERS) or self.plain.claim.right.has(*BINDERS)

    @property
    def is_declared(self) -> bool:
        """Whether it has variables, and the user has declared them all."""
        names = {x.name for x in free(self.expanded.claim)}
        return set() < names <= self.step.declared.ranges.keys()

    def in_full(self, drafts: tuple[sp.Expr, sp.Expr] | None = None) -> Version:
        """The step, or two other sides, with every definition that is in force."""
        names = names_in(sp.Tuple(*drafts or self.drafts))
        return self.version(closure([], self.firm, names), drafts)

    @property
    def unshared(self) -> frozenset[str]:
        """The names that only one side has, even once their definitions are put in."""
        left, right = map(names_in, self.expanded.drafts)
        return left ^ right

    @cached_property
    def stated_bounds(self) -> list[tuple[int, Claim]]:
        """Each inequality that the step's statements give, with its passage."""
        found = []
        for each in self.step.statements:
            drafts = each.left.draft, each.right.draft
            if each.relation in BOUNDS and None not in drafts:
                with suppress(FormulaError):
                    sides = self.version([], drafts).claim
                    found.append((each.passage, Claim(sides.left, each.relation, sides.right)))
        return found

    def explanations(self, available: list[Definition]) -> Iterator[Version]:
        """The step with ever more of these definitions put in, and with each rival."""
        everything = self.used[0] | self.used[1]
        whole = closure([], self.firm, everything)
        choices = [
            self.expanded.definitions,
            *([each] for each in available if each.name in everything),
            whole,
            *(closure([each], available, everything) for each in available),
            *(closure([each], available, self.used[0] ^ self.used[1]) for each in available),
        ]
        bound = {x for draft in self.drafts for _, scope in scoped_parts(draft, {}) for x in scope}
        # A variable may cancel from a body, as X does from X(XᵀX)⁻¹Xᵀ, so one choice is kept whole.
        for chosen in (*(binding(each, everything | bound) for each in choices), whole):
            means = [
                each for each in self.plain.definitions if each.name not in {d.name for d in chosen}
            ]
            with suppress(FormulaError):
                yield self.version([*chosen, *means])

    def other_readings(self, version: Version) -> Iterator[Version]:
        """As the writer may have meant the notation, even against convention."""
        left = _readings(self.step.left)
        # Writers do leave out a sum's brackets, but not once they have begun to split it up.
        is_split = left != _readings(self.step.left, "\\sum")
        has_mean = any(name.endswith("bar") for name in self.used[1])
        right = _readings(self.step.right, "\\sum" if is_split or has_mean else "")
        for drafts in list(product(left, right))[1:]:
            with suppress(FormulaError):
                yield self.version(version.definitions, drafts)


def twin(x: sp.Symbol) -> sp.Symbol:
    return variable(f"{x}twin")


def _crossed(claim: Claim, varying: tuple[sp.Symbol, ...]) -> Claim:
    """That the sides have the same ratio at any two points."""
    other = with_values(claim, *(Definition(x, twin(x)) for x in varying))
    return Claim(
        inert(sp.Mul, claim.left, other.right), "=", inert(sp.Mul, other.left, claim.right)
    )


def _readings(formula: Formula, firm: str = "") -> list[sp.Expr]:
    return list(dict.fromkeys(every_reading(formula.text, formula.names, _MOST_READINGS, firm)))


def _term(draft: sp.Expr, names: Names) -> sp.Expr:
    if draft.is_Symbol and draft.name in names.lists:
        raise FormulaError(f"{draft} is used both as a list and as a number")
    return term_of(draft, names)


def _mean(base: str, length: sp.Expr, is_firm: bool) -> Definition:
    i = variable("i")
    total = inert(sp.Sum, Element(variable(base), i), sp.Tuple(i, 1, length))
    mean, name = variable(f"{base}bar"), math(variable(f"{base}bar"))
    return Definition(mean, Named(quotient(total, length), name.latex, name.text), is_firm=is_firm)
