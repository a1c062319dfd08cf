"""The moves of a calculus course: constants outside, splitting, substitution, parts."""

from contextlib import suppress

import sympy as sp

from lindley_sym.kernel.algebra import end_approaches, end_limits, ranges_alike, tends_to
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.literal import difference
from lindley_sym.symbolic.terms import INFINITIES, free, literally, over, range_of, with_body
from lindley_sym.tactics.groundwork.prover import FAILURES
from lindley_sym.tactics.groundwork.single_rules import binders
from lindley_sym.tactics.guessing.algebra import is_polynomial_in, plain
from lindley_sym.tactics.guessing.equations import inverse
from lindley_sym.tactics.integrals.definite import first_break
from lindley_sym.tactics.working.algebraic.powers import (
    Power,
    distributed,
    expanded_logarithms,
    gathered,
    like_terms,
    monomials,
    powers_in,
)
from lindley_sym.tactics.working.desk import Desk, Line, by_algebra, say
from lindley_sym.tactics.working.writing import (
    apart,
    as_power,
    between,
    divided,
    each_factor,
    fraction,
    minus,
    parts,
    plus,
    power,
    rewritten,
    times,
)

OUTSIDE = "take the constants outside"
_MAX_TERMS = 5
_CORNERS = (sp.Abs, sp.sign, sp.Min, sp.Max)


def at_a_corner(desk: Desk, node: sp.Expr) -> list[Line]:
    """Split the range where an absolute value turns, and write each part without it."""
    body, x, low, high = range_of(node)
    if not any(isinstance(part, _CORNERS) and x in free(part) for part in parts(body)):
        return []

    def smooth(piece: sp.Expr) -> sp.Expr:
        inner = desk.inside(piece)
        plainer = rewritten(body, lambda p: inner.neat(p) if isinstance(p, _CORNERS) else None)
        return sp.S.Zero if times(plainer) == 0 else with_body(piece, plainer)

    if (middle := first_break(desk.context, node)) is None:
        return [Line(smooth(node), "the sign is known over the whole range")]
    pieces = over(sp.Integral, body, x, low, middle), over(sp.Integral, body, x, middle, high)
    return [Line(plus(*map(smooth, pieces)), "split the range at {}", say("{} = {}", x, middle))]


def by_symmetry(desk: Desk, node: sp.Expr) -> list[Line]:
    body, x, low, high = range_of(node)
    if (low, high) != INFINITIES:
        return []
    inner, mirrored = desk.inside(node), literally(body, {x: -x})
    if inner.same(plus(body, mirrored), 0):
        return [Line(sp.S.Zero, "the integrand is odd, and the integral converges")]
    half = over(sp.Integral, body, x, 0, high)
    even = inner.same(body, mirrored) and any(x in free(p) and p.is_Pow for p in fraction(body).top)
    return [Line(times(2, half), "the integrand is even")] if even else []


def logarithms(desk: Desk, node: sp.Expr) -> list[Line]:
    body, x, _, _ = range_of(node)
    inner = desk.inside(node)

    def rule(part: sp.Expr) -> sp.Expr | None:
        if type(part) is not sp.log or x not in free(part):
            return None
        expanded = expanded_logarithms(inner, part)
        return part if expanded == part else plus(*like_terms(inner, [expanded], x))

    return [Line(with_body(node, rewritten(body, rule)), "expand the logarithm")]


def _terms_in_exponents(powers: list[Power], x: sp.Symbol) -> int:
    every = (shape for base, n in powers if base is sp.E for _, shape in distributed(n, x))
    return sum(x in free(shape) for shape in every)


def constants_outside(desk: Desk, node: sp.Expr) -> list[Line]:
    body, x, _, _ = range_of(node)
    if x not in free(body):
        return []
    constant, rest = gathered(desk.inside(node), body, x)
    moves = [OUTSIDE] * (constant != 1)
    before, after = powers_in(apart(body, x)[1]), powers_in(rest)
    exponentials = [sum(base is sp.E for base, _ in each) for each in (before, after)]
    if len(after) - exponentials[1] < len(before) - exponentials[0]:
        moves.append("collect the powers of {}")
    elif exponentials[0] > 1:
        moves.append("combine the exponentials")
    elif _terms_in_exponents(after, x) < _terms_in_exponents(before, x):
        moves.append("collect the terms in {}")
    formula = times(constant, with_body(node, rest))
    return [Line(formula, ", and ".join(moves), say("{}", x))] if moves else []


def _weight_and_rest(body: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """The factors that can be multiplied out into a few terms, and the others."""
    number, top, bottom = fraction(body)
    sums = [f for f in top if x in free(f) and 1 < len(monomials(f)) <= 2 * _MAX_TERMS]
    others = (factor for factor in top if factor not in sums)
    return times(*sums), divided(times(number, *others), times(*bottom))


def term_by_term(desk: Desk, node: sp.Expr) -> list[Line]:
    body, x, _, _ = range_of(node)
    inner = desk.inside(node)
    weight, rest = _weight_and_rest(body, x)
    addends = like_terms(inner, monomials(weight), x)
    if not 1 < len(addends) <= _MAX_TERMS:
        return []
    pieces = []
    for term in addends:
        factor, shape = apart(term, x)
        constant, piece = gathered(inner, times(shape, rest), x)
        pieces.append(times(factor, constant, with_body(node, piece)))
    noun = "integral" if type(node) is sp.Integral else "sum"
    opened = "multiply out, and " * (not weight.is_Add or len(monomials(weight)) > len(weight.args))
    return [Line(plus(*pieces), f"{opened}split the {noun}")]


def substitution(desk: Desk, node: sp.Expr, w: sp.Expr) -> list[Line]:
    body, x, _, _ = range_of(node)
    u, reasoner = _new_variable(desk, node), desk.inside(node).reasoner
    direction = desk.ledger.search.sign(reasoner, reasoner.derivative(w, x))
    limits = [tends_to(desk.reasoner, w, end) for end in end_approaches(node)][::direction]
    ends = [end if isinstance(end, sp.Expr) else desk.neat(end.expr) for end in limits]
    new = over(sp.Integral, 1, u, *ends)
    inner = desk.inside(new)
    path, slope = _path(inner, w, x, u, direction)

    def image(factor: sp.Expr) -> sp.Expr:
        base, exponent = (
            path if part == x else inner.at(part, x, path) if x in free(part) else part
            for part in as_power(factor)
        )
        return power(base, exponent)

    detail = say_substitution(u, w, x, slope, direction)
    move = "substitute {}" + ", and swap the ends" * (direction < 0)
    new = with_body(new, times(each_factor(body, image), slope))
    desk.ledger.substitute(node, new, path)
    return [Line(new, move, detail)]


def say_substitution(
    u: sp.Symbol, w: sp.Expr, x: sp.Symbol, slope: sp.Expr, direction: int = 1
) -> tuple[str]:
    if slope == 1:
        return say("{} = {}", u, w)
    # 1/n du could be read as 1/(n du).
    is_loose = slope.is_Add or fraction(slope).bottom or fraction(slope).number.q > 1
    rate = "−" * (direction < 0) + ("({})" if is_loose else "{}")
    return say(f"‹{{}} = {{}}›, with ‹d{{}} = {rate} d{{}}›", u, w, x, slope, u)


def _new_variable(desk: Desk, node: sp.Expr) -> sp.Symbol:
    """The author's own, if the goal has an integral in another variable."""
    taken = node.atoms(sp.Symbol).union(*map(free, (desk.ledger.claim, *desk.context.assumptions)))
    theirs = (
        range_of(other).variable for other in binders(desk.goal) if type(other) is sp.Integral
    )
    return next((u for u in theirs if u not in taken), None) or desk.letter("uwvst")


def _path(
    desk: Desk, w: sp.Expr, x: sp.Symbol, u: sp.Symbol, direction: int
) -> tuple[sp.Expr, sp.Expr]:
    """The x at which w is u, and the size of its slope."""
    scale, shape = apart(w, x)
    (base, order), *others = powers_in(shape)
    if base == x and not others and (order := desk.neat(order)).is_Integer and abs(order) > 1:
        path = power(divided(u, scale) if order > 0 else divided(scale, u), 1 / abs(order))
        return path, divided(path, times(abs(order), u))
    # Letters that stand for long constants stay letters.
    names = {part: part for part in parts(w) if part.args and x not in free(part)}
    path = desk.oriented(by_algebra(desk.neat(inverse(plain(w, names), x, u)), sp.factor))
    return path, desk.neat(direction * desk.reasoner.derivative(path, u))


def _primitive(desk: Desk, node: sp.Expr) -> sp.Expr:
    return desk.inside(node).neat(desk.ledger.primitive(desk.context, node))


def _bracket(desk: Desk, node: sp.Expr, function: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The rise of `function` over the range: in square brackets, and with the ends put in."""
    _, x, low, high = range_of(node)
    heights = []
    for end, limit in zip((low, high), end_limits(node, function), strict=True):
        there = None if end in INFINITIES else literally(function, {x: end})
        defined = there is not None and desk.reasoner.is_defined(there)
        heights.append(desk.neat(there) if defined else desk.value(limit))
    lower, upper = heights
    return between(function, low, high, difference(upper, lower)), minus(upper, lower)


def by_parts_towards_the_goal(desk: Desk, node: sp.Expr) -> list[Line]:
    """A recurrence: the goal has the same integral with a power that is one lower."""
    body, x, _, _ = range_of(node)
    inner = desk.inside(node)
    for other in (other for other in binders(desk.goal) if ranges_alike(node, other)):
        if x not in free(inner.neat(divided(body, times(x, range_of(other).body)))):
            return constants_outside(desk, node) or by_parts(desk, node, any_power=True)
    return []


def by_parts(desk: Desk, node: sp.Expr, any_power: bool = False) -> list[Line]:
    body, x, _, _ = range_of(node)
    inner, factors = desk.inside(node), fraction(body).top
    slow = [f for f in factors if isinstance(as_power(f)[0], sp.log | sp.atan | Tail)]
    waves = [f for f in factors if isinstance(f, sp.exp | sp.sin | sp.cos)]
    powers = [f for f in factors if is_polynomial_in(f, x) and as_power(f)[1] <= 3]
    powers = [f for f in factors if as_power(f)[0] == x] if any_power else powers
    for u in [f for f in slow or (powers if len(waves) == 1 else []) if x in free(f)]:
        with suppress(*FAILURES):
            rest = divided(body, u)
            if as_power(u)[0] == x and rest in waves and not _is_linear(inner, rest.args[0], x):
                u, rest = power(x, as_power(u)[1] - 1), times(x, rest)
            v = _primitive(desk, with_body(node, rest))
            if u == 1 or any(isinstance(p, Tail | sp.log) for p in parts(v)):
                continue
            slope = inner.neat(inner.reasoner.derivative(u, x))
            constant, left_over = gathered(inner, times(-1, slope, v), x)
            remainder = times(constant, with_body(node, left_over))
            bracket, rise = _bracket(desk, node, times(u, v))
            detail = say("differentiate ‹{}› and integrate ‹{}›", u, rest)
            ends = "the bracket is 0 at both ends" if rise == 0 else "put in the ends"
            return [
                Line(plus(bracket, remainder), "integrate by parts: {}", detail),
                Line(plus(rise, remainder), ends),
            ]
    return []


def _is_linear(desk: Desk, expr: sp.Expr, x: sp.Symbol) -> bool:
    return x not in free(desk.neat(desk.reasoner.derivative(expr, x)))


def by_antiderivative(desk: Desk, node: sp.Expr) -> list[Line]:
    body, x, low, high = range_of(node)
    if x not in free(body):
        return [Line(times(body, desk.neat(minus(high, low))), "the integrand is constant")]
    function = _primitive(desk, node)
    if any(isinstance(part, Tail) for part in parts(function)) and not body.has(Tail):
        return []
    bracket, rise = _bracket(desk, node, function)
    return [
        Line(bracket, "find an antiderivative: its derivative is the integrand"),
        Line(rise, "put in the ends"),
    ]
