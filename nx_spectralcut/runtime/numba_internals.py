"""All that is used of numba beyond its documented interface.

The page on the architecture says what each use gains. A numba that lacks one fails here, on import.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba import types

try:
    from numba.core import cgutils
    from numba.core.caching import FunctionCache
    from numba.core.cpu import CPUTargetOptions
    from numba.core.dispatcher import Dispatcher

    check_bounds = cgutils.do_boundscheck
    _needed = FunctionCache.save_overload, Dispatcher.get_call_template
    # Kernels allocate nothing, so they need no reference counts, and only Python calls them.
    LEAN: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}
    INLINED: dict[str, Any] = {"no_cpython_wrapper": True, "forceinline": True}
    _options = [getattr(CPUTargetOptions, name) for name in LEAN | INLINED]
except (ImportError, AttributeError) as error:
    raise ImportError(
        f"nx-spectralcut does not work with numba {numba.__version__} ({error}). "
        "Upgrade nx-spectralcut, or install an earlier numba"
    ) from error


class _BestEffortCache(FunctionCache):
    """A full disk costs the next process a compilation, not this one its answer."""

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def cache_on_disk(compiled: Any, function: Callable[..., Any]) -> None:
    with suppress(RuntimeError):  # Raised when no folder is writable.
        compiled._cache = _BestEffortCache(function)


def widen_integers(compiled: Any) -> None:
    """numba would compile a subroutine again for each width of integer, and for each literal."""
    resolve = compiled.get_call_template

    def resolve_widened(arguments: Any, keywords: Any) -> Any:
        widened = (types.int64 if isinstance(kind, types.Integer) else kind for kind in arguments)
        return resolve(tuple(widened), keywords)

    compiled.get_call_template = resolve_widened
