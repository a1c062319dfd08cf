"""Working out the integrals, sums, limits and derivatives in a formula, side by side."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

import sympy as sp

from lindley_sym.kernel.algebra import ranges_alike
from lindley_sym.numerics.program import check_time
from lindley_sym.render.mathematics.operators import is_between_ends
from lindley_sym.symbolic.notation import Limit, Named
from lindley_sym.symbolic.terms import BINDERS, free, identity, scope_of, with_body
from lindley_sym.tactics.groundwork.prover import FAILURES
from lindley_sym.tactics.groundwork.single_rules import binders
from lindley_sym.tactics.reasons import gist
from lindley_sym.tactics.sums.summation import is_about_data
from lindley_sym.tactics.working.algebraic.powers import collected
from lindley_sym.tactics.working.analytic import densities, derivatives, integrals, limits, series
from lindley_sym.tactics.working.desk import WRITE_OUT, Desk, Line, say, without_optional
from lindley_sym.tactics.working.writing import (
    beside,
    divided,
    each_factor,
    fraction,
    parts,
    rewritten,
    spelling,
    times,
    visible,
)

# A method gives the next lines for a binder, or none. What is left in its last line is worked next.
Method: TypeAlias = Callable[[Desk, sp.Expr], list[Line]]
# The spellings of the binders that have led here. To come back to one is to go round in a circle.
Trail: TypeAlias = tuple[Hashable, ...]
_MAX_DEPTH = 9

# For each binder the human routes come first. The search's own answer is the last resort.
_METHODS: dict[type, tuple[Method, ...]] = {
    sp.Integral: (
        integrals.at_a_corner,
        integrals.logarithms,
        integrals.by_parts_towards_the_goal,
        densities.through_a_tail,
        derivatives.as_a_derivative,
        densities.normal_integral,
        densities.gamma_integral,
        densities.beta_integral,
        densities.student_integral,
        integrals.by_symmetry,
        integrals.term_by_term,
        densities.into_a_family,
        integrals.constants_outside,
        integrals.by_parts,
        integrals.by_antiderivative,
    ),
    sp.Sum: (
        series.written_out,
        series.constant_term,
        series.through_the_mean,
        series.around_the_mean,
        integrals.logarithms,
        series.standard_series,
        series.geometric,
        series.power_sum,
        series.telescoping,
        integrals.term_by_term,
        integrals.constants_outside,
    ),
    sp.Product: (series.factor_by_factor,),
    Limit: (
        limits.by_continuity,
        limits.at_a_pole,
        limits.by_stirling,
        limits.by_taylor,
        limits.leading_power,
        limits.as_exponential,
        limits.by_cancelling,
        limits.part_by_part,
    ),
    sp.Derivative: (
        derivatives.logarithms_first,
        derivatives.under_the_sign,
        derivatives.by_the_rules,
    ),
}


def visible_binders(expr: sp.Expr) -> list[sp.Expr]:
    return list(dict.fromkeys(part for part in parts(expr) if isinstance(part, BINDERS)))


def put(desk: Desk, expr: sp.Expr, values: Mapping[sp.Expr, sp.Expr]) -> sp.Expr:
    """`expr` with each value in place of its binder. A value's constant joins the one before it."""

    def rule(part: sp.Expr) -> sp.Expr | None:
        if part in values:
            return values[part]
        number, top, bottom = fraction(part)
        replaced = [factor for factor in top + bottom if factor in values]
        if not replaced:
            return None
        first = values[replaced[0]]
        if replaced[1:] or replaced[0] in bottom or not first.is_Mul or not _is_grouped(first):
            return collected(desk, each_factor(part, lambda factor: put(desk, factor, values)))
        others = [put(desk, factor, values) for factor in top if factor not in values]
        outside = divided(times(number, *others, first.args[0]), put(desk, times(*bottom), values))
        return beside(collected(desk, outside), *first.args[1:])

    return rewritten(expr, rule)


def _is_grouped(product: sp.Expr) -> bool:
    return any(factor.is_Mul for factor in product.args[1:]) or product.args[0].is_Mul


def is_wanted(desk: Desk, node: sp.Expr) -> bool:
    """Whether the goal has a constant multiple of this binder, which is then left as it stands."""
    for other in visible_binders(desk.goal) if is_about_data(node) else binders(desk.goal):
        with suppress(*FAILURES):
            if identity(other) == identity(node):
                return True
            if ranges_alike(node, other):
                (body, variables, _), inner = scope_of(node), desk.inside(node)
                inner.reasoner.require_defined(body)
                if free(inner.neat(divided(body, scope_of(other)[0]))).isdisjoint(variables):
                    return True
    return False


def walk(desk: Desk, expr: sp.Expr, trail: Trail = ()) -> list[Line]:
    check_time()
    if hiding := [p for p in parts(expr) if type(p) is Named and _hides_work(desk, p)]:
        opened = _written_out(expr, hiding)
        return [opened, *walk(desk, opened.formula, trail)]
    if sum(type(node) is sp.Integral for node in visible_binders(expr)) > 1:
        desk = replace(desk, is_crowded=True)
    scripts = {node: _script(desk, node, trail) for node in visible_binders(expr)}
    scripts = {node: script for node, script in scripts.items() if script}
    if len(scripts) > 1:
        scripts = {node: without_optional(script) for node, script in scripts.items()}
    return _side_by_side(desk, expr, scripts)


def _hides_work(desk: Desk, name: Named) -> bool:
    notation = is_between_ends(name) or desk.goal.has(name) or series.is_statistic(name)
    return not notation and any(not is_wanted(desk, node) for node in binders(name))


def _script(desk: Desk, node: sp.Expr, trail: Trail) -> list[Line]:
    if is_wanted(desk, node):
        return []
    trail = *trail, spelling(node)
    methods = derivatives.directly, _from_inside, *_METHODS[type(node)]
    for method in methods if len(trail) <= _MAX_DEPTH else ():
        with suppress(*FAILURES):
            found = method(desk, node)
            if found and set(map(spelling, visible_binders(found[-1].formula))).isdisjoint(trail):
                return found + walk(desk, found[-1].formula, trail)
    with suppress(*FAILURES):
        fact = desk.ledger.value(desk.context, node)
        if not binders(fact.claim.right):
            termwise = desk.ledger.is_termwise(desk.context, node)
            move = "take the limit of each term" if termwise else gist(fact)
            return [Line(desk.neat(fact.claim.right), move)]
    return []


def _from_inside(desk: Desk, node: sp.Expr) -> list[Line]:
    body, variables, _ = scope_of(node)
    # The sums in a limit that was taken term by term are left as they are.
    whole = type(node) is Limit and desk.ledger.is_termwise(desk.context, node)
    seen = visible(body) if whole else parts(body)
    if moving := [p for p in seen if type(p) is Named and free(p) & set(variables)]:
        return [_written_out(node, moving)]
    if whole:
        return []
    inner = walk(desk.inside(node), body) if binders(body) else []
    if inner:
        last = inner[-1].formula
        short = last if binders(last) else desk.inside(node).shorter(last)
        if spelling(short) != spelling(last):
            inner.append(Line(short, "simplify"))
    return [line._replace(formula=with_body(node, line.formula)) for line in inner]


def _written_out(expr: sp.Expr, names: list[Named]) -> Line:
    def rule(part: sp.Expr) -> sp.Expr | None:
        if isinstance(part, BINDERS):
            return with_body(part, rewritten(scope_of(part)[0], rule))
        return part.body if part in names else None

    details = tuple(dict.fromkeys(say("{}", name)[0] for name in names))
    return Line(rewritten(expr, rule), WRITE_OUT, details)


def _side_by_side(desk: Desk, expr: sp.Expr, scripts: dict[sp.Expr, list[Line]]) -> list[Line]:
    """The longest script sets the pace. Another waits only to make the same move along with it."""
    reached: dict[sp.Expr, sp.Expr] = {}
    lines = []
    while any(scripts.values()):
        leader, *later = max(scripts.values(), key=len)
        waiting = {line.move for line in later} - {leader.move}
        made: dict[str, list[str]] = {leader.move: []}
        for node, script in scripts.items():
            if script and script[0].move not in waiting:
                line = script.pop(0)
                reached[node] = line.formula
                made.setdefault(line.move, []).extend(line.details)
        first, *others = (
            leader._replace(move=move, details=tuple(dict.fromkeys(details)))
            for move, details in made.items()
        )
        if others:
            first = Line(expr, "; ".join(line.reason for line in (first, *others)))
        lines.append(first._replace(formula=put(desk, expr, reached)))
    return lines
