"""The functions that a formula may use, and how to build one without SymPy evaluating it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import sympy as sp

from lindley_sym.errors import InputError, Undecided
from lindley_sym.symbolic.functions import TAILS, normal_sf
from lindley_sym.symbolic.notation import Limit, Named


class Undefined(InputError):
    """The formula certainly has no real value here: a pole, say, or a divergent integral."""


class Special(sp.Function):
    """A function that no formula can name, and that encloses its own values."""

    is_real = True

    @staticmethod
    def enclose(*args: Any) -> Any:
        """The value on rationals and balls, on complex boxes, or on expansions."""
        raise NotImplementedError

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        raise Undecided(f"cannot differentiate {type(self).__name__}")


# Each function's number of arguments; None stands for two or more.
ARITY: dict[type, int | None] = {
    **dict.fromkeys((sp.exp, sp.log, sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.erf), 1),
    **dict.fromkeys((sp.sin, sp.cos, sp.tan, sp.atan, sp.gamma, sp.loggamma, sp.factorial), 1),
    **dict.fromkeys((sp.binomial, sp.beta, sp.polygamma), 2),
    **dict.fromkeys((sp.Min, sp.Max), None),
    **{tail: int(min(tail.nargs)) for tail in TAILS},
}
GAMMA_FAMILY = (sp.gamma, sp.factorial, sp.binomial, sp.beta)
BINDERS = (sp.Integral, sp.Sum, Limit)
CONSTANTS = (sp.pi, sp.E, sp.EulerGamma, sp.oo, -sp.oo)
MINUS_ONE = sp.S.NegativeOne


def inert(head: Any, *args: sp.Basic) -> sp.Expr:
    """`head(*args)` exactly as given. Even with `evaluate=False`, SymPy rewrites some heads."""
    if head in (sp.Add, sp.Mul) and len(args) == 1:
        return args[0]
    if head in (sp.Add, sp.Mul):
        return head._from_args(args, is_commutative=True)
    node = sp.Expr.__new__(head, *args)
    if head in (sp.Pow, sp.Integral, sp.Sum):
        node.is_commutative = True
    elif head in ARITY:
        node.nargs = sp.FiniteSet(len(args))
    if head in (sp.Min, sp.Max):
        node._argset = frozenset(args)
    return node


def negative(expr: sp.Expr) -> sp.Expr:
    return -expr if expr.is_Number else inert(sp.Mul, MINUS_ONE, expr)


def reciprocal(expr: sp.Expr) -> sp.Expr:
    return inert(sp.Pow, expr, MINUS_ONE)


def logarithm(expr: sp.Expr, base: sp.Expr) -> sp.Expr:
    return inert(sp.Mul, inert(sp.log, expr), reciprocal(inert(sp.log, base)))


def _hyperbolic(x: sp.Expr, sign: int) -> sp.Expr:
    mirrored = inert(sp.exp, negative(x))
    return inert(sp.Add, inert(sp.exp, x), mirrored if sign > 0 else negative(mirrored))


def _asin(x: sp.Expr) -> sp.Expr:
    cosine = inert(sp.Pow, inert(sp.Add, sp.S.One, negative(inert(sp.Pow, x, sp.S(2)))), sp.S.Half)
    half_angle = inert(sp.atan, inert(sp.Mul, x, reciprocal(inert(sp.Add, sp.S.One, cosine))))
    return inert(sp.Mul, sp.S(2), half_angle)


# Functions of one argument that are read as their definitions, which have the same domains.
REWRITTEN: dict[type, Callable[[sp.Expr], sp.Expr]] = {
    sp.erfc: lambda x: inert(sp.Mul, sp.S(2), inert(normal_sf, inert(sp.Mul, sp.sqrt(2), x))),
    sp.sinh: lambda x: inert(sp.Mul, sp.S.Half, _hyperbolic(x, -1)),
    sp.cosh: lambda x: inert(sp.Mul, sp.S.Half, _hyperbolic(x, 1)),
    sp.tanh: lambda x: inert(sp.Mul, _hyperbolic(x, -1), reciprocal(_hyperbolic(x, 1))),
    sp.cot: lambda x: inert(sp.Mul, inert(sp.cos, x), reciprocal(inert(sp.sin, x))),
    sp.asin: _asin,
    sp.acos: lambda x: inert(sp.Add, sp.pi / 2, negative(_asin(x))),
}


def is_known(node: sp.Basic) -> bool:
    """Whether this node, apart from its arguments, belongs to the vocabulary."""
    if node.is_Atom:
        return bool(node.is_Rational or node.is_Symbol or node in CONSTANTS)
    return type(node) in ARITY or isinstance(node, _STRUCTURE)


_STRUCTURE = (sp.Add, sp.Mul, sp.Pow, sp.Derivative, Named, Special, *BINDERS)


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


def factors(expr: sp.Expr, above: bool = True) -> Iterator[tuple[sp.Expr, bool]]:
    """Each factor of a product or quotient, and whether it stands above the line."""
    if isinstance(expr, Named):
        yield from factors(expr.body, above)
    elif expr.is_Mul:
        for factor in expr.args:
            yield from factors(factor, above)
    elif expr.is_Pow and expr.exp is MINUS_ONE:
        yield from factors(expr.base, not above)
    else:
        yield expr, above


def free_variables(expr: sp.Basic) -> frozenset[sp.Symbol]:
    """`expr.free_symbols`, which SymPy finds by rebuilding, and so evaluating, a binder's body."""
    if expr.is_Symbol:
        return frozenset([expr])
    if isinstance(expr, Named):
        return free_variables(expr.body)
    if isinstance(expr, BINDERS):
        free = free_variables(expr.args[0])
        for variable, *ends in expr.args[1:]:
            free = (free - {variable}).union(*map(free_variables, ends))
        return free
    return frozenset().union(*map(free_variables, expr.args))


def substitute(expr: sp.Basic, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    """`expr` with closed `values` in place of its free variables, and nothing evaluated."""
    if not expr.args or not values:
        return values.get(expr, expr)
    if isinstance(expr, sp.Derivative) and any(x in values for x, _ in expr.args[1:]):
        raise Undecided(f"a value cannot be put into {describe(expr)}")
    if not isinstance(expr, BINDERS):
        args = (substitute(part, values) for part in expr.args)
        return sp.Tuple(*args) if isinstance(expr, sp.Tuple) else inert(type(expr), *args)
    ranges = []
    for variable, *ends in reversed(expr.args[1:]):
        ranges.append(sp.Tuple(variable, *(substitute(end, values) for end in ends)))
        values = {other: value for other, value in values.items() if other != variable}
    return inert(type(expr), substitute(expr.args[0], values), *reversed(ranges))


def describe(expr: sp.Expr) -> str:
    """A short piece of a formula for a message. SymPy's printer would evaluate parts of it."""
    text = _written(expr, depth=6)
    return text if len(text) <= 70 else text[:69] + "…"


def _written(expr: sp.Basic, depth: int) -> str:
    if expr.is_Rational and max(abs(expr.p), expr.q) > 10**30:
        return "…"
    if expr.is_Atom:
        return str(expr)
    if isinstance(expr, Named):
        return _written(expr.body, depth)
    if depth == 0:
        return "…"
    parts = [_written(part, depth - 1) for part in expr.args[:8]] + ["…"] * (len(expr.args) > 8)
    if expr.is_Add:
        return " + ".join(parts).replace("+ -", "- ")
    if not (expr.is_Mul or expr.is_Pow):
        return f"{'' if isinstance(expr, sp.Tuple) else type(expr).__name__}({', '.join(parts)})"
    bracketed = [
        f"({text})" if part.is_Add or (expr.is_Pow and not _is_simple(part)) else text
        for part, text in zip(expr.args, parts, strict=False)
    ]
    if expr.is_Mul:
        text = "*".join(bracketed).replace("*1/", "/")
        return "-" + text[3:] if text.startswith("-1*") else text
    if expr.exp is sp.S.Half:
        return f"sqrt({parts[0]})"
    return f"1/{bracketed[0]}" if expr.exp is MINUS_ONE else "^".join(bracketed)


def _is_simple(expr: sp.Basic) -> bool:
    if expr.is_Rational:
        return bool(expr.q == 1 and expr.p >= 0)
    return not (expr.is_Mul or expr.is_Pow)
