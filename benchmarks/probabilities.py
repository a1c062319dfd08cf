"""A p-value and a posterior probability from Python, beside SciPy or another installation.

`python benchmarks/probabilities.py [PYTHON] [--seed N]` calls `compare` on new random inputs and
reads those two numbers. The peer is SciPy's uncertified doubles, or else the lindley-sym of that
other Python. The two sides take turns, and a figure is the median ratio of their CPU times.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from math import sqrt
from statistics import median

ROUNDS, CALLS = 9, 120
FEWER_CALLS = {"two-means": 4, "t": 4, "multivariate": 12, "random-intercept": 4}


def table(model, draw):
    """Raw data of 20 to 200 rows, with two decimals."""
    rows, effects = range(draw.randint(20, 200)), [draw.gauss(0, 1) for _ in range(10)]
    x, z = ([round(draw.gauss(0, 1), 2) for _ in rows] for _ in "xz")
    y = [round(x[row] / 5 + effects[row % 10] + draw.gauss(0, 1), 2) for row in rows]
    if model == "multivariate":
        covariance = [[1, 0.2, 0], [0.2, 2, 0], [0, 0, 1]]
        return {"data": {"x": x, "y": y, "z": z}, "covariance": covariance}
    data = {"x": x, "y": y, "g": [row % 10 for row in rows]}
    return {"data": data, "response": "y", "predictor": "x", "cluster": "g"}


def inputs(model, draw):
    """Samples of 10 to 100,000, whose estimates lie within three standard errors of the null."""
    if model in ("multivariate", "random-intercept"):
        return table(model, draw)
    n, n2 = (round(10 ** draw.uniform(1, 5)) for _ in "12")
    z, chance, mean = draw.uniform(-3, 3), draw.choice((0.3, 0.5, 0.65)), draw.choice((2, 3.5, 10))

    def successes(n, z):
        return min(max(round(n * chance + z * sqrt(n * chance * (1 - chance))), 1), n - 1)

    y, sd, sd2 = successes(n, z), round(draw.uniform(1, 20), 2), round(draw.uniform(1, 20), 2)
    lead = round(50 + z * sqrt(sd**2 / n + sd2**2 / n2), 3)
    return {
        "binomial": {"successes": y, "trials": n, "null": chance},
        "negative-binomial": {"successes": y, "failures": n - y, "null": chance},
        "poisson": {"total": round(n * mean + z * sqrt(n * mean)), "size": n, "null": mean},
        "exponential": {"total": round(mean * (n + z * sqrt(n)), 2), "size": n, "null": mean},
        "normal": {"estimate": round(z * sd, 2), "se": sd},
        "two-means": {"means": (lead, 50), "sds": (sd, sd2), "sizes": (n, n2)},
        "two-proportions": {"successes": (y, successes(n2, 0)), "trials": (n, n2)},
        "t": {"statistic": round(z, 2), "size": n},
    }[model]


def by_compare():
    from lindley_sym import compare

    def both(model, **given):
        result = compare(model, **given)
        parts = result.contrasts if model == "multivariate" else [result]
        return [(each.p_value, each.posterior_probability) for each in parts]

    return both


def by_scipy():
    from scipy import stats

    def doubled(law, upper, lower):
        return 2 * min(law.sf(*upper), law.cdf(*lower))

    def posterior(law, *arguments):
        return doubled(law, arguments, arguments)

    def binomial(successes, trials, null):
        p = doubled(stats.binom, (successes - 1, trials, null), (successes, trials, null))
        return p, posterior(stats.beta, null, successes + 1, trials - successes + 1)

    def negative_binomial(successes, failures, null):
        rest = failures, 1 - null
        p = doubled(stats.nbinom, (successes - 1, *rest), (successes, *rest))
        return p, posterior(stats.beta, null, successes + 1, failures + 1)

    def poisson(total, size, null):
        p = doubled(stats.poisson, (total - 1, size * null), (total, size * null))
        return p, posterior(stats.gamma, size * null, total + 0.5)

    def exponential(total, size, null):
        p = posterior(stats.gamma, total / null, size)
        return p, posterior(stats.invgamma, null / total, size)

    def normal(estimate, se):
        return 2 * stats.norm.sf(abs(estimate) / se), posterior(stats.norm, 0, estimate, se)

    models = binomial, negative_binomial, poisson, exponential, normal
    named = {each.__name__.replace("_", "-"): each for each in models}
    return lambda model, **given: named[model](**given)


def serve(both):
    """Time each batch that arrives on standard input."""
    for line in sys.stdin:
        model, batch = json.loads(line)
        start = time.process_time()
        for given in batch:
            both(model, **given)
        print((time.process_time() - start) / len(batch), flush=True)


def race(peer, models, seed):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    commands = [sys.executable, __file__, "--serve", "compare"], peer
    sides = [subprocess.Popen(command, **pipes) for command in commands]
    draw = random.Random(seed)
    print("| model | ours, ms | peer, ms | speed-up |\n| --- | ---: | ---: | ---: |")
    for model in models:
        times = []
        for _ in range(ROUNDS + 1):
            batch = [inputs(model, draw) for _ in range(FEWER_CALLS.get(model, CALLS))]
            times.append([])
            for side in sides:
                print(json.dumps([model, batch]), file=side.stdin, flush=True)
                times[-1].append(1e3 * float(side.stdout.readline()))
        # The first round loads the model.
        ours, theirs = map(median, zip(*times[1:], strict=True))
        ratio = median(peer / own for own, peer in times[1:])
        print(f"| {model} | {ours:.3f} | {theirs:.3f} | {ratio:.1f} |", flush=True)
    for side in sides:
        side.communicate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("python", nargs="?")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    models = ["binomial", "negative-binomial", "poisson", "exponential", "normal"]
    if asked.serve:
        serve(by_scipy() if asked.serve == "scipy" else by_compare())
    elif asked.python:
        models += "two-means", "two-proportions", "t", "multivariate", "random-intercept"
        race([asked.python, __file__, "--serve", "compare"], models, asked.seed)
    else:
        race([sys.executable, __file__, "--serve", "scipy"], models, asked.seed)
