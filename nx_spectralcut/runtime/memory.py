"""Refusal of requests that cannot fit in memory."""

from contextlib import suppress
from pathlib import Path

import networkx as nx

# Smaller requests fit anywhere, and are not worth the system calls.
ALWAYS_FITS = 2**27
# psutil reports the host's memory, even inside a container.
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def memory_limit() -> float:
    """Bytes that this process may use: the least of RAM, its container's and its own limit."""
    import psutil

    limits = [psutil.virtual_memory().total]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    with suppress(OSError, ValueError):
        limits.append(int(_CONTAINER_LIMIT.read_text()))
    return min(limit for limit in limits if limit > 0)


def require_memory(size: float, purpose: str, alternative: str) -> None:
    """Raise unless `size` bytes can fit. The message names `purpose` and `alternative`."""
    if size > ALWAYS_FITS and size > (limit := memory_limit()):
        raise nx.NetworkXError(
            f"{purpose} would need about {size / 1e9:,.1f} GB of memory, "
            f"and the limit here is {limit / 1e9:,.1f} GB; {alternative}"
        )


def require_more_memory(size: float, purpose: str, alternative: str) -> None:
    """The same for `size` bytes on top of what the process holds now."""
    if size > ALWAYS_FITS:
        import psutil

        require_memory(size + psutil.Process().memory_info().rss, purpose, alternative)
