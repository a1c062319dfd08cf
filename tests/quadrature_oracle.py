"""Plain floating-point values of the kernel's expressions, by NumPy and SciPy alone.

It shares no code with the product's evaluator. Extended precision is used for its exponent range.
"""

import operator
from functools import reduce
from itertools import pairwise

import numpy as np
import sympy as sp
from scipy import special, stats
from sympy.core.function import AppliedUndef

from lindley_sym.symbolic.notation import Limit, Named
from lindley_sym.symbolic.summaries import AsymptoticVariance, Form, HalfSpaceShare

WIDE = np.longdouble
DIMENSION = 2


def _in_double(function):
    return lambda *args: np.asarray(function(*(np.asarray(a, float) for a in args)), WIDE)


_log_gamma = _in_double(special.gammaln)


def _gamma(x):
    return _in_double(special.gammasgn)(x) * np.exp(_log_gamma(x))


def _log_binomial(n, k):
    return _log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1)


FUNCTIONS = {
    "Add": lambda *args: reduce(operator.add, args),
    "Min": lambda *args: reduce(np.minimum, args),
    "Max": lambda *args: reduce(np.maximum, args),
    "Pow": np.power,
    "exp": np.exp,
    "log": np.log,
    "Abs": np.abs,
    "sign": np.sign,
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "beta": lambda a, b: np.exp(_in_double(special.betaln)(a, b)),
    "binomial": lambda n, k: np.exp(_log_binomial(n, k)),
    "normal_cdf": _in_double(special.ndtr),
    "normal_sf": _in_double(lambda z: special.ndtr(-z)),
    "beta_cdf": _in_double(lambda x, a, b: special.betainc(a, b, x)),
    "beta_sf": _in_double(lambda x, a, b: special.betaincc(a, b, x)),
    "gamma_cdf": _in_double(lambda x, a: special.gammainc(a, x)),
    "gamma_sf": _in_double(lambda x, a: special.gammaincc(a, x)),
    "student_cdf": _in_double(stats.t.cdf),
    "student_sf": _in_double(stats.t.sf),
}


def _product(node, point):
    """Factors that may overflow on their own are multiplied as logarithms."""
    plain, logarithm = WIDE(1), WIDE(0)
    for factor in node.args:
        base, exponent = factor.as_base_exp()
        if isinstance(factor, sp.exp):
            logarithm = logarithm + value(exponent, point)
        elif isinstance(base, sp.gamma | sp.factorial) and np.all(value(base.args[0], point) > 0):
            argument = value(base.args[0], point) + isinstance(base, sp.factorial)
            logarithm = logarithm + value(exponent, point) * _log_gamma(argument)
        elif not exponent.is_Number and np.all((size := value(base, point)) > 0):
            logarithm = logarithm + value(exponent, point) * np.log(size)
        else:
            plain = plain * value(factor, point)
    return plain * np.exp(logarithm)


def _arbitrary(name, x, point):
    """Stand-ins for the arbitrary functions. The prior is a density with median θ₀."""
    if name == "pi":
        centre = point.get(sp.Symbol("theta0", real=True), 0.4)
        return np.exp(-((x - centre) ** 2) / 2) / np.sqrt(2 * WIDE(np.pi))
    return 1 / (1 + (x - 1) ** 2) if name == "L" else np.sin(3 * x) + x / 4


def _along_new_axis(point):
    return {k: v[..., None] if np.ndim(v) and not k.is_Matrix else v for k, v in point.items()}


def _trapezoids(body, x, a, b, point, count):
    """Nodes and their contributions, after a double-exponential change of variable."""
    s, step = np.linspace(WIDE(-4.2), WIDE(4.2), count, retstep=True)
    u, du = np.sinh(s) * np.pi / 2, np.cosh(s) * np.pi / 2 * step
    a, b = np.asarray(a)[..., None], np.asarray(b)[..., None]
    if np.isinf(a).all() and np.isinf(b).all():
        nodes, weights = np.sinh(u), np.cosh(u) * du
    elif np.isinf(a).all() or np.isinf(b).all():
        nodes, weights = (b - np.exp(u) if np.isinf(a).all() else a + np.exp(u)), np.exp(u) * du
    else:
        nodes, weights = a + (b - a) / (1 + np.exp(-2 * u)), (b - a) * du / (2 * np.cosh(u) ** 2)
    heights = value(body, _along_new_axis(point) | {x: nodes}) * weights
    return nodes, np.where(np.isfinite(heights), heights, 0)


def _integral(body, x, low, high, point):
    a, b = value(low, point), value(high, point)
    if body.has(sp.Integral) or any(map(np.ndim, point.values())):
        return _trapezoids(body, x, a, b, point, 401)[1].sum(axis=-1)
    # Nodes crowd at the ends of a range, so a narrow peak is best made one of them.
    nodes, heights = _trapezoids(body, x, a, b, point, 3001)
    peak = nodes[np.argmax(np.abs(heights))]
    return sum(_trapezoids(body, x, *ends, point, 401)[1].sum() for ends in ((a, peak), (peak, b)))


def _sum(body, k, low, high, point):
    first = float(value(low, point))
    last = min(float(value(high, point)), first + 1500)
    indices = np.arange(first, last + 0.5, dtype=WIDE)
    return (value(body, _along_new_axis(point) | {k: indices}) + 0 * indices).sum(axis=-1)


def _limit(node, point):
    """Close to a finite point; towards infinity, extrapolated in powers of 1/√n."""

    def at(size):
        near = {}
        for variable, target, side in node.approaches:
            if variable.is_Matrix:
                near[variable] = point[variable] * 1e-9
            elif target.is_infinite:
                near[variable] = np.sign(value(target, point)) * size
            else:
                near[variable] = value(target, point) + (-1e-9 if side == "below" else 1e-9)
        return value(node.body, point | near)

    if not any(target in (sp.oo, -sp.oo) for _, target, _ in node.approaches):
        return at(None)
    start = 64 if node.has(sp.Sum, sp.gamma, sp.binomial, sp.factorial) else 4**9
    values = [at(WIDE(start * 4**level)) for level in range(4)]
    for power in (2, 4, 8):
        values = [(power * b - a) / (power - 1) for a, b in pairwise(values)]
    return values[0]


def _matrix(node, point):
    if node.is_Identity or node.is_ZeroMatrix:
        return np.eye(DIMENSION) * node.is_Identity
    if isinstance(node, sp.MatrixSymbol):
        return point[node]
    parts = [value(arg, point) for arg in node.args[: 1 if node.is_Inverse else None]]
    if node.is_Inverse:
        return np.linalg.inv(np.asarray(parts[0], float))
    if node.is_Transpose:
        return np.swapaxes(parts[0], -1, -2)
    if node.is_MatAdd:
        return sum(parts)
    return reduce(lambda a, b: a @ b if np.ndim(a) and np.ndim(b) else a * b, parts)


def _half_space(node, point):
    """A grid in the plane, with one axis along the normal of the half-plane."""
    weight, vector, normal = node.args
    across = np.asarray(value(normal, point), float)
    across = across / np.linalg.norm(across)
    along = np.array([-across[1], across[0]])
    nodes, weights = np.polynomial.legendre.leggauss(90)
    u, v = (grid[..., None, None] for grid in np.meshgrid(4 * (nodes + 1), 8 * nodes))
    below, above = (
        (
            value(weight, point | {vector: side * u * across + v * along})
            * np.outer(weights, weights)
        ).sum()
        for side in (-1, 1)
    )
    return below / (below + above)


def _cluster_variance(node, point):
    """From the Fisher information of a normal vector with covariance σ² I + τ² 1 1ᵀ."""
    target, _, (tau, sigma), _ = node.args
    size, t, s = int(point[sp.Symbol("J", real=True)]), float(point[tau]), float(point[sigma])
    inverse = np.linalg.inv(s**2 * np.eye(size) + t**2)
    slopes = [inverse @ (2 * t * np.ones((size, size))), inverse * 2 * s]
    information = np.array([[np.trace(a @ b) / 2 for a in slopes] for b in slopes])
    gradient = np.array([value(sp.Derivative(target, p), point) for p in (tau, sigma)], float)
    return gradient @ np.linalg.solve(information, gradient)


def value(node, point):
    """`point` maps each variable to a number, an array of numbers, or a matrix."""
    if node.is_Matrix:
        return _matrix(node, point)
    if node.is_Symbol:
        return point[node]
    if node.is_Rational:
        return WIDE(node.p) / WIDE(node.q)
    if not node.args:
        return WIDE(float(node))
    if isinstance(node, Named):
        return value(node.body, point)
    if isinstance(node, sp.Integral | sp.Sum):
        *inner, (variable, low, high) = node.args
        body = type(node)(*inner) if len(inner) > 1 else inner[0]
        return (_sum if isinstance(node, sp.Sum) else _integral)(body, variable, low, high, point)
    if isinstance(node, sp.Derivative):
        (x,), step = node.variables, 1e-5
        after, before = (value(node.expr, point | {x: point[x] + h}) for h in (step, -step))
        return (after - before) / (2 * step)
    if isinstance(node, Form):
        u, middle, v = (value(arg, point) for arg in node.args)
        return (np.swapaxes(u, -1, -2) @ middle @ v)[..., 0, 0]
    whole = {
        sp.Mul: _product,
        Limit: _limit,
        HalfSpaceShare: _half_space,
        AsymptoticVariance: _cluster_variance,
    }
    if type(node) in whole:
        return whole[type(node)](node, point)
    args = [value(arg, point) for arg in node.args]
    if isinstance(node, AppliedUndef):
        return _arbitrary(node.func.__name__, *args, point)
    return FUNCTIONS[type(node).__name__](*args)


def holds(claim, point, tolerance=None):
    """Whether a claim is true at a point, to a tolerance that depends on how it was computed."""
    if claim.relation == "positive definite":
        return bool(np.all(np.linalg.eigvalsh(value(claim.left, point)) > 0))
    with np.errstate(all="ignore"):
        left, right = value(claim.left, point), value(claim.right, point)
    if claim.relation == "integer":
        return abs(left - np.round(left)) < 1e-9
    if tolerance is None:
        tolerance = 2e-3 if claim.left.has(Limit) or claim.right.has(Limit) else 1e-6
    gap, slack = left - right, tolerance * (1e-1 + np.abs(left) + np.abs(right))
    verdicts = {
        "=": np.abs(gap) <= slack,
        "!=": gap != 0,
        "<": gap < 0,
        ">": gap > 0,
        "<=": gap <= slack,
        ">=": gap >= -slack,
    }
    return bool(np.all(np.isfinite(gap) & verdicts[claim.relation]))


def _solve_for_one(claim, point, fixed):
    """Make an equation true by moving a variable in which it is linear."""
    if claim.left.is_Matrix:
        point[claim.left] = value(claim.right, point)
        return set()
    for symbol in sorted(claim.free_symbols - fixed, key=str):
        for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
            if symbol in sp.Mul.make_args(side) and symbol not in other.free_symbols:
                point[symbol] = value(other, point) / value(side / symbol, point)
                return {symbol}
    return set()


def sample(assumptions, symbols, random, wild=False):
    """A random point that satisfies the assumptions, or None. No value is ever ½.

    A `wild` point also takes negative, zero and fractional values wherever they are allowed.
    """
    integers = {claim.left for claim in assumptions if claim.relation == "integer"}
    symbols = sorted(set(symbols).union(*(claim.free_symbols for claim in assumptions)), key=str)
    equations = [claim for claim in assumptions if claim.relation == "="]
    cheap_first = sorted(assumptions, key=lambda claim: len(str(claim)))
    for _ in range(3000):
        point = {}
        for symbol in symbols:
            if symbol.is_Matrix:
                entries = random.uniform(-1, 1, (DIMENSION, 1 if symbol.cols == 1 else DIMENSION))
                point[symbol] = entries if symbol.cols == 1 else entries @ entries.T + np.eye(2) / 2
            elif symbol in integers:
                point[symbol] = WIDE(random.integers(-2 if wild else 0, 12))
            else:
                ranges = [(0.3, 0.45), (0.55, 0.85), (1.1, 1.6)] + [(-1.0, -0.2), (0, 0)] * wild
                point[symbol] = WIDE(random.uniform(*ranges[random.integers(len(ranges))]))
        fixed = set(integers)
        with np.errstate(all="ignore"):
            for equation in equations:
                fixed |= _solve_for_one(equation, point, fixed)
        if all(holds(claim, point, 1e-9) for claim in cheap_first):
            return point
    return None
