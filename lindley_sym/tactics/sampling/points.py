"""Points that satisfy the assumptions, chosen where a false claim tends to show. Seeded."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count, islice, product

import sympy as sp
from flint import arb, fmpq

from lindley_sym.errors import InputError, Undecided
from lindley_sym.kernel import Claim
from lindley_sym.numerics.arithmetic import exact
from lindley_sym.numerics.evaluate import compiled, evaluate
from lindley_sym.numerics.program import as_rational, check_time, constant
from lindley_sym.symbolic.claims import INTEGER, SIGNS
from lindley_sym.symbolic.literal import difference, is_polynomial
from lindley_sym.symbolic.terms import BINDERS, free
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.guessing.algebra import plain
from lindley_sym.tactics.guessing.equations import solutions, zeros
from lindley_sym.tactics.sampling.assumptions import Assumptions, Range
from lindley_sym.tails.precision import working_precision

# Each value is exact: a rational or, at a root, a closed formula.
Point = dict[sp.Symbol, sp.Expr]

_PLAIN = [fmpq(n, 10) for n in (3, 17, 7, 24, 13, 4, 32, 9, 21, 6)]
_SHARES = [fmpq(n, 100) for n in (30, 70, 20, 60, 85, 40, 15, 55, 90, 35)]
_COUNTS = [fmpq(n) for n in (3, 2, 5, 4, 7, 6)]
_SPECIAL = [fmpq(n, 2) for n in (0, 2, -2, 1, 4, -1, -4, 6, 3, -6, 8)]
_PATIENCE = 400
_SOLVING_SECONDS = 0.3
_POWERS = (1, 2, 3, 6, 12, 30, 100, 400)
# The ends of a range at some point. An infinite one is None.
Ends = tuple[fmpq | None, fmpq | None]


def sign_at(formula: sp.Expr, point: Point) -> int | None:
    """The certified sign of a formula at a point, or None."""
    with suppress(InputError, Undecided):
        value = _enclosed(formula, point)
        if type(value) is not fmpq and value.contains(0):
            value = evaluate(formula, 3, point, seconds=0.5)
        return int(value > 0) - int(value < 0)
    return None


def truth_at(claim: Claim, point: Point) -> bool | None:
    """Whether the claim is true at the point, if one quick evaluation settles that."""
    left, right = (point.get(side, side) for side in claim.sides)
    if left.is_Rational and right.is_Rational:
        gap = constant(left) - constant(right)
    else:
        try:
            gap = _enclosed(difference(claim.left, claim.right), point)
        except (InputError, Undecided):
            return None
    if claim.relation == INTEGER:
        return gap.q == 1 if type(gap) is fmpq else None if gap.contains_integer() else False
    if type(gap) is fmpq or not gap.contains(0):
        return int(gap > 0) - int(gap < 0) in SIGNS[claim.relation]
    return None


def holds_at(claim: Claim, point: Point) -> bool:
    """Whether the claim is certainly true at the point."""
    if (truth := truth_at(claim, point)) is not None or claim.relation == INTEGER:
        return bool(truth)
    return sign_at(difference(claim.left, claim.right), point) in SIGNS[claim.relation]


def _enclosed(formula: sp.Expr, point: Point) -> fmpq | arb:
    with working_precision(128):
        return exact(compiled(formula).enclose(point)[0])


def roots(formula: sp.Expr, x: sp.Symbol, others: Point, solving: bool = False) -> list[sp.Expr]:
    """Guesses at the real zeros in `x`: the evident ones or, if `solving`, SymPy's."""
    if formula.has(*BINDERS):
        return []
    with suppress(Exception):  # SymPy fails in many ways.
        solved = (root.xreplace(others) for root in _solved(formula, x)) if solving else None
        found = solved or zeros(formula, x, others)
        return [root for root in found if root.is_Rational or sign_at(root, {}) is not None]
    return []


@lru_cache(maxsize=256)
def _solved(formula: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    if is_polynomial(formula):
        return []
    return list(solutions(plain(formula), x, sp.S.Zero, _SOLVING_SECONDS))


class Sampler:
    def __init__(self, assumptions: Assumptions, seed: int = 0, patience: int = _PATIENCE) -> None:
        """A kind of point runs out once `patience` in a row have broken the assumptions.

        With less than the usual, only an equation whose roots are evident is solved.
        """
        self.ranges, self.claims, self.patience = assumptions.ranges, assumptions.claims, patience
        equations = (c for c in self.claims if c.relation == "=" and c.left != c.right)
        self.equations = [difference(claim.left, claim.right) for claim in equations]
        self.random = random.Random(seed)
        self.seen: set[tuple[sp.Expr, ...]] = set()
        # A variable comes after those in the ends of its range.
        self.order: list[sp.Symbol] = []
        while waiting := [x for x in self.ranges if x not in self.order]:
            ends = {x: sp.Tuple(self.ranges[x].low, self.ranges[x].high) for x in waiting}
            ready = [x for x in waiting if free(ends[x]) <= set(self.order)]
            self.order += ready or waiting[:1]

    def allows(self, point: Point) -> bool:
        return all(holds_at(claim, point) for claim in self.claims)

    def fresh(self, points: Iterable[Point]) -> Iterator[Point]:
        """The allowed points that have not been given yet."""
        misses = 0
        for point in points:
            check_time()
            key = tuple(point[x] for x in self.order)
            # Where equations leave only a few points, each repeat costs their solution.
            misses += 10 if self.equations and key in self.seen else 1
            if key not in self.seen and self.allows(point):
                self.seen.add(key)
                misses = 0
                yield {x: point[x] for x in self.ranges}
            elif misses > self.patience or not self.order:
                return

    def ordinary(self) -> Iterator[Point]:
        """Small round values, with no two alike, and none special."""
        return self.fresh(self._build({}, turn) for turn in count())

    def special(self) -> Iterator[Point]:
        """Each variable in turn at an edge, at 0 or 1, tiny or huge; then several at once."""
        return self.fresh(self._special())

    def edges(self) -> Iterator[Point]:
        """Each variable in turn at an end of its range, or at 0 or 1; the others of either sign."""
        options = self._notable(self._build({}, 0))
        choices = product(((0, 0), (1, 1), (0, 7), (2, 0)), self.order)
        return self.fresh(
            self._build({x: value}, turn)
            for (rank, turn), x in choices
            for value in options[x][rank : rank + 1]
        )

    def scattered(self) -> Iterator[Point]:
        """Random values of every size."""
        return self.fresh(self._build({}, None) for _ in count())

    def near_zeros(self, formulas: Sequence[sp.Expr]) -> Iterator[Point]:
        """Where a formula is 0, and just beside: from an allowed point, if one is known."""
        for turn, formula in product((0, 1, 2, None, None), formulas):
            base = self._base(turn)
            for x in [x for x in self.order if x in free(formula)]:
                others = {y: value for y, value in base.items() if y != x}
                found = roots(formula, x, others)
                if formula.has(sp.sin, sp.cos):
                    below = [r + sp.floor((base[x] - r) / sp.pi) * sp.pi for r in found]
                    found += [root + step for root in below for step in (0, sp.pi)]
                for root in found:
                    values = [root, *self._beside(root, self.ranges[x].whole)]
                    yield from self.fresh({**others, x: value} for value in values)

    def at_troughs(self, formulas: Sequence[sp.Expr]) -> Iterator[Point]:
        """Where a quadratic in several variables is level, as a sum of squares is at its zero."""
        base = self._build({}, 0)
        for formula in formulas:
            variables = [x for x in self.order if x in free(formula)]
            if variables[1:] and formula.is_polynomial(*variables):
                levels = []
                with suppress(Exception), share(0.3):  # SymPy's solvers fail in many ways.
                    levels = list(sp.linsolve([formula.diff(x) for x in variables], variables))
                for values in levels:
                    moved = zip(variables, values.xreplace(base), strict=True)
                    yield from self.fresh([base | dict(moved)])

    def _base(self, turn: int | None) -> Point:
        tries = (self._build({}, None if turn is None else turn + 3 * n) for n in range(50))
        return next(filter(self.allows, tries), None) or self._build({}, turn)

    @staticmethod
    def _beside(root: sp.Expr, whole: bool) -> list[sp.Expr]:
        near = root if root.is_Rational else sp.Rational(str(root.n(80)))
        if whole:
            return [sp.floor(near) + step for step in (0, 1, -1)]
        steps = [sp.Rational(1, 10**power) for power in (1, 6, 70)]
        return [near / 2, near * 2, *(near + side * step for step in steps for side in (1, -1))]

    def _special(self) -> Iterator[Point]:
        base = self._base(0)
        options = self._notable(base)
        for rank in range(max(map(len, options.values()), default=0)):
            for x in (x for x in self.order if rank < len(options[x])):
                moved = {x: options[x][rank]}
                tries = [base | moved, *(self._build(moved, turn) for turn in range(6))]
                yield next(filter(self.allows, tries), base)
        yield from (self._build({x: base[y]}, 0) for x, y in product(self.order, repeat=2))
        for depth in (1, 2, 3, 5, 8, 40):
            for _ in range(min(depth ** len(self.order), 40)):
                yield {x: self.random.choice(options[x][:depth] or [base[x]]) for x in self.order}

    def _notable(self, point: Point) -> dict[sp.Symbol, list[sp.Expr]]:
        return {x: _notable(self.ranges[x], self._ends(x, point)) for x in self.order}

    def _ends(self, x: sp.Symbol, point: Point) -> Ends:
        return _rational(self.ranges[x].low, point), _rational(self.ranges[x].high, point)

    def _build(self, fixed: Point, turn: int | None) -> Point:
        point = dict(fixed)
        for place, x in enumerate(self.order):
            if x not in point:
                point[x] = self._value(self._ends(x, point), self.ranges[x].whole, place, turn)
        for equation in self.equations:
            loose = [x for x in reversed(self.order) if equation.has(x) and x not in fixed]
            # A real variable can take any root, where a whole one mostly cannot.
            loose.sort(key=lambda x: self.ranges[x].whole)
            for solving, x in product((False, True)[: 1 + (self.patience >= _PATIENCE)], loose):
                others = {y: value for y, value in point.items() if y != x}
                if found := roots(equation, x, others, solving):
                    point[x] = self.random.choice(found)
                    break
            fixed = fixed | {y: point[y] for y in loose}
        return point

    def _value(self, ends: Ends, whole: bool, place: int, turn: int | None) -> sp.Expr:
        (low, high), pick = ends, self.random
        if turn is not None and turn < 12:
            index = place * (1 + turn // 2) + turn
            size = _COUNTS[index % 6] if whole else _PLAIN[index % 10]
            part, side = _SHARES[index % 10], -1 if turn >> place % 3 & 1 else 1
        else:
            scale = pick.choice((0, 0, 1, 1, 1, 2) if whole else (-2, -1, 0, 0, 1, 1, 2, 4))
            size = fmpq(pick.randint(1, 999), 1000) * fmpq(10) ** scale * pick.choice((1, 1, 3))
            part, side = fmpq(pick.randint(1, 999), 1000), pick.choice((1, -1))
        if low is None:
            value = side * size if high is None else high - size
        else:
            value = low + (size if high is None else part * (high - low))
        return as_rational(fmpq((value + fmpq(1, 2)).floor()) if whole else value)


def _rational(end: sp.Expr, point: Point) -> fmpq | None:
    if end.is_Number:
        return constant(end) if end.is_Rational else None
    with suppress(InputError, Undecided):
        if type(ball := _enclosed(end, point)) is fmpq:
            return ball
        if ball.is_finite():
            return constant(sp.Rational(ball.str(30, radius=False)))
    return None


@lru_cache(maxsize=256)
def _notable(values: Range, ends: Ends) -> list[sp.Expr]:
    """The ends, small round numbers, and tiny and huge ones, as far as they are in the range."""
    low, high = ends
    inwards = [(end, side) for end, side in ((low, 1), (high, -1)) if end is not None]
    found = [*(end for end, _ in inwards), *_SPECIAL]
    width = 1 if low is None or high is None else high - low
    for power in _POWERS:
        large = fmpq(10) ** power
        found += [end + side * (power if values.whole else width / large) for end, side in inwards]
        found += [large, -large, 1 / large, -1 / large, *[large + 1] * values.whole]
    return [
        as_rational(x)
        for x in dict.fromkeys(found)
        if x.q == 1 or not values.whole
        if low is None or x > low or (x == low and values.includes_low)
        if high is None or x < high or (x == high and values.includes_high)
    ]


def sample_points(assumptions: Assumptions, zeros_of: Sequence[sp.Expr] = ()) -> Iterator[Point]:
    """A few ordinary points, those at `zeros_of`, special ones, and then random ones for ever."""
    sampler = Sampler(assumptions)
    yield from islice(sampler.ordinary(), 4)
    yield from sampler.near_zeros(zeros_of)
    yield from sampler.special()
    yield from sampler.scattered()
