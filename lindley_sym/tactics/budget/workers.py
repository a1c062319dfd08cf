"""Processes that search, and can be killed.

A worker is a fork where that is safe, and otherwise (in Jupyter, or among threads) a fresh
interpreter. Unlike `multiprocessing`, it never runs the user's script again. A fresh interpreter
takes a second to load, so one that has finished its job is kept for the next.
"""

import atexit
import contextvars
import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import IO, Any

import sympy as sp

import lindley_sym.numerics.calculus  # noqa: F401  Loaded once here, and not again in each fork.
from lindley_sym.errors import Undecided
from lindley_sym.numerics.program import time_limit
from lindley_sym.tactics.budget.shares import count_processor_time
from lindley_sym.tactics.budget.transport import pack, unpack

_FRESH = (
    "import sys; sys.path[:] = sys.argv[1:];"
    "from lindley_sym.tactics.budget.workers import _serve; _serve(None)"
)
# How long a warm fork is of use after its job. It holds on to its parent's old memory meanwhile.
_WARM_SECONDS = 5


class _Fork:
    """A copy of this process, with as much of `Popen` as a worker needs."""

    def __init__(self, patience: float | None) -> None:
        (asked, asking), (answered, answering) = os.pipe(), os.pipe()
        with warnings.catch_warnings():
            # Python counts the idle threads of NumPy's BLAS, which a search never uses.
            warnings.simplefilter("ignore", DeprecationWarning)
            self.pid = os.fork()
        if self.pid == 0:
            try:
                os.dup2(asked, 0)
                os.dup2(answering, 1)
                # It must hold none of its parent's pipes and locks, and none of its deadlines.
                os.closerange(3, os.sysconf("SC_OPEN_MAX"))
                contextvars.Context().run(_serve, patience)
            finally:
                os._exit(1)
        os.close(asked)
        os.close(answering)
        self.stdin, self.stdout = os.fdopen(asking, "wb"), os.fdopen(answered, "rb")
        self.returncode: int | None = None

    def poll(self, waiting: bool = False) -> int | None:
        if self.returncode is None:
            try:
                ended, status = os.waitpid(self.pid, 0 if waiting else os.WNOHANG)
                self.returncode = status if ended else None
            except ChildProcessError:
                self.returncode = 0
        return self.returncode

    def wait(self) -> None:
        self.poll(waiting=True)

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)


class Worker:
    def __init__(self, process: "_Fork | subprocess.Popen[bytes]", lasts: float) -> None:
        """It may be given another job for `lasts` seconds after each."""
        if process.stdin is None or process.stdout is None:
            raise Undecided("the search could not be started")
        self._process, self._requests, self._replies = process, process.stdin, process.stdout
        self._lasts, self._idle_since = lasts, time.monotonic()
        self._listener: threading.Thread | None = None

    def begin(
        self,
        inbox: SimpleQueue["Reply"],
        seconds: float,
        processor_seconds: float,
        search: Callable[..., Any],
        args: tuple[Any, ...],
    ) -> None:
        """It replies with each "value" that is yielded, and then a "result" or an "error"."""
        request = pack((seconds, processor_seconds, search, args))
        self._idle_since = math.inf
        self._listener = threading.Thread(target=self._listen, args=(inbox,), daemon=True)
        self._listener.start()
        with suppress(OSError):  # If it has died, its last reply says so.
            pickle.dump(request, self._requests)
            self._requests.flush()

    def _listen(self, inbox: SimpleQueue["Reply"]) -> None:
        for kind, packed in _messages(self._replies):
            self._idle_since = math.inf if kind == "value" else time.monotonic()
            inbox.put((self, kind, packed))
            if kind != "value":
                return
        inbox.put((self, "died", b""))

    @property
    def is_ready(self) -> bool:
        idle = time.monotonic() - self._idle_since
        return 0 <= idle < self._lasts and self._process.poll() is None

    def release(self) -> None:
        """Keep it for a later search, or end it."""
        if self.is_ready:
            self._stop_listening()
            _spares(type(self._process)).append(self)
        else:
            self.close()

    def close(self) -> None:
        self._process.kill()
        self._stop_listening()
        self._process.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()

    def _stop_listening(self) -> None:
        if self._listener:
            self._listener.join()


# Who replied, with what kind of thing, and the thing itself, still packed.
Reply = tuple[Worker, str, bytes]
_SPARES: dict[tuple[object, ...], list[Worker]] = {}


def _spares(kind: type) -> list[Worker]:
    """Only this process's own, which find the modules that it finds."""
    return _SPARES.setdefault((os.getpid(), kind, *sys.path), [])


@atexit.register
def _close_spares() -> None:
    for (owner, *_), spares in _SPARES.items():
        while spares and owner == os.getpid():
            spares.pop().close()


@contextmanager
def started(count: int, warm: bool = False) -> Iterator[list[Worker]]:
    """None of them is at work after this context.

    A `warm` one may be the fork of an earlier search, with SymPy's caches filled. It knows nothing
    of what this process has defined or proved since.
    """
    with ExitStack() as endings:
        workers: list[Worker] = []
        for _ in range(count):
            workers.append(_worker(warm))
            endings.callback(workers[-1].release)
        yield workers


def _worker(warm: bool) -> Worker:
    forking = sys.platform == "linux" and threading.active_count() == 1
    if forking and not warm:
        return Worker(_Fork(None), 0)
    with suppress(IndexError):
        while not (spare := _spares(_Fork if forking else subprocess.Popen).pop()).is_ready:
            spare.close()
        return spare
    if forking:
        return Worker(_Fork(4 * _WARM_SECONDS), _WARM_SECONDS)
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    command = [sys.executable, "-P", "-c", _FRESH, *map(str, sys.path)]
    return Worker(subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet), math.inf)


def _messages(pipe: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError, OSError, ValueError):
        while True:
            yield pickle.load(pipe)


def _serve(patience: float | None) -> None:
    """Answer requests on the standard streams, until none has come for `patience` seconds."""
    asked, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _become_child()
    requests: SimpleQueue[bytes] = SimpleQueue()

    def follow_parent() -> None:
        for packed in _messages(asked):
            requests.put(packed)
        os._exit(1)

    def send(kind: str, value: Any) -> None:
        pickle.dump((kind, pack(value)), replies)
        replies.flush()

    threading.Thread(target=follow_parent, daemon=True).start()
    while True:
        request = requests.get(timeout=patience)
        try:
            seconds, processor_seconds, search, args = unpack(request)
            _end_within(processor_seconds)
            with time_limit(seconds), sp.evaluate(True):
                result = search(*args)
                for value in result if isinstance(result, Iterator) else ():
                    send("value", value)
            send("result", None if isinstance(result, Iterator) else result)
        except MemoryError:
            send("error", Undecided("the search ran out of memory"))
        except Exception as error:
            error.add_note(traceback.format_exc())
            send("error", error)
        # What stays is in caches. To search all those for garbage would eat a later job's time.
        gc.collect()
        gc.freeze()


def _become_child() -> None:
    """Fall silent, and leave Ctrl-C to the parent."""
    quiet = os.open(os.devnull, os.O_WRONLY)
    os.dup2(quiet, 1)
    os.dup2(quiet, 2)
    # Collecting the parent's objects would only copy their pages.
    gc.freeze()
    gc.set_threshold(10_000, 500)
    # A fork would otherwise go on to make the very dummy symbols that its parent makes.
    sp.Dummy._count += 10**9
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        count_processor_time()


def _end_within(seconds: float) -> None:
    """Have the system end this process, even in a call to FLINT and with its parent gone."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, math.ceil(max(seconds, 0)) + 2)
