"""The structure of terms: binders, free variables, identity and substitution."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import NamedTuple
from weakref import WeakValueDictionary

import sympy as sp

from lindley_sym.symbolic.claims import Claim, Rejected
from lindley_sym.symbolic.literal import add, inert, is_polynomial, multiply
from lindley_sym.symbolic.notation import Each, Element, Limit, Named
from lindley_sym.symbolic.summaries import MATRIX_NUMBERS, SUMMARIES

# The binders that run over a range, and those of them that run over whole numbers.
DISCRETE = (sp.Sum, sp.Product)
RANGES = (sp.Integral, *DISCRETE)
BINDERS = (*RANGES, sp.Derivative, Limit)


class _Infinities(tuple[sp.Expr, sp.Expr]):
    def __contains__(self, term: object) -> bool:
        # Each is one object. SymPy's test of equality with either takes twenty times as long.
        return term is self[0] or term is self[1]


INFINITIES = _Infinities((-sp.oo, sp.oo))


class Range(NamedTuple):
    """An integral, a sum or a product, seen from its outermost variable."""

    body: sp.Expr
    variable: sp.Symbol
    low: sp.Expr
    high: sp.Expr


def _exact(value: sp.Expr | int) -> sp.Expr:
    return sp.sympify(value, strict=True)


def over(
    kind: type, body: sp.Expr, variable: sp.Symbol, low: sp.Expr | int, high: sp.Expr | int
) -> sp.Expr:
    """The `Integral`, `Sum` or `Product` of exactly this body."""
    return inert(kind, _exact(body), sp.Tuple(variable, *map(_exact, (low, high))))


def derivative_of(body: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    return inert(sp.Derivative, _exact(body), sp.Tuple(variable, 1))


def range_of(node: sp.Expr) -> Range:
    if type(node) not in RANGES or len(node.args[-1]) != 3:
        raise Rejected(f"{node} is not a definite integral or a sum")
    *inner, last = node.args
    return Range(inert(type(node), *inner) if len(inner) > 1 else inner[0], *last)


def scope_of(node: sp.Expr) -> tuple[sp.Expr, tuple[sp.Symbol, ...], tuple[sp.Expr, ...]]:
    """A binder's body, its variables, and its end points."""
    if type(node) is Limit:
        return node.body, tuple(node.bound_symbols), tuple(a[1] for a in node.approaches)
    if type(node) is sp.Derivative:
        *inner, (variable, order) = node.args
        if not order.is_Integer or order < 1:
            raise Rejected(f"the order of {node} is not a positive whole number")
        inner += [sp.Tuple(variable, order - 1)] if order > 1 else []
        return inert(sp.Derivative, *inner) if len(inner) > 1 else inner[0], (variable,), ()
    body, variable, low, high = range_of(node)
    return body, (variable,), (low, high)


def rebind(
    node: sp.Expr, body: sp.Expr, variables: tuple[sp.Symbol, ...], ends: tuple[sp.Expr, ...]
) -> sp.Expr:
    """A binder of the same kind as `node`, from the parts that `scope_of` gives."""
    if type(node) is Limit:
        sides = (side for _, _, side in node.approaches)
        return Limit(body, *zip(variables, ends, sides, strict=True))
    if type(node) is sp.Derivative:
        return derivative_of(body, *variables)
    return over(type(node), body, variables[0], *ends)


def with_body(node: sp.Expr, body: sp.Expr) -> sp.Expr:
    return rebind(node, body, *scope_of(node)[1:])


def operands(node: sp.Expr) -> tuple[sp.Expr, ...]:
    """The parts that are evaluated at the same point as `node` itself."""
    if node.is_Add or node.is_Mul or node.is_Pow:
        return () if node.is_Matrix else node.args
    if isinstance(node, BINDERS):
        return tuple(
            end for end in scope_of(node)[2] if end not in INFINITIES and not end.is_Matrix
        )
    if isinstance(node, SUMMARIES) or node.is_Matrix:
        return ()
    if type(node) in (Element, Each):
        return node.args[1:]
    return (node.body,) if type(node) is Named else node.args


def is_finite_sum(node: sp.Expr) -> bool:
    return type(node) is sp.Sum and len(operands(node)) == 2


def subterms(node: sp.Expr) -> Iterator[sp.Expr]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if node.args:
            pending += operands(node)[::-1]


def nodes(expr: sp.Basic) -> Iterator[sp.Expr]:
    """Each distinct sub-expression once, however often it is shared."""
    seen, stack = {expr}, [expr]
    while stack:
        node = stack.pop()
        if isinstance(node, sp.Expr):
            yield node
        fresh = [part for part in dict.fromkeys(node.args) if part not in seen]
        seen.update(fresh)
        stack.extend(fresh)


@lru_cache(maxsize=1 << 14)
def free(node: sp.Expr | Claim) -> frozenset[sp.Symbol]:
    """The variables on which the value, or its existence, can depend.

    SymPy's `free_symbols` simplifies the body of a binder first, and so misses the y of y/y.
    """
    if isinstance(node, Claim):
        return free(node.left) | free(node.right)
    if node.is_Symbol:
        return frozenset({node})
    if type(node) is sp.MatrixSymbol:
        return free(node.rows) | free(node.cols) | {node}
    if type(node) in (*MATRIX_NUMBERS, Element, Each) or node.is_Matrix:
        return frozenset().union(*map(free, node.args))
    if isinstance(node, SUMMARIES):
        return frozenset().union(*map(free, node.parts)).difference(node.bound)
    outer = frozenset().union(*map(free, operands(node)))
    if not isinstance(node, BINDERS):
        return outer
    body, variables, _ = scope_of(node)
    if type(node) is sp.Derivative:
        return free(body) | set(variables)
    return outer | (free(body) - set(variables))


class _Identity:
    """One object for each structure that is in use, so that comparing two costs nothing."""

    __slots__ = ("__weakref__",)


_IDENTITIES: WeakValueDictionary[object, _Identity] = WeakValueDictionary()


@lru_cache(maxsize=1 << 14)
def identity(node: sp.Expr, bound: tuple[sp.Symbol, ...] = ()) -> object:
    """A key that ignores names of bound variables, `Named` labels and the order of + and ×."""
    if type(node) is Named:
        return identity(node.body, bound)
    # A frozen set keeps its hash, which SymPy can no longer work out as Python exits.
    return _IDENTITIES.setdefault(frozenset([_structure(node, bound)]), _Identity())


def _structure(node: sp.Expr, bound: tuple[sp.Symbol, ...]) -> object:
    if isinstance(node, BINDERS):
        ends = tuple(identity(end, bound) for end in scope_of(node)[2])
        return body_identity(node, bound), ends
    if isinstance(node, SUMMARIES) or node.is_Matrix:
        return "whole", node, frozenset((v, bound.index(v)) for v in free(node) if v in bound)
    if not node.args:
        return bound.index(node) if node in bound else ("leaf", node)
    keys = tuple(identity(arg, bound) for arg in node.args)
    return type(node), frozenset(Counter(keys).items()) if node.is_Add or node.is_Mul else keys


def body_identity(node: sp.Expr, bound: tuple[sp.Symbol, ...] = ()) -> object:
    """The `identity` of a binder, but for its end points."""
    body, variables, _ = scope_of(node)
    if type(node) is sp.Derivative:
        return sp.Derivative, identity(body, bound), identity(variables[0], bound)
    sides = tuple(side for _, _, side in node.approaches) if type(node) is Limit else ()
    return type(node), identity(body, variables + bound), sides


def fresh(name: str, *avoid: sp.Basic) -> sp.Symbol:
    """A variable called `name`, or `name1`, `name2`, …, that occurs nowhere in `avoid`."""
    taken = {symbol.name for expr in avoid for symbol in expr.atoms(sp.Symbol)}
    names = (f"{name}{index or ''}" for index in count())
    return sp.Symbol(next(n for n in names if n not in taken), real=True)


def with_operands(node: sp.Expr, args: list[sp.Expr]) -> sp.Expr:
    """A sum, product, power or call with other arguments. Nothing but polynomials is collected."""
    if type(node) in (sp.Add, sp.Mul) and all(map(is_polynomial, args)):
        return add(*args) if node.is_Add else multiply(*args)
    return inert(type(node), *args)


def literally(node: sp.Expr, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Replace free variables, without capture. Nothing is evaluated, so y/x keeps its hole."""
    return replaced(node, values, with_operands)


def instance(claim: Claim, values: Mapping[sp.Symbol, sp.Expr]) -> Claim:
    return claim.with_each_side(lambda side: literally(side, values))


def replaced(
    node: sp.Expr,
    values: Mapping[sp.Symbol, sp.Expr],
    rebuild: Callable[[sp.Expr, list[sp.Expr]], sp.Expr],
) -> sp.Expr:
    """Replace free variables without capture, and `rebuild` each call whose arguments change."""
    present = free(node).union(*map(free, node.shown if type(node) is Named else ()))
    values = {old: new for old, new in values.items() if old in present and old != new}
    if not values:
        return node
    if node.is_Symbol:
        return values[node]
    if isinstance(node, SUMMARIES) or node.is_Matrix:
        raise Rejected(f"cannot substitute inside {node}")
    if type(node) is Named:
        body, *shown = (replaced(part, values, rebuild) for part in (node.body, *node.shown))
        return Named(body, node.latex, node.text, *shown)
    if type(node) in (Element, Each) and not values.get(node.base, node.base).is_Symbol:
        raise Rejected(f"{node.base} is a list, and can only be given another name")
    if not isinstance(node, BINDERS):
        return rebuild(node, [replaced(arg, values, rebuild) for arg in node.args])
    body, variables, ends = scope_of(node)
    inside = {old: new for old, new in values.items() if old not in variables and old in free(body)}
    clashes = [v for v in variables if any(v in free(new) for new in inside.values())]
    if type(node) is sp.Derivative and (clashes or variables[0] in values):
        raise Rejected(f"cannot substitute for or with the variable of {node}")
    for variable in clashes:
        inside[variable] = fresh(variable.name, node, *inside.values())
    ends = tuple(replaced(end, values, rebuild) for end in ends)
    renamed = tuple(inside.get(variable, variable) for variable in variables)
    return rebind(node, replaced(body, inside, rebuild), renamed, ends)
