"""Keeping NumPy's OpenBLAS on one thread while a solver runs.

Its threads make sums depend on the thread count, ignore `limit_threads`, and spin after each
small call on the cores that the kernels need. threadpoolctl would add a required dependency.
"""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

# As named in NumPy 2's wheels, NumPy 1's wheels, and conda's and Linux distributions' builds.
_SYMBOLS = (
    "scipy_openblas_{}_num_threads64_",
    "openblas_{}_num_threads64_",
    "openblas_{}_num_threads",
)

_lock = threading.Lock()
# The count that each running solver found. The first is the user's, and is restored last.
_found: list[int] = []


@cache
def _controls() -> tuple[Any, Any]:
    library = ctypes.CDLL(np.linalg._umath_linalg.__file__)
    for symbol in _SYMBOLS:
        if hasattr(library, symbol.format("set")):
            return library[symbol.format("get")], library[symbol.format("set")]
    return int, int  # Another BLAS, which is left alone.


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """A context manager or decorator. It nests, and concurrent callers may overlap."""
    get_count, set_count = _controls()
    with _lock:
        _found.append(get_count())
        set_count(1)
    try:
        yield
    finally:
        with _lock:
            set_count(_found.pop())
