"""The moves for a limit: rewrite what is indeterminate, until every part has a plain limit."""

import sympy as sp

from lindley_sym.kernel import Rejected
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.terms import INFINITIES, free, literally, with_body
from lindley_sym.tactics.working.algebraic.gammas import gamma, written_out
from lindley_sym.tactics.working.algebraic.powers import (
    collected,
    distributed,
    gathered,
    monomials,
    powers_in,
)
from lindley_sym.tactics.working.desk import Desk, Line, by_algebra, say
from lindley_sym.tactics.working.writing import (
    ROOT_TWO_PI,
    as_power,
    divided,
    each_factor,
    fraction,
    is_leaf,
    length,
    minus,
    parts,
    plus,
    power,
    rewritten,
    terms,
    times,
)

_MAX_ORDER = 4
_SHORT = 8
_SERIES = {sp.log: "logarithm", sp.exp: "exponential", sp.sin: "sine", sp.cos: "cosine"}


class _Approach:
    """The body of a limit in one variable, and where its parts are heading."""

    def __init__(self, desk: Desk, node: sp.Expr) -> None:
        if len(node.approaches) > 1:
            raise Rejected("the limit is in more than one variable")
        self.desk, self.inner, self.node = desk, desk.inside(node), node
        self.x, self.point, _ = node.approaches[0]

    def of(self, expr: sp.Expr) -> sp.Expr | None:
        if self.x not in free(expr):
            return expr
        return self.desk.limit(expr, self.node.approaches[0])

    def is_indeterminate(self, part: sp.Expr) -> bool:
        if is_leaf(part) or self.x not in free(part):
            return False
        if part.is_Mul:
            ends = [self.of(factor) for factor in fraction(part).factors]
            return None in ends or (0 in ends and any(end in INFINITIES for end in ends))
        ends = [self.of(arg) for arg in part.args]
        if part.is_Pow and all(self.x in free(arg) for arg in part.args):
            return (ends[0] == 1 and ends[1] in INFINITIES) or ends in ([0, 0], [sp.oo, 0])
        return bool(part.is_Add) and all(end in ends for end in INFINITIES)

    def culprit(self) -> sp.Expr:
        """A smallest part that is indeterminate."""
        found = [part for part in _grouped_parts(self.node.body) if self.is_indeterminate(part)]
        if not found:
            raise Rejected("every part has a plain limit")
        return min(found, key=length)

    def line(self, body: sp.Expr, move: str, details: tuple[str, ...] = ()) -> list[Line]:
        return [Line(with_body(self.node, body), move, details)]

    def replacing(self, old: sp.Expr, new: sp.Expr) -> sp.Expr:
        return rewritten(self.node.body, {old: new}.get)


def _grouped_parts(expr: sp.Expr) -> list[sp.Expr]:
    """The parts, but for products that are only a piece of a longer one."""
    if is_leaf(expr):
        return [expr]
    _, top, bottom = fraction(expr)
    inside = expr.args if top == [expr] else top + bottom
    return [expr, *(part for each in inside for part in _grouped_parts(each))]


def growing_and_rest(desk: Desk, node: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The factors of the body that have no finite limit, and the others."""
    going, whole = _Approach(desk, node), fraction(node.body)
    growing = [factor for factor in whole.factors if going.of(factor) in (None, 0, *INFINITIES)]
    return times(*growing), times(whole.number, *(f for f in whole.factors if f not in growing))


def by_continuity(desk: Desk, node: sp.Expr) -> list[Line]:
    points = {x: point for x, point, _ in node.approaches}
    if any(point in INFINITIES for point in points.values()):
        return []
    if not desk.reasoner.is_defined(there := literally(node.body, points)):
        return []
    details = tuple(say("{} = {}", *each)[0] for each in points.items())
    return [Line(there, "the formula is continuous there, so put {}", details)]


def at_a_pole(desk: Desk, node: sp.Expr) -> list[Line]:
    going = _Approach(desk, node)

    def rule(part: sp.Expr) -> sp.Expr | None:
        if type(part) is sp.beta and 0 in map(going.of, part.args):
            return rewritten(written_out(going.inner, part), rule)
        if type(part) is sp.gamma and going.of(part.args[0]) == 0:
            return divided(gamma(going.inner.neat(part.args[0] + 1)), part.args[0])
        return None

    body = rewritten(node.body, rule)
    return going.line(times(body), "use ‹Γ(s) = Γ(s + 1)/s›") if body != node.body else []


def by_stirling(desk: Desk, node: sp.Expr) -> list[Line]:
    going = _Approach(desk, node)

    def is_large(part: sp.Expr) -> bool:
        return sp.oo in map(going.of, part.args)

    def spelt(part: sp.Expr) -> sp.Expr | None:
        pair = type(part) in (sp.beta, sp.binomial)
        return written_out(going.inner, part) if pair and is_large(part) else None

    def rule(part: sp.Expr) -> sp.Expr | None:
        if type(part) not in (sp.gamma, sp.factorial) or not is_large(part):
            return None
        (z,), half = part.args, sp.S.Half if type(part) is sp.factorial else -sp.S.Half
        return times(ROOT_TWO_PI, power(z, going.inner.neat(z + half)), power(sp.E, times(-1, z)))

    if (body := rewritten(node.body, spelt)) != node.body:
        return going.line(times(body), "write it with factorials or gamma functions")
    if (body := rewritten(node.body, rule)) == node.body:
        return []
    lines = going.line(times(body), "apply Stirling's formula, whose relative error tends to 0")
    return lines + _by_leading_powers(_Approach(desk, lines[0].formula), times(body))


def leading_power(desk: Desk, node: sp.Expr) -> list[Line]:
    """Take the dominant power of the variable out of each bracket, and cancel."""
    going = _Approach(desk, node)
    return _by_leading_powers(going, going.culprit())


def _by_leading_powers(going: _Approach, culprit: sp.Expr) -> list[Line]:
    inner, x = going.inner, going.x
    if going.point not in (sp.oo, 0):
        return []

    def factorised(part: sp.Expr) -> sp.Expr | None:
        base, exponent = as_power(part)
        if not base.is_Add or going.of(base) not in (0, None, *INFINITIES):
            return None
        addends = list(distributed(plus(*monomials(base)), x))
        orders = [plus(*(n for _, n in powers_in(gathered(inner, s, x)[1]))) for _, s in addends]
        if not all(inner.same(s, power(x, n)) for (_, s), n in zip(addends, orders, strict=True)):
            return None
        beats = ">=" if going.point is sp.oo else "<="
        leading = [n for n in orders if all(inner.holds(n, beats, other) for other in orders)]
        if not leading:
            return None
        lead = power(x, inner.neat(leading[0]))
        if x in free(exponent):
            lead = times(inner.neat(going.of(divided(base, lead))), lead)
        rest = plus(*(inner.neat(divided(times(*term), lead)) for term in addends))
        return times(power(lead, exponent), power(rest, exponent))

    def product(part: sp.Expr) -> sp.Expr:
        constant, rest = gathered(inner, each_factor(part, lambda f: factorised(f) or f), x)
        return collected(inner, times(constant, rest))

    new = plus(*map(product, terms(culprit)))
    stirling = any(x in free(exponent) for _, exponent in powers_in(culprit))
    move = "take the leading power of {} out of each bracket, and "
    move += "collect the terms" if stirling else "cancel"
    if not any(
        factorised(f) for t in terms(culprit) for f in (*fraction(t).top, *fraction(t).bottom)
    ):
        move = "collect the powers of {}"
    return going.line(going.replacing(culprit, new), move, say("{}", x))


def as_exponential(desk: Desk, node: sp.Expr) -> list[Line]:
    going = _Approach(desk, node)
    culprit = going.culprit()
    moving = [(b, n) for b, n in powers_in(culprit) if going.x in free(n)]
    compound_interest = culprit.is_Pow and culprit != node.body and going.of(culprit.base) == 1
    if compound_interest or not any(going.x in free(base) for base, _ in moving):
        return []
    logarithms = (n if b is sp.E else times(n, inert(sp.log, b)) for b, n in moving)
    others = (power(b, n) for b, n in powers_in(culprit) if (b, n) not in moving)
    new = times(*others, power(sp.E, plus(*logarithms)))
    return going.line(going.replacing(culprit, new), "write the power as an exponential")


def by_taylor(desk: Desk, node: sp.Expr) -> list[Line]:
    """With as few terms as leave the limit what it is."""
    going = _Approach(desk, node)
    inner, culprit, u = going.inner, going.culprit(), sp.Dummy(real=True)
    small: dict[sp.Expr, tuple[sp.Expr, sp.Expr]] = {}
    for part in (p for p in parts(culprit) if going.x in free(p) and not is_leaf(p)):
        root = part.is_Pow and going.x not in free(part.exp) and not part.exp.is_Integer
        centre = 1 if root or type(part) is sp.log else 0
        if (root or type(part) in _SERIES) and going.of(part.args[0]) == centre:
            function = type(part)(centre + u, *part.args[1:])
            small[part] = function, inner.neat(minus(part.args[0], centre))

    def expanded(order: int) -> sp.Expr:
        polynomials = {part: _taylor(inner, *each, u, order) for part, each in small.items()}
        return rewritten(culprit, polynomials.get)

    for order in range(1, _MAX_ORDER + 1) if small else ():
        if going.of(culprit) is not None and going.of(expanded(order)) == going.of(culprit):
            new = expanded(max(order, 2))
            nouns = (f"the {_SERIES.get(type(part), 'power')}" for part in small)
            move = "expand {} in a Taylor series; the later terms vanish in the limit"
            flat = going.replacing(culprit, by_algebra(new, sp.expand))
            return [
                *going.line(going.replacing(culprit, new), move, tuple(dict.fromkeys(nouns))),
                *going.line(flat, "multiply out, and collect the terms"),
            ]
    return []


def _taylor(desk: Desk, function: sp.Expr, small: sp.Expr, u: sp.Symbol, order: int) -> sp.Expr:
    weights = (function.diff(u, k).subs(u, 0) / sp.factorial(k) for k in range(order + 1))
    return plus(*(desk.shorter(times(w, power(small, k))) for k, w in enumerate(weights)))


def by_cancelling(desk: Desk, node: sp.Expr) -> list[Line]:
    going = _Approach(desk, node)
    culprit = going.culprit()
    if going.is_indeterminate(new := going.inner.neat(culprit)):
        return []
    move = "cancel the factor that tends to 0" if going.point not in INFINITIES else "simplify"
    return going.line(going.replacing(culprit, new), move)


def part_by_part(desk: Desk, node: sp.Expr) -> list[Line]:
    going = _Approach(desk, node)
    if going.x not in free(node.body):
        return [Line(node.body, "nothing is left that depends on {}", say("{}", going.x))]
    details, remarks = [], []

    def arrived(part: sp.Expr) -> sp.Expr:
        if going.x not in free(part):
            return part
        if (end := going.of(part)) is None or end in INFINITIES:
            raise Rejected("this part has no finite limit")
        inside = () if is_leaf(part) else fraction(part).factors if part.is_Mul else part.args
        ends = [going.of(each) for each in inside]
        stuck = going.is_indeterminate(part)
        if inside and not stuck and not any(e is None or e in INFINITIES for e in ends):
            if not (part.is_Mul and end == 0):
                return inert(type(part), *map(arrived, part.args))
            if length(part) > _SHORT:
                part = next(each for each, e in zip(inside, ends, strict=True) if e == 0)
        if stuck:
            remarks.append(_why(going, part))
        details.append(say("{} → {}", part, end)[0])
        return end

    body = arrived(node.body)
    move = "".join(f"{remark}, so " for remark in dict.fromkeys(remarks)) + "{}"
    return [Line(body, move, tuple(dict.fromkeys(details)))]


def _why(going: _Approach, part: sp.Expr) -> str:
    """The standard limit that settles an indeterminate part."""
    x, moving = going.x, [each for each in parts(part) if going.x in free(each)]
    if part.is_Pow and going.of(part.base) == 1 and going.point in INFINITIES:
        return say("‹(1 + c/{0})^{0} → e^c› for any ‹c›", x)[0]
    growing = [each for each in moving if x in free(as_power(each)[1])]
    functions = {type(each) for each in moving if each.is_Function} - {sp.exp}
    if part.is_Mul and going.of(part) == 0 and functions <= {sp.log}:
        if len(growing) == 1 and going.of(growing[0]) in (0, sp.oo):
            return "an exponential outweighs any power"
        if functions and not growing:
            return "a power outweighs a logarithm"
    return "the leading terms decide"
