"""Expanding an expression as its variable approaches a point from one side.

An expansion succeeds only if the expression is defined all along some final stretch of the
approach: each division, logarithm and power checks the sign of its argument's dominant term.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache, reduce
from math import factorial
from typing import TypeVar, cast

import sympy as sp
from flint import fmpq

from lindley_sym.kernel.claims import Unshown, check_vocabulary
from lindley_sym.kernel.deciders.derivatives import slope_of
from lindley_sym.kernel.deciders.domains import domain
from lindley_sym.kernel.deciders.ratios import Ratio
from lindley_sym.kernel.deciders.reasoner import INSCRUTABLE, Reasoner
from lindley_sym.kernel.deciders.series import UNIT, Imprecise, Series, SeriesArithmetic
from lindley_sym.kernel.deciders.signs.sets import NEGATIVE, POSITIVE
from lindley_sym.kernel.deciders.tidying import tidied
from lindley_sym.kernel.lemmas import sources
from lindley_sym.symbolic.claims import INTEGER, POSITIVE_DEFINITE, SIGNS, Claim, Rejected, integer
from lindley_sym.symbolic.functions import LOWER_TAIL, Tail
from lindley_sym.symbolic.literal import difference, inert, is_polynomial
from lindley_sym.symbolic.notation import Approach, Limit, Named
from lindley_sym.symbolic.terms import INFINITIES, free, subterms
from lindley_sym.symbolic.vocabulary import FUNCTIONS, Formula, applied, partial_definition

Answer = TypeVar("Answer")
_ORDERS = (1, 2, 3, 4, 6, 9)
_BOUNDED = Series({}, frozenset({UNIT}))


def _larger(u: sp.Expr, v: sp.Expr) -> sp.Expr:
    return (u + v + abs(u - v)) / 2


def _smaller(u: sp.Expr, v: sp.Expr) -> sp.Expr:
    return (u + v - abs(u - v)) / 2


def _stirling(u: sp.Expr) -> sp.Expr:
    return (u - sp.S.Half) * sp.log(u) - u + sp.log(2 * sp.pi) / 2


@lru_cache(maxsize=1 << 12)
def _mentions_limit(claim: Claim) -> bool:
    return any(type(part) is Limit for side in claim.sides for part in subterms(side))


class Expansion(SeriesArithmetic):
    def __init__(self, reasoner: Reasoner, approach: Approach, direction: int, order: int) -> None:
        super().__init__(reasoner, order)
        self.reasoner, self.approach = reasoner, approach
        variable, point, _ = approach
        if point in INFINITIES:
            start = self.scale(self.variable, 1 if point is sp.oo else -1)
        else:
            step = self.scale(self.power(self.variable, -self.one), direction)
            start = self.add(self.constant(reasoner.normal(point)), step)
        self._series_of: dict[sp.Expr, Series] = {variable: start}
        self._moving = {variable}
        self._knows_limits = any(map(_mentions_limit, reasoner.known))

    def of(self, expr: sp.Expr) -> Series:
        if expr not in self._series_of:
            if self._moving.isdisjoint(free(expr)):
                self.reasoner.require_defined(expr)
                self._series_of[expr] = self.constant(self.reasoner.normal(expr))
            else:
                self._series_of[expr] = self._known_limit(expr) or self._expand(expr)
        return self._series_of[expr]

    def _known_limit(self, expr: sp.Expr) -> Series | None:
        if not self._knows_limits or free(expr) & self._moving != {self.approach[0]}:
            return None
        if not self.reasoner.is_defined(limit := Limit(expr, self.approach)):
            return None
        return self.add(self.constant(self.reasoner.normal(limit)), self.vanishing)

    def _through(self, formula: Formula, *args: Series) -> Series:
        """Expand `formula` at arguments that are already series."""
        symbols = [sp.Dummy(real=True) for _ in args]
        self._series_of.update(zip(symbols, args, strict=True))
        self._moving.update(symbols)
        return self.of(applied(formula, *symbols))

    def _expand(self, expr: sp.Expr) -> Series:
        kind = type(expr)
        if kind is Named:
            return self.of(expr.body)
        if isinstance(expr, INSCRUTABLE):
            raise Rejected(f"the limit of {expr} is not known")
        args = [self.of(arg) for arg in expr.args]
        if kind is sp.Add:
            return self.add(*args)
        if kind is sp.Mul:
            return reduce(self.multiply, args)
        if kind is sp.Pow:
            return self._power(expr, *args)
        if kind in (sp.exp, sp.log, sp.gamma):
            return {sp.exp: self.exp, sp.log: self.log, sp.gamma: self._gamma}[kind](args[0])
        if means := partial_definition(kind):
            # A definition may have a value where the function has none.
            if not any(all(map(self._eventually, option)) for option in domain(expr)):
                raise Rejected(f"cannot show that {expr} is defined along the approach")
            return self._through(means, *args)
        if kind in (sp.Min, sp.Max):
            extreme = _larger if kind is sp.Max else _smaller
            return reduce(lambda a, b: self._through(extreme, a, b), args)
        if kind is sp.polygamma:
            return self._polygamma(expr.args[0], args[1])
        if kind is sp.floor:
            return self.add(args[0], _BOUNDED)
        if kind in (sp.Abs, sp.sign):
            return self._by_sign(kind, args[0])
        if isinstance(expr, Tail):
            lower = self._lower_tail(LOWER_TAIL.get(kind, kind), *args)
            return self.add(self.constant(1), self.scale(lower, -1)) if expr.upper else lower
        if kind in (sp.sin, sp.cos, sp.atan):
            return self._circular(kind, args[0])
        return self._continuous(kind, *args)

    def _eventually(self, claim: Claim) -> bool:
        if self._moving.isdisjoint(free(claim)):
            return self.reasoner.holds(claim)
        if claim.relation == INTEGER:
            variable, _, side = self.approach
            counting = self.reasoner.inside([variable], [integer(variable)])
            return side == "integers" and counting.holds(claim)
        return self.sign(self.of(difference(claim.left, claim.right))) <= SIGNS[claim.relation]

    def _power(self, expr: sp.Expr, base: Series, exponent: Series) -> Series:
        if self._moving.isdisjoint(free(expr.exp)):
            # A far tail has no leading term here, but it is positive and tends to 0.
            fades = not base.terms and all(self.growth(m) == NEGATIVE for m in base.errors)
            fades = fades and not expr.exp.is_Integer
            if fades and self.reasoner.inside(self._moving).holds(Claim(expr.base, ">")):
                self.reasoner.require(Claim(expr.exp, ">"))
                return self.vanishing
            return self.power(base, self.reasoner.normal(expr.exp))
        if not base.monomials:
            self.require_positive(exponent)
            return base
        variable, _, side = self.approach
        if side == "integers" and self.sign(base) <= NEGATIVE and is_polynomial(expr.exp):
            self.reasoner.inside([variable], [integer(variable)]).require(integer(expr.exp))
            return self.big_o(self.exp(self.multiply(exponent, self.log(self.scale(base, -1)))))
        return self.exp(self.multiply(exponent, self.log(base)))

    def _by_sign(self, kind: type, x: Series) -> Series:
        try:
            signs = self.sign(x)
        except Rejected:
            signs = SIGNS["!="]
        if len(signs) == 1:
            return self.scale(x if kind is sp.Abs else self.constant(1), min(signs))
        if kind is sp.Abs and all(self.growth(m) == NEGATIVE for m in x.monomials):
            return self.big_o(x)
        return self._continuous(kind, x)

    def finite(self, series: Series) -> tuple[Ratio, Series]:
        """The limit of a series, and what is left of it."""
        large, constant, small = self.split(series)
        if large:
            raise Unshown(Claim(next(iter(large.values())).expr, "="))
        return constant, small

    def _continuous(self, kind: type, *args: Series) -> Series:
        """A function whose arguments tend to a point at which it is continuous."""
        symbols = [self.reasoner.placeholder(self.finite(arg)[0]) for arg in args]
        moving = [s for s, arg in zip(symbols, args, strict=True) if arg.errors or any(arg.terms)]
        node = inert(kind, *symbols)
        self.reasoner.require_continuous(node, moving)
        return self.add(self.constant(self.reasoner.normal(node)), self.vanishing)

    def _smooth(
        self, kind: type, x: Series, *fixed: Ratio, before: Iterable[sp.Expr] = ()
    ) -> Series:
        centre, small = self.finite(x)
        point, *shapes = map(self.reasoner.placeholder, (centre, *fixed))
        node = inert(kind, *before, point, *shapes)
        self.reasoner.require_continuous(node, [point])

        @cache
        def derivative(k: int) -> sp.Expr:
            if not k:
                return node
            # Tidying keeps the derivatives short, and must hold all around the point.
            return tidied(self.reasoner, slope_of(self.reasoner, derivative(k - 1), point))

        derivative(self.order)  # Taylor's remainder needs one more than is used.
        return self.taylor(small, lambda k: self.reasoner.normal(derivative(k)) / factorial(k))

    def _circular(self, kind: type, x: Series) -> Series:
        side = self.divergence(x)
        if kind is sp.atan and side:
            rest = self.scale(self._smooth(kind, self.power(x, -self.one)), -1)
            return self.add(self.constant(self.reasoner.normal(sp.pi) * side / 2), rest)
        if any(1 in self.growth(m) for m in x.monomials):
            return _BOUNDED
        return self._smooth(kind, x)

    def _gamma(self, x: Series) -> Series:
        if self.divergence(x) != 1:
            pole = (centre := self.finite(x)[0]).whole
            if self.order > 1 and self.reasoner.sign(centre) <= POSITIVE:
                return self._smooth(sp.gamma, x)
            if pole is None or not -20 <= pole <= 0:
                return self._continuous(sp.gamma, x)
            above = self._gamma(self.add(x, self.constant(1)))
            return self.multiply(above, self.power(x, -self.one))
        self.reasoner.lemmas.add(sources.STIRLING)
        correction = self.taylor(
            self.power(x, -self.one),
            lambda k: fmpq.bernoulli(k + 1) / (k * (k + 1)) if k else fmpq(0),
        )
        return self.exp(self.add(self._through(_stirling, x), correction))

    def _polygamma(self, order: sp.Expr, x: Series) -> Series:
        if not (order.is_Integer and 0 <= (m := order.p) <= 20):
            raise Rejected(f"cannot expand the polygamma function of order {order}")
        self.require_positive(x)
        sign = (-1) ** (m + 1)
        if self.divergence(x) != 1:
            if not self.finite(x)[0].is_zero:
                return self._smooth(sp.polygamma, x, before=[order])
            pole = self.scale(self.power(x, self.one * -(m + 1)), sign * factorial(m))
            return self.add(self._polygamma(order, self.add(x, self.constant(1))), pole)
        self.reasoner.lemmas.add(sources.STIRLING)

        def coefficient(k: int) -> fmpq:
            """Of x^−(m + k), in Stirling's series differentiated m + 1 times."""
            bernoulli = fmpq(1, 2) if k == 1 else fmpq.bernoulli(k)
            return bernoulli * sign * factorial(m + k - 1) / factorial(k) if m + k else fmpq(0)

        series = self.taylor(self.power(x, -self.one), coefficient)
        return (
            self.multiply(series, self.power(x, self.one * -m))
            if m
            else self.add(self.log(x), series)
        )

    def _lower_tail(self, kind: type[Tail], x: Series, *shapes: Series) -> Series:
        if any(shape.errors or any(shape.terms) for shape in shapes):
            return self._continuous(kind, x, *shapes)
        fixed = [self.finite(shape)[0] for shape in shapes]
        for shape in shapes:
            self.require_positive(shape)
        side = self.divergence(x)
        for value, (end, outward) in enumerate(zip(kind.support, (-1, 1), strict=True)):
            if end in INFINITIES and side == outward:
                distance = x
            elif end not in INFINITIES and not side and (self.finite(x)[0] - int(end)).is_zero:
                distance = self.scale(self.add(x, self.constant(-int(end))), -outward)
                self.require_positive(distance)
            else:
                continue
            self.reasoner.lemmas |= {sources.NORMALISATION} if value else set()
            rest = self.vanishing
            # Near an end, each of these tails is at most a constant times distance × density.
            if self.order > 1:
                with suppress(Rejected):
                    density = self._through(cast(Formula, FUNCTIONS[kind].slopes[0]), x, *shapes)
                    rest = self.big_o(self.multiply(distance, density))
            return self.add(self.constant(value), rest)
        return self._smooth(kind, x, *fixed)


def _ask(
    reasoner: Reasoner, approach: Approach, question: Callable[[Expansion], Answer]
) -> list[Answer]:
    """The answer on each side of the approach, with as many terms as it takes."""
    variable, point, side = approach
    check_vocabulary(Limit(variable, approach))
    if point not in INFINITIES:
        reasoner.require_defined(point)
    if variable in free(point):
        raise Rejected(f"{variable} cannot approach {point}")

    def answer(direction: int) -> Answer:
        for order in _ORDERS[:-1]:
            try:
                return question(Expansion(reasoner, approach, direction, order))
            except Imprecise:
                continue
        return question(Expansion(reasoner, approach, direction, _ORDERS[-1]))

    both = side == "both" and point not in INFINITIES
    return [answer(d) for d in ((1, -1) if both else (-1,) if side == "below" else (1,))]


def tends_to(reasoner: Reasoner, expr: sp.Expr, approach: Approach) -> Ratio | sp.Expr:
    """The limit of `expr`: a ratio, or one of the two infinities."""

    def limit(expansion: Expansion) -> Ratio | sp.Expr:
        series = expansion.of(expr)
        side = expansion.divergence(series)
        return INFINITIES[side > 0] if side else expansion.finite(series)[0]

    if expr in INFINITIES:
        return expr
    check_vocabulary(expr)
    first, *others = _ask(reasoner, approach, limit)
    if not all(same_point(reasoner, first, other) for other in others):
        raise Rejected(f"cannot show that the limits of {expr} from the two sides agree")
    return first


def same_point(reasoner: Reasoner, first: Ratio | sp.Expr, second: Ratio | sp.Expr) -> bool:
    """Whether two points of the extended real line are shown to be defined and equal."""
    terms = (p for p in (first, second) if not isinstance(p, Ratio) and p not in INFINITIES)
    if not all(map(reasoner.is_defined, terms)):
        return False
    a, b = (
        p if isinstance(p, Ratio) or p in INFINITIES else reasoner.normal(p)
        for p in (first, second)
    )
    return reasoner.vanishes(a - b) if isinstance(a, Ratio) and isinstance(b, Ratio) else a is b


def require_eventually(reasoner: Reasoner, claim: Claim, approach: Approach) -> None:
    """The claim holds all along some final stretch of the approach."""
    variable, _, side = approach
    if variable.is_Matrix and claim == Claim(variable, POSITIVE_DEFINITE):
        return
    if claim.relation == INTEGER and side == "integers":
        reasoner.inside([variable], [integer(variable)]).require(claim)
        return
    gap = difference(claim.left, claim.right)
    allowed = SIGNS.get(claim.relation, frozenset())
    signs = _ask(reasoner, approach, lambda expansion: expansion.sign(expansion.of(gap)))
    if not allowed or not all(found <= allowed for found in signs):
        raise Rejected(f"cannot show that {claim} as {variable} → {approach[1]}")
