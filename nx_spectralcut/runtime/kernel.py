"""Compilation of inner loops.

Kernels allocate nothing: their Python drivers pass in every array. That lets numba drop
reference counting, which makes them both quicker to compile and quicker to run.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba import types
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
    "no_rewrites": True,
}
_INLINED: dict[str, Any] = {"no_cpython_wrapper": True, "forceinline": True}


class _BestEffortCache(FunctionCache):
    """A full disk costs the next process a compilation, not this one its answer."""

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def kernel(function: Function) -> Function:
    """Compile `function` on first call, and keep the machine code on disk where possible."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Raised when no folder is writable.
        compiled._cache = _BestEffortCache(function)
    return compiled


def subroutine(function: Function) -> Function:
    """Compile `function` into the kernels that call it. Python must not call it."""
    compiled: Any = numba.njit(**_OPTIONS | _INLINED)(function)
    resolve = compiled.get_call_template

    def resolve_widened(arguments: Any, keywords: Any) -> Any:
        # numba would compile it again for each width of integer, and for each literal.
        widened = (types.int64 if isinstance(kind, types.Integer) else kind for kind in arguments)
        return resolve(tuple(widened), keywords)

    compiled.get_call_template = resolve_widened
    return compiled
