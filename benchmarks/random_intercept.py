"""Our fit, test and posterior beside statsmodels' MixedLM fit alone; then growth with the rows.

Both start from the same arrays of doubles. Times are the least CPU time of several runs, on one
thread, and MixedLM's leaves out the building of its model.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm

from lindley_sym import compare

DESIGNS = [(1_000, 10), (1_000, 200), (100_000, 20), (100_000, 1_000), (100_000, 10_000)]


def simulate(rows, clusters):
    """Clusters of unequal size, with the paper's parameters."""
    random = np.random.default_rng(rows + clusters)
    g, x = random.integers(clusters, size=rows), random.uniform(-1, 1, rows)
    y = 0.2 + x + random.normal(0, 0.5, clusters)[g] + random.normal(0, 0.5, rows)
    return {"y": y, "x": x, "g": g}


def ours(data):
    return compare("random-intercept", data=data, response="y", predictor="x", cluster="g")


def timed(call):
    """The least time of up to seven runs that fit into two seconds, and the result."""
    times = []
    while len(times) < 7 and sum(times) < 2:
        start = time.process_time()
        result = call()
        times.append(time.process_time() - start)
    return min(times), result


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def beside_mixedlm():
    print("| Rows | Clusters | Fit and posterior (ms) | MixedLM fit (ms) | Times faster |")
    print("| ---: | ---: | ---: | ---: | ---: |")
    for rows, clusters in DESIGNS:
        data = simulate(rows, clusters)
        model = sm.MixedLM(data["y"], sm.add_constant(data["x"]), data["g"])
        own, result = timed(partial(ours, data))
        peer, fitted = timed(partial(model.fit, reml=False))
        np.testing.assert_allclose(float(result.estimates.slope), fitted.fe_params[1], rtol=1e-4)
        print(
            f"| {rows:,} | {clusters:,} | {own * 1e3:.1f} | {peer * 1e3:.1f} | {peer / own:.1f} |"
        )


def growth():
    print("| Rows, in clusters of about 10 | From arrays (s) | Peak (MB) | From a CSV file (s) |")
    print("| ---: | ---: | ---: | ---: |")
    for rows in (10_000, 100_000, 1_000_000):
        data = simulate(rows, rows // 10)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "data.csv")
            pd.DataFrame(data).round(4).to_csv(path, index=False)
            from_file, _ = timed(partial(ours, path))
        call = partial(ours, data)
        print(f"| {rows:,} | {timed(call)[0]:.3f} | {peak_megabytes(call):.1f} | {from_file:.3f} |")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="statsmodels")
    beside_mixedlm()
    print()
    growth()
