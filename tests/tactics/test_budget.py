import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count, islice

import pytest
import sympy as sp

from lindley_sym import kernel
from lindley_sym.errors import InputError, Undecided
from lindley_sym.kernel import Claim, Context, Rejected
from lindley_sym.kernel.lemmas import identities
from lindley_sym.models.declarations import read_assumptions
from lindley_sym.numerics.convert import parse
from lindley_sym.numerics.program import OutOfTime, time_left, time_limit
from lindley_sym.syntax.toml_files import Section
from lindley_sym.tactics.budget import workers
from lindley_sym.tactics.budget.searches import each_within, stream, within
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.budget.transport import pack, unpack
from lindley_sym.tactics.sampling.points import sample_points

x = sp.Symbol("x", real=True)


def is_gone(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:
            return status.read().rpartition(")")[2].split()[0] == "Z"
    except FileNotFoundError:
        return True


def announce_then_hang():
    yield os.getpid()
    yield pow(9, 9**11)


def spin_then_answer():
    try:
        with share(0.1):
            for _ in count():
                pass
    except OutOfTime:
        return "went on"


@pytest.mark.slow
def test_a_call_that_never_returns_is_killed_and_its_findings_kept():
    with closing(stream(1.5, announce_then_hang)) as findings:
        child = next(findings)
        with pytest.raises(OutOfTime, match=r"1\.5 s"):
            next(findings)
    assert is_gone(child)


@pytest.mark.slow
def test_the_budget_holds_in_a_thread():
    with ThreadPoolExecutor(1) as pool, pytest.raises(OutOfTime):
        pool.submit(within, 1, pow, 9, 9**11).result()


def test_a_share_interrupts_a_loop_that_never_looks_at_the_clock():
    assert within(60, spin_then_answer) == "went on"


def test_errors_and_crashes_come_back():
    with pytest.raises(InputError, match="empty"):
        within(60, parse, "")
    with pytest.raises(Undecided, match="stopped"):
        within(60, os._exit, 1)


@pytest.mark.slow
def test_no_job_stops_the_others():
    spin, hang, crash = (
        "sum(0 for _ in range(10**12))",
        "sum(range(10**13))",
        "__import__('os')._exit(1)",
    )
    found = dict(each_within(0.3, eval, [spin, "1", hang, crash, "2", "3"]))
    assert [found[place] for place in (1, 4, 5)] == [1, 2, 3]
    assert [type(found[place]) for place in (0, 3)] == [OutOfTime, Undecided]
    assert isinstance(found[2], Undecided)


@pytest.mark.slow
def test_jobs_run_in_fresh_interpreters_among_threads():
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(lambda: dict(each_within(9, parse, ["1", "2", "3"]))).result()
    assert found == {0: 1, 1: 2, 2: 3}


@pytest.mark.slow
def test_a_fresh_interpreter_is_kept_until_it_fails():
    def pids():
        first, second = (within(60, os.getpid) for _ in "ab")
        with pytest.raises(OutOfTime):
            within(0.5, pow, 9, 9**11)
        return first, second, within(60, os.getpid)

    with ThreadPoolExecutor(1) as pool:
        first, second, third = pool.submit(pids).result()
    assert first == second != third
    assert is_gone(first)


def about_this_process():
    yield os.getpid(), time_left()


def warm_worker():
    ((pid, seconds),) = stream(60, about_this_process, warm=True)
    return pid, seconds


@pytest.fixture
def forks():
    if sys.platform != "linux" or threading.active_count() > 1:
        pytest.skip("workers are not forks here")
    workers._close_spares()


@pytest.mark.usefixtures("forks")
def test_a_warm_fork_is_used_again_and_keeps_nothing_of_its_parents():
    reading, writing = os.pipe()
    with time_limit(30):
        first, _ = warm_worker()
    os.close(writing)
    os.set_blocking(reading, False)
    assert os.read(reading, 1) == b""
    os.close(reading)
    second, seconds = warm_worker()
    assert first == second != within(60, os.getpid)
    assert seconds > 30


@pytest.mark.usefixtures("forks")
def test_an_idle_fork_leaves_and_is_replaced(monkeypatch):
    monkeypatch.setattr(workers, "_WARM_SECONDS", 0.05)
    first, _ = warm_worker()
    deadline = time.monotonic() + 20
    while not is_gone(first) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert is_gone(first)
    assert warm_worker()[0] != first
    workers._close_spares()


@pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_no_process_outlives_a_script_without_a_main_guard(ending):
    script = (
        "import os, time\nfrom lindley_sym.tactics.budget.searches import stream\n"
        "def work():\n    yield os.getpid()\n    time.sleep(100)\n"
        "for pid in stream(100, work): print(pid, flush=True)"
    )
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        child = int(parent.stdout.readline())
        parent.send_signal(ending)
    deadline = time.monotonic() + 20
    while not is_gone(child) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert is_gone(child)


def test_a_formula_travels_as_typed():
    typed = parse("Sum(x/x + 0*log(k), (k, 1, 2)) + Limit(min(x, x), x, 0)", as_typed=True)
    assert unpack(pack(typed)) == typed


def test_a_fact_is_checked_again_on_arrival():
    fact = kernel.deduce(Context((x > 1234,)), Claim(x, ">", 1000))
    assert unpack(pack(fact)).claim == fact.claim
    assert unpack(pack(identities.BASEL_SERIES)) is identities.BASEL_SERIES
    altered = pack(fact).replace((1000).to_bytes(2, "little"), (2000).to_bytes(2, "little"))
    with pytest.raises(Rejected):
        unpack(altered)


def test_points_satisfy_the_assumptions_and_reach_the_edges():
    table = {"x": "(0, t)", "t": "positive", "n": "Non-negative integer", "y": "integer"}
    assumptions = read_assumptions(Section(table, "here"), ["0 <= y <= n"])
    draws = [list(islice(sample_points(assumptions, [parse("t^2 - 2")]), 200)) for _ in "ab"]
    assert draws[0] == draws[1]
    rows = [tuple(point.values()) for point in draws[0]]
    assert all(0 < x < t and 0 <= y <= n and n.is_Integer and y.is_Integer for x, t, n, y in rows)
    assert any(t == sp.sqrt(2) for _, t, _, _ in rows)
    assert any(n == 0 for _, _, n, _ in rows)
    assert any(y == n > 0 for _, _, n, y in rows)
    assert any(t > 10**20 for _, t, _, _ in rows)
