"""Parallel work that is the same at any thread count, and that Ctrl-C can stop.

Threads live for one `map_parallel` call. numba's own thread pools are avoided because they
kill forked children or abort under concurrent callers.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any, TypeVar

import networkx as nx
import numba

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
# Set inside a parallel task, to the failures of its siblings.
_failures: ContextVar[list[BaseException] | None] = ContextVar("failures", default=None)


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
    if _failures.get() is not None:
        return 1
    cores: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    # joblib and cluster schedulers state a worker's share of the cores in this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    return _limit.get() or min(cores, int(share) if share.isdigit() and int(share) else cores)


def checkpoint() -> None:
    """Stop this task if a sibling has failed or was interrupted."""
    if _failures.get():
        raise CancelledError


def map_serial(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return ``[function(item) for item in items]``, stopping early if a sibling task fails."""
    results = []
    for item in items:
        checkpoint()
        results.append(function(item))
    return results


def map_parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return ``[function(item) for item in items]``, computed on threads.

    Calls nested in a task run on that task's thread.
    """
    if len(items) < 2 or (count := min(thread_count(), len(items))) < 2:
        return map_serial(function, items)
    results: list[Any] = [None] * len(items)
    failures: list[BaseException] = []
    queue = enumerate(items)

    def work() -> None:
        token = _failures.set(failures)
        try:
            for position, item in queue:
                checkpoint()
                results[position] = function(item)
        except BaseException as error:
            failures.append(error)
        finally:
            _failures.reset(token)

    helpers = [threading.Thread(target=work) for _ in range(count - 1)]
    try:
        for helper in helpers:
            helper.start()
        work()
        for helper in helpers:
            helper.join()
    except BaseException as error:
        failures.append(error)
    if failures:
        raise failures[0]
    return results
