"""`compare` and `verify`, as calls and as whole processes, beside the same work in SciPy.

Run with `python benchmarks/compare.py`. Times are the least CPU time of a few runs. SciPy works in
double precision and proves no bound; lindley-sym certifies each digit.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from math import inf, isqrt, log, sqrt
from pathlib import Path

from scipy import integrate, stats

from lindley_sym import compare, verify

LINDLEY = str(Path(sys.executable).with_name("lindley"))
BIRTHS = ["compare", "binomial", "--successes", "28298", "--trials", "56099", "--digits", "50"]


def call_time(call, runs=7):
    """Each run gets a new argument, so that no cache can answer."""
    times = []
    for run in range(runs + 1):
        start = time.process_time()
        call(run)
        times.append(time.process_time() - start)
    return min(times[1:])


def process_time(command, cache, runs=5):
    """With compiled bytecode, as after an installation; the first run writes it."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}

    def children():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(runs + 1):
        start = children()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)
        times.append(children() - start)
    return min(times[1:])


def row(job, ours, theirs=None):
    peer = ("–", "–") if theirs is None else (f"{theirs * 1e3:.4g}", f"{theirs / ours:.2f}")
    print(f"| {job} | {ours * 1e3:.4g} | {peer[0]} | {peer[1]} |", flush=True)


def scipy_binomial(y, n):
    p = stats.binomtest(y, n).pvalue
    posterior = stats.beta.cdf(0.5, y + 1, n - y + 1)
    return p, posterior, log(stats.binom.pmf(y, n, 0.5) / stats.betabinom.pmf(y, n, 1, 1))


def scipy_poisson(y, n):
    p, posterior = stats.poisson.sf(y - 1, 3 * n), stats.gamma.cdf(3 * n, y + 0.5)
    return p, posterior, stats.poisson.pmf(y, 3 * n) / stats.nbinom.pmf(y, 1, 1 / (1 + 3 * n))


def scipy_two_means(mean):
    test = stats.ttest_ind_from_stats(mean, 17.5, 1623, 126.5, 20.1, 1911, equal_var=False)
    se = sqrt(17.5**2 / 1623 + 20.1**2 / 1911)

    def joint(theta):
        return stats.t.pdf(mean - 126.5, 3529.8, theta, se) * stats.norm.pdf(theta, 0, 18.95)

    return test.pvalue, integrate.quad(joint, -inf, inf)


def scipy_t(t, n):
    def joint(effect):
        return stats.nct.pdf(t, n - 1, effect * sqrt(n)) * stats.cauchy.pdf(effect, 0, sqrt(0.5))

    return stats.t.sf(t, n - 1), integrate.quad(joint, -3, 0), integrate.quad(joint, 0, 3)


def calls():
    for n, label in ((12, "12"), (56_099, "56,099"), (10**12, "10¹²")):
        y = n // 2 + isqrt(n) - 6
        row(
            f"`compare`, binomial, n = {label}",
            call_time(lambda k, y=y, n=n: compare("binomial", successes=y + k, trials=n)),
            call_time(lambda k, y=y, n=n: scipy_binomial(y + k, n)),
        )
    row(
        "`compare`, the births, 50 digits",
        call_time(lambda k: compare("binomial", successes=28298 + k, trials=56099, digits=50)),
    )
    row(
        "`compare`, poisson",
        call_time(lambda k: compare("poisson", total=960 + k, size=300, null=3)),
        call_time(lambda k: scipy_poisson(960 + k, 300)),
    )
    groups = {"sds": (17.5, 20.1), "sizes": (1623, 1911)}
    row(
        "`compare`, two-means (one integral)",
        call_time(lambda k: compare("two-means", means=(128 + k / 10, 126.5), **groups)),
        call_time(lambda k: scipy_two_means(128 + k / 10)),
    )
    row(
        "`compare`, t (two integrals)",
        call_time(lambda k: compare("t", statistic=3 + k / 10, size=20)),
        call_time(lambda k: scipy_t(3 + k / 10, 20)),
    )
    row("`verify`, 52 numbers", call_time(lambda _: verify()))


def processes():
    one_liner = "from scipy.stats import binomtest; print(binomtest(28298, 56099).pvalue)"
    with tempfile.TemporaryDirectory() as cache:
        row(
            "Process: `lindley compare binomial`, 50 digits",
            process_time([LINDLEY, *BIRTHS], cache),
            process_time([sys.executable, "-c", one_liner], cache),
        )
        for arguments in ("--help", "verify"):
            row(f"Process: `lindley {arguments}`", process_time([LINDLEY, arguments], cache))


if __name__ == "__main__":
    print("| job | lindley-sym, ms | SciPy, ms | speed-up |\n| --- | ---: | ---: | ---: |")
    calls()
    processes()
