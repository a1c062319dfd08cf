"""What a document states of its variables, in the text or in a display, and how to look it up."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from types import NoneType

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str

from lindley_sym.engine.documents.reading.notation import uses_in
from lindley_sym.engine.documents.reading.sources import Place
from lindley_sym.symbolic.notation import Element
from lindley_sym.syntax.latex.readings import Ambiguous, every_reading, latex_links
from lindley_sym.syntax.meaning.drafts import Quantity, rebuilt, scoped_parts
from lindley_sym.syntax.names import Names, split_subscript
from lindley_sym.syntax.tokens import FormulaError
from lindley_sym.syntax.writing import typed

# So that the work on a step does not grow with the document, it sees only this many statements
# about each name: the nearest.
_NEAREST = 10
_ROUNDS = 3
_DENSITY = re.compile(r"p|q|pi|P")


@dataclass(frozen=True)
class Formula:
    """One side of a relation. If it is ambiguous, it has both a `draft` and a `problem`."""

    text: str
    names: Names
    letters: frozenset[str]
    draft: sp.Expr | None = None
    problem: str = ""

    @classmethod
    def read(cls, text: str, names: Names) -> "Formula":
        uses = uses_in([text], frozenset(names.variables))
        letters = frozenset(uses.bare | uses.bracketed)
        if uses.operators:
            problem = f"{min(uses.operators)} is not read without brackets"
            return cls(text, names, letters, None, problem)
        try:
            draft, problem = latex_links(text, names, False)[0].term, ""
        except Ambiguous as error:
            draft, problem = next(every_reading(text, names, 1)), _cause(error)
        except FormulaError as error:
            return cls(text, names, letters, None, _cause(error))
        return cls(text, names, letters, _with_densities(draft), problem)

    @property
    def stems(self) -> frozenset[str]:
        return frozenset(map(stem, self.letters))

    @property
    def unknowns(self) -> set[str]:
        """The stems of its free variables."""
        return {stem(name.rstrip("[]")) for name in names_in(self.draft)} - {"e", "pi"}

    @cached_property
    def subject(self) -> sp.Expr | None:
        """The name that this side consists of, if it does: x, σ², yᵢ, f(x) or E(X)."""
        draft = self.draft
        if draft is not None and draft.is_Pow and draft.exp == 2 and draft.base.is_Symbol:
            draft = draft.base
        if isinstance(draft, AppliedUndef):
            return draft if all(arg.is_Symbol for arg in draft.args) else None
        if isinstance(draft, Element | Quantity):
            return draft
        if not isinstance(draft, sp.Symbol) or not draft.name[0].isalpha():
            return None
        return None if draft.name in ("e", "pi") and draft != self.draft else draft


def _with_densities(draft: sp.Basic) -> sp.Basic:
    """With p(x) as a quantity, since p(y) is another density, and no other value of this one."""
    if not draft.has(AppliedUndef):
        return draft
    args = [_with_densities(part) for part in draft.args]
    if isinstance(draft, AppliedUndef) and _DENSITY.fullmatch(draft.name):
        return Quantity(Str(f"{draft.name}({','.join('#' * len(args))})"), *args)
    return rebuilt(draft, args)


def _cause(error: FormulaError) -> str:
    return str(error).partition(", at column")[0].partition(". ")[0]


def stem(name: str) -> str:
    return split_subscript(name)[0]


@dataclass(frozen=True)
class Statement:
    left: Formula
    relation: str
    right: Formula
    place: Place
    # Which passage of the document it is in, and which sign of which chain it ends at.
    passage: int
    link: tuple[int, int]
    is_inline: bool
    # Whether it is given, in the text or after a "where", and not arrived at.
    is_premise: bool
    # Whether it comes from a comment or an option, and so outlasts whatever the text says.
    is_declared: bool

    @property
    def stems(self) -> frozenset[str]:
        return self.left.stems | self.right.stems

    @property
    def subjects(self) -> set[str]:
        """The names that it may define."""
        sides = (self.left, self.right) if self.relation == "=" else ()
        return {name_of(side.subject) for side in sides if side.subject is not None}


@lru_cache(maxsize=4096)
def name_of(subject: sp.Expr) -> str:
    """What a definition is filed under: `c[]` for cᵢ, whichever index is written."""
    if isinstance(subject, Quantity):
        return re.sub(r"\[(\w)\]", r"_\1", typed(subject)) + "()"
    if isinstance(subject, AppliedUndef):
        return f"{subject.func.__name__}()"
    if isinstance(subject, Element):
        return f"{subject.base}[]"
    base, subscript = split_subscript(subject.name)
    return f"{base}[]" if subscript and set(subscript) <= set("ijklt") else subject.name


@lru_cache(maxsize=4096)
def names_in(draft: sp.Expr | None) -> frozenset[str]:
    """What the free names of a draft are filed under."""
    parts = scoped_parts(draft, {}) if draft is not None else ()
    return frozenset(
        name_of(part)
        for part, scope in parts
        if isinstance(part, sp.Symbol | Element | AppliedUndef | Quantity)
        and not (part.is_Symbol and type(scope.get(part.name)) not in (NoneType, sp.Derivative))
    )


@dataclass
class Index:
    """Statements in their order: definitions by name, and the others by their first stem."""

    definitions: dict[str, list[Statement]] = field(default_factory=dict)
    others: dict[str, dict[frozenset[str], list[Statement]]] = field(default_factory=dict)

    def add(self, statement: Statement) -> None:
        for name in statement.subjects:
            self.definitions.setdefault(name, []).append(statement)
        stems = statement.stems
        if stems and not statement.subjects:
            self.others.setdefault(min(stems), {}).setdefault(stems, []).append(statement)

    def about(self, sides: Iterable[Formula], passage: int) -> list[Statement]:
        """The statements that may bear on a step between these sides, the nearest first.

        Of those in one chain the last comes first, since that is its result.
        """
        found: dict[int, Statement] = {}
        seen, sides = set[str](), list(sides)
        stems = set[str]().union(*(side.stems for side in sides))
        for _ in range(_ROUNDS):
            fresh = set[str]().union(*(names_in(side.draft) for side in sides)) - seen
            seen |= fresh
            lists = (self.definitions.get(name, []) for name in sorted(fresh))
            new = [each for statements in lists for each in _nearest(statements, passage)]
            found |= {id(each): each for each in new}
            sides = [side for each in new for side in (each.left, each.right)]
        found |= {id(each): each for each in self._among(stems, passage)}
        return sorted(found.values(), key=lambda each: (_distance(each, passage), -each.link[1]))

    def _among(self, stems: set[str], passage: int) -> Iterator[Statement]:
        """Those that are about these stems, and at most a length or an index besides."""
        allowed = stems | set("ijkmnN")
        for first in sorted(allowed):
            for group, statements in self.others.get(first, {}).items():
                if group <= allowed and group & stems:
                    yield from _nearest(statements, passage)


def _distance(statement: Statement, passage: int) -> float:
    """What follows a step counts as further off than what precedes it."""
    return abs(statement.passage - passage) * (1.5 if statement.passage > passage else 1)


def _nearest(statements: list[Statement], passage: int) -> list[Statement]:
    middle = bisect_left(statements, passage, key=lambda each: each.passage)
    around = statements[max(0, middle - _NEAREST) : middle + _NEAREST]
    return [*sorted(around, key=lambda each: _distance(each, passage))[:_NEAREST], *statements[:1]]
