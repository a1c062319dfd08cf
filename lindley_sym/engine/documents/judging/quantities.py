"""Terms for E(X), Pr(X ≤ x) and p(y | θ), where the document gives them no value.

An expectation becomes a mean over any number of equally likely outcomes, so that the kernel knows
its laws. By the law of large numbers, an equation that holds for all such means holds for any
distribution that has the expectations. Every other quantity becomes an unknown of its own.
"""

import re
from itertools import count

import sympy as sp
from sympy.core.symbol import Str

from lindley_sym.render.formulas import text
from lindley_sym.symbolic.literal import difference, inert, quotient
from lindley_sym.symbolic.notation import Element, Limit, Named
from lindley_sym.symbolic.terms import DISCRETE
from lindley_sym.syntax.meaning.drafts import (
    Quantity,
    bound_by,
    mentions,
    rebuilt,
    scoped_parts,
    swapped,
)
from lindley_sym.syntax.names import variable
from lindley_sym.syntax.writing import typed

OUTCOMES = variable("outcomes")
_MOMENT = re.compile(r"(?:E|Var)(_[^(]*|\d*)\(#(\|.*)?\)|Cov(_[^(]*|\d*)\(#,#(\|.*)?\)")
_CAPITAL = re.compile(r"[A-MO-Z]($|\d|_|bar|hat)")
_CONSTANT = re.compile(r"([abcn]|alpha|beta|mu)\d*")


def without_quantities(
    step: sp.Tuple, said_random: frozenset[str]
) -> tuple[sp.Tuple, list[sp.Symbol]]:
    """The drafts with a term for each quantity, and the letters that are taken not to be random."""
    moments = [each for each in step.atoms(Quantity) if _MOMENT.fullmatch(each.template)]
    constants: list[sp.Symbol] = []
    if moments and _share_one_law(moments, step):
        inside = _letters(sp.Tuple(*(part for each in moments for part in _arguments(each))))
        outside = _letters(step.xreplace(dict.fromkeys(moments, sp.S.One)))
        fixed = _counts(step) | {variable("e"), variable("pi")}
        random = {x for x in inside - fixed if _is_random(x, moments, x in outside)}
        random |= {x for x in inside - fixed if x.name in said_random}
        if not random & outside:
            step, constants = _as_means(step, random, 0), sorted(inside - random - fixed, key=str)
    return _as_unknowns(step), constants


def has_moments(draft: sp.Basic) -> bool:
    return any(_MOMENT.fullmatch(each.template) for each in draft.atoms(Quantity))


def _arguments(moment: Quantity) -> tuple[sp.Expr, ...]:
    return moment.parts[: 1 + moment.head.startswith("Cov")]


def _share_one_law(moments: list[Quantity], step: sp.Tuple) -> bool:
    """Whether they have the same subscript and condition, and nothing in the step varies those."""
    laws = {
        (*filter(None, _MOMENT.findall(each.template)[0]), *each.parts[len(_arguments(each)) :])
        for each in moments
    }
    inner = {part for each in moments for part in each.atoms(Quantity)}
    bound = [x for part, _ in scoped_parts(step, {}) for x in bound_by(part)]
    is_indexed = bound and any(laws)
    moves = step.has(sp.Derivative, sp.Integral, Limit)
    return len(laws) == 1 and inner == set(moments) and not (is_indexed or moves)


def _letters(draft: sp.Basic) -> set[sp.Symbol]:
    return {x for x, scope in scoped_parts(draft, {}) if x.is_Symbol and x.name not in scope}


def _counts(draft: sp.Basic) -> set[sp.Symbol]:
    whole = [sp.Tuple(*each.indices) for each in draft.atoms(Element)]
    return sp.Tuple(*whole, *(each.args[1] for each in draft.atoms(*DISCRETE))).atoms(sp.Symbol)


def _is_random(x: sp.Symbol, moments: list[Quantity], is_outside: bool) -> bool:
    """A Latin capital is, and so is a letter with a moment of its own."""
    alone = (part for each in moments for part in _arguments(each))
    if any(x == (part.base if isinstance(part, Element) else part) for part in alone):
        return True
    return bool(_CAPITAL.match(x.name)) or not (is_outside or _CONSTANT.fullmatch(x.name))


def _as_means(node: sp.Basic, random: set[sp.Symbol], depth: int) -> sp.Basic:
    """`depth` counts the expectations round `node`. Each has its own index of outcomes."""
    outcome = variable(f"outcome{depth}")
    if node in random:
        return Element(node, outcome)
    if isinstance(node, Element):
        return Element(*node.args, outcome) if node.base in random else node
    if isinstance(node, Quantity) and _MOMENT.fullmatch(node.template):
        index = sp.Tuple(variable(f"outcome{depth + 1}"), 1, OUTCOMES)
        body = _as_means(_averaged(node), random, depth + 1)
        name = shown_quantity(typed(node))
        return Named(quotient(inert(sp.Sum, body, index), OUTCOMES), name, name)
    if not node.args or isinstance(node, Quantity):
        return node
    return rebuilt(node, [_as_means(part, random, depth) for part in node.args])


def _averaged(moment: Quantity) -> sp.Expr:
    """What it is the expectation of."""
    parts = _arguments(moment)
    if moment.head.startswith("E"):
        return parts[0]
    deviations = [difference(x, Quantity(Str("E(#)"), x)) for x in parts]
    return inert(sp.Mul, deviations[0], deviations[-1])


def _as_unknowns(step: sp.Tuple) -> sp.Tuple:
    """Under a derivative or a limit, a quantity may depend on the variable without naming it."""
    binders = [part for part, _ in scoped_parts(step, {}) if bound_by(part)]
    moving = {
        x for part in binders if isinstance(part, sp.Derivative | Limit) for x in bound_by(part)
    }
    bound = sorted({x for part in binders for x in bound_by(part)}, key=str)
    names: dict[str, str] = {}
    unknowns = {}
    for each in sorted(step.atoms(Quantity), key=typed):
        if typed(each) not in names:
            spellings = (shown_quantity(typed(each)) + "·" * extra for extra in count())
            names[typed(each)] = next(name for name in spellings if name not in names.values())
        args = [x for x in bound if x in moving or (mentions(each, x) and type(each) is Quantity)]
        name = names[typed(each)]
        if not args or set(args) <= _counts(step):
            unknowns[each] = Element(variable(name), *args) if args else variable(name)
        else:
            unknowns[each] = Named(sp.Function(name, real=True)(*args), name, name)
    return swapped(step, unknowns)


def shown_quantity(written: str) -> str:
    """p(yᵢ|λ), for `p(y[i]|lambda)`. It has no underscore, which would make it an element."""
    written = re.sub(r"\[(\w)\]", r"_\1", written)
    written = re.sub(r"[a-zA-Z]\w*", lambda name: text(variable(name[0])), written)
    return re.sub(r"\*\*2\b", "²", written).replace("**", "^").replace("*", " ").replace("_", "")
