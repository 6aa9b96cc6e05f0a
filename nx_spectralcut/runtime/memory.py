"""Refusal of requests that cannot fit in memory."""

import math
import os
from contextlib import suppress
from pathlib import Path

import networkx as nx

# Smaller requests fit anywhere, and are not worth the system calls.
_ALWAYS_FITS = 2**27
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def memory_limit() -> float:
    """Bytes that this process may use: the least of RAM, its container's and its own limit."""
    limits = [math.inf]
    with suppress(AttributeError, ImportError):  # Windows has neither call.
        import resource

        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    with suppress(OSError, ValueError):
        limits.append(int(_CONTAINER_LIMIT.read_text()))
    return min(limit for limit in limits if limit > 0)


def require_memory(size: float, purpose: str, alternative: str) -> None:
    """Raise unless `size` bytes can fit. The message names `purpose` and `alternative`."""
    if size > _ALWAYS_FITS and size > (limit := memory_limit()):
        raise nx.NetworkXError(
            f"{purpose} would need about {size / 1e9:,.1f} GB of memory, "
            f"and the limit here is {limit / 1e9:,.1f} GB; {alternative}"
        )
