"""Keeping BLAS on one thread while a solver runs.

Its threads make sums depend on the thread count, ignore `limit_threads`, and spin after each
small call on the cores that the kernels need.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
# The limit on the pools that all threads share. The first solver sets it, and the last lifts it.
_shared_limit: Any = None
_running = 0


@cache
def _libraries() -> tuple[ThreadpoolController, ThreadpoolController]:
    """All, and those with a shared pool. Finding them takes as long as solving a small graph."""
    libraries = ThreadpoolController().select(user_api="blas")
    return libraries, libraries.select(threading_layer=["pthreads", "windows"])


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """A context manager or decorator. It nests, and concurrent callers may overlap."""
    global _running, _shared_limit
    libraries, shared = _libraries()
    with _lock:
        if not _running:
            _shared_limit = shared.limit(limits=1)
        _running += 1
    try:
        # Other libraries have a limit for each thread. And threadpoolctl lets no second thread
        # change a shared pool until the first has left such a block.
        with libraries.limit(limits=1):
            yield
    finally:
        with _lock:
            _running -= 1
            if not _running:
                with _shared_limit:
                    pass  # Leaving restores the pools, and gives up this thread's hold on them.
