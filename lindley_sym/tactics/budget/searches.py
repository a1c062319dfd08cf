"""Time budgets that hold even when SymPy, FLINT or Arb does not return."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from numbers import Real
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from lindley_sym.errors import InputError, Undecided
from lindley_sym.input_limits import MAX_SEARCH_SECONDS
from lindley_sym.kernel import Rejected
from lindley_sym.numerics.program import OutOfTime, time_limit
from lindley_sym.tactics.budget.shares import share
from lindley_sym.tactics.budget.transport import unpack
from lindley_sym.tactics.budget.workers import Reply, Worker, started

Result = TypeVar("Result")
Job = TypeVar("Job")
# By the clock a job may take this many times its processor time, since the machine may be busy.
_GRACE = 8
# Seconds for a fresh interpreter to load.
_START_UP = 5


def read_seconds(timeout: object) -> float:
    if isinstance(timeout, bool) or not isinstance(timeout, Real):
        raise InputError(f"the timeout must be a number of seconds, not {type(timeout).__name__}")
    if not 0 < timeout <= MAX_SEARCH_SECONDS:  # type: ignore[operator]
        raise InputError(f"the timeout must be above 0 and at most {MAX_SEARCH_SECONDS:,} seconds")
    return float(timeout)


def stream(
    seconds: float, search: Callable[..., Iterator[Result]], *args: Any, warm: bool = False
) -> Generator[Result, None, None]:
    """What `search(*args)` yields, as it comes. Past the budget this raises `OutOfTime`.

    `search` is a module's own function. Its errors are raised here. Close the stream, with
    `contextlib.closing`, if you may leave it early. A search may be `warm`: see `started`.
    """
    deadline = time.monotonic() + seconds
    replies: SimpleQueue[Reply] = SimpleQueue()
    with started(1, warm) as (worker,):
        worker.begin(replies, seconds, seconds, search, args)
        try:
            while True:
                _, kind, packed = replies.get(timeout=max(deadline - time.monotonic(), 0))
                kind, value = _opened(kind, packed, deadline - time.monotonic())
                if kind == "result":
                    return
                if kind == "error":
                    raise value
                yield value
        except (Empty, OutOfTime):
            raise _out_of_time(seconds) from None


def within(seconds: float, search: Callable[..., Result], *args: Any) -> Result:
    """`search(*args)`, or `OutOfTime`."""
    (result,) = stream(seconds, _once, search, *args)
    return result


def each_within(
    seconds: float, function: Callable[[Job], Result], jobs: Iterable[Job]
) -> Generator[tuple[int, Result | Undecided | InputError], None, None]:
    """Each job's place and `function(job)`, in the order in which they finish, on all cores.

    A job has `seconds` of processor time to itself. If it runs out, crashes or refuses its input,
    the error stands for its result, and the others go on.
    """
    waiting = deque(enumerate(jobs))
    allowed = _GRACE * seconds + _START_UP
    replies: SimpleQueue[Reply] = SimpleQueue()
    busy: dict[Worker, tuple[int, float]] = {}
    with ExitStack() as workers:
        idle = workers.enter_context(started(min(_cores(), len(waiting))))[:]
        while waiting or busy:
            while waiting and len(busy) < _cores():
                (worker,) = [idle.pop()] if idle else workers.enter_context(started(1))
                place, job = waiting.popleft()
                worker.begin(replies, allowed, seconds, _shared, (seconds, function, job))
                busy[worker] = place, time.monotonic() + allowed
            worker = min(busy, key=lambda worker: busy[worker][1])
            try:
                wait = max(busy[worker][1] - time.monotonic(), 0)
                worker, kind, packed = replies.get(timeout=wait)
            except Empty:
                worker.close()
                yield busy.pop(worker)[0], _out_of_time(seconds)
                continue
            if worker not in busy:
                continue
            outcome, value = _opened(kind, packed, allowed)
            if outcome == "error" and not isinstance(value, Undecided | InputError):
                raise value
            idle += [worker] * (kind != "died")
            overran = isinstance(value, OutOfTime)
            yield busy.pop(worker)[0], _out_of_time(seconds) if overran else value


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _out_of_time(seconds: float) -> OutOfTime:
    return OutOfTime(f"the time budget of {seconds:g} s ran out")


def _opened(kind: str, packed: bytes, seconds: float) -> tuple[str, Any]:
    """A worker's reply, with each fact in it checked afresh."""
    if kind == "died":
        return "error", Undecided("the search was stopped, for lack of time or of memory")
    try:
        with time_limit(seconds):
            return kind, unpack(packed)
    except OutOfTime as error:
        return "error", error
    except Rejected as error:
        return "error", Undecided(f"the kernel refused the search's proof: {error}")


def _once(search: Callable[..., Result], *args: Any) -> Iterator[Result]:
    yield search(*args)


def _shared(seconds: float, function: Callable[[Job], Result], job: Job) -> Result:
    with share(seconds):
        return function(job)
