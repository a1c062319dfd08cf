"""Which names are lists of data, and how long the lists are."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy as sp

from lindley_sym.symbolic.notation import Element, Limit
from lindley_sym.syntax.meaning.drafts import (
    LENGTH,
    Between,
    Norm,
    Scope,
    Transposed,
    bound_by,
    scoped_parts,
    subscript_holds,
    swapped,
)
from lindley_sym.syntax.names import Names, letters_of, split_subscript, variable
from lindley_sym.syntax.tokens import FormulaError

_USUAL_INDICES = "ijk"
_USUAL_LENGTH = variable("n")
# In a subscript: an index that has been summed over.
DOT = "•"
DOTTED = re.compile(rf"(?!\w+\+\w+$)[ijkl\d]*[{DOT}+][ijkl\d{DOT}+]*")
# In a list's length along one index, such as n_i: its other indices.
PLACES = tuple(variable(f"#{place}") for place in range(9))


def as_element(name: str, scope: Scope, names: Names) -> Element | None:
    """The element that a name such as `y_ij` stands for here, if it stands for one."""
    base, subscript = split_subscript(name)
    if not subscript or not base[:1].isalpha() or names.as_declared(name) in names.definitions:
        return None
    if DOTTED.fullmatch(subscript):
        return None
    base, letters = names.as_declared(base), letters_of(subscript)
    if subscript in scope:
        letters = [subscript]
        if not _counts(scope[subscript], subscript):
            raise FormulaError(
                f"{name} is ambiguous where {subscript} varies: it may be a function of "
                f"{subscript}, or a constant. Write a function, or rename the constant"
            )
    counted = [x for x in scope if subscript_holds(name, x) and _counts(scope[x], x)]
    if counted and not subscript.isalnum():
        raise FormulaError(f"the subscript of {name} holds {counted[0]}, but is not an index")
    labelled = names.as_declared(base + "_" * letters[0].isalpha() + letters[0])
    has_label = letters[0] == "0" or (names.declares(labelled) and not names.declares(base))
    if counted and letters[1:] and letters[0] not in scope and has_label:
        base, letters = labelled, letters[1:]  # The jth element of α₀.
    if counted and len(letters) > 2:
        known = (x in scope or x in _USUAL_INDICES or names.declares(x) for x in letters)
        if not all(is_known or x.isdigit() for is_known, x in zip(known, letters, strict=True)):
            return None
    elif not counted:
        if base not in names.lists or not subscript.isalnum():
            return None
        arity = len(names.lists[base])
        if subscript.isdigit() and arity < 2:
            letters = [subscript]
        is_label = names.declares(name) and subscript.startswith("0")
        if len(letters) != (arity or len(letters)) or is_label or len(subscript) > 9:
            return None
    indices = (sp.Integer(x) if x.isdecimal() else variable(x) for x in letters)
    return Element(variable(base), *indices)


def _counts(binder: sp.Expr, name: str) -> bool:
    """Whether the binder's variable can be an index."""
    if isinstance(binder, Limit):
        return any(x.name == name and at is sp.oo for x, at, _ in binder.approaches)
    return isinstance(binder, sp.Sum | sp.Product)


def _base_of(name: str) -> str:
    """y, for `ybar` or `y_i`."""
    is_mean = name.endswith("bar")
    return name.removesuffix("bar").removesuffix("_") if is_mean else split_subscript(name)[0]


def length_of(base: str, names: Names, position: int = 0) -> sp.Expr:
    lengths = names.lists.get(base, ())
    found = lengths[position] if position < len(lengths) else None
    return _USUAL_LENGTH if found is None else found


def is_transposition(node: sp.Basic, names: Names) -> bool:
    """Whether a draft is xᵀ, which may have been typed as the power x^T."""
    if node.is_Pow and node.exp == variable("T"):
        bases = [part for part, _ in scoped_parts(node.base, {}) if part.is_Symbol]
        terms = {**names.definitions, **names.matrices}
        if any(terms.get(names.as_declared(base.name), base).is_Matrix for base in bases):
            return True
        return any(names.declares(base.name) for base in bases) and not names.declares("T")
    return isinstance(node, Transposed)


def with_lists(drafts: Iterable[sp.Expr], names: Names) -> Names:
    """`names`, with the lists that the drafts show and the variables that they integrate over."""
    drafts = list(drafts)
    parts = [pair for draft in drafts for pair in scoped_parts(draft, {})]
    found = set(_list_names(parts, names)) - {*names.matrices, *names.definitions}
    # Beside y_ij, an undeclared ȳ_i is a mean of it, and no list of its own.
    declared = {split_subscript(name)[0] for name in names.variables}
    found -= {f"{base}bar" for base in found} - declared
    known = replace(names, lists={**dict.fromkeys(sorted(found), ()), **names.lists})
    ends: dict[str, list[set[sp.Expr]]] = {}
    for part, scope in parts:
        if element := _element_at(part, scope, known):
            along = ends.setdefault(known.as_declared(element.base.name), [])
            along += [set() for _ in element.indices[len(along) :]]
            for index, seen in zip(element.indices, along, strict=False):
                seen.update(_whole_range(element, index, scope, known))
    lengths = {
        base: tuple(map(_the_length, along))
        for base, along in ends.items()
        if base in known.lists and not any(known.lists[base])
    }
    moving = (x for _, scope in parts for x in scope if isinstance(scope[x], sp.Integral | Limit))
    return replace(
        known,
        lists={**known.lists, **lengths},
        integrated={*names.integrated, *moving},
        fixed={*names.fixed, *(name for draft in drafts for name in free_names(draft))},
    )


def free_names(draft: sp.Basic) -> set[str]:
    """The names, and the indices in their subscripts, outside all that may bind them."""
    if draft.is_Symbol:
        return {draft.name, *(x for x in _USUAL_INDICES if subscript_holds(draft.name, x))}
    found = set[str]().union(*map(free_names, draft.args[isinstance(draft, Between) :]))
    return found if isinstance(draft, sp.Derivative) else found - set(map(str, bound_by(draft)))


def _element_at(part: sp.Basic, scope: Scope, names: Names) -> Element | None:
    if part.is_Symbol and part.name not in scope:
        return as_element(part.name, scope, names)
    return part if isinstance(part, Element) else None


def _list_names(parts: list[tuple[sp.Basic, Scope]], names: Names) -> Iterator[str]:
    bare = {names.as_declared(part.name) for part, _ in parts if part.is_Symbol}
    for part, scope in parts:
        if element := _element_at(part, scope, names):
            yield names.as_declared(element.base.name)
        elif part.is_Symbol and part.name not in scope and not names.declares(part.name):
            # Only the base is declared, and it never stands alone.
            base = names.as_declared(_base_of(part.name))
            if base in names.variables and base not in bare and not part.name.endswith("0"):
                yield base
        elif not names.matrices:
            for vector in _vectors(part, names):
                yield from {*map(names.as_declared, _lone_names(vector))} - {*names.numbers}


def _vectors(node: sp.Basic, names: Names) -> Iterator[sp.Expr]:
    """The parts of `node` that its notation shows to be vectors: x and y, in xᵀy."""
    if isinstance(node, Norm) or is_transposition(node, names):
        yield node.args[0]
    elif node.is_Mul:
        for left, right in zip(node.args, node.args[1:], strict=False):
            if is_transposition(left, names):
                yield right


def _lone_names(vector: sp.Expr) -> Iterator[str]:
    if vector.is_Add or (vector.is_Mul and vector.args[0].is_Number and len(vector.args) == 2):
        for term in vector.args:
            yield from _lone_names(term)
    elif vector.is_Symbol and vector.name[0].isalpha():
        yield vector.name


def _whole_range(element: Element, index: sp.Expr, scope: Scope, names: Names) -> list[sp.Expr]:
    """The upper end of the sum over `index`, if that sum may be over a whole list."""
    binder = scope.get(index.name) if index.is_Symbol else None
    is_general = len(element.indices) <= len(PLACES) and all(
        each.is_Symbol for each in element.indices
    )
    if not isinstance(binder, sp.Sum | sp.Product) or not is_general:
        return []
    _, low, high = binder.args[1]
    if high.is_Symbol and element.indices[1:]:
        high = as_element(high.name, scope, names) or high
    if isinstance(high, Element) and set(high.indices) < set(element.indices) and low == 1:
        return [swapped(high, dict(zip(element.indices, PLACES, strict=False)))]
    is_plain = high.is_Integer or (high.is_Symbol and high != LENGTH)
    moves = high.is_Symbol and isinstance(scope.get(high.name), sp.Sum | sp.Product)
    return [high] if low == 1 and is_plain and not moves else []


def _the_length(ends: set[sp.Expr]) -> sp.Expr | None:
    return next(iter(ends)) if len(ends) == 1 else None
