"""From a proved step to its working: plan the lines, keep the telling ones, and check each."""

import warnings
from dataclasses import replace
from functools import lru_cache

import sympy as sp

from lindley_sym import kernel
from lindley_sym.kernel import Claim, Context, Fact, equal
from lindley_sym.kernel.algebra import is_infinite
from lindley_sym.numerics.program import OutOfTime, check_time
from lindley_sym.render.chains import Step
from lindley_sym.render.documents import prose
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import free, with_body
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.groundwork.prover import FAILURES
from lindley_sym.tactics.groundwork.single_rules import binders
from lindley_sym.tactics.reasons import gist
from lindley_sym.tactics.working.algebraic.bridge import bridge
from lindley_sym.tactics.working.algebraic.inequalities import comparison
from lindley_sym.tactics.working.analytic import limits
from lindley_sym.tactics.working.desk import BY_DEFINITION, WRITE_OUT, Desk, Line, say
from lindley_sym.tactics.working.ledger import Ledger
from lindley_sym.tactics.working.walk import is_wanted, visible_binders, walk
from lindley_sym.tactics.working.writing import fraction, length, parts, spelling, terms

MAX_LINES = 8
# A working nearly always takes a fraction of a second. Past this, the step goes without one.
_SECONDS = 8
# Lines with more parts than this would teach nothing, and SymPy cannot be stopped on them.
_MAX_SIZE = 400
_BODIES = {sp.Integral: "the integrand", sp.Sum: "each term"}


@lru_cache(maxsize=512)
def working(fact: Fact) -> tuple[Step, ...]:
    """A checked chain from the left side of `fact` to its right, which is its last line.

    It has one step if there is nothing to put between the sides, and none if the fact is no
    equality or inequality between numbers.
    """
    claim = fact.claim
    if claim.relation not in ("=", "<", "<=", ">", ">=") or claim.left.is_Matrix:
        return ()
    if _size(claim.left) + _size(claim.right) > _MAX_SIZE:
        return (Step(fact, gist(fact)),)
    desk = Desk(Ledger(fact), Context(fact.assumptions), claim.right)
    try:
        with share(_SECONDS):
            if is_infinite(claim):
                return _beside_the_infinite(desk, fact)
            return _checked(desk, fact, _telling(claim, _planned(desk, fact)))
    except OutOfTime:
        check_time()
    except FAILURES:  # The lines are only guesses, and the step is proved already.
        pass
    except Exception as error:  # A fault of ours, which must not cost the user the proof itself.
        warnings.warn(f"a step is shown without its working: {error!r}", stacklevel=1)
    return (Step(fact, gist(fact)),)


def _size(expr: sp.Basic) -> int:
    return _size(expr.body) if type(expr) is Named else 1 + sum(map(_size, expr.args))


def _beside_the_infinite(desk: Desk, fact: Fact) -> tuple[Step, ...]:
    """No chain of equalities holds ∞. So work out the factor that has a finite limit."""
    growing, rest = limits.growing_and_rest(desk, node := fact.claim.left)
    if rest == 1 or free(rest).isdisjoint(node.bound_symbols):
        return (Step(fact, gist(fact)),)
    *steps, last = working(desk.ledger.search.value(desk.context, with_body(node, rest)))
    (other,) = say("the other factor, ‹{}›, grows without bound", growing)
    return *steps, Step(last.fact, f"{last.reason}; {other}")


def _backwards(line: Line, before: sp.Expr) -> Line:
    move = BY_DEFINITION if line.move == WRITE_OUT else line.move
    return line._replace(formula=before, move=move)


def _planned(desk: Desk, fact: Fact) -> list[Line]:
    claim = fact.claim
    is_one_move = claim.relation != "=" or gist(fact).startswith("substitute")
    if is_one_move and binders(claim.left) and binders(claim.right):
        return [Line(claim.right, gist(fact), relation=claim.relation)]
    down = walk(desk, claim.left)
    start = down[-1].formula if down else claim.left
    back = walk(replace(desk, goal=start), claim.right)
    *formulas, end = claim.right, *(line.formula for line in back)
    up = [_backwards(line, before) for before, line in zip(formulas, back, strict=True)][::-1]
    if claim.relation != "=":
        return [*down, *comparison(desk, fact, start, end), *up]
    middle = bridge(desk, start, end)
    kept = set(map(spelling, visible_binders(end)))
    if changed := [node for node in visible_binders(start) if spelling(node) not in kept]:
        noun = _BODIES.get(type(changed[0]), "the formula inside")
        moved = is_wanted(replace(desk, goal=end), changed[0])
        middle = [
            Line(end, f"rewrite {noun}" if moved else gist(fact).replace("algebra", "simplify"))
        ]
    return [*down, *middle, *up]


def _gives_away(formula: sp.Expr, result: sp.Expr, as_factor: bool) -> bool:
    if length(result) < 2 or binders(result):
        return False
    if as_factor:
        sides = zip(fraction(result)[1:], fraction(formula)[1:], strict=True)
        return all(set(map(spelling, mine)) <= set(map(spelling, its)) for mine, its in sides)
    is_open = binders(formula) or len(terms(formula)) > len(terms(result))
    return not is_open and spelling(result) in map(spelling, parts(formula))


def _merged(first: Line, second: Line) -> Line:
    """`second`, reached without showing `first`."""
    relation = second.relation if first.relation == "=" else first.relation
    if first.move == second.move and "{}" in first.move:
        return second._replace(details=tuple(dict.fromkeys(first.details + second.details)))
    if first.optional or first.reason == second.reason:
        return second._replace(move=second.unaided or second.move, relation=relation)
    if second.move in ("rearrange", "simplify"):
        tidier = second.move == "simplify" and "simplify" not in first.move
        move = first.move + ", and simplify" * tidier
        return first._replace(formula=second.formula, move=move, relation=relation)
    return Line(second.formula, f"{first.reason}; then {second.reason}", relation=relation)


def _telling(claim: Claim, planned: list[Line]) -> list[Line]:
    """No line repeats another or shows the result early, and there are not too many."""
    seen, lines = [spelling(claim.left)], list[Line]()
    for line in planned:
        if (key := spelling(line.formula)) in seen and line.relation == "=":
            del seen[seen.index(key) + 1 :], lines[len(seen) - 1 :]
            lines[-1:] = [last._replace(formula=line.formula) for last in lines[-1:]]
        else:
            seen.append(key)
            lines.append(line)
    if not lines:
        return [planned[-1]]
    for place in reversed(range(len(lines) - 1)):
        line = lines[place]
        names = line.move == lines[place + 1].move and line.move in (WRITE_OUT, BY_DEFINITION)
        if names or (
            claim.relation == "=" and _gives_away(line.formula, claim.right, line.optional)
        ):
            lines[place : place + 2] = [_merged(line, lines[place + 1])]
    while len(lines) > MAX_LINES:
        place = min(range(len(lines) - 1), key=lambda at: _worth(lines[at], lines[at + 1]))
        lines[place : place + 2] = [_merged(*lines[place : place + 2])]
    return lines


def _worth(line: Line, following: Line) -> tuple[bool, int]:
    """The least worth showing is an optional line, and then one between two short reasons."""
    return not line.optional, len(prose.plain(line.reason + following.reason))


def _checked(desk: Desk, fact: Fact, lines: list[Line]) -> tuple[Step, ...]:
    steps: list[Step] = []
    for line in lines:
        current = steps[-1].fact.claim.right if steps else fact.claim.left
        try:
            link = _link(desk, fact, steps, Claim(current, line.relation, line.formula))
        except FAILURES:
            known = desk.context.using(fact, *(step.fact for step in steps))
            rest = kernel.deduce(known, Claim(current, fact.claim.relation, fact.claim.right))
            return *steps, Step(rest, _leap(fact, rest))
        steps.append(Step(link, line.reason))
    return tuple(steps)


def _leap(fact: Fact, rest: Fact) -> str:
    closed = rest.claim.relation == "=" and not binders(*rest.claim.sides)
    return "simplify" if closed else gist(fact)


def _link(desk: Desk, fact: Fact, steps: list[Step], claim: Claim) -> Fact:
    context, link = desk.context, desk.ledger.link
    if claim == fact.claim:
        return fact
    if claim.relation == "=":
        return link(context, claim.left, claim.right)
    # The inequality is the step's own, between sides that equal the step's.
    so_far = context.using(fact, *(step.fact for step in steps))
    before = kernel.deduce(so_far, equal(claim.left, fact.claim.left))
    return kernel.join(context, before, fact, link(context, fact.claim.right, claim.right))
