"""The lines between two closed forms.

Both are brought towards a plain form by the same moves, until they meet. The moves made on the far
side are then read backwards: what was multiplied out there is factorised here.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import product
from typing import NamedTuple

import sympy as sp

from lindley_sym.numerics.exact.tidy import tidied
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import BINDERS
from lindley_sym.symbolic.vocabulary import GAMMA_FAMILY
from lindley_sym.tactics.groundwork.prover import FAILURES
from lindley_sym.tactics.working.algebraic.gammas import as_gammas, law_for, lowered
from lindley_sym.tactics.working.algebraic.powers import (
    collected,
    deviation,
    expanded_logarithms,
    is_square,
    monomials,
    powers_in,
    quadratic,
)
from lindley_sym.tactics.working.desk import BY_DEFINITION, WRITE_OUT, Desk, Line, by_algebra, say
from lindley_sym.tactics.working.writing import (
    as_power,
    divided,
    fraction,
    is_arithmetic,
    is_leaf,
    length,
    minus,
    parts,
    plus,
    power,
    rewritten,
    spelling,
    terms,
    times,
)

_MAX_TERMS = 8
# A line of algebra that takes more signs than this is a wall, and no help.
_MAX_LENGTH = 85


class Move(NamedTuple):
    """`apply` is shown one side and then the other, and rewrites the first."""

    apply: Callable[[Desk, sp.Expr, sp.Expr], sp.Expr]
    forwards: str
    backwards: str
    optional: bool = False


def _spellings(expr: sp.Expr) -> set[Hashable]:
    return set(map(spelling, parts(expr)))


def _where_different(
    rule: Callable[[Desk, sp.Expr], sp.Expr | None],
) -> Callable[[Desk, sp.Expr, sp.Expr], sp.Expr]:
    """What both sides write alike is left alone."""

    def apply(desk: Desk, expr: sp.Expr, other: sp.Expr) -> sp.Expr:
        kept = _spellings(other)
        return rewritten(expr, lambda part: part if spelling(part) in kept else rule(desk, part))

    return apply


def _meaning(_: Desk, part: sp.Expr) -> sp.Expr | None:
    return part.body if type(part) is Named else None


def _logarithms(desk: Desk, expr: sp.Expr, other: sp.Expr) -> sp.Expr:
    return expanded_logarithms(desk, expr, _spellings(other))


def _collapsed(desk: Desk, part: sp.Expr) -> sp.Expr | None:
    """A power of a bracket, such as p + (1 − p), that comes to a letter or a number."""
    if not is_leaf(part) and any(each.is_Add and 0 in each.args for each in parts(part)):
        return tidied(part)
    base, exponent = as_power(part)
    if part.is_Pow and base.is_Add and is_leaf(short := by_algebra(base)):
        return power(short, exponent)
    return None


def _one_power(desk: Desk, part: sp.Expr) -> sp.Expr | None:
    if not part.is_Mul or spelling(joined := collected(desk, times(part))) == spelling(times(part)):
        return None
    return joined


def _cancelled(desk: Desk, part: sp.Expr) -> sp.Expr | None:
    number, top, bottom = fraction(part)
    if set(map(spelling, top)) & set(map(spelling, bottom)):
        return times(part)
    for total, below in product([factor for factor in top if factor.is_Add], bottom):
        base = as_power(below)[0]
        bases = ([spelling(as_power(f)[0]) for f in fraction(term).top] for term in terms(total))
        if base.is_Add and all(spelling(base) in each for each in bases):
            smaller = plus(*(collected(desk, divided(term, base)) for term in terms(total)))
            others = (factor for factor in top if factor is not total)
            return divided(
                times(number, *others, smaller), collected(desk, divided(times(*bottom), base))
            )
    return None


def _denominator(term: sp.Expr) -> Counter[sp.Expr]:
    found = Counter[sp.Expr]()
    for base, exponent in map(as_power, fraction(term).bottom):
        whole = exponent.is_Integer
        found[base if whole else power(base, exponent)] += int(exponent) if whole else 1
    return found


def _has_fractions(expr: sp.Expr) -> bool:
    """Whether there is a letter below a line, in a sum or under a whole power."""
    _, top, bottom = fraction(expr)
    inside = terms(expr) if expr.is_Add else [as_power(f)[0] for f in top if is_arithmetic(f)]
    return bool(bottom) or any(map(_has_fractions, inside))


def _cleared(desk: Desk, part: sp.Expr) -> sp.Expr | None:
    """A fraction with no other fraction in it."""
    _, top, bottom = fraction(part)
    if part.is_Add or not any(is_arithmetic(f) and _has_fractions(f) for f in top + bottom):
        return None
    return desk.oriented(by_algebra(part, sp.factor))


def _is_root(part: sp.Expr) -> bool:
    """Such a power follows the laws of exponents, whatever its base is made of."""
    return bool(part.is_Pow and not part.exp.is_Integer)


def _common_denominator(desk: Desk, expr: sp.Expr, other: sp.Expr) -> sp.Expr:
    shared = _terms_within(other)

    def rule(_: Desk, part: sp.Expr) -> sp.Expr | None:
        if _is_root(part):
            return part
        own = [term for term in terms(part) if spelling(term) not in shared or not other.is_Add]
        if len(own) < 2 or not any(fraction(term).bottom for term in own):
            return None
        if any(isinstance(p, (sp.log, *BINDERS)) for term in own for p in parts(term)):
            return None
        return plus(*(t for t in terms(part) if t not in own), _over_one_denominator(desk, own))

    return _where_different(rule)(desk, expr, other)


def _terms_within(expr: sp.Expr) -> set[Hashable]:
    return {spelling(t) for part in parts(expr) if part.is_Add or part is expr for t in terms(part)}


def _over_one_denominator(desk: Desk, addends: list[sp.Expr]) -> sp.Expr:
    first: dict[Hashable, sp.Expr] = {}
    below = [
        Counter({first.setdefault(spelling(base), base): n for base, n in each.items()})
        for each in map(_denominator, addends)
    ]
    common = reduce(Counter.__or__, below)
    number = sp.ilcm(1, *(fraction(term).number.q for term in addends))
    tops = []
    for term, own in zip(addends, below, strict=True):
        missing = (power(base, n) for base, n in (common - own).items())
        factors = fraction(term).number * number, *fraction(term).top, *missing
        tops.append(collected(desk, times(*factors)))
    return divided(plus(*tops), times(number, *(power(base, n) for base, n in common.items())))


def _has_brackets(term: sp.Expr) -> bool:
    return any(base.is_Add and n.is_Integer and 0 < n <= 4 for base, n in powers_in(term))


def _multiplied_out(desk: Desk, expr: sp.Expr, other: sp.Expr) -> sp.Expr:
    shared = _terms_within(other)
    squares = {spelling(part) for part in parts(other) if part.is_Pow and part.exp == 2}

    def rule(_: Desk, part: sp.Expr) -> sp.Expr | None:
        if _is_root(part):
            return part
        if not (part.is_Add or (part is expr and other.is_Add)):
            return None
        opened = [t for t in terms(part) if _has_brackets(t) and spelling(t) not in shared]
        if part.is_Add:
            opened = [term for term in opened if not fraction(term).bottom]
        found = [m for t in terms(part) for m in (monomials(t, squares) if t in opened else [t])]
        if not opened or len(found) > _MAX_TERMS:
            return None
        return plus(*(collected(desk, term) for term in found))

    return _where_different(rule)(desk, expr, other)


def _like_terms(_: Desk, part: sp.Expr) -> sp.Expr | None:
    if not part.is_Add:
        return None
    joined = by_algebra(part)
    is_shorter = len(terms(joined)) < len(terms(part)) and length(joined) < length(part)
    return joined if is_shorter else None


_CANCEL = Move(
    _where_different(_cancelled),
    "cancel the common factors",
    "multiply above and below by the same factor",
    optional=True,
)
_BEFORE_SQUARES = (
    Move(_where_different(_collapsed), "simplify the brackets", "rewrite", optional=True),
    Move(as_gammas, "use {}", "use {}"),
    Move(lowered, "use {}", "use {}"),
    _CANCEL,
    Move(_logarithms, "expand the logarithm", "combine the logarithms"),
    Move(_where_different(_one_power), "add the exponents of each base", "split the powers"),
)
_AFTER_SQUARES = (
    Move(_where_different(_meaning), WRITE_OUT, BY_DEFINITION),
    Move(
        _where_different(_cleared),
        "clear the inner fractions, and simplify",
        "divide above and below",
    ),
    Move(_common_denominator, "put the terms over a common denominator", "split the fraction"),
    Move(_multiplied_out, "multiply out", "group the terms"),
    Move(_where_different(_like_terms), "collect like terms", "split the terms", optional=True),
)


def _details(move: Move, before: sp.Expr, after: sp.Expr) -> tuple[str, ...]:
    """What the move has got rid of."""
    left = _spellings(after)
    gone = [part for part in parts(before) if spelling(part) not in left]
    if move.apply in (as_gammas, lowered):
        laws = [law_for(part) for part in gone if type(part) in GAMMA_FAMILY]
        more = move.apply is lowered and after.count(sp.factorial) > before.count(sp.factorial)
        return tuple(dict.fromkeys(laws + ["‹Γ(m + 1) = m!›"] * more))
    return tuple(dict.fromkeys(say("{}", p)[0] for p in gone if type(p) is Named))


def _completing(desk: Desk, start: sp.Expr, end: sp.Expr) -> Iterator[Line]:
    """The lines that complete a square which `end` has and `start` lacks."""
    had = _spellings(start)
    squares = [p.base for p in parts(end) if p.is_Pow and p.exp == 2 and spelling(p) not in had]
    sums = [part for part in parts(start) if part.is_Add]
    for base, total in product(squares, sums):
        for x in (x for term in terms(base) for x in fraction(term).top if x.is_Symbol):
            with suppress(*FAILURES):
                if not base.is_Add or end.count(x) != 1 or is_square(total, x):
                    continue
                form = quadratic(desk, total, x)
                centre = form.centre(desk)
                square = times(desk.neat(form.a), power(deviation(desk, x, centre), 2))
                rest = minus(form.c, divided(power(form.b, 2), form.a))
                stages = (
                    (form.written(desk), "multiply out, and collect the powers of {}"),
                    (
                        plus(times(form.scale, square), times(form.scale, rest)),
                        "complete the square in {}",
                    ),
                )
                for new, move in stages[all(not _has_brackets(t) for t in terms(total)) :]:
                    yield Line(rewritten(start, {total: new}.get), move, say("{}", x))
                return


def _have_met(first: sp.Expr, second: sp.Expr) -> bool:
    return spelling(by_algebra(first)) == spelling(by_algebra(second))


def _last_reason(desk: Desk, start: sp.Expr, end: sp.Expr) -> str:
    if spelling(start) == spelling(end):
        return "rearrange"
    before, after = ([p for p in parts(side) if isinstance(p, Tail)] for side in (start, end))
    if (before or after) and not desk.same(start, end):
        return "laws of the functions"
    if len(before) == len(after) == 1 and not desk.same(before[0].args[0], after[0].args[0]):
        return "the symmetry of the distribution"
    if len(before) == len(after) == 1 and before[0].upper != after[0].upper:
        return "the two tails add up to 1"
    if len(terms(by_algebra(start))) < len(terms(start)):
        return "collect like terms"
    if start.is_Add and not end.is_Add:
        return "factorise" if _has_brackets(end) and not _has_fractions(start) else "simplify"
    cancels = set(map(spelling, fraction(start).top)) & set(map(spelling, fraction(start).bottom))
    return "cancel the common factors, and simplify" if cancels else "simplify"


def bridge(desk: Desk, start: sp.Expr, end: sp.Expr) -> list[Line]:
    """The last line is `end`."""
    down: list[Line] = []
    up: list[Line] = []
    for move in (*_BEFORE_SQUARES, None, *_AFTER_SQUARES):
        if _have_met(start, end):
            break
        if move is None:
            down += _completing(desk, start, end)
            start = down[-1].formula if down else start
            continue
        new_start, new_end = move.apply(desk, start, end), move.apply(desk, end, start)
        pairs = (new_start, start), (new_end, end)
        if any(length(new) > max(_MAX_LENGTH, length(old)) for new, old in pairs):
            break
        if spelling(new_start) != spelling(start):
            details = _details(move, start, new_start)
            down.append(Line(new_start, move.forwards, details, move.optional))
            start = new_start
        if spelling(new_end) != spelling(end) and not _have_met(start, end):
            whole = move.apply is _multiplied_out and not end.is_Add and new_end.is_Add
            reason = "factorise" if whole else move.backwards
            up.insert(0, Line(end, reason, _details(move, end, new_end)))
            end = new_end
    return [*down, Line(end, _last_reason(desk, start, end)), *up]
