"""All that is used of numba beyond its documented interface.

The page on the architecture says what each use gains. A numba that lacks one fails here, on import.
"""

import sys
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import config, types

try:
    from numba.core import cgutils
    from numba.core.caching import NullCache as NullCache
    from numba.core.compiler import CompileResult
    from numba.core.cpu import CPUTargetOptions
    from numba.core.dispatcher import Dispatcher
    from numba.core.serialize import dumps
    from numba.misc.appdirs import user_cache_dir

    check_bounds = cgutils.do_boundscheck
    _needed = CompileResult._reduce, CompileResult._rebuild, Dispatcher.get_call_template
    # Kernels allocate nothing, so they need no reference counts, and only Python calls them.
    LEAN: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}
    INLINED: dict[str, Any] = {"no_cpython_wrapper": True, "forceinline": True}
    _options = [getattr(CPUTargetOptions, name) for name in LEAN | INLINED]
except (ImportError, AttributeError) as error:
    raise ImportError(
        f"nx-spectralcut does not work with numba {numba.__version__} ({error}). "
        "Upgrade nx-spectralcut, or install an earlier numba"
    ) from error

_config: Any = config  # Its attributes are set at run time.

# All but the source and the processor that machine code depends on.
COMPILER = sys.version, numba.__version__, np.__version__, _config.BOUNDSCHECK, int(_config.OPT)


def cache_root(name: str) -> Path:
    own = _config.CACHE_DIR and Path(_config.CACHE_DIR, name).absolute()
    return own or Path(user_cache_dir(name, appauthor=False))


def processor(context: Any) -> Any:
    return context.codegen().magic_tuple()


def use_cache(compiled: Any, cache: NullCache) -> None:
    compiled._cache = cache


def dump_code(signature: Any, compiled: Any) -> bytes:
    """A pickle of the signature and the code. Code that holds addresses would not outlive us."""
    assert not compiled.library.has_dynamic_globals, "pass a kernel its arrays as arguments"
    return dumps((signature, compiled._reduce()))


def load_code(code: Any, context: Any) -> Any:
    context.refresh()
    return CompileResult._rebuild(context, *code)


def widen_integers(compiled: Any) -> None:
    """numba would compile a subroutine again for each width of integer, and for each literal."""
    resolve = compiled.get_call_template

    def resolve_widened(arguments: Any, keywords: Any) -> Any:
        widened = (types.int64 if isinstance(kind, types.Integer) else kind for kind in arguments)
        return resolve(tuple(widened), keywords)

    compiled.get_call_template = resolve_widened
