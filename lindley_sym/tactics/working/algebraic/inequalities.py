"""Why one closed form is below another: their difference has an evident sign, or its slope has."""

from contextlib import suppress

import sympy as sp

from lindley_sym.kernel import Claim, Fact, by_antiderivative
from lindley_sym.symbolic.functions import Tail
from lindley_sym.symbolic.terms import INFINITIES, free, literally, over, range_of
from lindley_sym.tactics.groundwork.prover import FAILURES
from lindley_sym.tactics.groundwork.single_rules import under
from lindley_sym.tactics.guessing.tidy import tidy
from lindley_sym.tactics.integrals.definite import by_primitive
from lindley_sym.tactics.reasons import gist
from lindley_sym.tactics.working.desk import Desk, Line, say
from lindley_sym.tactics.working.ledger import witnesses
from lindley_sym.tactics.working.writing import as_power, fraction, minus, plus, terms, times

_SIGN_WORDS = {">": "positive", ">=": "never negative", "<": "negative", "<=": "never positive"}


def comparison(desk: Desk, fact: Fact, start: sp.Expr, end: sp.Expr) -> list[Line]:
    """The last line is `end`."""
    for method in (_by_difference, _by_slope):
        with suppress(*FAILURES):
            if lines := method(desk, fact, start, end):
                return lines
    return [Line(end, gist(fact), relation=fact.claim.relation)]


def _by_difference(desk: Desk, fact: Fact, start: sp.Expr, end: sp.Expr) -> list[Line]:
    relation = fact.claim.relation
    if not desk.holds(start, relation, end):
        return []
    gap = tidy(desk.reasoner, minus(start, end))
    _, top, bottom = fraction(gap)
    squares = [f for f in top if as_power(f)[1].is_even and len(terms(as_power(f)[0])) > 1]
    if gap == 0 or gap.has(Tail) or (gap.is_Add and end != 0):
        return []
    if any({-1, 1} <= desk.reasoner.sign_of(factor) for factor in top + bottom):
        return []
    move = "factorise" if end == 0 else "factorise the difference between the two sides"
    reason = f"the last term is {_SIGN_WORDS[relation]}" if end != 0 else "each factor has one sign"
    reason = "a square is never negative" if squares else reason
    return [Line(plus(end, gap), move), Line(end, reason, relation=relation)]


def _by_slope(desk: Desk, fact: Fact, start: sp.Expr, end: sp.Expr) -> list[Line]:
    """Integrate the slope of the difference from a point at which the sides meet."""
    gap = minus(start, end)
    ranges = [range_of(area)[2:] for area, *_ in witnesses(fact, by_antiderivative)]
    guesses = [pair for ends in ranges for pair in (ends, ends[::-1])]
    guesses += [(point, x) for x in sorted(free(gap), key=str) for point in (sp.S.Zero, sp.S.One)]
    for point, x in dict.fromkeys(guesses):
        if x in free(gap) and x not in free(point) and _meets(desk, gap, x, point):
            with suppress(*FAILURES):
                return _integrated(desk, fact.claim.relation, gap, end, x, point)
    return []


def _meets(desk: Desk, gap: sp.Expr, x: sp.Symbol, point: sp.Expr) -> bool:
    return point in INFINITIES or desk.same(literally(gap, {x: point}), 0)


def _integrated(
    desk: Desk, relation: str, gap: sp.Expr, end: sp.Expr, x: sp.Symbol, point: sp.Expr
) -> list[Line]:
    t = desk.letter("tusw")
    slope = desk.neat(desk.reasoner.derivative(gap, x))
    below = point is sp.oo or (point is not -sp.oo and desk.holds(x, "<=", point))
    above = point is -sp.oo or (point is not sp.oo and desk.holds(x, ">=", point))
    if below:
        slope = desk.neat(-slope)
    ends = (x, point) if below else (point, x)
    area = over(sp.Integral, slope := literally(slope, {x: t}), t, *ends)
    if below or above:
        reason = f"the integrand is {_SIGN_WORDS[relation]}"
        desk.ledger.search.prove(under(desk.context, area), Claim(slope, relation))
    else:
        side = minus(t, point) if relation[0] == ">" else minus(point, t)
        reason = say("the integrand has the sign of ‹{}›", side)[0]
        for order, span in ((">", ends), ("<", ends[::-1])):
            case = under(
                desk.context.assume(Claim(x, order, point)), over(sp.Integral, 1, t, *span)
            )
            desk.ledger.search.prove(case, Claim(times(slope, side), ">="))
    meeting = say("as ‹{} → {}›" if point in INFINITIES else "at ‹{} = {}›", x, point)
    move = "the sides agree {}, so their difference is the integral of its derivative"
    primitive = times(-1 if below else 1, literally(gap, {x: t}))
    with suppress(*FAILURES):
        desk.ledger.record(by_primitive(desk.ledger.search, desk.context, area, primitive))
    return [Line(plus(end, area), move, meeting), Line(end, reason, relation=relation)]
