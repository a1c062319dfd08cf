"""Quantiles as balls, good to about the current working precision. NaN asks for more of it.

Each continuous quantile is a function of a gamma or a beta quantile. Those are found in u, the
logarithm of the point or of its odds, where the density is log-concave for all shapes. So is the
tail, and Newton's method on its logarithm therefore converges from any start. That gives only a
guess: the answer is a bracket round it, at whose ends the tail is shown to lie on either side of q.
"""

from collections.abc import Callable

from flint import arb, ctx, fmpq, fmpz

from lindley_sym.errors import InputError
from lindley_sym.tails import balls
from lindley_sym.tails.balls import Real, read_shape
from lindley_sym.tails.precision import working_precision

_HALF = fmpq(1, 2)
_FIRST_BITS = 48
_MOST_STEPS = 300
OfU = Callable[[arb], arb]


def normal(q: Real, upper: bool) -> arb:
    return _symmetric(q, upper, lambda both: (2 * gamma(both, _HALF, True)).sqrt())


def student(q: Real, df: Real, upper: bool) -> arb:
    if df == arb.pos_inf():
        return normal(q, upper)
    half = read_shape(df, "df") * _HALF
    return _symmetric(q, upper, lambda both: (df * _odds(both, _HALF, half, True)).sqrt())


def beta(q: Real, a: Real, b: Real, upper: bool) -> arb:
    return 1 / (1 + 1 / _odds(q, read_shape(a, "a"), read_shape(b, "b"), upper))


def gamma(q: Real, a: Real, upper: bool) -> arb:
    q, upper = _smaller_tail(q, upper)
    a = read_shape(a, "a")
    tail = balls.gamma_sf if upper else balls.gamma_cdf

    def log_density(u: arb) -> arb:
        return a * u - u.exp() - arb(a).lgamma()

    return _solve(lambda u: tail(u.exp(), a), log_density, q, upper, [a])


def chi2(q: Real, df: Real, upper: bool) -> arb:
    return 2 * gamma(q, read_shape(df, "df") * _HALF, upper)


def f(q: Real, df1: Real, df2: Real, upper: bool) -> arb:
    m, n = read_shape(df1, "df1") * _HALF, read_shape(df2, "df2") * _HALF
    return _odds(q, m, n, upper) * n / m


def binomial(q: Real, n: Real, p: Real, upper: bool) -> arb:
    q, on_upper = _smaller_tail(q, upper)
    tail = balls.binomial_sf if on_upper else balls.binomial_cdf
    if not tail(0, n, p).is_finite():
        return arb.nan()
    if q == p == _HALF:
        return arb(fmpq(n).p // 2)
    # Each tail is a whole multiple of p's denominator to the power −n, which shows up a tie.
    is_exact = not (isinstance(p, arb) or isinstance(q, arb))
    spacing = arb(fmpq(p).q) ** -n / fmpq(q).q if is_exact else arb(0)
    return _least_count(lambda k: tail(k, n, p), q, on_upper, arb(n * p), spacing)


def poisson(q: Real, mean: Real, upper: bool) -> arb:
    q, upper = _smaller_tail(q, upper)
    tail = balls.poisson_sf if upper else balls.poisson_cdf
    tail(0, mean)
    return _least_count(lambda k: tail(k, mean), q, upper, arb(mean), arb(0))


def _smaller_tail(q: Real, upper: bool) -> tuple[Real, bool]:
    if q <= 0 or q >= 1:
        raise InputError("the probability must lie strictly between 0 and 1")
    return (1 - q, not upper) if q > _HALF else (q, upper)


def _symmetric(q: Real, upper: bool, size: Callable[[Real], arb]) -> arb:
    """`size` gives the distance from 0 beyond which both tails together have a given mass."""
    q, upper = _smaller_tail(q, upper)
    if not q < _HALF:
        return arb(0) if q == _HALF else arb.nan()
    return size(2 * q) if upper else -size(2 * q)


def _odds(q: Real, a: Real, b: Real, upper: bool) -> arb:
    q, upper = _smaller_tail(q, upper)
    tail = balls.odds_sf if upper else balls.odds_cdf

    def log_density(u: arb) -> arb:
        constant = arb(a + b).lgamma() - arb(a).lgamma() - arb(b).lgamma()
        return constant - a * (-u).exp().log1p() - b * u.exp().log1p()

    return _solve(lambda u: tail(u.exp(), a, b), log_density, q, upper, [a, b])


def _beyond(q: Real, a: Real, upper: bool) -> arb:
    """Roughly the logarithm of a gamma quantile, by Chernoff's bound."""
    depth = -arb(q).log()
    spread = (2 * depth / a).sqrt()
    return arb(a).log() + ((spread + depth / a).log1p() if upper else -spread)


def _solve(tail: OfU, log_density: OfU, q: Real, upper: bool, shapes: list[Real]) -> arb:
    """exp(u), at the u where the tail is q."""
    if not (q > 0 and all(shape > 0 for shape in shapes)):
        return arb.nan()
    goal, bits, sign = ctx.prec, _FIRST_BITS, -1 if upper else 1
    # The logarithms are large, and nearly cancel, where q or a shape is extreme.
    sizes = (abs(arb(x).log_base(2)) for x in (*shapes, 1 - arb(q).log()))
    extra = 16 + 2 * int(float(sum(sizes, arb(0)).upper()))
    with working_precision(bits + extra):
        # A beta variable's odds are the ratio of two gamma variables.
        u = (_beyond(q, shapes[0], upper) - sum(_beyond(q, b, not upper) for b in shapes[1:])).mid()
        for _ in range(_MOST_STEPS):
            mass = tail(u)
            if not mass > 0:
                if bits >= goal:
                    break
                bits = min(2 * bits, goal)
                ctx.prec = bits + extra
                continue
            miss, run = (mass / q).log(), (mass.log() - log_density(u)).exp()
            u = (u - sign * miss.mid() * run.mid()).mid()
            if miss.abs_lower() < arb((1, -bits // 2)):
                if bits >= goal:
                    return _bracket(
                        tail, q, u, 4 * sign * run * (miss.rad() + arb((1, -goal)))
                    ).exp()
                bits = min(2 * bits, goal)
                ctx.prec = bits + extra
    return arb.nan()


def _bracket(tail: OfU, q: Real, u: arb, reach: arb) -> arb:
    """`reach` points the way in which the tail rises."""
    for widening in (1, 2**8, 2**16):
        short, past = ((u + side * widening * reach).mid() for side in (-1, 1))
        if tail(short) < q < tail(past):
            return short.union(past)
    return arb.nan()


class _TooClose(Exception):
    """A tail cannot be told from q at this precision."""


def _least_count(tail: Callable[[fmpz], arb], q: Real, upper: bool, mean: arb, spacing: arb) -> arb:
    """The least k at which a lower tail is at least q, or an upper one at most q."""

    def is_reached(k: fmpz) -> bool:
        excess = q - tail(k) if upper else tail(k) - q
        if not (excess > 0 or excess < 0 or abs(excess) < spacing):
            raise _TooClose
        return not excess < 0

    if not mean.is_finite():
        return arb.nan()
    low = high = mean.mid().fmpq().floor()
    step = abs(low).isqrt() + 1
    try:
        while is_reached(low):
            low, high, step = max(low - step, fmpz(-1)), low, 2 * step
        while not is_reached(high):
            low, high, step = high, high + step, 2 * step
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if is_reached(middle) else (middle, high)
    except _TooClose:
        return arb.nan()
    return arb(high)
