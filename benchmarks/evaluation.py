"""Formulas, lambdify and the t test's Bayes factor, beside SymPy, mpmath and SciPy.

Run with `python benchmarks/evaluation.py`, or add `bayes_factors` for that section alone. Times
are the least CPU time of a few runs.
"""

import statistics
import sys
import time
from fractions import Fraction
from itertools import starmap

import mpmath
import numpy as np
import sympy as sp
from scipy import integrate, special

from lindley_sym import evaluate, lambdify, parse
from lindley_sym.models.student import TTest

POINTS = 10**6


def least_time(call, runs=5):
    """Each run gets a new argument, so that no cache can answer."""
    times = []
    for run in range(runs + 1):
        start = time.process_time()
        call(run)
        times.append(time.process_time() - start)
    return min(times[1:])


def row(job, ours, peer, theirs, runs=5):
    mine, other = least_time(ours, runs), least_time(theirs, runs)
    print(f"| {job} | {mine * 1e3:.3g} | {peer} | {other * 1e3:.3g} | {other / mine:.2f} |")


def arrays():
    random = np.random.default_rng(0)
    x, z = random.uniform(size=POINTS), random.normal(size=POINTS)
    y = random.binomial(56099, 0.5, POINTS).astype(float)
    k, s = random.integers(0, 13, POINTS).astype(float), random.gamma(500, size=POINTS)

    def mass(n, y):
        ways = special.gammaln(n + 1) - special.gammaln(y + 1) - special.gammaln(n - y + 1)
        return np.exp(ways + y * np.log(x) + (n - y) * np.log1p(-x))

    cases = {
        "normal_cdf(z)": lambda: special.ndtr(z),
        "2*normal_sf(abs(z - 1)/3)": lambda: 2 * special.ndtr(-np.abs(z - 1) / 3),
        "exp(-z^2/2)/sqrt(2*pi)": lambda: np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi),
        "beta_cdf(x, k + 1, 13 - k)": lambda: special.betainc(k + 1, 13 - k, x),
        "beta_sf(x, 9.5, 3.5)": lambda: special.betainc(3.5, 9.5, 1 - x),
        "student_sf(z, 7)": lambda: special.stdtr(7, -z),
        "binomial(12, k)*x^k*(1 - x)^(12 - k)": lambda: mass(12, k),
        "binomial(56099, y)*x^y*(1 - x)^(56099 - y)": lambda: mass(56099, y),
        "s^499*exp(-s)/gamma(500)": lambda: np.exp(499 * np.log(s) - s - special.gammaln(500)),
    }
    for formula, by_hand in cases.items():
        f = lambdify("x z y k s", formula)
        row(
            f"`{formula}`, 10⁶ points",
            lambda _, f=f: f(x, z, y, k, s),
            "SciPy by hand",
            lambda _, by_hand=by_hand: by_hand(),
        )


def numbers():
    x = parse("x")
    for formula in ("exp(-x^2/2)/sqrt(2*pi)", "gamma(x + 1/2)/gamma(x)*erf(x)"):
        ours, theirs = lambdify(x, formula), sp.lambdify(x, parse(formula), "mpmath")
        for digits in (15, 50, 1000):
            points = [mpmath.mpf(3 + j) / 7 for j in range(120)]
            with mpmath.workdps(digits):
                row(
                    f"`{formula}`, {digits} digits, 20 calls",
                    lambda run, f=ours, p=points: [*map(f, p[run::6])],
                    "SymPy's lambdify",
                    lambda run, f=theirs, p=points: [*map(f, p[run::6])],
                )


def closed_formulas():
    for formula, digits in (
        ("Integral(t^(5/2)*exp(-{}*t), (t, 0, oo))", 30),
        ("Integral(exp(-t^2/2)/({} + t^2), (t, -oo, oo))", 100),
        ("Sum(1/(k^2 + {}), (k, 1, oo))", 30),
        ("Sum({}^k/factorial(k)^2*log(k), (k, 1, oo))", 30),
        ("Limit((1 + {}/n)^n, n, oo)", 30),
    ):
        row(
            f"`{formula.format('a')}`, {digits} digits",
            lambda run, f=formula, d=digits: evaluate(f.format(run + 2), d),
            "SymPy's N",
            lambda run, f=formula, d=digits: sp.N(sp.sympify(f.format(run + 2)), d),
            runs=3,
        )


def data_and_double_integrals():
    y = np.random.default_rng(0).normal(size=100_000).tolist()
    squares = lambdify("y", "Sum((y[i] - Sum(y[j], (j, 1, n))/n)^2, (i, 1, n))")
    row(
        "An exact sum of squares, 100,000 rows",
        lambda _: squares(y),
        "`statistics` on fractions",
        lambda _: statistics.pvariance([Fraction(str(value)) for value in y]),
        runs=1,
    )
    row(
        "`abs(x - y)*exp(x*y)` over a square, 15 digits",
        lambda run: evaluate(f"Integral(abs(x - y)*exp(x*y), (x, 0, 1), (y, 0, 1/{run + 1}))"),
        "SciPy's dblquad (8 digits)",
        lambda run: integrate.dblquad(
            lambda x, y: abs(x - y) * np.exp(x * y), 0, 1 / (run + 1), 0, 1
        ),
        runs=2,
    )
    row(
        "A normal kernel over the plane, 15 digits",
        lambda run: evaluate(
            f"Integral(exp(-(x^2 + x*y + y^2)/{run + 1}), (x, -oo, oo), (y, -oo, oo))"
        ),
        "SciPy's dblquad (8 digits)",
        lambda run: integrate.dblquad(
            lambda x, y: np.exp(-(x * x + x * y + y * y) / (run + 1)), *[-np.inf, np.inf] * 2
        ),
        runs=2,
    )


def bayes_factors():
    random = np.random.default_rng(1)

    def tests():
        """Twenty new pairs of a statistic and a size, for each run."""
        ts, sizes = random.integers(-600, 600, (3, 20)), 10 ** random.uniform(1, 3, (3, 20))
        return [
            [(Fraction(int(t), 100), int(n)) for t, n in zip(*run, strict=True)]
            for run in zip(ts, sizes, strict=True)
        ]

    def integrand(g, t, n, exp):
        spread = 1 + n * g
        gain = ((1 + t * t / (n - 1)) / (1 + t * t / ((n - 1) * spread))) ** (n / 2)
        return gain * exp(-1 / (4 * g)) / (spread * g**3 * 4 * mpmath.fp.pi) ** 0.5

    def ours(t, n):
        return evaluate(TTest(t, n - 1, n).bayes_factor_10(1 / sp.sqrt(2)), mpmath.mp.dps)

    def by_mpmath(t, n):
        statistic = mpmath.mpmathify(t)
        return mpmath.quad(lambda g: integrand(g, statistic, n, mpmath.exp), [0, 1, mpmath.inf])

    def by_scipy(t, n):
        return integrate.quad(integrand, 0, np.inf, (float(t), n, np.exp))

    def ours_on_one_side(t, n):
        return evaluate(TTest(t, n - 1, n).bayes_factor_10(1 / sp.sqrt(2), "greater"))

    def one_side_by_mpmath(t, n):
        """Given g, the posterior of the effect size has a Student tail above 0."""
        t = mpmath.mpmathify(t)

        def above_zero(g):
            share = n * g / (1 + n * g)
            z = t * mpmath.sqrt(share * n / (n - 1 + t * t * (1 - share)))
            return integrand(g, t, n, mpmath.exp) * 2 * special.stdtr(n, float(z))

        return mpmath.quad(above_zero, [0, 1, mpmath.inf])

    for job, digits, mine, peer, theirs in (
        ("JZS Bayes factor", 15, ours, "mpmath's quad", by_mpmath),
        ("JZS Bayes factor", 50, ours, "mpmath's quad", by_mpmath),
        ("JZS Bayes factor", 15, ours, "SciPy's quad (8 digits)", by_scipy),
        ("The same, one-sided", 15, ours_on_one_side, "mpmath's quad", one_side_by_mpmath),
    ):
        runs = tests()
        with mpmath.workdps(digits):
            row(
                f"{job}, {digits} digits, 20 tests",
                lambda run, runs=runs, f=mine: [*starmap(f, runs[run])],
                peer,
                lambda run, runs=runs, f=theirs: [*starmap(f, runs[run])],
                runs=2,
            )


if __name__ == "__main__":
    births = lambdify("y n", "beta_cdf(1/2, y + 1, n - y + 1)", digits=50)
    taken = least_time(lambda run: births(28298 + run, 56099))
    print(f"The births posterior to 50 digits: {taken * 1e3:.2f} ms. No peer below has a bound.\n")
    print("| job | ours, ms | peer | peer, ms | speed-up |\n| --- | ---: | --- | ---: | ---: |")
    for section in (arrays, numbers, closed_formulas, data_and_double_integrals, bayes_factors):
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            section()
