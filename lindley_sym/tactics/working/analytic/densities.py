"""The statistician's way with an integral: recognise a density."""

from collections.abc import Callable
from functools import partial

import sympy as sp

from lindley_sym.symbolic import functions
from lindley_sym.symbolic.literal import inert
from lindley_sym.symbolic.notation import Named
from lindley_sym.symbolic.terms import INFINITIES, free, over, range_of, with_body
from lindley_sym.tactics.guessing.algebra import is_polynomial_in
from lindley_sym.tactics.guessing.families import Recogniser
from lindley_sym.tactics.integrals.exchange import opened_tail, other_order
from lindley_sym.tactics.working.algebraic.gammas import gamma
from lindley_sym.tactics.working.algebraic.powers import (
    deviation,
    distributed,
    gathered,
    is_square,
    like_terms,
    monomials,
    powers_in,
    quadratic,
)
from lindley_sym.tactics.working.analytic.integrals import (
    OUTSIDE,
    constants_outside,
    say_substitution,
    substitution,
)
from lindley_sym.tactics.working.desk import Desk, Line, say
from lindley_sym.tactics.working.writing import (
    ROOT_TWO_PI,
    apart,
    beside,
    divided,
    fraction,
    minus,
    parts,
    plus,
    power,
    rewritten,
    terms,
    times,
)

_RECOGNISE = "recognise {} density, which integrates to 1"
_KERNEL = "recognise, up to a constant, {} density, which integrates to 1"
_MOMENTS = ("total mass 1", "mean 0", "variance 1", "third moment 0", "fourth moment 3")


def _cancelled(desk: Desk, expr: sp.Expr) -> sp.Expr:
    """The kernel's normal form is much the quicker, but it forgets names."""
    return desk.neat(expr) if expr.has(Named) else desk.reasoner.normal(expr).expr


def _recognised(
    desk: Desk, node: sp.Expr, family: Callable[[Recogniser, sp.Expr], tuple], w: sp.Expr
) -> list[sp.Expr]:
    """The parameters of the integrand, as a density of w."""
    inner, (body, x, _, _) = desk.inside(node), range_of(node)
    recogniser = Recogniser(body, x, partial(_cancelled, inner), inner.reasoner.derivative)
    return list(map(inner.neat, family(recogniser, w)))


def _spans(desk: Desk, node: sp.Expr, low: sp.Expr | int, high: sp.Expr | int) -> bool:
    return all(map(desk.same, range_of(node)[2:], map(sp.sympify, (low, high))))


def _whole_density(
    desk: Desk, node: sp.Expr, kernel: sp.Expr, total: sp.Expr, name: tuple[str]
) -> list[Line]:
    """The integrand is a constant times `kernel`, whose integral is `total`."""
    body, x, _, _ = range_of(node)
    inner = desk.inside(node)
    constant, rest = gathered(inner, body, x)
    constant = times(constant, inner.neat(divided(rest, kernel)))
    if not constant.has(sp.exp) and desk.same(times(constant, total), 1):
        return [Line(sp.S.One, _RECOGNISE, name)]
    density = with_body(node, beside(divided(1, total), kernel))
    scaling = "multiply and divide by the constant of {} density"
    return [
        *(line._replace(optional=line.move == OUTSIDE) for line in constants_outside(desk, node)),
        Line(beside(constant, total, density), scaling, name, optional=True),
        Line(beside(constant, total), _RECOGNISE, name, unaided=_KERNEL),
    ]


def _mass(desk: Desk, node: sp.Expr, lower: type, upper: type, *shapes: sp.Expr) -> sp.Expr:
    """The probability of the range, through the distribution function."""
    _, _, low, high = range_of(node)
    first, last = lower.support  # type: ignore[attr-defined]
    if desk.same(low, first):
        return inert(lower, high, *shapes)
    if desk.same(high, last) and desk.goal.has(upper):
        return inert(upper, low, *shapes)
    top = sp.S.One if desk.same(high, last) else inert(lower, high, *shapes)
    return minus(top, inert(lower, low, *shapes))


def _is_small(shape: sp.Expr, most: int) -> bool:
    return bool(shape.is_Integer and shape <= most)


def gamma_integral(desk: Desk, node: sp.Expr) -> list[Line]:
    x = range_of(node).variable
    if not desk.inside(node).holds(x, ">"):
        return []
    shape, rate = _recognised(desk, node, Recogniser.gamma, x)
    whole = _spans(desk, node, 0, sp.oo)
    if not desk.holds(rate, ">") or _is_small(
        shape, 3 if not whole else 0 if desk.is_crowded else 2
    ):
        return []
    prepared = constants_outside(desk, node)
    if whole and (prepared or desk.is_crowded) and rate != 1:
        kernel = times(
            power(x, shape - 1 if shape.is_Number else minus(shape, 1)),
            power(sp.E, times(-1, rate, x)),
        )
        total = divided(gamma(shape), power(rate, shape))
        return _whole_density(desk, node, kernel, total, say("a ‹Gamma({}, {})›", shape, rate))
    if prepared or rate != 1:
        return prepared or substitution(desk, node, times(rate, x))
    if whole:
        return [Line(gamma(shape), "the integral that defines {}", say("{}", gamma(shape)))]
    share = _mass(desk, node, functions.gamma_cdf, functions.gamma_sf, shape)
    return [Line(times(gamma(shape), share), "the definition of the incomplete gamma function")]


def beta_integral(desk: Desk, node: sp.Expr) -> list[Line]:
    _, x, _, _ = range_of(node)
    if not desk.inside(node).holds(times(x, minus(1, x)), ">"):
        return []
    a, b = _recognised(desk, node, Recogniser.beta, x)
    if 1 in (a, b) or (_is_small(a, 4) and _is_small(b, 3)):
        return []
    total = inert(sp.beta, a, b)
    if _spans(desk, node, 0, 1):
        kernel = times(power(x, minus(a, 1)), power(minus(1, x), minus(b, 1)))
        return _whole_density(desk, node, kernel, total, say("a ‹Beta({}, {})›", a, b))
    share = _mass(desk, node, functions.beta_cdf, functions.beta_sf, a, b)
    definition = Line(times(total, share), "the definition of the incomplete beta function")
    return constants_outside(desk, node) or [definition]


def student_integral(desk: Desk, node: sp.Expr) -> list[Line]:
    body, x, _, _ = range_of(node)
    powers = powers_in(gathered(desk.inside(node), body, x)[1])
    if len(powers) != 1 or not _spans(desk, node, -sp.oo, sp.oo) or powers[0][1] == -1:
        return []
    df, location, squared_scale = _recognised(desk, node, Recogniser.student, powers[0][0])
    half, next_half = (desk.neat(each / 2) for each in (df, df + 1))
    spread = desk.neat(df * squared_scale)
    standard = plus(1, divided(power(deviation(desk, x, location), 2), spread))
    total = divided(times(power(times(sp.pi, spread), sp.S.Half), gamma(half)), gamma(next_half))
    kernel = power(standard, times(-1, next_half))
    name = say("a Student ‹t({}, {}, {})›", df, location, squared_scale)
    return _whole_density(desk, node, kernel, total, name)


def _exponent(product: sp.Expr) -> sp.Expr:
    return plus(*(factor.args[0] for factor in fraction(product).top if type(factor) is sp.exp))


def _completing_the_square(
    desk: Desk, node: sp.Expr, weight: sp.Expr, exponent: sp.Expr
) -> list[Line]:
    form = quadratic(desk, exponent, x := range_of(node).variable)
    if prepared := constants_outside(desk, node):
        return prepared
    mean = desk.named(form.centre(desk), "mcw")
    variance = desk.named(desk.neat(1 / form.a), "vwq", 3 if type(mean) is Named else 9)
    square = divided(times(-1, power(deviation(desk, x, mean), 2)), times(2, variance))
    rest = minus(divided(power(mean, 2), times(2, variance)), divided(form.c, 2))
    names = [name for name in (mean, variance) if type(name) is Named and not exponent.has(name)]
    completed = power(sp.E, plus(square, rest if names else desk.neat(rest)))
    lines = [
        Line(
            with_body(node, times(weight, completed)),
            "complete the square" + ", with {}" * bool(names),
            tuple(say("{} = {}", name, name.body)[0] for name in names),
        )
    ]
    if any(shape not in (x, power(x, 2)) for _, shape in distributed(exponent, x)):
        opened = with_body(node, times(weight, power(sp.E, form.written(desk))))
        lines.insert(0, Line(opened, "multiply out, and collect the powers of {}", say("{}", x)))
    return lines


def normal_integral(desk: Desk, node: sp.Expr) -> list[Line]:
    body, x, _, _ = range_of(node)
    height, rest = gathered(desk.inside(node), body, x)
    exponent = _exponent(rest)
    weight, form = divided(rest, power(sp.E, exponent)), quadratic(desk, exponent, x)
    if not is_square(exponent, x):
        return [] if form.scale > 0 else _completing_the_square(desk, node, weight, exponent)
    mean, variance = form.centre(desk), desk.neat(_cancelled(desk, -1 / (2 * form.scale * form.a)))
    if not desk.holds(variance, ">"):
        return []
    whole = _spans(desk, node, -sp.oo, sp.oo)
    total = power(times(2, sp.pi, variance), sp.S.Half)
    if whole and weight == 1 and (mean, variance) != (0, 1):
        square = divided(times(-1, power(deviation(desk, x, mean), 2)), times(2, variance))
        return _whole_density(
            desk, node, power(sp.E, square), total, say("a ‹N({}, {})›", mean, variance)
        )
    if not is_polynomial_in(weight, x):
        return []
    if not all(x in free(term) for term in terms(_exponent(apart(body, x)[1]))):
        return constants_outside(desk, node)
    deviate = desk.root(variance)
    constant = desk.shorter(times(height, total))
    if (mean, variance) != (0, 1):
        return _standardised(desk, node, constant, weight, mean, deviate)
    addends = like_terms(desk, monomials(weight), x)
    if len(addends) > 1:
        pieces = [apart(term, x) for term in addends]
        split = plus(*(times(c, with_body(node, _weighted_bell(g, x))) for c, g in pieces))
        return [Line(times(constant, split), "multiply out, and split the integral")]
    for order, moment in enumerate(_MOMENTS if whole else ()):
        if weight == power(x, order):
            value = sp.S.Zero if order % 2 else sp.factorial2(order - 1)
            return [Line(times(constant, value), "the standard normal density has {}", (moment,))]
    if weight != 1:
        return []
    share = _mass(desk, node, functions.normal_cdf, functions.normal_sf)
    return [Line(times(constant, share), "the definition of ‹Φ›")]


def _weighted_bell(weight: sp.Expr, z: sp.Symbol) -> sp.Expr:
    return divided(times(weight, power(sp.E, divided(times(-1, power(z, 2)), 2))), ROOT_TWO_PI)


def _standardised(
    desk: Desk, node: sp.Expr, constant: sp.Expr, weight: sp.Expr, mean: sp.Expr, sd: sp.Expr
) -> list[Line]:
    _, x, *ends = range_of(node)
    z, score = desk.letter("zuwt"), divided(deviation(desk, x, mean), sd)
    path = plus(mean, times(sd, z))
    ends = [end if end in INFINITIES else desk.at(score, x, end) for end in ends]
    image = times(*(desk.shorter(rewritten(f, {x: path}.get)) for f in fraction(weight).top))
    moved = over(sp.Integral, _weighted_bell(image, z), z, *ends)
    desk.ledger.substitute(node, with_body(moved, beside(constant, range_of(moved).body)), path)
    return [Line(times(constant, moved), "substitute {}", say_substitution(z, score, x, sd))]


def into_a_family(desk: Desk, node: sp.Expr) -> list[Line]:
    """Where the antiderivative is a distribution function, its argument is the new variable."""
    (body, x, _, _), inner = range_of(node), desk.inside(node)
    exponent = _exponent(gathered(inner, body, x)[1])
    for tail in parts(desk.ledger.primitive(desk.context, node)):
        choices = []
        if isinstance(tail, functions.NormalTail):
            choices = [part for part in parts(exponent) if type(part) is sp.log and part.has(x)]
        elif isinstance(tail, functions.GammaTail):
            curved = (term for term in terms(exponent) if apart(term, x)[1] != x)
            choices = [times(-1, term) for term in curved if inner.same(-term, tail.args[0])]
        elif isinstance(tail, functions.BetaTail) and not inner.same(tail.args[0], x):
            choices = [inner.neat(tail.args[0])]
        if choices and not body.has(functions.Tail):
            return constants_outside(desk, node) or substitution(desk, node, choices[0])
    return []


def through_a_tail(desk: Desk, node: sp.Expr) -> list[Line]:
    """A normal tail against a normal kernel, as in the probit model's predictive probability."""
    if not node.has(functions.NormalTail):
        return []
    opened = opened_tail(desk.context, node, desk.letter("tuws"))
    inner = range_of(opened).body
    Recogniser(range_of(inner).body, x := range_of(node).variable).normal(x)
    opened = with_body(opened, with_body(inner, times(range_of(inner).body)))
    swapped = other_order(opened)[1]
    marginal = with_body(swapped, times(desk.inside(swapped).value(range_of(swapped).body)))
    inside = "complete the square in {}, and recognise a normal density, which integrates to 1"
    return [
        Line(opened, "write ‹Φ› as an integral"),
        Line(swapped, "change the order of integration: the integrand is positive"),
        Line(marginal, inside, say("{}", x)),
    ]
