"""Parallel work that is the same at any thread count, and that Ctrl-C can stop.

Idle threads are kept, as a sweep's rounds are too short to repay starting them. numba's own thread
pools are avoided because they kill forked children or abort under concurrent callers.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from numbers import Integral
from queue import SimpleQueue
from typing import Any, TypeVar

import networkx as nx
import numba

from nx_spectralcut.runtime import blas

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
# Set inside a parallel task.
_job: ContextVar["_Job | None"] = ContextVar("job", default=None)
_idle: list[tuple[threading.Thread, "SimpleQueue[_Team | None]"]] = []


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """Use at most `count` threads inside a ``with`` block.

    The default is every core that the process may run on, or fewer if ``NUMBA_NUM_THREADS``
    or ``OMP_NUM_THREADS`` says so. Answers do not depend on the number of threads.

    Examples
    --------
    >>> import networkx as nx
    >>> from nx_spectralcut import limit_threads
    >>> with limit_threads(1):
    ...     parts = nx.community.multiway_ncut(nx.barbell_graph(5, 0), 2)
    """
    if not isinstance(count, Integral) or count < 1:
        raise nx.NetworkXError(f"the thread count must be a positive integer, not {count!r}")
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def thread_count() -> int:
    """How many threads `map_parallel` may use here."""
    cores: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    # joblib and cluster schedulers state a worker's share of the cores in this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    return _limit.get() or min(cores, int(share) if share.isdigit() and int(share) else cores)


def checkpoint() -> None:
    """Stop this task if a sibling, or one of an enclosing task, has failed or was interrupted."""
    job = _job.get()
    while job:
        if job.failures:
            raise CancelledError
        job = job.parent


def map_serial(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return ``[function(item) for item in items]``, stopping early if a sibling task fails."""
    results = []
    for item in items:
        checkpoint()
        results.append(function(item))
    return results


def map_parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return ``[function(item) for item in items]``, computed on threads.

    Calls nested in a task share the outermost call's threads, and get whichever are free.
    """
    if len(items) < 2 or (count := thread_count()) < 2:
        return map_serial(function, items)
    job = _Job(function, items, count)
    try:
        job.team.offer(job, len(items) - 1)
        job.work()
        job.team.finish(job)
    except BaseException as error:
        job.failures.append(error)
    if job.failures:
        raise job.failures[0]
    return job.results


class Spares(list[Item]):
    """Scratch space that tasks take, and append when done. So no more is made than threads use."""

    def __init__(self, make: Callable[[], Item]) -> None:
        self._make = make

    def take(self) -> Item:
        try:
            return self.pop()
        except IndexError:
            return self._make()


class _Job:
    """One call of `map_parallel`."""

    def __init__(self, function: Callable[[Any], Any], items: Sequence[Any], threads: int) -> None:
        self.parent = _job.get()
        self.team: _Team = self.parent.team if self.parent else _Team(threads - 1)
        self.function, self.queue, self.context = function, enumerate(items), copy_context()
        self.results: list[Any] = [None] * len(items)
        self.failures: list[BaseException] = []
        self.helpers = 0
        self.left: SimpleQueue[None] = SimpleQueue()  # A signal from each helper that is done.

    def work(self) -> None:
        token = _job.set(self)
        try:
            for position, item in self.queue:
                checkpoint()
                self.results[position] = self.function(item)
        except BaseException as error:
            self.failures.append(error)
        finally:
            _job.reset(token)


class _Team:
    """The jobs under one outermost call, and how many more threads may work on them."""

    def __init__(self, vacancies: int) -> None:
        self._lock, self._vacancies = threading.Lock(), vacancies
        self._open: dict[_Job, None] = {}  # Those that may have tasks left, oldest first.

    def offer(self, job: _Job, wanted: int) -> None:
        with self._lock:
            self._open[job] = None
        self._recruit(wanted)

    def finish(self, job: _Job) -> None:
        """Wait for the job's helpers. Meanwhile, this thread's place goes to other jobs."""
        with self._lock:
            self._open.pop(job, None)
            if not job.helpers:
                return
            self._vacancies += 1
        self._recruit(len(self._open))
        for _ in range(job.helpers):
            job.left.get()
        with self._lock:
            self._vacancies -= 1

    def help(self) -> None:
        while True:
            with self._lock:
                if self._vacancies < 0 or not self._open:
                    self._vacancies += 1
                    return
                job = next(iter(self._open))
                job.helpers += 1
            job.context.copy().run(job.work)
            with self._lock:
                self._open.pop(job, None)
            job.left.put(None)

    def _recruit(self, wanted: int) -> None:
        with self._lock:
            count = max(min(wanted, self._vacancies), 0)
            self._vacancies -= count
        for _ in range(count):
            try:
                _, inbox = _idle.pop()
            except IndexError:
                inbox = SimpleQueue()
                threading.Thread(target=_serve, args=[inbox], daemon=True).start()
            inbox.put(self)


def _serve(inbox: "SimpleQueue[_Team | None]") -> None:
    # MKL, and BLAS on OpenMP, have a limit for each thread.
    libraries, shared = blas._libraries()
    for library in set(libraries.lib_controllers) - set(shared.lib_controllers):
        library.set_num_threads(1)
    while team := inbox.get():
        team.help()
        _idle.append((threading.current_thread(), inbox))


def _dismiss_idle_threads() -> None:
    """A child would get their inboxes without them, and Python warns of a fork among threads."""
    with suppress(IndexError):
        while True:
            thread, inbox = _idle.pop()
            inbox.put(None)
            thread.join()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_dismiss_idle_threads, after_in_child=_idle.clear)
