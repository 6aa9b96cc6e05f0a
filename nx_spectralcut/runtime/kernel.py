"""Compilation of inner loops.

Kernels allocate nothing: their Python drivers pass in every array. That lets numba drop
reference counting, which makes them both quicker to compile and quicker to run.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from nx_spectralcut.runtime.cache import KernelCache
from nx_spectralcut.runtime.numba_internals import INLINED, LEAN, use_cache, widen_integers

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"} | LEAN


def kernel(function: Function) -> Function:
    """Compile `function` on first call, and keep the machine code on disk where possible."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    use_cache(compiled, KernelCache(function))
    return compiled


def subroutine(function: Function) -> Function:
    """Compile `function` into the kernels that call it. Python must not call it."""
    compiled: Any = numba.njit(**_OPTIONS | INLINED)(function)
    widen_integers(compiled)
    return compiled
