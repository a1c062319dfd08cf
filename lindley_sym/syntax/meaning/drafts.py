"""A formula as its notation gives it, before its names have a meaning.

Both parsers build drafts. A draft is a literal term in which every name is a plain symbol, every
product keeps its order, and the nodes below stand for what only the declarations can settle.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str
from sympy.printing.str import StrPrinter

from lindley_sym.symbolic.literal import inert, reciprocal
from lindley_sym.symbolic.notation import Limit
from lindley_sym.syntax.names import letters_of, split_subscript, variable

# The upper end of a sum that is written without one.
LENGTH = variable("#length")
# Subscripts that hold the letters of indices, but are words.
_WORDS = ("min", "max", "lik")
_LONGEST_FRACTION = 10**100


class Link(NamedTuple):
    """A formula, and the relation written before it: "" if there is none."""

    relation: str
    term: sp.Expr


class Draft(sp.Expr):
    is_commutative = True


class Transposed(Draft):
    pass


class Primed(Transposed):
    """A transpose written with a prime, which on a number would be a derivative."""


class Filled(Draft):
    """A matrix of one number: that number, and the two sizes."""


class Inverted(Draft):
    pass


class TraceOf(Draft):
    pass


class DeterminantOf(Draft):
    pass


class Norm(Draft):
    """The Euclidean length of a vector."""


class Rows(Draft):
    """A matrix that is written out: a tuple for each row."""


class Between(Draft):
    """`[F]_a^b`, which does not name its variable."""


class At(Draft):
    """`F|_{x=a}`: the formula, and the pair of its variable and the point."""


class Mean(Draft):
    """A bar over a formula in lists, as in the mean of x²."""


class Without(Draft):
    """The body of a sum or a product, and the one index that it leaves out."""


class Quantity(Draft):
    """E[X] or p(y | θ): a template such as `p(#|#)`, and a draft for each `#`.

    It is no function of the values of its parts: E[X] is not settled by one value of X, and p(x)
    and p(y) are different densities.
    """

    @property
    def template(self) -> str:
        return self.args[0].name

    @property
    def head(self) -> str:
        return self.template.rpartition("(")[0]

    @property
    def parts(self) -> tuple[sp.Expr, ...]:
        return self.args[1:]

    def filled(self, written: Callable[[sp.Expr], str]) -> str:
        first, *marks = self.template.split("#")
        return first + "".join(written(x) + mark for x, mark in zip(self.parts, marks, strict=True))

    def _sympystr(self, printer: StrPrinter) -> str:
        return self.filled(printer.doprint)


class Unwritten(Quantity):
    """An end of a range that is not written, or is only named, as in ∫ f dx or ∑ over x ∈ S."""


def unwritten_ends(x: sp.Symbol, *region: sp.Expr) -> tuple[sp.Expr, ...]:
    rest = "(#)" if region else f"_{x.name}()"
    return tuple(Unwritten(Str(end + rest), *region) for end in ("start", "end"))


def divided(factors: list[sp.Expr], divisor: sp.Expr) -> list[sp.Expr]:
    """The factors of a product over `divisor`. A number over a number is one number."""
    parts = (*factors, divisor)
    numeric = len(parts) == 2 and all(part.is_Rational for part in parts) and divisor != 0
    if numeric and all(max(abs(part.p), part.q) < _LONGEST_FRACTION for part in parts):
        return [factors[0] / divisor]
    return [*factors, reciprocal(divisor)]


def product_of(factors: list[sp.Expr]) -> sp.Expr:
    """The factors multiplied, without the 1 of 1/x."""
    return inert(sp.Mul, *(factors[1:] if factors[0] is sp.S.One and factors[1:] else factors))


def rebuilt(node: sp.Basic, args: Sequence[sp.Basic]) -> sp.Basic:
    """A draft or a term with other parts. Nothing is evaluated."""
    if tuple(args) == node.args:
        return node
    if isinstance(node, sp.Tuple | AppliedUndef | sp.ImmutableMatrix):
        return node.func(*args)
    return inert(type(node), *args)


def swapped(node: sp.Basic, values: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """`node` with each value wherever its key is written, bound or not."""
    if node in values:
        return values[node]
    return rebuilt(node, [swapped(part, values) for part in node.args])


# The variables in whose scope a part lies, each with its binder.
Scope = Mapping[str, sp.Expr]


def bound_by(node: sp.Basic) -> list[sp.Symbol]:
    if isinstance(node, sp.Integral | sp.Sum | sp.Product | sp.Derivative | Limit | At):
        return [each[0] for each in node.args[1:]]
    return []


def inside(node: sp.Expr, scope: Scope) -> Scope:
    """The scope of a binder's body."""
    return {**scope, **{x.name: node for x in bound_by(node)}}


def scoped_parts(node: sp.Basic, scope: Scope) -> Iterator[tuple[sp.Basic, Scope]]:
    """Every part of a draft, with its scope."""
    yield node, scope
    if bound_by(node):
        yield from scoped_parts(node.args[0], inside(node, scope))
        parts = tuple(end for each in node.args[1:] for end in each[1:])
    else:
        parts = node.args
    for part in parts:
        yield from scoped_parts(part, scope)


def subscript_holds(name: str, index: str) -> bool:
    subscript = split_subscript(name)[1]
    return subscript == index or (index in letters_of(subscript) and subscript not in _WORDS)


@lru_cache(maxsize=1 << 12)
def mentions(draft: sp.Basic, x: sp.Symbol) -> bool:
    """Whether `x` is free in a draft, as a variable or in a subscript."""
    return any(
        name == x.name or subscript_holds(name, x.name) or _may_cover(name, x.name)
        for part, scope in scoped_parts(draft, {})
        if x.name not in scope or isinstance(scope[x.name], sp.Derivative)
        for name in _own_names(part)
    )


def _own_names(part: sp.Basic) -> list[str]:
    if isinstance(part, sp.Derivative):
        return [x.name for x in bound_by(part)]
    return [part.head] if isinstance(part, Quantity) else [part.name] if part.is_Symbol else []


def _may_cover(name: str, element: str) -> bool:
    """Whether β_k or β̄ may hold the element β_j."""
    (base, subscript), (own, index) = map(split_subscript, (name.replace("bar", ""), element))
    return bool(index) and base == own and not (subscript + index).isdigit()
