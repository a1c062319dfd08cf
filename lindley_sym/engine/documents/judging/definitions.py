"""The document's definitions, and a step with some of them put in."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy.core.function import AppliedUndef

from lindley_sym.engine.documents.reading.statements import Formula, Statement, name_of, names_in
from lindley_sym.engine.documents.reading.steps import SPECIAL_CASES, Step
from lindley_sym.symbolic.claims import Claim
from lindley_sym.symbolic.literal import difference, inert, quotient, raised
from lindley_sym.symbolic.notation import Element
from lindley_sym.syntax.calls import square_root
from lindley_sym.syntax.meaning.drafts import (
    Quantity,
    Scope,
    bound_by,
    inside,
    rebuilt,
    scoped_parts,
)
from lindley_sym.syntax.meaning.lists import as_element
from lindley_sym.syntax.names import Names, letters_of, split_subscript, variable
from lindley_sym.syntax.tokens import FormulaError
from lindley_sym.tactics.guessing.algebra import plain

_MOST_AT_ONCE = 12
_NEUTRAL = 0, 1, square_root(sp.S.Zero), square_root(sp.S.One)


@dataclass(frozen=True)
class Definition:
    """`subject` is a draft such as x, cᵢ or f(x), and `body` is the draft that it stands for."""

    subject: sp.Expr
    body: sp.Expr
    # The statement that gives it, unless it is only a custom or a guess.
    source: Statement | None = None
    # Whether a proof may rest on it. Otherwise it can only excuse a step.
    is_firm: bool = False

    @cached_property
    def name(self) -> str:
        return name_of(self.subject)

    def is_near(self, step: Step) -> bool:
        return self.source is not None and self.source.passage in step.near

    @property
    def under_its_indices(self) -> sp.Expr:
        """A draft that shows which names in the definition are lists."""
        draft = inert(sp.Add, self.subject, self.body)
        if self.subject.is_Symbol and self.name.endswith("[]"):
            for index in letters_of(split_subscript(self.subject.name)[1]):
                draft = inert(sp.Sum, draft, sp.Tuple(variable(index), 0, 0))
        return draft


def _with_parts(
    node: sp.Basic, scope: Scope, change: Callable[[sp.Basic, Scope], sp.Basic]
) -> sp.Basic:
    """`node` with each part changed in its scope. Bound variables and a list's name stay."""
    if bound_by(node):
        ranges = (sp.Tuple(x, *(change(end, scope) for end in ends)) for x, *ends in node.args[1:])
        return inert(type(node), change(node.args[0], inside(node, scope)), *ranges)
    fixed = node.args[: isinstance(node, Element)]
    return rebuilt(node, (*fixed, *(change(part, scope) for part in node.args[len(fixed) :])))


def with_elements(node: sp.Basic, names: Names, scope: Scope) -> sp.Basic:
    """The draft with each name such as `y_i` that is an element written as one."""
    if node.is_Symbol and node.name not in scope:
        return as_element(node.name, scope, names) or node
    if isinstance(node, Element):
        return node
    return _with_parts(node, scope, lambda part, inner: with_elements(part, names, inner))


def replaced(node: sp.Basic, definitions: Sequence[Definition], scope: Scope) -> sp.Basic:
    """`node` with the definitions put in. A body may hold the variable of a binder round it."""
    if isinstance(node, sp.Derivative) and {*bound_by(node)} & {d.subject for d in definitions}:
        raise FormulaError("a value cannot be put in for the variable of a derivative")
    if node.is_Pow and node.base.is_Symbol and node.exp.is_Integer and node.exp.is_even:
        base = replaced(node.base, definitions, scope)
        is_root = base.is_Pow and base.exp is sp.S.Half
        return raised(base.base, node.exp // 2) if is_root else inert(sp.Pow, base, node.exp)
    if node.args and all(node != each.subject for each in definitions):
        node = _with_parts(node, scope, lambda part, inner: replaced(part, definitions, inner))
    for definition in definitions:
        if (values := _matched(definition.subject, node, scope)) is not None:
            others = [other for other in definitions if other is not definition]
            return _at(replaced(definition.body, others, {}), values)
    return node


def _matched(subject: sp.Expr, node: sp.Basic, scope: Scope) -> list[Definition] | None:
    """What the subject's indices or arguments are in `node`, if that is a use of the subject."""
    if subject.is_Symbol:
        return [] if node == subject and subject.name not in scope else None
    if isinstance(subject, Quantity):
        return [] if node == subject else None
    if type(node) is not type(subject) or len(node.args) != len(subject.args):
        return None
    pairs = [pair for pair in zip(subject.args, node.args, strict=True) if pair[0] != pair[1]]
    is_general = not isinstance(subject, Element) or all(str(a) in "ijklt" for a, _ in pairs)
    if not is_general or (isinstance(subject, Element) and subject.base != node.base):
        return None
    return [Definition(*pair) for pair in pairs]


def _at(body: sp.Expr, values: list[Definition]) -> sp.Expr:
    """`body` with all its parameters replaced at once."""
    bound = {x for part, _ in scoped_parts(body, {}) for x in bound_by(part)}
    if any(value.body.has(*bound) for value in values if bound):
        raise FormulaError("a definition cannot be put in here: their variables clash")
    spare = [variable(f"#{place}") for place in range(len(values))]
    pairs = list(zip(values, spare, strict=True))
    body = replaced(body, [replace(value, body=x) for value, x in pairs], {})
    for value, x in pairs:
        body = replaced(body, [replace(value, subject=x)], {})
    return body


def with_values(claim: Claim, *values: Definition) -> Claim:
    return claim.with_each_side(lambda side: replaced(side, values, {}))


def every_element(x: sp.Expr, claim: Claim) -> sp.Expr:
    """xᵢ if x is a list, and otherwise x."""
    elements = sp.Tuple(*claim.sides).atoms(Element)
    arity = next((len(part.indices) for part in elements if part.base == x), 0)
    return Element(x, *map(variable, "ijkl"[:arity])) if arity else x


def stated_definitions(step: Step) -> list[Definition]:
    """Those that the step's statements give, the nearest first."""
    used = names_in(step.left.draft), names_in(step.right.draft)
    statements = list(filter(step.may_rest_on, step.statements))
    found = [definition for each in statements for definition in _given_by(each)]
    found += [definition for each in statements for definition in _solved(each, used[0] | used[1])]
    kept: dict[tuple[sp.Expr, sp.Expr], Definition] = {}
    for definition in found:
        # Whoever relied on x = 0 would not have kept x on both sides.
        is_idle = all(definition.name in names for names in used) and definition.body in _NEUTRAL
        if definition.is_near(step) or not is_idle:
            rivals = [other for other in found if other.name == definition.name]
            is_firm = definition.is_firm and not is_idle and _is_in_force(definition, rivals, step)
            key = definition.subject, definition.body
            if key not in kept or (is_firm and not kept[key].is_firm):
                kept[key] = replace(definition, is_firm=is_firm)
    return list(kept.values())


def _is_in_force(definition: Definition, rivals: list[Definition], step: Step) -> bool:
    """Whether it is surely the one that is meant here, and no special case from elsewhere."""
    source = definition.source
    # What is displayed later may be drawn from the step, unless it comes with a "where".
    if source is None or (source.link > step.link and not source.is_premise):
        return False
    names = definition.name, *source.subjects, *[SPECIAL_CASES] * definition.body.is_Number
    if not source.is_declared and any(source.passage < step.lapses.get(x, 0) for x in names):
        return False
    others = [each.source for each in rivals if each.source and each.body != definition.body]
    chains = {other.link[0] for other in others} - {source.link[0]}
    if any(source.link[0] < chain <= step.link[0] for chain in chains):
        return False
    if definition.is_near(step):
        return True
    if definition.body.is_Atom:
        return definition.body.is_Number and definition.body not in (0, 1) and not chains
    return source.link < step.link or not chains


def _given_by(statement: Statement) -> Iterator[Definition]:
    sides = statement.left, statement.right
    for named, other in (sides, sides[::-1]):
        subject, body = named.subject, other.draft
        if subject is None or body is None or name_of(subject) in names_in(body):
            continue
        if not isinstance(subject, AppliedUndef) or _is_a_rule(subject, body):
            body = body if named.draft == subject else square_root(body)
            yield Definition(subject, body, statement, is_firm=not other.problem)


def _is_a_rule(call: sp.Expr, body: sp.Expr) -> bool:
    """Whether f(x) = … holds for any x. H(X) = log 2 does not."""
    return all(body.has(x) and not x.name.istitle() for x in call.args)


def _solved(statement: Statement, wanted: frozenset[str]) -> Iterator[Definition]:
    """An equation such as p + q = 1, as a definition of each variable that it is linear in."""
    left, right = statement.left, statement.right
    circular = statement.subjects & names_in(left.draft) & names_in(right.draft)
    if (statement.subjects and not circular) or not all(map(_is_arithmetic, (left, right))):
        return
    with suppress(ArithmeticError, ValueError):
        gap = sp.expand(plain(difference(left.draft, right.draft)).as_numer_denom()[0])
        for x in sorted(gap.free_symbols, key=str):
            if x.name in wanted and gap.is_polynomial(x) and sp.degree(gap, x) == 1:
                slope, rest = sp.Poly(gap, x).all_coeffs()
                yield Definition(x, quotient(-rest, slope), statement, is_firm=statement.is_inline)


def _is_arithmetic(formula: Formula) -> bool:
    return formula.draft is not None and all(
        part.is_Add or part.is_Mul or part.is_Atom or (part.is_Pow and part.exp in range(-4, 5))
        for part in sp.preorder_traversal(formula.draft)
    )


def closure(
    first: Sequence[Definition], available: Sequence[Definition], names: frozenset[str]
) -> list[Definition]:
    """`first`, then the nearest definition of each of `names`, and of the names in those."""
    chosen, waiting = list(first), sorted(names)
    waiting += [name for each in first for name in sorted(names_in(each.body))]
    while waiting and len(chosen) < _MOST_AT_ONCE:
        name = waiting.pop(0)
        options = (each for each in available if each.name == name and can_join(each, chosen))
        if found := next(options, None):
            chosen.append(found)
            waiting += sorted(names_in(found.body))
    return chosen


def binding(definitions: Sequence[Definition], names: frozenset[str]) -> list[Definition]:
    """Those that tie `names` together. One with a variable to itself leaves its subject free."""
    kept = list(definitions)
    for each in reversed(definitions):
        others = [other for other in kept if other is not each]
        needed = names.union(*(names_in(other.body) for other in others))
        elsewhere = needed | names_in(each.subject) | {other.name for other in others} | {"e", "pi"}
        own = names_in(each.body)
        is_plain = each.subject.is_Symbol and not any("[]" in name for name in own)
        if each.name not in needed or (is_plain and own - elsewhere):
            return binding(others, names)
    return kept


def can_join(new: Definition, chosen: Sequence[Definition]) -> bool:
    """Whether its name is not yet defined, and would not be defined in a circle."""
    reached = names_in(new.body)
    for _ in chosen:
        reached |= {name for each in chosen if each.name in reached for name in names_in(each.body)}
    return new.name not in reached and all(each.name != new.name for each in chosen)
