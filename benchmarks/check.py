"""How many steps `check` decides, and how fast, beside SymPy's `simplify` on the same equalities.

Every third step is timed, or all of them with --all. Times are by the clock, so the machine
should be idle. Both run in a process that is kept from one step to the next.
"""

import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import sympy as sp

from lindley_sym import Undecided, check
from lindley_sym.models.declarations import read_range
from lindley_sym.numerics.convert import parse
from lindley_sym.symbolic.notation import Limit
from lindley_sym.tactics.budget.searches import stream

HERE = Path(__file__).parent
SETS = {
    "textbook": HERE.parent / "tests/engine/check/steps.txt",
    "harder": HERE / "check_steps.txt",
    "untuned": HERE / "check_untuned.txt",
}
DECLARATION = re.compile(r"([\w ]+): ([(\[].*?, .*?[)\]]|[a-z ]+)")
NOT_A_NUMBER = re.compile("function|vector|matrix|definite")
# What SymPy is given for a step: as long as `check` takes to give one up.
SECONDS = 3


class Case(NamedTuple):
    verdict: str
    steps: list[str]
    assume: dict[str, str]
    conditions: list[str]


def cases(path: Path) -> Iterator[Case]:
    for line in path.read_text().splitlines():
        if line and not line.startswith("#"):
            verdict, left, right, given = (part.strip() for part in line.split("|"))
            declarations, *conditions = given.split(";")
            found = DECLARATION.findall(declarations)
            assume = {name: kind for names, kind in found for name in names.split()}
            yield Case(verdict, [left, right], assume, conditions)


def ours(case: Case) -> str:
    return check(case.steps, case.assume, conditions=case.conditions).verdict


def simplified(case: Case) -> Iterator[str]:
    """SymPy can only say that a difference is 0, and knows only the signs of its symbols."""
    symbols = {}
    for name, kind in case.assume.items():
        values = read_range(kind)
        flags: dict[str, Any] = {"integer" if values.whole else "real": True}
        if values.low >= 0:
            flags["nonnegative" if values.includes_low and values.low == 0 else "positive"] = True
        symbols[sp.Symbol(name, real=True)] = sp.Symbol(name, **flags)
    try:
        gap = (parse(case.steps[0]) - parse(case.steps[1])).xreplace(symbols)
        gap = gap.replace(Limit, lambda body, to: sp.Limit(body, to[0], to[1]))
        yield "proved" if sp.simplify(gap.doit()) == 0 else "undecided"
    except Exception:
        yield "undecided"


def peer(case: Case) -> str:
    try:
        (verdict,) = stream(SECONDS, simplified, case, warm=True)
    except Undecided:
        return "undecided"
    return verdict


def row(name: str, chosen: list[Case], decide: Callable[[Case], str]) -> str:
    times, verdicts = [], []
    for case in chosen:
        start = time.perf_counter()
        verdicts.append(decide(case))
        times.append(time.perf_counter() - start)
    right = sum(found == case.verdict for found, case in zip(verdicts, chosen, strict=True))
    wrong = len(chosen) - right - verdicts.count("undecided")
    median, slow = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    seconds = f"{median:.2f} | {slow:.2f} | {sum(times):.1f}"
    return f"| {name} | {len(chosen)} | {right} | {wrong} | {seconds} |"


def main() -> None:
    next(
        simplified(Case("", ["Integral(x, (x, 0, 1))", "gamma(y)"], {}, []))
    )  # Load SymPy's parts.
    print("| steps | number | right | wrong | median (s) | 90th percentile (s) | total (s) |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    chosen = {
        name: list(cases(path))[:: 1 if "--all" in sys.argv else 3] for name, path in SETS.items()
    }
    for name, some in chosen.items():
        print(row(f"{name}: `check`", some, ours), flush=True)
    equalities = [
        case
        for case in chosen["untuned"]
        if case.steps[1][0] not in "<>" and not any(map(NOT_A_NUMBER.search, case.assume.values()))
    ]
    print(row("untuned equalities: `check`", equalities, ours), flush=True)
    print(row("untuned equalities: SymPy `simplify`", equalities, peer))


if __name__ == "__main__":
    main()
