"""Keeping BLAS on one thread while a solver runs.

Its threads make sums depend on the thread count, ignore `limit_threads`, and spin after each
small call on the cores that the kernels need.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
# The limit is the whole process's, so the first solver sets it and the last one lifts it.
_limit = ExitStack()
_running = 0


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes as long as solving a small graph. NumPy's is loaded by now."""
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """A context manager or decorator. It nests, and concurrent callers may overlap."""
    global _running
    with _lock:
        if not _running:
            _limit.enter_context(_libraries().limit(limits=1))
        _running += 1
    try:
        yield
    finally:
        with _lock:
            _running -= 1
            if not _running:
                _limit.close()
