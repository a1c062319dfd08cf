"""Time the beta and gamma tails beside mpmath and Arb, and print Markdown tables.

    python benchmarks/tails.py [--limit SECONDS] [--seed N]

Every contender gets the same exact arguments, new on each call, in a forked process with a limit on
its CPU time. Arb's precision is doubled until it has the digits. An answer counts only if it agrees
with ours, which the tests check against other methods. With a seed, only the first table is
timed, on a grid whose sizes and distances are drawn afresh.
"""

import argparse
import math
import multiprocessing
import random
import signal
import statistics
import time
from fractions import Fraction
from itertools import product

import flint
import mpmath

from lindley_sym import tails

SIZES = (10, 10**2, 10**3, 10**4, 10**5, 10**6, 10**7)
DIGITS = (30, 100, 1000)
# Standard deviations between the point and the mean; the tail is the one beyond the point.
DISTANCES = (0, 2)
CALLS = 200
ENOUGH_SECONDS = 0.03


def arguments(family, n, distance, shapes, call):
    """A point with a few decimals, and non-integer shapes of total size about n."""
    part = Fraction(1, 2) if shapes == "half" else Fraction(301 + 2 * call, 1000)
    places = len(str(n)) // 2 + 3
    nudge = Fraction(call, 10 ** (places + 1))
    if family == "gamma":
        a = n + part
        return round(a + Fraction(distance * math.sqrt(a)), 2) + Fraction(call, 1000), a
    a, b = n * 53 // 100 + part, n * 47 // 100 + part
    deviation = math.sqrt(a * b / (a + b) ** 2 / (a + b + 1))
    return round(a / (a + b) - Fraction(distance * deviation), places) - nudge, a, b


def ours(family, numbers, digits):
    return (tails.beta_cdf if family == "beta" else tails.gamma_sf)(*numbers, digits=digits)


def with_mpmath(family, numbers, digits):
    with mpmath.workdps(digits + 5):
        x, *shapes = (mpmath.mpf(v.numerator) / v.denominator for v in numbers)
        if family == "beta":
            return mpmath.betainc(*shapes, 0, x, regularized=True)
        return mpmath.gammainc(*shapes, x, regularized=True)


def with_arb(family, numbers, digits):
    target = math.ceil(digits * math.log2(10))
    flint.ctx.prec = target + 40
    while True:
        x, *shapes = (flint.arb(flint.fmpq(v.numerator, v.denominator)) for v in numbers)
        ball = (x.beta_lower if family == "beta" else x.gamma_upper)(*shapes, regularized=1)
        if ball.rel_accuracy_bits() >= target:
            return ball
        flint.ctx.prec *= 2


def measure(contender, case, shapes, limit, pipe):
    """Send the median CPU seconds per call, after one call that warms caches and is checked."""
    family, n, distance, digits = case
    first = arguments(family, n, distance, shapes, 0)
    expected = ours(family, first, digits)
    # The timer's default action ends the process, which nothing else can do inside Arb.
    signal.setitimer(signal.ITIMER_PROF, limit)
    try:
        answer = contender(family, first, digits)
    except (ValueError, mpmath.libmp.NoConvergence):
        return
    with mpmath.workdps(digits + 10):
        if abs(mpmath.mpf(answer) / expected - 1) > mpmath.mpf(10) ** (1 - digits):
            return
    times = []
    while len(times) < CALLS and sum(times) < ENOUGH_SECONDS:
        numbers = arguments(family, n, distance, shapes, len(times) + 1)
        signal.setitimer(signal.ITIMER_PROF, limit)
        start = time.thread_time()
        contender(family, numbers, digits)
        times.append(time.thread_time() - start)
    pipe.send(statistics.median(times))


def seconds(contender, case, shapes, limit):
    """Seconds per call, or None for an error, a wrong answer or no answer in time."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=measure, args=(contender, case, shapes, limit, sender))
    process.start()
    process.join()
    return receiver.recv() if receiver.poll() else None


def milliseconds(value):
    return "–" if value is None else f"{float(f'{value * 1000:.2g}'):g}"


def warm_up():
    """Fill the caches that each forked process would otherwise pay for within its limit."""
    for contender, family in product((ours, with_arb, with_mpmath), ("beta", "gamma")):
        contender(family, arguments(family, 100, 0, "decimal", 0), max(DIGITS))


def race(case, shapes, limit):
    """Our time, mpmath's and Arb's."""
    peers = (seconds(peer, case, shapes, limit) for peer in (with_mpmath, with_arb))
    return seconds(ours, case, shapes, 60), *peers


def decimal_shapes(limit, sizes=SIZES, distances=DISTANCES):
    print("Shapes such as 530.303. Milliseconds per call: ours / mpmath / Arb.")
    print(f"A dash is an error, a wrong answer, or none within {limit} s.\n")
    print("| tail | n | sd from mean |" + "".join(f" {d:,} digits |" for d in DIGITS))
    print("| --- | ---: | ---: |" + " --- |" * len(DIGITS))
    results = {}
    for row in product(("beta", "gamma"), sizes, distances):
        times = {(*row, digits): race((*row, digits), "decimal", limit) for digits in DIGITS}
        cells = (" / ".join(map(milliseconds, cell)) for cell in times.values())
        print("| {} | {:,} | {} | {} |".format(*row, " | ".join(cells)), flush=True)
        results |= times
    summarise(results)


def half_integer_shapes(limit):
    print("\nShapes such as 530.5, which are exact in binary and suit Arb best, at 2 sd:")
    cases = product(("beta", "gamma"), SIZES, (2,), DIGITS)
    summarise({case: race(case, "half", limit) for case in cases})


def summarise(results):
    timed = [
        (case, own, min(filter(None, peers)))
        for case, (own, *peers) in results.items()
        if any(peers)
    ]

    def gain(rows):
        return f"{statistics.geometric_mean(peer / own for _, own, peer in rows):.1f}×"

    by_digits = (f"{gain(r for r in timed if r[0][3] == d)} at {d:,} digits" for d in DIGITS)
    print(f"\nGeometric mean against the better peer, in the {len(timed)} cases that one answers:")
    print(f"**{gain(timed)}** ({', '.join(by_digits)}).")
    (family, n, _, digits), own, peer = max(timed, key=lambda row: row[1] / row[2])
    print(f"We are slower in {sum(own > peer for _, own, peer in timed)} cases.", end=" ")
    print(f"The worst is {family} at n = {n:,} and {digits:,} digits:", end=" ")
    print(f"{milliseconds(own)} ms against {milliseconds(peer)} ms.")
    late = sum(own > 2 * peer + 1e-4 for _, own, peer in timed)
    print(f"{late} cases take more than twice the better peer's time plus 0.1 ms.")


def huge_samples():
    print("\nMilliseconds per call at n = 10¹⁸:\n")
    print("| tail | sd from mean |" + "".join(f" {d:,} digits |" for d in (*DIGITS, 10_000)))
    print("| --- | ---: |" + " ---: |" * (len(DIGITS) + 1))
    for family, distance in product(("beta", "gamma"), (0, 1000)):
        cases = ((family, 10**18, distance, digits) for digits in (*DIGITS, 10_000))
        cells = (milliseconds(seconds(ours, case, "decimal", 60)) for case in cases)
        print(f"| {family} | {distance:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--limit", type=float, default=0.5, help="CPU seconds for a peer's call")
    parser.add_argument("--seed", type=int, help="draws the first table's grid")
    options = parser.parse_args()
    warm_up()
    if options.seed is None:
        decimal_shapes(options.limit)
        half_integer_shapes(options.limit)
        huge_samples()
    else:
        draw = random.Random(options.seed).uniform
        sizes = [round(n * 2 ** draw(-1, 1)) for n in SIZES]
        decimal_shapes(options.limit, sizes, [round(draw(d, d + 1), 1) for d in (0, 1.5)])
