import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from lindley_sym.derivations import prove, theorems

from lindley_sym.render.documents.prose import plain
from lindley_sym.render.proofs import compose, read_style, render
from lindley_sym.tactics.calc import Theorem
from lindley_sym.teaching.sharing import printed_theorems, theorem_jobs

QUICK = ["two-sided", "normal-swap", "savage-dickey", "bayes-factor-odds", "normal-flat"]


def test_the_catalogue_has_just_the_theorems_that_its_modules_define():
    topics = {entry.topic for entry in theorems()}
    modules = (import_module(f"lindley_sym.derivations.{topic}") for topic in topics)
    found = (x for module in modules for x in vars(module).values() if isinstance(x, Theorem))
    defined = {(each.id, plain(each.title), each.source) for each in found}
    assert sorted(defined) == sorted((each.id, each.title, each.source) for each in theorems())


def test_listing_the_theorems_loads_no_sympy():
    program = "import sys, lindley_sym; lindley_sym.theorems(); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_each_theorem_has_one_job_which_it_shares_with_the_long_ones_that_it_uses():
    ids = [entry.id for entry in theorems()]
    jobs = [job.args[0] for job in theorem_jobs(ids, read_style("text"))]
    assert sorted(id for job in jobs for id in job) == sorted(ids)
    for pair in ({"binomial-gap", "beta-approximation"}, {"binomial-uniform", "binomial-sandwich"}):
        assert any(pair.issubset(job) for job in jobs)


@pytest.mark.slow
@pytest.mark.parametrize(("format", "fragment"), [("html", False), ("latex", True)])
def test_spawned_processes_print_what_one_process_does(format, fragment):
    ids, style = [*QUICK, "exponential-exact"], read_style(format, fragment=fragment)
    # Beside another thread, as in Jupyter, a process cannot be forked.
    with ThreadPoolExecutor() as pool:
        shared = pool.submit(printed_theorems, ids, style).result()
    assert compose(shared, style) == render(map(prove, ids), format, fragment=fragment)
