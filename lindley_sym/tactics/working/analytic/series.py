"""The moves for sums and products: standard series, and sums over data."""

from typing import NamedTuple

import sympy as sp

from lindley_sym.kernel import Fact, Rejected, integer
from lindley_sym.kernel.lemmas import identities
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Element, Named
from lindley_sym.symbolic.terms import free, literally, nodes, over, range_of, with_body
from lindley_sym.tactics.groundwork.single_rules import binders
from lindley_sym.tactics.guessing.algebra import plain
from lindley_sym.tactics.sums.hypergeometric import Term
from lindley_sym.tactics.sums.standard import standards
from lindley_sym.tactics.sums.summation import is_about_data
from lindley_sym.tactics.sums.summation import length as number_of_terms
from lindley_sym.tactics.working.algebraic.gammas import factorial
from lindley_sym.tactics.working.algebraic.powers import gathered, powers_in, raised
from lindley_sym.tactics.working.desk import Desk, Line, say
from lindley_sym.tactics.working.writing import (
    apart,
    as_power,
    beside,
    divided,
    each_factor,
    minus,
    plus,
    power,
    rewritten,
    terms,
    times,
)

_OUTSIDE = "take the constants outside, and collect the powers with {} in the exponent"
_NAMES = {
    identities.EXPONENTIAL_SERIES: "the exponential series",
    identities.BINOMIAL_SUM: "the binomial theorem",
    identities.NEGATIVE_BINOMIAL_SERIES: "the negative binomial series",
}
_WRITTEN_OUT = 6
_MAX_ORDER = 3
_POWER_SUMS = {1: "the first whole numbers", 2: "the first squares", 3: "the first cubes"}


class Series(NamedTuple):
    """A sum that the kernel cites, at these `values` of its letters. It starts from index 0."""

    desk: Desk
    identity: Fact
    values: dict[sp.Symbol, sp.Expr]

    def at(self, formula: sp.Expr, index: sp.Expr = identities.k) -> sp.Expr:
        return self.desk.neat(literally(formula, self.values | {identities.k: index}))

    def term(self, index: sp.Expr) -> sp.Expr:
        def written(factor: sp.Expr) -> sp.Expr:
            arguments = (self.at(argument, index) for argument in factor.args)
            return power(*arguments) if factor.is_Pow else inert(type(factor), *arguments)

        factors = range_of(self.identity.claim.left).body.args
        return each_factor(beside(*sorted(factors, key=lambda factor: factor.is_Pow)), written)

    def lowered(self, order: int) -> "Series":
        """Its term at i − `order` is this one's at i, times i (i − 1)…, but for a constant."""
        steps = {identities.n: -order, identities.r: order}
        moved = {x: self.desk.neat(value + steps.get(x, 0)) for x, value in self.values.items()}
        return self._replace(values=moved)


def written_out(desk: Desk, node: sp.Expr) -> list[Line]:
    body, k, low, _ = range_of(node)
    count = number_of_terms(desk.reasoner, node)
    if count is None or count > _WRITTEN_OUT:
        return []
    each = (literally(body, {k: desk.neat(low + step)}) for step in range(count))
    return [Line(plus(*each), "write out the terms")]


def constant_term(desk: Desk, node: sp.Expr) -> list[Line]:
    body, k, _, high = range_of(node)
    if k in free(body) or high is sp.oo:
        return []
    count = _count(desk, node)
    return [Line(times(count, body), "a sum of {} equal terms", say("{}", count))]


def power_sum(desk: Desk, node: sp.Expr) -> list[Line]:
    body, k, low, _ = range_of(node)
    base, exponent = as_power(body)
    if base != k or exponent not in _POWER_SUMS or low not in (0, 1):
        return []
    return [Line(desk.value(node), "the formula for the sum of {}", (_POWER_SUMS[exponent],))]


def _falling(desk: Desk, index: sp.Expr, order: int) -> sp.Expr:
    return times(*(desk.neat(index - step) for step in range(order)))


def _falling_weights(desk: Desk, polynomial: sp.Expr, k: sp.Symbol, start: sp.Expr) -> dict:
    """The weights of 1, i, i (i − 1), … in a polynomial, where i = k − `start`."""
    weights, rest = {}, sp.expand(polynomial)
    for order in range(_MAX_ORDER + 1):
        weights[order] = desk.neat(rest.subs(k, start) / sp.factorial(order))
        rest = sp.expand(rest.subs(k, k + 1) - rest)
    if rest != 0:
        raise Rejected("the degree is too high")
    return {order: weight for order, weight in reversed(weights.items()) if weight != 0}


def _split(desk: Desk, node: sp.Expr, term: Term, index: sp.Expr, weights: dict) -> list[Line]:
    body, k, _, _ = range_of(node)
    inner = desk.inside(node)
    constant, rest = gathered(inner, body, k)
    kept = (f for f in sp.Mul.make_args(rest) if not plain(f).is_polynomial(k) or k not in free(f))
    rest = times(*kept, term.hidden**-1 if term.hidden != 1 else 1)
    products = [times(weight, _falling(desk, index, order)) for order, weight in weights.items()]
    pieces = (
        times(weight, constant, with_body(node, times(_falling(desk, index, order), rest)))
        for order, weight in weights.items()
    )
    detail = say("{} = {}", term.polynomial * term.hidden, plus(*products))
    return [Line(plus(*pieces), "split the sum, using {}", detail)]


def _constant(desk: Desk, node: sp.Expr, body: sp.Expr, shape: sp.Expr) -> sp.Expr:
    """The ratio of `body` to `shape` over the range, with the author's constants as written."""
    inner, k = desk.inside(node), range_of(node).variable
    constant, rest = gathered(inner, body, k)
    if k in free(ratio := inner.neat(divided(rest, shape))):
        raise Rejected("the terms are not proportional")

    def as_factorial(part: sp.Expr) -> sp.Expr | None:
        whole = type(part) is sp.gamma and desk.reasoner.holds(integer(part.args[0]))
        return factorial(desk.neat(part.args[0] - 1)) if whole else None

    return times(constant, rewritten(ratio, as_factorial))


def standard_series(desk: Desk, node: sp.Expr) -> list[Line]:
    body, k, low, high = range_of(node)
    term = Term(desk.inside(node).reasoner, plain(body), k)
    if (standard := next((s for s in standards(term) if s.identity in _NAMES), None)) is None:
        return []
    values = {letter: desk.neat(value) for letter, value in standard.values.items()}
    series, shift = Series(desk, standard.identity, values), standard.shift
    index, first = desk.neat(k + shift), desk.neat(low + shift)
    last = series.at(range_of(series.identity.claim.left).high)
    if not (first in range(_MAX_ORDER + 1) and desk.same(high + shift, last)):
        return []
    weights = _falling_weights(desk, term.polynomial * term.hidden, k, -shift)
    if len(weights) > 1:
        return _split(desk, node, term, index, weights)
    if order := max(weights):
        shape = series.lowered(order).term(desk.neat(index - order))
        shorter = over(sp.Sum, shape, k, max(first, order) - shift, high)
        constant = _constant(desk, shorter, body, shape)
        move = "drop any term that is 0, and " * bool(first < order) + "cancel {} in the factorial"
        return [Line(times(constant, shorter), move, say("{}", _falling(desk, index, order)))]
    constant = _constant(desk, node, body, series.term(index))
    if shift != 0:
        j = desk.letter("jimr")
        moved = over(sp.Sum, series.term(j), j, first, last)
        cancelled = times(constant, with_body(node, series.term(index)))
        return [
            Line(cancelled, "cancel what can be, and take the constants outside"),
            Line(times(constant, moved), "shift the index: {}", say("{} = {}", j, index)),
        ]
    missing = [desk.neat(series.term(sp.Integer(i))) for i in range(first)]
    whole = raised(desk, *as_power(rewritten(series.identity.claim.right, values.get)))
    total = plus(whole, *(times(-1, each) for each in missing))
    move = _NAMES[series.identity] + ", less the terms that are missing" * bool(missing)
    return [
        Line(times(constant, with_body(node, series.term(k))), _OUTSIDE, say("{}", k)),
        Line(beside(constant, total), move),
    ]


def geometric(desk: Desk, node: sp.Expr) -> list[Line]:
    body, k, low, high = range_of(node)
    term = Term(desk.inside(node).reasoner, plain(body), k)
    ratio = desk.neat(term.rate())
    if term.size or not desk.holds(ratio, "!=", 1):
        return []
    weights = _falling_weights(desk, term.polynomial * term.hidden, k, sp.S.Zero)
    if len(weights) > 1:
        return _split(desk, node, term, k, weights) if high is sp.oo else []
    if order := max(weights):
        if high is not sp.oo or low not in range(order + 1):
            return []
        shape = times(_falling(desk, k, order), power(ratio, k - order))
        total = divided(sp.factorial(order), power(minus(1, ratio), order + 1))
        move = "differentiate the geometric series" + ("", "", " twice", " three times")[order]
        move += ", ‹∑ zᵏ = 1/(1 − z)›, at ‹z =› {}"
    else:
        offset = low if body.has(desk.neat(k - low)) else sp.S.Zero
        shape = power(ratio, desk.neat(k - offset))
        start = power(ratio, desk.neat(low - offset))
        rest = 0 if high is sp.oo else power(ratio, desk.neat(high + 1 - offset))
        total = divided(minus(start, rest), minus(1, ratio))
        move = "a geometric series with ratio {}"
    constant = _constant(desk, node, body, shape)
    return [
        Line(times(constant, with_body(node, shape)), _OUTSIDE, say("{}", k)),
        Line(beside(constant, total), move, say("{}", ratio)),
    ]


def telescoping(desk: Desk, node: sp.Expr) -> list[Line]:
    body, k, low, high = range_of(node)
    inner, lines = desk.inside(node), []
    if not body.is_Add and plain(body).is_rational_function(k):
        fractions = sorted(terms(sp.apart(plain(body), k)), key=sp.Expr.could_extract_minus_sign)
        body = plus(*fractions)
        lines.append(Line(with_body(node, body), "partial fractions"))
    if len(terms(body)) != 2:
        return []
    for ahead, behind in (terms(body), terms(body)[::-1]):
        for gap in (1, 2, 3):
            if inner.same(times(-1, ahead), inner.at(behind, k, k + gap)):
                start = [desk.at(behind, k, low + step) for step in range(gap)]
                ends = range(gap) if high is not sp.oo else ()
                finish = [desk.at(ahead, k, high - step) for step in ends]
                move = "the terms cancel in pairs" + ", and the last tend to 0" * (high is sp.oo)
                return [*lines, Line(plus(*start, *finish), move)]
    return []


def is_statistic(name: Named) -> bool:
    """Whether it names a function of the data, such as a mean, which is best left a name."""
    return any(map(is_about_data, binders(name))) and all(map(is_about_data, binders(name)))


def _count(desk: Desk, node: sp.Expr) -> sp.Expr:
    return desk.neat(range_of(node).high - range_of(node).low + 1)


def _mean(desk: Desk, total: sp.Expr) -> Named | None:
    """The author's name for the mean of the terms of `total`."""
    sides = sp.Tuple(*desk.ledger.claim.sides)
    names = (part for part in nodes(sides) if type(part) is Named and is_statistic(part))
    return next((m for m in names if desk.same(times(_count(desk, total), m), total)), None)


def through_the_mean(desk: Desk, node: sp.Expr) -> list[Line]:
    if type(range_of(node).body) is not Element or (mean := _mean(desk, node)) is None:
        return []
    return [Line(times(_count(desk, node), mean), "the definition of {}", say("{}", mean))]


def around_the_mean(desk: Desk, node: sp.Expr) -> list[Line]:
    """A sum of squares about any centre, as the one about the mean that the author is after."""
    body, i, _, _ = range_of(node)
    base, exponent = as_power(body)
    moving = [term for term in terms(base) if i in free(term)]
    if exponent != 2 or len(moving) != 1 or type(y := apart(moving[0], i)[1]) is not Element:
        return []
    if (mean := _mean(desk, with_body(node, y))) is None:
        return []
    spread = with_body(node, power(deviation := minus(y, mean), 2))
    offset = desk.inside(node).neat(base / apart(moving[0], i)[0] - y + mean)
    wanted = any(desk.same(spread, each) for each in binders(desk.goal) if is_about_data(each))
    if not wanted or offset == 0 or not desk.same(power(apart(moving[0], i)[0], 2), 1):
        return []
    level = times(_count(desk, node), power(offset, 2))
    cross = times(2, offset, with_body(node, deviation))
    regrouped = power(sp.Add(deviation, offset, evaluate=False), 2)
    return [
        Line(with_body(node, regrouped), "add and subtract {}", say("{}", mean)),
        Line(plus(spread, cross, level), "multiply out the square, and split the sum"),
        Line(plus(spread, level), "the deviations from the mean add up to 0"),
    ]


def factor_by_factor(desk: Desk, node: sp.Expr) -> list[Line]:
    body, i, low, high = range_of(node)
    constant, rest = gathered(desk.inside(node), body, i)
    count = _count(desk, node)
    fixed = [raised(desk, base, desk.neat(times(count, n))) for base, n in powers_in(constant)]
    moving = powers_in(rest)
    exponents = [(base, *apart(n, i)) for base, n in moving if i not in free(base)]
    summed = [power(b, times(c, over(sp.Sum, n, i, low, high))) for b, c, n in exponents]
    others = times(*(raised(desk, base, n) for base, n in moving if i in free(base)))
    if high is sp.oo or not fixed + summed:
        return []
    whole = times(*fixed, *summed, with_body(node, others) if others != 1 else 1)
    return [
        Line(whole, "multiply the {} factors: the exponents of each base add", say("{}", count))
    ]
