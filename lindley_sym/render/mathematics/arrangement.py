"""The order in which a statistician writes the terms of a sum and the factors of a product.

Nothing here evaluates: a tree that was built unevaluated keeps the order in which it was typed.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from lindley_sym.render.mathematics.spelling import parts
from lindley_sym.symbolic.literal import add, inert, is_polynomial, multiply, raised
from lindley_sym.symbolic.notation import Element, Limit, Named

OPERATORS = (sp.Integral, sp.Sum, sp.Product, sp.Derivative, sp.Limit, Limit)

# Sizes and data come first, then parameters, then the prior's constants: n − y + b, ȳ − θ₀.
_TERM_ORDER = "nNJmxysrtuvwzkjiqθλμτσνρabαβ"

# A formula is laid out several times, in two scripts and at several widths.
_remembered = lru_cache(maxsize=1 << 13)


class Quotient(NamedTuple):
    """± the product of `top` over the product of `bottom`."""

    negative: bool
    top: Sequence[sp.Expr]
    bottom: Sequence[sp.Expr]


@_remembered
def is_canonical(expr: sp.Expr) -> bool:
    """Whether SymPy, rather than a person, put the arguments in this order."""
    first, *rest = expr.args
    others = rest if first.is_Number else expr.args
    if first.is_Number and first == expr.identity:
        return False
    if any(_is_numeric(arg) or arg.func is expr.func for arg in others):
        return False
    return all(a.compare(b) < 0 for a, b in pairwise(arg for arg in others if arg.is_commutative))


def _is_numeric(part: sp.Expr) -> bool:
    """Whether it is a number, or a product of numbers that SymPy would have multiplied out."""
    return all(factor.is_Number for factor in sp.Mul.make_args(part))


@_remembered
def contains(expr: sp.Basic, kinds: tuple[type, ...]) -> bool:
    return isinstance(expr, kinds) or any(contains(arg, kinds) for arg in expr.args)


def is_negative(term: sp.Expr) -> bool:
    """Whether `term` is written with a minus sign in front."""
    while isinstance(term, sp.Mul):
        term = term.args[0]
    return bool(term.is_Number and term.is_extended_negative)


@_remembered
def terms(total: sp.Expr) -> Sequence[sp.Expr]:
    if not isinstance(total, sp.MatAdd) and not is_canonical(total):
        return list(total.args)
    ordered = sorted(total.args, key=_term_rank)
    one_plus = len(ordered) == 2 and ordered[1] == 1 and not _is_plain(ordered[0])
    lead = 1 if one_plus else next((i for i, t in enumerate(ordered) if not is_negative(t)), 0)
    return [ordered.pop(lead), *ordered]


def _is_plain(term: sp.Expr) -> bool:
    """Whether `term` is a product of letters and their whole powers."""
    bases = (f.base if f.is_Pow and f.exp.is_Integer and f.exp > 0 else f for f in flattened(term))
    return all(base.is_Atom or isinstance(base, Named | Element) for base in bases)


@_remembered
def _term_rank(term: sp.Expr) -> tuple:
    shown = _shown_symbols(term)
    letters = sorted(map(_symbol_rank, shown)) or [(len(_TERM_ORDER) + 1, True, "", "")]
    powers = (factor.exp for factor in sp.Mul.make_args(term) if factor.is_Pow)
    degree = sum(power - 1 for power in powers if power.is_Rational and power > 0)
    fraction = any(is_reciprocal(f) or (f.is_Rational and f.q > 1) for f in sp.Mul.make_args(term))
    size = term.is_Number, contains(term, OPERATORS), fraction and bool(degree <= 0)
    return size, letters[0], -degree, is_negative(term), letters


@_remembered
def _shown_symbols(expr: sp.Basic) -> set[sp.Symbol]:
    if isinstance(expr, sp.Symbol | sp.MatrixSymbol):
        return {expr}
    if isinstance(expr, Element):
        return {expr.base}
    if isinstance(expr, Named) and not expr.shown:
        return {sp.Symbol(expr.text)}
    return set().union(*map(_shown_symbols, expr.shown if isinstance(expr, Named) else expr.args))


@_remembered
def _symbol_rank(symbol: sp.Symbol) -> tuple[int, bool, str, str]:
    name = parts(symbol.name)
    place = _TERM_ORDER.index(name.stem) if name.stem in set(_TERM_ORDER) else len(_TERM_ORDER)
    # An estimate comes before its parameter, and a null value after it.
    return place, not name.accent, name.stem, name.subscript.replace("0", "~")


@_remembered
def over_one_denominator(total: sp.Expr) -> sp.Expr | None:
    """n/2 − 1/2 as (n − 1)/2, where SymPy has shared the denominator out."""
    if not (is_polynomial(total) and is_canonical(total)):
        return None
    weights = [flattened(term)[0] for term in total.args]
    denominators = {weight.q if weight.is_Rational else 1 for weight in weights}
    if len(denominators) > 1 or denominators == {1}:
        return None
    sign = -1 if all(weight < 0 for weight in weights) else 1
    (denominator,) = denominators
    numerator = add(*(multiply(sign * denominator, term) for term in total.args))
    return inert(sp.Mul, sp.Rational(sign, denominator), numerator)


def sign_first(product: sp.Expr) -> sp.Expr:
    """(−y − b)/θ as −(y + b)/θ, where SymPy has moved the sign inside."""
    if not product.is_Mul or len(product.args) != 2 or not is_canonical(product):
        return product
    total, other = sorted(product.args, key=lambda factor: not factor.is_Add)
    if not (total.is_Add and is_canonical(total) and (other.is_Symbol or is_reciprocal(other))):
        return product
    if not all(map(is_negative, total.args)):
        return product
    negated = sp.Add(*(multiply(-1, term) for term in terms(total)), evaluate=False)
    return sp.Mul(-1, other, negated, evaluate=False)


@_remembered
def quotient(product: sp.Expr, typed: bool = False, decimals: frozenset = frozenset()) -> Quotient:
    """Split a product, a negative power or a number into its sign, numerator and denominator.

    A `typed` product keeps its order, and the numbers among `decimals` stay whole.
    """
    tidy = not product.is_Mul or (not typed and is_canonical(product))
    factors = flattened(product)
    negative = is_negative(product)
    if negative:
        factors[0] = -factors[0]
        if factors[0] == 1 and len(factors) > 1:
            del factors[0]
    top: list[sp.Expr] = []
    bottom: list[sp.Expr] = []
    for factor in factors:
        is_fraction = factor.is_Rational and factor.q != 1 and factor not in decimals
        if is_fraction and (tidy or len(factors) == 1):
            top += [sp.Integer(factor.p)] * (factor.p != 1)
            bottom.append(sp.Integer(factor.q))
        elif is_reciprocal(factor):
            bottom.append(raised(factor.base, -factor.exp))
        else:
            top.append(factor)
    if not tidy:
        return Quotient(negative, top, bottom)
    _sink_root(top, bottom)
    return Quotient(negative, _ordered(top), _ordered(bottom))


def is_row_of_fractions(product: sp.Expr) -> bool:
    """Whether it was built as (a/b)(c/d), and not as one fraction."""
    if not product.is_Mul or is_negative(product) or any(map(is_reciprocal, product.args)):
        return False
    first = product.args[0]
    return bool(first.is_Mul and any(map(is_reciprocal, first.args)))


def flattened(product: sp.Expr) -> list[sp.Expr]:
    if not isinstance(product, sp.Mul):
        return [product]
    first, *rest = product.args
    if first == -1 and len(rest) == 1 and not is_negative(rest[0]):
        return [first, *flattened(rest[0])]
    return [*flattened(first), *rest]


def is_reciprocal(factor: sp.Expr) -> bool:
    return bool(isinstance(factor, sp.Pow) and factor.exp.is_Rational and factor.exp < 0)


def _is_root(factor: sp.Expr) -> bool:
    return isinstance(factor, sp.Pow) and factor.exp == sp.S.Half


def _sink_root(top: list[sp.Expr], bottom: list[sp.Expr]) -> None:
    """Undo SymPy's rationalised denominators: √2/2 is 1/√2."""
    root = next((f for f in top if _is_root(f) and f.base.is_Integer and f.base > 0), None)
    if root is not None and bottom and bottom[0].is_Integer and bottom[0] % root.base == 0:
        top.remove(root)
        rest = bottom.pop(0) // root.base
        bottom += [root] + [rest] * (rest != 1)


def _ordered(factors: Sequence[sp.Expr]) -> list[sp.Expr]:
    """Roots of positive constants are joined, with one other root at most: √2 √π √n is √(2πn)."""
    roots = [factor for factor in factors if _is_root(factor)]
    constant = [r for r in roots if r.base is sp.pi or (r.base.is_Rational and r.base > 0)]
    joining = roots if len(roots) == len(constant) + 1 else constant
    if len(joining) > 1:
        bases = sorted((root.base for root in joining), key=_factor_rank)
        root = raised(inert(sp.Mul, *bases), sp.S.Half)
        factors = [*(factor for factor in factors if factor not in joining), root]
    scalars = sorted((factor for factor in factors if factor.is_commutative), key=_factor_rank)
    return scalars + [factor for factor in factors if not factor.is_commutative]


@_remembered
def _factor_rank(factor: sp.Expr) -> tuple:
    base = factor.base if factor.is_Pow else factor
    letter = isinstance(base, sp.Symbol | Element) or (
        isinstance(base, Named) and len(base.text) <= 2
    )
    kinds = (
        factor.is_Number,
        base.is_Atom and not base.is_Symbol and not _is_root(factor),
        isinstance(factor, sp.binomial),
        letter and not _is_root(factor) and _shown_symbols(factor) == _shown_symbols(base),
        _is_root(factor),
        letter,
        base.is_Add and not contains(factor, (*OPERATORS, sp.Function)),
        isinstance(factor, sp.exp),
        not isinstance(factor, OPERATORS),
        True,
    )
    letters = (sorted(map(_symbol_rank, _shown_symbols(part))) for part in (base, factor))
    nested = base.is_Add and any(part.is_Add for term in base.args for part in term.args)
    hyperparameter = base.is_Symbol and base.name in ("a", "b", "c")
    return kinds.index(True), nested, not hyperparameter, *letters
