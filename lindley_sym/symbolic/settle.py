"""SymPy's automatic evaluation of a typed formula, refused where it would not return.

SymPy writes out 9^(9^9) or (10^9)! the moment that it sees them, and cannot be stopped. So the size
of each node is estimated before SymPy is given it.
"""

import math

import sympy as sp

from lindley_sym.errors import InputError
from lindley_sym.limits import MAX_EXACT_DIGITS
from lindley_sym.symbolic.notation import Limit, Named
from lindley_sym.symbolic.vocabulary import Undefined, describe, inert, is_known, nodes

# SymPy's rules for these are slow, or leave the vocabulary.
_KEPT = (sp.polygamma, sp.loggamma, sp.Derivative, sp.Tuple, Limit, Named)
_GAMMA_FAMILY = (sp.gamma, sp.factorial, sp.binomial, sp.beta)


def settle(tree: sp.Expr) -> sp.Expr:
    """`tree` as SymPy would have built it.

    Where `tree` is defined, the result has the same value. It may be defined at more points.
    """
    done: dict[sp.Basic, sp.Basic] = {}

    def visit(node: sp.Basic) -> sp.Basic:
        if node not in done:
            done[node] = rebuild(type(node), *map(visit, node.args)) if node.args else node
        return done[node]

    return visit(tree)


def rebuild(head: type, *args: sp.Basic) -> sp.Expr:
    """`head(*args)`, evaluated if that is quick and stays within the vocabulary."""
    if head is sp.Tuple:
        return sp.Tuple(*args)
    node = inert(head, *args)
    if head in (sp.Min, sp.Max):
        return head(*args) if all(arg.is_Rational for arg in args) else node
    if head in (*_KEPT, sp.Integral, sp.Sum):
        return node
    if _digits(node) > MAX_EXACT_DIGITS or sum(map(_digits, args)) > 10 * MAX_EXACT_DIGITS:
        raise _too_large(node)
    result = head(*args)
    if result in (sp.zoo, sp.nan) or isinstance(result, sp.AccumBounds):
        raise Undefined(f"{describe(node)} is undefined")
    if _digits(result) > MAX_EXACT_DIGITS:
        raise _too_large(node)
    if head in (sp.Add, sp.Mul) and not result.has(sp.I, sp.zoo, sp.nan):
        return result
    if all(map(is_known, nodes(result))):
        return result
    if all(arg.is_Rational for arg in args) or head in (sp.Add, sp.Mul):
        raise Undefined(f"{describe(node)} is not a real number")
    return node


def _too_large(node: sp.Expr) -> InputError:
    return InputError(
        f"{describe(node)} is too large to hold exactly: the limit is {MAX_EXACT_DIGITS:,} digits"
    )


def _digits(node: sp.Basic) -> float:
    """An estimate of the digits in the rational factor that SymPy could draw out of `node`."""
    if node.is_Rational:
        return math.log10(max(abs(node.p), node.q))
    if node.is_Mul:
        return sum(map(_digits, node.args))
    if node.is_Pow:
        return _digits(node.base) * _weight(node.exp)
    if isinstance(node, sp.exp):
        logs = (part.args[0] for part in nodes(node.exp) if isinstance(part, sp.log))
        return sum(map(_digits, logs)) * _weight(node.exp)
    if isinstance(node, sp.binomial) and all(arg.is_Rational for arg in node.args):
        n, k = node.args
        if n.is_Integer and k.is_Integer and n >= 0:
            return min(_weight(k), _weight(n - k)) * min(_digits(n), _digits(2 + 3 * n // (k or 1)))
        return (_weight(k) + (0 if k.is_Integer else _weight(n))) * (1 + _digits(n) + _digits(k))
    if isinstance(node, _GAMMA_FAMILY):
        size = sum(_weight(arg) for arg in node.args if arg.is_Rational and arg.q <= 2)
        return size * math.log10(1 + size / math.e)
    return 0


def _weight(exponent: sp.Basic) -> float:
    """The size of the rational coefficients in an exponent."""
    if exponent.is_Rational:
        return min(abs(exponent.p) // exponent.q, 10**30) + (exponent.q > 1) / 2
    if exponent.is_Add:
        return sum(map(_weight, exponent.args))
    return min(math.prod(map(_weight, exponent.args)), 1e30) if exponent.is_Mul else 1
